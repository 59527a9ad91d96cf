"""Cut a master into the pieces that can be taken or left, and put pieces together again."""

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from course_svm.classroom._assignment.cells import (
    Cells,
    asks,
    is_by_hand,
    is_helpers,
    is_key,
    is_problem,
    is_prose,
)
from course_svm.classroom._assignment.expansion.helpers import Helper, helpers_in, written
from course_svm.classroom._assignment.expansion.media import Medium
from course_svm.classroom._assignment.expansion.numbers import CONDITION, OPTIONAL
from course_svm.classroom._assignment.questions import headings_in
from course_svm.classroom._assignment.scopes import Code, Role, imports_in

PROBLEM = "<problem>"  # stands among the names for the data that a problem cell states
CODE_SPAN = re.compile(r"`[^`\n]+`")


@dataclass(eq=False)
class Piece:
    """A cell, a stretch of prose from one heading or condition to the next, or one helper."""

    cell: NotebookNode
    text: str
    start: int = 0  # in its cell
    end: int = 0
    helper: Helper | None = None

    @cached_property
    def code(self) -> Code:
        return Code(self.text if self.cell.cell_type == "code" else "")

    @cached_property
    def level(self) -> int:
        """That of the heading which it begins with, or 0."""
        headings = headings_in(self.cell)
        return next((len(one["level"]) for one in headings if one.start() == self.start), 0)

    @property
    def condition(self) -> tuple[str, list[str]] | None:
        """Such as ("for", ids), from a comment that says when it is to be taken."""
        found = CONDITION.search(self.text)
        return (found["kind"], found["words"].replace(",", " ").split()) if found else None

    @property
    def certain_text(self) -> str:
        return OPTIONAL.sub("", self.text)

    @cached_property
    def sets(self) -> set[str]:
        return self.code.names(Role.SETS) | ({PROBLEM} if is_problem(self.cell) else set())

    @cached_property
    def needs(self) -> set[str]:
        may_quote = is_by_hand(self.cell) or is_key(self.cell) or Medium.PAPER in self.text
        quotes_data = may_quote and re.search(r"\{\{\w+\}\}", self.text)
        uses_data = (quotes_data or self.code.calls("checks.given")) and not is_problem(self.cell)
        return self.code.needs | ({PROBLEM} if uses_data else set())

    @cached_property
    def imports(self) -> dict[str, str]:
        return {name: line for one in self.code.tree.body for name, line in imports_in(one).items()}


def cut_up(cells: Cells, markers: tuple[str, str]) -> list[Piece]:
    """`markers` are those of a hidden region."""
    pieces = []
    for cell in cells:
        if is_helpers(cell):
            pieces += [Piece(cell, one.code, helper=one) for one in helpers_in(cell, *markers)]
        elif is_prose(cell) and not asks(cell):
            cuts = sorted({0, *_cuts(cell), len(cell.source)})
            pieces += [
                Piece(cell, cell.source[start:end], start, end) for start, end in pairwise(cuts)
            ]
        else:
            pieces.append(Piece(cell, cell.source))
    return [piece for piece in pieces if piece.text.strip() or asks(piece.cell)]


def joined(pieces: list[Piece], markers: tuple[str, str]) -> Cells:
    """Copies of the cells that these pieces come from, with only these pieces in them."""
    cells = []
    for _, group in groupby(pieces, lambda piece: id(piece.cell)):
        own = list(group)
        cells.append(cell := _copy(own[0].cell))
        if helpers := [piece.helper for piece in own if piece.helper]:
            cell.source = written(helpers, *markers)
        else:
            cell.source = own[0].text
            for above, piece in pairwise(own):
                if piece.start != above.end:  # something between them was left out
                    cell.source = cell.source.rstrip("\n") + "\n\n"
                cell.source += piece.text
    return cells


def _copy(cell: NotebookNode) -> NotebookNode:
    """A valid cell with no outputs, whichever editor saved this one."""
    new = {"code": new_code_cell, "markdown": new_markdown_cell}.get(cell.cell_type, new_raw_cell)()
    new.id, new.metadata = cell.id, deepcopy(cell.metadata)
    if not new.metadata.get("nbgrader"):
        new.metadata.pop("nbgrader", None)
    if cell.get("attachments") and cell.cell_type != "code":
        new.attachments = deepcopy(cell.attachments)
    return new


def _cuts(cell: NotebookNode) -> list[int]:
    """A condition just under a heading holds for the heading too, unless that is the title."""
    headings = headings_in(cell)
    bound = {one.end() for one in headings if one["level"] != "#"}
    conditions = {one.start() for one in CONDITION.finditer(cell.source)} - bound
    return [*conditions, *(one.start() for one in headings)]
