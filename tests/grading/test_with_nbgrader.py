"""Plain nbgrader is the judge of clean work, and shares a course folder with `grade`."""

import shutil

import nbformat
import pytest
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom.grading._grade import grade
from tests.grading import toy
from tests.grading.running import nbgrader
from tests.grading.toy import answered, cell, find, submit

STOCK_CONFIG = """
c = get_config()
c.LateSubmissionPlugin.penalty_method = "zero"
c.Autograde.exclude_overwriting = {"ps1": ["mine.py"]}
"""
OUTPUTS = [
    "import matplotlib.pyplot as plt\nimport mine, given\nprint(mine.N, given.N)",
    "plt.plot([1, 2, 0]);",
    "from IPython.display import HTML\ndisplay(HTML('<b>bold</b>'))\n6 * 7",
    "open('handed-on.txt', 'w').write('x');",
]


def untraced(output):
    """A traceback quotes the test, to which the grader adds a random comment."""
    return {key: value for key, value in output.items() if key != "traceback"}


def results(course):
    """Every grade, comment and output of the class."""
    with course.gradebook() as gradebook:
        rows = gradebook.assignment_submissions("ps1")
        found = {(row.student_id, "late"): row.late_submission_penalty for row in rows}
        for notebook in (notebook for row in rows for notebook in row.notebooks):
            where = notebook.student.id, notebook.name
            for one in notebook.grades:
                found[*where, one.name] = one.auto_score, one.needs_manual_grade
            found[*where, "comments"] = {one.name: one.comment for one in notebook.comments}
            path = course.autograded("ps1", where[0]) / f"{notebook.name}.ipynb"
            found[where] = [
                (
                    one.source,
                    one.get("execution_count"),
                    list(map(untraced, one.get("outputs", []))),
                )
                for one in CoalesceStreamsPreprocessor()
                .preprocess(nbformat.read(path, 4), {})[0]
                .cells
            ]
    return found


@pytest.mark.slow
def test_clean_work_gets_nbgraders_scores_and_outputs_and_its_marks_are_adopted(tmp_path):
    task = cell("style", "Write clearly.", "markdown", points=1)
    task.metadata.nbgrader.update(task=True, grade=False)
    given = [new_code_cell(source) for source in OUTPUTS]
    partial = cell("partial", "mean([1, 2])", points=1.5)
    toy.write_master(tmp_path, "ps1", [*given, *toy.master_cells(), partial, task])
    second = [cell("test_file", "assert open('handed-on.txt').read() == 'x'", points=1)]
    toy.write_master(tmp_path, "ps1", second, notebook="ps1b")
    (tmp_path / "nbgrader_config.py").write_text(STOCK_CONFIG, encoding="utf-8")
    course = Course.open(tmp_path)
    for name in ("mine.py", "given.py"):
        (course.source("ps1") / name).write_text("N = 1", encoding="utf-8")
    generate(course, "ps1")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2026-03-01 12:00:00 UTC")
    for student, day, answers in [("ada", 1, {}), ("bo", 2, {"mean": toy.WRONG_MEAN})]:
        notebook = answered(course, **answers)
        notebook.cells[8:8] = [new_code_cell("square(5)"), new_markdown_cell("My note.")]
        submit(course, student, notebook, timestamp=f"2026-03-0{day} 11:00:00 UTC")
        shutil.copy(course.release("ps1") / "ps1b.ipynb", course.submitted("ps1", student))
        for name in ("mine.py", "given.py"):
            submit(course, student, b"N = 2", name)

    assert nbgrader(tmp_path, "autograde", "ps1").returncode == 0
    stock = results(course)
    assert "image/png" in str(stock) and "2 1" in str(stock) and stock["bo", "late"] == 4
    standing = [(one.reason, one.repairs) for one in grade(course, "ps1")]
    assert standing == [("To mark: style, why.", ())] * 2
    assert results(course) == stock

    with course.gradebook() as gradebook:  # as if only plain nbgrader had been here
        gradebook.db.connection().exec_driver_sql("DROP TABLE course_svm_record")
        gradebook.db.commit()
    for student in ("ada", "bo"):
        toy.mark(course, student, "why", 3)
    submit(course, "bo", answered(course, why="Another answer."))
    assert [one.reason for one in grade(course, "ps1")] == [
        "To mark: style.",
        "To mark: style, why.",
    ]


@pytest.mark.slow
def test_the_config_gives_plain_autograde_the_repairs(tmp_path):
    course = toy.toy_course(tmp_path)
    damaged = answered(course, mean=toy.WRONG_MEAN)
    find(damaged, "test_mean").metadata.tags = ["skip-execution"]
    damaged.cells.append(find(damaged, "square") | {"id": "copy"})
    submit(course, "ada", damaged)
    submit(course, "bo", b'{"cells": [')
    submit(course, "cy", answered(course), "ps1 (2).ipynb")
    run = nbgrader(tmp_path, "autograde", "ps1")
    assert run.returncode == 1 and "bo needs attention" in run.stderr
    assert "ada: The answer square was there more than once" in run.stderr
    assert [(one.state, one.score_so_far) for one in statuses(course, "ps1")] == [
        (State.AWAITING_MARKS, 3),
        (State.NEEDS_ATTENTION, None),
        (State.AWAITING_MARKS, 7),
    ]
    assert nbgrader(tmp_path, "generate_feedback", "ps1").returncode == 0
    assert toy.RIGHT["why"] in (course.feedback("ps1", "cy") / "ps1.html").read_text("utf-8")


SCRIPTS = (
    "<script>window.ran = 1</script><img src=x onerror='window.ran = 2'>"
    "<svg onload='window.ran = 3'></svg><iframe srcdoc='<script>parent.ran = 4</script>'></iframe>"
    "<a href='files/javascript:window.ran = 5'>one</a> <a href='mine.html'>two</a>"
    "<style>input {display: none}</style><form><input id='why'></form>"
)


@pytest.mark.slow
def test_formgrader_grades_with_repairs_and_runs_no_script(tmp_path, page, jupyter_lab):
    course = toy.toy_course(tmp_path)
    shows = (
        "from IPython.display import *\n"
        f"for kind in HTML, Markdown, Latex, print: display(kind({SCRIPTS!r} + '<b>bold</b>'))\n"
        "display(Javascript('window.ran = 6'))\n"
        'display(SVG(\'<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran = 7"/>\'))\n'
        f"raise ValueError({SCRIPTS!r})"
    )
    notebook = answered(course, why=f"Since $a<b$, *this* holds. {SCRIPTS} ![](attachment:gone)")
    raw = nbformat.v4.new_raw_cell(SCRIPTS, metadata={"raw_mimetype": "text/html"})
    proof = new_markdown_cell(f"So $a<b$, *truly*.\n\n{SCRIPTS}\n\n[three](javascript:ran=8)")
    notebook.cells[4:4] = [new_code_cell(shows), proof, raw]
    notebook.cells.remove(find(notebook, "setup"))
    submit(course, "ada", notebook, timestamp="2026-03-01 11:00:00 UTC")
    with course.gradebook() as gradebook:
        gradebook.add_student("ada")

    url = jupyter_lab(course.root)
    page.route(lambda address: not address.startswith(url), lambda route: route.abort())
    page.goto(f"{url}/formgrader/manage_submissions/ps1")
    page.click("td.autograde a")
    page.get_by_text("Successfully autograded").wait_for()
    assert statuses(course, "ps1")[0].score_so_far == 7

    with course.gradebook() as gradebook:
        submission = gradebook.find_submission_notebook("ps1", "ps1", "ada").id
    page.goto(f"{url}/formgrader/submissions/{submission}/", wait_until="networkidle")
    assert page.evaluate("window.ran") is None
    work = page.locator("#notebook").first
    assert work.locator("script, iframe, style, form, a[href], [onerror], [onload]").count() == 0
    assert (
        work.locator("b:text('bold')").count() == 2
        and work.locator("em:text('truly')").count() == 1
    )
    assert "$a<b$" in work.inner_text()
    page.wait_for_selector("input#test_mean[placeholder='4']")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill("input#why", "2")
        page.keyboard.press("Tab")
    assert statuses(course, "ps1")[0].score == 9
