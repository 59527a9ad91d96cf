"""Fill in messages and lay them out, also in a script of wide letters that has no spaces."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import accumulate

from course_svm import locale
from course_svm.locale import is_wide


def say(english: str, /, **blanks: object) -> str:
    """As `locale.say`, for blanks that hold now a piece of code and now some words."""
    return "".join(text for _, text in pieces(english, blanks))


def pieces(english: str, blanks: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Each blank's name and text, and with no name, the words between them."""
    parts = re.split(r"\{(\w+)\}", locale.say(english))
    yield "", parts[0]
    for before, name, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        text = str(blanks[name])
        yield name, _gap(before[-1:], text[:1]) + text + _gap(after[:1], text[-1:])
        yield "", after


def _gap(ours: str, theirs: str) -> str:
    """A wide letter keeps its distance from code or a number."""
    return " " if ours.isalpha() and is_wide(ours) and theirs.strip() and theirs.isascii() else ""


def width(text: str) -> int:
    return len(text) + sum(map(is_wide, text))


def wrapped(paragraph: str, columns: int) -> list[str]:
    """Its lines, each with the indent of the first."""
    indent = paragraph.removesuffix(paragraph.lstrip())[: columns // 2]
    if width(paragraph) == len(paragraph):
        return textwrap.wrap(paragraph, columns, subsequent_indent=indent, break_on_hyphens=False)
    lines, rest = [], paragraph.rstrip()
    while width(start := rest[: columns + 1]) > columns:
        most = sum(used <= columns for used in accumulate(map(width, start)))
        ends = (k for k in range(most, len(indent), -1) if _may_part(rest[k - 1], rest[k]))
        end = next(ends, most)
        lines.append(rest[:end].rstrip())
        rest = indent + rest[end:].lstrip()
    return [*lines, rest]


def _may_part(left: str, right: str) -> bool:
    """No line ends with an opening bracket or quote, or begins with other punctuation."""
    if left == " " or right == " ":
        return True
    opens = unicodedata.category(left) in ("Ps", "Pi")
    closes = unicodedata.category(right) in ("Pe", "Pf", "Po")
    return (is_wide(left) or is_wide(right)) and not (opens or closes or "`" in (left, right))
