"""A Gram matrix as a picture, and its spectrum."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from course_svm.locale import say
from course_svm.plots._style import ACCENT, INK, MUTED, POSITIVE

_SIGNED = LinearSegmentedColormap.from_list("signed", [ACCENT, "white", POSITIVE])
_MAX_ROWS_WRITTEN = 5
_TICKS = {-1: "−1", -1e-8: "$-10^{-8}$", 0: "0", 1e-8: "$10^{-8}$", 1: "1"}


def gram(ax: Axes, K: ArrayLike) -> None:
    """Shade positive entries blue and negative ones red, and write them out if they are few."""
    K = np.asarray(K, dtype=float)
    if K.ndim != 2 or K.shape[0] != K.shape[1] or K.size == 0:
        raise ValueError(f"A Gram matrix is square and not empty, but this has shape {K.shape}.")
    largest, end = np.abs(K).max() or 1, len(K) + 0.5
    ax.imshow(K, _SIGNED, vmin=-largest, vmax=largest, extent=(0.5, end, end, 0.5))
    ax.set(xlim=(0.5, end), ylim=(end, 0.5), xlabel=say("column $j$"), ylabel=say("row $i$"))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    for (i, j), entry in np.ndenumerate(K) if len(K) <= _MAX_ROWS_WRITTEN else ():
        text = f"{round(entry, 2) + 0:.3g}".replace("-", "−")
        color = "white" if abs(entry) > 0.6 * largest else INK
        ax.text(j + 1, i + 1, text, color=color, ha="center", va="center", fontsize=9)


def spectrum(ax: Axes, eigenvalues: ArrayLike, tolerance: float = 0) -> None:
    """Draw the eigenvalues, largest first, on a scale that is logarithmic in both directions.

    Those within `tolerance` of zero are grey: round-off could explain them.
    """
    values = np.sort(np.asarray(eigenvalues, dtype=float))[::-1]
    ranks = np.arange(1, len(values) + 1)
    if ax.get_yscale() != "symlog":
        ax.set_yscale("symlog", linthresh=1e-18)
        ax.set_yticks(list(_TICKS), list(_TICKS.values()))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    reach = max(1e4, 100 * np.abs(values).max())
    ax.set(xlim=(0.5, len(values) + 0.5), ylim=(-reach, reach))
    ax.set(xlabel=say("largest to smallest"), ylabel=say("eigenvalue"))
    ax.axhspan(-tolerance, tolerance, color=MUTED, alpha=0.2, lw=0)
    kinds = [
        (say("positive"), values > tolerance, POSITIVE, "o"),
        (say("round-off"), np.abs(values) <= tolerance, MUTED, "."),
        (say("negative"), values < -tolerance, ACCENT, "D"),
    ]
    for label, chosen, color, marker in kinds:
        ax.vlines(ranks[chosen], 0, values[chosen], color, linewidth=1)
        ax.scatter(ranks[chosen], values[chosen], 22, color, marker=marker, label=label, zorder=3)
