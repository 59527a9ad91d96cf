"""The Karush-Kuhn-Tucker conditions, which hold at the optimum and nowhere else."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.tables import ResultTable, show
from course_svm.locale import phrase, say

__all__ = ["KKTReport"]

_MAX_ROWS_SHOWN = 20
_RELATION = {phrase("non-support"): "≥", phrase("free"): "=", phrase("bound"): "≤"}


def kinds_of_point(alpha: Array, C: Array) -> Array:
    """The kind is "non-support" where alpha = 0, "bound" where alpha = C, and "free" in between."""
    return np.where(alpha > 0, np.where(alpha < C, "free", "bound"), "non-support")


def bias_interval(alpha: Array, y: Array, C: Array, on_margin: Array) -> tuple[Any, Any]:
    """The values of b that the conditions allow.

    b = on_margin[i] would put point i exactly on its margin line. A free support vector must lie
    there, so it fixes b; the mean over all of them evens out round-off. Any other point only bounds
    b from one side.
    """
    free = (alpha > 0) & (alpha < C)
    if count := int(np.count_nonzero(free)):
        b = on_margin[free].sum() / count
        return b, b
    from_below = np.where(y > 0, alpha <= 0, alpha > 0)
    return on_margin[from_below].max(initial=-np.inf), on_margin[~from_below].min(initial=np.inf)


@dataclass(frozen=True, eq=False, repr=False)
class KKTReport:
    """How far each point is from its condition. `margins` holds y f(x)."""

    alpha: Array
    y: Array
    C: Array
    margins: Array
    tol: float
    required: Any = 1
    total: float = 0

    @property
    def kinds(self) -> Array:
        return kinds_of_point(self.alpha, self.C)

    @property
    def violations(self) -> Array:
        """Complementary slackness: alpha < C demands y f(x) >= 1, and alpha > 0 demands <= 1."""
        too_close = np.where(self.alpha < self.C, self.required - self.margins, 0)
        too_far = np.where(self.alpha > 0, self.margins - self.required, 0)
        return np.maximum(0, np.maximum(too_close, too_far))

    @property
    def balance(self) -> Any:
        """sum alpha_i y_i, which must be 0 for two classes."""
        return self.alpha @ self.y

    @property
    def in_box(self) -> Array:
        return (self.alpha >= 0) & (self.alpha <= self.C)

    @property
    def satisfied(self) -> bool:
        balanced = abs(self.balance - self.total) <= self.tol * self.alpha.max()
        return bool(self.in_box.all() and balanced and self.violations.max() <= self.tol)

    def _verdict(self) -> str:
        if self.satisfied:
            verdict = say(
                "The KKT conditions hold to {tol:g}: "
                "the worst violation is {worst:.2g}, and sum alpha y = {balance}."
            )
        else:
            verdict = say(
                "The KKT conditions do not hold to {tol:g}: "
                "the worst violation is {worst:.2g}, and sum alpha y = {balance}."
            )
        worst, balance = float(self.violations.max()), show(_without_dust(self.balance))
        return verdict.format(tol=self.tol, worst=worst, balance=balance)

    def _table(self) -> ResultTable:
        kinds, slack = self.kinds, np.maximum(0, self.required - self.margins)
        required = np.broadcast_to(self.required, slack.shape).tolist()
        holds = (self.violations <= self.tol) & self.in_box
        # Where not every row fits, failures come first and support vectors next.
        shown = np.sort(np.lexsort((self.alpha <= 0, holds))[:_MAX_ROWS_SHOWN])
        title = self._verdict()
        if len(shown) < len(holds):
            title += " " + say(
                "These are {shown} of the {n} points.", shown=len(shown), n=len(holds)
            )
        header = [say("row"), "y", "alpha", "y f(x)", say("slack")]
        header += [say("kind"), say("requires"), say("holds")]
        rows = [
            [
                *(i, f"{self.y[i]:+d}", self.alpha[i]),
                *(_without_dust(self.margins[i]), _without_dust(slack[i]), say(kinds[i])),
                f"y f(x) {_RELATION[kinds[i]]} {show(required[i])}"
                if self.in_box[i]
                else "0 ≤ alpha ≤ C",
                say("yes") if holds[i] else say("NO"),
            ]
            for i in shown
        ]
        return ResultTable(title, header, rows)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _without_dust(value: Any) -> Any:
    return round(value, 12) if isinstance(value, float) else value
