"""The Validate button, and `update` on an open notebook, in real JupyterLab."""

from copy import deepcopy

import nbformat
import pytest
from playwright.sync_api import expect

from course_svm._errors import CourseError
from course_svm.student.open_notebooks import LOOK_SECONDS, is_open
from tests.browser import PATIENCE
from tests.grading import toy
from tests.grading.running import wait_for
from tests.publishing.lecture import run
from tests.student.test_update import correct, reword


def validate(page):
    page.get_by_role("toolbar").get_by_text("Validate", exact=True).click()
    dialog = page.locator(".jp-Dialog", has_text="Validation Results")
    dialog.wait_for()
    return dialog


@pytest.mark.slow
def test_it_gives_the_table_of_check_and_each_row_leads_to_its_question(
    tmp_path, page, jupyter_lab
):
    cells = toy.master_cells()
    cells[2].source = "## Squares\n\n" + "Take your time.\n\n" * 60
    cells[6].source = "## Means"
    course = toy.toy_course(tmp_path, cells=cells)
    work = toy.answered(course, mean="def mean(values):\n    raise ValueError('<b>mine</b>')")
    work.cells.insert(4, nbformat.NotebookNode(deepcopy(work.cells[3]), id="a-duplicate"))
    nbformat.write(work, tmp_path / "mine.ipynb")
    url = jupyter_lab(tmp_path)

    page.goto(f"{url}/lab/tree/mine.ipynb")
    for _ in range(2):
        page.locator(".jp-Notebook").get_by_role("heading", name="Problem set 1").wait_for()
        text = validate(page).inner_text()
        assert "Total: 3 / 10 points" in text and "there more than once" in text
        assert "ValueError: <b>mine</b>" in text
        assert not [
            one for one in ("Traceback", "assert", "following cell", "test_") if one in text
        ]
        page.locator(".jp-Dialog").get_by_role("link", name="Means").first.click()
        expect(page.locator(".jp-Dialog")).to_have_count(0, timeout=PATIENCE * 1000)
        heading = page.locator(".jp-Notebook").get_by_role("heading", name="Means")
        expect(heading).to_be_in_viewport(timeout=PATIENCE * 1000)
        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(0)")

    page.goto(f"{url}/lab/tree/source/ps1/ps1.ipynb?reset")
    assert "Your notebook passes all the tests" in validate(page).inner_text()


@pytest.mark.slow
def test_update_waits_until_the_notebook_is_closed_so_no_answer_is_lost(
    course, tmp_path, page, jupyter_lab
):
    folder = tmp_path / "workspace"
    folder.mkdir()
    mine = folder / "ps1.ipynb"
    nbformat.write(toy.released(course), mine)
    correct(course, reword)
    command = ("update", mine, course.release("ps1") / "ps1.ipynb")
    page.goto(f"{jupyter_lab(folder)}/lab/tree/ps1.ipynb")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.locator(".jp-CodeCell .cm-content", has_text="def square").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text("square = lambda x: x * x")

    def refused():
        before = mine.read_bytes()
        wait_for(lambda: is_open(mine))
        with pytest.raises(CourseError, match="Save it, close its tab"):
            run(folder, *command)
        assert mine.read_bytes() == before

    refused()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.wait_for_timeout(4000 * LOOK_SECONDS)
    refused()  # a tab without a kernel may hold answers too
    restart = "changeKernel({name: 'python3'}).then(() => null)"
    page.evaluate(f"jupyterapp.shell.currentWidget.sessionContext.{restart}")
    page.wait_for_timeout(2000 * LOOK_SECONDS)
    assert is_open(mine)  # while the kernel starts, and no tab is connected to it yet
    page.evaluate("jupyterapp.shell.currentWidget.close()")
    page.locator(".jp-Dialog").get_by_role("button", name="Save").click()
    wait_for(lambda: not is_open(mine))  # though its kernel goes on
    assert "Answers kept: 1" in run(folder, *command)
    updated = nbformat.read(mine, 4)
    assert toy.find(updated, "square").source == "square = lambda x: x * x"
    assert "for any number" in updated.cells[2].source
