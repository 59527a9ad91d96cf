"""`course-svm lab`, `hub`, `check` and `update`."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from course_svm import locale
from course_svm._errors import CourseError
from course_svm.classroom._course import installed
from course_svm.classroom.grading._running.sandbox.launch import head_start
from course_svm.cli._grading import _console, _printable, _table
from course_svm.locale import in_a_row, language_of, record_language, say, speaking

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
    language: Annotated[
        str | None,
        typer.Option(
            "--language",
            metavar="CODE",
            help="en, or zh for Simplified Chinese. The workspace remembers it.",
            show_default="the folder's language",
        ),
    ] = None,
) -> None:
    """Fill a workspace with the lectures and assignments, and open JupyterLab there."""
    from course_svm.classroom._course import editions

    options = list(arguments or [])
    named = options and not options[0].startswith("-")
    folder = Path(options.pop(0)).expanduser().resolve() if named else _default_folder()
    first_page = _enter(folder, language and editions.named(language))
    if "JUPYTERHUB_SERVICE_URL" in os.environ:  # this is a terminal inside a hub's JupyterLab
        typer.echo(say("On a hub, JupyterLab is running already. Go on in its file browser."))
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


def _enter(folder: Path, wanted: str | None = None) -> str:
    """Make ready to run JupyterLab in the folder, and return the address of its first page."""
    import matplotlib.font_manager  # noqa: F401  (builds a cache that a notebook announces in red)

    from course_svm.student.menus import use_language_pack

    is_course, language = installed.is_course(folder), _language_for(folder, wanted)
    if is_course:
        typer.echo(f"Opening the course in {folder} with Formgrader.")
    else:
        with speaking(language):
            _fill(folder, language)
    with suppress(OSError):  # on a full disk, English menus are better than none
        use_language_pack(language)
    os.chdir(folder)  # nbgrader reads its configuration from the working directory
    # Terminals and `!pip` in JupyterLab should find this environment, activated or not.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    if is_course:
        return "/formgrader"
    return f"/lab/tree/{_START_PAGE}" if (folder / _START_PAGE).exists() else "/lab"


def _language_for(folder: Path, wanted: str | None) -> str:
    """Only our own notebooks come in every language. An instructor's are graded as released."""
    fixed = language_of(folder) if installed.is_course(folder) else installed.language_of_class()
    if fixed and wanted not in (None, fixed):
        raise CourseError(
            f"The language of this class's course is {fixed}, and a course has only one. Leave "
            f"out --language. For a new course, run `course-svm init DIR --language {wanted}`."
        )
    return fixed or wanted or language_of(folder)


def _fill(folder: Path, language: str) -> None:
    from course_svm.student.corrections import update_command
    from course_svm.student.update import OTHER_PROBLEM
    from course_svm.student.workspace import fill

    folder.mkdir(parents=True, exist_ok=True)
    try:
        record_language(folder, language)
        filled = fill(folder)
    except OSError as error:  # with a full disk, a student needs JupyterLab to make room
        failure = say(
            "Not every notebook could be copied to {folder}: {cause}.",
            folder=folder,
            cause=error.strerror,
        )
        typer.secho(failure, fg="red", err=True)
        return
    if filled.fetches:
        typer.echo(say("Fetch and submit assignments with Nbgrader > Assignment List."))
    typer.echo(
        say(
            "Your workspace is {folder}. Files added: {added}; no work overwritten.",
            folder=folder,
            added=len(filled.added),
        )
    )
    for path in filled.renewed:
        typer.echo(
            say("You had not changed {name}, so it is now the newest version.", name=path.name)
        )
    for path in filled.kept:
        typer.echo(
            say("There is a newer {name}. To get it, rename yours and start again.", name=path.name)
        )
    for path in filled.corrected:
        advice = say(
            "{name} has been corrected. To move your work into the new version, run:",
            name=path.name,
        )
        typer.secho(f"{advice}\n  {update_command(path)}", fg="yellow", bold=True)
    for path in filled.other_problem:
        source = say("The new {name}", name=path.name)
        typer.secho(say(OTHER_PROBLEM, source=source), fg="yellow", bold=True)


@app.command(rich_help_panel="For students")
def check(
    context: typer.Context,
    notebook: Path,
    hidden: Annotated[
        bool, typer.Option("--all", help="Run the hidden tests too. This needs the masters.")
    ] = False,
) -> None:
    """Run an assignment's checks afresh, as the Validate button does. Exit 1 if one fails."""
    head_start()
    from course_svm.student.check_sheet import check_sheet

    context.with_resource(speaking(locale.language(notebook.resolve().parent)))
    sheet, console = check_sheet(notebook, hidden), _console()
    table = _table(say("Question"), say("Result"), say("Points"))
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
    context: typer.Context,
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

    context.with_resource(speaking(locale.language(mine.resolve().parent)))
    done = update(mine, corrected)
    names = {name: in_plain_text(words) for name, words in done.names.items()}
    if done.copy:
        typer.echo(
            say(
                "Updated {mine}. Answers kept: {answers}. Your own cells: {own}.",
                mine=mine,
                answers=done.answers,
                own=done.own_cells,
            )
        )
    elif done.files:
        typer.echo(say("{mine} is that version already.", mine=mine))
    else:
        typer.echo(say("{mine} is that version already, so nothing was changed.", mine=mine))
    cells = {
        say("Changed, so read these again:"): done.changed,
        say("New:"): done.new,
        say("Taken out:"): done.removed,
        say("No longer part of the assignment, but kept as cells of your own:"): done.set_aside,
    }
    for heading, labels in cells.items():
        _list(heading, [one.words_for_student(names) for one in labels])
    _list(say("New files:"), [str(file) for file, copy in done.files.items() if not copy])
    replaced = [
        say("{file} (yours is now {copy})", file=file, copy=copy.name)
        for file, copy in done.files.items()
        if copy
    ]
    _list(say("Corrected files:"), replaced)
    if done.rivals:
        advice = Note(Kind.TWO_VERSIONS, *done.rivals).for_student(names)
        typer.secho(_printable(in_a_row(advice, say("Both were kept."))), fg="yellow", bold=True)
    if done.copy:
        typer.echo(say("Your notebook as it was is now {copy}.", copy=done.copy))
        typer.echo(
            say(
                "Open {name}, run all its cells, and press Validate. If another editor still "
                "shows the old version, save it there and run this command again.",
                name=mine.name,
            )
        )


def _list(heading: str, items: list[str]) -> None:
    if items:
        typer.echo(_printable("\n  ".join([heading, *dict.fromkeys(items)])))
