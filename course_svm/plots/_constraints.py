"""Where constraints hold: a feasible region, and the box in which two multipliers live."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from numpy.typing import ArrayLike

from course_svm.locale import phrase, say
from course_svm.plots._layout import frame, in_the_plane
from course_svm.plots._lines import segments
from course_svm.plots._style import GOOD, INK, MUTED


def feasible_region(ax: Axes, G: ArrayLike, h: ArrayLike, label: str = phrase("feasible")) -> None:
    """Tint the part of the current view where Gx <= h."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    for normal, limit in zip(in_the_plane(G), np.atleast_1d(h), strict=True):
        corners = _cut(corners, corners @ normal - limit)
    ax.add_artist(Polygon(corners, label=say(label), color=GOOD, alpha=0.2, lw=0))


def pair_box(ax: Axes, alpha: ArrayLike, y: ArrayLike, C: float) -> None:
    """Draw the box [0, C]², the pair of multipliers `alpha`, and the line that it may move on.

    `y` holds the pair's two labels. The part of the line within the box is green.
    """
    alpha, y = np.asarray(alpha, dtype=float), np.asarray(y)
    if alpha.shape != (2,) or y.shape != (2,) or not np.isin(y, [-1, 1]).all():
        raise ValueError("Give two multipliers, and two labels of -1 or +1.")
    if not (0 < C < np.inf and np.all((alpha >= 0) & (alpha <= C))):
        raise ValueError("A box needs a finite, positive C, and multipliers between 0 and C.")
    direction = y * [1, -1]
    walls = np.sort([-alpha * direction, (C - alpha) * direction], axis=0)  # values of t

    ax.set(xlabel=r"$\alpha_i$", ylabel=r"$\alpha_j$")
    frame(ax, C * np.array([[0, 0], [1, 1]]), pad=0.3)
    ax.set_xticks([0, C], ["0", "C"])
    ax.set_yticks([0, C], ["0", "C"])
    ax.add_artist(Rectangle((0, 0), C, C, fc="#F2F2F2", ec=INK, zorder=0))
    start, end = alpha + np.outer([-2 * C, 2 * C], direction)
    segments(ax, start, end, say("constraint line"), MUTED, linestyle=":")
    start, end = alpha + np.outer([walls[0].max(), walls[1].min()], direction)
    segments(ax, start, end, say("allowed"), GOOD, linewidth=3)
    ax.add_artist(
        Line2D(*alpha[:, None], ls="", marker="o", color=INK, label=say("before"), zorder=4)
    )


def _cut(corners: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """The part of a convex polygon where a linear function, `excess` at the corners, is <= 0."""
    kept = []
    for i in range(len(corners)):
        if excess[i - 1] * excess[i] < 0:
            share = excess[i - 1] / (excess[i - 1] - excess[i])
            kept.append(corners[i - 1] + share * (corners[i] - corners[i - 1]))
        if excess[i] <= 0:
            kept.append(corners[i])
    return np.reshape(kept, (-1, 2))
