"""`course-svm demo`: the week's commands, in order, on a simulated class."""

import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path

import typer
from rich.progress import Progress

from course_svm._errors import CourseError
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.status import Status
from course_svm.classroom._lms.collect import collect
from course_svm.classroom._lms.export import export_into
from course_svm.classroom._lms.roster import enrol
from course_svm.classroom._pages.feedback import feedback
from course_svm.classroom._pages.markup import typesetter
from course_svm.classroom._pages.report import report
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._running.kernels import obstacle
from course_svm.cli import _simulation
from course_svm.cli import _week_output as show


def run_demo(folder: Path, assignment: str) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Name a new folder for the demo.")
    _simulation.require_attempts(assignment)
    typesetter()  # if it is missing, say so before the folder is made
    typer.echo(
        f"These {_simulation.STUDENTS} students are simulated, from model-written sample answers "
        "and a few accidents.\nEach step shows the command that you would type."
    )
    _step(f"init {folder}")
    course = create_course(folder, [assignment])
    with chdir(course.root):
        _week(course, assignment)
    pages = [course.feedback(assignment, f"sim{_simulation.LATE:02}"), course.root / "reports"]
    typer.secho("\nOpen these in a browser:", bold=True)
    for page in pages:
        typer.echo(f"  {folder / page.relative_to(course.root) / assignment}.html")
    typer.echo(
        f"To mark {_simulation.UNMARKED}'s work, run this in {folder}: course-svm mark {assignment}"
    )


def _week(course: Course, assignment: str) -> None:
    gradebook, download = (
        path.relative_to(course.root) for path in _simulation.write_downloads(course, assignment)
    )
    _step(f"roster {gradebook}")
    show.enrolment(enrol(course, gradebook))
    _step(f"collect {assignment} {download}")
    show.collection(collect(course, assignment, download))

    _step(f"grade {assignment}")
    standing = _grade(course, assignment)
    counts = Counter(status.state for status in standing)
    typer.echo(", ".join(f"{count} {state}" for state, count in counts.most_common()) + ".")
    typer.echo(f"Repaired: {', '.join(s.student for s in standing if s.repairs)}.")
    _simulation.mark_written_answers(course, assignment)
    typer.echo("A simulated marker now ticks rubric items, by chance, for all but one student.")

    _step(f"feedback {assignment}")
    show.feedback(feedback(course, assignment))
    _step(f"report {assignment}")
    show.report(report(course, assignment))
    grades = Path("upload", "grades.csv")
    _step(f"export {assignment} --into {gradebook} -o {grades}")
    outcome = export_into(course, assignment, gradebook, set())
    outcome.save(grades)
    show.export(outcome, grades)


def _grade(course: Course, assignment: str) -> list[Status]:
    if why := obstacle():
        typer.echo(
            f"`grade` would refuse to run real students' code here, because {why}. "
            "The simulated answers are our own, so the demo allows itself to."
        )
        course.config.Grading.confine = False  # not in the folder, which may get real work later
    with Progress(transient=True, disable=not sys.stdout.isatty()) as bar:
        task = bar.add_task("Grading", total=None)
        return grade(
            course, assignment, progress=lambda n, of: bar.update(task, completed=n, total=of)
        )


def _step(command: str) -> None:
    typer.secho(f"\n$ course-svm {command}", bold=True)
