"""The widgets of lecture 3, and the regions that they draw."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from course_svm import plots, widgets
from tests.visuals.driving import drag, drawn, sweep


@pytest.fixture
def ax():
    ax = Figure().subplots()
    plots.frame(ax, [[-3, -3], [3, 3]], pad=0)
    return ax


def test_level_curves(ax):
    plots.level_curves(ax, lambda points: np.sum(points**2, axis=1), [1, 4, 100], "circles")
    assert set(np.linalg.norm(drawn(ax, "circles"), axis=1).round(2)) == {1, 2}


@pytest.mark.parametrize(
    ("G", "h", "corners"),
    [
        ([[-1, 0], [0, -1], [1, 1]], [0, 0, 2], {(0, 0), (2, 0), (0, 2)}),
        ([[1, 1]], [0], {(-3, -3), (3, -3), (-3, 3)}),
        ([[1, 0], [-1, 0], [0, 1]], [-1, -1, 0], set()),
    ],
)
def test_a_feasible_region_is_cut_by_its_constraints_and_the_view(ax, G, h, corners):
    plots.feasible_region(ax, G, h)
    assert set(map(tuple, drawn(ax, "feasible").round(9))) == corners


def test_the_gradients_line_up_only_at_the_top_and_the_bottom():
    live = widgets.along_the_constraint()
    plane, _ = live.axes
    for _ in sweep(live):
        assert np.allclose(drawn(plane, "you"), [np.sqrt(2), 0])
        assert "walk clockwise" in live.sentence
    for angle, words in {45: "μ = -0.50", 220: "anticlockwise", 225: "μ = 0.50"}.items():
        live.set(angle=angle)
        assert words in live.sentence


@pytest.mark.parametrize(
    ("target", "x", "alpha"),
    [
        ([0.5, 1], [0.5, 1], [0, 0, 0]),
        ([2, 2], [1, 1], [0, 0, 1]),
        ([3, 0], [2, 0], [0, 1, 1]),
        ([-1, -1.5], [0, 0], [1, 1.5, 0]),
        ([2, 0], [2, 0], [0, 0, 0]),  # active, but with no multiplier
        ([3.9, -1.9], [2, 0], [0, 3.2, 1.6]),  # the star stops at (3.6, -1.6)
    ],
)
def test_walls_push_back(walls, target, x, alpha):
    plane, bars = walls.axes
    drag(walls, target)
    multipliers, slack = ([bar.get_height() for bar in group] for group in bars.containers)
    assert np.allclose(drawn(plane, "optimum x"), x, atol=1e-3)
    assert np.allclose(multipliers, alpha, atol=1e-3)
    assert np.allclose(slack, [*x, 2 - sum(x)], atol=1e-3)
    assert max(multipliers + slack) < bars.get_ylim()[1]
    assert f"α = ({', '.join(map(str, alpha))})" in walls.sentence


@pytest.fixture(scope="module")
def walls():
    return widgets.walls_push_back()


def test_the_saddle_lights_a_lamp_for_each_condition():
    live = widgets.lagrangian_saddle()

    def lamps():
        return "".join(text.get_text() for text in live.axes[1].texts[::2])

    for values in sweep(live):
        assert np.allclose(drawn(live.axes[0], "your (x, α)"), [values["x"], values["alpha"]])
        assert lamps()[1] == "✗✓"[values["x"] >= values["c"]]
    near_misses = {"✗✓✓✓": (1, 1, 1), "✓✗✓✓": (0, 0, 1), "✓✓✗✓": (-0.5, -1, -0.5)}
    for lit, (x, alpha, c) in (near_misses | {"✓✓✓✗": (2, 4, 1)}).items():
        live.set(x=x, alpha=alpha, c=c)
        assert lamps() == lit and "3 of the 4" in live.sentence
    for c in [-1.5, 0, 0.75, 2]:
        live.set(c=c)
        drag(live, [max(c, 0) + 0.1, 2 * max(c, 0) - 0.2])  # near enough, for a hand on a mouse
        assert lamps() == "✓✓✓✓" and "optimal" in live.sentence


def test_each_lower_bound_is_the_minimum_of_the_drawn_lagrangian():
    live = widgets.lower_bounds()
    primal, dual = live.axes
    for _ in sweep(live):
        curve, best = drawn(primal, "L(x, α)")[:, 1], drawn(primal, "feasible x")[:, 1].min()
        bound = drawn(primal, "minimum of L")[0, 1]
        if bound == -np.inf:
            assert curve.argmin() in (0, len(curve) - 1) and "no minimum" in live.sentence
        else:
            assert np.isclose(bound, curve.min(), atol=1e-3)
        assert best == drawn(dual, "optimum p*")[0, 1] >= drawn(dual, "D(α)")[:, 1].max()


def test_the_dual_function_is_drawn_only_as_far_as_the_chosen_alpha():
    live = widgets.lower_bounds(start=2)
    for alpha in [0.3, 5]:
        live.set(alpha=alpha)
        assert np.allclose(drawn(live.axes[1], "D(α)")[-1], [alpha, -1 / (4 * alpha)])


def test_lower_bounds_can_start_on_any_problem():
    assert "no minimum" in widgets.lower_bounds(start=3).sentence
    with pytest.raises(ValueError, match="numbered 0 to 3"):
        widgets.lower_bounds(start=4)
