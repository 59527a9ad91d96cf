"""When each section's work is due. A new roster moves no due time that has been set."""

from collections.abc import Iterable
from datetime import UTC, datetime
from difflib import get_close_matches

from nbgrader.api import Gradebook
from sqlalchemy import Column, DateTime, MetaData, String, Table, Text
from sqlalchemy.orm import Session

from course_svm.classroom._gradebook.students import (
    all_rows,
    find_section,
    listed_sections,
    members,
    section_names,
    set_sections,
)

_DUE = Table(
    "course_svm_section_due",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("section", String(255), primary_key=True),
    Column("due", DateTime, nullable=False),  # UTC
)
# The section that a student has left, but still counts in for one assignment.
_FORMER = Table(
    "course_svm_former_section",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("section", Text, nullable=False),
)


def set_section_due(gradebook: Gradebook, assignment: str, section: str, due: datetime) -> None:
    """Give the section's students of today this due time, as part of the caller's transaction."""
    db, section = gradebook.db, find_section(gradebook, section)
    key = {"assignment": assignment, "section": section}
    _put(db, _DUE, key, due=due.astimezone(UTC).replace(tzinfo=None))
    _forget(db, members(listed_sections(db), section), assignment=assignment)


def section_dues(db: Session, assignment: str) -> dict[str, datetime]:
    """The sections that have students and a due time of their own, the earliest first."""
    listed, rows = _listed_for(db, assignment), sorted(all_rows(db, _DUE), key=lambda row: row.due)
    return {
        row.section: row.due.replace(tzinfo=UTC)
        for row in rows
        if row.assignment == assignment and members(listed, row.section)
    }


def own_dues(db: Session, assignment: str) -> dict[str, datetime]:
    """By student, their section's due time. Whoever is in several sections gets the latest."""
    listed, dues = _listed_for(db, assignment), section_dues(db, assignment)
    return {student: dues[section] for section in dues for student in members(listed, section)}


def move_students(
    gradebook: Gradebook, moves: dict[str, str], may_move: Iterable[str]
) -> dict[str, list[str]]:
    """Change these students' sections, as part of the caller's transaction.

    Give the assignments on which each keeps a former due time. Only those who `may_move`, such as
    new students, take their section's.
    """
    db, free = gradebook.db, set(may_move)
    listed, rows = listed_sections(db), all_rows(db, _DUE)
    before = {name: own_dues(db, name) for name in sorted({row.assignment for row in rows})}
    for row in rows:
        if name := _new_name(row.section, listed, moves):
            _put(db, _DUE, {"assignment": row.assignment, "section": name}, due=row.due)
    set_sections(gradebook, moves)
    _forget(db, free)
    kept: dict[str, list[str]] = {}
    for assignment, dues in before.items():
        after = own_dues(db, assignment)
        for student in sorted(moves.keys() - free):
            if dues.get(student) != after.get(student):
                key = {"assignment": assignment, "student": student}
                _put(db, _FORMER, key, section=listed.get(student, ""))
                kept.setdefault(student, []).append(assignment)
    return kept


def _new_name(section: str, listed: dict[str, str], moves: dict[str, str]) -> str | None:
    """A section was renamed if most of its students move together to one that is new."""
    students = members(listed, section)
    names = {name for student in students & moves.keys() for name in section_names(moves[student])}
    new = [
        name
        for name in sorted(names)
        if not members(listed, name)
        and 2 * len(students & members(moves, name) - members(moves, section)) > len(students)
    ]
    return next(iter(get_close_matches(section, new, cutoff=0)), None)


def _listed_for(db: Session, assignment: str) -> dict[str, str]:
    former = {r.student: r.section for r in all_rows(db, _FORMER) if r.assignment == assignment}
    return listed_sections(db) | former


def _put(db: Session, table: Table, key: dict[str, str], **values: object) -> None:
    table.create(db.connection(), checkfirst=True)
    db.execute(table.delete().filter_by(**key))
    db.execute(table.insert().values(**key, **values))


def _forget(db: Session, students: set[str], **where: str) -> None:
    for student in students & {row.student for row in all_rows(db, _FORMER)}:
        db.execute(_FORMER.delete().filter_by(student=student, **where))
