"""The notebook's own cells, run on changed tables. nbval runs it as it stands."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from course_svm import tables
from course_svm.tables import _rows
from tests.tables.notebook import run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error", "ignore::ResourceWarning")]


def learned(names):
    """All that was chosen or fitted, with the models' scores on the training rows."""
    X = names["X"]
    return [
        vars(names["columns"]),
        X.index.tolist(),
        *(names[s].cv_results_["mean_test_score"].tolist() for s in ("search", "linear_search")),
        *(names[model].decision_function(X).tolist() for model in ("svm", "logistic", "flat")),
    ]


def test_nothing_leaks_from_the_test_rows(tmp_path):
    first = run()
    rng, test = np.random.default_rng(0), first["test"].index

    # The file's test rows get wild numbers, words among numbers, and new categories.
    table = first["table"].copy()
    table.loc[test, first["columns"].numbers] = rng.normal(1e6, 1e5, (len(test), 1)).astype(str)
    table.loc[test, ["Body Mass (g)", "Island", "Region"]] = [[f"new {n}"] * 3 for n in test]
    table.to_csv(file := tmp_path / "changed.csv", index=False)

    def shuffle_classes(names):  # only now, since the split itself is stratified by them
        names["test"] = names["test"].assign(Sex=rng.permutation(names["test"].Sex))
        for name in ("table", "rows"):
            names[name].loc[test, "Sex"] = names["test"].Sex

    second = run(FILE=file, after={"split-code": shuffle_classes})
    assert second["test"].index.equals(test)
    assert (second["predicted"] != first["predicted"]).any()
    assert learned(second) == learned(first)


def test_a_rare_gap_does_not_throw_its_row_far_from_the_others():
    names = run(until="prepare-code")
    assert names["X"].isna().any(axis=None)
    assert np.abs(names["prepare"].transform(names["X"])).max() < 4


def test_many_categories_beside_numbers_without_gaps_become_features(tmp_path):
    rng = np.random.default_rng(0)
    towns = [f"town {n}" for n in rng.integers(20, size=400)]
    table = pd.DataFrame({"x": rng.normal(size=400), "town": towns, "y": ["a", "b"] * 200})
    table.to_csv(file := tmp_path / "t.csv", index=False)
    assert run(until="prepare-code", FILE=file, TARGET="y")["features"] == 21


def test_a_german_table_with_copies_ends_in_a_model_that_a_fresh_python_can_use(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2)).round(2)
    ring = np.array(["innen", "Mitte", "außen"])[np.digitize(np.hypot(*x.T), [0.9, 1.5])]
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "c": rng.choice(["p", "q"], 200), "y": ring})
    pd.concat([table, table[:50]]).to_csv("t.csv", sep=";", decimal=",", encoding="cp1252")
    (tmp_path / "new.csv").write_text("c;b;a\nunseen;0,1;-0,1\n;?;2,5\np;1,2;0\n")
    for taken in ("m.joblib", "predictions.csv"):
        (tmp_path / taken).write_text("mine")

    names = run(FILE="t.csv", TARGET="y", SAVE_AS="m.joblib", NEW_ROWS="new.csv")
    assert "It beats logistic regression" in capsys.readouterr().out
    assert names["train"].merge(names["test"], on=["a", "b", "c"]).empty
    assert {(tmp_path / name).read_text() for name in ("m.joblib", "predictions.csv")} == {"mine"}
    expected = ["innen", "außen", "Mitte"]
    assert tables.read("predictions-2.csv")["predicted y"].tolist() == expected

    code = f"""if True:
        import joblib, pandas
        from course_svm import tables
        model = joblib.load("m-2.joblib")
        for rows in tables.read("new.csv"), pandas.read_csv("new.csv", sep=";", decimal=","):
            assert model.predict(rows).tolist() == {expected!a}
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_sampled_workbook_keeps_its_majority_and_new_rows_may_be_another_sheet(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_rows, "MAX_ROWS", 300)  # so that both classes are thinned to 150
    y = np.where(np.arange(1000) % 5, "usual", "odd")
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y == "odd"), "y": y})
    with pd.ExcelWriter("t.xlsx") as book:
        table.to_excel(book, sheet_name="old", index=False)
        table[:7].assign(note="-A1").to_excel(book, sheet_name="new", index=False)
    names = run(FILE="t.xlsx", TARGET="y", SHEET="old", NEW_ROWS="t.xlsx", NEW_SHEET="new")
    assert names["majority"] == "usual"
    assert 'Rows that have a "y": 7.' in capsys.readouterr().out
    assert tables.read("predictions.csv").note.tolist() == ["'-A1"] * 7


def test_one_column_of_noise_and_a_rare_class_are_not_praised(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    noise = np.random.default_rng(0).normal(size=200)
    pd.DataFrame({"x": noise, "y": np.arange(200) < 10}).to_csv("t.csv")
    run(FILE="t.csv", TARGET="y")
    assert "does not clearly beat the majority class" in capsys.readouterr().out
    assert [file.name for file in tmp_path.iterdir()] == ["t.csv"]
