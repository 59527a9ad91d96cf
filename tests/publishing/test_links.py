"""What is left out of a course leaves no dead link, and costs a student nothing."""

import json
import posixpath
import re
import shutil
from urllib.parse import unquote

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html_mistune
from nbformat.v4 import new_markdown_cell
from nbgrader.validator import Validator

from course_svm.classroom._assignment.cells import parse_notebook, with_links
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._assignment.links import relinked
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import inside, read_folder, write_folder
from course_svm.classroom._gradebook.status import statuses
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from course_svm.student.check_sheet import check_sheet
from course_svm.student.workspace import Filled, fill
from tests.grading import toy
from tests.publishing.lecture import run
from tests.publishing.test_handout import handed_out
from tests.publishing.test_site import dead_links

BOWLS = "../../lectures/07_bowls.ipynb"
MINE = "assignments/ps1/ps1.ipynb"
LINKS = [
    "[a](x.ipynb)",
    "[**a** $[0, 1]$](../x.ipynb#The-(last)-word)",
    '[a](x%20y.md "a & b")',
    "[a](<x y.ipynb>)",
    "[![a](a.png)](x.ipynb)",
    '<a class="b" href="x.ipynb#c">a</a>',
]
OTHERS = [
    "[a](https://svm.test/x.ipynb)",
    "[a](/x.ipynb)",
    "<a href='/x.ipynb'>a</a>",
    "[a](#x.md)",
    "[a](x.ipynb.zip)",
    "$K[i](x)$",
    "`[a](x.ipynb)`",
    "```\n[a](x.ipynb)\n```",
]


def links(files):
    """Each notebook's links to other files, as a Markdown renderer finds them."""
    for name in (name for name in files if name.endswith(".ipynb")):
        prose = [one for one in json.loads(files[name])["cells"] if one["cell_type"] == "markdown"]
        page = markdown2html_mistune("\n\n".join("".join(one["source"]) for one in prose))
        for link in re.findall(r' href="([^"#:]+)[#"]', page):
            yield name, posixpath.normpath(f"{posixpath.dirname(name)}/{unquote(link)}")


def dead(files):
    return [(name, target) for name, target in links(files) if target not in files]


@pytest.mark.parametrize("link", LINKS)
def test_a_link_becomes_text(link):
    assert " href=" in markdown2html_mistune(link)
    assert " href=" not in markdown2html_mistune(relinked(link, lambda file: False))


@pytest.mark.parametrize("text", OTHERS)
def test_what_is_no_link_to_a_neighbour_stays(text):
    assert relinked(text, lambda file: False) == text


@given(st.lists(st.sampled_from([*LINKS, *OTHERS, *'[]()`<"\n ', "<span>", "</span>"])))
def test_the_authors_text_can_always_be_had_back(pieces):
    text = "".join(pieces)
    plain = relinked(text, lambda file: False)
    assert with_links(plain) == relinked(plain, lambda file: True) == text
    assert relinked(plain, lambda file: False) == plain


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A function that makes a handout and fills the workspace from it. It gives both results."""
    software = tmp_path / "software"

    def install(course):
        packed = handed_out(course)
        files = {name.partition("_notebooks/")[2]: packed[name] for name in packed}
        files.pop("")
        shutil.rmtree(software, ignore_errors=True)
        write_folder(software, files)
        monkeypatch.setattr(installed, "notebooks", lambda: software)
        laid_out = {name.replace("/release/", "/"): files[name] for name in files}
        return laid_out, fill(tmp_path / "workspace")

    return install


def mark_released(course, name):
    """All that a handout needs, without the rehearsal that `release` would run."""
    write_folder(course.root / "upload", {f"{name}.ipynb": b""})


@pytest.fixture
def short_course(course):
    """The real lectures less seven, and the real ridge beside ps1, which is not released."""
    shutil.rmtree(course.root / "lectures")
    shutil.copytree(installed.lectures(), course.root / "lectures")
    for number in (0, 3, 7, 8, 10, 11, 12):
        next(course.root.glob(f"lectures/{number:02}_*")).unlink()
    shutil.copytree(installed.masters() / "source/ridge", course.source("ridge"))
    shutil.copytree(installed.releases() / "ridge", course.release("ridge"))
    mark_released(course, "ridge")
    return course


def test_seven_lectures_fewer_leave_no_dead_link(short_course, install, tmp_path):
    own = inside("lectures", read_folder(short_course.root / "lectures", []))
    assert len(dead(own)) > 100
    handout, _ = install(short_course)
    workspace = read_folder(tmp_path / "workspace", [])
    assert dead(handout) == dead(workspace) == []
    ridge = "assignments/ridge/ridge.ipynb"
    assert (ridge, "lectures/05_soft_margin.ipynb") in links(workspace)
    assert ("lectures/start.ipynb", ridge) in links(workspace)
    assert set(re.findall(rb"assignments/(\w+)", workspace["lectures/start.ipynb"])) == {b"ridge"}
    assert inside("lectures", read_folder(short_course.root / "lectures", [])) == own


@pytest.mark.slow
def test_nor_do_they_on_the_site_or_in_slides(short_course):
    for path in short_course.root.glob("lectures/*.ipynb"):  # links are in the prose
        lecture = nbformat.read(path, 4)
        lecture.cells = [cell for cell in lecture.cells if cell.cell_type == "markdown"]
        nbformat.write(lecture, path)
    assert "WARNING" not in run(short_course.root, "site", "site")
    run(short_course.root, "slides", "4", "-o", "deck/4.html")
    assert list(dead_links(short_course.root / "site")) == []
    slides = (short_course.root / "deck/4.html").read_text(encoding="utf-8").partition("<nav>")[0]
    assert ">the five-point SVM</span>" in slides and not re.search(
        r'<a [^>]*href="(?!http)', slides
    )


@pytest.fixture
def course(course):
    """A locked cell and a plain one link to the lecture, and a task's mark is for all the work."""
    cells = toy.master_cells()
    cells[0] = toy.cell("title", f"# Problem set 1\n\nYou need [bowls]({BOWLS}).", "markdown")
    cells[2] = new_markdown_cell(f"[Bowls]({BOWLS}) has `square(x)`.", id="ask-square")
    cells.append(toy.cell("style", "Write neatly.", "markdown", points=1))
    cells[-1].metadata.nbgrader.update(task=True, grade=False)
    toy.write_master(course.root, "ps1", cells)
    generate(course, "ps1")
    return course


def take_out_the_lecture(course):
    return (course.root / "lectures/07_bowls.ipynb").rename(course.root / "aside.ipynb")


def answer(path):
    notebook = nbformat.read(path, 4)
    for name, source in toy.RIGHT.items():
        toy.find(notebook, name).source = source
    nbformat.write(notebook, path)


def test_links_come_back_with_their_notebooks_and_that_is_no_news(course, install, tmp_path):
    workspace, aside = tmp_path / "workspace", take_out_the_lecture(course)
    install(course)
    assert "No homework" in (workspace / "lectures/start.ipynb").read_text(encoding="utf-8")
    mark_released(course, "ps1")
    install(course)
    assert list(links(read_folder(workspace, []))) == [("lectures/start.ipynb", MINE)]

    aside.rename(course.root / "lectures/07_bowls.ipynb")
    assert install(course)[1] == Filled(added=[workspace / "lectures/07_bowls.ipynb"])
    found = list(links(read_folder(workspace, [])))
    assert found.count((MINE, "lectures/07_bowls.ipynb")) == 2
    assert ("lectures/07_bowls.ipynb", MINE) in found


@pytest.mark.parametrize("begun_with_links", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_work_is_neither_damaged_nor_outdated_by_a_link(course, begun_with_links):
    def graded():
        assignment = Assignment.load(course, "ps1")
        work = parse_notebook("", mine.read_bytes())
        return rebuild(assignment.given(assignment.templates[0], work), work)

    aside = None if begun_with_links else take_out_the_lecture(course)
    generate(course, "ps1")
    mine = shutil.copy(course.release("ps1") / "ps1.ipynb", course.root / "mine.ipynb")
    assert len(list(links({"mine.ipynb": mine.read_bytes()}))) == 2 * begun_with_links
    answer(mine)
    marked = graded().answers()
    if aside:
        aside.rename(course.root / "lectures/07_bowls.ipynb")
    else:
        take_out_the_lecture(course)
    generate(course, "ps1")

    after = graded()
    assert not (after.notes or after.overruled or after.template.earlier)
    assert len(after.students) == len(toy.RIGHT) and after.answers() == marked
    assert Validator()._get_changed_cells(nbformat.read(mine, 4)) == []
    assert "nothing was changed" in run(course.root, "update", mine, course.release("ps1"))


@pytest.mark.slow
def test_a_correction_brings_no_dead_link_and_names_only_what_changed(course, install, tmp_path):
    workspace, aside = tmp_path / "workspace", take_out_the_lecture(course)
    mark_released(course, "ps1")
    install(course)
    answer(workspace / MINE)
    aside.rename(course.root / "lectures/07_bowls.ipynb")  # but the student gets only the file
    master = nbformat.read(course.source("ps1") / "ps1.ipynb", 4)
    master.cells[6].source = "Write `mean(values)`, for any list."
    nbformat.write(master, course.source("ps1") / "ps1.ipynb")
    generate(course, "ps1")
    printed = run(workspace, "update", MINE, course.release("ps1"))
    assert "Your own cells: 0" in printed and "No longer" not in printed
    assert len(re.findall(r"(?m)^  ", printed)) == 1 and "mean" in printed
    assert dead(read_folder(workspace, [])) == []


@pytest.mark.slow
def test_released_without_its_lecture_it_validates_and_grades_clean(course, install, tmp_path):
    take_out_the_lecture(course)
    run(course.root, "release", "ps1")
    assert list(links({MINE: (course.root / "upload/ps1.ipynb").read_bytes()})) == []
    install(course)
    answer(mine := tmp_path / "workspace" / MINE)
    shutil.copy(course.root / "aside.ipynb", course.root / "lectures/07_bowls.ipynb")
    run(course.root, "release", "ps1")
    work = mine.read_bytes()
    assert not install(course)[1].corrected and mine.read_bytes() == work
    sheet = check_sheet(mine)
    assert sheet.checks_pass and sheet.remarks == []

    toy.submit(course, "ada", work)
    run(course.root, "grade", "ps1")
    (ada,) = statuses(course, "ps1")
    assert (ada.repairs, ada.score_so_far) == ((), 7)
