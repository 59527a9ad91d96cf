"""The KKT conditions for one inequality, in one variable or two."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.locale import say
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "A KKT problem", 3, 2

_ACTIVE, _INACTIVE = "g(x) = 0, so the constraint is active", "α = 0, so the constraint is inactive"


def make(rng: Random) -> Task:
    size = rng.choice([1, 2, 2])
    u = np.array(rng.choices(range(-4, 5), k=size))
    a = np.array(rng.choices([-3, -2, -1, 1, 2, 3], k=size))
    shortfall = rng.choice([-3, -2, -1, 1, 2, 3, 4, 5, 6, 8, 10])  # g(u)
    c, if_active = int(a @ u) + shortfall, Fraction(shortfall, int(a @ a))
    is_active, alpha = shortfall > 0, max(if_active, Fraction(0))
    x = u + alpha * a

    def plain(vector: np.ndarray) -> object:
        return vector if size == 2 else vector[0]

    def draw(ax: Axes, solved: bool) -> None:
        edge = (u + if_active * a).astype(float)
        if size == 2:
            plots.frame(ax, [u, edge, u + 2, u - 2])
            plots.level_curves(ax, lambda z: ((z - u) ** 2).sum(axis=1) / 2, [0.25, 1, 2.25, 4])
            plots.feasible_region(ax, -a, -c)
            place = x
        else:
            line = u[0] + np.linspace(-1, 1) * (abs(edge[0] - u[0]) + 1.5)
            ax.plot(line, (line - u) ** 2 / 2, color=plots.INK, label="F(x)")
            end = line[-1] if a[0] > 0 else line[0]
            ax.axvspan(edge[0], end, color=plots.GOOD, alpha=0.2, lw=0, label=say("feasible"))
            place = np.array([x[0], (x - u)[0] ** 2 / 2])
        if solved:
            ax.plot(
                *place.astype(float), "*", color=plots.ACCENT, markersize=13, label=say("optimum")
            )

    steps = [
        Step(
            r"Write the constraint as $g(x) \leq 0$, with $g$ the difference of its two sides. "
            "What is $g(u)$?",
            shortfall,
            "Move everything to the side that must be the smaller one, and put $u$ in for $x$.",
            [
                r"The constraint says that $g(x) = c - a \cdot x \le 0$.",
                "At the minimum without a constraint, $g(u) = @c - (@products) = @shortfall$.",
            ],
            [Mistake("The direction", -shortfall, "$g$ must be negative where $x$ is allowed.")],
        ),
        Step(
            "Complementary slackness offers two cases. Which one holds at the optimum?",
            _ACTIVE if is_active else _INACTIVE,
            r"With $\alpha = 0$, stationarity gives $x = u$. Is that point feasible?",
            [
                r"The gradient of $F$ is $x - u$, and that of $g$ is $-a$. Stationarity says that "
                r"$(x - u) - \alpha a$ is zero, which means that $x = u + \alpha a$.",
                "With no multiplier we would be at $u$, which is not feasible because $g(u) > 0$. "
                "So the constraint is active, and $g(x) = 0$."
                if is_active
                else "With no multiplier we are at $u$, which is feasible because $g(u) < 0$. So "
                "all four conditions hold there.",
            ],
            [
                Mistake("Not feasible", _INACTIVE, "Then $x = u$, which breaks the constraint."),
                Mistake("A negative multiplier", _ACTIVE, r"That would need $\alpha < 0$."),
            ],
            options=[_ACTIVE, _INACTIVE],
        ),
        Step(
            r"What is the multiplier $\alpha$ of this constraint?",
            alpha,
            r"If the constraint is active, put $x = u + \alpha a$ into $g(x) = 0$.",
            [
                "Putting in $x$ gives "
                r"$0 = c - a \cdot (u + \alpha a) = g(u) - \alpha \, a \cdot a$. "
                "So "
                r"$\alpha = \frac{@shortfall}{@squares} = @alpha$, which is positive as it must be."
                if is_active
                else r"The constraint is inactive, so $\alpha = 0$."
            ],
            [
                Mistake(
                    "A negative multiplier", -abs(if_active), "A multiplier is never negative."
                ),
                Mistake("Taken as active", abs(if_active), "First test whether $u$ is feasible."),
                Mistake("Taken as inactive", 0, "Then $x = u$, which breaks the constraint."),
                Mistake("No half", 2 * alpha, "The half in $F$ cancels the 2 in its derivative."),
                Mistake("Not divided", shortfall, r"Divide $g(u)$ by $a \cdot a$."),
            ],
            final=True,
        ),
        Step(
            "Where is the optimum $x$?",
            plain(x),
            r"Put your $\alpha$ into the equation of stationarity.",
            [r"By stationarity, $x = u + \alpha a = @u + @alpha \cdot @(a) = @x$."],
            [
                Mistake("The wrong way", plain(u - alpha * a), "Move towards the feasible side."),
                Mistake("Taken as active", plain(u + if_active * a), "$u$ itself is feasible."),
                Mistake("Not feasible", plain(u), "That is $u$, which breaks the constraint."),
            ],
            final=True,
        ),
    ]
    given = (
        r"Minimise $F(x) = \frac{1}{2}\|x - u\|^2$ subject to $a \cdot x \geq c$, where $u = @u$, "
        "$a = @a$ and $c = @c$."
        if size == 2
        else r"Minimise $F(x) = \frac{1}{2}(x - u)^2$ subject to $a x \geq c$, where $u = @u$, "
        "$a = @a$ and $c = @c$."
    )
    blanks = {"u": plain(u), "a": plain(a), "c": c, "x": plain(x), "alpha": alpha}
    blanks |= {"products": dot(a, u), "squares": dot(a, a), "shortfall": shortfall}
    return Task(given, steps, blanks, draw)
