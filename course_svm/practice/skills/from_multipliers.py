"""From the solution of the dual back to w and b."""

from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.exact import practice_problem
from course_svm.practice.skills._points import draw_band, draw_points, table
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "w and b from α", 4, 2


def make(rng: Random) -> Task:
    best = practice_problem(rng.randrange(2**32), n=4)
    X, y = best.problem.X.astype(int), best.problem.y.astype(int)
    alpha, w, b, support = best.alpha, best.w, best.b, best.support
    k, s = rng.choice(support), support[0]  # the hidden multiplier, and the point that gives b
    idle, is_shown = np.flatnonzero(alpha == 0)[0], np.arange(4) != k
    rest = alpha[is_shown] @ y[is_shown]

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y)
        if solved:
            draw_band(ax, w, b)
            plots.rings(ax, X[support])

    steps = [
        Step(
            r"What is the missing multiplier $\alpha_@k$?",
            alpha[k],
            "The dual has one constraint that is an equation.",
            [
                r"The dual requires $\sum_i \alpha_i y_i = 0$, and the other three terms add up to "
                r"$@others = @rest$. So $y_@k \alpha_@k = @signed$, and $\alpha_@k = @missing$."
            ],
            [
                Mistake(
                    "A negative multiplier",
                    -alpha[k],
                    r"That is $\alpha$ times the label $-1$. A multiplier itself is "
                    "never negative.",
                ),
                Mistake("No labels", alpha[is_shown].sum(), "Each term has its label as a sign."),
                Mistake("A sum of 1", 1 - alpha[is_shown].sum(), "They need not add up to 1."),
            ],
        ),
        Step(
            "What is $w$?",
            w,
            "Stationarity makes $w$ a weighted sum of the points.",
            [
                "A point whose multiplier is 0 adds nothing, so only the support vectors appear:",
                r"$w = \sum_i \alpha_i y_i x_i = @terms = @w$.",
            ],
            [
                Mistake("No labels", alpha @ X, "Each term needs its label $y_i$ as well."),
                Mistake("No multipliers", y[support] @ X[support], r"Weight each by $\alpha_i$."),
                Mistake("A term left out", (alpha * y * is_shown) @ X, "Point $@k$ counts too."),
            ],
            final=True,
        ),
        Step(
            "What is $b$?",
            b,
            "By complementary slackness, a support vector lies exactly on its margin line.",
            [
                r"Point $@s$ has $\alpha_@s > 0$, so it lies on its margin line, where "
                r"$w \cdot x_@s + b = y_@s$.",
                "Therefore $b = @ys - (@score) = @b$. Any other support vector gives the same.",
            ],
            [
                Mistake("The sign of b", -b, "In this course $b$ is added to the score."),
                Mistake(
                    "Not a support vector",
                    y[idle] - w @ X[idle],
                    r"Use a point with $\alpha_i > 0$.",
                ),
                *(
                    Mistake(
                        "The wrong line",
                        1 - w @ X[i],
                        "You used $f(x) = 1$ at a negative point, whose margin line is "
                        "$f(x) = -1$.",
                    )
                    for i in support
                ),
                *(
                    Mistake(
                        "On the boundary",
                        -w @ X[i],
                        "You used $f(x) = 0$, but a support vector lies where $f(x)$ "
                        "equals its label.",
                    )
                    for i in support
                ),
            ],
            final=True,
        ),
    ]
    given = "These multipliers solve the hard-margin dual, but one is missing.\n\n@points"
    shown = [value if is_shown[i] else "?" for i, value in enumerate(alpha)]
    blanks = {"points": table(X, y, shown), "k": k + 1, "s": s + 1, "w": w, "b": b, "ys": y[s]}
    blanks |= {"others": dot(alpha[is_shown], y[is_shown]), "rest": rest, "signed": -rest}
    blanks |= {"missing": alpha[k], "terms": dot(alpha[support], y[support], X[support])}
    return Task(given, steps, blanks | {"score": dot(w, X[s])}, draw)
