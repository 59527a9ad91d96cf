"""Decide where each of the instructor's cells runs: with the judge, in the kernel, or nowhere."""

import ast
import builtins
import re
import symtable
from collections.abc import Collection
from functools import lru_cache

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from course_svm.classroom._assignment.cells import (
    grade_id,
    is_editable,
    is_problem,
    is_skipped,
    is_test,
)
from course_svm.classroom._assignment.personal import ID, id_in
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import facts, globals_bound, parse
from course_svm.classroom.grading._running.execute import JudgedTest

FOR_MARKER = "for-marker"  # the tag of a preview that is to be run all the same
# With these a check watches or steers its own process, and the student's code is in another.
_OF_ONE_PROCESS = re.compile(
    r"\b(catch_warnings|simplefilter|filterwarnings|redirect_std\w+|capture_output|random\.seed"
    r"|patch(\.\w+)?|settrace|setprofile|setrecursionlimit|process_time|tracemalloc\.start)\("
)


def is_check(cell: NotebookNode) -> bool:
    return is_test(cell) and _decorated(cell.source, "run") and not is_skipped(cell)


def judged_tests(rebuilt: Rebuilt, shared: Collection[str]) -> dict[int, JudgedTest]:
    """What the judge is to run for each check, by index, but for those named as `shared`."""
    cells = rebuilt.notebook.cells
    given = {
        index: cell
        for index, cell in enumerate(cells)
        if cell.cell_type == "code" and not is_editable(cell) and not _is_preview(cell)
    }
    judged = _separable(rebuilt, given, shared)
    found: dict[int, str] = {}
    wanted: set[str] = set()
    for index in reversed(given):  # so that what a cell needs is known before the cells above it
        cell = given[index]
        if index in judged or is_problem(cell) or _supplies(cell, wanted):
            found[index] = cell.source
            wanted |= _free_names(cell.source)
        else:
            found[index] = _imports(cell.source, frozenset(wanted))
    unlocked = [cell for cell in rebuilt.template.graded.cells if is_editable(cell)]
    setup = [f"{ID} = {id_in(cells)!r}"]
    setup += [_imports(cell.source, frozenset(wanted)) for cell in unlocked if _is_given(cell)]
    result = {}
    for index in given:
        if index in judged:
            result[index], setup = JudgedTest(list(filter(None, setup)), found[index]), []
        else:
            setup.append(found[index])
    return result


def in_the_kernel(rebuilt: Rebuilt, judged: Collection[int]) -> dict[int, str]:
    """What the student's kernel runs in place of a judged check or a preview: its imports and such.

    They come from the release, so that nothing hidden enters the student's process.
    """
    code, released = {}, _released(rebuilt)
    for index, cell in enumerate(rebuilt.notebook.cells):
        if index in judged or (
            _is_preview(cell) and FOR_MARKER not in cell.metadata.get("tags", [])
        ):
            code[index] = _undecorated(released.get(grade_id(cell), cell.source))
        elif judged and is_problem(cell) and not _hides_from(rebuilt, released, cell, judged):
            code[index] = released[grade_id(cell)]
    return code


def _separable(
    rebuilt: Rebuilt, given: dict[int, NotebookNode], shared: Collection[str]
) -> set[int]:
    """The checks that take all of the student's work through their parameters."""
    template = rebuilt.template
    model = facts(filter(is_solution, (template.master or template.release).cells))
    unlocked = facts(filter(_is_given, template.graded.cells))
    theirs = (model.bound - model.imported) | model.altered | (unlocked.bound - unlocked.imported)
    judged = {
        index
        for index, cell in given.items()
        if is_check(cell)
        and grade_id(cell) not in shared
        and not _free_names(cell.source) & theirs
        and not _OF_ONE_PROCESS.search(cell.source)
        and not _ends_with_a_value(cell.source)
    }
    released = _released(rebuilt)
    while needed := {i for i in judged if _hides_from(rebuilt, released, given[i], judged)}:
        judged -= needed
    return judged


def _hides_from(
    rebuilt: Rebuilt, released: dict[str, str], cell: NotebookNode, judged: Collection[int]
) -> bool:
    """Whether a test that stays in the kernel uses a name from the hidden part of this cell."""
    if not (hidden := _bound(cell.source) - _bound(released.get(grade_id(cell), ""))):
        return False
    others = [one for index, one in enumerate(rebuilt.notebook.cells) if index not in judged]
    return any(hidden & _free_names(one.source) for one in filter(is_test, others))


def _supplies(cell: NotebookNode, wanted: set[str]) -> bool:
    found = facts([cell])
    return bool(wanted & (found.bound | found.altered) - found.imported)


def _released(rebuilt: Rebuilt) -> dict[str, str]:
    return {
        grade_id(cell): cell.source for cell in rebuilt.template.release.cells if grade_id(cell)
    }


def _is_given(cell: NotebookNode) -> bool:
    """Code that is handed out, and that the student may edit."""
    return cell.cell_type == "code" and is_editable(cell) and not is_solution(cell)


def _is_preview(cell: NotebookNode) -> bool:
    is_plain = cell.cell_type == "code" and not is_editable(cell) and not is_test(cell)
    return is_plain and not is_problem(cell) and _decorated(cell.source, "preview")


# The instructor's cells are the same for the whole class, so each is read once.


@lru_cache(2048)
def _decorated(source: str, *names: str) -> bool:
    return any(_has_decorator(statement, names) for statement in parse(source))


@lru_cache(1024)
def _ends_with_a_value(source: str) -> bool:
    """nbgrader takes such a value for a partial score."""
    return isinstance(parse(source)[-1], ast.Expr)


@lru_cache(1024)
def _undecorated(source: str) -> str:
    kept = [one for one in parse(source) if not _has_decorator(one, ("run", "preview"))]
    return "\n".join(map(ast.unparse, kept))


def _has_decorator(statement: ast.stmt, names: tuple[str, ...]) -> bool:
    decorators = map(ast.unparse, getattr(statement, "decorator_list", []))
    return any(
        one.removeprefix("course_svm.") == f"checks.{name}" for one in decorators for name in names
    )


@lru_cache(1024)
def _imports(source: str, wanted: frozenset[str]) -> str:
    imports = [one for one in parse(source) if isinstance(one, ast.Import | ast.ImportFrom)]
    return "\n".join(ast.unparse(one) for one in imports if globals_bound(one) & {*wanted, "*"})


@lru_cache(2048)
def _bound(source: str) -> frozenset[str]:
    return frozenset(name for statement in parse(source) for name in globals_bound(statement))


@lru_cache(1024)
def _free_names(source: str) -> frozenset[str]:
    """The globals that this code reads and does not set."""
    code = "\n".join(map(ast.unparse, parse(source)))
    tables, names = [symtable.symtable(code, "<cell>", "exec")], set()
    for table in tables:
        tables += table.get_children()
        # In a function called `top`, Python 3.11 reports the locals as global too.
        read = [one for one in table.get_symbols() if one.is_referenced() and not one.is_local()]
        names |= {one.get_name() for one in read if one.is_global()}
    return frozenset(names - _bound(source) - set(vars(builtins)))
