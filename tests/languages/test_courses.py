"""A Chinese workspace or course, and all that comes out of one."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir

import nbformat
import pytest
from bs4 import BeautifulSoup

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import read_notebook
from course_svm.classroom._assignment.version import version_of
from course_svm.classroom._course import editions, installed
from course_svm.classroom._course.folder import Course
from course_svm.classroom.grading._grade import grade
from course_svm.cli._student import _enter
from course_svm.locale import language_of, record_language, speaking
from course_svm.publishing.colab.write import LARGE_KB, write_colab
from course_svm.publishing.next_term import Fate, next_term
from tests.assignments.notebooks import cells_of
from tests.assignments.release import release_in
from tests.browser import run_notebook
from tests.colab.editors import errors, filled, notebooks_in, outputs, run_all, table_of
from tests.grading import toy
from tests.languages.editions import english_in, master_in
from tests.publishing.lecture import raw_markup, run, typeset, write_lectures

HAN = re.compile("[\u4e00-\u9fff]")


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def words(page):
    page = BeautifulSoup(page, "html.parser")
    for part in page.select("script, style, pre, code, .math"):
        part.extract()
    return page.get_text("\n")


def is_chinese(path):
    return bool(HAN.search(read_notebook(path).cells[0].source.partition("\n")[0]))


@pytest.fixture
def enter(tmp_path, monkeypatch):
    """What `lab` does before it starts JupyterLab."""
    monkeypatch.setattr(os, "environ", os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path / "run")})
    monkeypatch.chdir(tmp_path)
    return _enter


def test_a_language_is_known_however_it_is_typed_and_a_wrong_one_makes_nothing(tmp_path):
    assert set(map(editions.named, ["zh", "ZH", "zh-CN", "zh_CN", "zh-Hans"])) == {"zh"}
    for typed in ("zh-TW", "../zh"):
        with pytest.raises(CourseError, match="Choose from: en, zh"):
            run(tmp_path, "init", "svm", "--language", typed)
    assert not (tmp_path / "svm").exists()


def test_a_workspace_remembers_its_language_and_a_change_of_it_loses_no_work(tmp_path, enter):
    folder = tmp_path / "mine"
    enter(folder, "zh")
    enter(folder)
    notebooks = sorted(folder.rglob("*.ipynb"))
    assert len(notebooks) > 30 and all(map(is_chinese, notebooks))
    assert english_in(prose(read_notebook(folder / "lectures/start.ipynb"))) == []

    begun = [folder / "assignments/ridge/ridge.ipynb", folder / "lectures/one_class.ipynb"]
    for path in begun:
        notebook = nbformat.read(path, 4)
        notebook.cells.append(nbformat.v4.new_code_cell("mine = 1"))
        nbformat.write(notebook, path)
    work = [path.read_bytes() for path in begun]
    enter(folder, "en")
    assert language_of(folder) == "en" and list(filter(is_chinese, notebooks)) == begun
    assert [path.read_bytes() for path in begun] == work

    record_language(tmp_path, "zh")  # it is the notebook's folder that counts
    assert "Your own cells: 1." in run(tmp_path, "update", begun[0])
    assert not is_chinese(begun[0]) and "mine = 1" in begun[0].read_text(encoding="utf-8")


def test_a_course_and_a_handout_keep_their_one_language(tmp_path, enter, monkeypatch):
    course = toy.toy_course(tmp_path / "course")
    with pytest.raises(CourseError, match="course is en"):
        enter(course.root, "zh")
    with pytest.raises(CourseError, match="another language"):
        run(tmp_path, "init", "new", "--from", course.root, "--language", "zh")
    write_lectures(tmp_path / "handout/lectures")
    monkeypatch.setattr(installed, "notebooks", lambda: tmp_path / "handout")
    with pytest.raises(CourseError, match="course is en"):
        enter(tmp_path / "mine", "zh")
    assert not (tmp_path / "mine").exists()
    record_language(tmp_path / "handout/lectures", "zh")
    enter(tmp_path / "mine")
    assert language_of(tmp_path / "mine") == "zh"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chinese") / "课程"
    said = run(folder.parent, "init", folder, "--plan", "one-class", "--language", "zh")
    assert not HAN.search(said.replace("课程", ""))
    return Course.open(folder)


@pytest.mark.slow
def test_a_course_releases_the_version_that_a_lone_learner_has(course):
    released = read_notebook(course.release("first_svm") / "first_svm.ipynb")
    assert version_of(released) == version_of(read_notebook(release_in("zh", "first_svm")))
    assert english_in(prose(released)) == [] and "YOUR" not in json.dumps(released)
    run(course.root, "release", "first_svm")  # which is told the language only by the folder
    assert read_notebook(course.release("first_svm") / "first_svm.ipynb") == released


@pytest.mark.slow
def test_the_handout_is_chinese_and_gives_a_chinese_workspace(course, tmp_path):
    zipfile.ZipFile(course.root / "upload/svm-handout.zip").extractall(tmp_path)
    page = (tmp_path / "START-HERE.html").read_text(encoding="utf-8")
    assert 'lang="zh"' in page and english_in(words(page)) == []
    assert "正在安装" in ast.unparse(ast.parse((tmp_path / "start.py").read_bytes()))
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert not list(tmp_path.glob("site/**/first_svm.po"))
    own = {"PYTHONPATH": str(tmp_path / "site"), "JUPYTER_RUNTIME_DIR": str(tmp_path / "run")}
    command = [sys.executable, "-X", "utf8", "-m", "course_svm", "lab", "mine", "--", "--version"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | own, capture_output=True)
    assert "新增文件 4 个" in done.stdout.decode(), done.stderr
    assert all(map(is_chinese, tmp_path.glob("mine/**/*.ipynb")))


@pytest.mark.slow
def test_the_slides_the_sheet_and_its_key_are_chinese_and_typeset(course, page):
    run(course.root, "paper", "first_svm")
    for name in ("one_class.html", "paper/first_svm.html", "keys/first_svm.html"):
        text = (course.root / name).read_text(encoding="utf-8")
        assert 'lang="zh"' in text and english_in(words(text)) == [], name
        assert raw_markup(text) == [], name
    assert typeset(page, course.root / "one_class.html") == []


@pytest.mark.slow
def test_the_site_is_chinese_and_finds_a_word_of_two_characters(course, page, tmp_path):
    assert "WARNING" not in run(course.root, "site", tmp_path / "site")
    for name in ("index", "one_class"):
        text = (tmp_path / f"site/{name}.html").read_text(encoding="utf-8")
        assert 'lang="zh-CN"' in text and raw_markup(text) == []
    page.goto(f"{(tmp_path / 'site/search.html').as_uri()}?q=松弛")
    page.locator("#search-results a[href*='one_class.html']").first.wait_for()


@pytest.mark.slow
def test_work_in_the_other_language_is_held_until_update_has_moved_it(course, tmp_path):
    course = Course.open(shutil.copytree(course.root, tmp_path / "course"))
    model = {cell.id: cell.source for cell in cells_of("first_svm") if cell.is_answer}
    for student, language in ("ada", "en"), ("bo", "zh"):
        notebook = filled(read_notebook(release_in(language, "first_svm")), model)
        (folder := course.submitted("first_svm", student)).mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, folder / "first_svm.ipynb")
    said = " ".join(run(course.root, "grade", "first_svm").split())
    assert "1 needs attention" in said and "language" in said

    paths = [f"{step}/first_svm/first_svm.ipynb" for step in ("submitted/ada", "release")]
    said = run(course.root, "update", *paths)
    assert "第 4 部分 真实的葡萄酒" in said and "\\u" not in said
    with chdir(course.root):
        ada, bo = grade(course, "first_svm")
    assert ada.score_so_far == bo.score_so_far > 0


@pytest.mark.slow
def test_a_colab_notebook_speaks_chinese_alone_and_is_graded(course, tmp_path):
    run(course.root, "handout", "--colab")
    notebook = notebooks_in(course.root / "upload/svm-colab.zip")["first_svm"]
    answers = {cell.id: cell.source for cell in master_in("zh", "first_svm") if cell.is_answer}
    ran = run_all(filled(notebook, answers | {"scores": "scores = X @ w"}), tmp_path)
    rows, below = table_of(ran)
    assert errors(ran) == [] and english_in(prose(ran) + below + str(rows)) == []
    assert "准备就绪。\n" in [one.get("text") for one in outputs(ran)]
    (folder := course.submitted("first_svm", "ada")).mkdir(parents=True)
    nbformat.write(ran, folder / "first_svm.ipynb")
    with chdir(course.root):
        [status] = grade(course, "first_svm")
    assert status.score_so_far == sum(
        float(row[2].split()[0]) for row in rows if row[2][0].isdigit()
    )


@pytest.mark.slow
def test_no_chinese_notebook_for_colab_is_large(tmp_path):
    with speaking("zh"):
        assert write_colab(None, tmp_path / "all.zip").large == {}, LARGE_KB
    assert HAN.search(notebooks_in(tmp_path / "all.zip")["one_class"].cells[0].source)


@pytest.mark.slow
def test_a_homework_composed_from_installed_masters_is_chinese(course):
    run(course.root, "compose", "hw", "ridge:1", "five_point_svm:1", "--title", "第一次作业")
    run(course.root, "release", "hw")
    released = prose(read_notebook(course.release("hw") / "hw.ipynb"))
    assert english_in(released) == [] and "第 1 部分" in released


@pytest.mark.slow
def test_next_terms_course_keeps_the_language_and_finds_no_edit(course, tmp_path):
    carried = next_term(tmp_path / "next", course.root)
    assert language_of(tmp_path / "next") == "zh"
    assert {"source/first_svm", "lectures/one_class.ipynb"} <= set(carried.fates[Fate.SAME])


@pytest.mark.slow
def test_jupyterlab_has_chinese_menus_and_its_kernel_speaks_chinese(tmp_path, page, jupyter_lab):
    record_language(tmp_path, "zh")
    run_notebook(page, jupyter_lab(tmp_path), "lectures/practice.ipynb")
    page.get_by_role("menuitem", name="文件").wait_for()
    page.locator(".jp-OutputArea button", has_text=HAN).first.wait_for()
