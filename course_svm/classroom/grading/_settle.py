"""Make the outputs say to nbgrader what really happened in each test."""

import math
import re
from collections.abc import Collection

from nbformat import NotebookNode
from nbformat.v4 import new_output

from course_svm.checks._full_width import first_slip, plain
from course_svm.classroom._assignment.cells import grade_id, is_python, is_test, label
from course_svm.classroom._assignment.questions import CellKey
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.outcomes import Cause, causes, errors
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._running.execute import DOUBT, WAS_CUT
from course_svm.locale import phrase, say

_WARNING = r"[^\n]*:\d+: \w+: [^\n]*\n(?:  [^\n]*\n)?"
_WRITES_TO_STDERR = re.compile(r"stderr|logging|unittest|tqdm")
_MISHAPS = {
    Cause.INPUT: Kind.INPUT,
    Cause.REFUSED: Kind.REFUSED,
    Cause.NO_MODULE: Kind.NO_MODULE,
    Cause.OUT_OF_TIME: Kind.OUT_OF_TIME,
    Cause.KERNEL_DIED: Kind.KERNEL_DIED,
    Cause.OUT_OF_MEMORY: Kind.OUT_OF_MEMORY,
}

_LONGEST = 10_000  # characters that are read
# One value in a library's wrapper: np.float64(0.5), array([0.5]), Decimal('0.5'), tensor(0.5).
_WRAPPED = re.compile(
    r"(?:(?:np|numpy)\.\w+|[aA]rray|[mM]atrix|tensor|Decimal|Fraction|mpf)"
    r"\([ \[']{0,9}(?P<inside>.*?)[ \]']{0,9}(?:, \w+=.*)?\)"
)
_RATIO = re.compile(r"(-?\d+)(?:/|, )(\d+)")
_TRUTHS = re.compile(r"[\s\[\](),]*(?:(?:(?:np\.)?(?:True|False)_?|\.\.\.)[\s\[\](),]*)+")
_FAILED_RUN = re.compile(  # of unittest, doctest and pytest
    r"<[\w.]+ run=\d+ (?!errors=0 failures=0>).*>|TestResults\(failed=[1-9].*|<ExitCode\.(?!OK).*"
)


def settle(
    notebooks: list[Rebuilt], executed: list[NotebookNode], scoring: Collection[CellKey]
) -> None:
    """Take in the outputs, correct those that nbgrader would misread, and note what went wrong.

    The tests in `scoring` are known to end with a number, which is their score.
    """
    for rebuilt, ran in zip(notebooks, executed, strict=True):
        rebuilt.notebook = ran
        _settle_cells(rebuilt, scoring)


def _settle_cells(rebuilt: Rebuilt, scoring: Collection[CellKey]) -> None:
    cells = rebuilt.notebook.cells
    code = {index: cell.source for index, cell in enumerate(cells) if cell.cell_type == "code"}
    theirs = "\n".join(code[index] for index in code if index in rebuilt.students)
    ours = "\n".join(code[index] for index in code if index not in rebuilt.students)
    for cell in map(cells.__getitem__, code):
        kinds = [_MISHAPS[cause] for cause in causes(cell) if cause in _MISHAPS]
        if cell.metadata.pop(WAS_CUT, False):
            kinds.append(Kind.OUTPUT_CUT)
        if is_test(cell) and not errors(cell):
            _spell_out_score(cell, (rebuilt.name, grade_id(cell)) in scoring)
        if is_test(cell) and errors(cell):
            _demote_results(cell)
        elif is_test(cell) and is_python(rebuilt.notebook):
            kinds += _forgive_warnings(cell, ours, theirs)
        rebuilt.notes += [Note(kind, label(cell)) for kind in kinds]
        is_unread = any(error.ename == "SyntaxError" for error in errors(cell))
        if is_unread and not is_test(cell) and (slip := first_slip(cell.source)):
            _, (typed, *_) = slip
            rebuilt.notes.append(
                Note(Kind.FULL_WIDTH, label(cell), typed=typed, plain=plain(typed))
            )


def _spell_out_score(test: NotebookNode, is_scoring: bool) -> None:
    """nbgrader gives full marks for any result but a plain number, so write it as one."""
    result = _result_of(test)
    shown = str(result.data.get("text/plain", "")) if result else "no value"
    try:
        score = read_score(shown, test.metadata.nbgrader.points, is_scoring)
    except ValueError as error:
        why = str(error)
        test.outputs.append(new_output("error", ename="ValueError", evalue=why, traceback=[why]))
        what = " ".join(shown.split())[:60]
        test.metadata.setdefault(DOUBT, {"kind": Kind.NO_SCORE.name, "what": what})
        return
    if result and score is not None and shown not in (repr(score), f"{score:g}"):
        result.data = {"text/plain": repr(score)}


def _demote_results(cell: NotebookNode) -> None:
    """nbgrader stops at the first result, and would never reach the error after it."""
    for output in cell.outputs:
        if output.output_type == "execute_result":
            output.output_type = "display_data"
            del output["execution_count"]


def _forgive_warnings(cell: NotebookNode, ours: str, theirs: str) -> list[Kind]:
    """Move a passing test's stderr to stdout, unless the test itself may have written it."""
    streams = [output for output in cell.outputs if output.get("name") == "stderr"]
    if not streams:
        return []
    text = "".join(stream.text for stream in streams)
    if _WRITES_TO_STDERR.search(ours):
        is_harmless = bool(re.fullmatch(f"(?:{_WARNING})+", text))
    else:
        is_harmless = bool(re.match(_WARNING, text) or _WRITES_TO_STDERR.search(theirs))
    if not is_harmless or re.search(r"\bwarn\(", cell.source):
        return [Kind.STDERR]
    for stream in streams:
        stream.name = "stdout"
    return [Kind.WARNING]


# A test may end with a score, a truth value or just a display. A kernel gives only its text.


def _result_of(test: NotebookNode) -> NotebookNode | None:
    """The output that nbgrader takes the score from."""
    return next((one for one in test.outputs if one.output_type == "execute_result"), None)


def scoring_tests(model: NotebookNode) -> list[str]:
    """The grade ids of the tests that ended with a number when they ran on the model answers."""
    results = {grade_id(test): _result_of(test) for test in filter(is_test, model.cells)}
    return [
        name
        for name, result in results.items()
        if result and _number(result.data.get("text/plain", "")) is not None
    ]


def read_score(shown: str, points: float, is_scoring: bool) -> float | None:
    """The score that this text stands for, or None if it is only a display, such as an Axes.

    >>> [read_score(text, 4, False) for text in ("np.float64(2.5)", "np.False_", "<Axes: >")]
    [2.5, 0.0, None]
    """
    if _FAILED_RUN.fullmatch(shown) or ("False" in shown and _TRUTHS.fullmatch(_unwrapped(shown))):
        return 0.0
    number = _number(shown)
    if number is None and not is_scoring:
        return None
    if number is not None and number.imag == 0:
        for end in (0, points):  # shares that add up to the whole may miss it by a rounding error
            if math.isclose(number.real, end, rel_tol=1e-6, abs_tol=1e-12):
                return float(end)
        if 0 < number.real < points:
            return number.real
    why = phrase("The test ends with {value}, which is no score from 0 to {points:g}.")
    raise ValueError(say(why, value=shown[:60], points=points))


def _unwrapped(shown: str) -> str:
    shown = " ".join(shown[:_LONGEST].split())
    return wrapped["inside"] if (wrapped := _WRAPPED.fullmatch(shown)) else shown


def _number(shown: str) -> complex | None:
    text = _unwrapped(shown)
    try:
        ratio = _RATIO.fullmatch(text) if "/" in text or shown.startswith("Fraction") else None
        if ratio:
            return int(ratio[1]) / int(ratio[2])
        return None if text in ("j", "J") else complex(text.replace("oo", "inf"))  # j is a symbol
    except (ValueError, ArithmeticError):
        return None
