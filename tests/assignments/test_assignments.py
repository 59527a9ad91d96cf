"""What must hold for every assignment in assignments/source/, whatever it is about."""

import ast
import re
import shutil
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from traitlets.config import Config

from course_svm.classroom._assignment.scopes import Code
from tests.assignments.decoding import assert_alike, earned_by_pasting, unpacked
from tests.assignments.notebooks import (
    ASSIGNMENTS,
    RECIPES,
    answered,
    attempts_at,
    cells_of,
    execute,
    failures,
    path_of,
)
from tests.assignments.release import generate

LONGEST_MESSAGE = 500  # characters
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)
# These take a second or two to grade, so the default run tries only every tenth attempt.
COSTLY = {"first_svm", "soft_margin", "kernel_svm", "splice_project"}
VERY_COSTLY = {"large_data"}  # several seconds for each attempt


def is_slow(assignment, position):
    """The attempts at a composed master have all been tried already, on its origins."""
    return assignment in {*RECIPES, *VERY_COSTLY} or (assignment in COSTLY and position % 10)


ATTEMPTS = [
    pytest.param(
        assignment,
        attempt,
        id=f"{assignment}: {attempt['name']}",
        marks=[pytest.mark.slow] if is_slow(assignment, position) else [],
    )
    for assignment in ASSIGNMENTS
    for position, attempt in enumerate(attempts_at(assignment))
]


def solutions(assignment):
    return {cell.id: cell.source for cell in cells_of(assignment) if cell.is_answer}


def mistakes_in(failed):
    named = [getattr(outcome.error, "mistake", None) for outcome in failed.values()]
    return [mistake.id for mistake in named if mistake]


def solution_regions(source):
    return re.findall(r"BEGIN SOLUTION[^\n]*\n(.*?)[^\n]*END SOLUTION", source, re.DOTALL)


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def course(request, tmp_path_factory):
    """An nbgrader course that holds one assignment, freshly generated."""
    return generate(request.param, tmp_path_factory.mktemp("course"))


@pytest.mark.slow
def test_the_release_is_not_stale(course):
    assignment, root = course.assignment_id, Path(course.root)
    advice = f"Run: python -m tests.assignments.release {assignment}"
    fresh, committed = path_of(assignment, "release", root), path_of(assignment, "release")
    assert_alike(unpacked(fresh), unpacked(committed), advice)
    assert [path.name for path in fresh.parent.iterdir()] == [fresh.name]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # from inside nbgrader
def test_plain_nbgrader_gives_the_master_everything_and_a_blank_nothing(course):
    assignment, root = course.assignment_id, Path(course.root)
    for student, version in [("master", "source"), ("blank", "release")]:
        shutil.copytree(root / version / assignment, root / "submitted" / student / assignment)
    # The only setting changed: on a busy machine, imports alone can take 30 seconds.
    Autograde(coursedir=course, config=Config({"Execute": {"timeout": 300}})).start()

    with Gradebook(course.db_url) as gradebook:
        master, blank = (gradebook.find_submission(assignment, s) for s in ("master", "blank"))
        grades = master.notebooks[0].grades
        assert {g.name for g in grades if g.auto_score not in (None, g.max_score)} == set()
        assert master.score == sum(cell.points for cell in cells_of(assignment) if cell.is_test)
        assert master.needs_manual_grade
        assert blank.score == 0
        assert not blank.needs_manual_grade


@each_assignment
def test_most_points_are_autograded_in_small_pieces(assignment):
    graded = [cell for cell in cells_of(assignment) if cell.points]
    total, tests = sum(cell.points for cell in graded), [c for c in graded if c.is_test]
    share = 0.65 if assignment == "problem_sheet" else 0.8  # each problem has a written answer
    assert share * total <= sum(cell.points for cell in tests) < total
    assert max(cell.points for cell in tests) <= 0.15 * total


@each_assignment
def test_the_points_shown_are_the_points_given(assignment):
    """Each heading such as "### 2.1 The line (4 points)" covers the cells up to the next one."""
    shown, given, heading = {}, {}, None
    for cell in cells_of(assignment):
        pattern = r"^#+ (.*)\((\d+) points?\b"
        for heading, points in [] if cell.is_code else re.findall(pattern, cell.source, re.M):
            shown[heading] = int(points)
        if cell.points:
            given[heading] = given.get(heading, 0) + cell.points
    assert shown == given


@each_assignment
def test_written_answers_have_a_model_answer_and_a_mark_scheme(assignment):
    written = [cell for cell in cells_of(assignment) if cell.is_answer and cell.points]
    assert written
    for cell in written:
        (solution,) = solution_regions(cell.source)
        model_answer, scheme = solution.split("**Mark scheme**")
        assert model_answer.strip(), cell.id
        items = re.findall(r"^- (\d+) points?:", scheme, re.MULTILINE)
        assert sum(map(int, items)) == cell.points, cell.id


@each_assignment
def test_the_release_gives_nothing_away(assignment):
    release = "\n".join(cell.source for cell in cells_of(assignment, "release"))
    assert not re.search("(BEGIN|END) (SOLUTION|HIDDEN)|Mark scheme", release)
    assert not re.search(r"checks\.(choice|proof|Mistake)\(", release), "Seal or record these."
    for cell in cells_of(assignment):
        for region in solution_regions(cell.source):
            # A short line, such as `return w`, may well appear by chance.
            lines = [line.strip() for line in region.splitlines() if len(line.strip()) > 30]
            assert [line for line in lines if line in release] == [], cell.id


@pytest.mark.slow
@each_assignment
def test_pasting_all_that_can_be_decoded_earns_at_most_a_fifth(assignment):
    master = cells_of(assignment)
    earned = earned_by_pasting(master, cells_of(assignment, "release"))
    guessed = [cell for cell in master if re.search(r"checks\.(choice|proof)\(", cell.source)]
    assert {cell.id for cell in guessed} <= set(earned)  # which shows that the search works
    assert sum(earned.values()) <= sum(cell.points or 0 for cell in master) / 5, earned


@each_assignment
def test_no_check_depends_on_the_wording_of_a_message(assignment):
    for cell in cells_of(assignment):
        code = Code(cell.source if cell.is_code else "")
        assert not re.search(r"checks\.Mistake\(|\bmistake=", cell.source), "Use `misconception`."
        for node in ast.walk(code.tree):
            if isinstance(node, ast.Compare):
                assert not re.search(r"\.(message|hint|name)\b| in str\(", ast.unparse(node)), (
                    cell.id
                )


@each_assignment
def test_each_test_cell_stands_alone(assignment):
    for cell in cells_of(assignment):
        if cell.is_test:
            assert "from course_svm import checks" in cell.source, cell.id
            assert cell.source.count("@checks.run") == 1, cell.id
            for alias in set(re.findall(r"\b(np|sp)\.", cell.source)):
                assert f" as {alias}\n" in cell.source, cell.id


@each_assignment
def test_an_untouched_release_says_not_attempted(assignment):
    for cell, outcome in execute(cells_of(assignment, "release")):
        if cell.is_test:
            assert outcome.ename == "NotAttempted", (cell.id, outcome.message)
        else:
            is_stub = cell.is_answer and outcome.ename == "NotImplementedError"
            assert is_stub or outcome.passed, (cell.id, outcome.message)


@each_assignment
@pytest.mark.slow
def test_the_release_runs_cleanly_with_the_right_answers(assignment):
    for cell, outcome in execute(answered(cells_of(assignment, "release"), solutions(assignment))):
        assert outcome.passed, (cell.id, outcome.message)
        assert "Nothing to show" not in outcome.stdout, cell.id


@each_assignment
def test_there_are_enough_attempts_and_every_test_can_fail(assignment):
    attempts = attempts_at(assignment)
    assert sum(bool(attempt["loses"]) for attempt in attempts) >= 12
    assert sum(not attempt["loses"] for attempt in attempts) >= 5
    lost = {test for attempt in attempts for test in attempt["loses"]}
    assert lost == {cell.id for cell in cells_of(assignment) if cell.is_test}


@pytest.mark.parametrize(("assignment", "attempt"), ATTEMPTS)
def test_an_attempt_loses_what_it_should_and_is_told_why(assignment, attempt):
    assert set(attempt["cells"]) <= set(solutions(assignment))
    failed = failures(answered(cells_of(assignment), attempt["cells"]))
    messages = "\n".join(f"{test}: {outcome.message}" for test, outcome in failed.items())

    assert set(failed) == set(attempt["loses"]), messages
    assert {o.ename for o in failed.values()} <= {"WrongAnswer", "NotAttempted"}, messages
    assert attempt.get("says", "") in messages
    assert all(len(str(one.error)) < LONGEST_MESSAGE for one in failed.values()), messages
    named = mistakes_in(failed)
    assert attempt["mistake"] in named if "mistake" in attempt else not named, messages

    if failed:
        release = answered(
            cells_of(assignment, "release"), solutions(assignment) | attempt["cells"]
        )
        visible = failures(cell for cell in release if cell.id in failed or not cell.is_test)
        assert all(len(str(one.error)) < LONGEST_MESSAGE for one in visible.values()), visible
        assert bool(visible) != attempt.get("hidden", False)
        if visible and "mistake" in attempt:  # the student is told before handing in
            assert attempt["mistake"] in mistakes_in(visible)
