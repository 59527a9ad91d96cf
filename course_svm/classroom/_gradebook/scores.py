"""Write one submission's result to the gradebook, in a single transaction."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from nbgrader.api import BaseCell, Grade, Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.utils import is_grade
from sqlalchemy import select

from course_svm._errors import CourseError
from course_svm._wording import Say, in_english
from course_svm.classroom._assignment.cells import grade_id, is_untouched, label
from course_svm.classroom._assignment.weights import is_free
from course_svm.classroom._course import store
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.lateness import Deadline
from course_svm.classroom._gradebook.markbook import note_withdrawal
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.outcomes import auto_score
from course_svm.classroom._gradebook.records import Record, commit_record, read_records
from course_svm.classroom._gradebook.work import ON_PAPER, Rebuilt
from course_svm.locale import say

HELD = ("auto_score", "manual_score", "extra_credit", "needs_manual_grade")


def save_scores(
    gradebook: Gradebook,
    assignment: str,
    student: str,
    notebooks: list[Rebuilt],
    submitted_at: datetime | None,
    record: Record,
    assess: Callable[[SubmittedAssignment, float], float],
) -> None:
    """Store the scores. A manual mark stays for as long as the work that it was given for does."""
    old = read_records(gradebook, assignment, student).get(student, Record())
    submission = _submission(gradebook, assignment, student)
    is_resubmitted = submission.timestamp != submitted_at
    submission.timestamp = submitted_at
    rows = {row.name: row for row in submission.notebooks}
    dropped = store.of_master(gradebook, assignment).get("dropped", [])
    for rebuilt in notebooks:
        row = rows[rebuilt.name]
        # A grade knows its own name, but would ask the database for it each time.
        named = select(BaseCell.id, BaseCell.name).where(BaseCell.notebook_id == row.notebook_id)
        names = {cell.id: cell.name for cell in gradebook.db.execute(named)}
        grades = {names[grade.cell_id]: grade for grade in row.grades}
        comments = {names[comment.cell_id]: comment for comment in row.comments}
        record.answers |= rebuilt.answers()
        for index, cell in enumerate(rebuilt.notebook.cells):
            key = f"{rebuilt.name}/{grade_id(cell)}"
            grade, comment = grades.get(grade_id(cell)), comments.get(grade_id(cell))
            if grade:
                _restore(grade, old.held_marks.get(key, {}))
            if grade and ON_PAPER in cell.metadata:
                # Earlier releases tied such a mark to the notebook alone.
                was_marked = grade.manual_score is not None and not is_resubmitted
                if not (was_marked and old.answers.get(key) == record.answers[key]):
                    record.answers[key] = store.digest(record.answers[key], rebuilt.unread())
            is_same = old.answers.get(key) == record.answers.get(key)
            # The first release kept no digest of an answer that earns no points itself.
            has_changed = not is_same and (key in old.answers or is_resubmitted)
            if has_changed:
                score, words = grade and grade.manual_score, comment and comment.manual_comment
                note_withdrawal(gradebook, (assignment, key, student), score, words or "")
            if comment:
                is_elsewhere = rebuilt.documents or (
                    is_grade(cell) and (rebuilt.overflow(index) or rebuilt.loose_writing())
                )
                is_blank = is_untouched(cell) and not is_elsewhere
                comment.auto_comment = say("No response.") if is_blank else None
            if grade:
                record.notes += _score(grade, rebuilt, index, is_same, key in dropped)
            # An old comment is left only where a marker will come by, and may choose to keep it.
            if has_changed and comment and not (grade and grade.needs_manual_grade):
                comment.manual_comment = None
    gradebook.db.flush()
    gradebook.db.expire_all()
    store_penalty(submission, assess(submission, submission.score))
    commit_record(gradebook, assignment, student, record)


def _score(
    grade: Grade, rebuilt: Rebuilt, index: int, is_same: bool, is_dropped: bool
) -> list[Note]:
    """Score one cell, and say why if it needs a marker whom nbgrader would not have asked."""
    cell, notes = rebuilt.notebook.cells[index], []
    was_asked = is_same and grade.needs_manual_grade and grade.auto_score is not None
    is_blank = is_untouched(cell) and ON_PAPER not in cell.metadata
    is_looked_for = is_blank and (was_asked or not is_same)
    if not is_same and (grade.manual_score, grade.extra_credit) != (None, None):
        mark = (grade.manual_score or 0) + (grade.extra_credit or 0)
        notes.append(Note(Kind.CHANGED_SINCE_MARK, label(cell), mark=f"{mark:g}"))
        grade.manual_score = grade.extra_credit = None
    elif is_looked_for and rebuilt.overflow(index):
        notes.append(Note(Kind.IN_OWN_CELL, label(cell)))
    elif is_looked_for and rebuilt.loose_writing():
        places = {
            "places": _places(rebuilt, in_english),
            "places_translated": _places(rebuilt, say),
        }
        notes.append(Note(Kind.ELSEWHERE, label(cell), **places))
    points = float(cell.metadata.nbgrader.get("points") or 0)
    if is_dropped or is_free(cell):
        grade.auto_score, grade.needs_manual_grade = points, False
        return [] if is_dropped else [Note(Kind.FULL_CREDIT, label(cell))]
    grade.auto_score = auto_score(cell)
    if grade_id(cell) in rebuilt.unasked and (grade.auto_score or 0) < points:
        grade.auto_score = None  # only a person may say that it costs points
        notes = [Note(Kind.NEVER_GIVEN, label(cell))]
    is_open = grade.auto_score is None or was_asked or bool(notes)
    grade.needs_manual_grade = is_open and grade.manual_score is None
    return notes


def _places(rebuilt: Rebuilt, say: Say) -> str:
    return say(" or ").join(list(rebuilt.loose_writing(say))[:3])


def _restore(grade: Grade, held: dict[str, Any]) -> None:
    for column, value in held.items():
        setattr(grade, column, value)


def adopt_marks(gradebook: Gradebook, assignment: str, student: str, marked: list[Rebuilt]) -> None:
    """Note what work the marks were for, in a submission that only plain nbgrader has graded."""
    with suppress(MissingEntry):
        by_hand = {
            f"{notebook.name}/{grade.name}"
            for notebook in gradebook.find_submission(assignment, student).notebooks
            for grade in notebook.grades
            if (grade.manual_score, grade.extra_credit) != (None, None)
        }
        answers = {k: v for one in marked for k, v in one.answers().items() if k in by_hand}
        commit_record(gradebook, assignment, student, Record(answers=answers))


def save_problem(gradebook: Gradebook, assignment: str, student: str, record: Record) -> None:
    """Take any earlier score out of the gradebook, and hold its manual marks for the next try."""
    old = read_records(gradebook, assignment, student).get(student, Record())
    record.answers, record.held_marks = old.answers, old.held_marks
    try:
        notebooks = gradebook.find_submission(assignment, student).notebooks
    except MissingEntry:
        notebooks = []
    for notebook in notebooks:
        notebook.late_submission_penalty = None
        for grade in notebook.grades:
            mark = {column: getattr(grade, column) for column in HELD}
            record.held_marks.setdefault(f"{notebook.name}/{grade.name}", mark)
            grade.auto_score = grade.manual_score = grade.extra_credit = None
            grade.needs_manual_grade = True
    commit_record(gradebook, assignment, student, record)


def _submission(gradebook: Gradebook, assignment: str, student: str) -> SubmittedAssignment:
    """The student's rows. New ones are committed at once, empty, and count for nothing yet."""
    try:
        return gradebook.find_submission(assignment, student)
    except MissingEntry:
        gradebook.update_or_create_student(student)
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-built rows
            return gradebook.add_submission(assignment, student)


def follow_lateness(course: Course, assignment: str) -> None:
    """Bring the penalties that Formgrader shows up to date with due times and marks."""
    # A slip in the settings is for `grade` and `export` to report.
    with course.lock(), course.gradebook() as gradebook, suppress(CourseError):
        deadline = Deadline(course, gradebook, assignment)
        for row in gradebook.assignment_submissions(assignment):
            store_penalty(row, deadline.assess(row, row.score).penalty)
        gradebook.db.commit()


def store_penalty(submission: SubmittedAssignment, penalty: float) -> None:
    """Put the late penalty where nbgrader's own pages look for it, notebook by notebook."""
    for notebook in submission.notebooks:
        share = min(penalty, notebook.score)
        notebook.late_submission_penalty = share or None
        penalty -= share
