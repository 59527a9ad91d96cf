"""How good is a classifier? Accuracy over a grid of C and gamma, and reliability diagrams."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_svm.locale import say
from course_svm.plots._style import INK, MUTED, POSITIVE


def accuracy_map(ax: Axes, Cs: ArrayLike, gammas: ArrayLike, accuracy: ArrayLike) -> None:
    """Shade and write `accuracy[i, j]`, for `Cs[i]` and `gammas[j]`, in per cent.

    The cell is centred on (j, i). The colours run from 50% to 100%, so that maps can be compared.
    """
    Cs, gammas, accuracy = np.ravel(Cs), np.ravel(gammas), np.asarray(accuracy, dtype=float)
    if accuracy.shape != (len(Cs), len(gammas)):
        raise ValueError(
            f"The accuracies need a row for each C and a column for each gamma, which makes "
            f"{(len(Cs), len(gammas))}, but their shape is {accuracy.shape}."
        )
    ax.imshow(accuracy, "viridis", vmin=0.5, vmax=1, origin="lower", aspect="auto")
    ax.set_xticks(range(len(gammas)), [f"{gamma:g}" for gamma in gammas])
    ax.set_yticks(range(len(Cs)), [f"{C:g}" for C in Cs])
    ax.set(xlabel="γ", ylabel="C")
    for (i, j), share in np.ndenumerate(accuracy):
        color = INK if share > 0.8 else "white"
        ax.text(j, i, f"{100 * share:.0f}", color=color, ha="center", va="center", fontsize=9)


def reliability(
    ax: Axes, probabilities: ArrayLike, y: ArrayLike, label: str = "", color: str = POSITIVE
) -> None:
    """Sort forecasts of P(y = +1) into ten bins, and plot how often each bin came true.

    The area of a marker grows with the number of forecasts in its bin.
    """
    p, y = np.asarray(probabilities, dtype=float), np.asarray(y)
    if p.ndim != 1 or y.shape != p.shape or not np.isin(y, [-1, 1]).all():
        raise ValueError("Give one probability and one label of -1 or +1 for each point.")
    if not np.all((p >= 0) & (p <= 1)):
        raise ValueError("Probabilities lie between 0 and 1. Scores must be calibrated first.")
    bins = np.minimum(10 * p, 9).astype(int)
    members = [bins == k for k in np.unique(bins)]
    said, seen = [p[m].mean() for m in members], [np.mean(y[m] > 0) for m in members]
    ax.plot([0, 1], [0, 1], ":", color=MUTED, label=say("calibrated"))
    ax.plot(said, seen, color=color, linewidth=1)
    ax.scatter(said, seen, [10 + 250 * m.mean() for m in members], color, label=label, zorder=3)
    ax.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), aspect="equal")
    ax.set(xlabel=say("forecast probability of +1"), ylabel=say("share that are +1"))
