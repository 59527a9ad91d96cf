"""What the keys of five_point_svm quote, against Cramer's rule and the definitions."""

import re
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import pytest

from course_svm import checks
from tests.assignments.instances import LABELS, instances_of, on_instance, posed, solve_five_points
from tests.assignments.notebooks import cells_of

ID = "five_point_svm"


@cache
def sample():
    """The classic problem, and then personal ones."""
    return [None, *Random(0).sample(instances_of(ID), 150)]


def quoted(k):
    cells = cells_of(ID)
    problem = posed(on_instance(cells, sample()[k]) if k else cells)
    return problem.value("X"), problem.call(problem.variables["answers"])


def value_of(tex, **values):
    """A linear expression, read back from the TeX that a marker sees."""
    text = re.sub(r"\\t?frac\{(\d+)\}\{(\d+)\}", r"Fraction(\1, \2)", tex)
    text = re.sub(r"(?<=\d) (?=[a-z])", " * ", re.sub(r"[\\_{}&]", "", text))
    return eval(text.strip(), {"Fraction": Fraction}, values)


def rows_of(equations, unknowns):
    """The factors of each equation, and then its right-hand side."""
    units = [{name: int(name == one) for name in unknowns} for one in unknowns]
    sides = [one.split("=") for one in equations.split(r", \qquad ")]
    return [[*(value_of(left, **one) for one in units), value_of(right)] for left, right in sides]


@pytest.mark.parametrize("ks", [range(12), pytest.param(range(12, 151), marks=pytest.mark.slow)])
def test_the_results_and_each_step_of_the_working_are_right(ks):
    for X, key in map(quoted, ks):
        w, b, alpha = solve_five_points(X)
        active, margins = np.flatnonzero(alpha), LABELS * (X @ w + b)
        assert (list(key["w"]), key["b"], list(key["alpha"])) == (list(w), b, list(alpha))
        assert list(key["margins"]) == list(margins)
        assert key["squared_norm"] == key["alpha_sum"] == 2 * key["objective"] == w @ w
        assert key["width"] ** 2 == 4 / (w @ w)
        assert float(key["rounded_width"]) == pytest.approx(float(key["width"]), abs=5e-4)
        assert key["score"].subs({"u": 7, "v": 11}) == w @ [7, 11] + b

        for name, rows in [
            ("positives", [0, 1, 2]),
            ("negatives", [3, 4]),
            ("active_points", active),
        ]:
            named = re.findall(r"x_(\d) = \((\d), (\d)\)", key[name])
            assert np.array(named, int).tolist() == [[i + 1, *X[i]] for i in rows]
        assert re.findall(r"\d", key["zeros"]) == [str(i + 1) for i in range(5) if not alpha[i]]

        sides = re.findall(r": &(.*?)&\\ge 1", key["constraints"])
        at_a_point = [value_of(side, w1=100, w2=10, b=1) for side in sides]
        assert at_a_point == list(LABELS * (X @ [100, 10] + 1))
        equations = np.array(rows_of(key["equations"], ["w1", "w2", "b"]))
        assert equations.tolist() == [[*X[i], 1, LABELS[i]] for i in active]
        differences = rows_of(key["differences"], ["w1", "w2", "b"])
        assert differences == (equations[1:] - equations[0]).tolist()
        stationarity = np.array(rows_of(key["stationarity"], [f"alpha{i + 1}" for i in active]))
        assert stationarity.T.tolist() == [
            *([*LABELS[i] * X[i], LABELS[i]] for i in active),
            [*w, 0],
        ]

        midpoints = {value_of(one) for one in key["midpoints"].split(r",\ ")}
        assert len(midpoints) == 2
        assert all(w @ [*map(Fraction, one)] + b == 0 for one in midpoints)


@pytest.mark.parametrize("k", range(4))
def test_the_picture_shows_all_that_the_question_asks_for(k):
    X, key = quoted(k)
    w, b, alpha = solve_five_points(X)
    picture = checks.Drawing.made_by(key["picture"])
    assert picture.has_points(X)
    assert all(picture.has_line(w, float(b - level)) for level in (-1, 0, 1))
    assert picture.sets_apart(X[alpha > 0], X[alpha == 0])


def test_the_largest_multiplier_is_that_of_the_only_support_vector_of_its_class():
    for k in range(12):
        alpha = solve_five_points(quoted(k)[0])[2]
        assert np.count_nonzero(alpha[LABELS[alpha.argmax()] == LABELS]) == 1
