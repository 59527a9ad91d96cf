"""From the roster to the grades, through each LMS."""

import zipfile
from datetime import datetime

import pytest

from course_svm._errors import CourseError
from tests.week import quiz
from tests.week.quiz import BLACKBOARD, CANVAS, MOODLE, answered, run, save

# ada earns 10 of 10. bo_li earns 6, less 1 for a day's lateness. Each gradebook is out of 20.
TRIPS = {
    "canvas": {
        "gradebook": (CANVAS, "utf-8"),
        "files": ["lovelaceada_101_51_quiz.ipynb", "libo_LATE_102_52_quiz-1.ipynb"],
        "pages": ["lovelaceada_101_51_quiz_feedback.html", "libo_102_52_quiz_feedback.html"],
        "filled": CANVAS.replace("ada,A,", "ada,A,20").replace("bo_li,A,", "bo_li,A,10"),
    },
    "moodle": {
        "gradebook": (MOODLE, "utf-8"),
        "options": ["--worksheet", "lms.csv"],
        "files": [
            "Ada Lovelace_11_assignsubmission_file/quiz.ipynb",
            "Bo Li_12_assignsubmission_file/quiz.ipynb",
        ],
        "pages": [
            "Ada Lovelace_11_assignsubmission_file_/quiz_feedback.html",
            "Bo Li_12_assignsubmission_file_/quiz_feedback.html",
        ],
        "filled": MOODLE.replace('grading",', 'grading",20').replace('late",', 'late",10'),
    },
    "blackboard": {
        "gradebook": (BLACKBOARD, "utf-16"),
        "files": [
            "Week_1 quiz_ada_attempt_2027-03-08-16-59-00_quiz.ipynb",
            "Week_1 quiz_bo_li_attempt_2027-03-08-18-00-00_quiz.ipynb",
        ],
        "pages": ["ada_quiz_feedback.html", "bo_li_quiz_feedback.html"],
        "filled": BLACKBOARD.replace("Needs Grading", "20", 1).replace("Needs Grading", "10"),
    },
}


@pytest.mark.parametrize("lms", TRIPS)
def test_the_whole_trip(course, lms):
    trip = TRIPS[lms]
    quiz.configure(course, "c.Lateness.percent_per_day = 10", "c.Lateness.flagged_days = 1")
    run(course, "roster", save(course, "lms.csv", *trip["gradebook"]))
    run(course, "release", "quiz", "--due", "2027-03-08 17:00")
    notebooks = [answered(course), answered(course, double=quiz.SQUARES)]
    quiz.collect(course, dict(zip(trip["files"], notebooks, strict=True)), *trip.get("options", []))
    run(course, "grade", "quiz", "--jobs", "1")
    for student in course.submitters("quiz"):
        quiz.mark(course, student, 4)

    run(course, "feedback", "quiz")
    with zipfile.ZipFile(course.root / f"upload/quiz_feedback_{lms}.zip") as archive:
        assert archive.namelist() == trip["pages"]
        ada, bo = (archive.read(name).decode() for name in trip["pages"])
    assert "Ada Lovelace" in ada and "penalty" not in ada
    assert "Squared it" in bo and "late penalty is 1." in bo
    assert "1 × Squared it" in run(course, "report", "quiz")
    run(course, "export", "quiz", "--into", "lms.csv", "-o", "lms.csv")
    assert (course.root / "lms.csv").read_bytes() == trip["filled"].encode(trip["gradebook"][1])


@pytest.mark.slow
def test_release_says_what_it_understood_and_yields_a_file_without_secrets(course):
    quiz.configure(course, "c.Lateness.timezone = 'Asia/Shanghai'")
    printed = run(course, "release", "quiz", "--due", "2099-03-08 10:00 Europe/Paris")
    assert "Sunday 8 March 2099, 17:00 (UTC+08:00), which is 2099-03-08 09:00 UTC" in printed
    assert "SECRET" not in (course.root / "upload/quiz.ipynb").read_text(encoding="utf-8")

    save(course, "source/quiz/data.csv", "1,2")
    assert "quiz.zip" in run(course, "release", "quiz")
    with zipfile.ZipFile(course.root / "upload/quiz.zip") as archive:
        assert {"quiz/quiz.ipynb", "quiz/data.csv"} <= set(archive.namelist())
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("quiz").duedate == datetime(2099, 3, 8, 9)


def test_a_master_that_fails_its_own_tests_is_not_released(course):
    master = course.source("quiz") / "quiz.ipynb"
    text = master.read_text(encoding="utf-8").replace("2 * x", "x * x").replace("Write", "Rewrite")
    master.write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match="(?s)fails its own tests.*test_large"):
        run(course, "release", "quiz", "--due", "2099-03-08")
    assert "Rewrite" not in (course.release("quiz") / "quiz.ipynb").read_text(encoding="utf-8")
    assert not (course.root / "upload").exists()
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("quiz").duedate is None
