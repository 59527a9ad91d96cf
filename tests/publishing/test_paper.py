"""`course-svm paper`: what students read on a sheet, and what only its key says."""

import io
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell
from pypdfium2 import PdfDocument

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import grade_id, points
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom._pages.marking.desk import Desk
from course_svm.classroom._stock.catalogue import Catalogue
from course_svm.publishing.paper.sheet import sheet_of
from tests.assignments.composed import catalogue
from tests.assignments.notebooks import COURSE
from tests.browser import CHROMIUM, chromium_page
from tests.grading.toy import cell, submit, write_master
from tests.marking.handwriting import document
from tests.week.quiz import run, save

OURS = sorted(path.name for path in COURSE.glob("source/*"))
OF_PYTHON = r"(?i)python|numpy|jupyter|notebook|(next|this) cell|\bthe checks?\b|`|\{\{\w+\}\}"
PROBLEM = """\
from course_svm import checks

### BEGIN HIDDEN TESTS
def instances():
    yield from ({"X": k} for k in range(1000, 4000))

def answers(X):
    return {"twice": 2 * X}
### END HIDDEN TESTS

@checks.problem(X=21)
def statement(X):
    return f"Your number is {X}."

X = checks.given("X")"""
KEY = """=== BEGIN SOLUTION ===
SECRET: twice {{X}} is {{twice}}.

**Mark scheme**

- 3 points: You double it.
=== END SOLUTION ==="""


def exam(asked="Double {{X}}."):
    return [
        new_markdown_cell("# Doubling"),
        cell("data", PROBLEM, points=0),
        new_markdown_cell("## A program\n<!-- @question paper=no -->\n\nWrite `f`."),
        cell("f", "### BEGIN SOLUTION\nf = abs\n### END SOLUTION", solution=True),
        cell("test_f", "assert f(-1) == 1", points=5),
        new_markdown_cell(
            "## Twice\n<!-- @question paper=yes room=4 -->\n\n"
            f"<on-screen>Give `w`.</on-screen><on-paper>{asked}</on-paper>"
        ),
        new_code_cell("print('Next:', X + 1)", metadata={"tags": ["on-paper"]}),
        cell("w", "### BEGIN SOLUTION\nw = 2 * X\n### END SOLUTION", solution=True),
        new_markdown_cell(KEY, metadata={"tags": ["key"]}),
        cell("test_w", "assert w == 2 * X", points=3),
    ]


@pytest.fixture
def course(course):
    write_master(course.root, "exam", exam())
    names = 'id,name\nada,Ada <i>L</i>\nbo,"Bo 李 ""航"" x</style>"'
    run(course, "roster", save(course, "class.csv", names))
    return course


def copies(course, folder, name="exam"):
    page = BeautifulSoup((course.root / folder / f"{name}.html").read_bytes(), "html.parser")
    return [" ".join(one.text.split()) for one in page("article")]


def test_a_sheet_has_the_words_for_paper_and_only_its_key_has_the_answer(course):
    said = run(course, "paper", "exam")
    [sheet], [key] = copies(course, "paper"), copies(course, "keys")
    assert "1 A program" in said
    assert "1 A program" in key
    assert "Your number is 21. 2 Twice (3 points) Double 21. Next: 22" in sheet
    assert "Questions: 1. Points: 3." in sheet
    assert "SECRET: twice 21 is 42. 3You double it." in key
    assert "SECRET" not in (course.root / "paper/exam.html").read_text("utf-8")
    assert not re.search(OF_PYTHON, sheet)

    generate(course, "exam")
    notebook = (course.release("exam") / "exam.ipynb").read_text("utf-8")
    assert "Give `w`." in notebook
    assert not re.search("SECRET|Next:|Double|on-paper|on-screen", notebook)


def test_a_plain_nbgrader_master_gives_its_written_questions(course):
    run(course, "paper", "ps1")
    [sheet], [key] = copies(course, "paper", "ps1"), copies(course, "keys", "ps1")
    assert "Why is a square never negative?" in sheet
    assert "square(x)" not in sheet
    assert ("two negative numbers" in sheet, "two negative numbers" in key) == (False, True)


@pytest.mark.parametrize(
    ("cells", "options", "said"),
    [
        (exam()[:5], [], "No question of exam can be done on paper"),
        (exam("<on-screen>Double it."), [], "without its other end"),
        (exam(), ["-o", "keys/exam.html"], "is for the keys"),
    ],
)
def test_nothing_is_written_when_it_is_refused(course, cells, options, said):
    write_master(course.root, "exam", cells)
    with pytest.raises(CourseError, match=said):
        run(course, "paper", "exam", *options)
    assert not list(course.root.glob("*/exam.html"))


def test_a_key_that_lacks_its_tag_stops_the_release_and_the_sheet(course):
    cells = exam()
    cells[-2].metadata.tags = ["Key"]
    write_master(course.root, "exam", cells)
    for command in ("release", "paper"):
        with pytest.raises(CourseError, match=r"(?i)solution"):
            run(course, command, "exam")
    assert not list(course.root.glob("*/exam.html")) + list(course.root.glob("release/exam/*"))


def test_a_sheet_cannot_quote_an_answer(course):
    write_master(course.root, "exam", exam("Show that it is {{twice}}."))
    run(course, "paper", "exam")
    assert "42" not in copies(course, "paper")[0]


@pytest.mark.slow
def test_each_scan_is_marked_beside_the_key_of_that_students_sheet(course):
    run(course, "paper", "exam", "--personal")
    sheets = copies(course, "paper")
    run(course, "paper", "exam")
    assert copies(course, "paper") == sheets
    assert "Name Ada <i>L</i>Student id ada" in sheets[0]
    assert 'Bo 李 "航" x</style>' in sheets[1]
    numbers = [int(re.search(r"Your number is (\d+)", sheet)[1]) for sheet in sheets]
    for student in ("ada", "bo"):
        submit(course, student, document(1), "scan.pdf", assignment="exam")
    run(course, "grade", "exam")
    desk = Desk(course, "exam")
    for student, X, sheet, key in zip(
        ["ada", "bo"], numbers, sheets, copies(course, "keys"), strict=True
    ):
        work = desk.work("exam/test_w", student, desk.script(student))
        assert X >= 1000
        assert f"Double {X}. Next: {X + 1}" in sheet
        assert f"twice {X} is {2 * X}." in key
        assert f"twice {X} is {2 * X}." in work["model"][0]
        assert f"Double {X}." in "".join(work["asked"])
    with pytest.raises(CourseError, match="its numbers must stay"):
        run(course, "paper", "exam", "--personal", "--redraw")


@pytest.mark.slow
def test_scans_are_held_if_the_sheets_had_other_numbers(course):
    run(course, "paper", "exam")
    run(course, "release", "exam", "--personal")
    submit(course, "ada", document(1), "scan.pdf", assignment="exam")
    run(course, "grade", "exam")
    held = statuses(course, "exam")[0]
    assert held.state is State.NEEDS_ATTENTION
    assert "printed with other numbers" in held.reason


@pytest.mark.slow
def test_the_handout_takes_neither_the_exam_nor_its_key(course):
    run(course, "paper", "exam")
    submit(course, "ada", document(1), "scan.pdf", assignment="exam")
    run(course, "release", "ps1")
    run(course, "handout", "-o", "all.zip")
    handout = zipfile.ZipFile(course.root / "all.zip")
    [wheel] = [name for name in handout.namelist() if name.endswith(".whl")]
    names = handout.namelist() + zipfile.ZipFile(handout.open(wheel)).namelist()
    assert any("ps1" in name for name in names)
    assert not any("exam" in Path(name).parts or "exam." in name for name in names)

    save(course, "lectures/revision.html", (course.root / "keys/exam.html").read_bytes())
    with pytest.raises(CourseError, match=r"revision\.html"):
        run(course, "handout", "-o", "all.zip")


@pytest.mark.parametrize("name", OURS)
def test_each_of_our_questions_for_paper_has_a_key(name):
    sheet = sheet_of(catalogue().master(name), None, Course.open(COURSE).config)
    graded = [cell for cell in sheet.cells if points(cell)]
    assert sum(map(points, graded)) == sum(one.points for one in sheet.questions) > 0
    for scheme in (sheet.schemes[grade_id(one)] for one in graded):
        assert scheme.is_announced
        assert scheme.model


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ours")
    run(Course.open(COURSE), "init", folder)
    return Course.open(folder)


@pytest.mark.slow
@pytest.mark.parametrize("name", OURS)
def test_our_sheets_say_nothing_of_python_and_no_key_has_a_blank(ours, name):
    assert "speak of code" not in run(ours, "paper", name)
    assert re.findall(OF_PYTHON, copies(ours, "paper", name)[0]) == []
    assert re.findall(r"\{\{[#=]?\w+\}\}|on-screen|on-paper", copies(ours, "keys", name)[0]) == []


@pytest.mark.slow
@pytest.mark.skipif(CHROMIUM is None, reason="This test needs Chromium.")
def test_the_sample_exam_takes_90_minutes_and_prints_on_both_sizes(ours):
    guide = (COURSE.parent / "docs/instructors.md").read_text("utf-8")
    run(ours, "roster", save(ours, "class.csv", "id,name\nada,Ada\nbo,Bo"))
    for line in re.findall(r"(?m)^course-svm (\w+ exam .*)", guide):
        run(ours, *shlex.split(line))
    questions = Catalogue(ours).master("exam").questions
    assert sum(one.minutes for one in questions) == 90
    assert f"90 minutes and {sum(one.points for one in questions):g} points" in guide
    with chromium_page() as page:
        page.goto((ours.root / "paper/exam.html").as_uri())
        assert page.locator(".tex:not(.typeset)").count() == 0
        for size in ("A4", "Letter"):
            pdf = PdfDocument(io.BytesIO(page.pdf(format=size)))
            texts = [one.get_textpage().get_text_range() for one in pdf]
            feet = [re.search(r"\((\w+)\)\s+Page (\d+)", text).groups() for text in texts]
            count = len(texts) // 2
            assert feet == [(who, str(n + 1)) for who in ("ada", "bo") for n in range(count)]
            assert count <= 8
