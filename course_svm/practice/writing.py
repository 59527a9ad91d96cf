"""Exact numbers as TeX, and texts with their blanks filled in."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from course_svm.locale import say

# A name is ASCII, since in some scripts the next word follows it without a space.
_BLANK = re.compile(r"@(?:\((?P<bracketed>\w+)\)|(?P<name>[^\W\d]\w*))", re.ASCII)
_TABLE = "border-collapse: collapse; margin: 0.4em 0; font-size: inherit; width: auto"
_CELL = "padding: 0.2em 0.6em; text-align: center; border-bottom: 1px solid #8884"


class Table(dict[str, Iterable[Any]]):
    """A blank that shows each heading with its row of values. It is a paragraph of its own."""


def tex(value: Any) -> str:
    r"""A number, a vector, a matrix or a set. A string is TeX already.

    >>> print(tex([Fraction(-1, 2), 3]))
    (-\frac{1}{2}, 3)
    """
    if isinstance(value, str):
        return value
    if isinstance(value, set | frozenset):
        return r"\{" + ", ".join(map(tex, sorted(value))) + r"\}"
    if np.ndim(value) == 2:
        rows = r" \\ ".join(" & ".join(map(tex, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    if np.ndim(value) == 1:
        return "(" + ", ".join(map(tex, value)) + ")"
    if isinstance(value, float):
        raise TypeError(f"A practice problem is exact, so {value} must be a Fraction or an int.")
    number = Fraction(value)
    if number.denominator == 1:
        return str(number)
    return "-" * int(number < 0) + rf"\frac{{{abs(number.numerator)}}}{{{number.denominator}}}"


def factor(value: Any) -> str:
    """A value that follows an operator, and so needs brackets if it is negative."""
    return f"({text})" if (text := tex(value)).startswith("-") else text


def plus(terms: Iterable[Any]) -> str:
    """The terms of a sum, written out."""
    return " + ".join(map(factor, terms))


def dot(*columns: Iterable[Any]) -> str:
    r"""A sum of products, written out.

    >>> print(dot([2, -1], [3, 4]))
    2 \cdot 3 + (-1) \cdot 4
    """
    return " + ".join(r" \cdot ".join(map(factor, term)) for term in zip(*columns, strict=True))


def fill(text: str, blanks: Mapping[str, Any]) -> str:
    """Put in each `@name`. Written as `@(name)`, a negative number gets its brackets."""

    def value(blank: re.Match[str]) -> str:
        return tex(blanks[blank["name"]]) if blank["name"] else factor(blanks[blank["bracketed"]])

    return _BLANK.sub(value, text)


def paragraphs(
    text: str, blanks: Mapping[str, Any], typeset: Callable[[str], str], mark: str = ""
) -> str:
    """The text as HTML, in the student's language, with the `mark` before each paragraph.

    `typeset` makes the HTML for one piece of it, with its formulas.
    """

    def cell(value: Any) -> str:
        return html.escape(say(value)) if isinstance(value, str) else typeset(f"${tex(value)}$")

    def paragraph(part: str) -> str:
        if not isinstance(table := blanks.get(part.removeprefix("@")), Table):
            return f'<p style="margin: 0.4em 0">{typeset(mark + fill(say(part), blanks))}</p>'
        rows = [[typeset(fill(say(name), blanks)), *map(cell, row)] for name, row in table.items()]
        body = "".join(
            "<tr>" + "".join(f'<td style="{_CELL}">{one}</td>' for one in row) + "</tr>"
            for row in rows
        )
        return f'<table style="{_TABLE}">{body}</table>'

    return "".join(map(paragraph, text.split("\n\n")))
