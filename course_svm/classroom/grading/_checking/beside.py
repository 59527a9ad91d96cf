"""The files that belong with a student's notebook, wherever on their computer it lies.

A small folder is taken whole. From a crowded one, such as Downloads, we take what the code names.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import Cells
from course_svm.classroom._course.files import MAX_FILES, Files
from course_svm.classroom.grading._code import imported_modules

SMALL_MB = 100  # of files that may be needed
MOST_MB, MOST_FILES = 1000, 50_000  # of files that the code names
LITTER = (".", "__pycache__", "__MACOSX", "~$")
_QUOTED = re.compile(r"""(?=["']([^"'\n]{1,260})["'])|^\s*[%!](.*)""", re.MULTILINE)


@dataclass
class Beside:
    files: Files = field(default_factory=dict)
    is_whole: bool = True  # whether the folder was small
    too_large: list[str] = field(default_factory=list)  # named by the code, and left out


def files_beside(folder: Path, cells: Cells) -> Beside:
    """What the notebook may need in order to run."""
    if (paths := _within(_entries(folder), SMALL_MB, MAX_FILES)) is not None:
        return Beside(_read(folder, paths))
    found = named_files(folder, cells)
    # A name may be put together as the code runs, as in f"part{k}.csv".
    endings = {Path(name).suffix for name in _names(cells)} - {""}
    likely = [one for one in _entries(folder) if one.suffix in endings and one.is_file()]
    room = SMALL_MB * 1e6
    for path in sorted(likely, key=_size)[:MAX_FILES]:
        room -= _size(path)
        found.files |= _read(folder, [path] if room >= 0 else [])
    return found


def named_files(folder: Path, cells: Cells) -> Beside:
    """The files, folders and modules that the code names, and those that its modules name."""
    found, names, seen = Beside(is_whole=False), _names(cells), set()
    places = _entries(folder)
    while named := [one for one in places if one.name in names and one not in seen]:
        for place in named:
            seen.add(place)
            room = MOST_MB - sum(map(len, found.files.values())) / 1e6
            paths = _within([place], room, MOST_FILES - len(found.files))
            if paths is None:
                found.too_large.append(place.relative_to(folder).as_posix())
                places += _entries(place)  # of a folder, the code may name just a part
                continue
            found.files |= (files := _read(folder, paths))
            code = [files[one].decode(errors="replace") for one in files if one.endswith(".py")]
            names |= _names([NotebookNode(cell_type="code", source=one) for one in code])
    return found


def _names(cells: Cells) -> set[str]:
    """Each part of anything that may be a path, and what the imports may stand for."""
    names: set[str] = set()
    for cell in cells:
        for quoted, command in _QUOTED.findall(cell.source if cell.cell_type == "code" else ""):
            names.update(re.split(r"[\\/]+", quoted), re.split(r"[\s\\/]+", command))
    modules = {name.partition(".")[0] for name in imported_modules(cells)}
    return names | modules | {f"{module}.py" for module in modules}


def _within(places: list[Path], megabytes: float, count: int) -> list[Path] | None:
    """The files at and under these places. None as soon as they are too many or too large."""
    files, room = [], megabytes * 1e6
    for number, path in enumerate(_walk(places)):
        if path.is_file():
            files.append(path)
            room -= _size(path)
        if room < 0 or number >= count:
            return None
    return files


def _walk(places: list[Path], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    for place in places:
        yield place
        if place.is_dir() and place.resolve() not in above:  # a link may lead in a circle
            yield from _walk(_entries(place), (*above, place.resolve()))


def _entries(folder: Path) -> list[Path]:
    """Other notebooks are left out, as the grader leaves them out."""
    with suppress(OSError):  # it is a file, or not ours to read
        paths = [one for one in folder.iterdir() if not one.name.startswith(LITTER)]
        return sorted(one for one in paths if one.suffix != ".ipynb" and os.access(one, os.R_OK))
    return []


def _size(path: Path) -> int:
    return path.stat().st_size


def _read(folder: Path, paths: list[Path]) -> Files:
    files = {}
    for path in paths:
        with suppress(OSError):  # if the notebook needs it, the cell that fails will name it
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files
