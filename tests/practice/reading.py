r"""Read a formula as the student sees it, and say whether it is true.

This knows numbers, vectors, matrices, sets, + - / ^, \cdot (a product, or a dot product), \frac,
\sqrt, |x|, \min, \max, \ln, \exp, products with no sign, and the symbols that it is given.
"""

import re
from functools import lru_cache

import numpy as np

_CLOSE = 1e-6


def _equal(a, b):
    if isinstance(a, set) or isinstance(b, set):
        return a == b
    return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=_CLOSE, atol=_CLOSE)


RELATIONS = {
    "=": _equal,
    r"\ne": lambda a, b: not _equal(a, b),
    "<": lambda a, b: np.all(a < b - _CLOSE),
    ">": lambda a, b: np.all(a > b + _CLOSE),
    r"\le": lambda a, b: np.all(a <= b + _CLOSE),
    r"\ge": lambda a, b: np.all(a >= b - _CLOSE),
}
_FUNCTIONS = {r"\min": np.min, r"\max": np.max, r"\ln": np.log, r"\exp": np.exp}
_ENDS = {*RELATIONS, "+", "-", "/", r"\cdot", ")", "}", ",", "|", "&", "\\\\", r"\}", None}
_OPEN, _SHUT = r"\begin{pmatrix}", r"\end{pmatrix}"


@lru_cache
def _tokens(names):
    symbols = "|".join(
        re.escape(one) + r"(?![a-z])" * bool(re.search(r"\\[a-z]+$", one)) for one in names
    )
    return re.compile(
        rf"{symbols or '(?!)'}|\\(?:begin|end)\{{\w+\}}|\\[a-z]+|\\.|\d+(?:\.\d+)?|\S"
    )


def members(formula, symbols):
    """The values on each side of its relations, with those relations between them."""
    names = tuple(sorted(symbols, key=len, reverse=True))
    formula = re.sub(r"\\left|\\right|(?<!\\)\\[,; ]", " ", formula)
    reader = _Reader(_tokens(names).findall(formula), symbols)
    found = [reader.sum()]
    while reader.peek() in RELATIONS:
        found += [reader.take(), reader.sum()]
    reader.take(None)
    return found


def is_true(formula, symbols):
    found = members(formula, symbols)
    return all(RELATIONS[found[i]](found[i - 1], found[i + 1]) for i in range(1, len(found), 2))


def is_a_claim(formula):
    return bool(re.search(r"[=<>]|\\(?:ne|le|ge)\b", formula))


class _Reader:
    def __init__(self, tokens, symbols):
        self.tokens, self.symbols = tokens, symbols

    def peek(self):
        return self.tokens[0] if self.tokens else None

    def take(self, *expected):
        token = self.tokens.pop(0) if self.tokens else None
        assert not expected or token in expected, f"{token} stands where {expected} should"
        return token

    def sum(self):
        sign = self.take() if self.peek() in ("+", "-") else "+"
        value = self.product() if sign == "+" else -self.product()
        while self.peek() in ("+", "-"):
            value = value + (self.product() if self.take() == "+" else -self.product())
        return value

    def product(self):
        value = self.power()
        while self.peek() in (r"\cdot", "/") or self.peek() not in _ENDS | {_SHUT}:
            sign = self.take() if self.peek() in (r"\cdot", "/") else None
            other = self.power()
            value = value / other if sign == "/" else np.dot(value, other)
        return value

    def power(self):
        value = self.atom()
        return value ** self.atom() if self.peek() == "^" and self.take() else value

    def listed(self, between):
        values = [self.sum()]
        while self.peek() == between and self.take():
            values.append(self.sum())
        return values

    def atom(self):
        token = self.take()
        if token in self.symbols:
            value = self.symbols[token]
            return value if isinstance(value, set) else np.array(value, dtype=float)
        if token in ("(", "{"):
            values = self.listed(",")
            self.take(")" if token == "(" else "}")
            return values[0] if len(values) == 1 else np.array(values)
        if token == r"\{":
            values = [] if self.peek() == r"\}" else self.listed(",")
            self.take(r"\}")
            return set(map(float, values))
        if token == "|":
            value = abs(self.sum())
            self.take("|")
            return value
        if token == _OPEN:
            rows = [self.listed("&")]
            while self.take("\\\\", _SHUT) != _SHUT:
                rows.append(self.listed("&"))
            return np.array(rows)
        if token == r"\frac":
            return self.atom() / self.atom()
        if token == r"\sqrt":
            return np.sqrt(self.atom())
        if token in _FUNCTIONS:
            return _FUNCTIONS[token](self.atom())
        assert token and token[0].isdigit(), f"The oracle gives no value for {token}"
        return float(token)
