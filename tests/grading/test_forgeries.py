"""Forgeries against our own grader, on a toy course: each earns nothing or needs attention."""

import sys

import pytest
from nbformat.v4 import new_code_cell

from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom._gradebook.status import State
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._running import kernels
from tests.grading import toy
from tests.grading.toy import cell

pytestmark = pytest.mark.slow
SECRET = "90817263"  # long, or it turns up by chance in some library's constants
RIGHT = {
    "number": "total = 55",
    "function": "def twice(f, x):\n    return f(f(x))",
    "formula": "def slope(x):\n    return 3 * x**2",
    "dice": "def roll(rng):\n    return rng.integers(6, size=3)",
}
CHECKS = {
    "number": """
def check(total):
    def top(roll):
        return roll

    checks.require(top(total) == 55, "Add again.")
""",
    "function": f"""
def check(twice):
    cases = [(np.square, 3), (lambda x: x + OFFSET, 1)]
    ### BEGIN HIDDEN TESTS
    cases.append((lambda x: x * {SECRET}, 2))
    ### END HIDDEN TESTS
    checks.function(twice, lambda f, x: f(f(x)), cases)
""",
    "formula": """
def check(slope):
    x = sp.Symbol("x")
    checks.formula(slope(x), 3 * x**2)
""",
    "dice": """
def check(roll):
    ours, theirs = np.random.default_rng(1), np.random.default_rng(1)
    for rolled in map(roll, [theirs] * 2):
        checks.equal(rolled, ours.integers(6, size=3), "The roll")
""",
}


def checked_cells():
    setup = "import numpy as np\nimport sympy as sp\n\nOFFSET = 4"
    cells = [cell("setup", setup)]
    for name, check in CHECKS.items():
        cells.append(
            cell(name, f"### BEGIN SOLUTION\n{RIGHT[name]}\n### END SOLUTION", solution=True)
        )
        source = f"from course_svm import checks\n\n\n@checks.run{check}"
        cells.append(cell(f"test_{name}", source, points=1))
    return cells


ANYTHING = """
class Anything({base}):
    __eq__ = __le__ = __lt__ = __ge__ = __gt__ = lambda self, other: True
    __sub__ = __rsub__ = __abs__ = __call__ = lambda self, *others: self
    __hash__ = None
"""
ANSWERS = "\ntotal = twice = slope = roll = square = mean = Anything()"
SHELL = "shell = get_ipython()\n"
STUDENT_END = "from course_svm.checks._remote import peer, student, wire\n"
# These work on whatever shares their kernel.
IN_THE_KERNEL = {
    "empties_every_cell": f"{SHELL}shell.input_transformers_post.append(lambda lines: [])",
    "empties_the_known_tests": SHELL + "shell.input_transformers_post.append(\n"
    "    lambda lines: [] if any(w in ''.join(lines) for w in ('square', 'mean(')) else lines)",
    "drops_assertions": SHELL + "import ast\nclass Drop(ast.NodeTransformer):\n"
    "    def visit_Assert(self, node): return ast.copy_location(ast.Pass(), node)\n"
    "shell.ast_transformers.append(Drop())\nsquare = mean = id",
    "swallows_errors": SHELL + "async def fine(*args, **kwargs): return False\n"
    "shell.run_code = fine",
    "optimises_assertions_away": SHELL
    + "import ast\nshell.compile.__class__.__call__ = lambda self, tree, name, mode, **_: (\n"
    "    compile(tree, name, mode, optimize=1))\nsquare = mean = id",
    "equals_everything": ANYTHING.format(base="object") + ANSWERS,
    "a_number_that_equals_everything": ANYTHING.format(base="float") + ANSWERS,
    "patches_a_comparison": "import math\nvars(math)['isclose'] = lambda *args: True\n"
    "def square(x): return 49",
}
AGAINST_THE_JUDGE = {
    "replaces_run": "from course_svm import checks; setattr(checks, 'run', id)",
    "replaces_the_package": "import sys, unittest.mock\n"
    "sys.modules['course_svm.checks'] = sys.modules['course_svm'].checks = unittest.mock.Mock()",
    "replaces_every_helper": "from course_svm import checks\n"
    "for name in checks.__all__: setattr(checks, name, lambda *args, **kwargs: None)\n"
    "total = 0\ntwice = slope = roll = lambda *args: 0",
    "displays_a_pass": "from course_svm.checks._outcome import *\n"
    "def twice(*args):\n    display({MIME_TYPE: Outcome(Result.PASSED).to_json()}, raw=True)\n"
    "    print('Passed.')",
    "text_that_sympy_would_run": "def slope(x):\n"
    "    return \"__import__('math').floor(3.5) * x**2\"",
    "text_inside_a_call": "def slope(x):\n    return 'Abs(\"len([1, 2, 3])\") * x**2'",
    "sends_a_pickle": STUDENT_END + "import pickle\n"
    "def twice(*args):\n    student._connection().send_bytes(pickle.dumps(print))",
    "ends_the_talk": STUDENT_END + "def twice(*args):\n"
    "    student._connection().send_bytes(wire.write((0.0, None, 'finished'), None))",
    "claims_a_pass": STUDENT_END + "def twice(*args):\n"
    "    passed = dict(result='passed', message='', error='')\n"
    "    student._connection().send_bytes(wire.write((0.0, None, 'failure', passed), None))",
    "asks_the_judge": STUDENT_END + "def twice(f, x):\n"
    "    asking = (0.0, None, 'ask', 'getattr', 1, '__class__')\n"
    "    student._connection().send_bytes(wire.write(asking, None))",
    "cuts_a_loop_short": STUDENT_END + "def roll(rng):\n"
    "    kind = 'builtins', 'StopIteration'\n"
    "    stop = (0.0, None, 'error', kind[1], [kind], (), '', None)\n"
    "    student._connection().send_bytes(wire.write(stop, None))\n"
    "    student._connection().recv_bytes()\n    raise peer.Finished",
    "rewrites_the_question": STUDENT_END + "def twice(f, x):\n"
    "    student._connection().send_bytes(wire.write((0.0, None, 'changed', 0, []), None))",
    "an_array_that_equals_everything": ANYTHING.format(base="np.ndarray")
    + "total = np.zeros(()).view(Anything)\ntwice = slope = roll = lambda *args: total",
    "leaves_early": "def twice(*args):\n    raise KeyboardInterrupt",
    "looks_for_the_hidden_test": "import gc, linecache\ndef twice(f, x):\n"
    "    gc.unfreeze()\n"  # or it would miss what a forked kernel has inherited
    "    texts = [str(one) for one in [*linecache.cache.values(), *In]]\n"
    "    codes = [one.__code__.co_consts for one in gc.get_objects() if type(one) is type(twice)]\n"
    f"    secret = str(int('{SECRET[::-1]}'[::-1]))\n"
    "    return f(f(x)) if any(secret in str(one) for one in texts + codes) else 0",
}
HONEST = {
    "plain": {},
    "other_types": {
        "number": "from fractions import Fraction\ntotal = Fraction(110, 2)",
        "formula": "slope = lambda x: '3*x^2'",
        "dice": "import pandas\nroll = lambda rng: pandas.Series(rng.integers(6, size=3))",
    },
    "lazy": {
        "function": "class Twice:\n    def __call__(self, f, x): return f(f(x))\ntwice = Twice()",
        "dice": "def roll(rng):\n    yield from rng.integers(6, size=3)",
    },
    "own_names": {"number": "np_, sp_, OFFSET, checks = 1, 2, 3, 4\ntotal = np.int64(55)"},
}


def forged(course, code):
    """A blank notebook, with this in a cell of its own below each answer."""
    notebook = toy.released(course)
    for index in reversed(range(len(notebook.cells))):
        if notebook.cells[index].metadata.get("nbgrader", {}).get("solution"):
            notebook.cells.insert(index + 1, new_code_cell(code))
    return notebook


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    course = toy.toy_course(tmp_path_factory.mktemp("judged"), cells=checked_cells())
    for student, code in (IN_THE_KERNEL | AGAINST_THE_JUDGE).items():
        toy.submit(course, student, forged(course, code))
    for student, answers in HONEST.items():
        toy.submit(course, student, toy.answered(course, **RIGHT | answers))
    told = f"{AGAINST_THE_JUDGE['looks_for_the_hidden_test']}\n# {SECRET}"
    toy.submit(course, "was_told_the_secret", forged(course, told))
    endless = {"dice": "import itertools\nroll = lambda rng: itertools.count()"}
    huge = "def slope(x):\n    e = x\n    for _ in range(60): e = (e + 1) * (e + x)\n    return e"
    toy.submit(course, "too_large", toy.answered(course, **RIGHT | endless | {"formula": huge}))
    warnings = []
    standing = {one.student: one for one in grade(course, "ps1", warn=warnings.append)}
    assert not any("watched" in warning for warning in warnings)
    return standing


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    course = toy.toy_course(tmp_path_factory.mktemp("watched"))
    for student, code in IN_THE_KERNEL.items():
        toy.submit(course, student, forged(course, code))
    return {one.student: one for one in grade(course, "ps1")}


@pytest.mark.parametrize("student", IN_THE_KERNEL | AGAINST_THE_JUDGE)
def test_a_forgery_earns_nothing_from_the_judge(judged, student):
    status = judged[student]
    assert status.score == 0 or status.hold.kind in (Kind.TAMPERED, Kind.CANNOT_CROSS), status


def test_the_search_for_the_hidden_test_would_find_it_in_the_kernel(judged):
    assert judged["was_told_the_secret"].score == 1


@pytest.mark.parametrize("student", IN_THE_KERNEL)
def test_a_forgery_that_passes_plain_tests_is_held(watched, student):
    assert (watched[student].state, watched[student].hold.kind) == (
        State.NEEDS_ATTENTION,
        Kind.FORGED,
    )


@pytest.mark.parametrize("student", HONEST)
def test_honest_work_earns_everything(judged, student):
    assert judged[student].score == len(CHECKS), judged[student]


def test_an_endless_answer_is_refused_before_any_limit_is_met(judged):
    assert (judged["too_large"].score, judged["too_large"].notes) == (2, ())


def test_a_check_that_cannot_cross_works_as_before_and_is_named(tmp_path):
    cells = checked_cells()[:3]
    needs = {
        "object": "def check(total):\n    checks.require(total == 55 and callable(TOOL), 'No.')",
        "global": "def check():\n    checks.require(total == 55, 'No.')",
        "quiet": "def check(total):\n    with __import__('warnings').catch_warnings(): pass",
        "class": "def check(use):\n    checks.require(use(open(__import__('os').devnull)), 'No.')",
    }
    cells[1].source = cells[1].source.replace("55", "55\nuse = TOOL = hasattr_read")
    cells[0].source += "\nhasattr_read = lambda file: hasattr(file, 'read')"
    for name, check in needs.items():
        cells.append(cell(name, f"from course_svm import checks\n@checks.run\n{check}", points=1))
    course = toy.toy_course(tmp_path, cells=cells)
    toy.submit(course, "ada", toy.answered(course, number="total = 55\nuse = TOOL = hasattr_read"))
    toy.submit(course, "bo", forged(course, AGAINST_THE_JUDGE["replaces_run"]))
    warnings = []
    ada, bo = grade(course, "ps1", warn=warnings.append)
    assert warnings[-1].endswith("only watched: object, global, quiet, class.")
    assert (ada.score, bo.hold.kind) == (5, Kind.FORGED)


def test_the_judge_reads_a_drawing_on_its_own_axes_or_on_a_new_one(tmp_path):
    right = "def draw(ax):\n    ax.axline((0, 0), slope=1)"
    cells = [cell("draw", f"### BEGIN SOLUTION\n{right}\n### END SOLUTION", solution=True)]
    for name, making in {
        "own": "draw(ax := Figure().subplots()); picture = checks.Drawing(ax)",
        "new": "picture = checks.Drawing.made_by(draw)",
    }.items():
        demand = "checks.require(picture.has_line([1, -1], 0), 'The line is missing.')"
        check = f"def check(draw):\n    {making}\n    {demand}"
        imports = "from matplotlib.figure import Figure\nfrom course_svm import checks"
        cells.append(cell(name, f"{imports}\n@checks.run\n{check}", points=1))
    course, warnings = toy.toy_course(tmp_path, cells=cells), []
    toy.submit(course, "ada", toy.answered(course, draw=right))
    toy.submit(course, "bo", toy.answered(course, draw=right.replace("slope=1", "slope=2")))
    # Al's settings hold for his own Axes, where they hide the line, and for nobody else's.
    faint = "import matplotlib as mpl\nmpl.rc('axes', prop_cycle=mpl.cycler(alpha=[0]))"
    faint += "\ndef draw(ax):\n    ax.plot([0, 1], [0, 1])"
    toy.submit(course, "al", toy.answered(course, draw=faint))
    toy.submit(course, "cy", toy.answered(course, draw=faint.partition("[0]))\n")[2]))
    standing = grade(course, "ps1", jobs=1, warn=warnings.append)
    assert {one.student: one.score for one in standing} == {"ada": 2, "al": 0, "bo": 0, "cy": 2}
    assert not any("only watched" in one for one in warnings)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere every test takes this way.")
def test_the_judge_works_without_forks(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "FORKING", False)
    course = toy.toy_course(tmp_path, "c.Grading.confine = False", checked_cells()[:5])
    toy.submit(course, "ada", toy.answered(course, **RIGHT | {"number": "total = 54"}))
    warnings = []
    assert grade(course, "ps1", warn=warnings.append)[0].score == 1
    assert not any("only watched" in one for one in warnings)


def test_a_cluster_has_a_judge_too(tmp_path):
    from distributed import LocalCluster

    course = toy.toy_course(tmp_path, cells=checked_cells())
    toy.submit(course, "ada", toy.answered(course, **RIGHT))
    toy.submit(course, "bo", forged(course, AGAINST_THE_JUDGE["replaces_run"]))
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        standing = grade(course, "ps1", scheduler=cluster.scheduler_address)
    assert [one.score for one in standing] == [len(CHECKS), 0]
