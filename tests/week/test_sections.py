"""In the graded class, ada earned 10 and handed in at 18:00 UTC on 9 March 2027."""

import json

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.times import parse_time
from course_svm.classroom._gradebook.lateness import schedule
from course_svm.classroom._gradebook.marks import class_marks
from course_svm.classroom._gradebook.sections import own_dues
from course_svm.classroom._gradebook.students import enrolled
from tests.week.quiz import CANVAS, configure, run, save

TENTH = "c.Lateness.percent_per_day = 10"


def enrol(course, text, *options):
    return run(course, "roster", save(course, "list.csv", text), *options)


def sections(course):
    with course.gradebook() as gradebook:
        return {person.id: person.section for person in enrolled(gradebook)}


def due(course, day, section=None):
    with course.gradebook() as gradebook:
        schedule(gradebook, "quiz", parse_time(f"2027-03-{day:02} 18:00 UTC"), section)


def ada(course, *settings):
    configure(course, TENTH, *settings)
    return class_marks(Course.open(course.root), "quiz")[0].final


@pytest.fixture
def divided(graded):
    enrol(graded, 'id,Section\nada,Monday\nbo,Friday\ncy,"Lab 2, Friday, and Monday"\n')
    return graded


def test_the_roster_keeps_sections_and_follows_a_move(course):
    assert "A: 3 students" in enrol(course, CANVAS)
    assert "1 updated" in enrol(course, "学号,班级\nada,二班\nli,A\n")
    enrol(course, "id,name\nada,Ada\n")
    assert sections(course) == {"ada": "二班", "bo_li": "A", "li": "A"}


def test_status_can_be_limited_to_a_section(divided):
    rows = json.loads(run(divided, "status", "quiz", "--json", "--section", "friday"))
    assert [row["student"] for row in rows] == ["bo", "cy"]
    with pytest.raises(CourseError, match=r"There are: Friday; .*Monday"):
        run(divided, "status", "--section", "Sunday")


def test_a_sections_due_time_leaves_the_others_and_their_penalties(divided):
    due(divided, 7)
    printed = run(divided, "release", "quiz", "--due", "2027-03-12 18:00", "--section", "friday")
    assert "Section Friday: due Friday 12 March" in printed
    assert "2027-03-07 18:00 UTC" in printed
    assert ada(divided) == 8
    due(divided, 8, "Monday")
    due(divided, 1)
    assert ada(divided) == 9
    enrol(divided, "id,section\nada,Monday and Friday\n", "--move-due")
    assert ada(divided) == 10


def dues(course):
    with course.gradebook() as gradebook:
        return {student: time.day for student, time in own_dues(gradebook.db, "quiz").items()}


@pytest.mark.parametrize("name", ["Friday (Rm 12)", '"Friday (Rm 12, East)"', "周五", "FRIDAY"])
def test_a_section_that_is_renamed_keeps_its_due_time(course, name):
    enrol(course, "id,section\nada,Friday\nbo,Friday\ncy,Monday\ndropped,Friday\n")
    due(course, 12, "Friday")
    for _ in range(2):
        printed = enrol(course, f"id,section\nada,{name}\nbo,{name}\ncy,Monday\nnew,{name}\n")
        assert dues(course) == {"ada": 12, "bo": 12, "dropped": 12, "new": 12}
        assert "--move-due" not in printed
    due(course, 13, name.strip('"'))
    assert dues(course)["ada"] == dues(course)["new"] == 13


def test_a_student_who_changes_section_keeps_the_due_times_that_are_set(divided):
    due(divided, 7)
    due(divided, 12, "Monday")
    before, swapped = dues(divided), "id,section\nada,Friday\nbo,Monday\nfay,Monday\n"
    assert "ada: quiz\n  bo: quiz\n  fay: quiz\nTo give" in enrol(divided, swapped)
    enrol(divided, "id,section\nada,Lab 2\n")
    assert (dues(divided), ada(divided)) == (before, 10)
    enrol(divided, swapped, "--move-due")
    assert (dues(divided), ada(divided)) == ({"bo": 12, "cy": 12, "fay": 12}, 8)


def test_a_time_that_is_set_later_is_for_the_sections_students_of_today(divided):
    due(divided, 12, "Monday")
    enrol(divided, "id,section\nada,Friday\n")
    due(divided, 14, "Friday")
    assert dues(divided) == {"ada": 14, "bo": 14, "cy": 14}


def test_moving_the_whole_class_is_remarked_on(graded):
    due(graded, 7)
    assert "late penalties move" in run(graded, "release", "quiz", "--due", "2027-03-12 18:00")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--section", "Monday"], "goes with --due"),
        (["--due", "2027-03-12", "--section", "X"], "X"),
    ],
)
def test_a_slip_with_a_section_is_refused(divided, options, cause):
    with pytest.raises(CourseError, match=cause):
        run(divided, "release", "quiz", *options)


@pytest.mark.parametrize(
    ("extension", "expected"), [(None, 8), (1, 8), (3, 9), ("2027-03-09 18:00 UTC", 10)]
)
def test_a_standing_extension_counts_from_the_sections_time(divided, extension, expected):
    due(divided, 1)
    due(divided, 5, "Monday")
    granted = f"c.Lateness.extensions = {{'quiz': {{'ada': {extension!r}}}}}"
    assert ada(divided, "c.Lateness.standing_extensions = {'ada': 2}", granted) == expected


@pytest.mark.parametrize("setting", ["{'adda': 2}", "{'ada': -1}", "{'ada': 'two'}"])
def test_a_slip_in_a_standing_extension_is_an_error(graded, setting):
    with pytest.raises(CourseError, match="extensions"):
        ada(graded, f"c.Lateness.standing_extensions = {setting}")
