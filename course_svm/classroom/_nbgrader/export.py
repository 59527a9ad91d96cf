"""`nbgrader export`: its own columns, but a blank where there is no certain grade."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import CsvExportPlugin

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.marks import class_marks
from course_svm.classroom._gradebook.records import read_records
from course_svm.classroom._gradebook.students import enrolled
from course_svm.classroom._lms.tables import to_csv

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class CertainGrades(CsvExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        try:
            rows = list(self._rows(Course.of(self)))
        except CourseError as refusal:
            raise SystemExit(str(refusal)) from None
        # As nbgrader writes it, with no byte order mark: programs read this file.
        Path(self.to or "grades.csv").write_bytes(to_csv(rows).decode("utf-8-sig").encode())

    def _rows(self, course: Course) -> Iterator[list[object]]:
        yield list(COLUMNS)
        with course.gradebook() as gradebook:
            people = [one for one in enrolled(gradebook) if _is_chosen(one.id, self.student)]
            for one in gradebook.assignments:
                if _is_chosen(one.name, self.assignment):
                    grades = _grades(course, gradebook, one)
                    times = {row.student_id: row.timestamp for row in one.submissions}
                    for who in people:
                        person = (who.id, who.last_name, who.first_name, who.email)
                        points = (*grades.get(who.id, [None] * 3), one.max_score)
                        yield [one.name, one.duedate, times.get(who.id), *person, *points]


def _is_chosen(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)


def _grades(course: Course, gradebook: Gradebook, assignment: Assignment) -> dict[str, list[float]]:
    """By student, the score, the penalty and what is left."""
    recorded = read_records(gradebook, assignment.name)
    scores = {  # of work that nbgrader alone has graded
        row.student_id: (row.score, row.late_submission_penalty)
        for row in assignment.submissions
        if row.student_id not in recorded and not row.needs_manual_grade
    }
    for marks in class_marks(course, assignment.name) if recorded else []:
        if marks.final is not None:
            scores[marks.student.id] = (marks.status.score, marks.late.penalty)
    return {who: [raw, lost, max(0.0, raw - lost)] for who, (raw, lost) in scores.items()}
