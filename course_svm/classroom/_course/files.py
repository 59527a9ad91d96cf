"""Read and write the folders that grading deals in."""

import fnmatch
import hashlib
import io
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from nbgrader.utils import rmtree

from course_svm._errors import CourseError

MAX_FILES = 2000
_LITTER = ("__MACOSX", "._*", ".DS_Store", ".ipynb_checkpoints", ".git", "~$*")

Files = dict[str, bytes]  # by path within a folder, with forward slashes


def read_folder(folder: Path, ignore: Iterable[str], limit_mb: float = float("inf")) -> Files:
    """Every ordinary file under the folder. A link could lead to the master, so it is refused."""
    files: Files = {}
    size = 0
    for path in _walk(folder, [*ignore, *_LITTER]):
        name = path.relative_to(folder).as_posix()
        if limit_mb < float("inf"):
            if path.is_symlink() or not path.is_file():
                raise CourseError(f"{name} is a link or a device, not an ordinary file.")
            size += path.stat().st_size
            if size > limit_mb * 1e6 or len(files) == MAX_FILES:
                raise CourseError(
                    f"The submission is over the limit of {limit_mb} MB "
                    f"(c.Grading.submission_mb) or of {MAX_FILES} files."
                )
        if path.is_file():
            files[name] = path.read_bytes()
    return files


def _walk(folder: Path, ignore: list[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not any(fnmatch.fnmatch(path.name, pattern) for pattern in ignore):
            yield from _walk(path, ignore) if path.is_dir() and not path.is_symlink() else [path]


def checksums(files: Files) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def inside(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def zipped(files: Files, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            archive.getinfo(name).external_attr = 0o100644 << 16  # every account may read it
    return buffer.getvalue()


def write_folder(folder: Path, files: Files) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def remove_folder(folder: Path) -> None:
    if folder.exists():
        rmtree(os.fspath(folder))  # nbgrader's, which can remove its read-only files on Windows


def replace_folder(folder: Path, new: Path) -> None:
    remove_folder(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(new, folder)


def write_whole(path: Path, content: bytes, mode: int | None = None) -> Path:
    """Write, then rename: a reader sees the old file or the new one, and never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    if mode is not None:
        partial.chmod(mode)
    return partial.replace(path)
