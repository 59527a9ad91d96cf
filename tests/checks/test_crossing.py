"""The judge gives the verdict that one kernel gives, or else says that it cannot tell."""

import multiprocessing
from contextlib import suppress

import pytest

from course_svm.checks._answers import student_code
from course_svm.checks._remote import judge, student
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

    def both(answer, claim):
        answer = f"{SETUP}{THEIRS}f = {answer}"
        check = f"@checks.run\ndef check(f):\n    checks.require({claim}, 'No.')"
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
