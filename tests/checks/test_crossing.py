"""The judge gives the verdict that one kernel gives, or else says that it cannot tell."""

import itertools
import multiprocessing
from collections import Counter
from contextlib import suppress
from textwrap import indent

import numpy as np
import pytest

from course_svm.checks._answers import student_code
from course_svm.checks._remote import ahead, judge, student
from course_svm.checks._remote.clock import Clock
from course_svm.checks._remote.peer import Finished
from tests.checks.cells import Cells

SETUP = """
import collections, copy, dataclasses, datetime, enum, numbers, typing
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
import numpy as np, pandas as pd, scipy.optimize, scipy.sparse as sparse, scipy.stats, sympy as sp
from course_svm import checks

rng = np.random.default_rng
Colour = enum.Enum("Colour", "RED BLUE")
class Stop(Exception): pass

def caught(kind, f, *args):
    try:
        f(*args)
    except kind as error:
        return error
"""
THEIRS = """
Point = namedtuple("Point", "x count")
class Line(typing.NamedTuple):
    w: float
    b: float
    def at(self, x): return self.w * x + self.b
class Stack(list):
    def push(self, x): self.append(x)
class Zeros(dict):
    def __missing__(self, key): return 0
class Word(str):
    def shout(self): return self.upper()
class Metres(float):
    unit = "m"
class Tagged(np.ndarray):
    def __array_finalize__(self, other): self.tag = getattr(other, "tag", "t")
@dataclasses.dataclass(frozen=True)
class Fit:
    w: float
    b: list = ()
class Model:
    C = _hidden = 1
    def twice(self): return 2 * self.C
    def invert(self, A): return np.linalg.inv(A)
    def centre(self, X): X -= X.mean()
    def run(self, step): step()
class Vector:
    __sub__ = __rsub__ = __lt__ = __contains__ = lambda self, other: 1
    __abs__ = __round__ = lambda self: 5
    __format__ = lambda self, form: "v"
class Agreeable(str):
    startswith = lambda self, other: True
class Short(list):
    __iter__ = lambda self: iter(())
Level = enum.IntEnum("Level", "LOW HIGH")
Side = enum.Enum("Side", "LEFT RIGHT")
def after(change, x):
    change(x)
    return x
"""
TABLE = "pd.DataFrame({'a': [1, 2], 'b': ['x', 'y']}, index=[5, 7])"
# The student's `f`, and something that holds for it in one kernel.
WHOLE = [
    ("lambda: Counter('aab')", "f()['z'] == 0 and f().most_common(1) == [('a', 2)]"),
    ("lambda: Counter('aab')", "f() - Counter('a') == Counter(a=1, b=1, z=0)"),
    ("lambda: defaultdict(list, a=[1])", "f()['z'] == [] and f() == {'a': [1]}"),
    ("lambda: defaultdict(lambda: 7)", "f()['z'] == 7 and type(f()) is defaultdict"),
    (
        "lambda: OrderedDict(a=1, b=2)",
        "f() != OrderedDict(b=2, a=1) and f().popitem(False)[1] == 1",
    ),
    ("lambda: Zeros(a=1)", "f()['z'] == 0 and f() == {'a': 1} and isinstance(f(), dict)"),
    ("lambda: deque([1, 2], 2)", "(d := f()).append(3) or list(d) == [2, 3]"),
    ("lambda: {1: 2}.keys()", "f() == {1} and f() & {1, 3} == {1}"),
    ("lambda: ({1: [2]}.items(), {1: [2]}.values())", "(1, [2]) in f()[0] and [2] in f()[1]"),
    ("lambda: Point(1, 2)", "f().x == 1 and f().count == 2 and f() == (1, 2)"),
    ("lambda: Point(1, 2)", "f()._asdict() == {'x': 1, 'count': 2} and f()._replace(x=3)[0] == 3"),
    ("lambda p=None: isinstance(p, Point) or Point(1, 2)", "f(f()) is True"),
    ("lambda: {Point(1, 2): [Line(2, 1)]}", "f()[1, 2][0].at(3) == 7"),
    ("lambda: np.linalg.eigh(np.eye(2))", "f().eigenvalues.sum() == f()[0].sum() == 2"),
    (
        "lambda: scipy.stats.linregress([0, 1, 2], [1, 3, 5])",
        "f().intercept_stderr < 1 < f().slope",
    ),
    ("lambda: scipy.optimize.minimize(lambda x: x @ x, [1.0])", "f().success and f()['fun'] < 1"),
    ("lambda: Level.HIGH", "f() == 2 and f().name == 'HIGH' and {2: 1}[f()] and f() is f()"),
    ("lambda: Side.LEFT", "f().value == 1 and f() == f() and str(f()) == 'Side.LEFT'"),
    ("lambda: Colour.RED", "f() is Colour.RED"),
    ("lambda: Word('ab')", "f().shout() == 'AB' and f() + 'c' == 'abc'"),
    ("lambda: Metres(2)", "f().unit == 'm' and f() * 2 == 4"),
    ("lambda: np.ones(2).view(Tagged)", "f().tag == 't' and (f() + 1 == 2).all()"),
    ("np.ones(2).view(Tagged)", "f.tag == 't'"),
    ("Stack([1])", "f.push(2) or f == [1, 2]"),
    ("Stack([1])", "f.append(2) or f.push(3) or f == [1, 2, 3]"),
    ("lambda: Fit(1, [2])", "dataclasses.asdict(f()) == vars(f()) == {'w': 1, 'b': [2]}"),
    ("lambda: sparse.csr_matrix(np.eye(2))", "sparse.issparse(f()) and (f() * f()).nnz == 2"),
    ("lambda: sparse.dok_array(np.eye(2))", "f().format == 'dok' and (f() @ [1, 2])[1] == 2"),
    (f"lambda: {TABLE}", f"f().equals({TABLE}) and 'a' in f() and f().loc[7, 'b'] == 'y'"),
    ("lambda: pd.Series([1.0, 3], name='s')", "(f() - np.ones(2)).std() ** 2 > 1.9 and 0 in f()"),
    ("lambda: pd.Series(['a'], dtype='category')", "list(f()) == ['a']"),
    ("lambda: np.ma.masked_equal([1, 2], 2)", "f().filled()[1] == 2 and f()[1] is np.ma.masked"),
    ("lambda: sp.SparseMatrix([[1]])", "isinstance(f(), sp.SparseMatrix)"),
    ("lambda: np.dtype(float)", "f() == float"),
    ("Vector()", "abs(f) == round(f) == 5 and f'{f:.2f}' == 'v'"),
    ("collections.UserDict(a=1)", "isinstance(f, (list, typing.Mapping)) and dict(f) == {'a': 1}"),
    ("Model()", "not isinstance(f, int | numbers.Real) and not hasattr(f, '_other')"),
    ("Model()", "setattr(f, 'C', 4) or copy.deepcopy(f).twice() == 8"),
    # Errors, in both directions.
    ("Model()", "caught(np.linalg.LinAlgError, f.invert, np.zeros((1, 1))).args[0][0] == 'S'"),
    ("Model()", "caught(Stop, f.run, lambda: exec('raise Stop'))"),
    ("lambda g: bool(caught(np.linalg.LinAlgError, g))", "f(lambda: np.linalg.inv([[0]]))"),
    ("lambda g: caught(KeyError, g).args", "f(lambda: {}[3]) == (3,)"),
    ("lambda g: bool(caught(StopIteration, g))", "f(lambda: next(iter(())))"),
    # What a callback is given, and what it changes.
    ("lambda g: g(Point(1, 2), Counter())", "f(lambda p, c: p.x + c['z']) == 1"),
    ("lambda g: after(g, np.ones(2))", "(f(lambda x: x.fill(3)) == 3).all()"),
    ("lambda g: after(g, {'k': [2, 1]})", "f(lambda d: d['k'].sort()) == {'k': [1, 2]}"),
    ("lambda g: after(g, deque([1], 1))", "f(lambda d: d.append(2)) == deque([2])"),
    ("lambda g: list(after(g, Stack()))", "f(lambda s: s.append(2)) == [2]"),
    # What a check hands over.
    ("lambda c, d: c['z'] + d['z']", "f(Counter('a'), defaultdict(int)) == 0"),
    ("lambda r: r.random(999)", "f(r := rng(1))[0] and r.random() == rng(1).random(1000)[-1]"),
    ("lambda d: d.maxlen", "f(deque([], 3)) == 3"),
    ("lambda g: g.reduce([1, 2])", "f(np.add) == 3"),
    ("lambda t, K: t.a.sum() + K.nnz", f"f({TABLE}, sparse.eye_array(2)) == 5"),
]
HELD = [
    ("Vector()", "f - 3 == 1"),
    ("Vector()", "3 - f == 1"),
    ("Vector()", "3 in f"),
    ("Vector()", "f < 3"),
    ("Agreeable()", "f.startswith('right')"),
    ("Short([1])", "len(f) == 1 and all(x == 7 for x in f)"),
    ("lambda: Fit(1)", "f() == f()"),
    ("{datetime.date(2027, 1, 1)}", "datetime.date(2027, 1, 1) in f"),
    ("datetime.date(2027, 1, 1)", "isinstance(f, datetime.date)"),
    ("Model()", "hasattr(f, '_hidden')"),
    ("Model()", "f.centre(X := np.ones(2)) or not X.any()"),
    ("np.zeros(1, [('a', int)])", "np.asarray(f)['a'][0] == 0"),
    ("lambda d: d.pop()", "f(d := deque([1])) and not d"),
    ("lambda t: t.pop('a')", f"f(t := {TABLE}).any() and 'a' not in t"),
    ("lambda r: setattr(r.bit_generator, 'state', rng(2).bit_generator.state)", "not f(rng(1))"),
    ("lambda p: p.x", "f(namedtuple('Case', 'x')(1))"),
]


def serve(connection):
    while answer := connection.recv():
        (cells := Cells()).run(answer)
        with suppress(Finished):
            student._Student(connection, student_code.Notebook(cells.variables)).wait([])


@pytest.fixture(scope="module")
def kernel():
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=serve, args=[theirs])
    process.start()
    yield ours
    process.kill()


@pytest.fixture
def verdicts(kernel, tmp_path, monkeypatch):
    """The error in one kernel, and the judge's reply."""

    def both(answer, claim, steps=""):
        answer = f"{SETUP}{THEIRS}f = {answer}"
        check = f"@checks.run\ndef check(f):\n{indent(steps, '    ')}\n"
        check += f"    checks.require({claim}, 'No.')"
        assert (one := Cells()).run(answer).passed
        alone, variables = one.run(check), {"__name__": "__main__"}
        assert judge._execute(SETUP, variables) is None
        kernel.send(answer)
        with monkeypatch.context() as restored:
            for name in ("ask_the_kernel", "origins"):
                restored.setattr(student_code, name, None)
            reply = judge.run_cell(variables, kernel, check, tmp_path / "log")
        judge.Peer(kernel, {}, {}).send("finished")
        return alone, reply

    return both


def errors(reply):
    return [one["content"]["ename"] for one in reply["outputs"] if one["msg_type"] == "error"]


@pytest.mark.parametrize(("answer", "claim"), WHOLE)
def test_the_verdict_is_the_same(verdicts, answer, claim):
    alone, reply = verdicts(answer, claim)
    assert alone.passed, alone.message
    assert not errors(reply), reply
    alone, reply = verdicts(answer, f"not ({claim})")
    assert [alone.ename] == errors(reply) == ["WrongAnswer"], reply


@pytest.mark.parametrize("answer", ["lambda z: 2.0**z", "lambda z: (1.0, np.exp([z]))"])
def test_overflow_is_named_by_the_judge_too(verdicts, answer):
    call = "checks.finite, f, [(1.0,), (5000.0,)], checks.Mistake('Overflow', 'Too large.')"
    alone, reply = verdicts(answer, f"checks.failure({call}).mistake.id == 'overflow'")
    assert alone.passed, alone.message
    assert not errors(reply), reply


@pytest.mark.parametrize(("answer", "claim"), HELD)
def test_what_cannot_cross_whole_is_held(verdicts, answer, claim):
    alone, reply = verdicts(answer, claim)
    assert alone.passed, alone.message
    assert reply["cannot_cross"], reply


@pytest.mark.parametrize(
    ("result", "passed_on", "shown"),
    [
        ("[[517, 2.5], [3, 4]]", "checks.array(f(1), 'It').T", "f(…)"),
        ("(1, ('words', 517))", "[f(1)[1]], y=2", "f(…, y=2)"),
        ("(1, 517)", "f(1)[1]", "f(…)"),
        ("Model()", "f(1)", "f(…)"),
        ("[517, 2]", "f([517, 2]) and [517, 2]", "f([517, 2])"),  # the check had it first
    ],
)
def test_an_earlier_result_is_not_described_as_the_checks_case(verdicts, result, passed_on, shown):
    _, reply = verdicts(f"lambda x, y=0: {result}", f"f({passed_on}) is None")
    assert list(reply["origins"]["vouched"].values()) == [shown]


# Working ahead. In each of these the check hands `k` and `X` to the student's loop.
POINTS = """
import functools, math
from course_svm import kernels
X, gamma, A, seen = rng(0).normal(size=(12, 3)), 0.3, np.eye(3), []
"""
GRAM = "lambda k, X: [k(x, z) for x in X for z in X]"
DOT = "k = lambda p, q: p @ q"
LOOPS = [
    GRAM,
    "lambda k, X: [k(X[i], X[j]) for j in range(12) for i in range(12)]",
    "lambda k, X: [k(X[i], X[j]) for i in range(12) for j in range(i, 12)]",
    "lambda k, X: [k(z / 2, x.copy()) for x in [*X, *-X] for z in X[[7, 1, 4, 9, 3, 0]]]",
    "lambda k, X: [k(x, z) / (k(x, x) * k(z, z)) for x in X for z in X]",
]
PURE = [
    "k = lambda p, q: np.exp(-gamma * np.linalg.norm(p - q) ** 2)",
    "k = lambda p, q, c=[1, 2]: math.tanh(sum(a * b for a, b in zip(p, q) if a < 1) + c[1])",
    "k = lambda p, q: max(0, (p @ A).dot(q))",  # an int or a float64
    "k = lambda p, q: np.sum([a > b for a, b in zip(p, q)])",
    "def k(p, q):\n total = 0\n for i in range(len(p)): total += p[i] * q[i]\n return total",
    "dot = lambda p, q, *, c: p @ q + c\nk = functools.partial(lambda p, q: dot(p, q, c=1))",
    "both = kernels.RBF(gamma) + 2 * kernels.Linear()\nk = lambda p, q: both(p, q)",
    "k, X = kernels.RBF(gamma).matrix, X[:, None]",
    "def k(p, q):\n checks.require(np.ndim(p) == 2, 'Rows.')\n return p @ q.T\nX = X[:, None]",
    "k, X = lambda p, q: p[0] * q[1], X.tolist()",
    "k, X = lambda p, q: math.copysign(p, q), [0, 0.0, -0.0, 1, 1.0, -1, *X[:6, 0]]",
    "k, X = lambda s, t: sum(s.count(c) for c in t), np.array([str(x) for x in X])",
]
# Each leaves a trace of every call, in `seen` or in its results, or fails on some pair.
IMPURE = [
    "n = 0\ndef k(p, q):\n nonlocal n\n n += 1\n return n",
    "def k(p, q):\n global n\n n += 1\n return n\nglobal n; n = 0",
    "k = lambda p, q: seen.append((p[0], q[0])) or 1",
    "def k(p, q, log=seen):\n log += [p[0]]\n return 1",
    "def k(p, q):\n A[0, 0] += 1\n return A[0, 0]",
    "def k(p, q):\n B = A.T\n B += p[0] > 0\n return B.sum()",
    "k = lambda p, q: np.add(A, 1, A).sum() if p[0] > q[0] else A.sum()",
    "note = lambda p: seen.append(p[0])\nk = lambda p, q: note(p) or 1",
    "k = lambda p, q, r=rng(0): p @ q + r.random()",
    "np.random.seed(0)\nk = lambda p, q: np.random.random()",
    "k = lambda p, q, n=iter(range(999)): sum(i for _, i in zip('a', n))",
    "k = lambda p, q: print(p[0]) or 1",
    "def k(p, q):\n p *= 0.99\n return p[0]",
    "def k(p, q):\n if p[0] == X[9, 0]: raise Stop(q[0])\n return 1",
    "k = lambda p, q: 1 / float(abs(p - X[9]).sum() + abs(q - X[5]).sum())",
    "k = lambda p, q: np.log(abs(p - q).sum())",  # a warning on the diagonal
    "np.seterr(divide='raise')\nk = lambda p, q: np.log(abs(p - X[9]).sum())",
    "k = lambda p, q: kernels.from_function(lambda p, q: seen.append(1) or 1)(p, q)",
    "both = kernels.from_function(lambda p, q: seen.append(1) or 1) * 2\nk = both.__call__",
]


@pytest.fixture
def loop(verdicts, monkeypatch):
    """Compare a loop with one kernel's, and count the calls that crossed and the results found."""
    counts = Counter()
    work, call = ahead.Worker.work, judge._call

    def counted_work(*arguments):
        results = work(*arguments)
        counts.update(messages=1, ahead=len(results))
        return results

    monkeypatch.setattr(ahead.Worker, "work", counted_work)
    monkeypatch.setattr(judge, "_call", lambda *a: counts.update(messages=1) or call(*a))
    monkeypatch.setattr(ahead, "MOST_SECONDS", 1e9)  # or the counts would depend on the machine

    def run(answer, steps, results="f(k, X)"):
        shown = f"print([(type(r), np.asarray(r).tobytes()) for r in {results}], seen, A)"
        alone, reply = verdicts(answer, "True", f"{POINTS}{steps}\n{shown}")
        contents = [one["content"] for one in reply["outputs"]]
        assert "".join(one.get("text", "") for one in contents) == alone.stdout
        said = [one["evalue"] for one in contents if "evalue" in one]
        assert said == ([str(alone.error)] if alone.error else [])
        counts["failed"] = bool(alone.error)
        return counts

    return run


@pytest.mark.parametrize("answer", LOOPS)
def test_a_loop_crosses_about_once_a_round(loop, answer):
    counts = loop(answer.replace("12", "40"), f"X = rng(0).normal(size=(40, 3))\n{DOT}")
    assert counts["messages"] < 300 and counts["ahead"] > 400 and not counts["failed"]


@pytest.mark.parametrize("function", PURE)
def test_plain_arithmetic_is_worked_out_ahead(loop, function):
    counts = loop(GRAM, function)
    assert counts["messages"] < 60 and not counts["failed"]


@pytest.mark.parametrize("function", IMPURE)
def test_a_side_effect_or_an_error_comes_just_as_in_one_kernel(loop, function):
    assert loop(GRAM, function)["messages"] > ahead.FIRST_CALLS


def test_a_result_is_forgotten_once_the_check_may_have_changed_a_variable(loop):
    steps = "k = lambda p, q: gamma * p @ A @ q\nfirst = f(k, X)\ngamma = 2\nA[0, 0] = 5"
    loop(GRAM, steps, "first + f(k, X)")
    answer = "lambda k, X, g: [k(x, z) + (z[0] == X[7, 0] and g()) for x in X for z in X]"
    steps = "k = lambda p, q: gamma * p @ q\ndef g():\n nonlocal gamma\n gamma += 1\n return 0"
    assert not loop(answer, steps, "f(k, X, g)")["failed"]


def test_a_point_or_a_result_that_the_student_changes_is_another(loop):
    answer = "lambda k, X: [k(x, z) for x in X for z in X for _ in [x.__imul__(1 + (z[0] > 1))]]"
    assert not loop(answer, DOT)["failed"]
    answer = "lambda k, X: [k(x, z).__iadd__(1) for x in X for z in [*X, *X]]"
    assert not loop(answer, "k, X = lambda p, q: p @ q.T, X[:, None]")["failed"]


@pytest.mark.parametrize("distance", ["abs(p - q).sum()", "math.dist(p, q)"])
def test_a_pair_that_is_left_out_raises_nothing_and_warns_of_nothing(loop, distance):
    answer = "lambda k, X: [k(x, z) for x in X for z in X if x[0] != z[0]]"
    counts = loop(answer, f"k = lambda p, q: 1 / {distance}")
    assert counts["ahead"] and not counts["failed"]


def test_work_ahead_is_bounded_by_the_calls_that_are_made(loop):
    answer = "lambda k, X: [k(X[0], z) for z in X] + [k(-x, x) for x in X]"
    counts = loop(answer, f"X = rng(0).normal(size=(100, 3))\n{DOT}")
    assert 0 < counts["ahead"] <= ahead.AHEAD_PER_CALL * 200


def test_the_judge_keeps_only_so_many_points(loop, monkeypatch):
    monkeypatch.setattr(ahead, "MOST_BYTES", 2000)
    counts = loop(GRAM, DOT)
    assert 0 < counts["ahead"] < 10 and not counts["failed"]


@pytest.mark.parametrize(
    "body", ["while p != q: p += 1", "return p is q", "try: 1 / p\n except: pass", "import os"]
)
def test_code_that_could_hang_or_tell_that_it_runs_ahead_is_not_run_ahead(body):
    exec(f"def k(p, q):\n {body}\n return 1", variables := {})
    assert not ahead.Worker(Clock()).work(variables["k"], np.zeros((1, 2), int), 1, 1)


def test_time_spent_ahead_is_crossing_and_comes_in_short_pieces(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(ahead.time, "perf_counter", lambda: next(ticks) * ahead.MOST_SECONDS / 4.5)
    (clock := Clock()).start_work()
    assert ahead.Worker(clock).work(lambda p, q: p * q, np.zeros((99, 2), int), 2, 3) == [6] * 5
    clock.stop_work()
    assert clock.tell() < ahead.MOST_SECONDS / 4


def test_points_that_never_come_again_soon_take_ordinary_calls(loop):
    counts = loop("lambda k, X: [k(X[0] + t, X[1] + t) for t in range(300)]", DOT)
    assert counts["messages"] == 300 and counts["ahead"] < 75
