"""Run a master, and then its student version, on the model answers before any student does."""

from collections.abc import Callable, Iterable
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import grade_id, is_test, label, read_notebook
from course_svm.classroom._assignment.expansion.problems import refuse_shared_answers
from course_svm.classroom._assignment.gate import graded_with
from course_svm.classroom._assignment.generate import read_masters
from course_svm.classroom._assignment.given import (
    Assignment,
    Template,
    support_files,
    with_sources,
)
from course_svm.classroom._assignment.personal import ID
from course_svm.classroom._assignment.student_version import IF_IT_IS_MEANT_TO
from course_svm.classroom._assignment.weights import is_free
from course_svm.classroom._course.files import Files
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.outcomes import auto_score, errors
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._preparing.judging import is_check
from course_svm.classroom.grading._preparing.prepare import Preparer
from course_svm.classroom.grading._running.pools import Pool, local_pool
from course_svm.classroom.grading._settle import settle


def run_master(course: Course, assignment: str) -> list[Rebuilt]:
    course.require(assignment)
    return _run(course, read_masters(course, assignment), graded_with(course, assignment))


def master_failures(course: Course, assignment: str) -> list[str]:
    return _failures(run_master(course, assignment))


def refuse_to_grade_with(assignment: str, models: list[Rebuilt]) -> None:
    """A test that fails the model answer would cost the whole class its points."""
    tests = [cell for one in models for cell in filter(is_test, one.notebook.cells)]
    if any(_falls_short(test) and not is_free(test) for test in tests):
        refusal = (
            f"The master of {assignment} fails its own tests, so nothing was graded. Correct the "
            "test or the model answer, or give that test 0 points."
        )
        raise CourseError("\n  ".join([refusal, *_failures(models)]))


def rehearse_master(course: Course, assignment: str) -> None:
    if not course.submitters(assignment):  # after that, the names of the answers must stay
        for master in read_masters(course, assignment).values():
            refuse_shared_answers(master.cells)
    if failures := master_failures(course, assignment):
        refusal = f"The master of {assignment} fails its own tests, so it was not released:"
        raise CourseError("\n  ".join([refusal, *failures]))


def rehearse_release(course: Course, assignment: str, folder: Path) -> None:
    """A visible test may lean on hidden code, and then no answer can pass it."""
    answered = {}
    for name, master in read_masters(course, assignment).items():
        answers = {grade_id(cell): cell.source for cell in master.cells if is_solution(cell)}
        answers.setdefault(ID, f'{ID} = "rehearsal"')  # if the release is personal
        if not (path := folder / f"{name}.ipynb").is_file():
            raise CourseError(f"{path.name} is beside the master, but not in the student version.")
        answered[name] = with_sources(read_notebook(path), answers)
    files = support_files(folder, course.directory.ignore)
    if failures := _failures(_run(course, answered, files, "validate"), is_whole=False):
        refusal = (
            f"The student version of {assignment} fails on the model answers, so it was not "
            "released. Does visible code use something from a hidden region? Or, in a personal "
            "release, does an answer fit only the classic problem?"
        )
        raise CourseError("\n  ".join([refusal, *failures]))


def watched_checks(course: Course, assignment: str) -> list[str]:
    """The grade ids of the checks that the judge cannot run in a process of its own."""
    preparer = Preparer(Assignment.load(course, assignment), course, is_trusted=True)
    if not any(
        is_check(cell) for one in preparer.assignment.templates for cell in one.graded.cells
    ):
        return []
    with local_pool(preparer.sandbox, 1) as pool:
        return preparer.rehearse(pool)


def rehearse_grading(preparer: Preparer, pool: Pool, warn: Callable[[str], object]) -> None:
    """Test the master in the pool that will grade, and say how well its tests are guarded there."""
    assignment = preparer.assignment.name
    if pool.warning:
        warn(pool.warning)
    try:
        shared = preparer.rehearse(pool)
    except CourseError as error:
        pool.check()
        raise CourseError(
            f"The master of {assignment} could not be run, so nothing was graded. {error}"
        ) from None
    refuse_to_grade_with(assignment, preparer.models)
    if shared:
        warn(only_watched(shared))


def only_watched(checks: Iterable[str]) -> str:
    return (
        "The judge cannot run these checks in a process of its own, so they share the student's "
        f"kernel, and are only watched: {', '.join(checks)}."
    )


def _run(
    course: Course, answered: dict[str, NotebookNode], files: Files, purpose: str = "autograde"
) -> list[Rebuilt]:
    """Run the notebooks under a submission's limits."""
    templates = [Template(name, one, one, one) for name, one in answered.items()]
    notebooks = [Rebuilt(template, template.graded) for template in templates]
    preparer = Preparer(Assignment(templates, files), course, purpose, is_trusted=True)
    with local_pool(preparer.sandbox, 1) as pool:
        executed = pool.submit(preparer.job(notebooks, files, whole=True)).result()
    settle(notebooks, executed, preparer.scoring)
    return notebooks


def _falls_short(test: NotebookNode) -> bool:
    return bool(auto_score(test) != test.metadata.nbgrader.points)


def _failures(notebooks: list[Rebuilt], is_whole: bool = True) -> list[str]:
    failures = []
    for rebuilt in notebooks:
        for cell in rebuilt.notebook.cells:
            is_expected = "raises-exception" in cell.metadata.get("tags", [])
            causes = [f"{error.ename}: {error.evalue}".strip(": ") for error in errors(cell)]
            if is_whole and is_test(cell) and _falls_short(cell):
                causes.append("it does not earn all its points")
            if causes and (is_test(cell) or not is_expected):
                advice = "" if is_test(cell) else f" {IF_IT_IS_MEANT_TO}"
                failures.append(
                    f"In {rebuilt.name}.ipynb, {label(cell)} fails ({causes[0]}).{advice}"
                )
    return failures
