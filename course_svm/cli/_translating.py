"""`course-svm translations`."""

import textwrap
from typing import Annotated

import typer

from course_svm._errors import CourseError

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def translations(
    language: Annotated[str, typer.Argument(help="Its code, such as zh.")],
    update: Annotated[
        bool,
        typer.Option("--update", help="Put today's English into the catalogues, and compile them."),
    ] = False,
) -> None:
    """List what is shown in English because it lacks a translation. Exit 1 if anything does."""
    from course_svm.classroom._course import installed
    from course_svm.locale import upkeep
    from course_svm.locale.catalogues import forms
    from course_svm.locale.figures import label_files

    lectures, masters, left = installed.notebooks() / "lectures", installed.masters(), 0
    if not installed.has_editions():
        raise CourseError("This course-svm came in a handout. Translate in a clone of the project.")
    for source in upkeep.sources(language, lectures, masters):
        catalogue = source.current(language)
        if update:
            source.write(catalogue)
        for message, faults in upkeep.wanting(catalogue):
            left += 1
            typer.secho(f"{source.path}, for {message.locations[0][0]}", bold=True)
            typer.echo(textwrap.indent(forms(message.id)[-1], "  > "))
            typer.echo(textwrap.indent("\n".join(faults), "  "))
    for path, content in label_files(language, lectures, masters).items() if update else ():
        path.write_bytes(content)
    typer.echo(f"Passages to translate: {left}.")
    if left:
        raise typer.Exit(1)
