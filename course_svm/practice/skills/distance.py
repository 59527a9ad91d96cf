"""From a score to a distance, and from a distance to a margin."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.geometry import Hyperplane
from course_svm.locale import say
from course_svm.practice.skills._points import WHOLE_LENGTHS
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "Distance and margin", 1, 4


def make(rng: Random) -> Task:
    *sides, norm = rng.choice(WHOLE_LENGTHS)
    w = np.array([side * rng.choice([-1, 1]) for side in sides])
    score = 0
    while not 0 < abs(score) <= 4 * norm:  # so that the line is near the point
        x, b = np.array(rng.choices(range(-4, 5), k=2)), rng.choice([-1, 1]) * rng.randint(1, 9)
        score = int(w @ x) + b
    y = rng.choice([-1, 1])
    distance, margin = Fraction(abs(score), norm), Fraction(y * score, norm)

    def draw(ax: Axes, solved: bool) -> None:
        foot = x - score * w / norm**2
        plots.frame(ax, [x, foot, foot + [2, 2], foot - [2, 2]])
        plots.points(ax, [x], [y], classes=[-1, 1])
        plots.hyperplane(ax, Hyperplane(w, b))
        if solved:
            plots.sides(ax, Hyperplane(w, b))
            plots.segments(ax, x, foot, say("distance"))

    def not_divided(top: int) -> list[Mistake]:
        return [
            Mistake("Not divided", top, r"A score is a length only once divided by $\|w\|$."),
            Mistake("No square root", Fraction(top, norm**2), r"You divided by $\|w\|^2$."),
            Mistake("The 1-norm", Fraction(top, sum(sides)), "Distance needs the 2-norm of $w$."),
        ]

    steps = [
        Step(
            "What is the score $f(x)$?",
            score,
            "Multiply $w$ and $x$ entry by entry, add the products, and then add $b$.",
            [r"The score is $f(x) = w \cdot x + b = @products + @(b) = @score$."],
            [
                Mistake("No bias", score - b, r"That is $w \cdot x$, and $b$ is still to add."),
                Mistake("The sign of b", score - 2 * b, "In this course $b$ is added."),
                Mistake("Label too soon", y * score, "The score does not depend on the label."),
            ],
        ),
        Step(
            r"What is $\|w\|$?",
            norm,
            "Use Pythagoras on the two entries of $w$. The bias is not one of them.",
            [r"By Pythagoras, $\|w\| = \sqrt{@squares} = \sqrt{@square} = @norm$."],
            [
                Mistake("No square root", norm**2, r"That is $\|w\|^2$."),
                Mistake("The 1-norm", sum(sides), "Square the entries before you add them."),
            ],
        ),
        Step(
            "How far is $x$ from the line?",
            distance,
            r"The score changes by $\|w\|$ for each unit that you move away from the line.",
            [
                r"The score changes by $\|w\|$ for each unit of distance, so the distance is "
                r"$\frac{|f(x)|}{\|w\|} = \frac{|@score|}{@norm} = @distance$."
            ],
            [
                Mistake("A negative distance", -distance, "Take the absolute value of the score."),
                Mistake("No bias", Fraction(abs(score - b), norm), "The score includes $b$."),
                *not_divided(abs(score)),
            ],
            final=True,
        ),
        Step(
            "What is the geometric margin of this example?",
            margin,
            "It is the distance with a sign, which says whether the example is classified rightly.",
            [
                "The margin is "
                r"$\frac{y f(x)}{\|w\|} = \frac{@y \cdot @(score)}{@norm} = @margin$.",
                "It is positive, because the example is on the side of its own class."
                if margin > 0
                else "It is negative, because the example is on the wrong side of the line.",
            ],
            [
                Mistake("The wrong side", -margin, "The sign comes from $y$ and $f(x)$ together."),
                Mistake("The functional margin", y * score, r"Divide $y f(x)$ by $\|w\|$."),
                *not_divided(y * score),
            ],
            final=True,
        ),
    ]
    given = (
        r"The line on which $f(x) = w \cdot x + b$ is zero has $w = @w$ and $b = @b$. "
        "An example lies at $x = @x$ and has the label $y = @y$."
    )
    blanks = {"w": w, "b": b, "x": x, "y": y, "score": score, "norm": norm, "square": norm**2}
    blanks |= {"products": dot(w, x), "squares": dot(w, w), "distance": distance, "margin": margin}
    return Task(given, steps, blanks, draw)
