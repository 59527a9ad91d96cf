"""Two bounds on the leave-one-out error, read from the multipliers of one SVM."""

from fractions import Fraction
from random import Random

import numpy as np

from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import plus

TITLE, LECTURE, SECTION = "Leave-one-out bounds", 10, 2


def make(rng: Random) -> Task:
    while True:
        n, r = rng.choice([10, 20, 25, 50]), rng.choice([1, 2, 3])
        alpha = np.array([Fraction(rng.randint(1, 12), 4 * r) for _ in range(rng.randint(3, 6))])
        total = alpha.sum()
        if (r * r * total).denominator <= 2 and r * r * total > 1:  # no margin is wider than r
            break
    count, by_margin = len(alpha), r * r * total / n

    steps = [
        Step(
            "What bound on the leave-one-out error rate does the number of support vectors give?",
            Fraction(count, n),
            "What happens to the SVM when you leave out an example whose multiplier is 0?",
            [
                "Leaving out an example whose multiplier is 0 changes nothing, so it is still "
                "classified rightly. Only the $s$ support vectors can fail, and so the bound is "
                r"$s / n = \frac{@count}{@n}$."
            ],
            [
                Mistake("A count", count, "That bounds the number of errors. Divide it by $n$."),
                Mistake("The accuracy", 1 - Fraction(count, n), "That is the share that is safe."),
                Mistake(
                    "Divided by n − 1",
                    Fraction(count, n - 1),
                    "Each of the $n$ examples is tested.",
                ),
            ],
            final=True,
        ),
        Step(
            r"What is $1 / \rho^2$, where $\rho$ is the margin?",
            total,
            r"The margin is $1/\|w\|$, and at the optimum the primal and the dual are equal.",
            [
                r"At the optimum $\|w\|^2 = \sum_i \alpha_i$, because every support vector has a "
                r"functional margin of 1. So $1 / \rho^2 = @terms = @total$."
            ],
            [
                Mistake("The objective", total / 2, r"That is $\frac{1}{2}\|w\|^2$."),
                Mistake("Squared again", total**2, r"The sum is already $\|w\|^2$."),
                Mistake("Squares added", alpha @ alpha, "Add the multipliers as they are."),
            ],
        ),
        Step(
            "What bound on the leave-one-out error rate do the margin and $r$ give?",
            by_margin,
            "An example that fails has a multiplier of at least $1 / r^2$. How many can have that?",
            [
                "An example that fails has a multiplier of at least $1 / r^2$, so at most "
                r"$r^2 / \rho^2$ examples fail.",
                r"The bound is $\frac{r^2}{\rho^2 n} = @r^2 \cdot @total / @n = @by_margin$.",
                "That is above 1, so it is true but says nothing."
                if by_margin > 1
                else "Both bounds hold, so we may use the smaller. Neither is an estimate.",
            ],
            [
                Mistake(
                    "A count", by_margin * n, "That bounds the number of errors. Divide by $n$."
                ),
                Mistake("r not squared", by_margin / r, "The radius is squared, like the margin."),
                Mistake("The margin inverted", r * r / total / n, r"The sum is $1 / \rho^2$."),
                Mistake(
                    "Cut off at 1",
                    min(by_margin, 1),
                    "An error rate is at most 1 anyway, but the question asks for the "
                    "formula's own value.",
                ),
            ],
            final=True,
        ),
    ]
    given = (
        "A hard-margin SVM with no $b$ is trained on $n = @n$ examples, none of which is longer "
        r"than $r = @r$ in feature space. The multipliers that are not zero are $@alpha$."
    )
    blanks = {"n": n, "r": r, "alpha": alpha, "count": count, "terms": plus(alpha), "total": total}
    return Task(given, steps, blanks | {"by_margin": by_margin})
