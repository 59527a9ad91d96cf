"""One step of Pegasos: on the slope of the hinge, on its flat part, or at its corner."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.locale import say
from course_svm.practice.skills._points import SIGNS, scatter
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "A Pegasos step", 11, 2


def make(rng: Random) -> Task:
    wanted = rng.choice([-2, -1, -0.5, 0, 0.5, 0.5, 1, 1.5, 2])
    margin = None
    while margin != wanted:
        twice_w, x = scatter(rng, 2, -3, 3)
        w, b, y = twice_w * Fraction(1, 2), Fraction(rng.randint(-2, 2), 2), rng.choice(SIGNS)
        margin = y * (w @ x + b) if x.any() and w.any() else None
    n, C, t = rng.choice([10, 20]), Fraction(rng.choice([1, 2, 5]), 10), rng.choice([2, 4, 5, 10])
    alpha = C if margin < 1 else Fraction(0)

    def moved(alpha: Fraction, y: int = y, n: int = n) -> np.ndarray:
        return np.array([*(w - (w - n * alpha * y * x) / t), b + n * alpha * y / t])

    after = moved(alpha)

    def draw(ax: Axes, solved: bool) -> None:
        ax.plot([-2.5, 1, 2.5], [3.5, 0, 0], color=plots.INK, label=say("hinge loss"))
        ax.set(xlabel="y f(x)", ylabel=say("loss"))
        if solved:
            ax.plot(wanted, max(0, 1 - wanted), "o", color=plots.ACCENT, label=say("this example"))

    steps = [
        Step(
            "What is the functional margin $y f(x)$ of this example?",
            margin,
            r"Work out the score $w \cdot x + b$, and multiply it by the label.",
            [r"It is $y f(x) = @y \cdot (@products + @(b)) = @margin$."],
            [
                Mistake("No label", y * margin, "That is the score. Multiply it by $y$."),
                Mistake("No bias", y * (w @ x), "The score includes $b$."),
            ],
        ),
        Step(
            r"Which number does Pegasos take as the $\alpha$ of this example?",
            alpha,
            "It is $C$ where the hinge slopes, and 0 where the hinge is flat or has its corner.",
            [
                "Since $y f(x) < 1$, the example is on the slope of the hinge, and "
                r"$\alpha = C = @C$."
                if margin < 1
                else r"Since $y f(x) > 1$, the hinge is flat here, and $\alpha = 0$."
                if margin > 1
                else "Since $y f(x) = 1$, the example is at the corner. Any value from 0 to $C$ "
                r"gives a subgradient there, and we agreed on $\alpha = 0$."
            ],
            [
                Mistake(
                    "Only misclassified points counted",
                    0,
                    "The hinge slopes wherever $y f(x)$ is below 1, even on the right side of "
                    "the boundary.",
                ),
                Mistake(
                    "No slope here", C, "Pegasos uses $C$ only if $y f(x)$ is strictly below 1."
                ),
            ],
        ),
        Step(
            "What are $w_1$, $w_2$ and $b$ after this step?",
            after,
            r"This one example estimates the subgradient for $w$ as $w - n \alpha y x$, "
            "and for $b$ "
            r"as $-n \alpha y$. Move against it, with the learning rate $1 / t$.",
            [
                r"One example stands for all $n$, so it has the weight $n \alpha y = @weight$.",
                r"The new $w$ is $w - \frac{1}{t} (w - n \alpha y x) = "
                r"@w - \frac{1}{@t} (@w - @(weight) \cdot @x) = @new_w$.",
                r"The objective does not penalise $b$, so it does not shrink. It becomes "
                r"$b + \frac{1}{t} n \alpha y = @b + @(weight) / @t = @new_b$.",
            ],
            [
                Mistake("w not shrunk", after + [*(w / t), 0], "$w$ shrinks at every step."),
                Mistake("b shrunk", after - [0, 0, b / t], "The objective does not penalise $b$."),
                Mistake("No factor n", moved(alpha, n=1), "This example stands for all $n$."),
                Mistake("The wrong way", moved(alpha, y=-y), "The step must raise $y f(x)$."),
                Mistake(
                    "The other α", moved(C - alpha), r"Compare $y f(x)$ with 1 to find $\alpha$."
                ),
            ],
            final=True,
        ),
    ]
    given = (
        "Pegasos runs on $n = @n$ centred examples with $C = @C$. Before step $t = @t$ it has "
        "$w = @w$ and $b = @b$, and it now draws the example $x = @x$ with $y = @y$."
    )
    blanks = {"n": n, "C": C, "t": t, "w": w, "b": b, "x": x, "y": y, "products": dot(w, x)}
    blanks |= {"margin": margin, "weight": n * alpha * y, "new_w": after[:2], "new_b": after[2]}
    return Task(given, steps, blanks, draw)
