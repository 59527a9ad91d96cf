"""Take in work from an LMS's download, a folder or the exchange."""

import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, timedelta, tzinfo
from pathlib import Path, PurePosixPath

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import read_receipt
from course_svm.classroom._course.zone import course_zone
from course_svm.classroom._gradebook.lateness import DAY
from course_svm.classroom._gradebook.students import Person, enrolled
from course_svm.classroom._lms import unplaced
from course_svm.classroom._lms.attempts import Sorted, Zone, give_to, recognise, sort_entries
from course_svm.classroom._lms.download import Entry, open_download, within_limits
from course_svm.classroom._lms.exchange import (
    exchange_folder,
    has_plugin,
    keeping_earlier,
    run_step,
)
from course_svm.classroom._lms.filing import Change, Filed, Remark, Shelf, unpack
from course_svm.classroom._lms.owners import Roll
from course_svm.classroom._lms.roster import ClassList
from course_svm.classroom._lms.systems import EXCHANGE, Lms
from course_svm.classroom._lms.worksheet import Worksheet


@dataclass
class Collection:
    lms: Lms
    unplaced: dict[str, str]  # from a file's path to the reason
    filed: dict[str, Filed] = field(default_factory=dict)  # by student
    flagged: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    worksheet: ClassList | None = None
    zone: tzinfo | None = None  # in which the LMS's times were read
    kept_in: Path | None = None  # where the files that are nobody's now wait


def collect(
    course: Course,
    assignment: str,
    download: Path | None = None,
    worksheet: Path | None = None,
    zone: tzinfo | None = None,
    *,
    student: str | None = None,
    insist: bool = False,
    encoding: str | None = None,
) -> Collection:
    """File every attempt, or only those of `student`. If the download is refused, nothing changes.

    With `insist`, the download's work counts even where it is a draft or not known to be the
    newest. `zone` is that of its times, if it is not the course's.
    """
    course.require(assignment)
    with course.gradebook() as gradebook:
        students = enrolled(gradebook)
    if download is None and has_plugin(course):
        if student or insist:
            raise CourseError("Your site's exchange collects everyone's newest work, and no other.")
        return _from_plugin(course, assignment, students)
    if download is None:
        found, warnings = _from_exchange(course, assignment, students)
        outcome = _file(course, assignment, _only(found, student), students, insist, None)
        return replace(outcome, warnings=warnings)
    if course.root.resolve().is_relative_to(download.resolve()):
        raise CourseError(f"{download} holds the course itself. Name the zip or folder of work.")
    if not students:
        raise CourseError("Nobody is enrolled yet. Run `course-svm roster FILE` first.")
    waiting_room = unplaced.unplaced_folder(course, assignment)
    sheet = Worksheet(worksheet, students, encoding) if worksheet else None

    def local() -> tzinfo:
        return zone or course_zone(course)

    with open_download(download, encoding) as entries:
        if not entries:
            raise CourseError(f"{download.name} holds no files.")
        known = sheet.students if sheet else students
        found = _sort(course, assignment, entries, known, local, student)
        _refuse_another_assignment(course, assignment, found)
        # Students' own zips count towards the limits too, before anything is written.
        unpacked = (entry for attempt in found.attempts for _, entry in attempt.contents())
        for _ in within_limits(download.name, unpacked):
            pass
        for attempt in found.attempts:
            if sheet:
                sheet.describe(attempt, local)
        outcome = _file(course, assignment, found, students, insist, zone)
        if student is None:
            unplaced.keep(course, assignment, entries, found.ownerless)
            outcome.kept_in = waiting_room if found.ownerless else None
    for attempt in found.attempts:
        if attempt.time:
            outcome.zone = local()
        elif sheet:
            outcome.filed[attempt.student].remarks.append(Remark.NO_TIME)
    return replace(outcome, worksheet=sheet.source if sheet else None)


def _sort(
    course: Course,
    assignment: str,
    entries: list[Entry],
    students: list[Person],
    zone: Zone,
    only: str | None,
) -> Sorted:
    notebooks = [path.stem for path in course.source(assignment).glob("*.ipynb")]
    roll = Roll(students, [assignment, course.directory.course_id, *notebooks])
    found = sort_entries(recognise(entries, students), entries, roll, assignment, zone)
    if only is None:
        return found
    named = [student for student in students if student.id.casefold() == only.casefold()]
    if not named:
        raise CourseError(f"Nobody on the roster has the id {only!r}.")
    senders = {(found.lms.parse(entry.path) or {}).get("key") for entry in entries}
    if found.attempts or len(senders) > 1:
        return _only(found, only)
    return give_to(named[0].id, found.lms, entries, assignment, zone)


def _only(found: Sorted, student: str | None) -> Sorted:
    if student is None:
        return found
    theirs = [one for one in found.attempts if one.student.casefold() == student.casefold()]
    if not theirs:
        raise CourseError(f"By the files' names, none of this work is that of {student}.")
    return replace(found, attempts=theirs)


def _file(
    course: Course,
    assignment: str,
    found: Sorted,
    students: list[Person],
    insist: bool,
    zone: tzinfo | None,
) -> Collection:
    outcome = Collection(found.lms, found.unplaced)
    # Everything is unpacked first, on the same disk, so that filing it is only renaming.
    with course.lock(), tempfile.TemporaryDirectory(prefix=".collect-", dir=course.root) as scratch:
        unpacked: dict[str, list[Path]] = {}
        for number, attempt in enumerate(found.attempts):
            folder = Path(scratch, str(number))
            unpack(course, assignment, attempt, folder, zone)
            outcome.unplaced |= attempt.shut
            unpacked.setdefault(attempt.student, []).append(folder)
        if not zone:
            _refuse_another_zone(course, assignment, unpacked)
        for student, folders in sorted(unpacked.items()):
            outcome.filed[student] = Shelf(course, assignment, student).file(folders, insist)
    outcome.flagged = [
        s for s in outcome.filed if read_receipt(course.submitted(assignment, s)).late
    ]
    outcome.missing = sorted({s.id for s in students} - set(course.submitters(assignment)))
    return outcome


def _from_plugin(course: Course, assignment: str, students: list[Person]) -> Collection:
    """It writes into submitted/ by itself."""
    before, outcome = course.submitters(assignment), Collection(EXCHANGE, {})
    with keeping_earlier(course, assignment) as replaced:
        run_step(course, assignment, "collect")
    for student in course.submitters(assignment):
        change = Change.UNCHANGED if student in before else Change.NEW
        outcome.filed[student] = Filed(Change.REPLACED, 1) if student in replaced else Filed(change)
    outcome.missing = sorted({one.id for one in students} - set(outcome.filed))
    return outcome


def _from_exchange(
    course: Course, assignment: str, students: list[Person]
) -> tuple[Sorted, list[str]]:
    exchange = exchange_folder(course)
    if exchange is None:
        raise CourseError(
            "Name the zip or folder to collect from, or set c.Exchange.root in nbgrader_config.py "
            "(the exchange does not run on Windows)."
        )
    if not (exchange / "inbound").is_dir():
        raise CourseError(f"Nothing was released to {exchange}. Run `course-svm release` first.")
    entries, refused, warnings = [], {}, set()
    ids = {student.id.casefold() for student in students}
    for folder in sorted((exchange / "inbound").iterdir()):
        login, *rest = folder.name.split("+")
        if rest[:1] != [assignment]:
            continue
        try:
            if folder.is_symlink() or not folder.is_dir() or not login.strip("."):
                raise CourseError("It is not a student's folder.")
            with open_download(folder) as inside:
                entries += [replace(e, path=f"{folder.name}/{e.path}") for e in inside]
        except (CourseError, PermissionError) as error:
            refused[folder.name] = str(error)
            continue
        if ids and login.casefold() not in ids:
            warnings.add(f"{login} handed in work but is not on the roster.")
        if (owner := _owner(folder)) != login:
            warnings.add(f"Work in the name of {login} was put in the exchange by {owner}.")
    found = sort_entries(EXCHANGE, entries, Roll(students), assignment, lambda: UTC)
    found.unplaced |= refused
    return found, sorted(warnings)


def _owner(folder: Path) -> str:
    try:
        return folder.owner()
    except KeyError:
        return f"user {folder.stat().st_uid}"


def _refuse_another_zone(course: Course, assignment: str, unpacked: dict[str, list[Path]]) -> None:
    """If the attempts that are here already would move as by a time zone, one is wrong."""
    shelves = {student: Shelf(course, assignment, student) for student in unpacked}
    shifts = [shelves[who].shift(folder) for who in unpacked for folder in unpacked[who]]
    sizes = [abs(shift) for shift in shifts if shift is not None]
    moved = [
        size for size in sizes if timedelta() < size < DAY and not size % timedelta(minutes=15)
    ]
    if 2 * len(moved) > len(sizes):
        raise CourseError(
            f"Read in the course's zone, {course_zone(course)}, the times of work that was "
            f"collected before would move by {moved[0] / timedelta(hours=1):g} hours, so nothing "
            "was collected. Name the zone of the LMS's times with --timezone."
        )


def _refuse_another_assignment(course: Course, assignment: str, found: Sorted) -> None:
    """Collecting last week's zip would push everybody's real work aside."""
    stems = Counter(PurePosixPath(name).stem for a in found.attempts for name, _ in a.files)
    counts = {
        name: sum(stems[master.stem] for master in course.source(name).glob("*.ipynb"))
        for name in course.assignments()
    }
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] > max(counts[assignment], 1, len(found.attempts) / 2):
        raise CourseError(
            f"Most notebooks in this download are named as those of {likeliest}, "
            f"not {assignment}, so nothing was collected."
        )
