"""Sort the files of a download into each student's attempts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo

from course_svm._errors import CourseError
from course_svm._files.scans import is_scan
from course_svm.classroom._course.receipt import NOT_COLLECTED
from course_svm.classroom._course.times import in_zone
from course_svm.classroom._gradebook.students import Person
from course_svm.classroom._lms.download import MAX_FILE_MEGABYTES, Entry, inside_zip
from course_svm.classroom._lms.owners import Roll, Unplaced
from course_svm.classroom._lms.systems import PLAIN, SYSTEMS, Lms

Zone = Callable[[], tzinfo]  # asked only once there is a time to read


@dataclass
class Attempt:
    student: str
    lms: Lms
    fields: dict[str, str]  # what the LMS put in the files' names
    time: datetime | None = None
    late: bool = False
    draft: bool = False
    extended_to: datetime | None = None
    files: list[tuple[str, Entry]] = field(default_factory=list)  # under the student's own names
    shut: dict[str, str] = field(default_factory=dict)  # zips that cannot be opened, and why

    def contents(self) -> Iterator[tuple[str, Entry]]:
        """The files, with the student's own zips opened if no notebook came beside them."""
        has_notebook = any(".ipynb" in name.casefold() for name, _ in self.files)
        room = MAX_FILE_MEGABYTES * 2**20
        for name, entry in self.files:
            inside = []
            if not has_notebook and name.casefold().endswith(".zip"):
                content = entry.read()
                try:
                    inside = inside_zip(content, room)
                except CourseError as error:
                    self.shut[entry.path] = f"it was kept as a zip. {error}"
                room -= sum(one.size for one in inside)
            yield from [(one.path, one) for one in inside] or [(name, entry)]


@dataclass
class Sorted:
    lms: Lms
    attempts: list[Attempt]
    unplaced: dict[str, str]  # from a file's path to the reason
    ownerless: set[str] = field(default_factory=set)  # those that may be somebody's work


def recognise(entries: list[Entry], students: list[Person]) -> Lms:
    """The system that named these files."""
    votes = Counter(lms for lms in SYSTEMS for entry in entries if lms.parse(entry.path))
    lms = max(votes, key=lambda lms: (votes[lms], not lms.entry_is_common), default=PLAIN)
    ids = {student.id.casefold() for student in students}
    in_folders = sum(not ids.isdisjoint(e.path.casefold().split("/")[:-1]) for e in entries)
    is_outnumbered = 2 * votes[lms] < len(entries) or in_folders >= votes[lms]
    return PLAIN if lms.entry_is_common and is_outnumbered else lms


def sort_entries(lms: Lms, entries: list[Entry], roll: Roll, assignment: str, zone: Zone) -> Sorted:
    if lms.key_follows_title:
        keys = {fields["key"] for entry in entries if (fields := lms.parse(entry.path))}
        roll.learn_title(keys, dict(_stated_usernames(lms, entries)))
    attempts: dict[tuple[str, str], Attempt] = {}
    unplaced, ownerless = {}, set()
    for entry in entries:
        try:
            student, fields = _place(lms, entry.path, roll, assignment)
            time = _time(lms, fields["time"], zone) if lms.time_format else None
        except Unplaced as reason:
            unplaced[entry.path] = str(reason)
            is_work = is_scan(entry.path) or re.search(r"(?i)\.(ipynb|zip|pdf)\b", entry.path)
            if is_work or lms.parse(entry.path):
                ownerless.add(entry.path)
            continue
        name = fields.pop("file")
        if entry.fault:  # a note takes its place, so that an older attempt cannot pass for this one
            unplaced[entry.path] = entry.fault
            name, entry = NOT_COLLECTED, _note(f"{name} was left out: {entry.fault}.")
        attempt = attempts.setdefault(
            (student, fields.get("time", "")), Attempt(student, lms, fields, time, "late" in fields)
        )
        attempt.files.append(("receipt.txt" if name == ".txt" else name, entry))
        if int(fields.get("serial", 0)) > int(attempt.fields.get("serial", 0)):
            attempt.fields = fields
    return Sorted(lms, list(attempts.values()), unplaced, ownerless)


def give_to(student: str, lms: Lms, entries: list[Entry], assignment: str, zone: Zone) -> Sorted:
    """Files that name nobody are the student's on the instructor's word. Their time stays."""
    theirs = [replace(entry, path=f"{student}/{entry.path}") for entry in entries]
    found = sort_entries(PLAIN, theirs, Roll([Person(student)]), assignment, zone)
    named = [fields for entry in entries if (fields := lms.parse(entry.path))]
    for attempt in found.attempts:
        attempt.late = any("late" in fields for fields in named)
        with suppress(Unplaced):
            times = [_time(lms, fields["time"], zone) for fields in named if lms.time_format]
            attempt.time = max(times, default=None)
    return found


def _place(lms: Lms, path: str, roll: Roll, assignment: str) -> tuple[str, dict[str, str]]:
    if not lms.entry:
        student, depth = roll.named_in(path)
        parts = path.split("/")
        inside = parts[depth + 1 :] or parts[-1:]
        if len(inside) > 1 and inside[0] == assignment:
            inside = inside[1:]
        return student, {"file": "/".join(inside)}
    fields = lms.parse(path)
    if fields is None:
        raise Unplaced(f"it is not named as {lms.name} names a student's file")
    return roll.owner(lms, fields), fields


def _stated_usernames(lms: Lms, entries: list[Entry]) -> Iterator[tuple[str, str]]:
    """Blackboard's receipt for an attempt begins "Name: Bo Li (bo_li)"."""
    for entry in entries:
        fields = lms.parse(entry.path)
        if fields and fields["file"] == ".txt" and not entry.fault:
            first_line = entry.read().partition(b"\n")[0]
            if stated := re.search(rb"\(([\w.@-]+)\)\s*$", first_line):
                yield fields["key"], stated[1].decode()


def _time(lms: Lms, text: str, zone: Zone) -> datetime:
    local = zone()
    try:
        return in_zone(datetime.strptime(text, lms.time_format), local, or_first=True)
    except (ValueError, OverflowError, CourseError):
        raise Unplaced(f"{text} in its name is not a time in {local}") from None


def _note(text: str) -> Entry:
    return Entry("", len(text), lambda: text.encode("utf-8", "replace"))
