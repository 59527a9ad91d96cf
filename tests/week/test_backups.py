"""A lost gradebook is noticed, and comes back."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from nbgrader.api import Gradebook
from sqlalchemy import make_url

from course_svm._errors import CourseError
from course_svm.classroom._course.database import stamp_if_new
from course_svm.classroom._course.folder import Course
from tests.first_release import unpack
from tests.week import quiz
from tests.week.quiz import run, save


def made_anew_by_formgrader(file):
    file.unlink()
    stamp_if_new(make_url(f"sqlite:///{file}"))
    with Gradebook(f"sqlite:///{file}") as gradebook:
        gradebook.add_assignment("quiz")


LOSSES = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:5000]),
    "overwritten": lambda file: file.write_bytes(b"id,score\n" * 100),
    "made anew": made_anew_by_formgrader,
}


def exported(course):
    run(course, "export", "quiz", "-o", "out.csv")
    return (course.root / "out.csv").read_bytes()


@pytest.mark.parametrize("loss", LOSSES)
def test_every_command_refuses_until_it_is_restored(graded, loss):
    quiz.mark(graded, "cy", 3)
    before, file = exported(graded), graded.root / "gradebook.db"
    LOSSES[loss](file)
    roster = save(graded, "one.csv", "id\nzed")
    for command in (["status"], ["roster", roster], ["grade", "quiz"], ["feedback", "quiz"]):
        with pytest.raises(CourseError, match="course-svm restore"):
            run(graded, *command)
    assert "Students: 6" in run(graded, "restore")
    assert exported(graded) == before


def test_a_course_of_an_earlier_release_has_no_backup_and_still_refuses(tmp_path):
    course = Course.open(unpack("course.zip", tmp_path / "course"))
    copy = shutil.move(course.root / "gradebook.db", tmp_path)
    with pytest.raises(CourseError, match="restore --empty"):
        run(course, "status")
    assert not (course.root / "gradebook.db").exists()
    with pytest.raises(CourseError, match="no backup"):
        run(course, "restore")
    run(course, "restore", "--empty")
    assert "10.5" not in run(course, "status")
    run(course, "restore", copy)
    assert "10.5" in run(course, "status")


def test_going_back_needs_a_name_and_can_be_undone(graded):
    before = exported(graded)
    earlier = graded.backups().kept()[-1]
    quiz.mark(graded, "ada", 1)
    after = exported(graded)
    with pytest.raises(CourseError, match=f"(?s)is sound.*{earlier.name}"):
        run(graded, "restore")
    run(graded, "restore", earlier)
    assert exported(graded) == before != after
    run(graded, "restore", *graded.root.glob("backups/*replaced*"))
    assert exported(graded) == after


@pytest.mark.parametrize("content", [None, b"", b"not a database at all" * 10])
def test_what_is_no_gradebook_replaces_nothing(graded, content):
    before = exported(graded)
    if content is not None:
        (graded.root / "other.db").write_bytes(content)
    with pytest.raises(CourseError, match="other.db is (damaged|not a gradebook)"):
        run(graded, "restore", "other.db")
    assert exported(graded) == before


def test_the_latest_copies_and_one_for_each_recent_day_are_kept(course):
    shutil.rmtree(course.root / "backups")
    backups, start = course.backups(), datetime(2027, 3, 1, tzinfo=UTC)
    for hours in [*range(0, 24 * 7, 8), *range(24 * 7, 24 * 7 + 8)]:
        changed = (start + timedelta(hours=hours)).timestamp()
        os.utime(backups.gradebook, (changed, changed))
        backups.take()
        backups.take()
    kept = [f"{backups.time_of(path):%d %H}" for path in backups.kept()]
    assert kept == ["04 16", "05 16", "06 16", "07 16", *(f"08 0{hour}" for hour in range(3, 8))]
