"""`SVR` and `OneClassSVM`: against scikit-learn, by their certificates, and against sympy."""

import pickle
import warnings

import numpy as np
import pytest
import sklearn.svm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from course_svm import SVR, OneClassSVM, Solution, solve
from course_svm.derivation import derive_one_class_dual, derive_regression_dual
from course_svm.exact import solve_exact
from course_svm.solvers.pegasos import solve_pegasos
from course_svm.solvers.qp import solve_dual, solve_primal
from course_svm.solvers.smo import solve_smo
from tests.library.test_duality import evaluate

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
both = pytest.mark.parametrize("Model", [SVR, OneClassSVM])


def wave(n, d=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X + 2, np.sin(2 * X[:, 0]) + X[:, -1] + rng.normal(scale=0.2, size=n)


def f(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@both
@pytest.mark.parametrize("kernel", ["rbf", pytest.param("linear", marks=pytest.mark.slow)])
def test_scikit_learns_estimator_checks(Model, kernel):
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(Model(kernel=kernel), on_fail=None)
    assert len(results) > 45
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@both
@pytest.mark.parametrize("n", [60, 400, 1200])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_the_fit_is_scikit_learns(Model, kernel, n):
    X, y = wave(n)
    weights = np.random.default_rng(1).uniform(0.5, 2, size=n)
    Peer = getattr(sklearn.svm, Model.__name__)
    assert Model().get_params() == Peer().get_params()
    parameters = {"kernel": kernel, "degree": 2, "gamma": 0.3, "tol": 1e-6}
    ours, peer = (M(**parameters).fit(X, y, weights) for M in (Model, Peer))
    size = max(1, abs(peer.intercept_[0]))  # its kernel values are in single precision
    assert f(ours, X) == approx(f(peer, X), abs=1e-3 * size)
    assert ours.intercept_ == approx(peer.intercept_, abs=1e-3 * size)
    assert ours.dual_coef_.shape == (1, *ours.n_support_) == (1, len(ours.support_vectors_))
    afresh = Solution.from_alpha(ours.solution_.problem, ours.solution_.alpha)
    assert afresh.kkt(1e-5).satisfied and afresh.relative_gap < 1e-5
    if kernel == "linear":
        assert ours.coef_ == approx(peer.coef_, abs=1e-3 * size)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.1, 1, 50]), st.sampled_from([0.01, 1, 1000]))
@settings(max_examples=25)
def test_the_certificate_of_a_regression_is_the_textbooks(seed, epsilon, C):
    X, y = wave(30, seed=seed)
    model = SVR(kernel="linear", C=C, epsilon=epsilon).fit(X, y)
    (w,), (beta,), errors = model.coef_, model.dual_coef_, np.abs(y - model.predict(X))
    primal = w @ w / 2 + C * np.maximum(0, errors - epsilon).sum()
    dual = y[model.support_] @ beta - epsilon * np.abs(beta).sum() - w @ w / 2
    assert [model.solution_.primal, model.solution_.dual, dual] == approx([primal] * 3, abs=1e-8)
    assert (errors[model.support_] > epsilon - 1e-8).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("n", [50, 450])
def test_the_units_of_the_target_do_not_matter(kernel, n):
    X, y = wave(n)
    plain = SVR(kernel=kernel).fit(X, y)
    scaled = SVR(kernel=kernel, C=1e5, epsilon=1e4).fit(X, 1e5 * y + 1e9)
    assert (scaled.predict(X) - 1e9) / 1e5 == approx(plain.predict(X), abs=1e-6)


@pytest.mark.parametrize("n", [30, 1100])
def test_an_infinite_cost_keeps_every_target_inside_the_tube(n):
    X, y = wave(n, d=8)
    model = SVR(C=np.inf, epsilon=0.5).fit(X, y)
    assert np.abs(model.predict(X) - y).max() == approx(0.5, abs=1e-3)


@pytest.mark.parametrize("n", [1, 50, 1500])
@pytest.mark.parametrize("nu", [0.001, 0.1, 0.5, 1])
def test_nu_bounds_the_outliers_from_above_and_the_support_from_below(nu, n):
    X, _ = wave(n)
    model = OneClassSVM(nu=nu).fit(X)
    assert np.sum(model.predict(X) < 0) <= nu * n <= len(model.support_)
    assert model.dual_coef_.sum() == approx(nu * n) and model.fit_status_ == 0


@both
def test_weights_sparse_data_tables_and_pickles_give_the_same_model(Model):
    X, y = wave(40)
    weights = np.arange(40) % 3
    repeated = Model(kernel="linear").fit(X.repeat(weights, axis=0), y.repeat(weights))
    for kernel, data in [("linear", X), ("linear", sparse.csr_array(X)), ("precomputed", X @ X.T)]:
        model = pickle.loads(pickle.dumps(Model(kernel=kernel).fit(data, y, weights)))
        assert f(model, data) == approx(f(repeated, X), abs=1e-7)
        assert weights[model.support_].all()


@both
def test_solve_takes_their_problems_and_the_solvers_for_two_classes_refuse_them(Model):
    solution = Model(kernel="linear").fit(*wave(20)).solution_
    for method in ("block pivoting", "interior point", "working sets"):
        assert solve(solution.problem, method, tol=1e-8).dual == approx(solution.dual)
    for solver in (solve_smo, solve_dual, solve_primal, solve_exact, solve_pegasos):
        with pytest.raises(ValueError, match="two classes"):
            solver(solution.problem)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVR(C=0), "C must be positive"),
        (SVR(C=np.inf, kernel="linear", epsilon=0.001), "within epsilon.*finite C"),
        (SVR(epsilon=-1), "'epsilon' parameter of SVR"),
        (OneClassSVM(nu=0), "'nu' parameter"),
        (OneClassSVM(kernel="gaussian"), '"rbf"'),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*wave(5))


def forms(derivation, values):
    steps = [step for step in derivation.steps if step.name in ("L", r"D(\alpha)")]
    return [evaluate(step.result, **values) for step in steps]


def test_every_form_of_the_regression_lagrangian_is_the_optimal_value_at_the_optimum():
    X, y = wave(4, d=2)
    s = SVR(kernel="linear", C=0.3, epsilon=0.2).fit(X, y).solution_
    values = {"x": X, "y": y, "w": s.w, "b": s.b, "C": 0.3, "varepsilon": 0.2}
    for name, both_edges in {"alpha": s.alpha, "xi": s.slack, "mu": 0.3 - s.alpha}.items():
        values[name], values[f"{name}^*"] = np.split(both_edges, 2)
    values["beta"] = values["alpha"] - values["alpha^*"]
    assert forms(derive_regression_dual(), values) == approx([s.primal] * 7)


def test_every_form_of_the_one_class_lagrangian_is_the_optimal_value_at_the_optimum():
    X, _ = wave(4, d=2)
    s = OneClassSVM(kernel="linear", nu=0.4).fit(X).solution_
    values = {"x": X, "w": s.w, "rho": -s.b, "nu": 0.4}
    values |= {"alpha": s.alpha, "xi": s.slack, "mu": 1 - s.alpha}
    assert forms(derive_one_class_dual(), values) == approx([s.primal] * 5)
