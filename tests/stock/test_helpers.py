"""A helper is defined once, is safe from the student, and is no more exposed than its region."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_svm._errors import CourseError
from course_svm.classroom._assignment.expansion import Expand
from course_svm.classroom._assignment.regions import Kind, SplitCell, seals_in
from course_svm.classroom._assignment.student_version import is_judged_later
from tests.checks.cells import Cells
from tests.grading.toy import cell, find, released, toy_course

HELPERS = '''\
import math
from course_svm import checks

CASES = [(2,), (3,)]
NOTE = """two
lines"""

def examine(f):
    checks.require(f(2) == 4 and NOTE == "two\\nlines", "Not a square.")

### BEGIN HIDDEN TESTS (SEALED)
Doubled = checks.misconception("doubled", "Doubled")
### END HIDDEN TESTS
### BEGIN HIDDEN TESTS (RECORDED)
def reference(x):
    return math.pow(x, 2)

MISTAKES = [Doubled("A square is a power.", lambda x: 2 * x)]
### END HIDDEN TESTS
### BEGIN HIDDEN TESTS
CASES += [(-7,)]

def secret(x):
    return abs(x) * abs(x)
### END HIDDEN TESTS'''
SQUARE = "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION"
COMPARE = "checks.function(square, reference, CASES, mistakes=MISTAKES)"


def region(code, kind=""):
    return f"### BEGIN HIDDEN TESTS{kind}\n    {code}\n    ### END HIDDEN TESTS"


def master(*bodies, helpers=HELPERS):
    shared = new_code_cell(helpers, metadata={"tags": ["helpers"]})
    tests = [
        cell(f"test_{k}", f"@checks.run\ndef check(square):\n    {body}", points=1)
        for k, body in enumerate(bodies)
    ]
    return [shared, cell("square", SQUARE, solution=True), *tests]


def expanded(body, **settings):
    _, test = Expand().preprocess(new_notebook(cells=master(body, **settings)), {})[0].cells
    return test.source


def outcome(test, answer):
    cells = Cells()
    cells.run(answer)
    return cells.run(test)


def seen(test, *kinds):
    split = SplitCell(test, "BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
    return split.source(lambda one: one.code if one.kind in kinds else "")


def test_a_check_has_its_own_copy_whatever_the_student_defines():
    test = expanded(COMPARE)
    forged = "square = reference = lambda x: 0\nCASES = MISTAKES = []\nmath = None"
    assert outcome(test, forged).ename == "WrongAnswer"
    assert outcome(test, "square = lambda x: x * x").passed
    assert outcome(test, "square = lambda x: 2 * x").error.mistake.id == "doubled"


def test_a_hidden_region_adds_to_a_visible_helper_at_grading_only():
    test, answer = expanded(COMPARE), "square = lambda x: x * abs(x)"
    assert not outcome(test, answer).passed
    assert outcome(seen(test, Kind.RECORDED), answer).passed


def test_only_what_is_used_is_copied_and_each_stays_in_its_region():
    test = expanded(f"{COMPARE}\n    {region('examine(square)')}")
    assert "secret" not in test
    assert not any(
        word in seen(test, Kind.SEALED) for word in ("math.pow", "Doubled", "-7", "NOTE")
    )
    assert outcome(test, "square = lambda x: x * x").passed


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("secret(2)", "show students the helper `secret`, which is hidden"),
        (region("secret(2)", " (SEALED)"), "`secret`, which is hidden"),
        (region("f = secret", " (RECORDED)"), "`secret`, which is hidden"),
        ("Doubled('')", "`Doubled`, which is sealed"),
        ("NOTE = 1\n    examine(square)", "has a variable `NOTE`"),
    ],
)
def test_a_use_that_would_leak_or_clash_is_refused(body, says):
    with pytest.raises(CourseError, match=says):
        expanded(body)


@pytest.mark.parametrize(
    ("helpers", "says"),
    [
        ("def square(x):\n    return x\ndef examine(f):\n    square(1)", "has a variable `square`"),
        ("examine = {}\nexamine['a'] = 1", "may only import and define"),
        (f"def examine(f):\n    {region('f(1)')}", "never inside one"),
        (
            "examine = 1\n### BEGIN HIDDEN TESTS (SEALED)\nexamine = 2\n### END HIDDEN TESTS",
            "two kinds",
        ),
    ],
)
def test_a_faulty_cell_of_helpers_is_refused(helpers, says):
    with pytest.raises(CourseError, match=says):
        expanded("examine(square)", helpers=helpers)


@pytest.mark.slow
def test_the_release_holds_values_and_no_code(tmp_path):
    course = toy_course(tmp_path, cells=master(COMPARE, region("examine(square)")))
    notebook = released(course)
    assert len(notebook.cells) == 3
    test = find(notebook, "test_0").source
    assert not any(
        word in "".join([test, *seals_in(test)]) for word in ("math.pow", "secret", "-7")
    )
    assert outcome(test, "square = lambda x: x * x").passed
    assert outcome(test, "square = lambda x: 2 * x").error.mistake.id == "doubled"
    assert is_judged_later(find(notebook, "test_1"))
