"""Pegasos: train a linear SVM in the primal, looking at a few points at a time.

The objective |w|^2/2 + sum C_i max(0, 1 - y_i f(x_i)) has the subgradient w - sum C_i y_i x_i,
where the sum is over the points with y_i f(x_i) < 1. A random batch of points estimates that sum,
and step t moves 1/t of the way against the estimate. No step costs more when n grows.

The steps measure x from the mean of the points. The problem stays the same, because b makes up for
the move. But far from the origin, any small turn of w needs a huge change of b, which short steps
would never finish.

>>> from course_svm.duality import primal_objective
>>> problem = Problem([[-2], [-1], [1], [2]], [-1, -1, 1, 1], C=1)
>>> w, b = solve_pegasos(problem, n_steps=2000)
>>> round(primal_objective(problem, w, b), 1)  # the optimum is 1/2
0.5

The method is that of Shalev-Shwartz, Singer and Srebro (2007), whose lambda is 1/(n C). Their f has
no bias. Here b follows its own subgradient, so that the problem is the one that `solve` answers.
Their rate of convergence is proved only without it.
"""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm.problem import Problem

__all__ = ["solve_pegasos", "steps"]


def steps(problem: Problem, batch_size: int = 1, seed: int = 0) -> Iterator[tuple[Array, float]]:
    """Yield (w, b) after each step, for ever. The kernel must have a finite feature map."""
    if problem.is_hard_margin or not problem.is_classification:
        raise ValueError("Pegasos needs two classes and a finite C.")
    if batch_size < 1:
        raise ValueError(f"A batch needs at least one point, not {batch_size}.")
    X, y, C = problem.kernel.features(problem.X), problem.y, problem.C
    mean = np.ravel(X.sum(axis=0)) / problem.n
    w, b, f_at_mean = np.zeros(X.shape[1]), 0.0, 0.0
    rng = np.random.default_rng(seed)

    for t in count(1):
        batch = rng.integers(problem.n, size=batch_size)
        violates = y[batch] * (X[batch] @ w + b) < 1
        pull = violates * C[batch] * y[batch] * problem.n / batch_size
        # This is pull @ (X[batch] - mean), written so that a sparse X stays sparse.
        towards = pull @ X[batch] - pull.sum() * mean
        w = w - (w - towards) / t
        f_at_mean = f_at_mean + pull.sum() / t
        b = f_at_mean - w @ mean
        yield w, b


def solve_pegasos(
    problem: Problem, n_steps: int = 10_000, batch_size: int = 1, seed: int = 0
) -> tuple[Array, float]:
    """The mean (w, b) over the second half of the steps, which jitters less than the last one."""
    if n_steps < 1:
        raise ValueError(f"Pegasos needs at least one step, not {n_steps}.")
    second_half = islice(steps(problem, batch_size, seed), n_steps // 2, n_steps)
    total = sum(np.append(w, b) for w, b in second_half)
    mean = np.divide(total, n_steps - n_steps // 2)
    return mean[:-1], float(mean[-1])
