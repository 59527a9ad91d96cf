"""b from a free support vector, or its interval when there is none."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm.practice.skills._points import (
    SIGNS,
    Trained,
    draw_band,
    draw_points,
    numbers_of,
    scatter,
    soft_margin,
    table,
)
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "b and its interval", 5, 5


def make(rng: Random) -> Task:
    X, y, alpha, w, _, C = rng.choice([soft_margin, _none_free])(rng)
    r, is_free = y - X @ w, (alpha > 0) & (alpha < C)
    lower, upper = _bounds(r, y, alpha, C)
    low, high = max(lower), min(upper)

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y)
        if solved:
            draw_band(ax, w, (low + high) / 2)

    steps = [
        Step(
            "Which points are free support vectors? If there are none, type none.",
            numbers_of(is_free),
            "Compare each multiplier with both of its bounds.",
            [
                "Only the points $@free$ have a multiplier strictly between 0 and $C$."
                if is_free.any()
                else "Every multiplier is 0 or $C$, so no support vector is free."
            ],
            [
                Mistake(
                    "Bounded support vectors included",
                    numbers_of(alpha > 0),
                    "A free support vector has a multiplier below $C$, as well as above 0.",
                ),
                Mistake(
                    "Other points included",
                    numbers_of(alpha < C),
                    "A point whose multiplier is 0 is not a support vector at all.",
                ),
            ],
        ),
        Step(
            "For each point, find the bias $r_i$ that would put it on its own margin line.",
            r,
            r"On its margin line a point has $w \cdot x_i + b = y_i$. Solve this for $b$.",
            [
                r"For the first point, $r_1 = y_1 - w \cdot x_1 = @y1 - (@products) = @r1$.",
                "In the same way, $r = @r$.",
            ],
            [
                Mistake(
                    "Every label taken as +1",
                    1 - X @ w,
                    "A negative point's margin line is $f = -1$.",
                ),
                Mistake("On the boundary", -X @ w, "That puts each point on $f = 0$."),
            ],
        ),
        Step(
            "Give the smallest and the largest optimal $b$. If there is only one, give it twice.",
            [low, high],
            "A free support vector lies exactly on its line. Any other point only says on which "
            "side of its line it lies, which bounds $b$ from below or from above.",
            [
                "Point $@s$ is free, so it lies exactly on its margin line, and the only optimal "
                "bias is $b = r_@s = @low$. A bounded support vector would not do, because it may "
                "lie inside the band."
            ]
            if is_free.any()
            else [
                "A positive point with multiplier 0, or a negative one with multiplier $C$, says "
                r"that $b$ is at least its $r_i$. Together they give $b \ge \max @lower = @low$.",
                "The other points say that $b$ is at most their $r_i$, so "
                r"$b \le \min @upper = @high$. "
                "Every $b$ between these two is optimal.",
            ],
            [
                Mistake(
                    "Every bias taken as allowed",
                    [r.min(), r.max()],
                    "Each $r_i$ is a lower bound or an upper bound on $b$, and all these bounds "
                    "must hold together.",
                ),
                Mistake(
                    "The middle", [(low + high) / 2] * 2, "That is only one of the optimal $b$."
                ),
                *(
                    Mistake(
                        "A bounded point", [one] * 2, "At $C$, a point may lie inside the band."
                    )
                    for one in r[alpha == C]
                ),
            ],
            final=True,
        ),
    ]
    given = "With $C = @C$, these multipliers are optimal, and they give $w = @w$.\n\n@points"
    blanks = {"C": C, "w": w, "points": table(X, y, alpha), "free": numbers_of(is_free), "r": r}
    blanks |= {"y1": y[0], "products": dot(w, X[0]), "r1": r[0], "s": is_free.argmax() + 1}
    blanks |= {"lower": lower, "upper": upper, "low": low, "high": high}
    return Task(given, steps, blanks, draw)


def _bounds(r: np.ndarray, y: np.ndarray, alpha: np.ndarray, C: Fraction) -> list[np.ndarray]:
    """The lower bounds on b, and the upper ones. A free support vector gives one of each."""
    return [r[np.where(side * y > 0, alpha < C, alpha > 0)] for side in (1, -1)]


def _none_free(rng: Random) -> Trained:
    """One bounded support vector in each class, which is optimal if some b suits every point."""
    while True:
        X, C = scatter(rng, 4, -2, 3), Fraction(1, rng.choice([2, 4, 5, 10]))
        y, alpha = np.array([1, -1, *rng.sample(SIGNS, 2)]), np.array([C, C, 0, 0])
        w = (alpha * y) @ X
        lower, upper = _bounds(y - X @ w, y, alpha, C)
        if max(lower) < min(upper):
            order = rng.sample(range(4), 4)
            return Trained(X[order], y[order], alpha[order], w, max(lower), C)
