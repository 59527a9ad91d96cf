"""What the commands of the instructor's week print."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from course_svm.classroom._gradebook.lateness import Schedule
    from course_svm.classroom._gradebook.students import Person
    from course_svm.classroom._lms.collect import Collection
    from course_svm.classroom._lms.export import Export
    from course_svm.classroom._lms.filing import Remark
    from course_svm.classroom._lms.release import Release
    from course_svm.classroom._lms.roster import ClassList, Enrolment
    from course_svm.classroom._pages.feedback import Returned
    from course_svm.classroom._pages.report import Report

SAMPLE = 3  # enough names to see that a list was read rightly


def enrolment(outcome: Enrolment) -> None:
    source, added, updated = outcome.source, outcome.added, outcome.updated
    unchanged = len(source.people) - len(added) - len(updated)
    _say(
        f"Read {_count(len(source.people), 'student')} from {source.lms.name}: "
        f"{len(added)} added, {len(updated)} updated, {unchanged} unchanged."
    )
    _encoding(source)
    if source.table.sheet is not None:
        _say(f'They are those of the sheet "{source.table.sheet}".')
    if source.lms.is_typed and len(source.table.columns(*source.lms.student_ids)) > 1:
        _say(f'Their ids are in the column "{source.table.header[source.id_columns[0]]}".')
    sections = Counter(person.section for _, person in source.people if person.section)
    _list("Sections", (f"{name}: {_count(n, 'student')}" for name, n in sorted(sections.items())))
    _list("Added", map(_who, added), limit=SAMPLE)
    _list("Updated", map(_who, updated))
    _list("Not in this list, and still enrolled", map(_who, outcome.absent), warn=True)
    kept = (f"{student}: {', '.join(names)}" for student, names in outcome.kept_dues.items())
    _list("In another section now, but with the due time that they had", kept, warn=True)
    if outcome.kept_dues:
        _say("To give them their new section's times, run this again with --move-due.")


def new_zone(zone: tzinfo) -> None:
    _say(
        f"The course had no time zone, so it now has this computer's, {zone}. "
        "If your class is elsewhere, change c.Lateness.timezone in nbgrader_config.py.",
        warn=True,
    )


def release(outcome: Release, zone: tzinfo) -> None:
    _say("The master passes its tests, and the student version is regenerated and tested.")
    if outcome.is_personal:
        _say("It is personal: tell students which id to type into its first cell.")
    for path, why in outcome.left_out.items():
        _say(f"Left out {path}, which {why.value}.", warn=True)
    if outcome.watched:
        from course_svm.classroom.grading._rehearsal import only_watched

        _say(only_watched(outcome.watched), warn=True)
    _schedule(outcome.schedule, zone)
    _say(f"Upload {_short(outcome.upload)} to your LMS.")
    if outcome.exchange:
        _say(f"It is also in the students' Assignment List, through {outcome.exchange}.")


def _schedule(times: Schedule, zone: tzinfo) -> None:
    from course_svm.classroom._course.times import describe

    def say_due(lead: str, due: datetime) -> None:
        _say(
            f"{lead} {describe(due.astimezone(zone))}, which is {due.astimezone(UTC):%F %H:%M} UTC."
        )
        if due < datetime.now(UTC):
            _say("That time has already passed.", warn=True)

    for section, due in times.sections.items():
        say_due(f"Section {section}: due", due)
    if times.due:
        say_due("Everyone else: due" if times.sections else "Due", times.due)
    elif times.sections:
        _say("Any other student has no due time. Set one with --due alone.")
    else:
        _say("It has no due time. Set one with --due.")
    if times.due or times.sections:
        _say(f"The course's time zone is {zone} (c.Lateness.timezone in nbgrader_config.py).")
    if times.moved_from:
        _say(
            f"It was due {describe(times.moved_from.astimezone(zone))}, and late penalties move "
            "with it. To move one section alone, set that time again and then use --section.",
            warn=True,
        )


def collection(outcome: Collection) -> None:
    from course_svm.classroom._lms.filing import Change

    changes = Counter(filed.change for filed in outcome.filed.values())
    source = "files named by id" if outcome.lms.is_typed else outcome.lms.name
    _say(
        f"Collected the work of {_count(len(outcome.filed), 'student')} from {source}: "
        f"{changes[Change.NEW]} new, {changes[Change.REPLACED]} replaced, "
        f"{changes[Change.UNCHANGED]} unchanged."
    )
    if outdated := [who for who, filed in outcome.filed.items() if filed.change is Change.OUTDATED]:
        _say(f"Newer work was collected before, and stays: {', '.join(outdated)}.", warn=True)
    if set_aside := sum(filed.set_aside for filed in outcome.filed.values()):
        _say(f"Kept {_count(set_aside, 'earlier attempt')} in earlier/.")
    if outcome.worksheet:
        _encoding(outcome.worksheet)
    if outcome.zone:
        _say(f"Its times were read in {outcome.zone}. If the LMS shows others, give --timezone.")
    elif outcome.lms.time_is_in_worksheet and not outcome.worksheet:
        _say("Moodle's names carry no time. To know who was late, add --worksheet.", warn=True)
    for warning in outcome.warnings:
        _say(warning, warn=True)
    if outcome.flagged:
        _say(f"Flagged as late: {', '.join(outcome.flagged)}.")
    if outcome.missing:
        _say(f"Nothing from: {', '.join(outcome.missing)}.")
    remarks = [(who, remark) for who, filed in outcome.filed.items() for remark in filed.remarks]
    _list("To look over", (f"{who}: {_remark(remark, who)}" for who, remark in remarks), warn=True)
    if outcome.kept_in:
        _say(
            f"Work that was not placed is kept in {_short(outcome.kept_in)}. "
            "To place a file, collect it by itself with --student ID."
        )
    _list("Not placed", (f"{path}: {why}" for path, why in outcome.unplaced.items()), warn=True)


def _remark(remark: Remark, student: str) -> str:
    from course_svm.classroom._lms.filing import Remark

    choose = f"--replace --student {student}"
    return {
        Remark.REPLACED_BLINDLY: "cannot tell which attempt is newer. This download's is graded, "
        f"but has no grade until you choose: collect either download with {choose}.",
        Remark.KEPT_BLINDLY: "cannot tell which attempt is newer. This download's was replaced "
        f"before, so the other stays. To make it count, add {choose}.",
        Remark.KEPT_BY_CHOICE: "this download's attempt is newer, but was set aside before. "
        f"To make it count, add {choose}.",
        Remark.TIME_LOST: "this copy has no time, but the attempt that it replaces had a time or "
        "a late flag. To give it one, write timestamp.txt beside it.",
        Remark.TIME_MENDED: "timestamp.txt differs from the download's time, and stays as it is. "
        f"To take the download's, add {choose}.",
        Remark.NO_TIME: "the worksheet gives no time for this work. Download it again.",
        Remark.ONLY_A_COMMENT: "one attempt holds only a comment, so the work stays. "
        f"Read the comment in earlier/{student}/.",
        Remark.DRAFT: "this is a draft, which the student never submitted. It has no grade "
        f"until you add {choose}.",
    }[remark]


def feedback(outcome: Returned) -> None:
    from course_svm.classroom._gradebook.status import State

    _say(f"Wrote {_count(len(outcome.written), 'page')} in feedback/.")
    if outcome.by_exchange:
        _say(f"Returned {outcome.by_exchange} through the exchange.")
    _list("Not returned", (f"{who}: {why}" for who, why in outcome.undelivered.items()), warn=True)
    for lms, path in outcome.archives.items():
        _say(f"Packed {_short(path)}. {lms.upload_feedback}")
    if unmarked := [marks.student.id for marks in outcome.written if marks.status.score is None]:
        _say(f"Awaiting marks, and their pages say so: {', '.join(unmarked)}.", warn=True)
    doubts = (
        f"{marks.student.id}: {doubt.sentence(marks.status.assignment, marks.student.id)}"
        for marks in outcome.written
        for doubt in marks.doubts
    )
    _list("No grade yet, and their pages say so", doubts, warn=True)
    _list("No page", (f"{m.student.id}: {m.status.state}" for m in outcome.skipped), warn=True)
    if any(marks.status.state is State.NOT_GRADED for marks in outcome.skipped):
        _say("Their earlier pages are kept but not sent. Run `course-svm grade`, then this again.")


def report(outcome: Report) -> None:
    _say(f"Wrote {_short(outcome.path)}, on the work of {_count(outcome.students, 'student')}.")
    commonest = outcome.mistakes[:SAMPLE]
    lines = (f"{m.students} × {m.mistake.name}, in {_title(m.question.title)}" for m in commonest)
    _list("The commonest mistakes", lines)


def export(outcome: Export, path: Path) -> None:
    _say(f"Wrote {_count(outcome.filled, 'grade')} to {_short(path)}.")
    if outcome.source:
        _encoding(outcome.source)
    for note in outcome.notes:
        _say(note)
    _list("To look over", (f"{who}: {remark}" for who, remark in outcome.remarks), warn=True)


def _encoding(source: ClassList) -> None:
    """An encoding is a guess, so show what came of it."""
    rows = [row for row in source.table.rows if not row.text.isascii()]
    cells = [cell for row in rows for cell in row.cells if not cell.isascii()]
    names = [person.name for _, person in source.people if not person.name.isascii()]
    if source.table.sheet is None and (sample := list(dict.fromkeys(names or cells))[:SAMPLE]):
        _say(
            f"{source.table.name} was read as {source.table.encoding}: {'; '.join(sample)}. "
            "If that looks wrong, give --encoding, such as utf-8, gbk or cp1252."
        )


def _say(text: str, warn: bool = False) -> None:
    # Names come from students, and must not steer the terminal.
    printable = "".join(c if c.isprintable() else " " for c in text)
    typer.secho(printable, fg="yellow" if warn else None)


def _list(title: str, items: Iterable[str], limit: int | None = None, warn: bool = False) -> None:
    lines = list(items)
    if lines:
        _say(f"{title}:", warn)
    for line in lines[:limit]:
        _say(f"  {line}")
    if limit and lines[limit:]:
        _say(f"  and {len(lines) - limit} more")


def _title(title: str) -> str:
    from course_svm.classroom._assignment.questions import in_plain_text

    return in_plain_text(title)


def _who(person: Person) -> str:
    section = f"({person.section})" if person.section else ""
    return "  ".join(filter(None, [person.id, person.name, section]))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
