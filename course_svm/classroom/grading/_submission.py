"""The way of one submission, from the files that were handed in to its row in the gradebook."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from nbconvert.preprocessors import ExecutePreprocessor
from nbformat.v4 import writes
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.converters import Autograde
from traitlets.utils.importstring import import_item

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.generate import QUIET
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._course.files import Files, remove_folder, replace_folder, write_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.lateness import Deadline
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.records import Record, read_records
from course_svm.classroom._gradebook.scores import adopt_marks, save_problem, save_scores
from course_svm.classroom._gradebook.status import Inbox
from course_svm.classroom._gradebook.students import Person, enrolled
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._hold import hold_if_in_doubt
from course_svm.classroom.grading._preparing.prepare import Preparer
from course_svm.classroom.grading._rebuilding.choose import choose_and_rebuild
from course_svm.classroom.grading._rebuilding.identity import Owners
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from course_svm.classroom.grading._running.kernels import MachineError
from course_svm.classroom.grading._running.pools import Pool
from course_svm.classroom.grading._settle import settle

# The rebuild, the confined run and the one transaction take the place of these. Every other
# preprocessor in the course's configuration runs as it would under nbgrader.
_REPLACED = (
    *(stock.ClearOutput, stock.DeduplicateIds, stock.OverwriteKernelspec, stock.OverwriteCells),
    *(stock.CheckCellMetadata, stock.Execute, stock.SaveAutoGrades, stock.AssignLatePenalties),
)


class Grader:
    """Grades the submissions of one assignment. Make it while holding the course's lock."""

    def __init__(self, course: Course, assignment: str, warn: Callable[[str], object]) -> None:
        self.course, self.assignment, self.warn = course, assignment, warn
        self.preparer = Preparer(Assignment.load(course, assignment), course)
        self.inbox = Inbox(course, assignment)
        self.autograde = Autograde(course.directory, config=course.config, log=QUIET)
        with course.gradebook() as gradebook:
            people = [*enrolled(gradebook), *map(Person, course.submitters(assignment))]
            self.inbox.inherited.keep(gradebook)
        self.owners = Owners(course, self.preparer.assignment, people)
        self.deadline = self._deadline()

    def grade_submission(
        self, gradebook: Gradebook, pool: Pool, student: str
    ) -> Iterator[Future[Any] | Record]:
        """Give this student's work its score, or hold it with a reason.

        It pauses once, by yielding its run, so that others can be graded meanwhile. At the end it
        yields the record that it has written.
        """
        preparer, snapshot = self.preparer, self.inbox.read(student)
        try:
            self._adopt_nbgraders_marks(gradebook, student)
            if snapshot.problem:
                raise CourseError(snapshot.problem)
            self._require_enrolled(gradebook, student)
            submitted_at = self.inbox.inherited.timestamp(student)

            # Choose the notebooks among the files, and rebuild each on the instructor's cells.
            notebooks, files = choose_and_rebuild(preparer.assignment, snapshot.files, student)
            for rebuilt in notebooks:
                self.owners.check(rebuilt, student, student in preparer.settings.any_id)

            # Prepare: decide what code is run for each cell, and whether the judge runs it.
            self._preprocess(self.autograde.sanitize_preprocessors, student, notebooks)
            job = preparer.job(notebooks, files | preparer.fixed_files)

            # Run it in a confined kernel.
            run = pool.submit(job)
            yield run
            executed = run.result()

            # Settle what the outputs mean, and hold the work if its score would be a guess.
            settle(notebooks, executed, preparer.scoring)
            hold_if_in_doubt(notebooks)
            self._preprocess(self.autograde.autograde_preprocessors, student, notebooks)
        except Exception as error:  # whatever it is, one submission never stops another
            pool.check()
            yield self._record_hold(gradebook, student, snapshot.fingerprint, error)
            return

        # Record: the files first and the gradebook last. Until then, nothing counts.
        self._write_autograded(student, notebooks, job.files)
        notes = [note for one in notebooks for note in one.notes]
        record = Record(snapshot.fingerprint, notes=notes)
        save_scores(
            gradebook, self.assignment, student, notebooks, submitted_at, record, self._penalty
        )
        yield record

    def _adopt_nbgraders_marks(self, gradebook: Gradebook, student: str) -> None:
        folder = self.course.autograded(self.assignment, student)
        if folder.is_dir() and not read_records(gradebook, self.assignment, student):
            marked, assignment = [], self.preparer.assignment
            for template in assignment.templates:
                if (path := folder / f"{template.name}.ipynb").is_file():
                    notebook = parse_notebook(path.name, path.read_bytes())
                    marked.append(rebuild(assignment.given(template, notebook), notebook))
            adopt_marks(gradebook, self.assignment, student, marked)

    def _require_enrolled(self, gradebook: Gradebook, student: str) -> None:
        if not self.autograde.create_student:
            try:
                gradebook.find_student(student)
            except MissingEntry:
                raise MachineError("The student is not enrolled.") from None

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

    def _record_hold(
        self, gradebook: Gradebook, student: str, fingerprint: str, error: Exception
    ) -> Record:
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

    def _write_autograded(self, student: str, notebooks: list[Rebuilt], files: Files) -> None:
        graded = {
            f"{one.name}.ipynb": writes(one.notebook).encode(errors="replace") for one in notebooks
        }
        staging = self.course.root / ".course-svm-autograded"
        remove_folder(staging)
        write_folder(staging, files | graded)
        replace_folder(self.course.autograded(self.assignment, student), staging)
        self.autograde.set_permissions(self.assignment, student)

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
