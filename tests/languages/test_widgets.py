"""The widgets and the library's reports show no English, and their names stay the same."""

import re

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.text import Text

from course_svm import NotSeparableError, Problem, derivation, psd, solve, widgets
from course_svm.locale import speaking
from course_svm.plots import _english, _lettering
from course_svm.widgets._recording import reading
from tests.languages.test_figures import no_missing_glyphs
from tests.visuals.driving import sweep

NAMES = {"Gram", "Pegasos", "Nyström", "Shift", "Enter", "Delete", "Python", "Jupyter"}
NAMES |= {"exp", "tanh", "xz", "inf", "alpha", "sum", "Kv", "Kz"}
WIDGETS = [name for name in widgets.__all__ if name.islower()]
QUICK = ["smo_step"]


@pytest.fixture(autouse=True)
def chinese():
    with speaking("zh"):
        yield


def english_in(*texts):
    plain = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$", "", " ".join(texts))
    return set(re.findall(r"[A-Za-z][a-zö]+", plain)) - NAMES


def made(name):
    if name == "calibration":
        return widgets.calibration(np.linspace(-2, 2, 8), [-1, -1, 1, -1, 1, -1, 1, 1])
    return getattr(widgets, name)()


def labels_of(live):
    return [text.get_text() for text in live.figure.findobj(Text)]


def words_of(live):
    """All but the caption."""
    controls = live.controls.values()
    view = live.children[-1]
    return [
        *(live._screen.frame["sentence"], view.how_to_wake, view.how_to_use_keys),
        *labels_of(live),
        *(one.description for one in [*controls, *live.buttons.values()]),
        *(getattr(one, "placeholder", "") for one in controls),
        *(label for one in controls for label in getattr(one, "_options_labels", ())),
    ]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in WIDGETS],
)
def test_a_widget_tells_its_story_in_chinese(name):
    with no_missing_glyphs():
        live = made(name)
        for caption in live._tell():
            assert not english_in(caption, *words_of(live))
            assert live._painter._fits()


@pytest.mark.slow
@pytest.mark.parametrize("font", ["", "none"])
@pytest.mark.parametrize("name", sorted(set(WIDGETS) - {"practice"}))
def test_at_the_ends_of_its_controls_nothing_is_english_or_cut_off(name, font, monkeypatch):
    monkeypatch.setenv(_lettering.FONT_VARIABLE, font)
    with no_missing_glyphs():
        live = made(name)
        for _ in sweep(live, errors=True, inert=live.controls):
            assert not english_in(*words_of(live))
            for label in labels_of(live):  # each has its English, and so loses nothing
                missing = _lettering.lacking(label)
                assert not missing or re.search("[a-z]{2}", _english.in_english(label, missing))


def test_code_names_options_and_buttons_in_english():
    live = widgets.playground(kernel="cubic")
    live.story(widgets.Step("", data="circles", press="Reset"))
    assert list(live._tell()) == [""]
    assert [reading(live.controls[name]) for name in ("data", "kernel")] == ["同心圆", "三次"]
    assert live.buttons["Reset"].description == "重置"
    assert not english_in(*words_of(live), live._screen.stand_in(b"")["text/plain"])


def test_guesses_and_questions():
    guess, question = (
        widgets.Guess("a"),
        widgets.Question("问", right={"甲": "对"}, wrong={"乙": "错"}),
    )
    for one in (guess, question):
        page = BeautifulSoup(one._repr_html_(), "html.parser")
        notes = re.findall(r"content: '(.*?)'|(?:placeholder|aria-label)=\"(.*?)\"", str(page))
        assert not english_in(repr(one), page.text, *map("".join, notes))


def test_reports_are_chinese_and_their_values_are_not():
    solution = solve(Problem([[0], [1], [3]], [-1, 1, 1], C=1))
    assert solution.kinds.tolist() == ["bound", "bound", "non-support"]
    assert not english_in(repr(solution.kkt()), repr(solution).partition("):")[2])
    for K in ([[1, 2], [2, 1]], [[1, 0], [0, 1]], [[1, 0], [0.5, 1]]):
        assert not english_in(repr(psd.check_matrix(K)))
    for X in ([[0], [1], [2]], [[0], [0], [2]]):
        with pytest.raises(NotSeparableError) as refusal:
            solve(Problem(X, [1, -1, 1]))
        assert not english_in(str(refusal.value))


def test_the_columns_of_a_report_line_up():
    lines = repr(solve(Problem([[0], [1], [3]], [-1, 1, 1], C=1)).kkt()).splitlines()[1:]
    starts = {len(re.sub("[一-龥]", "..", line.rpartition(" ")[0])) for line in lines}
    assert len(starts) == 1


@pytest.mark.slow
def test_derivations():
    soft = derivation.derive_dual(soft=True)
    for one in (soft, derivation.derive_regression_dual(), derivation.derive_one_class_dual()):
        assert not english_in(one._repr_markdown_())
