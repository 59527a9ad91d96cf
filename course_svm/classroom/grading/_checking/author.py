"""Tell, from where a notebook lies, whether it is the user's own or may be a student's."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from traitlets.config import Config

from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.installed import is_course
from course_svm.classroom._course.settings import Grading


class Whereabouts(NamedTuple):
    course: Course | None  # the one in which the command is run
    is_trusted: bool  # the user's own, or in a course that lets any code run unconfined


def whereabouts(notebook: Path) -> Whereabouts:
    """For someone who works in a course, only its masters and releases are surely their own."""
    here = _course_around(Path.cwd()) if is_course(Path.cwd()) else None
    is_in_course = False
    for path in (Path(os.path.abspath(notebook)), notebook.resolve()):  # noqa: PTH100  (links stay)
        if course := _course_around(path.parent):
            ours = course.directory.source_directory, course.directory.release_directory
            if not _is_under(path, course, *ours):
                return Whereabouts(here, not Grading((here or course).config).confine)
            is_in_course = True
    return Whereabouts(here, is_trusted=is_in_course or not here)


def _course_around(folder: Path) -> Course | None:
    """A submission may hold an nbgrader_config.py. So we run only that of a course we are in."""
    course = None
    for place in filter(is_course, [*reversed(folder.parents), folder]):
        if place != Path.cwd() and place.stat().st_mode & stat.S_ISVTX:
            continue  # in a folder such as /tmp, anyone may have left it
        is_entered = Path.cwd().is_relative_to(place)
        course = Course.open(place) if is_entered else Course(_default_layout(place))
        theirs = course.directory.submitted_directory, course.directory.autograded_directory
        if _is_under(folder, course, *theirs, "earlier"):
            break
    return course


def _default_layout(root: Path) -> Config:
    return Config(CourseDirectory={"root": str(root)})


def _is_under(path: Path, course: Course, *names: str) -> bool:
    return any(path.resolve().is_relative_to((course.root / name).resolve()) for name in names)
