"""An assignment as those students read it who had only a printed sheet."""

from pathlib import Path

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import Cells, asks, grade_id, is_prose, read_notebook
from course_svm.classroom._assignment.expansion import read_numbered
from course_svm.classroom._assignment.expansion.media import Medium
from course_svm.classroom._assignment.generate import remembered
from course_svm.classroom._assignment.questions import Outline, outline_of
from course_svm.classroom._course.folder import Course


def printed_outline(course: Course, assignment: str, released: Outline) -> Outline | None:
    """None unless it was printed."""
    if "printed" not in remembered(course, assignment):
        return None
    notebooks = {
        name: _reworded(
            read_notebook(course.release(assignment) / f"{name}.ipynb").cells,
            course.source(assignment) / f"{name}.ipynb",
        )
        for name in released.notebooks
    }
    return outline_of(assignment, notebooks)


def _reworded(release: Cells, master: Path) -> Cells:
    """Feedback shows this, so nothing comes from the master but prose that differs on paper."""
    screen, paper = (_prose(master, medium) for medium in (Medium.SCREEN, Medium.PAPER))
    words = {name: paper.get(name, "") for name in screen if screen[name] != paper.get(name)}
    return [NotebookNode(cell, source=words.get(_name(cell), cell.source)) for cell in release]


def _prose(master: Path, medium: Medium) -> dict[str, str]:
    cells = read_numbered(master, medium).cells
    return {_name(cell): cell.source for cell in cells if is_prose(cell) and not asks(cell)}


def _name(cell: NotebookNode) -> str:
    return grade_id(cell) or cell.get("id") or cell.source
