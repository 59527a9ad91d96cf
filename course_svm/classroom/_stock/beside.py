"""The files beside a master that a pick of its questions takes along."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import Cells
from course_svm.classroom._assignment.gate import Gate
from course_svm.classroom._course.files import Files, read_folder
from course_svm.classroom._course.folder import Course
from course_svm.classroom._stock.master import Master
from course_svm.classroom._stock.pieces import Piece


def files_for(course: Course, master: Master, pieces: list[Piece], composed: Cells) -> Files:
    """Those that the pieces speak of, and harmless ones that no cell does, such as a licence."""
    folder = master.path.parent
    beside = read_folder(folder, [*course.directory.ignore, "*.ipynb"])
    secret = Gate.of(course.config, folder).stops(beside)
    taken = unquote("\n".join(piece.text for piece in pieces))
    whole = unquote("\n".join(piece.text for piece in master.pieces))
    files = {
        path: content
        for path, content in beside.items()
        if _speaks_of(taken, path) or not (_speaks_of(whole, path) or path in secret)
    }
    stopped = Gate(course.config, composed).stops(files)
    for path in sorted(files.keys() & secret.keys() - stopped.keys()):
        raise CourseError(
            f"The picks need {folder / path}, which {secret[path].value}, and the new master could "
            "not keep it from students. Split that file, or pick more."
        )
    return files


def _speaks_of(text: str, path: str) -> bool:
    """A module is named without its suffix, and a folder stands for all that is in it."""
    *folders, name = PurePosixPath(path).parts
    words = map(re.escape, [name.removesuffix(".py"), *folders])
    return bool(re.search(rf"(?<![\w-])({'|'.join(words)})(?![\w-])", text))
