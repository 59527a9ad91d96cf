"""Why work that has a score has no grade yet. Only the instructor can settle these."""

from enum import Enum

_WRITE_TIME = "Write the time in submitted/{student}/{assignment}/timestamp.txt and grade again"
_INSIST = "collect it again with --replace --student {student}, and grade again."


class Doubt(Enum):
    FLAGGED = (
        "The LMS flagged it as late, but not by how much.",
        f"{_WRITE_TIME}, or set c.Lateness.flagged_days = 1 in nbgrader_config.py to count all "
        "such work as one day late.",
    )
    NO_DUE_TIME = (
        "The LMS flagged it as late, but it has no due time here.",
        "Set one with `course-svm release {assignment} --due TIME`.",
    )
    NO_TIME = (
        "Moodle's zip does not say whether it was late.",
        "Collect it again with --worksheet, and grade again.",
    )
    REPLACED_LATE_WORK = (
        "This copy has no time, and one in earlier/ was late.",
        f"{_WRITE_TIME}.",
    )
    DRAFT = (
        "This is a draft, which the student never submitted.",
        "To make it count, collect it again with --worksheet FILE --replace --student {student}, "
        "and grade again.",
    )
    UNORDERED = (
        "Nothing tells whether this attempt is newer than the one that it replaced.",
        f"To make either count, {_INSIST}",
    )

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy

    def sentence(self, assignment: str, student: str) -> str:
        return f"{self.cause} {self.remedy.format(assignment=assignment, student=student)}"
