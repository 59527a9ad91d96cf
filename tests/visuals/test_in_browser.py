"""Widgets in a real JupyterLab, with a real mouse and keys. Few tests, because starting is slow."""

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from course_svm import datasets, widgets
from tests.browser import PATIENCE, on_page, run_notebook

# Holds the pointer down and moves it 200 times before the kernel can answer once.
BURST = """(canvas, [x, y]) => {
    window.frames_shown = 0;
    new MutationObserver(changes => (window.frames_shown += changes.length)).observe(
        canvas, {attributeFilter: ["aria-label"]});
    for (let i = 200; i >= 0; i--)
        canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: x + i / 4, clientY: y}));
}"""


FORMULAS_SHRINK = """() => [...document.querySelectorAll("mjx-container[display] > mjx-math")].some(
    formula => parseFloat(getComputedStyle(formula).fontSize) < 12)"""
# Holds up each widget's script for longer than anywidget waits, as a busy computer does.
SLOW_SCRIPTS = """const createURL = URL.createObjectURL;
URL.createObjectURL = blob => createURL(blob.type !== "text/javascript" ? blob :
    new Blob(["await new Promise(done => setTimeout(done, 2500));", blob], {type: blob.type}));"""


def show(page, cell_id):
    """Scroll to a cell, which JupyterLab renders only then."""
    index = page.evaluate(
        """async id => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const index = notebook.widgets.findIndex(cell => cell.model.id === id);
            await notebook.scrollToItem(index, "center");
            return index;
        }""",
        cell_id,
    )
    return page.locator(f".jp-Cell[data-windowed-list-index='{index}']")


def pixels(cell):
    return cell.locator(".svm-picture").evaluate("canvas => canvas.toDataURL()")


def says(cell, text):
    expect(cell.locator(".svm-sentence")).to_contain_text(text, timeout=PATIENCE * 1000)


@pytest.mark.slow
def test_a_student_works_through_lecture_1(page, jupyter_lab, tmp_path):
    run_notebook(page, jupyter_lab(tmp_path), "lectures/01_margin_geometry.ipynb")

    question = show(page, "check-distance")
    option = question.locator("details", has_text="That is the score")
    option.locator("mjx-container").first.wait_for()  # the formulas are typeset
    assert not option.get_by_text("Not quite").is_visible()
    option.locator("summary").click()
    option.get_by_text("Not quite").wait_for()

    balls = show(page, "norm-balls")
    says(balls, "The 2-norm of x = (1.2, 0.9) is 1.500")
    before = pixels(balls)
    balls.locator(".noUi-handle").hover()
    page.mouse.down()
    page.mouse.move(1200, 400, steps=5)
    page.mouse.up()
    says(balls, "The max-norm of x = (1.2, 0.9) is 1.200")
    assert pixels(balls) != before

    # A static figure that comes after a widget is still a plain picture.
    show(page, "experiment-figure").locator(".jp-RenderedImage img").wait_for()

    playground, twin = show(page, "playground"), widgets.playground(C=np.inf)
    says(playground, "Misclassified: 0 of 20")
    before = pixels(playground)
    blue, among_orange = datasets.separable()[0][0], [-1.2, -0.7]
    start, end = on_page(playground, twin, blue), on_page(playground, twin, among_orange)
    page.mouse.move(*start)
    page.mouse.down()
    playground.locator(".svm-picture").evaluate(BURST, end)
    page.mouse.up()
    says(playground, "no hard margin")
    assert pixels(playground) != before

    page.mouse.click(*end, button="right")  # it hits only if the last move arrived
    says(playground, "Misclassified: 0 of 19")
    assert page.evaluate("frames_shown") <= 7  # two presses, two releases, and three moves at most
    assert page.locator(".lm-Menu").count() == 0
    page.mouse.click(*start)
    says(playground, "Misclassified: 0 of 20")

    page.set_viewport_size({"width": 700, "height": 900})
    page.wait_for_function(FORMULAS_SHRINK)


@pytest.mark.slow
def test_a_widget_on_a_busy_computer_by_keyboard_and_after_a_restart(page, jupyter_lab, tmp_path):
    source = "from course_svm import widgets\nwidgets.playground([[-1, 0], [1, 0]], [-1, 1])"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source, id="two")])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "two.ipynb")
    url = jupyter_lab(tmp_path)
    page.add_init_script(SLOW_SCRIPTS)
    browser = page.context.new_cdp_session(page)
    browser.send("Emulation.setCPUThrottlingRate", {"rate": 3})
    run_notebook(page, url, "two.ipynb")
    cell = show(page, "two")
    says(cell, "primal 0.5,")
    browser.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    assert not cell.locator(".svm-still").is_visible()

    def keys(*names):
        for name in names:
            page.keyboard.press(name)

    cell.get_by_role("button", name="Reset").focus()
    keys("Tab", "n")  # from the middle to the point on the right
    page.keyboard.down("Shift")
    keys(*["ArrowLeft"] * 4)
    cell.locator(".svm-held polygon").first.wait_for()
    page.keyboard.up("Shift")
    cell.locator(".svm-held polygon").first.wait_for(state="detached")
    assert "primal 0.5," not in cell.locator(".svm-sentence").inner_text()
    keys(*["ArrowUp"] * 8, "Enter")
    says(cell, "Misclassified: 0 of 3")
    keys("Delete")
    says(cell, "Misclassified: 0 of 2")
    keys("p", "p", "Delete")
    says(cell, "A boundary needs two classes")

    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => null)")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    cell.locator(".svm-asleep").get_by_text("Run All Cells").wait_for()
    page.reload()
    error = page.get_by_text("model not found")
    error.wait_for(state="attached")
    page.locator(".svm-still img").wait_for()
    assert page.locator(".svm-still").get_by_text("Run All Cells").is_visible()
    assert not error.is_visible()
    run_notebook(page, url, "two.ipynb")
    says(show(page, "two"), "primal 0.5,")
