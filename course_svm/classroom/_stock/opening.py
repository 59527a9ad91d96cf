"""The first cell of a composed master: its title, the lectures that it follows, and how to work."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.expansion.numbers import OVERVIEW
from course_svm.classroom._assignment.questions import headings_in
from course_svm.classroom._course import editions, installed
from course_svm.classroom._stock.master import Question
from course_svm.locale import listing, phrase, say

_ON_PAPER = phrase("""\
**Every question can be done on paper.** Work it out there, and then type in your result, so that \
a check can tell you whether it is right.""")
_HOW_TO_WORK = phrase("""\
**How to work.**

1. Run the cells in order, from the top. In each answer cell, replace \
`raise NotImplementedError()` with your answer, and run the cell. A comment such as \
`# Define total.` asks for a line such as `total = 12`. Under a line that begins with `def`, \
write `return` and then your answer.
2. Run the check below it. If something is wrong, the check says what. Grading may also try your \
functions on other inputs of the same kind.
3. For a written answer, double-click its cell. Type the answer, with mathematics between dollar \
signs, or paste in a photograph of your page.
4. Before you hand in, <span data-in-colab="run all cells, and read the table of points at the \
end.">save the notebook and press the **Validate** button (in a terminal: \
`course-svm check {name}.ipynb`). It runs every check from the start.</span>""")


def opening(
    name: str, title: str, questions: list[Question], lectures: Path, after: Sequence[str]
) -> str:
    """It links to the `lectures` that are named in `after`, or else to those of the questions."""
    spelt = re.sub(r"(?i)^hw\b", "homework", re.sub(r"(?<=[^\W\d_])(?=\d)|[_-]", " ", name))
    title = " ".join(title.split()) or spelt.capitalize()
    links = [_by_name(lectures, one) for one in after] or _by_number(lectures, questions)
    needs = say("**You need** {lectures}. {overview}", lectures=listing(links), overview=OVERVIEW)
    paper = [say(_ON_PAPER)] if all(one.suits_paper for one in questions) else []
    how = say(_HOW_TO_WORK, name=name)
    return "\n\n".join([f"# {title}", "<!-- @alone -->", needs if links else OVERVIEW, *paper, how])


def _by_name(lectures: Path, name: str) -> str:
    """A course with no lectures of its own hands out the installed ones."""
    files = _notebooks(lectures) or _notebooks(installed.notebooks() / "lectures")
    if not (file := files.get(Path(name).name.removesuffix(".ipynb"))):
        raise CourseError(f"There is no lecture called {name!r}. There are: {', '.join(files)}.")
    cells = parse_notebook(file.name, editions.of_file(file)).cells
    titles = (one["text"] for cell in cells for one in headings_in(cell))
    return _link(next(titles, file.stem).strip(), file)


def _by_number(lectures: Path, questions: list[Question]) -> list[str]:
    """The numbers would mean nothing in a course whose lectures have none."""
    names = _notebooks(lectures)
    if names and not any(name[0].isdigit() for name in names):
        return []
    links = []
    for number in sorted({k for one in questions for k in one.lectures}):
        file = next(lectures.glob(f"{number:02}_*.ipynb"), None)
        words = say("lecture {number}", number=number)
        links.append(_link(words, file) if file else words)
    return links


def _notebooks(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("[!.]*.ipynb"))}


def _link(words: str, lecture: Path) -> str:
    return f"[{words}](../../lectures/{quote(lecture.name)})"
