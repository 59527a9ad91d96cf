"""The active-set method, which turns a good guess into an answer as exact as floats allow.

If we knew which multipliers are free, one linear system would give their values. So solve it for
the ones that are free now. If a multiplier meets a wall on the way, leave it there. If none does,
release the multiplier that most wants to leave its wall. The dual rises with every move, and from
a good guess a move or two is enough. Scheinberg (2006) describes the method for SVMs.
"""

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm.solvers._fast.dual import EPS, Dual, Unbounded, movable, rebalanced, rounded
from course_svm.solvers._fast.newton import FeatureResidual, GramResidual
from course_svm.solvers._fast.progress import Progress

_MAX_MOVES_PER_POINT = 50
_MAX_FEATURES_WHEN_WIDE = 200
_HOPELESS_NOISE = 0.01  # of a margin: beta has outgrown the floats


def finish(dual: Dual, beta: Array, tol: float, progress: Progress) -> tuple[Array, Array | None]:
    """The optimal beta from a start anywhere in the box, and beta'X if X holds features."""
    beta = rebalanced(beta, dual.low, dual.high, dual.total)
    n, d = dual.X.shape
    residual: FeatureResidual | GramResidual
    if dual.origin is not None and d <= max(_MAX_FEATURES_WHEN_WIDE, n // 2):
        residual = FeatureResidual(dual.X, dual.target, beta, dual.origin)
    else:
        residual = GramResidual(dual.gram, dual.target - dual.gram @ beta)
    beta, moves = settle(residual, beta, dual.low, dual.high, tol, progress.remaining)
    progress.steps += moves
    if dual.origin is not None and residual.w is None:
        return beta, beta @ dual.X
    return beta, residual.w


def settle(
    residual: FeatureResidual | GramResidual,
    beta: Array,
    low: Array,
    high: Array,
    tol: float,
    max_moves: float = np.inf,
) -> tuple[Array, int]:
    """Move a feasible beta until the KKT conditions hold to `tol`, or as well as they can."""
    beta, moves, patience = beta.copy(), 0, 1.0
    no_ceiling = np.isinf(high[0] - low[0])
    while moves < min(max_moves, _MAX_MOVES_PER_POINT * len(beta)):
        values = residual.values
        rising, falling = movable(values, beta, low, high)
        i, j = rising.argmax(), falling.argmin()
        noise = patience * (residual.noise(beta) + 2 * EPS * abs(values[i]))
        if no_ceiling and residual.w is None and noise > _HOPELESS_NOISE:
            raise Unbounded
        if rising[i] - falling[j] <= max(tol, 4 * noise):
            break

        is_free = (low < beta) & (beta < high)
        level = values[is_free]
        if level.size == 0:
            is_free[[i, j]] = True
        elif np.ptp(level) <= 3 * noise:  # the free points agree on b, so release the worst other
            b = level[0]
            worst = i if rising[i] - b > b - falling[j] else j
            is_free[worst] = True
        free = np.flatnonzero(is_free)

        direction, best = residual.newton(free, noise)
        wall = np.where(direction > 0, high[free], low[free])
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            room = np.where(direction != 0, (wall - beta[free]) / direction, np.inf)
        length = min(best, room.min())
        if length == np.inf:
            raise Unbounded
        blocked = room <= length * (1 + 1e-14)
        beta[free] = np.where(blocked, wall, beta[free] + length * direction)
        residual.advance(length)
        moves += 1

        # A move that achieves nothing means that round-off is larger than we thought.
        levelled = blocked.any() or np.ptp(residual.values[free]) < 0.9 * np.ptp(values[free])
        if length <= 0 or not levelled:
            patience *= 2
    return rounded(beta, low, high), moves
