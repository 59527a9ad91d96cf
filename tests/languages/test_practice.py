"""Practice in Chinese: the same problems and verdicts, no English left, and a Chinese keyboard."""

import html
import re
from fractions import Fraction
from random import Random

import nbformat
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from course_svm import plots, practice
from course_svm.locale import ENGLISH, LANGUAGE_VARIABLE, say, speaking
from course_svm.practice import marking
from course_svm.practice.attempt import Help
from course_svm.practice.progress import FILE_NAME
from course_svm.practice.skills import all_skills
from course_svm.practice.task import Step
from course_svm.practice.writing import fill, paragraphs
from tests.browser import CHROMIUM, chromium_page, run_notebook, running_lab
from tests.practice.test_learning import in_a_workspace, opened, solve  # noqa: F401
from tests.practice.test_learning import say as answer
from tests.practice.test_skills import formulas, typed

NAMES = {"SVM", "SMO", "KKT", "RBF", "Gram", "Pegasos", "Novikoff"}
each_skill = pytest.mark.parametrize("name", all_skills())


@pytest.fixture(autouse=True)
def in_chinese():
    with speaking("zh"):
        yield


def english_in(markup):
    text = html.unescape(re.sub(r"<[^>]*>|\$[^$]+\$", " ", markup))
    return set(re.findall("[A-Za-z]{2,}", text)) - NAMES


def verdict(step, text):
    mistake = marking.mistake_in(step, marking.read(step, text))
    return mistake and mistake.name


def full_width(text):
    return "".join("\u3000" if one == " " else chr(ord(one) + 0xFEE0) for one in text)


@each_skill
@pytest.mark.parametrize("count", [3, pytest.param(150, marks=pytest.mark.slow)])
def test_a_seed_gives_the_same_problem_and_verdicts_in_other_words(name, count):
    def read(seed):
        task = all_skills()[name].make(Random(seed))
        texts, verdicts = [task.given], []
        for step in task.steps:
            texts += [step.asks, step.hint, *step.worked, *step.options]
            texts += [text for one in step.mistakes for text in (one.name, one.says)]
            verdicts += [verdict(step, typed(one.answer)) for one in (step, *step.mistakes)]
        shown = paragraphs("\n\n".join(texts), task.blanks, html.escape)
        return shown, [set(formulas(text, task.blanks)) for text in texts], verdicts

    assert not english_in(say(all_skills()[name].title))
    for seed in range(count):
        shown, *substance = read(seed)
        assert not english_in(shown) and "@" not in shown
        with speaking(ENGLISH):
            assert list(read(seed)[1:]) == substance


@pytest.mark.slow
@each_skill
def test_a_picture_is_labelled_in_chinese(name):
    for seed in range(4):
        if draw := all_skills()[name].make(Random(seed)).draw:
            draw(ax := Figure().subplots(), True)
            if ax.get_legend_handles_labels()[1]:
                plots.legend(ax)
            labels = " ".join(text.get_text() for text in ax.findobj(Text))
            assert not english_in(labels)


def test_a_lesson_is_chinese_and_its_progress_carries_over_to_english(tmp_path):
    (tmp_path / FILE_NAME).write_text('{"levels": {"grid": 1}}', encoding="utf-8")
    desk = opened("grid")
    assert list(desk.options.options)[0] == ("欠拟合", "It underfits.")
    desk.check.click()
    assert "请先选择" in desk.reply.value
    answer(desk, next(one for one in desk.attempt.step.options if one != desk.attempt.step.answer))
    shown = [one.value for one in (desk.board, desk.statement, desk.work, desk.reply)]
    shown += [one.description for one in (desk.chosen, desk.example, desk.help, desk.next)]
    assert "✗" in desk.reply.value and not english_in(" ".join([*shown, desk.samples()]))
    assert solve(desk) == ("grid", Help.STEPS)
    with speaking(ENGLISH):
        assert opened("grid").attempt.help is Help.NONE


def test_a_warm_up_is_chinese():
    assert not english_in(practice.warm_up(*all_skills()).samples())


def test_a_blank_ends_where_a_chinese_word_begins():
    assert fill("点@k的乘子", {"k": 3}) == "点3的乘子"


@pytest.mark.parametrize("language", [ENGLISH, "zh"])
@pytest.mark.parametrize(
    "right, text",
    [
        (Fraction(-7, 3), full_width("- 7 / 3")),
        (Fraction(1, 4), "0。25"),
        (Fraction(3, 50), "６％"),
        ([1, -2], "【1、－2】"),
        ([1, -2], "「１\u3000－２」"),
        ([Fraction(1, 2), 3], full_width("w = (+0.5; 3)")),
        ({1, 3}, "【１、３】"),
        ({1, 3}, full_width("x1 and x3")),
        (set(), full_width("None")),
        (set(), "０"),
    ],
)
def test_full_width_answers_are_read_in_any_language(language, right, text):
    with speaking(language):
        assert verdict(Step("", right, "", []), text) is None


@pytest.mark.parametrize(
    "right, text",
    [(set(), "无"), (set(), "没有。"), ({1, 3}, "点1和点3"), ({2}, "第2个点"), ([1, -1], "1和-1")],
)
def test_chinese_words_are_read(right, text):
    assert verdict(Step("", right, "", []), text) is None


@pytest.mark.parametrize(
    "right, text, says",
    [
        (Fraction(2, 3), "０。６７", "很接近"),
        (Fraction(2, 3), "６７％", "很接近"),
        (Fraction(2, 3), "三分之二", "三分之二"),
        ({1}, "点", "点的编号"),
    ],
)
def test_an_answer_that_cannot_be_marked_is_told_why(right, text, says):
    with pytest.raises(ValueError, match=says) as refusal:
        marking.read(Step("", right, "", []), text)
    assert not english_in(str(refusal.value))


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="There is no Chromium on PATH.")
def test_the_enter_that_ends_a_composition_hands_nothing_in(tmp_path):
    folder, slowly = tmp_path / "workspace", {"timeout": 120_000}
    code = "from course_svm import practice\npractice.warm_up('kernel_value', seed=1)"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    right = typed(all_skills()["kernel_value"].make(Random(1)).steps[0].answer)
    with running_lab(folder, env={LANGUAGE_VARIABLE: "zh"}) as url, chromium_page() as tab:
        notebook = new_notebook(cells=[new_code_cell(code)], metadata=kernel)
        nbformat.write(notebook, folder / "lectures" / "typing.ipynb")
        run_notebook(tab, url, "lectures/typing.ipynb")
        output = tab.locator(".jp-OutputArea:visible")
        (box := output.get_by_role("textbox")).click()
        browser = tab.context.new_cdp_session(tab)
        caret = {"selectionStart": len(right), "selectionEnd": len(right)}
        browser.send("Input.imeSetComposition", {"text": right, **caret})
        enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **enter})
        browser.send("Input.insertText", {"text": full_width(right)})
        browser.send("Input.dispatchKeyEvent", {"type": "keyUp", **enter})
        output.get_by_role("button", name="提示").click()  # which is gone after a right answer
        expect(output).to_contain_text("先算内积", **slowly)
        expect(output).not_to_contain_text("✓")
        box.fill(full_width(f"{right}/1"))
        box.press("Enter")
        expect(output).to_contain_text("✓", **slowly)
