"""What became of each cell of a notebook that was run, in terms that its author may be told.

Once a hidden test has run, any output could quote it: a traceback, something the student's
function printed, a later cell. So no output is passed on. Only the messages of the checks and of
the limits are, and the names of Python's own errors.
"""

import builtins
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

from nbformat import NotebookNode
from nbgrader.utils import determine_grade, is_grade, is_solution, is_task

from course_svm._errors import CourseError
from course_svm.checks._outcome import Outcome, Result
from course_svm.classroom._assignment.cells import (
    Cells,
    grade_id,
    is_test,
    is_untouched,
    label,
    read_notebook,
)
from course_svm.classroom._assignment.questions import CellKey, Outline
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook import first_release
from course_svm.classroom._gradebook.notes import without_scratch

TOLD = "outcome"  # in a test's metadata: what its check said
MAX_MESSAGE = 4_000
_SHORTEST_SECRET = 10  # a line such as `])` gives nothing away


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
    OTHER = ()

    @classmethod
    def named(cls, exception: str) -> "Cause":
        return next((cause for cause in cls if exception in cause.value), cls.OTHER)


LIMITS = {Cause.OUT_OF_TIME, Cause.KERNEL_DIED, Cause.OUT_OF_MEMORY}


def errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def causes(cell: NotebookNode) -> list[Cause]:
    """Why the cell stopped, and what the student's code raised if a check has reworded that."""
    names = [error.ename for error in errors(cell)]
    if names and TOLD in cell.metadata:
        names.append(cell.metadata[TOLD]["error"])
    return list(dict.fromkeys(Cause.named(name) for name in names if name))


def auto_score(cell: NotebookNode) -> float | None:
    """nbgrader's score for a cell that has been run; None if a person must mark it."""
    try:
        return determine_grade(cell)[0] if is_grade(cell) else None
    except (ValueError, KeyError):
        raise CourseError(
            f"nbgrader reads the value that {label(cell)} ends with as its score, and that value "
            "is not between 0 and the test's points."
        ) from None


def outcomes(cells: Cells, hidden: set[str]) -> Iterator[Outcome]:
    """One for each cell. No message holds any of the `hidden` lines."""
    answer_is_a_stub = False
    for cell in cells:
        if is_solution(cell):
            answer_is_a_stub = is_untouched(cell) and Cause.STUB in causes(cell)
        yield _censored(_outcome(cell, answer_is_a_stub), hidden)


def _outcome(cell: NotebookNode, answer_is_a_stub: bool) -> Outcome:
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
        if TOLD in cell.metadata:
            return Outcome.from_json(cell.metadata[TOLD])
        if cause is Cause.WRONG_ANSWER:
            return first_release.wrong_answer(error.evalue)
        if cause is Cause.NOT_ATTEMPTED:
            return Outcome(Result.UNANSWERED, error.evalue)
        if cause is Cause.STUB or (cause is Cause.UNDEFINED and answer_is_a_stub):
            return Outcome(Result.UNANSWERED)
        if cause is Cause.ASSERTION:
            return Outcome(Result.WRONG, error=error.ename)
    return Outcome(Result.ERROR, error=error.ename if hasattr(builtins, error.ename) else "")


def _censored(outcome: Outcome, hidden: set[str]) -> Outcome:
    """In a shared kernel, anyone can name an exception WrongAnswer."""

    def censor(text: str) -> str:
        for line in hidden:
            text = text.replace(line, "…")
        return text[:MAX_MESSAGE]

    named = outcome.mistake
    mistake = named and replace(named, name=censor(named.name), hint=censor(named.hint))
    return replace(outcome, message=censor(outcome.message), mistake=mistake)


def hidden_lines(whole: str, visible: str) -> set[str]:
    lines = map(str.strip, whole.splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_SECRET and line not in visible}


def explain(outcome: Outcome, is_test: bool = True) -> str:
    """Why a cell did not pass, for the student. The mistake's name is not part of it."""
    hint, cell = outcome.mistake.hint if outcome.mistake else "", "test" if is_test else "cell"
    if said := f"{hint}\n{outcome.message}".strip():
        return without_scratch(said)
    return {
        Result.UNANSWERED: "Not answered.",
        Result.WRONG: "Your answer did not pass this test.",
        Result.ERROR: f"This {cell} stopped with {outcome.error or 'an error'}.",
    }.get(outcome.result, "")


@dataclass
class GradedWork:
    """A student's answer cells, and the outcome of each answer and test."""

    answers: dict[CellKey, NotebookNode]
    outcomes: dict[CellKey, Outcome]


def read_work(course: Course, assignment: str, student: str, outline: Outline) -> GradedWork:
    work = GradedWork({}, {})
    visible = {part.key: part.cell.source for part in outline.parts}
    for name in outline.notebooks:
        path = course.autograded(assignment, student) / f"{name}.ipynb"
        cells = read_notebook(path).cells if path.exists() else []
        hidden: set[str] = set()
        for test in filter(is_test, cells):
            hidden |= hidden_lines(test.source, visible.get((name, grade_id(test)), ""))
        for cell, outcome in zip(cells, outcomes(cells, hidden), strict=True):
            if grade_id(cell):
                work.outcomes[name, grade_id(cell)] = outcome
            if is_solution(cell):
                work.answers[name, grade_id(cell)] = cell
    return work
