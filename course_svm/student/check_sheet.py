"""What `check` found, in the words that both the terminal and the Validate button show."""

import json
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from course_svm._errors import CourseError
from course_svm._wording import translated
from course_svm.checks._outcome import Result
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.questions import in_plain_text
from course_svm.classroom._course import installed
from course_svm.classroom._gradebook.notes import NeedsAttention
from course_svm.classroom._gradebook.outcomes import explain
from course_svm.classroom.grading._checking.beside import MOST_FILES, MOST_MB
from course_svm.classroom.grading._checking.check import Line, Report, check
from course_svm.locale import language, say
from course_svm.student.corrections import Offer, compare, installed_correction, update_command
from course_svm.student.ledger import versions_given
from course_svm.student.sheet import STANDINGS, Row, Sheet, Standing


def check_sheet(notebook: Path, hidden: bool = False) -> Sheet:
    report = check(notebook, hidden)
    rows = list(map(_row, report.lines))
    tests = [line for line in report.lines if line.part.is_test]
    all_pass = all(line.outcome.result is Result.PASSED for line in tests)
    names = {name: in_plain_text(words) for name, words in report.names.items()}
    hold = _hold(report.doubt, names) if report.doubt else ""
    remarks = [*_on_the_version(report, notebook), *_on_the_files(report, all_pass)]
    remarks += dict.fromkeys(note.for_student(names) for note in report.notes)
    for cell, error in report.errors:
        where = cell.words_for_student(names)
        remarks.append(say("There is an error in {cell}. {error}", cell=where, error=error))
    return Sheet(rows, remarks, hold, all_pass and not hold, hidden)


def _row(line: Line) -> Row:
    question, outcome = line.question, line.outcome
    standing = Standing.LATER if line.is_later else STANDINGS[outcome.result]
    mistake = f"[{outcome.mistake.name}] " if outcome.mistake else ""
    return Row(
        title=in_plain_text(question.title_of(line.part)),
        heading_id=question.parts[0].cell.get("id", ""),
        standing=standing,
        score=line.score,
        most=line.part.points or 0,
        message=mistake + explain(outcome) if standing is Standing.FAILED else "",
    )


def _hold(doubt: CourseError, names: dict[str, str]) -> str:
    why = doubt.note.for_student(names) if isinstance(doubt, NeedsAttention) else translated(doubt)
    return say("Put this right before you hand in. {why}", why=why)


def _on_the_version(report: Report, notebook: Path) -> Iterator[str]:
    if not report.is_known:
        yield say("This version is not in your handout, so its own checks were run as they stand.")
    if installed.is_course(Path.cwd()):  # whose releases are not the installed ones
        return
    mine = parse_notebook(notebook.name, notebook.read_bytes())
    found = installed_correction(notebook, mine)
    if found and compare(mine, found.notebook, versions_given(notebook)) is Offer.NEWER:
        yield say(
            "This assignment has been corrected. Close this notebook, and move your work into the "
            "new version with this command in a terminal:\n{command}",
            command=update_command(notebook),
        )


def _on_the_files(report: Report, all_pass: bool) -> Iterator[str]:
    if report.other_files:
        yield say(
            "These files differ from those in your handout: {files}. "
            "Yours were used here, but the grader uses your instructor's. That is fine if they "
            "came as a correction.",
            files=say(", ").join(report.other_files[:5]),
        )
    if report.beside.too_large and not all_pass:
        yield say(
            "Validate can take {size} MB in {count} files, so it left out {files}. If a check "
            "needs that, restart the kernel and run all cells instead.",
            size=MOST_MB,
            count=MOST_FILES,
            files=say(", ").join(report.beside.too_large[:5]),
        )


def print_dialog(notebook: str, address: str) -> None:
    """For the Validate button, as JSON. Its rows link to cells of the notebook at `address`."""
    pages = Environment(
        loader=PackageLoader("course_svm.student"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    dialog = pages.get_template("validate.html", globals={"say": say, "language": language})
    try:
        sheet = check_sheet(Path(notebook))
    except CourseError as refusal:
        page, is_complete = dialog.render(sheet=None, refusal=translated(refusal)), False
    else:
        page, is_complete = dialog.render(sheet=sheet, address=address), sheet.is_complete
    print(json.dumps({"html": page, "is_complete": is_complete}))
