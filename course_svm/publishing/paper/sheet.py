"""What of a master goes on paper, and in which words."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions
from nbgrader.utils import is_solution
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    Cells,
    asks,
    grade_id,
    is_key,
    is_problem,
    is_prose,
    label,
)
from course_svm.classroom._assignment.expansion.helpers import copy_helpers
from course_svm.classroom._assignment.expansion.media import Medium, written_for
from course_svm.classroom._assignment.expansion.numbers import REFERENCE, number, without_absent
from course_svm.classroom._assignment.expansion.points import state_points
from course_svm.classroom._assignment.expansion.problems import tell_problems_apart
from course_svm.classroom._assignment.personal import Deal, deal_out
from course_svm.classroom._assignment.questions import headings_in
from course_svm.classroom._assignment.rubric import Scheme, schemes_in
from course_svm.classroom._assignment.scopes import Role
from course_svm.classroom._stock.master import Master, Question
from course_svm.classroom._stock.needs import Needs
from course_svm.classroom._stock.pieces import Piece, joined

MOST_ROOM = 17  # centimetres: with its question above it, this fits on a page of either size
_HINT = re.compile(r"(?s)\s*<details>.*?</details>")


@dataclass
class Sheet:
    """One notebook, on paper."""

    title: str
    cells: Cells  # as students read them: no answer is in them, and no key
    schemes: dict[str, Scheme]  # by grade id
    questions: list[Question]
    left_out: list[Question]

    def question_of(self, cell: NotebookNode) -> Question | None:
        return next((one for one in self.questions if one.id == cell.metadata.question), None)


def sheet_of(master: Master, deal: Deal | None, config: Config) -> Sheet:
    """The questions keep their numbers, since they are marked under those."""
    needs = Needs(master)
    questions = list(filter(needs.suits_paper, master.questions))
    pieces = _without_results(master, needs.take(questions))
    cells = written_for(Medium.PAPER, list(_cells(master, pieces)))
    _settle_references(cells, master, questions)
    number(cells, as_in=master.numbers)
    state_points(cells)
    tell_problems_apart(cells)
    cells = copy_helpers(cells, *master.markers)
    if deal:  # which has a table for each problem, printed or not
        printed = {grade_id(cell): cell for cell in cells}
        problems = filter(is_problem, deepcopy(master.notebook.cells))
        deal_out([printed.get(grade_id(cell), cell) for cell in problems], deal)
    schemes, title = schemes_in(cells), _take_title(cells)
    cells = [_for_students(cell, config) for cell in cells if not is_key(cell)]
    left_out = [one for one in master.questions if one not in questions]
    return Sheet(title or master.name, cells, schemes, questions, left_out)


def room_for(question: Question) -> float:
    """In centimetres."""
    if said := question.heading.settings.get("room"):
        return int(said)
    return min(2 + 0.7 * (question.minutes or 2 * question.points), MOST_ROOM)


def _without_results(master: Master, pieces: list[Piece]) -> list[Piece]:
    """Leave out the given code that works on a student's answers, and the remarks about it."""
    theirs: set[str] = set()
    dropped: set[Piece] = set()
    for piece in (one for one in pieces if not one.helper):
        sets = piece.sets - set(piece.imports)
        if is_solution(piece.cell):
            theirs |= sets
        elif not asks(piece.cell) and (piece.code.names(Role.ASKS) or piece.needs & theirs):
            theirs |= sets
            dropped.add(piece)
        else:
            theirs -= sets
    for passage in master.passages:
        if passage.kind == "after" and dropped & set(passage.pieces):
            dropped |= set(passage.pieces)
    return [piece for piece in pieces if piece not in dropped]


def _cells(master: Master, pieces: list[Piece]) -> Iterator[NotebookNode]:
    """A question begins a cell of its own, so that it can begin a page. Its part's opening too."""
    owners = dict(master.owners)
    for asked in reversed(master.asked_in(pieces)):
        if part := asked.heading.part:
            owners |= dict.fromkeys(master.opening(part), asked)
    for question, own in groupby(pieces, owners.get):
        for cell in joined(list(own), master.markers):
            cell.metadata.question = question and question.id
            yield cell


def _settle_references(cells: Cells, master: Master, questions: list[Question]) -> None:
    present = {one.id for one in questions}
    present |= {one.heading.part.id for one in questions if one.heading.part}

    def settled(found: re.Match[str]) -> str:
        return found[0] if found["id"] in present else master.numbers.get(found["id"], found[0])

    for cell in cells:
        cell.source = REFERENCE.sub(settled, without_absent(cell.source, present))


def _take_title(cells: Cells) -> str:
    for cell in filter(is_prose, cells):
        for heading in headings_in(cell):
            if heading["level"] != "#":
                return ""
            cell.source = cell.source[: heading.start()] + cell.source[heading.end() :]
            return heading["text"]
    return ""


def _for_students(cell: NotebookNode, config: Config) -> NotebookNode:
    """Paper cannot fold a hint away, so it has none."""
    if cell.cell_type == "markdown":
        for step in (ClearSolutions(config=config, text_stub=""), ClearMarkScheme(config=config)):
            try:
                cell, _ = step.preprocess_cell(cell, {"language": "python"}, 0)
            except RuntimeError as error:
                raise CourseError(f"In the master, {label(cell)} is refused. {error}") from None
        cell.source = _HINT.sub("", cell.source)
    elif asks(cell):
        cell.source = ""
    return cell
