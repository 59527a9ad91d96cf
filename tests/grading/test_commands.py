"""`init`, `status` and `check`, as they are typed."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest
from typer.testing import CliRunner

from course_svm._errors import CourseError
from course_svm.classroom._course import installed as software
from course_svm.classroom._course.folder import Course
from course_svm.cli import _app as app
from tests.grading import toy
from tests.grading.toy import answered, find, submit


def run(*arguments):
    result = CliRunner().invoke(
        app, list(map(str, arguments)), env={"COLUMNS": "200"}, catch_exceptions=False
    )
    return result.exit_code, " ".join(result.stdout.split())


@pytest.fixture
def course(tmp_path, monkeypatch):
    course = toy.toy_course(tmp_path / "course")
    monkeypatch.chdir(course.root)
    return course


def test_no_command_waits_for_the_libraries_of_another():
    """Nor can `grade` start its kernels' server early, if these are loaded before it begins."""
    code = "import sys, course_svm.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in modules
    assert not {"nbgrader", "nbformat", "numpy", "babel", "jinja2"} & set(modules)


@pytest.fixture
def installed(course, tmp_path, monkeypatch):
    """The toy course stands in for the installed one, and the student works in another folder."""
    shutil.copytree(course.root / "release", tmp_path / "package/assignments/release")
    for folder in ("lectures", "docs"):
        shutil.copytree(software.notebooks() / folder, tmp_path / "package" / folder)
    monkeypatch.setattr(software, "notebooks", lambda: tmp_path / "package")
    monkeypatch.setattr(software, "masters", lambda: course.root)
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return course


def without_masters(monkeypatch):
    def refuse():
        raise CourseError("This needs the masters.")

    monkeypatch.setattr(software, "masters", refuse)


def test_init_makes_a_course_once(installed, tmp_path, monkeypatch):
    with monkeypatch.context() as not_activated:
        not_activated.setenv("PATH", "")
        assert "with ps1" in run("init", "new")[1]
    made = Course.open("new")
    assert (made.root / "lectures/start.ipynb").is_file()
    assert toy.released(made) == toy.released(installed)
    with made.gradebook() as gradebook:
        assert gradebook.find_assignment("ps1").max_score == 10
    with pytest.raises(CourseError, match="already holds a course"):
        run("init", "new")
    without_masters(monkeypatch)
    with pytest.raises(CourseError, match="needs the masters"):
        run("init", "another")
    assert not (tmp_path / "home/another").exists()


def test_status_shows_every_state_as_a_table_and_as_json(course):
    with course.gradebook() as gradebook:
        gradebook.add_student("eve")
    assert run("status")[1] == "ps1: nothing is submitted."
    assert "eve missing" in run("status", "ps1")[1]
    submit(course, "ada", toy.released(course), timestamp="2026-03-01 11:00:00 UTC")
    submit(course, "[red]bo", answered(course), "ps1 \x1b[2J.ipynb")
    submit(course, "cy", b"%PDF")
    summary = "ps1: 1 graded, 1 awaiting marks, 1 needs attention, 1 missing."
    assert run("grade", "source/ps1/")[1].endswith(summary)
    submit(course, "di", answered(course))

    table = run("status")[1]
    assert "[red]bo awaiting marks 7 / 10 so far To mark: why. The work was in ps1 [2J" in table
    assert "cy needs attention ps1.ipynb cannot be read as a notebook: it is a PDF." in table
    rows = json.loads(run("status", "ps1", "--json")[1])
    assert [(row["state"], row["score"]) for row in rows] == [
        ("awaiting marks", None),
        ("graded", 0),
        ("needs attention", None),
        ("not yet graded", None),
        ("missing", None),
    ]
    assert rows[1] == {
        **{"assignment": "ps1", "student": "ada", "state": "graded", "reason": "", "repairs": []},
        **{"score": 0, "score_so_far": 0, "max_score": 10},
        "submitted_at": "2026-03-01T11:00:00+00:00",
    }


def test_the_wrong_folder_or_name_is_explained(course, tmp_path, monkeypatch):
    with pytest.raises(CourseError, match="no assignment called 'ps'. It has: ps1"):
        run("grade", "ps")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CourseError, match="not a course folder"):
        run("status")


def save(notebook, name="ps1.ipynb"):
    nbformat.write(notebook, name)
    return name


def test_check_reports_what_is_wrong_unanswered_or_damaged(installed, tmp_path, monkeypatch):
    without_masters(monkeypatch)
    notebook = toy.released(installed)
    find(notebook, "square").source = "def square(x):\n    return int(input())"
    notebook.cells.remove(find(notebook, "test_square"))
    path = tmp_path / "home" / save(notebook, "mine (1).ipynb")
    before = path.read_bytes()
    code, output = run("check", path)
    assert code == 1
    assert "(test 1) failed 0 / 2" in output and "(test 2) passed 1 / 1" in output
    assert "`mean(values)`. unanswered 0 / 4" in output and "negative? unanswered - / 3" in output
    assert "put back: the test of “Question 1" in output and "input() was called" in output
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
    with pytest.raises(CourseError, match="needs the masters"):
        run("check", path, "--all")


def test_check_names_each_question_by_its_heading(tmp_path, monkeypatch):
    cells = toy.master_cells()
    cells[2].source = "## 1.1 Squares (3 points)"
    cells[6].source = "## 1.2 Means\n\n```\n# not a heading\n```"
    course = toy.toy_course(tmp_path, cells=cells)
    monkeypatch.chdir(course.root)
    output = run("check", save(answered(course, mean=toy.WRONG_MEAN)))[1]
    assert "1.1 Squares (test 1) passed" in output and "1.2 Means (test) AssertionError" in output


def test_check_says_when_the_grader_would_give_no_score(installed):
    notebook = toy.released(installed)
    notebook.cells.append(nbformat.v4.new_code_cell(toy.RIGHT["square"]))
    code, output = run("check", save(notebook))
    assert code == 1 and "before you hand in. You define square only below the test" in output


def test_check_warns_of_what_the_grader_may_not_have(installed):
    mine = "import pytest\nprint(pytest.__name__, '/Users/me/a.png')\n" + toy.RIGHT["mean"]
    code, output = run("check", save(answered(installed, mean=f"%matplotlib widget\n{mine}")))
    assert code == 0 and "`%matplotlib widget` has no bearing" in output
    assert "needs pytest, which" in output and "names /Users/me/a.png, which" in output


def test_check_all_adds_the_hidden_tests(installed, tmp_path):
    (tmp_path / "home/helper.py").write_text("NINE = 9", encoding="utf-8")
    name = save(answered(installed, square="from helper import NINE\nsquare = lambda x: NINE"))
    code, output = run("check", name)
    assert code == 0 and "3 passed, 1 marked by hand" in output
    code, output = run("check", name, "--all")
    assert code == 1 and "(test 2) failed 0 / 1" in output


@pytest.mark.slow
def test_check_knows_a_courses_own_assignments_and_runs_any_other_as_it_stands(course, monkeypatch):
    name = save(answered(course, square="square = lambda x: 9"))
    assert run("check", name, "--all")[0] == 1
    monkeypatch.chdir(course.root.parent)
    code, output = run("check", course.root / name)
    assert code == 0 and "its own checks were run as they stand" in output
    with pytest.raises(CourseError, match="no test cells"):
        run("check", save(nbformat.v4.new_notebook()))
