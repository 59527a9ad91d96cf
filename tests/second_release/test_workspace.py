"""The work in a workspace of the second release is kept, and still passes its checks."""

import shutil

import pytest

from course_svm.student.workspace import fill
from tests.second_release import STORED

ASSIGNMENTS = [
    *("decision_tree", "five_point_svm", "kernel_proofs", "kernel_svm"),
    *("logistic_gradient", "ridge", "soft_margin", "splice_project"),
]


@pytest.fixture
def workspace(tmp_path):
    shutil.unpack_archive(STORED / "workspace.zip", tmp_path)
    return tmp_path


def test_a_new_handout_overwrites_no_answer(workspace):
    before = {path: path.read_bytes() for path in workspace.glob("assignments/*/*.ipynb")}
    fill(workspace)
    assert [path.stem for path in sorted(before)] == ASSIGNMENTS
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_check_passes_it(name, workspace, command):
    assert "passed" in command(workspace / "assignments" / name, "check", f"{name}.ipynb")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kernel_svm", "ridge"])
def test_it_passes_todays_hidden_tests_after_an_update(name, workspace, command):
    command(workspace / "assignments" / name, "update", f"{name}.ipynb")
    command(workspace / "assignments" / name, "check", f"{name}.ipynb", "--all")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["five_point_svm", "soft_margin"])
def test_after_an_update_only_the_answers_that_call_a_solver_fail(name, workspace, command):
    """That release's model answers did so, and today's version of these two forbids it."""
    folder = workspace / "assignments" / name
    command(folder, "update", f"{name}.ipynb")
    said = command(folder, "check", f"{name}.ipynb", "--all", exit_code=1)
    assert f" {said.count('[Not written yourself]')} failed, 2 marked by hand." in said
    assert "unanswered" not in said
