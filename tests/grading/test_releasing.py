"""What students get from a master, by every road that generates a release."""

import json
import sys

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from course_svm._errors import CourseError
from course_svm.checks._packed.seal import unpack
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._assignment.version import version_of
from course_svm.classroom._course import installed
from course_svm.classroom._course.folder import Course
from course_svm.classroom._lms.release import release
from course_svm.classroom.grading._checking.check import check
from tests.assignments.decoding import PACKED, earned_by_pasting
from tests.assignments.notebooks import Cell
from tests.checks.cells import Cells
from tests.checks.test_sealing import with_its_seal
from tests.grading.running import finish, nbgrader, start
from tests.grading.toy import (
    RIGHT,
    answered,
    find,
    master_cells,
    released,
    toy_course,
    write_master,
)

LATER = "Your answer is recorded, and will be judged after you hand it in.\n"
CHECK = (
    'from course_svm import checks\n\n@checks.run\ndef check_square(square):\n    """Right."""\n'
)
FUNCTION = """    cases = [(3,), (0.5,)]
    ### BEGIN HIDDEN TESTS
    cases += [(-7,)]
    ### END HIDDEN TESTS
    ### BEGIN HIDDEN TESTS (RECORDED)
    reference = lambda x: pow(x, 2)
    doubled = checks.Mistake("Doubled", "Multiply.", lambda x: 2 * x)
    ### END HIDDEN TESTS
    checks.function(square, reference, cases, mistakes=[doubled])"""


def region(code, kind=""):
    return f"    ### BEGIN HIDDEN TESTS{kind}\n    {code}\n    ### END HIDDEN TESTS\n"


def with_test(source):
    cells = master_cells()
    cells[4].source = source
    return cells


def outcome(source, answer="def square(x): return 2 * x"):
    cells = Cells()
    cells.run(answer)
    return cells.run(source)


def released_test(folder, source):
    return find(released(toy_course(folder, cells=with_test(source))), "test_square").source


def test_a_release_holds_values_and_names_the_same_mistake(tmp_path):
    source = released_test(tmp_path, CHECK + FUNCTION)
    ((_, record),) = PACKED.findall(source)
    assert "pow" not in source + unpack(record)
    assert outcome(source, RIGHT["square"]).passed
    assert outcome(source).message == outcome(CHECK + FUNCTION).message
    assert outcome(source).error.mistake.name == "Doubled"

    pasted = f"from course_svm import checks\n[_, square] = checks.recorded({record!r})"
    assert outcome(source, pasted).passed
    assert not outcome(CHECK + FUNCTION, pasted).passed


def test_the_search_for_answers_finds_a_reference_that_is_only_sealed(tmp_path):
    source = CHECK + region("checks.function(square, lambda x: x**2, [(3,)])", " (SEALED)")
    answer = Cell("square", RIGHT["square"], True, True, None)
    master, given = (
        [answer, Cell("test", text, True, False, 2)]
        for text in (source, released_test(tmp_path, source))
    )
    assert earned_by_pasting(master, given) == {"test": 2}


@pytest.mark.slow
def test_nbgrader_and_formgrader_generate_the_same_release(tmp_path):
    from nbgrader.apps.api import NbGraderAPI

    course = toy_course(tmp_path, cells=with_test(CHECK + FUNCTION))
    ours = released(course)
    assert nbgrader(tmp_path, "generate_assignment", "ps1", "--force").returncode == 0
    assert released(course) == ours
    (course.release("ps1") / "ps1.ipynb").unlink()
    assert NbGraderAPI(course.directory, config=course.config).generate_assignment("ps1")["success"]
    assert released(course) == ours


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "use", "says"),
    [
        ("nine = 9", "checks.equal(square(3), nine, 'It')", "students could copy it"),
        ("f = lambda x: square(x)", "checks.function(square, f, [(3,)])", "the student's answer"),
        ("checks.function(square, abs, [(1,)])", "pass", "the student's answer"),
        ("f = abs", "pass", "uses nothing"),
        ("f = lambda x: x", "checks.function(square, f, [(3,)])", "fails on the model answer"),
    ],
)
def test_what_cannot_be_recorded_is_refused(tmp_path, code, use, says):
    with pytest.raises(CourseError, match=says):
        released_test(tmp_path, CHECK + region(code, " (RECORDED)") + f"    {use}")


def test_a_stale_seal_is_made_anew(tmp_path):
    sealed = with_its_seal(CHECK + region("checks.equal(square(3), 6, 'It')", " (SEALED)"))
    source = released_test(tmp_path, sealed.replace("), 6,", "), 9,"))
    assert source.count("checks.sealed") == 1
    assert outcome(source, RIGHT["square"]).passed
    assert not outcome(source).passed


@pytest.mark.parametrize(
    "source",
    [
        CHECK + region("checks.equal(square(3), 9, 'It')"),
        CHECK.removesuffix('    """Right."""\n') + region("assert square(3) == 9"),
        CHECK + "    for x in (1, 3):\n" + region("    assert square(x) == x * x"),
        CHECK + "    nine = checks.number(square(3), 'It')\n" + region("assert nine == 9"),
        "### BEGIN HIDDEN TESTS\nassert square(3) == 9\n### END HIDDEN TESTS",
    ],
)
def test_a_wholly_hidden_check_runs_and_does_not_say_passed(tmp_path, source):
    assert outcome(released_test(tmp_path, source)).stdout == LATER


def test_the_verdict_on_a_choice_can_be_withheld(tmp_path):
    source = CHECK + region("checks.choice(square, right='A', wrong={'B': 'No.'})", " (SEALED)")
    assert not outcome(released_test(tmp_path, source), "square = 'B'").passed
    with (tmp_path / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.Release.instant_choices = False\n")
    generate(course := Course.open(tmp_path), "ps1")
    withheld = find(released(course), "test_square").source
    assert "sealed" not in withheld
    assert outcome(withheld, "square = 'B'").stdout == LATER


@pytest.mark.slow
def test_check_says_that_a_hidden_condition_is_judged_later(tmp_path):
    course = toy_course(tmp_path, cells=with_test(CHECK + region("assert square(3) == 9")))
    nbformat.write(answered(course, square="square = abs"), tmp_path / "mine.ipynb")
    code, said = finish(start(tmp_path, "check", "mine.ipynb"))
    assert code == 0
    assert "2 passed, 1 marked by hand, 1 judged after you hand in" in said


@pytest.mark.slow
def test_check_prints_the_formulas_of_a_title_as_text(tmp_path):
    cells = master_cells()
    cells[2].source = r"## Find $w$ and $\alpha_i$"
    cells[6].source = r"## Is $\frac{w}{2}$ worth $5 or $6?"
    nbformat.write(answered(toy_course(tmp_path, cells=cells)), tmp_path / "mine.ipynb")
    _, said = finish(start(tmp_path, "check", "mine.ipynb", env={"PYTHONUTF8": "1"}))
    assert "Find w and α_i" in said and cells[6].source.removeprefix("## ") in said


def test_a_student_version_that_no_answer_can_pass_is_not_released(tmp_path):
    course = toy_course(tmp_path)
    before = released(course)
    write_master(tmp_path, "ps1", with_test(CHECK + region("n = 9") + "    assert square(3) == n"))
    with pytest.raises(CourseError, match="(?s)student version of ps1 fails.*test_square"):
        release(course, "ps1")
    assert released(course) == before


@pytest.mark.parametrize(
    "source", ["assert square(3) ==", "return square(3)", "n = (\n" + region("9)")]
)
def test_a_student_version_that_does_not_compile_is_not_generated(tmp_path, source):
    with pytest.raises(CourseError, match="test_square.* would not run"):
        released_test(tmp_path, source)


def test_magics_and_cells_that_are_meant_to_be_broken_are_generated(tmp_path):
    cells = with_test("%matplotlib inline\n!ls\nawait square(3)")
    cells[1].source, cells[1].metadata.tags = "print 'old'\nprint 2", ["raises-exception"]
    cells[8:8] = [nbformat.v4.new_code_cell("pip list")]
    cells[3].source = "squares = [\n### BEGIN SOLUTION\n1]\n### END SOLUTION"
    assert find(released(toy_course(tmp_path, cells=cells)), "setup").source == cells[1].source


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange there.")
@pytest.mark.slow
def test_formgraders_release_button_refuses_a_stale_seal(tmp_path):
    from nbgrader.apps.api import NbGraderAPI

    sealed = CHECK + region("checks.equal(square(3), 6, 'It')", " (SEALED)")
    settings = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}"
    course = toy_course(tmp_path, settings, with_test(sealed))
    write_master(tmp_path, "ps1", with_test(sealed.replace("), 6,", "), 9,")))
    formgrader = NbGraderAPI(course.directory, config=course.config)
    refused = formgrader.release_assignment("ps1")
    assert not refused["success"] and "test_square" in refused["error"]
    assert not (tmp_path / "exchange/svm/outbound/ps1").exists()
    assert formgrader.generate_assignment("ps1")["success"]
    assert formgrader.release_assignment("ps1")["success"]
    assert (tmp_path / "exchange/svm/outbound/ps1/ps1.ipynb").exists()


def test_pictures_of_the_model_answer_stay_behind(tmp_path):
    cells, picture = master_cells(), {"image/png": "AAAA"}
    cells[-1].source = (
        "![](attachment:the%20task.png) ![](task.png)\n=== BEGIN SOLUTION ===\n"
        "![](attachment:proof.png) ![](proof.png)\n=== END SOLUTION ==="
    )
    cells[-1].attachments = {"proof.png": picture, "the task.png": picture}
    (tmp_path / "source/ps1").mkdir(parents=True)
    for name in ("task.png", "proof.png"):
        (tmp_path / "source/ps1" / name).write_bytes(b"")
    course = toy_course(tmp_path, cells=cells)
    assert list(find(released(course), "why").attachments) == ["the task.png"]
    assert {path.name for path in course.release("ps1").iterdir()} == {"ps1.ipynb", "task.png"}


def test_stated_points_follow_the_metadata(tmp_path):
    cells = master_cells()
    cells[0].source = (
        "# Set\nThere are 100 points: 80 from the checks, and 20 by hand. "
        "There are 40 points in the plane.\n## Data (5 points)\n## Code (1 point)"
    )
    cells[2].source = "### 1 Square (4 points)\n#### Hint"
    cells[4].source = "# Check 1 (4 points): run it.\n" + cells[4].source
    cells[6].source = "### 2 Mean (1 point, checked)"
    cells[9].source = "## Why (30 points)"
    sources = [one.source for one in released(toy_course(tmp_path, cells=cells)).cells]
    assert sources[0].startswith(
        "# Set\nThere are 10 points: 7 from the checks, and 3 by hand. "
        "There are 40 points in the plane.\n## Data (5 points)\n## Code (7 points)"
    )
    assert sources[2] == "### 1 Square (3 points)\n#### Hint"
    assert sources[4].startswith("# Check 1 (2 points): run it.")
    assert [sources[6], sources[9]] == ["### 2 Mean (4 points, checked)", "## Why (3 points)"]


def test_the_version_follows_what_students_get(tmp_path):
    def version(name, place=0, old="", new=""):
        cells = master_cells()
        cells[place].source = cells[place].source.replace(old, new)
        notebook = released(toy_course(tmp_path / name, cells=cells))
        in_metadata = version_of(nbformat.v4.new_notebook(metadata=notebook.metadata))
        notebook.metadata = {}
        assert version_of(notebook) == in_metadata
        return in_metadata

    first = version("first")
    assert version("hidden", 5, "-7", "7") == version("answer", 3, "x * x", "x**2") == first
    assert version("visible", 8, "1e-9", "1e-6") != first


def test_an_assignment_that_is_not_installed_survives_copied_cells(tmp_path, monkeypatch):
    course = toy_course(tmp_path / "course")
    mine = answered(course)
    mine.cells[4:4] = [find(released(course), name) for name in ("square", "test_square")]
    (tmp_path / "ps1.ipynb").write_text(json.dumps(mine), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert [line.score for line in check(tmp_path / "ps1.ipynb").lines] == [2, 1, 4, None]


@pytest.mark.slow
@pytest.mark.parametrize("has_version", [True, False])
def test_check_judges_an_edited_assignment_by_its_own_tests(tmp_path, monkeypatch, has_version):
    course = create_course(tmp_path / "course", ["decision_tree"])
    path = course.source("decision_tree") / "decision_tree.ipynb"
    master = nbformat.read(path, 4)
    master.cells = [one for one in master.cells if "order" not in one.id]
    find(master, "test_parity").source = find(master, "test_parity").source.replace(
        "right = 2**d", "right = 3**d"
    )
    find(master, "parity").source = find(master, "parity").source.replace("2**d", "3**d")
    nbformat.write(master, path)
    generate(course, "decision_tree")
    mine = released(course, "decision_tree")
    for one in mine.cells:
        one.source = find(master, one.id).source if one.metadata.nbgrader.solution else one.source
    if not has_version:
        del mine.metadata["course_svm"]
        mine.cells[0] = new_markdown_cell("# A tree")
    nbformat.write(mine, tmp_path / path.name)

    monkeypatch.chdir(tmp_path)
    report = check(tmp_path / path.name)
    assert {line.outcome.result for line in report.lines if line.part.is_test} == {"passed"}


@pytest.mark.slow
def test_check_repairs_an_installed_version_that_lost_its_metadata(tmp_path, monkeypatch):
    shipped = installed.notebooks() / "assignments/release/decision_tree/decision_tree.ipynb"
    mine = nbformat.read(shipped, 4)
    find(mine, "measure").source = "shrinking = 'C'"
    mine.metadata = {}
    for one in mine.cells:
        one.metadata = {}
    nbformat.write(mine, tmp_path / "mine.ipynb")
    monkeypatch.chdir(tmp_path)
    report = check(tmp_path / "mine.ipynb")
    assert [line.part.key[1] for line in report.lines if line.score] == ["test_measure"]
