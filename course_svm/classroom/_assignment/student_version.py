"""The last step from a master to its release: what students get in place of hidden code."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.preprocessors import ClearHiddenTests
from nbgrader.utils import is_solution
from traitlets import Bool, Unicode

from course_svm._errors import CourseError
from course_svm.checks._outcome import JUDGED_LATER
from course_svm.classroom._assignment.cells import grade_id, is_python, is_test, label
from course_svm.classroom._assignment.recording import record
from course_svm.classroom._assignment.regions import Kind, Region, SplitCell, calls_in, parse
from course_svm.classroom._assignment.version import (
    count_correction,
    stamp,
    version_from,
    version_of,
)
from course_svm.classroom._course.files import read_folder
from course_svm.locale import say

IF_IT_IS_MEANT_TO = "If it is meant to fail, give the cell the tag raises-exception."
_JUDGING = re.compile(
    "require|equal|function|formula|derivation|choice|proof|follow_through"  # ours
    "|(assert|check|test|ok_|eq_).*"
)
_RECORD = re.compile(r'checks\.recorded\(\s*"([^"]*)"')


class Release(ClearHiddenTests):
    """Remove hidden tests as nbgrader does, then seal, record, and say which version this is."""

    instant_choices = Bool(
        True, help="Whether a sealed choice or proof order gives its verdict before grading."
    ).tag(config=True)
    recorded_in = Unicode(
        help="A folder of releases. One of the same version lends its records, which saves a run."
    ).tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        sources = [cell.source for cell in nb.cells]
        nb, resources = super().preprocess(nb, resources)
        tests = {
            index: self._read(source)
            for index, (cell, source) in enumerate(zip(nb.cells, sources, strict=True))
            if is_python(nb) and cell.cell_type == "code" and cell.source != source
        }
        version = version_from([_given(cell, tests.get(k)) for k, cell in enumerate(nb.cells)])
        is_recorded = any(test.regions(Kind.RECORDED) for test in tests.values())
        records = iter(self._records(nb, resources, version) if is_recorded else [])
        for index, test in tests.items():
            _write_test(nb.cells[index], test, records)
        if is_python(nb):
            _require_syntax(nb)
        _drop_traces_of_answers(nb)
        stamp(nb, version, _correction(version, resources))
        return nb, resources

    def _read(self, source: str) -> SplitCell:
        cell = SplitCell(source, self.begin_test_delimeter, self.end_test_delimeter)
        for region in [] if self.instant_choices else cell.regions(Kind.SEALED):
            if re.search(r"\bchecks\.(choice|proof)\(", region.code):
                region.kind = Kind.HIDDEN
        return cell

    def _records(self, nb: NotebookNode, resources: Any, version: str) -> list[str]:
        names = resources["nbgrader"]
        lender = Path(self.recorded_in, names["assignment"], f"{names['notebook']}.ipynb")
        if self.recorded_in and lender.is_file():
            released = nbformat.read(lender, 4)
            if version_of(released) == version:
                return _RECORD.findall("\n".join(cell.source for cell in released.cells))
        master = [self._read(source) for source in resources["master_code"]]
        kernel = nb.metadata.get("kernelspec", {}).get("name", "python3")
        return record(master, Path(resources["metadata"]["path"]), kernel)


def _correction(version: str, resources: Any) -> int:
    names = resources["nbgrader"]
    beside = read_folder(Path(resources["metadata"]["path"]), ["*.ipynb*", ".*", "__pycache__"])
    with Gradebook(names["db_url"]) as gradebook:
        return count_correction(gradebook, names["assignment"], names["notebook"], version, beside)


def is_judged_later(cell: NotebookNode) -> bool:
    """Whether all that this released test asks of an answer is hidden."""
    return bool(cell.metadata.get("course_svm", {}).get("judged_later"))


def _given(cell: NotebookNode, test: SplitCell | None) -> list[Any]:
    """What decides the version. A record does not: its last digits depend on the machine."""
    shown = test and test.source(lambda one: "" if one.kind is Kind.HIDDEN else one.code)
    points = float(cell.metadata.get("nbgrader", {}).get("points") or 0)
    return [cell.cell_type, grade_id(cell), points, shown or cell.source]


def _write_test(cell: NotebookNode, test: SplitCell, records: Iterator[str]) -> None:
    try:
        visible = test.visible_code()
        calls = {one: _call(one, test, records) for one in test.regions(*Kind)}
    except SyntaxError as error:
        raise CourseError(
            f"The test {grade_id(cell)} would not run for students ({error.msg}). "
            "A hidden region must hold whole statements, and a sealed one cannot return."
        ) from error
    hidden = test.regions(Kind.HIDDEN)
    is_later = bool(hidden) and is_test(cell) and not _judges(visible)
    is_check = "@checks.run" in cell.source
    if is_later:
        cell.metadata["course_svm"] = {"judged_later": True}
        if not is_check:
            calls[hidden[0]] = f'print("{say(JUDGED_LATER)}")'
    cell.source = test.source(lambda region: calls[region])
    try:
        parse(cell.source)
    except SyntaxError:  # a block has lost its whole body
        cell.source = test.source(lambda region: calls[region] or "pass")
    if is_later:
        cell.source = cell.source.replace("@checks.run", "@checks.judged_later")


def _call(region: Region, test: SplitCell, records: Iterator[str]) -> str:
    """The code that students get in place of a region."""
    if region.kind is Kind.SEALED:
        return f'checks.sealed(\n    "{region.seal()}",\n)'
    if region.kind is Kind.RECORDED:
        names = ", ".join(test.names_from(region))
        return f'[{names}] = checks.recorded(\n    "{next(records)}",\n)'
    return ""


def _judges(code: ast.Module) -> bool:
    can_raise = any(isinstance(node, ast.Assert | ast.Raise) for node in ast.walk(code))
    return can_raise or any(map(_JUDGING.fullmatch, calls_in(code)))


def _require_syntax(nb: NotebookNode) -> None:
    """An answer cell may be left for the student to complete. Any other must be Python."""
    for cell in nb.cells:
        may_be_magic = "\n" not in cell.source.strip()  # as `pip install numpy` is
        is_excused = may_be_magic or "raises-exception" in cell.metadata.get("tags", [])
        if cell.cell_type == "code" and (is_test(cell) or not (is_solution(cell) or is_excused)):
            try:
                compile(parse(cell.source), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            except SyntaxError as error:
                advice = "" if is_test(cell) else f" {IF_IT_IS_MEANT_TO}"
                raise CourseError(
                    f"For students, {label(cell)} would not run ({error.msg}).{advice}"
                ) from error


def _drop_traces_of_answers(nb: NotebookNode) -> None:
    """A picture outlives the text that showed it, and saved widgets keep what they displayed."""
    nb.metadata.pop("widgets", None)
    for cell in nb.cells:
        pictures, text = cell.pop("attachments", {}), cell.source + unquote(cell.source)
        if shown := {name: pictures[name] for name in pictures if f"attachment:{name}" in text}:
            cell["attachments"] = shown
