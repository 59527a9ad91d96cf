"""Labelled points, the marks that single some of them out, and the hull of each class."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.patches import Polygon
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import ArrayLike

from course_svm.duality import Solution
from course_svm.locale import phrase, say
from course_svm.plots._layout import frame, in_the_plane
from course_svm.plots._models import Model, is_model, kinds_of
from course_svm.plots._style import ACCENT, CLASS_COLOURS, GOOD, INK, NEGATIVE, POSITIVE

# The disc is a polygon, which looks the same and spares matplotlib a slow search along curves.
_DISC = Path.unit_regular_polygon(32).transformed(Affine2D().scale(0.5))
_SQUARE = Path.unit_rectangle().transformed(Affine2D().translate(-0.5, -0.5))
_OTHER_SHAPES = [
    Path.unit_regular_polygon(3).transformed(Affine2D().scale(0.7)),
    Path.unit_regular_polygon(4).transformed(Affine2D().scale(0.65)),
    Path.unit_regular_star(5).transformed(Affine2D().scale(0.75)),
]
_SIGNS = [(1, "y = +1", _DISC, POSITIVE), (-1, "y = −1", _SQUARE, NEGATIVE)]
_TUMOURS = (phrase("benign"), phrase("malignant"))  # classes that scikit-learn names
_WORTH_A_STAMP = 10  # markers of one size
_PLAIN_AREA, _SMALLEST_AREA, _LARGEST_AREA = 36.0, 24.0, 150.0  # in points squared
_EXTRA_AREA = 1500.0  # shared among all markers, so that a crowd of support vectors stays readable


def points(
    ax: Axes,
    X: ArrayLike,
    y: ArrayLike,
    multipliers: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> None:
    """Draw class +1 as blue discs and class -1 as orange squares, framing them if need be.

    With `multipliers`, the area of each marker grows with its multiplier. Other labels get their
    colours in sorted order, as a model's regions do. If y may lack one, give the model's `classes`.
    """
    X, y = in_the_plane(X), np.asarray(y)
    if y.shape != (len(X),):
        raise ValueError(f"y must hold a label for each of the {len(X)} points.")
    looks = _looks(np.unique(y) if classes is None else np.asarray(classes))
    if strangers := set(y.tolist()) - {value for value, *_ in looks}:
        raise ValueError(f"y holds the label {strangers.pop()!r}, which is not among the classes.")
    if ax.get_autoscale_on():
        frame(ax, X)
    for value, label, shape, color in looks:
        area = _PLAIN_AREA if multipliers is None else _areas(multipliers)[y == value]
        look = {"facecolors": color, "edgecolors": "w", "linewidths": 0.5}
        _markers(ax, X[y == value], area, shape, **look, label=label, zorder=3)


def rings(
    ax: Axes,
    X: ArrayLike,
    label: str = phrase("support vector"),
    color: str = INK,
    multipliers: ArrayLike | None = None,
) -> None:
    """Circle the points X. Give the `multipliers` that sized their markers, if any did."""
    area = _PLAIN_AREA if multipliers is None else _areas(multipliers)
    around = (np.sqrt(2 * area) + 2) ** 2  # clear of a square's corners
    look = {"facecolors": "none", "edgecolors": color, "linewidths": 0.8}
    _markers(ax, in_the_plane(X), around, _DISC, **look, label=say(label), zorder=4)


def names(ax: Axes, X: ArrayLike, texts: Iterable[object], color: str = INK) -> None:
    """Write a short text beside each point."""
    halo = [withStroke(linewidth=3, foreground="w")]  # keeps it readable across a line
    for (x1, x2), text in zip(in_the_plane(X), texts, strict=True):
        name = ax.annotate(str(text), (x1, x2), (7, 6), textcoords="offset points")
        name.set(color=color, path_effects=halo, zorder=5)


def kinds(ax: Axes, solution: Solution | Model, at: ArrayLike | None = None) -> None:
    """Ring the free support vectors in green, and the bounded ones, dashed, in vermilion.

    `at` gives the place of every point in the picture, if that is not the point itself.
    """
    X, kind = kinds_of(solution) if is_model(solution) else (solution.problem.X, solution.kinds)
    places = np.asarray(X if at is None else at)
    rings(ax, places[kind == "free"], say("free: 0 < α < C"), GOOD)
    ax.collections[-1].set_linewidth(2)
    rings(ax, places[kind == "bound"], say("bounded: α = C"), ACCENT)
    ax.collections[-1].set(linewidth=1.5, linestyle=(0, (3, 1)))


def hulls(ax: Axes, X: ArrayLike, y: ArrayLike) -> None:
    """Tint the convex hull of each class."""
    from scipy.spatial import ConvexHull

    X, y = labelled(X, y)
    for sign, color in [(1, POSITIVE), (-1, NEGATIVE)]:
        if np.any(y == sign):
            # Qhull wants three points that are not in line: repeat them, and let it joggle (QJ).
            members = np.tile(X[y == sign], (3, 1))
            corners = members[ConvexHull(members - members[0], qhull_options="QJ").vertices]
            ax.add_artist(Polygon(corners, fc=(color, 0.25), ec=color, zorder=1))


def labelled(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """X and y as arrays, once it is certain that they can be drawn."""
    X, y = in_the_plane(X), np.asarray(y)
    if y.shape != (len(X),) or not np.isin(y, [-1, 1]).all():
        raise ValueError(f"y must hold a label of -1 or +1 for each of the {len(X)} points.")
    return X, y


def _looks(classes: np.ndarray) -> list[tuple[Any, str, Path, str]]:
    """For each class: its value, its name in the legend, its shape and its colour."""
    values = classes.tolist()
    if set(values) <= {-1, 1}:
        return _SIGNS
    shown = [say(value) if value in _TUMOURS else str(value) for value in values]
    # To matplotlib, dollar signs mean a formula, and a leading underscore means no entry.
    texts = [name.replace("$", r"\$").replace("_", " ") for name in shown]
    shapes = cycle([_SQUARE, _DISC, *_OTHER_SHAPES])
    return list(zip(values, texts, shapes, cycle(CLASS_COLOURS), strict=False))


def _markers(ax: Axes, X: np.ndarray, area: ArrayLike, shape: Path, **style: Any) -> None:
    """What `ax.scatter` does, without the parsing and rescaling that take most of its time."""
    markers = _Markers(
        [shape],
        np.atleast_1d(area),
        offsets=X,
        offset_transform=ax.transData,
        transform=IdentityTransform(),
        **style,
    )
    ax.add_collection(markers, autolim=False)


class _Markers(PathCollection):
    """Markers of which many share a size, as the points with α = 0 do, and those with α = C.

    Matplotlib stamps markers of one size, but traces each one, far more slowly, if any differs.
    """

    def draw(self, renderer: RendererBase) -> None:
        places, areas = np.asarray(self.get_offsets()), self.get_sizes()
        styles = [self.get_facecolor(), self.get_edgecolor(), self.get_linewidth()]
        if len(areas) != len(places) or any(len(np.atleast_1d(style)) > 1 for style in styles):
            super().draw(renderer)
            return
        sizes, counts = np.unique(areas, return_counts=True)
        common = sizes[counts >= _WORTH_A_STAMP]
        rest = ~np.isin(areas, common)
        groups = [(places[areas == area], [area]) for area in common] + [
            (places[rest], areas[rest])
        ]
        for group, size in groups:
            self.set_offsets(group)
            self.set_sizes(size)
            super().draw(renderer)
        self.set_offsets(places)
        self.set_sizes(areas)


def _areas(multipliers: ArrayLike) -> np.ndarray:
    alpha = np.asarray(multipliers, dtype=float)
    share = alpha / (alpha.max(initial=0) or 1)
    growth = min(_LARGEST_AREA - _SMALLEST_AREA, _EXTRA_AREA / (share.sum() or 1))
    return _SMALLEST_AREA + growth * share
