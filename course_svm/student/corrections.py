"""Find the release that may correct a student's notebook, and say whether it does."""

import os
import shlex
import subprocess
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path, PurePosixPath, PureWindowsPath

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm._files.folded import folded_in
from course_svm.classroom._assignment.cells import (
    Cells,
    grade_id,
    is_untouched,
    text,
    whole_notebook,
)
from course_svm.classroom._assignment.personal import ID, deal_in
from course_svm.classroom._assignment.version import (
    correction_of,
    is_unchanged,
    listed,
    version_of,
)
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import Files, read_folder
from course_svm.classroom.grading._checking.beside import (
    LITTER,
    MOST_FILES,
    MOST_MB,
    files_beside,
    named_files,
)
from course_svm.classroom.grading._checking.check import is_on_a_hub
from course_svm.classroom.grading._rebuilding.match import belongs, likeness
from course_svm.locale import say

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


class Offer(Enum):
    """What a release is to the notebook that a student has."""

    SAME = auto()
    NEWER = auto()
    OLDER = auto()
    UNKNOWN = auto()  # another version, and nothing tells which came first
    OTHER_PROBLEM = auto()  # it would change the problem that their work is on


@dataclass(frozen=True)
class Correction:
    source: Path
    notebook: NotebookNode
    files: Files  # that go beside it


def compare(mine: NotebookNode, release: NotebookNode, given: Collection[str] = ()) -> Offer:
    """`given` are the versions that the handouts so far have brought."""
    offer = _order(mine, release, given)
    is_same_version = version_of(mine) and version_of(mine) == version_of(release)
    if offer is not Offer.OLDER and not is_same_version and _would_lose_problem(mine, release):
        return Offer.OTHER_PROBLEM
    return offer


def _order(mine: NotebookNode, release: NotebookNode, given: Collection[str]) -> Offer:
    if correction_of(mine) != correction_of(release):
        return Offer.NEWER if correction_of(release) > correction_of(mine) else Offer.OLDER
    # Not every release is counted. Then all that is known is how the student came by each.
    have, offered = version_of(mine), version_of(release)
    if have == offered and (have or likeness(release.cells, mine.cells) == 1):
        return Offer.SAME
    if offered in listed(mine, "replaced"):  # as `update` noted
        return Offer.OLDER
    if have in given or (offered and not have) or is_on_a_hub():
        return Offer.NEWER
    return Offer.UNKNOWN


def _would_lose_problem(mine: NotebookNode, release: NotebookNode) -> bool:
    """A notebook that has lost its problem's cell may have shown any problem."""
    theirs = deal_in(mine.cells)
    is_lost = not theirs and ID in map(grade_id, mine.cells)
    return (is_lost or theirs != deal_in(release.cells)) and _has_work(mine.cells, release.cells)


def _has_work(cells: Cells, release: Cells) -> bool:
    """An id is work too: with it, the problem may have been solved on paper."""
    places = [cell for cell in cells if is_solution(cell) or cell.cell_type == "code"]
    given = {"", *map(text, release)}
    return not all(is_unchanged(cell) or text(cell) in given for cell in places)


def update_command(notebook: Path) -> str:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quote(["course-svm", "update", str(notebook)])


def installed_correction(path: Path, mine: NotebookNode) -> Correction | None:
    """The release of this assignment that the newest handout or the hub has."""
    folder = installed.releases()
    files = {str(file): file.read_bytes() for file in sorted(folder.glob("*/*.ipynb"))}
    if not (found := _fitting(path, mine, files)):
        return None
    source = Path(found[0])
    return Correction(
        source, found[1], read_folder(source.parent, [".*", "__pycache__", "*.ipynb"])
    )


def named_correction(path: Path, mine: NotebookNode, source: Path) -> Correction:
    """From a notebook, the zip that `release` wrote, or the folder that such a zip unpacks into."""
    is_zip = source.suffix.lower() == ".zip" and source.is_file()
    if source.is_dir():
        notebooks = {str(one): one.read_bytes() for one in sorted(source.glob("[!.]*.ipynb"))}
    elif is_zip:
        packed = _unpacked(source)
        notebooks = {name: packed[name] for name in packed if name.endswith(".ipynb")}
    else:
        notebooks = {str(source): source.read_bytes()}
    if not (found := _fitting(path, mine, notebooks)):
        raise CourseError(
            say(
                "{source} is not the same assignment as {path}. Nothing was changed.",
                source=source,
                path=path,
            )
        )
    name, release = found
    if any(folded_in(cell.source) for cell in release.cells):
        raise CourseError(
            say(
                "{source} was made for Colab, and `update` needs the ordinary notebook. Ask your "
                "instructor for that, or copy your answers across yourself. Nothing was changed.",
                source=source,
            )
        )
    if not _is_blank(release):
        raise CourseError(
            say(
                "{source} has answers in it. Name your own notebook first, and then the corrected "
                "one as your instructor gave it. Nothing was changed.",
                source=source,
            )
        )
    if not is_zip:
        return Correction(source, release, _files_of(Path(name).resolve(), release, path))
    folder = name.removesuffix(PurePosixPath(name).name)
    inside = [one for one in packed if one.startswith(folder) and one not in notebooks]
    return Correction(source, release, {one.removeprefix(folder): packed[one] for one in inside})


def _fitting(path: Path, mine: NotebookNode, files: Files) -> tuple[str, NotebookNode] | None:
    """Of the notebooks of this assignment, a blank one, with the same name if there is a choice."""
    releases = [(name, whole_notebook(name, content)) for name, content in files.items()]
    return max(
        (one for one in releases if _is_same_assignment(mine.cells, one[1].cells)),
        key=lambda one: (
            _is_blank(one[1]),
            Path(one[0]).name == path.name,
            likeness(one[1].cells, mine.cells),
        ),
        default=None,
    )


def _is_same_assignment(mine: Cells, release: Cells) -> bool:
    """A correction may reword every cell, but then most answers still keep their names."""
    answers = {grade_id(cell) for cell in release if is_solution(cell)}
    shared = answers & set(map(grade_id, mine))
    return len(shared) > len(answers) / 2 or (bool(release) and belongs(release, mine))


def _is_blank(release: NotebookNode) -> bool:
    return all(is_untouched(cell) for cell in release.cells if is_solution(cell))


def _files_of(notebook: Path, release: NotebookNode, mine: Path) -> Files:
    """A folder that is named after the notebook is all its own. Downloads holds much else."""
    folder = notebook.parent
    if folder == mine.resolve().parent:
        return {}
    gather = files_beside if folder.name.startswith(notebook.stem) else named_files
    return gather(folder, release.cells).files


def _unpacked(source: Path) -> Files:
    try:
        with zipfile.ZipFile(source) as archive:
            members = [one for one in archive.infolist() if not one.is_dir()]
            if len(members) > MOST_FILES or sum(one.file_size for one in members) > MOST_MB * 1e6:
                raise CourseError(
                    say(
                        "{source} holds more than {megabytes} MB or {files} files. "
                        "Nothing was changed.",
                        source=source,
                        megabytes=MOST_MB,
                        files=MOST_FILES,
                    )
                )
            files = {}
            for member in members:
                name = PureWindowsPath(member.filename)  # which reads both kinds of slash
                if name.anchor or ".." in name.parts or ":" in member.filename:
                    raise CourseError(
                        say(
                            "{source} names a file outside its own folder. Nothing was changed.",
                            source=source,
                        )
                    )
                if not any(part.startswith(LITTER) for part in name.parts):
                    files[name.as_posix()] = archive.read(member)
            return files
    except _UNREADABLE:
        raise CourseError(
            say("{source} is damaged. Download it again. Nothing was changed.", source=source)
        ) from None
