"""Make a lecture or a released assignment into a notebook that runs alone."""

import html
import json
import re
from typing import Any
from urllib.parse import unquote
from zipfile import ZIP_STORED

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import is_solution

from course_svm._files import folded
from course_svm.classroom._assignment.cells import (
    Cells,
    grade_id,
    is_helpers,
    is_problem,
    is_prose,
    is_python,
    is_test,
)
from course_svm.classroom._assignment.links import relink
from course_svm.classroom._assignment.personal import ID
from course_svm.classroom._assignment.questions import (
    in_plain_text,
    outline_of,
    questions_for_student,
)
from course_svm.classroom._assignment.regions import seals_in
from course_svm.classroom._assignment.student_version import is_judged_later
from course_svm.classroom._course.files import Files, inside, zipped
from course_svm.classroom._pages.pictures import Pictures
from course_svm.locale import language, phrase, say
from course_svm.publishing.colab.library import library_for, needs_of, packages_for, sources_in

_OPENING = phrase("""\
*This notebook runs alone, in Colab, VS Code or any other Jupyter. Run the set-up cell below \
first, and again after a restart. To read the code behind a line `run_folded("name")`, run \
`show_folded("name")` in a new cell.*""")
_OPENING_OF_HOMEWORK = phrase("""\
*Running all cells goes past any question that you have not answered, and ends with a table of \
your points.*""")
_CLOSING = phrase("""\
## Hand in your work

First restart and run all cells, and read the table below. Then hand in this notebook as a file \
that ends in `.ipynb`, and not as a link or a PDF.

| In | Restart and run all cells | Get the file |
|:-|:-|:-|
| Colab | **Runtime ▸ Restart session and run all** | **File ▸ Download ▸ Download .ipynb** |
| VS Code | **Restart**, and then **Run All** | Save it. It is the file that you opened. |""")

_IN_COLAB = re.compile(r'(?s)<span data-in-colab="([^"]*)">.*?</span>')
_PICTURE = re.compile(
    r"""(?mx)
    ( !\[ [^]\n]* \] \( <? | <img\s [^<>]*? src= ["']? | ^\[ [^]\n]+ \]: [ ]* )
    ( (?<=[<"']) [^>"'\n]+ | [^)>\s]+ )"""
)
_TITLE = re.compile(r"#[#% ]*(?:@title)? *(?P<words>.*)")
_INVITATION = phrase(": run this cell")  # for a cell that unfolds on a click


def standing_alone(
    name: str, notebook: NotebookNode, files: Files, carried: Files, seconds: int
) -> None:
    """`files` lie near the notebook, and its code needs those that are `carried`.

    The grader gives each cell `seconds`, or any time if that is 0.
    """
    relink(notebook, "", lambda file: False)
    prose = _reword(notebook.cells, files)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not (cells and is_python(notebook)):
        return
    sources = [text for cell in cells for text in (cell.source, *seals_in(cell.source))]
    sources += sources_in(carried)
    library, questions = library_for(sources), _questions(name, notebook.cells)
    contents: dict[str, Any] = {
        "needs": needs_of(sources),
        "packages": packages_for(sources + sources_in(library)),
        "questions": questions,
        "has_rule": any("checks.unaided(" in source for source in sources),
        "seconds": seconds,
        "language": language(),
        "code": _fold(cells, {one["name"]: one["title"] for one in questions}),
        "given": [folded.key_of(cell.source) for cell in cells if not is_solution(cell)],
    }

    opening = _text(
        "opening", " ".join([say(_OPENING), *[say(_OPENING_OF_HOMEWORK)] * bool(questions)])
    )
    closing = _text("closing", say(_CLOSING))
    contents["prose"] = prose | {folded.key_of(cell.source): "" for cell in (opening, closing)}
    packed = {folded.LIBRARY: zipped(library, ZIP_STORED)} | inside(folded.BESIDE, carried)
    packed[folded.CONTENTS] = json.dumps(contents).encode()
    set_up = _code("set-up", folded.set_up(zipped(packed)))
    place = _below_the_title(notebook.cells)
    notebook.cells[place:place] = [opening, set_up]
    if questions:
        notebook.cells += [
            closing,
            _code("table", folded.stand_in(folded.TABLE, say("Your points"))),
        ]
    if notebook.nbformat_minor < 5:  # which has no ids
        for cell in notebook.cells:
            cell.pop("id", None)
    notebook.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }


def _reword(cells: Cells, files: Files) -> dict[str, str]:
    """Use the wording for Colab, and put the pictures into the text. Gives what was there."""
    originals = {}
    for number, cell in enumerate(filter(is_prose, cells)):
        source = _IN_COLAB.sub(lambda passage: html.unescape(passage[1]), cell.source)
        source = _with_pictures(source, Pictures(cell.pop("attachments", None), files))
        if source != cell.source:
            source += f"\n\n<!-- reworded {number} -->"  # so that no other cell has this text
            originals[folded.key_of(source)], cell.source = cell.source, source
    return originals


def _with_pictures(source: str, pictures: Pictures) -> str:
    """Colab shows neither attachments nor files."""

    def spelt_out(link: re.Match[str]) -> str:
        is_local = not link[2].startswith(("data:", "http:", "https:"))
        return link[1] + (is_local and pictures.find(unquote(link[2])) or link[2])

    return _PICTURE.sub(spelt_out, source)


def _questions(name: str, cells: Cells) -> list[dict[str, Any]]:
    return [
        {
            "name": part.key[1],
            "title": in_plain_text(question.title_of(part)),
            "points": part.points,
            "is_by_hand": not part.is_test,
            "is_later": is_judged_later(part.cell),
        }
        for question in questions_for_student(outline_of(name, {name: cells}))
        for part in question.graded
    ]


def _fold(cells: Cells, questions: dict[str, str]) -> dict[str, str]:
    """Take the code out of each cell that is not for reading. Gives that code, by name."""
    code = {}
    for number, cell in enumerate(filter(_is_folded, cells), start=1):
        name = grade_id(cell) or f"cell-{number}"
        code[name], cell.source = cell.source, folded.stand_in(name, _title(cell, questions))
        _hide(cell)
    return code


def _is_folded(cell: NotebookNode) -> bool:
    is_hidden = cell.metadata.get("jupyter", {}).get("source_hidden")
    is_a_check = is_test(cell) or is_problem(cell) or is_helpers(cell)
    is_a_question = re.search(r"widgets\.(Question|Guess)\(", cell.source)
    return bool(is_hidden or is_a_check or is_a_question) and not is_solution(cell)


def _title(cell: NotebookNode, questions: dict[str, str]) -> str:
    """A cell that its author folded shows its first line. Another's may give the answer away."""
    comment = _TITLE.match(cell.source.strip())
    if comment and comment["words"] and cell.metadata.get("jupyter", {}).get("source_hidden"):
        return comment["words"].partition(say(_INVITATION))[0]
    title = questions.get(grade_id(cell))
    return say("Run this cell") if title is None else say("Check {question}", question=title)


def _below_the_title(cells: Cells) -> int:
    """A personal assignment begins by asking for an id, which needs nothing of ours."""
    place = int(grade_id(cells[0]) == ID)
    return place + (place < len(cells) and is_prose(cells[place]))


def _hide(cell: NotebookNode) -> None:
    cell.metadata.cellView = "form"  # Colab then shows only the title
    cell.metadata.setdefault("jupyter", {})["source_hidden"] = True


def _text(name: str, source: str) -> NotebookNode:
    return new_markdown_cell(source, id=f"course-svm-{name}")


def _code(name: str, source: str) -> NotebookNode:
    _hide(cell := new_code_cell(source, id=f"course-svm-{name}"))
    return cell
