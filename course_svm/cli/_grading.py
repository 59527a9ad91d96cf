"""`course-svm grade`, `review` and `status`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from course_svm.classroom.grading._running.sandbox.launch import head_start
from course_svm.cli._changes import change_rows, score_rows
from course_svm.cli._week import Section

if TYPE_CHECKING:
    from course_svm.classroom._gradebook.status import Status
    from course_svm.classroom.grading._grade import Effect

app = typer.Typer()

_STATUS_KEYS = (
    *("assignment", "student", "state", "max_score", "reason", "repairs"),
    *("score", "score_so_far", "submitted_at"),
)
_COLOURS = {
    "graded": "green",
    "needs attention": "red",
    **dict.fromkeys(["awaiting marks", "not yet graded"], "yellow"),
}


@app.command(rich_help_panel="For instructors")
def grade(
    assignment: str,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Run N at once.", show_default="one for each core"),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run them on this Dask cluster.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Grade unchanged work too. Manual marks are kept.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Accept changed questions or points without asking.")
    ] = False,
) -> None:
    """Grade the submissions that are new or have changed, and show where everyone stands."""
    if not scheduler:
        head_start()
    from filelock import Timeout
    from rich.progress import MofNCompleteColumn, Progress

    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._pages.review.page import to_review
    from course_svm.classroom.grading._grade import grade

    course, console = Course.open(), _console(stderr=True)
    assignment = Path(assignment).name  # a shell completes it to source/NAME/
    course.require(assignment)
    try:
        with course.lock().acquire(timeout=0):
            pass
    except Timeout:
        console.print("Another command is changing this course. Waiting for it to finish.")
    ran = 0
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, refresh_per_second=2)
    task = bar.add_task("Grading", total=None, visible=False)

    def advance(done: int, total: int) -> None:
        nonlocal ran
        ran = done
        bar.update(task, completed=done, total=total, visible=console.is_terminal)
        if done and not console.is_terminal:
            console.print(f"Finished {done} of {total}.")

    def warn(text: str) -> None:
        console.print(text, style="bold red")

    def tell(effect: "Effect") -> None:
        bar.stop()
        _show_effect(assignment, effect)

    def agree(effect: "Effect") -> bool:
        nonlocal ran
        tell(effect)
        ran = 0  # that was the trial
        if not sys.stdin.isatty():
            console.print("There is no terminal here in which to ask you.")
            return False
        if is_agreed := typer.confirm("Make this change?"):
            bar.reset(task)
            bar.start()
        return is_agreed

    try:
        with bar:
            standing = grade(
                course, assignment, jobs, scheduler, force, advance, warn, agree, yes, tell
            )
    except KeyboardInterrupt:
        console.print(f"Stopped after {ran}. Run the same command again to grade the rest.")
        raise typer.Exit(130) from None
    console.print(f"Submissions new or changed: {ran}.")
    _show(assignment, standing)
    if ran and (count := to_review(course, assignment, standing)):
        _console().print(f"To look at: {count}. See them with `course-svm review {assignment}`.")


@app.command(rich_help_panel="For instructors")
def review(
    assignment: str,
    against: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An earlier term's course, or its notebooks.")
    ] = None,
) -> None:
    """Write one page of work that a person should look at. It changes no score."""
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._pages.review.page import review

    course = Course.open()
    outcome = review(course, Path(assignment).name, against)
    typer.echo(
        f"Wrote {outcome.path.relative_to(course.root)}. Students: {outcome.students}. "
        f"To look at: {len(outcome.findings)}."
    )


@app.command(rich_help_panel="For instructors")
def status(
    assignment: Annotated[str | None, typer.Argument(help="All of them, if left out.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list for programs.")] = False,
    section: Section = None,
) -> None:
    """Show who is graded, awaiting marks, in need of attention, not yet graded or missing."""
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._gradebook.status import State, statuses

    course = Course.open()
    names = [Path(assignment).name] if assignment else course.assignments()
    standings = {name: statuses(course, name, section) for name in names}
    if as_json:
        everyone = [one for standing in standings.values() for one in standing]
        rows = [{key: getattr(one, key) for key in _STATUS_KEYS} for one in everyone]
        typer.echo(json.dumps(rows, indent=2, default=lambda time: f"{time.isoformat()}+00:00"))
    else:
        for name, standing in standings.items():
            # A list of the whole class for each assignment still to come would bury the others.
            if not assignment and {one.state for one in standing} == {State.MISSING}:
                typer.echo(f"{name}: nothing is submitted.")
            else:
                _show(name, standing)


def _show(assignment: str, standing: "list[Status]") -> None:
    from course_svm.classroom._gradebook.status import State

    console, table = _console(), _table("Student", "State", "Score", "Reason and repairs")
    for one in standing:
        score = "" if one.score_so_far is None else _out_of(one.score_so_far, one.max_score)
        score += " so far" if one.state == State.AWAITING_MARKS else ""
        notes = _printable("\n".join(filter(None, [one.reason, *one.repairs])))
        table.add_row(_printable(one.student), _coloured(one.state), score, notes)
    counts = Counter(one.state for one in standing)
    if standing:
        console.print(table)
    summary = ", ".join(f"{counts[state]} {state}" for state in State if counts[state])
    console.print(f"{assignment}: {summary or 'nobody is enrolled, and nothing is submitted'}.")


def _show_effect(assignment: str, effect: "Effect") -> None:
    console, cells = _console(), _table("Cell", "Before", "After")
    scores = _table("Student", "Before", "After", "Change, in % of the maximum")
    moves = score_rows(effect)
    for change in change_rows(effect):
        cells.add_row(*map(_printable, change))
    for move in moves:
        scores.add_row(*map(_printable, move))
    console.print(f"The questions or points of {assignment} have changed.\n")
    console.print(cells, "")
    if moves:
        console.print(scores, "")
    console.print(f"Scores that move: {len(moves)} of {len(effect.before)}, before late penalties.")


def _console(stderr: bool = False) -> Console:
    """Students' text is printed as it is, never read as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _table(*headings: str) -> Table:
    columns = [
        Column(name, overflow="fold", no_wrap=name in ("State", "Score", "Result", "Points"))
        for name in headings
    ]
    return Table(*columns, box=None, pad_edge=False)


def _coloured(state: str) -> Text:
    return Text(state, style=_COLOURS.get(state, ""))


def _out_of(score: float | None, points: float) -> str:
    return f"{'-' if score is None else f'{score:g}'} / {points:g}"


def _printable(text: str) -> str:
    """Without control characters, by which a file's name could rewrite the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
