"""Where each student stands on an assignment. Feedback, report and export all start here."""

from dataclasses import dataclass, field

from nbgrader.api import Comment, Grade

from course_svm.classroom._assignment.questions import CellKey
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import read_receipt
from course_svm.classroom._gradebook.doubts import Doubt
from course_svm.classroom._gradebook.lateness import Deadline, Late
from course_svm.classroom._gradebook.status import State, Status, by_cell, statuses
from course_svm.classroom._gradebook.students import Person, enrolled


@dataclass
class Marks:
    student: Person
    status: Status
    late: Late = Late()
    scores: dict[CellKey, float | None] = field(default_factory=dict)  # None awaits a mark
    comments: dict[CellKey, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)  # each of them holds the grade back
    old_doubts: list[Doubt] = field(default_factory=list)  # about a grade that stands: `Inherited`
    is_accepted: bool = False  # it counts even if the LMS turns out to call it a draft

    @property
    def was_run(self) -> bool:
        return self.status.state in (State.GRADED, State.AWAITING_MARKS)

    @property
    def final(self) -> float | None:
        """The grade, or None until every part of it is certain."""
        if self.status.score is None or self.doubts:
            return None
        return self.status.score - self.late.penalty


def class_marks(course: Course, assignment: str, section: str | None = None) -> list[Marks]:
    course.require(assignment)
    standing = statuses(course, assignment, section)
    with course.gradebook() as gradebook:
        people = {person.id: person for person in enrolled(gradebook)}
        deadline = Deadline(course, gradebook, assignment)
        everyone = [Marks(people.get(s.student, Person(s.student)), s) for s in standing]
        run = {marks.student.id: marks for marks in everyone if marks.was_run}
        submissions = {row.student_id: row for row in gradebook.assignment_submissions(assignment)}
        for student, marks in run.items():
            submission = submissions[student]
            receipt = read_receipt(course.submitted(assignment, student))
            marks.late = deadline.assess(submission, marks.status.score_so_far or 0.0)
            is_old = deadline.inherited.includes(submission, receipt)
            doubts = marks.old_doubts if is_old else marks.doubts
            doubts += [marks.late.doubt] if marks.late.doubt else []
            marks.is_accepted = is_old or receipt.chosen
            if not receipt.chosen:
                doubts += [Doubt.DRAFT] * receipt.draft + [Doubt.UNORDERED] * receipt.unordered
        grades = by_cell(gradebook, assignment, Grade, Grade.score, Grade.needs_manual_grade)
        for student, notebook, cell, score, awaits_mark in grades:
            if student in run:
                run[student].scores[notebook, cell] = None if awaits_mark else score
        comments = by_cell(gradebook, assignment, Comment, Comment.manual_comment)
        for student, notebook, cell, comment in comments:
            if comment and student in run:
                run[student].comments[notebook, cell] = comment
    return everyone
