"""The start page's list of homework, made from what was released, under whatever names."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

import nbformat

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import parse_notebook, whole_notebook
from course_svm.classroom._assignment.links import path_from, targets
from course_svm.classroom._assignment.questions import headings_in
from course_svm.classroom._course.files import Files
from course_svm.locale import phrase, say

START_PAGE = "lectures/start.ipynb"
_PLACE = "homework"  # the id of the cell that the list goes above. Without one, it goes last.
_NONE = phrase("No homework has come with these lectures yet.")
_FETCH = phrase(
    "Fetch an assignment under **Nbgrader ▸ Assignment List** before you follow its link. "
    "Look there for newer ones too."
)
_ITEM = phrase("- [Open `{name}`]({address}) {title}")  # code alone does not look like a link
_ITEM_AFTER = phrase("- [Open `{name}`]({address}) {title} (after [{lecture}]({file}))")


class _Lecture(NamedTuple):
    number: int  # -1 if it has none
    name: str


def with_homework(files: Files, homework: Files, fetches: bool) -> bytes:
    """The start page among `files`, which like the released notebooks go by workspace paths."""
    page = files[START_PAGE]
    items = "\n".join(item for _, item in sorted(_items(homework, files)))
    paragraphs = ["## " + say("Your homework"), items or say(_NONE), *[say(_FETCH)] * fetches]
    cell = nbformat.v4.new_markdown_cell("\n\n".join(paragraphs), id="course-svm-homework")
    cell.metadata.tags = ["not-on-site"]
    try:
        notebook = whole_notebook(START_PAGE, page)
    except CourseError:
        return page
    if notebook.nbformat_minor < 5:  # which has no ids
        del cell["id"]
    # An instructor may have taken their page from a workspace, with its list.
    cells = [one for one in notebook.cells if one.get("id") != cell.get("id", "")]
    place = next((k for k, one in enumerate(cells) if one.get("id") == _PLACE), len(cells))
    notebook.cells = [*cells[:place], cell, *cells[place:]]
    return nbformat.writes(notebook).encode()


def _items(homework: Files, files: Files) -> Iterator[tuple[_Lecture, str]]:
    """A line for each notebook, with the last lecture that its opening cell links to."""
    for name, content in homework.items():
        path, (title, linked) = PurePosixPath(name), _opening(content)
        words = path.stem if path.stem == path.parent.name else f"{path.parent.name}/{path.stem}"
        item = {"name": words, "address": f"../{quote(name)}", "title": title}
        lectures = _lectures([path_from(str(path.parent), file) for file in linked])
        if last := max(lectures, default=None):
            after = {"lecture": _called(last, files), "file": quote(last.name)}
            yield last, say(_ITEM_AFTER, **item, **after)
        else:
            yield _Lecture(-1, ""), say(_ITEM, **item)


def _opening(notebook: bytes) -> tuple[str, list[str]]:
    """The title, and the files that its cell links to."""
    with suppress(CourseError, StopIteration):
        opening = next(filter(headings_in, parse_notebook("", notebook).cells))
        return headings_in(opening)[0]["text"], targets(opening.source)
    return "", []


def _called(lecture: _Lecture, files: Files) -> str:
    if lecture.number >= 0:
        return say("lecture {number}", number=lecture.number)
    title, _ = _opening(files.get(f"lectures/{lecture.name}", b""))
    return title or PurePosixPath(lecture.name).stem


def _lectures(paths: list[str]) -> Iterator[_Lecture]:
    for path in paths:
        if found := re.match(r"lectures/(\d*)[^/]*$", path):
            yield _Lecture(int(found[1] or -1), posixpath.basename(path))
