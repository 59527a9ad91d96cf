"""Many small problems solved together, with and without the compiler, certified one by one."""

import warnings

import numpy as np
import pytest
from pytest import approx
from scipy import sparse

from course_svm import SVC, SVR, NotSeparableError, OneClassSVM, Solution, solve

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(params=[False, True], ids=["numpy", "compiled"], autouse=True)
def with_and_without_the_compiler(request, monkeypatch):
    monkeypatch.setattr("course_svm.solvers._jobs.already_compiled", lambda: request.param)


def classes(count, n, d, seed=0):
    """Overlapping classes of very different sizes, in no order, with some rows repeated."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[:count, (count * rng.random(n - count) ** 3).astype(int)])
    X = 2 * rng.normal(size=(count, d))[y] / d**0.5 + rng.normal(size=(n, d))
    X[:5] = X[5:10]
    return X, y


def assert_certified(model, X):
    decisions = model.decision_function(X).reshape(X.shape[0], -1).T
    for solution, f in zip(model.solutions_, decisions, strict=True):
        afresh = Solution.from_alpha(solution.problem, solution.alpha)
        assert afresh.kkt(1e-7).satisfied and solution.kkt(1e-7).satisfied
        assert f == approx(afresh.decision_function(X), abs=1e-6)


@pytest.mark.parametrize("C", [0.01, 1, 1000])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "sigmoid"])
@pytest.mark.parametrize(("count", "n", "d"), [(7, 90, 2), (3, 240, 8), (2, 220, 160)])
def test_every_pair_is_solved_to_round_off(count, n, d, kernel, C):
    X, y = classes(count, n, d)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The kernel is not positive semidefinite")
        model = SVC(kernel=kernel, C=C, coef0=0.5, decision_function_shape="ovo")
        model.fit(X, y, sample_weight=1 + np.arange(n) % 2)
    assert_certified(model, X)


def test_pairs_in_several_groups_and_rows_without_weight(monkeypatch):
    monkeypatch.setattr("course_svm.estimator._one_vs_one._MAX_GROUP_ENTRIES", 200)
    X, y = classes(8, 150, 3)
    weights = np.where(np.arange(150) % 7 == 0, 0, 1)
    model = SVC(decision_function_shape="ovo").fit(X, y, weights)
    assert model.solver_.startswith("SMO") and weights[model.support_].all()
    assert_certified(model, X)


def test_sparse_rows_and_a_table_give_what_dense_rows_give():
    X = sparse.random_array((120, 3000), density=0.01, format="csr", rng=0)
    y, dense = np.arange(120) % 6, X.toarray()
    expected = SVC(kernel="linear").fit(dense, y)
    for kernel, data in [("precomputed", dense @ dense.T), ("linear", X)]:
        model = SVC(kernel=kernel).fit(data, y)
        assert model.decision_function(data) == approx(expected.decision_function(dense), abs=1e-7)
    assert model.coef_.toarray() == approx(expected.coef_, abs=1e-7)


@pytest.mark.parametrize("seed", [0, 1, 15, 44, 50])  # from 15 on, some b is not unique
@pytest.mark.parametrize("size", [1e-8, 1e-6, 1e3, 1e6])
def test_the_units_and_the_origin_do_not_matter(size, seed):
    """Rounding the moved points changes the exact answer by about 1e-11."""
    X, y = classes(5, 80, 3, seed)
    plain = SVC(kernel="linear", decision_function_shape="ovo").fit(X, y)
    moved = SVC(kernel="linear", decision_function_shape="ovo", C=size**-2)
    far = size * (X + 1e4)
    assert moved.fit(far, y).decision_function(far) == approx(plain.decision_function(X), abs=1e-8)
    assert all(solution.kkt(1e-8).satisfied for solution in moved.solutions_)


def test_a_hard_margin_with_many_classes():
    X, y = np.arange(30.0)[:, None], np.arange(30) // 5
    assert SVC(kernel="linear", C=np.inf).fit(X, y).score(X, y) == 1
    X[27] = X[12]
    with pytest.raises(NotSeparableError):
        SVC(kernel="linear", C=np.inf).fit(X, y)
    with pytest.raises(NotSeparableError, match="rows 12 and 27"):
        SVC(C=np.inf, gamma=1).fit(X, y)


@pytest.mark.parametrize("model", [SVR(C=10), SVR(epsilon=0), OneClassSVM(nu=0.31)], ids=str)
def test_regression_and_one_class_agree_with_solve(model):
    X, y = classes(4, 250, 4)
    solution = model.fit(X, y).solution_
    assert solution.kkt(1e-8).satisfied
    assert solution.dual == approx(solve(solution.problem).dual, rel=1e-9)
