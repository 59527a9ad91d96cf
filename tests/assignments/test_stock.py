"""Any pick of the shipped questions is a sound homework."""

import random
import re
from copy import deepcopy
from dataclasses import replace

import pytest
from nbgrader.preprocessors import ClearSolutions

from course_svm.classroom._assignment.expansion import Expand
from course_svm.classroom._assignment.given import Template
from course_svm.classroom._assignment.regions import Kind, SplitCell
from course_svm.classroom._assignment.scopes import Role
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom._stock.catalogue import Catalogue
from course_svm.classroom._stock.compose import compose, composed
from course_svm.classroom._stock.needs import Needs
from course_svm.classroom.grading._preparing.rules import rules
from tests.assignments.composed import LECTURES, catalogue
from tests.assignments.notebooks import ORIGINALS, cells_in, execute

each_assignment = pytest.mark.parametrize("assignment", ORIGINALS)


def every_pick(assignment):
    return [f"{assignment}:{one.id}" for one in catalogue().master(assignment).questions]


def without_hidden(cell):
    """The test as students run it, but for the packing."""
    split = SplitCell(cell.source, "BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
    source = split.source(lambda region: "pass" if region.kind is Kind.HIDDEN else region.code)
    return replace(cell, source=source) if cell.is_test else cell


def assert_sound(picks, stock=None):
    notebook, problems = composed("homework", (stock or catalogue()).pick(picks), "", LECTURES)
    notebook, _ = Expand().preprocess(notebook, {})
    cells = cells_in(notebook)
    assert len({cell.id for cell in cells}) == len(cells)
    assert sum(cell.points or 0 for cell in cells) == sum(
        question.points for one in problems for question in one.questions
    )

    # The model answers earn everything, and still do when a student runs each check again.
    again = [without_hidden(cell) for cell in cells if cell.is_test]
    for cell, outcome in execute([*cells, *again]):
        assert outcome.passed, (picks, cell.id, outcome.message)
        assert not re.search("Nothing to show|follows from your earlier", outcome.stdout), (
            picks,
            cell.id,
        )

    prose = "\n".join(cell.source for cell in cells if not cell.is_code)
    numbers = re.findall(r"(?m)^#+ (?:Part )?(\d+(?:\.\d+)?)", prose)
    text = "\n".join(cell.source for cell in cells)
    assert set(re.findall(r"(?:[Qq]uestions?|Parts?) (\d+(?:\.\d+)?)", text)) <= set(numbers), picks
    assert not re.search(r"\{\{[#=]|<!-- @|\[\[[A-Za-z]+ ", prose), picks
    for problem in problems:
        left = [one for one in problem.master.pieces if one not in problem.pieces]
        absent = {name for piece in left for name in piece.code.names(Role.ASKS) if len(name) > 5}
        code = "\n".join(cell.source for cell in cells if cell.is_code)
        assert not [name for name in absent if f"`{name}`" in prose and name not in code], picks

    blank, _ = ClearSolutions().preprocess(notebook, {"language": "python"})
    for cell, outcome in execute(cell for cell in cells_in(blank) if not cell.is_preview):
        assert not cell.is_test or outcome.ename == "NotAttempted", (picks, cell.id)


@each_assignment
def test_each_question_says_its_lecture_and_its_time(assignment):
    master = catalogue().master(assignment)
    needs = Needs(master)
    assert not master.is_plain
    for question in master.questions:
        assert question.number and question.minutes and question.lectures, question.id
        assert all(any(LECTURES.glob(f"{one:02}_*")) for one in question.lectures), question.id
        above = master.questions[: master.questions.index(question)]
        assert set(needs.of(question)) <= set(above), question.id
    for passage in master.pieces:
        kind, ids = passage.condition or ("", [])
        assert all(map(master.named, ids)), (kind, ids)


@each_assignment
def test_no_number_of_a_question_is_typed(assignment):
    master = catalogue().master(assignment)
    numbers = "|".join(re.escape(one.number) for one in master.questions)
    for cell in master.notebook.cells:
        text = cell.source
        assert not re.search(r"(?i)\b(questions?|parts?) \d|(two|three) questions", text), cell.id
        if cell.cell_type == "markdown":
            text = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$|`.*?`|\(http.*?\)", "", text)
            assert not re.search(rf"(?<![\d.])({numbers})(?![\d%])|\(\d+ points", text), cell.id


def test_a_homework_from_three_assignments():
    assert_sound(
        ["five_point_svm:1.1-1.3", "soft_margin:1.1-1.2", "ridge:2.2", "kernel_proofs:1.5"]
    )


@pytest.mark.slow
def test_a_composed_master_keeps_its_problems_and_rules_apart_when_composed_again(tmp_path):
    (tmp_path / "nbgrader_config.py").touch()
    course = Course.open(tmp_path)
    compose(course, "mine", Catalogue(course).pick(["soft_margin:1.1", "splice_project:twin"]))
    picks = ["five_point_svm:1.2", "mine"]
    assert_sound(picks, Catalogue(course))
    notebook, _ = composed("again", Catalogue(course).pick(picks), "", LECTURES)
    found = rules(
        Rebuilt(Template("again", notebook, deepcopy(notebook), notebook), notebook, students={0})
    )
    assert ["sklearn" in rule.forbidden for rule in found.values()] == [True] * 4 + [False]
    assert "\n".join(cell.source for cell in notebook.cells).count("How to work") == 1


@pytest.mark.slow
@each_assignment
def test_every_question_alone(assignment):
    for pick in every_pick(assignment):
        assert_sound([pick])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_mixed_selection(seed):
    chance = random.Random(seed)
    picks = [pick for name in chance.sample(ORIGINALS, 4) for pick in every_pick(name)]
    assert_sound(chance.sample(picks, 8))


@pytest.mark.slow
def test_all_the_questions_in_one_notebook():
    assert_sound(ORIGINALS)
