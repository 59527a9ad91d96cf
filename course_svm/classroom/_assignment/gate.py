"""The one gate for files that leave for students. It looks for solutions in them.

A file is judged by what it holds, because a master may have any name: `ridge.ipynb.bak`, an export
as a script, a page or a PDF, or a copy inside a zip.
"""

import re
import string
from collections.abc import Iterable
from enum import Enum
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from nbgrader.utils import is_grade, is_solution, is_task
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm._files.scans import PHOTOGRAPHS
from course_svm.classroom._assignment.cells import (
    is_key,
    is_untouched,
    label,
    parse_notebook,
    read_notebook,
)
from course_svm.classroom._course.contents import UNREADABLE, texts_in
from course_svm.classroom._course.files import Files, read_folder
from course_svm.classroom._course.folder import Course

_SHORTEST_ANSWER = 30  # letters and digits; a shorter one may stand in a file by chance
BACKUPS = ("*~", "*.bak", "*.orig", "*.sw[op]", "#*#", "*.ipynb?*")
_SHOWN = (*PHOTOGRAPHS, ".svg", ".pdf")
_ANSWER_CELL = re.compile(rb'solution"?:true')  # as a notebook or jupytext writes it
_NEARLY_A_MARKER = re.compile(
    r"(?im)^\W*(?:###|===)\W*begin\W*(?:solution|hidden\W*test|mark(?:ing)?\W*scheme)s?\W*"
    r"(?:sealed|recorded)?\W*$"
)
_NOT_LETTERS = bytes(set(range(128)) - set((string.ascii_letters + string.digits).encode()))


class Why(Enum):
    SOLUTION = "holds homework or its answers"
    BACKUP = "is an editor's backup"
    ANSWERS_PICTURE = "is named only by a model answer, a mark scheme or a hidden test"
    SHUT = "is an archive or a PDF that cannot be searched for solutions"


class Gate:
    """Given an assignment's masters, it also knows their model answers where no marker is left."""

    def __init__(self, config: Config, masters: Iterable[NotebookNode] = ()) -> None:
        masters = list(masters)
        answers, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
        schemes = ClearMarkScheme(config=config)
        self._markers = {
            answers.begin_solution_delimeter: answers.end_solution_delimeter,
            tests.begin_test_delimeter: tests.end_test_delimeter,
            schemes.begin_mark_scheme_delimeter: schemes.end_mark_scheme_delimeter,
        }
        parts = [self._split(cell) for cell in masters]
        self._shown = unquote("\n".join(shown for shown, _ in parts))
        secrets = [secret for _, hidden in parts for secret in hidden]
        self._secret = unquote("\n".join(secrets))
        self._code = "\n".join(cell.source for cell in masters if cell.cell_type == "code")
        shown = _letters(self._shown.encode())
        self._answers = [
            answer
            for answer in (_letters(secret.encode()) for secret in secrets)
            if len(answer) >= _SHORTEST_ANSWER and answer not in shown
        ]

    @classmethod
    def of(cls, config: Config, source: Path) -> "Gate":
        """For the assignment whose masters lie in this folder."""
        paths = sorted(source.glob("[!.]*.ipynb"))
        masters = [parse_notebook(f"The master {one.name}", one.read_bytes()) for one in paths]
        return cls(config, [cell for one in masters if _asks(one) for cell in one.cells])

    def stops(self, files: Files) -> dict[str, Why]:
        """The files that may not leave."""
        return {path: why for path in files if (why := self._why(path, files[path]))}

    def is_needed(self, path: str) -> bool:
        """Whether the master's code opens or imports this file."""
        file = PurePosixPath(path)
        is_imported = re.search(rf"(?m)^\s*(import|from) .*\b{re.escape(file.stem)}\b", self._code)
        return file.name in self._code or bool(file.suffix == ".py" and is_imported)

    def refuse_answers(self, name: str, release: NotebookNode) -> None:
        """Raise unless this is a student version, with nothing of the master's left in it."""
        for cell in release.cells:
            marker = _NEARLY_A_MARKER.search(cell.source)
            if marker or any(begin in cell.source for begin in self._markers):
                raise CourseError(
                    f"In {name}, {label(cell)} would show students what it should hide. Spell its "
                    f"marker as one of: {', '.join(self._markers)}."
                )
            if is_solution(cell) and not is_untouched(cell):
                raise CourseError(f"In {name}, {label(cell)} is filled in.")
        text = "\n".join(cell.source for cell in release.cells)
        if not _asks(release) and self._has_answer(text.encode()):
            raise CourseError(f"{name} holds a model answer. Move it away from the master.")

    def _why(self, path: str, content: bytes) -> Why | None:
        name = PurePosixPath(path).name
        if any(fnmatch(name, pattern) for pattern in BACKUPS):
            return Why.BACKUP
        is_secret = _names(self._secret, name) and not _names(self._shown, name)
        if is_secret and name.lower().endswith(_SHOWN):
            return Why.ANSWERS_PICTURE
        try:
            return Why.SOLUTION if any(map(self._has_solution, texts_in(content))) else None
        except UNREADABLE:
            return Why.SHUT

    def _has_solution(self, text: bytes) -> bool:
        plain = text.translate(None, b"\0 \r\n")  # UTF-16 has zeros, and a PDF may lose its spaces
        is_marked = any("".join(one.split()).encode() in plain for one in self._markers)
        is_homework = b"grade_id" in plain and _ANSWER_CELL.search(plain)
        return is_marked or bool(is_homework) or self._has_answer(text)

    def _has_answer(self, text: bytes) -> bool:
        letters = _letters(text.replace(b"\\n", b"")) + _letters(text)  # in JSON, or not
        return any(answer in letters for answer in self._answers)

    def _split(self, cell: NotebookNode) -> tuple[str, list[str]]:
        """What students see of a master's cell, and the parts that they do not."""
        shown, hidden = cell.source, []
        for begin, end in self._markers.items():
            region = re.compile(rf"{re.escape(begin)}.*\n((?s:.*?)).*{re.escape(end)}")
            hidden += region.findall(shown)
            shown = region.sub("", shown)
        is_secret = is_key(cell) or (is_solution(cell) and not hidden)
        return ("", [cell.source]) if is_secret else (shown, hidden)


def left_out(course: Course, assignment: str) -> dict[str, Why]:
    """The files beside a master that students do not get."""
    return Gate.of(course.config, course.source(assignment)).stops(_beside(course, assignment))


def graded_with(course: Course, assignment: str) -> Files:
    """The files beside a master that work is run with: what students got, and what tests need."""
    gate, files = Gate.of(course.config, course.source(assignment)), _beside(course, assignment)
    stopped = {path for path in gate.stops(files) if not gate.is_needed(path)}
    return {path: files[path] for path in files if path not in stopped}


def _beside(course: Course, assignment: str) -> Files:
    return read_folder(course.source(assignment), [*course.directory.ignore, "*.ipynb"])


def released_files(course: Course, assignment: str) -> Files:
    """The student version, on its way out. It may be older than the master, or than this gate."""
    files = read_folder(course.release(assignment), course.directory.ignore)
    gate = Gate.of(course.config, course.source(assignment))
    notebooks = {path for path in files if path.endswith(".ipynb") and "/" not in path}
    advice = f"Run `course-svm release {assignment}`, or press Generate, to make it anew."
    try:
        for path in sorted(notebooks):
            gate.refuse_answers(path, read_notebook(course.release(assignment) / path))
    except CourseError as error:
        raise CourseError(f"The student version may not go out. {error} {advice}") from None
    beside = {path: files[path] for path in files.keys() - notebooks}
    refuse(gate.stops(beside), course.release(assignment), advice)
    return files


def refuse(stopped: dict[str, Why], folder: Path, advice: str) -> None:
    if stopped:
        lines = [f"{folder / path} {why.value}." for path, why in stopped.items()]
        raise CourseError("\n".join([*lines, f"Nothing was given out. {advice}"]))


def _asks(notebook: NotebookNode) -> bool:
    return any(is_grade(cell) or is_solution(cell) or is_task(cell) for cell in notebook.cells)


def _names(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}", text))


def _letters(text: bytes) -> bytes:
    """An answer is then found however it was wrapped, indented or typeset."""
    return text.translate(None, _NOT_LETTERS)
