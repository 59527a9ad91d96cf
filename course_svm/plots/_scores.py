"""Data with one feature, drawn as a graph of the score."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_svm.geometry import Hyperplane
from course_svm.locale import say
from course_svm.plots._lines import segments
from course_svm.plots._models import Model, as_plane, as_signs
from course_svm.plots._points import points
from course_svm.plots._style import INK, MUTED


def scores(ax: Axes, plane: Hyperplane | Model, X: ArrayLike, y: ArrayLike) -> None:
    """Draw f(x) against x, each point at the height of its label, and each slack as a drop.

    X has shape (n, 1).
    """
    y, plane = as_signs(plane, y), as_plane(plane)
    f, x = plane(X), np.ravel(X)
    if ax.get_autoscale_on():
        ax.set(xlim=(x.min() - 1, x.max() + 1), ylim=(min(f.min(), -1) - 1, max(f.max(), 1) + 1))
    ax.set(xlabel="x", ylabel=say("score"))
    ax.axhline(0, color=MUTED, linewidth=0.8)
    points(ax, np.column_stack([x, y]), y)
    ends = np.array(ax.get_xlim())
    ax.plot(ends, plane(ends[:, None]), color=INK, label="f(x)")
    short = y * f < 1
    segments(ax, np.column_stack([x, y])[short], np.column_stack([x, f])[short], say("slack"), lw=2)
