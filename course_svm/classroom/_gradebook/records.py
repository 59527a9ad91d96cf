"""What is remembered about the last grading of a submission."""

from dataclasses import dataclass, field, fields
from typing import Any

from nbgrader.api import Gradebook

from course_svm.classroom._course import store
from course_svm.classroom._gradebook import first_release
from course_svm.classroom._gradebook.notes import Note


@dataclass
class Record:
    """Cells are named `notebook/grade_id`."""

    fingerprint: str = ""  # of the master, the limits and the submitted files
    hold: Note | None = None  # why it needs attention
    retry: bool = False  # the cause may lie with the machine, so the next run tries again
    notes: list[Note] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # digest of what each mark is for
    held_marks: dict[str, dict[str, Any]] = field(default_factory=dict)  # while it needs attention
    pages: int | None = None  # of photographs and PDFs; the first two releases did not read them


def read_records(
    gradebook: Gradebook, assignment: str, only: str | None = None
) -> dict[str, Record]:
    """The assignment's records, by student."""
    stored = store.read(gradebook, assignment, only)
    return {student: _parse(one) for student, one in stored.items() if student != store.MASTER}


def commit_record(gradebook: Gradebook, assignment: str, student: str, record: Record) -> None:
    """Store the record together with every pending change to the gradebook."""
    write_record(gradebook, assignment, student, record)
    gradebook.db.commit()


def write_record(gradebook: Gradebook, assignment: str, student: str, record: Record) -> None:
    hold, notes = record.hold and record.hold.to_json(), [one.to_json() for one in record.notes]
    store.write(gradebook, assignment, student, vars(record) | {"hold": hold, "notes": notes})


def _parse(stored: dict[str, Any]) -> Record:
    record = Record(**{one.name: stored[one.name] for one in fields(Record) if one.name in stored})
    if "notes" in stored:
        record.hold = stored["hold"] and Note.from_json(stored["hold"])
        record.notes = list(map(Note.from_json, stored["notes"]))
    else:
        record.hold, record.notes = first_release.notes(stored)
    return record
