"""Read a soft-margin solution: its slacks, its bounded support vectors and its objective."""

from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.geometry import Hyperplane
from course_svm.practice.skills._points import (
    draw_band,
    draw_points,
    numbers_of,
    soft_margin,
    table,
)
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot, plus

TITLE, LECTURE, SECTION = "Slacks and the objective", 5, 3


def make(rng: Random) -> Task:
    X, y, _, w, b, C = soft_margin(rng)
    scores = X @ w + b
    margins = y * scores
    slack, k = np.maximum(0, 1 - margins), rng.randrange(5)
    objective = w @ w / 2 + C * slack.sum()

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y)
        if solved:
            draw_band(ax, w, b)
            plots.slack(ax, Hyperplane(w.astype(float), float(b)), X, y)

    def slack_mistakes(which: int | slice) -> list[Mistake]:
        return [
            Mistake("A negative slack", (1 - margins)[which], "A slack is never below 0."),
            Mistake("No label", np.maximum(0, 1 - scores)[which], "Use $y f(x)$, not $f(x)$."),
            Mistake(
                "Measured from the boundary",
                np.maximum(0, -margins)[which],
                "Slack is measured from the margin line, where $y f(x) = 1$, and not from 0.",
            ),
            Mistake("The margin itself", margins[which], "The slack is what $y f(x)$ lacks of 1."),
        ]

    steps = [
        Step(
            r"What is the slack $\xi_@k$ of point $@k$?",
            slack[k],
            "The slack is the amount by which $y f(x)$ falls short of 1, if it does.",
            [
                r"Its functional margin is $y_@k f(x_@k) = @yk \cdot (@products + @(b)) = @mk$.",
                r"So $\xi_@k = \max(0, 1 - @(mk)) = @sk$.",
            ],
            slack_mistakes(k),
        ),
        Step(
            "What are the slacks of all five points?",
            slack,
            "Work out $y f(x)$ for each point. One that has 1 or more needs no slack.",
            [r"The functional margins are $m = @margins$, so the slacks are $\xi = @slack$."],
            slack_mistakes(slice(None)),
        ),
        Step(
            r"For which points does complementary slackness force $\alpha_i = C$?",
            numbers_of(slack > 0),
            "Complementary slackness allows a slack only where the multiplier is at its "
            "upper bound.",
            [
                r"Every point has $(C - \alpha_i) \xi_i = 0$, so a positive slack forces the "
                "multiplier to $C$. That holds for the points $@bounded$.",
                "Point $@beyond$ is beyond its margin line, so its multiplier is 0. The other two "
                "lie on their lines, where complementary slackness forces nothing.",
            ],
            [
                Mistake(
                    "Only the misclassified points",
                    numbers_of(margins < 0),
                    "A point inside the band has slack too, even if it is on the right side of "
                    "the boundary.",
                ),
                Mistake(
                    "Points on the margin lines included",
                    numbers_of(margins <= 1),
                    "A point exactly on its margin line has no slack, so its multiplier may "
                    "be below $C$.",
                ),
            ],
            final=True,
        ),
        Step(
            "What is the value of the soft-margin objective?",
            objective,
            r"Add $\frac{1}{2}\|w\|^2$ and $C$ times the sum of the slacks.",
            [
                r"It is $\frac{1}{2}\|w\|^2 + C \sum_i \xi_i = \frac{1}{2} (@squares) + "
                r"@C \cdot (@slacks) = @objective$."
            ],
            [
                Mistake("No half", objective + w @ w / 2, r"The first term is half of $\|w\|^2$."),
                Mistake("No C", w @ w / 2 + slack.sum(), "Multiply the sum of the slacks by $C$."),
                Mistake(
                    "Points counted",
                    w @ w / 2 + 2 * C,
                    "The objective adds up the sizes of the slacks. It does not count the points "
                    "that have one.",
                ),
                Mistake("Only the slack", C * slack.sum(), r"Add $\frac{1}{2}\|w\|^2$."),
            ],
            final=True,
        ),
    ]
    given = "With $C = @C$, the SVM for these points has $w = @w$ and $b = @b$.\n\n@points"
    blanks = {"C": C, "w": w, "b": b, "points": table(X, y), "k": k + 1, "yk": y[k]}
    blanks |= {"products": dot(w, X[k]), "mk": margins[k], "sk": slack[k], "margins": margins}
    blanks |= {"slack": slack, "bounded": steps[2].answer, "beyond": margins.argmax() + 1}
    blanks |= {"squares": dot(w, w), "slacks": plus(slack[slack > 0]), "objective": objective}
    return Task(given, steps, blanks, draw)
