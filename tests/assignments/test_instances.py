"""The personal problems of every assignment, and the mathematics of those of two of them."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from course_svm import Problem
from course_svm.exact import solve_exact
from tests.assignments.instances import (
    LABELS,
    PERSONAL,
    instances_of,
    on_instance,
    posed,
    solve_five_points,
)
from tests.assignments.notebooks import answered, cells_of, execute, failures

BY_HAND = {
    "five_point_svm": ["hyperplane", "support", "width", "alpha", "objectives"],
    "ridge": ["sensors", "singular"],
}


def as_released(assignment):
    """The student version, with the model answers."""
    model = {cell.id: cell.source for cell in cells_of(assignment) if cell.is_answer}
    return answered(cells_of(assignment, "release"), model)


def with_tests(cells, answers):
    """The set-up, these answers, and the tests that follow each of them."""
    kept, is_wanted = [], True
    for cell in cells:
        is_wanted = cell.id in answers if cell.is_answer else is_wanted
        kept += [cell] * is_wanted
    return kept


@pytest.mark.parametrize("assignment", PERSONAL)
def test_there_are_enough_problems_and_the_model_answer_fits_one(assignment):
    instances = instances_of(assignment)
    assert len(instances) >= 2000
    cells = on_instance(cells_of(assignment), instances[len(instances) // 3])
    assert failures(cells) == {}
    problem = posed(cells)
    assert problem.statement != posed(cells_of(assignment)).statement
    for cell in cells:
        if cell.is_answer and not cell.is_code:
            assert not re.search(r"\{\{\w\w+\}\}", problem.fill(cell.source)), cell.id


@pytest.mark.parametrize("assignment", PERSONAL)
def test_the_release_does_not_say_how_problems_are_made(assignment):
    release = "\n".join(cell.source for cell in cells_of(assignment, "release"))
    assert not re.search(r"def (instances|answers)\(", release)


@pytest.mark.slow
@pytest.mark.parametrize("assignment", BY_HAND)
def test_the_model_answers_by_hand_pass_on_every_instance(assignment):
    cells = with_tests(as_released(assignment), BY_HAND[assignment])
    for instance in instances_of(assignment):
        assert failures(on_instance(cells, instance)) == {}, instance


@pytest.mark.slow
def test_constraints_decision_and_drawing_pass_on_a_spread_of_instances():
    asked = ["constraints", "hyperplane", "decide", "support", "drawing"]
    cells = with_tests(cells_of("five_point_svm"), asked)
    for instance in instances_of("five_point_svm")[::25]:
        assert failures(on_instance(cells, instance)) == {}, instance


@cache
def five_point_solutions():
    solutions = (solve_five_points(np.array(one["X"])) for one in instances_of("five_point_svm"))
    return [(tuple(w), b, tuple(alpha)) for w, b, alpha in solutions]


@pytest.mark.slow
def test_every_five_points_have_three_support_vectors_and_tidy_answers():
    for instance, (w, b, alpha) in zip(
        instances_of("five_point_svm"), five_point_solutions(), strict=True
    ):
        points = instance["X"]
        assert len(set(map(tuple, points))) == 5
        assert set(np.ravel(points)) <= set(range(9))
        assert all(w), "A level or upright line would be easier."
        assert all(v.denominator <= 4 and abs(v.numerator) <= 20 for v in (*w, b, *alpha))


def test_one_student_s_five_point_answers_seldom_fit_another():
    def chance(answers):
        counts = np.array(list(Counter(answers).values()))
        return counts @ counts / counts.sum() ** 2

    solutions = five_point_solutions()
    assert chance(solutions) < 0.001
    assert chance((w, b) for w, b, _ in solutions) < 0.002
    assert chance(alpha for *_, alpha in solutions) < 0.006
    assert chance(np.dot(w, w) for w, *_ in solutions) < 0.2  # the width, and both objectives
    assert chance(tuple(map(bool, alpha)) for *_, alpha in solutions) < 0.13


def on_paper(w, b, alpha):
    """The answers as a student would type them, to four decimals."""
    w, alpha = (np.array(v, dtype=float).round(4) for v in (w, alpha))
    return {
        "hyperplane": f"w, b = {w.tolist()}, {float(b):.4f}",
        "support": f"support_vectors = {(np.flatnonzero(alpha) + 1).tolist()}",
        "width": f"width = {2 / np.linalg.norm(w):.4f}",
        "alpha": f"alpha = {alpha.tolist()}",
        "objectives": f"primal_value = dual_value = {w @ w / 2:.4f}",
    }


@pytest.mark.parametrize("step", [400, pytest.param(17, marks=pytest.mark.slow)])
def test_the_checks_take_four_decimals_and_refuse_a_neighbour_s_line(step):
    cells = with_tests(as_released("five_point_svm"), BY_HAND["five_point_svm"])
    instances, solutions = instances_of("five_point_svm"), five_point_solutions()
    for k in range(0, len(instances), step):
        mine = on_instance(cells, instances[k])
        assert failures(answered(mine, on_paper(*solutions[k]))) == {}, instances[k]
        failed = failures(answered(mine, on_paper(*solutions[k - 1])))
        is_line_refused = bool({"test_sides", "test_scale", "test_widest"} & set(failed))
        assert is_line_refused == (solutions[k][:2] != solutions[k - 1][:2])
        assert ("test_alpha_optimal" in failed) == (solutions[k][2] != solutions[k - 1][2])


@pytest.mark.parametrize("fifth", [[4, 2], [3, 1], [5, 0], [3, 2.5]])
def test_moving_the_fifth_point_in_one_place_changes_everything(fifth):
    cells = cells_of("five_point_svm")
    assert sum(cell.source.count("[3, 2]") for cell in cells) == 1
    moved = [replace(c, source=c.source.replace("[3, 2]", str(fifth))) for c in cells]
    assert failures(moved) == {}

    problem = posed(moved)
    best = solve_exact(Problem(problem.value("X"), LABELS))
    assert f"x_5 = ({fifth[0]}, {fifth[1]})" in problem.statement
    assert problem.fill("{{w}}") != posed(cells).fill("{{w}}")
    old = on_paper([-1, 2], -2, [0.5, 0, 2, 0, 2.5])
    assert tuple(best.w) != (-1, 2)
    assert {"test_widest", "test_alpha_optimal"} <= set(failures(answered(moved, old)))


def test_a_right_answer_counts_even_if_the_earlier_ones_are_blank():
    blank = dict.fromkeys(["hyperplane", "support", "alpha"], "")
    cells = with_tests(cells_of("five_point_svm"), ["width", "objectives"])
    assert failures(answered(cells, blank)) == {}


def test_no_two_ridge_problems_share_a_counterexample():
    rows = [tuple(instance["first_row"]) for instance in instances_of("ridge")]
    assert len(set(rows)) == len(rows)
    assert all(len({*map(abs, row)} & {*range(1, 10)}) == 3 for row in rows)
    cells = with_tests(as_released("ridge"), ["singular"])
    theirs = "X_singular, d_singular, v_singular = [[1, 2, 3]], [0, 0, 1], [2, -1, 0]"
    for row, failed in [([1, 2, 3], []), ([1, 2, 4], ["test_singular"])]:
        mine = on_instance(answered(cells, {"singular": theirs}), {"first_row": row})
        assert list(failures(mine)) == failed


@pytest.mark.slow
@pytest.mark.parametrize("noise", list(permutations([0.1, 0.4, 1.5])))
def test_the_ridge_experiment_has_the_same_findings_for_each_order_of_sensors(noise):
    ran = execute(on_instance(cells_of("ridge"), {"noise": noise}))
    printed = next(outcome.stdout for cell, outcome in ran if cell.id == "show_experiment")
    accurate, noisy = np.reshape(re.findall(r"(\d\.\d+) for", printed), (2, 4)).astype(float)
    assert accurate.argmin() == 2  # the variances
    assert accurate[0] > 1.5 * accurate[2]
    assert np.ptp(noisy) < 0.05 * noisy.min()
