"""The widgets of lecture 11 say what their pictures show."""

import re

import numpy as np

from course_svm import widgets
from tests.visuals.driving import drawn, sweep


def test_a_slope_is_a_subgradient_when_its_line_stays_below():
    live = widgets.subgradients()
    list(sweep(live))
    for w, slope in [(1, 1), (1, 0), (0, -4), (0.5, -3.75), (0.5, -3.5), (0.5, 0.5), (0.5, 0.75)]:
        live.set(w=w, slope=slope)
        height = drawn(live.axes[0], "P(w)") - drawn(live.axes[0], "your line")
        assert ("is a subgradient" in live.sentence) == np.all(height >= -1e-9)
    live.set(w=0.5, slope=0)
    assert "minimum" in live.sentence


def test_pegasos_nears_the_minimum_from_above_and_stays_in_view():
    live = widgets.pegasos_run()
    for values in sweep(live):
        progress = live.axes[1]
        steps, gaps = progress.lines[0].get_data()
        low, high = progress.get_ylim()
        assert steps[-1] == values["steps"] and low < min(gaps) and max(gaps) < high
        assert values["steps"] < 5000 or gaps[-1] < gaps[0] / 100


def test_more_features_copy_the_kernel_better():
    live = widgets.approximate_kernel()
    list(sweep(live))

    def error(**values):
        live.set(**values)
        return float(re.search(r"\d\.\d+", live.sentence)[0])

    assert error(D=200) < 200**-0.5 < error(D=20) < 20**-0.5
    assert error(landmarks=True, D=200) == 0  # every point is a landmark
    assert "on 0 of the 200" in live.sentence
