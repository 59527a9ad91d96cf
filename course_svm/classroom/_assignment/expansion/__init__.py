"""Write a master out in full: its numbers, its points, and the helpers that each check uses.

This is the first of our steps to a release. All that follows it sees an ordinary nbgrader notebook.
"""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, NbGraderPreprocessor

from course_svm.classroom._assignment.cells import is_helpers, is_key, is_python, read_notebook
from course_svm.classroom._assignment.expansion.helpers import copy_helpers
from course_svm.classroom._assignment.expansion.media import Medium, written_for
from course_svm.classroom._assignment.expansion.numbers import MARKER, number
from course_svm.classroom._assignment.expansion.points import state_points
from course_svm.classroom._assignment.expansion.problems import tell_problems_apart


class Expand(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        nb.cells = [cell for cell in written_for(Medium.SCREEN, nb.cells) if not is_key(cell)]
        number(nb.cells)
        state_points(nb.cells)
        if is_python(nb):
            hiding = ClearHiddenTests(config=self.config)
            tell_problems_apart(nb.cells)
            nb.cells = copy_helpers(
                nb.cells, hiding.begin_test_delimeter, hiding.end_test_delimeter
            )
        return nb, resources


def is_short(notebook: NotebookNode) -> bool:
    """Whether it has numbers or helpers that are still to be written out."""
    return any(is_helpers(cell) or MARKER.search(cell.source) for cell in notebook.cells)


def read_numbered(path: Path, medium: Medium = Medium.SCREEN) -> NotebookNode:
    """A master with its words written out, and its keys. That is much quicker than its checks."""
    master = read_notebook(path)
    master.cells = written_for(medium, master.cells)
    number(master.cells)
    state_points(master.cells)
    return master
