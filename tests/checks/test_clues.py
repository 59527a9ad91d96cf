"""When no named mistake fits, a message says how the answer differs, and says nothing false."""

import numpy as np
import pytest
import sympy as sp

from course_svm import checks
from course_svm.checks._answers.advice import ADVICE
from course_svm.checks._answers.student_code import quote
from course_svm.checks._clues.differences import Trial, differences
from tests.checks.cells import Cells
from tests.checks.test_recording import stand_ins

RNG = np.random.default_rng(0)
CASES = [
    (RNG.integers(1, 9, (n, d)) / 2 - 2.25, np.resize([1, -1, -1], n), C)
    for n, d, C in [(2, 2, 0.5), (3, 2, 3.0), (4, 3, 7.0), (5, 2, 1.5)]
]
MATRIX = "np.outer(y, y) * (X @ X.T) + C * np.eye(len(y))"
SLACK = "np.maximum(0, C - y * X.sum(axis=1) * 4)"


def told(answer, check, **names):
    """The message of a check, which is one line that can use `f` and the `names`."""
    cells = Cells()
    cells.variables |= {"np": np, "sp": sp, "checks": checks, **names}
    assert cells.run(answer).passed
    outcome = cells.run(f"@checks.run\ndef check(f):\n    {check}")
    assert outcome.ename == "WrongAnswer", outcome.message
    assert len(str(outcome.error)) < 500
    return str(outcome.error)


def reference_of(formula):
    return eval(f"lambda X, y, C: {formula}")


def about_function(wrong, right, options=""):
    check = f"checks.function(f, right, cases, {options})"
    answer = f"def f(X, y, C):\n    return {wrong.replace('RIGHT', f'({right})')}"
    return told(answer, check, right=reference_of(right), cases=CASES)


@pytest.mark.parametrize(
    ("wrong", "right", "says"),
    [
        ("-RIGHT", MATRIX, "the right size, but the wrong sign"),
        ("RIGHT / 2", MATRIX, "always 1/2 times the right one"),
        ("RIGHT * len(y)", SLACK, "multiplied by the number of rows of `X`"),
        ("RIGHT / C", MATRIX, "divided by `C`"),
        ("RIGHT - 1", MATRIX, "the right one minus 1."),
        ("RIGHT + C", MATRIX, "the right one plus `C`"),
        ("RIGHT ** 2", MATRIX, "always r squared"),
        ("RIGHT.astype(int)", MATRIX, "lost its fractional part"),
        ("RIGHT.T", "C * y[:, None] * X", "the transpose"),
        ("np.roll(RIGHT, 1)", SLACK, "one place off"),
        ("RIGHT[::-1]", SLACK, "in reverse order"),
        ("RIGHT[:-1]", "C * y * X[:, 0]", "stops too early"),
        ("C * y[:, None] * X", "C * y @ X", "a sum is missing"),
        ("C * (y[:, None] * X).sum(axis=1)", "C * y @ X", "follows the number of rows of `X`"),
        ("RIGHT + np.diag(X[:, 0] ** 3)", MATRIX, "wrong only on the diagonal"),
        ("C * X[:, 0] * y * y", "C * X[:, 0] * y", "multiplied by `y`"),
        ("np.where(y > 0, RIGHT, X[:, 1] ** 3)", "C * X[:, 0]", "only where `y` is negative"),
        ("np.append(RIGHT[:-1], 0)", "C * y * X[:, 0]", "only in its last entry"),
        ("C - y * X.sum(axis=1) * 4", SLACK, "falls below 0"),
        ("(C * y, 2 * X)", "(C * y, X)", "Part 1 is always right. Part 2 is always 2 times"),
        ("RIGHT[::-1]", "(C * y, X)", "right parts, in the wrong order"),
        ("np.exp(X * y[0] / C)", "np.exp(X * C)", r"given 1 / `C` in place of `C`"),
        ("np.exp(X * y[0])", "np.exp(X * C)", "never uses `C`"),
        ("C > 0.7 and len(X) > y[0]", "bool(C > 5)", "errs only by saying True"),
        ("np.flatnonzero(y < 0 * C * X[0, 0]) + 1", "set(np.flatnonzero(y < 0))", "off by one"),
    ],
)
def test_a_function_is_told_how_it_differs(wrong, right, says):
    assert says in about_function(wrong, right)


def test_a_pattern_must_hold_on_every_input():
    message = about_function("RIGHT * (2 if len(y) < 5 else 3)", MATRIX)
    assert "times" not in message


def test_unrelated_results_are_given_no_pattern():
    rng = np.random.default_rng(1)
    for _ in range(30):
        trials = [
            Trial(rng.normal(size=len(y)), rng.normal(size=len(y)), {"X": X, "y": y, "C": C})
            for X, y, C in CASES
        ]
        assert differences(trials, "It") == []


def test_an_integer_array_that_drops_fractions_is_not_blamed_on_another_change():
    answer = "def f(m, a):\n    return np.where(m < 0, np.full_like(m, a), 0)"
    cases = [(np.array([-1, 2]), 1.5), (np.array([-3, 0, -2]), 2.5), (np.array([-1.0, 1.0]), 0.5)]
    message = told(answer, "checks.function(f, lambda m, a: a * (m < 0), c)", c=cases)
    assert "the same numbers as floats in place of `m`" in message


def test_a_loop_that_never_ends_on_other_arguments_does_not_stop_the_message():
    loop = "def {}(y, k):\n    while not {{-1, 1}} == set(y):\n        pass\n    return {}\n"
    answer = loop.format("f", "np.cos(k)") + loop.format("g", "k + y[0]")
    cases = [(np.array([1, -1, sign]), k) for sign, k in [(1, 0.5), (-1, 2.0), (1, 3.0)]]
    assert "but it should be 1.5" in told(answer, "checks.function(f, g, c)", c=cases)


def test_the_kind_of_input_that_fails_is_named():
    answer, cases = "def f(z):\n    return z**3 if z > 0 else np.sin(z)", range(-5, 6, 1)
    message = told(answer, "checks.function(f, lambda z: z**3, c)", c=[(z,) for z in cases])
    assert "only when `z` is negative" in message


def test_the_working_is_shown_when_nothing_explains_the_result():
    working = "working=lambda X, y, C: {'twice C': 2 * C}"
    assert "twice C = 1." in about_function("np.cos(C * y @ X)", "C * y @ X", working)
    assert "twice C" not in about_function("-RIGHT", "C * y @ X", working)


def test_a_failure_that_the_check_catches_costs_no_search():
    calls = []
    assert checks.failure(checks.function, lambda x: calls.append(x) or 0, abs, [(1.0,), (2.0,)])
    assert set(calls) == {1, 2}


def test_a_record_gives_the_same_clue_as_the_code():
    right = reference_of("np.exp(C * X) + C * np.sin(X)")
    answer, check = "def f(X, y, C):\n    return np.exp(C * X) + y[0] * np.sin(X)", "use(f, right)"

    def use(f, right):
        checks.function(f, right, CASES)

    (recorded,) = stand_ins(lambda known: use(right, known), right=right)
    message = told(answer, check, use=use, right=right)
    assert "right when `C` is 1" in message
    assert told(answer, check, use=use, right=recorded) == message


a, b, c = sp.symbols("a b c", real=True)
FORMULA = a**2 * b / 2 - 3 * sp.exp(c) * a + b * c


@pytest.mark.parametrize(
    ("wrong", "says"),
    [
        (7 * FORMULA, "off by a constant factor"),
        (FORMULA * c, "The factor `c` does not belong"),
        (FORMULA / c**2 / 3, "a factor that depends only on `c`"),
        (FORMULA - 2 * b * c, "The term `-b*c` has the wrong sign. The rest is right."),
        (FORMULA + a * b * c, "The term `a*b*c` does not belong"),
        (FORMULA + 6 * b * c, "The term `7*b*c` has the wrong constant factor"),
        (FORMULA.subs(sp.exp(c), sp.exp(-c)), "The sign inside `exp(-c)`"),
        (FORMULA.subs(a**2, a**3), "The power in `a**3`"),
        (FORMULA - b * c + a * c, "in place of `a` in `a*c`"),
        (FORMULA - b * c, "a term with `b` and `c` is wrong or missing"),
    ],
)
def test_a_formula_is_told_which_term_is_wrong(wrong, says):
    (recorded,) = stand_ins(lambda right: checks.formula(FORMULA, right), right=FORMULA)
    for right in (FORMULA, recorded):
        assert says in told("f = wrong", "checks.formula(f, right)", wrong=wrong, right=right)


def test_a_bare_guess_learns_nothing_about_a_formula():
    assert "\n" not in told("f = 1", "checks.formula(f, right)", right=b)


def test_a_symbol_that_only_defines_another_is_not_shown():
    check = "checks.formula(f, b**2, using=[b], where={b: 2 * a})"
    assert told("f = b", check, a=a, b=b).startswith("At b = ")


@pytest.mark.parametrize(
    ("wrong", "right", "clue"),
    [
        ("[3, 6, 12]", [1, 2, 4], "It is off by a constant factor."),
        ("[4, 2, 1]", [1, 2, 4], "It has the right entries, in reverse order."),
        ("[1, 5, 7]", [1, 2, 4], ""),
        ("-5", 5, ""),
    ],
)
def test_a_value_is_given_no_number_and_no_place(wrong, right, clue):
    assert told(f"f = {wrong}", f"checks.equal(f, {right}, 'It')").partition("\n")[2] == clue


def test_contrast_names_the_term():
    x = np.arange(1.0, 7)
    terms = {"in x": x, "in x squared": x**2, "in x cubed": x**3}
    said = checks.contrast(x + x**3, x + x**2 + x**3, "It", terms)
    assert said == "The term in x squared is missing. The rest is right."


def test_floats_are_rounded_unless_that_would_make_two_equal():
    assert quote(np.array([1 / 3, 2.5])) == "np.array([0.3333, 2.5])"
    assert quote(np.array([0.3, 0.1 + 0.2])) == "np.array([0.3, 0.30000000000000004])"


def test_a_long_case_and_a_long_result_are_cut():
    cases = [(RNG.normal(size=(9, 9)), ["GATTACA" * 40], RNG.normal(size=30))]
    check = "checks.function(f, lambda X, y, C: X, cases)"
    message = told("def f(X, y, C):\n    return np.sin(X)", check, cases=cases)
    assert message.startswith("The result at [0, 0] is ")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("max(0, 1 - v)", "np.maximum(a, b)"),
        ("v > 0 and v < 1", "(a < b) & (b < c)"),
        ("0 < v < 1", "(a < b) & (b < c)"),
        ("1 if v > 0 else 0", "np.where"),
        ("v > 0 & v < 1", "in brackets"),
        ("math.exp(v)", "np.exp"),
        ("M @ v", "a missing .T.\nThe shapes there: `M` (3, 2), `v` (3,)."),
        ("M * v", "v[:, None]"),
        ("v[3]", "from 0 to the length minus 1"),
        ("v[4 / 2]", "whole number"),
        ("set(M)", "tuple(row)"),
        ("[1, 2] * 0.5", "np.array"),
        ("x[1][2]", "x[i, k]"),
        ("x @ x", "sp.Sum(u[k] * v[k]"),
        ("sp.Sum(s, s, 1, 3)", "(i, 1, n)"),
        ("max(0, s)", "sp.Max"),
        ("1 / A", "A.inv()"),
        ("A.dot(A)", "with @"),
    ],
)
def test_a_common_error_comes_with_its_cure(code, says):
    names = {"v": np.array([1.0, -2, 3]), "M": np.ones((3, 2)), "s": a}
    names |= {"x": sp.IndexedBase("x", (3, 3)), "A": sp.MatrixSymbol("A", 2, 2)}
    message = told(f"import math\ndef f():\n    return {code}", "f()", **names)
    assert says in message
    assert "a.any()" not in message


def test_advice_leaves_room_for_the_rest_of_a_message():
    assert max(map(len, ADVICE.values())) <= 190
