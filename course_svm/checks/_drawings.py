"""Read lines and markers back from a matplotlib Axes, however they were plotted.

Artists are recognised by their methods, so matplotlib is imported only to make an Axes.
"""

import base64
import io
import pickle
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_svm.checks._answers import student_code
from course_svm.checks._answers.student_code import StudentFunction, beside_the_answers, quote
from course_svm.checks._failures import NotAttempted, require
from course_svm.checks._wording import say

Points = NDArray[np.float64]

NEAR = 0.01  # as a share of the diagonal of the view
NEAR_A_LINE = 0.004  # likewise; tighter, because a wrong line may run close beside the right one
SHORTEST_LINE = 0.1  # likewise

_blank: dict[str, bytes] = {}  # a pickled Axes, by the settings under which it was made


class Style(NamedTuple):
    """Equal for markers that look alike."""

    form: str
    colours: str


class BlankAxes:
    """Enough for the judge to hand over, since the student's kernel makes the Axes to draw on."""

    transData = None


class Drawing:
    """What can be seen on an Axes, in data coordinates."""

    def __init__(self, ax: Any) -> None:
        require(
            hasattr(ax, "transData"),
            say("The drawing should be an Axes, but it is {value}.", value=quote(ax)),
        )
        self._view, self._curves, marks = _what_is_shown(ax)
        self._marks = [(xy, Style(*style)) for xy, style in marks]
        # Capped, so that zooming far out cannot make every line look right.
        self._size = min(float(np.linalg.norm(self._view[1] - self._view[0])), 10.0)
        require(self._size > 0, say("The limits of the Axes leave nothing to see."))

    @classmethod
    def made_by(cls, draw: Callable[[Any], object]) -> "Drawing":
        """What `draw(ax)` puts on a new Axes, which is not displayed."""
        is_elsewhere = student_code.ask_the_kernel and isinstance(draw, StudentFunction)
        draw(ax := BlankAxes() if is_elsewhere else new_axes())
        return cls(ax)

    def has_line(self, w: ArrayLike, b: float) -> bool:
        """Whether a stretch of the line w.x + b = 0 is drawn, in view."""
        w = np.asarray(w, dtype=float)
        if not w.any():
            return False
        length = 0.0
        for curve in self._curves:
            if (np.abs(curve @ w + b) <= NEAR_A_LINE * self._size * np.linalg.norm(w)).all():
                length += sum(map(self._length_in_view, curve[:-1], curve[1:]))
        return length >= SHORTEST_LINE * self._size

    def has_points(self, points: ArrayLike) -> bool:
        """Whether each of the points has a marker, in view."""
        return all(self._styles_at(point) for point in np.atleast_2d(points))

    def sets_apart(self, points: ArrayLike, others: ArrayLike) -> bool:
        """Whether each of `points` has a marker, such as a ring, that none of `others` has."""
        chosen = [self._styles_at(point) for point in np.reshape(points, (-1, 2))]
        rest = [self._styles_at(point) for point in np.reshape(others, (-1, 2))]
        styles = [style for marks in chosen + rest for style in marks]
        # Plotted one by one, every point gets a colour of its own, and that singles out none.
        is_a_rainbow = (
            len(chosen + rest) == len(styles) == len(set(styles)) > 2
            and len({style.form for style in styles}) == 1
        )
        return not is_a_rainbow and all(marks.difference(*rest) for marks in chosen)

    def _styles_at(self, point: Points) -> set[Style]:
        near = NEAR * self._size
        return {style for xy, style in self._marks if np.linalg.norm(xy - point) <= near}

    def _length_in_view(self, start: Points, end: Points) -> float:
        with np.errstate(all="ignore"):
            crossings = np.sort((self._view - start) / (end - start), axis=0)
        enters, leaves = np.nanmax([0, *crossings[0]]), np.nanmin([1, *crossings[1]])
        return max(leaves - enters, 0) * float(np.linalg.norm(end - start))


@beside_the_answers
def as_markdown(draw: Callable[[Any], object]) -> str:
    """What `draw(ax)` puts on a new Axes, as a picture that Markdown carries inside it."""
    draw(ax := new_axes())
    ax.figure.set_size_inches(4.5, 3.5)
    ax.figure.savefig(picture := io.BytesIO(), format="png", dpi=110, bbox_inches="tight")
    caption, data = say("The drawing"), base64.b64encode(picture.getvalue()).decode()
    return f"![{caption}](data:image/png;base64,{data})"


def new_axes() -> Any:
    from matplotlib.figure import Figure

    blank = _blank.get(_settings())
    return pickle.loads(blank) if blank else Figure().subplots()


def keep_blank_axes() -> None:
    """For a process that will be forked: a copy takes a quarter of the time of a new Axes."""
    _blank[_settings()] = pickle.dumps(new_axes())


def _settings() -> str:
    """All that a new Axes may depend on. A kernel changes the two that are left out."""
    from matplotlib import rcParams

    return repr([one for one in dict.items(rcParams) if one[0] not in ("backend", "interactive")])


@beside_the_answers
def _what_is_shown(ax: Any) -> tuple[Points, list[Points], list[tuple[Points, Any]]]:
    """The corners of the view, the curves and the markers."""
    artists = [a for a in (*ax.lines, *ax.collections, *ax.patches) if _is_visible(a)]
    if not artists:
        raise NotAttempted(
            say("Nothing is drawn on the Axes yet. Use its methods, not those of plt.")
        )
    view = _view_of(ax)
    curves = [curve for artist in artists for curve in _curves_of(ax, artist)]
    marks = [mark for artist in artists for mark in _marks_of(ax, artist)]
    return view, curves, [(xy, tuple(style)) for xy, style in marks]  # a plain tuple is data


def _view_of(ax: Any) -> Points:
    return np.sort([ax.get_xlim(), ax.get_ylim()]).T


def _to_data(ax: Any, transform: Any, xy: Any) -> Points:
    xy = np.ma.filled(np.ma.asarray(xy, dtype=float), np.nan).reshape(-1, 2)
    return ax.transData.inverted().transform(transform.transform(xy))


def _curves_of(ax: Any, artist: Any) -> Iterator[Points]:
    if hasattr(artist, "get_xydata"):  # plot, axline, axhline
        is_stroked = artist.get_linestyle() != "None" and artist.get_linewidth() > 0
        paths = [artist.get_path()] if is_stroked else []
    elif hasattr(artist, "get_paths") and not _is_scatter(artist):  # contour, hlines
        paths = artist.get_paths()
    else:
        paths = []
    for path in paths:
        xy = _to_data(ax, artist.get_transform(), path.vertices)
        drawn = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
        pen_lifts = ~drawn if path.codes is None else ~drawn | (path.codes == path.MOVETO)
        for piece in np.split(np.arange(len(xy)), np.flatnonzero(pen_lifts)):
            yield xy[piece[drawn[piece]]]


def _marks_of(ax: Any, artist: Any) -> Iterator[tuple[Points, Style]]:
    if hasattr(artist, "get_xydata") and artist.get_marker() not in ("None", "none", "", " "):
        xy = _to_data(ax, artist.get_transform(), artist.get_xydata())
        form = [[artist.get_marker()], [artist.get_markersize()]]
        colours = [[artist.get_markerfacecolor()], [artist.get_markeredgecolor()]]
    elif _is_scatter(artist):
        artist.update_scalarmappable()  # turns c=y into colours, as drawing would
        xy = _to_data(ax, artist.get_offset_transform(), artist.get_offsets())
        outlines = [path.vertices.tolist() for path in artist.get_paths()]
        form = [outlines, artist.get_sizes(), artist.get_linewidth()]
        colours = [artist.get_facecolor(), artist.get_edgecolor()]
    elif hasattr(artist, "get_center"):  # Circle
        xy = _to_data(ax, artist.get_data_transform(), artist.get_center())
        form = [[artist.get_width()]]
        colours = [[artist.get_facecolor()], [artist.get_edgecolor()]]
    else:
        return
    low, high = _view_of(ax)
    for k in np.flatnonzero(((low <= xy) & (xy <= high)).all(axis=-1)).tolist():
        if any(_is_ink(values[k % len(values)]) for values in colours if len(values)):
            yield xy[k], Style(_entry(k, form), _entry(k, colours))


def _entry(k: int, properties: list[Any]) -> str:
    """The properties of marker k. matplotlib repeats a list that is too short."""
    entries = [values[k % len(values)] for values in properties if len(values)]
    return str([one.round(8).tolist() if isinstance(one, np.ndarray) else one for one in entries])


def _is_ink(colour: Any) -> bool:
    """Whether this is a colour, and not "none" or wholly transparent."""
    if isinstance(colour, str):
        return colour.lower() != "none"
    return len(colour) < 4 or colour[3] > 0


def _is_visible(artist: Any) -> bool:
    return artist.get_visible() and not np.array_equal(artist.get_alpha(), 0)


def _is_scatter(artist: Any) -> bool:
    return hasattr(artist, "get_sizes") and len(artist.get_sizes()) > 0
