"""Say in one sentence why an answer to a practice problem is wrong, or give None if it is right.

`best` is the exact solution, which is unique, and all arithmetic is in fractions. Points are
numbered from 1, as on paper.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from course_svm._numerics.rational import as_fractions
from course_svm.duality import Solution
from course_svm.locale import say


def mistake_in_hyperplane(best: Solution, w: list[Fraction], b: Fraction) -> str | None:
    yours, right = np.array([*w, b]), np.array([*best.w, best.b])
    margins = best.problem.y * (as_fractions(best.problem.X) @ yours[:-1] + b)
    worst, factor = margins.argmin(), _factor(yours, right)
    if factor == 1:
        return None
    if not any(w):
        return say("With w = 0 every point gets the same score, so there is no line.")
    if _close(yours, right):
        return _rounded("(w, b)")
    if factor < 0:
        return say("The line is right, but its sides are swapped: w must point to the class +1.")
    if factor > 0:
        return say(
            "The line is right, but not its scale: the nearest points have y f(x) = {margin}, "
            "and they must have 1. Rescale w and b together.",
            margin=factor,
        )
    if w == list(best.w):
        if b == -best.b:
            return say(
                "w is right, but b has the wrong sign. We write f(x) = w·x + b, with a plus."
            )
        return say("w is right, but b is not. Use b = y − w·x at a support vector, and only there.")
    if margins[worst] <= 0:
        return say(
            "Your line does not separate the classes: point {point} has "
            "y f(x) = {margin}, which is not positive.",
            point=worst + 1,
            margin=margins[worst],
        )
    margin = margins[worst] / math.hypot(*w)
    return say(
        "Your line separates the classes, but it passes {margin:.3g} from point {point}, "
        "and another line leaves more room. Which points should the band touch?",
        margin=margin,
        point=worst + 1,
    )


def mistake_in_multipliers(best: Solution, alpha: list[Fraction]) -> str | None:
    yours, y = np.array(alpha), best.problem.y
    factor = _factor(yours, best.alpha)
    if factor == 1:
        return None
    if _close(yours, best.alpha):
        return _rounded("α")
    if _factor(yours * y, best.alpha):
        return say(
            "You have multiplied by the labels. y α carries a sign; α itself is never negative."
        )
    if yours.min() < 0:
        return say(
            "The multiplier of point {point} is negative, which is not allowed. "
            "If your equations gave that, try another set of support vectors.",
            point=yours.argmin() + 1,
        )
    if factor == 2:
        return say("Every α is twice too large. Did you minimise ‖w‖² instead of ‖w‖²/2?")
    if factor == Fraction(1, 2):
        return say(
            "Every α is half of what it should be. Did you lose the 1/2 in the dual objective?"
        )
    if factor:
        return say("The proportions of α are right, but not its scale. At the optimum Σ α = ‖w‖².")
    if sorted(alpha) == sorted(best.alpha):
        return say(
            "These are the right multipliers in the wrong order. Follow the points' numbers."
        )
    if yours @ y:
        return say(
            "Σ α y must be 0, but your α adds up to {positive} for the class +1 "
            "and {negative} for the class −1.",
            positive=yours[y > 0].sum(),
            negative=yours[y < 0].sum(),
        )
    if idle := [i + 1 for i in np.flatnonzero(yours) if best.functional_margins[i] > 1]:
        return say(
            "The widest band does not touch point {point}, so by complementary slackness "
            "its α must be 0.",
            point=idle[0],
        )
    w = (yours * y) @ as_fractions(best.problem.X)
    return say("Your α is balanced, but Σ α y x = {w}, which is not the optimal w.", w=listed(w))


def listed(numbers: Iterable[object]) -> str:
    return f"({', '.join(map(str, numbers))})"


def _rounded(name: str) -> str:
    return say(
        "Your {name} is close, but the check is exact. Write fractions, such as 2/3 for 0.667.",
        name=name,
    )


def _factor(yours: np.ndarray, right: np.ndarray) -> Fraction:
    """The c with yours = c right, or 0 if there is none."""
    c = (yours @ right) / (right @ right)
    return c if np.all(yours == c * right) else Fraction(0)


def _close(yours: np.ndarray, right: np.ndarray) -> bool:
    """Whether it could be the right answer, cut off after two decimals or more."""
    return abs(yours - right).max() < Fraction(1, 100)
