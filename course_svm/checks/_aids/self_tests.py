"""Find the statements with which a function only tests its result, so that reading skips them."""

import ast
import linecache
from collections.abc import Iterator
from dis import Positions
from functools import lru_cache
from types import CodeType

from course_svm.checks._aids.passing_over import changed_by, pair_up

_BLOCKS = (ast.If, ast.For, ast.While, ast.With, ast.Try, ast.ExceptHandler)
Span = tuple[tuple[int, int], tuple[int, int]]  # from a line and column, to a line and column


def is_self_test(code: CodeType, place: Positions | None) -> bool:
    """Whether the function's result is the same without the code at this place."""
    start = (place.lineno or 0, place.col_offset or 0) if place else (0, 0)
    spans = _spare_spans("".join(linecache.getlines(code.co_filename)))
    return any(first <= start < last for first, last in spans)


@lru_cache(256)
def _spare_spans(cell: str) -> list[Span]:
    try:
        functions = [one for one in ast.walk(ast.parse(cell)) if isinstance(one, ast.FunctionDef)]
    except SyntaxError:
        return []
    return [
        ((one.lineno, one.col_offset), (one.end_lineno or 0, one.end_col_offset or 0))
        for function in functions
        for one in _spare(function)
    ]


def _spare(function: ast.FunctionDef) -> list[ast.stmt | ast.expr]:
    """Start from what is returned, and keep whatever sets a variable that kept code reads."""
    parameters = {one.arg for one in ast.walk(function.args) if isinstance(one, ast.arg)}
    spare, needed = dict(_pieces(function)), set(parameters)
    while kept := [one for one, sets in spare.items() if _gives_result(one) or sets & needed]:
        for piece in kept:
            needed |= {one.id for one in ast.walk(piece) if isinstance(one, ast.Name)}
            del spare[piece]
    return list(spare)


def _pieces(block: ast.AST) -> Iterator[tuple[ast.stmt | ast.expr, set[str]]]:
    """The simple statements and the heads of the blocks, each with the variables that it sets."""
    for statement in ast.iter_child_nodes(block):
        match statement:
            case ast.If(test):
                yield test, set()
            case ast.For(target, items):
                yield items, _set_in(target)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if pair_up(targets, values):
                yield from zip(values, map(_set_in, targets), strict=True)
            case ast.FunctionDef(name):
                yield statement, {name}
            case ast.stmt() if not isinstance(statement, _BLOCKS):
                yield statement, _set_in(statement)
        if isinstance(statement, _BLOCKS):
            yield from _pieces(statement)


def _set_in(piece: ast.AST) -> set[str]:
    return {name for one in ast.walk(piece) for name in changed_by(one)}


def _gives_result(piece: ast.AST) -> bool:
    results = ast.Return, ast.Yield, ast.YieldFrom
    is_inner = isinstance(piece, ast.FunctionDef)
    return not is_inner and any(isinstance(one, results) for one in ast.walk(piece))
