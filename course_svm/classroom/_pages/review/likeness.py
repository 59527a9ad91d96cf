"""Find stretches of code or prose that two students share, and that few others have."""

import ast
import builtins
import keyword
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from course_svm.classroom.grading._code import parse

MANY = 0.03  # of the class, and at least
FEWEST_MANY = 4  # students: what so many have written is common, and counts for nothing


class Rule(NamedTuple):
    """Two students' work is alike if it shares this many rare runs of tokens or words."""

    is_code: bool
    length: int  # of a run
    least: int
    share: float  # of the rare runs in the shorter work
    share_of_a_cell: float  # or else of those in one cell


RULES = (
    Rule(True, 10, 40, 0.5, 0.8),  # unusual code, even with lines added or changed
    Rule(True, 50, 50, 0.75, math.inf),  # usual steps, but the same ones for a long way
    Rule(True, 80, 15, 0.9, math.inf),  # or all the way through
    Rule(False, 6, 25, 0.6, 0.7),
    Rule(False, 16, 20, 0.7, 0.8),
)

_TOKEN = re.compile(r"\.?[^\W\d]\w*|[\d.]+|\S")
WORD = re.compile(r"[\u3400-\u9fff]|[^\W_]+")  # each Chinese character counts as a word
_KEPT_NAMES = {*keyword.kwlist, *vars(builtins)}


@dataclass(frozen=True)
class Passage:
    """A cell that a student wrote."""

    text: str
    is_code: bool
    grade_id: str = ""

    @cached_property
    def units(self) -> tuple[str, ...]:
        return code_tokens(self.text) if self.is_code else tuple(WORD.findall(self.text.casefold()))

    def runs(self, length: int) -> set[int]:
        starts = range(len(self.units) - length + 1)
        return {hash(self.units[start : start + length]) for start in starts}


@dataclass(frozen=True)
class Match:
    students: tuple[str, str]
    is_code: bool
    shared: int  # rare runs
    share: float  # of the rare runs in the shorter work, or in the one cell
    passages: list[tuple[Passage, Passage]]  # the closest first


@lru_cache(4096)
def code_tokens(source: str) -> tuple[str, ...]:
    """The code without its layout and comments, and with one name for all its variables."""
    statements = parse(source)
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return tuple(plain_tokens("\n".join(map(ast.unparse, statements)) or source))


def plain_tokens(code: str) -> Iterator[str]:
    for token in _TOKEN.findall(code):
        yield "name" if token.isidentifier() and token not in _KEPT_NAMES else token


def many(students: int) -> int:
    return max(FEWEST_MANY, round(MANY * students))


def matches(work: dict[str, list[Passage]], template: list[Passage]) -> Iterator[Match]:
    """At most one for each pair's code, and one for their prose."""
    found = [match for rule in RULES for match in _matches(work, template, rule)]
    found.sort(key=lambda match: match.shared * match.share)
    yield from {(match.students, match.is_code): match for match in found}.values()


def _matches(
    work: dict[str, list[Passage]], template: list[Passage], rule: Rule
) -> Iterator[Match]:
    runs = {
        name: {one: one.runs(rule.length) for one in passages if one.is_code == rule.is_code}
        for name, passages in work.items()
    }
    given = {run for passage in template for run in passage.runs(rule.length)}
    authors: dict[int, list[str]] = defaultdict(list)
    for name in work:
        for run in set().union(*runs[name].values()) - given:
            authors[run].append(name)
    rare = {run for run, names in authors.items() if len(names) < many(len(work))}
    sizes = Counter(name for run in rare for name in authors[run])
    pairs = Counter(pair for run in rare for pair in combinations(authors[run], 2))
    for (one, other), shared in pairs.items():
        if shared >= rule.least:
            cells = _closest(runs[one], runs[other], rare)
            share = shared / min(sizes[one], sizes[other])
            if share < rule.share:
                shares = [cell.share for cell in cells if cell.shared >= rule.least]
                share = max((one for one in shares if one >= rule.share_of_a_cell), default=0)
            if share:
                yield Match((one, other), rule.is_code, shared, share, [c.pair for c in cells])


class _Counterparts(NamedTuple):
    pair: tuple[Passage, Passage]
    shared: int
    share: float


def _closest(
    ours: dict[Passage, set[int]], theirs: dict[Passage, set[int]], rare: set[int]
) -> list[_Counterparts]:
    """Each of our passages that shares rare runs with one of theirs, the closest first."""
    found = []
    for passage, runs in ours.items():
        own = runs & rare
        other = max(theirs, key=lambda other: len(own & theirs[other]))
        if shared := len(own & theirs[other]):
            share = shared / min(len(own), len(theirs[other] & rare))
            found.append(_Counterparts((passage, other), shared, share))
    return sorted(found, key=lambda one: -one.shared)
