"""Grade a class: many submissions run at once, and one thread writes the gradebook."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy import Engine, MetaData, NullPool, create_engine

from course_svm._errors import CourseError
from course_svm._files.scans import is_scan
from course_svm.classroom._assignment.generate import (
    master_fingerprint,
    pending_changes,
    was_edited,
)
from course_svm.classroom._assignment.notebooks import refuse_unreleased
from course_svm.classroom._assignment.rubric import read_schemes
from course_svm.classroom._assignment.weights import Change
from course_svm.classroom._course import database
from course_svm.classroom._course.files import remove_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.markbook import follow_master
from course_svm.classroom._gradebook.records import Record, read_records
from course_svm.classroom._gradebook.reweigh import reweigh
from course_svm.classroom._gradebook.scores import follow_lateness
from course_svm.classroom._gradebook.status import Status, statuses
from course_svm.classroom.grading._rehearsal import (
    refuse_to_grade_with,
    rehearse_grading,
    run_master,
)
from course_svm.classroom.grading._running.pools import (
    Pool,
    cluster_pool,
    local_pool,
    require_confinement,
)
from course_svm.classroom.grading._submission import Grader

_TRIAL_FOLDER = ".course-svm-trial"


@dataclass(frozen=True)
class Score:
    points: float
    out_of: float
    is_final: bool


@dataclass(frozen=True)
class Effect:
    """Changes to the questions, and everyone's score before and after them."""

    changes: list[Change]
    before: dict[str, Score]
    after: list[Status]


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
    warn: Callable[[str], object] = print,
    agree: Callable[[Effect], bool] | None = None,
    yes: bool = False,
    tell: Callable[[Effect], object] = lambda effect: None,
) -> list[Status]:
    """Grade what is new or changed, and return everyone's standing.

    A change to the questions or points is first tried on a copy, and made only if `agree` does.
    With `yes` it is made at once, and `tell` is given its effect.
    """
    course.require(assignment)
    open_pool = partial(cluster_pool, scheduler) if scheduler else local_pool

    def run(course: Course) -> list[Status]:
        if changes:
            with course.gradebook() as gradebook:
                reweigh(gradebook, assignment, changes)
        grader = Grader(course, assignment, warn)
        with course.gradebook() as gradebook:
            if students := _pending(grader, gradebook, force):
                with open_pool(grader.preparer.sandbox, jobs) as pool:
                    rehearse_grading(grader.preparer, pool, warn)
                    progress(0, len(students))
                    for done, _ in enumerate(grade_each(grader, gradebook, pool, students), 1):
                        progress(done, len(students))
            if rescored := follow_master(gradebook, assignment, read_schemes(course, assignment)):
                warn(
                    f"A rubric has changed, and {rescored} of its marks were rescored or reopened."
                )
            gradebook.db.commit()
        follow_lateness(course, assignment)
        return statuses(course, assignment)

    with course.lock():
        refuse_unreleased(course, assignment)
        if was_edited(course, assignment):  # so refuse before the gradebook follows the master
            if course.submitters(assignment) and Grading(course.config).confine:
                require_confinement(scheduler)
            refuse_to_grade_with(assignment, run_master(course, assignment))
        changes = pending_changes(course, assignment)
        matters = not all(change.is_harmless for change in changes)
        before = _stored_scores(course, assignment) if matters else {}
        if matters and not yes:
            master = master_fingerprint(course, assignment)
            with _trial_copy(course, assignment) as trial:
                effect = Effect(changes, before, run(trial))
            if not (agree and agree(effect)):
                raise CourseError(
                    "Nothing was changed or graded. To accept the new questions and points, run "
                    f"`course-svm grade {assignment} --yes`. Or undo the edit to the master."
                )
            if master != master_fingerprint(course, assignment):
                raise CourseError("The master was edited again just now, so nothing was changed.")
        standing = run(course)
        if matters and yes:
            tell(Effect(changes, before, standing))
        return standing


def _pending(grader: Grader, gradebook: Gradebook, force: bool) -> list[str]:
    """The students whose work is new or changed, or is to be tried again."""
    records = read_records(gradebook, grader.assignment)
    rows = {row.student_id: row for row in gradebook.assignment_submissions(grader.assignment)}
    excluded = grader.course.directory.student_id_exclude.split(",")

    def is_settled(student: str) -> bool:
        record = records.get(student)
        if force or record is None or record.retry:
            return False
        if record.pages is None and any(map(is_scan, grader.inbox.read(student).files)):
            return False
        is_excused = record.hold or student in grader.preparer.settings.any_id
        if not is_excused and grader.owners.is_in_doubt(student):
            return False
        return grader.inbox.is_current(student, record, rows.get(student))

    students = grader.course.submitters(grader.assignment)
    return [one for one in students if one not in excluded and not is_settled(one)]


def grade_each(
    grader: Grader, gradebook: Gradebook, pool: Pool, students: list[str]
) -> Iterator[Record]:
    """Yield each student's record as it is written.

    Only a few submissions are in hand at a time, so a large class takes no more memory.
    """
    waiting = students[::-1]
    paused: dict[Future[Any], Iterator[Future[Any] | Record]] = {}  # each until its run has ended
    while waiting or paused:
        if waiting and len(paused) < 2 * pool.width:
            ready = [grader.grade_submission(gradebook, pool, waiting.pop())]
        else:  # with a timeout, because on Windows Ctrl-C cannot break an endless wait
            ready = [paused.pop(run) for run in wait(paused, 1, FIRST_COMPLETED).done]
        for submission in ready:
            if isinstance(reached := next(submission), Record):
                yield reached
            else:
                paused[reached] = submission


def _stored_scores(course: Course, assignment: str) -> dict[str, Score]:
    """As they were last graded, whatever has been edited since."""
    with course.gradebook() as gradebook:
        held = {who for who, one in read_records(gradebook, assignment).items() if one.hold}
        return {
            row.student_id: Score(row.score, row.max_score, not row.needs_manual_grade)
            for row in gradebook.assignment_submissions(assignment)
            if row.student_id not in held
        }


@contextmanager
def _trial_copy(course: Course, assignment: str) -> Iterator[Course]:
    """The same masters and submissions, with copies of everything that grading writes to."""
    folder = course.root / _TRIAL_FOLDER
    remove_folder(folder)
    folder.mkdir()
    trial = course.with_directories(
        db_url=database.address(folder),
        release_directory=f"{_TRIAL_FOLDER}/release",
        autograded_directory=f"{_TRIAL_FOLDER}/autograded",
    )
    try:
        with course.gradebook() as gradebook:
            _copy_tables(gradebook.engine, trial.directory.db_url)
            recorded = read_records(gradebook, assignment)
        copies = {course.release(name): trial.release(name) for name in course.assignments()}
        for student in set(course.submitters(assignment)) - set(recorded):  # graded by nbgrader
            copies[course.autograded(assignment, student)] = trial.autograded(assignment, student)
        for original, copy in copies.items():
            if original.is_dir():
                shutil.copytree(original, copy)
        yield trial
    finally:
        remove_folder(folder)


def _copy_tables(source: Engine, url: str) -> None:
    """Row by row, since the gradebook may be on a server."""
    tables = MetaData()
    tables.reflect(source)
    with source.connect() as old, create_engine(url, poolclass=NullPool).begin() as new:
        tables.create_all(new)
        for table in tables.tables.values():
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), [dict(row) for row in rows])
