"""Read from the instructor's cells what the answer to each check may not come from."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import Cells, grade_id, is_editable, is_skipped, is_test
from course_svm.classroom._assignment.questions import section
from course_svm.classroom._assignment.regions import names_in, seals_in
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import parse
from course_svm.classroom.grading._running.aids import Rule


def students_cells(rebuilt: Rebuilt) -> set[int]:
    """A notebook that stands in for its own release has no cell that differs from it."""
    template, cells = rebuilt.template, rebuilt.notebook.cells
    if template.master is None and template.release is template.graded:
        return {index for index, cell in enumerate(cells) if is_editable(cell)}
    return rebuilt.students


def rules(rebuilt: Rebuilt) -> dict[int, Rule]:
    """The rule of each test that has one, by index."""
    theirs, cells = students_cells(rebuilt), rebuilt.notebook.cells
    given = _reach(rebuilt.template.graded.cells)
    found = {
        index: _rule(cell.source, tuple(code for code, ids in given if grade_id(cell) in ids))
        for index, cell in enumerate(cells)
        if _is_run(cell)
    }
    return {index: rule for index, rule in found.items() if rule and theirs}


def _reach(cells: Cells) -> list[tuple[str, set[str]]]:
    """The code of each of the instructor's cells, and the grade ids that a rule in it holds for."""
    found, everywhere = [], set(map(grade_id, cells))
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and not is_editable(cell):
            nearby = section(cells, index) if _is_for_its_section(cell.source) else None
            ids = {grade_id(cells[at]) for at in nearby} if nearby else everywhere
            found.append((cell.source, ids))
    return found


@lru_cache(1024)
def _is_for_its_section(source: str) -> bool:
    stated = _calls("unaided", [one.value for one in parse(source) if isinstance(one, ast.Expr)])
    return any(ast.unparse(one) == "section=True" for call in stated for one in call.keywords)


def _is_run(cell: NotebookNode) -> bool:
    return is_test(cell) and not is_skipped(cell)


@lru_cache(1024)  # the instructor's cells are the same for the whole class
def _rule(test: str, given: tuple[str, ...]) -> Rule | None:
    """The notebook's calls to `unaided`, together with the check's own and its `own_work`."""
    statements = [one for source in (test, *seals_in(test)) for one in parse(source)]
    inside = [node for one in statements for node in ast.walk(one)]
    outside = [one.value for one in _top_level(given) if isinstance(one, ast.Expr)]
    stated, about_one = _calls("unaided", inside + outside), _calls("own_work", inside)
    if not (stated or about_one):
        return None
    words = [one for call in stated for one in call.args]
    words += [one for call in about_one for one in call.args[1:]]
    allowed = [keyword.value for call in stated for keyword in call.keywords]
    known = [*_top_level(given), *inside]
    return Rule(frozenset(_texts(words, known)), frozenset(_texts(allowed, known)))


@lru_cache(16)
def _top_level(sources: tuple[str, ...]) -> list[ast.stmt]:
    return [statement for source in sources for statement in parse(source)]


def _calls(name: str, nodes: Sequence[ast.AST]) -> list[ast.Call]:
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    return [call for call in calls if ast.unparse(call.func).rpartition(".")[2] == name]


def _texts(arguments: list[ast.expr], known: Sequence[ast.AST]) -> Iterator[str]:
    """The texts that are written in these arguments, or assigned to a variable among them."""
    names = {name for argument in arguments for name in names_in(argument)}
    assignments = [one for one in known if isinstance(one, ast.Assign)]
    values = [one.value for one in assignments if names & names_in(one.targets[0])]
    for node in (node for one in arguments + values for node in ast.walk(one)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
