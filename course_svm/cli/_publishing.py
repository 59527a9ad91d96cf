"""`course-svm handout`, `slides` and `site`."""

from pathlib import Path
from typing import Annotated

import typer

from course_svm._errors import CourseError

app = typer.Typer()

HANDOUT = Path("upload/svm-handout.zip")


@app.command(rich_help_panel="For instructors")
def handout(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.zip")] = HANDOUT,
) -> None:
    """Write one zip for your students: the software, your lectures, and what you have released."""
    from course_svm.classroom._course.folder import Course
    from course_svm.publishing.handout import write_handout

    done = write_handout(Course.open(), _output(output, ".zip"))
    typer.echo(f"Wrote {output}, with the lectures in {done.lectures}.")
    typer.echo(f"Assignments in it: {', '.join(done.released) or 'none'}.")
    if done.held_back:
        typer.echo(f"Left out until you `course-svm release` them: {', '.join(done.held_back)}.")
    if done.exchange:
        typer.echo("The lectures are in the exchange too. Students get them at their next start.")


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
