"""One notebook is read in JupyterLab, on the site and as slides. Each must say what is true there.

A sentence that is only true in a running notebook either says "in JupyterLab", or has a cell of its
own with the tag `not-on-site` and the slide type `skip`.
"""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_svm.classroom._course import installed
from course_svm.publishing.lectures import Code, code_display, notebooks_in
from course_svm.publishing.slides import lay_out
from tests.publishing.lecture import FOLDED, REMOVED, raw_markup

LECTURES = installed.notebooks() / "lectures"
every_notebook = pytest.mark.parametrize("path", notebooks_in(LECTURES), ids=lambda path: path.stem)
NEEDS_A_KERNEL = re.compile(
    r"▸|\bRun All\b|Shift.Enter|toolbar|folded cells|\b(re)?run (this|the|that) notebook"
    r"|\b(run|rerun|change|edit|uncomment)( \S+){0,5} cells?\b|\b(change|edit) the code\b"
    r"|\b(time|run)[^.]* on your (computer|machine)",
    re.IGNORECASE,
)
NAMES_THE_PLACE = re.compile(r"\bin (JupyterLab|Colab|(a|the) notebook)\b", re.IGNORECASE)
POINTS_AT_CODE = re.compile(r"\b(next|folded|following) cell\b|\b(cell|code) below\b", re.I)
IS_LEFT_OUT = {
    "site": lambda cell: "not-on-site" in cell.metadata.get("tags", []),
    "slides": lambda cell: cell.metadata.get("slideshow", {}).get("slide_type") == "skip",
}


def untrue(cells, edition):
    """The sentences that ask for a kernel, or point at code that this edition does not show."""
    is_left_out = IS_LEFT_OUT[edition]
    for index, cell in enumerate(cells):
        if cell.cell_type != "markdown" or is_left_out(cell):
            continue
        code = next((i for i in range(index, len(cells)) if cells[i].cell_type == "code"), None)
        has_code = code and not is_left_out(cells[code])
        has_code = has_code and code_display(cells, code) is not Code.REMOVED
        prose = re.sub(r"(?s)<!--.*?-->", "", cell.source)
        for sentence in re.split(r"(?<=[.?!])\s+|\n", prose):
            is_lost = POINTS_AT_CODE.search(sentence) and not has_code
            if (is_lost or NEEDS_A_KERNEL.search(sentence)) and not NAMES_THE_PLACE.search(
                sentence
            ):
                yield sentence


@every_notebook
def test_a_notebook_says_only_what_is_true_on_the_site_and_in_its_deck(path):
    cells = nbformat.read(path, 4).cells
    assert list(untrue(cells, "site")) == []
    if any("slideshow" in cell.metadata for cell in cells):
        assert list(untrue(cells, "slides")) == []


@every_notebook
def test_its_deck_shows_no_markup_and_keeps_each_fold_whole(path):
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    slides = lay_out(notebook, LECTURES)
    for part in (part for slide in slides for step in (*slide.steps, slide.notes) for part in step):
        assert raw_markup(part) == []
        assert part.count("<details") == part.count("</details>"), part
        assert not BeautifulSoup(part, "html.parser").select("details[open]")


@pytest.mark.parametrize(
    ("sentence", "code", "untrue_in"),
    [
        ("Choose Run ▸ Run All Cells.", {}, ["site", "slides"]),
        ("Now run this cell again.", {}, ["site", "slides"]),
        ("Change the code, and see.", {}, ["site", "slides"]),
        ("In JupyterLab, run this cell again.", {}, []),
        ("The cell below asserts it.", REMOVED, ["site", "slides"]),
        ("The folded cell asserts it.", FOLDED, []),
        ("The next cell asserts it.", {"slideshow": {"slide_type": "skip"}}, ["slides"]),
        ("Several cells of the grid are as good.", REMOVED, []),
    ],
)
def test_an_untrue_sentence_is_found(sentence, code, untrue_in):
    cells = [new_markdown_cell(sentence), new_code_cell(metadata=code)]
    assert [edition for edition in IS_LEFT_OUT if list(untrue(cells, edition))] == untrue_in


@pytest.mark.parametrize("name", installed.MANUALS)
def test_a_manual_says_where_to_run_a_cell(name):
    manual = (installed.notebooks() / f"docs/{name}.md").read_text(encoding="utf-8")
    paragraphs = [one for one in manual.split("\n\n") if "Run All" in one or "▸" in one]
    assert [one for one in paragraphs if not NAMES_THE_PLACE.search(one)] == []
