"""Sequential minimal optimisation (SMO), as the textbook has it.

The dual has the constraint sum alpha_i y_i = 0, so no multiplier can move alone. Two can: if
y_i alpha_i rises by t while y_j alpha_j falls by t, the sum stays put. Along that line the dual
objective is a parabola,

    gain(t) = (E_j - E_i) t - eta t^2 / 2,

where E_i = sum_k alpha_k y_k K_ik - y_i is the error at point i (b cancels from the difference)
and eta = K_ii + K_jj - 2 K_ij. SMO picks a pair, moves to the maximum of the parabola, or to a
bound of 0 <= alpha <= C if that comes first, and repeats.

>>> problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
>>> solve_smo(problem).alpha.tolist()
[0.25, 0.0, 0.25]

The method is Platt's (1998). The stopping rule and first-order selection are those of Keerthi and
others (2001), and second-order selection is that of Fan, Chen and Lin (2005).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Literal

import numpy as np

from course_svm.duality import Solution
from course_svm.problem import Problem
from course_svm.solvers import require_separable
from course_svm.solvers.guards import require_classification, warn_if_invalid, warn_if_unfinished

__all__ = ["Move", "solve_smo", "steps"]

Selection = Literal["simplified", "first-order", "second-order"]


@dataclass(frozen=True, eq=False)
class Move:
    """One move. `Solution.from_alpha(problem, move.alpha)` gives its boundary and its gap."""

    i: int  # y_i alpha_i rose
    j: int  # y_j alpha_j fell
    before: np.ndarray  # all the multipliers before the move
    alpha: np.ndarray  # and after it
    violation: float  # by how much the worst pair broke the KKT conditions before the move
    eta: float
    t_best: float  # the maximum of the parabola
    t: float  # the step taken, which is shorter if a bound came first


def steps(
    problem: Problem, selection: Selection = "second-order", tol: float = 1e-3, seed: int = 0
) -> Iterator[Move]:
    """Yield the moves from alpha = 0 until no pair breaks the KKT conditions by more than tol."""
    if selection not in ("simplified", "first-order", "second-order"):
        raise ValueError('The selection must be "simplified", "first-order" or "second-order".')
    require_classification(problem)
    require_separable(problem)  # or else the dual has no maximum, and we would climb for ever
    K = problem.centred.gram  # the same dual as with problem.gram, and less round-off
    y, C = problem.y, problem.C
    alpha, E = np.zeros(problem.n), -y.astype(float)
    rng = np.random.default_rng(seed)

    for turn in count():
        # How far beta = y alpha can rise, and fall, before alpha leaves the box.
        max_rise = np.where(y > 0, C - alpha, alpha)
        max_fall = np.where(y > 0, alpha, C - alpha)

        # A pair gains when i can rise, j can fall and E_i < E_j. At the optimum there is none.
        E_rising = np.where(max_rise > 0, E, np.inf)
        E_falling = np.where(max_fall > 0, E, -np.inf)
        violation = E_falling.max() - E_rising.min()
        if violation <= tol:
            return

        if selection == "simplified":  # each point in turn, with a random partner
            i, j = turn % problem.n, int(rng.integers(problem.n))
            if E[i] > E[j]:
                i, j = j, i
            if E_falling[j] - E_rising[i] <= tol:
                continue
        elif selection == "first-order":  # the steepest slope
            i, j = int(E_rising.argmin()), int(E_falling.argmax())
        else:  # the same i, with the partner whose parabola is highest: slope^2 / (2 eta)
            i = int(E_rising.argmin())
            slopes = np.maximum(E_falling - E[i], 0)
            etas = K[i, i] + K.diagonal() - 2 * K[i]
            almost_zero = np.spacing(abs(K[i, i]) + 1)
            heights = slopes**2 / np.maximum(etas, almost_zero)
            j = int(heights.argmax())

        # Equal points, or an invalid kernel, give eta <= 0: the gain then grows up to a bound.
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        t_best = (E[j] - E[i]) / eta if eta > 0 else np.inf
        t = min(t_best, max_rise[i], max_fall[j])

        before, alpha = alpha, alpha.copy()
        alpha[i] = moved(alpha[i], y[i] * t, C[i])
        alpha[j] = moved(alpha[j], -y[j] * t, C[j])
        E = E + t * (K[i] - K[j])
        yield Move(i, j, before, alpha, violation, eta, t_best, t)


def moved(alpha: float, change: float, C: float) -> float:
    """alpha + change, but exactly on a bound if it ends there: 1e-17 would be a support vector."""
    bound = C if change > 0 else 0
    reaches_bound = abs(change) >= abs(bound - alpha) * (1 - 1e-14)
    return bound if reaches_bound else alpha + change


def solve_smo(
    problem: Problem,
    selection: Selection = "second-order",
    tol: float = 1e-3,
    seed: int = 0,
    max_steps: int = 100_000,
) -> Solution:
    """Run `steps` to the end, and warn if `max_steps` comes first, as it can when C is huge."""
    warn_if_invalid(problem.kernel, problem.X)
    alpha, taken = np.zeros(problem.n), 0
    for move in islice(steps(problem, selection, tol, seed), max_steps):
        alpha, taken = move.alpha, taken + 1
    solution = replace(Solution.from_alpha(problem, alpha), solver=f"SMO, {selection}", steps=taken)
    warn_if_unfinished(solution, tol)
    return solution
