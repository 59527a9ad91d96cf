"""Formgrader's Collect button, and `nbgrader collect --update`, with any exchange."""

from nbgrader.exchange import abc

from course_svm.classroom._course.folder import Course
from course_svm.classroom._lms.exchange import InFront, keeping_earlier


class KeepEarlier(InFront, abc.ExchangeCollect):
    """nbgrader deletes the attempt that it replaces. Keep it in earlier/, as `collect` does."""

    step = "collect"

    def copy_files(self) -> None:
        with keeping_earlier(Course.of(self), self.coursedir.assignment_id):
            super().copy_files()
