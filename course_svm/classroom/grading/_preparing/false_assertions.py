"""Add assertions that must fail, to catch code that makes every test in its kernel pass.

A test that shares the student's kernel can only be watched. The notebook is run a second time,
and each test that passed gets one more assertion, as a hidden part would give it: its own last
comparison, with a random number for the expected value.
"""

import ast
import re
import secrets
from copy import deepcopy

from course_svm.classroom.grading._code import parse

_COMPARES = re.compile(r"(?!.*not).*(close|equal)", re.IGNORECASE)  # such as np.allclose


def with_random_comment(source: str) -> str:
    """No test is run quite as it was released, so its exact text does not tell the runs apart."""
    return f"{source}\n# {secrets.token_hex(4)}"


def with_false_assertion(source: str, answers: set[str]) -> str:
    """The test's code, made to fail. `answers` are the names that the student is to define."""
    statements = parse(source)
    wrong = ast.Constant((10**7 + secrets.randbelow(10**8)) / 100)
    last = statements[-1] if statements else None
    if isinstance(last, ast.FunctionDef) and last.decorator_list:  # a check that shares the kernel
        subject = last.args.args[0].arg if last.args.args else "0"
        last.body += ast.parse(f"assert {subject} == {ast.unparse(wrong)}").body
        return "\n".join(map(ast.unparse, statements))
    assertions = [node for one in statements for node in ast.walk(one) if _asserts(node)]
    for assertion in map(deepcopy, reversed(assertions)):
        if _expect(assertion, wrong, answers):
            return f"{source}\n{ast.unparse(assertion)}"
    subject = min(_names(*statements) & answers, default="0")
    return f"{source}\nassert {subject} == {ast.unparse(wrong)}"


def _asserts(node: ast.AST) -> bool:
    is_call = isinstance(node, ast.Expr) and _is_comparing_call(node.value)
    return isinstance(node, ast.Assert) or (is_call and "assert" in ast.unparse(node))


def _is_comparing_call(node: ast.AST) -> bool:
    is_pair = isinstance(node, ast.Call) and len(node.args) >= 2
    return is_pair and bool(_COMPARES.match(ast.unparse(node.func)))  # type: ignore[attr-defined]


def _expect(assertion: ast.AST, wrong: ast.expr, answers: set[str]) -> bool:
    """Put `wrong` for the expected value, if this is an assertion that can then only fail."""
    nodes = list(ast.walk(getattr(assertion, "test", assertion)))
    if any(isinstance(node, ast.Or | ast.Not | ast.IfExp | ast.comprehension) for node in nodes):
        return False
    is_bounded = any(isinstance(node, ast.Lt | ast.LtE) for node in nodes[:4])

    def replaced(left: ast.expr, right: ast.expr) -> tuple[ast.expr, ast.expr]:
        is_reversed = _names(right) & answers and not _names(left) & answers
        return (wrong, right) if is_reversed else (left, wrong)

    for node in nodes:
        match node:
            case ast.Compare(left, [ast.Eq()], [right]):
                node.left, node.comparators[0] = replaced(left, right)
            case ast.Call(args=[left, right, *_]) if _is_comparing_call(node):
                node.args[:2] = replaced(left, right)
            case ast.BinOp(left, ast.Sub(), right) if is_bounded:  # abs(a - b) < 1e-9
                node.left, node.right = replaced(left, right)
            case _:
                continue
        return True
    return False


def _names(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
