"""Keep the attempt that counts in submitted/, and every other one in earlier/."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from enum import Enum, auto
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import (
    BOOKKEEPING,
    TIMESTAMP,
    Receipt,
    read_clock,
    read_receipt,
    read_timestamp,
)
from course_svm.classroom._course.times import in_zone
from course_svm.classroom._lms.attempts import Attempt
from course_svm.classroom._lms.download import safe_name
from course_svm.classroom._lms.systems import BY_NAME, PLAIN


class Change(Enum):
    NEW = auto()
    REPLACED = auto()
    UNCHANGED = auto()
    OUTDATED = auto()  # the download's work is known to be the older
    PASSED_OVER = auto()  # for a reason that a remark gives


class Remark(Enum):
    """Something about one student's work that the instructor should look over."""

    REPLACED_BLINDLY = auto()
    KEPT_BLINDLY = auto()
    KEPT_BY_CHOICE = auto()
    TIME_LOST = auto()
    TIME_MENDED = auto()
    NO_TIME = auto()
    ONLY_A_COMMENT = auto()
    DRAFT = auto()


@dataclass
class Filed:
    change: Change = Change.UNCHANGED
    set_aside: int = 0  # attempts newly put in earlier/
    remarks: list[Remark] = field(default_factory=list)


def unpack(
    course: Course, assignment: str, attempt: Attempt, folder: Path, zone: tzinfo | None
) -> None:
    """Write an attempt into a new folder. `zone` is that of its times, if not the course's."""
    folder.mkdir()
    lms, master = attempt.lms, course.source(assignment)
    for name, entry in attempt.contents():
        original = re.sub(lms.copy_number, "", name)
        if original != name and (master / original).exists():
            name = original
        if name.casefold() in BOOKKEEPING and name not in lms.trusted:
            name = f"student_{name}"
        _vacant(folder / safe_name(name)).write_bytes(entry.read())
    time = attempt.time
    if zone and not time:
        with suppress(CourseError):  # `grade` reports it
            if (clock := read_clock(course, folder)) and not clock.tzinfo:
                time = in_zone(clock, zone)
    if time:
        stamp = f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
        (folder / TIMESTAMP).write_text(stamp, encoding="utf-8")
    identity, written = _digest(folder, attempt.fields), _written_time(course, folder)
    extension = attempt.extended_to.astimezone(UTC).isoformat() if attempt.extended_to else ""
    receipt = Receipt(lms.name, attempt.fields, attempt.late, identity, written, attempt.draft)
    replace(receipt, extended_to=extension).write(folder)


class Shelf:
    """One student's attempts at one assignment."""

    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self.course = course
        self.current = course.submitted(assignment, student)
        self.earlier = course.earlier(assignment, student)
        self.filed = Filed()

    def file(self, unpacked: list[Path], insist: bool) -> Filed:
        """Move attempts into the course. With `insist`, the best of them counts in any case."""
        twins = {folder: self._twin(folder) for folder in unpacked}
        retimed = [
            twin for folder, twin in twins.items() if twin and self._refresh(twin, folder, insist)
        ]
        offered = [twin or folder for folder, twin in twins.items()]
        best = max(offered, key=lambda folder: (_holds_work(folder), self._time(folder)))
        has_comment = not all(map(_holds_work, offered))
        # An attempt that was seen before has had its turn, unless it now has a later time.
        is_news = best in unpacked or (best in retimed and self._is_newer(best) is True)
        self.filed.change = self._decide(best, is_news, insist)
        if self.filed.change is Change.REPLACED:
            self._set_aside(self.current)
        if self.filed.change in (Change.NEW, Change.REPLACED):
            best.rename(_vacant(self.current))
        for folder, twin in twins.items():
            if twin is None and folder.exists():
                self._set_aside(folder)
        if has_comment and _holds_work(self.current):
            self.filed.remarks.append(Remark.ONLY_A_COMMENT)
        self._note_doubts(is_chosen=insist and self.filed.change is not Change.PASSED_OVER)
        return self.filed

    def shift(self, folder: Path) -> timedelta | None:
        """How far the time of this unpacked attempt is from the one that it was collected with."""
        if not (twin := self._twin(folder)):
            return None
        is_typed = read_receipt(folder).source == PLAIN.name
        if is_typed and (self._names_zone(folder) or not self._names_zone(twin)):
            return None  # the zone played no part, so somebody mended the time
        now, then = self._time(folder), self._time(twin)
        return datetime.fromisoformat(now) - datetime.fromisoformat(then) if now and then else None

    def _note_doubts(self, is_chosen: bool) -> None:
        """They go in the receipt, where they hold the grade until the instructor has chosen."""
        old, remarks = read_receipt(self.current), self.filed.remarks
        new = (
            replace(old, unordered=True, chosen=False)
            if Remark.REPLACED_BLINDLY in remarks
            else old
        )
        if is_chosen and (new.draft or new.unordered):
            new = replace(new, chosen=True)
        if new != old:
            new.write(self.current)
        if new.draft and not new.chosen:
            remarks.append(Remark.DRAFT)

    def _decide(self, best: Path, is_news: bool, insist: bool) -> Change:
        if not self.current.exists():
            return Change.NEW
        if best == self.current:
            return Change.UNCHANGED
        if _holds_work(best) != _holds_work(self.current):
            return Change.REPLACED if _holds_work(best) else Change.PASSED_OVER
        is_newer, remarks = self._is_newer(best), self.filed.remarks
        if not insist:
            if is_newer is False:
                return Change.OUTDATED
            if not is_news:
                remarks.append(Remark.KEPT_BY_CHOICE if is_newer else Remark.KEPT_BLINDLY)
                return Change.PASSED_OVER
            if is_newer is None:
                remarks.append(Remark.REPLACED_BLINDLY)
        if self._tells_lateness(self.current) and not self._tells_lateness(best):
            remarks.append(Remark.TIME_LOST)
        return Change.REPLACED

    def _is_newer(self, folder: Path) -> bool | None:
        """Whether it was handed in after the current attempt, or None if nothing tells."""
        pair = (folder, self.current)
        times = [self._time(one) for one in pair]
        if all(times) and times[0] != times[1]:
            return times[0] > times[1]
        serials = [int(read_receipt(one).fields.get("serial", 0)) for one in pair]
        if all(serials) and serials[0] != serials[1]:
            return serials[0] > serials[1]
        return None

    def _twin(self, new: Path) -> Path | None:
        """The folder that holds this very attempt already, perhaps mended since."""
        wanted = _identity(new)
        for kept in filter(Path.is_dir, [self.current, *sorted(self.earlier.glob("*"))]):
            if identity := read_receipt(kept).attempt:
                is_same = identity == wanted
            else:  # nbgrader collected it, or somebody copied it in
                times = {self._time(kept), self._time(new)} - {""}
                is_same = len(times) < 2 and _digest(kept, {}) == _digest(new, {})
            if is_same:
                return kept
        return None

    def _refresh(self, kept: Path, same: Path, insist: bool) -> bool:
        """Take what the download now says of a kept attempt. Tell whether its time is news."""
        old, new = read_receipt(kept), read_receipt(same)
        new.unordered, new.chosen = old.unordered, old.chosen
        written = _written_time(self.course, kept)
        if old.time is None:  # the first release kept no note of the time that it wrote
            old.time = written and new.time
        as_utc = _written_time(self.course, kept, UTC)  # as it was read before there was a zone
        is_as_collected = written in (old.time, new.time) or as_utc == old.time
        is_mended = not (is_as_collected or insist)
        if not (same / TIMESTAMP).exists():
            if old.source and "serial" not in new.fields:  # but Canvas may have lifted its flag
                return False
            new.time, is_mended = old.time, False
        elif old.time and _same_stamp(kept, same) and self._time(kept) == new.time:
            new.time = old.time  # nothing is new, though it may first have been read as UTC
        elif not is_mended:
            (same / TIMESTAMP).replace(kept / TIMESTAMP)
        elif kept == self.current:
            self.filed.remarks.append(Remark.TIME_MENDED)
        if new != old or is_mended:  # a file that changes would have the work graded again
            new.write(kept)
        return new.time != old.time

    def _time(self, folder: Path) -> str:
        """The download's own time comes first: mending a time does not reorder the attempts."""
        time = read_receipt(folder).time
        # Until a course had a zone, the receipt took a time that names none for UTC.
        is_as_written = not time or time == _written_time(self.course, folder, UTC)
        return _written_time(self.course, folder) if is_as_written else str(time)

    def _names_zone(self, folder: Path) -> bool:
        with suppress(CourseError):
            return bool((clock := read_clock(self.course, folder)) and clock.tzinfo)
        return False

    def _tells_lateness(self, folder: Path) -> bool:
        return bool(self._time(folder)) or read_receipt(folder).late

    def _set_aside(self, folder: Path) -> None:
        folder.rename(_vacant(self.earlier / _identity(folder)))
        self.filed.set_aside += 1


def _holds_work(folder: Path) -> bool:
    """Whether there is more than a comment typed into the LMS."""
    comments = BY_NAME.get(read_receipt(folder).source, PLAIN).comments
    return any(path.name not in (*BOOKKEEPING, *comments) for path in folder.iterdir())


def _same_stamp(one: Path, other: Path) -> bool:
    stamps = [folder / TIMESTAMP for folder in (one, other)]
    return all(map(Path.is_file, stamps)) and stamps[0].read_bytes() == stamps[1].read_bytes()


def _identity(folder: Path) -> str:
    return read_receipt(folder).attempt or _digest(folder, {})


def _digest(folder: Path, fields: dict[str, str]) -> str:
    digest = hashlib.sha256(repr([fields.get("time"), fields.get("serial")]).encode())
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if file.is_file() and name not in BOOKKEEPING:
            digest.update(ascii(name).encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:12]


def _written_time(course: Course, folder: Path, zone: tzinfo | None = None) -> str:
    """What timestamp.txt says, as text that sorts by time, or "" if it says nothing clear."""
    try:
        time = read_timestamp(course, folder, zone)
    except CourseError:
        return ""  # `grade` reports it
    return time.isoformat() if time else ""


def _vacant(path: Path) -> Path:
    """This path, or one beside it if it is taken: nothing is ever overwritten."""
    path.parent.mkdir(parents=True, exist_ok=True)
    while path.exists():
        path = path.with_stem(f"{path.stem}_")
    return path
