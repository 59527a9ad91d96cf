"""What a pick of questions cannot do without, worked out from the master's code and text."""

import re
from collections.abc import Iterable, Iterator

from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import asks, is_prose
from course_svm.classroom._assignment.expansion.numbers import REFERENCE
from course_svm.classroom._assignment.scopes import Role
from course_svm.classroom._stock.master import Master, Question
from course_svm.classroom._stock.pieces import CODE_SPAN, PROBLEM, Piece


class Needs:
    """For one master. Making it follows every reference, and refuses one that leads nowhere."""

    def __init__(self, master: Master) -> None:
        self.master, self._pieces = master, master.pieces
        self._place = {piece: at for at, piece in enumerate(master.pieces)}
        self._answers = {name for piece in master.pieces for name in piece.code.names(Role.ASKS)}
        self._direct = {
            piece: [*self._by_code(piece), *self._by_text(piece), *self._by_belonging(piece)]
            for piece in master.pieces
        }

    def of(self, question: Question) -> list[Question]:
        """The other questions that must come with it, in order."""
        needed = self.master.asked_in(self._closure(question.pieces))
        return [one for one in needed if one is not question]

    def suits_paper(self, question: Question) -> bool:
        return all(one.suits_paper for one in [question, *self.of(question)])

    def take(self, picks: list[Question]) -> list[Piece]:
        """The picks with all that they need, and the remarks and pictures that then make sense."""
        taken = self._closure(piece for one in picks for piece in one.pieces)
        questions = self.master.asked_in(taken)
        for passage in self.master.passages:
            if passage.kind == "after" and set(passage.questions) <= set(questions):
                more = self._closure([*taken, *passage.pieces])
                taken = more if self.master.asked_in(more) == questions else taken
        return [piece for piece in self._pieces if piece in taken]

    def imports_for(self, taken: list[Piece]) -> list[str]:
        """The imports that these pieces rely on, and that stand only in pieces which were left."""
        lines = set()
        for piece in taken:
            for name in piece.needs:
                if not set(sources := self._sources(piece, name)) & set(taken):
                    lines |= {one.imports[name] for one in sources if name in one.imports}
        return sorted(lines, key=lambda line: (line.startswith("from"), line))

    def _closure(self, pieces: Iterable[Piece]) -> set[Piece]:
        waiting, taken = list(pieces), set()
        while waiting:
            if (piece := waiting.pop()) not in taken:
                taken.add(piece)
                waiting += self._direct[piece]
        return taken

    def _by_code(self, piece: Piece) -> Iterator[Piece]:
        for name in piece.needs:
            for source in self._sources(piece, name):
                if source.helper or name not in source.imports:  # an import is simply repeated
                    yield source

    def _by_text(self, piece: Piece) -> Iterator[Piece]:
        """An answer that it names in backticks, and a question or part whose number it gives."""
        master, at = self.master, self._place[piece]
        quoted = CODE_SPAN.findall(piece.certain_text) if is_prose(piece.cell) else []
        for name in {one.strip("`") for one in quoted} & self._answers - master.local_names_at(
            piece
        ):
            yield from [
                one for one in self._pieces[:at] if is_solution(one.cell) and name in one.sets
            ][-1:]
        parts = {one.heading.part and one.heading.part.id for one in master.about(piece)}
        for id in REFERENCE.findall(piece.certain_text):
            named = self._named(id)
            # A plain master cannot say which references matter. One that looks ahead seldom does.
            if parts != {id} and not (master.is_plain and self._place[named[-1]] > at):
                yield from named

    def _by_belonging(self, piece: Piece) -> Iterator[Piece]:
        """An answer or a test comes with its whole question, and with all that leads up to that."""
        if (owner := self.master.owners.get(piece)) and asks(piece.cell):
            yield from owner.pieces
            for passage in self.master.passages:
                if passage.kind == "for" and owner in passage.questions:
                    yield from passage.pieces
            for id in re.findall(r"[\w-]+", owner.heading.settings.get("needs", "")):
                yield from self._named(id)

    def _named(self, id: str) -> list[Piece]:
        if not (questions := self.master.named(id)):
            raise CourseError(f"It refers to {id!r}, and has no such question or part.")
        return [piece for one in questions for piece in one.pieces]

    def _sources(self, piece: Piece, name: str) -> list[Piece]:
        """The pieces from which a name has its value here."""
        at = self._place[piece]
        setting = [one for one in self._pieces if name in one.sets and one is not piece]
        helpers = [one for one in setting if one.helper]
        helpers = [one for one in helpers if self._place[one] < at or one.cell is piece.cell]
        if helpers and not (is_solution(piece.cell) or name in piece.code.names(Role.ASKS)):
            return [one for one in helpers if one.cell is helpers[-1].cell]
        setting = [one for one in setting if not one.helper]
        above = [one for one in setting if self._place[one] < at]
        if not above:  # a function may call one that is defined further down
            return setting[:1] if name in piece.code.names(Role.READS_LATER) | {PROBLEM} else []
        if name in above[-1].imports:
            return above
        # Code that stands between the two may have changed the value in place.
        between = [
            one for one in self._pieces[self._place[above[-1]] + 1 : at] if not asks(one.cell)
        ]
        return [above[-1], *(one for one in between if name in one.code.names(Role.READS))]
