"""The numbers that the keys of first_svm print, held against its checks and against plain sums."""

import re
from fractions import Fraction

import numpy as np
import pytest

from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, cells_of, failures
from tests.assignments.test_first_svm import NAME, by_hand, solved


def read(tex):
    """The exact value of a printed number, sum or vector."""
    text = re.sub(r"\\tfrac\{(\d+)\}\{(\d+)\}", r"\1/\2", tex.strip("$ "))
    text = text.replace(r"\cdot", "*").replace("^", "**")
    return eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", text), {"Fraction": Fraction})


def printed(problem, name):
    return read(problem.fill(f"{{{{{name}}}}}"))


def columns(table):
    rows = (map(read, line.strip("|").split("|")) for line in table.splitlines())
    return [list(column) for column in zip(*rows, strict=True)]


def problems(step):
    cells = [cell for cell in cells_of(NAME) if cell.id == "data"]
    yield posed(cells)
    for instance in instances_of(NAME)[::step]:
        yield posed(on_instance(cells, instance))


@pytest.mark.parametrize("step", [60, pytest.param(1, marks=pytest.mark.slow)])
def test_every_result_and_every_step_is_printed_exactly(step):
    for problem in problems(step):
        right = {k: v for cell in solved(**problem.data).values() for k, v in cell.items()}
        for name, value in right.items():
            assert np.array_equal(printed(problem, name), value), (name, problem.data)

        X, y = problem.data["X"], problem.data["y"]
        wines, points, sums, scores = columns(problem.fill("{{score_rows}}"))
        assert wines == [1, 2, 3, 4, 5, 6] and np.array_equal(points, X)
        assert sums == scores == right["scores"]
        _, sums, scores, labels, reached, slack = columns(problem.fill("{{slack_rows}}"))
        w, w_wide = (np.array(printed(problem, name)) for name in ("w", "w_wide"))
        assert sums == scores == list(X @ w_wide + printed(problem, "b_wide"))
        assert labels == y and reached == list(np.multiply(y, scores)) and slack == right["slack"]

        sizes = np.abs(right["scores"])
        nearest = np.flatnonzero(sizes == sizes.min()) + 1
        assert problem.fill("{{nearest_wines}}") == "{} and {}".format(*nearest)
        steps = {
            "nearest": sizes.min(),
            "w_squares": w @ w,
            "w_length": sizes.min() / right["margin"],
            "margin_rounded": round(right["margin"], 3),
            "scaled_squares": 2 * right["cost_narrow"],
            "wide_squares": w_wide @ w_wide,
            "wide_size": w_wide @ w_wide / 2,
            "total_slack": sum(slack),
        }
        assert {name: printed(problem, name) for name in steps} == steps, problem.data


def test_the_checks_accept_what_the_keys_print():
    cells = by_hand(cells_of(NAME))
    for problem in problems(800):
        typed = {
            cell: "\n".join(
                f"{name} = {np.array(printed(problem, name), float).tolist()}" for name in names
            )
            for cell, names in solved(**problem.data).items()
        }
        typed["tie"] += "\nabove_tie = 'B'"
        assert failures(answered(on_instance(cells, problem.data), typed)) == {}, problem.data
