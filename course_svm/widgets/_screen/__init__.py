"""What the browser shows of a figure: live frames while a kernel runs, and otherwise a still."""

import base64
import html
from importlib.resources import files

import anywidget
import ipywidgets
import traitlets

from course_svm.locale import phrase, say
from course_svm.widgets._front_end import is_colab_or_vs_code

STILL_SCALE = 0.85  # leaves a slide room for a heading and a prompt

_WAKE = phrase("This is a still picture. To wake it, run all cells.")
_NO_SCRIPT = phrase("If it stays still, the page could not download the script for widgets.")
_NO_ANSWER = phrase(
    "Python is not answering, so this is a still picture. If a cell is running, wait for it. "
    "Otherwise run all cells to wake it, and first start Jupyter again if you have stopped it."
)
_KEYS = phrase(
    "Arrow keys move the cursor, and N and P jump to the next and the previous point. "
    "Enter clicks, Shift with an arrow drags, and Delete right-clicks."
)


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


class Screen(ipywidgets.Widget):
    """What the kernel and the browser tell each other about one picture.

    This is apart from its View because anywidget 0.11 drops every message to a widget whose script
    took more than two seconds to load, as it does on a busy computer. A plain model waits.
    """

    # The picture, its sentence and its markers are one value, so that they change together.
    frame = traitlets.Dict().tag(sync=True)
    # Where the cursor may go, and the points that keys jump to, as shares of the picture. They are
    # apart from the frame so that they are sent only when they change.
    # Types are in quotes because Colab's traitlets would fail on the brackets.
    panel: "traitlets.List[float]" = traitlets.List().tag(sync=True)
    points: "traitlets.List[list[float]]" = traitlets.List().tag(sync=True)
    answered = traitlets.Float().tag(sync=True)  # the time stamp of the last pointer event handled
    width = traitlets.Int().tag(sync=True)  # in CSS pixels
    listens = traitlets.Bool().tag(sync=True)  # whether to report the pointer and the keys
    pixel_ratio = traitlets.Float(1).tag(sync=True)  # set by the browser: 2 on a dense display

    def still(self, png: bytes) -> dict[str, str]:
        """The picture and its sentence as ordinary output."""
        data, sentence = base64.b64encode(png).decode("ascii"), self.frame["sentence"]
        text, how = html.escape(sentence), say("(Run this cell to see the picture and move it.)")
        return {
            "text/plain": f"{sentence}\n{how}",
            "image/png": data,
            "text/html": f'<img src="data:image/png;base64,{data}" alt="{text}" '
            f'width="{round(STILL_SCALE * self.width)}">'
            f'<p style="white-space: pre-line; font-size: 15px">{text}</p>',
        }

    def stand_in(self, png: bytes) -> dict[str, str]:
        """A still to put below the widget. It shows only while no View of this screen does."""
        still = self.still(png)
        note = f"{say(_WAKE)} {say(_NO_SCRIPT)}" if is_colab_or_vs_code() else say(_WAKE)
        return still | {
            "text/html": f"<style>{_read('stand_in.css')}</style>"
            f'<div class="svm-still" data-screen="{self.model_id}">'
            f"{still['text/html']}<p><i>{note}</i></p></div>"
        }


class View(anywidget.AnyWidget):
    """The script that shows a Screen. Nothing is ever sent to it after it is made."""

    _esm = _read("pace.js") + _read("input.js") + _read("screen.js")
    _css = _read("screen.css")

    screen = traitlets.Instance(Screen).tag(sync=True, **ipywidgets.widget_serialization)
    controls: "traitlets.List[ipywidgets.Widget]" = traitlets.List().tag(
        sync=True, **ipywidgets.widget_serialization
    )
    how_to_wake = traitlets.Unicode().tag(sync=True)
    how_to_use_keys = traitlets.Unicode().tag(sync=True)

    def __init__(self, screen: Screen, controls: list[ipywidgets.Widget]) -> None:
        super().__init__(
            screen=screen,
            controls=controls,
            how_to_wake=say(_NO_ANSWER),
            how_to_use_keys=say(_KEYS),
        )
