"""In the graded class, ada earned 10 and handed in at 18:00 UTC on 9 March 2027."""

from datetime import datetime

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.marks import class_marks
from tests.week.quiz import configure, mark, run

TENTH = "c.Lateness.percent_per_day = 10"


def ada(course, due, *settings):
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("quiz", duedate=datetime.fromisoformat(due))
    configure(course, *settings)
    return class_marks(Course.open(course.root), "quiz")[0].final


@pytest.mark.parametrize(
    ("due", "setting", "expected"),
    [
        ("2027-03-09 18:00:00", "", 10),
        ("2027-03-09 17:59:59", "", 9),
        ("2027-03-08 18:00:00", "", 9),
        ("2027-03-08 17:59:59", "", 8),
        ("2027-01-01 00:00:00", "", 0),
        ("2027-03-09 17:45:00", "grace_minutes = 15", 10),
        ("2027-03-09 17:44:00", "grace_minutes = 15", 9),
        ("2027-03-06 18:00:00", "extensions = {'quiz': {'ada': 2}}", 9),
        ("2027-03-06 18:00:00", "extensions = {'quiz': {'bo': 2}}", 7),
        ("2027-03-06 18:00:00", "extensions = {'quiz': {'ada': '2027-03-10 02:00 +08:00'}}", 10),
    ],
)
def test_the_penalty_counts_each_day_begun(graded, due, setting, expected):
    assert ada(graded, due, TENTH, setting and f"c.Lateness.{setting}") == expected


def test_lateness_costs_nothing_unless_the_course_says_so(graded):
    assert ada(graded, "2027-03-01") == 10


def test_an_extension_in_the_gradebook_counts(graded):
    with graded.gradebook() as gradebook:
        gradebook.grant_extension("quiz", "ada", days=2)
    assert ada(graded, "2027-03-06 18:00", TENTH) == 9


def test_the_penalty_is_still_right_after_marking(graded):
    assert ada(graded, "2027-03-09", "c.LateSubmissionPlugin.penalty_method = 'zero'") == 0
    mark(graded, "ada", 1)
    assert ada(graded, "2027-03-09", "c.LateSubmissionPlugin.penalty_method = 'zero'") == 0
    assert ada(graded, "2027-03-09", TENTH) == 6


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("percent_a_day = 10", "percent_a_day is not a setting"),
        ("percent_per_day = '10%'", "percent_per_day"),
        ("percent_per_day = -1", "percent_per_day"),
        ("flagged_days = -1", "flagged_days"),
        ("timezone = 'Shanghai'", "c.Lateness.timezone: .* not a time zone"),
        ("extensions = {'quiz': {'adda': 1}}", "adda"),
        ("extensions = {'quizz': {'ada': 1}}", "quizz"),
        ("extensions = {'ada': 1}", "extensions"),
        ("extensions = {'quiz': {'ada': [1]}}", "a number of days"),
        ("extensions = {'quiz': {'ada': '03/04/2027'}}", "could be the month"),
    ],
)
def test_a_slip_in_the_settings_is_an_error(graded, setting, cause):
    with pytest.raises(CourseError, match=cause):
        ada(graded, "2027-03-01", f"c.Lateness.{setting}")


def test_a_misspelt_section_is_an_error(graded):
    with pytest.raises(CourseError, match=r"Latenes should be c\.Lateness"):
        ada(graded, "2027-03-01", "c.Latenes.percent_per_day = 10")


def test_a_policy_with_no_due_time_is_remarked_on(graded):
    configure(graded, TENTH)
    assert "ada: No due time is set" in run(graded, "export", "-o", "grades.csv")
