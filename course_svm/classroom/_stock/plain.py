"""Find the questions of a plain nbgrader master, and mark them as one of ours would be marked."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.utils import is_task

from course_svm.classroom._assignment.cells import Cells, asks, is_prose, is_test, points
from course_svm.classroom._assignment.expansion.numbers import MARKER, OWN_NUMBER, numbered
from course_svm.classroom._assignment.questions import headings_in, stretches, title_of
from course_svm.locale import say

_WORDS = "question|problem|exercise|task|part"
_TYPED = re.compile(rf"(?i:\W*(?:{_WORDS}|q|第|问题)? ?)(?P<number>\d+(?:\.\d+)*|(?<= )[A-Z]\b)")
_CITED = re.compile(rf"(?i)\b((?:{_WORDS}|check)s? )(\d+(?:\.\d+)*)\b(?!\.\d)")
_FORMULA_OR_CODE = re.compile(r"(?s)\$\$.*?\$\$|\$.*?\$|`.*?`")


def mark_questions(cells: Cells) -> dict[str, str]:
    """Change the cells, and return the numbers that the master's own release shows, by id."""
    before = {one.id: one.number for one in numbered(cells) if one.id}
    for cell, start in reversed(_unmarked_questions(cells)):
        if start is None:
            place = next(at for at, one in enumerate(cells) if one is cell)
            title = say("Question {number}", number=OWN_NUMBER)
            cells.insert(place, cell := new_markdown_cell(f"## {title}", id="heading"))
        _mark(cell, start or 0, "@question")
    if before:
        return before
    _mark_parts(cells)
    typed = _leave_numbers_open(cells)
    return typed if typed else {one.id: one.number for one in numbered(cells)}


def typed_numbers_in(cells: Cells, numbers: set[str]) -> list[str]:
    """Those, such as 2.3, that still stand in the prose. They may or may not be references."""
    prose = "\n".join(_FORMULA_OR_CODE.sub("", cell.source) for cell in cells if is_prose(cell))
    return sorted(set(re.findall(r"(?<![\w.])\d+\.\d+(?!\.?\w)", prose)) & numbers)


def _unmarked_questions(cells: Cells) -> list[tuple[NotebookNode, int | None]]:
    """Each as the cell that it begins with, and where its heading starts, if it has one."""
    found: list[tuple[NotebookNode, int | None]] = []
    title = next(filter(is_prose, cells), None)
    level, has_heading, is_open = 0, False, False  # of the question before
    for stretch in (one for one in stretches(cells) if asks(one[-1])):
        headings = [one for cell in stretch for one in headings_in(cell)]
        marked = [one for one in headings if _kind_under(one) == "question"]
        at, heading = title_of(stretch) or (0, None)
        is_title = heading and stretch[at] is title and heading.start() == 0 and not is_task(title)
        if marked:
            level, has_heading = len(marked[-1]["level"]), True
        elif (level or found) and is_test(stretch[-1]):
            pass  # a test belongs to the answer above it, whatever heading it has
        elif heading and not is_title and not _kind_under(heading):
            if not level or len(heading["level"]) <= level:
                found.append((stretch[at], heading.start()))
                level, has_heading = 0, True
        elif not (has_heading or is_open):
            prompts = [one for one in stretch[-2:-1] if is_prose(one) and one is not title]
            found.append(([*prompts, stretch[-1]][0], None))
        is_open = not points(stretch[-1])
    return found


def _mark_parts(cells: Cells) -> None:
    """A part is a numbered heading with questions under it."""
    outline = [(cell, one) for cell in cells for one in headings_in(cell)]
    inner = 0  # the level of the question that comes next
    for place, (cell, heading) in reversed(list(enumerate(outline))):
        level = len(heading["level"])
        if _kind_under(heading):
            inner = level
        elif level < inner and place and _TYPED.match(heading["text"]):
            _mark(cell, heading.start(), f"@part id=part{place}")
            inner = 0


def _leave_numbers_open(cells: Cells) -> dict[str, str]:
    """Put blanks for the typed numbers. Returns them by id, if they name each question once."""
    typed, found = {}, numbered(cells)
    for one in reversed(found):
        if number := _TYPED.match(one.heading["text"]):
            typed[one.id] = number["number"]
            start, end = (one.heading.start("text") + at for at in number.span("number"))
            source = cells[one.at].source
            cells[one.at].source = source[:start] + OWN_NUMBER + source[end:]
    ids = {number: id for id, number in typed.items() if [*typed.values()].count(number) == 1}

    def reference(cited: re.Match[str]) -> str:
        return f"{cited[1]}{{{{#{ids[cited[2]]}}}}}" if cited[2] in ids else cited[0]

    for cell in cells:
        cell.source = _CITED.sub(reference, cell.source)
    return typed if len(ids) == len(found) else {}


def _kind_under(heading: re.Match[str]) -> str:
    marker = MARKER.match(heading.string, heading.end())
    return marker["kind"] if marker else ""


def _mark(cell: NotebookNode, start: int, marker: str) -> None:
    line, newline, rest = cell.source[start:].partition("\n")
    cell.source = f"{cell.source[:start]}{line}\n<!-- {marker} -->{newline}{rest}"
