"""A question's model answer and rubric, read from the mark scheme in the master.

An item is worth a share of its question, not a number of points. So a rubric, and every mark made
with it, still holds when the question's points change. Whatever is done to the items, they are
scaled to add up to the whole question.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import product
from math import isclose

from nbformat import NotebookNode
from nbgrader.utils import is_solution, is_task
from pydantic import AwareDatetime

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import Cells, grade_id, is_by_hand, is_key, is_test
from course_svm.classroom._assignment.expansion import read_numbered
from course_svm.classroom._course.folder import Course
from course_svm.locale import say

_TITLE = re.compile(
    r"^(?:[#*_ ]*(?P<name>mark(?:ing)? scheme|rubric)[*_:：. ]*|.*BEGIN MARK SCHEME.*)$",
    re.IGNORECASE | re.MULTILINE,
)
_HEADING = re.compile(r"^ *(?:#.*\w.*|(\*\*|__).+\1[:：]? *)$", re.MULTILINE)  # or a comment
_DELIMITER = re.compile(r"^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME).*\n?", re.MULTILINE)
_BULLET = r"[ ]{0,3}(?:[-*+]|\d+[.)])[ ]"
_ITEM = re.compile(
    rf"""^{_BULLET} [ ]* [*(\[（]* (?P<points>[-−－+]?\d*[.,]?\d+) [ ]*
    (?: (?P<english>points?|pts?|marks?)\b [*)\]）]* [ \xa0\u202f]* [:：.–—-]?
      | (?P<unit>[^\W\d_][^\s\d:：*)\]）]*)? [*)\]）]* \s? (?::(?!\d)|：) )
    \** [ ]* (?P<words>.+ (?:\n (?!{_BULLET}) [ ]*\S.*)* )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_FIRST_SENTENCE = re.compile(
    r"(?:\$[^$]*\$|`[^`]*`|\b(?:e\.g|i\.e|cf)\.|.)*?(?:[.?!](?= )|[。？！]|$)"
)
_ALIKE = 0.6  # of their letters, two wordings of one item have this much in common


@dataclass(frozen=True)
class Item:
    id: str
    share: float  # of the mark scheme's total; a deduction is negative
    text: str  # for the student; empty once a marker has removed the item
    advice: str = ""  # for markers alone


Rubric = tuple[Item, ...]


@dataclass(frozen=True)
class Scheme:
    model: str = ""  # Markdown
    items: Rubric = ()
    advice: str = ""  # whatever else the mark scheme says
    total: float = 1.0  # what its items add up to, as written; with none, the question's points
    is_announced: bool = False  # the cell means to have items
    is_for_test: bool = False  # so it is used only for work on paper


@dataclass(frozen=True)
class Version:
    """One line of a rubric's history."""

    id: str
    who: str
    at: AwareDatetime
    rubric: Rubric
    scheme: Rubric  # the master's items at that time
    total: float = 0.0  # and their total, which the second release did not keep


def scaled(rubric: Rubric) -> Rubric:
    """The items in use, as shares of the question. Those that earn points add up to 1."""
    whole = sum(item.share for item in rubric if item.text and item.share > 0) or 1
    return tuple(replace(item, share=item.share / whole) for item in rubric if item.text)


def earned(rubric: Rubric, ticked: Collection[str], judged: Collection[str]) -> float | None:
    """The share of the question that ticks give, or None if they leave it open.

    They do if an item that earns points was not judged, or if the master has lost a ticked one.
    """
    items = scaled(rubric)
    earning = {item.id for item in items if item.share > 0}
    if not (earning and earning <= {*judged} and {*ticked} <= {item.id for item in rubric}):
        return None
    return max(sum(item.share for item in items if item.id in ticked), 0.0)


def read_schemes(course: Course, assignment: str) -> dict[str, Scheme]:
    """By `notebook/grade_id`."""
    return {
        f"{path.stem}/{name}": scheme
        for path in sorted(course.source(assignment).glob("[!.]*.ipynb"))
        for name, scheme in schemes_in(read_numbered(path).cells).items()
    }


def schemes_in(cells: Cells) -> dict[str, Scheme]:
    """One for each cell that a person marks, and one for each test, in case it is done on paper.

    A test's is in the key above it. The tests of one answer share their keys' model answer.
    """
    schemes, key = {}, None
    models: list[str] = []
    code: list[str] = []
    was_graded = False
    for cell in cells:
        if was_graded and is_solution(cell):
            models, code, was_graded = [], [], False
        if is_key(cell):
            key = cell
        elif is_by_hand(cell):
            schemes[grade_id(cell)], was_graded = parse_scheme(cell), True
        elif is_solution(cell):
            code.append(parse_scheme(cell).model)
        elif is_test(cell):
            source = key.source if key else ""
            scheme = parse_scheme(NotebookNode(cell, cell_type="markdown", source=source))
            models += filter(None, [scheme.model])
            if not (scheme.items or scheme.is_announced):
                scheme = replace(scheme, items=(Item("1", 1.0, say("Your answer is right.")),))
            model = "\n\n".join(models or code)
            schemes[grade_id(cell)] = replace(scheme, model=model, is_for_test=True)
            key, was_graded = None, True
    return schemes


def refuse_empty_schemes(course: Course, assignment: str) -> None:
    schemes = read_schemes(course, assignment)
    if empty := [key for key, one in schemes.items() if one.is_announced and not one.items]:
        raise CourseError(
            f"No item can be read in the mark scheme of {', '.join(empty)}. Write each as a line "
            "of a list, with its points, a colon and its words:\n\n"
            "- 2 points: You solve the equations.\n- -1 point: A sign is wrong."
        )


def parse_scheme(cell: NotebookNode) -> Scheme:
    source, points = cell.source.replace("\r\n", "\n"), cell.metadata.nbgrader.get("points", 0)
    title = _TITLE.search(source) or _heading_of_items(cell, source)
    start, end = title.span() if title else (len(source), len(source))
    model = _DELIMITER.sub("", source[:start]).strip()
    scheme = _plain(cell, _TITLE.sub("", source[end:]))
    if is_task(cell):
        model = ""  # what comes first is the task itself
    elif cell.cell_type == "code":
        model = f"~~~python\n{model}\n~~~"
    written = _written(scheme)
    if written and all(worth <= 0 for worth, _ in written):
        written.insert(0, (points or 1, say("Full marks, before deductions.")))
    total = sum(worth for worth, _ in written if worth > 0) or points or 1
    items = [
        _item(str(number), worth / total, words)
        for number, (worth, words) in enumerate(written, start=1)
    ]
    # nbgrader's markers may hide mere prose, so between them only a list promises items.
    is_announced = any(found["name"] for found in _TITLE.finditer(source)) or bool(
        re.search(f"(?m)^{_BULLET}", scheme)
    )
    return Scheme(model, tuple(items), _ITEM.sub("", scheme).strip(), total, is_announced)


def _heading_of_items(cell: NotebookNode, source: str) -> re.Match[str] | None:
    """A title in any language. Bare numbers may be steps of the answer, unless they add up."""
    for heading in [] if is_task(cell) else _HEADING.finditer(source):
        below = _plain(cell, source[heading.end() :])
        if (first := _ITEM.match(below)) and not _ITEM.match(_plain(cell, heading[0])):
            total = sum(worth for worth, _ in _written(below) if worth > 0)
            if first["english"] or first["unit"] or total == cell.metadata.nbgrader.get("points"):
                return heading
    return None


def _plain(cell: NotebookNode, part: str) -> str:
    """Some of a cell as Markdown, without nbgrader's markers."""
    part = _DELIMITER.sub("", part)
    return (re.sub(r"(?m)^ *# ?", "", part) if cell.cell_type == "code" else part).strip()


def _written(scheme: str) -> list[tuple[float, str]]:
    signs = str.maketrans("−－,", "--.")
    return [(float(one["points"].translate(signs)), one["words"]) for one in _ITEM.finditer(scheme)]


def _item(id: str, share: float, words: str) -> Item:
    words = " ".join(words.split())
    first = next(_FIRST_SENTENCE.finditer(words))[0]
    return Item(id, share, first[:1].upper() + first[1:], words[len(first) :].strip())


def identify(new: Rubric, old: Rubric, prefix: str) -> Rubric:
    """An edited mark scheme's items, under the ids that they had before. Others get the prefix."""

    def likeness(pair: tuple[int, int]) -> float:
        ours, theirs = new[pair[0]], old[pair[1]]
        is_in_place = len(new) == len(old) and pair[0] == pair[1]
        is_in_place = is_in_place and isclose(ours.share, theirs.share)
        letters = SequenceMatcher(None, ours.text, theirs.text, autojunk=False).ratio()
        return max(letters, _ALIKE if is_in_place else 0.0)

    ids: dict[int, str] = {}
    for pair in sorted(product(range(len(new)), range(len(old))), key=likeness, reverse=True):
        place, known = pair[0], old[pair[1]].id
        if likeness(pair) >= _ALIKE and place not in ids and known not in ids.values():
            ids[place] = known
    return tuple(replace(one, id=ids.get(place, prefix + one.id)) for place, one in enumerate(new))


def times(rubric: Rubric, factor: float) -> Rubric:
    return tuple(replace(item, share=item.share * factor) for item in rubric)


def carry_over(rubric: Rubric, old: Rubric, new: Rubric) -> Rubric:
    """The rubric once its mark scheme has gone from `old` to `new`.

    What markers did to an item's points or words stays, unless the master changes just that.
    """
    before, as_edited = ({item.id: item for item in one} for one in (old, rubric))

    def merged(item: Item) -> Item:
        if not (was := before.get(item.id)):
            return item
        edited = as_edited.get(item.id, replace(was, text=""))
        share = edited.share if isclose(item.share, was.share) else item.share
        return replace(item, share=share, text=edited.text if item.text == was.text else item.text)

    others = (item for item in rubric if item.id not in {one.id for one in new})
    return (*map(merged, new), *(one for one in others if one.id not in before or not one.text))
