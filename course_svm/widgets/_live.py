"""A figure that follows its controls: the foundation of every widget with a picture."""

import base64
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Self

import ipywidgets
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure

from course_svm._numerics.threads import own_threads
from course_svm.locale import say
from course_svm.plots._layout import default_size
from course_svm.widgets._front_end import display_with_stand_in, is_unattended
from course_svm.widgets._painter import Painter
from course_svm.widgets._parts import parts
from course_svm.widgets._pointer import DPI, Pointer, lift, marked_pixels, pointer_at
from course_svm.widgets._recording import (
    FRAMES,
    STOPS,
    film,
    first_that_moves,
    is_recording,
    reading,
    takes,
)
from course_svm.widgets._screen import Screen, View
from course_svm.widgets._story import Step

MAX_PIXEL_RATIO = 2  # more is slower, and no sharper to the eye


class Live(ipywidgets.VBox):
    """Controls, a figure and a sentence.

    On every change, `draw(*axes, **values)` is called with emptied Axes and the value of each
    control, and returns the sentence. If it raises ValueError, as a solver does on inseparable
    data, what it drew so far stays and the error becomes the sentence.

    `panels` is a number of Axes in a row, or a function that adds Axes to a Figure and returns
    them. `buttons` and `on_pointer` change whatever `draw` reads; a new frame follows each.
    A button keeps its name in every language, and shows the translation if there is one.
    `held` says where the point is that a drag carries, if any, and the browser moves it at once.
    `hint` says what the pointer can do. It follows the sentence, except in a recording.
    """

    def __init__(
        self,
        draw: Callable[..., str],
        controls: Mapping[str, Any],
        *,
        panels: int | Callable[[Figure], Any] = 1,
        size: tuple[float, float] | None = None,
        buttons: Mapping[str, Callable[[], object]] | None = None,
        on_pointer: Callable[[Pointer], object] | None = None,
        held: Callable[[], np.ndarray | None] | None = None,
        hint: str = "",
    ) -> None:
        self.controls = dict(controls)
        self.buttons = {label: self._button(label, act) for label, act in (buttons or {}).items()}
        self.figure = Figure(size or default_size(panels if isinstance(panels, int) else 2), DPI)
        axes = self.figure.subplots(1, panels) if isinstance(panels, int) else panels(self.figure)
        self.axes = list(np.ravel(axes))
        self.sentence = ""
        self.error: ValueError | None = None

        self._draw, self._on_pointer, self._held = draw, on_pointer, held
        self._hint = hint
        self._story: tuple[Step, ...] = ()
        self._changing = False
        self._drag: Pointer | None = None  # where the pointer is, while it is pressed
        self._painter = Painter(self.figure, self.axes)
        self._screen = Screen(width=round(self.figure.bbox.width), listens=on_pointer is not None)
        self._screen.observe(self._match_display, "pixel_ratio")
        self._screen.on_msg(self._hear)
        for control in self.controls.values():
            control.observe(lambda _: self.refresh(), "value")
        row = [*self.controls.values(), *self.buttons.values()]
        view = View(screen=self._screen, controls=list(self.controls.values()))
        super().__init__([ipywidgets.Box(row, layout={"flex_flow": "row wrap"}), view])
        self.refresh()

    def refresh(self) -> None:
        """Draw a new frame.

        This blocks on purpose. The browser sends a control's newest value only as often as frames
        are drawn (see `_screen/pace.js`), so stale frames never queue up.
        """
        if self._changing:
            return
        started = time.perf_counter()
        # BLAS's idle threads would spin, and take a core from the browser just when it must paint.
        with self._one_change(), own_threads():
            self._painter.wipe()
            values = {name: control.value for name, control in self.controls.items()}
            try:
                self.sentence, self.error = self._draw(*self.axes, **values), None
            except ValueError as error:
                self.sentence, self.error = str(error), error
        held = self._lift_held_point()
        self._painter.paint()
        # At this quality JPEG looks like PNG, and is several times quicker to write and to read.
        jpeg = self._painter.encoded("jpeg", quality=94, subsampling=0)
        with self._screen.hold_sync():  # one message
            self._set_landmarks()
            self._screen.frame = {
                "jpeg": jpeg,
                "sentence": f"{self.sentence}\n{self._hint}".strip(),
                "held": held,
                "milliseconds": 1000 * (time.perf_counter() - started),
            }

    def set(self, **values: Any) -> None:
        """Move several controls, and draw one frame."""
        with self._one_change():
            for name, value in values.items():
                self.controls[name].value = value
        self.refresh()

    def story(self, *steps: Step) -> Self:
        """Say which frames the site and the slides show, in place of any earlier story.

        The live widget stays as it is. With no steps, the frames are chosen automatically.
        """
        for step in steps:
            for kind, wanted, known in [
                ("control", step.settings[0], self.controls),
                ("button", [step.press] if step.press else [], self.buttons),
            ]:
                if unknown := [name for name in wanted if name not in known]:
                    raise ValueError(
                        f"The step {step.caption!r} uses the {kind} {unknown[0]!r}, "
                        f"but the widget has only {list(known)}."
                    )
        self._story = steps
        return self

    @contextmanager
    def _one_change(self) -> Iterator[None]:
        """Controls that move inside this block draw no frames of their own."""
        outer, self._changing = self._changing, True
        try:
            yield
        finally:
            self._changing = outer

    def _button(self, label: str, action: Callable[[], object]) -> ipywidgets.Button:
        def click(_: object) -> None:
            with self._one_change():
                action()
            self.refresh()

        button = ipywidgets.Button(description=say(label), layout={"width": "auto"})
        button.on_click(click)
        return button

    def _match_display(self, change: Any) -> None:
        self.figure.set_dpi(DPI * float(np.clip(change.new, 1, MAX_PIXEL_RATIO)))
        self.refresh()

    def _hear(self, screen: Screen, event: dict[str, Any], _buffers: object) -> None:
        if event["kind"] == "knock":  # the browser asks whether the kernel is still there
            screen.send({"kind": "here"})
            return
        with screen.hold_sync():  # the frame and the answer travel as one message
            screen.answered = event["stamp"]
            pixel = self.figure.transFigure.transform((event["across"], event["up"]))
            self._point(event["kind"], pixel, event["secondary"])

    def _point(self, kind: str, pixel: np.ndarray, secondary: bool = False) -> None:
        """Handle a "press", "move" or "release". A drag counts if it began on the first panel."""
        ax, pressed = self.axes[0], kind == "press"
        counts = ax.bbox.contains(*pixel) if pressed else self._drag is not None
        self._drag = None
        if not counts or self._on_pointer is None:
            return
        if kind != "release":
            self._drag = pointer_at(ax, pixel, pressed, secondary)
            with self._one_change():
                self._on_pointer(self._drag)
        self.refresh()

    def _lift_held_point(self) -> str:
        if self._drag is None or self._held is None or (point := self._held()) is None:
            return ""
        return lift(self._painter.foreground(self.axes[0]), point, self._drag)

    def _set_landmarks(self) -> None:
        if self._on_pointer is None:
            return
        ax, size = self.axes[0], self.figure.bbox.size
        inside = ax.bbox.padded(-0.01).get_points()  # so that a press on the edge still counts
        self._screen.panel = (inside / size).ravel().tolist()
        self._screen.points = [] if self._drag else (marked_pixels(ax) / size).tolist()

    def _ipython_display_(self) -> None:
        """Show the widget, and a still of it for whenever no kernel is running."""
        png = self._painter.encoded("png")
        if is_unattended():  # an export would show dead controls or, offline, nothing
            display(
                self._screen.still(png) | (self._recorded() if is_recording() else {}), raw=True
            )
        else:
            display_with_stand_in(self.model_id, self._screen.stand_in(png))

    def _recorded(self) -> dict[str, Any]:
        recording: dict[str, Any] | None
        if self._story:
            recording = {"start": 0, "frames": film(self._tell(), self._snapshot)}
        else:
            ways = takes(self.controls.values(), self._drag_across(), self.buttons)
            recording = first_that_moves(ways, self._snapshot)
        width, height = (DPI * self.figure.get_size_inches()).round().astype(int).tolist()
        return {FRAMES: recording | {"width": width, "height": height}} if recording else {}

    def _tell(self) -> Iterator[str]:
        """Act out the story, and stop at each frame to give its caption."""
        for step in self._story:
            for settings in step.settings:
                self.set(**settings)
                for name, value in settings.items():
                    if self.controls[name].value != value:  # a slider stops at its end, silently
                        raise ValueError(f"The control {name!r} does not go to {value!r}.")
                if step.press:
                    self.buttons[step.press].click()
                if step.click_at is not None:
                    self._stroke(*self._pixels(step.click_at))
                for leg in pairwise(step.drag):
                    self._stroke(*self._pixels(*leg))
                    yield self._caption(step)
                if len(step.drag) == 0:
                    yield self._caption(step)

    def _caption(self, step: Step) -> str:
        return step.caption.format(**{name: reading(one) for name, one in self.controls.items()})

    def _pixels(self, *places: Any) -> np.ndarray:
        ax = self.axes[0]
        pixels = ax.transData.transform(np.array(places, dtype=float))
        if self._on_pointer is None or not all(ax.bbox.contains(*pixel) for pixel in pixels):
            raise ValueError(f"The pointer can do nothing at {places} in this widget.")
        return pixels

    def _stroke(self, start: np.ndarray, end: np.ndarray | None = None) -> None:
        """Click, or drag to `end`. Then let go, since a held point is missing from the picture."""
        self._point("press", start)
        if end is not None:
            self._point("move", end)
        self._point("release", start)

    def _snapshot(self) -> dict[str, Any]:
        webp = base64.b64encode(self._painter.encoded("webp", quality=85)).decode("ascii")
        picture = f"data:image/webp;base64,{webp}"
        return {"picture": picture, "sentence": self.sentence, "parts": parts(self.figure)}

    def _drag_across(self) -> Iterator[str]:
        """Drag the leftmost point through the middle of the panel, a step at a time."""
        if self._on_pointer is None:
            return
        box = self.axes[0].bbox
        start = next(iter(marked_pixels(self.axes[0])), box.min + box.size / 4)
        for leg in pairwise([start, *np.linspace(start, box.min + box.max - start, STOPS)]):
            self._stroke(*leg)
            yield say("A point is dragged.")
