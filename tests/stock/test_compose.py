"""`compose` on an instructor's own masters, which have only headings, or not even those."""

import json
import shutil
from contextlib import chdir

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from typer.testing import CliRunner

from course_svm._errors import CourseError
from course_svm.classroom._assignment.expansion import Expand
from course_svm.classroom._assignment.expansion.problems import refuse_shared_answers
from course_svm.classroom._course import installed
from course_svm.classroom._course.folder import Course
from course_svm.classroom._stock.catalogue import Catalogue
from course_svm.classroom._stock.compose import compose
from course_svm.cli import _app
from tests.assignments.notebooks import cells_in, execute, read_master
from tests.grading.toy import cell, master_cells, write_master


def answer(name, code):
    return cell(name, f"### BEGIN SOLUTION\n{code}\n### END SOLUTION", solution=True)


def own_master(value=2):
    return [
        new_markdown_cell("# Powers\n\nTotal: 10 points"),
        cell("setup", f"BASE = {value}"),
        new_markdown_cell(
            "## Part 1. Small\n\nBe exact.\n\n### 1.1 Square (1 point)\n\nGive `x`, for part 2."
        ),
        answer("x", "x = BASE**2"),
        cell("test_x", f"from math import isclose\nassert isclose(x, {value**2})", points=1),
        new_markdown_cell("### 1.2 Cube (2 points)\n\nGive `cube`. It is not 1.1 times as large."),
        answer("cube", "cube = BASE**3"),
        new_markdown_cell("#### Tests for the cube"),
        cell("test_cube", f"assert isclose(cube, {value**3})", points=2),
        new_markdown_cell("## Part 2. Large\n\n### 2.1 Fourth (3 points)\n\nRead `fourth.txt`."),
        answer("fourth", "fourth = x * x"),
        cell("test_fourth", f"assert fourth == {value**4}", points=3),
        new_markdown_cell("### 2.2 Why (4 points)\n\nExplain question 1.2."),
        cell("why", "Because.", "markdown", solution=True, points=4),
    ]


@pytest.fixture
def course(tmp_path):
    (tmp_path / "nbgrader_config.py").touch()
    write_master(tmp_path, "twos", own_master())
    write_master(tmp_path, "threes", own_master(3))
    write_master(tmp_path, "bare", master_cells())
    for name in ("fourth.txt", "licence.txt"):
        (tmp_path / "source/twos" / name).write_text(name)
    return Course.open(tmp_path)


def make(course, *picks, name="hw"):
    """The composed master, in which every test has passed twice."""
    compose(course, name, Catalogue(course).pick(list(picks)))
    path = course.source(name) / f"{name}.ipynb"
    nbformat.validate(nbformat.read(path, 4))
    cells = cells_in(read_master(path))
    for one, outcome in execute([*cells, *(one for one in cells if one.is_test)]):
        assert outcome.passed, (one.id, outcome.message)
    return "\n".join(one.source for one in cells)


def write_lectures(course, **titles):
    (course.root / "lectures").mkdir()
    for name, title in titles.items():
        cells = [cell("setup", "# Run this."), new_markdown_cell(f"# {title}\n\n## Today")]
        nbformat.write(new_notebook(cells=cells), course.root / "lectures" / f"{name}.ipynb")


def opening_of(course, *arguments):
    with chdir(course.root):
        result = CliRunner().invoke(_app, ["compose", "hw", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return nbformat.read(course.source("hw") / "hw.ipynb", 4).cells[0].source


def test_the_opening_links_by_title_to_the_lectures_that_are_named(course):
    write_lectures(course, **{"monday": "Margins", "last day": "Kernels", "00_start": "Start"})
    assert (
        "**You need** [Margins](../../lectures/monday.ipynb) and "
        "[Kernels](../../lectures/last%20day.ipynb). "
    ) in opening_of(course, "ridge:larger", "--after", "monday, lectures/last day.ipynb")


def test_a_lecture_that_is_not_there_is_refused(course):
    write_lectures(course, monday="Margins")
    with pytest.raises(CourseError, match="no lecture called 'munday'. There are: monday."):
        opening_of(course, "twos", "--after", "munday")
    assert not course.source("hw").exists()


@pytest.mark.parametrize("name", ["00_start", "monday"])
def test_the_opening_gives_numbers_only_where_lectures_have_them(course, name):
    write_lectures(course, **{name: "Start"})
    text = opening_of(course, "ridge:larger")
    assert ("lecture 0" in text) == ("You need" in text) == (name == "00_start")


@pytest.mark.parametrize(("picks", "is_said"), [("twos:2.2", False), ("ridge:larger", True)])
def test_the_opening_says_if_all_can_be_done_on_paper(course, picks, is_said):
    assert ("on paper" in opening_of(course, picks)) == is_said  # 2.2 brings 1.2, which is code


def test_questions_lists_a_composed_master_only_if_asked_or_if_an_origin_has_gone(
    course, monkeypatch
):
    monkeypatch.setattr(installed, "masters", lambda: course.root)
    monkeypatch.chdir(course.root)
    make(course, "threes:1.2")

    def cubes(*arguments):
        return CliRunner().invoke(_app, ["questions", *arguments]).output.count("Cube")

    assert (cubes(), cubes("hw")) == (2, 1)  # of twos and threes
    shutil.rmtree(course.source("threes"))
    assert cubes() == 2  # of twos and hw


def test_a_question_comes_alone_with_the_import_that_it_needs(course):
    text = make(course, "twos:1.2")
    assert "#### 1.1 Cube (2 points)" in text and "Be exact." in text
    assert "Total: 2 points" in text and "There are 2 points, all from the checks." in text
    assert "Square" not in text and "Large" not in text
    assert sorted(path.name for path in course.source("hw").iterdir()) == [
        "hw.ipynb",
        "licence.txt",
    ]


def test_what_the_code_or_the_text_uses_comes_too(course):
    text = make(course, "twos:2.2")
    assert "1.1 Cube" in text and "2.1 Why" in text and "Explain question 1.1." in text
    assert "Square" in make(course, "twos:2.1", name="other")
    assert (course.source("other") / "fourth.txt").exists()


def test_a_look_ahead_brings_nothing_and_points_to_no_wrong_number(course):
    text = make(course, "twos:1.1", "threes:1.2")
    assert "Give `x`, for part (left out)." in text and "Large" not in text


def test_two_masters_with_the_same_names_are_kept_apart(course):
    text = make(course, "twos", "threes")
    assert "Give `x_threes`, for part 4." in text and "BASE_threes = 3" in text
    assert "#### 4.2 Why (4 points)\n\nExplain question 3.2." in text


def test_a_master_without_headings_is_cut_at_its_answers(course):
    text = make(course, "bare:2-3")
    assert "### Question 1 (4 points)\nWrite `mean(values)`." in text
    assert "def square" not in text and "never negative" in text


def test_a_master_from_another_editor_gives_the_same_text(course):
    clean, path = make(course, "twos"), course.source("twos") / "twos.ipynb"
    saved = json.loads(path.read_bytes()) | {"nbformat_minor": 0}
    for one in saved["cells"]:
        del one["id"]
        one |= {"outputs": [], "source": "".join(one["source"]).replace("\n", "\r\n")}
    path.write_text(json.dumps(saved), encoding="utf-8-sig")
    shutil.rmtree(course.source("hw"))
    assert make(course, "twos") == clean


def test_a_composed_master_is_stock_again(course):
    make(course, "twos:1", "threes:2.1")
    assert "1.1 Square" in make(course, "hw:3.1", name="again")


@pytest.mark.parametrize(
    "typed",
    [["twos:1.1,1.2"], ["Twos:1"], ["twos:", "1.1,", "1.2"], ["twos：1.1–1.2"], ["twos:cube,x"]],
)
def test_picks_as_people_type_them(course, typed):
    ((master, picks),) = Catalogue(course).pick(typed).items()
    assert (master.name, {one.id for one in picks}) == ("twos", {"x", "cube"})


@pytest.mark.parametrize(
    ("name", "pick", "says"),
    [
        ("hw", "twoes:1", "no master called 'twoes'"),
        ("hw", "twos:1.7", "no part or question '1.7'"),
        ("hw", "twos:1-9", "no part or question '9'"),
        ("hw", "twos:2.2-1.1", "runs backwards"),
        ("hw", "twos:", "names no question"),
        ("twos:1", "twos:2", "Begin with the new name"),
        ("../hw", "twos", "cannot name an assignment"),
        ("Threes", "twos", "is there already"),
    ],
)
def test_a_bad_request_writes_nothing(course, name, pick, says):
    with pytest.raises(CourseError, match=says):
        compose(course, name, Catalogue(course).pick([pick]))
    assert course.assignments() == ["bare", "threes", "twos"]


def test_the_same_line_twice_is_harmless_and_an_edit_is_never_replaced(course):
    checkpoint = course.source("hw") / ".ipynb_checkpoints"
    checkpoint.mkdir(parents=True)
    assert make(course, "twos:1") == make(course, "twos:1")
    assert checkpoint.exists()
    path = course.source("hw") / "hw.ipynb"
    path.write_text(edited := path.read_text().replace("Be exact", "Be careful"))
    with pytest.raises(CourseError, match="is there already"):
        make(course, "twos:1")
    assert path.read_text() == edited


def test_a_file_with_other_answers_does_not_slip_out(course):
    cells = own_master()
    cells[3].source = cells[3].source.replace(
        "BASE**2", "sum(BASE for repeat in range(BASE)) + 0 * BASE"
    )
    cells[8].source += "  # see notes.py"
    write_master(course.root, "twos", cells)
    (course.source("twos") / "notes.py").write_text(cells[3].source.splitlines()[1])
    with pytest.raises(CourseError, match="notes.py, which holds homework"):
        make(course, "twos:1.2")
    make(course, "twos:1.1")
    assert not (course.source("hw") / "notes.py").exists()


def test_the_commands_say_what_is_there_and_what_was_brought(course, monkeypatch):
    monkeypatch.chdir(course.root)
    listed = " ".join(CliRunner().invoke(_app, ["questions", "twos"]).output.split())
    assert "2.1 Fourth fourth 3 no 1.1 2.2 Why why 4 no 1.2" in listed
    said = " ".join(
        CliRunner().invoke(_app, ["compose", "hw", "twos:2", "threes:1.1"]).output.split()
    )
    assert "1.1 Square 1.1 1 brought for 2.1" in said
    assert "It brings the cell setup, fourth.txt" in said and "x is now x_threes" in said
    assert "looks ahead to 2, and now says (left out)" in said
    assert "Correct any that mean a question: 1.1." in said


def problem(name, data):
    posed = (
        f"from course_svm import checks\n@checks.problem({data})\ndef statement():\n    return ''"
    )
    check = f"@checks.run\ndef check({name}):\n    checks.equal({name}, checks.given('X'), 'It')"
    return [
        cell(f"data_{name}", posed, points=0),
        answer(name, f"{name} = checks.given('X')"),
        cell(f"test_{name}", check, points=1),
    ]


def test_two_problems_written_by_hand_each_keep_their_data():
    notebook = new_notebook(cells=[*problem("a", "X=1"), *problem("b", "\n    X=2,\n")])
    cells = cells_in(Expand().preprocess(notebook, {})[0])
    assert all(outcome.passed for _, outcome in execute([*cells, cells[2], *cells[:3], cells[5]]))


def test_two_problems_written_by_hand_may_not_share_an_answer():
    refuse_shared_answers([*problem("a", "X=1"), *problem("b", "X=2")])
    with pytest.raises(CourseError, match="sets `a`, which is also the answer to an earlier"):
        refuse_shared_answers([*problem("a", "X=1"), *problem("a", "X=2")])
