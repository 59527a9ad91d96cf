"""One pass of the perceptron, and Novikoff's bound on all its updates."""

from fractions import Fraction
from math import floor
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.geometry import Hyperplane
from course_svm.locale import say
from course_svm.practice.skills._points import SIGNS, draw_points, scatter, table
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "The perceptron's bound", 10, 1


def make(rng: Random) -> Task:
    while True:
        X, whole = scatter(rng, 3, -4, 4), np.array(rng.sample([3, 4], 2)) * rng.choices(SIGNS, k=2)
        u, y = whole * Fraction(1, 5), np.sign(X @ whole)
        if len(set(y)) == 2 and abs(X @ whole).min() in (2, 3, 4, 5, 10):
            break
    squares, margins = (X**2).sum(axis=1), y * (X @ u)
    r2, rho, signed = int(squares.max()), margins.min(), y[:, None] * X
    bound = r2 / rho**2
    w2 = signed[0] + (signed[0] @ signed[1] <= 0) * signed[1]
    w3 = w2 + (w2 @ signed[2] <= 0) * signed[2]

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y, [0, 0])
        plots.hyperplane(ax, Hyperplane(u.astype(float), 0), "u · x = 0")
        if solved and w3.any():
            plots.hyperplane(ax, Hyperplane(w3, 0), say("after one pass"), plots.ACCENT)

    steps = [
        Step(
            "What is $r^2$, the squared radius of the smallest ball about 0 that holds the points?",
            r2,
            "The point that is farthest from the origin decides.",
            [r"The squared lengths of the points give $r^2 = \max @squares = @r2$."],
            [
                Mistake("The nearest point", squares.min(), "The ball must hold every point."),
                Mistake("A sum", squares.sum(), "Take the largest, and not the sum."),
            ],
        ),
        Step(
            r"What margin $\rho$ does $u$ have on these points?",
            rho,
            r"$u$ has length 1, so $y \, u \cdot x$ is already a distance.",
            [
                r"The first point has $y_1 \, u \cdot x_1 = @y1 \cdot (@products) = @first$.",
                r"The nearest point decides, so $\rho = \min @margins = @rho$.",
            ],
            [
                Mistake("No labels", (X @ u).min(), "Multiply each score by its label."),
                Mistake(
                    "The farthest point", margins.max(), "The margin is the smallest distance."
                ),
            ],
        ),
        Step(
            "With this $u$, how many updates does Novikoff's theorem allow at most?",
            floor(bound),
            "The bound is the square of a ratio, and the number of updates is a whole number.",
            [
                r"The bound is $\frac{r^2}{\rho^2} = @r2 / (@rho)^2 = @bound$.",
                "Updates are counted in whole numbers, so there are at most $N = @most$.",
            ],
            [
                Mistake("Not a whole number", bound, "That is the bound. Now round it down."),
                Mistake("Rounded up", -floor(-bound), "The count may not exceed the bound."),
                Mistake("The margin not squared", floor(r2 / rho), r"Divide $r^2$ by $\rho^2$."),
            ],
            final=True,
        ),
        Step(
            "The perceptron starts at $w = 0$, and sees each point once, in order. What "
            "is $w$ then?",
            w3,
            r"It adds $y x$ to $w$ whenever $y \, w \cdot x$ is negative or zero.",
            [
                "Write $w_t$ for the whole vector after point $t$. At the start every score is 0, "
                "which counts as wrong, so $w_1 = y_1 x_1 = @w1$.",
                r"Next, $y_2 \, w_1 \cdot x_2 = @m2 \le 0$, so $w_2 = w_1 + y_2 x_2 = @w2$."
                if signed[0] @ signed[1] <= 0
                else r"Next, $y_2 \, w_1 \cdot x_2 = @m2 > 0$, so nothing changes and $w_2 = @w2$.",
                r"Last, $y_3 \, w_2 \cdot x_3 = @m3 \le 0$, so $w_3 = w_2 + y_3 x_3 = @w3$."
                if w2 @ signed[2] <= 0
                else r"Last, $y_3 \, w_2 \cdot x_3 = @m3 > 0$, so nothing changes and $w_3 = @w3$.",
            ],
            [
                Mistake(
                    "Always updated", signed.sum(axis=0), "A point that is right changes nothing."
                ),
                Mistake(
                    "No first update",
                    [0, 0],
                    "At $w = 0$ the score is 0, which counts as wrong, so the first point "
                    "makes an update.",
                ),
                Mistake("Stopped early", signed[0], "Test the later points with the new $w$."),
            ],
            final=True,
        ),
    ]
    given = "There is no $b$. The unit vector $u = @u$ separates these points.\n\n@points"
    blanks = {"u": u, "points": table(X, y), "squares": squares, "r2": r2, "margins": margins}
    blanks |= {"y1": y[0], "products": dot(u, X[0]), "first": margins[0], "rho": rho}
    blanks |= {"bound": bound, "most": floor(bound), "w1": signed[0], "w2": w2, "w3": w3}
    return Task(given, steps, blanks | {"m2": signed[0] @ signed[1], "m3": w2 @ signed[2]}, draw)
