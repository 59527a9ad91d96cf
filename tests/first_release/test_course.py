"""A course folder of the first release opens whole, and gives the same grades."""

import csv
import html
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from course_svm.classroom._course.folder import Course
from course_svm.classroom._pages.marking.desk import Desk
from tests.first_release import readings, stored, unpack

THEN = stored("course.json")
STANDING = ["assignment", "state", "score", "score_so_far", "max_score", "submitted_at"]


@pytest.fixture
def course(tmp_path):
    return unpack("course.zip", tmp_path / "course")


@pytest.fixture
def status(course, command):
    return lambda: {row["student"]: row for row in json.loads(command(course, "status", "--json"))}


def standing(rows):
    return {row["student"]: {key: row[key] for key in STANDING} for row in rows}


def assert_nothing_changed(course, status):
    assert standing(status().values()) == standing(THEN["status"])
    assert readings.marks(course) == THEN["marks"]


def text_of(page):
    """What a reader sees, without the styles and scripts."""
    markup = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", page.read_text(encoding="utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def lines_of(path):
    return path.read_text(encoding="utf-8-sig").splitlines()


def test_status_shows_the_same_states_scores_and_repairs(course, command, status):
    assert_nothing_changed(course, status)
    now = status()
    for then in THEN["status"]:
        assert len(now[then["student"]]["repairs"]) == len(then["repairs"])
    named = {
        "dee": ["my answers.ipynb", "test_prime", "test_square", "test_mean", "DATA"],
        "eve": ["test_mean", "kernel"],
        "fay": ["test_mean", "time"],
        "mo": ["why", "3", "style"],
    }
    for student, words in named.items():
        repairs = " ".join(now[student]["repairs"]).lower()
        assert [word for word in words if word.lower() not in repairs] == []
    assert "ps1.ipynb" in now["jo"]["reason"]
    assert "why" in now["cy"]["reason"]
    assert "10.5" in command(course, "status", "ps1")


def test_export_gives_the_same_grades_and_penalties(course, command):
    printed = command(course, "export", "-o", "plain.csv")
    now = csv.DictReader(lines_of(course / "plain.csv"))
    for row, then in zip(now, csv.DictReader(THEN["export"]), strict=True):
        assert {column: row[column] for column in then} == then
    assert "eve" in printed and "fay" in printed  # a cell that broke a limit is pointed out

    command(course, "export", "ps1", "--into", "canvas.csv", "-o", "filled.csv")
    assert lines_of(course / "filled.csv") == THEN["export_into"]


def test_feedback_holds_the_marks_comments_and_hints(course, command, status):
    shutil.rmtree(course / "feedback")
    shutil.rmtree(course / "upload")
    command(course, "feedback", "ps1")
    pages = {page.parts[-3]: text_of(page) for page in course.glob("feedback/*/ps1/ps1.html")}
    assert set(pages) == set(THEN["marks"]) - {"jo"}
    said = {
        "ada": ["10.5 / 10", "Clear and complete. 很好", "two negative numbers"],
        "bo": ["4.5 / 10", "Doubled it", "A square is a product, not a sum.", "Say more about"],
        "cy": ["Doubled it", "Try dividing by 7."],
        "dee": ["my answers.ipynb"],
        "gus": ["8 / 10"],
        "hal": ["9 / 10"],
        "ivy": ["10 / 10"],
    }
    for student, phrases in said.items():
        assert [phrase for phrase in phrases if phrase not in pages[student]] == []
    assert not re.search("3133|same sign|treats zero|good names", " ".join(pages.values()))
    with zipfile.ZipFile(course / "upload/ps1_feedback_canvas.zip") as archive:
        assert sorted(archive.namelist()) == THEN["returned_to_canvas"]
    assert_nothing_changed(course, status)


def test_the_report_counts_the_named_mistake(course, command):
    shutil.rmtree(course / "reports")
    command(course, "report", "ps1")
    page = text_of(course / "reports/ps1.html")
    assert re.search(r"\b2 of 11\b.{0,40}Doubled it|Doubled it.{0,80}\b2 of 11\b", page)
    assert "A square is a product, not a sum." in page


def test_grading_everyone_again_keeps_every_grade_mark_and_comment(course, command, status):
    command(course, "grade", "ps1", "--force", "--jobs", "2")
    assert_nothing_changed(course, status)
    assert all(status()[student]["repairs"] for student in ("dee", "eve", "fay"))
    command(course, "export", "ps1", "--into", "canvas.csv", "-o", "filled.csv")
    assert lines_of(course / "filled.csv") == THEN["export_into"]


def test_held_marks_come_back_and_a_changed_answer_is_marked_again(course, command, status):
    (earlier,) = course.glob("earlier/jo/ps1/*/ps1.ipynb")
    shutil.copy(earlier, course / "submitted/jo/ps1")
    changed = course / "submitted/ada/ps1/ps1.ipynb"
    changed.write_bytes(changed.read_bytes().replace(b"is positive", b"is negative"))
    waiting = {student for student, row in status().items() if row["state"] == "not yet graded"}
    assert waiting == {"ada", "jo"}

    command(course, "grade", "ps1", "--jobs", "1")
    now, marks = status(), readings.marks(course)
    assert (now["jo"]["state"], now["jo"]["score"]) == ("graded", 9)
    assert marks["jo"]["why"]["manual_comment"] == "Zero deserves a sentence of its own."
    assert (now["ada"]["state"], now["ada"]["score_so_far"]) == ("awaiting marks", 6)
    assert marks["ada"]["why"]["manual_comment"] == "Clear and complete. 很好"


def test_a_corrected_master_is_noticed(course, status):
    master = course / "source/ps1/ps1.ipynb"
    master.write_bytes(master.read_bytes().replace(b"== 31338", b"> 0"))
    assert {row["state"] for row in status().values()} == {"not yet graded", "missing"}


@pytest.mark.slow
def test_the_master_and_its_seal_can_be_released_again(course, command, status):
    command(course, "release", "ps1")
    assert_nothing_changed(course, status)
    command(course, "check", "submitted/ada/ps1/ps1.ipynb", "--all")


@pytest.mark.slow
def test_plain_nbgrader_still_reads_the_configuration(course, status):
    for step in (
        ["autograde", "ps1", "--student=bo"],
        ["generate_feedback", "ps1", "--student=bo"],
    ):
        subprocess.run([sys.executable, "-m", "nbgrader", *step, "--force"], cwd=course, check=True)
    assert_nothing_changed(course, status)
    assert "3133" not in text_of(course / "feedback/bo/ps1/ps1.html")


def test_the_marking_page_takes_the_marks_as_typed_points(course):
    sheet = Desk(Course.open(course), "ps1").sheet("ps1/why", "")
    typed = {one["student"]: one["marks"][0]["mark"]["typed"] for one in sheet["answers"]}
    assert (typed["ada"], typed["bo"]) == (1, 0.5)
    assert readings.marks(course) == THEN["marks"]
