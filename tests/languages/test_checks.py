"""The checks speak the course's language, read full-width typing, and are retold as in English."""

import ast
import re
import sys
from pathlib import Path

import pytest
import sympy as sp
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_svm import checks
from course_svm.checks._failures import WIDTH
from course_svm.checks._full_width import mistyped
from course_svm.checks._outcome import Outcome, Result
from course_svm.checks._packed.problem_table import tidy_id
from course_svm.checks._wording import say, width
from course_svm.classroom._gradebook.retelling import MOST_PHRASES, Reteller
from course_svm.classroom.grading._checking.check import check
from course_svm.locale import speaking, translations
from tests.checks.cells import Cells
from tests.grading import test_smuggling as smuggling
from tests.grading import toy

CHECK = "import numpy as np, sympy as sp\nfrom course_svm import checks\n@checks.run\n"
ENGLISH_WORDS = re.compile(r"[a-z]{2,},? [a-z]{2,}")


@pytest.fixture(autouse=True)
def in_chinese():
    with speaking("zh"):
        yield


def failure_of(answer, test):
    cells = Cells()
    cells.run(f"import numpy as np, sympy as sp\n{answer}")
    return cells.run(f"{CHECK}def check(f):\n    {test}").error


VECTORS = "[(np.arange(k) - 1.5,) for k in range(3, 9)]"
X = "x = sp.Symbol('x'); "
FAILURES = [
    ("f = ...", "pass"),
    ("f = [1, 2]", "checks.equal(f, [1, 2, 3], '`f`')"),
    ("f = [-1, -2]", "checks.equal(f, [1, 2], '`f`')"),
    ("f = 'AD'", "checks.choice(f, 'AB', {'C': '', 'D': ''})"),
    ("f = 'BA'", "checks.proof(f, {'B': '', 'C': 'B', 'A': 'C'}, {})"),
    ("def f(v): return v / len(v)", f"checks.function(f, lambda v: v, {VECTORS})"),
    ("def f(v): return np.r_[v[:-1], 0]", f"checks.function(f, lambda v: v, {VECTORS})"),
    ("def f(v): return v + (len(v) > 4)", f"checks.function(f, lambda v: v, {VECTORS})"),
    ("def f(v): return 1, 2", "checks.parts(f(1), '`f`', 3)"),
    ("def f(v):\n    raise NotImplementedError()\n    return 1", "f(1)"),
    ("def f(v): return np.dot(v, v)", "checks.own_work(f, 'dot')"),
    ("f = 'x**2 - 1'", X + "checks.formula(f, x**2 + 1)"),
    ("f = ['x**2']", X + "checks.derivation(f, x**2, goal='')"),
    ("f = ['2*x', 'x']", X + "checks.derivation(f, 2 * x, goal='')"),
    ("f = 'a[9]'", "checks.formula(f, sp.IndexedBase('a', 3)[1])"),
]


@pytest.mark.parametrize(("answer", "test"), FAILURES)
def test_a_failure_is_the_same_but_for_its_words(answer, test):
    chinese = failure_of(answer, test)
    shown = chinese._render_traceback_()
    assert not ENGLISH_WORDS.search(re.sub(r"`.*?`|\n    .*", "", "\n".join(shown))), shown
    with speaking("en"):
        english = failure_of(answer, test)
    assert str(english).isascii() and not str(chinese).isascii()
    kinds = [(o.result, o.mistake and o.mistake.id) for o in (english.outcome, chinese.outcome)]
    assert kinds[0] == kinds[1]


def test_every_marked_message_has_reached_the_catalogue():
    """Babel overlooks a message that stands among the blanks of another."""
    for path in Path(checks.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name("say" | "phrase"), [ast.Constant(str(english)), *_]):
                    assert translations("zh").gettext(english) != english


def test_advice_does_not_depend_on_how_a_line_is_introduced():
    assert "检查一下拼写" in str(failure_of("def f(): return A", "f()"))


def test_code_keeps_its_distance_from_chinese_and_chinese_does_not():
    verdict = "{name} is {value}, which is not right."
    assert say(verdict, name="`w`", value=3) == "`w` 是 3，这个值不对。"
    assert say(verdict, name="结果", value="空集") == "结果是空集，这个值不对。"


@pytest.mark.parametrize("shift", range(12))
def test_chinese_is_wrapped_by_columns(shift):
    text = "    " + "字" * shift + "请用“内积”（即 np.dot），再看 `w_small`。" * 9
    _, *lines = checks.WrongAnswer(text)._render_traceback_()
    assert all(WIDTH - 16 < width(line) <= WIDTH for line in lines[:-1])
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(re.fullmatch(r"    [^ ，。）”].*(?<![（“])", line) for line in lines)
    assert sum(line.count("np.dot") + line.count("`w_small`") for line in lines) == 18


# Feedback


def retold(message, folder, ours="", theirs="", hidden="pass"):
    test = toy.cell("test", f"def check(f):\n    {ours}\n{smuggling.hidden(hidden)}", points=1)
    cells = [toy.cell("answer", theirs, solution=True), test]
    return Reteller(cells, folder, Config()).retold(Outcome(Result.WRONG, message), {}).message


def test_known_sentences_are_kept_though_no_space_parts_them(tmp_path):
    message = "结果是 73625，这个值不对。别忘了偏置。你的结果总是正确值的 90817 倍。"
    told = retold(message, tmp_path, "checks.equal(f(), 1, '结果', hint='别忘了偏置。')")
    assert told == "结果是 …，这个值不对。别忘了偏置。你的结果总是正确值的 … 倍。"


def test_a_line_is_quoted_only_if_it_is_the_students_own(tmp_path):
    code = "def f():\n    return [][90817]"
    message = str(failure_of(code, "f()"))
    assert "`f` 中，即所在单元格的第 2 行：\n    return [][90817]\nIndexError: …" in retold(
        message, tmp_path, theirs=code
    )
    assert "90817" not in retold(message, tmp_path, theirs="def f(): pass")


@pytest.mark.parametrize(
    "smuggled", ["垃圾", "'垃圾'", "正常垃圾正常", "这是一句秘密的话。", "秘密", "ＧＡＴＴＡＣＡ"]
)
def test_neither_a_hidden_text_nor_a_lone_word_is_kept(smuggled, tmp_path):
    code = {"ours": "labels = ['垃圾', '正常']", "hidden": "f('这是一句秘密的话。')"}
    told = retold(f"结果是 {smuggled}，这个值不对。\n{smuggled} {smuggled}", tmp_path, **code)
    assert told == "结果是 …，这个值不对。\n…"


def test_there_are_no_more_phrases_to_spell_with(tmp_path):
    assert retold("7\nChoose exactly one option.", tmp_path) == ""
    words = [f"{letter}字" for letter in "甲乙丙丁戊己庚辛壬癸"]
    told = retold(
        "其余部分都对。\n" + "".join(f"{w}其余部分都对。" for w in words), tmp_path, words
    )
    assert sum(word in told for word in words) < MOST_PHRASES
    sentences = [f"{word}是对的。" for word in words]
    assert retold("".join(sentences), tmp_path, sentences).count("。") == MOST_PHRASES


@pytest.mark.slow
def test_graded_work_is_told_as_much_as_in_english_and_no_spy_more(tmp_path):
    spies = {name: smuggling.spy(deed) for name, deed in smuggling.SPIES.items()}
    course = smuggling.graded(tmp_path, smuggling.HONEST | spies)
    smuggling.assert_withheld(course, spies)
    told = {
        "slips": "echo 中，即所在单元格的第 3 行：return [2, 4][size - 1] IndexError: …",
        "halves": "结果是 …，但应该是 2。检查时是这样调用的：echo(1)",
        "caps": "但应该是 32。检查时是这样调用的：echo('GATTACA and more')",
    }
    for student, words in told.items():
        assert words.replace(" ", "") in re.sub(r"[\s`]", "", smuggling.words(course, student))


# A Chinese input method


@pytest.mark.parametrize("spoken", ["en", "zh"])
def test_full_width_answers_are_read(spoken):
    x, y = sp.symbols("x y")
    with speaking(spoken):
        for typed in [
            "Ａ，Ｃ",
            "A、C。",
            "【A】【C】",
            "“a”　“c”",
            "A和C",
            "选（A）与（C）",
            ["Ａ", "ｃ"],
        ]:
            checks.choice(typed, "AC", {"B": ""})
        for typed in ["B→C→A", "先B，然后C，最后A", "Ｂ－＞Ｃ－＞Ａ"]:
            checks.proof(typed, {"B": "", "C": "B", "A": "C"}, {})
        for typed in ["不选A和C", "A或C"]:
            assert checks.failure(checks.choice, typed, "AC", {"B": ""})
        checks.equal(["－１／２", "０。２５"], [-0.5, 0.25], "")
        checks.formula("（ｘ＋１）＊＊２　－　Max（x，y）", (x + 1) ** 2 - sp.Max(x, y))
        assert checks.failure(checks.number, "2²", "")
        assert failure_of("f = 'ＡＣＧＴ'", "assert f == 'ACGT'") is None
        assert failure_of("f = '对，是。'", "assert f == '对，是。'") is None
        assert tidy_id("　Ｌｉ．Hua－２０") == "li.hua-20"


@pytest.mark.parametrize(
    ("code", "typed", "instead"),
    [
        ("w = [1，2]", "`，`", "`,`"),
        ("def w（x）：\n    return x", "`（`, `）` and `：`", "`(`, `)` and `:`"),
        ("# 选项，\nb = '，'\nw = “AC”", "`“` and `”`", '`"`'),
        ('w = "AC”', "`”`", '`"`'),
        ("b，w ＝ 1。5, ２", "`，`, `＝`, `。` and `２`", "`,`, `=`, `.` and `2`"),
        ("def w():\n　　return 1", "a full-width space", "a plain space"),
    ],
)
@pytest.mark.parametrize("before", ["", "w = 0", "def w(): raise NotImplementedError()"])
def test_the_check_names_a_full_width_character_in_code(code, typed, instead, before, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    shell = InteractiveShell(config=Config(HistoryManager={"hist_file": ":memory:"}))

    def told(*cells):
        for cell in [*cells, CHECK + "def check(w):\n    checks.require(w() == 1, '')"]:
            error = shell.run_cell(cell, store_history=True).error_in_exec
        return error and error.outcome

    with speaking("en"):
        english = told(before, code)
    assert f"cannot read {typed}," in english.mistake.hint
    assert f"type {instead} instead" in english.mistake.hint
    assert english.message.endswith(code.split("\n")[-1 if "def w（" not in code else 0].strip())
    chinese = told()
    assert chinese.mistake.id == english.mistake.id and "中文输入法" in chinese.mistake.hint
    assert told("def w(): return 1") is None


def test_so_does_a_personal_problem_and_a_function_that_lacks_its_helper():
    cells = Cells()
    cells.variables["_ih"] = ["student_id = “ada”", "def helper（）：\n    return 1"]
    cells.run("from course_svm import checks\ndef f(): return helper()")
    for cell in ["checks.problem(personal=('', ''))(lambda: '')", CHECK + "def check(f): f()"]:
        assert cells.run(cell).error.mistake.id == "full-width-character"


@pytest.mark.parametrize("code", ["w = '，'  # （", "ｗ = 1", "w = [1, '，'", 'w = """\n，"""\n('])
def test_other_code_is_not_blamed_on_the_input_method(code):
    assert mistyped(code) is None


@pytest.mark.slow
@pytest.mark.parametrize(("spoken", "says"), [("en", "type `:` instead"), ("zh", "改用 `:`")])
def test_so_do_validate_and_feedback(spoken, says, tmp_path):
    answer = "\ndef echo(x)：\n    return len(str(x))"
    with speaking(spoken):
        course = smuggling.graded(tmp_path, {"ada": answer})
        page = smuggling.words(course, "ada").replace("`", "")
        report = check(course.submitted("ps1", "ada") / "ps1.ipynb")
    assert page.count(says.replace("`", "")) == page.count("def echo(x)：") - 1 >= 3
    assert says in report.lines[0].outcome.mistake.hint
