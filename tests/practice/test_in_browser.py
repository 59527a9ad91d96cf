"""Practice and predictions in JupyterLab, with a real keyboard and mouse."""

from random import Random

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from course_svm.practice.progress import FILE_NAME
from course_svm.practice.skills import all_skills
from tests.browser import CHROMIUM, chromium_page, run_notebook, running_lab
from tests.practice.test_skills import typed

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="There is no Chromium on PATH."),
]
SLOWLY = {"timeout": 60_000}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    with running_lab(folder) as url, chromium_page(height=1400) as page:

        def run(name, *cells):
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            notebook = new_notebook(cells=list(cells), metadata=kernel)
            nbformat.write(notebook, folder / "lectures" / name)
            run_notebook(page, url, f"lectures/{name}")
            return page

        yield run, folder


def test_a_skill_is_practised_and_remembered_after_a_restart(lab):
    run, folder = lab
    cell = new_code_cell("from course_svm import practice\npractice.start('distance', seed=1)")
    rng = Random(1)
    _, task = (all_skills()["distance"].make(rng) for _ in range(2))
    page = run("skill.ipynb", cell)
    output = page.locator(".jp-OutputArea:visible")
    expect(output).to_contain_text("A worked example", **SLOWLY)
    expect(output.get_by_text("To practise, run this cell.")).to_be_hidden()
    output.get_by_role("button", name="Next").click()

    box = output.get_by_role("textbox")
    expect(box).to_be_focused(**SLOWLY)
    box.press_sequentially(typed(task.steps[0].mistakes[0].answer))
    output.get_by_role("button", name="Check").click()
    expect(output).to_contain_text("✗ No bias", **SLOWLY)
    for number, step in enumerate(task.steps, start=1):
        box.fill(typed(step.answer))
        box.press("Enter")
        expect(output.get_by_text("✓")).to_have_count(number, **SLOWLY)
    expect(output).to_contain_text("ready to try alone")
    expect(output.get_by_role("button", name="Next")).to_be_focused()
    page.set_viewport_size({"width": 1280, "height": 600})
    output.get_by_role("button", name="Next").click()
    expect(output.get_by_text("with no help")).to_be_in_viewport(**SLOWLY)
    expect(box).to_be_in_viewport()
    page.set_viewport_size({"width": 1280, "height": 1400})
    assert (folder / FILE_NAME).is_file()

    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.reload()
    expect(output.get_by_text("To practise, run this cell.")).to_be_visible(**SLOWLY)
    expect(output).not_to_contain_text("widget", use_inner_text=True)
    expect(run("again.ipynb", cell).locator(".jp-OutputArea:visible")).to_contain_text(
        "with no help", **SLOWLY
    )


def test_an_explanation_opens_only_after_its_own_guess(lab):
    fold = '<details class="explains-{0}"><summary>Explanation</summary>\n\nWhy {0}.\n\n</details>'
    page = lab[0](
        "guess.ipynb",
        new_code_cell("from course_svm import widgets"),
        new_code_cell("widgets.Guess('picked', ['Wider', 'Narrower'], right='Wider')"),
        new_markdown_cell(fold.format("picked")),
        new_code_cell("widgets.Guess('typed')"),
        new_markdown_cell(fold.format("typed")),
    )
    expect(page.get_by_label("Your guess")).to_be_visible(**SLOWLY)
    picked, typed_one = (page.locator(f".explains-{name}") for name in ("picked", "typed"))

    def note():
        return picked.locator("summary").evaluate("one => getComputedStyle(one, '::after').content")

    for one in (picked, typed_one):
        one.locator("summary").click()
        expect(one.locator("p")).to_be_hidden()
    assert "Make your guess" in note()
    page.get_by_label("Narrower").check()
    expect(picked.locator("p")).to_be_visible()
    expect(typed_one.locator("p")).to_be_hidden()
    assert "not right" in note()
    page.get_by_label("Wider").check()
    assert "was right" in note()
    page.get_by_label("Your guess").press_sequentially("add 3\n")  # no shortcut, and no new page
    expect(typed_one.locator("p")).to_be_visible()
    expect(page.get_by_label("Your guess")).to_have_value("add 3")
