"""Make a course folder from the installed masters."""

import shutil
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course import editions, installed
from course_svm.classroom._course.files import remove_folder
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.locale import ENGLISH, language, record_language, speaking

_PARTS = ("source", "release", "gradebook.db", CONFIG_FILE)
_UNFINISHED, _FINISHED = ".course-svm-init", ".course-svm-made"
_LITTER = ("backups", ".course-svm.lock", "__pycache__")  # of making the course

Result = TypeVar("Result")


def create_course(
    folder: Path | str,
    assignments: Sequence[str] | None = None,
    furnish: Callable[[Path], None] = lambda folder: None,
    language: str = ENGLISH,
) -> Course:
    """With all the masters, or the `assignments` named. `furnish` adds more, before any master."""
    folder, files = Path(folder), master_files(assignments)

    def build(aside: Path) -> None:
        furnish(folder)
        copy_files(files, aside)
        for name in (name for name in files if name.endswith(".ipynb")):
            (aside / name).write_bytes(editions.of_file(files[name]))
        record_language(aside, language)
        course = open_new(aside)
        for assignment in course.assignments():
            generate(course, assignment)

    with speaking(language):
        make_aside(folder, build)
    return Course.open(folder)


def master_files(assignments: Sequence[str] | None = None) -> dict[str, Path]:
    """The installed settings, masters and files beside them, by their paths in a course."""
    masters = installed.masters()
    files = {CONFIG_FILE: masters / CONFIG_FILE}
    for path in sorted(masters.glob("source/*/**/*")):
        name = path.relative_to(masters)
        is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
        is_wanted = assignments is None or name.parts[1] in assignments
        if path.is_file() and is_wanted and not is_litter:
            files[name.as_posix()] = path
    return files


def copy_files(files: dict[str, Path], folder: Path) -> None:
    """The copies can be edited, even where the originals are read-only."""
    for name, original in files.items():
        (copy := folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        copy.chmod(copy.stat().st_mode | original.stat().st_mode & stat.S_IXUSR)


def open_new(folder: Path) -> Course:
    """Open a course whose releases are about to be generated for the first time."""
    course = Course.open(folder)
    if course.root.resolve() != folder.resolve():
        raise CourseError(
            f"c.CourseDirectory.root sends every course to {course.root}, so no course was made. "
            f"Take that setting out of {CONFIG_FILE}, also in the folders of `jupyter --paths`."
        )
    course.config.Release.recorded_in = str(installed.our_releases(language()))
    return course


def make_aside(
    folder: Path, build: Callable[[Path], Result], adds: Sequence[str] = ()
) -> Result | None:
    """Build a course aside and then move it in, so a run that is killed can simply be repeated.

    Gives what `build` gave, or None if a killed run had left only the moving to do. `adds` names
    what it will make besides a course's usual parts.
    """
    aside, finished, result = folder / _UNFINISHED, folder / _FINISHED, None
    if not finished.exists():
        _refuse_taken(folder, [*_PARTS, *adds])
        _make_private(folder)
        remove_folder(aside)
        try:
            aside.mkdir()
            result = build(aside)
            _refuse_taken(folder, _built(aside))
            aside.rename(finished)
        finally:
            remove_folder(aside)
    for name in _built(finished):
        _refuse_taken(folder, [name])
        (finished / name).rename(folder / name)
    remove_folder(finished)
    return result


def _refuse_taken(folder: Path, names: Sequence[str]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise CourseError(
            f"{folder} already holds a course ({', '.join(taken)}), and nothing was changed. "
            "Name a new folder."
        )


def _built(folder: Path) -> list[str]:
    """The settings come last, because they make a folder a course."""
    names = sorted(path.name for path in folder.iterdir() if path.name not in _LITTER)
    return sorted(names, key=lambda name: name == CONFIG_FILE)


def _make_private(folder: Path) -> None:
    """For its owner alone, or for its group too if it was set up to be shared with them."""
    folder.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & stat.S_ISVTX:  # such as /tmp
        raise CourseError(f"Every account uses {folder}. Name a new folder for the course.")
    folder.chmod(mode & ~(0o007 if mode & stat.S_ISGID else 0o077))
