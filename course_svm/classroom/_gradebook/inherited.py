"""Work that was graded before a course had a time zone. It keeps the result that it had then.

Then, a timestamp.txt with no zone was in UTC, a day was always 24 hours, and no doubt held a grade.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from nbgrader.api import Assignment, Gradebook, SubmittedAssignment
from sqlalchemy import select

from course_svm._errors import CourseError
from course_svm.classroom._course import store
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import Receipt, read_clock, read_receipt, read_timestamp

_KEY = ""  # in the store, in place of an assignment; the assignment takes the student's place


@dataclass
class Inherited:
    course: Course
    assignment: str
    work: dict[str, list[str]]  # by student: the time in the gradebook, and the attempt

    @classmethod
    def load(cls, course: Course, gradebook: Gradebook, assignment: str) -> "Inherited":
        """Until `keep` has been called, it is all the work that the gradebook has."""
        if (work := store.read(gradebook, _KEY, assignment).get(assignment)) is None:
            columns = select(SubmittedAssignment.student_id, SubmittedAssignment.timestamp)
            rows = gradebook.db.execute(
                columns.join(Assignment).where(Assignment.name == assignment)
            )
            work = {
                student: [str(time), read_receipt(course.autograded(assignment, student)).attempt]
                for student, time in rows
            }
        return cls(course, assignment, work)

    def keep(self, gradebook: Gradebook) -> None:
        """Call this before grading anyone, or the new work would pass for old."""
        store.commit(gradebook, _KEY, self.assignment, self.work)

    def includes(self, row: SubmittedAssignment, receipt: Receipt) -> bool:
        return self.work.get(row.student_id) == [str(row.timestamp), receipt.attempt]

    def timestamp(self, student: str) -> datetime | None:
        """When the work in submitted/ was handed in, as the gradebook keeps it."""
        folder = self.course.submitted(self.assignment, student)
        then, _ = self.work.get(student, ["", ""])
        was_utc = then == str(read_clock(self.course, folder))
        return read_timestamp(self.course, folder, UTC if was_utc else None)

    def has_moved(self, row: SubmittedAssignment) -> bool:
        """Whether a change of the course's zone gives the same timestamp.txt another time."""
        with suppress(CourseError):  # if it cannot be read now, the zone is not the reason
            clock = read_clock(self.course, self.course.submitted(self.assignment, row.student_id))
            if clock and not clock.tzinfo:
                return row.timestamp != self.timestamp(row.student_id)
        return False
