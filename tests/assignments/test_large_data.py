"""The answers of large_data against independent ones, its random checks, and its budget."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import cycle, islice

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import Perceptron
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.svm import SVC

from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, attempts_at, cells_of, execute, failures
from tests.assignments.test_instances import as_released, with_tests
from tests.checks.cells import Cells

NAME = "large_data"
BY_HAND = ["by_hand", "radius", "at_zero", "minimum"]
RANDOM = ["test_train", "test_train_far", "test_laplace", "test_short_run", "test_budget"]
slow = pytest.mark.slow


def source_of(cell_id):
    return next(cell.source for cell in cells_of(NAME) if cell.id == cell_id)


@cache
def model():
    """The variables of a notebook that has the model answers."""
    notebook = Cells()
    for cell in cells_of(NAME):
        if cell.is_code and not (cell.is_test or cell.is_preview):
            assert notebook.run(cell.source).passed, cell.id
    return notebook.variables


def only(tests, answers=None):
    """The master with these answers, and with no other test."""
    cells = answered(cells_of(NAME), answers or {})
    return [cell for cell in cells if cell.id in tests or not (cell.is_test or cell.is_preview)]


def loss(m, a):
    """The double hinge, written as a sum and not as a maximum."""
    return np.maximum(0, 1 - m) + (a - 1) * np.maximum(0, -m)


def solved(X, y, v, x_line, y_line, C, a):
    """The work on paper in exact arithmetic. Slopes come from the values of P alone."""
    X, y, z = np.array(X), np.array(y), [int(one) for one in np.multiply(x_line, y_line)]
    w, updates = np.zeros(2, int), []
    for k in islice(cycle(range(4)), 100):
        if y[k] * (w @ X[k]) <= 0:
            w, updates = w + y[k] * X[k], [*updates, k + 1]
    r_squared, rho = max(int(x @ x) for x in X), Fraction(int(min(y * (X @ v))), 5)

    def P(w):
        return w * w / 2 + int(C) * sum(loss(one * w, int(a)) for one in z)

    def slope(w, h):
        return (P(w + h) - P(w)) / h - h / 2  # exact, on one piece of P

    h, zero = Fraction(1, 1000), Fraction(0)
    best = min((Fraction(1, one) for one in z), key=P)
    left, right = slope(best, -h), slope(best, h)
    assert np.dot(v, v) == 25 and rho > 0 and 4 <= len(updates) <= 6 and left < 0 < right
    assert (right / (left - right)).denominator <= 50
    return {
        "by_hand": {"updates": updates, "w_final": w},
        "radius": {"r_squared": r_squared, "rho": rho, "bound": r_squared / rho**2},
        "at_zero": {"g_low": slope(zero, -h), "g_high": slope(zero, h)},
        "minimum": {"best_w": best, "corner_slope": right / (left - right)},
    }


def typed(solution):
    """The answer cells as a student would type them, to four decimals."""
    return {
        cell: "\n".join(f"{k} = {np.array(v, float).round(4).tolist()}" for k, v in values.items())
        for cell, values in solution.items()
    }


@pytest.mark.parametrize("step", [1200, pytest.param(20, marks=slow)])
def test_the_checks_take_four_decimals_and_refuse_another_student_s_answers(step):
    cells, instances = with_tests(as_released(NAME), BY_HAND), instances_of(NAME)
    for k in range(0, len(instances), step):
        mine = on_instance(cells, instances[k])
        right, theirs = (typed(solved(**instances[j])) for j in (k, k - 1000))
        assert failures(mine) == failures(answered(mine, right)) == {}, instances[k]
        failed = failures(answered(mine, theirs))
        assert ("test_at_zero" in failed) == (right["at_zero"] != theirs["at_zero"])
        assert bool({"test_best_w", "test_corner_slope"} & set(failed)) == (
            right["minimum"] != theirs["minimum"]
        )
        assert bool({"test_updates", "test_w_final"} & set(failed)) == (
            right["by_hand"] != theirs["by_hand"]
        )


@slow
def test_every_instance_is_tidy_and_two_seldom_share_an_answer():
    answers = [typed(solved(**one)) for one in instances_of(NAME)]
    for cell, bound in {"by_hand": 0.001, "radius": 0.13, "at_zero": 0.01, "minimum": 0.06}.items():
        counts = np.array(list(Counter(one[cell] for one in answers).values()))
        assert counts @ counts / counts.sum() ** 2 < bound, cell


def test_the_classic_problem_is_of_the_same_kind():
    data = posed(cells_of(NAME)).data
    right = typed(solved(**{name: data[name] for name in instances_of(NAME)[0]}))
    assert failures(answered(with_tests(cells_of(NAME), BY_HAND), right)) == {}


def separable(seed, n=14, d=3):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, d)), np.resize([1, -1], n)
    X[:, 0] = y * (abs(X[:, 0]) + 0.2) + 1
    return X, y


def hard_margin(X, y):
    best, alpha = SVC(kernel="linear", C=1e6, tol=1e-9).fit(X, y), np.zeros(len(y))
    alpha[best.support_] = abs(best.dual_coef_[0])
    return best.coef_[0], best.intercept_[0], alpha


@pytest.mark.parametrize("seed", range(4))
def test_the_perceptron_and_leave_one_out_agree_with_scikit_learn_and_keep_their_bounds(seed):
    X, y = separable(seed)
    w, b, count = model()["perceptron"](X, y)
    theirs = Perceptron(shuffle=False, tol=None, max_iter=500).fit(X, y)
    assert np.allclose([*w, b], [*theirs.coef_[0], *theirs.intercept_])
    assert count <= model()["mistake_bound"](X, y, *hard_margin(X, y)[:2])

    error, bound = model()["leave_one_out"](hard_margin, X, y)
    scores = cross_val_score(SVC(kernel="linear", C=1e6, tol=1e-9), X, y, cv=LeaveOneOut())
    assert error == pytest.approx(1 - scores.mean()) and error <= bound


def test_the_bound_is_reached_on_the_worst_data():
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])  # at right angles, with their constant 1
    bound = model()["mistake_bound"](X, y, np.array([3.0]), 0)
    assert model()["perceptron"](X, y)[2] == pytest.approx(bound) == 2


def test_the_solver_agrees_with_a_search_that_uses_no_slopes():
    rng = np.random.default_rng(0)
    y = np.where(rng.random(200) < 0.3, -1, 1)
    X = rng.normal(size=(200, 2)) + y[:, None] + [40, -7]

    def P(v):
        return v[:2] @ v[:2] / 2 + 0.02 * loss(y * (X @ v[:2] + v[2]), 3).sum()

    best = minimize(
        lambda v: P(np.r_[v[:2], v[2] - v[:2] @ [40, -7]]), [1, 1, 1], method="Nelder-Mead"
    )
    assert P(np.append(*model()["train"](X, y, 0.02, 3, rng))) == pytest.approx(best.fun, rel=3e-3)


def test_the_features_agree_with_scikit_learn_s_kernel():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6, 3))
    features = model()["laplace_features"](3, 0.4, 100_000, rng)(X)
    assert np.allclose(features @ features.T, laplacian_kernel(X, gamma=0.4), atol=0.015)


@slow
def test_the_budget_is_200_steps_of_50_rows_in_each_run():
    counting = (
        "\nuncounted, calls = step, []\n"
        "def step(w, b, X, y, t, *rest):\n"
        "    calls.append((t, X.shape))\n"
        "    return uncounted(w, b, X, y, t, *rest)"
    )
    notebook = Cells()
    for cell in only(["test_budget"], {"step": source_of("step") + counting}):
        assert not cell.is_code or notebook.run(cell.source).passed
    assert notebook.variables["calls"] == [(t, (50, 200)) for t in range(1, 201)] * 2  # two tables


def test_a_feature_map_that_changes_its_argument_is_told_so():
    """This is no attempt, because the judge would hold such work and give it no score."""
    answer = source_of("laplace").replace("def psi(X):", "def psi(X):\n        X += 1")
    failed = failures(only(["test_laplace"], {"laplace": answer}))
    assert "must not change its argument" in failed["test_laplace"].message


def reseeded(answers, seed):
    """The same answers, which draw other random numbers from the generators that they are given."""
    wrapper = """
def reseeded(function):
    return lambda *given: function(*given[:-1], np.random.default_rng([{}, given[-1].integers(99)]))
train, laplace_features, make_features = map(reseeded, [train, laplace_features, make_features])"""
    return answers | {"budget": answers.get("budget", source_of("budget")) + wrapper.format(seed)}


@slow
@pytest.mark.parametrize("seed", range(2))
def test_right_answers_pass_with_other_random_numbers(seed):
    right = [one["cells"] for one in attempts_at(NAME) if not one["loses"]]
    for answers in [{}, *(one for one in right if {"train", "laplace"} & set(one))]:
        assert failures(only(RANDOM, reseeded(answers, seed))) == {}


@slow
def test_the_model_answer_quotes_the_race():
    cells = [cell for cell in cells_of(NAME) if not cell.is_test]
    shown = next(outcome.stdout for cell, outcome in execute(cells) if cell.id == "show_race")
    *numbers, unlucky = re.findall(r"\d[\d.]*%|\d+", shown)
    assert set(numbers) <= set(re.findall(r"\d[\d.]*%|\d+", source_of("findings")))
    assert unlucky == "2" and "the two unlucky sets" in source_of("findings")


@slow
@pytest.mark.parametrize(("gamma", "percent"), [(2, 92), (0.2, 81), (20, 65)])
def test_the_model_answer_quotes_the_accuracies(gamma, percent):
    answer = source_of("budget").replace(", 2, 200", f", {gamma}, 200")
    *_, (_, outcome) = execute(only(["test_budget"], {"budget": answer}))
    assert round(float(re.search(r"([\d.]+)%", outcome.stdout or outcome.message)[1])) == percent
    assert re.search(rf"gamma = {gamma}\$[^.]* about {percent}%", source_of("choices"))
