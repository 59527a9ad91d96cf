"""What differs in Colab and VS Code, which are known by the kernel's modules and its requests."""

import ast
import sys
from types import ModuleType, SimpleNamespace

import nbformat
import pytest
from bs4 import BeautifulSoup

from course_svm.classroom._course import installed
from course_svm.widgets import Question, _front_end, playground
from course_svm.widgets._formulas import typeset
from course_svm.widgets._recording import RECORD

QUESTION = Question(r"Is $\frac12 \le 1$ <b>?", right={"Yes": "$x<1$"}, wrong={"No": "Count."})


def ask_from(monkeypatch, cell):
    request = {"content": {"allow_stdin": True}, "metadata": {"cellId": cell}}
    shell = SimpleNamespace(kernel=SimpleNamespace(get_parent=lambda: request))
    monkeypatch.setattr(_front_end, "get_ipython", lambda: shell)


def drawings(markup):
    return [svg["aria-label"] for svg in BeautifulSoup(markup, "html.parser").select("svg")]


def test_a_question_brings_its_formulas_drawn_only_where_the_page_would_not_typeset(monkeypatch):
    ask_from(monkeypatch, "check-distance")
    in_jupyter = QUESTION._repr_html_()
    assert drawings(in_jupyter) == [] and r"$\frac12 \le 1$" in in_jupyter

    ask_from(monkeypatch, "vscode-notebook-cell:/lecture.ipynb#W1sZmlsZQ%3D%3D")
    in_vs_code = QUESTION._repr_html_()
    assert drawings(in_vs_code) == [r"$\frac12 \le 1$", "$x<1$"] and "&lt;b&gt;?" in in_vs_code

    ask_from(monkeypatch, None)
    monkeypatch.setitem(sys.modules, "google.colab", ModuleType("google.colab"))
    assert QUESTION._repr_html_() == in_vs_code
    monkeypatch.setenv(RECORD, "1")
    assert QUESTION._repr_html_() == in_jupyter


@pytest.mark.parametrize(
    "text", [r"$\unknown{x}$", "$ $", "It costs $5.", r"$\begin{pmatrix}1&2\\3\end{pmatrix}$"]
)
def test_what_cannot_be_drawn_stays_as_it_was_typed(text):
    assert BeautifulSoup(typeset(text), "html.parser").text == text


def test_every_formula_in_the_lectures_questions_can_be_drawn():
    texts = {
        node.value
        for path in (installed.notebooks() / "lectures").glob("*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code" and "Question(" in cell.source
        for node in ast.walk(ast.parse(cell.source))
        if isinstance(node, ast.Constant) and "$" in str(node.value)
    }
    assert len(texts) > 100
    assert [one for one in texts if "$" in BeautifulSoup(typeset(one), "html.parser").text] == []


def test_a_still_names_the_download_only_where_the_script_is_downloaded(monkeypatch):
    screen = playground()._screen
    assert "download" not in screen.stand_in(b"")["text/html"]
    ask_from(monkeypatch, "vscode-notebook-cell:/lecture.ipynb")
    assert "run all cells. If it stays still" in screen.stand_in(b"")["text/html"]


def test_the_view_refers_to_its_screen_as_widgets_do_so_that_a_front_end_keeps_both():
    live = playground()
    assert live.children[-1].get_state()["screen"] == f"IPY_MODEL_{live._screen.model_id}"
