"""`course-svm questions` and `compose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_svm._errors import CourseError
from course_svm.locale import ENGLISH, speaking

if TYPE_CHECKING:
    from course_svm.classroom._stock.compose import Problem
    from course_svm.classroom._stock.master import Master, Question

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def questions(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", show_default="all")
    ] = None,
) -> None:
    """List the questions that `compose` can take, and what each one needs."""
    from course_svm.classroom._course import installed
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._stock.catalogue import Catalogue

    catalogue = Catalogue(Course.open("." if installed.is_course(Path()) else installed.masters()))
    for name in catalogue.names(assignment) if assignment else catalogue.paths:
        try:
            master = catalogue.master(name)
            if (
                not assignment
                and master.origins
                and set(master.origins) <= {*catalogue.paths} - {name}
            ):
                origins = ", ".join(master.origins)
                typer.secho(name, bold=True)
                typer.echo(f"Composed from {origins}. `course-svm questions {name}` lists it.\n")
            else:
                _list(master)
        except CourseError as error:
            if assignment:
                raise
            typer.secho(f"{error}\n", fg="yellow")
    typer.echo("Pick by part, number, range or id: course-svm compose hw1 ridge:1,2.1-2.3,proof")


@app.command(rich_help_panel="For instructors")
def compose(
    name: Annotated[str, typer.Argument(metavar="NEW", help="The name of the new assignment.")],
    picks: Annotated[
        list[str],
        typer.Argument(metavar="PICK...", help="Such as five_point_svm:1 or ridge:2.1-2.3,3.4."),
    ],
    title: Annotated[str, typer.Option(help="What students see.", show_default="from NEW")] = "",
    after: Annotated[
        str,
        typer.Option(
            metavar="LECTURE,...",
            help="The lectures that it follows, such as two_classes_1,two_classes_2.",
            show_default="those of the questions",
        ),
    ] = "",
) -> None:
    """Write a new master from parts and questions of others, with all that they need."""
    from course_svm.classroom._assignment.expansion.numbers import about
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._stock.catalogue import Catalogue
    from course_svm.classroom._stock.compose import compose

    course = Course.open()
    lectures = [one.strip() for one in after.split(",") if one.strip()]
    problems = compose(course, name, Catalogue(course).pick(picks), title, lectures)
    for problem in problems:
        _report(problem)
    asked = [question for problem in problems for question in problem.questions]
    minutes = [one.minutes or 0 for one in asked]
    with speaking(ENGLISH):
        time = f" Time: about {about(sum(minutes))}." if all(minutes) else ""
    typer.echo(f"Questions: {len(asked)}. Points: {sum(one.points for one in asked):g}.{time}")
    typer.echo(f"Wrote {course.source(name) / name}.ipynb.")
    typer.echo(f"Edit it as you like. `course-svm release {name}` then tests and releases it.")


def _list(master: "Master") -> None:
    from course_svm.classroom._stock.needs import Needs

    rows, needed = [], Needs(master)
    for one in master.questions:
        needs = needed.of(one)
        figures = [",".join(map(str, one.lectures)), str(one.minutes or ""), f"{one.points:g}"]
        rest = ["yes" if needed.suits_paper(one) else "no", " ".join(map(_number, needs))]
        rows.append([one.number, _title(one), one.id, *figures, *rest])
    _table(master.name, ["", "question", "id", "lecture", "min", "points", "paper", "needs"], rows)


def _report(problem: "Problem") -> None:
    from course_svm.classroom._stock.compose import LEFT_OUT

    master, needs, rows = problem.master, problem.needs, []
    for one in problem.questions:
        wanting = dict.fromkeys(pick for pick in problem.picks if one in needs.of(pick))
        why = "" if one in problem.picks else f"brought for {', '.join(map(_number, wanting))}"
        rows.append([problem.numbers[one], _title(one), one.number, f"{one.points:g}", why])
    changes = ", ".join(f"{old} is now {new}" for old, new in problem.names.items())
    notes = {
        "It brings {}.": ", ".join([*problem.set_up, *problem.files]),
        "Another problem has the same names, so {}.": changes,
        f"Its text looks ahead to {{}}, and now says {LEFT_OUT} there. Reword that.": ", ".join(
            sorted(problem.left_out)
        ),
        "Its text has typed numbers. Correct any that mean a question: {}.": ", ".join(
            problem.typed
        ),
    }
    said = [sentence.format(blank) for sentence, blank in notes.items() if blank]
    _table(f"From {master.name}", ["now", "question", "was", "points", ""], rows, *said)


def _table(title: str, header: list[str], rows: list[list[str]], *notes: str) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(one, overflow="fold", no_wrap=one in ("", "id")) for one in header[:-1]]
    table = Table(*columns, header[-1], box=None, pad_edge=False, padding=(0, 1))
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 120
    console.print(title, style="bold")
    console.print(table, *notes, "", sep="\n")


def _title(question: "Question") -> str:
    from course_svm.classroom._assignment.questions import in_plain_text

    return in_plain_text(question.title)


def _number(question: "Question") -> str:
    return question.number or question.id
