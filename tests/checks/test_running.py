"""A test cell gives one of three outcomes, whatever the student's cells did before it."""

import logging
import re

import pytest

from course_svm.checks import WrongAnswer
from tests.checks.cells import Cells

CHECK = '''
import numpy as np
from course_svm import checks

@checks.run
def check_total(total):
    """It adds up."""
    cases = [(np.arange(1.0, n),) for n in (9, 3, 5)]
    mistakes = [checks.Mistake("Product", "Add them.", np.prod)]
    checks.function(total, sum, cases, mistakes=mistakes)
'''
OWN_WORK = """
from course_svm import checks

@checks.run
def check_own_work(f):
    checks.own_work(f, "scipy", "cumsum")
"""


def outcome_of(answer, check=CHECK):
    cells = Cells()
    cells.run(answer)
    return cells.run(check)


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "total = ...",
        "total = None",
        "total = [..., ...]",
        "def total(x):\n    raise NotImplementedError()",
        "def helper():\n    raise NotImplementedError()\ntotal = lambda x: helper()",
        "def total(x):\n    return ...",
    ],
)
def test_not_attempted(answer):
    assert outcome_of(answer).ename == "NotAttempted"


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "x *= 2; return x.sum() / 2",
        "import warnings; warnings.warn('old')",
        "import sys; print('debug', file=sys.stderr)",
        "np.log(0.0)",
        "print(x)",
    ],
)
def test_correct_code_passes_whatever_noise_it_makes(body):
    setup = "import numpy as np\nsum = max = range = 0\n"
    outcome = outcome_of(f"{setup}def total(x):\n    {body}\n    return x.sum()")
    assert outcome.passed, outcome.message
    assert outcome.stdout.endswith("Passed. It adds up.\n")


def test_a_warning_is_shown_but_not_on_stderr():
    outcome = outcome_of("import warnings\ntotal = lambda x: warnings.warn('old') or x.sum()")
    assert "costs no points: old" in outcome.stdout


def test_logging_is_silent_during_a_check_and_works_after_it(caplog):
    assert outcome_of("import logging\ntotal = lambda x: logging.error('in') or x.sum()").passed
    logging.error("after")
    assert caplog.messages == ["after"]


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (
            "total = lambda x: 0",
            r"is 0, but it should be 3\.\n.*\n +total\(x=np.array\(\[1.0, 2.0]",
        ),
        ("total = lambda x: x.prod()", r"^\[Product\] Add them\."),
        ("total = lambda x: x[:2].prod()", "^The result is 2"),  # a product on one case only
        ("total = lambda x: x[:4].sum()", r"7.0, 8.0\]\)\)$"),
        ("def total(x):\n    x.sum()", "`return` missing"),
        ("total = lambda x: float('nan')", "nan"),
        ("total = lambda: 3", "could not be called as the question describes"),
        ("total = 3", "should be a function"),
        (
            "def total(x):\n    y = 1\n    return x[99]",
            r"`total`, line 3.*\n +return x\[99\]\nIndex",
        ),
        ("def total(x):\n    return x.reshape(7, 7).sum()", r"return x.reshape\(7, 7\)"),
        ("def total(x):\n    return [x[k] for k in [99]]", "in `total`, line 2"),
        ("total = lambda x: [[x[0]], [x[1], x[0]]]", r"it is \[\[1.0], \[2.0, 1.0]]"),
        ("def total(x):\n    raise SystemExit", "SystemExit"),
        ("def total(x):\n    return total(x)", "RecursionError"),
        ("def total(x):\n    raise ValueError('x' * 10**6)", r"x \.\.\.\n"),
    ],
)
def test_a_wrong_function_is_told_why(answer, says):
    outcome = outcome_of(answer)
    assert outcome.ename == "WrongAnswer"
    assert re.search(says, str(outcome.error)), outcome.message


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ("z ^ 2", "written with **"),
        ("z(1 - z)", "needs its *"),
        ("np.exp(-z)", "sp.exp"),
        ("np.dot(M, M.T)", "with @"),
        ("sum(range(z))", "sp.Sum"),
        ("sqrt(2)", "Put np. before"),
        ("np.eye(2).inv()", "np.linalg.solve"),
        ("np.ones(2) == np.ones(2) and 1", ".all() for every entry"),
        ("np.zeros(2, 2)", "brackets of its own"),
        ("np.hstack(np.ones(2), np.ones(2))", "in one list"),
        ("np.concatenate(np.eye(2), np.eye(2))", "in one list"),
        ("np.max(0, np.ones(2))", "np.maximum"),
        ("np.min(1, 0.5)", "np.minimum"),
        ("len([2, 1].sort())", "in place"),
    ],
)
def test_a_common_slip_is_put_in_plain_words(slip, advice):
    symbols = "z = sp.Symbol('z')\nM = sp.MatrixSymbol('M', z, z)"
    outcome = outcome_of(f"import numpy as np, sympy as sp\n{symbols}\ntotal = lambda x: {slip}")
    assert advice in str(outcome.error)


def test_a_check_leaves_the_students_variables_alone():
    cells = Cells()
    cells.run("import numpy as np\nx, y = np.ones(2), 'mine'")
    check = "from course_svm import checks\n@checks.run\ndef check(x):\n    x *= 5\n    y = x"
    assert cells.run(check).passed
    assert (cells.variables["x"].tolist(), cells.variables["y"]) == ([1, 1], "mine")


def test_a_broken_check_is_not_passed_off_as_a_wrong_answer():
    outcome = outcome_of("", "from course_svm import checks\n@checks.run\ndef check():\n    1 / 0")
    assert outcome.ename == "CheckError"
    assert "1 / 0\nZeroDivisionError" in outcome.message


def test_a_check_with_no_cases_cannot_pass():
    assert outcome_of("total = sum", CHECK.replace("(9, 3, 5)", "()")).ename == "CheckError"


def test_a_preview_waits_for_its_answer_but_reports_a_wrong_one():
    preview = CHECK.replace("checks.run", "checks.preview")
    waiting = outcome_of("", preview)
    assert waiting.passed and waiting.stdout.startswith("Nothing to show yet.")
    assert outcome_of("total = len", preview).ename == "WrongAnswer"


def test_a_failure_is_shown_without_a_traceback_and_fits_the_validate_dialog():
    heading, *lines = WrongAnswer("word " * 40 + "\n    code")._render_traceback_()
    assert "Not right yet" in heading
    assert max(map(len, lines)) <= 80
    assert " ".join(lines).split() == ["word"] * 40 + ["code"]


@pytest.mark.parametrize(
    "answer",
    [
        "from scipy.special import expit as f",
        "import scipy.special as s\nf = lambda x: s.expit(x)",
        "from scipy.linalg import norm as n\nf = lambda x: [n(v) for v in x]",
        "def f(x):\n    from scipy import special\n    return special.expit(x)",
        "import numpy as np\nhelper = np.cumsum\nf = lambda x: helper(x)",
        "def helper(x):\n    return x.cumsum()\nf = lambda x: helper(x)",
        "import functools, numpy\nf = functools.partial(numpy.cumsum, axis=0)",
        "import numpy\nf = lambda x, g=numpy.cumsum: g(x)",
        "import numpy\nf = (lambda g: lambda x: g(x))(numpy.cumsum)",
        "class A:\n    def go(self, x):\n        return x.cumsum()\nf = lambda x: A().go(x)",
        "import numpy\nL = {'c': numpy.cumsum}\nf = lambda x: L['c'](x)",
        "def f(x):\n    out = []\n    for v in x.cumsum():\n        out.append(v)\n    return out",
        "def f(x):\n    x[:] = x.cumsum()",
        "import functools\n@functools.cache\ndef f(x):\n    return x.cumsum()",
    ],
)
def test_borrowed_work_is_noticed(answer):
    check = OWN_WORK.replace('"cumsum"', '"cumsum", "expit"')
    assert "[Not written yourself]" in outcome_of(answer, check).message


@pytest.mark.parametrize(
    "answer",
    [
        "import scipy, numpy as np\nf = lambda x: np.exp(x)",
        "def f(x):\n    'Not scipy.'\n    cumsum = 0\n    return cumsum",
        "def cumsum(x):\n    return x and cumsum(x[1:])\nf = lambda x: cumsum(x)",
        "def f(x):\n    total = sum(x)\n    assert total == x.cumsum()[-1]\n    return total",
        "def f(x):\n    import scipy\n    ref = scipy.g(x)\n    print(ref)\n    return 2 * x",
        "def f(x):\n    mine, ref = 2 * x, x.cumsum()\n    assert mine == ref\n    return mine",
    ],
)
def test_own_work_is_not_accused(answer):
    assert outcome_of(answer, OWN_WORK).passed


def test_a_check_does_not_print_the_students_other_variables():
    answer = "class Broken:\n    __repr__ = None\nthing = Broken()\ntotal = lambda x: x.sum()"
    assert outcome_of(answer, CHECK).passed
