"""A picture is read the same way however it was plotted."""

import pickle

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from course_svm import checks
from course_svm.checks import _drawings

P = np.array([[0.0, 0.0], [1.0, 3.0], [2.0, 1.0], [4.0, 4.0]])
U, V = np.meshgrid(np.linspace(0, 4, 7), np.linspace(0, 4, 7))


def drawing(code):
    ax = Figure().subplots()
    ax.set(xlim=(-1, 5), ylim=(-1, 5))
    names = {"np": np, "P": P, "U": U, "V": V, "Circle": Circle, "LineCollection": LineCollection}
    exec(code, names | {"ax": ax})
    return checks.Drawing(ax)


@pytest.mark.parametrize(
    ("code", "is_there"),
    [
        ("ax.plot([0, 4], [1, 3])", True),
        ("ax.plot([-1e6, 1e6], [1 - 5e5, 1 + 5e5])", True),
        ("ax.plot(U[0], 1 + U[0] / 2, 'o--')", True),
        ("ax.plot([0, 4, np.nan, 0, 4], [0, 0, np.nan, 1, 3])", True),
        ("ax.axline((2, 2), slope=0.5)", True),
        ("ax.axline((2, 2), (4, 3))", True),
        ("ax.contour(U, V, 2 * V - U, levels=[1, 2, 3])", True),
        ("ax.add_collection(LineCollection([[(0, 0), (1, 0)], [(0, 1), (4, 3)]]))", True),
        ("ax.plot([0, 4], [1.2, 3.2])", False),
        ("ax.plot([0, 4], [1.2, 3.2]); ax.set_xlim(-1000, 1000)", False),
        ("ax.plot([0, 4], [1.05, 3.05])", False),
        ("ax.plot([0, 2, 4], [1, 4, 3])", False),
        ("ax.plot([0, 4], [1, 3], 'o')", False),
        ("ax.plot([0, 0.1], [1, 1.05])", False),
        ("ax.plot([10, 14], [6, 8])", False),
        ("ax.plot([0, 4], [1, 3], alpha=0); ax.axhline(0)", False),
        ("ax.plot([0, 4], [1, 3], linewidth=0)", False),
    ],
)
def test_a_line(code, is_there):
    assert drawing(code).has_line([-1, 2], -2) == is_there


def test_lines_along_the_axes():
    picture = drawing("ax.axvline(2); ax.hlines([1], 0, 4)")
    assert picture.has_line([1, 0], -2) and picture.has_line([0, 3], -3)
    assert not picture.has_line([0, 1], -2) and not picture.has_line([0, 0], 0)


def test_points_need_markers_in_view():
    assert drawing("ax.scatter(*P.T)").has_points(P)
    assert drawing("ax.plot(*P.T, 'x')").has_points(P)
    assert not drawing("ax.plot(*P.T)").has_points(P)
    assert not drawing("ax.scatter(*P.T[::-1])").has_points(P)
    assert not drawing("ax.scatter(*P.T); ax.set_xlim(-1, 3)").has_points(P)


@pytest.mark.parametrize(
    ("code", "stand_out"),
    [
        ("ax.scatter(*P.T); ax.scatter(*P[:2].T, s=200, fc='none', ec='k')", True),
        ("ax.scatter(*P.T, s=[90, 90, 20, 20])", True),
        ("ax.scatter(*P.T, c=[1, 1, 0, 0])", True),
        ("ax.plot(*P[:2].T, 'k*', *P[2:].T, 'ko')", True),
        ("ax.scatter(*P.T)\nfor p in P[:2]: ax.add_patch(Circle(p, 0.2, fill=False))", True),
        ("for p in [*P, *P[:2]]: ax.scatter(*p)", True),
        ("ax.scatter(*P.T); ax.plot(*P[:2].T, 'o', ms=15, mfc='none')", True),
        ("ax.scatter(*P.T)", False),
        ("ax.scatter(*P.T); ax.scatter(*P[:2].T, s=200, facecolors='none')", False),
        ("ax.scatter(*P.T); ax.plot(*P[:2].T, 'o', mfc='none', mec='none')", False),
        ("ax.scatter(*P.T); ax.scatter(*P[:2].T, color=(0, 0, 0, 0))", False),
        ("ax.scatter(*P.T, c=[1, 0, 1, 0])", False),
        ("for p in P: ax.scatter(*p)", False),
        ("ax.scatter(*P.T); ax.scatter(*P[:1].T, s=200)", False),
        ("ax.scatter(*P.T); ax.scatter(*P[:3].T, s=200)", False),
    ],
)
def test_points_set_apart(code, stand_out):
    assert drawing(code).sets_apart(P[:2], P[2:]) == stand_out


def test_an_empty_axes_is_no_attempt_and_a_figure_is_no_axes():
    with pytest.raises(checks.NotAttempted):
        drawing("")
    with pytest.raises(checks.WrongAnswer, match="should be an Axes"):
        checks.Drawing(Figure())


def pixels(ax):
    ax.scatter(*P.T)
    ax.axline((2, 2), slope=0.5)
    ax.plot([0, 9], [1, 3])
    return FigureCanvasAgg(ax.figure).print_to_buffer()[0]


def test_a_copy_of_the_kept_axes_is_as_good_as_new_until_a_setting_changes(monkeypatch):
    monkeypatch.setattr(_drawings, "_blank", {})
    _drawings.keep_blank_axes()
    (kept,) = _drawings._blank.values()
    _drawings.new_axes().plot([5, 50])
    assert pixels(pickle.loads(kept)) == pixels(Figure().subplots())
    assert not _drawings.new_axes().has_data()
    with rc_context({"axes.xmargin": 0.4}):
        assert _drawings.new_axes().margins()[0] == 0.4
