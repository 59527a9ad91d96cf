"""The numbers that the keys of large_data print, held against an exact solution."""

import re
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from tests.assignments.instances import instances_of, posed
from tests.assignments.notebooks import cells_of
from tests.assignments.test_large_data import NAME, solved


def rows_of(table):
    """The values in the body of a Markdown table."""
    plain = re.sub(r"\\tfrac\{(\d+)\}\{(\d+)\}", r"Fraction(\1, \2)", table).splitlines()[2:]
    return [[eval(one, {"Fraction": Fraction}) for one in line.split("$")[1::2]] for line in plain]


def require_right_working(key, data):
    for values in solved(**data).values():
        for name, value in values.items():
            assert np.allclose(np.array(key[name], float), np.array(value, float)), name

    X, y, w = np.array(data["X"]), np.array(data["y"]), np.zeros(2)
    for point, margin, new in rows_of(key["update_table"]):
        assert margin == y[point - 1] * (w @ X[point - 1]) <= 0
        w = w + y[point - 1] * X[point - 1]
        assert tuple(w) == new
    assert max(key["squared_lengths"]) == key["r_squared"] and min(key["along_v"]) == 5 * key["rho"]

    C, a, z = int(data["C"]), int(data["a"]), key["z"].tolist()
    assert C * (-a * key["positive_sum"] + key["negative_size"]) == key["g_low"]
    assert C * (-key["positive_sum"] + a * key["negative_size"]) == key["g_high"]
    assert key["rest"] + C * key["corner_z"] * key["corner_slope"] == 0

    def P(w):
        return Fraction(w * w, 2) + C * sum(max(0, 1 - one * w, 1 - a * one * w) for one in z)

    corners = rows_of(key["corner_table"])
    assert [w for w, _, _ in corners] == sorted([0, *(Fraction(1, one) for one in z if one > 0)])
    for w, *slopes in corners:
        steps = Fraction(-1, 1000), Fraction(1, 1000)
        assert slopes == [(P(w + h) - P(w)) / h - h / 2 for h in steps]


@pytest.mark.parametrize("count", [30, pytest.param(2400, marks=pytest.mark.slow)])
def test_the_working_of_the_keys_agrees_with_an_exact_solution(count):
    problem = posed(cells_of(NAME))
    classic = {name: value for name, value in problem.data.items() if name != "spiral"}
    for data in [classic, *Random(0).sample(instances_of(NAME), count)]:
        problem.data |= data
        require_right_working(problem.call(problem.variables["answers"]), data)
