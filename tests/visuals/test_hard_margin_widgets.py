"""The widgets of lecture 2."""

import numpy as np
from sklearn.svm import SVC

from course_svm import datasets, widgets
from tests.visuals.driving import drag, drawn, labels, press, sweep


def shows_the_widest_band(ax):
    """Whether scikit-learn, given the drawn points, agrees with the drawn line and band."""
    positive, negative = drawn(ax, "y = +1"), drawn(ax, "y = −1")
    y = np.repeat([1, -1], [len(positive), len(negative)])
    f = SVC(kernel="linear", C=1e6, tol=1e-8).fit(np.r_[positive, negative], y).decision_function
    scores = f(np.r_[drawn(ax, "f = 0"), drawn(ax, "f = ±1")])
    return np.allclose(scores, [0, 0, -1, -1, 1, 1], atol=0.01)


def test_feasible_classifiers():
    live = widgets.feasible_classifiers()
    weights, data = live.axes
    corners = drawn(weights, "feasible")
    assert np.allclose(corners[corners[:, 0].argmin()], [1, -2])
    for values in sweep(live):
        w, b = values["w"], values["b"]
        broken = sum([b > -1, w + b > -1, 3 * w + b < 1, 5 * w + b < 1])
        assert len(drawn(data, "y f(x) < 1")) == broken
        assert live.sentence.startswith("Not feasible" if broken else "Feasible")
    drag(live, [2, -4], [1.02, -2.03])
    assert np.allclose(drawn(weights, "your (w, b)"), [1, -2]) and "is 0.500" in live.sentence
    live.set(w=0, b=0)
    assert "x = 0, 1, 3, 5" in live.sentence


def test_only_leaving_out_a_support_vector_moves_the_line():
    live = widgets.leave_points_out()
    (ax,) = live.axes
    X, y = datasets.separable(seed=4)
    assert [len(drawn(ax, "left out")) for _ in sweep(live)] == [17, 0]
    press(live, "Keep only the support vectors")
    assert "has not moved" in live.sentence and shows_the_widest_band(ax)
    (only_positive,) = drawn(ax, "y = +1")
    drag(live, only_positive)
    assert "each class" in live.sentence and "f = 0" not in labels(ax)
    drag(live, X[0], X[1])  # a drag switches only the point that it began on
    assert "3 of the 20 points the line has moved" in live.sentence and shows_the_widest_band(ax)


def test_units_turn_the_line_unless_the_features_are_standardised():
    live = widgets.feature_scale()
    seen, back = live.axes
    standardised = []
    for values in sweep(live):
        assert shows_the_widest_band(seen)
        stretch = drawn(seen, "y = +1")[0] / drawn(back, "y = +1")[0]
        support = drawn(back, "support vector")
        assert np.allclose(support * stretch, drawn(seen, "support vector"))
        if values["standardise"]:
            standardised.append(drawn(back, "f = 0"))
        else:
            assert np.allclose(stretch, [1, values["s"]])
            assert shows_the_widest_band(back) == (values["s"] == 1)
    assert len(standardised) > 1 and np.allclose(standardised, standardised[0])
    live.set(s=1, standardise=False)
    assert " 0° away" in live.sentence and shows_the_widest_band(back)


def test_an_outlier_narrows_the_band_and_then_ends_it():
    live = widgets.outlier()
    (ax,) = live.axes
    for _ in sweep(live):
        assert shows_the_widest_band(ax) and "100%" not in live.sentence
    assert [text.get_text() for text in ax.texts] == ["drag me"]
    drag(live, [2, 2])
    assert not ax.texts
    assert "100%" in live.sentence and np.allclose(drawn(ax, "y = +1")[-1], [2, 2])
    drag(live, [2, 2], [-0.8, -0.8])
    assert "no solution" in live.sentence and "f = 0" not in labels(ax) and live.error is None
