"""Decide whether two sympy expressions are the same function, by evaluating them.

Simplifying their difference is not enough: sympy cannot see that 1/(1 + e^-z) = (1 + tanh(z/2))/2.
Two different analytic functions agree at a random point with probability zero, and a point at
which they differ is something to show the student.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.symbol import Str

from course_svm.checks._answers.student_code import DIGITS, digits_apart, quote, shorten, vouched_in
from course_svm.checks._failures import WrongAnswer, require
from course_svm.checks._full_width import plain
from course_svm.checks._outcome import Mistake
from course_svm.checks._packed.recorded import Formula
from course_svm.checks._symbolic.points import Point, random_point, value_at
from course_svm.checks._symbolic.sums import BadIndex, symbols_in, with_shapes
from course_svm.checks._values import require_present
from course_svm.checks._wording import say
from course_svm.locale import in_a_row, phrase

POINTS = 16
MATRIX_POINTS = 4  # each one has many random entries, and takes longer
TABLE_POINTS = 8  # for indexed symbols, which are between the two
RECORDED_SHARE = 0.75  # of the points; the others expose an answer that only copies a record
TOLERANCE = 1e-10  # room for a float such as 1/3, and none for 0.333
MOST_NODES = 5000
SPECIAL_POINTS = 3  # for each symbol that is set to 0 or 1, to see where a fault is


@dataclass
class Difference:
    """A point at which two expressions differ, and their values there."""

    point: Point
    left: np.ndarray | None
    right: np.ndarray
    sizes: list[str]  # the symbols that are lengths

    def tell(self, left: str, right: str) -> str:
        if self.left is not None and self.left.shape != self.right.shape:
            verdict = say(
                "The shapes differ: {left} is {yours}, and {right} is {wanted}.",
                left=left,
                yours=_shape(self.left),
                right=right,
                wanted=_shape(self.right),
            )
            sizes = ", ".join(f"{name} = {self.point[name]}" for name in self.sizes)
            return in_a_row(verdict, sizes and say("Here {sizes}.", sizes=sizes))
        values = ", ".join(f"{name} = {_show(value_at(v, {}))}" for name, v in self.point.items())
        if not values:  # without symbols, the right value would be the answer itself
            return say("The value of {left} is not right.", left=left)
        digits = DIGITS if self.left is None else digits_apart(self.left, self.right)
        ours = {"point": shorten(values, 200), "left": left, "right": right}
        ours["wanted"] = _show(self.right, digits)
        witness = phrase("At {point}, {left} gives {yours}, but {right} gives {wanted}.")
        return vouched_in(witness, {**ours, "yours": _show(self.left, digits)}, list(ours))


class Comparison:
    """The symbols of one question, and seeded points at which to evaluate expressions in them."""

    def __init__(
        self, target: Any, where: Mapping[Any, Any], using: Iterable[Any], others: Iterable[Any]
    ) -> None:
        defined = [rule for rule in where.values() if _is_definition(rule)]
        known = [target, *others]
        using = list(using)
        stated = sp.Tuple(*map(_with_its_symbols, known), *using)
        everything = sp.Tuple(stated, *where, *defined)
        # In the definition w[k]: ..., the index k is not a symbol of the question.
        bound = {index for key in where if isinstance(key, sp.Indexed) for index in key.indices}
        free = symbols_in(stated) | (symbols_in(everything) - bound)
        symbols = with_shapes({str(s): s for s in free}, everything)
        matrices = everything.atoms(sp.MatrixSymbol)
        tables = [s for s in symbols.values() if isinstance(s, sp.IndexedBase)]
        sizes = sp.Tuple(*(array.shape for array in [*matrices, *tables])).free_symbols
        self.symbols = dict(sorted(({str(s): s for s in sizes} | symbols).items()))
        self.sizes = set(map(str, sizes))
        self.lengths = self.sizes if tables else set()
        # Different sizes get different values, so that a missing transpose cannot hide.
        numbered = enumerate(sorted(map(str, sizes)), start=2)
        rules: Point = {name: [k, k + 1] if tables else [k] for k, name in numbered}
        rules |= dict(_named_rule(symbol, rule) for symbol, rule in where.items())
        self.rules, self.using = rules, set(map(str, using))
        self.defined = {
            _named_rule(key, rule)[0] for key, rule in where.items() if _is_definition(rule)
        }
        self.scaffolding = _names_in(sp.Tuple(*defined)) - self.defined if using else set()
        count = MATRIX_POINTS if matrices else TABLE_POINTS if tables else POINTS
        self.points = [random_point(k, self.symbols, rules) for k in range(count)]
        for formula in known:
            if isinstance(formula, Formula):
                self.points = self.points[: int(RECORDED_SHARE * count)]
                self._record(formula, is_target=formula is target)

    def shown(self, expression: Any) -> list[str]:
        """The symbols that the student knows of: not those that only serve to define others."""
        hidden = self.scaffolding - self.using - self.lengths - _names_in(expression)
        return [name for name in self.symbols if name not in hidden]

    def special_points(self) -> Iterator[tuple[str, int, list[Point]]]:
        """For each symbol that is free to be 0 or 1, some points at which it is."""
        for name, symbol in self.symbols.items():
            if name in self.defined | self.sizes or isinstance(symbol, sp.Idx):
                continue
            values: dict[int, Any] = {0: [0], 1: [1]}
            if isinstance(symbol, sp.MatrixSymbol):
                values = {0: sp.ZeroMatrix(*symbol.shape)}
                values |= {1: sp.Identity(symbol.rows)} if symbol.rows == symbol.cols else {}
            for value, rule in values.items():
                rules = self.rules | {name: rule}
                with suppress(TypeError, ValueError):  # a symbol that it defines has no value
                    points = [random_point(k, self.symbols, rules) for k in range(SPECIAL_POINTS)]
                    if all(value_at(v, {}) is not None for one in points for v in one.values()):
                        yield name, value, points

    def _record(self, formula: Formula, is_target: bool) -> None:
        """If the release is being generated, note this formula's value at every point."""
        if formula.expression is None:
            return
        formula.symbols = sp.srepr(sp.Tuple(*self.symbols.values()))
        special = [p for *_, points in self.special_points() for p in points] if is_target else []
        for point in [*self.points, *special]:
            formula.values.function = lambda _, point=point: value_at(formula.expression, point)
            value_of(formula, point)
        formula.values.function = None

    def read(self, answer: Any, name: str) -> Any:
        """The answer as an expression in this question's symbols, matched by their names."""
        require_present(answer, name)
        try:
            expression = self._parse(answer, name)
        except (TypeError, ValueError, AttributeError, ZeroDivisionError):
            expression = None
        require(
            isinstance(expression, sp.Expr),
            say(
                "{name} should be a sympy expression, but it is {value}.",
                name=name,
                value=quote(answer),
            ),
        )
        require(
            all(k < MOST_NODES for k, _ in enumerate(sp.preorder_traversal(expression))),
            say(
                "{name} is too long: the limit is {most} symbols and operations.",
                name=name,
                most=MOST_NODES,
            ),
        )
        unknown = sorted(_names_in(expression) - set(self.symbols))
        indices = {str(index) for entry in expression.atoms(sp.Indexed) for index in entry.indices}
        if loose := sorted(indices.intersection(unknown)):
            raise WrongAnswer(
                say(
                    "{name} uses the index {index} outside any sum over {index}.",
                    name=name,
                    index=loose[0],
                )
            )
        require(
            not unknown,
            say(
                "{name} contains {symbols}, which has no place in it. Use the symbols that "
                "your function is given, and make none of your own but for the index of a sum.",
                name=name,
                symbols=", ".join(unknown),
            ),
        )
        try:
            # sympy lets symbolic sizes pass, even n for d. Only tables vary in size.
            for point in self.points if expression.has(sp.IndexedBase) else self.points[:1]:
                value_at(expression, point)
        except BadIndex as fault:
            raise WrongAnswer(fault.about(name)) from None
        except sp.ShapeError:
            matrices = sorted(expression.atoms(sp.MatrixSymbol), key=str)
            shapes = say(", ").join(
                say("{matrix} is {size}", matrix=M, size=_size(M)) for M in matrices
            )
            verdict = say(
                "{name} joins matrices whose sizes do not fit: {shapes}.", name=name, shapes=shapes
            )
            raise WrongAnswer(f"{verdict}\n{_misfit(expression)}".strip()) from None
        return expression

    def _parse(self, answer: Any, name: str) -> Any:
        if isinstance(answer, list | tuple | np.ndarray | sp.MatrixBase):
            given = np.array(answer, dtype=object)
            entries = [self._parse(entry, name) for entry in given.flat]
            return sp.ImmutableMatrix(entries).reshape(len(given), given.size // len(given))
        answer = plain(answer) if isinstance(answer, str) else answer
        expression = sp.sympify(answer, locals=dict(self.symbols))
        require(
            not isinstance(expression, sp.Rel),
            say(
                "{name} contains an equation or an inequality. Give one side of it only.", name=name
            ),
        )
        return expression

    def require_explicit(self, expression: Any, name: str, using: Iterable[Any] | None) -> None:
        hint = say("{name} still contains a derivative or an integral. Work it out.", name=name)
        require(not expression.has(sp.Derivative, sp.Integral), question_copied(hint))
        allowed = list(map(str, self.symbols if using is None else using))
        require(
            _names_in(expression) <= {*allowed, *self.lengths},
            say(
                "{name} is true, but it should be written with {symbols} only.",
                name=name,
                symbols=", ".join(allowed),
            ),
        )

    def difference(self, left: Any, right: Any) -> Difference | None:
        """The first point at which `left` differs from `right`, if there is one."""
        compared = 0
        for point in self.points:
            a, b = value_at(left, point), value_of(right, point)
            if b is None:
                continue
            compared += 1
            if a is None or a.shape != b.shape or not np.allclose(a, b, TOLERANCE, 1e-13):
                shown = {name: point[name] for name in self.shown(left)}
                return Difference(shown, a, b, sorted(self.sizes.intersection(shown)))
        if 2 * compared < len(self.points):
            raise ValueError("A formula is undefined at most points. Give ranges in `where`.")
        return None

    def same(self, left: Any, right: Any) -> bool:
        return self.difference(left, right) is None

    @staticmethod
    def latex(lines: list[Any]) -> str:
        first, *rest = map(sp.latex, lines)
        if not rest:
            return first
        named = {say("line {number}", number=k): line for k, line in enumerate(rest, start=1)}
        numbered = [rf"={{}} & {line} && \text{{{name}}}" for name, line in named.items()]
        return r"\begin{aligned} & " + r" \\ ".join([first, *numbered]) + r" \end{aligned}"


def question_copied(hint: str) -> Mistake:
    return Mistake(say("Question copied"), hint, id="question-copied")


def _names_in(expression: Any) -> set[str]:
    return set(map(str, symbols_in(expression)))


def _is_definition(rule: Any) -> bool:
    return isinstance(rule, sp.Basic | sp.MatrixBase)


def _named_rule(symbol: Any, rule: Any) -> tuple[str, Any]:
    """An entry of `where`. One for alpha[i] holds for every entry of alpha."""
    if not isinstance(symbol, sp.Indexed):
        return str(symbol), rule
    is_definition = isinstance(rule, sp.Basic)
    return str(symbol.base), sp.Eq(symbol, rule, evaluate=False) if is_definition else rule


def _with_its_symbols(known: Any) -> Any:
    """The expression itself, or just the symbols of one that is known by its values."""
    if not isinstance(known, Formula):
        return known
    if known.expression is not None:
        return known.expression
    return sp.sympify(known.symbols, locals={"Str": Str})


def value_of(known: Any, point: Point) -> np.ndarray | None:
    if isinstance(known, Formula):
        return known.values({name: value_at(value, {}) for name, value in point.items()})
    return value_at(known, point)


def _misfit(expression: Any) -> str:
    """The innermost power, sum or product whose matrices do not fit."""
    for part in sp.postorder_traversal(expression):
        if isinstance(part, sp.MatPow) and part.base.rows != part.base.cols:
            return say(
                "Only a square matrix has a power or an inverse, but {matrix} is {size}. The "
                "squared length of v is v.T @ v.",
                matrix=part.base,
                size=_size(part.base),
            )
        for left, right in pairwise(part.args if isinstance(part, sp.MatAdd) else []):
            if left.shape != right.shape:
                return say("Look at {left} plus {right}.", left=_sized(left), right=_sized(right))
        factors = part.as_coeff_matrices()[1] if isinstance(part, sp.MatMul) else []
        for left, right in pairwise(factors):
            if left.cols != right.rows:
                where = say("Look at {left} times {right}.", left=_sized(left), right=_sized(right))
                side = say("The side of an inverse matters, and A / B puts it on the right.")
                return in_a_row(where, side) if isinstance(right, sp.Inverse) else where
    return ""


def _size(matrix: Any) -> str:
    return say("{rows} by {columns}", rows=matrix.shape[0], columns=matrix.shape[1])


def _sized(matrix: Any) -> str:
    return f"{matrix} ({_size(matrix)})"


def _shape(numbers: np.ndarray) -> str:
    return say("a number") if numbers.size == 1 else _size(numbers)


def _show(numbers: np.ndarray | None, digits: int = DIGITS) -> str:
    if numbers is None:
        return say("no real value")
    rows = [", ".join(f"{entry:.{digits}g}" for entry in row) for row in numbers]
    if numbers.size == 1:
        return rows[0]
    text = f"[{', '.join(rows)}]" if numbers.shape[1] == 1 else f"[[{'], ['.join(rows)}]]"
    return shorten(text, 70)
