"""`course-svm site`: the lectures for a reader with a phone and no Python."""

import html
import re
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from course_svm._errors import CourseError
from course_svm.publishing.pages import TEMPLATES
from course_svm.publishing.site import table_of_contents
from tests.publishing.lecture import (
    assert_question_and_widget_work,
    raw_markup,
    run,
    typeset,
    watch,
)
from tests.test_distributions import MASTERS, secrets

ROOT = Path(__file__).parents[2]
PHONE = {"width": 375, "height": 740}


def dead_links(site):
    """The links to a file, or to a place in a page, that is not there."""
    pages = {page.name: page.read_text(encoding="utf-8") for page in site.glob("*.html")}
    for name, text in pages.items():
        for link in re.findall(r'\s(?:href|src)="([^":]+)"', text):
            address = urlsplit(link)
            file, anchor = unquote(address.path) or name, unquote(address.fragment)
            if not (site / file).exists() or (anchor and f'id="{anchor}"' not in pages[file]):
                yield name, link


@contextmanager
def served(folder):
    files = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.slow
def test_the_instructors_lecture_reads_on_a_phone_with_no_network(course, page):
    site = course.root / "site"
    site.mkdir()
    for name, text in {"CNAME": "svm.test", "old.html": "", ".course-svm-site": "old.html"}.items():
        (site / name).write_text(text, encoding="utf-8")
    assert "WARNING" not in run(course.root, "site", "site")
    assert (site / "CNAME").exists() and not (site / "old.html").exists()
    assert list(dead_links(site)) == []

    faults = watch(page)
    page.set_viewport_size(PHONE)
    assert typeset(page, site / "07_bowls.html") == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.get_by_role("link", name="the end").get_attribute("href") == "#the-last-word"
    assert_question_and_widget_work(page, lambda part: part.scroll_into_view_if_needed())
    panel, legend = page.locator(".svm-parts svg").all()
    figure = page.locator(".image-reference img")
    for picture, full_width in [
        (legend, legend.evaluate("svg => svg.viewBox.baseVal.width")),
        (figure, int(figure.get_attribute("width"))),
    ]:
        shown = picture.evaluate("picture => picture.getBoundingClientRect().width")
        assert 10 * 100 / 72 * shown / full_width >= 10  # the pixels of 10-point text
    assert panel.bounding_box()["width"] < PHONE["width"]
    for folded, opener in {"the number is 42": "Show the code", "By": "Solution"}.items():
        text = page.locator("details").get_by_text(folded).first
        assert not text.is_visible()
        page.locator("summary", has_text=opener).click()
        assert text.is_visible()

    page.locator(".bd-header-article .primary-toggle").click()
    page.get_by_role("link", name="The library", exact=True).click()
    page.get_by_role("heading", name="The library").first.wait_for()
    page.goto(f"{(site / 'search.html').as_uri()}?q=parabola")
    page.locator("#search-results").get_by_role("link", name="Lecture 7: Bowls").wait_for()
    assert faults == []


FILLER = "Nothing to see.\n\n" * 40 + "$$\\sum_i x_i$$"
PROSE = {
    "start": [
        "# Our class\n\nBegin with [the tour](tour.ipynb). Then read [Bowls](./07_bowls.ipynb).",
        """<a href="07_bowls.ipynb#Mercer's-rule">raw</a> <a href='start.ipynb'>home</a>
        [titled](07_bowls.ipynb#Mercer's-rule "A title") <a href="gone.ipynb">gone</a>
        [manual](../docs/library.md) `<a href="tour.ipynb">` `<!-- code -->`""",
    ],
    "tour": ["# A tour", "<!-- @lecturer minutes=2 Ask if a > zebra.\n\nWait. -->\nHello there."],
    "07_bowls": [
        "# Bowls\n\nA rule for a wide street, and a green door.",
        FILLER,
        "## Mercer's rule",
        FILLER,
        "We classify a *parabola* (抛物线函数) by $x^2$.",
        FILLER,
        "<details><summary>Solution</summary>\n\nIt is a saddle.\n\n</details>",
        FILLER,
        "The door is wide.\n\nHere is the wide door.",
        FILLER,
    ],
}
SEARCHES = {
    "rule": "Mercer’s rule",
    "classified": "We classify",
    "抛物线": "We classify",
    "saddle": "It is a saddle.",
    "wide door": "Here is the wide door.",
}


@pytest.fixture(scope="module")
def prose_site(tmp_path_factory):
    root = tmp_path_factory.mktemp("prose")
    (root / "lectures").mkdir()
    for name, texts in PROSE.items():
        cells = [nbformat.v4.new_markdown_cell(text) for text in texts]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), root / f"lectures/{name}.ipynb")
    assert "WARNING" not in run(root, "site", "site")
    return root / "site"


@pytest.mark.slow
def test_a_search_leads_to_the_words_from_disk_and_from_a_server(prose_site, page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    with served(prose_site) as server:
        for root in (prose_site.as_uri(), server):
            for query, words in SEARCHES.items():
                page.goto(f"{root}/search.html?q={query}")
                page.locator("#search-results a[href*='07_bowls']").first.click()
                passage = page.locator("article").get_by_text(words).last
                page.wait_for_url("**/07_bowls.html*")
                page.evaluate("MathJax.startup.promise")
                expect(passage).to_be_in_viewport(timeout=60_000)
                assert passage.is_visible(), query
        page.goto(f"{server}/search.html?q=parabola")
        quoted = page.locator("#search-results li", has_text="Bowls").locator(".context")
        assert quoted.inner_text() == "We classify a parabola (抛物线函数) by …."
    assert errors == []


@pytest.mark.slow
def test_links_in_html_and_in_markdown_lead_to_the_sites_pages(prose_site):
    page = BeautifulSoup((prose_site / "index.html").read_bytes(), "html.parser")
    assert {link.text: link.get("href") for link in page.select("article p a")} == {
        "the tour": "tour.html",
        "Bowls": "07_bowls.html",
        "raw": "07_bowls.html#mercer-s-rule",
        "home": "index.html",
        "titled": "07_bowls.html#mercer-s-rule",
        "gone": None,
        "manual": "library.html",
    }
    code = [one.text for one in page.select("article code")]
    assert code == ['<a href="tour.ipynb">', "<!-- code -->"]
    assert list(dead_links(prose_site)) == []
    captions = [one.text for one in page.select(".caption-text")]
    assert captions == ["Short courses", "Lectures", "The Python package"]


@pytest.mark.slow
def test_a_comment_for_the_lecturer_is_neither_on_the_site_nor_in_its_search(prose_site):
    for name in ("tour.html", "searchindex.js"):
        text = (prose_site / name).read_text(encoding="utf-8").lower()
        assert "hello" in text and "zebra" not in text


@pytest.mark.parametrize(
    ("names", "linked", "parts"),
    [
        (
            "0_a 1_b data one reference two_1 two_2",
            "one data two_1 0_a one two_1 two_2 0_a 1_b reference data",
            ["one data two_1 two_2", "0_a 1_b", "reference"],
        ),
        ("data one reference", "one reference data", ["", "one data", "reference"]),
        ("10_c 2_b extra mine", "2_b mine 10_c gone", ["", "2_b 10_c mine extra", ""]),
        ("1_a mine", "", ["", "1_a mine", ""]),
    ],
    ids=["everything", "one short course", "an instructor's own", "no start page"],
)
def test_the_contents_have_short_courses_then_lectures_then_the_reference(names, linked, parts):
    def files(stems):
        return [f"{stem}.ipynb" for stem in stems.split()]

    assert list(table_of_contents(files(names), files(linked)).values()) == list(map(files, parts))


@pytest.mark.slow
def test_the_whole_site_is_typeset_moves_and_holds_no_homework_answer(tmp_path, page):
    assert "WARNING" not in run(tmp_path, "site", "site")
    site = tmp_path / "site"
    assert list(dead_links(site)) == []
    faults = watch(page)
    page.set_viewport_size(PHONE)
    for lecture in sorted(ROOT.glob("lectures/[!s]*.ipynb")):
        assert typeset(page, site / f"{lecture.stem}.html") == [], lecture.name
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], lecture.name
        assert page.locator(".svm-recording").count() >= 2 or not lecture.stem[0].isdigit()
        assert raw_markup(page.locator("article").inner_html()) == [], lecture.name
        assert page.locator("article details[open]").count() == 0, lecture.name
    assert faults == []

    pages = "".join(page.read_text(encoding="utf-8") for page in site.glob("*.html"))
    text = "".join(html.unescape(re.sub(r"<[^>]*>", "", pages)).split())
    assert [secret for master in MASTERS for secret in secrets(master) if secret in text] == []


def test_a_folder_that_holds_something_else_is_refused(course):
    with pytest.raises(CourseError, match="not this site"):
        run(course.root, "site", "source")


def test_a_course_gets_the_workflow_that_this_repository_uses():
    assert (ROOT / ".github/workflows/pages.yml").read_bytes() == (
        TEMPLATES / "pages.yml"
    ).read_bytes()
