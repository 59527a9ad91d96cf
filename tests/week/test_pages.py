import re
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from course_svm._errors import CourseError
from course_svm.classroom._assignment.questions import outline_of
from tests.week import quiz
from tests.week.quiz import SECRETS, answered, run, save


def html(course, student):
    return (course.feedback("quiz", student) / "quiz.html").read_text(encoding="utf-8")


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").body.get_text(" ").split())


def test_a_page_has_scores_the_named_mistake_the_comment_and_the_repair(graded):
    run(graded, "feedback", "quiz")
    page = html(graded, "bo")
    for text in [
        "=1+1 <b>Smith, Jr.</b> (bo) 3.5 / 10",
        "1. Double it 2 / 6",
        "Squared it test 2 0 / 4 Twice x is not x * x",
        "Your mark written part 1 1.5 / 4 FROM YOUR MARKER Why is",
        "quiz (2).ipynb",
    ]:
        assert text in words(page)
    assert page.count("<script>") == 1
    without_script = re.sub("(?s)<script>.*</script>", "", page)
    assert without_script.count(r"\frac{") == 2  # in the question and in the comment
    assert not re.search(r"<link|<b>|src=|url\(|@import", without_script)


def test_unfinished_grading_is_never_shown_as_a_grade(graded):
    stale = save(graded, "feedback/dee/quiz/quiz.html", "10 / 10")
    printed = run(graded, "feedback", "quiz")
    assert "SO FAR 2 / 10" in words(html(graded, "cy"))
    assert "Not marked yet" in words(html(graded, "cy"))
    assert not stale.exists()
    assert "dee: needs attention" in printed


@pytest.mark.slow
def test_no_page_shows_a_secret_whatever_the_students_code_does(graded):
    caller = "__import__('inspect').stack()[1].code_context[0]"
    spies = {
        "ada": "print(x); return 0",
        "bo": f"raise ValueError({caller})",
        "cy": f"raise type('WrongAnswer', (Exception,), {{}})({caller})",
        "dee": f"raise type({caller}, (Exception,), {{}})",
        "eve": "return {3: 6}[x]",
    }
    files = {
        f"{student}/quiz.ipynb": answered(
            graded, double=f"def double(x):\n    if x == 3: return 6\n    {line}"
        )
        for student, line in spies.items()
    }
    quiz.collect(graded, files)
    run(graded, "grade", "quiz", "--jobs", "1")
    run(graded, "feedback", "quiz")
    run(graded, "report", "quiz")
    pages = [(graded.root / "reports/quiz.html").read_text(encoding="utf-8")]
    for student in [*spies, "fay"]:
        assert "31337" in (graded.autograded("quiz", student) / "quiz.ipynb").read_text("utf-8")
        pages.append(html(graded, student))
    assert [secret for secret in SECRETS for page in pages if secret in page] == []
    assert "This test stopped with KeyError." in html(graded, "eve")

    # Formgrader's button runs the same converter as this.
    nbgrader = [sys.executable, "-m", "nbgrader", "generate_feedback", "quiz", "--force"]
    subprocess.run(nbgrader, cwd=graded.root, check=True, capture_output=True)
    for student in spies:
        text = words(html(graded, student))
        assert "assert double ( 2 )" in text
        assert [secret for secret in SECRETS if secret in text] == []


def test_the_report_counts_students_and_names_none(graded):
    assert "2 × Squared it" in run(graded, "report", "quiz")
    page = words((graded.root / "reports/quiz.html").read_text(encoding="utf-8"))
    for text in [
        "3 graded · 1 awaiting marks · 1 needs attention · 1 missing",
        "MEDIAN SO FAR 2.75 / 10",  # of 10, 3.5, 2 and 2
        "2 of 4 Squared it",
        "2 20–29 1 30–39 40–49",
        "1 90–100",
        "test 1 100% 4 of 4",
        "test 2 25% 1 of 4 1 / 4",
        "The mean is 44%, or 4.4 of 10 points.",
        "33% 1 of 3",  # cy's proof has no mark yet, which is not a failure
    ]:
        assert text in page
    assert "Lovelace" not in page


def test_the_pages_fit_a_phone_and_show_no_ids(graded, page):
    long = "+".join("abcdefghijklmnopqrstuvwxyz")
    quiz.mark(graded, "bo", 1, f"${long}$\n\n$${long}$$\n\n$\\bad{{{long * 2}}}$")
    run(graded, "feedback", "quiz")
    run(graded, "report", "quiz")
    page.set_viewport_size({"width": 390, "height": 800})
    for path in (graded.feedback("quiz", "bo") / "quiz.html", graded.root / "reports/quiz.html"):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert "test_large" not in page.content()


@pytest.mark.parametrize("inner", ["Options", "Hint", "Hint: add", "What to hand in"])
def test_a_heading_inside_a_question_is_not_its_title(inner):
    cells = quiz.master().cells
    cells[-3].source = f"## Why is it even?\nAbove.\n### {inner}\nBelow."
    first, second = outline_of("quiz", {"quiz": cells}).questions
    assert (first.title, second.title) == ("1. Double it", "Why is it even?")
    assert "Above." in second.parts[0].cell.source


def test_a_report_needs_graded_work(course):
    with pytest.raises(CourseError, match="course-svm grade"):
        run(course, "report", "quiz")
