"""Number a master's parts and questions, and fill in what refers to them.

### The width                         a heading with this comment under it is numbered
<!-- @question lecture=1 minutes=5 -->
As in question {{#line}}, ...         the number of the question whose first answer is `line`
[[Keep this for question {{#why}}.]]  is left out if there is no such question
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    Cells,
    asks,
    grade_id,
    is_by_hand,
    is_prose,
    is_test,
    label,
    points,
)
from course_svm.classroom._assignment.expansion.points import POINTS, states_points
from course_svm.classroom._assignment.questions import headings_in
from course_svm.locale import phrase, say, say_count

OWN_NUMBER, OVERVIEW = "{{#}}", "{{=overview}}"
MARKER = re.compile(r"\s*<!-- *@(?P<kind>question|part)\b(?P<words>[^>]*?) *-->")
CONDITION = re.compile(r"\n*<!-- *@(?P<kind>for|after|alone)\b(?P<words>[^>]*?) *-->")  # to compose
REFERENCE = re.compile(r"\{\{#(?P<id>[\w-]+)\}\}")
OPTIONAL = re.compile(r"(?s)(?P<space> ?)\[\[(?P<text>(?:(?!\[\[|\]\]).)*?\{\{#[\w-]+\}\}.*?)\]\]")

_SETTINGS = {
    "question": r"lecture=\d+(,\d+)*|minutes=\d+|paper=(yes|no)|room=\d\d?|needs=[\w-]+(,[\w-]+)*",
    "part": r"id=[\w-]+|lecture=\d+(,\d+)*",
}
_EXAMPLES = {
    "question": "<!-- @question lecture=2,4 minutes=10 paper=yes room=8 needs=an_id -->",
    "part": "<!-- @part id=a_name lecture=2 -->",
}
_COUNTS = [
    *(phrase("one"), phrase("two"), phrase("three"), phrase("four"), phrase("five")),
    *(phrase("six"), phrase("seven"), phrase("eight"), phrase("nine")),
]


@dataclass(eq=False)
class Numbered:
    """The heading of a part or a question."""

    at: int  # the index of its cell
    heading: re.Match[str]
    is_part: bool
    settings: dict[str, str]
    part: "Numbered | None" = None  # that a question stands in
    number: str = ""
    asking: Cells = field(default_factory=list)  # a question's answers, tests and tasks

    @property
    def id(self) -> str:
        """A question's is the grade id of its first answer, so it outlasts any rewording."""
        return grade_id(self.asking[0]) if self.asking else self.settings.get("id", "")


def number(cells: Cells, as_in: Mapping[str, str] | None = None) -> None:
    """A master with no numbered question is left as it is.

    On paper, the numbers are `as_in` the notebook, which may have more questions.
    """
    found = numbered(cells)
    questions = [one for one in found if not one.is_part]
    if not questions:
        return
    as_in = as_in or {}
    for one in questions if as_in else []:
        one.number = as_in.get(one.id, one.number)
        if one.part:
            one.part.number = as_in.get(one.part.id, one.number.partition(".")[0])
    for one in reversed(found):
        source, (start, end) = cells[one.at].source, one.heading.span("text")
        cells[one.at].source = source[:start] + _heading(one, bool(as_in)) + source[end:]
    for question in questions:
        _open_tests(question)
    numbers, overview = {one.id: one.number for one in found}, _overview(questions)
    for cell in cells:
        text = without_absent(cell.source, numbers)
        if absent := [one for one in REFERENCE.findall(text) if one not in numbers]:
            raise CourseError(
                f"In the master, {label(cell)} refers to {{{{#{absent[0]}}}}}, and there is no "
                "such question or part. Reword it, or put the sentence between [[ and ]], so that "
                "it is left out with the question."
            )
        text = OPTIONAL.sub(r"\g<space>\g<text>", text)
        text = REFERENCE.sub(lambda reference: numbers[reference["id"]], text)
        if is_prose(cell):
            text = CONDITION.sub("", MARKER.sub("", text)).strip("\n")
        cell.source = text.replace(OVERVIEW, overview)


def numbered(cells: Cells) -> list[Numbered]:
    """In order. A question outside any part is counted among the parts."""
    found: list[Numbered] = []
    part, outer, inner = None, count(1), count(1)
    for at, cell in enumerate(cells):
        marked = [(one, MARKER.match(cell.source, one.end())) for one in headings_in(cell)]
        _refuse_strays(cell.source if is_prose(cell) else "", [marker for _, marker in marked])
        for heading, marker in marked:
            if part and len(heading["level"]) <= len(part.heading["level"]):
                part = None
            if marker:
                found.append(one := Numbered(at, heading, marker["kind"] == "part", _read(marker)))
                if one.is_part:
                    part, inner, one.number = one, count(1), str(next(outer))
                else:
                    one.part = part
                    one.number = f"{part.number}.{next(inner)}" if part else str(next(outer))
        if asks(cell) and found and not found[-1].is_part:
            found[-1].asking.append(cell)
    _refuse_unclear(found)
    return found


def without_absent(text: str, present: Collection[str]) -> str:
    """Leave out each optional passage that refers to a question or a part which is not there."""

    def kept(passage: re.Match[str]) -> str:
        return passage[0] if all(one in present for one in REFERENCE.findall(passage[0])) else "\0"

    # A passage that was a paragraph or an item of a list takes its line with it.
    return re.sub(r"(?m)^\0\n\n|\n+-?\0$|\0", "", OPTIONAL.sub(kept, text))


def about(minutes: int) -> str:
    """A time to allow, no more exact than such a guess can be."""
    if minutes <= 85:
        return say("{minutes} minutes", minutes=-(-minutes // 5) * 5)
    halves = round(minutes / 30)
    return say("{hours} hours", hours=f"{halves // 2}{'½' * (halves % 2)}")


def _read(marker: re.Match[str]) -> dict[str, str]:
    words, kind = re.sub(r" *([=,]) *", r"\1", marker["words"]).split(), marker["kind"]
    if unknown := [word for word in words if not re.fullmatch(_SETTINGS[kind], word)]:
        raise CourseError(
            f"In the master, {unknown[0]!r} in {marker[0].strip()} cannot be read. "
            f"With all of its settings, the comment looks like {_EXAMPLES[kind]}."
        )
    return dict(word.split("=") for word in words)


def _refuse_strays(source: str, under_headings: list[re.Match[str] | None]) -> None:
    placed = {marker.end() for marker in under_headings if marker}
    for marker in MARKER.finditer(source):
        if marker.end() not in placed:
            raise CourseError(
                f"In the master, {marker[0].strip()} must stand just under a heading."
            )


def _refuse_unclear(found: list[Numbered]) -> None:
    ids = [one.id for one in found if one.id]
    for one in found:
        title = one.heading["text"]
        if not (one.is_part or one.asking):
            raise CourseError(f"In the master, the question “{title}” has no answer cell or test.")
        if ids.count(one.id) > 1:
            raise CourseError(f"In the master, “{title}” shares the id {one.id} with another.")


def _heading(one: Numbered, is_on_paper: bool) -> str:
    """A heading that has blanks of its own gets nothing added, so it can be in any language."""
    text = one.heading["text"].strip()
    if OWN_NUMBER not in text:
        part = say("Part {number}. {title}", number=OWN_NUMBER, title=text)
        text = part if one.is_part else f"{OWN_NUMBER} {text}"
    graded = [cell for cell in one.asking if points(cell)]
    if graded and not states_points(text):
        if all(map(is_by_hand, graded)) and not is_on_paper:
            text = say("{title} ({points} points, marked by a person)", title=text, points=POINTS)
        else:
            text = say("{title} ({points} points)", title=text, points=POINTS)
    return text.replace(OWN_NUMBER, one.number)


def _open_tests(question: Numbered) -> None:
    """A check is folded, so that students see its verdict. Its first line says what it is."""
    for cell in filter(is_test, question.asking):
        if "@checks.run" in cell.source and not cell.source.startswith("# "):
            opening = say(
                "Check {number} ({points} points): run this cell, or click to read it.",
                number=OWN_NUMBER,
                points=POINTS,
            )
            cell.source = f"# {opening}\n{cell.source}"
            cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
        cell.source = cell.source.replace(OWN_NUMBER, question.number)


def _overview(questions: list[Numbered]) -> str:
    worth = _worth([cell for one in questions for cell in one.asking if points(cell)])
    minutes = [int(one.settings.get("minutes", 0)) for one in questions]
    if not all(minutes):
        return worth
    return say("Allow about {time}. {worth}", time=about(sum(minutes)), worth=worth)


def _worth(graded: Cells) -> str:
    written = list(filter(is_by_hand, graded))
    total, by_hand = sum(map(points, graded)), sum(map(points, written))
    if total == 1:
        return say("There is 1 point.")
    if not written:
        return say("There are {total:g} points, all from the checks.", total=total)
    many = say(_COUNTS[len(written) - 1]) if len(written) <= len(_COUNTS) else len(written)
    blanks = {"total": total, "checked": total - by_hand, "by_hand": by_hand, "many": many}
    if by_hand == total:
        return say_count(
            "There are {total:g} points, for {many} written answer that a person reads.",
            "There are {total:g} points, for {many} written answers that a person reads.",
            len(written),
            **blanks,
        )
    return say_count(
        "There are {total:g} points: {checked:g} from the checks, "
        "and {by_hand:g} for {many} written answer that a person reads.",
        "There are {total:g} points: {checked:g} from the checks, "
        "and {by_hand:g} for {many} written answers that a person reads.",
        len(written),
        **blanks,
    )
