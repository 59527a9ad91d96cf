"""A course folder of the second release opens whole, and gives the same grades."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import nbformat
import pytest

from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.markbook import ItemChange
from course_svm.classroom._pages.marking.desk import Batch, Desk
from tests.first_release import readings
from tests.first_release.test_course import STANDING, lines_of, text_of
from tests.second_release import STORED

THEN = json.loads((STORED / "course.json").read_bytes())


@pytest.fixture
def course(tmp_path):
    shutil.unpack_archive(STORED / "course.zip", tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def status(course, command):
    return lambda: standing(json.loads(command(course, "status", "--json")))


def standing(rows):
    return {(row["assignment"], row["student"]): [row[key] for key in STANDING] for row in rows}


def assert_nothing_changed(course, command, status):
    assert status() == standing(THEN["status"])
    assert readings.marks(course) == THEN["marks"]
    command(course, "export", "-o", "plain.csv")
    now = csv.DictReader(lines_of(course / "plain.csv"))
    for row, then in zip(now, csv.DictReader(THEN["export"]), strict=True):
        assert {column: row[column] for column in then} == then


def test_states_scores_and_late_penalties_are_the_same(course, command, status):
    assert_nothing_changed(course, command, status)
    friday = json.loads(command(course, "status", "ps1", "--json", "--section", "Friday"))
    assert [row["student"] for row in friday] == ["eve", "fay", "gus", "hal"]


def test_the_rubric_the_history_the_conflict_and_the_flag_are_there(course):
    def story(answer):
        marks = [
            (one["who"], one["mark"]["ticked"], one["mark"]["flag"]) for one in answer["marks"]
        ]
        return marks, [(one["event"], one["who"], one["score"]) for one in answer["history"]]

    sheet = Desk(Course.open(course), "ps1").sheet("ps1/why", "")
    assert sheet["rubric"] == THEN["rubric"]
    assert list(map(story, sheet["answers"])) == list(map(story, THEN["answers"]))


def test_a_marks_file_can_still_be_merged(course, command):
    printed = command(course, "mark", "ps1", "--merge", "marking/ps1_marks_max.json")
    assert "Merged 1 mark" in printed and "ann gave 3, max gave 1" in printed
    assert readings.marks(course)["hal"]["why"]["manual_score"] == 2


def test_feedback_holds_the_items_comments_and_own_problem(course, command):
    for assignment in ("ps1", "roots"):
        command(course, "feedback", assignment)
    said = {
        "ada/ps1/ps1": ["10 / 10", "Treats zero.", "Clear and complete. 很好"],
        "dee/ps1/ps1": ["8 / 10", "On a second reading."],
        "eve/ps1/ps1": ["9 / 10", "It is circular."],
        "fay/ps1/ps1": ["6.5 / 10", "The idea is right."],
        "cy/roots/roots": ["0 / 5", "Find the two roots", "wrong sum"],
    }
    for page, phrases in said.items():
        text = text_of(course / f"feedback/{page}.html")
        assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ["ps1", "roots"])
def test_releasing_and_grading_again_change_nothing(course, command, status, assignment):
    path = course / f"release/{assignment}/{assignment}.ipynb"
    code = [one.source for one in nbformat.read(path, 4).cells if one.cell_type == "code"]
    command(course, "release", assignment)
    assert [one.source for one in nbformat.read(path, 4).cells if one.cell_type == "code"] == code
    command(course, "grade", assignment, "--force", "--jobs", "2")
    assert_nothing_changed(course, command, status)


def test_each_kind_of_old_mark_keeps_its_score(course, command):
    """Rows as that release wrote them when an item was raised, and then another added."""
    with closing(sqlite3.connect(course / "gradebook.db")) as db, db:
        add = "INSERT INTO course_svm_{} VALUES (NULL, ?, 'ps1', 'ps1/why', ?, ?)"
        (version,) = db.execute("SELECT content FROM course_svm_rubric WHERE id = 'edit'")
        version = json.loads(version[0]) | {"at": "2027-01-01T00:00:00Z"}
        version["rubric"][1]["share"] = 2 / 3  # so ada has 4 of 3, and eve 3 despite a deduction
        version["rubric"].append({"id": "y", "share": 1 / 3, "text": "Is neat.", "advice": ""})
        db.execute(add.format("rubric"), ["raised", None, json.dumps(version)])
        (line,) = db.execute(
            "SELECT content FROM course_svm_mark WHERE student = 'eve' AND question = 'ps1/why'"
        )
        line = json.loads(line[0]) | {"event": "changed the rubric", "score": 3, "old_score": 2}
        db.execute(add.format("mark"), ["rescored", "eve", json.dumps(line)])
    with Course.open(course).gradebook() as gradebook:
        gradebook.find_grade("why", "ps1", "ps1", "eve").manual_score = 3
        gradebook.db.commit()
    before = readings.marks(course)
    assert Desk(Course.open(course), "ps1").rescored == 0
    assert readings.marks(course) == before
    command(course, "feedback", "ps1")
    for student in ("ada", "dee", "eve", "fay"):
        text = text_of(course / f"feedback/{student}/ps1/ps1.html")
        assert "Treats zero." in text and "Is neat." not in text


def test_old_ticks_follow_the_rubric_and_an_adjusted_score_stays(course):
    desk = Desk(Course.open(course), "ps1")
    edit = ItemChange("now", "ann", datetime.now(UTC), "ps1/why", "2", 2, "Treats zero.")
    desk.take(Batch("ps1", [edit], []))
    now = readings.marks(course)
    scores = [now[one]["why"]["manual_score"] for one in ("ada", "dee", "eve", "fay")]
    assert scores == [3, 1.5, 2.25, 2.5]


@pytest.mark.parametrize(
    "ticked, adjustment, share, score",
    [("1", 1 / 6, -1, 2.5), ("2y", 0, 1 / 6, 1.5), ("12y", 0, -1 / 3, 2), ("", 0, 1 / 6, 0)],
)
def test_an_old_file_with_its_own_item_moves_no_other_score(
    course, command, ticked, adjustment, share, score
):
    path = course / "marking/ps1_marks_max.json"
    sent = json.loads(path.read_bytes())
    (change,) = sent["marks"]
    change["mark"] |= {"ticked": list(ticked), "adjustment": adjustment}
    signature = {name: change[name] for name in ("who", "at", "question")}
    sent["items"] = [signature | {"id": "own", "item": "y", "share": share, "text": "Mine."}]
    path.write_text(json.dumps(sent), "utf-8")
    command(course, "mark", "ps1", "--merge", str(path))
    now = readings.marks(course)
    assert now.pop("hal")["why"]["manual_score"] == score
    assert now == {one: marks for one, marks in THEN["marks"].items() if one != "hal"}
