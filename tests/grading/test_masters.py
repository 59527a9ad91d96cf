"""Only a master that was released, and that passes its own tests, grades anyone."""

import shutil

import pytest
from nbformat.v4 import new_code_cell
from nbgrader.apps import NbGraderAPI

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom._lms.release import release
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._rehearsal import rehearse_master
from tests.grading import toy

COPIES = ["ps1 (conflicted copy)", "ps1-Copy1", "Copy of ps1", "ps1.sync-conflict-2027", "old"]


@pytest.fixture
def course(tmp_path):
    course = toy.toy_course(tmp_path)
    toy.submit(course, "ada", toy.answered(course))
    return course


def second_part(course):
    """With the same grade ids as the first part, as is usual."""
    cells = [toy.cell("square", "a = 1", solution=True), toy.cell("test_square", "a", points=1)]
    toy.write_master(course.root, "ps1", cells, "ps1b")


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_the_master_is_neither_graded_nor_released(course, name):
    shutil.copy(course.source("ps1") / "ps1.ipynb", course.source("ps1") / f"{name}.ipynb")
    for road in (grade, release, generate):
        with pytest.raises(CourseError) as refusal:
            road(course, "ps1")
        assert f"{name}.ipynb" in str(refusal.value)
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("ps1").max_score == 10


@pytest.mark.slow
def test_a_notebook_counts_once_it_is_released_and_not_when_it_is_generated(course):
    release(course, "ps1")
    second_part(course)
    assert NbGraderAPI(course.directory, config=course.config).generate_assignment("ps1")["success"]
    with pytest.raises(CourseError, match="ps1b.ipynb lies beside the master"):
        grade(course, "ps1")
    (course.source("ps1") / "ps1b.ipynb").unlink()
    assert [(one.score_so_far, one.max_score) for one in grade(course, "ps1")] == [(7, 10)]


def with_wrong_hidden_test(course, tags=()):
    cells = toy.master_cells()
    cells[5].source = cells[5].source.replace("49", "-49")
    cells[5].metadata.tags = list(tags)
    toy.write_master(course.root, "ps1", cells)
    assert NbGraderAPI(course.directory, config=course.config).generate_assignment("ps1")["success"]


@pytest.mark.parametrize("force", [False, True])
def test_a_master_that_fails_its_own_test_grades_nobody(course, force):
    with_wrong_hidden_test(course)
    with pytest.raises(CourseError, match="(?s)nothing was graded.*test_square_hidden"):
        grade(course, "ps1", force=force)
    assert [one.state for one in statuses(course, "ps1")] == [State.NOT_GRADED]


def test_a_master_is_tested_although_it_was_never_edited(tmp_path):
    cells = toy.master_cells()
    cells[1].source += "\nDATA.append(4)"
    course = toy.toy_course(tmp_path, cells=cells)
    toy.submit(course, "ada", toy.answered(course))
    with pytest.raises(CourseError, match="(?s)nothing was graded.*test_mean"):
        grade(course, "ps1")


@pytest.mark.slow
def test_nor_does_it_grade_under_formgrader(course):
    with_wrong_hidden_test(course)
    result = NbGraderAPI(course.directory, config=course.config).autograde("ps1", "ada")
    assert not result["success"] and "fails its own tests" in result["log"]
    assert [one.score for one in statuses(course, "ps1")] == [None]


def test_a_wrong_test_whose_points_everyone_is_given_does_no_harm(course):
    with_wrong_hidden_test(course, tags=["full-credit"])
    assert [one.score_so_far for one in grade(course, "ps1", yes=True)] == [7]


def test_an_edit_that_was_generated_and_then_undone_leaves_no_trace(course):
    with_wrong_hidden_test(course)
    toy.write_master(course.root, "ps1", toy.master_cells())
    assert [one.score_so_far for one in grade(course, "ps1")] == [7]


def test_a_master_that_is_lost_does_not_shrink_the_assignment(course):
    second_part(course)
    generate(course, "ps1")
    (course.source("ps1") / "ps1b.ipynb").unlink()
    with pytest.raises(CourseError, match="ps1b.ipynb was released but has no master"):
        grade(course, "ps1")


@pytest.mark.parametrize("name", ["c++", "a+b"])
def test_a_name_that_nbgrader_refuses_is_explained(course, name):
    toy.write_master(course.root, name, toy.master_cells())
    with pytest.raises(CourseError, match=r"allows no \+"):
        release(course, name)


def test_a_cell_that_raises_on_purpose_is_told_of_its_tag(course):
    toy.write_master(course.root, "ps1", [*toy.master_cells(), new_code_cell("1 / 0")])
    with pytest.raises(CourseError, match="ZeroDivisionError.*tag raises-exception"):
        rehearse_master(course, "ps1")
