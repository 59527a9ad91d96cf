"""What a course of each size takes from the installed lectures and masters."""

from dataclasses import dataclass
from pathlib import Path

import nbformat

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import whole_notebook
from course_svm.classroom._assignment.links import relinked_files, targets
from course_svm.classroom._course import editions, installed
from course_svm.classroom._course.files import Files, inside, read_folder, write_whole

EVERYTHING, TERM = "everything", "term"
_RECORD = ".course-svm.plan"  # so that next term's course is of the same size
_START = "start.ipynb"
_IN_EVERY_PLAN = (_START, "your_own_data.ipynb")


@dataclass(frozen=True)
class ShortCourse:
    classes: tuple[str, ...]
    homework: str


SHORT = {
    "one-class": ShortCourse(("one_class.ipynb",), "first_svm"),
    "two-classes": ShortCourse(("two_classes_1.ipynb", "two_classes_2.ipynb"), "problem_sheet"),
}
PLANS = (*SHORT, TERM, EVERYTHING)


def named(typed: str) -> str:
    plan = "-".join(typed.casefold().replace("_", " ").split())
    if plan not in PLANS:
        raise CourseError(f"There is no plan called {typed!r}. Choose from: {', '.join(PLANS)}.")
    return plan


def plan_of(course: Path) -> str:
    record = course / _RECORD
    return named(record.read_text(encoding="utf-8")) if record.is_file() else EVERYTHING


def record_plan(course: Path, plan: str) -> None:
    write_whole(course / _RECORD, plan.encode())


def assignments_in(plan: str) -> list[str]:
    if plan in SHORT:
        return [SHORT[plan].homework]
    left_out = {short.homework for short in SHORT.values() if plan == TERM}
    return sorted({one.name for one in installed.masters().glob("source/*/")} - left_out)


def lectures_in(plan: str) -> Files:
    """By their paths in a course. A link to anything else is plain text until it is there."""
    folder = installed.notebooks() / "lectures"
    files = read_folder(folder, [".*"])
    if plan in SHORT:
        files = {name: files[name] for name in (*_IN_EVERY_PLAN, *SHORT[plan].classes)}
    elif plan == TERM:
        left_out = {name for short in SHORT.values() for name in short.classes}
        files = {name: files[name] for name in files.keys() - left_out}
    files = editions.of_folder(folder, files)
    if plan != EVERYTHING:
        files[_START] = _start_page(files)
    return relinked_files(inside("lectures", files))


def _start_page(lectures: Files) -> bytes:
    """The ordinary page, less each cell that leads to a lecture which is not here."""
    page = whole_notebook(_START, lectures[_START])
    page.cells = [cell for cell in page.cells if set(targets(cell.source)) <= lectures.keys()]
    return nbformat.writes(page).encode()
