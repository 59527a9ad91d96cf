"""Pick the method that suits a problem, and run it. Here a problem becomes a dual, and back."""

import warnings
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.threads import own_threads
from course_svm._numerics.tiles import CLASSROOM_SIZE, HAS_NUMBA, Tiles, compiles
from course_svm.duality import Solution
from course_svm.locale import phrase
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers._fast import active_set, block_pivoting, interior_point
from course_svm.solvers._fast.dual import Dual, Unbounded, rounded, start
from course_svm.solvers._fast.progress import Progress
from course_svm.solvers._fast.working_sets import WorkingSets
from course_svm.solvers.guards import refuse_conflicts, warn_if_invalid, warn_if_unfinished

Method = Literal[
    "auto", "block pivoting", "interior point", "working sets", "compiled working sets"
]

LARGE_LINEAR_TOL = 1e-6  # for an interior point, more digits cost next to nothing
_MAX_INTERIOR_FEATURES = 1000  # each of its steps costs n d^2
_MIN_INTERIOR_POINTS = 200  # on fewer, its twenty steps take longer than block pivoting
_NEARLY_HARD = 1e10  # a C that stands in for infinity, in units of 1 / variance
_AMPLE = 8  # Gram matrices; working sets have no use for a larger cache
_LEAST_TOL = 1e-12  # of a residual; working sets would chase round-off for ever
_MAX_REACH = 1e10  # a running residual is good to about this share of the largest term in it


@dataclass(frozen=True)
class Settings:
    tol: float = 1e-3
    max_steps: float = np.inf
    cache_size: float = 200
    shrinking: bool = True
    progress: bool = False

    @property
    def cache_entries(self) -> float:
        return self.cache_size * 2**20 / 8


def solve(
    problem: Problem,
    method: Method = "auto",
    *,
    tol: float = 1e-3,
    max_steps: int | None = None,
    cache_size: float = 200,
    shrinking: bool = True,
    progress: bool = False,
) -> Solution:
    """Solve the problem, and warn if the answer misses the KKT conditions by more than `tol`.

    With up to 1000 points, the chosen method goes on until only round-off is left. Working sets
    stop at `tol`, and keep up to `cache_size` megabytes of kernel rows.

    >>> solution = solve(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> solution.w.round(9).tolist(), solution.solver
    ([0.5, 0.5], 'block pivoting')
    """
    if method not in get_args(Method):
        raise ValueError(f"The method must be one of {get_args(Method)}, not {method!r}.")
    if not (tol > 0 and cache_size > 0):
        raise ValueError(f"tol and cache_size must be positive, not {tol} and {cache_size}.")
    if method == "auto":
        method = choose(problem, compiles(problem.n))
    limit = np.inf if max_steps is None else max_steps
    warn_if_invalid(problem.kernel, problem.X)
    solution = run(problem, method, Settings(tol, limit, cache_size, shrinking, progress))
    warn_if_unfinished(solution, tol)
    return solution


def polish(solution: Solution) -> Solution:
    """Take a rough solution the rest of the way, until only round-off is left."""
    problem, counter = solution.problem, Progress(steps=solution.steps)
    beta = np.clip(solution.alpha.astype(float), 0, problem.C) * problem.y
    return finish(problem, beta, f"{solution.solver}, polished", counter)


def require_separable(problem: Problem) -> None:
    """Raise NotSeparableError for a hard margin that does not exist."""
    if problem.is_hard_margin:
        with warnings.catch_warnings(action="ignore"):  # the caller's own solver gives them
            solve(problem)


def choose(problem: Problem, compiled: bool) -> Method:
    n, features = problem.n, problem._features
    d = np.inf if features is None else features.shape[1]
    if suits_interior_point(n, d):
        return "interior point"
    if n <= CLASSROOM_SIZE:
        return "block pivoting"
    return "compiled working sets" if compiled else "working sets"


def suits_interior_point(n: int, d: float) -> bool:
    """Whether n points have few enough explicit features."""
    return n >= _MIN_INTERIOR_POINTS and d <= min(_MAX_INTERIOR_FEATURES, n // 2)


def run(problem: Problem, method: Method, settings: Settings) -> Solution:
    refuse_conflicts(problem)
    counter = Progress(settings.max_steps, settings.progress)
    with own_threads():
        if method == "block pivoting":
            solution = _by_block_pivoting(problem, counter)
        elif method == "interior point":
            solution = _by_interior_point(problem, settings.tol, counter)
        else:
            solution = _by_working_sets(problem, method, settings, counter)
    if problem.is_hard_margin and counter.remaining > 0:
        outside = solution.slack.max() > settings.tol
        if solution.primal == np.inf and (outside or problem.is_classification):
            raise NotSeparableError
    return solution


def as_dual(problem: Problem) -> Dual:
    """The problem in beta = y alpha, on centred features if they can be written out."""
    target, total = problem.y * problem.required, problem.total
    if problem._features is None:
        return Dual(problem.kernel, problem.X, target, *problem._walls, total)
    centred, origin = problem.centred, problem._origin
    if total:  # w = beta'X + total origin, and the second part moves into the target
        target = target - total * (centred.X @ origin)
    return Dual(centred.kernel, centred.X, target, *problem._walls, total, origin)


def finish(
    problem: Problem,
    beta: Array,
    solver: str,
    counter: Progress,
    tol: float = 0,
    dual: Dual | None = None,
) -> Solution:
    """Solve the problem by the active-set method, from a start anywhere in the box."""
    dual = dual or as_dual(problem)
    if dual.origin is None:
        problem._refuse_large_gram()
    try:
        beta, w = active_set.finish(dual, beta, tol, counter)
    except Unbounded:
        raise NotSeparableError from None
    # The certificate is worked out afresh, so that it does not rest on the running residual.
    if w is None:
        return Solution(problem, np.abs(beta), dual.gram @ beta, None, solver, counter.steps)
    w = w + dual.total * problem._origin
    return Solution(problem, np.abs(beta), problem._features @ w, w, solver, counter.steps)


def _by_block_pivoting(problem: Problem, counter: Progress) -> Solution:
    problem._refuse_large_gram()
    dual = as_dual(problem)
    beta, rounds = block_pivoting.guess(
        dual.gram, dual.target, dual.low, dual.high, dual.total, counter.remaining, dual.unit
    )
    counter.steps += rounds
    return finish(problem, beta, phrase("block pivoting"), counter, dual=dual)


def _by_interior_point(problem: Problem, tol: float, counter: Progress) -> Solution:
    if problem._features is None:
        raise ValueError("The interior-point method needs dense data and a linear kernel.")
    dual = boxed = as_dual(problem)
    if problem.is_hard_margin:  # a huge C gives a start, and the finish then takes the ceiling away
        C = _NEARLY_HARD / (dual.X.var() or 1)
        boxed = replace(dual, low=np.maximum(dual.low, -C), high=np.minimum(dual.high, C))
    beta = interior_point.guess(boxed, counter)
    tol = 0 if problem.n <= CLASSROOM_SIZE else min(tol, LARGE_LINEAR_TOL)
    return finish(problem, beta, phrase("interior point"), counter, tol, dual)


def _by_working_sets(
    problem: Problem, method: str, settings: Settings, counter: Progress
) -> Solution:
    compiled = method == "compiled working sets"
    if compiled and not HAS_NUMBA:
        raise ValueError('The compiled solver needs numba. In the clone, `pip install ".[fast]"`.')
    dual = as_dual(problem)
    X = dual.X[: problem.n // 2] if problem._repeats_its_points else dual.X
    tiles, points = Tiles.of(dual.kernel, X, X, compiled), np.arange(problem.n) % X.shape[0]
    state = start(tiles, dual.target, dual.low, dual.high, dual.total)
    cache_entries = int(min(settings.cache_entries, _AMPLE * problem.n**2))
    tol = max(settings.tol, _LEAST_TOL * dual.unit)
    solver = WorkingSets(tol, cache_entries, settings.shrinking, counter)
    try:
        solver.optimise(state, tiles, points)
    except Unbounded:
        raise NotSeparableError from None
    alpha = np.abs(rounded(state.beta, dual.low, dual.high))
    # The running residual saves a pass over the kernel, but large multipliers make it drift.
    largest = points[[alpha.argmax()]]
    reach = alpha.max() * abs(tiles.part(largest, largest).whole().item())
    name = phrase("compiled working sets") if compiled else phrase("working sets")
    if dual.origin is None and reach < _MAX_REACH * settings.tol:
        return Solution(problem, alpha, dual.target - state.residual, None, name, counter.steps)
    return replace(Solution.from_alpha(problem, alpha), solver=name, steps=counter.steps)
