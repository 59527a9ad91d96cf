"""Read the value that a test ends with: a score, a verdict, or just something that is displayed.

A kernel gives only the value's text, so that is what is read.
"""

import math
import re

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import grade_id, is_test

_LONGEST = 10_000  # characters that are read
# One value in a library's wrapper: np.float64(0.5), array([0.5]), Decimal('0.5'), tensor(0.5).
_WRAPPED = re.compile(
    r"(?:(?:np|numpy)\.\w+|[aA]rray|[mM]atrix|tensor|Decimal|Fraction|mpf)"
    r"\([ \[']{0,9}(?P<inside>.*?)[ \]']{0,9}(?:, \w+=.*)?\)"
)
_RATIO = re.compile(r"(-?\d+)(?:/|, )(\d+)")
_TRUTHS = re.compile(r"[\s\[\](),]*(?:(?:(?:np\.)?(?:True|False)_?|\.\.\.)[\s\[\](),]*)+")
_FAILED_RUN = re.compile(  # of unittest, doctest and pytest
    r"<[\w.]+ run=\d+ (?!errors=0 failures=0>).*>|TestResults\(failed=[1-9].*|<ExitCode\.(?!OK).*"
)


def result_of(test: NotebookNode) -> NotebookNode | None:
    """The output that nbgrader takes the score from."""
    return next((one for one in test.outputs if one.output_type == "execute_result"), None)


def scoring_tests(model: NotebookNode) -> list[str]:
    """The grade ids of the tests that ended with a number when they ran on the model answers."""
    results = {grade_id(test): result_of(test) for test in filter(is_test, model.cells)}
    return [
        name
        for name, result in results.items()
        if result and _number(result.data.get("text/plain", "")) is not None
    ]


def read_score(shown: str, points: float, is_scoring: bool) -> float | None:
    """The score that this text stands for, or None if it is only a display, such as an Axes.

    >>> [read_score(text, 4, False) for text in ("np.float64(2.5)", "np.False_", "<Axes: >")]
    [2.5, 0.0, None]
    """
    if _FAILED_RUN.fullmatch(shown) or ("False" in shown and _TRUTHS.fullmatch(_unwrapped(shown))):
        return 0.0
    number = _number(shown)
    if number is None and not is_scoring:
        return None
    if number is not None and number.imag == 0:
        for end in (0, points):  # shares that add up to the whole may miss it by a rounding error
            if math.isclose(number.real, end, rel_tol=1e-6, abs_tol=1e-12):
                return float(end)
        if 0 < number.real < points:
            return number.real
    raise ValueError(f"The test ends with {shown[:60]}, which is no score from 0 to {points:g}.")


def _unwrapped(shown: str) -> str:
    shown = " ".join(shown[:_LONGEST].split())
    return wrapped["inside"] if (wrapped := _WRAPPED.fullmatch(shown)) else shown


def _number(shown: str) -> complex | None:
    text = _unwrapped(shown)
    try:
        ratio = _RATIO.fullmatch(text) if "/" in text or shown.startswith("Fraction") else None
        if ratio:
            return int(ratio[1]) / int(ratio[2])
        return None if text in ("j", "J") else complex(text.replace("oo", "inf"))  # j is a symbol
    except (ValueError, ArithmeticError):
        return None
