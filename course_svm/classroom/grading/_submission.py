"""The way of one submission, from the files that were handed in to its row in the gradebook."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from nbconvert.preprocessors import ExecutePreprocessor
from nbformat.v4 import writes
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.converters import Autograde
from traitlets.utils.importstring import import_item

from course_svm._errors import CourseError
from course_svm._files.scans import is_scan, pages_of
from course_svm._wording import translated
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.generate import QUIET, remembered
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._course.files import Files, remove_folder, replace_folder, write_folder
from course_svm.classroom._course.folder import PAGES, Course
from course_svm.classroom._gradebook.lateness import Deadline
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.records import Record, read_records
from course_svm.classroom._gradebook.scores import adopt_marks, save_problem, save_scores
from course_svm.classroom._gradebook.status import Inbox
from course_svm.classroom._gradebook.students import Person, enrolled
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._handwritten import (
    leave_all_to_a_marker,
    leave_the_rest_to_a_marker,
    sign,
)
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
        self.printed = remembered(course, assignment).get("printed")
        self._readers = ThreadPoolExecutor(os.cpu_count())

    def grade_submission(
        self, gradebook: Gradebook, pool: Pool, student: str
    ) -> Iterator[Future[Any] | Record]:
        """Give this student's work its score, or hold it with a reason.

        It pauses by yielding what it waits for, so that others can be graded meanwhile. At the
        end it yields the record that it has written.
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
            scans = {path: snapshot.files[path] for path in filter(is_scan, notebooks[0].documents)}
            for rebuilt in notebooks:
                if scans:
                    sign(rebuilt, student, self.printed)
                self.owners.check(rebuilt, student, student in preparer.settings.any_id)

            # Turn photographs and PDFs into pages.
            pages: list[bytes] | CourseError = []
            if scans:
                reading = self._readers.submit(_pages_or_why_not, scans)
                yield reading
                pages = reading.result()

            if scans and all(rebuilt.is_blank for rebuilt in notebooks):
                leave_all_to_a_marker(notebooks, pages)
                files = {}
            else:
                files |= preparer.fixed_files
                yield from self._run(pool, student, notebooks, files)
        except Exception as error:  # whatever it is, one submission never stops another
            pool.check()
            yield self._record_hold(gradebook, student, snapshot.fingerprint, error)
            return

        # Record: the files first and the gradebook last. Until then, nothing counts.
        notes = [note for one in notebooks for note in one.notes]
        if isinstance(pages, CourseError):
            why = Note(Kind.UNREADABLE_PAGES, cause=str(pages), cause_translated=translated(pages))
            notes, pages = [*notes, why], []
        self._write_autograded(student, notebooks, files, pages)
        record = Record(snapshot.fingerprint, notes=notes, pages=len(pages))
        save_scores(
            gradebook, self.assignment, student, notebooks, submitted_at, record, self._penalty
        )
        yield record

    def _run(
        self, pool: Pool, student: str, notebooks: list[Rebuilt], files: Files
    ) -> Iterator[Future[Any]]:
        # Prepare: decide what code is run for each cell, and whether the judge runs it.
        self._preprocess(self.autograde.sanitize_preprocessors, student, notebooks)
        job = self.preparer.job(notebooks, files)

        # Run it in a confined kernel.
        run = pool.submit(job)
        yield run

        # Settle what the outputs mean, and hold the work if its score would be a guess.
        settle(notebooks, run.result(), self.preparer.scoring)
        hold_if_in_doubt(notebooks)
        for rebuilt in notebooks:
            leave_the_rest_to_a_marker(rebuilt)
        self._preprocess(self.autograde.autograde_preprocessors, student, notebooks)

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
            record = Record(fingerprint, error.note, error.retry, pages=0)
        else:
            is_foreseen = isinstance(error, CourseError)
            reason = str(error) if is_foreseen else f"Grading failed with {error!r:.300}."
            retry = isinstance(error, MachineError) or not is_foreseen
            record = Record(fingerprint, Note(Kind.UNGRADABLE, text=reason), retry, pages=0)
        remove_folder(self.course.autograded(self.assignment, student))
        save_problem(gradebook, self.assignment, student, record)
        return record

    def _write_autograded(
        self, student: str, notebooks: list[Rebuilt], files: Files, pages: list[bytes]
    ) -> None:
        files = {path: files[path] for path in files if not path.startswith(PAGES)}
        files |= {f"{PAGES}/{number:02}.webp": page for number, page in enumerate(pages, 1)}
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


def _pages_or_why_not(scans: Files) -> list[bytes] | CourseError:
    try:
        return pages_of(scans)
    except CourseError as error:
        return error
