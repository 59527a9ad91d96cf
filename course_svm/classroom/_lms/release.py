"""Hand an assignment out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from course_svm.classroom._assignment.gate import Why, left_out, released_files
from course_svm.classroom._assignment.generate import generate, note_release
from course_svm.classroom._assignment.notebooks import refuse_copies
from course_svm.classroom._assignment.personal import deal_path
from course_svm.classroom._assignment.rubric import refuse_empty_schemes
from course_svm.classroom._course.files import Files, inside, write_whole, zipped
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.lateness import Schedule, schedule
from course_svm.classroom._gradebook.scores import follow_lateness
from course_svm.classroom._gradebook.students import find_section
from course_svm.classroom._lms.exchange import exchange_folder, has_plugin, run_step
from course_svm.classroom.grading._rehearsal import (
    rehearse_master,
    rehearse_release,
    watched_checks,
)


@dataclass
class Release:
    upload: Path
    schedule: Schedule
    exchange: Path | str | None
    is_personal: bool = False
    watched: Sequence[str] = ()  # checks that must share the student's kernel
    left_out: dict[str, Why] = field(default_factory=dict)  # files beside the master


def release(
    course: Course,
    assignment: str,
    due: datetime | None = None,
    section: str | None = None,
    personal: bool = False,
    redraw: bool = False,
) -> Release:
    """Regenerate the student version, if both it and the master pass on the model answers."""
    course.require(assignment)
    exchange = "your site's exchange" if has_plugin(course) else exchange_folder(course)
    if section is not None:
        with course.gradebook() as gradebook:
            section = find_section(gradebook, section)
    with course.lock():
        refuse_copies(course, assignment)
        rehearse_master(course, assignment)
        refuse_empty_schemes(course, assignment)
        vet = partial(rehearse_release, course, assignment)
        generate(course, assignment, vet, personal, redraw)
        files = released_files(course, assignment)
        note_release(course, assignment)
        with course.gradebook() as gradebook:
            times = schedule(gradebook, assignment, due, section)
        follow_lateness(course, assignment)
        if exchange:
            run_step(course, assignment, "release_assignment")
        is_personal = (course.root / deal_path(assignment)).exists()
        upload, watched = _pack(course, assignment, files), watched_checks(course, assignment)
        stopped = left_out(course, assignment)
        return Release(upload, times, exchange, is_personal, watched, stopped)


def _pack(course: Course, assignment: str, files: Files) -> Path:
    """A lone notebook is uploaded as it is; several files go in a zip."""
    lone, archive = (course.root / "upload" / f"{assignment}{end}" for end in (".ipynb", ".zip"))
    if list(files) == [lone.name]:
        archive.unlink(missing_ok=True)
        return write_whole(lone, files[lone.name])
    lone.unlink(missing_ok=True)
    return write_whole(archive, zipped(inside(assignment, files)))
