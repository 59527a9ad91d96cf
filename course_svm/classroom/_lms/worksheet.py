"""Moodle's grading worksheet: one assignment's participant numbers, times, drafts and locks."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import mode

from course_svm._errors import CourseError
from course_svm.classroom._course.times import in_zone, parse_time
from course_svm.classroom._gradebook.students import Person
from course_svm.classroom._lms.attempts import Attempt, Zone
from course_svm.classroom._lms.identity import identify
from course_svm.classroom._lms.roster import ClassList, read_class_list
from course_svm.classroom._lms.systems import LANGUAGES
from course_svm.classroom._lms.tables import Row, parse_number, simplified

_TIME = "Last modified (submission)"
_LATE = re.compile(r"(?i)\blate\b|迟|遲")
_DRAFT = re.compile(r"(?i)\bdraft\b|草稿")
_SUBMITTED = re.compile(r"(?i)^submitted\b|^已提交|^已繳交")
_EXTENSION = re.compile(r"(?i)(?:extension granted until|延期到)[:：](?P<time>.+?)(?: - |$)")


class Worksheet:
    def __init__(self, path: Path, enrolled: list[Person], encoding: str | None) -> None:
        self.source = read_class_list(path, enrolled, encoding)
        table = self.source.table
        self._status, self._time = table.column("Status"), table.column(_TIME)
        if not self.source.lms.time_is_in_worksheet or self._time is None:
            raise CourseError(
                f'{path.name} lacks one of the columns "Identifier", "Grade" and "{_TIME}" of '
                f"Moodle's grading worksheet. {LANGUAGES}"
            )
        # Moodle adds this column once somebody has a due date of their own.
        self._due = table.column("Due date")
        self._usual_due = mode(row[self._due] for row in table.body)
        self.students: list[Person] = []  # with the names and numbers that the download uses
        self._rows: dict[str, Row] = {}
        matches = identify([person for _, person in self.source.people], enrolled)
        for (row, person), student in zip(self.source.people, matches, strict=True):
            if student:
                self.students.append(replace(person, id=student.id))
                self._rows[student.id] = row

    def describe(self, attempt: Attempt, zone: Zone) -> None:
        """Add to the attempt what the worksheet knows of it."""
        row = self._rows[attempt.student]
        attempt.late = bool(_LATE.search(row[self._status]))
        attempt.draft = is_draft(self.source, row)
        extension = _EXTENSION.search(row[self._status])
        own_due = "" if row[self._due] == self._usual_due else row[self._due]
        try:
            attempt.time = _moodle_time(row[self._time], zone)
            attempt.extended_to = _moodle_time(extension["time"] if extension else own_due, zone)
        except CourseError as error:
            raise CourseError(f"{self.source.table.name}, row {row.number}: {error}") from None


def is_submitted(sheet: ClassList, row: Row) -> bool:
    return bool(_SUBMITTED.search(_status(sheet, row)))


def is_draft(sheet: ClassList, row: Row) -> bool:
    return bool(_DRAFT.search(_status(sheet, row)))


def scale(sheet: ClassList, row: Row) -> list[str] | None:
    """The only grades that Moodle takes, if the assignment is not marked in points."""
    column = sheet.table.column("Scale")
    if not sheet.lms.time_is_in_worksheet or column is None or not row[column]:
        return None
    return [step.strip() for step in row.cells[column].splitlines()]


def why_skipped(sheet: ClassList, row: Row, grade: str) -> str | None:
    """Why Moodle's importer would pass over this grade, which it does without a word."""
    table, steps = sheet.table, scale(sheet, row)
    if not sheet.lms.time_is_in_worksheet:
        return None
    if simplified(row[table.column("Grade can be changed")]) in ("no", "否"):
        return "Its grade is locked in Moodle. Unlock it, and download the worksheet again."
    if steps is not None:
        return None if grade in steps else f"Moodle takes only its scale: {', '.join(steps)}."
    most = parse_number(row[table.column("Maximum Grade")])
    if most is not None and float(grade) > most:
        return f"Moodle takes no grade above {most:g}. Enter this one there yourself."
    return None


def _status(sheet: ClassList, row: Row) -> str:
    return row[sheet.table.column("Status")] if sheet.lms.time_is_in_worksheet else ""


def _moodle_time(text: str, zone: Zone) -> datetime | None:
    """In Chinese it is written "2027年03月8日 星期一 16:59", or with "下午 4:59"."""
    text = re.sub(r"[(（]?(?:星期|周|週)[一二三四五六日天][)）]?|，", " ", text)
    text = re.sub(r"上午 ?([\d:]+)", r" \1 AM", re.sub(r"下午 ?([\d:]+)", r" \1 PM", text))
    if not text.strip("-"):
        return None
    time = parse_time(text, exact=True)
    return time if time.tzinfo else in_zone(time, zone(), or_first=True)
