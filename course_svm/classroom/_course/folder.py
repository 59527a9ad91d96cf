"""A course folder: its configuration, its gradebook, and where nbgrader keeps everything."""

import errno
import glob
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from sqlalchemy.exc import DatabaseError
from traitlets import TraitError
from traitlets.config import Config, PyFileConfigLoader

from course_svm._errors import CourseError
from course_svm.classroom._course import database
from course_svm.classroom._course.backups import Backups

CONFIG_FILE = "nbgrader_config.py"
PAGES = "course-svm-pages"
GRADEBOOK_PATIENCE = 30  # seconds to wait for another program to let go of the gradebook
BACKUP_SECONDS = 600  # between the copies that a long command takes, such as `mark`


class Course:
    """An nbgrader course, as its configuration lays it out."""

    def __init__(self, config: Config) -> None:
        self.config = config
        try:
            self.directory = CourseDirectory(config=config)
        except TraitError as error:
            raise CourseError(f"{CONFIG_FILE} has a bad setting. {error}") from error
        self.root = Path(self.directory.root)
        self._lock = FileLock(self.root / ".course-svm.lock")

    @classmethod
    def open(cls, folder: Path | str = ".") -> "Course":
        """Read the configuration as nbgrader would if it were started in `folder`."""
        folder = Path(folder).resolve()
        if not (folder / CONFIG_FILE).is_file():
            raise CourseError(
                f"{folder} is not a course folder: it has no {CONFIG_FILE}. "
                "Change to your course's folder, or make one with `course-svm init DIR`."
            )
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # nbgrader lets a course keep plugins beside its config
        config = Config()
        for place in [*map(Path, reversed(jupyter_config_path())), folder]:
            if (file := place / CONFIG_FILE).is_file():
                try:
                    config.merge(PyFileConfigLoader(str(file)).load_config())
                except Exception as error:
                    raise CourseError(f"{file} has an error: {error}") from error
        root = folder / config.CourseDirectory.get("root", "")
        config.CourseDirectory.root = str(root)
        if {"?", "%"} & set(str(root)) and "db_url" not in config.CourseDirectory:
            config.CourseDirectory.db_url = database.address(root)
        return cls(config)

    @classmethod
    def of(cls, plugin: Any) -> "Course":
        """The course that nbgrader is at work on, for one of our parts inside it."""
        config = deepcopy(plugin.config)
        while not getattr(plugin, "coursedir", None):
            plugin = plugin.parent
        settings = plugin.coursedir.trait_values(config=True)
        config.CourseDirectory.update(settings)
        return cls(config)

    def with_directories(self, **settings: str) -> "Course":
        """This course, under the same lock, with other settings for c.CourseDirectory."""
        config = deepcopy(self.config)
        config.CourseDirectory.update(settings)
        other = Course(config)
        other._lock = self._lock
        return other

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """nbgrader's gradebook. Whatever is not committed by the end is rolled back."""
        url = make_url(self.directory.db_url)
        if url.get_backend_name() == "sqlite" and "timeout" not in url.query:
            url = url.update_query_dict({"timeout": str(GRADEBOOK_PATIENCE)})
        backups = self.backups()
        try:
            if backups and backups.is_lost():
                raise backups.loss("is gone, or a new one has taken its place")
            database.stamp_if_new(url)
            with Gradebook(url, self.directory.course_id) as gradebook:
                database.add_indexes(gradebook.engine)
                yield gradebook
        except (DatabaseError, sqlite3.DatabaseError, InvalidEntry) as error:
            if "database is locked" in str(error):
                raise CourseError(
                    f"Another program has kept the gradebook locked for {GRADEBOOK_PATIENCE} "
                    "seconds. Close it (a database browser, or a notebook with the gradebook "
                    "open) and run this again. Nothing is lost."
                ) from error
            if "disk is full" in str(error):
                raise OSError(errno.ENOSPC, "The disk is full", "the gradebook") from error
            cause = getattr(error, "orig", error)
            if backups and re.search("malformed|not a database", str(cause)):
                raise backups.loss("is damaged") from error
            raise CourseError(f"The gradebook cannot be used: {cause}.") from error
        if backups:
            with suppress(OSError, sqlite3.DatabaseError):  # the end of the command tries again
                backups.take(unless_within=BACKUP_SECONDS)

    def backups(self) -> Backups | None:
        """None for a gradebook on a server, which has its own administrator."""
        file = database.file_of(make_url(self.directory.db_url))
        autograded = self.root / self.directory.autograded_directory
        return Backups(file, self.root, autograded, GRADEBOOK_PATIENCE) if file else None

    def lock(self) -> BaseFileLock:
        """Hold this, in a `with`, to be the only command that is changing the course."""
        return self._lock

    def assignments(self) -> list[str]:
        """The assignments that have a master."""
        found = self._wildcard(self.directory.source_directory, ".", "*")
        return [name for name in found if any(self.source(name).glob("*.ipynb"))]

    def require(self, assignment: str) -> None:
        """Refuse an assignment that this course does not have."""
        if assignment not in (known := self.assignments()):
            raise CourseError(
                f"This course has no assignment called {assignment!r}. "
                f"It has: {', '.join(known) or 'none'}."
            )
        if "+" in assignment or assignment != assignment.strip():
            raise CourseError(
                f"nbgrader allows no + in the name of an assignment, and no space at its ends. "
                f"Rename the folder {self.source(assignment)}."
            )

    def submitters(self, assignment: str) -> list[str]:
        """The students who have a folder of submitted work."""
        return self._wildcard(self.directory.submitted_directory, "*", assignment)

    def misfiled(self, assignment: str) -> dict[str, Path]:
        """By student, work that is named for the assignment but lies outside its folder."""
        root, found = self.root / self.directory.submitted_directory, {}
        settled = {*self.submitters(assignment), assignment}
        wanted, others = _letters(assignment), set(self.assignments())
        for path in sorted([*root.glob("[!.]*/[!.]*/"), *root.glob("[!.]*/[!.]*.ipynb")]):
            student, name = path.parent.name, _letters(path.stem)
            is_ours = wanted in name and not {path.stem, student} & (others - {assignment})
            if is_ours and student not in settled:
                found[student] = path.relative_to(root)
        return found

    def source(self, assignment: str) -> Path:
        return self._path(self.directory.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._path(self.directory.release_directory, ".", assignment)

    def submitted(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.submitted_directory, student, assignment)

    def earlier(self, assignment: str, student: str) -> Path:
        """Where the attempts that do not count are kept, each in a folder."""
        return self.root / "earlier" / student / assignment

    def autograded(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.autograded_directory, student, assignment)

    def pages(self, assignment: str, student: str) -> Path:
        """Where `grade` leaves a picture of each page that the student photographed or scanned."""
        return self.autograded(assignment, student) / PAGES

    def feedback(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.feedback_directory, student, assignment)

    def private_folders(self) -> list[Path]:
        """What no submission may read, even if it lies among the installed software."""
        exchange = self.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange")
        return [self.root, self.root / exchange, *map(self.source, self.assignments())]

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))

    def _wildcard(self, step: str, student: str, assignment: str) -> list[str]:
        """The folder names that fit where `student` or `assignment` is a star."""
        before, _, after = str(self._path(step, student, assignment)).rpartition("*")
        paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        name = re.compile(f"{re.escape(before)}(.*){re.escape(after)}", re.DOTALL)
        return sorted(name.sub(r"\1", path) for path in paths if Path(path).is_dir())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
