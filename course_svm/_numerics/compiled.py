"""The loops that numba compiles. Only large problems import this module.

They are written so that the compiler can work on four or eight numbers at a time, which it cannot
do with a call to the C library's exp, or with a loop that remembers where its maximum was.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from course_svm._numerics.arrays import Array
from course_svm._numerics.formulas import EXP, NO_LINK, TANH

_ROUNDER = 1.5 * 2.0**52  # adding this rounds to a whole number, and leaves it in the last bits
_MANTISSA_BITS = 52
_LARGEST_EXPONENT = 300.0  # beyond e^-300, later products turn subnormal, which is slow
_LEAST_CURVATURE = 1e-12  # LIBSVM's tau: equal points and invalid kernels have none
_OVERSHOOT = 1.3  # times the best step. It zigzags less, and needs up to a third fewer steps.
_ALMOST = 1 - 1e-14
_RIDGE = 1e-12  # of the largest curvature; a flat direction becomes long, and a wall stops it
_STEPS_BETWEEN_LOOKS = 8
_NEAR = 0.03  # the slope at which SMO has usually found the free points
_EXACT = 1e-5  # a tolerance below this takes SMO alone several times as many steps
_CRAWLING, _CRAWLING_IF_EXACT = 15, 2  # steps for each kernel row in use
_OPERATIONS_PER_POINT = 5  # multiplications and divisions, in one step of SMO


def _compile(function: Any) -> Any:
    # Not full "fastmath": infinities must work, and the order of the operations in _exp matters.
    options: Any = {"nogil": True, "fastmath": {"contract", "nnan"}, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # there is no folder that numba may write in
        return njit(**options)(function)


@_compile
def _exp(x: float) -> float:
    """exp(x) = 2^k exp(r), where x = k ln 2 + r and r is small enough for a Padé fraction."""
    x = max(x, -_LARGEST_EXPONENT)
    k = x * (1 / math.log(2)) + _ROUNDER
    r = x - (k - _ROUNDER) * math.log(2)
    square = r * r
    even = 1 + square * (5 / 44 + square * (1 / 792 + square * (1 / 665280)))
    odd = r * (1 / 2 + square * (1 / 66 + square * (1 / 15840)))
    bits = np.float64((even + odd) / (even - odd)).view(np.int64)
    times_2_to_k = np.float64(k).view(np.int64) << _MANTISSA_BITS  # adds k to the exponent
    return np.int64(bits + times_2_to_k).view(np.float64)


@_compile
def apply_link(link: int, values: Array) -> None:
    """Turn inner products into kernel values, in place."""
    if link == EXP:
        for k in range(len(values)):
            values[k] = _exp(values[k])
    elif link == TANH:
        for k in range(len(values)):
            e = _exp(-2 * abs(values[k]))
            values[k] = math.copysign((1 - e) / (1 + e), values[k])
    elif link != 1:
        base = values.copy()
        values[:] = 1
        for _ in range(link):
            for k in range(len(values)):
                values[k] *= base[k]


@_compile
def add_rows(matrix: Array, weights: Array, total: Array) -> None:
    """total += weights @ matrix, four rows at a time, without reading those whose weight is 0."""
    rows = np.nonzero(weights)[0]
    spare = len(rows) % 4
    for row in rows[:spare]:
        a, wa = matrix[row], weights[row]
        for k in range(len(total)):
            total[k] += wa * a[k]
    for q in range(spare, len(rows), 4):
        a, wa = matrix[rows[q]], weights[rows[q]]
        b, wb = matrix[rows[q + 1]], weights[rows[q + 1]]
        c, wc = matrix[rows[q + 2]], weights[rows[q + 2]]
        d, wd = matrix[rows[q + 3]], weights[rows[q + 3]]
        for k in range(len(total)):
            total[k] += wa * a[k] + wb * b[k] + wc * c[k] + wd * d[k]


@_compile
def add_exp_rows(matrix: Array, weights: Array, total: Array) -> None:
    """total += weights @ exp(matrix), in one pass."""
    for row in range(len(weights)):
        a, wa = matrix[row], weights[row]
        for k in range(len(total)):
            total[k] += wa * _exp(a[k])


@_compile
def put_exp_rows(matrix: Array, target: Array, places: Array, start: int) -> None:
    """target[places, start:] begins with exp(matrix). The arithmetic hides the wait for memory."""
    for row in range(len(places)):
        a, out = matrix[row], target[places[row], start:]
        for k in range(len(a)):
            out[k] = _exp(a[k])


@_compile
def _tagged(score: float, index: int, index_bits: int) -> np.int64:
    """An integer that sorts as a positive score does, and carries the index in its last bits."""
    return (np.float64(score).view(np.int64) & ~index_bits) | index


@_compile
def _bar(state: Any, k: int, no_up: Array, no_down: Array) -> None:
    """Infinity where there is no room, so that subtracting it hides the point."""
    _, beta, low, high = state
    no_up[k] = 0.0 if beta[k] < high[k] else np.inf
    no_down[k] = 0.0 if beta[k] > low[k] else np.inf


@_compile
def _kernel_row(source: Any, i: int, row: Array) -> None:
    left, places, columns, link, points = source
    point = left[places[points[i]]]
    if link == NO_LINK:
        for k in range(len(row)):
            row[k] = point[np.uint64(points[k])]  # unsigned, or each is checked for a minus
    else:
        row[:] = 0
        add_rows(columns, point, row)
        apply_link(link, row)


@_compile
def _solve(H: Array, x: Array) -> bool:
    """Overwrite x with H^-1 x from H's upper triangle. Say whether H was positive definite."""
    n = len(x)
    for a in range(n):
        if not H[a, a] > 0:
            return False
        for b in range(a + 1, n):
            factor = H[a, b] / H[a, a]
            x[b] -= factor * x[a]
            for c in range(np.uint64(b), np.uint64(n)):  # unsigned, or the loop is not vectorised
                H[b, c] -= factor * H[a, c]
    for a in range(n - 1, -1, -1):
        for b in range(a + 1, n):
            x[a] -= H[a, b] * x[b]
        x[a] /= H[a, a]
    return True


@_compile
def _newton(K: Array, slots: Array, state: Any, credit: float) -> float:
    """Move the free points to equal residuals, while the credit lasts. Return what is left of it.

    The last free point makes up for the moves of the others. One that meets a wall stays there.
    """
    residual, beta, low, high = state
    free = np.empty(len(beta), np.int64)
    while True:
        count = 0
        for k in range(len(beta)):
            free[count] = k
            count += (low[k] < beta[k]) & (beta[k] < high[k]) & (slots[k] >= 0)
        operations = count**3 / 3 + 2 * count * len(beta)  # to solve, and to update the residuals
        if count < 2 or operations > credit:
            return credit
        credit -= operations

        m, last = count - 1, free[count - 1]
        H, step, base, largest = np.empty((m, m)), np.zeros(count), slots[last], 0.0
        for a in range(m):
            own = slots[free[a]]
            for b in range(a, m):
                H[a, b] = K[own, free[b]] - K[own, last] - K[base, free[b]] + K[base, last]
            step[a], largest = residual[free[a]] - residual[last], max(largest, H[a, a])
        for a in range(m):
            H[a, a] += _RIDGE * largest
        if not _solve(H, step[:m]):
            return credit
        for a in range(m):
            step[m] -= step[a]

        length, blocker, blocking_wall = 1.0, -1, 0.0
        for a in range(count):
            wall = high[free[a]] if step[a] > 0 else low[free[a]]
            if abs(wall - beta[free[a]]) < length * abs(step[a]):
                length, blocker, blocking_wall = (wall - beta[free[a]]) / step[a], free[a], wall
        for a in range(count):
            k, change = free[a], length * step[a]
            beta[k], slot = min(max(beta[k] + change, low[k]), high[k]), slots[k]
            for other in range(len(beta)):
                residual[other] -= change * K[slot, other]
        if blocker < 0:
            return credit
        beta[blocker] = blocking_wall


@_compile
def _smo(
    K: Array, slots: Array, source: Any, diagonal: Array, state: Any, tol: float, max_steps: int
) -> int:
    """Second-order SMO (Fan, Chen and Lin, 2005). Row i of the kernel is in K[slots[i]].

    Near the end, or where SMO crawls, Newton's method may do as much arithmetic as SMO has done.
    """
    residual, beta, low, high = state
    n = len(beta)
    no_up, no_down = np.empty(n), np.empty(n)
    used, index_bits, floor = 0, 1, np.inf  # some point that can rise is at the floor or above it
    for k in range(n):
        used, floor = used + (slots[k] >= 0), min(floor, residual[k])
        _bar(state, k, no_up, no_down)
    while index_bits < n:
        index_bits = 2 * index_bits + 1
    row_i, row_j, t, slope, credit = diagonal, diagonal, 0.0, np.inf, 0.0
    is_exact, next_look = tol < _EXACT, 0
    stretch, crawling = (1.0, _CRAWLING_IF_EXACT) if is_exact else (_OVERSHOOT, _CRAWLING)
    for step in range(max_steps + 1):
        best = -1
        for k in range(n):  # one pass finishes the last step and picks i for this one
            r = residual[k] = residual[k] - t * (row_i[k] - row_j[k])
            best = max(best, _tagged(r - floor - no_up[k], k, index_bits))
        i = best & index_bits
        is_full = len(K) < min(n, used + 2)
        if step == max_steps or best < 0 or is_full:
            return step
        credit += _OPERATIONS_PER_POINT * n
        is_slow = step > crawling * used or (is_exact and slope < _NEAR)
        if is_slow and step >= next_look:
            credit, t = _newton(K, slots, state, credit), 0.0
            next_look = step + max(_STEPS_BETWEEN_LOOKS, step // 16)  # a look costs about a step
            for k in range(n):
                floor = min(floor, residual[k])
                _bar(state, k, no_up, no_down)
            continue
        if slots[i] < 0:
            _kernel_row(source, i, K[used])
            slots[i], used = used, used + 1
        row_i = K[slots[i]]

        top, own, best, violators = residual[i], diagonal[i], 0, 0
        for k in range(n):
            slope_k = top - residual[k] - no_down[k]
            eta = max(own + diagonal[k] - 2 * row_i[k], _LEAST_CURVATURE)
            best = max(best, _tagged(slope_k * abs(slope_k) / eta, k, index_bits))
            violators += slope_k > tol
        if violators == 0:
            return step
        j = best & index_bits
        if slots[j] < 0:
            _kernel_row(source, j, K[used])
            slots[j], used = used, used + 1
        row_j = K[slots[j]]

        eta, slope = max(own + diagonal[j] - 2 * row_i[j], _LEAST_CURVATURE), top - residual[j]
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        t = min(stretch * slope / eta, room_i, room_j)
        beta[i] = high[i] if t >= room_i * _ALMOST else beta[i] + t
        beta[j] = low[j] if t >= room_j * _ALMOST else beta[j] - t
        _bar(state, i, no_up, no_down)
        _bar(state, j, no_up, no_down)
        floor = residual[j] - t * (row_i[j] - row_j[j]) - slope
    return max_steps


@_compile
def smo_each(
    K: Array,
    ready: Array,
    left: Array,
    places: Array,
    right: Array,
    link: int,
    diagonal: Array,
    rows: Array,
    residual: Array,
    beta: Array,
    low: Array,
    high: Array,
    tol: float,
    max_steps: int,
) -> Array:
    """Run SMO in place on each problem p, whose points are rows[p]. Return the steps of each.

    The kernel's value at points i and j is link(row.right[j]), or row[j] without a link, where
    row = left[places[i]]. K is room for the rows that are needed, and SMO stops when it is full.
    Its first rows may be filled already: entry k has its row in K[ready[k]], unless that is -1.
    """
    steps, d = np.empty(len(rows), np.int64), right.shape[1]
    for p in range(len(rows)):
        n = rows.shape[1]
        while low[p, n - 1] == high[p, n - 1]:  # these only fill up the row
            n -= 1
        points, own_diagonal, columns = rows[p, :n], np.empty(n), np.empty((d, n))
        for k in range(n):
            own_diagonal[k] = diagonal[points[k]]
            for feature in range(d):
                columns[feature, k] = right[points[k], feature]
        room = K.reshape(-1)[: len(K) * n].reshape(len(K), n)
        state = (residual[p, :n], beta[p, :n], low[p, :n], high[p, :n])
        source = (left, places, columns, link, points)
        steps[p] = _smo(room, ready[:n].copy(), source, own_diagonal, state, tol, max_steps)
    return steps
