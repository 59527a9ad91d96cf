"""Repaint a figure quickly: keep what did not change, and draw only the rest.

Ticks, labels and legends cost matplotlib far more than the data do. So they are drawn once and
kept as pixels, and drawn again only when one of them changes.
"""

import io
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


class Painter:
    """Paints frames of a figure. Whatever is on the figure at the start stays as scenery."""

    def __init__(self, figure: Figure, axes: list[Axes]) -> None:
        self.figure, self.axes = figure, axes
        self._canvas = FigureCanvasAgg(figure)
        self._scenery = {artist for ax in axes for artist in ax.get_children()}
        self._views = [(ax.get_autoscalex_on(), ax.get_autoscaley_on()) for ax in axes]
        self._background: Any = None
        self._background_shows: object = None

    def wipe(self) -> None:
        """Remove the last frame. `Axes.clear` would also rebuild the ticks, which is slow."""
        for ax, (free_x, free_y) in zip(self.axes, self._views, strict=True):
            for artist in self.foreground(ax):
                if artist.axes:  # contours take their labels with them
                    artist.remove()
            ax.containers.clear()
            ax.set_prop_cycle(None)
            ax.relim()
            ax.set_autoscalex_on(free_x)
            ax.set_autoscaley_on(free_y)

    def paint(self) -> None:
        """Turn what is on the Axes into pixels."""
        self._paint_background()
        for ax in self.axes:
            for artist in sorted(self.foreground(ax), key=_back_to_front):
                ax.draw_artist(artist)
            for spine in ax.spines.values() if ax.axison else ():
                ax.draw_artist(spine)

    def encoded(self, format: str, **options: int) -> bytes:
        """The pixels as an image file."""
        file = io.BytesIO()
        rgba = np.asarray(self._canvas.buffer_rgba())
        height, width, _ = rgba.shape
        pixels = Image.frombuffer("RGBX", (width, height), rgba, "raw", "RGBX", 0, 1)  # no copy
        (pixels if format == "jpeg" else pixels.convert("RGB")).save(file, format, **options)
        return file.getvalue()

    def foreground(self, ax: Axes) -> list[Artist]:
        kept = self._scenery | {ax.get_legend()}
        return [artist for artist in ax.get_children() if artist not in kept]

    def _paint_background(self) -> None:
        shows = (self.figure.dpi, self.figure.get_suptitle(), *map(_decorations, self.axes))
        if shows == self._background_shows:
            self._canvas.restore_region(self._background)
            return
        hidden = [a for ax in self.axes for a in self.foreground(ax) if a.get_visible()]
        for artist in hidden:
            artist.set_visible(False)
        self._draw_everything()
        for artist in hidden:
            artist.set_visible(True)
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._background_shows = shows

    def _draw_everything(self) -> None:
        """Lay out the first frame, then only if text would be cut off: axes must hold still."""
        figure = self.figure
        if figure.get_layout_engine() is None or not self._fits():
            figure.set_layout_engine("compressed")
        self._canvas.draw()
        figure.set_layout_engine("none")

    def _fits(self) -> bool:
        drawn, page = self.figure.get_tightbbox(), self.figure.bbox_inches.padded(0.02)
        return page.contains(*drawn.min) and page.contains(*drawn.max)


def _back_to_front(artist: Any) -> tuple[float, float]:
    """As in matplotlib, 3D surfaces lie over all lines, and are projected to find their depth."""
    depth = artist.do_3d_projection() if hasattr(artist, "do_3d_projection") else np.inf
    return -depth, artist.get_zorder()


def _decorations(ax: Any) -> object:
    """Everything about an Axes that shows in the background."""
    key, is_3d = ax.get_legend(), ax.name == "3d"
    return (
        (ax.axison, ax.get_aspect(), ax.get_xlim(), ax.get_ylim()),
        ax.get_proj().tolist() if is_3d else None,  # the point of view
        [ax.get_title(side) for side in ("left", "center", "right")],
        [text.get_text() for text in key.get_texts()] if key else None,
        [
            (axis.get_label_text(), axis.get_major_formatter().format_ticks(ticks), ticks)
            for axis in [ax.xaxis, ax.yaxis, *([ax.zaxis] if is_3d else [])]
            for ticks in [list(axis.get_majorticklocs())]
        ],
    )
