"""A score from kernel values alone, with the RBF kernel."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.kernels import RBF
from course_svm.practice.skills._points import SIGNS, draw_points, scatter, table
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "Predicting with a kernel", 6, 5


def make(rng: Random) -> Task:
    while True:
        z, *points = scatter(rng, 4, 0, 3)
        X, order = np.array(points), rng.sample(range(3), 3)
        squares = ((X - z) ** 2).sum(axis=1)
        first, second = rng.randint(1, 4), rng.randint(1, 4)
        alpha = np.array([first, second, first + second])[order]
        y, b = (
            rng.choice(SIGNS) * np.array([1, 1, -1])[order],
            Fraction(rng.choice([-2, -1, 1, 2]), 4),
        )
        k = np.array([Fraction(1, 2 ** int(square)) for square in squares])
        if squares.max() <= 5 and (score := (alpha * y) @ k + b):
            break
    label, other = ("+1", "−1") if score > 0 else ("−1", "+1")

    def draw(ax: Axes, solved: bool) -> None:
        draw_points(ax, X, y, z)
        ax.plot(*z, "*", color=plots.INK, markersize=12, label="z", zorder=4)
        if solved:
            plots.boundary(ax, lambda Z: RBF(np.log(2))(Z, X) @ (alpha * y) + float(b), False)

    def kernel_mistakes(which: int | slice) -> list[Mistake]:
        city = np.array([Fraction(1, 2 ** int(one)) for one in abs(X - z).sum(axis=1)])
        return [
            Mistake("No minus sign", 1 / k[which], "This kernel shrinks as the distance grows."),
            Mistake("Not squared", city[which], "The exponent is the squared distance."),
            Mistake("Only the distance", squares[which], "That belongs in the exponent."),
        ]

    steps = [
        Step(
            "What is $k(x_1, z)$?",
            k[0],
            "Find the squared distance. Each unit of it halves the kernel's value.",
            [r"Here $\|x_1 - z\|^2 = @gap = @square$, so $k(x_1, z) = 2^{-@square} = @k1$."],
            kernel_mistakes(0),
        ),
        Step(
            "What are the three kernel values $k(x_i, z)$?",
            k,
            "Do the same for each support vector. The labels play no part yet.",
            ["The squared distances are $d = @squares$, so the values are $2^{-d} = @k$."],
            kernel_mistakes(slice(None)),
        ),
        Step(
            "What is the score $f(z)$?",
            score,
            "Weight each kernel value by its multiplier and its label, and then add $b$.",
            [
                r"We never need $w$, because $f(z) = \sum_i \alpha_i y_i k(x_i, z) + b$.",
                "So $f(z) = @terms + @(b) = @score$.",
            ],
            [
                Mistake("No bias", score - b, "$b$ is still to add."),
                Mistake("No labels", alpha @ k + b, "Each term needs its label $y_i$ as well."),
                Mistake("No multipliers", y @ k + b, r"Weight each term by $\alpha_i$."),
                Mistake(
                    "The linear kernel", (alpha * y) @ X @ z + b, r"Use $k$, not $x_i \cdot z$."
                ),
            ],
            final=True,
        ),
        Step(
            "Which class is predicted for $z$?",
            label,
            "The rule is the same as for a line.",
            [
                "Since $f(z) > 0$, the prediction is $+1$."
                if score > 0
                else "Since $f(z) < 0$, the prediction is $-1$."
            ],
            [Mistake("The sign rule", other, "Only the sign of the score decides.")],
            options=["+1", "−1"],
        ),
    ]
    given = (
        r"With $\gamma = \ln 2$, the RBF kernel is $k(x, z) = 2^{-\|x - z\|^2}$. A classifier with "
        "this kernel has $b = @b$ and three support vectors. The new point is $z = @z$.\n\n@points"
    )
    blanks = {"b": b, "z": z, "points": table(X, y, alpha), "gap": dot(*[X[0] - z] * 2)}
    blanks |= {"square": squares[0], "k1": k[0], "squares": squares, "k": k, "score": score}
    return Task(given, steps, blanks | {"terms": dot(alpha, y, k)}, draw)
