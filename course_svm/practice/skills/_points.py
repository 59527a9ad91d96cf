"""Labelled points, which many skills need: drawn at random, tabulated and pictured."""

from fractions import Fraction
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from course_svm import plots
from course_svm.geometry import Hyperplane
from course_svm.locale import phrase
from course_svm.practice.writing import Table

SIGNS = (-1, 1)
WHOLE_LENGTHS = [(3, 4, 5), (4, 3, 5), (6, 8, 10), (8, 6, 10), (5, 12, 13), (12, 5, 13)]


class Trained(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    alpha: np.ndarray
    w: np.ndarray
    b: Fraction
    C: Fraction


def scatter(rng: Random, n: int, low: int, high: int) -> np.ndarray:
    """n different points with whole coordinates from low to high."""
    return np.array(rng.sample(list(product(range(low, high + 1), repeat=2)), n))


def numbers_of(chosen: np.ndarray) -> set[int]:
    """The chosen points, numbered from 1 as on paper."""
    return {int(i) + 1 for i in np.flatnonzero(chosen)}


def table(X: np.ndarray, y: np.ndarray, alpha: Any = None) -> Table:
    rows = Table({phrase("point $i$"): range(1, len(y) + 1), "$x_i$": X, "$y_i$": y})
    return rows if alpha is None else Table({**rows, r"$\alpha_i$": alpha})


def draw_points(ax: Axes, X: np.ndarray, y: np.ndarray, *also_in_view: Any) -> None:
    plots.frame(ax, [*X, *also_in_view], pad=0.25)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(True, alpha=0.4)
    ax.set_axisbelow(True)
    plots.points(ax, X, y)
    plots.names(ax, X, range(1, len(y) + 1))


def draw_band(ax: Axes, w: np.ndarray, b: Fraction) -> None:
    plots.hyperplane(ax, plane := Hyperplane(w.astype(float), float(b)))
    plots.margins(ax, plane)


def soft_margin(rng: Random) -> Trained:
    """An optimum with two free support vectors, two bounded ones and one other point.

    It is built backwards. We choose the line and the points, and the KKT conditions then leave
    three linear equations for the two free multipliers and C.
    """
    grid = np.array(list(product(range(-3, 5), repeat=2)))
    while True:
        twice_w, twice_b = np.array(rng.choices([-2, -1, 1, 2], k=2)), rng.randint(-4, 4)
        y = np.array([1, -1, rng.choice(SIGNS), rng.choice(SIGNS), rng.choice(SIGNS)])
        twice = np.outer(y, grid @ twice_w + twice_b)  # twice the margin, for each label and place
        fits = [*(twice[:2] == 2), *(abs(twice[2:4] + 0.5) < 2), abs(twice[4] - 4.5) < 2]
        if not all(row.any() for row in fits):
            continue
        X = np.array([rng.choice(grid[row]) for row in fits])
        terms = y[:, None] * np.column_stack([X, np.ones(5, dtype=int)])
        p, q, r, goal = terms[0], terms[1], terms[2] + terms[3], [*twice_w, 0]
        volumes = [int(np.cross(u, v) @ goal) for u, v in [(q, r), (r, p), (p, q)]]  # Cramer's rule
        if (whole := int(np.cross(p, q) @ r)) == 0 or len(np.unique(X, axis=0)) < 5:
            continue
        first, second, C = (Fraction(volume, 2 * whole) for volume in volumes)
        if 0 < first < C and 0 < second < C and all(8 % v.denominator == 0 for v in (first, C)):
            alpha, order = np.array([first, second, C, C, 0]), rng.sample(range(5), 5)
            w, b = twice_w * Fraction(1, 2), Fraction(twice_b, 2)
            return Trained(X[order], y[order], alpha[order], w, b, C)
