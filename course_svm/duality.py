"""The SVM's two problems, and the certificate that both are solved.

    primal   minimise  |w|^2/2 + C sum xi_i      where xi_i = max(0, 1 - y_i f(x_i))
    dual     maximise  sum alpha_i - |w|^2/2     where w = sum alpha_i y_i phi(x_i),
             subject to 0 <= alpha_i <= C and sum alpha_i y_i = 0

No primal value lies below any dual value. So the gap between a pair bounds how far each is from
the optimum, and a gap of zero proves both optimal, whatever produced them.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_svm._numerics.arrays import Array, as_points
from course_svm._numerics.rational import as_fractions
from course_svm._numerics.tables import ResultTable, show
from course_svm._numerics.tiles import expand
from course_svm.geometry import Hyperplane
from course_svm.kernels import Linear
from course_svm.kkt import KKTReport, bias_interval, kinds_of_point
from course_svm.locale import phrase, say
from course_svm.problem import Problem

__all__ = ["Solution", "dual_objective", "primal_objective"]

_TRACE = 1e-13  # a slack this small beside the targets is round-off, even if C is infinite


def primal_objective(problem: Problem, w: ArrayLike, b: float) -> float:
    """|w|^2/2 + C sum xi. For the hard margin it is inf if (w, b) breaks a constraint.

    >>> primal_objective(Problem([[0], [1]], [-1, 1], C=10), w=[1], b=-0.5)
    10.5
    """
    w, features = np.asarray(w, dtype=float), problem.kernel.features(problem.X)
    if w.shape != features.shape[1:]:
        raise ValueError(f"w must have {features.shape[1]} entries, but its shape is {w.shape}.")
    slack = np.maximum(0, problem.required - problem.y * (features @ w + b))
    if problem.is_hard_margin:
        return float(w @ w / 2) if slack.max() <= 1e-9 else np.inf
    return float(w @ w / 2 + problem.C @ slack + problem.total * np.squeeze(b))


def dual_objective(problem: Problem, alpha: ArrayLike) -> float:
    """sum alpha_i - (1/2) sum_ij alpha_i alpha_j y_i y_j k(x_i, x_j), feasible or not.

    >>> dual_objective(Problem([[0], [1]], [-1, 1]), alpha=[2, 2])
    2.0
    """
    return float(Solution.from_alpha(problem, alpha).dual)


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """Multipliers for a problem, and everything that follows from them. Every solver returns one.

    Its numbers are floats, or Fractions if it came from the exact solver.

    >>> solution = Solution.from_alpha(Problem([[0], [1]], [-1, 1]), alpha=[2, 2])
    >>> solution.hyperplane, float(solution.gap)
    (Hyperplane(w=[2.0], b=-1.0), 0.0)
    """

    problem: Problem
    alpha: Array
    _scores: Array  # w.phi(x_i) at each training point: f without b
    _w: Array | None = None
    solver: str = phrase("given multipliers")
    steps: int = 0

    @classmethod
    def from_alpha(cls, problem: Problem, alpha: ArrayLike) -> "Solution":
        """Work out w, b and the certificate for any multipliers, optimal or not."""
        alpha = np.array(alpha, dtype=float)
        if alpha.shape != (problem.n,) or not np.isfinite(alpha).all():
            raise ValueError(f"alpha must be {problem.n} finite numbers, one for each point.")
        beta = alpha * problem.y
        if (features := problem._features) is None:
            return cls(problem, alpha, expand(problem.kernel, problem.X, beta, problem.X))
        # Where sum beta is 0 but for round-off, leave that round-off out of w.
        balanced = abs(beta.sum()) <= 1e-12 * np.abs(beta).sum()
        w = beta @ (problem.centred.X if balanced else features)
        return cls(problem, alpha, features @ w, w)

    @property
    def support(self) -> Array:
        """The rows of the support vectors: the points with alpha > 0."""
        return np.flatnonzero(self.alpha > 0)

    @property
    def kinds(self) -> Array:
        """For each point "non-support" (alpha = 0), "free" (0 < alpha < C) or "bound" (= C)."""
        return kinds_of_point(self.alpha, self._C)

    @property
    def w(self) -> Array:
        """sum alpha_i y_i phi(x_i). It can be written out only if the feature map is finite."""
        if self._w is not None:
            return self._w
        return (self.alpha * self.problem.y) @ self.problem.kernel.features(self.problem.X)

    @property
    def b_interval(self) -> tuple[Any, Any]:
        """Every optimal b. It is a single value when there is a free support vector."""
        y, required = self.problem.y, self.problem.required
        return bias_interval(self.alpha, y, self._C, on_margin=y * required - self._scores)

    @cached_property
    def b(self) -> Any:
        """The middle of `b_interval`."""
        ends = [end for end in self.b_interval if abs(end) < np.inf]
        return sum(ends) / len(ends)

    @property
    def hyperplane(self) -> Hyperplane:
        if not isinstance(self.problem.kernel, Linear):
            raise ValueError("Only a linear kernel gives a hyperplane. Use `decision_function`.")
        return Hyperplane(self.w, self.b)

    @property
    def functional_margins(self) -> Array:
        """y_i f(x_i) at each training point."""
        return self.problem.y * (self._scores + self.b)

    @property
    def slack(self) -> Array:
        return np.maximum(0, self.problem.required - self.functional_margins)

    @property
    def margin(self) -> float:
        """1/|w|, measured in feature space."""
        return float(self._w_squared) ** -0.5 if self._w_squared > 0 else np.inf

    @property
    def width(self) -> float:
        return 2 * self.margin

    @property
    def primal(self) -> Any:
        """The primal objective.

        A hard margin allows no slack, so (w, b) is first scaled up until it meets every constraint;
        the value is inf when no scaling can do that. The same scaling removes a mere trace of
        slack, which a huge C would otherwise blow up.
        """
        if not self.problem.is_classification:
            violating = self.slack > _TRACE * np.abs(self.problem.required).max()
            cost = self._C[violating] @ self.slack[violating]
            return self._w_squared / 2 + cost + self.problem.total * self.b
        closest = min(self.functional_margins.min(), 1)
        without_slack = self._w_squared / 2 / closest**2 if closest > 0 else np.inf
        if self.problem.is_hard_margin:
            return without_slack
        with_slack = self._w_squared / 2 + self._C @ self.slack
        return min(with_slack, without_slack) if closest > 0.999 else with_slack

    @property
    def dual(self) -> Any:
        return (self.alpha * self.problem.required).sum() - self._w_squared / 2

    @property
    def gap(self) -> Any:
        """primal - dual. For feasible alpha it is negative only by round-off."""
        return self.primal - self.dual

    @property
    def relative_gap(self) -> float:
        if self.gap == 0:
            return 0.0
        return float(abs(self.gap / self.primal)) if 0 < abs(self.primal) < np.inf else np.inf

    def kkt(self, tol: float = 1e-6) -> KKTReport:
        """The KKT conditions, point by point."""
        problem, margins = self.problem, self.functional_margins
        return KKTReport(
            self.alpha, problem.y, self._C, margins, tol, problem.required, problem.total
        )

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) = sum alpha_i y_i k(x_i, x) + b for each row of X."""
        problem, X = self.problem, as_points(X)
        if X.shape[1] != problem.d:
            raise ValueError(f"The SVM was trained on {problem.d} features, not {X.shape[1]}.")
        if self._w is not None:
            return problem.kernel.features(X) @ self._w.astype(float) + float(self.b)
        beta = (self.alpha * problem.y).astype(float)
        return expand(problem.kernel, problem.X, beta, X) + float(self.b)

    def predict(self, X: ArrayLike) -> Array:
        return np.where(self.decision_function(X) > 0, 1, -1)

    @property
    def _C(self) -> Array:
        exact = isinstance(self.alpha[0], Fraction)
        return as_fractions(self.problem.C) if exact else self.problem.C

    @property
    def _w_squared(self) -> Any:
        w = self._w
        return (self.alpha * self.problem.y) @ self._scores if w is None else w @ w

    def _table(self) -> ResultTable:
        low, high = self.b_interval
        free, bound = (np.sum(self.kinds == kind) for kind in ("free", "bound"))
        b = say("{b}, from [{low}, {high}]", b=show(self.b), low=show(low), high=show(high))
        support = say(
            "{support} of {n}: {free} free, {bound} at C",
            support=free + bound,
            n=self.problem.n,
            free=free,
            bound=bound,
        )
        rows = [
            *([] if self._w is None else [("w", self._w)]),
            ("b", b if low < high else self.b),
            (say("margin 1/|w|"), self.margin),
            (say("support vectors"), support),
            (say("their rows"), self.support),
            (say("their alpha"), self.alpha[self.support]),
            (say("primal objective"), self.primal),
            (say("dual objective"), self.dual),
            (say("relative gap"), f"{self.relative_gap:.1g}"),
        ]
        return ResultTable(f"{self.problem}: {say(self.solver)}", [], rows)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()
