"""Controls that share one look. Any ipywidget with a `value` works as a control too."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets

from course_svm.locale import say


def slider(label: str, low: float, high: float, value: float, step: float = 0.1) -> Any:
    """A slider over evenly spaced numbers: integers if `step` is one."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(value, min=low, max=high, step=step, **_look(label, "300px"))


def log_slider(label: str, low: int, high: int, value: float) -> Any:
    """A slider from 10**low to 10**high, with ten stops to each power of ten."""
    look = _look(label, "300px")
    return ipywidgets.FloatLogSlider(value, min=low, max=high, readout_format=".3r", **look)


def stops(label: str, options: Iterable[Any] | Mapping[str, Any], value: Any) -> Any:
    """A slider over the given values, or over a mapping from what is shown to the value."""
    return ipywidgets.SelectionSlider(
        options=_listed(options), value=value, **_look(label, "300px")
    )


def choice(label: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None) -> Any:
    """A drop-down list of values, or of a mapping's keys. It starts on `value`, or the first."""
    start = {} if value is None else {"value": value}
    return ipywidgets.Dropdown(options=_listed(options), **start, **_look(label, "auto"))


def switch(label: str, value: bool = False) -> Any:
    """A tick box."""
    return ipywidgets.Checkbox(value, indent=False, **_look(label, "auto"))


def said(names: Iterable[str]) -> dict[str, str]:
    """Options that are shown in the reader's language, while code still sets them by name."""
    return {say(name): name for name in names}


def _listed(options: Iterable[Any] | Mapping[str, Any]) -> list[Any]:
    """A mapping becomes pairs, as ipywidgets 7 warns of it."""
    return list(options.items() if isinstance(options, Mapping) else options)


def _look(label: str, width: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "margin": "2px 16px 2px 0"},
    }
