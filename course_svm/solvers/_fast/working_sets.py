"""SMO's idea on a larger scale: optimise many multipliers at a time, while the rest stand still.

A *working set* holds the free points and the worst violators among the others. Its kernel matrix is
small, so steps inside it are cheap. Only when it is nearly solved do we pay for the long kernel
rows that update every other residual, all in one matrix product. If the rows of the free points do
not fit in the cache, the points that rest firmly on a wall are set aside for a while (*shrinking*),
which shortens the rows.

Working sets and shrinking are those of Joachims (1999). Keeping a part of the last set follows
ThunderSVM (Wen and others, 2018).
"""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.tiles import Tiles
from course_svm.solvers._fast.dual import DualState, movable
from course_svm.solvers._fast.progress import Progress
from course_svm.solvers._fast.row_cache import RowCache
from course_svm.solvers._fast.subproblem import Subproblem

_ROUGHNESS = 0.05  # a working set is left once its violation is this share of the worst
_SAFELY_WITHIN = 0.9  # of tol, so that round-off in the update does not undo the last set
_SHRINK_BELOW = 0.5  # of the points; shrinking copies their data, so it must be worth that
_SMALL_SET = 500  # points; the cost of pivoting grows with the cube of this
_SETS_SHARE = 0.15  # of the cache, for a set's own matrix; the long rows need the rest
_FEW_FEATURES = 16  # with these, a kernel value is computed about as fast as it is fetched
_FEW_NEWCOMERS, _MANY_NEWCOMERS = 128, 1500  # points that join a set
_NEWCOMERS_SHARE = 0.15  # of the points, between those two
# Up to this many points and numbers the data stay in a core's own cache, and need no sets.
_FEW_POINTS, _FEW_NUMBERS = 4000, 125_000
_EASY = 3  # steps for each point; a problem that needs more is faster in sets


@dataclass
class WorkingSets:
    tol: float
    cache_entries: int
    shrinking: bool
    progress: Progress
    pivots: bool = False  # without a compiler, or once SMO has crawled. The sets are then small.

    def optimise(self, state: DualState, tiles: Tiles, points: Array) -> None:
        """Bring the state within `tol` of the KKT conditions.

        Entry k of the state belongs to row points[k] of the tiles. Entries may share a row, as the
        two edges of a regression's tube do, and then share the work of computing it.
        """
        n, d, self.pivots = len(points), tiles.left.shape[1], not tiles.compiled
        is_small = n <= _FEW_POINTS and n * d <= _FEW_NUMBERS and n**2 <= self.cache_entries
        if is_small and tiles.rows_on_demand:
            whole = Subproblem(state, RowCache(tiles, self._memory), points, True, self.progress)
            whole.smo(_SAFELY_WITHIN * self.tol, _EASY * n)
        self._optimise(state, RowCache(tiles, self._memory), points)

    def _optimise(self, state: DualState, cache: RowCache, points: Array) -> None:
        tiles, kept = cache.tiles, np.flatnonzero(state.free)
        # Long rows are stored before the set is solved, if they are worth that and enough will fit.
        is_cramped = len(cache.rows) < min(len(cache.slots), _MANY_NEWCOMERS)
        on_demand = not tiles.is_dear and (tiles.left.shape[1] <= _FEW_FEATURES or is_cramped)
        while True:
            rising, falling = movable(*state)
            top, bottom = rising.max(), falling.min()
            if top - bottom <= self.tol or not self.progress.report(0, top - bottom):
                return
            if self.shrinking and cache.has_overflowed:
                active = np.flatnonzero((rising > bottom) | (falling < top))
                if len(active) < _SHRINK_BELOW * len(points):
                    self._optimise_only(active, state, cache, points)
                    cache, kept = RowCache(tiles, self._memory), np.flatnonzero(state.free)
                    continue

            chosen = self._next_set(rising, falling, kept, on_demand)
            in_order = np.sort(chosen)  # memory is read fastest from front to back
            some, rows = state.part(in_order), points[in_order]
            subproblem = Subproblem(some, cache, rows, on_demand, self.progress)
            roughly = max(_SAFELY_WITHIN * self.tol, _ROUGHNESS * (top - bottom))
            if not (tiles.compiled and subproblem.smo(roughly)):
                self.pivots = True
                if len(rows) <= _SMALL_SET:
                    subproblem.pivot(roughly)

            change = some.beta - state.beta[in_order]
            if not change.any():  # round-off allows no better
                self.progress.max_steps = 0
                return
            state.beta[in_order] = some.beta
            kept = chosen[state.part(chosen).free]
            if on_demand:
                cache.store(points[kept])
            change = np.bincount(rows, change)
            moved = np.flatnonzero(change)
            state.residual[:] -= cache.combine(moved, change[moved])[points]

    def _next_set(self, rising: Array, falling: Array, kept: Array, on_demand: bool) -> Array:
        """The free points of the last set, or the newest of them, and then the worst violators.

        Without the overlap, two sets would undo each other's work in turn.
        """
        room = 0 if self.pivots else _SETS_SHARE * self.cache_entries
        largest = max(_SMALL_SET, isqrt(int(room)))
        kept = kept[-2 * largest // 3 :]
        # A newcomer that never moves wastes a long row, so only violators come, and few at a time.
        # On demand it wastes nothing, and then the work of a round is shared among many.
        plenty = min(int(_NEWCOMERS_SHARE * len(rising)), _MANY_NEWCOMERS) if on_demand else 0
        wanted = largest if self.pivots else max(plenty, _FEW_NEWCOMERS, len(kept) // 2)
        newcomers = min(wanted, largest - len(kept))
        each, picked = min(newcomers // 2, len(rising)), np.zeros(len(rising), dtype=bool)
        for side in (rising.copy(), -falling):
            b = -np.inf if on_demand or not kept.size else np.median(side[kept])
            side[kept] = -np.inf
            worst = np.argpartition(side, -each)[-each:]
            picked[worst[side[worst] > b]] = True
        return np.concatenate([kept, np.flatnonzero(picked)])

    def _optimise_only(
        self, active: Array, state: DualState, cache: RowCache, points: Array
    ) -> None:
        """Solve for the active entries alone, then bring the others' residuals up to date."""
        some = state.part(active)
        inner, renumbered = np.unique(points[active], return_inverse=True)
        self._optimise(some, cache.narrowed(inner), renumbered)

        change = np.bincount(points[active], some.beta - state.beta[active])
        update = np.empty(cache.tiles.left.shape[0])
        update[points[active]] = state.residual[active] - some.residual
        moved, outer = np.flatnonzero(change), np.delete(np.arange(len(update)), inner)
        if outer.size:
            update[outer] = cache.tiles.part(slice(None), outer).combine(moved, change[moved])
        state.residual[:] -= update[points]
        state.residual[active], state.beta[active] = some.residual, some.beta

    @cached_property
    def _memory(self) -> Array:
        """One block for the cache at every depth of shrinking. Pages cost nothing until used."""
        return np.empty(self.cache_entries)
