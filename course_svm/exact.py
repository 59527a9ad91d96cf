"""Small problems solved in fractions, with no round-off at all, and problems to practise on."""

from dataclasses import fields, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.rational import as_fraction, as_fractions
from course_svm.duality import Solution
from course_svm.kernels import RBF, Kernel, Linear
from course_svm.locale import phrase
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers.guards import refuse_conflicts, require_classification

__all__ = ["practice_problem", "solve_exact"]

_MAX_POINTS = 60
_TIDY_DENOMINATORS = (1, 2, 3, 4, 5, 8, 9)
_LARGEST_TIDY = 12


def solve_exact(problem: Problem) -> Solution:
    """Solve with a linear or polynomial kernel, or sums and products of them, in Fractions.

    Each float is read as the simple fraction that it stands for, so 0.1 is 1/10.

    >>> solution = solve_exact(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> print(*solution.alpha, "and a gap of", solution.gap)
    1/4 0 1/4 and a gap of 0
    """
    if problem.n > _MAX_POINTS:
        raise ValueError(f"The exact solver takes up to {_MAX_POINTS} points. Use `solve`.")
    require_classification(problem)
    refuse_conflicts(problem)
    X, y = as_fractions(problem.X), problem.y.astype(object)
    K = _rational_kernel(problem.kernel).matrix(X, X) + Fraction(0)  # no entry stays an int
    beta, pivots = _remembered(tuple(map(tuple, K)), tuple(y), tuple(as_fractions(problem.C)))
    w = beta @ X if isinstance(problem.kernel, Linear) else None
    return Solution(problem, beta * y, K @ beta, w, phrase("exact"), pivots)


def practice_problem(seed: int = 0, n: int = 5) -> Solution:
    """A hard-margin problem in the plane that can be done on paper, and its exact solution.

    The n points, 3 to 8 of them, are in `.problem` and have coordinates from 0 to 6. The answer is
    unique, alpha included, and is made of halves, thirds, quarters, fifths, eighths and ninths.

    >>> practice_problem(seed=1).gap
    Fraction(0, 1)
    """
    if not 3 <= n <= 8:
        raise ValueError(f"A practice problem has 3 to 8 points, not {n}.")
    rng = np.random.default_rng(seed)
    grid = np.array(list(product(range(7), repeat=2)))
    while True:
        # Label points by a random line, so that they are separable, and see what the SVM is.
        X = rng.choice(grid, size=n, replace=False)
        side = (X - rng.uniform(2, 4, size=2)) @ rng.normal(size=2)
        if side.min() < 0 < side.max():
            solution = solve_exact(Problem(X, np.sign(side)))
            if _is_tidy(solution) and _is_unique(solution):
                return solution


def _is_tidy(solution: Solution) -> bool:
    numbers = [*solution.w, solution.b, *solution.alpha]
    return all(v.denominator in _TIDY_DENOMINATORS and abs(v) <= _LARGEST_TIDY for v in numbers)


def _is_unique(solution: Solution) -> bool:
    """The solver's support vectors are independent, so only one more on a line allows another."""
    on_margin_lines = np.sum(solution.functional_margins == 1)
    return bool(on_margin_lines == len(solution.support))


@lru_cache(16)
def _remembered(*K_y_C: tuple[Any, ...]) -> tuple[Array, int]:
    """Fractions are slow, and each check of an assignment may ask for the same solution."""
    return _maximise(*(np.array(one, dtype=object) for one in K_y_C))


def _maximise(K: Array, y: Array, C: Array) -> tuple[Array, int]:
    """Maximise y.beta - beta'K beta/2 over beta = y alpha, by an active-set method.

    The points in `held` stay exactly on their margin lines. One point that breaks its condition
    is moved towards its line, and the held multipliers follow. A multiplier that meets a wall on
    the way is let go. Always taking the first candidate is Bland's rule against cycling.
    """
    low, high = np.minimum(0, y * C), np.maximum(0, y * C)
    beta = np.full(len(y), Fraction(0))
    held, moving, pivots = [0], None, 0
    while True:
        residual = y - K @ beta
        pull = residual - residual[held[0]]  # y - f(x), since a held point gives b
        if moving is None:
            should_rise = (pull > 0) & (beta < high)
            should_fall = (pull < 0) & (beta > low)
            wrong = np.flatnonzero(should_rise | should_fall)
            if wrong.size == 0:
                return beta, pivots
            moving = wrong[0]

        direction = _direction(K, held, moving) * (1 if pull[moving] > 0 else -1)
        curvature = direction @ K @ direction
        to_line = pull @ direction / curvature if curvature else np.inf
        to_wall, blocker = _first_wall(beta, direction, low, high)
        length = min(to_line, to_wall)
        if length == np.inf:
            raise NotSeparableError(phrase("the convex hulls of the two classes meet"))
        beta = beta + length * direction
        pivots += 1

        if to_line <= to_wall:  # it has reached its line, and is held there from now on
            held, moving = [*held, moving], None
        elif held == [blocker]:  # b needs one held point, so the moving one takes its place
            held, moving = [moving], None
        elif blocker == moving:  # it has crossed its whole box
            moving = None
        else:  # let the blocker go, and move on
            held.remove(blocker)


def _first_wall(beta: Array, direction: Array, low: Array, high: Array) -> tuple[Any, int]:
    """How far beta can go in this direction, and which multiplier then meets its wall."""
    wall = np.where(direction > 0, high, low)
    return min(((wall[k] - beta[k]) / direction[k], k) for k in np.flatnonzero(direction).tolist())


def _direction(K: Array, held: list[int], moving: int) -> Array:
    """Raise beta[moving] by 1, while sum beta and f at each held point stay as they are."""
    from sympy import QQ
    from sympy.polys.matrices import DomainMatrix

    # The unknowns are the changes in the held multipliers and in b. The last column is the
    # right-hand side, so after row reduction it holds the solution.
    same_f = [[*K[k, held], 1, -K[k, moving]] for k in held]
    same_sum = [*(1 for _ in held), 0, -1]
    equations = [[(v.numerator, v.denominator) for v in row] for row in [*same_f, same_sum]]
    reduced, _ = DomainMatrix.from_list(equations, QQ).rref()
    *changes, _change_in_b = (row[-1] for row in reduced.to_list())
    direction = np.full(len(K), Fraction(0))
    direction[held] = [Fraction(int(v.numerator), int(v.denominator)) for v in changes]
    direction[moving] = Fraction(1)
    return direction


def _rational_kernel(kernel: Any) -> Kernel:
    """The same kernel with Fractions for its parameters."""
    if isinstance(kernel, RBF) or not kernel.proven_valid:
        raise ValueError(
            f"The exact solver needs a valid kernel with rational values, such as Linear or "
            f"Polynomial, and {kernel} is not one. Use `solve`."
        )
    parameters: dict[str, Any] = {}
    for field in fields(kernel):
        value = getattr(kernel, field.name)
        if isinstance(value, Kernel):  # a part of a sum or product
            parameters[field.name] = _rational_kernel(value)
        elif isinstance(value, float):
            parameters[field.name] = as_fraction(value)
    return replace(kernel, **parameters)
