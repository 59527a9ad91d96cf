"""Make a course folder from the installed masters."""

import shutil
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import remove_folder
from course_svm.classroom._course.folder import CONFIG_FILE, Course

_PARTS = ("source", "release", "gradebook.db", CONFIG_FILE)  # the last makes it a course
_STAGING = ".course-svm-init"


def create_course(
    folder: Path | str,
    assignments: Sequence[str] | None = None,
    furnish: Callable[[Path], None] = lambda folder: None,
) -> Course:
    """With all the masters, or the `assignments` named. `furnish` adds more, before any master.

    The course is made aside and then moved in, so a run that is killed can simply be repeated.
    """
    folder, masters = Path(folder), installed.masters()
    staged = folder / _STAGING
    was_moving = (staged / CONFIG_FILE).exists() and not (staged / "source").exists()
    if not was_moving:
        if taken := [name for name in _PARTS if (folder / name).exists()]:
            raise CourseError(
                f"{folder} already holds a course ({', '.join(taken)}), and nothing was changed. "
                "Name a new folder."
            )
        _make_private(folder)
        furnish(folder)
        try:
            _build(staged, masters, assignments)
        except BaseException:
            remove_folder(staged)
            raise
    for name in _PARTS:
        if (staged / name).exists():
            (staged / name).rename(folder / name)
    remove_folder(staged)
    return Course.open(folder)


def _make_private(folder: Path) -> None:
    """For its owner alone, or for its group too if it was set up to be shared with them."""
    folder.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & stat.S_ISVTX:  # such as /tmp
        raise CourseError(f"Every account uses {folder}. Name a new folder for the course.")
    folder.chmod(mode & ~(0o007 if mode & stat.S_ISGID else 0o077))


def _build(folder: Path, masters: Path, assignments: Sequence[str] | None) -> None:
    remove_folder(folder)
    litter = shutil.ignore_patterns(".*", "__pycache__")
    (folder / "source").mkdir(parents=True)
    for master in sorted((masters / "source").glob("[!.]*/")):
        if assignments is None or master.name in assignments:
            shutil.copytree(master, folder / "source" / master.name, ignore=litter)
    shutil.copyfile(masters / CONFIG_FILE, folder / CONFIG_FILE)
    course = Course.open(folder)
    course.config.Release.recorded_in = str(installed.notebooks() / "assignments" / "release")
    for assignment in course.assignments():
        generate(course, assignment)
