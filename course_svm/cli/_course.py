"""`course-svm init` and `restore`, and the backup that follows every command."""

import sys
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_svm._errors import CourseError
from course_svm.locale import ENGLISH, language_of

if TYPE_CHECKING:
    from course_svm.classroom._course.folder import Course
    from course_svm.publishing.next_term import Carried
    from course_svm.publishing.plans import ShortCourse

app = typer.Typer()

_MOST_NAMED = 4  # in a list that asks nothing of the instructor


@app.command(rich_help_panel="For instructors")
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    old: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="OLD", help="Last term's course, whose edits and settings to keep."
        ),
    ] = None,
    plan: Annotated[
        str | None,
        typer.Option(
            "--plan",
            metavar="PLAN",
            help="one-class, two-classes or term. A short course comes with slides and a handout.",
            show_default="everything, or last term's plan",
        ),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            "--language",
            metavar="CODE",
            help="en, or zh for Simplified Chinese. Whatever students read follows it.",
            show_default="en, or last term's language",
        ),
    ] = None,
) -> None:
    """Make an nbgrader course in DIR, with the lectures, the assignments and a gradebook."""
    from course_svm.classroom._assignment.new_course import create_course
    from course_svm.classroom._course import editions
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._course.zone import course_zone
    from course_svm.publishing import plans
    from course_svm.publishing.furnish import furnish
    from course_svm.publishing.next_term import next_term

    plan, language = plan and plans.named(plan), language and editions.named(language)
    if old and language not in (None, language_of(old.resolve())):
        raise CourseError(
            f"{old} is in another language, and edits cannot be carried from one language to "
            "another. Leave out either --from or --language."
        )
    if old:
        carried, course = next_term(folder, old, plan), Course.open(folder)
    else:
        carried, plan = None, plan or plans.EVERYTHING
        masters, furnishing = plans.assignments_in(plan), partial(furnish, plan=plan)
        course = create_course(folder, masters, furnishing, language or ENGLISH)
    names = ", ".join(course.assignments()) or "no assignments"
    typer.echo(f"Made a course in {course.root} with {names}.")
    if old:
        typer.echo(f"Students, work, marks and due times stay in {old.resolve()}.")
    else:
        typer.echo(
            "Your lectures are in lectures/. The .gitignore keeps masters and grades from git."
        )
        typer.echo("Run the other commands in that folder. Its settings are in nbgrader_config.py.")
    if carried:
        _say_what_was_carried(carried)
    with suppress(CourseError):  # then the first command that needs a zone asks for one
        typer.echo(
            f"Its time zone is {course_zone(course)}, as c.Lateness.timezone says in its settings."
        )
    if plan in plans.SHORT and not old:  # last term's homework may have been personal
        with chdir(course.root):
            _get_ready(course, plans.SHORT[plan])


def _get_ready(course: "Course", short: "ShortCourse") -> None:
    """Do what `slides`, `release` and `handout` would, so that the class can be taught at once."""
    from course_svm.classroom._lms.exchange import exchange_folder, has_plugin
    from course_svm.classroom._lms.release import release
    from course_svm.cli._publishing import HANDOUT, slides
    from course_svm.publishing.handout import write_handout

    commands = [f"slides {Path(name).stem}" for name in short.classes]
    commands += [f"release {short.homework}", "handout"]
    again = ", ".join(f"`course-svm {command}`" for command in commands)
    try:
        for name in short.classes:
            slides(name)
        if has_plugin(course) or exchange_folder(course):  # a release would reach students at once
            typer.echo(f"When students are to have it, run `course-svm release {short.homework}`.")
            return
        release(course, short.homework)
        write_handout(course, HANDOUT)
    except CourseError as error:
        raise CourseError(f"{error}\nThe course is made. To finish, run in it: {again}.") from None
    typer.echo(
        f"Wrote {HANDOUT}, with the lectures and {short.homework}. Give it to your students."
    )
    typer.echo("If they work in Colab, give them the zip from `course-svm handout --colab`.")
    typer.echo(f"After an edit, make these again with {again}.")


def _say_what_was_carried(carried: "Carried") -> None:
    from course_svm.publishing.next_term import Fate

    done = {
        "Kept as you wrote them: {names}.": carried.fates[Fate.KEPT],
        "Corrected, since you had not edited them: {names}.": carried.fates[Fate.CORRECTED],
        "Added: {names}.": carried.fates[Fate.NEW],
        "Left out, since you had deleted them: {names}.": carried.fates[Fate.DELETED],
        "No longer part of the course: {names}.": carried.fates[Fate.WITHDRAWN],
    }
    to_look_over = {
        "We both changed {names}. Yours are kept, and ours are in compare/.": (
            carried.fates[Fate.BOTH_CHANGED]
        ),
        "These files were not copied: {names}.": carried.files_left,
        "These settings were left behind: {names}.": carried.settings_left,
        "These were personal, and `release --personal` draws new problems: {names}.": (
            carried.were_personal
        ),
        "Everyone still gets the points of these cells, tagged full-credit: {names}.": (
            carried.full_credit
        ),
        "To keep the marking page's edits of these rubrics, write them into the master: {names}.": (
            carried.rubrics_left
        ),
    }
    for sentence, names in done.items():
        if len(names) > _MOST_NAMED + 1:
            names = [*names[:_MOST_NAMED], f"and {len(names) - _MOST_NAMED} more"]
        if names:
            typer.echo(sentence.format(names=", ".join(names)))
    notes = [one.format(names=", ".join(names)) for one, names in to_look_over.items() if names]
    for name, why in carried.not_generated.items():
        notes.append(f"{name} was copied, but needs mending before you release it: {why}")
    if carried.new_course_id:
        notes.append(
            f"The exchange still holds last term, so the course id is now {carried.new_course_id}. "
            "Set the same c.CourseDirectory.course_id for the students."
        )
    if notes:
        typer.echo("\n  ".join(["To look over:", *notes]))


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
