"""`course-svm init` and `restore`, and the backup that follows every command."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from course_svm._errors import CourseError

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make an nbgrader course in DIR, with the lectures, the assignments and a gradebook."""
    from course_svm.classroom._assignment.new_course import create_course
    from course_svm.classroom._course.zone import course_zone
    from course_svm.publishing.furnish import furnish

    course = create_course(folder, furnish=furnish)
    typer.echo(f"Made a course in {course.root} with {', '.join(course.assignments())}.")
    typer.echo("Your lectures are in lectures/. The .gitignore keeps masters and grades from git.")
    typer.echo("Run the other commands in that folder. Its settings are in nbgrader_config.py.")
    with suppress(CourseError):  # then the first command that needs a zone asks for one
        typer.echo(f"Its time zone is {course_zone(course)}, as c.Lateness.timezone says there.")


@app.command(rich_help_panel="For instructors")
def restore(
    backup: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A copy of the gradebook.", show_default="the latest"
        ),
    ] = None,
    empty: Annotated[
        bool, typer.Option("--empty", help="Begin a new gradebook, with no students or marks.")
    ] = False,
) -> None:
    """Bring back a gradebook that is lost or damaged, or go back to an earlier one."""
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._gradebook.restore import restore

    if backup and empty:
        raise CourseError("Name a file or give --empty, but not both.")
    done = restore(Course.open(), backup, empty)
    if done.source:
        typer.echo(f"Restored {done.source}. Students: {done.students}. Marks: {done.marks}.")
        typer.echo("`course-svm status` shows whether any work needs grading or marking again.")
    else:
        typer.echo("The gradebook is empty. Load the roster, set the due times, and grade again.")
    if done.replaced:
        typer.echo(f"The one that it replaces is now {done.replaced}.")


def back_up() -> None:
    """If the command ran in a course, and its gradebook has changed since the last copy."""
    if "course_svm.classroom._course.folder" not in sys.modules:  # it never opened one
        return
    import sqlite3

    from course_svm.classroom._course.folder import Course

    try:
        with suppress(CourseError, FileNotFoundError):
            if backups := Course.open().backups():
                backups.take()
    except (OSError, sqlite3.DatabaseError) as error:
        typer.secho(f"No backup of the gradebook could be made: {error}", fg="yellow", err=True)
