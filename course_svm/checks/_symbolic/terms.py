"""Find the term of a formula that is wrong. Imports sympy.

A finding quotes only the student's own terms, and never says what the right factor is.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp

from course_svm.checks._answers.student_code import shorten
from course_svm.checks._clues.differences import Trial, differences, same, wrong_terms
from course_svm.checks._clues.findings import Finding, Pattern
from course_svm.checks._failures import CheckError
from course_svm.checks._symbolic.algebra import Comparison, value_of
from course_svm.checks._symbolic.points import value_at
from course_svm.checks._symbolic.sums import BadIndex
from course_svm.checks._wording import say

Change = tuple[Pattern, Any, Any, Any]  # the term and the piece to be quoted, and the new part

MOST_WORK = 10_000  # the repairs that are tried, times the size of the formula

_FACTORS = {
    -1: Pattern.TERM_SIGN,
    0: Pattern.TERM_EXTRA,
    2: Pattern.TERM_FACTOR,
    sp.S.Half: Pattern.TERM_FACTOR,
}


def faults(comparison: Comparison, expression: Any, right: Any, it: str) -> list[Finding]:
    """How the expression, which a message calls `it`, differs from the right one."""
    if not expression.free_symbols:  # a bare guess, which should not fetch the formula
        return []
    shown = comparison.shown(expression)
    points = [point for point in comparison.points if value_of(right, point) is not None]
    trials = [
        Trial(
            _plain(value_at(expression, point)),
            _plain(value_of(right, point)),
            {name: _plain(value_at(point[name], {})) for name in shown},
        )
        for point in points
    ]
    found = differences(trials, it, is_secret=True)
    if any(one.got is not None and one.got.shape != one.wanted.shape for one in trials):
        return found
    if any(one.pattern in (Pattern.SIGN, Pattern.SOME_FACTOR) and one.is_whole for one in found):
        return found

    symbols = [comparison.symbols[name] for name in shown if name not in comparison.sizes]
    size = sum(1 for _ in sp.preorder_traversal(expression))
    for finding, repaired in islice(_repairs(expression, symbols), MOST_WORK // size):
        with suppress(sp.ShapeError, BadIndex):
            if comparison.same(repaired, right):
                return [finding, Finding(Pattern.REST_RIGHT)]

    if any(one.got is None for one in trials):
        return [Finding(Pattern.NOT_REAL)]
    if any(one.is_whole for one in found):
        return found
    if isinstance(expression, sp.Add):
        values: dict[str, list[Any]] = {
            _quoted(term): [value_at(term, p) for p in points] for term in expression.args
        }
        if all(value is not None for column in values.values() for value in column):
            terms = {term: np.concatenate(column, axis=None) for term, column in values.items()}
            total = np.concatenate([one.wanted for one in trials], axis=None)
            if by_term := wrong_terms(total, terms, are_right=False):
                return by_term
    special = _right_at(comparison, expression, right, shown)
    return [replace(one, blanks={"it": it, **one.blanks}) for one in special] or found


def _repairs(expression: Any, symbols: list[Any]) -> Iterator[tuple[Finding, Any]]:
    """The expression with one small change, and what it means if that makes it right."""
    parts: list[tuple[Any, tuple[int, ...]]] = [(expression, ())]
    for part, path in parts:
        if not isinstance(part, sp.Indexed | sp.MatrixSymbol | sp.Tuple):
            parts += [(child, (*path, k)) for k, child in enumerate(part.args)]
    numbers = [one for one in symbols if isinstance(one, sp.Symbol)]
    vectors = [one for one in symbols if isinstance(one, sp.IndexedBase) and len(one.shape) == 1]
    kinds = _of_terms, _of_factors, partial(_of_sums, vectors), partial(_of_symbols, numbers)
    for changes in kinds:
        for part, path in parts:
            for pattern, term, piece, new in changes(part):
                blanks = {"term": _quoted(term), "part": _quoted(piece)}
                yield Finding(pattern, blanks), _with(expression, path, new)


def _of_terms(part: Any) -> Iterator[Change]:
    for k, term in enumerate(part.args if isinstance(part, sp.Add) else ()):
        for factor, pattern in _FACTORS.items():
            # A bare number means little without the sum that it stands in.
            shown = (term, part) if term.is_Number else term
            yield pattern, shown, term, _with(part, [k], factor * term)
    if isinstance(part, sp.Pow):
        for power in (part.exp + 1, part.exp - 1, -part.exp):
            yield Pattern.TERM_POWER, part, part, part.base**power
    if isinstance(part, sp.Function) and len(part.args) == 1:
        yield Pattern.INNER_SIGN, part, part, part.func(-part.args[0])


def _of_factors(part: Any) -> Iterator[Change]:
    for k, factor in enumerate(part.args if isinstance(part, sp.Mul) else ()):
        if not factor.is_Number and (not factor.is_Matrix or factor.rows == factor.cols):
            yield Pattern.FACTOR_EXTRA, part, factor, _with(part, [k], factor**0)
            yield Pattern.FACTOR_POWER, part, factor, _with(part, [k], factor**-1)
            yield Pattern.FACTOR_POWER, part, factor, _with(part, [k], factor**2)


def _of_symbols(symbols: list[Any], part: Any) -> Iterator[Change]:
    for k, piece in enumerate(part.args if isinstance(part, sp.Add | sp.Mul | sp.Pow) else ()):
        if isinstance(part, sp.Add):
            for symbol in symbols:
                yield Pattern.FACTOR_MISSING, piece, piece, _with(part, [k], symbol * piece)
        if piece in symbols:
            for other in [1 - piece, *(symbol for symbol in symbols if symbol != piece)]:
                yield Pattern.OTHER_SYMBOL, part, piece, _with(part, [k], other)


def _of_sums(vectors: list[Any], part: Any) -> Iterator[Change]:
    if not isinstance(part, sp.Sum):
        return
    for k, (index, first, last) in enumerate(part.limits, start=1):
        for limits in [(index, 1, last), (index, first, last + 1)]:
            yield Pattern.LIMITS, part, part, _with(part, [k], limits)
    for vector in vectors:
        entries = [vector[limits[0]] for limits in part.limits]
        for factor in dict.fromkeys([*entries, sp.Mul(*entries)]):
            yield Pattern.FACTOR_MISSING, part, part, _with(part, [0], factor * part.function)


def _with(whole: Any, path: Sequence[int], new: Any) -> Any:
    """The whole, with `new` in place of the part that these numbers of arguments lead to."""
    if not path:
        return new
    k, args = path[0], whole.args
    return whole.func(*args[:k], _with(args[k], path[1:], new), *args[k + 1 :])


def _right_at(
    comparison: Comparison, expression: Any, right: Any, shown: list[str]
) -> list[Finding]:
    """The symbols that hide the fault when they are 0 or 1."""
    hiding: dict[int, list[str]] = {0: [], 1: []}
    for name, value, points in comparison.special_points():
        with suppress(CheckError):  # an earlier release has no record of these
            wanted = [value_of(right, point) for point in points]
            is_known = name in shown and all(one is not None for one in wanted)
            is_telling = is_known and len(set(map(str, wanted))) > 1  # one value is easy to hit
            got = (value_at(expression, point) for point in points)
            if is_telling and all(map(same, got, wanted)):
                hiding[value].append(name)
    found = []
    for name in hiding[1][:1]:
        one = say("the identity") if isinstance(comparison.symbols[name], sp.MatrixSymbol) else 1
        found.append(Finding(Pattern.RIGHT_AT, {"what": f"`{name}`", "value": one}))
    if names := [f"`{name}`" for name in hiding[0]]:
        either = reduce(lambda a, b: say("{one} or {other}", one=a, other=b), names)
        both = reduce(lambda a, b: say("{one} and {other}", one=a, other=b), names)
        found.append(Finding(Pattern.RIGHT_WITHOUT, {"either": either, "both": both}))
    return found


def _plain(numbers: np.ndarray | None) -> np.ndarray | None:
    """A number or a vector, and not the matrix that stands for it."""
    if numbers is None or numbers.shape[1] > 1:
        return numbers
    return numbers[:, 0] if len(numbers) > 1 else numbers.reshape(())


def _quoted(term: Any) -> str:
    """A term, or a pair of a number and the sum that it stands in."""
    if isinstance(term, tuple):
        number, whole = map(str, term)
        return say("`{number}` in `{whole}`", number=number, whole=shorten(whole, 74 - len(number)))
    return f"`{shorten(str(term), 80)}`"
