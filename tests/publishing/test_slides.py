"""`course-svm slides`: one file that presents offline and prints."""

import re
from importlib.metadata import distribution

import nbformat
import pytest
from bs4 import BeautifulSoup

from course_svm._errors import CourseError
from course_svm.classroom._course import installed
from course_svm.publishing.lectures import Code, code_display
from course_svm.publishing.slides import lay_out
from tests.publishing.lecture import FOLDED, assert_question_and_widget_work, run, typeset, watch


@pytest.mark.slow
def test_a_deck_presents_offline_and_prints_a_page_for_each_slide(course, page):
    run(course.root, "slides", "7")
    faults = watch(page)
    assert typeset(page, course.root / "07_bowls.html") == []
    assert page.title() == "Lecture 7: Bowls"
    assert "skipped output" not in page.content() and "widgets.Question" not in page.content()

    page.keyboard.press("ArrowRight")
    homework = page.get_by_text("Now do the homework")
    assert page.get_by_text("Convexity").is_visible() and not homework.is_visible()
    page.keyboard.press("Space")
    assert homework.is_visible() and page.locator("main a").count() == 0
    with page.expect_popup() as notes:
        page.keyboard.press("n")
    assert notes.value.get_by_text("Mention the parabola").is_visible()
    assert not page.get_by_text("Mention the parabola").is_visible()

    def show(part):
        page.keyboard.press("Home")
        for _ in range(10):
            if not part.is_visible():
                page.keyboard.press("PageDown")

    assert_question_and_widget_work(page, show)
    caption = page.locator(".svm-recording output")
    for key, slope in [("PageUp", 1), ("ArrowLeft", 0), ("Space", 1), ("PageDown", 2)]:
        page.keyboard.press(key)
        assert caption.is_visible() and caption.inner_text() == f"slope: {slope}"
    page.keyboard.press("PageDown")
    assert not caption.is_visible()
    show(page.get_by_text("Solution in code"))
    assert not page.get_by_text("the number is 42").is_visible()
    page.get_by_text("Solution in code").click()
    assert page.get_by_text("the number is 42").is_visible()

    page.keyboard.press("End")
    page.reload()
    page.wait_for_function("document.querySelector('.current .content').style.scale")
    last_line = page.get_by_text("Too much to say.").last.bounding_box()
    assert last_line["y"] + last_line["height"] < page.viewport_size["height"]
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 7
    assert faults == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["4"], "no lecture 4 .* It has: 7"),
        (["7", "-o", "lectures/07_bowls.ipynb"], "must end in .html"),
        (["source/ps1/ps1.ipynb"], "holds homework or its answers"),
    ],
)
def test_a_slip_is_refused(course, arguments, message):
    with pytest.raises(CourseError, match=message):
        run(course.root, "slides", *arguments)


@pytest.mark.parametrize(
    ("above", "display"),
    [
        ("<details><summary>解答</summary>\n\n42\n</details>", Code.SOLUTION),
        ("The figure shows the solution.", Code.FOLDED),
        ('<details class="explains-c"><summary>Why</summary>\n\n42\n</details>', Code.FOLDED),
    ],
)
def test_a_solution_is_known_by_its_fold_in_any_language(above, display):
    cells = [nbformat.v4.new_markdown_cell(above), nbformat.v4.new_code_cell(metadata=FOLDED)]
    assert code_display(cells, 1) is display


@pytest.mark.parametrize(
    "fold, kind, projected",
    [
        ("explains-c", "notes", [["Ask", "Yes."]]),
        ("explains-c", "-", [["Ask", "Yes. Because."]]),
        ("explains-c", "subslide", [["Ask"], ["Yes. Because."]]),
        ("next-step", "fragment", [["Ask", "Yes. Because."]]),
    ],
)
def test_an_explanation_is_the_next_step(fold, kind, projected, tmp_path):
    text = f'<details class="{fold}"><summary>Why</summary>\n\n**Yes.**\n\nBecause.\n\n</details>'
    answer = nbformat.v4.new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}})
    cells = [nbformat.v4.new_markdown_cell("Ask"), answer]
    slides = lay_out(nbformat.v4.new_notebook(cells=cells), tmp_path)

    def words(parts):
        return " ".join(BeautifulSoup("".join(parts), "html.parser").text.split())

    assert [[words(step) for step in slide.steps] for slide in slides] == projected
    assert words(slides[0].notes) == ("Yes. Because." if kind == "notes" else "")


def test_html_in_prose_stays_html_so_a_solution_stays_folded(tmp_path):
    (tmp_path / "a.png").write_bytes(b"picture")
    prose = '<details><summary>Why</summary>\n\nAs <b>1</b> < 2 <img src="a.png">\n\n</details>'
    cells = [nbformat.v4.new_markdown_cell(prose)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    run(tmp_path, "slides", "mine.ipynb")
    fold = BeautifulSoup((tmp_path / "mine.html").read_bytes(), "html.parser").details
    assert fold.p.text == "As 1 < 2 " and fold.b.text == "1"
    assert fold.img["src"].startswith("data:image/png")


@pytest.mark.parametrize(
    "picture", ['<img src="a.png">', "<img width=9 src=a.png>", "<img src='attachment:b.png'/>"]
)
def test_a_picture_directly_under_the_summary_does_not_end_the_fold(tmp_path, picture):
    (tmp_path / "a.png").write_bytes(b"picture")
    prose = f"Why?\n\n<details><summary>Solution</summary>\n{picture}\n\nBecause.\n\n</details>"
    cell = nbformat.v4.new_markdown_cell(prose, attachments={"b.png": {"image/png": "AAAA"}})
    [slide] = lay_out(nbformat.v4.new_notebook(cells=[cell]), tmp_path)
    fold = BeautifulSoup(slide.steps[0][0], "html.parser").details
    assert "Because." in fold.text and fold.img["src"].startswith("data:image/png")


def test_without_the_typesetter_it_gives_the_command(course, monkeypatch):
    monkeypatch.setattr(installed, "distribution", lambda name: distribution(f"no-{name}"))
    with pytest.raises(CourseError, match="pip install sphinx-mathjax-offline"):
        run(course.root, "slides", "7")


def test_a_lecture_that_fails_is_named_and_gives_no_deck(tmp_path):
    cells = [nbformat.v4.new_code_cell("1 / 0")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    with pytest.raises(CourseError, match="(?s)mine.ipynb does not run.*ZeroDivisionError"):
        run(tmp_path, "slides", "mine.ipynb")
    assert not list(tmp_path.glob("*.html"))


def test_timings_and_directions_go_to_the_notes_alone(tmp_path):
    cells = [
        nbformat.v4.new_markdown_cell("# A\n\n<!-- @lecturer minutes=1.5 -->"),
        nbformat.v4.new_markdown_cell("# B\n\n<!--@lecturer minutes = 2 Ask for *hands*. -->"),
        nbformat.v4.new_markdown_cell("# C"),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    run(tmp_path, "slides", "mine.ipynb")
    page = BeautifulSoup((tmp_path / "mine.html").read_bytes(), "html.parser")
    assert [" ".join(notes.text.split()) for notes in page.select(".notes")] == [
        "1.5 min, from minute 0 to 1.5 of 3.5",
        "2 min, from minute 1.5 to 3.5 of 3.5 Ask for hands.",
        "",
    ]
    assert "hands" not in str(page.select(".content"))
