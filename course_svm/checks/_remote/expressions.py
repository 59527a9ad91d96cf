"""sympy expressions as data, rebuilt from a fixed list of node types.

sympy reads text with `eval`, and `lambdify` turns names into code. So no node is given text, names
are vetted, and in the judge a formula that was typed as text is read by `interpret`.
"""

import ast
import operator
import re
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from course_svm.checks._remote import CannotCross
from course_svm.checks._wording import say

_NAMES = """
    Add Mul Pow Abs sign Min Max floor ceiling Mod Piecewise Heaviside KroneckerDelta DiracDelta
    exp log sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh coth sech asinh acosh atanh
    re im conjugate transpose adjoint factorial binomial gamma erf erfc
    Equality Unequality LessThan StrictLessThan GreaterThan StrictGreaterThan And Or Not
    Derivative Integral Sum Product Subs Lambda Tuple UnevaluatedExpr Indexed IndexedBase Idx
    MatrixSymbol MatAdd MatMul MatPow Transpose Inverse Adjoint Trace Determinant Identity
    ZeroMatrix OneMatrix HadamardProduct HadamardPower DiagMatrix DiagonalMatrix DiagonalOf
    MatrixSlice BlockMatrix DotProduct FiniteSet
"""
NODES = {name: getattr(sp, name) for name in _NAMES.split()}
NODES |= {"MatrixElement": MatrixElement, "ExprCondPair": ExprCondPair}
# These would simplify their arguments as they are built, unless they are told not to.
_EAGER = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max, sp.Rel, sp.Derivative)
_DENSE = sp.MutableDenseMatrix, sp.ImmutableDenseMatrix
_MATRICES = {kind.__name__: kind for kind in (*_DENSE, sp.SparseMatrix, sp.ImmutableSparseMatrix)}
_CONSTANTS = {
    sp.srepr(value): value
    for value in (sp.pi, sp.E, sp.I, sp.oo, -sp.oo, sp.zoo, sp.nan, sp.true, sp.false)
}
_SYMBOL = re.compile(r"[\w\\{}^]{1,80}")  # as code, none of these could call anything
_FUNCTION = re.compile(r"[^\W\d_]\d?|sigma|phi|psi|ell|loss|kernel|hinge")
_FLOAT = re.compile(r"Float\('(-?[\d.]{1,1000}(?:e[+-]?\d{1,4})?)', precision=(\d{1,4})\)")

_HELPERS = "sqrt root ln diff trace det eye Matrix Eq Integer Float Rational"
_CALLABLE = {*NODES.values(), *(getattr(sp, name) for name in _HELPERS.split())}
_OPERATORS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.Pow: operator.pow, ast.MatMult: operator.matmul},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Eq: operator.eq},
    **{ast.USub: operator.neg, ast.UAdd: operator.pos},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
}


def describe(value: Any) -> tuple[str, Any, list[Any]] | None:
    """A node for the wire, or None if this is nothing of sympy's."""
    name = type(value).__name__
    if _MATRICES.get(name) is type(value):
        return "sympy", [name, *map(int, value.shape)], list(value)
    if isinstance(value, UndefinedFunction):
        return "sympy", ["Function", _vetted(value.name, _FUNCTION)], []
    if not isinstance(value, sp.Basic):
        return None
    if isinstance(value, sp.Rational):
        return "sympy", ["Rational"], [value.p, value.q]
    if type(value) in (sp.Symbol, sp.Dummy):
        index = value.dummy_index if isinstance(value, sp.Dummy) else None
        return "sympy", ["Symbol", _vetted(value.name, _SYMBOL), value.assumptions0, index], []
    if isinstance(value, Str):
        return "sympy", ["Str", _vetted(value.name, _SYMBOL)], []
    if isinstance(value, AppliedUndef):
        return "sympy", ["Applied"], [value.func, *value.args]
    if NODES.get(name) is type(value):
        return "sympy", [name], list(value.args)
    if not value.args and ((atom := sp.srepr(value)) in _CONSTANTS or _FLOAT.fullmatch(atom)):
        return "sympy", ["Atom", atom], []
    raise CannotCross(say("a formula with sympy's {name}", name=name))


def build(detail: list[Any], parts: list[Any]) -> Any:
    match detail, parts:
        case ["Rational"], [int(numerator), int(denominator)]:
            return sp.Rational(numerator, denominator)
        case ["Symbol", str(name), dict(assumptions), None], []:
            return sp.Symbol(_vetted(name, _SYMBOL), **assumptions)
        case ["Symbol", str(name), dict(assumptions), int(index)], []:
            return sp.Dummy(_vetted(name, _SYMBOL), index, **assumptions)
        case ["Str", str(name)], []:
            return Str(_vetted(name, _SYMBOL))
        case ["Function", str(name)], []:
            return sp.Function(_vetted(name, _FUNCTION))
        case ["Atom", str(atom)], [] if number := _FLOAT.fullmatch(atom):
            return sp.Float(number[1], precision=int(number[2]))
        case ["Atom", str(atom)], []:
            return _CONSTANTS[atom]
        case ["Applied"], [UndefinedFunction() as function, *arguments]:
            return function(*_expressions(arguments))
        case [str(name), int(rows), int(columns)], _ if rows * columns == len(parts):
            return _MATRICES[name](rows, columns, _expressions(parts))
        case [str(name)], _:
            options = {"evaluate": False} if issubclass(NODES[name], _EAGER) else {}
            return NODES[name](*_expressions(parts), **options)
    raise ValueError("not an expression")


def _expressions(parts: list[Any]) -> list[Any]:
    if not all(isinstance(part, sp.Basic) for part in parts):
        raise TypeError("not an expression")
    return parts


def _vetted(name: str, form: re.Pattern[str]) -> str:
    if not form.fullmatch(name):
        raise CannotCross(say("a formula with the name {name}", name=repr(name[:40])))
    return name


def interpret(code: str, own_names: dict[str, Any], sympy_names: dict[str, Any]) -> Any:
    """Work out arithmetic on known names. This stands in for the `eval` in sympy's parser."""
    names = sympy_names | own_names

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if isinstance(names.get(name), sp.Basic | sp.MatrixBase):
                return names[name]
            case ast.Name(name) if name in ("abs", "max", "min"):
                return NODES[name.title()]
            case ast.Name(name) if callable(names.get(name)) and names[name] in _CALLABLE:
                return names[name]
            case ast.Tuple(items) | ast.List(items):
                values = list(map(value_of, items))
                return tuple(values) if isinstance(node, ast.Tuple) else values
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value_of(operand))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if (
                type(sign) in _OPERATORS
            ):
                return _OPERATORS[type(sign)](value_of(left), value_of(right))
            case ast.Subscript(base, index):
                return value_of(base)[value_of(index)]
            case ast.Attribute(base, "T" | "I" | "inv" as name):
                return getattr(value_of(base), name)
            case ast.Call(ast.Name("Symbol" | "Function" as kind), [ast.Constant(str(name))], []):
                return names[kind](_vetted(name, _SYMBOL if kind == "Symbol" else _FUNCTION))
            case ast.Call(ast.Name("Integer" | "Float" as kind), [ast.Constant(number)], []):
                return names[kind](number)
            case ast.Call(function, arguments, []):
                values = list(map(value_of, arguments))
                if not any(isinstance(value, str) for value in values):
                    return value_of(function)(*values)
        raise CannotCross(say("a formula, typed as text, that is more than arithmetic"))

    return value_of(ast.parse(code, mode="eval").body)
