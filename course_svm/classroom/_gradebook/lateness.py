"""What lateness costs. It is worked out afresh each time, so it follows marks and extensions."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from difflib import get_close_matches
from itertools import chain

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Dict, Float, Integer, TraitError, Unicode
from traitlets.config import Configurable

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import Receipt, read_receipt, read_timestamp
from course_svm.classroom._course.zone import course_time, course_zone, stated_zone
from course_svm.classroom._gradebook.doubts import Doubt
from course_svm.classroom._gradebook.inherited import Inherited
from course_svm.classroom._gradebook.sections import own_dues, section_dues, set_section_due
from course_svm.classroom._gradebook.students import enrolled
from course_svm.locale import phrase, say

DAY = timedelta(days=1)
MAX_EXTENSION_DAYS = 1000
# For no day, one day, and more.
_HANDED_IN = "", phrase("Handed in 1 day late."), phrase("Handed in {days} days late.")
_COUNTED = (
    phrase("Flagged as late by the LMS, and counted as on time."),
    phrase("Flagged as late by the LMS, and counted as 1 day late."),
    phrase("Flagged as late by the LMS, and counted as {days} days late."),
)


@dataclass(frozen=True)
class Schedule:
    due: datetime | None  # for everyone whose section has no time of its own
    sections: dict[str, datetime]
    moved_from: datetime | None = None


def schedule(
    gradebook: Gradebook, assignment: str, due: datetime | None, section: str | None
) -> Schedule:
    """Set the due time, if one is given, of a section or else of the class."""
    record = gradebook.find_assignment(assignment)
    before = record.duedate and record.duedate.replace(tzinfo=UTC)
    common = before
    if due and section is not None:
        set_section_due(gradebook, assignment, section, due)
    elif due:
        common = due.astimezone(UTC)
        record.duedate = common.replace(tzinfo=None)
    gradebook.db.commit()
    sections = section_dues(gradebook.db, assignment)
    return Schedule(common, sections, moved_from=None if common == before else before)


@dataclass(frozen=True)
class Late:
    days: int | None = 0  # every day begun counts; None if it was late by an unknown time
    penalty: float = 0.0
    wording: str = ""  # of a sentence for the student and the instructor
    doubt: Doubt | None = None  # why the penalty cannot be known

    @property
    def note(self) -> str:
        return self.wording.format(days=self.days)

    @property
    def for_student(self) -> str:
        return say(self.wording, days=self.days)


class Lateness(Configurable):
    """The `c.Lateness` settings in nbgrader_config.py."""

    timezone = Unicode().tag(config=True)  # see `course_zone`
    grace_minutes = Float(0, min=0, max=525_600).tag(config=True)
    percent_per_day = Float(0, min=0, max=100).tag(config=True)
    flagged_days = Integer(None, allow_none=True, min=0, max=MAX_EXTENSION_DAYS).tag(config=True)
    extensions = Dict(value_trait=Dict()).tag(config=True)
    standing_extensions = Dict(value_trait=Float(min=0, max=MAX_EXTENSION_DAYS)).tag(config=True)

    @classmethod
    def load(cls, course: Course, students: list[str]) -> "Lateness":
        """Read the settings. A slip in them would cost somebody marks, so it is an error."""
        config = course.config
        for name in set(get_close_matches("Lateness", list(config), cutoff=0.8)) - {"Lateness"}:
            raise CourseError(f"In nbgrader_config.py, c.{name} should be c.Lateness.")
        for name in config.Lateness.keys() - cls.class_trait_names(config=True):
            raise CourseError(f"In nbgrader_config.py, c.Lateness.{name} is not a setting.")
        try:
            policy = cls(config=config)
        except TraitError as error:
            raise CourseError(f"In nbgrader_config.py: {error}") from None
        stated_zone(config)
        named = chain(policy.standing_extensions, *policy.extensions.values())
        for name in (policy.extensions.keys() - course.assignments()) | (set(named) - {*students}):
            raise CourseError(
                f"In nbgrader_config.py, the extensions of c.Lateness name {name!r}, "
                "which is neither an assignment nor a student's id in quotes."
            )
        return policy


class Deadline:
    """The course's policy, applied to one assignment."""

    def __init__(self, course: Course, gradebook: Gradebook, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        students = [person.id for person in enrolled(gradebook)] + course.submitters(assignment)
        self.policy = Lateness.load(course, students)
        self.inherited = Inherited.load(course, gradebook, assignment)
        self._granted = self.policy.extensions.get(assignment, {})
        self._own_dues = own_dues(gradebook.db, assignment)

    def assess(self, row: SubmittedAssignment, score: float) -> Late:
        receipt = read_receipt(self.course.submitted(self.assignment, row.student_id))
        due = self._due(row, receipt)
        if row.timestamp and due:
            time = row.timestamp.replace(tzinfo=UTC)
            if not (days := self._days(time, due)):
                return Late()
            penalty = self._penalty(row, score, days, time - due)
            return Late(days, penalty, _HANDED_IN[min(days, 2)])
        if receipt.late:
            late = self._flagged(row, score, receipt, due)
        elif row.timestamp:
            is_forgotten = self.policy.percent_per_day
            return Late(
                wording=phrase("No due time is set: taken as on time.") if is_forgotten else ""
            )
        else:
            late = Late(doubt=self._untimed(row, receipt, due))
        could_cost = late.doubt and self._penalty(row, score, MAX_EXTENSION_DAYS)
        return late if could_cost else replace(late, doubt=None)

    def _flagged(
        self, row: SubmittedAssignment, score: float, receipt: Receipt, due: datetime | None
    ) -> Late:
        """The LMS says that the work was late, and no time says by how much."""
        days, class_due = self.policy.flagged_days, self._class_due(row)
        doubt: Doubt | None = Doubt.NO_DUE_TIME if row.timestamp else Doubt.FLAGGED
        student = row.student_id
        has_extension = student in self._granted or row.extension or self._standing(student)
        if days is not None and not has_extension:
            doubt = None
        elif days is not None and due and class_due:
            days, doubt = self._days(class_due.astimezone(due.tzinfo) + days * DAY, due), None
        elif self.inherited.includes(row, receipt):
            days = 0 if has_extension else 1
        else:
            doubt = doubt if days is None else Doubt.NO_DUE_TIME  # to count the extension from
            return Late(None, wording=phrase("Flagged as late by the LMS."), doubt=doubt)
        wording = _COUNTED[min(days, 2)]
        return Late(days, self._penalty(row, score, days) if days else 0.0, wording, doubt)

    def _untimed(
        self, row: SubmittedAssignment, receipt: Receipt, due: datetime | None
    ) -> Doubt | None:
        """Work with no time and no flag is on time, unless there is a reason to ask."""
        if receipt.source == "Canvas" or receipt.time:
            return None  # Canvas would have flagged it; or the instructor deleted its time
        if receipt.source == "Moodle" and due:
            return Doubt.NO_TIME
        for folder in self.course.earlier(self.assignment, row.student_id).glob("*/"):
            was_late = read_receipt(folder).late
            with suppress(CourseError):
                if due and (time := read_timestamp(self.course, folder)):
                    was_late = self._days(time.replace(tzinfo=UTC), due) > 0
            if was_late:
                return Doubt.REPLACED_LATE_WORK
        return None

    def _days(self, time: datetime, due: datetime) -> int:
        """Days end at the due time's hour on the clock, also when daylight saving moves it."""
        if time.astimezone(UTC) - due <= timedelta(minutes=self.policy.grace_minutes):
            return 0
        return max(1, math.ceil((time.astimezone(due.tzinfo) - due) / DAY))

    def _due(self, row: SubmittedAssignment, receipt: Receipt) -> datetime | None:
        """The latest that any extension allows. One for an assignment never shortens another."""
        granted, due = self._granted.get(row.student_id), self._class_due(row)
        extra, dues = [self._standing(row.student_id)], []
        if isinstance(granted, str):
            dues.append(course_time(self.course, granted))
        elif granted is None:
            extra.append(row.extension)
        elif isinstance(granted, int | float) and 0 <= granted <= MAX_EXTENSION_DAYS:
            extra.append(granted * DAY)
        else:
            raise CourseError(
                f"In nbgrader_config.py, the extension of {row.student_id} must be "
                f"a number of days or a time in quotes, not {granted!r}."
            )
        if not (dues := dues or ([due] if due else [])):
            return None
        zone: tzinfo = UTC if self.inherited.includes(row, receipt) else course_zone(self.course)
        if due:
            dues += [due.astimezone(zone) + days for days in extra if days]
        if receipt.extended_to:
            dues.append(datetime.fromisoformat(receipt.extended_to))
        return max(dues, key=datetime.timestamp).astimezone(zone)

    def _class_due(self, row: SubmittedAssignment) -> datetime | None:
        """When the student's section has to hand in, or else the class."""
        common = row.assignment.duedate and row.assignment.duedate.replace(tzinfo=UTC)
        return self._own_dues.get(row.student_id, common)

    def _standing(self, student: str) -> timedelta:
        return self.policy.standing_extensions.get(student, 0) * DAY

    def _penalty(
        self, row: SubmittedAssignment, score: float, days: int, delay: timedelta | None = None
    ) -> float:
        """Ours, or else what nbgrader's late-submission plugin takes, asked with today's score."""
        if percent := self.policy.percent_per_day:
            penalty = row.assignment.max_score * days * percent / 100
        else:
            config, seconds = self.course.config, (delay or days * DAY).total_seconds()
            plugin = AssignLatePenalties(config=config).plugin_class(config=config)
            penalty = plugin.late_submission_penalty(row.student_id, score, seconds) or 0.0
        return max(0.0, min(penalty, score))
