"""Straight things in the plane: hyperplanes, their margins, slack, arrows; and norm balls."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Polygon
from numpy.typing import ArrayLike

from course_svm.geometry import Hyperplane, norm
from course_svm.locale import phrase, say
from course_svm.plots._layout import in_the_plane
from course_svm.plots._models import Model, as_plane, as_signs
from course_svm.plots._style import ACCENT, INK, NEGATIVE, POSITIVE


def hyperplane(
    ax: Axes, plane: Hyperplane | Model, label: str = "f = 0", color: str = INK, **style: Any
) -> None:
    """Draw the line f(x) = 0 across the current view. `style` goes to matplotlib's Line2D."""
    x1, x2 = _level_line(ax, plane, 0).T
    ax.add_artist(Line2D(x1, x2, label=label, color=color, **style))


def margins(ax: Axes, plane: Hyperplane | Model, label: str = "f = ±1", color: str = INK) -> None:
    """Draw the lines f(x) = -1 and f(x) = +1, dashed, and tint the band between them."""
    below, above = _level_line(ax, plane, -1), _level_line(ax, plane, 1)
    ax.add_artist(Polygon([*below, *above[::-1]], color=color, alpha=0.08, lw=0))
    x1, x2 = _joined([below, above]).T
    ax.add_artist(Line2D(x1, x2, label=label, color=color, linestyle="--", linewidth=1))


def sides(ax: Axes, plane: Hyperplane | Model) -> None:
    """Tint each side of the hyperplane in the colour of the class predicted there."""
    plane = as_plane(plane)
    line = _level_line(ax, plane, 0)
    away = np.linalg.norm(line[1] - line[0]) * plane.w * plane.margin
    for sign, color in [(1, POSITIVE), (-1, NEGATIVE)]:
        ax.add_artist(Polygon([*line, *(line[::-1] + sign * away)], color=color, alpha=0.13, lw=0))


def slack(
    ax: Axes, plane: Hyperplane | Model, X: ArrayLike, y: ArrayLike, label: str = phrase("slack")
) -> None:
    """Join each point that falls short of its own margin line to that line."""
    X, y, plane = in_the_plane(X), as_signs(plane, y), as_plane(plane)
    shortfall = plane.slack(X, y)
    targets = X + np.outer(y * shortfall, plane.w) * plane.margin**2
    segments(ax, X[shortfall > 0], targets[shortfall > 0], say(label))


def segments(
    ax: Axes, starts: ArrayLike, ends: ArrayLike, label: str = "", color: str = ACCENT, **style: Any
) -> None:
    """Join each start to its end."""
    x1, x2 = _joined(np.stack([in_the_plane(starts), in_the_plane(ends)], axis=1)).T
    ax.add_artist(Line2D(x1, x2, label=label, color=color, **style))


def arrow(ax: Axes, start: ArrayLike, vector: ArrayLike, text: str = "", color: str = INK) -> None:
    """Draw `vector` with its tail at `start`, and `text` just beyond its head."""
    (tail,), (vector,) = in_the_plane(start), in_the_plane(vector)
    head = tail + vector
    look: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 14, "shrinkA": 0, "shrinkB": 0}
    ax.add_artist(FancyArrowPatch(tuple(tail), tuple(head), color=color, lw=1.5, zorder=4, **look))
    beyond = 10 * vector / (np.linalg.norm(vector) or 1)
    centred: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
    ax.annotate(text, tuple(head), tuple(beyond), color=color, zorder=5, **centred)


def signpost(
    ax: Axes, start: ArrayLike, point: ArrayLike, text: str = "", color: str = INK
) -> None:
    """If `point` is out of view, draw an arrow near the edge, on the way to it from `start`."""
    (start,), (point,) = in_the_plane(start), in_the_plane(point)
    low, high = np.sort(np.column_stack([ax.get_xlim(), ax.get_ylim()]), axis=0)
    if np.all((low <= point) & (point <= high)):
        return
    here, there = (np.array([start, point]) - low) / (high - low)  # as shares of the view
    way = (there - here) / (np.linalg.norm(there - here) or 1)
    to_edge = min(((way > 0) - here)[way != 0] / way[way != 0], default=0)
    head = np.clip(here + (to_edge - 0.1) * way, 0.07, 0.93)  # leaves room for the text
    vector = 0.1 * way * (high - low)
    arrow(ax, low + head * (high - low) - vector, vector, text, color)


def norm_ball(
    ax: Axes, p: float, radius: float = 1, label: str = "", color: str = POSITIVE, **style: Any
) -> None:
    """Outline the points whose p-norm is `radius`."""
    angles = np.radians(np.arange(361))  # whole degrees, so that every corner is hit
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    x1, x2 = radius * directions.T / norm(directions, p)
    ax.plot(x1, x2, label=label, color=color, **style)


def _level_line(ax: Axes, plane: Hyperplane | Model, level: float) -> np.ndarray:
    """Two points with f(x) = level, so far apart that the line between them crosses the view."""
    plane = as_plane(plane)
    if len(plane.w) != 2:
        raise ValueError(f"A plot needs a hyperplane in two dimensions, not {len(plane.w)}.")
    corners = np.column_stack([ax.get_xlim(), ax.get_ylim()])
    centre = corners.mean(axis=0)
    nearest = centre + (level - plane(centre)) * plane.w * plane.margin**2
    reach = np.linalg.norm(corners[1] - corners[0]) + np.linalg.norm(nearest - centre)
    along = reach * np.array([-plane.w[1], plane.w[0]]) * plane.margin
    return np.array([nearest - along, nearest + along])


def _joined(pairs: ArrayLike) -> np.ndarray:
    """Segments as one path, which draws much faster than many. NaN lifts the pen."""
    pairs = np.asarray(pairs)
    return np.concatenate([pairs, np.full((len(pairs), 1, 2), np.nan)], axis=1).reshape(-1, 2)
