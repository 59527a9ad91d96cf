"""Grade a class: many submissions run at once, and one thread writes the gradebook."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import NotebookNode
from nbformat.v4 import writes
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.converters import Autograde
from traitlets.utils.importstring import import_item

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.generate import (
    QUIET,
    master_fingerprint,
    pending_changes,
    was_edited,
)
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._assignment.notebooks import refuse_unreleased
from course_svm.classroom._assignment.rubric import read_schemes
from course_svm.classroom._course.files import remove_folder, replace_folder, write_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.lateness import Deadline
from course_svm.classroom._gradebook.markbook import follow_master
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.records import Record, read_records
from course_svm.classroom._gradebook.reweigh import reweigh
from course_svm.classroom._gradebook.scores import (
    adopt_marks,
    follow_lateness,
    save_problem,
    save_scores,
)
from course_svm.classroom._gradebook.status import Inbox, Snapshot, Status, statuses
from course_svm.classroom._gradebook.students import Person, enrolled
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._pipeline import Pipeline, only_watched
from course_svm.classroom.grading._rebuilding.choose import choose
from course_svm.classroom.grading._rebuilding.identity import Owners
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from course_svm.classroom.grading._rehearsal import refuse_to_grade_with, run_master
from course_svm.classroom.grading._running.execute import Job
from course_svm.classroom.grading._running.kernels import MachineError
from course_svm.classroom.grading._running.pools import (
    Pool,
    cluster_pool,
    local_pool,
    require_confinement,
)
from course_svm.classroom.grading._trial import Effect, stored_scores, trial_copy

# The rebuild, the confined run and the one transaction take the place of these. Every other
# preprocessor in the course's configuration runs as it would under nbgrader.
_REPLACED = (
    *(stock.ClearOutput, stock.DeduplicateIds, stock.OverwriteKernelspec, stock.OverwriteCells),
    *(stock.CheckCellMetadata, stock.Execute, stock.SaveAutoGrades, stock.AssignLatePenalties),
)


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
            if students := grader.pending(gradebook, force):
                with open_pool(grader.pipeline.sandbox, jobs) as pool:
                    grader.begin(pool)
                    progress(0, len(students))
                    for done, _ in enumerate(grader.grade_each(gradebook, pool, students), 1):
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
        before = stored_scores(course, assignment) if matters else {}
        if matters and not yes:
            master = master_fingerprint(course, assignment)
            with trial_copy(course, assignment) as trial:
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


@dataclass
class _Submission:
    student: str
    fingerprint: str
    submitted_at: datetime | None
    notebooks: list[Rebuilt]
    job: Job


class Grader:
    """Grades the submissions of one assignment. Make it while holding the course's lock."""

    def __init__(self, course: Course, assignment: str, warn: Callable[[str], object]) -> None:
        self.course, self.assignment, self.warn = course, assignment, warn
        self.pipeline = Pipeline(Assignment.load(course, assignment), course)
        self.inbox = Inbox(course, assignment)
        self.autograde = Autograde(course.directory, config=course.config, log=QUIET)
        with course.gradebook() as gradebook:
            people = [*enrolled(gradebook), *map(Person, course.submitters(assignment))]
            self.inbox.inherited.keep(gradebook)
        self.owners = Owners(course, self.pipeline.assignment, people)
        self.deadline = self._deadline()

    def pending(self, gradebook: Gradebook, force: bool) -> list[str]:
        records = read_records(gradebook, self.assignment)
        rows = {row.student_id: row for row in gradebook.assignment_submissions(self.assignment)}
        excluded = self.course.directory.student_id_exclude.split(",")

        def is_settled(student: str) -> bool:
            record = records.get(student)
            if force or record is None or record.retry:
                return False
            is_excused = record.hold or student in self.pipeline.settings.any_id
            if not is_excused and self.owners.is_in_doubt(student):
                return False
            return self.inbox.is_current(student, record, rows.get(student))

        students = self.course.submitters(self.assignment)
        return [one for one in students if one not in excluded and not is_settled(one)]

    def begin(self, pool: Pool) -> None:
        """Test the master in this pool, and say how well its tests can be guarded there."""
        if pool.warning:
            self.warn(pool.warning)
        try:
            shared = self.pipeline.rehearse(pool)
        except CourseError as error:
            pool.check()
            raise CourseError(
                f"The master of {self.assignment} could not be run, so nothing was graded. {error}"
            ) from None
        refuse_to_grade_with(self.assignment, self.pipeline.models)
        if shared:
            self.warn(only_watched(shared))

    def grade_each(self, gradebook: Gradebook, pool: Pool, students: list[str]) -> Iterator[Record]:
        """Yield each student's record as it is written.

        Only a few submissions are held at a time, so a large class takes no more memory.
        """
        waiting = students[::-1]
        running: dict[Future[list[NotebookNode]], _Submission] = {}
        while waiting or running:
            while waiting and len(running) < 2 * pool.width:
                student = waiting.pop()
                snapshot = self.inbox.read(student)
                try:
                    work = self._prepare(gradebook, student, snapshot)
                except Exception as error:  # whatever it is, one submission never stops another
                    yield self._hold(gradebook, student, snapshot.fingerprint, error)
                else:
                    running[pool.submit(work.job)] = work
            # With a timeout, because on Windows Ctrl-C cannot break an endless wait.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                work = running.pop(future)
                try:
                    self.pipeline.judge(work.notebooks, future.result())
                    after = self.autograde.autograde_preprocessors
                    self._preprocess(after, work.student, work.notebooks)
                except Exception as error:
                    pool.check()
                    yield self._hold(gradebook, work.student, work.fingerprint, error)
                else:
                    yield self._save(gradebook, work)

    def _prepare(self, gradebook: Gradebook, student: str, snapshot: Snapshot) -> _Submission:
        """Rebuild a submission, or raise CourseError with the reason that it needs attention."""
        self._adopt(gradebook, student)
        if snapshot.problem:
            raise CourseError(snapshot.problem)
        if not self.autograde.create_student:
            try:
                gradebook.find_student(student)
            except MissingEntry:
                raise MachineError("The student is not enrolled.") from None
        submitted_at = self.inbox.inherited.timestamp(student)
        notebooks, files = choose(self.pipeline.assignment, snapshot.files, student)
        for rebuilt in notebooks:
            self.owners.check(rebuilt, student, student in self.pipeline.settings.any_id)
        self._preprocess(self.autograde.sanitize_preprocessors, student, notebooks)
        files |= self.pipeline.fixed_files
        job = self.pipeline.job(notebooks, files)
        return _Submission(student, snapshot.fingerprint, submitted_at, notebooks, job)

    def _save(self, gradebook: Gradebook, work: _Submission) -> Record:
        """The files first and the record last: until the record is there, nothing counts."""
        who = self.assignment, work.student
        graded = {
            f"{one.name}.ipynb": writes(one.notebook).encode(errors="replace")
            for one in work.notebooks
        }
        staging = self.course.root / ".course-svm-autograded"
        remove_folder(staging)
        write_folder(staging, work.job.files | graded)
        replace_folder(self.course.autograded(*who), staging)
        self.autograde.set_permissions(*who)
        notes = [note for one in work.notebooks for note in one.notes]
        record = Record(work.fingerprint, notes=notes)
        save_scores(gradebook, *who, work.notebooks, work.submitted_at, record, self._penalty)
        return record

    def _hold(
        self, gradebook: Gradebook, student: str, fingerprint: str, error: Exception
    ) -> Record:
        """Record that a submission needs attention."""
        if isinstance(error, NeedsAttention):
            record = Record(fingerprint, error.note, error.retry)
        else:
            is_foreseen = isinstance(error, CourseError)
            reason = str(error) if is_foreseen else f"Grading failed with {error!r:.300}."
            retry = isinstance(error, MachineError) or not is_foreseen
            record = Record(fingerprint, Note(Kind.UNGRADABLE, text=reason), retry)
        remove_folder(self.course.autograded(self.assignment, student))
        save_problem(gradebook, self.assignment, student, record)
        return record

    def _deadline(self) -> Deadline | None:
        """A slip in these settings stops `export`, but need not keep the tests from running."""
        try:
            with self.course.gradebook() as gradebook:
                return Deadline(self.course, gradebook, self.assignment)
        except CourseError as slip:
            self.warn(str(slip))
            return None

    def _penalty(self, row: SubmittedAssignment, score: float) -> float:
        return self.deadline.assess(row, score).penalty if self.deadline else 0.0

    def _adopt(self, gradebook: Gradebook, student: str) -> None:
        folder = self.course.autograded(self.assignment, student)
        if folder.is_dir() and not read_records(gradebook, self.assignment, student):
            marked, assignment = [], self.pipeline.assignment
            for template in assignment.templates:
                if (path := folder / f"{template.name}.ipynb").is_file():
                    notebook = parse_notebook(path.name, path.read_bytes())
                    marked.append(rebuild(assignment.given(template, notebook), notebook))
            adopt_marks(gradebook, self.assignment, student, marked)

    def _preprocess(self, configured: list[Any], student: str, notebooks: list[Rebuilt]) -> None:
        for entry in configured:
            kind = import_item(entry) if isinstance(entry, str) else entry
            if kind in _REPLACED:
                continue
            step = kind(parent=self.autograde) if isinstance(kind, type) else kind
            if isinstance(step, ExecutePreprocessor):
                raise MachineError(
                    f"The configuration's {type(step).__name__} would run unconfined."
                )
            for rebuilt in notebooks:
                names = {
                    "student": student,
                    "assignment": self.assignment,
                    "notebook": rebuilt.name,
                }
                resources = {"nbgrader": names | {"db_url": self.course.directory.db_url}}
                rebuilt.notebook, _ = step(rebuilt.notebook, resources)
