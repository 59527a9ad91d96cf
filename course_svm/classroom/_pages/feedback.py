"""One page for each student, and its way back to them."""

import re
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from babel.dates import format_datetime

from course_svm._errors import CourseError
from course_svm.checks._outcome import WITHHELD
from course_svm.classroom._assignment.personal import ID, shown
from course_svm.classroom._assignment.printed import printed_outline
from course_svm.classroom._assignment.questions import Outline, names_for_student, read_outline
from course_svm.classroom._course.files import write_whole, zipped
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import SECRET, TIMESTAMP, Receipt, read_receipt
from course_svm.classroom._course.zone import course_zone
from course_svm.classroom._gradebook.markbook import Account, MarkBook
from course_svm.classroom._gradebook.marks import Marks, class_marks
from course_svm.classroom._gradebook.notes import Group
from course_svm.classroom._gradebook.outcomes import explain, read_work
from course_svm.classroom._gradebook.status import State
from course_svm.classroom._lms import systems as _lms
from course_svm.classroom._lms.exchange import exchange_folder, hand_back, has_plugin, run_step
from course_svm.classroom._lms.systems import Lms
from course_svm.classroom._pages.handed_in import handed_in, pages_handed_in
from course_svm.classroom._pages.markup import page_language, render_page, typesetter
from course_svm.locale import say


@dataclass
class Returned:
    written: list[Marks] = field(default_factory=list)
    skipped: list[Marks] = field(default_factory=list)
    by_exchange: int = 0
    undelivered: dict[str, str] = field(default_factory=dict)  # by student: the plugin's reason
    archives: dict[Lms, Path] = field(default_factory=dict)


def feedback(course: Course, assignment: str) -> Returned:
    """Write a page for all work that has been run, and send it back the way that it came."""
    typesetter()  # if it is missing, say so before an old page is removed
    with course.lock():
        everyone = class_marks(course, assignment)
        stale = [marks for marks in everyone if marks.status.state is State.NOT_GRADED]
        if stale and not any(marks.was_run for marks in everyone):
            raise CourseError(
                f"No work on {assignment} is graded as it and the master now stand, so the pages "
                f"were left as they are. Run `course-svm grade {assignment}` first."
            )
        outline = read_outline(course, assignment)
        printed = printed_outline(course, assignment, outline) or outline
        with course.gradebook() as gradebook:
            book = MarkBook(gradebook, assignment)
        exchange, uses_plugin = exchange_folder(course), has_plugin(course)
        # nbgrader's own tools look for a page named after the notebook.
        name = outline.notebooks[0] if len(outline.notebooks) == 1 else assignment
        outcome = Returned()
        to_pack: dict[Lms, dict[str, Path]] = {}
        for marks in everyone:
            folder = course.feedback(assignment, marks.student.id)
            if marks.status.state is not State.NOT_GRADED:  # grading may well confirm that page
                for old in folder.glob("*.html"):
                    old.unlink()
            if not marks.was_run:
                outcome.skipped.append(marks)
                continue
            read = printed if marks.status.is_on_paper else outline
            page = _page(course, assignment, read, marks, book)
            write_whole(folder / f"{name}.html", page.encode())
            outcome.written.append(marks)
            submission = course.submitted(assignment, marks.student.id)
            for file in (TIMESTAMP, SECRET):
                if (submission / file).exists():
                    shutil.copyfile(submission / file, folder / file)
            if exchange and (submission / SECRET).exists():
                hand_back(exchange, submission, page)
                outcome.by_exchange += 1
            elif uses_plugin and _came_by_plugin(submission):
                try:
                    run_step(course, assignment, "release_feedback", marks.student.id)
                    outcome.by_exchange += 1
                except CourseError as error:  # the others still get theirs
                    outcome.undelivered[marks.student.id] = str(error)
            else:
                lms, entry = _address(read_receipt(submission), assignment, marks.student.id)
                to_pack.setdefault(lms, {})[entry] = folder / f"{name}.html"
        for lms in (*_lms.SYSTEMS, _lms.PLAIN):
            path = course.root / "upload" / lms.feedback_zip.format(assignment=assignment)
            if lms in to_pack:
                outcome.archives[lms] = _pack(path, to_pack[lms])
            elif not stale:
                path.unlink(missing_ok=True)
        return outcome


def _page(course: Course, assignment: str, outline: Outline, marks: Marks, book: MarkBook) -> str:
    student, time = marks.student.id, marks.status.submitted_at
    answers = {part.key: book.answers.get(("/".join(part.key), student)) for part in outline.parts}
    accounts = {
        key: book.account(answer) if answer else Account(comment=marks.comments.get(key, ""))
        for key, answer in answers.items()
    }
    problem = shown(course, assignment, student)
    names = names_for_student(outline, [part.cell for part in outline.parts])

    def notes(group: Group) -> list[str]:
        return [one.for_student(names) for one in marks.status.notes if one.kind.group is group]

    return render_page(
        "feedback.html",
        outline=outline,
        questions=[one for one in outline.questions if one.graded or one.id[1] != ID],
        marks=marks,
        explain=explain,
        withheld=WITHHELD,
        work=read_work(course, assignment, student, outline),
        files=handed_in(course, assignment, student),
        pages=pages_handed_in(course, assignment, student),
        statement=problem and problem.statement,
        problem=problem,
        accounts=accounts,
        repairs=notes(Group.REPAIR),
        mishaps=notes(Group.MISHAP),
        handed_in=time and _in_words(time.replace(tzinfo=UTC).astimezone(course_zone(course))),
    )


def _in_words(time: datetime) -> str:
    """Such as "Monday 8 March 2027, 17:00 (UTC+08:00)". The pattern is in Unicode's letters."""
    clock = format_datetime(time, say("EEEE d MMMM y, HH:mm"), locale=page_language())
    return say("{time} ({zone})", time=clock, zone=timezone(time.utcoffset() or timedelta()))


def _came_by_plugin(submission: Path) -> bool:
    """A plugin leaves the time. Only `collect` on a download leaves a receipt that names an LMS."""
    return (submission / TIMESTAMP).exists() and not read_receipt(submission).source


def _address(receipt: Receipt, assignment: str, student: str) -> tuple[Lms, str]:
    """The name under which the LMS will know whose page this is."""
    lms = next((lms for lms in _lms.SYSTEMS if lms.name == receipt.source), _lms.PLAIN)
    fields = {"name": "", "key": "", "serial": "0"} | receipt.fields
    # Canvas and Moodle both split the name at underscores to find their numbers.
    fields["name"] = re.sub(r"[_/\\]", " ", fields["name"])
    return lms, lms.feedback.format_map(fields | {"student": student, "assignment": assignment})


def _pack(path: Path, pages: dict[str, Path]) -> Path:
    return write_whole(path, zipped({name: page.read_bytes() for name, page in pages.items()}))
