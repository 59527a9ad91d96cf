"""Indexed symbols such as alpha[i] and K[i, j], and sums over them. Indices count from 1.

At a point, an indexed symbol is a table of numbers, and a sum is written out term by term. So the
names of the summed indices play no part.
"""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from course_svm.checks._wording import say
from course_svm.locale import phrase

MOST_TERMS = 5000


class BadIndex(Exception):
    """A sum or an index that cannot be evaluated. The message has a blank for the formula."""

    def __init__(self, message: str, **blanks: object) -> None:
        super().__init__(message)
        self.message, self.blanks = message, blanks

    def about(self, name: str) -> str:
        return say(self.message, name=name, **self.blanks)


def symbols_in(expression: Any) -> set[Any]:
    """The free symbols, in which alpha stands for all of its entries."""
    bases = {str(base): base for base in expression.atoms(sp.IndexedBase)}
    free = (symbol for symbol in expression.free_symbols if not isinstance(symbol, sp.Indexed))
    return {bases.get(str(symbol), symbol) for symbol in free}


def with_shapes(symbols: Mapping[str, Any], uses: Any) -> dict[str, Any]:
    """The same symbols, where each table has a shape and each free index is an Idx.

    Both are read from the expressions in `uses`. A record keeps the symbols but not the
    expressions, so the symbols have to say everything that is needed to draw a point.
    """
    entries = uses.atoms(sp.Indexed)
    indices = sp.Tuple(*(index for entry in entries for index in entry.indices))
    ends = [limit[-1] for total in uses.atoms(sp.Sum, sp.Product) for limit in total.limits]
    with_indices = sp.Tuple(indices, *uses.atoms(sp.Idx, sp.KroneckerDelta))
    index_names = set(map(str, with_indices.free_symbols))
    index_names -= {str(end) for end in ends}
    ends = [end for end in ends if set(map(str, end.free_symbols)) <= set(symbols)]
    declared = {str(base): base for base in uses.atoms(sp.IndexedBase) if base.shape}

    def shaped(name: str, symbol: Any) -> Any:
        if not isinstance(symbol, sp.IndexedBase):
            return sp.Idx(name) if name in index_names else symbol
        if name in declared:
            return declared[name]
        rank = max((entry.rank for entry in entries if str(entry.base) == name), default=1)
        longest = sp.Max(2, *ends, *(index for index in indices if index.is_Integer))
        return sp.IndexedBase(symbol.label, shape=(longest,) * rank)

    return {name: shaped(name, symbol) for name, symbol in symbols.items()}


def written_out(expression: Any, point: Mapping[str, Any]) -> Any:
    """The expression with numbers in place of its sums, entries and plain symbols."""

    def value(part: Any, bound: dict[Any, Any], terms: int) -> Any:
        if isinstance(part, sp.Symbol | sp.Idx):
            return bound[part] if part in bound else point.get(str(part), part)
        if isinstance(part, sp.Indexed):
            return _entry(part, [value(index, bound, terms) for index in part.indices], point)
        if isinstance(part, sp.Sum | sp.Product):
            return total(part, part.limits, bound, terms)
        if isinstance(part, sp.IndexedBase):
            raise BadIndex(phrase("{name} uses {symbol} without an index."), symbol=part)
        if isinstance(part, sp.MatrixSymbol) or not part.args:
            return part
        return part.func(*(value(argument, bound, terms) for argument in part.args))

    def total(part: Any, limits: Any, bound: dict[Any, Any], terms: int) -> Any:
        if not limits:
            return value(part.function, bound, terms)
        *inner, (index, first, last) = limits
        first, last = value(first, bound, terms), value(last, bound, terms)
        if not (first.is_Integer and last.is_Integer):
            fault = phrase("{name} has a sum over {index} whose limits are not whole numbers.")
            raise BadIndex(fault, index=index)
        terms *= max(1, int(last - first) + 1)
        if terms > MOST_TERMS:
            raise BadIndex(phrase("{name} has a sum of more than {most} terms."), most=MOST_TERMS)
        combine = sp.Add if isinstance(part, sp.Sum) else sp.Mul
        steps = map(sp.Integer, range(first, last + 1))
        return combine(*(total(part, inner, bound | {index: step}, terms) for step in steps))

    return value(expression, {}, 1)


def _entry(entry: Any, indices: list[Any], point: Mapping[str, Any]) -> Any:
    table, blanks = point[entry.base.name], {"entry": entry, "symbol": entry.base.name}
    if not isinstance(table, sp.NDimArray):
        raise BadIndex(phrase("{name} has {entry}, but {symbol} takes no index."), **blanks)
    if len(indices) != table.rank():
        fault = (
            phrase("{name} has {entry}, but {symbol} takes one index.")
            if table.rank() == 1
            else phrase("{name} has {entry}, but {symbol} takes {count} indices.")
        )
        raise BadIndex(fault, count=table.rank(), **blanks)
    for index, length in zip(indices, table.shape, strict=True):
        if not (index.is_Integer and 1 <= int(index) <= length):
            fault = phrase(
                "{name} reaches {place}, which does not exist. Indices count from 1. Check the "
                "limits of your sums, and the indices in {entry}."
            )
            raise BadIndex(fault, place=f"{entry.base.name}{indices}", entry=entry)
    return table[tuple(int(index) - 1 for index in indices)]
