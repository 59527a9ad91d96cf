"""A kernel matrix that is too large to hold, computed one small tile at a time.

A tile is a matrix product, which BLAS does many times faster than one inner product after another,
and it is used up while it is still in the processor's cache.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from course_svm._numerics.arrays import Array, dense_if_cheap, is_sparse, require_finite, rows_of
from course_svm._numerics.formulas import EXP, IDENTITY, NO_LINK, apply_link
from course_svm._numerics.threads import run_all

CLASSROOM_SIZE = 1000  # up to this many training points, nothing waits for a compiler
HAS_NUMBA = find_spec("numba") is not None
_TILE_ROWS = 256
_BAND_ROWS = 64  # of a symmetric matrix; the square on the diagonal is computed in full
_TILE_ENTRIES = 65_536  # 512 kB, which fits in a core's own cache
_SPARSE_TILE_ENTRIES = 2**21  # each sparse product has a large fixed cost
_MAX_CHEAP_FEATURES = 150
_ENTRIES_PER_CALL = 10_000  # numpy's overhead for a few rows would pay for this many entries


class Tiles(NamedTuple):
    """K[i, j] = link(left[i].right[j]), or k(left[i], right[j]) if there is no link."""

    kernel: Any
    left: Array
    right: Array
    link: int
    compiled: bool

    @classmethod
    def of(cls, kernel: Any, X: Array, Z: Array, compiled: bool = False) -> "Tiles":
        if (formula := kernel._formula) is not None:
            A = dense_if_cheap(X)
            B = A if Z is X else dense_if_cheap(Z)
            if not (is_sparse(A) or is_sparse(B)):
                X, Z = A, B
                if factors := formula.factors(X, Z):
                    left, right = factors
                    return cls(kernel, left, right, formula.link, compiled)
        return cls(kernel, X, Z, NO_LINK, compiled)

    @property
    def is_dear(self) -> bool:
        """Whether an entry takes much longer to compute than to fetch from memory."""
        return self.link == NO_LINK or self.left.shape[1] > _MAX_CHEAP_FEATURES

    @property
    def rows_on_demand(self) -> bool:
        """Whether the compiled SMO can make single rows cheaply."""
        return self.compiled and not self.is_dear

    def part(self, rows: Array | slice, columns: Array | slice) -> "Tiles":
        left, right = rows_of(self.left, rows), rows_of(self.right, columns)
        return Tiles(self.kernel, left, right, self.link, self.compiled)

    def whole(self) -> Array:
        if self.link == NO_LINK:
            return require_finite(self.kernel.matrix(self.left, self.right))
        tile = self.left @ self.right.T
        if not self.compiled or self.link == IDENTITY:
            return apply_link(self.link, tile)
        from course_svm._numerics import compiled

        compiled.apply_link(self.link, tile.reshape(-1))
        return tile

    def square(self) -> Array:
        """The whole of a symmetric matrix, with each pair of points worked out once."""
        if self.link == NO_LINK:
            return self.whole()
        n = len(self.left)
        K = np.empty((n, n))

        def fill(band: slice) -> None:
            beyond = slice(band.start, None)
            K[band, beyond] = tile = self.part(band, beyond).whole()
            K[beyond, band] = tile.T

        bands = [slice(first, first + _BAND_ROWS) for first in range(0, n, _BAND_ROWS)]
        run_all(fill, bands, parallel=True)
        return K

    def diagonal(self) -> Array:
        """K[i, i] for each i, of a square matrix with a link."""
        if self.link == EXP:
            return np.ones(len(self.left))
        return apply_link(self.link, np.vecdot(self.left, self.right))

    def for_each_tile(self, rows: Array, use: Callable[[slice, Array], None]) -> None:
        """Call use(columns, K[rows, columns]) on strips that together cover every column."""
        band = self.part(rows, slice(None))
        entries = _SPARSE_TILE_ENTRIES if is_sparse(self.right) else _TILE_ENTRIES
        width = entries // len(rows)
        width += 8 * (width % 16 == 0)  # BLAS is slow on rows that are a power of two apart
        strips = [slice(start, start + width) for start in range(0, self.right.shape[0], width)]
        # A kernel that is not ours may be anyone's code, so it stays on one thread.
        run_all(
            lambda columns: use(columns, band.part(slice(None), columns).whole()),
            strips,
            parallel=self.kernel.proven_valid,
        )

    def write(self, rows: Array, target: Array, places: Array) -> None:
        """target[places] = K[rows]."""

        def fill(some_places: Array, columns: slice, tile: Array) -> None:
            target[some_places, columns] = tile

        def fill_exp(some_places: Array, columns: slice, tile: Array) -> None:
            put_exp_rows(tile, target, some_places, columns.start)

        tiles, use = self, fill
        if self.compiled and self.link == EXP:
            from course_svm._numerics.compiled import put_exp_rows

            tiles, use = self._replace(link=IDENTITY), fill_exp
        for first in range(0, len(rows), _TILE_ROWS):
            some = slice(first, first + _TILE_ROWS)
            tiles.for_each_tile(rows[some], partial(use, places[some]))

    def combine(self, rows: Array, weights: Array) -> Array:
        """weights @ K[rows], for a vector of weights or a matrix with one in each row."""
        total = np.zeros((*weights.shape[:-1], self.right.shape[0]))

        def add(some_weights: Array, columns: slice, tile: Array) -> None:
            total[..., columns] += some_weights @ tile

        def add_exp(some_weights: Array, columns: slice, tile: Array) -> None:
            add_exp_rows(tile, some_weights, total[columns])

        tiles, use = self, add
        if self.compiled and self.link == EXP and weights.ndim == 1:  # saves a pass over each tile
            from course_svm._numerics.compiled import add_exp_rows

            tiles, use = self._replace(link=IDENTITY), add_exp
        for first in range(0, len(rows), _TILE_ROWS):
            some = slice(first, first + _TILE_ROWS)
            tiles.for_each_tile(rows[some], partial(use, weights[..., some]))
        return total


class LazyGram:
    """A square kernel matrix that computes each row when it is first needed, and keeps it.

    It stands in for the array in `K[rows]`, `K @ beta` and `K.diagonal()`.
    """

    def __init__(self, tiles: Tiles) -> None:
        n = tiles.left.shape[0]
        self._tiles, self._calls = tiles, 0
        if tiles.is_dear:  # one large product costs much less than many small ones
            self._stored, self._slot_of, self._owners = tiles.whole(), np.arange(n), np.arange(n)
            self._diagonal = self._stored.diagonal().copy()
        else:
            self._stored, self._slot_of, self._owners = (
                np.empty((n, n)),
                np.full(n, -1),
                np.arange(0),
            )
            self._diagonal, self._columns = tiles.diagonal(), tiles.right.T.copy()

    def _slots(self, rows: Array) -> Array:
        """Where these rows are in `_stored`."""
        slots = self._slot_of[rows]
        if len(self._owners) == len(self._stored) or slots.min(initial=0) >= 0:
            return slots
        self._compute(np.bincount(rows[slots < 0]).nonzero()[0])
        return self._slot_of[rows]

    def diagonal(self) -> Array:
        return self._diagonal

    def __getitem__(self, rows: Array) -> Array:
        return self._stored.take(self._slots(rows), axis=0)

    def __matmul__(self, beta: Array) -> Array:
        self._slots(beta.nonzero()[0])
        return beta[self._owners] @ self._stored[: len(self._owners)]

    def _compute(self, rows: Array) -> None:
        self._calls += 1
        missing = len(self._stored) * (len(self._stored) - len(self._owners))
        if self._calls * _ENTRIES_PER_CALL > missing:  # the rest costs less than the calls so far
            rows = np.flatnonzero(self._slot_of < 0)
        start, end = len(self._owners), len(self._owners) + len(rows)
        left = self._tiles.left.take(rows, axis=0)
        apply_link(self._tiles.link, np.matmul(left, self._columns, out=self._stored[start:end]))
        self._slot_of[rows] = np.arange(start, end)
        self._owners = np.concatenate([self._owners, rows])


def expand(kernel: Any, X: Array, beta: Array, Z: Array) -> Array:
    """sum_i beta_i k(x_i, z) for each row z of Z, where X holds the whole training set."""
    used = np.flatnonzero(beta)
    if used.size == 0:
        return np.zeros(Z.shape[0])
    tiles = Tiles.of(kernel, X[used], Z, compiles(len(beta)))
    return tiles.combine(np.arange(len(used)), beta[used])


def compiles(n: int) -> bool:
    """Whether a training set of n points is worth waiting for the compiler."""
    return HAS_NUMBA and n > CLASSROOM_SIZE


def already_compiled() -> bool:
    """Whether earlier work has loaded the compiled loops, so that using them costs nothing."""
    return HAS_NUMBA and "course_svm._numerics.compiled" in sys.modules
