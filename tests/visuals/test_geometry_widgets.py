"""The widgets of lecture 1."""

import numpy as np
import pytest

from course_svm import datasets, widgets
from tests.visuals.driving import drag, drawn, labels, sweep

X, y = datasets.separable()


def distances(line, points):
    """From the line through two points, by the area of a parallelogram."""
    (a, b), (c, d) = line[1] - line[0], (points - line[0]).T
    return abs(a * d - b * c) / np.hypot(a, b)


def test_norm_balls():
    live = widgets.norm_balls()
    (ax,) = live.axes
    drag(live, [0, 0], [-1.5, 0.8])
    for values in sweep(live):
        length = {1: 2.3, np.inf: 1.5}[values["p"]]
        assert np.allclose(np.linalg.norm(drawn(ax, "p-norm = 1"), values["p"], axis=1), 1)
        assert np.allclose(np.linalg.norm(drawn(ax, "as long as x"), values["p"], axis=1), length)
        assert f"(-1.5, 0.8) is {length:.3f}" in live.sentence


def test_distance_to_line():
    live = widgets.distance_to_line()
    (ax,) = live.axes
    assert "= 3.00" in live.sentence and np.allclose(drawn(ax, "projection"), [1.2, 1.6])
    drag(live, [3, 4], [-2, 5])
    for values in sweep(live):
        line, (x, foot) = drawn(ax, "f = 0"), drawn(ax, "shortest way")
        assert np.allclose([*line, foot] @ np.array([values["w1"], values["w2"]]), -values["b"])
        assert np.allclose(x, [-2, 5]) and np.isclose((x - foot) @ (line[1] - line[0]), 0)
        assert f"‖w‖ = {distances(line, x):.2f}." in live.sentence
    live.set(w1=0, w2=0)
    assert "no line" in live.sentence and "f = 0" not in labels(ax)


def test_rescaling_moves_the_margin_lines_and_not_the_line():
    live = widgets.rescaling()
    (ax,) = live.axes
    line = drawn(ax, "f = 0")
    margin = distances(line, X).min()
    for values in sweep(live):
        assert np.allclose(distances(line, drawn(ax, "f = 0")), 0)
        assert np.allclose(distances(line, drawn(ax, "f = ±1")), margin / abs(2 * values["c"]))
        assert len(drawn(ax, "y f(x) < 1")) == (len(X) if values["c"] < 0 else 0)
    live.set(c=0.5)
    assert "functional margin: 1.00" in live.sentence and len(drawn(ax, "y f(x) < 1")) == 0
    live.set(c=0)
    assert "no line" in live.sentence


def test_no_line_beats_the_margin_but_the_sliders_come_close():
    live = widgets.beat_the_margin()
    (ax,) = live.axes
    for values in sweep(live):
        angle = np.radians(values["angle"])
        w = np.array([np.cos(angle), np.sin(angle)])
        margins = y * (X @ w - values["shift"])
        assert np.allclose(drawn(ax, "your line") @ w, values["shift"])
        assert ("optimal line" in labels(ax)) == values["reveal"]
        if margins.min() > 0:
            assert f"Your margin is {margins.min():.4f}" in live.sentence
            assert np.allclose(
                distances(drawn(ax, "your line"), drawn(ax, "your margin")), margins.min()
            )
        else:
            assert np.array_equal(drawn(ax, "wrong side"), X[margins <= 0])

    angles = np.radians(np.arange(0, 120, 0.5))
    heights = X @ [np.cos(angles), np.sin(angles)]
    top, bottom = heights[y > 0].min(axis=0), heights[y < 0].max(axis=0)
    best = np.argmax(top - bottom)
    live.set(angle=best / 2, shift=round((top + bottom)[best] / 2, 2), reveal=True)
    optimum = distances(drawn(ax, "optimal line"), X).min()
    mine = distances(drawn(ax, "your line"), X).min()
    assert mine <= optimum == pytest.approx(mine, rel=0.01)
    assert f"record is {mine:.4f}. The margin to beat: {optimum:.4f}" in live.sentence
    assert f"{mine:.4f}" != f"{optimum:.4f}"  # a near miss must not read as a tie
    touched = np.isclose(distances(drawn(ax, "optimal line"), X), optimum)
    assert np.array_equal(drawn(ax, "its nearest points"), X[touched])
