"""The widgets and the flowchart of lecture 0."""

import numpy as np
from matplotlib.figure import Figure

from course_svm import datasets, plots, widgets
from tests.visuals.driving import drawn, sweep

X, y = datasets.moons(80, noise=0.55)
X_test, y_test = datasets.moons(1000, noise=0.55, seed=100)


def vote(points, k):
    nearest = np.linalg.norm(points[:, None] - X, axis=2).argsort(axis=1)[:, :k]
    return np.sign(y[nearest].sum(axis=1))


def test_nearest_neighbours_shows_the_errors_of_a_plain_vote():
    live = widgets.nearest_neighbours()
    plane, curves = live.axes
    lengths = {}
    for values in sweep(live):
        k = values["k"]
        training, test = 100 * np.mean(vote(X, k) != y), 100 * np.mean(vote(X_test, k) != y_test)
        assert np.isclose(dict(drawn(curves, "training"))[k], training)
        assert np.isclose(dict(drawn(curves, "test"))[k], test)
        assert f"test error is {test:.1f}%" in live.sentence
        assert drawn(curves, "your k")[0, 0] == k
        lengths[k] = len(drawn(plane, "f = 0"))
    assert lengths[1] > lengths[79]


def test_a_deeper_tree_never_trains_worse_but_overfits():
    live = widgets.tree_depth()
    live.set(depth=9)
    plane, curves = live.axes
    training, test = drawn(curves, "training")[:, 1], drawn(curves, "test")[:, 1]
    assert np.all(np.diff(training) <= 0) and training[-1] == 0
    assert test.min() < min(test[0], test[-1])
    for values in sweep(live):
        one_straight_cut = np.ptp(drawn(plane, "f = 0"), axis=0).min() < 1e-9
        assert one_straight_cut == (values["depth"] == 1)


def test_easy_points_mislead_least_squares_alone():
    live = widgets.easy_points()
    (ax,) = live.axes
    for values in sweep(live):
        positive, negative = drawn(ax, "y = +1"), drawn(ax, "y = −1")
        points = np.r_[positive, negative]
        labels = np.repeat([1, -1], [len(positive), len(negative)])
        *w, b = np.linalg.lstsq(np.c_[points, np.ones(len(points))], labels)[0]
        assert np.allclose(drawn(ax, "least squares") @ w, -b)
        wrong = np.sum(labels * (points @ w + b) <= 0)
        assert (wrong > 0) == (values["distance"] > 0)
        assert len(drawn(ax, "least squares errs")) == wrong
        assert f"least squares {wrong}, logistic regression 0." in live.sentence


def test_descent_converges_below_the_critical_rate_and_explodes_above_it():
    live = widgets.gradient_descent()
    (ax,) = live.axes
    for values in sweep(live):
        path = drawn(ax, "descent")
        assert len(path) == values["steps"] + 1
        assert np.allclose(path[1] - path[0], values["rate"] * np.array([10, -1]))  # on paper
    live.set(rate=0.07, steps=60)
    assert np.allclose(drawn(ax, "descent")[-1], [5 / 7, -9 / 7], atol=0.01)
    live.set(rate=0.09)
    assert np.abs(drawn(ax, "descent")[-1]).min() > 10


def test_a_flowchart_puts_each_question_above_its_answers():
    ax = Figure().subplots()
    plots.flowchart(ax, ("first?", ("second?", -1, 1), 1))
    boxes = [(text.get_text(), *text.get_position()) for text in ax.texts]
    assert {("−1", 0, 2), ("+1", 1, 2), ("+1", 2, 1), ("second?", 0.5, 1)} < set(boxes)
    assert {("first?", 1.25, 0), ("yes", 0.25, 1.5), ("no", 0.75, 1.5)} < set(boxes)
    assert ax.yaxis_inverted()
