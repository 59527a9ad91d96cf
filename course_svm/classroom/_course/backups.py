"""Keep a few copies of the gradebook, notice when it is lost, and bring it back."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from course_svm._errors import CourseError
from course_svm.classroom._course.database import sqlite_uri

LATEST = 5  # copies that are kept, besides the last one of each of
DAYS = 5  # the latest days with a change
_TIME = "%Y-%m-%d-%H%M%S-%f"
# Only a course that has had a gradebook has any of these.
_TRACES = ("upload/*", "personal/*.json", "submitted/*/*/collected.json", ".github/course_svm-*")


class Backups:
    """The copies of one SQLite gradebook, each named after the time of its last change, in UTC."""

    def __init__(self, gradebook: Path, root: Path, autograded: Path, patience: float) -> None:
        self.gradebook, self.folder = gradebook, gradebook.with_name("backups")
        self._root, self._autograded, self._patience = root, autograded, patience

    def kept(self) -> list[Path]:
        """The oldest first."""
        copies = sorted(self.folder.glob("*-????-??-??-??????-??????.db"))
        return [path for path in copies if path.name.rsplit("-", 5)[0] == self.gradebook.stem]

    def is_lost(self) -> bool:
        """Whether there was a gradebook, and now there is none, or a new one in its place."""
        if any(name.startswith("course_svm_") for name in self._tables(self.gradebook)):
            return False  # we have had it open, which we have not if nbgrader has just made it
        if self.kept() or (self.gradebook.exists() and not self.gradebook.stat().st_size):
            return True
        traces = [self._autograded.glob("*/*/"), *map(self._root.glob, _TRACES)]
        return any(map(any, traces)) and not any(self.count(self.gradebook))

    def is_sound(self, file: Path | None = None) -> bool:
        """Whether SQLite finds the gradebook, or this copy of it, undamaged."""
        with self._reading(file or self.gradebook) as database:
            return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))

    def count(self, file: Path) -> tuple[int, int, int]:
        """The students, the assignments and the marks given by hand in a gradebook."""
        if "grade" not in self._tables(file):
            return 0, 0, 0
        with self._reading(file) as database:
            return database.execute(
                "SELECT (SELECT count(*) FROM student), (SELECT count(*) FROM assignment), "
                "(SELECT count(manual_score) FROM grade)"
            ).fetchone()

    def loss(self, what: str) -> CourseError:
        way_back = (
            "Run `course-svm restore`, which brings back the latest backup."
            if self.kept()
            else "Put a copy of it back, or begin a new one with `course-svm restore --empty`."
        )
        return CourseError(
            f"{self.gradebook} {what}. It held the roster, the due times and the marks, so nothing "
            f"was done. {way_back}"
        )

    def take(self, unless_within: float = 0) -> None:
        """Copy the gradebook, if it has changed so many seconds or more after the last copy."""
        changed = datetime.fromtimestamp(self.gradebook.stat().st_mtime, UTC)
        last = max(map(self.time_of, self.kept()), default=None)
        if (last and abs((changed - last).total_seconds()) <= unless_within) or self.is_lost():
            return
        self.folder.mkdir(exist_ok=True)
        self._copy(self.gradebook, self.folder / f"{self.gradebook.stem}-{changed:{_TIME}}.db")
        copies = self.kept()
        last_of_day = {self.time_of(path).date(): path for path in copies}
        for old in set(copies[:-LATEST]) - set(list(last_of_day.values())[-DAYS:]):
            old.unlink(missing_ok=True)

    def time_of(self, copy: Path) -> datetime:
        stamp = copy.stem.removeprefix(f"{self.gradebook.stem}-")
        return datetime.strptime(stamp, _TIME).replace(tzinfo=UTC)

    def put_back(self, copy: Path) -> Path | None:
        """Make a copy the gradebook. What it replaces is set aside for good; say where."""
        whole = self.gradebook.with_name(".course-svm-restored")
        self._copy(copy, whole)
        self.folder.mkdir(exist_ok=True)
        aside = self.folder / f"{self.gradebook.stem}-replaced-{datetime.now(UTC):{_TIME}}.db"
        for suffix in ("", "-journal", "-wal", "-shm"):  # SQLite would apply these to the new one
            if (old := Path(f"{self.gradebook}{suffix}")).exists():
                old.replace(f"{aside}{suffix}")
        whole.replace(self.gradebook)
        return aside if aside.exists() else None

    def _tables(self, file: Path) -> list[str]:
        """And indexes."""
        if not file.exists():
            return []
        with self._reading(file) as database:
            return [name for (name,) in database.execute("SELECT name FROM sqlite_master")]

    def _copy(self, source: Path, target: Path) -> None:
        """A damaged database raises sqlite3.DatabaseError, so it never pushes a good copy out."""
        with TemporaryDirectory(prefix=".course-svm-", dir=target.parent) as scratch:
            partial = Path(scratch, target.name)
            with self._reading(source) as old, closing(sqlite3.connect(partial)) as new:
                old.backup(new)
            if not self.is_sound(partial):
                raise sqlite3.DatabaseError("database disk image is malformed")
            partial.replace(target)

    @contextmanager
    def _reading(self, file: Path) -> Iterator[sqlite3.Connection]:
        """It waits for a writer here, where there is a limit. `backup` would wait for ever."""
        address = f"{sqlite_uri(file.resolve())}?mode=rw"  # which never makes a file
        with closing(sqlite3.connect(address, self._patience, uri=True)) as database:
            database.execute("BEGIN")
            database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            yield database
