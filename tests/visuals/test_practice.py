"""Practice problems: what a student may type, and what they are told."""

from fractions import Fraction

import numpy as np
import pytest

from course_svm import Problem, widgets
from course_svm.exact import practice_problem, solve_exact
from course_svm.widgets._practice.diagnosis import (
    listed,
    mistake_in_hyperplane,
    mistake_in_multipliers,
)
from course_svm.widgets._practice.typed_numbers import read_numbers
from tests.visuals.driving import drawn, labels, press

# By hand: w = (1, 1/2), b = -1 and alpha = (5/8, 3/8, 1/4, 0).
BEST = solve_exact(Problem([[0, 0], [2, 0], [1, 2], [4, 4]], [-1, 1, 1, 1]))


def fractions(text):
    return [Fraction(word) for word in text.split()]


@pytest.mark.parametrize(
    "text",
    [
        "1/2, -3",
        "(0.5,-3.)",
        "[ .5  -3 ]",
        "w = (+2/4; -6/2),",
        "1 / 2, - 3",
        "1/2\t−3\n",
        "（１／２，－３）",
        "0。5、–3",
        "w1=50 %, w_2 = 1.5/-0.5",
        "w = (1/2), b=-3",
        "1/2 and -3",
        "k=1: 1/2, k=3: -3",
        "0.5 <= b ≤ -3",
        "1/2\N{NO-BREAK SPACE}-3",
    ],
)
def test_every_usual_spelling_reads_the_same(text):
    assert read_numbers(text, "w", 2) == [Fraction(1, 2), -3]


@pytest.mark.parametrize(
    "text, says",
    [
        ("1/0, 2", "divides by zero"),
        ("1", "needs 2 numbers, and you gave 1"),
        ("1 1/2, 3", "3/2 or 1.5"),
        ("0,5; 3", "3/2 or 1.5"),
        ("1½, 2", "“1½” in w cannot be read"),
        ("2², 1", "cannot be read"),
        ("1 - 2", "cannot be read"),
        ("1/2(1, 3)", "cannot be read"),
        ("-(1, 3)", "cannot be read"),
        ("sqrt(2), 1", "cannot be read"),
        ("nan, inf", "cannot be read"),
        ("1e999999999, 1", "cannot be read"),
        ("9**9**9, 1", "cannot be read"),
        ("1" * 21 + ", 1", "cannot be read"),
        ("1 " * 200, "at most 300 characters"),
    ],
)
def test_anything_else_is_refused_with_a_reason(text, says):
    with pytest.raises(ValueError, match=says):
        read_numbers(text, "w", 2)


@pytest.mark.parametrize(
    "answer, says",
    [
        ("1 0.501 -1", "close, but the check is exact"),
        ("0 0 -1", "no line"),
        ("-1 -1/2 1", "sides are swapped"),
        ("2 1 -2", "nearest points have y f(x) = 2"),
        ("1 1/2 1", "b has the wrong sign"),
        ("1 1/2 -5", "at a support vector"),
        ("1 0 -3/2", "point 3 has y f(x) = -1/2"),
        ("1 0 -1", "point 3 has y f(x) = 0"),
        ("2 0 -1", "passes 0.5 from point 1"),
    ],
)
def test_each_mistake_in_the_line_is_named(answer, says):
    *w, b = fractions(answer)
    assert says in mistake_in_hyperplane(BEST, w, b)


@pytest.mark.parametrize(
    "answer, says",
    [
        ("0.62 0.38 0.25 0", "close, but the check is exact"),
        ("-5/8 3/8 1/4 0", "multiplied by the labels"),
        ("1 2 -1 0", "point 3 is negative"),
        ("5/4 3/4 1/2 0", "twice too large"),
        ("5/16 3/16 1/8 0", "half of what"),
        ("5 3 2 0", "not its scale"),
        ("5/8 1/4 3/8 0", "wrong order"),
        ("1 1 1 0", "2 for the class +1 and 1 for"),
        ("1 1/2 0 1/2", "does not touch point 4"),
        ("1/2 1/2 0 0", "Σ α y x = (1, 0)"),
        ("0 0 0 0", "Σ α y x = (0, 0)"),
    ],
)
def test_each_mistake_in_the_multipliers_is_named(answer, says):
    assert says in mistake_in_multipliers(BEST, fractions(answer))


def test_the_answer_worked_by_hand_has_no_mistake():
    assert mistake_in_hyperplane(BEST, fractions("1 1/2"), -1) is None
    assert mistake_in_multipliers(BEST, fractions("0.625 3/8 2/8 0")) is None


@pytest.mark.parametrize("seed", range(12))
def test_the_solution_passes_and_no_changed_entry_does(seed):
    best = practice_problem(seed, n=3 + seed % 6)
    right = [*best.w, best.b, *best.alpha]

    def passes(v):
        return not (mistake_in_hyperplane(best, v[:2], v[2]) or mistake_in_multipliers(best, v[3:]))

    assert passes(right)
    for i in range(len(right)):
        for change in [Fraction(1, 10**18), -1, 3]:
            assert not passes([*right[:i], right[i] + change, *right[i + 1 :]])


def test_a_problem_from_the_blank_page_to_the_next_one():
    live, best = widgets.practice(seed=4), practice_problem(4)
    (ax,) = live.axes
    assert labels(ax) == ["y = +1", "y = −1"] and "✓" not in live.sentence
    for x, label in zip(best.problem.X.astype(int), best.problem.y, strict=True):
        assert listed(x) in live.sentence.split("Class −1")[int(label < 0)]

    live.set(w="1, 1", b="-5", alpha="1, 2")
    assert np.allclose(drawn(ax, "your line").sum(axis=1), 5)
    assert "✗" in live.sentence and "α needs 5 numbers" in live.sentence
    assert "Give a 0 for each point" in live.sentence
    live.set(w="one, two", alpha=listed(best.alpha))
    assert "“one”" in live.sentence and "✓ α" in live.sentence and "proves" not in live.sentence
    live.set(w=listed(best.w), b=str(best.b))
    press(live, "Check")
    assert f"both {best.w @ best.w / 2}, which proves it" in live.sentence

    live.set(show="support")
    assert np.array_equal(drawn(ax, "support vector"), best.problem.X[best.alpha > 0])
    assert "Solution" not in live.sentence
    live.set(show="solution")
    assert np.allclose(best.decision_function(drawn(ax, "optimal line")), 0)
    assert f"α = {listed(best.alpha)}" in live.sentence

    press(live, "New problem")
    assert live.sentence == widgets.practice(seed=5).sentence and ax.get_title() == "Problem 5"
    assert labels(ax) == ["y = +1", "y = −1"] and live.error is None


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_extreme_lines_are_marked_without_an_error():
    live, huge = widgets.practice(n=8), "9" * 20
    for w, b in [("0 0", "0"), (f"1/{huge} 0", huge), (f"{huge} -{huge}", f"1/{huge}")]:
        live.set(w=w, b=b)
        assert "✗" in live.sentence and live.error is None
