"""The widgets and plots of lectures 4 to 6, apart from the practice problems."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from course_svm import Hyperplane, datasets, plots, widgets
from course_svm.solvers.qp import solve_qp
from tests.visuals.driving import artist, drag, drawn, labels, press, sweep

CLASSES = ["y = +1", "y = −1"]


def points(ax):
    blue, orange = (drawn(ax, label) for label in CLASSES)
    return np.vstack([blue, orange]), np.r_[np.ones(len(blue)), -np.ones(len(orange))]


def by_clarabel(X, y, C):
    """w, b and alpha from the primal QP in (w, b, slack), which no widget uses."""
    n = len(y)
    slack = np.c_[np.zeros((n, 3)), np.eye(n)]
    margins = np.c_[y[:, None] * X, y, np.eye(n)]
    P, q = np.diag([1, 1, 0, *np.zeros(n)]), np.r_[0, 0, 0, np.full(n, C)]
    found = solve_qp(P, q, -np.r_[margins, slack], -np.r_[np.ones(n), np.zeros(n)])
    return Hyperplane(found.x[:2], found.x[2]), found.multipliers[:n]


def test_marker_areas_follow_the_multipliers_as_a_point_is_dragged():
    live = widgets.multipliers()
    (ax,) = live.axes
    start = drawn(ax, "y = +1").copy()
    drag(live, start[0], [0.4, 0.1])
    for values in sweep(live):
        plane, alpha = by_clarabel(*points(ax), C=1000)
        areas = np.concatenate([artist(ax, label).get_sizes() for label in CLASSES])
        assert np.allclose((areas - areas.min()) / np.ptp(areas), alpha / alpha.max(), atol=1e-4)
        assert f"{alpha.sum() / 2:.3g} for blue and {alpha.sum() / 2:.3g} for" in live.sentence
        if values["hulls"]:
            assert np.allclose(plane(drawn(ax, "from p to q")), [1, -1], atol=1e-4)
            p, q = drawn(ax, "from p to q")
            assert np.isclose(np.linalg.norm(p - q), plane.width, atol=1e-4)
    assert np.array_equal(drawn(ax, "y = +1"), start)  # the sweep ends on Reset


def test_hulls_that_meet_are_explained():
    live = widgets.multipliers(hulls=True)
    (ax,) = live.axes
    drag(live, drawn(ax, "y = +1")[0], drawn(ax, "y = −1").mean(axis=0))
    assert "no maximum" in live.sentence and "f = 0" not in labels(ax) and len(ax.patches) == 2
    press(live, "Reset")
    before = points(ax)[0]
    drag(live, [-3.4, -2.7], [0, 0])  # a press on nothing moves nothing
    assert np.array_equal(points(ax)[0], before) and "f = 0" in labels(ax)


def test_the_dual_stays_below_the_primal_and_meets_it_at_the_maximum():
    live = widgets.climb_the_dual()
    hill, ax = live.axes
    for values in sweep(live):
        a2, a3 = values["alpha2"], values["alpha3"]
        w = a2 * np.array([2, 0]) + a3 * np.array(values["third"])
        assert np.allclose(drawn(hill, "your α"), [a2, a3])
        if w.any():
            dual, primal = map(float, re.findall(r"-?\d+\.\d{4}\b", live.sentence)[:2])
            assert dual == pytest.approx(2 * (a2 + a3) - w @ w / 2, abs=1e-4) and dual < primal
            assert np.isclose(np.diff(drawn(ax, "f = 0"), axis=0) @ w, 0)
            rescaled = np.array(re.search(r"w is \((.+), (.+)\)", live.sentence).groups(), float)
            assert rescaled @ rescaled / 2 == pytest.approx(primal, rel=0.01)
        else:
            assert "f = 0" not in labels(ax)
    for third, a2, a3 in [((1, 2), 0.375, 0.25), ((2, 2), 0.5, 0), ((3, 1), 0.5, 0)]:
        live.set(third=third, alpha2=a2, alpha3=a3)
        assert "both are optimal" in live.sentence


def test_each_kind_of_point_is_ringed_and_lies_on_the_step():
    live = widgets.price_of_slack()
    ax, step = live.axes

    def check(C):
        X, y = points(ax)
        plane, alpha = by_clarabel(X, y, C)
        on_step = points(step)[0]
        assert np.allclose(on_step[:, 1], alpha / C, atol=1e-3)
        hinge = np.maximum(0, 1 - on_step[:, 0])  # b need not be unique, but the total slack is
        assert np.isclose(hinge.sum(), plane.slack(X, y).sum(), atol=1e-3)
        assert step.get_xlim()[0] < on_step[:, 0].min() < on_step[:, 0].max() < step.get_xlim()[1]
        share = (alpha / C).round(3)
        kinds = {"bounded: α = C": share == 1, "free: 0 < α < C": (share > 0) & (share < 1)}
        for label, chosen in kinds.items():
            assert set(map(tuple, drawn(ax, label))) == set(map(tuple, X[chosen]))
        assert f"Non-support: {np.sum(share == 0)}." in live.sentence

    check(1)
    for values in sweep(live):
        check(values["C"])


def test_the_bias_is_an_interval_until_C_is_one_half():
    live = widgets.choose_the_bias()
    _, cost = live.axes
    for values in sweep(live):
        C, b = values["C"], values["b"]
        w = min(2 * C, 1)
        price = w**2 / 2 + C * (max(0, 1 - w + b) + max(0, 1 - w - b))
        assert np.allclose(drawn(cost, "optimal b")[:, 0], [w - 1, 1 - w])
        assert np.allclose(drawn(cost, "your b"), [b, price]) and price < cost.get_ylim()[1]
    live.set(C=0.5, b=0)
    assert "are bounded" in live.sentence and "0.00 and 0.00.\nOnly b = 0 " in live.sentence


def test_only_the_right_height_separates_each_data_set():
    live = widgets.lifting()
    space, ax = live.axes
    for values in sweep(live):
        works = (values["data"], values["third"]) == ("circles", "x₁² + x₂²") and values["lift"] > 0
        assert ("f = 0" in labels(ax)) == (len(space.collections) == 1) == works
    radii = np.linalg.norm(drawn(ax, "f = 0"), axis=1)
    assert radii.min() > 0.9 and radii.max() < 2.2  # between the rings
    live.set(data="XOR", third="x₁ x₂", lift=0.5)
    X, y = datasets.xor()
    assert np.allclose(space.lines[0].get_data_3d()[2], X[y > 0].prod(axis=1) / 2)
    assert "A plane separates" in live.sentence


def test_the_series_approaches_the_rbf_kernel():
    live = widgets.rbf_series()
    left, right = live.axes
    for values in sweep(live):
        (x, exact), (_, kept) = drawn(right, "k(x, z)").T, drawn(right, "features kept").T
        assert np.allclose(exact, np.exp(-values["gamma"] * (x - values["z"]) ** 2))
        assert len(left.lines) == values["count"] + 1
        assert f"is {abs(exact - kept).max():.2g}." in live.sentence
        if values["count"] == 1:
            assert x[kept.argmax()] == 0
    live.set(count=30)
    assert np.allclose(drawn(right, "k(x, z)"), drawn(right, "features kept"), atol=1e-8)


@pytest.mark.parametrize(
    "X, corners",
    [
        ([[0, 0], [2, 0], [0, 2], [0.5, 0.5]], {(0, 0), (2, 0), (0, 2)}),
        ([[0, 0], [1, 1]], {(0, 0), (1, 1)}),
        ([[3, 1]], {(3, 1)}),
    ],
)
def test_a_hull_may_be_a_polygon_a_segment_or_a_point(X, corners):
    ax = Figure().subplots()
    plots.hulls(ax, X, np.ones(len(X)))
    (hull,) = ax.patches
    assert set(map(tuple, hull.get_xy())) == corners


def test_scores_drops_a_slack_from_each_violator_only():
    ax = Figure().subplots()
    plots.scores(ax, Hyperplane([0.5], -1), [[-2], [0], [3], [6]], [-1, -1, 1, -1])
    assert drawn(ax, "slack").tolist() == [[3, 1], [3, 0.5], [6, -1], [6, 2]]
    x, f = drawn(ax, "f(x)").T
    assert np.allclose(f, x / 2 - 1)
