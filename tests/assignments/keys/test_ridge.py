"""What the keys of `ridge` quote for the three sensors and for the counterexample."""

from random import Random

import numpy as np
import pytest
import sympy as sp

from course_svm import checks
from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import cells_of
from tests.checks.cells import Cells


def assert_keys_are_right(instance):
    cells = [cell for cell in cells_of("ridge") if cell.is_code]
    cells = on_instance(cells, instance) if instance else cells
    problem = posed(cells)
    key = problem.call(problem.variables["answers"])
    noise, first_row = problem.value("noise"), problem.value("first_row")

    quiet, middle, noisy = (noise[key[f"{one}_sensor"] - 1] for one in ("quiet", "middle", "noisy"))
    assert quiet < middle < noisy

    X, v, A = key["one_row"], key["null_vector"], key["singular_matrix"]
    assert np.array_equal(A, X.T @ X + np.diag([0, 0, 1]))
    assert not (A @ v).any()
    terms = sp.sympify(key["row_times_vector"].replace(")(", ")*("), evaluate=False).args
    assert [term.doit() for term in terms] == list(X[0] * v)[:2]
    assert key["row_rule"] == (
        f"must be ${checks.tex(first_row)}$" if instance else "may be chosen freely"
    )

    sources, namespace = {cell.id: cell.source for cell in cells}, Cells()
    assert namespace.run(sources["data"]).passed
    namespace.variables |= {
        "sensor_diagonal": key["diagonal"],
        "X_singular": X,
        "d_singular": [0, 0, 1],
        "v_singular": v,
    }
    for test in ("test_sensors", "test_singular"):
        outcome = namespace.run(sources[test])
        assert outcome.passed, (instance, outcome.message)


def test_the_keys_of_the_classic_problem_pass_its_checks():
    assert_keys_are_right(None)


@pytest.mark.parametrize("count", [30, pytest.param(600, marks=pytest.mark.slow)])
def test_the_keys_of_personal_problems_pass_their_checks(count):
    for instance in Random(0).sample(instances_of("ridge"), count):
        assert_keys_are_right(instance)
