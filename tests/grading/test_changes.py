"""Questions and points can change after the work is in, and nothing moves without a say."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from nbformat.v4 import new_markdown_cell

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._assignment.version import unstamped
from course_svm.classroom._course.files import read_folder
from course_svm.classroom._gradebook import reweigh
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._rebuilding.choose import choose_and_rebuild
from tests.grading import running, toy
from tests.grading.toy import WRONG_MEAN, answered, mark, submit

CUBE = "def cube(x):\n    ### BEGIN SOLUTION\n    return x**3\n    ### END SOLUTION"


@pytest.fixture
def course(tmp_path):
    """Ada has 3 for square, 0 for mean, and 2 of 3 by hand."""
    course = toy.toy_course(tmp_path)
    submit(course, "ada", answered(course, mean=WRONG_MEAN))
    grade(course, "ps1")
    mark(course, "ada", "why", 2, "Say more.")
    return course


def edit(course, *added, without=(), free=(), **points):
    cells = [one for one in toy.master_cells() if one.id.removeprefix("id-") not in without]
    for cell in [*cells, *added]:
        name = cell.id.removeprefix("id-")
        if name in points:
            cell.metadata.nbgrader.points = points[name]
        if name in free:
            cell.metadata.tags = ["full-credit"]
    toy.write_master(course.root, "ps1", [*cells, *added])


def accept(course):
    return grade(course, "ps1", yes=True, force=True)


def scores(course):
    return [(one.score, one.max_score) for one in accept(course)]


def stored(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        rows = list(database.iterdump())
    return rows, [read_folder(course.root / name, []) for name in ("release", "autograded")]


@pytest.mark.slow
def test_the_preview_is_what_happens_and_declining_changes_nothing(course):
    edit(course, toy.cell("test_more", "assert square(4) == 16", points=1), why=6)
    before, shown = stored(course), []
    with pytest.raises(CourseError, match="Nothing was changed"):
        grade(course, "ps1", agree=shown.append)
    with pytest.raises(CourseError, match="course-svm grade ps1"):
        generate(course, "ps1")
    assert stored(course) == before
    assert [one.name for one in shown[0].changes] == ["why", "test_more"]
    assert (shown[0].before["ada"].points, shown[0].after[0].score) == (5, 8)
    (ada,) = grade(course, "ps1", agree=lambda effect: True)
    assert (ada.score, ada.max_score) == (8, 14)
    assert [note.kind.name for note in ada.notes] == ["EARLIER_VERSION"]


@pytest.mark.slow
def test_a_mark_comes_back_with_its_question(course):
    with course.gradebook() as gradebook:
        gradebook.find_grade("why", "ps1", "ps1", "ada").extra_credit = 1.5
        gradebook.db.commit()
    assert statuses(course, "ps1")[0].reason == "Above the maximum: why has 3.5 of 3."
    edit(course, why=0)
    assert scores(course) == [(3, 7)]
    edit(course, free=["why", "test_mean"])
    assert scores(course) == [(10, 10)]
    edit(course, without=["why", "test_square_hidden"])
    assert scores(course) == [(2, 6)]
    edit(course, why=6)
    assert scores(course) == [(10, 13)]
    with course.gradebook() as gradebook:
        assert gradebook.find_comment("why", "ps1", "ps1", "ada").comment == "Say more."


@pytest.mark.slow
def test_a_mark_that_is_held_is_scaled_too(course):
    work = answered(course, mean=WRONG_MEAN)
    submit(course, "ada", b"{")
    grade(course, "ps1")
    edit(course, why=1.5)
    assert scores(course) == [(None, 8.5)]
    submit(course, "ada", work)
    assert scores(course) == [(4, 8.5)]


@pytest.mark.slow
def test_a_question_that_was_never_given_costs_nothing_without_a_say(course):
    new = [
        new_markdown_cell("Write `cube(x)`.", id="ask-cube"),
        toy.cell("cube", CUBE, solution=True),
        toy.cell("test_cube", "assert cube(2) == 8", points=2),
        toy.cell("odd", "It keeps the sign.", "markdown", solution=True, points=1),
    ]
    edit(course, *new)
    (ada,) = accept(course)
    assert (ada.state, ada.score_so_far) == (State.AWAITING_MARKS, 5)
    assert ada.reason == "To mark: odd, test_cube."
    assert {note.kind.name for note in ada.notes} == {"EARLIER_VERSION", "NEVER_GIVEN"}
    submit(course, "bo", answered(course, why="YOUR ANSWER HERE"))  # was asked, and did not answer
    mark(course, "ada", "odd", 0)
    edit(course, *new, free=["test_cube"])
    assert scores(course) == [(7, 13), (9, 13)]


@pytest.mark.parametrize("has_stamp", [True, False])
def test_a_version_that_was_not_kept_is_not_called_damaged(tmp_path, has_stamp):
    old = answered(toy.toy_course(tmp_path / "then"))
    if not has_stamp:
        old.cells[0].source = unstamped(old.cells[0].source)
        del old.metadata["course_svm"]
    cells = [*toy.master_cells(), toy.cell("odd", "Yes.", "markdown", solution=True, points=1)]
    cells[4].metadata.nbgrader.points = 5
    course = toy.toy_course(tmp_path / "now", cells=cells)
    (rebuilt,), _ = choose_and_rebuild(
        Assignment.load(course, "ps1"), {"ps1.ipynb": json.dumps(old).encode()}
    )
    assert [note.kind.name for note in rebuilt.notes] == ["EARLIER_VERSION"]
    assert rebuilt.unasked == {"odd"}


@pytest.mark.slow
def test_the_stored_penalty_follows_the_due_time(tmp_path):
    course = toy.toy_course(tmp_path, "c.Lateness.percent_per_day = 10")
    submit(course, "ada", answered(course), timestamp="2026-03-03 10:00:00 UTC")
    grade(course, "ps1")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2026-03-02 09:00:00 UTC")
    grade(course, "ps1")
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "ada").late_submission_penalty == 2


def test_a_read_only_cell_is_added_without_a_question(course):
    edit(course, toy.cell("farewell", "print('Done.')"), toy.cell("idle", "pass", points=0))
    assert grade(course, "ps1")[0].score == 5


@pytest.mark.slow
def test_an_interrupted_change_leaves_the_gradebook_as_it_was(course, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    edit(course, without=["test_mean"], why=6)
    before = stored(course)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reweigh, "_facts", interrupt)
        accept(course)
    assert stored(course) == before
    assert scores(course) == [(7, 9)]


@pytest.mark.slow
def test_no_command_slips_a_change_through(course):
    edit(course, why=6)
    for step in ("autograde", "generate_assignment"):
        refused = running.nbgrader(course.root, step, "ps1", "--force")
        assert refused.returncode and "course-svm grade ps1" in refused.stderr
    for command, words in [("release", "course-svm grade ps1"), ("grade", "no terminal")]:
        process = running.start(course.root, command, "ps1", stdin=subprocess.DEVNULL)
        code, printed = running.finish(process)
        assert code and words in printed
    code, printed = running.finish(running.start(course.root, "grade", "ps1", "--yes"))
    assert not code and "5 / 10" in printed and "7 / 13" in printed
