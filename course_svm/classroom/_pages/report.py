"""One page on how the class did. It names no student, so it can be shown in class."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median, mode

from course_svm._errors import CourseError
from course_svm.checks._outcome import Mistake, Outcome, Result
from course_svm.classroom._assignment.questions import (
    CellKey,
    Outline,
    Part,
    Question,
    read_outline,
)
from course_svm.classroom._assignment.rubric import Item
from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.markbook import MarkBook
from course_svm.classroom._gradebook.marks import Marks, class_marks
from course_svm.classroom._gradebook.outcomes import read_work
from course_svm.classroom._gradebook.status import State
from course_svm.classroom._gradebook.students import find_section
from course_svm.classroom._pages.markup import render_page
from course_svm.locale import ENGLISH, speaking

BINS = 10

Outcomes = dict[CellKey, Outcome]


@dataclass
class _Scores:
    """How the class did on one part of a question."""

    question: Question
    part: Part
    scores: list[float]  # of those who have a mark for it
    not_attempted: int

    @property
    def passed(self) -> int:
        return sum(score >= (self.part.points or 0) for score in self.scores)

    @property
    def pass_rate(self) -> float:
        return self.passed / len(self.scores)


@dataclass
class Tally:
    mistake: Mistake
    question: Question
    students: int


@dataclass
class _Missed:
    """A rubric item that students did not earn, or a deduction that they had."""

    item: Item
    question: Question
    students: int
    marked: int


@dataclass
class Report:
    path: Path
    students: int
    mistakes: list[Tally]  # the commonest first


def report(course: Course, assignment: str, section: str | None = None) -> Report:
    with course.lock():
        everyone = class_marks(course, assignment, section)
        outline = read_outline(course, assignment)
        run = [marks for marks in everyone if marks.was_run]
        works = [read_work(course, assignment, one.student.id, outline).outcomes for one in run]
        with course.gradebook() as gradebook:
            book = MarkBook(gradebook, assignment)
            section = section and find_section(gradebook, section)
    if not run:
        raise CourseError(f"No work on {assignment} is graded yet. Run `course-svm grade` first.")
    questions = [
        _scores(question, part, run, works)
        for question in outline.questions
        for part in question.graded
        if part.points
    ]
    mistakes = _mistakes(outline, works)
    scores = [marks.status.score_so_far or 0.0 for marks in run]
    counts = Counter(marks.status.state for marks in everyone)
    with speaking(ENGLISH):  # as all is that the instructor alone reads
        page = render_page(
            "report.html",
            outline=outline,
            counts={state: counts[state] for state in State if counts[state]},
            students=len(run),
            awaiting=counts[State.AWAITING_MARKS],
            late=sum(marks.late.days != 0 for marks in run),
            mean=fmean(scores),
            section=section,
            missed=_missed(outline, book, run),
            median=median(scores),
            maximum=run[0].status.max_score,
            histogram=_histogram(run),
            questions=questions,
            mistakes=mistakes,
        )
    name = re.sub(r"\W+", "_", f"_{section}") if section else ""
    path = write_whole(course.root / "reports" / f"{assignment}{name}.html", page.encode())
    return Report(path, len(run), mistakes)


def _scores(question: Question, part: Part, run: list[Marks], works: list[Outcomes]) -> _Scores:
    scores = [marks.scores.get(part.key) for marks in run]
    zeros = [work.get(part.key) for score, work in zip(scores, works, strict=True) if score == 0]
    not_attempted = sum(one.result is Result.UNANSWERED for one in zeros if one)
    return _Scores(question, part, [one for one in scores if one is not None], not_attempted)


def _mistakes(outline: Outline, works: list[Outcomes]) -> list[Tally]:
    """A student who shows one mistake in several tests of a question is counted once."""
    tallies = []
    for question in outline.questions:
        seen: dict[str, list[Mistake]] = defaultdict(list)
        for work in works:
            found = [work[part.key] for part in reversed(question.graded) if part.key in work]
            for key, mistake in {o.mistake.id: o.mistake for o in found if o.mistake}.items():
                seen[key].append(mistake)
        tallies += [Tally(mode(versions), question, len(versions)) for versions in seen.values()]
    return sorted(tallies, key=lambda tally: -tally.students)


def _missed(outline: Outline, book: MarkBook, run: list[Marks]) -> list[_Missed]:
    """The most often missed first, among the answers that were judged on that item."""
    found = []
    for question in outline.questions:
        for part in question.graded:
            answers = (book.answers.get(("/".join(part.key), one.student.id)) for one in run)
            ticks = [tick for one in answers if one for tick in book.account(one).items]
            judged = Counter(item for item, _ in ticks)
            lost = Counter(item for item, has in ticks if item.share and has == (item.share < 0))
            found += [_Missed(item, question, n, judged[item]) for item, n in lost.items()]
    return sorted(found, key=lambda one: -one.students / one.marked)


def _histogram(run: list[Marks]) -> list[tuple[int, int]]:
    """For each tenth of the maximum, the final scores in it and those still awaiting marks."""
    bins: Counter[tuple[int, State]] = Counter()
    for status in (marks.status for marks in run):
        tenths = round(BINS * (status.score_so_far or 0) / (status.max_score or 1), 6)
        bins[max(0, min(int(tenths), BINS - 1)), status.state] += 1
    return [(bins[i, State.GRADED], bins[i, State.AWAITING_MARKS]) for i in range(BINS)]
