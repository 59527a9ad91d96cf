"""`course-svm handout`, `paper`, `slides` and `site`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_svm._errors import CourseError
from course_svm.locale import language, speaking

if TYPE_CHECKING:
    from course_svm.publishing.handout import Handout

app = typer.Typer()

HANDOUT = Path("upload/svm-handout.zip")
COLAB = Path("upload/svm-colab.zip")


@app.command(rich_help_panel="For instructors")
def handout(
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.zip", show_default=f"{HANDOUT} or {COLAB}"),
    ] = None,
    colab: Annotated[
        bool,
        typer.Option("--colab", help="Write notebooks that each run alone in Colab or VS Code."),
    ] = False,
) -> None:
    """Write one zip for your students: the software, your lectures, and what you have released."""
    from course_svm.classroom._course.folder import Course
    from course_svm.publishing.handout import write_handout

    if colab:
        _colab_handout(output)
    else:
        output = output or HANDOUT
        _report(write_handout(Course.open(), _output(output, ".zip")), output)


def _colab_handout(output: Path | None) -> None:
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._course.installed import is_course
    from course_svm.publishing.colab.write import LARGE_KB, write_colab

    # From a folder inside a course, all of our homework must not pass for that course's.
    here = Path.cwd()
    course = Course.open() if any(map(is_course, [here, *here.parents])) else None
    output = _output(output or (COLAB if course else Path(COLAB.name)), ".zip")
    done = write_colab(course, output)
    if not course:
        typer.echo("This folder is not a course, so the zip has every installed assignment.")
    _report(done.handout, output)
    for name, size in done.large.items():
        typer.secho(f"{name} is {size:,} KB. Over {LARGE_KB} KB, it may open slowly.", fg="yellow")
    if names := ", ".join(done.not_carried):
        typer.secho(f"These are in the zip, but no lecture carries them: {names}.", fg="yellow")
    typer.echo("Unpack it. Then upload a notebook to Colab, or open it in VS Code.")


def _report(done: "Handout", output: Path) -> None:
    typer.echo(f"Wrote {output}, with the lectures in {done.lectures}.")
    typer.echo(f"Assignments in it: {', '.join(done.released) or 'none'}.")
    if done.held_back:
        typer.echo(f"Left out until you `course-svm release` them: {', '.join(done.held_back)}.")
    if done.exchange:
        typer.echo("The lectures are in the exchange too. Students get them at their next start.")


@app.command(rich_help_panel="For instructors")
def paper(
    assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.html", show_default="paper/ASSIGNMENT.html"),
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="Give each enrolled student numbers of their own.")
    ] = False,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Drop the personal problems that nobody has yet.")
    ] = False,
) -> None:
    """Write a sheet or an exam to print, and its key in another file."""
    from rich.console import Console

    from course_svm.classroom._assignment.questions import in_plain_text
    from course_svm.classroom._course.folder import Course
    from course_svm.publishing.paper.write import write_paper

    course = Course.open()
    course.require(assignment)
    output = _output(output or Path("paper", f"{assignment}.html"), ".html")
    with Console(stderr=True).status("Writing. Personal sheets take about a second each."):
        done = write_paper(course, assignment, output, personal, redraw)
    total = sum(one.points for one in done.questions)
    typer.echo(f"Wrote {output}. Questions: {len(done.questions)}. Points: {total:g}.")
    if done.students:
        shared = f" By chance, {done.sharing} share theirs with another." if done.sharing else ""
        typer.echo(f"It has {done.students} named copies, with personal numbers.{shared}")
    typer.echo(f"The key is {done.key}. Open each file in a browser to print it.")
    if done.left_out:
        typer.secho("Left out, as they need a computer:", fg="yellow")
        for one in done.left_out:
            typer.echo(f"  {one.number} {in_plain_text(one.title)}")
        typer.echo(
            f"Their {sum(one.points for one in done.left_out):g} points still count in the "
            "gradebook. For an exam, `course-svm compose` one from the others."
        )
    if numbers := ", ".join(one.number for one in done.speak_of_code):
        typer.secho(f"These still speak of code, so read them: {numbers}.", fg="yellow")


@app.command(rich_help_panel="For instructors")
def slides(
    lecture: Annotated[str, typer.Argument(help="Its number or name, or a notebook's path.")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.html", show_default="the lecture's name"),
    ] = None,
) -> None:
    """Write a lecture's slides as one file, which presents offline and prints to PDF."""
    from course_svm.publishing.lectures import find_lecture, lectures_folder
    from course_svm.publishing.slides import deck

    path = find_lecture(lecture, lectures_folder(Path.cwd()))
    output = _output(output or Path(f"{path.stem}.html"), ".html")
    typer.echo(f"Running {path}.")
    with speaking(language(path.resolve().parent if Path(lecture).is_file() else None)):
        output.write_text(deck(path), encoding="utf-8")
    typer.echo(f"Wrote {output}. Open it in a browser: arrow keys move, N shows notes, P prints.")


@app.command(rich_help_panel="For instructors")
def site(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Build the lectures and the library's manual as a static web site in DIR."""
    from course_svm.publishing.lectures import lectures_folder
    from course_svm.publishing.site import build_site

    lectures = lectures_folder(Path.cwd())
    typer.echo(f"The lectures are those in {lectures}.")
    for warning in build_site(lectures, folder, lambda path: typer.echo(f"Ran {path.name}.")):
        typer.secho(warning, fg="yellow", err=True)
    typer.echo(f"Built the site. Open {folder / 'index.html'}, or copy {folder} to a web server.")


def _output(path: Path, suffix: str) -> Path:
    """Refuse now, and not after the work. The suffix also keeps a slip from costing a notebook."""
    if path.suffix.lower() != suffix:
        raise CourseError(f"The name after -o must end in {suffix}, and {path} does not.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
