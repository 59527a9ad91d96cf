"""Two points and a vector that prove a function not to be a kernel."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd
from random import Random

import numpy as np

from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import fill

TITLE, LECTURE, SECTION = "A witness against a kernel", 7, 4

_FALSE_KERNELS: dict[str, Callable[[int, int, int], int]] = {
    r"(@(x) \cdot @(z) - @c)^2": lambda x, z, c: (x * z - c) ** 2,
    r"@(x) \cdot @(z) - @c": lambda x, z, c: x * z - c,
    "@c + |@x - @(z)|": lambda x, z, c: c + abs(x - z),
    r"@c + \max(@x, @z)": lambda x, z, c: c + max(x, z),
    "@c + (@x + @(z))^2": lambda x, z, c: c + (x + z) ** 2,
}


def make(rng: Random) -> Task:
    formula, k = rng.choice(list(_FALSE_KERNELS.items()))
    while True:
        (p, q), c = rng.sample(range(-5, 6), 2), rng.randint(1, 9)
        first, both, second = k(p, p, c), k(p, q, c), k(q, q, c)
        determinant = first * second - both**2
        # With a positive diagonal, no single point is a witness.
        if determinant < 0 and min(first, second) > 0 and max(first, second, abs(both)) <= 30:
            break
    K = np.array([[first, both], [both, second]])
    v = np.array([-both, first]) // gcd(both, first)

    def judge(answer: list[Fraction]) -> Mistake | None:
        if (value := np.array(answer) @ K @ answer) < 0:
            return None
        if not any(answer):
            return Mistake("The zero vector", answer, "It gives 0 for every matrix.")
        says = r"Your vector gives $v^\top K v = @yours$, and a witness must give less than 0."
        return Mistake("Not a witness", answer, says, {"yours": value})

    steps = [
        Step(
            "What are the entries $K_{11}$, $K_{12}$ and $K_{22}$ of the Gram matrix?",
            [first, both, second],
            "$K_{ij}$ is the function's value at the points $x_i$ and $x_j$, which may "
            "be the same.",
            [
                "$K_{11} = @k11 = @first$,",
                "$K_{12} = @k12 = @both$,",
                "$K_{22} = @k22 = @second$.",
            ],
            [
                Mistake(
                    "The dot product", [p * p, p * q, q * q], "Use the function that is given."
                ),
                Mistake("A diagonal of ones", [1, both, 1], "Work out $k(x, x)$ like any other."),
            ],
        ),
        Step(
            "What is the determinant of $K$?",
            determinant,
            "The matrix is symmetric, so both entries off the diagonal are $K_{12}$.",
            [
                "It is "
                r"$K_{11} K_{22} - K_{12}^2 = @first \cdot @second - @(both)^2 = @determinant$.",
                "This is the product of the two eigenvalues, so one of them is negative.",
            ],
            [
                Mistake("Added", first * second + both**2, "The second product is subtracted."),
                Mistake("Not squared", first * second - both, "$K_{12}$ appears twice."),
            ],
        ),
        Step(
            r"Give a witness, which is any vector $v$ of two numbers with $v^\top K v < 0$.",
            v,
            "Choose $v$ so that the first entry of $K v$ is 0. What is left of the product?",
            [
                "A multiple of $(-K_{12}, K_{11})$ makes the first entry of $K v$ zero, and leaves "
                "a multiple of the determinant in the second. So take $v = @v$.",
                r"Then $K v = @Kv$, and $v^\top K v = v \cdot @Kv = @value < 0$.",
                "A kernel would make this number a squared length, so this function is not one.",
            ],
            final=True,
            judge=judge,
        ),
    ]
    given = (
        "Someone claims that $k(x, z) = @formula$ is a kernel on numbers. Test the claim on the "
        "points $x_1 = @p$ and $x_2 = @q$, whose Gram matrix is $K$."
    )
    places = {"formula": ("x", "z"), "k11": (p, p), "k12": (p, q), "k22": (q, q)}
    blanks = {"p": p, "q": q, "first": first, "both": both, "second": second, "v": v, "Kv": K @ v}
    blanks |= {name: fill(formula, {"x": x, "z": z, "c": c}) for name, (x, z) in places.items()}
    return Task(given, steps, blanks | {"determinant": determinant, "value": v @ K @ v})
