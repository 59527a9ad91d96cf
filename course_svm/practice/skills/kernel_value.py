"""A polynomial kernel's value, the short way and through its feature map."""

from random import Random

from course_svm.practice.skills._points import scatter
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import dot

TITLE, LECTURE, SECTION = "A kernel and its features", 6, 3


def make(rng: Random) -> Task:
    (x, z), c = scatter(rng, 2, -3, 3), rng.randint(1, 5)
    p, q = x * z
    value, weights = (c + p + q) ** 2, [2, 2 * c]
    terms = [p**2, q**2, 2 * p * q, 2 * c * p, 2 * c * q, c**2]

    steps = [
        Step(
            "What is $k(x, z)$?",
            value,
            "Work out the dot product first, then add the constant, and square last.",
            [
                r"Since $x \cdot z = @products = @inner$, we get "
                "$k(x, z) = (@c + @(inner))^2 = @value$."
            ],
            [
                Mistake("Not squared", c + p + q, "The whole bracket is still to be squared."),
                Mistake("No cross term", c**2 + (p + q) ** 2, "Add first, and square afterwards."),
                Mistake("Constant outside", c + (p + q) ** 2, "The constant is inside the square."),
            ],
        ),
        Step(
            "This kernel has a feature map "
            r"$\phi(x) = (x_1^2, x_2^2, s x_1 x_2, t x_1, t x_2, @c)$. "
            "What are $s^2$ and $t^2$?",
            weights,
            "Multiply out $(@c + x_1 z_1 + x_2 z_2)^2$, and look at the three mixed terms.",
            [
                "The square of a sum of three terms has their squares, and twice each product:",
                r"$k(x, z) = x_1^2 z_1^2 + x_2^2 z_2^2 + 2 x_1 x_2 z_1 z_2 + @t2 x_1 z_1 + "
                r"@t2 x_2 z_2 + @c^2$.",
                r"A weight appears once in $\phi(x)$ and once in $\phi(z)$, so it is its square "
                "that must match. Therefore $(s^2, t^2) = @weights$.",
            ],
            [
                Mistake("Products not doubled", [1, c], "Each mixed product appears twice."),
                Mistake(
                    "Weights squared twice",
                    [4, 4 * c**2],
                    "The factor in the kernel is $s$ times $s$, one from each point, so it "
                    "already equals $s^2$.",
                ),
                Mistake("The constant lost", [2, 2], "The terms of degree 1 also contain $@c$."),
            ],
            final=True,
        ),
        Step(
            r"The dot product $\phi(x) \cdot \phi(z)$ is a sum of six terms. Give them in order.",
            terms,
            r"Multiply each entry of $\phi(x)$ by the same entry of $\phi(z)$. You need only $s^2$ "
            "and $t^2$, so no square root appears.",
            [
                "With $x_1 z_1 = @p$ and $x_2 z_2 = @q$, the terms are",
                r"$(@(p)^2, @(q)^2, 2 \cdot @(p) \cdot @(q), @t2 \cdot @(p), @t2 \cdot @(q), @c^2) "
                "= @terms$.",
                "They add up to $@value = k(x, z)$, which the kernel found without any features.",
            ],
            [
                Mistake("No weights", [p**2, q**2, p * q, p, q, c**2], "Include $s^2$ and $t^2$."),
                Mistake(
                    "The constant not squared",
                    [*terms[:5], c],
                    "Both feature vectors end in the constant, so their last term is its square.",
                ),
            ],
            final=True,
        ),
    ]
    given = r"Take the kernel $k(x, z) = (@c + x \cdot z)^2$, with $x = @x$ and $z = @z$."
    blanks = {"c": c, "x": x, "z": z, "products": dot(x, z), "inner": p + q, "value": value}
    blanks |= {"t2": 2 * c, "weights": weights, "p": p, "q": q, "terms": terms}
    return Task(given, steps, blanks)
