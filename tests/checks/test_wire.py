"""What crosses between the judge and the student's kernel arrives whole, and runs nothing."""

import json
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import sparse
from sympy.parsing.sympy_parser import standard_transformations, stringify_expr

from course_svm.checks._remote import CannotCross, Garbled, Trouble, wire
from course_svm.checks._remote.expressions import interpret

x, y, n, i = sp.Symbol("x", positive=True), sp.Symbol("y"), *sp.symbols("n i", integer=True)
A, v, a = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("v", n, 1), sp.IndexedBase("a")
VALUES = [
    *(None, True, -0.0, float("inf"), 10**40, 2j, "é\ud800", b"\0", ..., range(1, 9, 2)),
    *(Fraction(1, 3), Decimal("0.1"), {1: [2, (3,)], "k": {4}}, deque([frozenset([1])]), slice(2)),
    *(np.int64(-(2**63)), np.int64(3), np.float64(-0.0), np.False_),
    *(np.float32(0.1), np.bool_(True), np.str_("ACGT"), np.arange(6).reshape(2, 3).T),
    *(np.array([]), np.array(["a", "bc"]), np.array([x, 1], object), np.ma.masked_less([1, 2], 2)),
    *(Counter("aab"), OrderedDict(a=1), defaultdict(list, a=[]), deque([1], 2), {1: 2}.items()),
    *(np.add, np.dtype("f4"), np.datetime64("2027-03-11"), sparse.csc_array(np.eye(2))),
    *(pd.Series([0.5], ["a"], name=1), pd.DataFrame([[1, "x"]], [7], ["a", "a"]), pd.DataFrame()),
    *(sp.Float(1 / 3) * x + sp.pi, sp.exp(-x) / (1 + sp.tanh(y)) ** 2, sp.Max(0, 1 - y), sp.oo),
    *(sp.Piecewise((x, y > 0), (0, True)), sp.Derivative(sp.Function("f")(x), x), sp.Dummy("d")),
    *((A.T @ A + sp.Identity(n)).inv() @ v, v[0, 0], sp.Trace(A), sp.Matrix([[x, 1]]), sp.Eq(x, y)),
    *(sp.Sum(a[i] * x, (i, 1, n)), sp.Add(x, x, evaluate=False), sp.Abs(y), sp.sqrt(2) / 2),
]


def refuse(*_):
    raise ValueError


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_arrives_as_it_left(value):
    arrived = wire.read(wire.write(value, refuse), refuse)
    assert (type(arrived), repr(arrived)) == (type(value), repr(value))
    if isinstance(value, sp.Basic):
        assert arrived == value


def test_depth_needs_no_recursion_but_has_a_limit():
    tree = 1
    for _ in range(1500):
        tree = (0, tree)
    assert wire.read(wire.write(tree, refuse), refuse)[1][1][0] == 0
    for _ in range(1500):
        tree = (0, tree)
    with pytest.raises(Garbled, match="deeply"):
        wire.read(wire.write(tree, refuse), refuse)


def test_a_small_message_cannot_unfold_into_a_huge_value():
    value = []
    for _ in range(60):
        value = [value, value]
    assert len(message := wire.write(value, refuse)) < 3000
    with pytest.raises(Garbled, match="too large"):
        wire.read(message, refuse)


@pytest.mark.parametrize("value", [sp.Symbol("f()"), sp.Function("exec")(x), sp.besselj(1, x)])
def test_a_formula_that_could_turn_into_code_does_not_cross(value):
    with pytest.raises(CannotCross):
        wire.write(value, refuse)


def read_text(text):
    names = {**vars(sp), "exec": exec}
    return interpret(stringify_expr(text, {}, names, standard_transformations), {}, names)


@pytest.mark.parametrize("text", ["1/(1 + exp(-z))", "sqrt(2)*y**2 - 0.5", "Matrix([[y, 1]]).T"])
def test_text_means_what_it_means_to_sympy(text):
    assert read_text(text) == sp.sympify(text)


@pytest.mark.parametrize(
    "text", ["exec('1')", "y.func", "Function(y)", "sin('1')", "(lambda: 1)()"]
)
def test_text_that_is_more_than_arithmetic_is_not_run(text):
    with pytest.raises(CannotCross):
        read_text(text)


CANARY = "__import__('sys').modules.setdefault('fuzzed', 1)"
JUNK = [
    None,
    True,
    -1,
    0,
    2,
    10**9,
    0.5,
    "",
    "O",
    "|O8",
    CANARY,
    [],
    [0],
    [-1],
    [[0]],
    {},
    {"0": 0},
]


def mutated(tree, chance, words):
    if not isinstance(tree, list) or not tree or chance.random() < 0.1:
        return chance.choice(JUNK + words)
    tree, place = list(tree), chance.randrange(len(tree))
    if chance.random() < 0.15:
        tree[place : place + 1] = chance.choice([[], [tree[place]] * 2, [chance.choice(JUNK)]])
    else:
        tree[place] = mutated(tree[place], chance, words)
    return tree


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("rounds", [3_000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_a_damaged_message_is_a_value_or_trouble_and_nothing_else(rounds):
    messages = [json.loads(wire.write(value, refuse)) for value in VALUES]
    nodes = [node for message in messages for node in message]
    words = [node[0] for node in nodes] + [node[1] for node in nodes if node[0] == "sympy"]
    chance, read = random.Random(rounds), 0
    for _ in range(rounds):
        message = bytearray(json.dumps(mutated(chance.choice(messages), chance, words)).encode())
        if chance.random() < 0.1:
            message[chance.randrange(len(message))] = chance.randrange(256)
        try:
            wire.read(bytes(message), refuse)
            read += 1
        except Trouble:
            pass
    assert 0.02 * rounds < read < 0.9 * rounds and "fuzzed" not in sys.modules
