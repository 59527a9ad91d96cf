"""Share the unmarked answers among a team, one file each, and take their marks back in."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

from course_svm._errors import CourseError
from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.store import digest
from course_svm.classroom._gradebook.markbook import Answer, Change, ItemChange, Saving
from course_svm.classroom._gradebook.students import in_section
from course_svm.classroom._pages.marking.desk import Batch, Desk
from course_svm.locale import say

MAX_MARKS_FILE = 50_000_000  # bytes
MAX_PAGES_SIZE = 36_000_000  # bytes of pages in one packet, where they take a third more

Shares = dict[str, list[Answer]]  # by marker


@dataclass(frozen=True)
class Packet:
    marker: str
    answers: list[Answer]
    path: Path | None  # None if nothing was left for this marker


def write_packets(desk: Desk, names: str, by_section: bool) -> list[Packet]:
    """`names` is like "ann,bo". With "ann=proof", Ann gets that question or section."""
    markers, wishes = _read_names(names)
    unmarked = desk.waiting().unmarked
    if not unmarked:
        raise CourseError(f"No answer to {desk.assignment} is unmarked, so there are no packets.")
    shares: Shares = {marker: [] for marker in markers}
    for marker, wish in wishes:
        is_wanted = _of_section(desk, wish) if by_section else _of_question(desk, wish)
        shares[marker] += filter(is_wanted, unmarked)
        unmarked = list(filterfalse(is_wanted, unmarked))

    if by_section and not any(person.section for person in desk.people.values()):
        raise CourseError("Nobody has a section. Load a roster that has a column called section.")
    piles: dict[str, list[Answer]] = defaultdict(list)
    for answer in sorted(unmarked, key=lambda answer: digest(answer.student)):
        section, question = desk.people[answer.student].section, desk.tasks[answer.question].of
        piles[section if by_section else question].append(answer)
    if free := [marker for marker in markers if marker not in dict(wishes)]:
        shares |= _deal(list(piles.values()), free)

    packets = []
    for marker, answers in shares.items():
        for number, part in enumerate(_parts(desk, answers), start=1):
            suffix = f" ({number})" if number > 1 else ""
            path = desk.course.root / "marking" / f"{desk.assignment}_{marker}{suffix}.html"
            contents = _contents(desk, marker, part) | {"part": suffix}
            write_whole(path, desk.page(marker, contents).encode())
            packets.append(Packet(marker, part, path))
        if not answers:
            packets.append(Packet(marker, [], None))
    return packets


def _parts(desk: Desk, answers: list[Answer]) -> Iterator[list[Answer]]:
    """A marker's answers, in as many files as their students' pages need."""
    room = 0
    parts: list[set[str]] = []
    for student in dict.fromkeys(answer.student for answer in answers):
        pages = desk.course.pages(desk.assignment, student).glob("*")
        size = sum(page.stat().st_size for page in pages)
        if size > room or not parts:
            room = MAX_PAGES_SIZE
            parts.append(set())
        room -= size
        parts[-1].add(student)
    return ([one for one in answers if one.student in part] for part in parts)


def _read_names(names: str) -> tuple[list[str], list[tuple[str, str]]]:
    entries = [[word.strip() for word in one.split("=", 1)] for one in re.split("[,;，、]", names)]
    entries = [entry for entry in entries if entry != [""]]
    markers = list(dict.fromkeys(entry[0] for entry in entries))
    is_distinct = len({marker.casefold() for marker in markers}) == len(markers)
    if not (markers and is_distinct and all(re.fullmatch(r"\w[\w .'-]{0,60}", m) for m in markers)):
        raise CourseError(
            f"{names!r} is not a list of markers. Give different names, in letters and digits, "
            "with commas between them: --packets ann,bo"
        )
    return markers, [(entry[0], entry[1]) for entry in entries if len(entry) == 2]


def _of_question(desk: Desk, question: str) -> Callable[[Answer], bool]:
    keys = [key for key, task in desk.tasks.items() if question in (key, task.part.key[1])]
    if not keys:
        written = [task.part.key[1] for task in desk.tasks.values() if task.is_by_hand]
        raise CourseError(f"No question is called {question!r}. There are: {', '.join(written)}.")
    return lambda answer: answer.question in keys


def _of_section(desk: Desk, section: str) -> Callable[[Answer], bool]:
    with desk.course.gradebook() as gradebook:
        members = in_section(gradebook, section)
    return lambda answer: answer.student in members


def _deal(piles: list[list[Answer]], markers: list[str]) -> Shares:
    """A pile goes whole to one marker, who then marks it all alike, unless there are too few."""
    if len(piles) < len(markers):
        answers = [answer for pile in piles for answer in pile]
        cuts = [len(answers) * place // len(markers) for place in range(len(markers) + 1)]
        return {marker: answers[cuts[i] : cuts[i + 1]] for i, marker in enumerate(markers)}
    shares: Shares = {marker: [] for marker in markers}
    for pile in sorted(piles, key=len, reverse=True):
        min(shares.values(), key=len).extend(pile)
    return shares


def _contents(desk: Desk, marker: str, answers: list[Answer]) -> dict[str, Any]:
    """All that the page would have asked its server for. Each piece of HTML is there once."""
    numbers: dict[str, int] = {}

    def pack(pieces: Iterable[str]) -> list[int]:
        return [numbers.setdefault(piece, len(numbers)) for piece in pieces]

    asked: dict[str, list[str]] = defaultdict(list)
    for answer in answers:
        asked[answer.student].append(answer.question)
    notebooks = {}
    works: dict[str, dict[str, Any]] = defaultdict(dict)
    for student, questions in asked.items():
        script = desk.script(student)
        notebooks[student] = pack(script.whole())
        for question in questions:
            work = desk.work(question, student, script)
            packed = {one: pack(work[one]) for one in ("asked", "answer", "model", "pages")}
            works[question][student] = work | packed
    sheets = {question: desk.sheet(question, marker) for question in works}
    for question, sheet in sheets.items():
        sheet["answers"] = [one for one in sheet["answers"] if one["student"] in works[question]]
    return {"questions": sheets, "works": works, "notebooks": notebooks, "pieces": list(numbers)}


def merge(desk: Desk, paths: list[Path]) -> list[tuple[Change | ItemChange, Saving]]:
    """Take in files of marks. If any of them cannot be read, none is taken."""
    batches = [_read_marks(path, desk) for path in paths]
    items = {change.id: change for batch in batches for change in batch.items}
    marks = {change.id: change for batch in batches for change in batch.marks}
    results = desk.take(Batch(desk.assignment, list(items.values()), list(marks.values())))
    changes: list[Change | ItemChange] = [*items.values(), *marks.values()]
    return [(change, results[change.id]) for change in changes]


def _read_marks(path: Path, desk: Desk) -> Batch:
    if path.stat().st_size > MAX_MARKS_FILE:
        raise CourseError(
            f"{path} is over {MAX_MARKS_FILE // 10**6} MB, so it is no file of marks."
        )
    try:
        batch = desk.read(json.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, KeyError, TypeError, RecursionError):
        what = (
            "the packet itself"
            if path.suffix.lower() in (".html", ".htm")
            else "damaged or something else"
        )
        button = say("Save marks file")
        raise CourseError(
            f"{path} is not a file of marks: it is {what}. Nothing was merged. "
            f'Ask the marker to press "{button}" in their packet, and to send you that.'
        ) from None
    if batch.assignment != desk.assignment:
        raise CourseError(
            f"{path} holds marks for {batch.assignment}, not {desk.assignment}. Nothing was merged."
        )
    return batch
