"""Make the outputs say to nbgrader what really happened in each test."""

import re
from collections.abc import Collection

from nbformat import NotebookNode
from nbformat.v4 import new_output

from course_svm.classroom._assignment.cells import grade_id, is_python, is_test, label
from course_svm.classroom._assignment.questions import CellKey
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.outcomes import Cause, causes, errors
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._partial_credit import read_score, result_of
from course_svm.classroom.grading._running.budget import CUT
from course_svm.classroom.grading._running.execute import DOUBT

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


def settle(rebuilt: Rebuilt, scoring: Collection[CellKey] = ()) -> None:
    """Correct the outputs that nbgrader would misread, and note what befell each cell.

    The tests in `scoring` are known to end with a number, which is their score.
    """
    cells = rebuilt.notebook.cells
    code = {index: cell.source for index, cell in enumerate(cells) if cell.cell_type == "code"}
    theirs = "\n".join(code[index] for index in code if index in rebuilt.students)
    ours = "\n".join(code[index] for index in code if index not in rebuilt.students)
    for cell in map(cells.__getitem__, code):
        kinds = [_MISHAPS[cause] for cause in causes(cell) if cause in _MISHAPS]
        if any(CUT in _text(output) for output in cell.outputs):
            kinds.append(Kind.OUTPUT_CUT)
        if is_test(cell) and not errors(cell):
            _spell_out_score(cell, (rebuilt.name, grade_id(cell)) in scoring)
        if is_test(cell) and errors(cell):
            _demote_results(cell)
        elif is_test(cell) and is_python(rebuilt.notebook):
            kinds += _forgive_warnings(cell, ours, theirs)
        rebuilt.notes += [Note(kind, label(cell)) for kind in kinds]


def _text(output: NotebookNode) -> str:
    return str(output.get("text") or output.get("data", {}).get("text/plain", ""))


def _spell_out_score(test: NotebookNode, is_scoring: bool) -> None:
    """nbgrader gives full marks for any result but a plain number, so write it as one."""
    result = result_of(test)
    shown = _text(result) if result else "no value"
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
