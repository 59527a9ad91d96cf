"""An assignment's questions, read from the student version so that nothing in them is secret."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from course_svm._errors import CourseError
from course_svm._wording import Say
from course_svm.classroom._assignment.cells import (
    Cells,
    Label,
    asks,
    first_words,
    grade_id,
    is_problem,
    is_prose,
    is_test,
    label,
    read_notebook,
)
from course_svm.classroom._course.folder import Course
from course_svm.locale import languages, phrase, say, translations

CellKey = tuple[str, str]  # a notebook's name and a grade_id

_HEADING = re.compile(r"^```(?s:.*?)^```|^(?P<level>#+) +(?P<text>.+)", re.MULTILINE)  # not in code
_FORMULA = re.compile(r"\$(\S(?:[^$]*[^\s$])?)\$(?!\d)")  # and not "$5 or $6"
# Headings are known by some words. Each catalogue gives its own for them, as a regular expression.
_POINTS = r" *[(（]\d[\d.]* ?({})[^)）]*[)）]\s*$", phrase(r"points?\b|pts?\b|marks?\b")
_NUMBERED = r"(?i)({})? ?\d", phrase("question|problem|exercise|task|q")
_ASIDE = (
    r"(?i)\W*({})s?\W*\d*\W*(?:(?:(?<=: )|(?<=：)).*)?",
    phrase("(your )?(hint|option|choice|note|example|remark|reminder|tip|step|answer|check)"),
)


@dataclass
class Part:
    """A cell of prose, an answer, or something that earns points."""

    key: CellKey
    cell: NotebookNode

    @property
    def is_answer(self) -> bool:
        return bool(is_solution(self.cell))

    @property
    def is_test(self) -> bool:
        return is_test(self.cell)

    @property
    def points(self) -> float | None:
        is_graded = (is_grade(self.cell) or is_task(self.cell)) and not is_problem(self.cell)
        return self.cell.metadata.nbgrader.get("points", 0) if is_graded else None


@dataclass
class Question:
    """A heading and the cells under it."""

    title: str
    parts: list[Part] = field(default_factory=list)

    @property
    def id(self) -> CellKey:
        """That of its first answer or test, so it outlasts any rewording."""
        return next(part.key for part in self.parts if asks(part.cell))

    @property
    def graded(self) -> list[Part]:
        return [part for part in self.parts if part.points is not None]

    def name_of(self, part: Part, say: Say = say) -> str:
        """What tells a part that earns points from the others here. Nothing, if it is alone."""
        alike = [one.key for one in self.graded if one.is_test == part.is_test]
        name = phrase("test {number}") if part.is_test else phrase("written part {number}")
        number = alike.index(part.key) + 1 if len(alike) > 1 else ""
        return say(name, number=number).strip() if len(self.graded) > 1 else ""

    def title_of(self, part: Part, say: Say = say) -> str:
        name = self.name_of(part, say)
        return say("{title} ({part})", title=self.title, part=name) if name else self.title


@dataclass
class Outline:
    title: str
    notebooks: list[str]
    questions: list[Question]

    @property
    def parts(self) -> list[Part]:
        return [part for question in self.questions for part in question.parts]

    @property
    def titles(self) -> dict[str, str]:
        """The title of the question that each cell is in, by grade id."""
        return {part.key[1]: one.title for one in self.questions for part in one.parts}


def questions_for_student(outline: Outline) -> list[Question]:
    """Each with a title to find it by. Where no heading gives one, they are counted."""
    found: list[Question] = []
    for question in outline.questions:
        if question.title not in (outline.title, *outline.notebooks):
            found.append(question)
            continue
        for parts in _one_by_one(question.parts):
            words = first_words(parts[0].cell).strip("# ") if _is_prompt(parts[0]) else ""
            cut = " …" if words and words != parts[0].cell.source.strip("# \n") else ""
            words = (words + cut).rstrip(": ")
            title = phrase("Question {number}: {words}") if words else phrase("Question {number}")
            found.append(Question(say(title, number=len(found) + 1, words=words), parts))
    return found


def _one_by_one(parts: list[Part]) -> list[list[Part]]:
    """Split where an answer follows something that earns points. Each keeps the prose above it."""
    groups: list[list[Part]] = []
    for place, part in enumerate(parts):
        is_open = groups and all(one.points is None for one in groups[-1])
        if asks(part.cell) and not is_open and not (groups and part.is_test):
            groups.append([one for one in parts[:place][-1:] if _is_prompt(one)])
        if groups and (asks(part.cell) or not _is_prompt(part)):
            groups[-1].append(part)
    return [group for group in groups if any(one.points is not None for one in group)]


def _is_prompt(part: Part) -> bool:
    return part.cell.cell_type == "markdown" and (is_task(part.cell) or not asks(part.cell))


def names_for_student(outline: Outline, cells: Cells) -> dict[str, str]:
    """By grade id, what to call each cell: after its question, or else its first words."""
    names = {grade_id(cell): Label("own", first_words(cell)).words({}, say) for cell in cells}
    for question in questions_for_student(outline):
        for part in question.parts:
            names[part.key[1]] = label(part.cell).words({part.key[1]: question.title}, say)
    return names


def in_plain_text(title: str) -> str:
    """For where nothing typesets. A formula of more than letters and symbols stays as typed."""

    def plain(formula: re.Match[str]) -> str:
        from IPython.core.latex_symbols import latex_symbols

        text = re.sub(r"\\[A-Za-z]+", lambda name: latex_symbols.get(name[0], name[0]), formula[1])
        return formula[0] if "\\" in text else text

    return _FORMULA.sub(plain, title)


def read_outline(course: Course, assignment: str) -> Outline:
    paths = sorted(course.release(assignment).glob("*.ipynb"))
    if not paths:
        raise CourseError(f"{assignment} has no student version. Run `course-svm release` first.")
    return outline_of(assignment, {path.stem: read_notebook(path).cells for path in paths})


def outline_of(assignment: str, notebooks: dict[str, Cells]) -> Outline:
    """Split the notebooks at their headings, and keep the stretches that ask for something."""
    headings = [one for cells in notebooks.values() for cell in cells for one in headings_in(cell)]
    title = headings[0]["text"] if headings and headings[0]["level"] == "#" else assignment
    questions = [one for name, cells in notebooks.items() for one in _questions(name, cells)]
    asked = [one for one in questions if any(asks(part.cell) for part in one.parts)]
    return Outline(title, list(notebooks), asked)


def _questions(notebook: str, cells: Cells) -> list[Question]:
    questions = [Question(notebook)]
    for stretch in stretches(cells):
        if found := _titles_in(stretch):
            at, heading = max(reversed(found), key=_rank)
            closing = stretch[: found[0][0]]
            questions[-1].parts += [Part((notebook, grade_id(cell)), cell) for cell in closing]
            questions.append(Question(without_points(heading["text"])))
            below = NotebookNode(stretch[at], source=stretch[at].source[heading.end() :])
            stretch = [below, *stretch[at + 1 :]]
        questions[-1].parts += [Part((notebook, grade_id(cell)), cell) for cell in stretch]
    return questions


def title_of(stretch: Cells) -> tuple[int, re.Match[str]] | None:
    """The heading of the question that these cells lead up to, and the index of its cell."""
    return max(reversed(_titles_in(stretch)), key=_rank, default=None)


def _rank(title: tuple[int, re.Match[str]]) -> tuple[int, bool]:
    """A part may open before its first question, so of equal headings the last counts, unless it
    only divides the text under another.
    """
    return _likelihood(title[1]["text"]), not _is_subheading(title[1])


def _titles_in(stretch: Cells) -> list[tuple[int, re.Match[str]]]:
    found = [(at, heading) for at, cell in enumerate(stretch) for heading in headings_in(cell)]
    return [
        (at, heading) for at, heading in found if not _pattern(*_ASIDE).fullmatch(heading["text"])
    ]


def without_points(heading: str) -> str:
    return _pattern(*_POINTS).sub("", heading)


def stretches(cells: Cells) -> Iterator[Cells]:
    """Runs of cells, each ending with the first that asks for something."""
    start = 0
    for end, cell in enumerate(cells, start=1):
        if asks(cell) or end == len(cells):
            yield cells[start:end]
            start = end


def headings_in(cell: NotebookNode) -> list[re.Match[str]]:
    return [one for one in _HEADING.finditer(cell.source) if one["text"]] if is_prose(cell) else []


def section(cells: Cells, index: int) -> range:
    """The cells that stand under the same heading as this one."""
    levels = [[len(one["level"]) for one in headings_in(cell)] for cell in cells]
    start = next((at for at in range(index, -1, -1) if levels[at]), None)
    if start is None:
        return range(len(cells))
    ends = (
        at for at in range(index + 1, len(cells)) if min(levels[at] or [7]) <= levels[start][-1]
    )
    return range(start, next(ends, len(cells)))


def _is_subheading(heading: re.Match[str]) -> bool:
    """Whether its cell has a higher heading above it, other than the title, with text under it."""
    above = heading.string[: heading.start()]
    return any(
        1 < len(one["level"]) < len(heading["level"]) and above[one.end() :].strip()
        for one in _HEADING.finditer(above)
        if one["text"]
    )


@cache
def _pattern(frame: str, words: str) -> re.Pattern[str]:
    """With the words of every language, so that an outline is the same wherever it is read."""
    everywhere = "|".join(translations(code).gettext(words) for code in languages())
    return re.compile(frame.format(everywhere))


def _likelihood(heading: str) -> int:
    """How much it looks like the title of a question."""
    return bool(_pattern(*_POINTS).search(heading)) + bool(_pattern(*_NUMBERED).match(heading))
