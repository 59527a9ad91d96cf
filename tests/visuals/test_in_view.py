"""Wherever the controls and the pointer go, what a widget marks stays inside its Axes."""

import itertools
import random

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.patches import Rectangle
from matplotlib.text import Annotation

from course_svm import plots, widgets
from course_svm.widgets._pointer import marked_pixels
from tests.visuals.driving import extremes
from tests.visuals.test_stories import CELLS, make

SETTINGS = 30  # of the controls, for each widget
GO_ON = {"descent", "feasible x"}  # a path that diverges, and a set without end
SIGNPOSTS = {"maximum, t*": "t*", "projection": ""}  # these can be anywhere, so an arrow points
CLOUD = 100  # so many markers show a spread, and no one of them matters


def places(artist):
    """The pixels of an artist's markers, the corners of a bar, or the head of an arrow."""
    if isinstance(artist, PathCollection):
        return artist.get_offset_transform().transform(np.asarray(artist.get_offsets()))
    if isinstance(artist, Annotation):
        return artist.axes.transData.transform([artist.xy])
    if isinstance(artist, Rectangle):
        return artist.get_window_extent().get_points()
    if artist in artist.axes.lines and artist.get_marker() != "None":
        return artist.get_transform().transform(artist.get_xydata())
    return np.empty((0, 2))


def out_of_view(live):
    for ax in live.axes:
        texts = [text.get_text() for text in ax.texts]
        box = ax.bbox.padded(1)
        for artist in live._painter.foreground(ax) if ax.name != "3d" else ():
            label, pixels = artist.get_label(), places(artist)
            pixels = pixels[np.isfinite(pixels).all(axis=1)]
            is_cloud = artist in ax.lines and len(pixels) > CLOUD
            is_excused = is_cloud or label in GO_ON or SIGNPOSTS.get(label) in texts
            if not is_excused and not all(box.contains(*pixel) for pixel in pixels):
                yield label or artist


def stops(control):
    """A control's ends and its start, and of a slider with a step the places next to its ends."""
    if isinstance(control.value, str) and not hasattr(control, "options"):
        return [control.value]
    ends = extremes(control)
    if hasattr(control, "step") and not hasattr(control, "base"):
        ends += [control.min + control.step, control.max - control.step]
    return list(dict.fromkeys([*ends, control.value]))


def assert_all_stays_in_view(live):
    start = {name: control.value for name, control in live.controls.items()}
    settings = list(itertools.product(*map(stops, live.controls.values())))
    for values in random.Random(0).sample(settings, min(SETTINGS, len(settings))):
        live.set(**dict(zip(start, values, strict=True)))
        assert list(out_of_view(live)) == [], dict(zip(start, values, strict=True))
    live.set(**start)
    for corner in [(0, 0), (0, 1), (1, 1), (1, 0)] if live._on_pointer else ():
        ax = live.axes[0]
        middle, end = ax.transAxes.transform([(0.5, 0.5), corner])
        live._stroke(next(iter(marked_pixels(ax)), middle), end)
        assert list(out_of_view(live)) == [], f"after a drag to the corner {corner}"


def test_the_lower_bound_stays_in_view_in_every_problem():
    assert_all_stays_in_view(widgets.lower_bounds())


@pytest.mark.slow
@pytest.mark.parametrize("name", CELLS)
def test_what_a_lectures_widget_marks_stays_in_view(name):
    with plt.rc_context():  # a lecture may choose larger letters
        assert_all_stays_in_view(make(*CELLS[name]))


@pytest.mark.parametrize("point", [(30, 1), (5, -9), (-4, -4), (5, 2.1)])
def test_a_signpost_in_view_points_the_way_to_a_point_that_is_not(point):
    ax = plt.Figure().add_subplot(xlim=(0, 10), ylim=(0, 2))
    plots.signpost(ax, (5, 1), (9, 2), "near")
    plots.signpost(ax, (5, 1), point, "far")
    (text,) = ax.texts
    way = np.subtract(point, (5, 1))
    assert text.get_text() == "far" and ax.viewLim.fully_contains(*text.xy)
    assert np.allclose(text.get_position(), 10 * way / np.linalg.norm(way))
    assert abs((np.array(text.xy) - (5, 1)) / (5, 1)).max() > 0.7
