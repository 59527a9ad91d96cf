"""What a piece of Python imports, binds and changes, read without running it."""

import ast
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import lru_cache

from nbformat import NotebookNode

from course_svm.classroom._assignment.scopes import binds

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_IMPORTS = (ast.Import, ast.ImportFrom)
_ALTERING = {"append", "extend", "insert", "pop", "remove", "clear", "update", "sort", "reverse"}
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|capture)\b.*")  # the rest of the cell runs as usual


@dataclass
class Facts:
    bindings: set[tuple[str, str]] = field(default_factory=set)  # a global, and what it imports
    tools: set[str] = field(default_factory=set)  # the globals that are imports or definitions
    imported: set[str] = field(default_factory=set)  # names that an import binds, at any depth
    mentioned: set[str] = field(default_factory=set)  # names and attributes
    attributes_set: set[str] = field(default_factory=set)  # dotted, such as np.allclose
    changed_in_place: set[str] = field(default_factory=set)  # X[0] = 1, X.sort(), shuffle(X)
    altered: set[str] = field(default_factory=set)  # globals that are certainly changed in place
    altering: set[str] = field(default_factory=set)  # functions that change an argument in place
    passed: set[tuple[str, str]] = field(default_factory=set)  # a function, and a global it gets

    @property
    def bound(self) -> set[str]:
        return {name for name, _ in self.bindings}

    def rebinds(self, earlier: "Facts") -> set[str]:
        """The globals that this code binds, other than by repeating an earlier import."""
        return {
            name for name, what in self.bindings if not what or (name, what) not in earlier.bindings
        }


def facts(cells: Iterable[NotebookNode]) -> Facts:
    """Of all the code cells together. The result is shared, so leave it as it is."""
    return _together(tuple(cell.source for cell in cells if cell.cell_type == "code"))


@lru_cache(1024)
def _together(sources: tuple[str, ...]) -> Facts:
    total = Facts()
    for part in map(_facts, sources):
        for one in fields(Facts):
            getattr(total, one.name).update(getattr(part, one.name))
    total.altered |= {name for function, name in total.passed if function in total.altering}
    return total


@lru_cache(1024)  # the instructor's cells are the same for the whole class
def _facts(source: str) -> Facts:
    found = Facts()
    for statement in parse(_WRAPPING_MAGIC.sub("", source)):
        if isinstance(statement, _IMPORTS):
            for alias in statement.names:
                (name,) = binds(alias)
                what = f"{getattr(statement, 'module', '')}.{alias.name if alias.asname else name}"
                found.bindings.add((name, what))
        else:
            found.bindings |= {(name, "") for name in globals_bound(statement)}
        if isinstance(statement, _DEFINITIONS + _IMPORTS):
            found.tools |= globals_bound(statement)
        for node in ast.walk(statement):
            _note(node, found)
        _note_changes(statement, found)
    return found


def _note_changes(statement: ast.stmt, found: Facts) -> None:
    nodes = list(ast.walk(statement))
    altered = {one.id for node in nodes for one in _altered(node) if isinstance(one, ast.Name)}
    if isinstance(statement, _DEFINITIONS):
        found.altered |= altered - {name for node in nodes for name in binds(node)}
        if any(isinstance(node, ast.arg) and node.arg in altered for node in nodes):
            found.altering.add(statement.name)
        return
    found.altered |= altered
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        function = getattr(call.func, "id", "")
        found.passed |= {(function, one.id) for one in given if isinstance(one, ast.Name)}


def _altered(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.AugAssign(target) | ast.Subscript(target, ctx=ast.Store() | ast.Del()):
            return [target]
        case ast.Call(ast.Attribute(attr="shuffle"), arguments):
            return arguments
        case ast.Call(ast.Attribute(target, method)) if method in _ALTERING:
            return [target]
    return []


def _note(node: ast.AST, found: Facts) -> None:
    if isinstance(node, ast.alias):
        found.imported.update(binds(node))
    elif isinstance(node, ast.Name):
        found.mentioned.add(node.id)
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        parts = [getattr(call.func, "value", None), *call.args]
        found.changed_in_place |= {one.id for one in parts if isinstance(one, ast.Name)}
    elif isinstance(node, ast.Attribute | ast.Subscript):
        found.mentioned.add(getattr(node, "attr", ""))
        if isinstance(node.ctx, ast.Store):
            target = ast.unparse(node)
            found.changed_in_place.add(target.replace("[", ".").partition(".")[0])
            found.attributes_set |= {target} if isinstance(node, ast.Attribute) else set()


def parse(source: str) -> list[ast.stmt]:
    """The statements of a cell, IPython's magics included. A cell that does not parse has none."""
    with warnings.catch_warnings(action="ignore"):  # a bad escape is for the kernel to mention
        for translate in (str, _without_magics):
            try:
                return ast.parse(translate(source)).body
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return []


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(source)


def imported_modules(cells: Iterable[NotebookNode]) -> list[str]:
    """What these cells import, in order. `from a import b` may mean the module `a.b`."""
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    return list(dict.fromkeys(name for source in code for name in _imported_modules(source)))


@lru_cache(1024)
def _imported_modules(source: str) -> list[str]:
    names = []
    for node in (node for statement in parse(source) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


def globals_bound(node: ast.AST) -> set[str]:
    """The global names that a top-level statement may bind."""
    names = set(binds(node))
    if isinstance(node, _SCOPES):
        return names.union(*(one.names for one in ast.walk(node) if isinstance(one, ast.Global)))
    return names.union(*map(globals_bound, ast.iter_child_nodes(node)))
