"""A lecture that has one of everything, and ways to run the command line and watch a page."""

import re
from contextlib import chdir

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner

from course_svm.cli import _app

FOLDED = {"jupyter": {"source_hidden": True}}
REMOVED = FOLDED | {"transient": {"remove_source": True}}
WIDE = " + ".join(f"x_{{{i}}}" for i in range(20))
QUESTION = (
    'widgets.Question("Is $x^2$ convex?", right={"Yes": "It curves up."}, wrong={"No": "Look."})'
)
WIDGET = """
import ipywidgets

def draw(ax, slope):
    ax.plot([0, 1], [0, slope], label="line")
    plots.legend(ax)
    ax.set_ylim(0, 3)
    return f"The slope is {slope} <b>."

widgets.Live(draw, {"slope": ipywidgets.IntSlider(1, min=0, max=2, description="slope")})
"""


def write_lectures(folder):
    cells = [
        ("slide", new_markdown_cell("# Lecture 7: Bowls\n\nSee [the end](#The-last-word).")),
        (
            "skip",
            new_code_cell("from course_svm import plots, widgets\nprint('skipped', 'output')"),
        ),
        ("slide", new_markdown_cell(f"## Convexity\n\n$$\\boxed{{{WIDE}}}$$")),
        ("notes", new_markdown_cell("Mention the parabola $y = x^2$.")),
        ("fragment", new_markdown_cell("Now do [the homework](../assignments/ps1/ps1.ipynb).")),
        ("subslide", new_code_cell("plots.figure().plot([0, 1]);", metadata=REMOVED)),
        ("subslide", new_code_cell(QUESTION, metadata=REMOVED)),
        ("subslide", new_code_cell(WIDGET, metadata=REMOVED)),
        (
            "slide",
            new_markdown_cell("<details><summary>Solution</summary>\n\nBy $2 > 0$.\n</details>"),
        ),
        ("-", new_code_cell("print('the number is', 6 * 7)", metadata=FOLDED)),
        ("slide", new_markdown_cell("## The last word\n\n" + "Too much to say.\n\n" * 30)),
    ]
    for kind, cell in cells:
        cell.metadata.slideshow = {"slide_type": kind}
    start = [new_markdown_cell("# Our class\n\nRead [Bowls](07_bowls.ipynb).")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {"07_bowls": [cell for _, cell in cells], "start": start}.items():
        nbformat.write(new_notebook(cells=content, metadata=kernel), folder / f"{name}.ipynb")


def run(folder, *arguments):
    with chdir(folder):
        return CliRunner().invoke(_app, list(map(str, arguments)), catch_exceptions=False).output


def watch(page):
    """A list that collects whatever an offline page must not do."""
    faults = []
    page.on("request", lambda one: one.url.startswith("http") and faults.append(one.url))
    page.on("requestfailed", lambda one: one.url.endswith(".webp") or faults.append(one.url))
    page.on("pageerror", lambda error: faults.append(str(error)))
    return faults


def typeset(page, path):
    """Open the page, and return the formulas in it that are broken or still TeX."""
    page.goto(path.as_uri())
    page.evaluate("MathJax.startup.promise")
    return page.evaluate("""() => {
        const copy = document.body.cloneNode(true);
        copy.querySelectorAll("script, style, pre, code").forEach((part) => part.remove());
        const broken = [...copy.querySelectorAll("[data-mjx-error], mjx-container [fill=red]")];
        const raw = copy.textContent.match(/.{0,30}(\\$|\\\\[a-z(]{2}).{0,30}/g) ?? [];
        return [...broken.map((part) => part.closest("mjx-container").textContent), ...raw];
    }""")


def raw_markup(html):
    """The HTML and Markdown that a page shows as text, outside its code and formulas."""
    page = BeautifulSoup(html, "html.parser")
    for part in page.select("script, style, pre, code, .math"):
        part.extract()
    text = re.sub(r"(?s)\$\$.+?\$\$|\$.+?\$", "x", page.get_text())
    return re.findall(
        r"(?m).{0,30}(?:</?[a-z]+[ >]|<!--|\*\*|\]\(|`|\|:?-|^#+ |&\w+;).{0,30}", text
    )


def assert_question_and_widget_work(page, show):
    """`show` brings a part of the page into view."""
    show(question := page.locator(".svm-question"))
    assert "It curves up." not in question.inner_text()
    question.get_by_text("Yes").click()
    assert "It curves up." in question.inner_text()

    show(recording := page.locator(".svm-recording"))
    picture = recording.locator("img")
    first = picture.get_attribute("src")
    recording.locator("input").fill("0")
    assert recording.locator("figcaption").inner_text() == "The slope is 0 <b>."
    assert picture.get_attribute("src") != first
    picture.evaluate("picture => picture.decode()")
    recording.get_by_label("Next frame").click()
    assert recording.locator("output").inner_text() == "slope: 1"
    recording.get_by_text("Play").click()
    recording.get_by_text("The slope is 2").wait_for()
