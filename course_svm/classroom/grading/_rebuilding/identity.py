"""Make sure that personal work is graded on the problem that its author was shown."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from course_svm._errors import CourseError
from course_svm.checks._packed.problem_table import tidy_id
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._assignment.personal import ID, deal_in, id_in, ids_typed
from course_svm.classroom._course.files import read_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.students import Person
from course_svm.classroom._gradebook.work import Rebuilt

_QUOTED = 60  # characters of an id


def refuse_unknown_problem(rebuilt: Rebuilt) -> None:
    """Raise if there is doubt which problem the student saw."""
    if rebuilt.submitted is None:
        return
    ours, theirs = deal_in(rebuilt.template.release.cells), deal_in(rebuilt.submitted.cells)
    if theirs and not (ours and ours.draw == theirs.draw):
        raise NeedsAttention(Note(Kind.OTHER_DRAW))
    if not ours:
        return
    cells = rebuilt.notebook.cells
    if not (typed := id_in(cells)):
        raise NeedsAttention(Note(Kind.NO_ID))
    shown_to = map(tidy_id, rebuilt.submitted.metadata.get("shown_to", []))
    if others := {ids_typed(cells)[-1], *shown_to} - {typed, ""}:
        note = Note(Kind.TWO_IDS, typed=typed[:_QUOTED], other=min(others)[:_QUOTED])
        raise NeedsAttention(note)


class Owners:
    """Whose id a notebook holds, and whose problem that id gives."""

    def __init__(self, course: Course, assignment: Assignment, people: list[Person]) -> None:
        self._course, self._assignment, self._people = course, assignment.name, people
        self._deal = deal_in([cell for one in assignment.templates for cell in one.release.cells])

    def check(self, rebuilt: Rebuilt, student: str, any_id: bool) -> None:
        """Note an id that is not this student's. Raise if it gives them a classmate's problem."""
        typed = id_in(rebuilt.notebook.cells)
        if not typed or not deal_in(rebuilt.template.release.cells):
            return
        if not any_id and (doubt := self._doubt(student, typed)):
            raise NeedsAttention(doubt, retry=True)
        if typed != tidy_id(student) and student not in self._owners(typed):
            rebuilt.notes.append(Note(Kind.MISTYPED_ID, typed=typed[:_QUOTED], student=student))

    def is_in_doubt(self, student: str) -> bool:
        """Work that was graded alone may meet a classmate's that came later."""
        ids = self._typed.get(student, ()) if self._deal else ()
        return any(self._doubt(student, typed) for typed in ids)

    def _doubt(self, student: str, typed: str) -> Note | None:
        if typed == tidy_id(student):
            return None
        owners = self._owners(typed)
        if owners and student not in owners:
            return Note(Kind.CLASSMATES_ID, owner=min(owners), student=student)
        if owners:  # two email addresses may begin alike
            others = {one for one in owners - {student} if typed in self._typed.get(one, ())}
        else:
            others = {one for k in self._problems(typed) for one in self._by_problem[k]} - {student}
        details = {"typed": typed[:_QUOTED], "student": student}
        return Note(Kind.SHARED_PROBLEM, other=min(others), **details) if others else None

    def _owners(self, typed: str) -> set[str]:
        return self._by_name.get(typed, set())

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for person in self._people:
            for name in _names(person):
                found[name].add(person.id)
        return found

    @cached_property
    def _typed(self) -> dict[str, set[str]]:
        """By student, the ids in whatever they handed in."""
        found: dict[str, set[str]] = defaultdict(set)
        for student in self._course.submitters(self._assignment):
            folder = self._course.submitted(self._assignment, student)
            with suppress(CourseError, OSError):  # then the work is held in any case
                files = read_folder(folder, [], Grading(self._course.config).submission_mb)
                for name in (name for name in files if ID.encode() in files[name]):
                    with suppress(CourseError):
                        found[student].update(ids_typed(parse_notebook(name, files[name]).cells))
        return {student: ids - {""} for student, ids in found.items()}

    @cached_property
    def _by_problem(self) -> dict[tuple[int, str], set[str]]:
        """Who has each problem: by the id that they typed, or else by their own."""
        found = defaultdict(set)
        for student in {person.id for person in self._people}:
            for typed in self._typed.get(student) or [student]:
                for problem in self._problems(typed):
                    found[problem].add(student)
        return found

    def _problems(self, typed: str) -> list[tuple[int, str]]:
        assert self._deal
        return list(enumerate(self._deal.problems_of(typed)))


def _names(person: Person) -> set[str]:
    """All that a student may take to be their id."""
    names = (person.id, person.lms_user_id, person.email, person.email.partition("@")[0])
    return set(map(tidy_id, names))
