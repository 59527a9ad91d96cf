"""That release gave 0 for a test whose answer may have been in a photograph, and held a PDF."""

import json
import shutil

from course_svm.classroom._course.folder import Course
from course_svm.classroom._pages.marking.desk import Desk
from tests.second_release import STORED


def standing(text):
    return {row["student"]: (row["state"], row["score_so_far"]) for row in json.loads(text)}


def test_grading_asks_for_what_nobody_saw_and_keeps_every_mark(tmp_path, command):
    shutil.unpack_archive(STORED / "scans.zip", tmp_path)
    then = standing((tmp_path / "status.json").read_bytes())
    assert standing(command(tmp_path, "status", "--json")) == then

    for options in ([], ["--force"]):
        command(tmp_path, "grade", "ps1", *options)
        now = standing(command(tmp_path, "status", "--json"))
        assert now == then | {"ada": ("awaiting marks", 7), "cy": ("awaiting marks", 0)}

    desk = Desk(Course.open(tmp_path), "ps1")
    assert all(len(desk.script(student).pages) == 1 for student in then)
    command(tmp_path, "feedback", "ps1")
    page = (tmp_path / "feedback/bo/ps1/ps1.html").read_text("utf-8")
    assert "It is in the photograph." in page
    assert "Good." in page
