"""The instructor's side of an assignment: generate its release from the master."""

import logging
import os
from collections.abc import Callable
from contextlib import chdir, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearOutput, IncludeHeaderFooter

from course_svm._errors import CourseError
from course_svm.classroom._assignment import LAST_STEP, RELEASE_STEPS
from course_svm.classroom._assignment.cells import (
    KEY,
    grade_id,
    has_tag,
    is_helpers,
    parse_notebook,
    read_notebook,
)
from course_svm.classroom._assignment.expansion import Expand
from course_svm.classroom._assignment.expansion.media import Medium
from course_svm.classroom._assignment.personal import Deal, dealing
from course_svm.classroom._assignment.version import keep_version
from course_svm.classroom._assignment.weights import Change, changes, is_free, refusal
from course_svm.classroom._course import store
from course_svm.classroom._course.files import (
    checksums,
    read_folder,
    remove_folder,
    replace_folder,
)
from course_svm.classroom._course.folder import Course

QUIET = logging.Logger("nbgrader", logging.CRITICAL)  # we report in our own words
_STAGING = ".course-svm-release"


def master_fingerprint(course: Course, assignment: str) -> str:
    """Changes when the master or a file beside it does, but not when the master is only run."""
    files = read_folder(course.source(assignment), course.directory.ignore)
    contents: dict[str, Any] = dict(checksums(files))
    for name in files:
        if name.endswith(".ipynb") and "/" not in name:
            contents[name] = [
                (cell.cell_type, cell.source, grade_id(cell), _role(cell))
                for cell in parse_notebook(f"The master {name}", files[name]).cells
            ]
    return store.digest(contents)


def _role(cell: NotebookNode) -> list[float]:
    settings = ("grade", "solution", "locked", "task", "points")
    role = [float(cell.metadata.nbgrader.get(name) or 0) for name in settings]
    is_withheld = has_tag(cell, KEY) or has_tag(cell, Medium.PAPER)
    return role + [1.0] * is_free(cell) + [2.0] * is_helpers(cell) + [3.0] * is_withheld


def read_masters(course: Course, assignment: str) -> dict[str, NotebookNode]:
    """By name, written out in full, with the course's header and footer, and without outputs."""
    masters = {}
    for path in sorted(course.source(assignment).glob("[!.]*.ipynb")):
        master = read_notebook(path)
        with chdir(course.root):  # where nbgrader looks for a header
            for step in (IncludeHeaderFooter, Expand, ClearOutput):
                master, _ = step(config=course.config).preprocess(master, {})
        masters[path.stem] = master
    return masters


def pending_changes(course: Course, assignment: str) -> list[Change]:
    """The edits to questions and points that would move grades which are already given."""
    with course.gradebook() as gradebook:
        if not gradebook.assignment_submissions(assignment):
            return []
        return [
            change
            for name, master in read_masters(course, assignment).items()
            for change in changes(gradebook, assignment, name, master.cells)
        ]


class _Generate(GenerateAssignment):
    """nbgrader's converter, keeping hold of the error that it would only log."""

    cause: BaseException | None = None
    deal: Deal | None = None

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            self.cause = error if isinstance(error, CourseError) else error.__context__ or error
            raise

    def init_single_notebook_resources(self, notebook_filename: str) -> dict[str, Any]:
        return super().init_single_notebook_resources(notebook_filename) | {"deal": self.deal}

    def init_notebooks(self) -> None:  # nbgrader would read brackets in the path as a pattern
        course = self.coursedir
        folder = course.format_path(course.source_directory, ".", course.assignment_id)
        names = sorted(path.name for path in Path(folder).glob("[!.]*.ipynb"))
        self.assignments = {folder: [f"{folder}{os.sep}{name}" for name in names]}


def generate(
    course: Course,
    assignment: str,
    vet: Callable[[Path], None] = lambda folder: None,
    personal: bool = False,
    redraw: bool = False,
) -> None:
    """Make the release and the gradebook's cells from the master, or keep the old release.

    `vet` is shown the new release before it replaces the old one, and may raise CourseError.
    An assignment that was once made `personal` stays so, with the same problems, unless `redraw`.
    """
    course.require(assignment)
    directory = CourseDirectory(
        config=course.config, assignment_id=assignment, release_directory=_STAGING
    )
    config = deepcopy(course.config)
    steps = config.GenerateAssignment.get("preprocessors", RELEASE_STEPS)
    config.GenerateAssignment.preprocessors = [
        *(one for one in steps if one != LAST_STEP),
        LAST_STEP,
    ]
    converter = _Generate(coursedir=directory, config=config, log=QUIET)
    with course.lock(), dealing(course, assignment, personal, redraw) as converter.deal:
        if pending_changes(course, assignment):
            raise refusal(assignment)
        fingerprint = master_fingerprint(course, assignment)
        _keep_versions(course, assignment)  # the one that is about to go may be nbgrader's
        remember(course, assignment, fingerprint="")  # out of date until it has worked
        staged = Path(directory.format_path(_STAGING, ".", assignment))
        remove_folder(staged)
        try:
            converter.start()
            vet(staged)
            replace_folder(course.release(assignment), staged)
        except NbGraderException as error:
            cause = str(converter.cause or error).strip().splitlines()[0].rstrip(".")
            raise CourseError(f"nbgrader cannot generate {assignment}: {cause}.") from error
        finally:
            remove_folder(course.root / _STAGING)
        _keep_versions(course, assignment)
        free = [
            f"{name}/{grade_id(cell)}"
            for name, master in read_masters(course, assignment).items()
            for cell in filter(is_free, master.cells)
        ]
        cells = _stored_cells(course, assignment)
        remember(course, assignment, fingerprint=fingerprint, cells=cells, free=free)


def note_release(course: Course, assignment: str) -> None:
    """Remember what students have just been given."""
    _keep_versions(course, assignment)
    names = sorted(path.stem for path in course.release(assignment).glob("[!.]*.ipynb"))
    remember(course, assignment, released=names)


def _keep_versions(course: Course, assignment: str) -> None:
    with course.gradebook() as gradebook:
        for path in course.release(assignment).glob("[!.]*.ipynb"):
            with suppress(CourseError):  # a damaged release is only replaced
                keep_version(gradebook, assignment, path.stem, read_notebook(path))


def remembered(course: Course, assignment: str) -> dict[str, Any]:
    """What is known of the release, such as the fingerprint of the master that it was made from."""
    with course.gradebook() as gradebook:
        return store.of_master(gradebook, assignment)


def remember(course: Course, assignment: str, **facts: Any) -> None:
    facts = remembered(course, assignment) | facts
    with course.gradebook() as gradebook:
        store.commit(gradebook, assignment, store.MASTER, facts)


def is_generated(course: Course, assignment: str) -> bool:
    """Whether the gradebook's tests are the master's. nbgrader may have replaced them since."""
    known, cells = remembered(course, assignment), _stored_cells(course, assignment)
    is_same_master = known.get("fingerprint") == master_fingerprint(course, assignment)
    return is_same_master and bool(cells) and known.get("cells", cells) == cells


def _stored_cells(course: Course, assignment: str) -> str:
    with course.gradebook() as gradebook, suppress(MissingEntry):
        notebooks = gradebook.find_assignment(assignment).notebooks
        sums = {one.name: {c.name: c.checksum for c in one.source_cells} for one in notebooks}
        return store.digest(sums)
    return ""


def was_edited(course: Course, assignment: str) -> bool:
    """Whether the master has changed since a release was generated from it."""
    made_from = remembered(course, assignment).get("fingerprint")
    return made_from is not None and made_from != master_fingerprint(course, assignment)
