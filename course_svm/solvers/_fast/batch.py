"""SMO on many small duals at once, which share one set of points.

Forty classes make 780 pairs, and each is solved in less time than Python needs to set it up. So
the state has a row for each problem, and `rows` says which point each entry stands for; entries
with low = high = 0 fill up the shorter problems. Compiled code takes a few problems at a time, on
each thread. Without it, they move in `lock_step`.

SMO crawls when C is large. So it gets only about as many steps as another method would cost, and
the caller gives that method the problems that are left.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.formulas import NO_LINK
from course_svm._numerics.threads import run_all
from course_svm._numerics.tiles import CLASSROOM_SIZE, Tiles
from course_svm.solvers._fast import lock_step
from course_svm.solvers._fast.dual import DualState

# What the other methods cost, in steps of SMO: for each problem, and for each of its points. A
# step in numpy takes some fifty microseconds, whether it serves one problem or many.
_IN_COMPILED_STEPS, _IN_NUMPY_STEPS = (2000, 15), (50, 2)
_INTERIOR_POINT_STEPS = 1000  # its cost grows with the points as a step's does
_LEAST_ROWS = 3  # a step needs two, and room for the next
_ENTRIES_AT_ONCE = 5000  # for one thread; Ctrl-C is heard between such pieces


@dataclass
class DualBatch:
    tiles: Tiles
    cache_entries: float
    max_steps: float
    patience: int  # SMO may cost this many times as much as the other methods

    def can_take(self, size: int) -> bool:
        """Whether there is memory for problems of this size."""
        return self._rows_on_demand(size) or self.tiles.left.shape[0] ** 2 <= self.cache_entries

    def optimise(self, rows: Array, state: DualState, tol: float, features: int | None) -> Array:
        """Return each problem's steps. `features` are given if an interior point comes next."""
        size, tiles = rows.shape[1], self.tiles
        points = size if features is None else min(size, self._worth_trying(state, features))

        def step_limit(problems: int) -> int:
            per_problem, per_point = _IN_COMPILED_STEPS if tiles.compiled else _IN_NUMPY_STEPS
            cost = per_problem * problems + per_point * points
            return int(min(self.patience * cost, self.max_steps))

        if not tiles.compiled:
            return lock_step.optimise(self._gram, rows, state, tol, step_limit)
        from course_svm._numerics.compiled import smo_each

        places = np.arange(len(self.diagonal))
        if self._rows_on_demand(size):
            source = (tiles.left, places, tiles.right, tiles.link, self.diagonal)
        else:
            source = (self._gram, places, np.empty((len(places), 0)), NO_LINK, self.diagonal)
        most_rows = min(points, self.cache_entries // size)
        steps = np.empty(len(rows), int)

        def solve_some(some: slice) -> None:
            room = np.empty((max(_LEAST_ROWS, int(most_rows)), size))
            problems = (rows[some], *state.part(some))
            steps[some] = smo_each(room, np.full(size, -1), *source, *problems, tol, step_limit(1))

        at_once = _ENTRIES_AT_ONCE // size + 1
        pieces = [slice(first, first + at_once) for first in range(0, len(rows), at_once)]
        run_all(solve_some, pieces, parallel=True)
        return steps

    @cached_property
    def diagonal(self) -> Array:
        return self._gram.diagonal().copy() if self.tiles.link == NO_LINK else self.tiles.diagonal()

    @cached_property
    def _gram(self) -> Array:
        return np.ascontiguousarray(self.tiles.square())

    def _worth_trying(self, state: DualState, features: int) -> int:
        """How many points SMO may move before an interior point would have been faster.

        A step changes a multiplier by about 1 / k(x, x), so C k(x, x) steps take it to its wall.
        Classes that lie apart need no walls, and only a few points for each feature.
        """
        steps_to_wall = 1 + (state.high - state.low).max() * (self.diagonal.mean() or 1)
        return int(3 * (features + 5) + _INTERIOR_POINT_STEPS / steps_to_wall)

    def _rows_on_demand(self, size: int) -> bool:
        """Dear rows are best computed all at once, unless the problem is too large to need most."""
        has_link = self.tiles.compiled and self.tiles.link != NO_LINK
        return self.tiles.rows_on_demand or (has_link and size > CLASSROOM_SIZE)
