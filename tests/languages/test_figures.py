"""Labels are drawn in a font that has their letters, or else in English, and never as boxes."""

import io
import json
import logging
import warnings
from contextlib import contextmanager

import nbformat
import pytest
from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from course_svm import plots
from course_svm.locale import CATALOGUES, figures, speaking
from course_svm.plots import _english, _lettering
from course_svm.widgets._formulas import typeset

LABELS = [
    ("two classes", "两类样本"),
    ("{name} gets {2}% right", "正确率 {2}%：{name}"),
    (r"$\frac{{1}}{{2}}$ of {n} points", r"{n} 个点的 $\frac{{1}}{{2}}$"),
    (r"width $\frac{2}{w}$", r"宽度 $\frac{2}{w}$"),
    ("old {:.0%}, new {:.0%}", "旧 {:.0%}，新 {:.0%}"),
    ("first\nsecond", "甲\n乙"),
]


@pytest.fixture
def font():
    with speaking("zh"):
        if not _lettering.spare_font():
            pytest.skip("This test needs a Chinese font.")
        yield


@pytest.fixture
def no_font(monkeypatch, tmp_path):
    """Nor any labels but the library's and those above."""
    (tmp_path / "zh").mkdir()
    (tmp_path / "zh/library.mo").write_bytes((CATALOGUES / "zh/library.mo").read_bytes())
    (tmp_path / "zh/labels.json").write_text(json.dumps(LABELS))
    monkeypatch.setenv(_lettering.FONT_VARIABLE, "none")
    monkeypatch.setattr(_english, "CATALOGUES", tmp_path)
    forget_labels()
    with speaking("zh"):
        yield
    forget_labels()


def forget_labels():
    for cached in (_english._english_of, _english._templates, _english._in_english):
        cached.cache_clear()


@contextmanager
def no_missing_glyphs():
    """Plain text warns of one, and a formula logs it."""
    log = io.StringIO()
    handler = logging.StreamHandler(log)
    handler.setLevel(logging.WARNING)
    logging.getLogger("matplotlib").addHandler(handler)
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            yield
    finally:
        logging.getLogger("matplotlib").removeHandler(handler)
    assert not log.getvalue()


def pixels(label, **style):
    figure = Figure((3, 0.6))
    figure.text(0.05, 0.2, label, **style)
    with no_missing_glyphs():
        return FigureCanvasAgg(figure).print_to_buffer()[0]


@pytest.mark.parametrize("label", ["{}", "{} −1 α₁", "{} $x_1$", r"$\frac{{\text{{{}}}}}{{2}}$"])
@pytest.mark.parametrize("weight", ["normal", "bold"])
def test_each_character_has_a_glyph_of_its_own(font, label, weight):
    assert pixels(label.format("间隔"), weight=weight) != pixels(
        label.format("样本"), weight=weight
    )


def test_the_font_outlasts_a_notebooks_own_settings(font):
    with rc_context({"font.family": ["DejaVu Serif"]}):
        assert pixels("间隔") != pixels("样本")


@pytest.mark.parametrize("label", ["margin −1", "α₁ $\\|w\\| ≤ -1$"])
def test_other_letters_look_as_they_do_in_english(font, label):
    chinese = pixels(label)
    with speaking("en"):
        assert pixels(label) == chinese


def test_a_font_that_matplotlib_has_not_listed_is_found(font, monkeypatch):
    own = [one for one in font_manager.fontManager.ttflist if "mpl-data" in one.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    assert _lettering._spare_font.__wrapped__("zh", "")


def test_a_font_that_only_claims_the_letters_is_not_taken(monkeypatch):
    own = [one for one in font_manager.fontManager.ttflist if "mpl-data" in one.fname]
    gone = font_manager.FontEntry("/no/such/file.ttf", "Microsoft YaHei")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*own, gone])
    monkeypatch.setattr(_lettering, "findSystemFonts", list)
    assert _lettering._spare_font.__wrapped__("zh", "") == ""


@pytest.mark.parametrize(
    ("label", "english"),
    [
        ("两类样本", "two classes"),
        ("第 $j$ 列", "column $j$"),
        ("正确率 97.5%：两类样本", "two classes gets 97.5% right"),
        (r"8 个点的 $\frac{1}{2}$", r"$\frac{1}{2}$ of 8 points"),
        (r"宽度 $\frac{2}{w}$", r"width $\frac{2}{w}$"),
        ("旧 81%，新 82%", "old 81%, new 82%"),
        ("甲\n乙", "first\nsecond"),
        ("两类样本\nn = 3", "two classes\nn = 3"),
        ("两类样本: α = 3", "two classes: α = 3"),
        ("不是两类样本（C = 1）", "(C = 1)"),
        ("x $未知$", "x "),
        ("$x_甲$", "$x_{}$"),
    ],
)
def test_with_no_font_a_label_is_english(no_font, label, english):
    assert pixels(label) == pixels(english)


def test_with_no_font_a_legend_is_still_not_built_twice(no_font):
    ax = Figure().subplots()
    plots.rings(ax, [[0, 0]])
    plots.legend(ax)
    key = ax.get_legend()
    with no_missing_glyphs():
        ax.figure.savefig(io.BytesIO())
    plots.legend(ax)
    assert ax.get_legend() is key


def test_words_in_a_formula_are_left_to_the_browser(no_font):
    with no_missing_glyphs():
        beside, inside = typeset(r"$x \text{若} y$"), typeset(r"$\frac{\text{甲}}{2}$")
    assert "</svg> 若 <svg" in beside
    assert inside == r"$\frac{\text{甲}}{2}$"


def test_only_labels_that_students_can_see_are_listed(tmp_path):
    shown = 'ax.set_title(f"the {n} points")\nprint("not drawn")\nx = "same as ever"'
    release = tmp_path / "release/one/one.ipynb"
    release.parent.mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(shown)]), release)
    known = {
        "the {n} points": "{n} 个点",
        "not drawn": "不画",
        "same as ever": "same as ever",
        "the answer": "答案",
    }
    (tmp_path / "locale/zh").mkdir(parents=True)
    (tmp_path / "locale/zh/one.po").write_text(
        "".join(f'msgid "{ours}"\nmsgstr "{theirs}"\n\n' for ours, theirs in known.items()),
        encoding="utf-8",
    )
    ((path, content),) = figures.label_files("zh", tmp_path / "lectures", tmp_path).items()
    assert path == CATALOGUES / "zh" / _english.LABELS
    assert json.loads(content) == [["the {n} points", "{n} 个点"]]
