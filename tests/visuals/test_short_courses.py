"""A short course is slides, and not paragraphs: few, with few words, and timed in their notes."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup

from course_svm.classroom._course import installed
from course_svm.publishing.lectures import play_recordings, run
from course_svm.publishing.slides import lay_out

LECTURES = installed.notebooks() / "lectures"
MINUTES = {"one_class": 75, "two_classes_1": 95, "two_classes_2": 95}
each_class = pytest.mark.parametrize("name", MINUTES)
FORMULA = re.compile(r"\$\$.+?\$\$|\$.+?\$", re.DOTALL)


def projected(slide):
    page = BeautifulSoup("".join(part for step in slide.steps for part in step), "html.parser")
    for unseen in page.select("script, style, [hidden]"):
        unseen.extract()
    for fold in page.select("details"):
        fold.replace_with(fold.summary.extract(), " ")
    return page


def words(page):
    """A formula is one word. Code, captions and the options of a question count too."""
    text = FORMULA.sub("x", page.get_text())
    return sum(bool(re.search(r"\w", word)) for word in text.split())


@each_class
def test_the_notes_fill_the_class(name):
    slides = lay_out(nbformat.read(LECTURES / f"{name}.ipynb", 4), LECTURES)
    assert len(slides) <= 35
    assert all(slide.minutes and "".join(slide.notes).strip() for slide in slides)
    assert sum(slide.minutes for slide in slides) == MINUTES[name]


@pytest.mark.slow
@each_class
def test_nearly_every_slide_is_a_picture_or_a_formula_with_few_words(name):
    notebook = run(LECTURES / f"{name}.ipynb")
    play_recordings(notebook)
    pages = [projected(slide) for slide in lay_out(notebook, LECTURES)]
    counts = {number: words(page) for number, page in enumerate(pages, start=1)}
    shows = {
        number
        for number, page in enumerate(pages, start=1)
        if page.img or FORMULA.search(page.get_text())
    }
    good = {number for number in shows if counts[number] < 40}
    print(f"{len(pages)} slides, {len(shows)} show something, {len(good)} briefly. Words: {counts}")
    assert len(pages) <= 35
    assert len(good) >= 0.7 * len(pages), set(counts) - good
    assert max(counts.values()) < 65
