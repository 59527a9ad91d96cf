"""The `course-svm` command. Each subcommand parses, calls and prints."""

import errno
import gc
import io
import sys
from typing import Annotated

import typer

from course_svm._errors import CourseError
from course_svm.cli import (
    _course,
    _grading,
    _marking,
    _publishing,
    _stock,
    _student,
    _translating,
    _week,
)

__all__ = ["main"]

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's 700, a fifth of the start goes on collecting
# jsonschema would load these for formats that nothing checks, and the first takes seconds.
_UNUSED_FORMATS = ("rfc3987_syntax", "isoduration")

_app = typer.Typer(
    name="course-svm",
    help="A Jupyter course on support vector machines.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _commands in (_student, _course, _stock, _grading, _week, _marking, _publishing, _translating):
    _app.add_typer(_commands.app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"course-svm {version('course-svm')}")
        raise typer.Exit


@_app.callback()
def _around_every_command(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Name the release."),
    ] = False,
) -> None:
    if context.invoked_subcommand != "init":  # which may be run in last term's folder
        context.call_on_close(_course.back_up)


def main() -> None:
    """Run the command line; a problem that the user can put right is one message and exit 1."""
    for name in _UNUSED_FORMATS:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it cannot hold Chinese
            stream.reconfigure(errors="backslashreplace")
    try:
        _app(prog_name="course-svm")
    except (CourseError, OSError) as error:
        typer.secho(_explain(error), fg="red", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would search all that nbgrader imports for garbage, on its way out


def _explain(error: CourseError | OSError) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return (
            f"The disk is full, so {error.filename or 'a file'} could not be written. Make room "
            "for this folder and for temporary files, and run the same command again."
        )
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
