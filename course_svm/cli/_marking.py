"""`course-svm mark`: the marking page, packets for a team, and their marks."""

import getpass
import threading
import webbrowser
from collections import Counter
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_svm._errors import CourseError
from course_svm.cli._week import PANEL, Assignment, Section
from course_svm.cli._week_output import _count, _list, _say, _short, _title

if TYPE_CHECKING:
    from course_svm.classroom._gradebook.markbook import Answer, Signed
    from course_svm.classroom._pages.marking.desk import Desk

app = typer.Typer()

LISTED = 20


class Split(StrEnum):
    QUESTION = "question"
    SECTION = "section"


@app.command(rich_help_panel=PANEL)
def mark(
    assignment: Assignment,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILES]", help="The files for --merge.")
    ] = None,
    section: Section = None,
    packets: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="Write one file for each marker, such as ann,bo."),
    ] = None,
    by: Annotated[Split, typer.Option(help="How --packets shares the work.")] = Split.QUESTION,
    merge: Annotated[
        bool, typer.Option("--merge", help="Take in the FILES of marks that packets saved.")
    ] = False,
    marker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is marking, if not your login name.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The page's port.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Mark written answers, one question at a time, alone or with a team."""
    from course_svm.classroom._course.folder import Course
    from course_svm.classroom._gradebook.scores import follow_lateness
    from course_svm.classroom._pages.marking.desk import Desk

    if merge != bool(files):
        raise CourseError("--merge and files of marks go together: --merge FILE [FILE ...]")
    if merge and packets is not None:
        raise CourseError("Give --packets or --merge, not both.")
    if by is Split.SECTION and packets is None:
        raise CourseError("--by goes with --packets. To mark one section, give --section.")
    desk = Desk(Course.open(), assignment, section)
    if desk.rescored:
        _say(f"A change to a mark scheme bears on the score of {_count(desk.rescored, 'answer')}.")
    if files:
        _merge(desk, files)
    elif packets is not None:
        _packets(desk, packets, by)
    else:
        _serve(desk, marker or getpass.getuser(), port, browser)
    follow_lateness(desk.course, desk.assignment)


def _serve(desk: "Desk", marker: str, port: int | None, browser: bool) -> None:
    from course_svm.classroom._pages.marking.server import listen

    with listen(desk, marker, port) as server, suppress(KeyboardInterrupt):
        _standing(desk)
        _say(f"Marking as {marker} at {server.url}")
        _say("Each mark is saved as you go. Press Ctrl-C here when you have finished.")
        if browser:
            # Opening waits for some browsers to close, and they wait for the page.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    _standing(desk)


def _packets(desk: "Desk", names: str, by: Split) -> None:
    from course_svm.classroom._pages.marking.packets import write_packets

    packets = write_packets(desk, names, by is Split.SECTION)
    for packet in packets:
        counts = Counter(_title(desk.tasks[answer.question].title) for answer in packet.answers)
        if packet.path:
            _list(str(_short(packet.path)), (f"{n} × {title}" for title, n in counts.items()))
        else:
            _say(f"Nothing is left for {packet.marker}.", warn=True)
    if left := len(desk.waiting().unmarked) - sum(len(packet.answers) for packet in packets):
        _say(f"In no packet: {_count(left, 'unmarked answer')}.", warn=True)
    _left_out(desk)
    _say("A packet holds model answers, hidden tests and students' work: send it to markers only.")
    _say(f"When their files come back: course-svm mark {desk.assignment} --merge FILES")


def _merge(desk: "Desk", files: list[Path]) -> None:
    from course_svm.classroom._gradebook.markbook import Change, Saving
    from course_svm.classroom._pages.marking.packets import merge

    reasons = {
        Saving.CHANGED: "the work has changed since the packet was made",
        Saving.UNGRADED: "the work is not graded as it now stands; run `grade`, then merge again",
        Saving.UNKNOWN: "there is no such answer",
        Saving.NO_REASON: "a test's score needs a reason",
    }
    last: dict[tuple[str, ...], Saving] = {}  # a marker's changes to one answer count once
    items = []
    for change, result in merge(desk, files):
        task = desk.tasks.get(change.question)
        title = _title(task.title) if task else change.question
        if isinstance(change, Change):
            last[change.student, title, change.who, change.question] = result
        elif result in reasons:
            last["the rubric", title, change.who, change.question] = result
        elif result is Saving.SAVED and change.text:
            items.append(f"{title}, from {change.who}: {change.text}")
    refused = [
        f"{whose}, {title}, from {marker}: {reasons[result]}"
        for (whose, title, marker, _), result in last.items()
        if result in reasons
    ]
    known = sum(result is Saving.KNOWN for result in last.values())
    new = len(last) - len(refused) - known
    _say(f"Merged {_count(new, 'mark')}; {known} had been merged before.")
    _list("New in the rubric", items)
    _list("Refused", refused, warn=True)
    _standing(desk)


def _standing(desk: "Desk") -> None:
    waiting = desk.waiting()

    def opinion(answer: "Answer", signed: "Signed") -> str:
        score = signed.mark.score(waiting.book.rubric(answer.question), answer.points)
        gave = f"{signed.who} gave {'no score' if score is None else format(score, '.4g')}"
        return f"{gave} ({signed.mark.flag})" if signed.mark.flag else gave

    def describe(answer: "Answer") -> str:
        opinions = ", ".join(opinion(answer, signed) for signed in waiting.book.marks(answer))
        return f"{answer.student}, {_title(desk.tasks[answer.question].title)}: {opinions}"

    _say(f"Left to mark: {_count(len(waiting.unmarked), 'answer')}.")
    if again := sum(bool(waiting.book.marks(one)[0].mark.judged) for one in waiting.unmarked):
        _say(f"Of those, marked before the rubric gained or lost an item: {again}.", warn=True)
    for title, answers in [("Conflicts", waiting.conflicts), ("Flagged", waiting.flagged)]:
        title += ", with no score until you settle them in the page"
        _list(title, map(describe, answers), warn=True)
    _left_out(desk)


def _left_out(desk: "Desk") -> None:
    lines = (f"{one.student}: {one.state}" for one in desk.left_out)
    _list("Cannot be marked yet", lines, limit=LISTED, warn=True)
