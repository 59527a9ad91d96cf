"""Pegasos and random Fourier features approach what the exact methods give."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel

from course_svm import Problem, datasets, solve
from course_svm.duality import primal_objective
from course_svm.kernels import Polynomial, random_fourier_features
from course_svm.solvers.pegasos import solve_pegasos

X, y = make_classification(300, 5, flip_y=0.1, weights=[0.7], random_state=0)


@pytest.mark.parametrize("C", [0.01, 0.1, np.linspace(0.01, 0.1, 300)])
def test_pegasos_closes_the_gap_to_the_exact_answer(C):
    problem = Problem(X, 2 * y - 1, C)
    best = solve(problem).primal
    early, late = (
        primal_objective(problem, *solve_pegasos(problem, n_steps, batch_size=10)) / best - 1
        for n_steps in (30, 3000)
    )
    assert 0 < late < 0.005 < early


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize(
    "kernel", [None, Polynomial(1, coef0=100)], ids=["linear", "with a constant"]
)
@pytest.mark.parametrize("origin", [(20, 20), (-1e6, 300)])
def test_the_origin_does_not_matter_to_pegasos(origin, kernel, form):
    points, labels = datasets.blobs(n=200)
    scores = []
    for Z in (points, points + origin):
        problem = Problem(form(Z), labels, C=0.1, kernel=kernel)
        w, b = solve_pegasos(problem, n_steps=300, batch_size=10)
        assert primal_objective(problem, w, b) < 1.01 * solve(problem).primal
        scores.append(problem.kernel.features(Z) @ w + b)
    assert scores[1] == pytest.approx(scores[0], abs=1e-6)


def test_pegasos_takes_features_that_lie_far_from_their_origin():
    """With a small gamma, each random feature is almost a constant."""
    points, labels = datasets.blobs(n=200)
    problem = Problem(30 * random_fourier_features(points, 0.001, 50), labels, C=0.1)
    w, b = solve_pegasos(problem, n_steps=1000, batch_size=10)
    assert primal_objective(problem, w, b) < 1.01 * solve(problem).primal


def test_pegasos_needs_a_finite_cost():
    with pytest.raises(ValueError, match="finite C"):
        solve_pegasos(Problem(X, 2 * y - 1))


@pytest.mark.parametrize("n_features", [100, 10_000])
def test_the_error_of_random_features_is_that_of_a_mean(n_features):
    old, new = (random_fourier_features(Z, 0.3, n_features) for Z in (X[:40], X[40:70]))
    errors = old @ new.T - rbf_kernel(X[:40], X[40:70], gamma=0.3)
    assert 0.5 < np.sqrt(np.mean(errors**2) * n_features) < 1.5
