"""`init --plan` makes a course of that size, in which no link is dead."""

import csv
import posixpath
import re
import zipfile

import nbformat
import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import read_folder, write_folder
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.publishing import furnish, next_term, plans, wheel
from course_svm.publishing.next_term import Fate
from course_svm.student import workspace
from tests.assignments.notebooks import ASSIGNMENTS
from tests.publishing.lecture import run

NUMBERED = {path.stem for path in installed.lectures().glob("[0-9]*.ipynb")}
OWN = {
    "one-class": ({"one_class"}, {"first_svm"}),
    "two-classes": ({"two_classes_1", "two_classes_2"}, {"problem_sheet"}),
    "term": (
        NUMBERED | {"practice", "reference"},
        set(ASSIGNMENTS) - {"first_svm", "problem_sheet"},
    ),
}


def links(files):
    """Each link to a file, read without the code that mends them."""
    return {
        posixpath.normpath(posixpath.join(posixpath.dirname(name), address))
        for name in files
        if name.endswith(".ipynb")
        for cell in nbformat.reads(files[name].decode(), 4).cells
        if cell.cell_type == "markdown"
        for address in re.findall(r"\]\((?!https?:)([^)#\s]+\.(?:ipynb|md))", cell.source)
    }


def stems(files, folder):
    return {name.split("/")[1].removesuffix(".ipynb") for name in files if name.startswith(folder)}


@pytest.mark.parametrize("plan", OWN)
def test_a_plan_has_its_own_material_and_a_start_page_that_leads_to_all_of_it(plan):
    files, (lectures, homework) = furnish.our_files(plan), OWN[plan]
    assert stems(files, "lectures/") == lectures | {"start", "your_own_data"}
    assert stems(files, "source/") == homework
    assert links(files) <= files.keys()
    start = {"lectures/start.ipynb": files["lectures/start.ipynb"]}
    assert stems(links(start), "lectures/") == lectures | {"your_own_data"}
    assert b"How much time" not in start["lectures/start.ipynb"]


def test_the_ordinary_start_page_opens_with_three_ways_in():
    page = nbformat.reads(plans.lectures_in(plans.EVERYTHING)["lectures/start.ipynb"].decode(), 4)
    ways = re.findall(r"(?m)^\| \*\*(.+?)\*\* \| \[", page.cells[1].source)
    assert ways == ["Two hours", "Two classes", "The whole course"]


def test_a_plan_is_known_however_it_is_typed_and_a_wrong_one_makes_nothing(tmp_path):
    assert {plans.named(typed) for typed in ["One-Class", "one_class", "one class"]} == {
        "one-class"
    }
    with pytest.raises(CourseError, match="Choose from: one-class, two-classes, term"):
        run(tmp_path, "init", "svm", "--plan", "week")
    assert not list(tmp_path.iterdir())


def test_next_term_keeps_the_plan_unless_another_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(wheel, "pack", lambda files: ("course_svm-2.whl", b""))
    monkeypatch.setattr(next_term, "_generate_all", lambda course, carried: None)
    old = tmp_path / "old"
    write_folder(old, furnish.our_files("one-class"))
    furnish.furnish(old, "one-class")
    assert set(next_term.next_term(tmp_path / "second", old).fates) == {Fate.SAME}
    assert set(next_term.next_term(tmp_path / "third", tmp_path / "second").fates) == {Fate.SAME}

    next_term.next_term(tmp_path / "longer", old, "two-classes")
    files = read_folder(tmp_path / "longer", [".*"])
    assert stems(files, "source/") == {"problem_sheet"} and links(files) <= files.keys()
    assert "lectures/one_class.ipynb" not in files


@pytest.mark.slow
def test_five_commands_take_one_class_to_slides_handout_and_grades(tmp_path, monkeypatch):
    course = tmp_path / "svm"
    course.mkdir()
    run(course, "init", ".", "--plan", "one-class")
    assert "from minute 0 to" in (course / "one_class.html").read_text(encoding="utf-8")

    with zipfile.ZipFile(course / "upload/svm-handout.zip") as handout:
        (name,) = [one for one in handout.namelist() if one.endswith(".whl")]
        zipfile.ZipFile(handout.open(name)).extractall(tmp_path / "installed")
    with monkeypatch.context() as student:
        student.setattr(
            installed, "notebooks", lambda: tmp_path / "installed/course_svm/_notebooks"
        )
        workspace.fill(tmp_path / "ada")
    files = read_folder(tmp_path / "ada", [".*"])
    assert links(files) <= files.keys() and "assignments/first_svm/first_svm.ipynb" in links(files)
    assert stems(files, "lectures/") == {"start", "one_class", "your_own_data"}
    assert b"(after [SVMs in one class" in files["lectures/start.ipynb"]

    blank = files["assignments/first_svm/first_svm.ipynb"]
    write_folder(tmp_path, {"class.csv": b"id\nada\n", "work/ada_first_svm.ipynb": blank})
    run(course, "collect", "first_svm", tmp_path / "work", "--roster", tmp_path / "class.csv")
    run(course, "grade", "first_svm")
    run(course, "export", "first_svm", "-o", "grades.csv")
    (row,) = csv.DictReader((course / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["student_id"], row["status"], row["score"]) == ("ada", "graded", "0")


@pytest.mark.slow
def test_where_a_release_would_reach_students_at_once_init_makes_none(tmp_path, monkeypatch):
    (tmp_path / "exchange").mkdir()
    settings = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}"
    write_folder(tmp_path / "hub", {CONFIG_FILE: settings.encode()})
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "hub"))
    monkeypatch.setattr("course_svm.publishing.slides.deck", lambda path: path.stem)
    said = run(tmp_path, "init", "svm", "--plan", "two-classes")
    assert "run `course-svm release problem_sheet`" in said
    assert not list((tmp_path / "exchange").iterdir())
    assert Course.open(tmp_path / "svm").assignments() == ["problem_sheet"]
    assert len(list(tmp_path.glob("svm/two_classes_?.html"))) == 2
