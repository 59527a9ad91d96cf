"""Bring back a gradebook that was lost, or go back to an earlier one."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import NullPool, create_engine

from course_svm._errors import CourseError
from course_svm.classroom._course import database
from course_svm.classroom._course.backups import Backups
from course_svm.classroom._course.folder import Course


@dataclass(frozen=True)
class Restored:
    students: int
    marks: int  # given by hand
    source: Path | None  # None for a new gradebook
    replaced: Path | None  # where the old one is now


def restore(course: Course, copy: Path | None = None, empty: bool = False) -> Restored:
    """Put `copy`, an `empty` gradebook or else the latest backup in the gradebook's place."""
    if not (backups := course.backups()):
        raise CourseError("The gradebook is on a database server. Ask its administrator.")
    with course.lock(), TemporaryDirectory() as scratch:
        source = _new_gradebook(course, Path(scratch)) if empty else copy or _latest(backups)
        try:
            students, assignments, marks = backups.count(source)
            if not (empty or students or assignments):
                raise CourseError(f"{source} is not a gradebook with anything in it.")
            replaced = backups.put_back(source)
        except sqlite3.DatabaseError as error:
            raise CourseError(f"{source} is damaged ({error}), so nothing was changed.") from error
        # A copy that only nbgrader has had open would otherwise be taken for a new one.
        database.add_indexes(create_engine(course.directory.db_url, poolclass=NullPool))
    return Restored(students, marks, None if empty else source, replaced)


def _latest(backups: Backups) -> Path:
    """Only in place of a gradebook that is lost or damaged. A sound one may be newer."""
    kept = backups.kept()
    with suppress(sqlite3.DatabaseError):
        if not backups.is_lost() and backups.is_sound():
            lines = [f"{path}: {backups.count(path)[2]} marks by hand" for path in reversed(kept)]
            advice = "The gradebook is sound, so it stays. To go back, name one of its backups:"
            raise CourseError("\n  ".join([advice, *(lines or ["there is none yet"])]))
    if not kept:
        raise CourseError(
            f"There is no backup in {backups.folder}. Name a copy of the gradebook that you have, "
            "or begin a new one with --empty."
        )
    return kept[-1]


def _new_gradebook(course: Course, folder: Path) -> Path:
    with course.with_directories(root=str(folder), db_url=database.address(folder)).gradebook():
        return folder / "gradebook.db"
