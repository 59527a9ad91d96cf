"""`finite` names overflow as a mistake, and no other slip."""

import pytest
from nbformat.v4 import new_code_cell
from traitlets.config import Config

from course_svm.classroom._gradebook.retelling import Reteller
from tests.checks.cells import Cells

CHECK = """
import numpy as np
from course_svm import checks

@checks.run
def check(f):
    Overflow = checks.misconception("overflow", "Overflow")
    with np.errstate(over="raise"):
        checks.finite(f, [(1000.0,), (1.0,)], Overflow("That is too large."))
"""


def outcome_of(result):
    cells = Cells()
    assert cells.run(f"import math\nimport numpy as np\ndef f(z):\n    return {result}").passed
    return cells.run(CHECK)


@pytest.mark.parametrize("result", ["z", "(np.ones(3), z)", "[[1.0], [2.0, z]]", "'nan'", "None"])
def test_a_finite_result_passes_in_any_form(result):
    assert outcome_of(result).passed


@pytest.mark.parametrize(
    "result",
    [
        "math.exp(z)",
        "np.exp(z)",
        "1 / math.exp(-z)",
        "math.log(math.exp(-z))",
        "np.log(np.exp(-z))",
        "(np.array([1, math.nan]), z)",
        "[1, [math.inf]]",
        "iter([math.inf])",
    ],
)
def test_overflow_is_named_and_its_case_is_quoted(result):
    error = outcome_of(result).error
    assert error.mistake.id == "overflow"
    assert error.message.endswith("f(z=1000.0)")


@pytest.mark.parametrize(
    ("result", "raised"),
    [
        ("np.ones(2) + np.ones(3)", "ValueError"),
        ("{1.0: 1}[z]", "KeyError"),
        ("OverflowError + 1", "TypeError"),
    ],
)
def test_another_error_is_wrong_but_is_not_called_overflow(result, raised):
    error = outcome_of(result).error
    assert (error.error, error.mistake) == (raised, None)


def test_a_blank_is_not_attempted():
    cells = Cells()
    cells.run("def f(z):\n    raise NotImplementedError()")
    assert cells.run(CHECK).ename == "NotAttempted"


def test_feedback_repeats_the_mistake_and_the_message(tmp_path):
    test = new_code_cell(CHECK, metadata={"nbgrader": {"grade": True, "locked": True}})
    outcome = outcome_of("math.nan").error.outcome
    told = Reteller([test], tmp_path, Config()).retold(outcome, {})
    assert told.mistake == outcome.mistake
    assert told.message.startswith("The result contains nan or infinity.")
