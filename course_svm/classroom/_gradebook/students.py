"""Who is enrolled, and in which section.

nbgrader's gradebook has no sections, so they are kept in one more table of the same database.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbgrader.api import Gradebook, Student
from sqlalchemy import Column, MetaData, String, Table, Text, inspect
from sqlalchemy.orm import Session

from course_svm._errors import CourseError

_SECTIONS = Table(
    "course_svm_section",
    MetaData(),
    Column("student", String(128), primary_key=True),
    Column("section", Text, nullable=False),
)


@dataclass(frozen=True)
class Person:
    """A student, under the names that nbgrader's gradebook uses."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    section: str = ""  # as the roster gave it, which may name several
    other_ids: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        if is_chinese(self.last_name + self.first_name):
            return self.last_name + self.first_name
        return f"{self.first_name} {self.last_name}".strip()


def is_chinese(name: str) -> bool:
    return bool(re.fullmatch(r"[\u3400-\u9fff\s]+", name))


def enrolled(gradebook: Gradebook) -> list[Person]:
    # Only these columns: a whole Student comes with the sum of every score that it has.
    rows = gradebook.db.query(
        Student.id, Student.first_name, Student.last_name, Student.email, Student.lms_user_id
    ).order_by(Student.last_name, Student.first_name)
    sections = listed_sections(gradebook.db)
    return [
        Person(student, first or "", last or "", email or "", key or "", sections.get(student, ""))
        for student, first, last, email, key in rows
    ]


def set_sections(gradebook: Gradebook, sections: dict[str, str]) -> None:
    """Move these students to these sections, as part of the caller's transaction."""
    _SECTIONS.create(gradebook.db.connection(), checkfirst=True)
    for student, section in sections.items():
        gradebook.db.execute(_SECTIONS.delete().filter_by(student=student))
        gradebook.db.execute(_SECTIONS.insert().values(student=student, section=section))


def find_section(gradebook: Gradebook, name: str) -> str:
    """The section's name as the roster spells it."""
    listed = set(listed_sections(gradebook.db).values())
    for known in sorted({part for text in listed for part in section_names(text)}):
        if known.casefold() == " ".join(name.split()).casefold():
            return known
    if not listed:
        raise CourseError("Nobody has a section. Load a roster that has a column called section.")
    names = "; ".join(sorted(listed))
    raise CourseError(f"Nobody is in a section called {name!r}. There are: {names}.")


def in_section(gradebook: Gradebook, name: str) -> set[str]:
    """The ids of the section's students."""
    return members(listed_sections(gradebook.db), find_section(gradebook, name))


def listed_sections(db: Session) -> dict[str, str]:
    """By student, what the roster said."""
    return {row.student: row.section for row in all_rows(db, _SECTIONS)}


def members(listed: dict[str, str], section: str) -> set[str]:
    texts = {
        text for text in {*listed.values()} if section.casefold() in section_names(text.casefold())
    }
    return {student for student, text in listed.items() if text in texts}


def section_names(listed: str) -> set[str]:
    """Canvas lists a student's sections as "Lecture 1, Lab 2, and Lab 3"."""
    return {listed, *re.split(r",? and |[,;] ?", listed)}


def all_rows(db: Session, table: Table) -> Sequence[Any]:
    """One of our tables is made only when it is first written to."""
    exists = inspect(db.connection()).has_table(table.name)
    return db.execute(table.select()).all() if exists else []
