"""One zone for the course, wherever the computer is."""

import csv
import time
from datetime import datetime

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import read_timestamp
from course_svm.classroom._course.zone import course_time, course_zone
from course_svm.classroom._gradebook.lateness import schedule
from course_svm.classroom._gradebook.marks import class_marks
from course_svm.classroom._gradebook.status import State, statuses
from tests.week import quiz
from tests.week.quiz import BLACKBOARD, MOODLE, collect, configure, run, save
from tests.week.test_collect import enrol, time_of

TENTH = "c.Lateness.percent_per_day = 10"
SHANGHAI = "c.Lateness.timezone = 'Asia/Shanghai'"


def again(course):
    return Course.open(course.root)


def exported(course):
    run(course, "export", "-o", "grades.csv")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def test_the_first_time_that_is_typed_fixes_the_zone_for_every_computer(course, travel):
    travel("Asia/Shanghai")
    configure(course, TENTH, "c.Lateness.extensions = {'quiz': {'bo': '2027-03-09 17:00'}}")
    enrol(course, "id\nada\nbo")
    printed = run(course, "release", "quiz", "--due", "2027-03-08 17:00")
    assert "it now has this computer's, Asia/Shanghai" in printed

    travel("America/Los_Angeles")
    files = {"ada/timestamp.txt": "2027-03-08 16:30:00", "bo/timestamp.txt": "2027-03-09 17:30"}
    collect(course, files | {f"{who}/quiz.ipynb": quiz.answered(course) for who in ("ada", "bo")})
    run(course, "grade", "quiz", "--jobs", "1")
    assert [row["days_late"] for row in exported(course).values()] == ["0", "1"]
    assert "had no time zone" not in run(course, "feedback", "quiz")
    page = (course.feedback("quiz", "ada") / "quiz.html").read_text(encoding="utf-8")
    assert "8 March 2027, 16:30 (UTC+08:00)" in page
    assert (course.root / "nbgrader_config.py").read_text("utf-8").count("timezone") == 1

    configure(course, TENTH, "c.Lateness.timezone = 'Asia/Tokyo'")
    assert {one.state for one in statuses(again(course), "quiz")} == {State.NOT_GRADED}


@pytest.mark.parametrize(("name", "stored"), [("Europe/Paris", "Europe/Paris"), ("CST-8", "+0800")])
def test_the_computers_zone_is_stored_by_name_if_it_has_one(course, travel, name, stored):
    travel(name)
    course_zone(course)
    assert again(course).config.Lateness.timezone == stored


def test_a_zone_with_daylight_saving_and_no_name_is_asked_for(course, travel):
    travel("XST8XDT,M3.2.0,M11.1.0")
    with pytest.raises(CourseError, match="Add a line such as c.Lateness.timezone"):
        course_zone(course)


def test_an_lmss_times_are_in_the_courses_zone(course, travel):
    travel("America/New_York")
    configure(course, SHANGHAI)
    enrol(course, "id\nada\nbo_li@example.edu")
    collect(course, {"Q_ada_attempt_2027-03-08-16-00-00_quiz.ipynb": "a"})
    sheet = save(course, "sheet.csv", MOODLE)
    collect(course, {"Bo Li_12_assignsubmission_file/quiz.ipynb": "b"}, "--worksheet", sheet)
    assert time_of(course, "ada") == "2027-03-08 08:00"
    assert time_of(course, "bo_li@example.edu") == "2027-03-08 10:00"


@pytest.mark.parametrize(
    "files",
    [
        {"Q_ada_attempt_2027-03-08-16-00-00_quiz.ipynb": "a"},
        {"ada/quiz.ipynb": "a", "ada/timestamp.txt": "2027-03-08 16:00"},
    ],
    ids=["Blackboard", "a folder"],
)
def test_a_zone_that_is_given_once_and_then_forgotten_moves_nothing(course, files):
    configure(course, SHANGHAI)
    enrol(course, BLACKBOARD)
    collect(course, files, "--timezone", "UTC")
    with pytest.raises(CourseError, match="would move by 8 hours"):
        collect(course, files)
    assert time_of(course, "ada") == "2027-03-08 16:00"


@pytest.mark.parametrize(
    ("beside", "setting", "hour"),
    [
        ("submitted/ada/quiz/notes.txt", "", 8),
        ("downloaded/quiz/extracted/ada.ipynb", "", 16),
        ("submitted/ada/quiz/submission_secret.txt", "", 8),
        ("submitted/ada/quiz/submission_secret.txt", "timestamp_format = '%Y-%m-%d %X'", 16),
    ],
)
def test_nbgraders_own_times_without_a_zone_stay_in_utc(course, beside, setting, hour):
    configure(course, SHANGHAI, setting and f"c.Exchange.{setting}")
    save(course, beside, "")
    file = save(course, "submitted/ada/quiz/timestamp.txt", "2027-03-08 16:30:00")
    assert read_timestamp(again(course), file.parent) == datetime(2027, 3, 8, hour, 30)


@pytest.mark.parametrize(
    ("due", "handed_in", "extension", "days"),
    [
        ("2027-11-06 17:00", "2027-11-08 16:30", 2, 0),  # 48.5 hours, as the clocks go back
        ("2027-11-06 17:00", "2027-11-07 16:30", 0, 1),
        ("2027-03-13 17:00", "2027-03-15 17:30", 2, 1),  # 47.5 hours, as they go forward
        ("2027-11-07 01:30 -0400", "2027-11-07 01:10 -0500", 0, 1),
        ("2027-11-07 01:10 -0500", "2027-11-07 01:30 -0400", 0, 0),
    ],
)
def test_a_day_ends_at_the_same_hour_on_the_clock(graded, due, handed_in, extension, days):
    granted = f"c.Lateness.extensions = {{'quiz': {{'ada': {extension}}}}}"
    configure(graded, "c.Lateness.timezone = 'America/New_York'", granted)
    course = again(graded)
    with course.gradebook() as gradebook:
        moment = time.gmtime(course_time(course, handed_in).timestamp())
        gradebook.find_submission("quiz", "ada").timestamp = datetime(*moment[:6])
        schedule(gradebook, "quiz", course_time(course, due), None)
    assert class_marks(course, "quiz")[0].late.days == days
