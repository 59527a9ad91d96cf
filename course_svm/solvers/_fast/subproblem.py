"""Optimise the multipliers of a working set while all the others stand still."""

from dataclasses import dataclass

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.formulas import NO_LINK
from course_svm.solvers._fast import block_pivoting
from course_svm.solvers._fast.active_set import settle
from course_svm.solvers._fast.dual import DualState, rebalanced
from course_svm.solvers._fast.newton import GramResidual
from course_svm.solvers._fast.progress import Progress
from course_svm.solvers._fast.row_cache import RowCache

_CRAWLING = 100  # steps for each point
_LONGEST_RUN = 50_000  # steps, which Ctrl-C cannot cut short


@dataclass
class Subproblem:
    """Entry k of the state belongs to the cache's row rows[k]."""

    state: DualState
    cache: RowCache
    rows: Array
    on_demand: bool  # whether to work out kernel values as they are needed, or store the rows first
    progress: Progress

    def __post_init__(self) -> None:
        self._room = self.cache.room(len(self.rows))
        if not self.on_demand:
            self.cache.store(self.rows)

    def smo(self, tol: float, max_steps: float = np.inf) -> bool:
        """Run the compiled SMO, and say whether it reached `tol` without crawling."""
        from course_svm._numerics.compiled import smo_each

        n, as_batch = len(self.rows), (values[None] for values in (self.rows, *self.state))
        limit = int(min(max_steps, _CRAWLING * n, _LONGEST_RUN, self.progress.remaining))
        steps = smo_each(self._room, *self._source(), *as_batch, float(tol), limit).item()
        self.progress.steps += steps
        return steps < limit

    def _source(self) -> tuple[Array, Array, Array, Array, int, Array]:
        """Where the compiled SMO finds its kernel values, as `smo_each` describes it."""
        cache, tiles, rows = self.cache, self.cache.tiles, self.rows
        n, ready = len(cache.slots), np.full(len(rows), -1)
        if self.on_demand:
            return ready, tiles.left, np.arange(n), tiles.right, tiles.link, tiles.diagonal()
        diagonal = np.empty(n)
        stored, missing = cache.slots[rows] >= 0, np.flatnonzero(cache.slots[rows] < 0)
        diagonal[rows[stored]] = cache.rows[cache.slots[rows[stored]], rows[stored]]
        ready[missing] = first = np.arange(len(missing))
        if missing.size:  # the cache had no room for them
            tiles.part(rows, rows).write(missing, self._room, first)
            diagonal[rows[missing]] = self._room[first, missing]
        return ready, cache.rows, cache.slots, np.empty((n, 0)), NO_LINK, diagonal

    def pivot(self, tol: float) -> None:
        """Without a compiler, or where SMO crawls: the methods whose cost does not grow with C."""
        residual, beta, low, high = self.state
        K, total, progress = self.cache.block(self.rows), beta.sum(), self.progress
        start, rounds = block_pivoting.guess(
            K, residual + K @ beta, low, high, total, progress.remaining
        )
        start = rebalanced(start, low, high, total)
        jump = start - beta
        if jump @ (residual - K @ jump / 2) > 0:  # the dual would rise
            beta[:], residual[:] = start, residual - K @ jump
        running = GramResidual(K, residual)
        beta[:], moves = settle(running, beta, low, high, tol, progress.remaining - rounds)
        residual[:] = running.values
        progress.steps += rounds + moves
