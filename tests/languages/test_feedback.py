"""Grading, Validate and feedback in a Chinese course, whose instructor still reads English."""

import json
import pickle
from contextlib import chdir, closing

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_svm._errors import CourseError
from course_svm._files.scans import pages_of
from course_svm._wording import translated
from course_svm.classroom._assignment.cells import Label, parse_notebook
from course_svm.classroom._assignment.questions import outline_of
from course_svm.classroom._gradebook.lateness import _COUNTED, Late
from course_svm.classroom._gradebook.notes import Group, Kind, Note
from course_svm.classroom._pages.markup import markdown
from course_svm.classroom.grading._running.execute import Job, JudgedTest, Script, execute
from course_svm.classroom.grading._running.kernels import Kernels, Sandbox
from course_svm.locale import record_language, say, speaking
from course_svm.student.check_sheet import print_dialog
from tests.languages.editions import english_in
from tests.student.test_validate_button import validate
from tests.week import quiz

NEVER_TOLD = Kind.UNREADABLE_WORK, Kind.OTHER_SHEETS  # there is no notebook to validate
SANDBOX = Sandbox((), True, (), (), (), 2000, 10, is_trusted=True)
TELLS = "from course_svm.locale import language; print(language())"


def words(page):
    page = BeautifulSoup(page, "html.parser")
    for part in page.select("script, style, .code"):
        part.extract()
    return page.get_text("\n")


def chinese_course(folder):
    """The quiz, in which Ada's work is damaged, and Bo has written nothing."""
    record_language(folder, "zh")
    with chdir(folder):
        course = quiz.new_course(folder)
    work = json.loads(quiz.answered(course, double=quiz.ADDS_TWO, why="设**$x$**为整数。"))
    del work["cells"][3]
    work["cells"].append(new_code_cell("input()"))
    blank = (course.release("quiz") / "quiz.ipynb").read_bytes()
    quiz.run(course, "roster", quiz.save(course, "class.csv", "id,name\nada,艾达\nbo,李波"))
    quiz.collect(course, {"ada/quiz.ipynb": json.dumps(work), "bo/quiz.ipynb": blank})
    return course


def _job():
    cells = [new_code_cell(one) for one in (TELLS, "pass", "print('x' * 10**5)", "while True: 0")]
    script = Script("ps1", new_notebook(cells=cells), "python3", judged={1: JudgedTest([], TELLS)})
    with speaking("zh"):
        return Job([script], {}, {}, 2, 600, 10**4, "autograde")


def _is_all_chinese(ran):
    kernel, judge, _, endless = (cell.outputs[-1] for cell in ran.cells)
    assert (kernel.text.strip(), judge.text.strip()) == ("zh", "zh")
    assert "输出过长" in "".join(one.text for one in ran.cells[2].outputs)
    assert endless.evalue == "此单元格的运行时间超过了 2 秒。"


@pytest.mark.slow
def test_a_job_takes_its_language_to_the_kernel_and_the_judge():
    with closing(Kernels(SANDBOX)) as kernels:
        _is_all_chinese(*execute(_job(), kernels))


@pytest.mark.slow
def test_a_worker_that_is_in_no_course_speaks_the_jobs_language():
    from distributed import LocalCluster

    from course_svm.classroom.grading._running.pools import cluster_pool

    with (
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        cluster_pool(cluster.scheduler_address, SANDBOX, 1) as pool,
    ):
        _is_all_chinese(*pool.submit(_job()).result())


@pytest.mark.parametrize("kind", [one for one in Kind if one not in NEVER_TOLD])
def test_a_note_is_translated_for_all_but_the_instructor(kind):
    blanks = [one.partition("}")[0].partition("!")[0] for one in kind.sentence.split("{")[1:]]
    cells = [Label("test", str(number)) for number in range(6)]
    note = Note(kind, *cells, **{one: "x" for one in blanks if one != "cells"})
    english = note.sentence({"0": "1.1"})
    with speaking("zh"):
        assert note.sentence({"0": "1.1"}) == english
        assert not english_in(note.for_student({}))
        assert kind.group is Group.HOLD or not english_in(note.sentence({"0": "1.1"}, say))


def test_an_error_is_english_until_it_is_translated():
    with speaking("zh"):
        with pytest.raises(CourseError, match="it is a PDF") as notebook:
            parse_notebook("{a}.ipynb", b"%PDF")
        with pytest.raises(CourseError, match="is damaged") as scan:
            pages_of({"a.png": b"no"})
        assert translated(pickle.loads(pickle.dumps(notebook.value))).startswith("无法把 {a}.ipynb")
        assert translated(scan.value).startswith("a.png 已损坏")
        late = Late(3, wording=_COUNTED[2])
        assert "3 days late" in late.note and "迟交 3 天" in late.for_student


@pytest.mark.parametrize(
    ("above", "title"),
    [
        ("## 第 1 部分　间隔\n\n### 1.2 间隔有多宽？（6 分）", "1.2 间隔有多宽？"),
        ("### 1.3 证明（6 分，人工评阅）\n\n#### 提示：先画图", "1.3 证明"),
        ("## 证明\n\n## 提示：先画图\n\n## 第 1 步\n\n## 你的答案", "证明"),
        ("## 第 2 题\n\n## 背景", "第 2 题"),
        ("## 热身（5 分钟）", "热身（5 分钟）"),
    ],
)
def test_a_chinese_heading_is_read_as_an_english_one_is(above, title):
    cells = [new_markdown_cell(above), quiz.master().cells[2]]
    assert [one.title for one in outline_of("quiz", {"quiz": cells}).questions] == [title]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**注意：**这里", "<strong>注意：</strong>这里"),
        ("称为**“间隔”**。", "称为<strong>“间隔”</strong>。"),
        ("设**$w$**为", '设<strong><span class="tex">$w$</span></strong>为'),
        ("**甲。**乙**丙。**丁", "<strong>甲。</strong>乙<strong>丙。</strong>丁"),
        ("`甲**乙。**丙`", "<code>甲**乙。**丙</code>"),
        ("**Note:**here", "**Note:**here"),
    ],
)
def test_bold_needs_no_space_beside_chinese(typed, shown):
    assert markdown(typed).strip() == f"<p>{shown}</p>"


@pytest.mark.slow
def test_students_read_chinese_and_the_instructor_english(tmp_path, capsys):
    course = chinese_course(tmp_path)
    terminal = quiz.run(course, "grade", "quiz")
    quiz.mark(course, "ada", 3, "**很好：**请写明 $x$ 是整数。")
    for command in ("feedback", "report", "review"):
        terminal += quiz.run(course, command, "quiz")
    ada, bo = (
        (course.feedback("quiz", who) / "quiz.html").read_text("utf-8") for who in ("ada", "bo")
    )
    assert '<html lang="zh">' in ada and "<strong>很好：</strong>" in ada
    assert "已补回" in ada and "调用了 input()" in ada
    assert bo.count("未作答。") >= 2 and "0 / 4" in bo
    assert not english_in(words(ada + bo).replace("Why is it even", ""))
    report = (course.root / "reports/quiz.html").read_text("utf-8")
    assert '<html lang="en">' in report and "test 2" in report
    assert not any("一" <= sign <= "鿿" for sign in terminal + words(report))

    with chdir(course.root):
        print_dialog(str(course.submitted("quiz", "bo") / "quiz.ipynb"), "")
    dialog = words(json.loads(capsys.readouterr().out)["html"])
    assert "总分：0 / 10 分。" in dialog and not english_in(dialog.replace("Why is it even", ""))


@pytest.mark.slow
def test_validate_speaks_the_language_of_the_notebooks_folder(tmp_path, page, jupyter_lab):
    work = quiz.answered(quiz.new_course(tmp_path / "course"))
    served = tmp_path / "served"
    for name in ("en", "zh"):
        (served / name).mkdir(parents=True)
        (served / name / "quiz.ipynb").write_text(work, encoding="utf-8")
    record_language(served / "zh", "zh")
    url = jupyter_lab(served)
    for name, total in [("zh", "总分"), ("en", "Total")]:
        page.goto(f"{url}/lab/tree/{name}/quiz.ipynb?reset")
        page.get_by_role("heading", name="Quiz on doubling").wait_for()
        assert total in validate(page).inner_text()
