"""On a student's computer there is no master, and perhaps no release. These stand in for them.

The tests are given the original of a name that the student changes, unless the model answers change
it too. So a release lists those names, which is all that `check` needs to know of the answers.
"""

import builtins
from copy import deepcopy
from itertools import takewhile
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_solution

from course_svm.classroom._assignment.cells import Cells, grade_id, is_as_given
from course_svm.classroom._assignment.version import is_from_release, our_metadata
from course_svm.classroom.grading._code import facts


class ListOpenNames(NbGraderPreprocessor):
    """A step of generation, while the model answers are still there."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        model, ours = facts(filter(is_solution, nb.cells)), facts(_given(nb.cells))
        changed = (model.changed_in_place | model.altered) & (ours.bound - ours.tools)
        rebound = model.rebinds(ours) & {*ours.bound, *vars(builtins)}
        nb.metadata.setdefault("course_svm", {})["open_names"] = sorted(changed | rebound)
        return nb, resources


def master_for(release: NotebookNode) -> NotebookNode | None:
    """The release with one more answer, which sets the open names. None if it lists none."""
    if (names := _open_names(release)) is None:
        return None
    role = NotebookNode(nbgrader=NotebookNode(solution=True, grade_id="open names"))
    answer = NotebookNode(cell_type="code", source=_setting(names), metadata=role)
    return NotebookNode(release, cells=[*release.cells, answer])


def release_for(submitted: NotebookNode) -> NotebookNode:
    """The notebook without its author's work, as far as it tells what that is."""
    release = deepcopy(submitted)
    # Of copies of one cell, the release had the one that is still as it was handed out.
    originals: dict[str, NotebookNode] = {}
    for cell in sorted(release.cells, key=is_as_given, reverse=True):
        originals.setdefault(grade_id(cell), cell)
    release.cells = [c for c in release.cells if not grade_id(c) or originals[grade_id(c)] is c]
    closed: set[str] = set()
    if (names := _open_names(release)) is not None:  # then all its cells say that they are given
        release.cells = [c for c in release.cells if is_from_release(c)]
        closed = {*facts(_given(release.cells)).bound, *vars(builtins)} - names
    else:  # in an older release, code without a label is taken for set-up only at the top
        top = list(takewhile(lambda cell: not is_solution(cell), release.cells))
        rest = release.cells[len(top) :]
        release.cells = top + [c for c in rest if is_from_release(c) or c.cell_type != "code"]
    for cell in release.cells:
        cell.metadata.pop("tags", None)
        cell.update({"outputs": []} if cell.cell_type == "code" else {})
        if is_solution(cell) and not is_as_given(cell):
            cell.source = _setting(facts([cell]).bound - closed)
    return release


def _open_names(notebook: NotebookNode) -> set[str] | None:
    names = our_metadata(notebook).get("open_names")
    return set(map(str, names)) if isinstance(names, list) else None


def _given(cells: Cells) -> Cells:
    return [cell for cell in cells if not is_solution(cell)]


def _setting(names: set[str]) -> str:
    return "\n".join(["# An answer was here.", *(f"{name} = ..." for name in sorted(names))])
