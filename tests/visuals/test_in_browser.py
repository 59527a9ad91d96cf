"""Widgets in a real JupyterLab, with a real mouse and keys. Few tests, because starting is slow."""

from contextlib import suppress

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from course_svm import datasets, widgets
from tests.browser import CHROMIUM, PATIENCE, chromium_page, on_page, run_notebook, running_lab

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
TWO_POINTS = "from course_svm import widgets\nwidgets.playground([[-1, 0], [1, 0]], [-1, 1])"
# A figure that lists the values it has drawn, and cannot draw while there is a file called "hold".
HELD_UP = """import os, time, ipywidgets
from course_svm.widgets import Live
drawn = []
def draw(ax, x):
    while os.path.exists("hold"):
        time.sleep(0.01)
    drawn.append(x)
    return f"{{len(drawn) - 1}} frames, up to {{x}}."
live = Live(draw, {{"x": ipywidgets.IntSlider()}})
live._screen.frame = live._screen.frame | {{"milliseconds": {milliseconds}}}
display(live, live)"""
SESSION = "jupyterapp.shell.currentWidget.sessionContext"

needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="There is no Chromium on PATH.")


def write_notebook(path, **sources):
    """A notebook of code cells, whose ids are the keywords."""
    cells = [nbformat.v4.new_code_cell(source, id=name) for name, source in sources.items()]
    notebook = nbformat.v4.new_notebook(cells=cells)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)


def choose_run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()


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
    write_notebook(tmp_path / "two.ipynb", two=TWO_POINTS)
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
    cell.locator(".svm-asleep").get_by_text("run all cells").wait_for()
    page.reload()
    error = page.get_by_text("model not found")
    error.wait_for(state="attached")
    page.locator(".svm-still img").wait_for()
    assert page.locator(".svm-still").get_by_text("run all cells").is_visible()
    assert not error.is_visible()
    run_notebook(page, url, "two.ipynb")
    says(show(page, "two"), "primal 0.5,")


@pytest.mark.slow
@needs_chromium
def test_a_picture_keeps_its_size_and_has_the_pixels_of_its_screen(jupyter_lab, tmp_path):
    late = "from course_svm import widgets\nlive = widgets.playground()\nlive"
    # ipywidgets clears the view's width after our script has run, as it may on a busy computer.
    layout = "box = live.children[-1].layout; box.width = '9px'; box.width = None; box.top = '0px'"
    write_notebook(tmp_path / "wide.ipynb", late=late)
    with chromium_page(1920, 1080, {"device_scale_factor": 2}) as page:
        run_notebook(page, jupyter_lab(tmp_path), "wide.ipynb")
        picture = show(page, "late").locator(".svm-picture")
        expect(picture).to_have_attribute("width", "1400", timeout=PATIENCE * 1000)
        page.evaluate(f"code => {SESSION}.session.kernel.requestExecute({{code}}).done", layout)
        page.locator(".jupyter-widgets [style*='top: 0px']").wait_for()
        assert picture.bounding_box()["width"] == 700

        # The window moves to another screen.
        screen = {"width": 1900, "height": 1080, "deviceScaleFactor": 1.5, "mobile": False}
        browser = page.context.new_cdp_session(page)
        browser.send("Emulation.setDeviceMetricsOverride", screen)
        expect(picture).to_have_attribute("width", "1050", timeout=PATIENCE * 1000)


@pytest.mark.slow
def test_a_slider_runs_ahead_of_the_kernel_but_not_far(page, jupyter_lab, tmp_path):
    quick, slow = HELD_UP.format(milliseconds=0.001), HELD_UP.format(milliseconds=1000)
    url = jupyter_lab(tmp_path)
    for name, source, on_their_way in [("quick", quick, 3), ("slow", slow, 1)]:
        write_notebook(tmp_path / f"{name}.ipynb", live=source)
        run_notebook(page, url, f"{name}.ipynb")
        first, second = map(show(page, "live").locator(".widget-vbox").nth, (0, 1))
        says(first, "0 frames")
        says(second, "0 frames")
        (tmp_path / "hold").touch()
        for _ in range(10):
            first.locator(".noUi-handle").press("ArrowRight")
        (tmp_path / "hold").unlink()
        for view in (first, second):
            says(view, f"{on_their_way + 1} frames, up to 10.")
            expect(view.locator(".widget-readout")).to_have_text("10")


@pytest.mark.slow
def test_a_widget_says_when_python_does_not_answer(page, tmp_path):
    write_notebook(tmp_path / "two.ipynb", two=TWO_POINTS)
    with running_lab(tmp_path) as url:
        run_notebook(page, url, "two.ipynb")
        cell = show(page, "two")
        note = cell.locator(".svm-asleep").get_by_text("run all cells")
        says(cell, "primal 0.5,")

        page.evaluate(f"{SESSION}.shutdown()")
        cell.locator(".noUi-handle").first.press("ArrowLeft")
        note.wait_for()
        choose_run_all(page)  # as the note says
        note.wait_for(state="hidden")
        says(cell, "primal 0.5,")
    cell.get_by_role("button", name="Clear").dispatch_event("click")  # a dialog may cover it
    note.wait_for()


@pytest.mark.slow
def test_run_all_waits_for_a_kernel_that_is_starting(page, jupyter_lab, tmp_path):
    write_notebook(tmp_path / "early.ipynb", first="runs = [6]", second="runs += [7]", last="runs")
    url, held = jupyter_lab(tmp_path), []

    def hold_the_start(route):
        held.append(route) if route.request.method == "POST" else route.continue_()

    page.route("**/api/sessions?*", hold_the_start)
    with page.expect_request(lambda one: one.method == "POST" and "api/sessions" in one.url):
        page.goto(f"{url}/lab/tree/early.ipynb?reset")
    choose_run_all(page)
    (start,) = held
    start.continue_()
    page.locator(".jp-OutputArea-output", has_text="[6, 7]").wait_for()
    assert page.locator(".jp-InputPrompt").all_inner_texts() == ["[1]:", "[2]:", "[3]:"]


@pytest.mark.slow
@needs_chromium
def test_a_finger_drags_adds_and_deletes_points_and_scrolls_past_them(jupyter_lab, tmp_path):
    write_notebook(tmp_path / "two.ipynb", two=TWO_POINTS, long="# a line\n" * 80)
    twin = widgets.playground([[-1, 0], [1, 0]], [-1, 1])
    with chromium_page(1024, 768, {"has_touch": True}) as page:
        run_notebook(page, jupyter_lab(tmp_path), "two.ipynb")
        cell, browser = show(page, "two"), page.context.new_cdp_session(page)
        says(cell, "primal 0.5,")

        def swipe(start, end):
            places = np.linspace(on_page(cell, twin, start), on_page(cell, twin, end), 10)
            for kind, (x, y) in zip(["touchStart"] + 9 * ["touchMove"], places, strict=True):
                touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
                browser.send("Input.dispatchTouchEvent", touch)
            browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        swipe([1.3, 0], [1, 2])  # a finger is wide, so it may land beside the point
        says(cell, "primal 0.25")
        page.touchscreen.tap(*on_page(cell, twin, [3, -1]))
        says(cell, "Misclassified: 0 of 3")

        top = "document.querySelector('.svm-picture').getBoundingClientRect().top"
        before = page.evaluate(top)
        swipe([-3, -2], [-3, 2])
        page.wait_for_function(f"{top} < {before - 50}")
        cell.get_by_label("a click").select_option("deletes")
        for _ in range(5):  # a tap only stops a page that is still gliding
            page.touchscreen.tap(*on_page(cell, twin, [3.3, -1]))
            with suppress(AssertionError):
                expect(cell.locator(".svm-sentence")).to_contain_text("0 of 2")
                break
        says(cell, "Misclassified: 0 of 2")  # so the scroll added no point
