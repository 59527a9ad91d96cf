"""What "Your own data" tells a learner in Chinese."""

import re

import numpy as np
import pandas as pd
import pytest

from course_svm import tables
from course_svm.locale import ENGLISH, speaking

# What a learner types, or finds in the notebook's code.
CODE = {"SVM", "TARGET", "ROLES", "MISSING", "DECIMAL", "None", "CSV", "csv", "UTF", "xlsx"}
CODE |= {"number", "category", "subject", "leave", "out", "alone"}


@pytest.fixture(autouse=True)
def in_chinese(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with speaking("zh"):
        yield


def english_in(text):
    return set(re.findall("[A-Za-z]{2,}", text)) - CODE


def study(file):
    table = tables.read(file)
    y = tables.labels(table, "结果", ["?"])
    rows = tables.affordable(table, y)
    groups, y = tables.groups(rows, "结果", {}), rows["结果"]
    columns = tables.Columns(rows, "结果", {})
    columns.tidy(rows)
    shares = y.value_counts(normalize=True)
    scores = tables.compare(y, groups, shares, majority="是", logistic=y.iloc[::-1].values, svm=y)
    tables.mistakes(pd.crosstab(y, np.roll(y, 1)), shares)
    tables.check_answers(y, rows, "结果")
    return columns.overview(rows), scores


def test_a_study_decides_the_same_and_says_it_in_chinese(capsys):
    rng = np.random.default_rng(0)
    y = ["?", "少", *rng.choice(["是", "否"], 98, p=[0.8, 0.2])]
    heights = ["不详", *rng.normal(170, 9, 99).round(1)]
    table = {"学号": range(100), "身高": heights, "班": rng.integers(1, 5, 100), "空": ""}
    pd.DataFrame({**table, "泄露": y, "结果": y}).iloc[::-1].to_csv("表.csv", index=False)
    overview, scores = study("表.csv")
    said = capsys.readouterr().out
    assert not english_in(f"{said} {overview.to_string()} {scores.to_string()}")
    assert all(line.endswith("。") for line in said.splitlines())  # none is broken at a space
    with speaking(ENGLISH):
        in_english = study("表.csv")
    assert list(overview["角色"]) == list(in_english[0]["role"])
    assert list(scores["平衡准确率"]) == list(in_english[1]["balanced accuracy"])


@pytest.mark.parametrize(
    "content, says",
    [
        ("甲,结果\n", "一行列名"),
        ("甲,\0\n1,2\n", "无法作为文本读取"),
        ('甲,结果\n1,"2"3\n', "第 2 行"),
        ("甲,结果们\n1,2\n", '是不是 "结果们"'),
        ("甲,乙\n1,2\n", '"甲"、"乙"'),
        ("甲,结果\n1,2\n", "至少收集 40 行"),
        ("甲,结果\n" + "1,是\n" * 50, '全都是 "是"'),
        ("甲,结果\n" + "".join(f"1,{i}\n" for i in range(50)), "回归"),
    ],
    ids=range(8),
)
def test_a_fault_in_the_file_is_named_in_chinese(tmp_path, content, says):
    (tmp_path / "表.csv").write_text(content, encoding="utf-8")
    with pytest.raises(tables.TableError, match=says) as fault:
        study("表.csv")
    assert not english_in(str(fault.value))
