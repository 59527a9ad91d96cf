"""Where a figure can be cut, so that a phone can show its panels one below the other."""

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from course_svm.widgets._pointer import DPI


def parts(figure: Figure) -> list[list[int]]:
    """The left, top, width and height of each panel and legend, in CSS pixels.

    Those that overlap, as a legend inside its panel does, make one part.
    """
    separate: list[Bbox] = []
    for box in _boxes(figure):
        while met := [other for other in separate if other.fully_overlaps(box)]:
            separate = [other for other in separate if other not in met]
            box = Bbox.union([box, *met])
        separate.append(box)
    top, scale = figure.bbox.height, DPI / figure.dpi
    return [
        [round(scale * length) for length in (box.x0, top - box.y1, box.width, box.height)]
        for box in (box.padded(2) for box in separate)
    ]


def _boxes(figure: Figure) -> list[Bbox]:
    boxes = [text.get_tightbbox() for text in figure.texts]
    keys = list(figure.legends)
    for ax in figure.axes:
        key = ax.get_legend()
        others = [artist for artist in ax.get_default_bbox_extra_artists() if artist is not key]
        boxes.append(ax.get_tightbbox(bbox_extra_artists=others))
        keys += [key] if key else []
    return [box for box in [*boxes, *(key.get_tightbbox() for key in keys)] if box is not None]
