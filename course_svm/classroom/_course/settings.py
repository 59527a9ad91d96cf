"""The limits on a submission, as `nbgrader_config.py` sets them."""

from nbgrader.preprocessors import Execute
from traitlets import Bool, Float, Integer, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from course_svm._errors import CourseError


class Grading(Configurable):
    """Set as `c.Grading.NAME`. The time for one cell is nbgrader's own `c.Execute.timeout`."""

    notebook_seconds = Integer(600, min=1).tag(config=True)
    memory_mb = Integer(2000, min=100).tag(config=True)
    output_mb = Float(2, min=0.01).tag(config=True)
    file_mb = Integer(100, min=1).tag(config=True)
    submission_mb = Integer(100, min=1).tag(config=True)
    readable = List(Unicode()).tag(config=True)
    environment = List(Unicode()).tag(config=True)
    confine = Bool(True).tag(config=True)
    any_id = List(Unicode()).tag(config=True)  # students who may use a classmate's problem

    def __init__(self, config: Config) -> None:
        known = self.class_trait_names(config=True)
        if unknown := sorted(set(config.get("Grading", {})) - set(known)):
            raise CourseError(
                f"nbgrader_config.py sets c.Grading.{unknown[0]}, which does not exist. "
                f"There are: {', '.join(known)}."
            )
        try:
            super().__init__(config=config)
            self.execute = Execute(config=config)
        except TraitError as error:
            raise CourseError(f"nbgrader_config.py has a bad setting. {error}") from error

    def values(self) -> dict[str, object]:
        """Every setting that can change a score."""
        limits = self.trait_values(config=True)
        del limits["any_id"]  # the work that it concerns is tried again in any case
        limits["confine"] = True  # or allowing a run without it would make every grade stale
        return {**limits, "timeout": self.execute.timeout}
