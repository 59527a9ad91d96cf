"""A personal release of the manual's example, from `release` to the marker's page."""

import shutil
from itertools import count
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.checks._packed.problem_table import instance_for
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._assignment.personal import deal_in, ids_typed, kept_deal, shown
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom._gradebook.restore import restore
from course_svm.classroom._lms.release import release
from course_svm.classroom._nbgrader.model_answers import ShowModelAnswers
from course_svm.classroom._pages.feedback import feedback
from course_svm.classroom._pages.review.page import review
from course_svm.classroom.grading._checking.check import check
from course_svm.classroom.grading._grade import grade
from tests.checks.test_problem import CHECK, PROBLEM, SOLUTION
from tests.grading.toy import cell, find, released, submit, toy_course, write_master

WHY = "=== BEGIN SOLUTION ===\nThe roots are ${{roots}}$.\n=== END SOLUTION ==="


def master(problem=PROBLEM, solution=SOLUTION, title="# Roots"):
    return [
        new_markdown_cell(title, id="title"),
        cell("data", problem, points=0),
        cell("roots", solution, solution=True),
        cell("test_roots", CHECK, points=4),
        cell("why", WHY, "markdown", solution=True, points=1),
    ]


def roots_of(course, student_id):
    deal = kept_deal(course, "ps1")
    data = instance_for(student_id, deal.draw, deal.table)
    return next(
        [low, data["total"] - low]
        for low in range(1, 51)
        if low * (data["total"] - low) == data["product"]
    )


def work(course, typed, solved=None):
    notebook = released(course)
    find(notebook, "student_id").source = f"student_id = {typed!r}"
    find(notebook, "roots").source = f"roots = {roots_of(course, solved or typed)}"
    return notebook


@pytest.fixture(scope="module")
def personal_course(tmp_path_factory):
    course = toy_course(tmp_path_factory.mktemp("personal"), cells=master())
    with patch("course_svm.classroom._assignment.personal.secrets") as secrets:
        secrets.token_hex.return_value = "seeded"  # or two ids might share a problem by chance
        release(course, "ps1", personal=True)
    return course


@pytest.fixture
def course(personal_course, tmp_path):
    return Course.open(shutil.copytree(personal_course.root, tmp_path / "course"))


@pytest.fixture(scope="module")
def graded(personal_course, tmp_path_factory):
    course = Course.open(shutil.copytree(personal_course.root, tmp_path_factory.mktemp("x") / "c"))
    with course.gradebook() as gradebook:
        gradebook.add_student("mail", email="m.lee@example.org")
        gradebook.add_student("absent")
    other = next(name for name in "abc" if roots_of(course, name) != roots_of(course, "wrong"))
    notebooks = {
        "ada": work(course, " ADA "),
        "mail": work(course, "M.Lee"),
        "typo": work(course, "tpyo"),
        "wrong": work(course, "wrong", solved=other),
        "copy": work(course, "Absent"),
        "none": work(course, "", solved="none"),
        **{name: work(course, name) for name in ("edited", "twice", "old", "bare")},
    }
    seen = new_output("display_data", {"text/plain": ""}, metadata={"student_id": "eddited"})
    find(notebooks["edited"], "data").outputs = [seen]
    notebooks["twice"].cells.append(new_code_cell("student_id = 'thrice'"))
    problem = find(notebooks["old"], "data")
    problem.source = problem.source.replace(kept_deal(course, "ps1").draw, "lastterm")
    for one in notebooks["bare"].cells:
        one.metadata = {}
    for student, notebook in notebooks.items():
        submit(course, student, notebook)
    return course, {status.student: status for status in grade(course, "ps1", jobs=1)}


def test_the_release_asks_for_an_id_and_holds_only_data(personal_course):
    notebook = released(personal_course)
    assert notebook.cells[0].source.endswith('student_id = ""')
    assert "def instances" not in find(notebook, "data").source
    assert deal_in(notebook.cells).draw == kept_deal(personal_course, "ps1").draw
    assert [path.name for path in (personal_course.root / "upload").iterdir()] == ["ps1.ipynb"]


def test_work_is_graded_on_the_problem_that_it_showed(graded):
    _, statuses = graded
    scores = {
        name: statuses[name].score_so_far for name in ("ada", "mail", "typo", "bare", "wrong")
    }
    assert scores == {"ada": 4, "mail": 4, "typo": 4, "bare": 4, "wrong": 0}
    notes = {name: [note.kind for note in statuses[name].notes] for name in ("ada", "mail", "typo")}
    assert notes == {"ada": [], "mail": [], "typo": [Kind.MISTYPED_ID]}


def test_an_id_in_doubt_needs_attention(graded):
    assert {name: one.hold.kind for name, one in graded[1].items() if one.hold} == {
        "copy": Kind.CLASSMATES_ID,
        "none": Kind.NO_ID,
        "edited": Kind.TWO_IDS,
        "twice": Kind.TWO_IDS,
        "old": Kind.OTHER_DRAW,
    }


def landing_on(course, student):
    deal = kept_deal(course, "ps1")
    wanted = instance_for(student, deal.draw, deal.table)
    return next(n for n in count() if instance_for(n, deal.draw, deal.table) == wanted)


def test_a_made_up_id_with_a_classmates_problem_is_held_and_reviewed(course):
    submit(course, "ada", work(course, "ada"))
    submit(course, "bo", work(course, landing_on(course, "ada")))
    submit(course, "cy", work(course, "12345"))
    assert [one.score_so_far for one in grade(course, "ps1")] == [4, None, 4]

    submit(course, "dee", work(course, 12345))  # later, so Cy has a score already
    holds = {one.student: one.hold and one.hold.kind for one in grade(course, "ps1")}
    assert holds == {"ada": None, **dict.fromkeys(["bo", "cy", "dee"], Kind.SHARED_PROBLEM)}
    listed = [one for one in review(course, "ps1", None).findings if one.notes]
    assert {one.students for one in listed} == {("bo",), ("cy",), ("dee",)}


def test_an_instructor_can_accept_a_classmate_s_id(graded, tmp_path):
    folder = shutil.copytree(graded[0].root, tmp_path / "course")
    with (folder / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.Grading.any_id = ['copy']\n")
    statuses = {one.student: one for one in grade(Course.open(folder), "ps1", jobs=1)}
    assert statuses["copy"].score_so_far == 4


def test_marker_and_student_see_that_student_s_numbers(graded):
    course, _ = graded
    low, high = roots_of(course, "tpyo")
    assert shown(course, "ps1", "typo").fill("why", "{{roots}}") == f"({low}, {high})"
    assert shown(course, "ps1", None).fill("why", "{{roots}}") == "(2, 3)"

    notebook = nbformat.read(course.autograded("ps1", "typo") / "ps1.ipynb", 4)
    page = {"submission_id": "1", "assignment_id": "ps1", "notebook_id": "ps1"}
    notebook, _ = ShowModelAnswers(config=course.config).preprocess(notebook, page)
    assert f"The roots are $({low}, {high})$." in notebook.cells[-1].source

    feedback(course, "ps1")
    html = (course.feedback("ps1", "typo") / "ps1.html").read_text(encoding="utf-8")
    assert f"x^2 - {low + high} x + {low * high}" in html
    assert "<summary>ps1" not in html  # the cell that asks for an id is no question


def test_a_corrected_release_keeps_everyone_s_problem(course):
    before = deal_in(released(course).cells)
    write_master(course.root, "ps1", master(PROBLEM.replace("Find", "Give"), title="# Mended"))
    restore(course, empty=True)
    generate(course, "ps1")  # as `grade` does, which has no flag
    assert "Mended" in released(course).cells[1].source
    assert deal_in(released(course).cells) == before


@pytest.mark.parametrize("lost", [["personal"], ["personal", "release"], ["personal", "gradebook"]])
@pytest.mark.parametrize("road", ["--personal", "no flag", "Generate"])
def test_a_lost_draw_is_restored(course, lost, road):
    before = deal_in(released(course).cells)
    if road == "Generate" and "gradebook" in lost:  # nbgrader deletes the release first
        lost = ["gradebook"]
    for part in lost:
        restore(course, empty=True) if part == "gradebook" else shutil.rmtree(course.root / part)
    if road == "Generate":
        formgrader = NbGraderAPI(course.directory, config=course.config)
        assert formgrader.generate_assignment("ps1")["success"]
    else:
        generate(course, "ps1", personal=road == "--personal")
    assert deal_in(released(course).cells) == before
    assert before.draw in (course.root / "personal/ps1.json").read_text("utf-8")


def test_problems_are_drawn_anew_only_when_asked_and_before_work_comes(course):
    first = kept_deal(course, "ps1")
    generate(course, "ps1", personal=True, redraw=True)
    assert deal_in(released(course).cells).draw == kept_deal(course, "ps1").draw != first.draw
    generate(course, "ps1", redraw=True)
    generate(course, "ps1")
    assert deal_in(released(course).cells) is None is kept_deal(course, "ps1")
    submit(course, "ada", released(course))
    with pytest.raises(CourseError, match="has been handed in"):
        generate(course, "ps1", personal=True, redraw=True)


@pytest.mark.parametrize("change", [("range(1, 51)", "range(2, 51)"), ("product=6", "p=6")])
def test_released_problems_cannot_change(course, change):
    problem = PROBLEM.replace(*change)
    if "p=6" in problem:
        problem = problem.partition("def statement")[0] + "def statement():\n    return ''"
    write_master(course.root, "ps1", master(problem))
    with pytest.raises(CourseError, match="never saw"):
        generate(course, "ps1")


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (None, "has a locked cell"),
        (master(PROBLEM.replace("def instances", "def others")), "defines a function called"),
        (master(PROBLEM.replace('"total": low', '"sum": low')), "An instance has `sum`"),
        (master(PROBLEM.replace("low * high", "1 / 0")), "ZeroDivisionError"),
    ],
)
def test_a_master_that_cannot_be_personal_is_told_why(tmp_path, cells, why):
    course = toy_course(tmp_path, cells=cells)
    with pytest.raises(CourseError, match=why):
        generate(course, "ps1", personal=True)
    assert kept_deal(course, "ps1") is None


def test_a_model_answer_that_fits_only_the_classic_problem_is_not_released(tmp_path):
    fixed = "### BEGIN SOLUTION\nroots = [2, 3]\n### END SOLUTION"
    course = toy_course(tmp_path, cells=master(solution=fixed))
    with pytest.raises(CourseError, match="wrong sum"):
        release(course, "ps1", personal=True)
    assert kept_deal(course, "ps1") is None
    assert deal_in(released(course).cells) is None


def test_a_student_checks_without_the_course(personal_course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nbformat.write(work(personal_course, "ada"), "ps1.ipynb")
    report = check(tmp_path / "ps1.ipynb")
    assert ([line.score for line in report.lines], report.doubt) == ([4, None], None)
    nbformat.write(released(personal_course), "ps1.ipynb")
    assert check(tmp_path / "ps1.ipynb").doubt.note.kind is Kind.NO_ID


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # from inside nbgrader
def test_plain_nbgrader_scores_it_rightly(course):
    submit(course, "ada", work(course, "Ada"))
    classic = work(course, "bo")
    find(classic, "roots").source = "total, product, roots = 5, 6, [2, 3]"
    submit(course, "bo", classic)
    directory = CourseDirectory(root=str(course.root), assignment_id="ps1")
    Autograde(coursedir=directory, config=Config({"Execute": {"timeout": 300}})).start()
    with course.gradebook() as gradebook:
        assert [gradebook.find_submission("ps1", name).score for name in ("ada", "bo")] == [4, 0]


@pytest.mark.parametrize(
    ("source", "ids"),
    [
        ("student_id = 2026017  # mine", ["2026017"]),
        ("  student_id: str = 'A' 'da'", ["ada"]),
        ("%matplotlib inline\nstudent_id = 'ada'", ["ada"]),
        ("student_id = name.lower()", [""]),
        ("student_id = 007", []),
    ],
)
def test_an_id_is_read_without_running_it(source, ids):
    assert ids_typed([new_code_cell(source)]) == ids
