"""Read a grid of C and gamma. The accuracies are made up, in the pattern that real ones have."""

from fractions import Fraction
from random import Random

import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm.locale import say
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import Table

TITLE, LECTURE, SECTION = "Reading a C–γ grid", 9, 3

_CS, _GAMMAS = (1, 10, 100), (Fraction(1, 10), 1, 10)
_UNDER, _GOOD, _OVER = "It underfits.", "It fits well.", "It overfits."
_REASONS = {
    _UNDER: "It is poor even on its own training points, so it underfits. Raise $C$ or $\\gamma$.",
    _GOOD: "It does well in validation, and little better in training, so it fits well.",
    _OVER: "It is nearly perfect in training and far worse in validation, so it overfits. Lower "
    "$\\gamma$ or $C$.",
}


def make(rng: Random) -> Task:
    flexibility = np.add.outer(range(3), range(3))  # both C and gamma let the boundary bend more
    while True:
        peak, noise = rng.randint(88, 93), np.reshape(rng.choices([-1, 0, 1], k=18), (2, 3, 3))
        training = np.array([peak - 18, peak - 3, peak + 3, 98, 99])[flexibility] + noise[0]
        held_out = peak - np.array([20, 6, 1, 5, rng.randint(12, 20)])[flexibility] + noise[1]
        if np.sum(held_out == held_out.max()) == 1:
            break
    best, fitted = (np.unravel_index(one.argmax(), (3, 3)) for one in (held_out, training))
    verdict, cell = rng.choice([(_UNDER, (0, 0)), (_GOOD, best), (_OVER, (2, 2))])
    high, low = training[cell], held_out[cell]

    def setting(place: tuple) -> list[Fraction | int]:
        return [_CS[place[0]], _GAMMAS[place[1]]]

    def draw(ax: Axes, solved: bool) -> None:
        plots.accuracy_map(ax, _CS, np.array(_GAMMAS, dtype=float), held_out / 100)
        ax.set_title(say("validation accuracy (%)"), fontsize=10)
        if solved:
            ax.plot(best[1], best[0], "o", mfc="none", color=plots.ACCENT, ms=26, label=say("best"))

    steps = [
        Step(
            r"How would you describe the model with $C = @C$ and $\gamma = @gamma$?",
            verdict,
            "First ask whether it fits its training points, and then whether that carries over.",
            ["This model has $@high$ in training and $@low$ in validation.", _REASONS[verdict]],
            [
                Mistake("Not underfitting", _UNDER, "That would show as a low training accuracy."),
                Mistake("Not overfitting", _OVER, "That would show as a wide gap between the two."),
                Mistake("Not a good fit", _GOOD, "Other models do much better in validation."),
            ],
            options=list(_REASONS),
            final=True,
        ),
        Step(
            r"Which $C$ and $\gamma$ would you choose?",
            setting(best),
            "Only one of the two numbers in a cell was measured on points that the "
            "model never saw.",
            [
                "We choose by validation alone, because training rewards a model for memorising.",
                r"The best validation accuracy is $@peak$, at $(C, \gamma) = @setting$.",
            ],
            [
                Mistake(
                    "Chosen by training", setting(fitted), "That is best only on points it saw."
                ),
                Mistake(
                    "The smallest gap", setting((0, 0)), "A small gap is no use if both are poor."
                ),
                Mistake(
                    "Axes swapped", setting(best[::-1]), r"Rows are $C$, and columns $\gamma$."
                ),
            ],
            final=True,
        ),
        Step(
            "Which figure should you report as the accuracy of the chosen model on new data?",
            "Its accuracy on a separate test set",
            "Which data have had no influence at all on the model that you chose?",
            [
                "The $@peak$ won among nine noisy estimates, so it is probably a little too high. "
                "Only data that played no part in the choice give a fair estimate."
            ],
            [
                Mistake(
                    "Seen in training", "Its training accuracy", "It was fitted to those points."
                ),
                Mistake(
                    "Used to choose", "Its validation accuracy", "The best of nine is partly luck."
                ),
            ],
            options=[
                "Its training accuracy",
                "Its validation accuracy",
                "Its accuracy on a separate test set",
            ],
        ),
    ]
    given = "Each cell gives two accuracies in per cent: training / validation.\n\n@grid"
    rows = {
        f"$C = {C}$": [f"{one} / {other}" for one, other in zip(*pair, strict=True)]
        for C, *pair in zip(_CS[::-1], training[::-1], held_out[::-1], strict=True)  # as pictured
    }
    blanks = {"grid": Table({r"$\gamma$": _GAMMAS, **rows}), "high": high, "low": low}
    blanks |= dict(zip(["C", "gamma"], setting(cell), strict=True))
    return Task(given, steps, blanks | {"peak": held_out.max(), "setting": setting(best)}, draw)
