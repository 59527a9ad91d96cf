"""Grade one notebook for its author, with the rebuild and the limits that the instructor uses."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_locked
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm._wording import TranslatableError, translated
from course_svm.checks._outcome import Outcome, Result
from course_svm.classroom._assignment.cells import (
    Label,
    grade_id,
    is_as_given,
    is_test,
    is_untouched,
    label,
    parse_notebook,
    read_notebook,
    whole_notebook,
)
from course_svm.classroom._assignment.expansion import Expand, is_short
from course_svm.classroom._assignment.given import Assignment, Template, support_files, with_sources
from course_svm.classroom._assignment.questions import (
    Outline,
    Part,
    Question,
    names_for_student,
    outline_of,
    questions_for_student,
)
from course_svm.classroom._assignment.student_version import is_judged_later
from course_svm.classroom._assignment.version import correction_of, version_of
from course_svm.classroom._course import editions, installed
from course_svm.classroom._course.files import Files
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.notes import NeedsAttention, Note, without_scratch
from course_svm.classroom._gradebook.outcomes import auto_score, errors, outcomes
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._checking.author import whereabouts
from course_svm.classroom.grading._checking.beside import Beside, files_beside
from course_svm.classroom.grading._checking.without_master import master_for, release_for
from course_svm.classroom.grading._hold import hold_if_in_doubt
from course_svm.classroom.grading._preparing.machine import risks
from course_svm.classroom.grading._preparing.prepare import Preparer
from course_svm.classroom.grading._rebuilding.match import belongs, likeness
from course_svm.classroom.grading._rebuilding.rebuild import rebuild, refuse_rivals
from course_svm.classroom.grading._running.pools import local_pool
from course_svm.classroom.grading._settle import settle
from course_svm.locale import phrase, say

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Line:
    """How one cell that earns points fared."""

    question: Question
    part: Part
    outcome: Outcome
    score: float | None  # None if a person is to mark it
    is_later: bool = False  # it did not fail, but only because all of its conditions are hidden


@dataclass(frozen=True)
class Report:
    names: dict[str, str]  # what its author would call each cell, by grade id
    lines: list[Line]
    notes: list[Note]  # damage that was repaired, and limits that were met
    errors: list[tuple[Label, str]]  # outside the tests
    doubt: CourseError | None  # why the grader would give no score
    is_known: bool  # whether the release was at hand to rebuild it on
    beside: Beside
    other_files: list[str]  # that were used, though they differ from those that are installed


def check(path: Path, hidden: bool = False) -> Report:
    """Run the notebook's tests, the hidden ones too if asked. The file is only read."""
    if not path.is_file():
        raise CourseError(
            say("There is no file {path}. Name the notebook, which ends in .ipynb.", path=path)
        )
    course, is_trusted = whereabouts(path)
    with in_students_words({}):
        submitted = parse_notebook(path.name, path.read_bytes())
    if version_of(submitted) is None and is_short(submitted):  # a master, which its author tries
        Expand(config=course.config if course else Config()).preprocess(submitted, {})
    known = _assignment(path, submitted, hidden, course)
    template = known.templates[0] if known else _own_template(path, submitted)
    outline = outline_of(template.name, {template.name: template.release.cells})
    names = names_for_student(outline, template.release.cells)

    beside = files_beside(path.parent, submitted.cells)
    given = known.support if known else {}
    # A corrected file may have come by itself, unless the instructor's newest are at hand.
    is_newest = course or is_on_a_hub() or _is_later(template.release, submitted)
    files = beside.files | given if is_newest else given | beside.files
    assignment = known or Assignment([template], _modules(files))
    preparer = Preparer(assignment, course, "autograde" if hidden else "validate", is_trusted)
    with in_students_words(names):
        rebuilt = rebuild(template, submitted)
        with local_pool(preparer.sandbox, 1) as pool:
            executed = pool.submit(preparer.job([rebuilt], files)).result()
    settle([rebuilt], executed, preparer.scoring)
    doubt = None
    try:
        refuse_rivals(rebuilt)
        hold_if_in_doubt([rebuilt])
    except CourseError as error:
        doubt = error

    rebuilt.notes += risks(rebuilt, files)
    stray_errors = [
        (label(cell), _error_text(cell))
        for cell in rebuilt.notebook.cells
        if errors(cell) and not is_test(cell) and not is_untouched(cell)
    ]
    lines = list(_lines(rebuilt, outline, hidden))
    others = [name for name in given if files[name] != given[name]]
    return Report(names, lines, rebuilt.notes, stray_errors, doubt, bool(known), beside, others)


@contextmanager
def in_students_words(names: dict[str, str]) -> Iterator[None]:
    """For what stops a student's command, and was worded for their instructor."""
    try:
        yield
    except NeedsAttention as hold:
        raise CourseError(hold.note.for_student(names)) from hold
    except TranslatableError as error:
        raise CourseError(translated(error)) from error


def is_on_a_hub() -> bool:
    """Whether the installed releases are in the exchange, where they are always the newest."""
    has_own = not installed.releases().is_relative_to(installed.notebooks())
    return installed.has_exchange() and has_own


def _is_later(one: NotebookNode, other: NotebookNode) -> bool:
    return correction_of(one) > correction_of(other)


def _modules(files: Files) -> Files:
    """The sandbox must know of these, or it would load a library of the same name instead."""
    return {name: content for name, content in files.items() if name.endswith(".py")}


def _assignment(
    path: Path, submitted: NotebookNode, hidden: bool, course: Course | None
) -> Assignment | None:
    """The release that this notebook began as, with its files."""
    masters = _releases(course, hidden)
    releases = {file: read_notebook(file) for file in masters}
    version = version_of(submitted)
    same = [file for file in releases if version and version_of(releases[file]) == version]
    same = [file for file in same if not _is_later(submitted, releases[file])]
    if not (same or course) and _is_its_own(path, submitted, hidden):
        return None
    file = max(
        same or masters,
        key=lambda one: likeness(releases[one].cells, submitted.cells),
        default=None,
    )
    if file is None or not belongs(releases[file].cells, submitted.cells):
        if hidden or path.name in {release.name for release in releases}:
            why = phrase("{name} is not one of this course's assignments, as released.")
            raise CourseError(say(why, name=path.name))
        return None
    release, source = releases[file], masters[file]
    master = None
    if source and (hidden or source.is_file()):
        master = whole_notebook(str(source), editions.of_file(source))
        if hidden:
            Expand(config=course.config if course else Config()).preprocess(master, {})
    tests = {grade_id(c): c.source for c in master.cells if is_test(c)} if master else {}
    graded = with_sources(release, tests if hidden else {})
    template = Template(file.stem, release, graded, master or master_for(release))
    return Assignment([template], support_files(file.parent, ["*.pyc"]))


def _is_its_own(path: Path, submitted: NotebookNode, hidden: bool) -> bool:
    """Whether a notebook of no installed version is to be judged by the tests that it holds."""
    if version_of(submitted) is None:
        # It may be older than versions are. If so, an installed release can repair its damage.
        return not (hidden or _is_damaged(submitted))
    if hidden:
        raise CourseError(
            f"{path.name} is not a version that is installed, so its hidden tests are not here. "
            "Run this in the folder of the course that released it."
        )
    if not any(map(is_test, submitted.cells)):
        raise CourseError(
            say(
                "{name} has lost the labels that say which cells are tests, and its version is "
                "not installed. The grader can repair that. To check it yourself, restart the "
                "kernel and run all cells.",
                name=path.name,
            )
        )
    return True


def _is_damaged(notebook: NotebookNode) -> bool:
    """Whether a test has lost its labels, or a locked cell was edited or copied."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    locked = [cell for cell in code if grade_id(cell) and is_locked(cell)]
    if not any(map(is_test, code)) or len(set(map(grade_id, locked))) < len(locked):
        return True
    if any("@checks.run" in cell.source and not grade_id(cell) for cell in code):
        return True
    return not all(map(is_as_given, locked))


def _releases(course: Course | None, need_masters: bool) -> dict[Path, Path | None]:
    """Each released notebook with its master: the course's own, or else the installed ones."""
    if course:
        return {
            file: course.source(name) / file.name
            for name in course.assignments()
            for file in sorted(course.release(name).glob("*.ipynb"))
        }
    masters = None
    with nullcontext() if need_masters else suppress(CourseError):
        masters = installed.masters() / "source"
    files = sorted(installed.releases().glob("*/*.ipynb"))
    return {file: masters and masters / file.parent.name / file.name for file in files}


def _own_template(path: Path, submitted: NotebookNode) -> Template:
    if not any(map(is_test, submitted.cells)):
        raise CourseError(say("{name} is not an assignment: it has no test cells.", name=path.name))
    release = release_for(submitted)
    return Template(path.stem, release, release, master_for(release))


def _lines(rebuilt: Rebuilt, outline: Outline, hidden: bool) -> Iterator[Line]:
    cells = rebuilt.notebook.cells
    found = list(outcomes(cells))
    places = {grade_id(cell): index for index, cell in enumerate(cells)}
    for question in questions_for_student(outline):
        for part in question.graded:
            index = places[part.key[1]]
            cell, outcome = cells[index], found[index]
            if not part.is_test:
                is_blank = outcome.result is Result.UNANSWERED and not rebuilt.overflow(index)
                outcome = outcome if is_blank else Outcome(Result.BY_HAND)
            elif errors(cell) and not (outcome.message or outcome.mistake):
                # The author may see what feedback withholds: it is their own run.
                outcome = replace(outcome, message=_error_text(cell))
            is_later = outcome.result is Result.PASSED and is_judged_later(part.cell) and not hidden
            score = auto_score(cell) if part.is_test and not is_later else None
            yield Line(question, part, outcome, score, is_later)


def _error_text(cell: NotebookNode) -> str:
    error = errors(cell)[-1]
    return without_scratch(_COLOUR.sub("", f"{error.ename}: {error.evalue[:1000]}")).strip(": ")
