"""`course-svm lab`: the workspace, and the way from the start page to a lecture."""

import os

import nbformat
import pytest

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course import installed
from course_svm.student.open_notebooks import _lock
from course_svm.student.workspace import Filled, fill
from tests.grading import toy
from tests.publishing.lecture import run

START_PAGE = "lectures/start.ipynb"


@pytest.fixture
def workspace(course, tmp_path, monkeypatch):
    """Filled from the small course, as if its handout were installed."""
    monkeypatch.setattr(installed, "lectures", lambda: course.root / "lectures")
    monkeypatch.setattr(installed, "releases", lambda: course.root / "release")
    fill(tmp_path / "workspace")
    return tmp_path / "workspace"


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook.cells)
    nbformat.write(notebook, path)


def test_filling_again_adds_what_is_missing_and_keeps_a_students_work(tmp_path):
    names = {file.relative_to(tmp_path).as_posix() for file in fill(tmp_path).added}
    assert {START_PAGE, "assignments/ridge/ridge.ipynb"} <= names
    worked, deleted = tmp_path / "assignments/ridge/ridge.ipynb", tmp_path / START_PAGE
    worked.write_text("my answers")
    deleted.unlink()
    assert fill(tmp_path).added == [deleted]
    assert worked.read_text() == "my answers"


def test_a_newer_lecture_replaces_one_that_was_only_run_and_no_other(course, workspace):
    only_run, annotated = workspace / "lectures/07_bowls.ipynb", workspace / START_PAGE
    edit(only_run, lambda cells: cells[1].update(execution_count=1))
    edit(annotated, lambda cells: cells[0].update(source="My notes"))
    assert fill(workspace) == Filled()
    for lecture in (course.root / "lectures").iterdir():
        edit(lecture, lambda cells: cells[0].update(source="# Better"))
    assert fill(workspace) == Filled(renewed=[only_run], kept=[annotated])
    assert "Better" in only_run.read_text() and "My notes" in annotated.read_text()


def test_an_open_notebook_is_replaced_only_once_it_is_closed(course, workspace):
    edit(course.root / START_PAGE, lambda cells: cells[0].update(source="# Better"))
    with _lock(workspace / START_PAGE):  # as the server holds it
        assert fill(workspace) == Filled()
    assert fill(workspace) == Filled(renewed=[workspace / START_PAGE])


@pytest.mark.parametrize("ledger", ["", "[]", '{"files": 3}'])
def test_with_a_damaged_ledger_nothing_is_replaced(course, workspace, ledger):
    (workspace / ".course-svm-given.json").write_text(ledger)
    edit(course.root / START_PAGE, lambda cells: cells[0].update(source="# Better"))
    assert fill(workspace) == Filled()


def test_a_correction_is_announced_until_the_work_has_been_moved(course, workspace):
    mine = workspace / "assignments/ps1/ps1.ipynb"
    nbformat.write(toy.answered(course), mine)
    edit(course.source("ps1") / "ps1.ipynb", lambda cells: cells[2].update(source="Square it."))
    generate(course, "ps1")
    assert fill(workspace) == fill(workspace) == Filled(corrected=[mine])
    run(workspace, "update", mine)
    assert fill(workspace) == Filled()


def test_on_a_hub_lab_fills_from_the_exchange_and_starts_no_server(course, tmp_path, monkeypatch):
    settings = (
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\nc.CourseDirectory.course_id = 'svm'"
    )
    (tmp_path / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", os.environ["PATH"])  # `lab` changes it, and this puts it back
    with pytest.raises(CourseError, match="for JupyterHub to run"):
        run(tmp_path, "hub")
    run(course.root, "handout")
    monkeypatch.setenv("JUPYTERHUB_SERVICE_URL", "http://127.0.0.1:0")
    assert "running already" in run(tmp_path, "lab", "workspace")
    copied = sorted(path.name for path in tmp_path.glob("workspace/**/*.ipynb"))
    assert copied == ["07_bowls.ipynb", "start.ipynb"]


def test_a_file_that_cannot_be_copied_does_not_keep_a_student_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.setenv("JUPYTERHUB_SERVICE_URL", "http://127.0.0.1:0")
    (tmp_path / "lectures").write_text("a file where the folder should be")
    printed = run(tmp_path, "lab", ".")
    assert "Not every notebook could be copied" in printed and "running already" in printed


def test_the_start_page_links_every_notebook(tmp_path):
    notebooks = [file for file in fill(tmp_path).added if file.suffix == ".ipynb"]
    start = (tmp_path / START_PAGE).read_text(encoding="utf-8")
    assert [file.name for file in notebooks if f"{file.name})" not in start] == ["start.ipynb"]


@pytest.mark.slow
def test_lab_opens_on_the_start_page_whose_links_work(page, jupyter_lab, tmp_path):
    page.goto(jupyter_lab(tmp_path / "my course"))
    page.get_by_role("link", name="Margin geometry").first.click()
    heading = page.get_by_role("heading", name="Lecture 1:")
    heading.wait_for()
    assert "geometry" in heading.inner_text().lower()
