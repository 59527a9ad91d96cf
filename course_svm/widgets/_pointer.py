"""The pointer, and the markers that it can visit and carry."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.transforms import Affine2D

DPI = 100  # CSS pixels to the inch
REACH = 10  # CSS pixels within which a press hits a point

_PIXELS_PER_POINT = DPI / 72


@dataclass(frozen=True)
class Pointer:
    """A press on the first panel, or a move while pressed, in the coordinates of the data."""

    position: np.ndarray  # a drag that leaves the panel stays on its edge
    pressed: bool  # true for the press, false for the moves that follow it
    secondary: bool  # the right button, or Shift or Ctrl held
    reach: np.ndarray  # how near counts as a hit, along each axis

    def hit(self, X: np.ndarray) -> int | None:
        """The index of the point of X under the pointer, if there is one."""
        distances = np.linalg.norm((X - self.position) / self.reach, axis=1)
        return int(distances.argmin()) if np.any(distances <= 1) else None


def pointer_at(ax: Axes, pixel: np.ndarray, pressed: bool, secondary: bool) -> Pointer:
    pixel = np.clip(pixel, ax.bbox.min, ax.bbox.max)
    nearby = pixel + REACH * ax.figure.dpi / DPI
    position, beside = ax.transData.inverted().transform([pixel, nearby])
    return Pointer(position, pressed, secondary, abs(beside - position))


def marked_pixels(ax: Axes) -> np.ndarray:
    """Where the markers in view are, from left to right."""
    if ax.name == "3d":
        return np.empty((0, 2))
    places = [markers.get_offsets() for markers in _collections(ax.collections)]
    places += [line.get_xydata() for line in ax.lines if line.get_marker() != "None"]
    rows = np.ascontiguousarray(np.vstack([np.empty((0, 2)), *places]))
    distinct = np.unique(rows.view(complex))  # these sort as the rows would, but much faster
    pixels = ax.transData.transform(np.column_stack([distinct.real, distinct.imag]))
    return pixels[np.all((ax.bbox.min <= pixels) & (pixels <= ax.bbox.max), axis=1)]


def lift(artists: Iterable[Artist], point: np.ndarray, pointer: Pointer) -> str:
    """Take the markers at `point` off the picture, and return them as SVG around the pointer.

    The browser can then move them at once, while the kernel is still working on the rest.
    """
    shapes = []
    for markers in _collections(artists):
        places = np.array(markers.get_offsets())
        for i in np.flatnonzero(np.all(places == point, axis=1))[-1:]:
            pixel, hand = markers.get_offset_transform().transform([point, pointer.position])
            shapes.append(_as_svg(markers, i, (pixel - hand) * DPI / markers.figure.dpi))
            places[i] = np.nan
            markers.set_offsets(places)
    return "".join(shapes)


def _collections(artists: Iterable[Artist]) -> list[PathCollection]:
    return [artist for artist in artists if isinstance(artist, PathCollection)]


def _as_svg(markers: PathCollection, i: int, centre: np.ndarray) -> str:
    def own(values: Any) -> Any:
        return values[i % len(values)]  # matplotlib repeats a short list of styles

    def paint(colors: Any) -> str:
        return to_hex(tuple(own(colors)), keep_alpha=True) if len(colors) else "none"

    size = np.sqrt(own(markers.get_sizes())) * _PIXELS_PER_POINT
    to_page = Affine2D().scale(size).translate(*centre).scale(1, -1)
    corners = np.asarray(markers.get_paths()[0].to_polygons(to_page)[0])
    return (
        f'<polygon points="{" ".join(f"{x:.2f},{y:.2f}" for x, y in corners)}" '
        f'fill="{paint(markers.get_facecolor())}" stroke="{paint(markers.get_edgecolor())}" '
        f'stroke-width="{own(markers.get_linewidth()) * _PIXELS_PER_POINT:.2f}"/>'
    )
