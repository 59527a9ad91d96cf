"""A student's graded notebook as a marker sees it: pieces of HTML that are safe to show."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import PurePosixPath
from urllib.parse import unquote

from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from course_svm._errors import CourseError
from course_svm._files.scans import is_scan
from course_svm.classroom._assignment.cells import (
    Cells,
    grade_id,
    holds_picture,
    is_editable,
    is_untouched,
    parse_notebook,
    read_notebook,
    text,
)
from course_svm.classroom._assignment.questions import Part, Question
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.work import ON_PAPER
from course_svm.classroom._pages.handed_in import handed_in, pages_handed_in
from course_svm.classroom._pages.markup import code, image, markdown, output, prose
from course_svm.classroom._pages.pictures import data_address, embed
from course_svm.locale import say

MAX_OUTPUTS = 20  # of one cell


class Script:
    def __init__(
        self, course: Course, assignment: str, student: str, release: dict[str, Cells]
    ) -> None:
        folder = course.autograded(assignment, student)
        self._notebooks = {name: read_notebook(folder / f"{name}.ipynb").cells for name in release}
        self._given = {text(cell) for cells in release.values() for cell in cells}
        handed_out = {path.name for path in course.release(assignment).rglob("*")}
        self._files = handed_in(course, assignment, student)
        self.pages = pages_handed_in(course, assignment, student)
        self._extras = [
            path
            for path in self._files
            if PurePosixPath(path).name not in handed_out and ".ipynb" not in path.lower()
            if not (self.pages and is_scan(path))
        ]

    def whole(self) -> Iterator[Markup]:
        for name, cells in self._notebooks.items():
            for cell in cells:
                yield Markup('<div data-key="{}/{}"></div>').format(name, grade_id(cell))
                yield from self._cell(cell)
        yield from self._other_files()

    def is_on_paper(self, part: Part) -> bool:
        """Whether the answer is to be looked for among the pages."""
        return ON_PAPER in self.cell(part).metadata or is_untouched(self.cell(part))

    def answer(self, question: Question, part: Part, has_notebook: bool) -> Iterator[Markup]:
        """What is to be marked first, and then whatever else may bear on it."""
        if has_notebook:
            yield from self._in_notebook(question, part)
        if self.is_on_paper(part) or not part.is_test:
            yield from self._other_files()

    def _in_notebook(self, question: Question, part: Part) -> Iterator[Markup]:
        marked = self.cell(part)
        around = [cell for cell in self._stretch(question, part.key[0]) if cell is not marked]
        if part.is_answer:
            yield from self._cell(marked)
        elif part.is_test:
            yield _label(say("WHAT THE TEST SAID"))
            yield from _outputs(marked)
        for cell in around:
            if self._is_own(cell):
                yield _label(say("A CELL OF THE STUDENT'S OWN"))
                yield from self._cell(cell)
            elif is_solution(cell) and not (part.is_answer and is_grade(cell)):
                yield _label(say("THEIR CODE") if cell.cell_type == "code" else say("THEIR ANSWER"))
                yield from self._cell(cell)
            elif "nbgrader" in cell.metadata and not is_grade(cell):
                yield from _outputs(cell)  # a drawing of their answer, say
        if is_untouched(marked):
            yield from self._stray_writing(around)
        elif ON_PAPER in marked.metadata:
            for cell in filter(holds_picture, self._notebooks[part.key[0]]):
                if cell not in around and (is_solution(cell) or self._is_own(cell)):
                    yield _label(say("A PICTURE ELSEWHERE IN THE NOTEBOOK"))
                    yield from self._cell(cell)

    def cell(self, part: Part) -> NotebookNode:
        notebook, name = part.key
        return next(cell for cell in self._notebooks[notebook] if grade_id(cell) == name)

    def _stretch(self, question: Question, notebook: str) -> Cells:
        """The question's cells, with those that the student added among and after them."""
        cells = self._notebooks[notebook]
        names = {_name(part.cell) for part in question.parts} - {None}
        places = [place for place, cell in enumerate(cells) if _name(cell) in names]
        start, end = places[0], places[-1] + 1
        while start and is_solution(cells[places[0]]) and self._is_own(cells[start - 1]):
            start -= 1
        while end < len(cells) and (self._is_own(cells[end]) or not text(cells[end])):
            end += 1
        return cells[start:end]

    def _is_own(self, cell: NotebookNode) -> bool:
        return not grade_id(cell) and text(cell) not in {"", *self._given}

    def _cell(self, cell: NotebookNode) -> Iterator[Markup]:
        if is_untouched(cell):
            yield Markup('<p class="cell muted">{}</p>').format(say("Not answered."))
        elif cell.cell_type != "code":
            is_theirs = is_solution(cell) or self._is_own(cell)
            body = self._writing(cell) if is_theirs else prose(cell)
            yield Markup('<div class="cell{}">{}</div>').format(" own" * is_theirs, body)
        elif is_editable(cell):
            yield Markup('<div class="cell">{}</div>').format(code(cell.source))
        else:
            folded = Markup('<details class="cell"><summary>{}</summary>{}</details>')
            yield folded.format(say("Given code"), code(cell.source))
        yield from _outputs(cell)

    def _writing(self, cell: NotebookNode) -> Markup:
        return markdown(cell.source, cell.get("attachments"), self._files)

    def _stray_writing(self, shown: Cells) -> Iterator[Markup]:
        """Prose from anywhere in what was handed in, even from a cell that grading put back."""
        known = {"", *self._given, *map(text, shown)}
        for path in filterfalse(is_scan, self._files):
            with suppress(CourseError):  # it is no notebook
                for cell in parse_notebook(path, self._files[path]).cells:
                    is_prose = cell.cell_type != "code" and not cell.metadata.nbgrader.get(
                        "solution"
                    )
                    if is_prose and text(cell) not in known:
                        yield _label(say("WRITTEN ELSEWHERE IN THE NOTEBOOK"))
                        yield Markup('<div class="cell own">{}</div>').format(self._writing(cell))

    def _other_files(self) -> Iterator[Markup]:
        """Those that no answer shows. What is not a picture can only be downloaded."""
        cells = [cell for cells in self._notebooks.values() for cell in cells]
        links = [
            c.source for c in cells if is_solution(c) and ("![" in c.source or "<img" in c.source)
        ]
        linked = unquote(" ".join(links)).casefold()
        heading = _label(say("ALSO HANDED IN"))
        for path in self._extras:
            name, content = PurePosixPath(path).name, self._files[path]
            picture = embed(content)
            if not picture:
                link = Markup('<p><a download="{}" href="{}">{}</a></p>')
                suffix = PurePosixPath(path).suffix
                address = data_address("application/octet-stream", content)
                words = say("Download a {suffix} file", suffix=suffix)
                yield heading + link.format(f"handed-in{suffix}", address, words)
            elif name.casefold() not in linked:
                yield heading + image(picture)


def _name(cell: NotebookNode) -> str | None:
    return grade_id(cell) or cell.get("id")


def _label(words: str) -> Markup:
    return Markup('<div class="label cell">{}</div>').format(words)


def _outputs(cell: NotebookNode) -> Iterator[Markup]:
    return map(output, cell.get("outputs", [])[:MAX_OUTPUTS])
