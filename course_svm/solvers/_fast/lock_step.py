"""A batch of small duals without a compiler: each numpy call serves all of them.

SMO is quick to find the free points and slow to settle their values, which one step of Newton's
method does exactly. So the two take turns, and get about the same time. A Newton step on m free
points is counted as m steps of SMO, because it fetches m kernel rows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm.solvers._fast.dual import DualState, between

_STEPS_BETWEEN_LOOKS = 10
_NEAR = 0.03  # the violation at which SMO has usually found the free points
_CRAWLING = 3  # steps for each free point
_WORTH_A_CALL = 0.5  # of the unfinished problems; fewer wait for the next look
_LEAST_CURVATURE = 1e-12  # LIBSVM's tau: equal points and invalid kernels have none
_RIDGE = 1e-13  # of the largest kernel value
_ENTRIES_AT_ONCE = 65_536  # 512 kB, which fits in a core's own cache


class _Batch(NamedTuple):
    """A row for each problem, and in it an entry for each point."""

    points: Array  # which row of the Gram matrix
    half_diagonal: Array
    residual: Array
    room_up: Array  # how far beta may rise
    room_down: Array
    # Infinity where there is no room, or else 0. That hides a point faster than np.where does.
    no_up: Array
    no_down: Array

    @property
    def violation(self) -> Array:
        return (self.residual - self.no_up).max(axis=1) - (self.residual + self.no_down).min(axis=1)

    def part(self, problems: Array) -> "_Batch":
        return _Batch(*(values.take(problems, axis=0) for values in self))


def optimise(
    K: Array, rows: Array, state: DualState, tol: float, step_limit: Callable[[int], int]
) -> Array:
    """Return the SMO steps of each problem. Their limit depends on how many problems are left."""
    rooms = np.array([state.high - state.beta, state.beta - state.low])
    batch = _Batch(rows, K.diagonal().take(rows) / 2, state.residual, *rooms, *_barred(rooms))
    live, steps, taken, credit = np.arange(len(rows)), np.zeros(len(rows), int), 0, 0
    while live.size:
        count = max(0, min(max(_STEPS_BETWEEN_LOOKS, taken // 4), step_limit(live.size) - taken))
        _smo(K, batch, count)
        taken += count
        credit += count * live.size

        violation = batch.violation
        free = np.count_nonzero((batch.room_up > 0) & (batch.room_down > 0), axis=1)
        is_slow = (violation < _NEAR) | (taken > _CRAWLING * free)
        due = np.flatnonzero(is_slow & (violation > tol) & (free > 1))
        while due.size > _WORTH_A_CALL * np.sum(violation > tol) and credit > free[due].sum():
            credit -= free[due].sum()
            groups = _alike(due, free, rows.shape[1])
            due = np.concatenate([group[_newton_step(K, batch, group)] for group in groups])
            violation = batch.violation

        if (finished := (violation <= tol) | (count == 0)).any():
            done = live[finished]
            steps[done], state.residual[done] = taken, batch.residual[finished]
            rooms[:, done] = batch.room_up[finished], batch.room_down[finished]
            live, batch = live[~finished], batch.part(np.flatnonzero(~finished))
    state.beta[:] = between(state.low, state.high, below=rooms[1], above=rooms[0])
    return steps


def _barred(room: Array) -> Array:
    return np.array([np.inf, 0]).take(room > 0)


def _smo(K: Array, batch: _Batch, count: int) -> None:
    """The step of `solvers.smo`, for every problem at once. i and j index the flattened arrays."""
    points, half_diagonal, residual, room_up, room_down, no_up, no_down = batch
    first = np.arange(0, points.size, points.shape[1])
    slope, half_eta, row_i = np.empty((3, *points.shape))
    places = np.empty_like(points)

    def kernel_rows(i: Array, out: Array) -> Array:
        np.add(points, (points.take(i) * len(K))[:, None], out=places)
        return K.take(places, out=out, mode="wrap")  # the default mode would make a copy first

    def move(k: Array, t: Array, ahead: Array, behind: Array, stuck: Array, freed: Array) -> None:
        left = ahead.take(k) - t
        ahead.put(k, left)
        stuck.put(k[left == 0], np.inf)
        behind.put(k, behind.take(k) + t)
        freed.put(k[t > 0], 0)

    for _ in range(count):
        rising = np.subtract(residual, no_up, out=slope)
        i = first + rising.argmax(axis=1)
        np.subtract(rising.take(i)[:, None], residual, out=slope)
        slope -= no_down
        np.subtract(half_diagonal, kernel_rows(i, out=row_i), out=half_eta)
        half_eta += half_diagonal.take(i)[:, None]
        np.maximum(slope, 0, out=slope)
        np.maximum(half_eta, _LEAST_CURVATURE, out=half_eta)
        twice_t_best = np.divide(slope, half_eta, out=half_eta)
        slope *= twice_t_best
        j = first + slope.argmax(axis=1)

        t = np.minimum(twice_t_best.take(j) / 2, np.minimum(room_up.take(i), room_down.take(j)))
        move(i, t, room_up, room_down, no_up, no_down)
        move(j, t, room_down, room_up, no_down, no_up)
        row_i -= kernel_rows(j, out=slope)
        row_i *= t[:, None]
        residual -= row_i


def _alike(problems: Array, free: Array, size: int) -> list[Array]:
    """Groups with about as many free points, and few enough to stay in the processor's cache."""
    groups = min(free[problems].sum() * size // _ENTRIES_AT_ONCE + 1, len(problems))
    return np.array_split(problems[np.argsort(free[problems], kind="stable")], groups)


def _newton_step(K: Array, batch: _Batch, problems: Array) -> Array:
    """Move the free points of these problems towards equal residuals. Say which met a wall."""
    is_free = (batch.room_up[problems] > 0) & (batch.room_down[problems] > 0)
    size = max(1, is_free.sum(axis=1).max())
    # Every problem gets `size` unknowns. Those that are not free have the equation "step = 0".
    order = np.argsort(~is_free, axis=1, kind="stable")[:, :size]
    picked = problems[:, None] * is_free.shape[1] + order
    points, _, residual, room_up, room_down, _, _ = (values.take(picked) for values in batch)
    is_free, starts = (room_up > 0) & (room_down > 0), points[:, :, None] * len(K)

    # K step + b = residual in the free rows, and sum step = 0. K is measured in its largest value,
    # or with large features the ones of that last equation would be lost beside it.
    unit = np.abs(K.diagonal()).max() or 1
    system = np.empty((len(problems), size + 1, size + 1))
    system[:, :size, :size] = K.take(starts + points[:, None]) * (is_free / unit)[:, :, None]
    system[:, range(size), range(size)] += np.where(is_free, _RIDGE, 1)
    system[:, size, :size] = system[:, :size, size] = is_free
    system[:, size, size] = ~is_free[:, 0]
    sides = np.zeros((len(problems), size + 1, 1))
    sides[:, :size, 0] = residual * is_free
    step = np.linalg.solve(system, sides)[:, :size, 0] * is_free / unit

    ahead = np.where(step > 0, room_up, -room_down)
    room = np.divide(ahead, step, out=np.full(step.shape, np.inf), where=step != 0)
    uphill = np.vecdot(step, residual - residual[:, :1]) > 0  # an invalid kernel can point down
    length = (np.minimum(1, room.min(axis=1)) * uphill)[:, None]
    step = np.where(room <= length, ahead, length * step)
    for rooms, barred, left in [
        (batch.room_up, batch.no_up, room_up - step),
        (batch.room_down, batch.no_down, room_down + step),
    ]:
        rooms.put(picked, np.maximum(left, 0))
        barred.put(picked, _barred(left))
    free_rows = K.take(starts + batch.points[problems, None])
    batch.residual[problems] -= (step[:, None] @ free_rows)[:, 0]
    return uphill & (length[:, 0] < 1)
