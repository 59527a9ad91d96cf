"""Pictures of points, hyperplanes and boundaries. Each draws on a given Axes and fits nothing.

Draw the points first, or call `frame`: lines and boundaries fill the view that they find.
"""

from course_svm.plots import _lettering
from course_svm.plots._boundary import boundary, level_curves, solution
from course_svm.plots._constraints import feasible_region, pair_box
from course_svm.plots._flowchart import flowchart
from course_svm.plots._gram import gram, spectrum
from course_svm.plots._layout import figure, frame, legend
from course_svm.plots._lines import (
    arrow,
    hyperplane,
    margins,
    norm_ball,
    segments,
    sides,
    signpost,
    slack,
)
from course_svm.plots._points import hulls, kinds, names, points, rings
from course_svm.plots._scores import scores
from course_svm.plots._style import ACCENT, GOOD, INK, MUTED, NEGATIVE, POSITIVE
from course_svm.plots._tuning import accuracy_map, reliability

__all__ = [
    "ACCENT",
    "GOOD",
    "INK",
    "MUTED",
    "NEGATIVE",
    "POSITIVE",
    "accuracy_map",
    "arrow",
    "boundary",
    "feasible_region",
    "figure",
    "flowchart",
    "frame",
    "gram",
    "hulls",
    "hyperplane",
    "kinds",
    "legend",
    "level_curves",
    "margins",
    "names",
    "norm_ball",
    "pair_box",
    "points",
    "reliability",
    "rings",
    "scores",
    "segments",
    "sides",
    "signpost",
    "slack",
    "solution",
    "spectrum",
]

_lettering.install()  # for the labels in a translated notebook's own code too
