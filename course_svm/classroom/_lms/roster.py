"""Read a class list or an LMS's gradebook, and enrol its students. Nobody is ever removed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from nbgrader.api import Student

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.sections import move_students
from course_svm.classroom._gradebook.students import Person, enrolled, is_chinese
from course_svm.classroom._lms import systems
from course_svm.classroom._lms.identity import identify, may_be_renamed
from course_svm.classroom._lms.systems import Lms
from course_svm.classroom._lms.tables import Row, Table, read_table, simplified

MAX_ID_LENGTH = 80
_DETAILS = ("first_name", "last_name", "email", "lms_user_id")
_ALIASES = {
    simplified(other): simplified(title)
    for title, others in systems.TRANSLATIONS.items()
    for other in others
}
_HEADINGS = _ALIASES.keys() | {
    simplified(title)
    for lms in systems.BY_NAME.values()
    for title in (*lms.signature, *lms.student_ids, *systems.FIRST_NAME, *systems.FULL_NAME)
}
_SUMS = {"total", "totals", "average", "合计", "总计", "平均"}  # rows added below the students


@dataclass
class ClassList:
    table: Table
    lms: Lms
    people: list[tuple[Row, Person]]
    id_columns: list[int]  # the best first

    @cached_property
    def maximum_row(self) -> Row:
        label = simplified(self.lms.maximum_row or "")
        rows = (row for row in self.table.body if label in map(simplified, row.cells))
        return next(rows, Row(0, [], ""))


@dataclass
class Enrolment:
    source: ClassList
    added: list[Person] = field(default_factory=list)
    updated: list[Person] = field(default_factory=list)
    absent: list[Person] = field(default_factory=list)  # enrolled before, and not in this list
    kept_dues: dict[str, list[str]] = field(default_factory=dict)  # by student, the assignments


def enrol(
    course: Course,
    path: Path,
    encoding: str | None = None,
    *,
    rename: bool = False,
    move_due: bool = False,
) -> Enrolment:
    """Add or update every student in the file or, if a row is at fault, none.

    With `rename`, an id takes any new name. With `move_due`, due times follow the sections.
    """
    with course.gradebook() as gradebook:
        before = enrolled(gradebook)
        source = read_class_list(path, before, encoding)
        people = [person for _, person in source.people]
        matches = identify(people, before, trust_ids=rename)
        if faults := list(_faults(source)) or _ids_of_others(source, matches, before, rename):
            raise CourseError(
                "\n  ".join([f"Nobody was enrolled. Put {path.name} right:", *faults])
            )
        listed = set(matches)
        outcome = Enrolment(source, absent=[s for s in before if s not in listed])
        moved = {}
        for person, match in zip(people, matches, strict=True):
            details = {name: getattr(person, name) for name in _DETAILS if getattr(person, name)}
            if person.name:  # a name is replaced whole
                details |= {"first_name": person.first_name, "last_name": person.last_name}
            if person.section and (match is None or match.section != person.section):
                moved[(match or person).id] = person.section
            if match is None:
                gradebook.db.add(Student(id=person.id, **details))
                outcome.added.append(person)
            elif match.id in moved or replace(match, **details) != match:
                gradebook.db.query(Student).filter_by(id=match.id).update(
                    {"id": match.id, **details}, synchronize_session=False
                )
                outcome.updated.append(replace(match, section=person.section or match.section))
        may_move = [*outcome.added, *(filter(None, matches) if move_due else [])]
        outcome.kept_dues = move_students(gradebook, moved, [one.id for one in may_move])
        gradebook.db.commit()
    return outcome


def read_class_list(path: Path, students: Sequence[Person], encoding: str | None) -> ClassList:
    """Read a plain list or an LMS's gradebook, for a course that has these `students` so far."""
    table = read_table(path, lambda cell: simplified(cell) in _HEADINGS, encoding)
    table.aliases = _ALIASES
    lms = next((lms for lms in systems.SYSTEMS if _is_from(lms, table)), systems.PLAIN)
    if not table.header.cells and all(
        re.fullmatch(r"[\w.@-]+", r.text.strip()) for r in table.body
    ):
        table.header.cells = ["id"]  # nothing but ids, one to a line
    id_columns = [i for i in table.columns(*lms.student_ids) if any(row[i] for row in table.body)]
    if not table.body:
        raise CourseError(f"{path.name} lists no students.")
    if not id_columns:
        raise CourseError(
            f"{path.name} has no column of student ids. Give it a header row with a column "
            "called id (or student id, username, 学号), or use the gradebook from your LMS. "
            + systems.LANGUAGES
        )
    people = list(_people(table, lms, id_columns))
    others = [i for i in id_columns[1:] if i not in table.columns(*systems.EMAIL)]
    if lms.is_typed and others and _are_row_numbers([one.id for _, one in people], students):
        id_columns = id_columns[1:]
        people = list(_people(table, lms, id_columns))
    return ClassList(table, lms, people, id_columns)


def _are_row_numbers(ids: list[str], students: Sequence[Person]) -> bool:
    """Some rows may have been deleted or sorted since. A course that uses them as ids goes on."""
    numbers = [int(text) for text in ids if re.fullmatch(r"0|[1-9][0-9]{0,4}", text)]
    are_small = len(numbers) == sum(map(bool, ids)) > 0 and max(numbers) <= 2 * len(ids)
    return are_small and {student.id for student in students}.isdisjoint(ids)


def _is_from(lms: Lms, table: Table) -> bool:
    has_signature = all(table.columns(title) for title in lms.signature)
    return has_signature or bool(lms.telltale and any(lms.telltale in r.text for r in table.rows))


def _people(table: Table, lms: Lms, id_columns: list[int]) -> Iterator[tuple[Row, Person]]:
    first, last, full, email = (
        table.column(*titles)
        for titles in (systems.FIRST_NAME, systems.LAST_NAME, systems.FULL_NAME, systems.EMAIL)
    )
    key = table.column(lms.key or "")
    section = table.column(*systems.SECTION)
    not_students = set(map(simplified, lms.not_students))
    for row in table.body:
        ids = [_plain_id(row[column]) for column in id_columns]
        names = (row[first], row[last])
        if first is None or last is None:
            names = _split(row[full], lms) if row[full] else names
        if not_students & {simplified(row[0]), simplified("".join(names))}:
            continue
        if simplified(next(filter(None, row.cells))) in _SUMS:
            continue
        if not (lms.is_typed or any([*ids, *names])):
            continue  # such as Canvas's row that says "Manual Posting"
        student_id = ids[0] if lms.is_typed else next(filter(None, ids), "")
        details = (row[email], _plain_id(row[key]), _plain_id(row[section]))
        yield row, Person(student_id, *names, *details, tuple(filter(None, ids)))


def _plain_id(text: str) -> str:
    """Undo full-width typing, and the 101.0 that comes of reading ids as numbers."""
    return re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", text))


def _split(name: str, lms: Lms) -> tuple[str, str]:
    if lms.writes_surname_first and "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = ("", "", name) if is_chinese(name) else name.rpartition(" ")
    return first.strip(), last.strip()


def _ids_of_others(
    source: ClassList, matches: list[Person | None], students: list[Person], rename: bool
) -> list[str]:
    """The rows that would put one student's work under another's name."""
    by_id, faults = {student.id.casefold(): student for student in students}, []
    for (row, person), match in zip(source.people, matches, strict=True):
        owner = match or by_id.get(person.id.casefold())
        if owner and not (match and (rename or may_be_renamed(match, person))):
            who, whose = (one.name or one.email for one in (person, owner))
            faults.append(f"row {row.number} gives {who} the id {owner.id}, which is {whose}'s")
    advice = "Give a new student an id that nobody has had. If only names changed, add --rename."
    return [*faults, advice] if faults else []


def _faults(source: ClassList) -> Iterator[str]:
    seen: dict[tuple[str, str], int] = {}
    for row, person in source.people:
        where = f"row {row.number}" + (f" ({person.name})" if person.name else "")
        if not person.id:
            yield f"{where} has no id"
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            yield f"{where} has the id {person.id}, which Excel rounded; format the column as text"
        elif re.search(r'[\x00-\x1f/\\:*?"<>|]|^\.|\.$', person.id):
            yield f"{where} has the id {person.id!r}, which cannot be the name of a folder"
        elif len(person.id) > MAX_ID_LENGTH:
            yield f"{where} has an id longer than {MAX_ID_LENGTH} characters"
        # Ada and ada would share a folder on Windows and macOS.
        for kind, value in [("id", person.id), ("LMS id", person.lms_user_id)]:
            first = seen.setdefault((kind, value.casefold()), row.number)
            if value and first != row.number:
                yield f"{where} repeats the {kind} {value} of row {first}"
                break
