"""`course-svm lab`, `hub`, `check` and `update`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from course_svm._errors import CourseError
from course_svm.classroom._course import installed
from course_svm.classroom.grading._running.sandbox.launch import head_start
from course_svm.cli._grading import _console, _printable, _table

app = typer.Typer()

_WORKSPACE = "~/svm-course"
_HUB_COURSE = "~/svm-class"
_START_PAGE = "lectures/start.ipynb"
_STYLE = "--LabApp.custom_css=True"  # our server extension supplies the style sheet


@app.command(rich_help_panel="For students")
def lab(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [-- JUPYTERLAB_ARGS]",
            help=f"DIR is this folder if it is a workspace or a course, or else {_WORKSPACE}.",
        ),
    ] = None,
) -> None:
    """Fill a workspace with the lectures and assignments, and open JupyterLab there."""
    options = list(arguments or [])
    named = options and not options[0].startswith("-")
    folder = Path(options.pop(0)).expanduser().resolve() if named else _default_folder()
    first_page = _enter(folder)
    if "JUPYTERHUB_SERVICE_URL" in os.environ:  # this is a terminal inside a hub's JupyterLab
        typer.echo("On a hub, JupyterLab is running already. Go on in its file browser.")
        return
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([f"--LabApp.default_url={first_page}", _STYLE, *options])


@app.command(
    rich_help_panel="For instructors",
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def hub(context: typer.Context) -> None:
    """Be each user's server on a JupyterHub: c.Spawner.cmd = ["course-svm", "hub"]."""
    if "JUPYTERHUB_SERVICE_URL" not in os.environ or not find_spec("jupyterhub"):
        raise CourseError(
            "This is for JupyterHub to run, in an environment that has the package jupyterhub. "
            "To open the course yourself, run `course-svm lab`."
        )
    course = Path(_HUB_COURSE).expanduser()
    folder = course if installed.is_course(course) else Path(_WORKSPACE).expanduser()
    os.environ["JUPYTERHUB_DEFAULT_URL"] = _enter(folder)
    os.environ["JUPYTERHUB_ROOT_DIR"] = str(folder)
    sys.stdout.flush()
    server = [sys.executable, "-P", "-m", "jupyterhub.singleuser", _STYLE]
    os.execv(sys.executable, [*server, *context.args])


def _default_folder() -> Path:
    here = Path.cwd()
    is_workspace = (here / _START_PAGE).exists() and not (here / "course_svm").exists()
    return here if is_workspace or installed.is_course(here) else Path(_WORKSPACE).expanduser()


def _enter(folder: Path) -> str:
    """Make ready to run JupyterLab in the folder, and return the address of its first page."""
    import matplotlib.font_manager  # noqa: F401  (builds a cache that a notebook announces in red)

    is_course = installed.is_course(folder)
    if is_course:
        typer.echo(f"Opening the course in {folder} with Formgrader.")
    else:
        _fill(folder)
    os.chdir(folder)  # nbgrader reads its configuration from the working directory
    # Terminals and `!pip` in JupyterLab should find this environment, activated or not.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    if is_course:
        return "/formgrader"
    return f"/lab/tree/{_START_PAGE}" if (folder / _START_PAGE).exists() else "/lab"


def _fill(folder: Path) -> None:
    from course_svm.student.corrections import update_command
    from course_svm.student.update import OTHER_PROBLEM
    from course_svm.student.workspace import fill

    folder.mkdir(parents=True, exist_ok=True)
    try:
        filled = fill(folder)
    except OSError as error:  # with a full disk, a student needs JupyterLab to make room
        failure = f"Not every notebook could be copied to {folder}: {error.strerror}."
        typer.secho(failure, fg="red", err=True)
        return
    if filled.fetches:
        typer.echo("Fetch and submit assignments with Nbgrader > Assignment List.")
    typer.echo(
        f"Your workspace is {folder}. Files added: {len(filled.added)}; no work overwritten."
    )
    for path in filled.renewed:
        typer.echo(f"You had not changed {path.name}, so it is now the newest version.")
    for path in filled.kept:
        typer.echo(f"There is a newer {path.name}. To get it, rename yours and start again.")
    for path in filled.corrected:
        advice = f"{path.name} has been corrected. To move your work into the new version, run:"
        typer.secho(f"{advice}\n  {update_command(path)}", fg="yellow", bold=True)
    for path in filled.other_problem:
        typer.secho(OTHER_PROBLEM.format(source=f"The new {path.name}"), fg="yellow", bold=True)


@app.command(rich_help_panel="For students")
def check(
    notebook: Path,
    hidden: Annotated[
        bool, typer.Option("--all", help="Run the hidden tests too. This needs the masters.")
    ] = False,
) -> None:
    """Run an assignment's checks afresh, as the Validate button does. Exit 1 if one fails."""
    head_start()
    from course_svm.student.check_sheet import check_sheet

    sheet, console = check_sheet(notebook, hidden), _console()
    table = _table("Question", "Result", "Points")
    for row in sheet.rows:
        result = Text(row.standing.words, style=row.standing.colour)
        table.add_row(_printable(row.title), result, row.points)
    console.print(table)
    for row in sheet.rows:
        if row.message:
            console.print(f"\n{_printable(row.title)}", style="bold red")
            console.print(_printable(row.message))
    if sheet.hold:
        console.print(f"\n{_printable(sheet.hold)}", style="bold red")
    for remark in sheet.remarks:  # a command in one must stay on one line, to be copied
        console.print(f"\n{_printable(remark)}", soft_wrap=True)
    console.print(f"\n{sheet.tally}\n{sheet.total}", soft_wrap=True)
    if not sheet.checks_pass:
        raise typer.Exit(1)


@app.command(rich_help_panel="For students")
def update(
    mine: Annotated[Path, typer.Argument(help="The notebook that holds your work.")],
    corrected: Annotated[
        Path | None,
        typer.Argument(
            help="The corrected notebook, or its zip.",
            show_default="the one in your newest handout, or on your hub",
        ),
    ] = None,
) -> None:
    """Move your answers and your own cells into a corrected assignment, and keep a copy."""
    from course_svm.classroom._assignment.questions import in_plain_text
    from course_svm.classroom._gradebook.notes import Kind, Note
    from course_svm.student.update import update

    done = update(mine, corrected)
    names = {name: in_plain_text(words) for name, words in done.names.items()}
    if done.copy:
        typer.echo(
            f"Updated {mine}. Answers kept: {done.answers}. Your own cells: {done.own_cells}."
        )
    elif done.files:
        typer.echo(f"{mine} is that version already.")
    else:
        typer.echo(f"{mine} is that version already, so nothing was changed.")
    cells = {
        "Changed, so read these again": done.changed,
        "New": done.new,
        "Taken out": done.removed,
        "No longer part of the assignment, but kept as cells of your own": done.set_aside,
    }
    for heading, labels in cells.items():
        _list(heading, [one.words_for_student(names) for one in labels])
    _list("New files", [str(file) for file, copy in done.files.items() if not copy])
    replaced = [f"{file} (yours is now {copy.name})" for file, copy in done.files.items() if copy]
    _list("Corrected files", replaced)
    if done.rivals:
        advice = Note(Kind.TWO_VERSIONS, *done.rivals).for_student(names)
        typer.secho(_printable(f"{advice} Both were kept."), fg="yellow", bold=True)
    if done.copy:
        typer.echo(f"Your notebook as it was is now {done.copy}.")
        typer.echo(
            f"Open {mine.name}, run all its cells, and press Validate. If another editor still "
            "shows the old version, save it there and run this command again."
        )


def _list(heading: str, items: list[str]) -> None:
    if items:
        typer.echo(_printable("\n  ".join([f"{heading}:", *dict.fromkeys(items)])))
