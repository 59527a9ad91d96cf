"""Route plain `nbgrader autograde`, and Formgrader's button, through the same grader.

nbgrader lets a course choose the exporter that turns each submitted notebook into the autograded
one. Ours grades the whole submission when it is asked for the first notebook.
"""

from copy import deepcopy
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.inherited import Inherited
from course_svm.classroom.grading._grade import grade_each
from course_svm.classroom.grading._rehearsal import rehearse_grading
from course_svm.classroom.grading._running.pools import local_pool, require_confinement
from course_svm.classroom.grading._submission import Grader


def expect_released_names(assignment: str, student: str, notebooks: list[str]) -> None:
    """nbgrader passes over a notebook that was renamed, so tell it the names that it expects."""
    folder, course = Path(notebooks[0]).parent, Course.open()  # nbgrader works in the course's root
    with course.gradebook() as gradebook:  # before nbgrader enters this work, as if it were old
        Inherited.load(course, gradebook, assignment).keep(gradebook)
    if released := sorted(course.release(assignment).glob("*.ipynb")):
        notebooks[:] = [str(folder / path.name) for path in released]


class GradingExporter(NotebookExporter):
    _graded: tuple[str, str] | None = None

    def __init__(self, **options: Any) -> None:
        """A refusal must come now, for nbgrader deletes the graded folder before it asks again."""
        super().__init__(**options)
        try:
            if self.config.Execute.get("enabled", True) and Grading(self.config).confine:
                require_confinement()
        except CourseError as refusal:
            (self.parent or self).log.error("%s", refusal)
            raise NbGraderException(str(refusal)) from None

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> Any:
        if not self.config.Execute.get("enabled", True):  # --no-execute: trust the saved outputs
            return super().from_filename(filename, resources)
        assert self.parent is not None
        config = deepcopy(self.config)
        config.CourseDirectory.root = self.parent.coursedir.root
        course, names = Course(config), resources["nbgrader"]
        submission = names["assignment"], names["student"]
        if submission != self._graded:
            self._grade(course, *submission)
            self._graded = submission
        graded = course.autograded(*submission) / f"{names['notebook']}.ipynb"
        graded.chmod(0o644)  # nbgrader writes it again, and then makes it read-only itself
        return graded.read_text(encoding="utf-8"), {**resources, "output_extension": ".ipynb"}

    def _grade(self, course: Course, assignment: str, student: str) -> None:
        with course.lock():
            grader = Grader(course, assignment, self.log.warning)
            with course.gradebook() as gradebook, local_pool(grader.preparer.sandbox, 1) as pool:
                rehearse_grading(grader.preparer, pool, self.log.warning)
                (record,) = grade_each(grader, gradebook, pool, [student])
        if record.hold:
            raise CourseError(f"{student} needs attention. {record.hold.sentence()}")
        for note in record.notes:
            self.log.warning("%s: %s", student, note.sentence())
