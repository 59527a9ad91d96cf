"""What became of each cell of a notebook that was run, in terms that its author may be told.

Once a hidden test has run, any output could quote it: a traceback, something the student's
function printed, a later cell. So no output is passed on, and a check's message only as `retelling`
allows.
"""

import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import determine_grade, is_grade, is_solution, is_task
from traitlets.config import Config

from course_svm._wording import TranslatableError
from course_svm.checks._outcome import Outcome, Result
from course_svm.classroom._assignment.cells import (
    Cells,
    grade_id,
    is_editable,
    is_test,
    is_untouched,
    read_notebook,
)
from course_svm.classroom._assignment.questions import CellKey, Outline
from course_svm.classroom._assignment.regions import Kind as Region
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook import first_release
from course_svm.classroom._gradebook.notes import without_scratch
from course_svm.classroom._gradebook.retelling import Reteller, has_region
from course_svm.classroom._gradebook.work import ON_PAPER
from course_svm.locale import phrase, say

OUTCOME = "outcome"  # in a test's metadata: what its check said
ORIGINS = "testimony"  # likewise: what the judge handed over, and what it vouches for


class Cause(Enum):
    """Why a cell stopped. A kernel gives only the exception's name, which is read here alone."""

    WRONG_ANSWER = ("WrongAnswer",)
    NOT_ATTEMPTED = ("NotAttempted",)
    STUB = ("NotImplementedError",)
    UNDEFINED = ("NameError",)
    ASSERTION = ("AssertionError",)
    INPUT = ("StdinNotImplementedError",)
    NO_MODULE = ("ModuleNotFoundError", "ImportError")
    NO_FILE = ("FileNotFoundError", "NotADirectoryError", "OSError")
    NO_TOOL = ("UsageError", "TclError")  # an unknown magic; no screen to open a window on
    REFUSED = ("PermissionError",)
    OFFLINE = ("URLError", "ConnectionError", "ConnectError", "gaierror")
    OUT_OF_TIME = ("CellTimeoutError",)
    KERNEL_DIED = ("KernelDied",)
    OUT_OF_MEMORY = ("MemoryLimit",)
    OTHER = ("Exception",)  # Python 3.11.2 would turn an empty tuple into a bare object

    @classmethod
    def named(cls, exception: str) -> "Cause":
        return next((cause for cause in cls if exception in cause.value), cls.OTHER)


_AT_A_LIMIT = {
    Cause.OUT_OF_TIME: phrase("This cell ran out of time."),
    Cause.KERNEL_DIED: phrase("The kernel died in this cell."),
    Cause.OUT_OF_MEMORY: phrase("This cell ran out of memory."),
}
LIMITS = set(_AT_A_LIMIT)


def errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def causes(cell: NotebookNode) -> list[Cause]:
    """Why the cell stopped, and what the student's code raised if a check has reworded that."""
    names = [error.ename for error in errors(cell)]
    if names and OUTCOME in cell.metadata:
        names.append(cell.metadata[OUTCOME]["error"])
    return list(dict.fromkeys(Cause.named(name) for name in names if name))


def auto_score(cell: NotebookNode) -> float | None:
    """nbgrader's score for a cell that has been run; None if a person must mark it."""
    if ON_PAPER in cell.metadata:
        return None
    try:
        return determine_grade(cell)[0] if is_grade(cell) else None
    except (ValueError, KeyError):
        why = phrase(
            "nbgrader reads the value that the test {name} ends with as its score, and that value "
            "is not between 0 and the test's points."
        )
        raise TranslatableError(why, name=grade_id(cell)) from None


def outcomes(cells: Cells) -> Iterator[Outcome]:
    """One for each cell, whole: for the author's own run, in which nothing is to be kept back."""
    answer_is_a_stub = False
    for cell in cells:
        if is_solution(cell):
            answer_is_a_stub = is_untouched(cell) and Cause.STUB in causes(cell)
        yield _outcome(cell, answer_is_a_stub)


def _outcome(cell: NotebookNode, answer_is_a_stub: bool) -> Outcome:
    if ON_PAPER in cell.metadata:
        return Outcome(Result.BY_HAND)
    if is_untouched(cell):
        return Outcome(Result.UNANSWERED)
    if not errors(cell):
        if is_test(cell) and auto_score(cell) != cell.metadata.nbgrader.points:
            return Outcome(Result.WRONG)
        is_for_a_person = not is_test(cell) and (is_grade(cell) or is_task(cell))
        return Outcome(Result.BY_HAND if is_for_a_person else Result.PASSED)
    error, cause = errors(cell)[-1], Cause.named(errors(cell)[-1].ename)
    if cause in LIMITS:
        return Outcome(Result.ERROR, error.evalue, error=error.ename)
    if is_test(cell):
        if OUTCOME in cell.metadata:
            return Outcome.from_json(cell.metadata[OUTCOME])
        if cause is Cause.WRONG_ANSWER:
            return first_release.wrong_answer(error.evalue)
        if cause is Cause.NOT_ATTEMPTED:
            return Outcome(Result.UNANSWERED, error.evalue)
        if cause is Cause.STUB or (cause is Cause.UNDEFINED and answer_is_a_stub):
            return Outcome(Result.UNANSWERED)
        if cause is Cause.ASSERTION:
            return Outcome(Result.WRONG, error=error.ename)
    return Outcome(Result.ERROR, error=error.ename if hasattr(builtins, error.ename) else "")


def first_exposed(cells: Cells, path: Path, config: Config) -> int:
    """The first cell of a graded notebook in which the student's code may know a secret."""
    # A file carries it to the other notebooks, and back to the top if the kernel is restarted.
    others = [read_notebook(one).cells for one in path.parent.glob("*.ipynb") if one != path]
    if any(_exposing(other, config) for other in others):
        return 0
    if not (exposing := _exposing(cells, config)):
        return len(cells)
    return 0 if any(LIMITS & set(causes(cell)) for cell in cells) else exposing[0]


def _exposing(cells: Cells, config: Config) -> list[int]:
    """The cells whose hidden code ran in the kernel, or may have handed it hidden inputs."""
    is_all_judged = all(test.metadata.get(ORIGINS) for test in filter(is_test, cells))

    def exposes(cell: NotebookNode) -> bool:
        if origins := cell.metadata.get(ORIGINS):
            return origins["has_handed_over"] and has_region(cell, config, Region.HIDDEN)
        return not (is_all_judged or is_editable(cell)) and has_region(cell, config, *Region)

    return [index for index, cell in enumerate(cells) if exposes(cell)]


def for_feedback(cells: Cells, path: Path, config: Config) -> Iterator[Outcome]:
    """One for each cell of the graded notebook at `path`, with no text that could be smuggled."""
    first, reteller = first_exposed(cells, path, config), Reteller(cells, path.parent, config)
    for index, (cell, outcome) in enumerate(zip(cells, outcomes(cells), strict=True)):
        if index < first:
            yield outcome
        elif (cause := Cause.named(outcome.error)) in LIMITS:  # anyone can raise one of that name
            yield Outcome(outcome.result, say(_AT_A_LIMIT[cause]), error=outcome.error)
        else:
            yield reteller.retold(outcome, (cell.metadata.get(ORIGINS) or {}).get("vouched", {}))


def explain(outcome: Outcome, is_test: bool = True) -> str:
    """Why a cell did not pass, for the student. The mistake's name is not part of it."""
    hint = outcome.mistake.hint if outcome.mistake else ""
    if said := f"{hint}\n{outcome.message}".strip():
        return without_scratch(said)
    stopped = (
        phrase("This test stopped with {error}.")
        if is_test
        else phrase("This cell stopped with {error}.")
    )
    return {
        Result.UNANSWERED: say("Not answered."),
        Result.WRONG: say("Your answer did not pass this test."),
        Result.ERROR: say(stopped, error=outcome.error or say("an error")),
    }.get(outcome.result, "")


@dataclass
class GradedWork:
    """A student's answer cells, and the outcome of each answer and test."""

    answers: dict[CellKey, NotebookNode]
    outcomes: dict[CellKey, Outcome]


def read_work(
    course: Course, assignment: str, student: str, outline: Outline, whole: bool = False
) -> GradedWork:
    """Outcomes that are read `whole` are not retold, so no student may be shown them."""
    work = GradedWork({}, {})
    for name in outline.notebooks:
        path = course.autograded(assignment, student) / f"{name}.ipynb"
        cells = read_notebook(path).cells if path.exists() else []
        told = outcomes(cells) if whole else for_feedback(cells, path, course.config)
        for cell, outcome in zip(cells, told, strict=True):
            if grade_id(cell):
                work.outcomes[name, grade_id(cell)] = outcome
            if is_solution(cell):
                work.answers[name, grade_id(cell)] = cell
    return work
