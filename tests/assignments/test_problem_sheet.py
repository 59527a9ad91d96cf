"""The sheet of five classic problems is what `compose` writes, and keeps its promises."""

import re
import shlex

import pytest
from typer.testing import CliRunner

from course_svm.cli import _app
from tests.assignments.composed import catalogue, command, files_of
from tests.assignments.instances import CALL, instances_of, on_instance
from tests.assignments.notebooks import (
    COURSE,
    RECIPES,
    answered,
    cells_of,
    failures,
    path_of,
)

SHEET = "problem_sheet"


@pytest.mark.parametrize("name", RECIPES)
def test_a_composed_master_and_its_attempts_are_not_stale(name):
    for path, text in files_of(name).items():
        is_fresh = path.read_text(encoding="utf-8") == text
        assert is_fresh, f"Run: python -m tests.assignments.release {name}"


@pytest.mark.parametrize("name", RECIPES)
def test_the_manual_shows_the_command(name):
    manual = (COURSE.parent / "docs/questions.md").read_text(encoding="utf-8")
    assert command(name) in manual.splitlines()


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
def test_the_command_writes_the_shipped_master(name, tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").touch()
    (tmp_path / "source").mkdir()
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(_app, shlex.split(command(name))[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    written = path_of(name, course=tmp_path)
    assert written.read_text(encoding="utf-8") == path_of(name).read_text(encoding="utf-8")


def test_it_is_an_evening_s_work_on_paper():
    questions = catalogue().master(SHEET).questions
    assert sum(cell.is_answer for cell in cells_of(SHEET)) <= 20
    assert sum(one.minutes for one in questions) <= 195
    assert all(one.suits_paper for one in questions)


def test_it_leans_on_no_numbered_lecture():
    text = "\n".join(cell.source for cell in cells_of(SHEET))
    assert not re.findall(r"(?i).*lectures?[ /]\d.*", text)


@pytest.mark.slow
def test_three_of_its_problems_are_personal():
    origins, cells = iter(["decision_tree", "kernel_proofs", "five_point_svm"]), []
    for cell in cells_of(SHEET):
        is_problem = CALL in cell.source
        cells += on_instance([cell], instances_of(next(origins))[1000]) if is_problem else [cell]
    assert failures(cells) == {}
    classic = {
        "xor": "xor_tree = (0, 0.5, (1, 0.5, -1, 1), (1, 0.5, 1, -1))",
        "flat": "flat_z = [3, -4, 1]",
        "hyperplane": "w, b = [-1, 2], -2",
    }
    assert failures(answered(cells_of(SHEET), classic)) == {}
    assert {"test_xor", "test_flat", "test_widest"} <= set(failures(answered(cells, classic)))
