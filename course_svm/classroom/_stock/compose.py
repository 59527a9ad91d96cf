"""Write one master from questions of others."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    MAX_CELLS,
    Cells,
    asks,
    grade_id,
    is_editable,
    is_problem,
    is_prose,
    is_test,
    label,
)
from course_svm.classroom._assignment.expansion.numbers import (
    CONDITION,
    REFERENCE,
    numbered,
    without_absent,
)
from course_svm.classroom._assignment.expansion.points import with_total_left_open
from course_svm.classroom._assignment.expansion.problems import tell_problems_apart
from course_svm.classroom._assignment.personal import ID
from course_svm.classroom._assignment.questions import headings_in
from course_svm.classroom._assignment.scopes import Code
from course_svm.classroom._course.files import Files, read_folder, write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._stock.beside import files_for
from course_svm.classroom._stock.catalogue import Picks
from course_svm.classroom._stock.master import COMPOSED_FROM, Master, Question
from course_svm.classroom._stock.needs import Needs
from course_svm.classroom._stock.opening import opening
from course_svm.classroom._stock.pieces import Piece, joined
from course_svm.classroom._stock.plain import typed_numbers_in
from course_svm.classroom._stock.renaming import (
    ids_in,
    new_names,
    public_names,
    renamed,
    unused,
    with_ids,
)
from course_svm.locale import say

LEFT_OUT = "(left out)"  # stands for the number of a later question that was not picked


@dataclass
class Problem:
    """What a composed master takes from one other."""

    master: Master
    needs: Needs
    picks: list[Question]
    pieces: list[Piece]
    names: dict[str, str] = field(default_factory=dict)  # the students' variables that changed
    numbers: dict[Question, str] = field(default_factory=dict)  # in the composed master
    files: Files = field(default_factory=dict)
    typed: list[str] = field(default_factory=list)  # numbers in the prose that may be references
    left_out: set[str] = field(default_factory=set)  # those of questions that it looks ahead to

    @property
    def questions(self) -> list[Question]:
        return self.master.asked_in(self.pieces)

    @property
    def set_up(self) -> list[str]:
        """In words, the cells that came with the questions and that set something up."""
        code = [one for one in self.pieces if one.sets and not (one.helper or asks(one.cell))]
        cells = [one.cell for one in code if is_problem(one.cell) or not one.code.checks]
        return ["the problem's data" if is_problem(one) else str(label(one)) for one in cells]


def compose(
    course: Course, name: str, picks: Picks, title: str = "", after: Sequence[str] = ()
) -> list[Problem]:
    """Write source/NAME/NAME.ipynb and the files beside it. Nothing is ever replaced."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name) or name.endswith((".", ".ipynb")):
        raise CourseError(
            f"{name!r} cannot name an assignment. Begin with the new name, in at most 64 letters, "
            "digits, _ and -, as in `course-svm compose hw1 ridge:2`."
        )
    notebook, problems = composed(name, picks, title, course.root / "lectures", after)
    files: Files = {}
    for problem in problems:
        problem.files = files_for(course, problem.master, problem.pieces, notebook.cells)
        for path, content in problem.files.items():
            if files.setdefault(path, content) != content:
                raise CourseError(f"Two masters need different files called {path}. Rename one.")
    files[f"{name}.ipynb"] = (nbformat.writes(notebook) + "\n").encode()
    folder = course.source(name)
    with course.lock():
        for other in folder.parent.glob("*/"):
            is_taken = other.name.casefold() == folder.name.casefold()
            if is_taken and not (
                other == folder and read_folder(other, [".*"]).items() <= files.items()
            ):
                raise CourseError(
                    f"{other} is there already, and was left as it is. Choose another name, or "
                    "delete that folder first."
                )
        for path, content in files.items():  # the notebook last, so a killed run can be repeated
            write_whole(folder / path, content)
    return problems


def composed(
    name: str, picks: Picks, title: str, lectures: Path, after: Sequence[str] = ()
) -> tuple[NotebookNode, list[Problem]]:
    """The same picks always give the same notebook. It links to the files in `lectures`."""
    problems: dict[str, Problem] = {}
    for master in picks:
        word = unused((re.findall("[A-Za-z0-9]+", master.name) or ["other"])[0].lower(), problems)
        needs = Needs(master)
        problems[word] = Problem(master, needs, picks[master], needs.take(picks[master]))
    names = new_names({word: one.pieces for word, one in problems.items()})
    asked = [question for one in problems.values() for question in one.questions]
    cells = [_read_only(new_markdown_cell(opening(name, title, asked, lectures, after)), "title")]
    for word, problem in problems.items():
        cells += _with_own_ids(_cells(problem, names[word]), word, cells)
    if len(cells) > MAX_CELLS:
        raise CourseError(f"That would be {len(cells)} cells, and the limit is {MAX_CELLS}.")
    tell_problems_apart(cells)
    numbers = (one.number for one in numbered(cells) if not one.is_part)
    for problem in problems.values():
        problem.numbers = dict(zip(problem.questions, numbers, strict=False))
    settings = next(iter(picks)).notebook.metadata
    kept = {key: settings[key] for key in ("kernelspec", "language_info") if key in settings}
    notebook = new_notebook(cells=cells)
    notebook.metadata.update(kept, course_svm={COMPOSED_FROM: [one.name for one in picks]})
    return notebook, [*problems.values()]


def _cells(problem: Problem, names: dict[str, str]) -> Cells:
    """One problem's, under a heading of the second level, and with its own set-up."""
    master, public = problem.master, public_names(problem.pieces)
    problem.names = {old: new for old, new in sorted(names.items()) if old in public}
    present = {one.id for one in problem.questions}
    present |= {one.heading.part.id for one in problem.questions if one.heading.part}
    pieces = []
    for piece in problem.pieces:
        arguments = master.local_names_at(piece)
        spoken = {old: new for old, new in problem.names.items() if old not in arguments}
        pieces.append(renamed(piece, names, spoken))
    has_title = pieces[0].level == 1 and problem.pieces[0] not in problem.questions[0].pieces
    heading = joined(pieces[:1], master.markers) if has_title else []
    heading = heading or [_read_only(new_markdown_cell(f"# {master.name}"), "title")]
    rest = joined(pieces[has_title:], master.markers)
    for cell in [*heading, *rest]:
        cell.source = without_absent(_without_rule(cell), present)
        for absent in set(REFERENCE.findall(cell.source)) - present:
            cell.source = cell.source.replace(f"{{{{#{absent}}}}}", LEFT_OUT)
            problem.left_out.add(master.numbers.get(absent, absent))
    heading[0].source = with_total_left_open(heading[0].source)
    _demote(heading, 2)
    _demote(rest, 3)
    for cell in filter(is_prose, [*heading, *rest]):  # what was taken is now there for good
        cell.source = re.sub(r"\n{3,}", "\n\n", CONDITION.sub("", cell.source)).strip("\n")
    if master.is_plain:
        problem.typed = typed_numbers_in([*heading, *rest], set(master.numbers.values()))
    return [*heading, *_set_up(problem, names), *rest]


def _demote(cells: Cells, top: int) -> None:
    """Shift the headings, so that the highest has this level."""
    shift = top - min(
        (len(one["level"]) for cell in cells for one in headings_in(cell)), default=top
    )
    for cell in cells:
        for one in reversed(headings_in(cell)):
            level = "#" * min(len(one["level"]) + shift, 6)
            cell.source = cell.source[: one.start()] + level + cell.source[one.end("level") :]


def _set_up(problem: Problem, names: dict[str, str]) -> Cells:
    """The imports that were left behind, and the rule on own work, for this problem only."""
    lines = problem.needs.imports_for(problem.pieces)
    has_tests = any(is_test(piece.cell) for piece in problem.pieces)
    cells = problem.master.notebook.cells if has_tests else []
    if rules := [rule for cell in cells for rule in _rules_in(cell)[1]]:
        lines = [*dict.fromkeys([*lines, "from course_svm import checks"]), ""]
    for rule in rules:
        arguments = [*rule.args, *rule.keywords]
        if any(isinstance(node, ast.Name) for one in arguments for node in ast.walk(one)):
            raise CourseError(
                f"In {problem.master.name}, give `checks.unaided` its names as plain text."
            )
        written = ", ".join([*map(ast.unparse, arguments), "section=True"]).replace("'", '"')
        lines.append(f"checks.unaided({written})")
    cell = new_code_cell("\n".join(["# " + say("Set up this problem: run this cell."), *lines]))
    cell.metadata.jupyter = {"source_hidden": True}
    cell.source = renamed(Piece(cell, cell.source), names, {}).text
    return [_read_only(cell, "rules")] if lines else []


def _rules_in(cell: NotebookNode) -> tuple[Code, list[ast.Call]]:
    """The calls to `unaided` that hold for the whole notebook."""
    code = Code(cell.source if cell.cell_type == "code" and not is_editable(cell) else "")
    at_top = [one.value for one in code.tree.body if isinstance(one, ast.Expr)]
    rules = [call for call in code.calls("checks.unaided") if call in at_top]
    return code, [one for one in rules if "section" not in [word.arg for word in one.keywords]]


def _without_rule(cell: NotebookNode) -> str:
    code, rules = _rules_in(cell)
    for rule in rules:
        code.replace(*code.span(rule), "")
    return code.edited().rstrip() if rules else str(cell.source)


def _with_own_ids(cells: Cells, word: str, before: Cells) -> Cells:
    """The id of a cell, a part or a problem changes only if one above has it."""
    taken, own = {*ids_in(before), ID}, ids_in(cells)
    ids = {old: unused(f"{old}_{word}", taken | own) for old in own & taken - {""}}
    cell_ids = {cell.id for cell in before}
    for cell in cells:
        cell.source = with_ids(cell.source, ids)
        if old := grade_id(cell):
            cell.metadata.nbgrader.grade_id = unused(ids.get(old, old), taken)
            taken.add(grade_id(cell))
        cell["id"] = unused(
            re.sub(r"[^\w-]", "_", grade_id(cell) or cell.id or word, flags=re.A)[:56],
            cell_ids,
        )
        cell_ids.add(cell.id)
    return cells


def _read_only(cell: NotebookNode, name: str) -> NotebookNode:
    role = {"grade": False, "solution": False, "locked": True, "task": False}
    cell.metadata.nbgrader = nbformat.from_dict({"grade_id": name, "schema_version": 3, **role})
    cell.id = name
    return cell
