"""The one problem that the fast methods solve:

    maximise  target.beta - beta'K beta/2    subject to  low <= beta <= high  and  sum beta = total.

A classifier's dual has this form in beta_i = y_i alpha_i, and so have those of regression and of
one class. Its gradient is the *residual* target - K beta. At the optimum no point that can rise has
a larger residual than a point that can fall, and every free point's residual is b.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from course_svm._numerics.arrays import Array, dense_if_cheap, require_finite
from course_svm._numerics.tiles import LazyGram, Tiles

EPS = float(np.finfo(float).eps)
_LAZY_GRAM_ABOVE = 300  # points; a smaller matrix costs less than keeping track of its rows
_DENSITY_SAMPLE = 64
_ON_THE_WALL = 1e-13  # of a multiplier's range


@dataclass(frozen=True, eq=False)
class Dual:
    """If there is an `origin`, X holds explicit features measured from it, and K = X X'."""

    kernel: Any
    X: Array
    target: Array
    low: Array
    high: Array
    total: float = 0
    origin: Array | None = None

    @property
    def unit(self) -> float:
        """The size of a typical residual."""
        return float(np.ptp(self.target)) / 2 or 1.0

    @cached_property
    def gram(self) -> Array | LazyGram:
        if len(self.target) <= _LAZY_GRAM_ABOVE:
            X = self.X if self.kernel._formula is None else dense_if_cheap(self.X)
            return require_finite(self.kernel.matrix(X, X))
        return LazyGram(Tiles.of(self.kernel, self.X, self.X))


class DualState(NamedTuple):
    """Where a solver stands, with one entry for each point. Solvers change the arrays in place.

    A batch of problems has a row for each.
    """

    residual: Array
    beta: Array
    low: Array
    high: Array

    @property
    def free(self) -> Array:
        return (self.low < self.beta) & (self.beta < self.high)

    @property
    def violation(self) -> Array:
        """By how much the worst pair of points breaks the conditions for an optimum."""
        rising, falling = movable(*self)
        return rising.max(axis=-1) - falling.min(axis=-1)

    @property
    def b(self) -> Array:
        """For each problem of a batch: the free points' residual, or the middle of b's interval."""
        free = self.free
        count = free.sum(axis=1)
        b = np.vecdot(self.residual, free) / np.maximum(count, 1)
        rising, falling = movable(*self.part(count == 0))
        b[count == 0] = (rising.max(axis=1) + falling.min(axis=1)) / 2
        return b

    def part(self, rows: Array | slice) -> "DualState":
        return DualState(*(values[rows] for values in self))


def start(tiles: Tiles, target: Array, low: Array, high: Array, total: float) -> DualState:
    """A feasible state: beta = 0, or else the total on the points that have fewest neighbours."""
    beta = np.zeros(len(target))
    if total == 0:
        return DualState(target.astype(float), beta, low, high)
    sample = evenly_spaced(_DENSITY_SAMPLE, len(target))
    order = np.argsort(tiles.combine(sample, np.ones(len(sample))))
    taken_before = np.cumsum(high[order]) - high[order]
    beta[order] = np.clip(total - taken_before, 0, high[order])
    used = np.flatnonzero(beta)
    return DualState(target - tiles.combine(used, beta[used]), beta, low, high)


def evenly_spaced(count: int, n: int) -> Array:
    """At most `count` of the numbers below n."""
    return np.arange(0, n, int(np.ceil(n / count)))


def movable(residual: Array, beta: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The residuals of the points that can rise, and of those that can fall."""
    return np.where(beta < high, residual, -np.inf), np.where(beta > low, residual, np.inf)


def between(low: Array, high: Array, below: Array, above: Array) -> Array:
    """beta from its room below and above. The further wall would swallow its digits."""
    nearer_low = below < above
    return np.where(nearer_low, low, high) + np.where(nearer_low, below, -above)


def rounded(beta: Array, low: Array, high: Array, closeness: float = _ON_THE_WALL) -> Array:
    """Put on its wall each entry that is within `closeness` of it, relative to its range.

    One that round-off has left beside its wall would count as free, and so decide b.
    """
    near = closeness * np.minimum(high - low, np.abs(beta).max(axis=-1, keepdims=True))
    return np.where(beta - low <= near, low, np.where(high - beta <= near, high, beta))


def rebalanced(beta: Array, low: Array, high: Array, total: float) -> Array:
    """Make beta sum to `total` within its box, moving free entries before those on a wall."""
    excess = beta.sum() - total
    if abs(excess) <= 4 * EPS * np.abs(beta).sum():
        return beta
    wall = low if excess > 0 else high
    room = np.minimum(np.abs(wall - beta), abs(excess))
    order = np.lexsort((-room, (beta == low) | (beta == high)))
    used_before = np.empty_like(room)
    used_before[order] = np.cumsum(room[order]) - room[order]
    move = np.clip(abs(excess) - used_before, 0, room)
    return np.where(move >= np.abs(wall - beta), wall, beta - np.sign(excess) * move)


class Unbounded(ArithmeticError):
    """The dual rises for ever, or further than floating point can follow."""
