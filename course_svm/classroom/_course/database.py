"""The gradebook's address, in a folder of any name, and what its tables need beyond nbgrader's."""

import shutil
from contextlib import suppress
from pathlib import Path, PurePath
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sqlalchemy import URL, Engine, NullPool, create_engine, inspect, make_url, text
from sqlalchemy.exc import OperationalError

# nbgrader finds a notebook's grades by reading every grade, so a class takes quadratic time.
_INDEXED = {
    "grade": "notebook_id",
    "comment": "notebook_id",
    "submitted_notebook": "assignment_id",
    "submitted_assignment": "student_id",
}


def address(root: Path) -> str:
    """The URL of the folder's gradebook.db. nbgrader's own takes ? and % for parts of a URL."""
    file = root / "gradebook.db"
    if "?" in str(file) and not file.exists():
        _bring_home(Path(make_url(f"sqlite:///{file}").database or ""), file)
    return URL.create("sqlite", database=sqlite_uri(file), query={"uri": "true"}).render_as_string()


def sqlite_uri(file: PurePath) -> str:
    """SQLite refuses a URI with a host, so a Windows share's server goes into the path."""
    uri = file.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def file_of(url: URL) -> Path | None:
    """Where the gradebook lies, unless it is on a server."""
    if url.get_backend_name() != "sqlite" or not url.database:
        return None
    is_uri = url.query.get("uri") == "true"
    return Path(url2pathname(urlsplit(url.database).path) if is_uri else url.database)


def _bring_home(stray: Path, file: Path) -> None:
    """The first release kept the gradebook of the folder `what?` beside it, in a file `what`."""
    has_course = (file.parent / "release").is_dir()  # and is not one that `init` is making
    if has_course and stray.is_file():
        with stray.open("rb") as start:
            if start.read(15) == b"SQLite format 3":
                shutil.copyfile(stray, file)


def stamp_if_new(url: URL) -> None:
    """Give a new database its version. nbgrader would run `alembic`, which may not be on PATH."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory
            from nbgrader.dbutil import ALEMBIC_DIR

            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def add_indexes(engine: Engine) -> None:
    """Only for speed, so a gradebook that cannot be written to just now goes without."""
    if engine.name == "sqlite":  # a database server has its own administrator
        with suppress(OperationalError), engine.begin() as connection:
            for table, column in _INDEXED.items():
                name = f"course_svm_{table}_{column}"
                connection.execute(text(f"CREATE INDEX IF NOT EXISTS {name} ON {table} ({column})"))
