"""Run a student's cells without the statements that need an aid, and with all the others.

    best = solve(problem)            # refused, so it is passed over
    assert np.allclose(w, best.w)    # it lacks `best`, so it is passed over too

No value comes from the aid, so no choice that is made here can earn anything with it.
"""

import ast
import builtins
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any


class Refused(PermissionError):
    """An aid was called, or a function has nothing to return without one."""

    leaving: FrameType | None = None  # the call of that function


def pass_over(shell: Any, when: Callable[[], bool]) -> None:
    """Rewrite each cell that IPython compiles while `when()` is true."""
    lacking: set[tuple[object, str]] = set()  # the variables that a statement would have set

    def is_passed_over(reads: list[str], writes: list[str], is_return: bool) -> bool:
        error, frame = sys.exception(), sys._getframe(1)
        if isinstance(error, Refused):
            is_lacking = error.leaving is not frame
        else:
            names = [*reads, error.name or ""] if isinstance(error, NameError) else reads
            is_lacking = isinstance(error, Exception) and bool(_variables(names, frame) & lacking)
        if is_lacking and is_return:
            refusal = Refused()
            refusal.leaving = frame
            raise refusal
        if is_lacking:
            lacking.update(_variables(writes, frame))
        return is_lacking

    vars(builtins)["_is_passed_over"] = is_passed_over
    shell.ast_transformers.append(_Rewriter(when))


def _variables(names: list[str], frame: FrameType) -> set[tuple[object, str]]:
    """Each name with the function that it is local to, if any. No call changes a module."""
    code = frame.f_code
    names = [name for name in names if not isinstance(frame.f_globals.get(name), ModuleType)]
    return {(code if name in code.co_varnames else None, name) for name in names}


class _Rewriter(ast.NodeTransformer):
    def __init__(self, when: Callable[[], bool]) -> None:
        self.when = when

    def visit(self, node: Any) -> Any:
        if not self.when() or (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            return node
        if not isinstance(node, ast.stmt):
            return self.generic_visit(node)
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if pair_up(targets, values):
                # Of `mine, theirs = f(), solve()`, the first half is the student's own.
                parts = [ast.Assign([t], v) for t, v in zip(targets, values, strict=True)]
                return _attempt(node, [_attempt(ast.copy_location(one, node)) for one in parts])
            case ast.If(test):
                guess = _set_branch(ast.Constant(not _finds_fault(node)), node)
                choice, whole = _attempt(_set_branch(test, node), [guess]), _attempt(node)
                node.test = ast.copy_location(ast.Name("_branch", ast.Load()), test)
                self.generic_visit(node)
                return [choice, whole]
        whole = _attempt(node)
        self.generic_visit(node)
        return whole


def _attempt(statement: ast.stmt, instead: list[ast.stmt] | None = None) -> ast.stmt:
    """`try` the statement. If it fails for want of an aid, do something else or nothing."""
    own = [one for one in ast.iter_child_nodes(statement) if not isinstance(one, ast.stmt)]
    reads = sorted({one.id for part in own for one in ast.walk(part) if isinstance(one, ast.Name)})
    writes = sorted({name for one in ast.walk(statement) for name in changed_by(one)} - {"_branch"})
    asking = f"_is_passed_over({reads}, {writes}, {isinstance(statement, ast.Return)})"
    attempt: Any = ast.parse(f"try: pass\nexcept:\n if not {asking}: raise").body[0]
    for node in ast.walk(attempt):
        ast.copy_location(node, statement)
    attempt.body = [statement]
    attempt.handlers[0].body += instead or []
    return attempt


def changed_by(node: ast.AST) -> list[str]:
    """The variable that this very node sets, or may change: `a` for `a[0] = 1` or `a.append(1)`."""
    target: ast.AST
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.alias(name, asname):
            return [asname or name.partition(".")[0]]
        case ast.Expr(ast.Call(ast.Attribute(target, method))) if "assert" not in method:
            pass
        case (
            ast.Name(ctx=ast.Store())
            | ast.Attribute(ctx=ast.Store())
            | ast.Subscript(ctx=ast.Store())
        ):
            target = node
        case _:
            return []
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return [target.id] if isinstance(target, ast.Name) else []


def pair_up(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether each target of an assignment gets the value in the same place."""
    is_starred = any(isinstance(one, ast.Starred) for one in targets + values)
    return len(targets) == len(values) and not is_starred


def _set_branch(value: ast.expr, place: ast.stmt) -> ast.stmt:
    assignment = ast.Assign([ast.Name("_branch", ast.Store())], value)
    return ast.fix_missing_locations(ast.copy_location(assignment, place))


def _finds_fault(choice: ast.If) -> bool:
    """Whether the first branch is for an answer that disagrees. A right one takes the other."""
    for branch, verdict in [(choice.body, True), (choice.orelse, False)]:
        if any(isinstance(one, ast.Raise) for one in branch):
            return verdict
    match choice.test:
        case ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.NotEq() | ast.Gt() | ast.GtE()]):
            return True
    return False
