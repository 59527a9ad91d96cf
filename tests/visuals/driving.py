"""Work a widget as a student would, and read back what it drew."""

import io
import warnings

import ipywidgets
import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.patches import Patch
from PIL import Image


def extremes(control):
    """Both ends of a slider, both states of a tick box, or every option of a list."""
    if isinstance(control, ipywidgets.FloatLogSlider):
        return [control.base**control.min, control.base**control.max]
    if isinstance(control, ipywidgets.SelectionSlider):
        return [control._options_values[0], control._options_values[-1]]
    if hasattr(control, "options"):
        return list(control._options_values)
    return [False, True] if isinstance(control.value, bool) else [control.min, control.max]


def sweep(live, *, errors=False, inert=()):
    """Take each control to its extremes, then all at once, then press each button.

    Yields the values of the controls after each frame, for the caller to assert on. Fails on a
    warning, on an error turned into a sentence (unless `errors`), on a sentence with "nan", on
    text cut off by the figure's edge, and on a control that changes nothing (unless in `inert`).
    """
    start = {name: control.value for name, control in live.controls.items()}
    ends = {name: extremes(control) for name, control in live.controls.items()}

    def frame_after(action, **values):
        with warnings.catch_warnings(action="error"):
            action(**values)
        values = {name: control.value for name, control in live.controls.items()}
        assert errors or live.error is None, f"{values}: {live.error!r}"
        assert live.sentence and "nan" not in live.sentence.replace(".", " ").split(), values
        assert live._painter._fits(), f"{values}: text is cut off at the edge of the figure"
        return values

    for name, options in ends.items():
        frames = set()
        for value in options:
            values = frame_after(live.set, **start | {name: value})
            frames.add((live._screen.frame["jpeg"], live.sentence))
            yield values
        assert name in inert or len(frames) > 1, f"The control {name!r} changes nothing."
    for end in (0, -1) if len(ends) > 1 else ():
        yield frame_after(live.set, **{name: options[end] for name, options in ends.items()})
    live.set(**start)
    for label in live.buttons:
        yield frame_after(press, live=live, label=label)


def press(live, label):
    """Press a button. Unlike `Button.click`, this lets an exception through."""
    for handler in live.buttons[label]._click_handlers.callbacks:
        handler(live.buttons[label])


def drag(live, start, *path, secondary=False, release=True):
    """Press at `start` and move through `path`, in data coordinates. With no path, a click."""
    to_figure = live.axes[0].transData - live.figure.transFigure
    events = [("press", start), *(("move", position) for position in path)]
    for kind, position in events + [("release", events[-1][1])] * release:
        across, up = to_figure.transform(position)
        event = {"kind": kind, "across": across, "up": up, "stamp": 0}
        live._hear(live._screen, event | {"secondary": secondary}, [])


def labels(ax):
    """The labels of everything on the Axes."""
    return ax.get_legend_handles_labels()[1]


def artist(ax, label):
    (found,) = [child for child in ax.get_children() if child.get_label() == label]
    return found


def drawn(ax, label):
    """The coordinates, of shape (m, 2), of the markers, line or patch that has this label."""
    found = artist(ax, label)
    if isinstance(found, PathCollection):
        return np.asarray(found.get_offsets())
    if isinstance(found, Patch):
        return found.get_patch_transform().transform(found.get_path().vertices)
    vertices = found.get_xydata()
    return vertices[~np.isnan(vertices).any(axis=1)]


def picture(live):
    """The frame that the browser was sent, as a PIL image."""
    return Image.open(io.BytesIO(live._screen.frame["jpeg"]))
