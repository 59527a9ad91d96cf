"""Solve all the problems of one fit, by the methods that suit the job as a whole.

Each problem is on some of the same points: a pair of classes, or every point twice for regression.
Where it pays, SMO first tries all of them together. The rest are solved one at a time.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from course_svm._numerics.arrays import Array, rows_of
from course_svm._numerics.tiles import CLASSROOM_SIZE, Tiles, already_compiled, compiles
from course_svm.duality import Solution
from course_svm.kernels import Kernel, Linear
from course_svm.problem import NotSeparableError, Problem, explicit_features, walls
from course_svm.solvers._choice import (
    LARGE_LINEAR_TOL,
    Settings,
    choose,
    finish,
    run,
    suits_interior_point,
)
from course_svm.solvers._fast.batch import DualBatch
from course_svm.solvers._fast.dual import EPS, DualState, rounded, start
from course_svm.solvers._fast.progress import Progress
from course_svm.solvers.guards import warn_if_invalid, warn_if_unfinished

_ROUND_OFF = 5e-10  # what SMO aims at on a classroom's worth of points
_NEARLY_SOLVED = 0.01  # from this violation, the active-set method needs only a few moves
_TINY = 200  # points; block pivoting takes a millisecond or two
_FEW_PROBLEMS = 3
_PATIENCE_IF_INVALID = 10  # the other methods rely on a concave dual, and are slow without one
_WORTH_COMPILING = 250_000  # numbers; on fewer, an interior point is done before numba has loaded


class Problems(NamedTuple):
    """A row for each problem, as in `Problem`. Entries with C = 0 fill up the shorter rows."""

    rows: Array
    y: Array
    C: Array
    required: Array | int = 1
    total: float = 0

    @property
    def walls(self) -> tuple[Array, Array]:
        return walls(self.y, self.C)


class Answers(NamedTuple):
    """A row for each problem, as in `Solution`."""

    alpha: Array
    scores: Array
    w: Array | None
    solvers: Array
    steps: Array


@dataclass
class TrainingJob:
    X: Array
    kernel: Kernel
    settings: Settings
    count: int = 1  # of problems

    def __post_init__(self) -> None:
        self.n = self.X.shape[0]
        self.compiled = compiles(self.n) or already_compiled()
        self.valid = warn_if_invalid(self.kernel, self.X)
        self.features = explicit_features(self.kernel, self.X)

    def solve(self, problems: Problems) -> Answers:
        count = len(problems.rows)
        answers = Answers(
            alpha=np.zeros(problems.rows.shape),
            scores=np.zeros(problems.rows.shape),
            w=None if self.features is None else np.zeros((count, self.features.shape[1])),
            solvers=np.full(count, "SMO", dtype=object),
            steps=np.zeros(count, int),
        )
        violation = np.full(count, np.inf)
        if self._suits_smo(problems):
            violation = self._try_smo(problems, answers)
        for k in np.flatnonzero(violation).tolist():
            solution = self._solve_alone(problems, k, answers, violation[k] < _NEARLY_SOLVED)
            warn_if_unfinished(solution, self.settings.tol)
            real = problems.C[k] > 0
            answers.alpha[k, real], answers.scores[k, real] = solution.alpha, solution._scores
            answers.solvers[k], answers.steps[k] = solution.solver, solution.steps
            if answers.w is not None:
                answers.w[k] = solution.w
        return answers

    def problem(self, problems: Problems, k: int) -> Problem:
        real = problems.C[k] > 0
        rows, required = problems.rows[k, real], problems.required
        return Problem._unchecked(
            self.X if np.array_equal(rows, np.arange(self.n)) else rows_of(self.X, rows),
            problems.y[k, real],
            problems.C[k, real],
            self.kernel,
            required if isinstance(required, int) else required[k, real],
            problems.total,
        )

    def _suits_smo(self, problems: Problems) -> bool:
        size = problems.rows.shape[1]
        if problems.total and self.features is not None:  # centring would change the problem
            return False
        if min(size, self.n) <= CLASSROOM_SIZE:
            compiled = self.compiled and self.n > _TINY
            pays = compiled or self.count > _FEW_PROBLEMS or not self.valid
        elif d := self._few_features(size):  # an interior point is slow on an easy problem
            pays = already_compiled() or (self.compiled and size * d > _WORTH_COMPILING)
        else:  # working sets are SMO already
            pays = False
        return pays and self._batch.can_take(size)

    def _try_smo(self, problems: Problems, answers: Answers) -> Array:
        """Fill in the answers, and return the violation of each: 0 if it is good enough."""
        rows, y, _, required, total = problems
        size, target = rows.shape[1], (y * required).astype(float)
        state = DualState(target.copy(), np.zeros(rows.shape), *problems.walls)
        if total:
            tiles = self._batch.tiles.part(rows[0], rows[0])
            first = start(tiles, target[0], state.low[0], state.high[0], total)
            state.residual[0], state.beta[0] = first.residual, first.beta

        tol = self.settings.tol
        if self.n <= CLASSROOM_SIZE:
            tol = min(tol, _ROUND_OFF)
        elif size > CLASSROOM_SIZE:
            tol = min(tol, LARGE_LINEAR_TOL)
        answers.steps[:] = self._batch.optimise(rows, state, tol, self._few_features(size))
        state.beta[:] = rounded(state.beta, state.low, state.high)
        violation = state.violation
        if violation.min() > max(tol, _NEARLY_SOLVED):  # so none of this work will be used
            return violation

        answers.alpha[:], answers.scores[:] = np.abs(state.beta), target - state.residual
        if answers.w is not None:
            starts = np.arange(0, rows.size + 1, size)
            beta = csr_array((state.beta.ravel(), rows.ravel(), starts), shape=(len(rows), self.n))
            answers.w[:] = beta @ self._centred
            answers.scores[:] += (answers.w @ self._origin)[:, None]
        # Large multipliers make the running residual drift.
        drift = 10 * EPS * np.abs(self._batch.diagonal).max() * answers.alpha.max(axis=1)
        violation = np.maximum(violation, drift)
        return np.where(violation <= tol, 0, violation)

    def _solve_alone(self, problems: Problems, k: int, answers: Answers, near: bool) -> Solution:
        problem, real = self.problem(problems, k), problems.C[k] > 0
        try:
            if near and min(problem.n, self.n) <= CLASSROOM_SIZE:
                counter = Progress(self.settings.max_steps, steps=int(answers.steps[k]))
                return finish(problem, problem.y * answers.alpha[k, real], "SMO", counter)
            return run(problem, choose(problem, self.compiled), self.settings)
        except NotSeparableError as error:
            as_given = problems.rows[k, list(error.rows)]
            raise NotSeparableError(error.reason, tuple(as_given.tolist())) from None

    def _few_features(self, size: int) -> int | None:
        """Their number, if a problem of this size would go to an interior point."""
        if self.features is None or not suits_interior_point(size, self.features.shape[1]):
            return None
        return self.features.shape[1]

    @cached_property
    def _origin(self) -> Array:
        return np.mean(self.features, axis=0)

    @cached_property
    def _centred(self) -> Array:
        return self.features - self._origin

    @cached_property
    def _batch(self) -> DualBatch:
        kernel, X = (self.kernel, self.X) if self.features is None else (Linear(), self._centred)
        tiles = Tiles.of(kernel, X, X, self.compiled)
        patience = 1 if self.valid else _PATIENCE_IF_INVALID
        return DualBatch(tiles, self.settings.cache_entries, self.settings.max_steps, patience)
