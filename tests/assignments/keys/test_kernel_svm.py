"""The keys of kernel_svm, held against its checks and against the dual objective itself."""

import re
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, cells_of, failures

ANSWERS = ["errors", "top", "new"]
TESTS = ["test_errors", "test_eta", "test_top", "test_new_alpha", "test_gain"]
CELLS = [one for one in cells_of("kernel_svm") if one.id in ["setup", "data", *ANSWERS, *TESTS]]


def value_of(working, t=0):
    """Of a line of arithmetic in TeX."""
    return eval(working.replace(r"\cdot", "*"), {"t": t})


def require_right_working(key, K, y, alpha, C, pair):
    K, y, alpha, (i, j) = np.array(K), np.array(y), np.array(alpha), np.subtract(pair, 1)

    def D(alpha):
        return alpha.sum() - Fraction(1, 2) * ((alpha * y) @ K @ (alpha * y))

    def after(t):
        return alpha + t * y * ((np.arange(4) == i).astype(int) - (np.arange(4) == j))

    slopes = [(D(alpha + raised) - D(alpha - raised)) / 2 for raised in np.diag(y)]
    assert list(-key["errors"]) == slopes
    assert list(key["pair_errors"]) == [-slopes[i], -slopes[j]]
    assert list(key["pair_labels"]) == [y[i], y[j]]
    assert list(K @ key["signed"]) == list(key["scores"]) == list(key["errors"] + y)
    lines = re.findall(r"s_(\d) &= (.*?) = (-?\d+)", key["score_lines"])
    assert [(int(k), value_of(terms), int(total)) for k, terms, total in lines] == [
        (k, score, score) for k, score in enumerate(key["scores"], 1)
    ]

    for t in (1, 2):
        assert D(after(t)) - D(alpha) == key["slope"] * t - Fraction(key["eta"], 2) * t**2
    assert value_of(key["eta_terms"]) == key["eta"]
    assert D(after(key["t_star"] - 1)) == D(after(key["t_star"] + 1))

    for k, name in [(i, "i"), (j, "j")]:
        left, right = key[f"move_{name}"].split(" = ")
        assert (left, value_of(right, t=1)) == (rf"\alpha_{k + 1}", after(1)[k])
        assert key[f"room_{name}"] == max(t for t in range(C + 1) if 0 <= after(t)[k] <= C)
    allowed = [t for t in range(-C, C + 1) if after(t).min() >= 0 and after(t).max() <= C]
    assert key["step"] == max(allowed) < key["t_star"]  # the mark scheme relies on this
    assert list(key["new_alpha"]) == list(after(key["step"]))
    assert key["gain"] == max(D(after(t)) for t in allowed) - D(alpha)


@pytest.mark.parametrize("count", [100, pytest.param(2400, marks=pytest.mark.slow)])
def test_the_working_of_the_keys_agrees_with_the_dual_objective(count):
    problem = posed(CELLS)
    classic = {name: value for name, value in problem.data.items() if name != "rings"}
    for data in [classic, *Random(0).sample(instances_of("kernel_svm"), count)]:
        problem.data |= data
        require_right_working(problem.call(problem.variables["answers"]), **data)


def test_the_results_of_the_keys_pass_the_checks():
    instances = Random(1).sample(instances_of("kernel_svm"), 10)
    for cells in [CELLS, *(on_instance(CELLS, one) for one in instances)]:
        problem = posed(cells)
        key = problem.call(problem.variables["answers"])
        typed = {
            "errors": problem.fill("errors = {{errors}}"),
            "top": f"eta, t_star = {key['eta']}, {key['t_star']}",
            "new": problem.fill("new_alpha = {{new_alpha}}") + f"\ngain = {key['gain']}",
        }
        assert failures(answered(cells, typed)) == {}, problem.statement
