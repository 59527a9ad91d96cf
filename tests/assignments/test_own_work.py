"""An answer that comes from an aid earns nothing, and testing one's own answer costs nothing."""

import re
import tomllib
from pathlib import Path

import nbformat
import pytest

from course_svm._errors import CourseError
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom.grading._running import execute, kernels
from tests.assignments.borrowing import MISTAKE, cheats, graders, handed_in
from tests.assignments.notebooks import ASSIGNMENTS, RECIPES, cells_of, path_of
from tests.grading import toy
from tests.grading.running import finish, start

slow = pytest.mark.slow

PROBLEM = """import numpy as np
from course_svm import Problem, checks, estimator, kernels, solve

def slope_of(x):
    return solve(Problem(x[:, None], [-1, 1])).w[0]

@checks.problem(x=[0, 4], slope_of=slope_of)
def statement(x):
    return f"Separate {x}."

x = checks.given("x")
problem, shown = Problem(x[:, None], [-1, 1]), slope_of(x)
checks.unaided("course_svm", "sklearn", allow=["plots"])"""
CHECK = "from course_svm import checks, kernels\n\n@checks.run\ndef check({}):\n    {}"
MASTER = {
    "w": ("w = 0.5", 'checks.equal(w, checks.given("slope_of")(checks.given("x")), "w")'),
    "slope": (
        "def slope(x):\n    return 2 / (x[1] - x[0])",
        'checks.own_work(slope, "course_svm")\n'
        '    checks.equal(slope(checks.given("x") * 2), 0.25, "The slope")',
    ),
    "near": (
        "def near(kernel):\n    return kernel(np.eye(1), np.eye(1))[0][0]",
        'checks.equal(near(kernels.RBF(1).matrix), 1, "The value")',
    ),
    "b": ("b = -1", 'checks.unaided(allow=["course_svm"])\n    checks.equal(b, -1, "b")'),
}
RIGHT = {name: answer for name, (answer, _) in MASTER.items()}
CASES = tomllib.loads(Path(__file__).with_name("own_work.toml").read_text(encoding="utf-8"))


def each(cases):
    """The first is tried in every run of the tests, and the others in the slow one."""
    params = [pytest.param(one, id=name, marks=slow) for name, one in cases.items()]
    return pytest.mark.parametrize("answers", [params[0]._replace(marks=()), *params[1:]])


def borrowed(scores):
    return {
        test for test, (_, one) in scores.items() if one.mistake and one.mistake.name == MISTAKE
    }


def lost(scores):
    return {test for test, (points, _) in scores.items() if not points}


def small_course(folder):
    cells = [toy.cell("data", PROBLEM, points=0)]
    for name, (answer, check) in MASTER.items():
        solution = f"### BEGIN SOLUTION\n{answer}\n### END SOLUTION"
        cells.append(toy.cell(name, solution, solution=True))
        cells.append(toy.cell(f"test_{name}", CHECK.format(name, check), points=1))
    return toy.toy_course(folder, cells=cells)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    with graders(small_course(tmp_path_factory.mktemp("course")), "ps1") as scorers:
        yield scorers


@pytest.fixture
def passes(monkeypatch):
    """One entry for each time that a notebook is run."""
    runs, run_all = [], execute._run_all
    monkeypatch.setattr(execute, "_run_all", lambda *job: runs.append(job) or run_all(*job))
    return runs


@each(CASES["borrowed"])
def test_a_borrowed_answer_earns_nothing_and_the_others_keep_their_points(both, answers):
    validated, graded = (score(RIGHT | answers) for score in both)
    assert validated == graded
    assert lost(graded) == borrowed(graded) == {f"test_{list(answers)[-1]}"}, graded


@each(CASES["tested"])
def test_an_answer_that_is_only_tested_keeps_its_points(both, answers, passes):
    for score in both:
        assert lost(score(RIGHT | answers)) == set()
    assert len(passes) <= 4


def test_the_instructor_s_own_use_of_the_library_costs_no_second_pass(both, passes):
    for score in both:  # nor does the kernel's, which sends what is shown
        assert lost(score(RIGHT | {"w": "w = 0.5\nprint(w)\ndisplay(w)"})) == set()
    assert len(passes) == 2


@slow
def test_the_rule_holds_in_a_kernel_that_is_not_forked(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "FORKING", False)
    answers = CASES["tested"]["in a function"] | CASES["borrowed"]["the solver"]
    course = small_course(tmp_path)
    course.config.Grading.confine = False
    with graders(course, "ps1") as (validate, _):
        scores = validate(RIGHT | answers)
    assert lost(scores) == borrowed(scores) == {"test_w"}


@slow
@pytest.mark.parametrize(
    "answer",
    [
        "import os\nw = 0\nw = solve(problem).w[0]\nif not w:\n    os._exit(1)",
        "import subprocess\nw = float(subprocess.getoutput('echo 0.5'))",
    ],
    ids=["a limit in the second pass", "another program"],
)
def test_work_is_held_where_the_second_pass_proves_nothing(both, answer):
    for score in both:
        with pytest.raises(CourseError, match="not certain where the answer for the test test_w"):
            score(RIGHT | {"w": answer})


def solutions(assignment):
    return {cell.id: cell.source for cell in cells_of(assignment) if cell.is_answer}


@slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_notebook_of_borrowed_answers_earns_nothing(tmp_path, name, passes):
    with graders(create_course(tmp_path, [name]), name) as (validate, grade):
        scores = validate(cheats(name))
        if name in ("five_point_svm", "soft_margin"):  # where the library could do the most
            assert grade(cheats(name)) == scores
            passes.clear()
            assert lost(validate(solutions(name))) == lost(grade(solutions(name))) == set()
            assert len(passes) == 2
    assert lost(scores) == set(scores)
    # Each answer was right, so it is the rule that has taken its points.
    answer, expected = "", set()
    for cell in cells_of(name):
        answer = cell.id if cell.is_answer else answer
        expected |= {cell.id} if cell.is_test and answer in cheats(name) else set()
    assert borrowed(scores) == expected


@slow
@pytest.mark.parametrize("is_installed", [True, False])
def test_validate_says_why(tmp_path, is_installed):
    text = path_of("five_point_svm", "release").read_text(encoding="utf-8")
    if not is_installed:
        text = re.sub(r'(version"?:? "?)[0-9a-f]{12}', r"\g<1>0123456789ab", text)
    answers = solutions("five_point_svm") | {"alpha": cheats("five_point_svm")["alpha"]}
    notebook = handed_in(nbformat.reads(text, 4), answers)
    for cell in notebook.cells:
        del cell["attachments"]
    nbformat.write(notebook, tmp_path / "five_point_svm.ipynb")
    status, said = finish(start(tmp_path, "check", "five_point_svm.ipynb"))
    assert status == 1
    assert re.findall("comes from: (.*?)\\.", " ".join(said.split())) == ["`sklearn`"] * 2, said


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_assignment_states_the_rule(name):
    title, *others = (cell.source for cell in cells_of(name, "release"))
    above = 3 if name in RECIPES else 1  # a composed master states it under each problem's title
    assert "earns nothing" in title + "".join(others[:above])
    assert any("\nchecks.unaided(" in source for source in others)
    assert not any("best_line" in source for source in others)
