"""A second run does only what is new, keeps what a person has marked, and leaves nothing stale."""

import sqlite3
from contextlib import closing

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.utils import rmtree

from course_svm._errors import CourseError
from course_svm.classroom._course import folder as _course
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._rehearsal import master_failures
from tests.grading import toy
from tests.grading.toy import WRONG_MEAN, answered, mark, submit


@pytest.fixture
def course(tmp_path):
    return toy.toy_course(tmp_path)


def run(course, **options):
    """How many submissions were graded, and everyone's status."""
    counts = [0]
    standing = grade(course, "ps1", progress=lambda done, total: counts.append(done), **options)
    return counts[-1], {one.student: one for one in standing}


def summary(status):
    return status.state, status.score, status.score_so_far


def edit_master(course, name, source):
    cells = toy.master_cells()
    next(cell for cell in cells if cell.id == f"id-{name}").source = source
    toy.write_master(course.root, "ps1", cells)


@pytest.mark.slow
def test_a_mark_lasts_as_long_as_the_answer_it_was_given_for(course):
    with course.gradebook() as gradebook:
        gradebook.add_student("absent")
    for student in ("ada", "bo", "cy", "di"):
        submit(course, student, answered(course, mean=WRONG_MEAN))
    assert [one.state for one in statuses(course, "ps1")] == ["missing", *["not yet graded"] * 4]
    assert run(course)[0] == 4
    for student in ("ada", "bo", "cy", "di"):
        mark(course, student, "why", 2, "Say more.")
    mark(course, "di", "test_mean", 1)
    assert run(course)[0] == 0

    submit(course, "ada", answered(course))
    submit(course, "bo", answered(course, mean=WRONG_MEAN, why="A better reason."))
    submit(course, "di", answered(course))
    assert summary(statuses(course, "ps1")[1]) == (State.NOT_GRADED, None, None)
    for options, expected in [({}, 3), ({"force": True}, 4)]:
        count, now = run(course, **options)
        assert count == expected
        assert summary(now["ada"]) == (State.GRADED, 9, 9)
        assert summary(now["bo"]) == (State.AWAITING_MARKS, None, 3)
        assert summary(now["cy"]) == (State.GRADED, 5, 5)
        assert summary(now["di"]) == (State.AWAITING_MARKS, None, 9)
        assert (now["bo"].reason, now["di"].reason) == ("To mark: why.", "To mark: test_mean.")
    with course.gradebook() as gradebook:
        assert gradebook.find_comment("why", "ps1", "ps1", "bo").comment == "Say more."


def test_a_corrected_test_regrades_everyone_and_keeps_their_marks(course):
    submit(course, "ada", answered(course, mean="def mean(values):\n    return 3"))
    run(course)
    mark(course, "ada", "why", 3)
    hidden = "### BEGIN HIDDEN TESTS\nassert mean([1]) == 1\n### END HIDDEN TESTS"
    edit_master(course, "test_mean", f"assert mean(DATA) == 3\n{hidden}")
    assert summary(statuses(course, "ps1")[0]) == (State.NOT_GRADED, None, None)
    assert summary(run(course)[1]["ada"]) == (State.GRADED, 6, 6)


@pytest.mark.slow
def test_rewording_a_question_keeps_the_mark_on_its_answer(course):
    submit(course, "ada", answered(course))
    run(course)
    mark(course, "ada", "why", 3)
    cells = toy.master_cells()
    cells[-2].source += " Use one sentence."
    toy.write_master(course.root, "ps1", cells)
    count, now = run(course)
    assert (count, now["ada"].score) == (1, 10)


@pytest.mark.slow
def test_a_resubmission_that_cannot_be_graded_leaves_no_old_score(course):
    submit(course, "ada", answered(course), timestamp="2026-03-01 10:00:00 UTC")
    run(course)
    mark(course, "ada", "why", 3)
    submit(course, "ada", b'{"cells": [', timestamp="2026-03-02 10:00:00 UTC")
    for _ in range(2):
        assert summary(run(course, force=True)[1]["ada"]) == (State.NEEDS_ATTENTION, None, None)
    assert not course.autograded("ps1", "ada").exists()
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "ada").score == 0
    submit(course, "ada", answered(course))
    assert summary(run(course)[1]["ada"]) == (State.GRADED, 10, 10)


@pytest.mark.slow
def test_what_was_deleted_is_graded_again(course):
    for student in ("ada", "bo"):
        submit(course, student, answered(course, why="YOUR ANSWER HERE"))
    run(course)
    rmtree(str(course.autograded("ps1", "ada")))  # on Windows, shutil leaves read-only files
    with course.gradebook() as gradebook:
        gradebook.remove_submission("ps1", "bo")
    count, now = run(course)
    assert (count, now["ada"].score, now["bo"].score) == (2, 7, 7)


def test_a_master_that_cannot_be_generated_keeps_the_release(course):
    before = toy.released(course)
    edit_master(course, "mean", "### BEGIN SOLUTION\n" + toy.RIGHT["mean"])
    with pytest.raises(CourseError, match="cannot generate ps1: no end solution"):
        run(course, force=True)
    assert toy.released(course) == before


def test_the_master_is_run_against_its_own_tests(course):
    assert master_failures(course, "ps1") == []
    edit_master(course, "mean", WRONG_MEAN)
    assert master_failures(course, "ps1") == [
        "In ps1.ipynb, the test test_mean fails (AssertionError)."
    ]


def test_a_locked_gradebook_is_waited_for_and_then_explained(course, monkeypatch):
    monkeypatch.setattr(_course, "GRADEBOOK_PATIENCE", 0.2)
    submit(course, "ada", answered(course))
    with closing(sqlite3.connect(course.root / "gradebook.db")) as other_program:
        for kind in ("IMMEDIATE", "EXCLUSIVE"):  # the first still lets others read
            other_program.execute(f"BEGIN {kind}")
            with pytest.raises(CourseError, match="Another program has kept the gradebook locked"):
                run(course)
            other_program.rollback()
    assert run(course)[1]["ada"].score_so_far == 7


@pytest.mark.parametrize(
    ("setup", "error"),
    [("import not_installed", "ModuleNotFoundError"), ("open('lost.csv')", "FileNotFoundError")],
)
def test_a_set_up_that_cannot_run_here_gives_nobody_a_zero(course, setup, error):
    edit_master(course, "setup", setup)
    submit(course, "ada", answered(course))
    with pytest.raises(CourseError, match=f"(?s)nothing was graded.*{error}"):
        run(course, force=True)
    assert [status.state for status in statuses(course, "ps1")] == [State.NOT_GRADED]


@pytest.mark.parametrize("use", ["import tools", "open('tools.py')"])
def test_a_file_that_the_student_failed_to_write_is_their_own_loss(tmp_path, use):
    answer = "### BEGIN SOLUTION\nopen('tools.py', 'w').write('ONE = 1')\n### END SOLUTION"
    cells = [
        toy.cell("write", answer, solution=True),
        toy.cell("load", use),
        toy.cell("test_tools", "import tools\nassert tools.ONE == 1", points=1),
    ]
    course = toy.toy_course(tmp_path, cells=cells)
    submit(course, "ada", toy.released(course))
    submit(course, "bo", answered(course, write="print('ONE = 1')"))
    assert [status.score for status in run(course)[1].values()] == [0, 0]


@pytest.mark.parametrize("move", ["import os; os.chdir('mine')", "%cd mine"])
def test_a_student_who_moves_away_from_the_data_is_flagged(course, move):
    (course.source("ps1") / "data.txt").write_text("3", encoding="utf-8")
    edit_master(course, "test_mean", "assert mean(DATA) == int(open('data.txt').read())")
    moved = f"import os; os.mkdir('mine')\n{move}\n{toy.RIGHT['mean']}"
    submit(course, "ada", answered(course, mean=moved))
    submit(course, "bo", answered(course, mean="mean = lambda values: open('mine.txt')"))
    standing = run(course)[1]
    assert "changes the working folder in the answer mean" in standing["ada"].reason
    assert "may work on the student's machine" in standing["bo"].reason


@pytest.mark.slow
def test_a_notebook_over_its_time_needs_attention_until_the_limit_is_raised(course):
    submit(course, "ada", answered(course, mean="import time\ntime.sleep(10.5)\nmean = max"))
    course.config.Grading.notebook_seconds = 10  # the master must fit in it, on a busy machine too
    assert "more than 10 seconds in all" in run(course)[1]["ada"].reason
    course.config.Grading.notebook_seconds = 600
    assert run(course)[1]["ada"].score_so_far == 3


def test_a_misspelt_setting_is_refused(course):
    course.config.Grading.memory = 100
    with pytest.raises(CourseError, match="c.Grading.memory, which does not exist"):
        run(course)


def test_a_slip_in_a_corrected_test_costs_nobody_points(course):
    submit(course, "ada", answered(course))
    edit_master(course, "test_mean", "assert mean(DATA) == 4")
    for force in (False, False, True):
        with pytest.raises(CourseError, match=r"(?s)nothing was graded.*test_mean fails"):
            run(course, force=force)


@pytest.mark.slow
def test_a_blank_written_answer_awaits_a_mark_if_it_may_be_elsewhere(course):
    blank = {"why": "YOUR ANSWER HERE"}
    edited, noted = answered(course, **blank), answered(course, **blank)
    toy.find(edited, "setup").source += "\n# Only code is edited here."
    noted.cells.insert(1, new_markdown_cell(toy.RIGHT["why"]))
    for student, notebook in {"ada": edited, "bo": noted, "cy": edited}.items():
        submit(course, student, notebook)
    submit(course, "cy", b"a photograph", "proof.JPG")
    now = run(course)[1]
    assert [now[student].score for student in ("ada", "bo", "cy")] == [7, None, None]
    assert "may be in proof.JPG" in " ".join(now["cy"].repairs)

    mark(course, "cy", "why", 3)
    assert run(course, force=True)[1]["cy"].score == 10
    submit(course, "cy", b"another photograph", "proof.JPG")
    assert run(course)[1]["cy"].score is None


def test_a_written_answer_typed_into_a_locked_question_awaits_a_mark(tmp_path):
    cells = toy.master_cells()
    cells[-2] = toy.cell("ask", "Why?", "markdown")
    course = toy.toy_course(tmp_path, cells=cells)
    submit(course, "ada", answered(course, why="YOUR ANSWER HERE", ask="Why? Because."))
    submit(course, "bo", answered(course, why="YOUR ANSWER HERE"))
    cells[-2].source = "Why"  # so that bo's copy differs too, through no act of his
    toy.write_master(course.root, "ps1", cells)
    assert [one.score for one in run(course)[1].values()] == [None, 7]


@pytest.mark.parametrize("path", ["ps1.ipynb", "PS 1 (2).ipynb", "ps_1/ps1.ipynb"])
def test_work_outside_its_folder_is_not_called_missing(course, path):
    submit(course, "ada", answered(course), path, assignment=".")
    (status,) = statuses(course, "ps1")
    assert (status.state, "Move it into ada/ps1/" in status.reason) == (State.NEEDS_ATTENTION, True)
