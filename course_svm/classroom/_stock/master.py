"""A master as a stock of questions: which pieces make up each, and what else each needs."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    asks,
    is_by_hand,
    is_prose,
    is_python,
    points,
    read_notebook,
)
from course_svm.classroom._assignment.expansion.numbers import (
    OWN_NUMBER,
    REFERENCE,
    Numbered,
    numbered,
)
from course_svm.classroom._assignment.questions import without_points
from course_svm.classroom._assignment.scopes import Role, local_names
from course_svm.classroom._stock.pieces import PROBLEM, Piece, cut_up
from course_svm.classroom._stock.plain import mark_questions

CODE_SPAN = re.compile(r"`[^`\n]+`")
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
        return text.rpartition(OWN_NUMBER)[2].lstrip(" .:)") or text.replace(
            OWN_NUMBER, self.number
        )

    @property
    def points(self) -> float:
        return sum(map(points, self.heading.asking))

    @property
    def minutes(self) -> int | None:
        return int(self.heading.settings.get("minutes", 0)) or None

    @property
    def lectures(self) -> list[int]:
        part = self.heading.part.settings if self.heading.part else {}
        return [
            int(one)
            for one in re.findall(r"\d+", (part | self.heading.settings).get("lecture", ""))
        ]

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
        self.notebook = read_notebook(path)
        if not is_python(self.notebook):
            raise CourseError("It is not in Python, so what its questions need cannot be read.")
        self.is_plain = not numbered(self.notebook.cells)
        self.numbers = mark_questions(self.notebook.cells)
        self.headings = numbered(self.notebook.cells)
        self.pieces = cut_up(self.notebook.cells, markers)
        self.questions = [
            Question(one, self.numbers.get(one.id, "")) for one in self.headings if not one.is_part
        ]
        self._owners = self._share_out()
        self.passages = self._passages()

    def named(self, id: str) -> list[Question]:
        """The question with this id, or those of the part that has it."""
        return [
            one
            for one in self.questions
            if id in (one.id, one.heading.part and one.heading.part.id)
        ]

    def needs(self, question: Question) -> list[Question]:
        """The other questions that it cannot do without, in order."""
        needed = self.asked_in(self._required([question]))
        return [one for one in needed if one is not question]

    def asked_in(self, pieces: set[Piece] | list[Piece]) -> list[Question]:
        asked = {self._owners[piece] for piece in pieces if asks(piece.cell)}
        return [one for one in self.questions if one in asked]

    def take(self, picks: list[Question]) -> list[Piece]:
        """The picks with all that they need, and the remarks and pictures that then make sense."""
        taken = self._required(picks)
        questions = self.asked_in(taken)
        for passage in self.passages:
            if passage.kind == "after" and set(passage.questions) <= set(questions):
                more = self._required(questions, passage.pieces)
                taken |= more if self.asked_in(more) == questions else set()
        return [piece for piece in self.pieces if piece in taken]

    def imports_for(self, taken: list[Piece]) -> list[str]:
        """The imports that these pieces rely on, and that stand only in pieces which were left."""
        lines: dict[str, str] = {}
        for piece in taken:
            for name in piece.needs:
                sources = self._sources(piece, name)
                if not set(sources) & set(taken):
                    lines.update(
                        (name, one.imports[name]) for one in sources if name in one.imports
                    )
        return sorted(lines.values(), key=lambda line: (line.startswith("from"), line))

    def local_names_at(self, piece: Piece) -> set[str]:
        """The names that mean an argument here, and not a variable of the notebook."""
        if piece in self._owners:
            return self._owners[piece].local_names
        about = [one.questions for one in self.passages if piece in one.pieces]
        if not about or self.pieces.index(piece) < self._first:
            return set()
        return {name for one in about[0] for name in one.local_names}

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
            if piece in self._owners:
                default, is_running = ("after", [self._owners[piece]]), False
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

    def _required(self, picks: list[Question], more: list[Piece] | None = None) -> set[Piece]:
        waiting = [*(more or []), *(piece for one in picks for piece in one.pieces)]
        taken: set[Piece] = set()
        while waiting:
            if (piece := waiting.pop()) not in taken:
                taken.add(piece)
                waiting += self._needed_by[piece]
        return taken

    @cached_property
    def _needed_by(self) -> dict[Piece, list[Piece]]:
        return {piece: self._directly_needed(piece) for piece in self.pieces}

    def _directly_needed(self, piece: Piece) -> list[Piece]:
        owner, ids = self._owners.get(piece), REFERENCE.findall(piece.certain_text)
        needed = [
            source
            for name in piece.needs
            for source in self._sources(piece, name)
            if source.helper or name not in source.imports  # an import can simply be repeated
        ]
        if is_prose(piece.cell):  # it may speak of an earlier answer
            spoken = {one.strip("`") for one in CODE_SPAN.findall(piece.certain_text)}
            above = self.pieces[: self.pieces.index(piece)]
            spoken = (spoken & self._answers) - self.local_names_at(piece)
            needed += [one for one in above if is_solution(one.cell) and one.sets & spoken][
                -len(spoken) :
            ]
        if owner and asks(piece.cell):
            ids += re.findall(r"[\w-]+", owner.heading.settings.get("needs", ""))
            leading = [one for one in self.passages if one.kind == "for" and owner in one.questions]
            needed += [*owner.pieces, *(piece for one in leading for piece in one.pieces)]
        own_parts = {one.heading.part.id for one in self._about(piece) if one.heading.part}
        for id in set(ids) - own_parts:
            if not self.named(id):
                raise CourseError(f"It refers to {{{{#{id}}}}}, and has no such question or part.")
            named = [piece for one in self.named(id) for piece in one.pieces]
            # A plain master cannot say which references matter. One that looks ahead seldom does.
            if not self.is_plain or self.pieces.index(named[-1]) < self.pieces.index(piece):
                needed += named
        return needed

    def _about(self, piece: Piece) -> list[Question]:
        """Its question, or those of the one part that it opens or closes."""
        about = [
            one for passage in self.passages if piece in passage.pieces for one in passage.questions
        ]
        about += [self._owners[piece]] if piece in self._owners else []
        return about if len({one.heading.part for one in about}) == 1 else []

    @cached_property
    def _answers(self) -> set[str]:
        return {name for piece in self.pieces for name in piece.code.names(Role.ASKS)}

    def _sources(self, piece: Piece, name: str) -> list[Piece]:
        """The pieces from which a name has its value here."""
        at = self.pieces.index(piece)
        is_answer = is_solution(piece.cell) or name in piece.code.names(Role.ASKS)
        setting = [one for one in self.pieces if name in one.sets and one is not piece]
        helpers = [one for one in setting if one.helper and not is_answer]
        helpers = [one for one in helpers if one.cell is piece.cell or self.pieces.index(one) < at]
        if helpers:
            return [one for one in helpers if one.cell is helpers[-1].cell]
        setting = [one for one in setting if not one.helper]
        above = [one for one in setting if self.pieces.index(one) < at]
        if not above:  # a function may call one that is defined further down
            return setting[:1] if name in piece.code.names(Role.READS_LATER) | {PROBLEM} else []
        if name in above[-1].imports:
            return above
        # The code between may have changed the value in place.
        between = self.pieces[self.pieces.index(above[-1]) + 1 : at]
        using = [
            one for one in between if name in one.code.names(Role.READS) and not asks(one.cell)
        ]
        return [above[-1], *using]
