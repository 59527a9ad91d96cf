"""The week around grading: roster, release, collect, feedback, report, export and demo."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_svm._errors import CourseError
from course_svm.cli import _week_output as _show

if TYPE_CHECKING:
    from course_svm.classroom._course.folder import Course

app = typer.Typer()

PANEL = "For instructors"


def _name(assignment: str | None) -> str | None:
    return assignment and Path(assignment).name  # a shell completes it to source/NAME/


Assignment = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", callback=_name, help="Such as ridge.")
]
Section = Annotated[str | None, typer.Option(metavar="NAME", help="Only this section.")]
Encoding = Annotated[
    str | None, typer.Option(help="The file's encoding, such as big5, if it is misread.")
]


@app.command(rich_help_panel=PANEL)
def roster(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A CSV, a workbook, or your LMS's gradebook.")
    ],
    encoding: Encoding = None,
    rename: Annotated[
        bool, typer.Option("--rename", help="The ids are right: give them the file's names.")
    ] = False,
    move_due: Annotated[
        bool, typer.Option("--move-due", help="Let due times that are set follow the sections.")
    ] = False,
) -> None:
    """Enrol students. Loading a list again updates them, and removes nobody."""
    from course_svm.classroom._lms.roster import enrol

    with _course() as course:
        _show.enrolment(enrol(course, file, encoding, rename=rename, move_due=move_due))


@app.command(rich_help_panel=PANEL)
def release(
    assignment: Assignment,
    due: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help='Such as "2027-03-08 17:00", by default in the course zone.'
        ),
    ] = None,
    section: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give the due time to this section alone.")
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="Give each student a problem of their own.")
    ] = False,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Drop the personal problems that nobody has yet.")
    ] = False,
) -> None:
    """Test the master, regenerate the student version and hand it out."""
    from course_svm.classroom._course.zone import course_time, course_zone
    from course_svm.classroom._lms.release import release

    if section is not None and due is None:
        raise CourseError("--section goes with --due: every section gets the same notebook.")
    with _course() as course:
        time = None if due is None else course_time(course, due)
        outcome = release(course, assignment, time, section, personal, redraw)
        has_times = outcome.schedule.due or outcome.schedule.sections
        _show.release(outcome, course_zone(course) if has_times else UTC)


@app.command(rich_help_panel=PANEL)
def collect(
    assignment: Assignment,
    download: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DOWNLOAD]", help="The LMS's zip, or a folder. Without it, the exchange."
        ),
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Moodle's grading worksheet, for its numbers and its times."
        ),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="The zone of the LMS's times, if not the course's."),
    ] = None,
    student: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Take only this student's work, or give them a lone file."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Make this work count, whatever was collected before.")
    ] = False,
    class_list: Annotated[
        Path | None,
        typer.Option(
            "--roster", metavar="FILE", help="Enrol these students first, as `roster` does."
        ),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Take in work from an LMS's zip, a folder or the exchange."""
    from course_svm.classroom._course.times import parse_zone
    from course_svm.classroom._lms.collect import collect

    zone = parse_zone(timezone) if timezone else None
    if class_list:
        roster(class_list, encoding)
    with _course() as course:
        outcome = collect(
            course,
            assignment,
            download,
            worksheet,
            zone,
            student=student,
            insist=replace,
            encoding=encoding,
        )
        _show.collection(outcome)
    if download and not outcome.filed:
        raise CourseError("Nothing was collected.")


@app.command(rich_help_panel=PANEL)
def feedback(assignment: Assignment) -> None:
    """Write each student's page, and return it by the exchange or in a zip for the LMS."""
    from course_svm.classroom._pages.feedback import feedback

    with _course() as course:
        _show.feedback(feedback(course, assignment))


@app.command(rich_help_panel=PANEL)
def report(assignment: Assignment, section: Section = None) -> None:
    """Write one page on how the class did, and what to teach again."""
    from course_svm.classroom._pages.report import report

    with _course() as course:
        _show.report(report(course, assignment, section))


@app.command(rich_help_panel=PANEL)
def export(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ],
    assignment: Annotated[
        str | None,
        typer.Argument(
            metavar="[ASSIGNMENT]", callback=_name, help="Without it, all that have work handed in."
        ),
    ] = None,
    into: Annotated[
        Path | None, typer.Option(metavar="GRADEBOOK", help="The LMS's own file, to fill in.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The gradebook's column to fill.")
    ] = None,
    out_of: Annotated[
        float | None, typer.Option(min=0.01, metavar="N", help="That column's maximum.")
    ] = None,
    encoding: Encoding = None,
    zero_missing: Annotated[
        bool, typer.Option("--zero-missing", help="Give 0 where nothing was handed in.")
    ] = False,
    zero_ungraded: Annotated[
        bool,
        typer.Option("--zero-ungraded", help="Give 0 to work that is unmarked or needs attention."),
    ] = False,
) -> None:
    """Write the grades as CSV, or fill them into the LMS's own gradebook."""
    from course_svm.classroom._lms import export as _export

    zero = _export.zero_states(zero_missing, zero_ungraded)
    if into is None and (column or out_of or encoding):
        raise CourseError("--column, --out-of and --encoding go with --into GRADEBOOK.")
    if assignment is None and (column or out_of):
        raise CourseError("--column and --out-of are about one assignment. Name it.")
    with _course() as course:
        if into is None:
            outcome = _export.export(course, assignment, zero)
        else:
            outcome = _export.export_into(course, assignment, into, zero, column, out_of, encoding)
        outcome.save(output)
        _show.export(outcome, output)


@app.command(rich_help_panel=PANEL)
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the course.")],
    assignment: Annotated[
        str, typer.Option(metavar="ID", help="The assignment that the class hands in.")
    ] = "five_point_svm",
) -> None:
    """Take a simulated class from an LMS's zip to feedback, report and grades."""
    from course_svm.cli._demo import run_demo

    run_demo(folder, assignment)


@contextmanager
def _course() -> Iterator["Course"]:
    """The course in this folder. If the command has to give it a time zone, say so afterwards."""
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._course.zone import stated_zone

    course = Course.open()
    had_zone = stated_zone(course.config)
    try:
        yield course
    finally:
        if not had_zone and (zone := stated_zone(course.config)):
            _show.new_zone(zone)
