"""An assignment as those students read it who had only a printed sheet."""

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import Cells, asks, grade_id, is_prose, read_notebook
from course_svm.classroom._assignment.expansion import read_numbered
from course_svm.classroom._assignment.expansion.media import Medium
from course_svm.classroom._assignment.generate import remembered
from course_svm.classroom._assignment.questions import Outline, outline_of, read_outline
from course_svm.classroom._course.folder import Course


def printed_outline(course: Course, assignment: str) -> Outline | None:
    """None unless it was printed. Only prose comes from the master, so nothing here is secret."""
    if "printed" not in remembered(course, assignment):
        return None
    notebooks = {
        name: _reworded(
            read_notebook(course.release(assignment) / f"{name}.ipynb").cells,
            read_numbered(course.source(assignment) / f"{name}.ipynb", Medium.PAPER).cells,
        )
        for name in read_outline(course, assignment).notebooks
    }
    return outline_of(assignment, notebooks)


def _reworded(release: Cells, on_paper: Cells) -> Cells:
    words = {grade_id(cell): cell.source for cell in on_paper}
    return [
        NotebookNode(cell, source=words.get(grade_id(cell), ""))
        if is_prose(cell) and grade_id(cell) and not asks(cell)
        else cell
        for cell in release
    ]
