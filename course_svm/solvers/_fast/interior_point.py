"""An interior-point method, for many points with few features.

It follows the KKT conditions with each product "multiplier times constraint" held at a small mu
instead of 0, and drives mu down. A Newton step costs n d^2, and some twenty are enough whatever C
is, where SMO needs more steps the larger C gets.

The predictor and corrector are Mehrotra's (1992). Ferris and Munson (2002) reduce an SVM's Newton
step to d + 1 unknowns.
"""

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs

from course_svm._numerics.arrays import Array
from course_svm.solvers._fast.dual import EPS, Dual, between
from course_svm.solvers._fast.progress import Progress

_MAX_ROUNDS = 100
_FINAL_GAP = 1e-11
_TO_BOUNDARY = 0.995  # of the longest possible step, so as to stay strictly inside
_ROWS_AT_ONCE = 2048
_UP_AND_DOWN = np.array([[1.0], [-1.0]])  # what the room below beta gains, the room above it loses


def guess(dual: Dual, progress: Progress) -> Array:
    """A nearly optimal beta, for explicit features and finite walls."""
    (n, d), low, high = dual.X.shape, dual.low, dual.high
    A = np.ones((n, d + 1), order="F")  # so that A @ (w, b) is f; long columns are the fastest
    A[:, :d] = dual.X
    penalised, total = np.r_[np.ones(d), 0], np.r_[np.zeros(d), dual.total]
    ridge = np.diag(penalised)
    wb, width, unit = np.zeros(d + 1), high - low, dual.unit
    # Two complementary pairs: the room below beta with f's excess over the target, and the room
    # above it with f's shortfall.
    rooms, errors = np.array([width / 2, width / 2]), np.full((2, n), unit)
    least_objective = EPS * unit * min(1, width.min())  # the optimum may be 0

    for _ in range(_MAX_ROUNDS):
        (below, above), (excess, shortfall) = rooms, errors
        gap = np.vdot(rooms, errors)
        objective = wb[:d] @ wb[:d] / 2 + high @ shortfall - low @ excess
        relative_gap = gap / max(objective, least_objective)
        if relative_gap < _FINAL_GAP or not progress.report(1, relative_gap):
            break
        stationarity = between(low, high, below, above) @ A - penalised * wb - total
        infeasibility = dual.target - A @ wb - shortfall + excess
        stiffness = errors / rooms
        weights = 1 / (stiffness[0] + stiffness[1])
        *factors, singular = dgetrf(_normal_matrix(A, weights) + ridge)
        if singular:  # round-off has the last word
            break

        wanted = -errors  # the predictor aims straight at mu = 0
        for is_corrector in (False, True):
            drive = weights * (infeasibility + wanted[0] - wanted[1])
            d_wb, _ = dgetrs(*factors, stationarity + drive @ A)
            d_rooms = _UP_AND_DOWN * (drive - weights * (A @ d_wb))
            d_errors = wanted - stiffness * d_rooms
            length = 1 / max(1, -(d_rooms / rooms).min(), -(d_errors / errors).min())
            if not is_corrector:
                reached = np.vdot(rooms + length * d_rooms, errors + length * d_errors)
                mu = (reached / gap) ** 3 * gap / (2 * n)
                wanted = (mu - d_rooms * d_errors) / rooms - errors
        length *= _TO_BOUNDARY
        wb = wb + length * d_wb
        rooms = rooms + length * d_rooms
        errors = errors + length * d_errors

    # Of each pair one member is heading for zero. Make it zero.
    beta = between(low, high, *rooms)
    scale = np.minimum(width, np.abs(beta).max()) / unit
    at_low, at_high = rooms < scale * errors
    return np.where(at_low, low, np.where(at_high, high, beta))


def _normal_matrix(A: Array, weights: Array) -> Array:
    """A' diag(weights) A, in pieces, to spare memory and to let Ctrl-C through."""
    total = np.zeros((A.shape[1], A.shape[1]))
    for start in range(0, len(A), _ROWS_AT_ONCE):
        piece = slice(start, start + _ROWS_AT_ONCE)
        scaled = A[piece] * np.sqrt(weights[piece, None])
        total += scaled.T @ scaled
    return total
