"""Hundreds of tasks of every skill, against an oracle, down to each line that a student reads."""

import re
from fractions import Fraction
from functools import cache
from importlib import import_module
from random import Random

import numpy as np
import pytest

from course_svm.practice import marking, page
from course_svm.practice.skills import all_skills
from course_svm.practice.writing import Table, paragraphs
from tests.practice.reading import RELATIONS, is_a_claim, is_true, members

each_skill = pytest.mark.parametrize("name", all_skills())
few_and_many = pytest.mark.parametrize("count", [20, pytest.param(500, marks=pytest.mark.slow)])


@cache
def tasks(name, count):
    return [all_skills()[name].make(Random(seed)) for seed in range(count)]


def typed(answer):
    if isinstance(answer, set):
        return ", ".join(map(str, answer)) or "none"
    return answer if isinstance(answer, str) else ", ".join(map(str, np.atleast_1d(answer)))


def formulas(text, blanks):
    found = []
    paragraphs(text, blanks, lambda piece: found.extend(re.findall(r"\$(.+?)\$", piece)) or "")
    return found


def shown(task):
    """The blanks of the statement and the questions, which are all that a student has."""
    names = re.findall(r"@\(?(\w+)", " ".join([task.given, *(one.asks for one in task.steps)]))
    tables = [task.blanks[name] for name in names if isinstance(task.blanks[name], Table)]
    names += re.findall(r"@\(?(\w+)", " ".join(heading for one in tables for heading in one))
    return {name: task.blanks[name] for name in names}


def agrees(answer, expected):
    if callable(expected):
        return expected(answer)
    if isinstance(answer, str | set):
        return answer == expected
    return RELATIONS["="](np.array(answer, dtype=float), np.array(expected, dtype=float))


def ends_in(answer, lines, symbols):
    """Whether each number of the answer is written out in the worked lines."""
    claims = [line for line in lines if is_a_claim(line)]
    values = [one for line in claims for one in members(line, symbols)[::2]]
    numbers = np.concatenate([np.ravel(one) for one in values if not isinstance(one, set)])
    return all(np.isclose(numbers, float(one)).any() for one in np.ravel(answer))


@each_skill
@few_and_many
def test_every_answer_and_every_worked_line_is_true(name, count):
    oracle = import_module(f"tests.practice.oracles.{name}")
    for seed, task in enumerate(tasks(name, count)):
        expected, symbols = oracle.solve(shown(task))
        for step, right in zip(task.steps, expected, strict=True):
            assert agrees(step.answer, right), (seed, step.asks)
            lines = formulas("\n\n".join(step.worked), task.blanks)
            for line in filter(is_a_claim, lines):
                assert is_true(line, symbols), (seed, line)
            if not isinstance(step.answer, str | set):
                assert ends_in(step.answer, lines, symbols), (seed, step.asks)


@each_skill
@few_and_many
def test_the_answers_are_tidy_and_the_tasks_seldom_repeat(name, count):
    for task in tasks(name, count):
        for step in task.steps:
            if not isinstance(step.answer, str | set):
                for number in np.atleast_1d(np.array(step.answer, dtype=object)):
                    assert not isinstance(number, float), step.asks
                    assert Fraction(number).denominator <= 100 and abs(number) <= 1000, step.asks
    statements = [paragraphs(task.given, task.blanks, str) for task in tasks(name, count)]
    assert len(set(statements)) > 0.6 * count
    again = all_skills()[name].make(Random(0))
    assert paragraphs(again.given, again.blanks, str) == statements[0]


@each_skill
@few_and_many
def test_a_right_answer_passes_and_each_known_mistake_is_named(name, count):
    listed, met = set(), set()
    for task in tasks(name, count):
        assert {step.final for step in task.steps} == {True, False}
        for step in task.steps:
            assert marking.mistake_in(step, marking.read(step, typed(step.answer))) is None
            assert step.mistakes or step.judge, step.asks
            for mistake in step.mistakes:
                found = marking.mistake_in(step, marking.read(step, typed(mistake.answer)))
                assert (found is None) == (typed(mistake.answer) == typed(step.answer))
                listed.add(mistake.name)
                met.add(found and found.name)
            for option in set(step.options) - {step.answer} if step.options else ():
                assert marking.mistake_in(step, option) in step.mistakes, option
    assert listed <= met or count < 100  # a rare one needs many tasks


@each_skill
@few_and_many
def test_every_formula_and_picture_can_be_drawn(name, count):
    for task in tasks(name, count)[: count // 20]:
        texts = [task.given]
        for step in task.steps:
            assert "$" not in "".join(step.options)  # a radio button's label is plain text
            texts += [step.asks, step.hint, *step.worked, *(one.says for one in step.mistakes)]
        drawn = paragraphs("\n\n".join(texts), task.blanks, page.drawn)
        assert not re.findall("[$@].{,40}", re.sub("<svg.*?</svg>", "", drawn))
        if task.draw:
            assert page.picture(task, solved=False) != page.picture(task, solved=True)


@pytest.mark.parametrize(
    "formula, holds",
    [
        (r"\frac{|-6|}{\sqrt{9}} = 2 \le w \cdot (1, 0) + 1", True),
        (r"2 \cdot 3 + (-1) \cdot 4 = 3", False),
        (r"-2^2 = 4", False),
        (r"\max(0, 1 - 3) = 0 < 0", False),
        (r"2 w = (2, 4) \ne w", True),
        (r"w = 1", False),
        (r"\begin{pmatrix} 1 & 2 \\ 0 & -1 \end{pmatrix} w = (5, -2)", True),
    ],
)
def test_the_reader_of_formulas_tells_true_from_false(formula, holds):
    assert is_true(formula, {"w": [1, 2]}) == holds
