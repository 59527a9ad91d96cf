"""A master as a stock of questions: which pieces make up each, and which stand between them."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    asks,
    is_by_hand,
    is_prose,
    is_python,
    parse_notebook,
    points,
)
from course_svm.classroom._assignment.expansion.numbers import (
    OWN_NUMBER,
    Numbered,
    numbered,
)
from course_svm.classroom._assignment.questions import without_points
from course_svm.classroom._assignment.scopes import local_names
from course_svm.classroom._course import editions
from course_svm.classroom._stock.pieces import Piece, cut_up
from course_svm.classroom._stock.plain import mark_questions

COMPOSED_FROM = "composed_from"  # in the metadata of a master that `compose` wrote
_NEEDS_NO_COMPUTER = ("checks.choice", "checks.proof", "checks.formula", "checks.derivation")


@dataclass(eq=False)
class Question:
    heading: Numbered
    number: str  # as the master's own release shows it; empty if that shows none
    pieces: list[Piece] = field(default_factory=list)  # from its heading to its last test

    @property
    def id(self) -> str:
        return self.heading.id

    @property
    def title(self) -> str:
        text = without_points(self.heading.heading["text"]).strip()
        after_number = text.rpartition(OWN_NUMBER)[2].lstrip(" .:)")
        return after_number or text.replace(OWN_NUMBER, self.number)

    @property
    def points(self) -> float:
        return sum(map(points, self.heading.asking))

    @property
    def minutes(self) -> int | None:
        return int(self.heading.settings.get("minutes", 0)) or None

    @property
    def lectures(self) -> list[int]:
        part = self.heading.part.settings if self.heading.part else {}
        listed = (part | self.heading.settings).get("lecture", "")
        return [int(one) for one in listed.split(",") if one]

    @property
    def suits_paper(self) -> bool:
        """As its author says. Or else if it asks only for prose, letters and formulas."""
        if said := self.heading.settings.get("paper"):
            return said == "yes"
        return all(
            piece.cell.cell_type == "markdown"
            if is_by_hand(piece.cell)
            else any(map(piece.code.calls, _NEEDS_NO_COMPUTER))
            for piece in self.pieces
            if points(piece.cell)
        )

    @cached_property
    def local_names(self) -> set[str]:
        """In its prose, these mean an argument or a result of a function, and not a global."""
        code = [piece.code for piece in self.pieces]
        local = {name for one in code for name in local_names(one.tree)}
        return local - {use.name for one in code for use in one.uses}


@dataclass(eq=False)
class Passage:
    """Prose that belongs to no one question, with the code that follows it."""

    kind: str  # it is taken "for" any of its questions, "after" all of them, or "alone" never
    questions: list[Question]
    pieces: list[Piece]


class Master:
    """One notebook. `name` is what an instructor calls it, and `markers` enclose hidden code."""

    def __init__(self, name: str, path: Path, markers: tuple[str, str]) -> None:
        self.name, self.path, self.markers = name, path, markers
        self.notebook = parse_notebook(path.name, editions.of_file(path))
        if not is_python(self.notebook):
            raise CourseError("It is not in Python, so what its questions need cannot be read.")
        self.is_plain = not numbered(self.notebook.cells)
        self.numbers = mark_questions(self.notebook.cells)
        self.headings = numbered(self.notebook.cells)
        self.pieces = cut_up(self.notebook.cells, markers)
        self.questions = [
            Question(one, self.numbers.get(one.id, "")) for one in self.headings if not one.is_part
        ]
        self.owners = self._share_out()
        self.passages = self._passages()

    @property
    def origins(self) -> list[str]:
        """The names of the masters that it was composed from, if it was."""
        return list(self.notebook.metadata.get("course_svm", {}).get(COMPOSED_FROM, []))

    def named(self, id: str) -> list[Question]:
        """The question with this id, or those of the part that has it."""
        return [
            one
            for one in self.questions
            if id in (one.id, one.heading.part and one.heading.part.id)
        ]

    def asked_in(self, pieces: set[Piece] | list[Piece]) -> list[Question]:
        asked = {self.owners[piece] for piece in pieces if asks(piece.cell)}
        return [one for one in self.questions if one in asked]

    def about(self, piece: Piece) -> list[Question]:
        """Its question, or those that its passage is for or after."""
        if piece in self.owners:
            return [self.owners[piece]]
        return next((one.questions for one in self.passages if piece in one.pieces), [])

    def opening(self, part: Numbered) -> list[Piece]:
        """A part's heading, and whatever stands between that and its first question."""
        below = self.pieces[self._place(part) :]
        return list(takewhile(lambda piece: piece not in self.owners, below))

    def local_names_at(self, piece: Piece) -> set[str]:
        """The names that mean an argument here, and not a variable of the notebook."""
        is_preamble = self.pieces.index(piece) < self._first
        return (
            set()
            if is_preamble
            else {name for one in self.about(piece) for name in one.local_names}
        )

    @cached_property
    def _first(self) -> int:
        """Where the first part or question begins."""
        return min(map(self._place, self.headings), default=len(self.pieces))

    def _place(self, heading: Numbered) -> int:
        cell, start = self.notebook.cells[heading.at], heading.heading.start()
        return max(
            at for at, one in enumerate(self.pieces) if one.cell is cell and one.start <= start
        )

    def _share_out(self) -> dict[Piece, Question]:
        for question in self.questions:
            last = question.heading.asking[-1]
            end = next(at for at, piece in enumerate(self.pieces) if piece.cell is last)
            own = self.pieces[self._place(question.heading) : end + 1]
            question.pieces = [piece for piece in own if not piece.helper]
        return {piece: question for question in self.questions for piece in question.pieces}

    def _passages(self) -> list[Passage]:
        """What leads up to questions is for them. Whatever follows one comes after it."""
        passages: list[Passage] = []
        default, is_running = ("for", self.questions), False
        for at, piece in enumerate(self.pieces):
            if piece in self.owners:
                default, is_running = ("after", [self.owners[piece]]), False
            elif not piece.helper:
                if piece.level and (below := self._under(at)):
                    default = ("for", below)
                if is_prose(piece.cell) or not is_running:
                    passages.append(Passage(*self._condition(piece) or default, []))
                passages[-1].pieces.append(piece)
                is_running = True
        return passages

    def _under(self, at: int) -> list[Question]:
        """The questions under the heading that this piece begins with."""
        below = self.pieces[at + 1 :]
        ends = (k for k, piece in enumerate(below) if 0 < piece.level <= self.pieces[at].level)
        return self.asked_in(below[: next(ends, None)]) if at else self.questions

    def _condition(self, piece: Piece) -> tuple[str, list[Question]] | None:
        if not piece.condition:
            return None
        kind, ids = piece.condition
        if kind == "after" and not all(map(self.named, ids)):
            return "alone", []  # one of them has been cut from the master
        return kind, [question for id in ids for question in self.named(id)]
