"""Courses from before there was a course zone keep their grades.

Commit 8572e87 wrote before_zones.zip, once with TZ=Asia/Shanghai and once with
TZ=America/Los_Angeles. The quiz was due at "2026-10-31 17:00", the day before the clocks went back
in Los Angeles. Each course holds its downloads, and its export as then.csv. Its simulated students:

- typed and hand: a timestamp.txt with no zone, collected and written by hand;
- ext and days: an extension to a time with no zone, and one of two days;
- flag and both: Canvas's flag, without and with an extension;
- bb and draft: a time from Blackboard, and a draft from Moodle.
"""

import zipfile
from pathlib import Path

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from tests.week import quiz
from tests.week.quiz import collect, run
from tests.week.test_zone import exported

ZONES = ["Asia/Shanghai", "America/Los_Angeles"]


def old_course(folder, zone):
    with zipfile.ZipFile(Path(__file__).with_name("before_zones.zip")) as archive:
        archive.extractall(folder)
    return Course.open(folder / zone.partition("/")[2])


def has_its_grades(course):
    run(course, "export", "-o", "now.csv")
    return (course.root / "now.csv").read_bytes() == (course.root / "then.csv").read_bytes()


def state(course, setting):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(f"\nc.Lateness.{setting}\n")


@pytest.mark.parametrize("zone", ZONES)
def test_the_grades_are_the_same_there_and_from_then_on_anywhere(tmp_path, travel, zone):
    course = old_course(tmp_path, zone)
    travel(zone)
    assert has_its_grades(course)
    travel("Europe/Paris")
    for download in ("plain.zip", "canvas.zip", "bb.zip"):
        assert "0 new, 0 replaced" in run(course, "collect", "quiz", download)
    run(course, "collect", "quiz", "moodle.zip", "--worksheet", "sheet.csv")
    assert has_its_grades(course)


def test_collecting_again_in_another_zone_moves_no_time(tmp_path):
    course = old_course(tmp_path, "Asia/Shanghai")
    state(course, "timezone = 'UTC'")
    with pytest.raises(CourseError, match="would move by 8 hours"):
        run(course, "collect", "quiz", "bb.zip")


def test_a_day_that_was_assumed_is_listed_and_can_be_overruled(tmp_path):
    course = old_course(tmp_path, "Asia/Shanghai")
    assert "c.Lateness.flagged_days" in run(course, "export", "-o", "now.csv")
    state(course, "flagged_days = 3")
    assert exported(course)["flag"]["score"] == "7"


@pytest.mark.slow
@pytest.mark.parametrize("zone", ZONES)
def test_old_work_keeps_its_grade_when_graded_again_and_new_work_has_todays_rules(tmp_path, zone):
    course = old_course(tmp_path, zone)
    state(course, f"timezone = {zone!r}")
    run(course, "grade", "quiz", "--force", "--jobs", "1")
    assert has_its_grades(course)

    work = quiz.answered(course)
    collect(course, {"typed/quiz.ipynb": work, "typed/timestamp.txt": "2026-10-31 16:45"})
    collect(course, {"flagsimulated_LATE_104_9_quiz.ipynb": work})
    run(course, "grade", "quiz", "--jobs", "1")
    now = exported(course)
    assert (now["typed"]["score"], now["flag"]["score"]) == ("10", "")
    assert now["typed"]["submitted_utc"].endswith(":45:00")
