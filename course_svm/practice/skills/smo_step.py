"""One step of SMO, with its clipping."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.locale import phrase, say
from course_svm.practice.skills._points import SIGNS, scatter
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import Table

TITLE, LECTURE, SECTION = "An SMO step", 8, 3


def make(rng: Random) -> Task:
    while True:
        X, y, C = scatter(rng, 2, -2, 2), np.array(rng.choices(SIGNS, k=2)), rng.randint(1, 3)
        K, alpha = X @ X.T, np.array([Fraction(rng.randint(0, 4 * C), 4) for _ in y])
        E = np.array(sorted(rng.sample(range(-6, 7), 2))) * Fraction(1, 2)
        eta, direction = int(K[0, 0] + K[1, 1] - 2 * K[0, 1]), y * [1, -1]
        limits = np.where(direction > 0, C - alpha, alpha)
        if eta in (1, 2, 4, 5, 8) and limits.min() > 0:
            break
    best = (E[1] - E[0]) / eta
    t = min(best, *limits)
    after, unclipped = alpha + t * direction, alpha + best * direction

    def draw(ax: Axes, solved: bool) -> None:
        plots.pair_box(ax, alpha, y, C)
        if solved:
            ax.plot(
                *after.astype(float), "*", color=plots.ACCENT, markersize=13, label=say("after")
            )

    steps = [
        Step(
            r"What is $\eta$ for this pair?",
            eta,
            "It is the squared distance between the two points in feature space.",
            [r"It is $\eta = K_{ii} + K_{jj} - 2 K_{ij} = @Kii + @Kjj - 2 \cdot @(Kij) = @eta$."],
            [
                Mistake("Added", K.sum(), "A distance is a difference, so subtract $2 K_{ij}$."),
                Mistake("Subtracted once", eta + K[0, 1], "$K_{ij}$ appears twice."),
                Mistake(
                    "The other convention",
                    -eta,
                    r"Some books use that sign. Our $\eta$ is positive.",
                ),
            ],
        ),
        Step(
            "Which step $t^*$ would be best if there were no bounds?",
            best,
            r"The gain is $(E_j - E_i) t - \frac{1}{2} \eta t^2$. Set its derivative to zero.",
            [
                r"The gain is a parabola, whose maximum is at "
                r"$t^* = \frac{E_j - E_i}{\eta} = \frac{@Ej - @(Ei)}{@eta} = @best$."
            ],
            [
                Mistake(
                    "Errors swapped", -best, "The numerator is $E_j - E_i$, which is positive."
                ),
                Mistake(
                    "Not divided",
                    best * eta,
                    r"The difference of the errors must be divided by $\eta$.",
                ),
                Mistake("The half kept", best / 2, "The half cancels when you differentiate."),
            ],
        ),
        Step(
            "Which step $t$ does SMO take?",
            t,
            "Use the labels to see whether each multiplier rises or falls. How far is its bound?",
            [
                r"$\alpha_i$ rises, so it can move $C - \alpha_i = @limit_i$ before it reaches $C$."
                if direction[0] > 0
                else r"$\alpha_i$ falls, so it can move $\alpha_i = @limit_i$ before it reaches 0.",
                r"$\alpha_j$ rises, so it can move $C - \alpha_j = @limit_j$ before it reaches $C$."
                if direction[1] > 0
                else r"$\alpha_j$ falls, so it can move $\alpha_j = @limit_j$ before it reaches 0.",
                r"We stop at whichever comes first: $t = \min(@best, @limit_i, @limit_j) = @t$.",
            ],
            [
                Mistake("Not clipped", best, "That step takes a multiplier out of the box."),
                Mistake("Past the maximum", limits.min(), "The gain falls again after $t^*$."),
                Mistake(
                    "Labels ignored",
                    min(best, C - alpha[0], alpha[1]),
                    "A label of $-1$ reverses the direction in which its multiplier moves.",
                ),
                Mistake("One bound only", min(best, limits.max()), "The other bound comes sooner."),
            ],
        ),
        Step(
            r"What are $\alpha_i$ and $\alpha_j$ after the step?",
            after,
            "Both move by the same $t$, in the directions that the labels give.",
            [
                r"They are $(\alpha_i + y_i t, \alpha_j - y_j t) = "
                r"(@ai + @(yi) \cdot @t, @aj - @(yj) \cdot @t) = @after$.",
                r"The sum $y_i \alpha_i + y_j \alpha_j = @balance$ is the same for the new pair.",
            ],
            [
                Mistake("Not clipped", unclipped, "A multiplier must stay between 0 and $C$."),
                Mistake(
                    "Each clipped on its own",
                    unclipped.clip(0, C),
                    r"That changes the sum of $y \alpha$. Shorten the step $t$ instead, so that "
                    "both move by the same amount.",
                ),
                Mistake("The wrong way", alpha - t * direction, "That move lowers the dual."),
                Mistake(
                    "Labels ignored",
                    alpha + [t, -t],
                    "A label of $-1$ reverses the direction in which its multiplier moves.",
                ),
            ],
            final=True,
        ),
    ]
    given = (
        r"SMO has chosen the pair $i$, $j$. It will add $y_i t$ to $\alpha_i$ and subtract $y_j t$ "
        r"from $\alpha_j$. Here $C = @C$, $K_{ii} = @Kii$, $K_{jj} = @Kjj$ and $K_{ij} = @Kij$."
        "\n\n@pair"
    )
    pair = Table(
        {
            phrase("point"): ["i", "j"],
            phrase("label $y$"): y,
            phrase(r"multiplier $\alpha$"): alpha,
            phrase("error $E$"): E,
        }
    )
    blanks = {"pair": pair, "C": C, "Kii": K[0, 0], "Kjj": K[1, 1], "Kij": K[0, 1], "eta": eta}
    blanks |= {"Ei": E[0], "Ej": E[1], "yi": y[0], "yj": y[1], "ai": alpha[0], "aj": alpha[1]}
    blanks |= {"best": best, "limit_i": limits[0], "limit_j": limits[1], "t": t, "after": after}
    return Task(given, steps, blanks | {"balance": y @ after}, draw)
