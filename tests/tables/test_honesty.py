"""Classes, groups, columns that give the target away, and intervals that hold what they promise."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from course_svm import tables
from course_svm.tables import TableError, _scores


def table_of(classes, **columns):
    x = np.random.default_rng(0).normal(size=len(classes))
    return pd.DataFrame({"x": x, **columns, "class": classes}).astype(str)


def test_spellings_of_a_class_are_joined_and_none_is_a_class(capsys):
    table = table_of(["Yes"] * 15 + ["yes"] * 5 + ["None"] * 20 + ["NA"] * 10 + ["odd"] * 2 + [""])
    assert tables.labels(table, "class", ["NA"]).value_counts().to_dict() == {"Yes": 20, "None": 20}
    said = " ".join(capsys.readouterr().out.split())
    assert '"yes" is read as "Yes"' in said and '11. They hold "NA", ""' in said and '"odd"' in said
    assert set(tables.labels(table, "class", [])) == {"Yes", "None", "NA"}


@pytest.mark.parametrize(
    ("classes", "target", "sentence"),
    [
        (["a", "b"] * 30, "Clas", 'Did you mean "class"'),
        (["a", "b"] * 30, "zzz", 'Its columns are "x", "class"'),
        (["a", "b"] * 30, "x", "regression"),
        ([f"name {n}" for n in range(60)], "class", "limit is 30 classes"),
        (["a"] * 60, "class", 'always "a"'),
        (["a"] * 58 + ["b"] * 2, "class", 'under 10 rows each.*"b"'),
        (["a", "b"] * 10, "class", "Only 20 rows"),
        ([""] * 60, "class", "Only 0 rows"),
    ],
)
def test_a_target_that_cannot_be_learned_is_refused(classes, target, sentence):
    with pytest.raises(TableError, match=sentence):
        tables.labels(table_of(classes), target)


def test_a_sample_keeps_the_rare_class():
    y = pd.Series(["common"] * 5000 + ["rare"] * 30)
    assert y[tables.sample(y, 100)].value_counts().to_dict() == {"common": 70, "rare": 30}
    assert tables.sample(y, 5030).equals(y.index)


def test_a_copy_stays_with_its_original_even_under_a_new_id():
    rows = pd.concat([table_of(["a", "b"] * 30)] * 2, ignore_index=True)
    rows["number"] = rows.index.astype(str)
    groups = tables.groups(rows, "class", {})
    assert groups[:60].tolist() == groups[60:].tolist() and groups.nunique() == 60


def test_rows_that_are_equal_by_chance_are_no_copies():
    rows = table_of(["a", "b"] * 50, x=np.resize(["red", "green", "blue"], 100))
    assert tables.groups(rows, "class", {}).nunique() == 100


@pytest.mark.parametrize(("name", "roles"), [("PatientID", {}), ("who", {"who": "subject"})])
def test_a_subject_s_rows_stay_together(name, roles):
    rows = table_of(["a", "b"] * 45, **{name: np.arange(90) % 30})
    groups = tables.groups(rows, "class", roles)
    assert groups.nunique() == 30 and groups.groupby(rows[name]).nunique().max() == 1
    assert tables.Columns(rows, "class", roles).numbers == ["x"]


def test_a_subject_is_no_feature_however_few_of_them_are_left_for_training():
    rows = table_of(["a", "b"] * 45, Subject=[f"S{n % 15}" for n in range(90)])
    assert tables.groups(rows, "class", {}).nunique() == 15
    assert tables.Columns(rows, "class", {}).categories == []


def test_a_column_whose_values_come_in_blocks_is_asked_about_and_either_answer_works():
    rows = table_of(["a", "b"] * 45, nr=np.repeat(np.arange(30) ** 2, 3))
    with pytest.raises(TableError, match='"nr": "subject" .* "nr": "number"'):
        tables.groups(rows, "class", {})
    assert tables.groups(rows, "class", {"nr": "subject"}).nunique() == 30
    assert tables.groups(rows, "class", {"nr": "number"}).nunique() == 90
    assert tables.groups(rows.sample(frac=1, random_state=0), "class", {}).nunique() == 90


def test_a_role_left_over_from_another_table_is_traced_to_its_setting():
    with pytest.raises(TableError, match='ROLES names "patient"'):
        tables.groups(table_of(["a", "b"] * 30), "class", {"patient": "subject"})


def test_a_class_of_one_row_and_its_copies_is_refused():
    rows = table_of(["a"] * 200 + ["b"]).iloc[[*range(200), *[200] * 12]].reset_index(drop=True)
    with pytest.raises(TableError, match='"b" has only 1 '):
        tables.groups(rows, "class", {})


def test_a_column_that_gives_the_target_away_is_named_and_left_out_unless_it_is_wanted():
    late = np.arange(100) % 4 == 0
    amounts = np.random.default_rng(1).uniform(1, 9, 100)
    leaks = {
        "code": np.where(late, "L", "T"),
        "delay": amounts + 9 * late,
        "refund": np.where(late, amounts.astype(str), ""),
    }
    rows = table_of(late, **leaks)
    columns = tables.Columns(rows, "class", {})
    assert columns.numbers + columns.categories == ["x"]
    assert set(columns.overview(rows).index[:3]) == set(leaks)
    assert tables.Columns(rows, "class", {"delay": "number"}).numbers == ["x", "delay"]


def test_the_score_is_scikit_learn_s_and_one_class_s_interval_just_covers_wilson_s():
    y, guess = map(pd.Series, np.random.default_rng(0).choice(3, (2, 90), p=[0.7, 0.2, 0.1]))
    alone = y.index.to_series()
    assert np.isclose(_scores.interval(y == guess, y, alone)[0], balanced_accuracy_score(y, guess))
    wilson = binomtest((y == guess).sum(), 90).proportion_ci(method="wilson")
    _, low, high = _scores.interval(y == guess, 0 * y, alone)
    assert 0 < wilson.low - low < 0.005 and 0 < high - wilson.high < 0.005


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "recalls", "copies"),
    [([200, 6], [0.95, 0.6], 1), ([5] * 12, [0.9] * 12, 1), ([20, 20], [0.8, 0.7], 5)],
)
def test_intervals_hold_the_truth_and_equal_models_seldom_get_a_winner(sizes, recalls, copies):
    rng, classes = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    groups = pd.Series(np.repeat(np.arange(len(classes)), copies))
    y, held, winners = pd.Series(classes[groups]), [], []
    for _ in range(200):
        hits = rng.random((2, len(classes))) < np.array(recalls)[classes]
        one, other = map(pd.Series, hits[:, groups])
        _, low, high = _scores.interval(one, y, groups)
        ahead, margin = _scores.lead(one, other, y, groups)
        held.append(low <= np.mean(recalls) <= high)
        winners.append(abs(ahead) > margin)
    assert np.mean(held) >= 0.92 and np.mean(winners) <= 0.08


@pytest.mark.parametrize(
    ("svm_wrong", "logistic_wrong", "sentence"),
    [(10, 60, "It beats logistic"), (60, 10, "It loses to"), (11, 10, "not clearly beat logistic")],
)
def test_the_verdict_follows_the_scores(svm_wrong, logistic_wrong, sentence, capsys):
    y = pd.Series([0, 1] * 100)
    guesses = {"svm": y ^ (y.index < svm_wrong), "logistic": y ^ (y.index < logistic_wrong)}
    shares = pd.Series([0.9, 0.1])
    scores = tables.compare(y, y.index.to_series(), shares, majority=0 * y, **guesses)
    assert sentence in " ".join(capsys.readouterr().out.split())
    assert scores.loc["majority class"].tolist() == ["50.0%", "exact", "90.0%"]


def test_a_winner_on_the_edge_comes_with_the_value_to_add(capsys):
    x = np.linspace(0, 1, 60)[:, None]
    grid = {"svc__C": [0.1, 1, 10], "svc__gamma": [1, 10, 100]}
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(make_pipeline(SVC()), grid, cv=folds).fit(x, np.arange(60) // 6 % 2)
    tables.judge_search(search)
    assert "gamma = 1000 to the lists" in " ".join(capsys.readouterr().out.split())


def test_precision_is_given_for_the_whole_table_and_not_for_the_sample(capsys):
    tables.mistakes(pd.DataFrame([[90, 10], [20, 80]]), pd.Series([0.99, 0.01]))
    said = " ".join(capsys.readouterr().out.split())
    assert f"about {0.008 / (0.008 + 0.099):.0%} of" in said and "80 right and 10 wrong" in said


@pytest.mark.slow
def test_the_library_and_the_checks_load_without_pandas():
    code = "import sys, course_svm, course_svm.checks; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
