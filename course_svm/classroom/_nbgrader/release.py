"""Formgrader's Release button, and `nbgrader release_assignment`, with any exchange."""

from nbgrader.exchange import abc

from course_svm._errors import CourseError
from course_svm.classroom._assignment.gate import released_files
from course_svm.classroom._assignment.generate import note_release
from course_svm.classroom._course.folder import Course
from course_svm.classroom._lms.exchange import InFront
from course_svm.classroom.grading._rehearsal import rehearse_master, rehearse_release


class RehearseFirst(InFront, abc.ExchangeReleaseAssignment):
    """nbgrader hands out whatever was last generated. Test it and its master first."""

    step = "release_assignment"

    def copy_files(self) -> None:
        course, assignment = Course.of(self), self.coursedir.assignment_id
        try:
            rehearse_master(course, assignment)
            released_files(course, assignment)
            rehearse_release(course, assignment, course.release(assignment))
        except CourseError as refusal:
            self.fail(f"{refusal}\nIf you have edited the master since, generate it again.")
        super().copy_files()
        note_release(course, assignment)
