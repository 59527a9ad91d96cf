"""How the help fades, what is remembered, and what a student is told."""

import json
import re
from fractions import Fraction
from random import Random

import pytest

from course_svm import practice
from course_svm.practice import marking, page
from course_svm.practice.attempt import Attempt, Help
from course_svm.practice.progress import FILE_NAME, LEARNT, UNAIDED, WITH_STEPS, Progress
from course_svm.practice.skills import all_skills
from course_svm.practice.task import Step
from course_svm.student import workspace
from tests.practice.test_skills import typed


@pytest.fixture(autouse=True)
def in_a_workspace(tmp_path, monkeypatch):
    """Pictures and formulas are slow, and are tested with the skills."""
    (tmp_path / "lectures").mkdir()
    monkeypatch.chdir(tmp_path / "lectures")
    monkeypatch.setattr(page, "picture", lambda task, solved: "")
    monkeypatch.setattr(page._formulas, "_drawn", str)
    yield
    page.drawn.cache_clear()


def opened(*skills, **options):
    desk = practice.start(*skills, seed=1, **options)
    desk.go_on()
    return desk


def say(desk, text):
    if desk.attempt.step.options:
        desk.options.value = text
    else:
        desk.box.value = text
    desk.check.click()


def solve(desk):
    while desk.attempt.to_do:
        say(desk, typed(desk.attempt.step.answer))
    done = (desk.skill.name, desk.attempt.help)
    desk.next.click()
    return done


def levels(folder):
    return json.loads((folder / FILE_NAME).read_text(encoding="utf-8"))["levels"]


def save(folder, **levels):
    (folder / FILE_NAME).write_text(json.dumps({"levels": levels}), encoding="utf-8")


def test_help_fades_from_an_example_through_steps_to_none(tmp_path):
    desk = opened(lecture=1)
    assert not (tmp_path / FILE_NAME).exists()  # running a cell is not practice
    lesson = [Help.WORKED, Help.STEPS, Help.NONE, Help.NONE]
    assert [solve(desk) for _ in lesson] == [("distance", help) for help in lesson]
    assert levels(tmp_path) == {"distance": LEARNT}
    assert (desk.skill.name, desk.attempt.help) == ("canonical_form", Help.WORKED)
    assert re.findall("<small>(.*?)<", desk.board.value) == ["learnt", "not started"]


def test_a_student_who_is_always_right_learns_every_skill_and_meets_old_ones_again(tmp_path):
    desk = opened()
    met = [solve(desk)[0] for _ in range(100)]
    assert levels(tmp_path) == dict.fromkeys(all_skills(), LEARNT)
    assert list(dict.fromkeys(met)) == list(all_skills())
    assert "neighbours" in met[met.index("kkt") : met.index("confusion")]


def test_a_lecture_mixes_in_only_earlier_skills_that_the_student_has(tmp_path):
    save(tmp_path, distance=LEARNT, kkt=WITH_STEPS, smo_step=LEARNT)
    desk = opened(lecture=5)
    assert {solve(desk)[0] for _ in range(14)} == {"distance", "slacks", "bias"}


def test_a_wrong_step_is_named_and_earns_a_hint_before_the_solution(tmp_path):
    save(tmp_path, distance=WITH_STEPS)
    desk = opened("distance")
    step = desk.attempt.step
    assert (desk.help.description, desk.reply.value) == ("Hint", "")
    say(desk, wrong := typed(step.mistakes[0].answer))
    assert "✗ No bias" in desk.reply.value and "Multiply" in desk.reply.value
    assert "The score is" not in desk.work.value and desk.box.value == wrong
    assert desk.help.description == "Show this step"
    desk.help.click()
    assert "The score is" in desk.work.value and desk.attempt.step is not step
    solve(desk)
    assert desk.attempt.help is Help.STEPS  # since a step had to be shown


@pytest.mark.parametrize(
    "act, level",
    [
        (lambda desk: say(desk, "999"), UNAIDED),
        (lambda desk: desk.help.click(), UNAIDED),
        (lambda desk: [desk.help.click() for _ in range(3)], WITH_STEPS),
        (lambda desk: say(desk, "one half"), LEARNT),
        (lambda desk: desk.next.click(), LEARNT),
    ],
    ids=["a slip", "the steps", "a solution", "unreadable", "skipped"],
)
def test_only_a_faultless_answer_keeps_a_skill_learnt(tmp_path, act, level):
    save(tmp_path, distance=LEARNT)
    act(desk := opened("distance"))
    solve(desk)
    assert levels(tmp_path) == {"distance": level}


def test_an_example_leads_back_to_the_problem_in_hand(tmp_path):
    save(tmp_path, distance=WITH_STEPS)
    desk = opened("distance")
    say(desk, typed(desk.attempt.step.answer))
    mine = desk.attempt
    desk.example.click(), desk.example.click()
    assert solve(desk) == ("distance", Help.WORKED)
    assert desk.attempt is mine and list(mine.done) == [0]


def test_browsing_the_list_earns_nothing(tmp_path):
    desk = opened()
    for name in ["kkt", "bias"]:
        desk.chosen.value = name
        assert (desk.skill.name, desk.attempt.help) == (name, Help.WORKED)
    assert not (tmp_path / FILE_NAME).exists()


def test_two_notebooks_share_the_record_and_keep_what_they_do_not_know(tmp_path):
    save(tmp_path, a_later_skill=2)
    first, second = opened("kkt"), opened("bias")
    solve(first), solve(second), solve(first)
    assert levels(tmp_path) == {"a_later_skill": 2, "kkt": UNAIDED, "bias": WITH_STEPS}


def test_the_record_survives_a_new_handout(tmp_path):
    workspace.fill(tmp_path)
    solve(opened("kkt"))
    (tmp_path / "lectures" / "practice.ipynb").unlink()
    workspace.fill(tmp_path)
    assert opened("kkt").attempt.help is Help.STEPS


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"levels": 3}', '{"levels": {"kkt": 9}}', '{"levels": {"kkt": []}}', "[" * 10**6],
    ids=range(6),
)
def test_a_damaged_record_is_named_and_left_alone(tmp_path, content):
    (tmp_path / FILE_NAME).write_text(content, encoding="utf-8")
    desk = opened("kkt")
    assert [solve(desk)[1] for _ in range(3)] == [Help.WORKED, Help.STEPS, Help.NONE]
    assert FILE_NAME in desk.board.value and "nothing is saved" in desk.board.value
    assert (tmp_path / FILE_NAME).read_text(encoding="utf-8") == content


def test_a_record_that_cannot_be_written_says_so(tmp_path):
    desk = opened("kkt", file=tmp_path / "unmounted" / "mine.json")
    assert [solve(desk)[1] for _ in range(3)] == [Help.WORKED, Help.STEPS, Help.NONE]
    assert "not being saved" in desk.board.value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_by_an_editor_still_reads(tmp_path, encoding):
    (tmp_path / FILE_NAME).write_text('{"levels":\r\n{"kkt": 4}}', encoding=encoding)
    assert Progress(tmp_path / FILE_NAME).level("kkt") == LEARNT


def test_a_warm_up_asks_one_step_of_each_skill_and_records_nothing(tmp_path):
    desk = practice.warm_up("distance", "grid")
    desk.go_on()
    assert len(desk.attempt.to_do) == 1
    assert [solve(desk)[0] for _ in range(3)] == ["distance", "grid", "distance"]
    assert not (tmp_path / FILE_NAME).exists()


def test_what_a_student_types_stays_text():
    desk = practice.warm_up("distance")
    desk.go_on()
    say(desk, "<img/src=x>@w$")
    assert "&lt;img" in desk.reply.value and "<img" not in desk.reply.value


@pytest.mark.parametrize(
    "call, says",
    [
        (lambda: practice.start("smo"), "no skill 'smo'.*smo_step"),
        (lambda: practice.start(lecture=13), "Lecture 13 has no skills"),
        (lambda: practice.warm_up(), "Name the skills"),
    ],
)
def test_an_unknown_skill_or_lecture_is_named(call, says):
    with pytest.raises(ValueError, match=says):
        call()


@pytest.mark.parametrize(
    "right, text, name",
    [
        (Fraction(2, 3), "4/6", None),
        (Fraction(2, 3), "-2/3", "The sign"),
        (Fraction(2, 3), "1.5", "Upside down"),
        (Fraction(2, 3), "1/3", "A factor of 2"),
        (Fraction(2, 3), "1", "Too large"),
        (Fraction(2, 3), "0", "Too small"),
        (Fraction(1, 100), "1/101", "Too small"),
        ([1, 2, 0], "（１，２，０）", None),
        ([1, 2, 0], "2 1 0", "The order"),
        ([1, 2, 0], "3, 6, 0", "The scale"),
        ([1, 2, 0], "1, 5, 0", "Partly right"),
        ([1, 2], "0, 0", "No entry right"),
        ({1, 3}, "{3 and 1}", None),
        ({1, 3}, "points x_3，x１", None),
        (32, "5.66", "A square root"),
        (32, "-5", "The sign"),
        (Fraction(3, 50), "6%", None),
        ({1, 3}, "1, 2, 3", "A wrong point"),
        ({1, 3}, "3", "A missing point"),
        ({1, 3}, "None.", "A missing point"),
        (set(), "none", None),
    ],
)
def test_a_wrong_answer_that_no_mistake_gives_is_told_how_it_differs(right, text, name):
    step = Step("", right, "", [])
    mistake = marking.mistake_in(step, marking.read(step, text))
    assert (mistake and mistake.name) == name


@pytest.mark.parametrize(
    "text, says",
    [("0.667", "close"), ("0.7", "close"), ("67%", "close"), ("", "box"), ("1, 2", "one number")],
)
def test_a_rounded_or_unreadable_answer_is_not_marked(text, says):
    with pytest.raises(ValueError, match=says):
        marking.read(Step("", Fraction(2, 3), "", []), text)


def test_any_witness_is_right_and_any_other_vector_is_shown_its_value():
    task = all_skills()["witness"].make(Random(0))
    attempt = Attempt(task, Help.NONE)
    attempt.answer("1, 0")
    assert attempt.mistake.blanks == {"yours": task.blanks["first"]}
    attempt.answer(typed(-Fraction(1, 3) * task.blanks["v"]))
    assert not attempt.to_do
