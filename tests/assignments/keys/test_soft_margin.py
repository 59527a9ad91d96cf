"""What the keys of soft_margin quote, against exact working by hand and the definitions."""

import re
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import pytest

from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import cells_of
from tests.assignments.test_svm_instances import soft_margin

ID = "soft_margin"
SAMPLES = [range(25), pytest.param(range(25, 401), marks=pytest.mark.slow)]


@cache
def sample():
    """The classic problem, and then personal ones."""
    return [None, *Random(0).sample(instances_of(ID), 400)]


@cache
def quoted(k):
    cells = cells_of(ID)
    problem = posed(on_instance(cells, sample()[k]) if k else cells)
    return problem.data, problem.call(problem.variables["answers"])


def number(tex):
    """Read back from what a marker sees, so that a rounded decimal would be wrong."""
    return Fraction(re.sub(r"\\tfrac\{(\d+)\}\{(\d+)\}", r"\1/\2", tex))


def rows_of(table):
    return [re.findall(r"\$(.*?)\$", line)[1:] for line in table.splitlines() if "$" in line]


def total(terms):
    return sum(map(int, re.findall(r"-?\d+", terms.replace(" ", ""))))


def points(text):
    return list(map(int, re.findall(r"\d", text)))


@pytest.mark.parametrize("ks", SAMPLES)
def test_the_keys_for_the_large_c_are_right(ks):
    for data, key in map(quoted, ks):
        x, y = np.array(data["x"]), np.array(data["y"])
        right = {name: one for cell in soft_margin(**data).values() for name, one in cell.items()}
        margins = y * (right["w"] * x + right["b"])
        for name in ["w", "b", "slack", "alpha"]:
            assert np.array_equal(key[name], right[name])
        for name in ["free", "bound", "misclassified"]:
            assert points(key[name]) == list(np.ravel(right[name]))
        assert points(key["bound"]) == list(right["violations"])
        assert points(key["outer"]) == list(np.flatnonzero(margins > 1) + 1)
        assert list(key["margins"]) == list(margins)

        for name, more in [
            ("margin", []),
            ("slack", [right["slack"]]),
            ("alpha", [right["alpha"]]),
        ]:
            shown = [list(map(number, row)) for row in rows_of(key[f"{name}_table"])]
            assert shown == list(map(list, [range(1, 7), x, y, margins, *more]))
        equations = re.findall(r"f\((-?\d+)\) = \1 \\cdot w \+ b = (-?1)", key["equations"])
        assert np.array(equations, int).tolist() == [[x[i - 1], y[i - 1]] for i in right["free"]]
        assert set(right["alpha"][right["free"] - 1]) == {a := key["free_alpha"]}
        assert a * total(key["free_sum"]) + data["C"] * total(key["bound_sum"]) == right["w"]


@pytest.mark.parametrize("ks", SAMPLES)
def test_the_keys_for_the_small_c_are_right(ks):
    for data, key in map(quoted, ks):
        x, y, solved = np.array(data["x"]), np.array(data["y"]), soft_margin(**data)
        right = solved["small"] | solved["interval"]
        alpha, w = right["alpha_small"], right["w_small"]
        for name in ["w_small", "b_low", "b_high"]:
            assert number(str(key[name])) == right[name]
        assert points(key["small_bound"]) == list(np.flatnonzero(alpha) + 1)
        assert max(alpha) * total(key["small_sum"]) == w

        *_, shown, limits = rows_of(key["limit_table"])
        assert list(map(number, shown)) == [number(str(a)) for a in key["alpha_small"]] == [*alpha]
        for i, (_, relation, end) in enumerate(map(str.split, limits)):
            inside = number(end) + {r"\ge": 1, r"\le": -1}[relation]
            assert y[i] * (w * x[i] + number(end)) == 1
            assert (y[i] * (w * x[i] + inside) < 1) == (alpha[i] > 0)


@pytest.mark.parametrize("w", [Fraction(-3, 7), Fraction(1, 20), 2])
def test_for_any_slope_the_best_b_runs_from_the_third_corner_to_the_fourth(w):
    for data, _ in map(quoted, range(10)):
        x, y = np.array(data["x"]), np.array(data["y"])
        corners = sorted(y - w * x)
        slacks = {b: np.maximum(0, 1 - y * (w * x + b)).sum() for b in corners}
        assert {b for b in corners if slacks[b] == min(slacks.values())} == {*corners[2:4]}
