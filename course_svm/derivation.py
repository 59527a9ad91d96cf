"""From the Lagrangian to the dual, carried out by sympy for any n and d.

While we calculate, the summation signs are left implicit: a term is summed over each of the
indices i, j (points) and k (features) that it contains. A sum is then an ordinary polynomial,
which sympy can differentiate, solve and expand. The signs are put back to show each step.

>>> derive_dual(soft=True).constraints[-1]
alpha[i] <= C
"""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

from course_svm.locale import say

__all__ = ["Derivation", "Step", "derive_dual", "derive_one_class_dual", "derive_regression_dual"]

_i, _j, _k, _n, _d = sp.symbols("i j k n d", integer=True)
_b, _C, _epsilon, _nu, _rho = sp.symbols("b C varepsilon nu rho", real=True)
_FACTOR_ORDER = ["alpha", "alpha^*", "beta", "mu", "mu^*", "y", "w", "x", "xi", "xi^*"]
_alpha, _alpha_star, _beta, _mu, _mu_star, _y, _w, _x, _xi, _xi_star = (
    sp.IndexedBase(name, real=True) for name in _FACTOR_ORDER
)
_RANGES = {_i: _n, _j: _n, _k: _d}


@dataclass(frozen=True)
class Step:
    """What was done, and the sympy expression or relation that came out."""

    explanation: str
    result: Any
    name: str = ""  # the LaTeX of the left-hand side, where the result is an expression

    @property
    def latex(self) -> str:
        formula = _latex(self.result)
        return f"{self.name} = {formula}" if self.name else formula

    def _repr_markdown_(self) -> str:
        return f"{self.explanation}\n\n$${self.latex}$$"


@dataclass(frozen=True)
class Derivation:
    """The steps in order. The Lagrangian and the dual are sympy sums, for you to work with."""

    steps: tuple[Step, ...]
    lagrangian: sp.Expr
    dual: sp.Expr
    constraints: tuple[Any, ...]

    def _repr_markdown_(self) -> str:
        numbered = enumerate(self.steps, start=1)
        return "\n\n".join(f"**{number}.** {step._repr_markdown_()}" for number, step in numbered)


def derive_dual(soft: bool = False) -> Derivation:
    """Derive the dual of the hard margin or, with `soft=True`, of the soft margin."""
    objective = _w[_k] ** 2 / 2
    shortfall = 1 - _y[_i] * (_w[_k] * _x[_i, _k] + _b)  # must not be positive
    L = objective + _alpha[_i] * shortfall
    if soft:
        L = objective + _C * _xi[_i] + _alpha[_i] * (shortfall - _xi[_i]) - _mu[_i] * _xi[_i]

    board = _Blackboard(L)
    best_w = board.minimise_over_weights()
    by_b = board.minimise_over_offset(_b, say("the bias"))
    board.constraints.append(_alpha[_i] >= 0)
    if soft:
        board.minimise_over_slack(_xi[_i], _mu[_i], _alpha[_i])
    board.drop_offset(_b, by_b, say("The bias"))
    return board.substitute_weights(best_w)


def derive_regression_dual() -> Derivation:
    """Derive the dual of support vector regression, whose targets y_i are any numbers.

    Minimise |w|^2/2 + C sum (xi_i + xi*_i), where y_i may lie at most epsilon + xi_i above f(x_i)
    and at most epsilon + xi*_i below it.

    >>> derive_regression_dual().constraints[-1]
    Eq(beta[i], alpha[i] - alpha^*[i])
    """
    f = _w[_k] * _x[_i, _k] + _b
    objective = _w[_k] ** 2 / 2 + _C * (_xi[_i] + _xi_star[_i])
    above = _alpha[_i] * (_y[_i] - f - _epsilon - _xi[_i]) - _mu[_i] * _xi[_i]
    below = _alpha_star[_i] * (f - _y[_i] - _epsilon - _xi_star[_i]) - _mu_star[_i] * _xi_star[_i]

    board = _Blackboard(objective + above + below)
    board.constraints += [_alpha[_i] >= 0, _alpha_star[_i] >= 0]
    board.minimise_over_slack(_xi[_i], _mu[_i], _alpha[_i])
    board.minimise_over_slack(_xi_star[_i], _mu_star[_i], _alpha_star[_i])

    difference = board.note(
        say(
            "Except beside the tube's half-width, the two multipliers of a point occur only as a "
            "difference. Give it a name."
        ),
        sp.Eq(_beta[_i], _alpha[_i] - _alpha_star[_i]),
    )
    rest, tube = board.L.as_independent(_epsilon)
    board.rewrite(say("Use that name."), rest.subs(_alpha[_i], _beta[_i] + _alpha_star[_i]) + tube)

    best_w = board.minimise_over_weights()
    by_b = board.minimise_over_offset(_b, say("the bias"))
    board.drop_offset(_b, by_b, say("The bias"))
    board.constraints.append(difference)
    return board.substitute_weights(best_w)


def derive_one_class_dual() -> Derivation:
    """Derive the dual of the one-class SVM, in the scaling that `OneClassSVM` uses.

    Minimise |w|^2/2 + sum xi_i - nu n rho subject to w.x_i >= rho - xi_i and xi_i >= 0.

    >>> derive_one_class_dual().constraints
    (Eq(Sum(alpha[i], (i, 1, n)), n*nu), alpha[i] >= 0, alpha[i] <= 1)
    """
    objective = _w[_k] ** 2 / 2 + _xi[_i] - _nu * _n * _rho
    shortfall = _rho - _w[_k] * _x[_i, _k]

    board = _Blackboard(objective + _alpha[_i] * (shortfall - _xi[_i]) - _mu[_i] * _xi[_i])
    best_w = board.minimise_over_weights()
    by_rho = board.minimise_over_offset(_rho, say("the offset"))
    board.constraints.append(_alpha[_i] >= 0)
    board.minimise_over_slack(_xi[_i], _mu[_i], _alpha[_i])
    board.drop_offset(_rho, by_rho, say("The offset"))
    return board.substitute_weights(best_w)


class _Blackboard:
    """The Lagrangian L as it stands, and the steps and constraints so far."""

    def __init__(self, L: sp.Expr) -> None:
        self.steps: list[Step] = []
        self.constraints: list[Any] = []
        self.lagrangian = self.rewrite(
            say(
                "Add each constraint to the objective, times a multiplier that may not be "
                "negative, and multiply out. This is the Lagrangian."
            ),
            L,
        )

    def note(self, explanation: str, result: Any, name: str = "") -> Any:
        self.steps.append(Step(explanation, result, name))
        return result

    def rewrite(self, explanation: str, L: sp.Expr) -> sp.Expr:
        self.L = sp.expand(L)
        return self.note(explanation, _summed(self.L), "L")

    def minimise_over_weights(self) -> sp.Expr:
        by_w = self.L.diff(_w[_k])
        self.note(say("Differentiate by one weight."), _summed(by_w, _k), _partial(_w[_k]))
        (best,) = sp.solve(by_w, _w[_k])
        self.note(
            say("At the minimum that derivative is zero. Solve for it."), _summed(best, _k), "w_k"
        )
        return best

    def minimise_over_offset(self, offset: sp.Symbol, name: str) -> sp.Expr:
        derivative = self.L.diff(offset)
        self.note(say("Differentiate by {name}.", name=name), _summed(derivative), _partial(offset))
        constant, term = derivative.as_independent(_i, as_Add=True)
        if term.could_extract_minus_sign():
            constant, term = -constant, -term
        balance = sp.Eq(_summed(term), -constant)
        self.note(say("That is zero too, which constrains the multipliers."), balance)
        self.constraints.insert(0, balance)
        return derivative

    def minimise_over_slack(self, xi: sp.Expr, mu: sp.Expr, alpha: sp.Expr) -> None:
        by_xi, name = self.L.diff(xi), _name(mu)
        self.note(say("Differentiate by one slack."), by_xi, _partial(xi))
        (best_mu,) = sp.solve(by_xi, mu)
        self.note(say("Set that to zero and solve for the slack's own multiplier."), best_mu, name)
        box = alpha <= sp.solve(best_mu, alpha)[0]  # mu falls as alpha rises, and is 0 here
        self.note(say("Since {sign}, each multiplier has a ceiling.", sign=rf"${name} \ge 0$"), box)
        self.constraints.append(box)
        self.rewrite(
            say(
                "Substitute {mu} in the Lagrangian. Every {xi} cancels.",
                mu=f"${name}$",
                xi=f"${_name(xi)}$",
            ),
            self.L.subs(mu, best_mu),
        )

    def drop_offset(self, offset: sp.Symbol, derivative: sp.Expr, name: str) -> None:
        explanation = say("{name} multiplies a sum that is zero, so its term goes.", name=name)
        self.rewrite(explanation, self.L - offset * derivative)

    def substitute_weights(self, best_w: sp.Expr) -> Derivation:
        # Each copy of the sum that replaces w_k needs an index that its term does not use yet.
        other_w = best_w.subs(_i, _j)
        terms = [t.subs(_w[_k] ** 2, best_w * other_w).subs(_w[_k], other_w) for t in self.L.args]
        self.note(say("Substitute the weights."), _side_by_side([_summed(t) for t in terms]), "L")
        dual = self.note(
            say(
                r"Collect like terms. The sum over $k$ is the inner product $x_i \cdot x_j$, and "
                "only the multipliers are left. This is the dual objective."
            ),
            _summed(sp.Add(*terms)),
            r"D(\alpha)",
        )
        constraints = tuple(self.constraints)
        self.note(
            say("Maximise it subject to the constraints that we met on the way."),
            sp.Tuple(*constraints),
        )
        return Derivation(tuple(self.steps), self.lagrangian, dual, constraints)


def _latex(expression: Any) -> str:
    return _Printer({"order": "none"}).doprint(expression)


def _partial(variable: sp.Expr) -> str:
    return rf"\frac{{\partial L}}{{\partial {_name(variable)}}}"


def _name(variable: sp.Expr) -> str:
    """The LaTeX of one variable, as one would type it: w_k."""
    if isinstance(variable, sp.Indexed):
        return f"{_latex(variable.base.label)}_{variable.indices[0]}"
    return _latex(variable)


def _summed(polynomial: sp.Expr, *free: sp.Symbol) -> sp.Expr:
    """Put the summation signs back, over every index but the free ones."""
    terms = []
    for term in sp.Add.make_args(polynomial):
        factor, body = term.as_independent(*_RANGES, as_Add=False)
        bound = [(index, 1, end) for index, end in _RANGES.items() if body.has(index)]
        limits = [limit for limit in reversed(bound) if limit[0] not in free]
        terms.append(factor * sp.Sum(body, *limits) if limits else term)
    return _side_by_side(terms)


def _side_by_side(terms: list[sp.Expr]) -> sp.Expr:
    """A sum that is not simplified, with positive terms first, as one would write it."""
    ordered = sorted(terms, key=lambda t: (t.could_extract_minus_sign(), not t.has(_w), str(t)))
    return sp.Add(*ordered, evaluate=False)


class _Printer(LatexPrinter):
    """Textbook style: one sign for each index, fractions in front, and x_{ik} without a comma."""

    def _print_Sum(self, expr: sp.Sum) -> str:
        signs = "".join(rf"\sum_{{{index}=1}}^{{{end}}}" for index, _, end in reversed(expr.limits))
        factors = sorted(
            sp.Mul.make_args(expr.function),
            key=lambda factor: (
                _FACTOR_ORDER.index(factor.as_base_exp()[0].base.name),
                str(factor),
            ),
        )
        return f"{signs} {' '.join(map(self._print, factors))}"

    def _print_Mul(self, expr: sp.Mul) -> str:
        number, factors = expr.as_coeff_mul()
        front = {1: "", -1: "-"}.get(number, self._print(number))
        return " ".join([front, *map(self._print, factors)]).strip()

    def _print_Indexed(self, expr: sp.Indexed) -> str:
        return f"{self._print(expr.base.label)}_{{{''.join(map(str, expr.indices))}}}"

    def _print_Equality(self, expr: sp.Eq) -> str:
        right = _side_by_side(list(sp.Add.make_args(expr.rhs)))
        return f"{self._print(expr.lhs)} = {self._print(right)}"

    def _print_Tuple(self, expr: sp.Tuple) -> str:
        return r", \qquad ".join(map(self._print, expr))
