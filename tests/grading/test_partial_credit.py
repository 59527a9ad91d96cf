"""The value that a test ends with is its score, however a library spells that number."""

import doctest
import unittest
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from IPython.lib.pretty import pretty
from matplotlib.figure import Figure

from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom.grading._checking.check import check
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._rehearsal import master_failures
from course_svm.classroom.grading._settle import read_score
from tests.grading import toy
from tests.grading.running import nbgrader


def result_with(failures):
    result = unittest.TestResult()
    result.testsRun, result.failures = 3, [None] * failures
    return result


SCORES = {
    0: [
        *(0, -0.0, np.float64(0), np.float32(0), np.int64(0), np.array(0.0), np.zeros((1, 1))),
        *(Fraction(0), Decimal(0), sp.Integer(0), sp.Float(0), np.complex128(0), 0.3 - 0.1 - 0.2),
        *(False, np.False_, np.array(False), sp.false, np.array([True, False]), (np.False_, True)),
        *(result_with(1), doctest.TestResults(1, 3), pytest.ExitCode.TESTS_FAILED),
    ],
    2.5: [
        *(2.5, np.float64(2.5), np.float16(2.5), np.longdouble(2.5), np.array(2.5, np.float32)),
        *(Fraction(5, 2), Decimal("2.50"), sp.Rational(5, 2), sp.Float(2.5), sp.Matrix([2.5])),
    ],
    4: [4, np.uint8(4), sum([0.1] * 40), sum([np.float32(0.4)] * 10)],
}
NO_SCORES = [
    *(-1, np.float64(-0.5), Fraction(-1, 2), 5, np.int64(5), sp.Rational(9, 2), 1j, 10**400),
    *(float("nan"), np.float64("nan"), Decimal("nan"), sp.nan, np.inf, sp.oo, np.array(np.nan)),
]
DISPLAYS = [
    *(True, np.True_, np.array([True, True]), "Well done", [1, 2], np.array([1, 2]), np.eye(2)),
    *(Figure().subplots(), result_with(0), doctest.TestResults(0, 3), pytest.ExitCode.OK),
    *(sp.sqrt(2), sp.Symbol("j"), {"score": 0}, [], (1, 2), np.arange(5000), ...),
]


@pytest.mark.parametrize("is_scoring", [False, True])
def test_a_number_is_the_score_and_a_false_verdict_is_zero(is_scoring):
    for score, values in SCORES.items():
        for shown in map(pretty, values):
            assert read_score(shown, 4, is_scoring) == score, shown


@pytest.mark.parametrize("shown", list(map(pretty, NO_SCORES)), ids=lambda shown: shown[:20])
def test_a_number_that_cannot_be_the_score_is_refused(shown):
    with pytest.raises(ValueError, match="no score from 0 to 4"):
        read_score(shown, 4, False)


def test_anything_else_is_harmless_unless_a_score_should_stand_there():
    for shown in map(pretty, DISPLAYS):
        assert read_score(shown, 4, False) is None, shown
        with pytest.raises(ValueError, match="no score"):
            read_score(shown, 4, True)


def course_with(folder, model="np.float64(4)"):
    return toy.toy_course(
        folder,
        cells=[
            toy.cell("setup", "import numpy as np"),
            toy.cell("share", f"### BEGIN SOLUTION\nx = {model}\n### END SOLUTION", solution=True),
            toy.cell("test_share", "x", points=4),
            toy.cell("test_shown", "np.eye(2)", points=1),
        ],
    )


def hand_in(course, student, value):
    return toy.submit(course, student, toy.answered(course, share=f"x = {value}"))


def test_the_gradebook_gets_the_score_or_the_work_is_held(tmp_path):
    course = course_with(tmp_path)
    for student, value in {"a": "np.float64(0)", "b": "np.zeros(2)", "c": "None"}.items():
        hand_in(course, student, value)
    zero, *others = grade(course, "ps1", jobs=1)
    assert zero.score == 1 and [one.hold.kind for one in others] == [Kind.NO_SCORE] * 2
    with course.gradebook() as gradebook:
        assert gradebook.find_grade("test_share", "ps1", "ps1", "a").auto_score == 0


@pytest.mark.slow
def test_check_and_nbgrader_autograde_read_it_alike(tmp_path, monkeypatch):
    course = course_with(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert check(hand_in(course, "bo", "np.float64('nan')")).doubt.note.kind is Kind.NO_SCORE
    assert [one.score for one in check(hand_in(course, "ada", "np.float32(2.5)")).lines] == [2.5, 1]
    assert nbgrader(tmp_path, "autograde", "ps1", "--student=ada").returncode == 0
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "ada").score == 3.5


@pytest.mark.slow
@pytest.mark.parametrize("model", ["np.float64(0)", "np.False_", "-1"])
def test_a_master_must_earn_its_points(tmp_path, model):
    (failure,) = master_failures(course_with(tmp_path, model), "ps1")
    assert "test_share" in failure
