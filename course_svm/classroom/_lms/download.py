"""The files in a zip or a folder, checked before any of them is written anywhere."""

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from course_svm._errors import CourseError
from course_svm._files.encoding import guess_encoding
from course_svm._files.scans import is_scan

MAX_FILES = 50_000
MAX_MEGABYTES = 20_000  # the whole download, unpacked: 2,000 photographs take 6,000
MAX_FILE_MEGABYTES = 100
MAX_DEPTH = 20

_NAME_IS_UTF8 = 0x800  # a flag of the zip format
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__"}
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


@dataclass(frozen=True)
class Entry:
    path: str  # relative, with forward slashes
    size: int
    read: Callable[[], bytes]
    is_link: bool = False

    @property
    def fault(self) -> str | None:
        """Why this one file cannot be taken, though the rest of the download can."""
        if self.is_link:
            return "it is a link, not a file"
        if self.size > MAX_FILE_MEGABYTES * 2**20:
            return f"it is larger than {MAX_FILE_MEGABYTES} MB"
        if self.path.count("/") > MAX_DEPTH:
            return f"it is more than {MAX_DEPTH} folders deep"
        if any(len(part.encode(errors="replace")) > 255 for part in self.path.split("/")):
            return "its name is too long"
        return None


@contextmanager
def open_download(path: Path, encoding: str | None = None) -> Iterator[list[Entry]]:
    """List a zip, a folder, a notebook or a scan. Its entries can be read until the block ends."""
    name = path.name.casefold()
    if path.is_dir():
        yield _listed(path.name, _folder_entries(path))
    elif is_scan(path.name) or (".ipynb" in name and not name.endswith(".zip")):  # from an email
        yield [Entry(path.name, path.stat().st_size, path.read_bytes)]
    else:
        with path.open("rb") as file:
            yield _listed(path.name, _zip_entries(path.name, file, encoding))


def safe_name(path: str) -> str:
    """Without the characters that Windows refuses."""
    return re.sub(r'[\x00-\x1f<>:"|?*\\]', "_", path)


def inside_zip(content: bytes, room: int) -> list[Entry]:
    """The files in a student's own zip, which may take up to `room` bytes."""
    name = "The student's zip"
    entries = _listed(name, _zip_entries(name, io.BytesIO(content), None))
    if any(entry.fault for entry in entries) or sum(entry.size for entry in entries) > room:
        raise CourseError(f"It holds a link, or the work is more than {MAX_FILE_MEGABYTES} MB.")
    return entries


def within_limits(name: str, entries: Iterable[Entry]) -> Iterator[Entry]:
    """The same entries, until there are too many or they are too large together."""
    size = 0
    for count, entry in enumerate(entries, 1):
        size += entry.size
        if count > MAX_FILES or size > MAX_MEGABYTES * 2**20:
            raise CourseError(
                f"Unpacked, {name} holds more than {MAX_FILES:,} files or {MAX_MEGABYTES:,} MB, "
                "so nothing was taken from it. Collect it in parts."
            )
        yield entry


def _folder_entries(folder: Path) -> Iterator[Entry]:
    for file in folder.rglob("*"):
        status = file.lstat()
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            relative = file.relative_to(folder).as_posix()
            yield Entry(relative, status.st_size, file.read_bytes, stat.S_ISLNK(status.st_mode))


def _zip_entries(name: str, source: BinaryIO, encoding: str | None) -> Iterator[Entry]:
    try:
        # Windows and macOS do not say how they encode names. Latin-1 gives back the bytes.
        infos = zipfile.ZipFile(source, metadata_encoding="latin_1").infolist()
        unmarked = "\n".join(i.orig_filename for i in infos if not i.flag_bits & _NAME_IS_UTF8)
        encoding = encoding or guess_encoding(unmarked.encode("latin_1"), western="cp437")
        archive = zipfile.ZipFile(source, metadata_encoding=encoding)
    except (LookupError, UnicodeDecodeError):
        raise CourseError(f"The names in {name} cannot be read as {encoding or 'text'}.") from None
    except _UNREADABLE:
        raise CourseError(
            f"{name} is not a zip, a folder, a notebook or a scan. If it was cut short, "
            "download it again."
        ) from None

    def read(info: zipfile.ZipInfo) -> bytes:
        try:
            with archive.open(info) as file:
                return file.read(info.file_size + 1)  # never inflate more than was declared
        except _UNREADABLE as error:
            raise CourseError(
                f"{name} is damaged or has a password, so nothing was taken from it: {error}"
            ) from None

    for info in archive.infolist():
        path = info.filename.replace("\\", "/")
        if ".." in path.split("/") or re.match(r"/|[A-Za-z]:/", path):
            raise CourseError(
                f"{name} has an entry that points outside it, {info.filename!r}. "
                "Nothing was taken from it."
            )
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if parts and not path.endswith("/"):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield Entry("/".join(parts), info.file_size, partial(read, info), is_link)


def _listed(name: str, entries: Iterator[Entry]) -> list[Entry]:
    kept = []
    for entry in within_limits(name, entries):
        parts = entry.path.split("/")
        if _LITTER.isdisjoint(parts) and not parts[-1].startswith("._"):
            kept.append(entry)
    return sorted(kept, key=lambda entry: entry.path)
