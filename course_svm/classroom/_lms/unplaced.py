"""Keep the files that `collect` could give to nobody. While they wait, "missing" is not certain."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._lms.download import Entry, safe_name

_NOBODY = "_unplaced"


def unplaced_folder(course: Course, assignment: str) -> Path:
    return course.earlier(assignment, _NOBODY)


def waiting(course: Course, assignment: str) -> list[Path]:
    return sorted(filter(Path.is_file, unplaced_folder(course, assignment).rglob("*")))


def keep(course: Course, assignment: str, entries: list[Entry], ownerless: Collection[str]) -> None:
    """Copy in the download's files that have no owner, and take out those that now have one."""
    folder = unplaced_folder(course, assignment)
    for entry in entries:
        if not entry.fault:
            path = folder / safe_name(entry.path)
            if entry.path in ownerless:
                write_whole(path, entry.read())
            else:
                with suppress(FileNotFoundError, NotADirectoryError):
                    path.unlink()
