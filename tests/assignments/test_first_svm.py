"""The personal problems of first_svm, its thresholds, and the numbers that it quotes."""

import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import isqrt

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, cells_of, execute, failures
from tests.assignments.test_instances import as_released, with_tests
from tests.checks.cells import Cells

NAME = "first_svm"


def solved(X, y, w, b, w_wide, b_wide, C):
    """The answers in exact fractions, with what the statement promises asserted on the way."""
    v1, v2, c, C = (Fraction(str(value)) for value in (*w_wide, b_wide, C))
    scores = [w[0] * x1 + w[1] * x2 + b for x1, x2 in X]
    nearest = min(score for score, label in zip(scores, y, strict=True) if label > 0)
    assert max(score for score, label in zip(scores, y, strict=True) if label < 0) == -nearest
    length = isqrt(w[0] ** 2 + w[1] ** 2)
    assert length**2 == w[0] ** 2 + w[1] ** 2 and 1 < nearest < length
    assert len(set(map(tuple, X))) == 6 and sum(y) == 0 and set(np.ravel(X)) <= set(range(10))

    margins = [label * (v1 * x1 + v2 * x2 + c) for (x1, x2), label in zip(X, y, strict=True)]
    slack = [max(0, 1 - margin) for margin in margins]
    assert sum(one > 1 for one in slack) == 1 and any(0 < one < 1 for one in slack)
    assert 1 not in slack and all((10 * one).denominator == 1 for one in slack)
    narrow, size = Fraction(length, nearest) ** 2 / 2, (v1**2 + v2**2) / 2
    assert size < narrow and C != 1
    return {
        "scores": {"scores": scores},
        "margin": {"margin": Fraction(nearest, length)},
        "rescale": {
            "w_scaled": [Fraction(one, nearest) for one in w],
            "b_scaled": Fraction(b, nearest),
        },
        "slack": {"slack": slack},
        "costs": {"cost_narrow": narrow, "cost_wide": size + C * sum(slack)},
        "tie": {"C_tie": (narrow - size) / sum(slack)},
    }


def typed(instance):
    """The answer cells as a student would type them, to three decimals."""
    cells = {
        cell: "\n".join(f"{k} = {np.array(v, float).round(3).tolist()}" for k, v in values.items())
        for cell, values in solved(**instance).items()
    }
    return cells | {"tie": cells["tie"] + "\nabove_tie = 'B'"}


@cache
def on_paper():
    return [typed(instance) for instance in instances_of(NAME)]


def by_hand(cells):
    paper = with_tests(cells, on_paper()[0])
    return [cell for cell in paper if cell.id != "setup_real"]


def test_every_instance_is_tidy_and_two_seldom_share_an_answer():
    assert typed(posed(cells_of(NAME)).data)
    bounds = {"scores": 0.001, "margin": 0.23, "rescale": 0.003, "slack": 0.002}
    for cell, bound in (bounds | {"costs": 0.005, "tie": 0.012}).items():
        counts = np.array(list(Counter(one[cell] for one in on_paper()).values()))
        assert counts @ counts / counts.sum() ** 2 < bound, cell


@pytest.mark.parametrize("step", [600, pytest.param(7, marks=pytest.mark.slow)])
def test_the_checks_take_three_decimals_and_refuse_another_student_s_answers(step):
    for cells in map(by_hand, (as_released(NAME), cells_of(NAME))):
        for k, instance in list(enumerate(instances_of(NAME)))[::step]:
            mine = on_instance(cells, instance)
            assert failures(answered(mine, on_paper()[k])) == {}, instance
            assert "test_scores" in failures(answered(mine, on_paper()[k - 1000])), instance


@pytest.mark.slow
def test_the_model_answers_by_hand_pass_on_every_instance():
    cells = by_hand(as_released(NAME))
    for instance in instances_of(NAME):
        assert failures(on_instance(cells, instance)) == {}, instance


SEARCH = """
from sklearn.model_selection import StratifiedKFold
def classify(X, y, X_new):
    {scaling}
    folds = StratifiedKFold(3, shuffle=True, random_state=len(X) + int(X[0, 0]))
    return GridSearchCV(SVC(), {grid}, cv=folds).fit(X, y).predict(X_new)
"""
GRID = {"C": [1, 10, 100], "gamma": [0.01, 0.1, 1, 10]}
SCALED = "X, X_new = map(StandardScaler().fit({}).transform, (X, X_new))"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scaling", "grid", "lost"),
    [
        (SCALED.format("X"), GRID, ""),
        ("", {"C": [1, 100], "gamma": [1e-10, 1e-5, 1, "scale"]}, "wines vineyard batch"),
        (SCALED.format("X"), {"C": [1, 100]}, "vineyard"),
        (SCALED.format("np.vstack([X, X_new])"), GRID, "batch"),
    ],
    ids=["honest", "not scaled", "gamma not tuned", "leaking"],
)
def test_the_thresholds_do_not_depend_on_a_lucky_split(scaling, grid, lost):
    cells = [
        cell
        for cell in cells_of(NAME, "release")
        if cell.id in ("setup", "setup_real", "classify") or "seeds = [0]" in cell.source
    ]
    cells = answered(cells, {"classify": SEARCH.format(scaling=scaling, grid=grid)})
    for seed in range(1, 6):
        other = [replace(c, source=c.source.replace("= [0]", f"= [{seed}]")) for c in cells]
        assert set(failures(other)) == {f"test_{name}" for name in lost.split()}, seed


@pytest.mark.slow
def test_the_model_note_quotes_what_the_notebook_prints():
    cells = [cell for cell in cells_of(NAME) if not cell.is_test]
    printed = "".join(outcome.stdout for _, outcome in execute(cells))
    (note,) = (cell.source for cell in cells if cell.id == "note")
    quoted = re.findall(r"\d+%|\d+ of the 60", note)
    assert len(quoted) == 6 and all(number in printed for number in quoted)


def test_the_friend_s_svm_overfits_as_the_question_says():
    namespace = Cells()
    for cell in cells_of(NAME):
        if cell.id in ("setup", "setup_real"):
            assert namespace.run(cell.source).passed
    X, y = namespace.variables["X_train"], namespace.variables["y_train"]
    model = make_pipeline(StandardScaler(), SVC(C=100, gamma=1))
    assert model.fit(X, y).score(X, y) == 1
    assert 0.62 < cross_val_score(model, X, y).mean() < 0.7
    assert cross_val_score(model.set_params(svc__gamma=0.1), X, y).mean() > 0.95
