"""Read a notebook's cells, tell their kinds apart, and name them."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode, convert, from_dict, v4
from nbgrader.utils import compute_checksum, is_grade, is_locked, is_solution, is_task

from course_svm._files.folded import as_released
from course_svm._wording import Say, TranslatableError, in_english
from course_svm.locale import phrase, say

MAX_CELLS = 2000
SKIP = "skip-execution"
HELPERS = "helpers"  # the tag of a cell that defines what several checks use
KEY = "key"  # the tag of a model answer and mark scheme for the test below, if done on paper
STAMP = re.compile(r"\n{0,2}<!-- course-svm (version|correction) ([0-9a-f]{1,12}) -->")
NO_LINK, NO_HREF = "data-course-svm-link", "data-course-svm-to="  # as `links.py` hides an address
_PLAIN_LINK = re.compile(rf'<span {NO_LINK}="([^"]*)">((?:(?!</?span).)*)</span>', re.DOTALL)
_CALLED = {  # by a cell's role
    "answer": (phrase("the answer of “{title}”"), phrase("the answer {name}")),
    "test": (phrase("the test of “{title}”"), phrase("the test {name}")),
    "cell": (phrase("the cell of “{title}”"), phrase("the cell {name}")),
}
_NO_NOTEBOOKS = {  # by how the file begins
    b"%PDF": phrase("{name} cannot be read as a notebook: it is a PDF."),
    b"PK": phrase("{name} cannot be read as a notebook: it is a zip archive."),
    b"<": phrase("{name} cannot be read as a notebook: it is a web page."),
}

Cells = list[NotebookNode]


def grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id") or "")


def grade_ids(cells: Cells) -> set[str]:
    return {grade_id(cell) for cell in cells} - {""}


def text(cell: NotebookNode) -> str:
    """A cell's source, less the release's stamp and the blanks that editors add and remove."""
    return trimmed(unstamped(cell.source))


@lru_cache(512)  # a rebuild compares each cell many times
def trimmed(source: str) -> str:
    return "\n".join(line.rstrip() for line in with_links(source).strip().splitlines())


def with_links(source: str) -> str:
    """The text as its author wrote it, before any of its links was made plain."""
    source = _PLAIN_LINK.sub(lambda link: f"[{link[2]}]({html.unescape(link[1])})", source)
    return source.replace(NO_HREF, "href=")


def unstamped(source: str) -> str:
    """The text of a cell, without the comments that say which release it is from."""
    return STAMP.sub("", source) if "<!--" in source else source


def is_test(cell: NotebookNode) -> bool:
    is_run = cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)
    return is_run and not (is_problem(cell) or is_helpers(cell))


def is_problem(cell: NotebookNode) -> bool:
    """The cell that states the data. To nbgrader it is a test, so that it may hide a part."""
    return is_locked(cell) and "\n@checks.problem(" in cell.source


def is_editable(cell: NotebookNode) -> bool:
    return not (is_locked(cell) or is_task(cell))


def is_skipped(cell: NotebookNode) -> bool:
    return has_tag(cell, SKIP)


def is_helpers(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and has_tag(cell, HELPERS)


def is_key(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and has_tag(cell, KEY)


def has_tag(cell: NotebookNode, tag: str) -> bool:
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and tag in tags


def holds_picture(cell: NotebookNode) -> bool:
    """JupyterLab pastes a picture as an attachment, and Colab into the text."""
    return cell.cell_type != "code" and bool(
        cell.get("attachments") or "data:image/" in cell.source
    )


def is_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not (is_solution(cell) or is_key(cell))


def asks(cell: NotebookNode) -> bool:
    """Whether this is an answer, or something that earns points."""
    has_role = is_solution(cell) or is_grade(cell) or is_task(cell)
    return bool(has_role) and not (is_problem(cell) or is_helpers(cell))


def points(cell: NotebookNode) -> float:
    is_marked = is_grade(cell) or is_task(cell)
    return float(cell.metadata.nbgrader.get("points") or 0) if is_marked else 0.0


def is_by_hand(cell: NotebookNode) -> bool:
    """Whether a person marks it."""
    return bool(is_task(cell) or (is_grade(cell) and is_solution(cell)))


def is_untouched(cell: NotebookNode) -> bool:
    """Whether this is an answer that still holds what the release put there."""
    return is_solution(cell) and cell.metadata.nbgrader.get("checksum") == compute_checksum(cell)


def is_as_given(cell: NotebookNode) -> bool:
    """Whether a cell with a label is as it was released, however damaged its metadata."""
    with suppress(KeyError, TypeError, ValueError):
        return bool(cell.metadata.nbgrader["checksum"] == compute_checksum(cell))
    return False


def is_python(notebook: NotebookNode) -> bool:
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    return str(language).lower() == "python"


class Label(NamedTuple):
    """Which cell a message means: one with a grade id, or else one that begins with these words."""

    role: str
    name: str

    def words(self, titles: Mapping[str, str], say: Say = in_english) -> str:
        if self.role == "own":
            return say("the cell that begins {words!r}", words=self.name)
        by_title, by_id = _CALLED[self.role]
        if self.name in titles:
            return say(by_title, title=titles[self.name])
        return say(by_id, name=self.name)

    def words_for_student(self, names: Mapping[str, str]) -> str:
        """Ids mean nothing to a student. `names` is what `names_for_student` gives."""
        if self.role == "own":
            return self.words({}, say)
        return names.get(self.name, say("one of the notebook's cells"))

    def __str__(self) -> str:
        return self.words({})


def label(cell: NotebookNode) -> Label:
    if name := grade_id(cell):
        return Label("answer" if is_solution(cell) else "test" if is_test(cell) else "cell", name)
    return Label("own", first_words(cell))


def first_words(cell: NotebookNode) -> str:
    line = cell.source.strip().partition("\n")[0]
    return line[:40].replace("\N{IDEOGRAPHIC SPACE}", " ")  # in quotes it would show as its number


def read_notebook(path: Path) -> NotebookNode:
    """A notebook that the instructor or the grader wrote, whole."""
    return whole_notebook(str(path), path.read_bytes())


def whole_notebook(name: str, content: bytes) -> NotebookNode:
    parse_notebook(name, content)  # for its plain account of a damaged file
    return nbformat.convert(nbformat.reader.reads(content), 4)


def parse_notebook(name: str, content: bytes) -> NotebookNode:
    """A notebook's cells, however damaged their metadata. Outputs are left behind.

    One that was made to run alone is read as the notebook that it was made from.
    """
    try:
        saved = json.loads(content)
        if "worksheets" in saved:
            saved = _from_format_3(saved)
        cells = [_parse_cell(cell) for cell in saved["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise TranslatableError(
            _why(content, error), name=name, line=getattr(error, "lineno", 0)
        ) from None
    if len(cells) > MAX_CELLS:
        why = phrase("{name} has {count} cells, and the limit is {limit}.")
        raise TranslatableError(why, name=name, count=len(cells), limit=MAX_CELLS)
    notebook = NotebookNode(nbformat=v4.nbformat, nbformat_minor=v4.nbformat_minor)
    notebook.cells, notebook.metadata = as_released(name, cells), _mapping(saved.get("metadata"))
    notebook.metadata.pop("shown_to", None)
    if ids := list(_shown_to(saved["cells"])):
        notebook.metadata.shown_to = ids
    return notebook


def _shown_to(cells: list[dict[str, object]]) -> Iterator[str]:
    """The id of each personal problem that stands in the saved outputs."""
    for outputs in (cell.get("outputs") for cell in cells):
        for output in outputs if isinstance(outputs, list) else []:
            match output:
                case {"metadata": {"student_id": str(student_id)}}:
                    yield student_id


def _from_format_3(saved: dict[str, object]) -> NotebookNode:
    from nbformat.v3 import to_notebook_json

    return convert(to_notebook_json(saved), 4)


def _parse_cell(cell: dict[str, object]) -> NotebookNode:
    lines = cell.get("source") or ""
    if not isinstance(lines, str | list):
        raise TypeError("a cell's source is not text")
    metadata = _mapping(cell.get("metadata"))
    metadata.nbgrader = _mapping(metadata.get("nbgrader"))
    kind = cell["cell_type"]
    return NotebookNode(
        cell_type=kind if kind in ("code", "markdown") else "raw",
        id=str(cell.get("id") or ""),
        source="".join(lines).replace("\r\n", "\n").encode(errors="replace").decode(),
        metadata=metadata,
        attachments=_mapping(cell.get("attachments")),
    )


def _mapping(value: object) -> NotebookNode:
    return from_dict(value if isinstance(value, dict) else {})


def _why(content: bytes, error: Exception) -> str:
    if not content.strip():
        return phrase("{name} cannot be read as a notebook: it is empty.")
    for start, why in _NO_NOTEBOOKS.items():
        if content.lstrip().startswith(start):
            return why
    if isinstance(error, UnicodeDecodeError):
        return phrase("{name} cannot be read as a notebook: it is not saved as UTF-8.")
    if isinstance(error, json.JSONDecodeError):
        return phrase(
            "{name} cannot be read as a notebook: it is cut short or damaged at line {line}."
        )
    return phrase("{name} cannot be read as a notebook: it does not hold a list of cells.")
