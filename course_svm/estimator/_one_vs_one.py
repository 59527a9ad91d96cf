"""Several classes from two: one SVM for each pair of classes, and then a vote."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_svm._numerics.arrays import Array, rows_of
from course_svm._numerics.threads import own_threads
from course_svm._numerics.tiles import CLASSROOM_SIZE, Tiles
from course_svm.duality import Solution
from course_svm.estimator._machines import Machines
from course_svm.problem import Problem
from course_svm.solvers._fast.dual import DualState
from course_svm.solvers._jobs import Problems, TrainingJob

_MAX_GROUP_ENTRIES = 32_768  # more would leave the processor's cache, and keep Ctrl-C waiting
_HARMLESS_FILLING = 16_384  # entries, which cost less than one more group would


class OneVsOne(Machines):
    """`labels` numbers the classes from 0, and -1 leaves a row out.

    A point takes part in one contest for each class other than its own. `coefficients` and `scores`
    have a row for each of those, so that no pair needs a copy of its data.
    """

    def __init__(self, job: TrainingJob, labels: Array, C: Array) -> None:
        self.X, self.kernel, self.labels, self.C = job.X, job.kernel, labels, C
        self.classes = int(labels.max()) + 1
        self.pairs = np.argwhere(~np.tri(self.classes, dtype=bool))  # above the diagonal
        count = len(self.pairs)
        self.b, self.steps = np.zeros(count), np.zeros(count, int)
        self.solvers = np.empty(count, object)
        self.w = None if job.features is None else np.zeros((count, job.features.shape[1]))
        coefficients, self.scores = np.zeros((2, self.classes - 1, len(labels)))

        with own_threads():
            for group, rows in self._groups():
                real = rows >= 0
                rows = np.where(real, rows, rows[:, :1])
                y, against = self._sides(rows, *self.pairs[group].T[:, :, None])
                problems = Problems(rows, y, np.where(real, C[rows], 0))
                answers = job.solve(problems)
                beta = y * answers.alpha
                place = (against * len(labels) + rows)[real]
                coefficients.put(place, beta[real])
                self.scores.put(place, answers.scores[real])
                self.b[group] = DualState(y - answers.scores, beta, *problems.walls).b
                self.solvers[group], self.steps[group] = answers.solvers, answers.steps
                if self.w is not None:
                    self.w[group] = answers.w

        support = np.flatnonzero(coefficients.any(axis=0))
        self.support = support[np.argsort(labels[support], kind="stable")]
        self.coefficients = coefficients[:, self.support]

    def solutions(self) -> Iterator[Solution]:
        alphas = np.zeros_like(self.scores)
        alphas[:, self.support] = np.abs(self.coefficients)
        for k, (rows, y, against) in enumerate(self._contests()):
            X = self.X if len(rows) == len(self.labels) else rows_of(self.X, rows)
            yield Solution(
                Problem._unchecked(X, y, self.C[rows], self.kernel),
                alphas[against, rows],
                self.scores[against, rows],
                None if self.w is None else self.w[k],
                self.solvers[k],
                int(self.steps[k]),
            )

    def vote(self, decisions: Array) -> tuple[Array, Array]:
        """For each of three or more classes: the contests it won, and the sum of its scores."""
        first, second = np.eye(self.classes)[self.pairs.T]
        won = decisions > 0
        return won @ first + ~won @ second, decisions @ (first - second)

    def _sums(self, tiles: Tiles) -> Array:
        # Each class's support vectors serve all of its contests at once.
        by_class = [np.flatnonzero(self.labels[self.support] == c) for c in range(self.classes)]
        shares = np.array([tiles.combine(own, self.coefficients[:, own]) for own in by_class])
        first, second = self.pairs.T
        return (shares[first, second - 1] + shares[second, first]).T

    def _groups(self) -> Iterator[tuple[Array, Array]]:
        """Pairs of about the same size, and the rows of each in order, filled up with -1."""
        counts = np.bincount(self.labels + 1)
        starts, counts = np.cumsum(counts)[:-1], counts[1:]
        by_class = np.argsort(self.labels, kind="stable")
        sizes = counts[self.pairs].sum(axis=1)
        waiting = np.argsort(-sizes, kind="stable")
        while waiting.size:
            longest = sizes[waiting[0]]
            similar = _similar(sizes[waiting])
            group, waiting = np.split(waiting, [min(similar, _MAX_GROUP_ENTRIES // longest + 1)])
            first, second = self.pairs[group].T[:, :, None]
            place = np.arange(longest)
            in_first, real = place < counts[first], place < sizes[group, None]
            index = place + np.where(in_first, starts[first], starts[second] - counts[first])
            rows = np.sort(np.where(real, by_class.take(index, mode="clip"), len(by_class)))
            yield group, np.where(real, rows, -1)

    def _contests(self) -> Iterator[tuple[Array, Array, Array]]:
        for first, second in self.pairs:
            rows = np.flatnonzero((self.labels == first) | (self.labels == second))
            yield rows, *self._sides(rows, first, second)

    def _sides(self, rows: Array, first: Any, second: Any) -> tuple[Array, Array]:
        """Each point's label in a contest, and its row of `coefficients`: second - 1, or first."""
        in_first = self.labels[rows] == first
        positive = ~in_first if self.classes == 2 else in_first  # scikit-learn's convention
        return 2 * positive - 1, first + in_first * (second - 1 - first)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Version 0.1 pickled a list `fits`, with the fields of a Solution for each pair."""
        fits = state.pop("fits", None)
        vars(self).update(state)
        if fits is None:
            return
        self.pairs = np.array(self.pairs)
        self.w = None if fits[0]["_w"] is None else np.array([fit["_w"] for fit in fits])
        self.solvers = np.array([fit["solver"] for fit in fits], object)
        self.steps = np.array([fit["steps"] for fit in fits])
        self.scores = np.zeros((self.classes - 1, len(self.labels)))
        for fit, (rows, _, against) in zip(fits, self._contests(), strict=True):
            self.scores[against, rows] = fit["_scores"]


def _similar(sizes: Array) -> int:
    """How many of these problems, largest first, are best solved in one group."""
    longest = sizes[0]
    if longest > CLASSROOM_SIZE:  # smaller ones get other methods
        sizes = sizes[sizes > CLASSROOM_SIZE]
    if (longest - sizes).sum() < _HARMLESS_FILLING:
        return len(sizes)
    return int(np.count_nonzero(2 * sizes > longest))
