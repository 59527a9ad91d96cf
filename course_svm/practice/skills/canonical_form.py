"""Rescale (w, b) until the nearest point has a functional margin of 1."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.geometry import Hyperplane
from course_svm.practice.skills._points import (
    SIGNS,
    WHOLE_LENGTHS,
    draw_band,
    draw_points,
    scatter,
    table,
)
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "Canonical form", 1, 5


def make(rng: Random) -> Task:
    while True:
        *sides, norm = rng.choice(WHOLE_LENGTHS[:4])
        w, b = np.array(sides) * rng.choices(SIGNS, k=2), rng.choice(SIGNS) * rng.randint(1, 9)
        X = scatter(rng, 3, -3, 3)
        y, margins = np.sign(X @ w + b), abs(X @ w + b)
        if 2 <= (least := int(margins.min())) <= 10 and len(set(y)) == 2:
            break
    line = np.array([*w, b])
    canonical, width = line * Fraction(1, least), Fraction(2 * least, norm)

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y)
        if solved:
            draw_band(ax, canonical[:2], canonical[2])
        else:
            plots.hyperplane(ax, Hyperplane(w, b))

    steps = [
        Step(
            "What is the functional margin $y_1 f(x_1)$ of point 1?",
            margins[0],
            r"Work out the score $w \cdot x_1 + b$, and multiply it by the label.",
            [r"It is $y_1 f(x_1) = @y1 \cdot (@products + @(b)) = @first$."],
            [
                Mistake("No label", y[0] * margins[0], "That is the score. Multiply it by $y_1$."),
                Mistake("No bias", y[0] * (X[0] @ w), "The score includes $b$."),
                Mistake(
                    "The geometric margin",
                    Fraction(margins[0], norm),
                    r"Do not divide by $\|w\|$ yet.",
                ),
            ],
        ),
        Step(
            "What is the smallest functional margin of the three points?",
            least,
            "Do the same for the other two. All three are positive, since the line separates them.",
            [r"The three functional margins give $m = \min @margins = @least$."],
            [
                Mistake("No labels", (y * margins).min(), "Multiply each score by its label."),
                Mistake(
                    "The farthest point",
                    margins.max(),
                    "The nearest point has the smallest margin.",
                ),
            ],
        ),
        Step(
            "Rescale the line so that the smallest functional margin is 1. Give $w_1$, $w_2$, $b$.",
            canonical,
            "Dividing $w$ and $b$ by one number divides every functional margin by it too.",
            [
                "We divide all three numbers by $m$, which does not move the line: "
                "$(w_1, w_2, b) / m = @line / @least = @canonical$."
            ],
            [
                Mistake("Only w rescaled", [*canonical[:2], b], "That moves the line. Divide $b$."),
                Mistake("Multiplied", line * least, "That makes the margins larger. Divide."),
                Mistake(
                    "w scaled to length 1",
                    line * Fraction(1, norm),
                    r"We want the smallest functional margin to be 1, and not $\|w\|$.",
                ),
                Mistake(
                    "The farthest point",
                    line * Fraction(1, margins.max()),
                    "Use the nearest point.",
                ),
            ],
            final=True,
        ),
        Step(
            "After that rescaling, how wide is the band between $f = -1$ and $f = +1$?",
            width,
            r"Each of these two lines is $1/\|w\|$ from the middle, with the rescaled $w$.",
            [
                r"The old length was $\|w\| = \sqrt{@squares} = @norm$, so the new one is "
                r"$\|w\| / m = @length$. The width is twice its inverse, $2 m / \|w\| = @width$."
            ],
            [
                Mistake(
                    "Half the width",
                    width / 2,
                    r"$1/\|w\|$ is the margin, and the band has that much on each side "
                    "of the line.",
                ),
                Mistake("The old w", Fraction(2, norm), "Use the length of the rescaled $w$."),
            ],
            final=True,
        ),
    ]
    given = "The line with $w = @w$ and $b = @b$ separates these points.\n\n@points"
    blanks = {"w": w, "b": b, "points": table(X, y), "y1": y[0], "products": dot(w, X[0])}
    blanks |= {"first": margins[0], "margins": margins, "least": least, "line": line}
    blanks |= {"canonical": canonical, "squares": dot(w, w), "norm": norm, "width": width}
    return Task(given, steps, blanks | {"length": 2 / width}, draw)
