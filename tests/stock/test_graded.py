"""A composed homework with two personal problems, from its release to its feedback."""

import shutil
from unittest.mock import patch

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.personal import deal_in, kept_deal, shown
from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom._lms.release import release
from course_svm.classroom._pages.feedback import feedback
from course_svm.classroom._stock.catalogue import Catalogue
from course_svm.classroom._stock.compose import compose
from course_svm.classroom.grading._checking.check import check
from course_svm.classroom.grading._grade import grade
from tests.grading.toy import cell, find, released, submit, toy_course, write_master

pytestmark = pytest.mark.slow

PROBLEM = """\
from course_svm import checks

### BEGIN HIDDEN TESTS
def instances():
    yield from ({{"X": k}} for k in range({low}, {low} + 500))

def answers(X):
    return {{"w": 2 * X}}
### END HIDDEN TESTS

@checks.problem(X=1)
def statement(X):
    return f"Double {{X}} in question {{{{#w}}}}."

X = checks.given("X")
{rule}"""
HELPERS = """\
from course_svm import checks

### BEGIN HIDDEN TESTS
Halved = checks.misconception("halved", "Halved")

def examine(w, X):
    checks.equal(w, 2 * X, "`w`", mistakes=[Halved("Doubling makes it larger.", X / 2)])
### END HIDDEN TESTS"""
CHECK = """\
@checks.run
def check_w(w):
    checks.number(w, "`w`")
    ### BEGIN HIDDEN TESTS
    examine(w, checks.given("X"))
    ### END HIDDEN TESTS"""


def master(low, rule, points):
    return [
        new_markdown_cell("# Doubling"),
        cell("data", PROBLEM.format(low=low, rule=rule), points=0),
        new_code_cell(HELPERS, metadata={"tags": ["helpers"]}),
        new_markdown_cell("## Double\n<!-- @question -->\n\nGive `w`."),
        cell("w", "### BEGIN SOLUTION\nw = 2 * X\n### END SOLUTION", solution=True),
        cell("test_w", CHECK, points=points),
        new_markdown_cell("## Why\n<!-- @question -->"),
        cell("why", "It is {{w}}, as in {{#w}}.", "markdown", solution=True, points=10),
    ]


def work(course, student, first="w = X + X", second="w_second = X_second + X_second"):
    notebook = released(course, "hw")
    answers = {"student_id": f"student_id = {student!r}", "w": first, "w_second": second}
    for name, source in answers.items():
        find(notebook, name).source = source
    return notebook


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = toy_course(tmp_path_factory.mktemp("composed"))
    write_master(course.root, "first", master(1000, 'checks.unaided("statistics")', 1))
    write_master(course.root, "second", master(5000, "", 2))
    compose(course, "hw", Catalogue(course).pick(["first", "second"]))
    with patch("course_svm.classroom._assignment.personal.secrets") as secrets:
        secrets.token_hex.return_value = "seeded"
        assert not release(course, "hw", personal=True).watched
    aided = "from statistics import mean\n{0} = mean([2 * {1}])"
    notebooks = {
        "right": work(course, "right"),
        "halved": work(course, "halved", second="w_second = X_second / 2"),
        "aided": work(
            course, "aided", aided.format("w", "X"), aided.format("w_second", "X_second")
        ),
        "changed": work(course, "changed"),
    }
    for name, student in [("data", "changed"), ("data_second", "before")]:
        seen = new_output("display_data", {"text/plain": ""}, metadata={"student_id": student})
        find(notebooks["changed"], name).outputs = [seen]
    for student, notebook in notebooks.items():
        submit(course, student, notebook, "hw.ipynb", assignment="hw")
    return course


@pytest.fixture(scope="module")
def graded(course):
    return {status.student: status for status in grade(course, "hw", jobs=1)}


def test_each_problem_has_its_own_data_and_its_own_rule(graded):
    scores = {name: graded[name].score_so_far for name in ("right", "halved", "aided")}
    assert scores == {"right": 3, "halved": 1, "aided": 2}
    assert graded["changed"].hold.kind is Kind.TWO_IDS


def test_the_marker_and_the_student_see_each_problems_numbers(course, graded):
    problems = shown(course, "hw", "halved")
    first, second = (one.data["X"] for one in problems.problems)
    assert first < 5000 <= second
    assert problems.fill("why", "{{w}}") == str(2 * first)
    assert problems.fill("why_second", "{{w}}") == str(2 * second)
    feedback(course, "hw")
    page = next(course.feedback("hw", "halved").glob("*.html")).read_text(encoding="utf-8")
    assert f"Double {second} in question 3." in page
    assert "Halved" in page and "Doubling makes it larger." in page


def test_check_with_the_hidden_tests_has_the_helpers(course, monkeypatch):
    monkeypatch.chdir(course.root)
    path = course.submitted("hw", "halved") / "hw.ipynb"
    passed, failed = (one.outcome for one in check(path, hidden=True).lines if one.part.is_test)
    assert (passed.result, failed.mistake.id) == ("passed", "halved")


def test_plain_nbgrader_gives_the_same_scores(course, tmp_path):
    root = shutil.copytree(
        course.root, tmp_path / "course", ignore=shutil.ignore_patterns("autograded")
    )
    for student, score in [("right", 3), ("halved", 1)]:
        directory = CourseDirectory(root=str(root), assignment_id="hw", student_id=student)
        Autograde(coursedir=directory, config=Config({"Execute": {"timeout": 300}})).start()
        with Gradebook(directory.db_url) as gradebook:
            assert gradebook.find_submission("hw", student).score == score


def test_the_problems_stay_and_a_change_to_either_is_refused(course, tmp_path):
    course = type(course).open(shutil.copytree(course.root, tmp_path / "course"))
    deal = deal_in(released(course, "hw").cells)
    (course.root / "personal/hw.json").unlink()
    assert kept_deal(course, "hw") == deal and len(deal.table.split()) == 2
    path = course.source("hw") / "hw.ipynb"
    path.write_text(path.read_text().replace("5000 + 500", "5000 + 400"))
    with pytest.raises(CourseError, match="were changed after its release"):
        release(course, "hw")


def test_an_instructor_can_try_the_master_itself(tmp_path, monkeypatch):
    course = toy_course(tmp_path, cells=master(1000, "", 1))
    path = course.source("ps1") / "ps1.ipynb"
    monkeypatch.chdir(course.root)
    assert [line.score for line in check(path, hidden=True).lines] == [1, None]
    submit(course, "trial", path.read_bytes())
    assert [status.score_so_far for status in grade(course, "ps1", jobs=1)] == [1]
