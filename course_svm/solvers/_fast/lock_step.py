"""A batch of small duals without a compiler: each numpy call serves all of them.

SMO is quick to find the free points and slow to settle their values, which one step of Newton's
method does exactly. So the two take turns, and get about the same time.
"""

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.tiles import LazyGram
from course_svm.solvers._fast.dual import DualState, between

# Nanoseconds, roughly. Only their ratios matter.
_CALLS_TOGETHER, _CALLS_ALONE, _PER_POINT = 60_000, 15_000, 12

_STEPS_BETWEEN_LOOKS = 8
_NEAR = 0.02  # the violation at which SMO has usually found the free points
_CRAWLING = 2  # steps for each support vector
_WORTH_A_CALL = 0.25  # of the unfinished problems; fewer wait for the next look
_LEAST_CURVATURE = 1e-12  # LIBSVM's tau: equal points and invalid kernels have none
_RIDGE = 1e-13  # of the largest kernel value


def optimise(
    K: LazyGram, rows: Array, state: DualState, tol: float, nanoseconds: float, max_steps: float
) -> Array:
    """Work on each problem for about this long at most, and return the SMO steps of each."""
    steps, taken, credit = np.zeros(len(rows), int), 0, 0.0
    live, some = np.arange(len(rows)), state
    while live.size and nanoseconds > 0 and taken < max_steps:
        count = int(min(max(_STEPS_BETWEEN_LOOKS, taken // 8), max_steps - taken))
        if live.size * _CALLS_ALONE < _CALLS_TOGETHER:
            for k in range(live.size):
                _smo_alone(K, rows[k], some.part(k), count)
        else:
            _smo_together(K, rows, some, count)
        spent = count * (min(_CALLS_TOGETHER, live.size * _CALLS_ALONE) + _PER_POINT * rows.size)
        taken += count
        nanoseconds -= spent / live.size
        credit += spent

        violation, free = some.violation, some.free.sum(axis=1)
        crawling = taken > _CRAWLING * np.count_nonzero(some.beta, axis=1)
        due = np.flatnonzero((violation > tol) & ((violation < _NEAR) | crawling))
        while due.size and credit > (cost := _newton_nanoseconds(free[due], rows.shape[1])):
            credit -= cost
            part = some.part(due)
            blocked = _newton_step(K, rows[due], part)
            some.beta[due], some.residual[due] = part.beta, part.residual
            violation[due] = part.violation
            due = due[blocked]
            if due.size < _WORTH_A_CALL * np.count_nonzero(violation > tol):
                break

        state.beta[live], state.residual[live], steps[live] = some.beta, some.residual, taken
        if not (unfinished := violation > tol).all():
            live, rows, some = live[unfinished], rows[unfinished], some.part(unfinished)
    return steps


def _newton_nanoseconds(free: Array, size: int) -> float:
    """The calls, and for each problem: fetching the rows, filling the system and solving it."""
    most = int(free.max())
    return 150_000 + len(free) * (2000 + 4 * most * size + 10 * most**2 + most**3 / 40)


def _smo_alone(K: LazyGram, rows: Array, state: DualState, count: int) -> None:
    """The step of `solvers.smo`. For a few problems, plain numbers beat very short arrays."""
    residual, beta, low, high = state
    half_diagonal = K.diagonal().take(rows) / 2
    no_up, no_down = _barred(high - beta), _barred(beta - low)
    for _ in range(count):
        i = (residual - no_up).argmax()
        row_i = K.row(rows[i]).take(rows)
        slope = np.maximum(residual[i] - no_up[i] - residual - no_down, 0)
        half_eta = np.maximum(half_diagonal[i] + half_diagonal - row_i, _LEAST_CURVATURE)
        j = (slope * slope / half_eta).argmax()
        if slope[j] == 0:
            return
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        t = min(slope[j] / half_eta[j] / 2, room_i, room_j)
        beta[i], no_up[i] = (beta[i] + t, 0) if t < room_i else (high[i], np.inf)
        beta[j], no_down[j] = (beta[j] - t, 0) if t < room_j else (low[j], np.inf)
        no_down[i] = no_up[j] = 0
        residual -= t * (row_i - K.row(rows[j]).take(rows))


def _barred(room: Array) -> Array:
    """Infinity where there is no room. Subtracting it hides a point faster than np.where does."""
    return np.where(room > 0, 0, np.inf)


def _smo_together(K: LazyGram, rows: Array, state: DualState, count: int) -> None:
    """The same step for every problem. i and j index the flattened arrays."""
    residual, beta, low, high = state
    first = np.arange(0, rows.size, rows.shape[1])
    half_diagonal = K.diagonal().take(rows) / 2
    room_up, room_down = high - beta, beta - low
    no_up, no_down = _barred(room_up), _barred(room_down)

    def kernel_rows(i: Array) -> Array:
        starts = K.slots(rows.take(i)) * len(K.stored)
        return K.stored.take(starts[:, None] + rows)

    def move(k: Array, t: Array, ahead: Array, behind: Array, stuck: Array, freed: Array) -> None:
        left = ahead.take(k) - t
        ahead.put(k, left)
        stuck.put(k[left == 0], np.inf)
        behind.put(k, behind.take(k) + t)
        freed.put(k, 0)

    for _ in range(count):
        rising = residual - no_up
        i = first + rising.argmax(axis=1)
        row_i = kernel_rows(i)
        slope = rising.take(i)[:, None] - residual
        slope -= no_down
        half_eta = half_diagonal - row_i
        half_eta += half_diagonal.take(i)[:, None]
        np.maximum(slope, 0, out=slope)
        np.maximum(half_eta, _LEAST_CURVATURE, out=half_eta)
        twice_t_best = np.divide(slope, half_eta, out=half_eta)
        slope *= twice_t_best
        j = first + slope.argmax(axis=1)

        t = np.minimum(twice_t_best.take(j) / 2, np.minimum(room_up.take(i), room_down.take(j)))
        move(i, t, room_up, room_down, no_up, no_down)
        move(j, t, room_down, room_up, no_down, no_up)
        row_i -= kernel_rows(j)
        row_i *= t[:, None]
        residual -= row_i
    beta[:] = between(low, high, room_down, room_up)


def _newton_step(K: LazyGram, rows: Array, state: DualState) -> Array:
    """Move the free points of every problem towards equal residuals. Say which met a wall."""
    each, is_free = np.arange(len(rows))[:, None], state.free
    size = is_free.sum(axis=1).max()
    if size == 0:
        return np.zeros(len(rows), bool)
    # Every problem gets `size` unknowns. Those that are not free have the equation "step = 0".
    picked = np.argsort(~is_free, axis=1, kind="stable")[:, :size]
    residual, beta, low, high = (values[each, picked] for values in state)
    is_free, points = is_free[each, picked], rows[each, picked]
    starts = K.slots(np.where(is_free, points, points[:, :1])) * len(K.stored)
    free_rows = K.stored.take(starts[:, :, None] + rows[:, None, :])

    # K step + b = residual in the free rows, and sum step = 0. K is measured in its largest value,
    # or with large features the ones of that last equation would be lost beside it.
    unit = np.abs(K.diagonal()).max() or 1
    system, sides = np.zeros((len(rows), size + 1, size + 1)), np.zeros((len(rows), size + 1, 1))
    both_free = is_free[:, :, None] & is_free[:, None, :]
    system[:, :size, :size] = K.stored.take(starts[:, :, None] + points[:, None, :]) * both_free
    system /= unit
    system[:, range(size), range(size)] += np.where(is_free, _RIDGE, 1)
    system[:, size, :size] = system[:, :size, size] = is_free
    system[:, size, size] = ~is_free.any(axis=1)
    sides[:, :size, 0] = residual * is_free
    step = np.linalg.solve(system, sides)[:, :size, 0] * is_free / unit

    wall = np.where(step > 0, high, low)
    room = np.divide(wall - beta, step, out=np.full(step.shape, np.inf), where=step != 0)
    uphill = np.vecdot(step, residual - residual[:, :1]) > 0  # an invalid kernel can point down
    length = (np.minimum(1, room.min(axis=1)) * uphill)[:, None]
    state.beta[each, picked] = np.where(room <= length, wall, beta + length * step)
    state.residual[:] -= ((length * step)[:, None, :] @ free_rows)[:, 0]
    return uphill & (length[:, 0] < 1)
