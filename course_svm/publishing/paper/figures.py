"""Run the code that a sheet gives, for the pictures and tables that it shows."""

import shutil
import tempfile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from course_svm.classroom._assignment.cells import Cells, asks, is_problem
from course_svm.classroom._assignment.personal import ID
from course_svm.classroom._stock.pieces import PROBLEM, Piece
from course_svm.publishing.lectures import execute

Outputs = dict[int, list[NotebookNode]]  # by the index of a cell


def outputs_for(students: list[str], cells: Cells, master: Path) -> dict[str, Outputs]:
    """Only what depends on a problem's numbers is run again for each student."""
    given = [at for at, cell in enumerate(cells) if cell.cell_type == "code" and not asks(cell)]
    varying = _varying(cells, given)
    notebook = new_notebook()
    runs: dict[str, dict[int, NotebookNode]] = {}
    for student in students:
        again = varying if runs else given
        runs[student] = {at: new_code_cell(cells[at].source) for at in again}
        if not all(is_problem(cells[at]) for at in again):
            notebook.cells += [new_code_cell(f"{ID} = {student!r}"), *runs[student].values()]
    if notebook.cells:  # a check would print the warnings of matplotlib's start as its own
        notebook.cells.insert(0, new_code_cell("%matplotlib inline"))
    # Whatever the code writes must not land beside the master, from where it is released.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(master.parent, scratch, dirs_exist_ok=True, ignore=hidden)
        execute(notebook, Path(scratch, master.name))
    return {
        student: {at: cell.outputs for at, cell in (runs[students[0]] | run).items()}
        for student, run in runs.items()
    }


def _varying(cells: Cells, given: list[int]) -> list[int]:
    names, found = {PROBLEM}, []
    for at in given:
        piece = Piece(cells[at], cells[at].source)
        if is_problem(piece.cell) or piece.needs & names:
            names |= piece.sets - set(piece.imports)
            found.append(at)
    return found
