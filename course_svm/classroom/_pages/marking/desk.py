"""Everything that the marking page asks for, and the one way in for what it sends back."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from filelock import Timeout
from markupsafe import Markup
from pydantic import TypeAdapter

from course_svm._errors import CourseError
from course_svm._wording import Say, TranslatableError, in_english
from course_svm.classroom._assignment.cells import read_notebook
from course_svm.classroom._assignment.personal import shown
from course_svm.classroom._assignment.printed import printed_outline
from course_svm.classroom._assignment.questions import Part, Question, read_outline
from course_svm.classroom._assignment.rubric import Scheme, read_schemes
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.store import digest
from course_svm.classroom._gradebook import second_release
from course_svm.classroom._gradebook.markbook import (
    Answer,
    Change,
    ItemChange,
    MarkBook,
    Saving,
    follow_master,
    marked_since,
    read_versions,
)
from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom._gradebook.students import Person, enrolled, in_section
from course_svm.classroom._pages.marking.script import Script
from course_svm.classroom._pages.markup import code, markdown, prose, render_page
from course_svm.locale import language, phrase, say

LOCK_PATIENCE = 5  # seconds that a save waits for another command
_FEW = 200  # up to this many students are read by name, and more all together


@dataclass(frozen=True)
class Batch:
    """What a page sends to its server, and what a packet saves as a file."""

    assignment: str
    items: list[ItemChange]
    marks: list[Change]


_BATCH = TypeAdapter(Batch)


@dataclass(frozen=True)
class Task:
    """A written answer, or a test whose score can be overridden."""

    question: Question
    part: Part
    is_by_hand: bool  # a test is, once somebody has done it on paper

    @property
    def title(self) -> str:
        """For the instructor's terminal."""
        return self.worded(in_english)

    def worded(self, say: Say) -> str:
        parts = [part.key for part in self.question.graded]
        if self.part.is_test and self.is_by_hand and len(parts) > 1:
            title, number = self.question.title, parts.index(self.part.key) + 1
            return say("{title} ({number} of {all})", title=title, number=number, all=len(parts))
        return self.question.title_of(self.part, say)

    @property
    def of(self) -> str:
        """The same for all the parts of one question."""
        return "/".join(self.question.id)


@dataclass(frozen=True)
class Waiting:
    """The answers that have no score yet."""

    book: MarkBook
    unmarked: list[Answer]
    flagged: list[Answer]
    conflicts: list[Answer]


class Desk:
    """The work on one assignment that was graded when the desk was made."""

    def __init__(self, course: Course, assignment: str, section: str | None = None) -> None:
        self.course, self.assignment = course, assignment
        with course.lock():
            standing = statuses(course, assignment)
            run = (State.GRADED, State.AWAITING_MARKS)
            self._graded = {one.student: one for one in standing if one.state in run}
            if not self._graded:
                raise CourseError(
                    f"No work on {assignment} is graded as it now stands. "
                    f"Run `course-svm grade {assignment}` first."
                )
            self._outline = read_outline(course, assignment)
            self._schemes = read_schemes(course, assignment)
            with course.gradebook() as gradebook:
                self._id = gradebook.find_assignment(assignment).id
                people = {person.id: person for person in enrolled(gradebook)}
                chosen = (
                    {s.student for s in standing}
                    if section is None
                    else in_section(gradebook, section)
                )
                self.rescored = follow_master(gradebook, assignment, self._schemes)
                gradebook.db.commit()
                rubrics = read_versions(gradebook, assignment)
            self._printed = printed_outline(course, assignment, self._outline)
        self.people = {id: people.get(id, Person(id)) for id in self._graded if id in chosen}
        self.left_out = [
            one
            for one in standing
            if one.student in chosen and one.state in (State.NOT_GRADED, State.NEEDS_ATTENTION)
        ]
        if not self.people:
            raise CourseError(f"Nobody in section {section} has graded work on {assignment}.")
        tasks = [
            Task(one, part, is_by_hand=bool(rubrics["/".join(part.key)]) or not part.is_test)
            for one in self._outline.questions
            for part in one.graded
        ]
        tasks.sort(key=lambda task: not task.is_by_hand)
        self.tasks = {"/".join(task.part.key): task for task in tasks}
        if not self.tasks:
            raise CourseError(f"Nothing in {assignment} earns points, so there is nothing to mark.")
        self._problem = lru_cache(_FEW * 2)(partial(shown, course, assignment))
        self._release = {
            name: read_notebook(course.release(assignment) / f"{name}.ipynb").cells
            for name in self._outline.notebooks
        }

    def waiting(self) -> Waiting:
        with self.course.gradebook() as gradebook:
            book = MarkBook(gradebook, self.assignment, only_open=True)
        found = Waiting(book, [], [], [])
        for answer in book.answers.values():
            if answer.student in self.people and answer.question in self.tasks:
                first, *rivals = book.marks(answer)
                if rivals:
                    found.conflicts.append(answer)
                else:
                    (found.flagged if first.mark.flag else found.unmarked).append(answer)
        return found

    def counts(self) -> dict[str, Counter[str]]:
        """For each question, how many answers wait, and for what."""
        waiting = self.waiting()
        states = {
            "open": waiting.unmarked,
            "flagged": waiting.flagged,
            "conflict": waiting.conflicts,
        }
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for state, answers in states.items():
            for answer in answers:
                counts[answer.question][state] += 1
        return counts

    def page(self, marker: str, packet: dict[str, Any] | None = None) -> str:
        questions = [
            {"key": key, "of": task.of, "title": task.worded(say), "is_test": not task.is_by_hand}
            for key, task in self.tasks.items()
            if packet is None or key in packet["questions"]
        ]
        place = f"packet/{marker}{packet['part']}" if packet else "live"
        setup = {
            "assignment": self.assignment,
            "marker": marker,
            "storage": f"course-svm/{self._id}/{place}",
            "is_printed": bool(self._printed),
            "questions": questions,
            "packet": packet,
        }
        return render_page("marking/page.html", setup=setup)

    def sheet(
        self, question: str, marker: str, since: int | None = None, on_show: str | None = None
    ) -> dict[str, Any]:
        """A question's rubric and its answers, or those marked since that line of the history.

        Formgrader leaves no such line, so the answer on show is always read again. Each marker
        has an order of their own, so that two of them seldom meet on one answer.
        """
        with self.course.gradebook() as gradebook:
            changed, latest = marked_since(gradebook, question, since or 0)
            students = None if since is None else changed | ({on_show} if on_show else set())
            book = MarkBook(gradebook, self.assignment, question, _few(students))
        answers = [answer for answer in book.answers.values() if answer.student in self.people]
        answers.sort(key=lambda answer: digest(question, marker, answer.student))
        part, versions = self.tasks[question].part, book.versions[question]
        sheet = {
            "key": question,
            "points": part.points,
            "is_test": part.is_test,
            "total": versions[-1].total if versions else 1,
            "rubric": book.rubric(question),
            "edits": versions,
            "latest": latest,
            "answers": [self._describe(answer, book) for answer in answers],
        }
        return TypeAdapter(dict[str, Any]).dump_python(sheet, mode="json")

    def _describe(self, answer: Answer, book: MarkBook) -> dict[str, Any]:
        person = self.people[answer.student]
        named = say("{name} ({id})", name=person.name, id=person.id)
        plain = ("student", "work", "automatic", "extra_credit", "is_open", "history")
        return {name: getattr(answer, name) for name in plain} | {
            "name": named if person.name else person.id,
            "code": digest(self._id, person.id)[:6],
            "marks": book.marks(answer),
            "revision": book.revision(answer),
        }

    def script(self, student: str) -> Script:
        return Script(self.course, self.assignment, student, self._release)

    def work(self, question: str, student: str, script: Script) -> dict[str, Any]:
        """What the page shows for one answer, each column as a list of pieces of HTML."""
        task, scheme = self.tasks[question], self._schemes.get(question, Scheme())
        status, is_on_paper = self._graded[student], script.is_on_paper(task.part)
        outline = (status.is_on_paper and self._printed) or self._outline
        read = {one.id: one for one in outline.questions}.get(task.question.id, task.question)
        problem = self._problem(student)
        fill = partial(problem.fill, task.part.key[1]) if problem else str
        given = [part.cell for part in read.parts if not part.is_answer]
        asked = [prose(cell, problem) for cell in given if cell.cell_type == "markdown"]
        if problem:
            asked.append(markdown(problem.statement, allow_html=True))
        box = Markup('<div class="box pending">{}</div>')
        notes = [
            box.format(note.sentence(self._outline.titles, say))
            for note in status.notes
            if task.part.key[1] in (label.name for label in note.cells)
            or note.kind is Kind.UNREADABLE_PAGES
        ]
        is_tested = task.part.is_test and not is_on_paper
        if is_tested:
            model = Markup('<div class="label">{}</div>').format(say("THE TEST"))
            model += code(script.cell(task.part).source)
        else:
            model = _model(fill(scheme.model), fill(scheme.advice), language())
        answer = [*notes, *script.answer(task.question, task.part, not status.is_on_paper)]
        words = [text for item in scheme.items for text in (item.text, item.advice)]
        filled = {text: fill(text) for text in words if fill(text) != text}
        pages = [] if is_tested else script.pages
        columns = {"asked": asked, "answer": answer, "model": [model], "pages": pages}
        return columns | {"filled": filled, "is_on_paper": is_on_paper}

    def read(self, sent: Any) -> Batch:
        """A batch, from its JSON. Anything else raises ValueError, KeyError or TypeError."""
        if any(map(second_release.is_old, [*sent["items"], *sent["marks"]])):
            with self.course.gradebook() as gradebook:
                sent = second_release.batch(sent, read_versions(gradebook, self.assignment))
        return _BATCH.validate_python(sent)

    def take(self, batch: Batch) -> dict[str, Saving]:
        """Store all of it or, if this raises, none of it. Give what became of each change."""
        if not (batch.items or batch.marks):
            return {}
        questions = {one.question for one in batch.items} | {one.question for one in batch.marks}
        question = questions.pop() if len(questions) == 1 else None
        students = None if batch.items else _few({change.student for change in batch.marks})
        try:
            with self.course.lock().acquire(LOCK_PATIENCE), self.course.gradebook() as gradebook:
                book = MarkBook(gradebook, self.assignment, question, students)
                results = book.edit(batch.items)
                for change in batch.marks:
                    results[change.id] = book.save(change, change.student in self._graded)
                gradebook.db.commit()
        except Timeout:
            why = phrase("Another course-svm command is at work on this course.")
            raise TranslatableError(why) from None
        return results


def _few(students: Collection[str] | None) -> Collection[str] | None:
    return students if students is not None and len(students) <= _FEW else None


@lru_cache(64)
def _model(answer: str, advice: str, _language: str) -> Markup:
    parts = {
        say("MODEL ANSWER"): answer or say("*The master has none.*"),
        say("FOR MARKERS"): advice,
    }
    return Markup().join(
        Markup('<div class="label">{}</div>{}').format(title, markdown(source, allow_html=True))
        for title, source in parts.items()
        if source
    )
