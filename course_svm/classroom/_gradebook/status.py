"""Where each student stands. A score is given only while it describes the files now submitted."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    MissingEntry,
    Notebook,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy.orm import Query

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import master_fingerprint
from course_svm.classroom._course.files import Files, checksums, read_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._course.store import digest
from course_svm.classroom._gradebook.inherited import Inherited
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.records import Record, read_records
from course_svm.classroom._gradebook.students import enrolled, in_section

MOST_NAMED = 5  # of the cells that await a student's marks


class State(StrEnum):
    GRADED = "graded"
    AWAITING_MARKS = "awaiting marks"
    NEEDS_ATTENTION = "needs attention"
    NOT_GRADED = "not yet graded"
    MISSING = "missing"


@dataclass(frozen=True)
class Status:
    assignment: str
    student: str
    state: State
    max_score: float
    reason: str = ""
    notes: tuple[Note, ...] = ()
    score: float | None = None  # before any penalty for lateness
    score_so_far: float | None = None  # also while marks are awaited
    submitted_at: datetime | None = None  # UTC
    hold: Note | None = None  # the reason as data, where the grader gave it

    @property
    def is_on_paper(self) -> bool:
        """Whether there is nothing but photographs or a PDF."""
        return any(note.kind is Kind.ON_PAPER for note in self.notes)

    @property
    def repairs(self) -> tuple[str, ...]:
        return tuple(note.sentence() for note in self.notes)


@dataclass(frozen=True)
class Snapshot:
    """A submission's files as they were at one moment, or why they cannot be had."""

    fingerprint: str
    files: Files
    problem: str = ""


class Inbox:
    """The work submitted for one assignment."""

    def __init__(self, course: Course, assignment: str) -> None:
        course.require(assignment)
        self.course, self.assignment = course, assignment
        self.settings = Grading(course.config)
        master, limits = master_fingerprint(course, assignment), self.settings.values()
        self._basis = digest(master, limits)
        # Earlier releases counted c.Grading.confine among the limits.
        self._bases = {self._basis, digest(master, limits | {"confine": self.settings.confine})}
        with course.gradebook() as gradebook:
            self.inherited = Inherited.load(course, gradebook, assignment)

    def read(self, student: str, basis: str = "") -> Snapshot:
        basis = basis or self._basis
        folder, ignore = (
            self.course.submitted(self.assignment, student),
            self.course.directory.ignore,
        )
        try:
            files = read_folder(folder, ignore, self.settings.submission_mb)
        except (CourseError, OSError) as error:
            return Snapshot(digest(basis, str(error)), {}, str(error))
        return Snapshot(digest(basis, checksums(files)), files)

    def is_current(self, student: str, record: Record, row: SubmittedAssignment | None) -> bool:
        """Whether the record is of these files, and what it led to is all still there."""
        is_whole = row is not None and self.course.autograded(self.assignment, student).is_dir()
        is_whole = is_whole and not self.inherited.has_moved(row)
        is_usable = is_whole or record.hold is not None
        now = (self.read(student, basis).fingerprint for basis in self._bases)
        return is_usable and record.fingerprint in now


def by_cell(
    gradebook: Gradebook, assignment: str, kind: type[Grade | Comment], *columns: Any
) -> Query[Any]:
    """For the whole class in one query: the student, the notebook, the cell, and these columns."""
    return (
        gradebook.db.query(SubmittedAssignment.student_id, Notebook.name, BaseCell.name, *columns)
        .select_from(kind)
        .join(kind.cell)
        .join(kind.notebook)
        .join(SubmittedNotebook.assignment)
        .join(SubmittedNotebook.notebook)
        .join(Notebook.assignment)
        .filter(Assignment.name == assignment)
    )


def statuses(course: Course, assignment: str, section: str | None = None) -> list[Status]:
    """The standing of everyone who is enrolled or has handed something in, or of one section."""
    inbox, submitters = Inbox(course, assignment), set(course.submitters(assignment))
    misfiled = course.misfiled(assignment)
    with course.gradebook() as gradebook:
        records = read_records(gradebook, assignment)
        try:
            entry = gradebook.find_assignment(assignment)
            maximum, rows = entry.max_score, {row.student_id: row for row in entry.submissions}
        except MissingEntry:
            maximum, rows = 0.0, {}
        to_mark = defaultdict(list)
        unmarked = by_cell(gradebook, assignment, Grade).filter(Grade.needs_manual_grade)
        for student, _, cell in unmarked:
            to_mark[student].append(cell)
        above = defaultdict(list)
        scores = by_cell(gradebook, assignment, Grade, Grade.score, Grade.max_score)
        for student, _, cell, got, most in scores.filter(Grade.score > Grade.max_score + 1e-3):
            above[student].append(f"{cell} has {got:g} of {most:g}")

        def status(student: str) -> Status:
            who, record, row = (assignment, student), records.get(student), rows.get(student)
            if path := misfiled.get(student):
                why = f"The work is in {path.as_posix()}. Move it into {student}/{assignment}/."
                return Status(*who, State.NEEDS_ATTENTION, maximum, why)
            if student not in submitters:
                return Status(*who, State.MISSING, maximum)
            if record is None or not inbox.is_current(student, record, row):
                why = "The work, the master or a limit has changed since it was graded."
                return Status(*who, State.NOT_GRADED, maximum, why if record else "")
            if record.hold:
                why = record.hold.sentence()
                return Status(*who, State.NEEDS_ATTENTION, maximum, why, hold=record.hold)
            assert row is not None
            score, notes = row.score, tuple(record.notes)
            over = f"Above the maximum: {', '.join(above[student])}." if student in above else ""
            if student not in to_mark:
                return Status(*who, State.GRADED, maximum, over, notes, score, score, row.timestamp)
            cells = sorted(to_mark[student])
            named = ", ".join(cells) if len(cells) <= MOST_NAMED else f"{len(cells)} parts"
            why = f"To mark: {named}. {over}".strip()
            state = State.AWAITING_MARKS
            return Status(*who, state, maximum, why, notes, None, score, row.timestamp)

        everyone = {person.id for person in enrolled(gradebook)} | submitters | set(misfiled)
        chosen = everyone if section is None else in_section(gradebook, section)
        return [status(student) for student in sorted(chosen)]
