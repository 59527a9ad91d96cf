"""Our notebooks, each alone, in a Python that has Colab's packages and nothing of ours.

`.ci/colab` makes that Python and runs a sample. `bash .ci/colab -m ""` runs every notebook.
"""

import os
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from course_svm.classroom._assignment.cells import has_tag
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._course import installed
from course_svm.classroom._lms.release import release
from course_svm.classroom.grading._grade import grade
from course_svm.locale import speaking
from course_svm.publishing.colab.write import write_colab
from course_svm.student.check_sheet import check_sheet
from tests.assignments.notebooks import ASSIGNMENTS, attempts_at, cells_of, path_of
from tests.browser import PATIENCE, run_classic_notebook, running_classic
from tests.colab.editors import (
    errors,
    filled,
    notebooks_in,
    outputs,
    printed,
    run_all,
    saved_by_colab,
    saved_by_vs_code,
    table_of,
)
from tests.grading import toy

PYTHON = os.environ.get("COLAB_PYTHON")
SAMPLE = ["one_class", "your_own_data", "12_beyond_two_classes", "practice"]
SAMPLE += ["problem_sheet", "first_svm"]
LECTURES = sorted({path.stem for path in installed.lectures().glob("*.ipynb")} - {"start"})
PERSONAL = [one for one in ASSIGNMENTS if "def instances" in path_of(one).read_text("utf-8")]


def sampled(names):
    return [pytest.param(one, marks=[] if one in SAMPLE else [pytest.mark.slow]) for one in names]


def model_answers(name):
    return {cell.id: cell.source for cell in cells_of(name) if cell.is_answer}


@pytest.fixture(scope="session")
def chinese(tmp_path_factory):
    with speaking("zh"):
        write_colab(None, path := tmp_path_factory.mktemp("colab") / "zh.zip")
    return notebooks_in(path)


def test_this_python_has_nothing_of_ours(tmp_path):
    done = subprocess.run([PYTHON, "-c", "import course_svm"], cwd=tmp_path, capture_output=True)
    assert b"No module named 'course_svm'" in done.stderr


@pytest.mark.parametrize("name", sampled(LECTURES))
def test_a_lecture_runs_without_a_warning(ours, name, tmp_path):
    ran = run_all(ours[name], tmp_path, PYTHON)
    assert errors(ran) == []
    assert [one.text for one in outputs(ran) if one.get("name") == "stderr"] == []
    assert [printed(cell) for cell in ran.cells if cell.id == "course-svm-set-up"] == ["Ready.\n"]


@pytest.mark.parametrize("name", ["one_class", "practice", "first_svm"])
def test_a_chinese_notebook_runs_without_a_chinese_font(name, chinese, tmp_path, monkeypatch):
    """Matplotlib would warn of each empty box."""
    monkeypatch.setenv("COURSE_SVM_FONT", "none")
    ran = run_all(chinese[name], tmp_path, PYTHON)
    assert errors(ran) == [] and "准备就绪。\n" in [one.get("text") for one in outputs(ran)]
    assert [one.text for one in outputs(ran) if one.get("name") == "stderr"] == []


@pytest.mark.parametrize("name", sampled(ASSIGNMENTS))
def test_a_blank_assignment_runs_to_its_table(ours, name, tmp_path):
    ran = run_all(ours[name], tmp_path, PYTHON)
    rows, below = table_of(ran)
    assert errors(ran) == [] and "error" not in below
    assert [one.text for one in outputs(ran) if one.get("name") == "stderr"] == []
    assert {row[1] for row in rows} <= {"unanswered", "marked by hand"}


@pytest.mark.parametrize("name", sampled(ASSIGNMENTS))
def test_the_table_is_validates_and_the_grade_is_the_same(name, tmp_path):
    course = create_course(tmp_path / "course", [name])
    ordinary = nbformat.read(release(course, name).upload, 4)
    write_colab(course, tmp_path / "class.zip")
    alone = notebooks_in(tmp_path / "class.zip")[name]
    slips = {cell: code for one in attempts_at(name)[::9] for cell, code in one["cells"].items()}
    for kind, answers in [("right", model_answers(name)), ("wrong", model_answers(name) | slips)]:
        ran = run_all(filled(alone, answers), tmp_path / kind, PYTHON)
        path = toy.submit(course, kind, filled(ordinary, answers), f"{name}.ipynb", None, name)
        nbformat.write(nbformat.read(path, 4), mine := tmp_path / path.name)
        sheet, (rows, below) = check_sheet(mine), table_of(ran)
        assert rows == [(row.title, row.standing.words, row.points) for row in sheet.rows]
        assert errors(ran) == [] and sheet.total in below
        assert sheet.checks_pass == (kind == "right")
        for editor, save in {"colab": saved_by_colab, "vscode": saved_by_vs_code}.items():
            toy.submit(course, f"{kind}-{editor}", save(ran), f"{name}.ipynb", None, name)
    results = {one.student: (one.score_so_far, one.notes) for one in grade(course, name)}
    assert results["right"][0] > results["wrong"][0] and results["right"][1] == ()
    assert results == {student: results[student.partition("-")[0]] for student in results}


@pytest.mark.slow
@pytest.mark.parametrize("name", PERSONAL)
def test_a_personal_assignment_is_small_and_shows_a_problem(name, tmp_path):
    course = create_course(tmp_path / "course", [name])
    release(course, name, personal=True)
    assert write_colab(course, tmp_path / "class.zip").large == {}
    alone = notebooks_in(tmp_path / "class.zip")[name]
    ran = run_all(filled(alone, {"student_id": "student_id = 'ada'"}), tmp_path / "ada", PYTHON)
    assert "belongs to the id `ada`" in str(outputs(ran)) and "error" not in table_of(ran)[1]


def test_a_workbook_names_the_package_that_colab_lacks(ours, tmp_path):
    (tmp_path / "survey.xlsx").write_bytes(b"PK\x03\x04")
    notebook = filled(ours["your_own_data"], {})
    ready = next(k for k, cell in enumerate(notebook.cells) if cell.id == "settings")
    notebook.cells[ready:] = [new_code_cell("tables.read('survey.xlsx')")]
    assert "%pip install python-calamine" in printed(run_all(notebook, tmp_path, PYTHON).cells[-1])


@pytest.mark.parametrize("name", sampled([one for one in LECTURES if one[0] in "01ot"]))
def test_every_widget_comes_alive_in_the_classic_notebook(ours, name, page, tmp_path):
    nbformat.write(ours[name], tmp_path / "lecture.ipynb")
    places = [k for k, cell in enumerate(ours[name].cells) if has_tag(cell, "widget")]
    assert places
    with running_classic(PYTHON, tmp_path) as url:
        cells = run_classic_notebook(page, url, "lecture.ipynb")
        for cell in map(cells.nth, places):
            expect(cell.locator(".svm-sentence")).not_to_be_empty(timeout=PATIENCE * 1000)
            expect(cell.locator(".svm-still")).to_be_hidden()
        assert page.locator(".output_error, .output_stderr").count() == 0

        with_slider = page.locator(".cell:has(.svm-picture):has(.ui-slider-handle)").first
        picture = with_slider.locator(".svm-picture").element_handle()
        before = picture.evaluate("canvas => canvas.toDataURL()")
        handle = with_slider.locator(".ui-slider-handle").first
        handle.press("Home" if "left: 100%" in handle.get_attribute("style") else "End")
        page.wait_for_function("([c, before]) => c.toDataURL() !== before", arg=[picture, before])


def test_practice_takes_a_typed_answer_in_the_classic_notebook(ours, page, tmp_path):
    nbformat.write(ours["practice"], tmp_path / "practice.ipynb")
    with running_classic(PYTHON, tmp_path) as url:
        run_classic_notebook(page, url, "practice.ipynb")
        desk = page.locator(".widget-vbox").first
        desk.get_by_role("button", name="Next").click()
        desk.get_by_role("textbox").click()
        desk.get_by_role("textbox").press_sequentially("999\n")
        expect(desk).to_contain_text("✗ Too large", timeout=PATIENCE * 1000)
        assert page.locator(".output_error, .output_stderr").count() == 0
    assert (tmp_path / "practice-progress.json").is_file()
