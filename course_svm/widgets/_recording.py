"""Record a widget, so that its picture still moves on a page that has no kernel.

While the environment variable RECORD is set, outputs carry their data under two more MIME types.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import ipywidgets
import numpy as np

from course_svm.locale import say

RECORD = "COURSE_SVM_RECORD"
FRAMES = "application/vnd.course-svm.frames+json"
QUESTION = "application/vnd.course-svm.question+json"

STOPS = 15  # frames along a slider or a drag; a slider's starting place may add one

Take = Iterable[str]  # changes the widget again and again, and yields a caption each time
Snapshot = Callable[[], dict[str, Any]]


def is_recording() -> bool:
    return bool(os.environ.get(RECORD))


def film(take: Take, snapshot: Snapshot) -> list[dict[str, Any]]:
    return [{"caption": caption} | snapshot() for caption in take]


def first_that_moves(takes: Iterable[Take], snapshot: Snapshot) -> dict[str, Any] | None:
    """The frames of the first take in which the picture moves, and the one that was showing."""
    for take in takes:
        before, frames = snapshot(), film(take, snapshot)
        if len({frame["picture"] for frame in frames}) > 1:
            as_before = [frame["picture"] == before["picture"] for frame in frames]
            return {"start": int(np.argmax(as_before)), "frames": frames}
    return None


def takes(controls: Iterable[Any], drag: Take, buttons: Mapping[str, Any]) -> list[Take]:
    """The ways to move a widget with no story, the best first: sliders, a drag, lists, buttons."""
    usable = [control for control in controls if not getattr(control, "disabled", False)]
    sliders = [control for control in usable if hasattr(control, "readout")]
    others = [control for control in usable if control not in sliders]
    return [*map(_turn, sliders), drag, *map(_turn, others), _press(buttons)]


def reading(control: Any) -> str:
    """A control's value as a reader sees it."""
    value = control.value
    if isinstance(getattr(control, "index", None), int):
        option = list(control.options)[control.index]  # `label` is empty until a slider has moved
        text = str(option[0] if isinstance(option, tuple | list) else option)
    elif isinstance(value, bool):
        text = say("on") if value else say("off")
    elif isinstance(control, ipywidgets.FloatLogSlider):
        text = np.format_float_positional(value, 3, fractional=False, trim="-")
    else:
        text = f"{value:g}" if isinstance(value, float) else str(value)
    return "−" + text[1:] if text.startswith("-") else text


def _turn(control: Any) -> Iterator[str]:
    """Take a control through its range, and put it back."""
    start = control.value
    trait, values = _range_of(control)
    for value in values:
        setattr(control, trait, value)
        yield say("{control}: {reading}", control=control.description, reading=reading(control))
    control.value = start


def _range_of(control: Any) -> tuple[str, list[Any]]:
    if isinstance(getattr(control, "index", None), int):
        return "index", _spread(0, len(control.options) - 1, 1, control.index)
    if isinstance(control, ipywidgets.FloatLogSlider):
        power = np.emath.logn(control.base, control.value)
        powers = _spread(control.min, control.max, control.step, power)
        return "value", [control.base**power for power in powers]
    if isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return "value", _spread(control.min, control.max, control.step, control.value)
    return "value", [False, True] if isinstance(control.value, bool) else []


def _spread(low: float, high: float, step: float, start: float) -> list[Any]:
    """Evenly spread stops of a slider, and the one at which it starts."""
    steps = np.linspace(0, round((high - low) / step), STOPS)
    return sorted({round(value, 9) for value in [start, *(low + step * round(n) for n in steps)]})


def _press(buttons: Mapping[str, Any]) -> Iterator[str]:
    for button in buttons.values():
        button.click()
        yield button.description
