"""Which global names a cell sets and reads, and where they stand in its text."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

_CHECKS = {"checks.run", "checks.preview", "checks.judged_later"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MAGIC = re.compile(r"(?m)^([ \t]*)[%!].*")


class Role(Enum):
    SETS = auto()
    READS = auto()
    READS_LATER = auto()  # inside a function
    ASKS = auto()  # a check's parameter, which names an answer
    MAY_ASK = auto()  # one with a default
    CHECKS = auto()  # the use of such a parameter


class Use(NamedTuple):
    name: str
    role: Role
    node: ast.AST


class Code:
    """The code of a cell. One that is not Python has no statements."""

    def __init__(self, source: str) -> None:
        self.source, self.tree = source, ast.Module([], [])
        self._edits: list[tuple[int, int, str]] = []
        for text in (source, _MAGIC.sub(r"\1pass", source)):
            with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text)
                break

    @cached_property
    def uses(self) -> list[Use]:
        return [use for statement in self.tree.body for use in uses_in(statement)]

    def names(self, *roles: Role) -> set[str]:
        return {use.name for use in self.uses if use.role in roles}

    @cached_property
    def needs(self) -> set[str]:
        """The globals that some other cell must have set."""
        needed = self.names(Role.ASKS) | self.names(Role.READS_LATER) - self.names(Role.SETS)
        known: set[str] = set()
        for statement in self.tree.body:
            uses = list(uses_in(statement))
            sets = {use.name for use in uses if use.role is Role.SETS}
            is_block = hasattr(statement, "body")  # a loop reads what it has set itself
            reads = {use.name for use in uses if use.role is Role.READS}
            needed |= reads - known - (sets if is_block else set())
            known |= sets
        return needed

    @property
    def checks(self) -> list[ast.FunctionDef]:
        return [one for one in self.tree.body if isinstance(one, ast.FunctionDef) and is_check(one)]

    def calls(self, name: str) -> list[ast.Call]:
        calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        return [call for call in calls if _dotted(call.func) == name]

    def in_text(self, node: ast.AST) -> bool:
        """Whether it stands in an f-string."""
        texts = [one for one in ast.walk(self.tree) if isinstance(one, ast.JoinedStr)]
        return any(node in ast.walk(one) for one in texts)

    def span(self, node: ast.AST) -> tuple[int, int]:
        """Where it begins and ends in the source."""
        at = vars(node)
        start, end = (at["lineno"], at["col_offset"]), (at["end_lineno"], at["end_col_offset"])
        return self._offset(*start), self._offset(*end)

    def replace(self, start: int, end: int, text: str) -> None:
        """Note an edit, by its place in the unedited source."""
        self._edits.append((start, end, text))

    def edited(self) -> str:
        source = self.source
        for start, end, text in sorted(set(self._edits), reverse=True):
            source = source[:start] + text + source[end:]
        return source

    def _offset(self, line: int, column: int) -> int:
        lines = self.source.split("\n")
        start = [0, *accumulate(len(one) + 1 for one in lines)][line - 1]
        return start + len(lines[line - 1].encode()[:column].decode(errors="ignore"))


def is_check(node: ast.AST) -> bool:
    return any(_dotted(one) in _CHECKS for one in getattr(node, "decorator_list", []))


def uses_in(
    node: ast.AST,
    local: frozenset[str] = frozenset(),
    asked: frozenset[str] = frozenset(),
    is_later: bool = False,
) -> Iterator[Use]:
    """Each mention of a global. A check's parameters count, since they name the student's."""
    reads = Role.READS_LATER if is_later else Role.READS
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield from uses_in(
            ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target),
            local,
            asked,
            is_later,
        )
    mentioned = [(name, Role.SETS) for name in binds(node)]
    mentioned += [(node.id, reads)] if isinstance(node, ast.Name) and not mentioned else []
    mentioned += [(name, reads) for name in node.names] if isinstance(node, ast.Global) else []
    for name, role in mentioned:
        if name not in local:
            yield Use(name, Role.CHECKS if name in asked else role, node)
    outside, inside = _children(node)
    for child in outside:
        yield from uses_in(child, local, asked, is_later)
    if isinstance(node, ast.FunctionDef) and is_check(node):
        parameters = node.args.args
        for place, one in enumerate(reversed(parameters)):
            yield Use(one.arg, Role.MAY_ASK if place < len(node.args.defaults) else Role.ASKS, one)
        asked = frozenset(one.arg for one in parameters)
        local = (local | locals_of(node)) - asked
    elif inside:
        local |= locals_of(node)
    for child in inside:
        yield from uses_in(child, local, asked, is_later or isinstance(node, _FUNCTIONS))


def locals_of(scope: ast.AST) -> frozenset[str]:
    """The names that a function, a class or a comprehension has of its own."""
    nodes = _children(scope)[1]
    for node in nodes:
        nodes += _children(node)[0]
    nodes += ast.iter_child_nodes(scope.args) if isinstance(scope, _FUNCTIONS) else []
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return frozenset(name for node in nodes for name in binds(node)) - declared


def local_names(tree: ast.Module) -> set[str]:
    """Those of all the functions that it defines."""
    functions = [node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)]
    return {name for function in functions for name in locals_of(function)}


def binds(node: ast.AST) -> list[str]:
    """The name that this very node binds or deletes, in whatever scope it stands."""
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.arg):
        return [node.arg]
    named = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs)
    return [node.name] if isinstance(node, named) and node.name else []


def imports_in(statement: ast.stmt) -> dict[str, str]:
    """For each name that it imports, a line that imports only that."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return {}
    start = ast.unparse(statement).partition("import ")[0]
    return {binds(alias)[0]: f"{start}import {ast.unparse(alias)}" for alias in statement.names}


def _children(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """Those that are evaluated where the node stands, and those in a scope of its own."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, _FUNCTIONS):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        body = node.body if isinstance(node.body, list) else [node.body]
        return [*getattr(node, "decorator_list", []), *defaults], [*body]
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords], [*node.body]
    if isinstance(node, _COMPREHENSIONS):
        first = node.generators[0]
        return [first.iter], [
            first.target,
            *first.ifs,
            *(one for one in children if one is not first),
        ]
    return children, []


def _dotted(node: ast.AST) -> str:
    return ast.unparse(node).removeprefix("course_svm.")
