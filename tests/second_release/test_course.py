"""A course folder of the second release opens whole, and gives the same grades."""

import csv
import json
import shutil

import nbformat
import pytest

from course_svm.classroom._course.folder import Course
from course_svm.classroom._pages.marking.desk import Desk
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
