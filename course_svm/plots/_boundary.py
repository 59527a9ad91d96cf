"""Decision boundaries of any shape, level curves, and the whole picture of a trained SVM."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from course_svm.duality import Solution
from course_svm.kernels import Linear
from course_svm.locale import say
from course_svm.plots._grid import Function, on_grid
from course_svm.plots._layout import frame_table, in_the_plane
from course_svm.plots._models import Model, as_input, fitted, is_model, kept_points, multipliers_of
from course_svm.plots._points import points, rings
from course_svm.plots._style import CLASS_COLOURS, INK, MUTED, NEGATIVE, POSITIVE

RESOLUTION = 200  # grid nodes along each side of the view


def boundary(
    ax: Axes, f: Solution | Model | Function, margins: bool = True, resolution: int = RESOLUTION
) -> None:
    """Draw f(x) = 0 over the current view, and tint each side in the colour of its class.

    `f` is a Solution, a fitted classifier, or any function from points of shape (m, 2) to m scores.
    With `margins`, f = ±1 is dashed and the band inside it is paler. A classifier with several
    classes has no single f, so each class gets the region in which it is predicted.
    """
    if is_model(f):
        model = fitted(f)
        if len(model.classes_) > 2 or not hasattr(model, "decision_function"):
            _regions(ax, model, resolution)
        else:
            boundary(ax, lambda X: model.decision_function(as_input(model, X)), margins, resolution)
        return
    if isinstance(f, Solution) and isinstance(f.problem.kernel, Linear):
        resolution = 2  # contours run straight between nodes, so the corners give them exactly
    x1, x2 = np.linspace(*ax.get_xlim(), resolution), np.linspace(*ax.get_ylim(), resolution)
    contours = _contours(x1, x2, on_grid(f, x1, x2))
    inner = 1 if margins else 0
    _tint(ax, contours, inner, np.inf, POSITIVE, 0.18)
    _tint(ax, contours, -np.inf, -inner, NEGATIVE, 0.2)
    ax.add_artist(Line2D(*_curves(contours, [0]), label="f = 0", color=INK))
    if margins:
        _tint(ax, contours, 0, 1, POSITIVE, 0.07)
        _tint(ax, contours, -1, 0, NEGATIVE, 0.08)
        dashed = _curves(contours, [-1, 1])
        ax.add_artist(Line2D(*dashed, label="f = ±1", color=INK, linestyle="--", linewidth=1))


def solution(
    ax: Axes,
    solution: Solution | Model,
    multipliers: bool = False,
    *,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
) -> None:
    """Draw the points, boundary, margins and support vectors, with `multipliers` as sizes.

    For a fitted SVC, give the points as X and y. Otherwise those that the model keeps are drawn.
    """
    if is_model(solution):
        model = fitted(solution)
        if (X is None) != (y is None):
            raise ValueError("Give both X and y, or neither.")
        X, y = kept_points(model) if X is None else (X, np.asarray(y))
        X, classes = in_the_plane(X), model.classes_
        alpha = multipliers_of(model, X)
        if ax.get_autoscale_on():
            frame_table(ax, X, getattr(model, "feature_names_in_", ["", ""]))
    elif X is None and y is None:
        X, y, alpha, classes = solution.problem.X, solution.problem.y, solution.alpha, None
    else:
        raise ValueError("A Solution has its own points. Draw others with `plots.points`.")
    points(ax, X, y, alpha if multipliers else None, classes)
    boundary(ax, solution)
    rings(ax, X[alpha > 0], multipliers=alpha[alpha > 0] if multipliers else None)


def level_curves(
    ax: Axes, f: Function, levels: Iterable[float], label: str = "", color: str = MUTED
) -> None:
    """Draw the curves on which f takes these values. It maps points (m, 2) to m values."""
    x1, x2 = np.linspace(*ax.get_xlim(), RESOLUTION), np.linspace(*ax.get_ylim(), RESOLUTION)
    contours = _contours(x1, x2, on_grid(f, x1, x2))
    ax.add_artist(Line2D(*_curves(contours, list(levels)), label=label, color=color, lw=0.8))


def _regions(ax: Axes, model: Model, resolution: int) -> None:
    x1, x2 = np.linspace(*ax.get_xlim(), resolution), np.linspace(*ax.get_ylim(), resolution)
    number = {label: k for k, label in enumerate(model.classes_)}
    winner = on_grid(
        lambda X: np.array([number[label] for label in model.predict(as_input(model, X))]), x1, x2
    )
    edges = []
    for k, color in zip(number.values(), cycle(CLASS_COLOURS), strict=False):
        contours = _contours(x1, x2, winner == k)
        _tint(ax, contours, 0.5, np.inf, color, 0.18)
        edges.append(_curves(contours, [0.5]))
    ax.add_artist(Line2D(*np.hstack(edges), label=say("boundary"), color=INK, linewidth=1))


def _contours(x1: np.ndarray, x2: np.ndarray, values: np.ndarray) -> Any:
    return contour_generator(
        x1, x2, values, line_type="ChunkCombinedNan", fill_type="ChunkCombinedCode"
    )


def _curves(contours: Any, levels: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """The level curves as one path. NaN lifts the pen."""
    pieces = [np.empty((0, 2))]
    for level in levels:
        ((curve,),) = contours.lines(level)
        if curve is not None:
            pieces += [curve, np.full((1, 2), np.nan)]
    x1, x2 = np.concatenate(pieces).T
    return x1, x2


def _tint(ax: Axes, contours: Any, low: float, high: float, color: str, alpha: float) -> None:
    (vertices,), (codes,) = contours.filled(low, high)
    if vertices is not None:
        ax.add_artist(PathPatch(Path(vertices, codes), color=color, alpha=alpha, lw=0, zorder=0))
