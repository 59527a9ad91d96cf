"""What is drawn is where the mathematics says that it is."""

import subprocess
import sys

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from course_svm import datasets, kernels, plots
from course_svm.geometry import Hyperplane
from course_svm.plots._grid import on_grid
from course_svm.problem import Problem
from course_svm.solvers import solve
from tests.visuals.driving import artist, drawn, labels


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure((7, 4), layout="constrained")).figure.subplots()


def colour_at(ax, point):
    ax.figure.canvas.draw()
    across, up = ax.transData.transform(point).astype(int)
    return np.asarray(ax.figure.canvas.buffer_rgba())[-up, across, :3].astype(int)


def test_classes_differ_in_shape_and_colour_and_are_all_in_view(ax):
    X, y = datasets.blobs()
    plots.points(ax, X, y)
    assert np.array_equal(drawn(ax, "y = +1"), X[y > 0])
    assert np.array_equal(drawn(ax, "y = −1"), X[y < 0])
    discs, squares = artist(ax, "y = +1"), artist(ax, "y = −1")
    assert len(discs.get_paths()[0]) != len(squares.get_paths()[0])
    assert not np.array_equal(discs.get_facecolor(), squares.get_facecolor())
    assert all(ax.viewLim.contains(*x) for x in X)
    assert ax.get_aspect() == 1 and ax.get_xlabel() and ax.get_ylabel()


def test_markers_grow_with_their_multipliers(ax):
    plots.points(ax, [[0, 0], [1, 0], [2, 0]], [1, 1, 1], multipliers=[0, 1, 3])
    none, one, three = artist(ax, "y = +1").get_sizes()
    assert none > 0 and three - none == pytest.approx(3 * (one - none))


@pytest.mark.parametrize("w", [[1, 0], [0, -2], [3, 4], [1e-3, 1e-3], [-50, 1]])
@pytest.mark.parametrize("origin", [0, 1e4])
def test_lines_lie_on_their_levels_and_cross_the_view_without_moving_it(ax, w, origin):
    plane = Hyperplane(w, 0.1 * w[0] - origin * sum(w))
    plots.frame(ax, np.add(origin, [[-1, -2], [1, 2]]), pad=0)
    plots.hyperplane(ax, plane)
    plots.margins(ax, plane)
    assert np.allclose(drawn(ax, "f = 0") @ w + plane.b, 0)
    assert np.allclose(drawn(ax, "f = ±1") @ w + plane.b, [-1, -1, 1, 1])
    assert not any(ax.viewLim.contains(*end) for end in drawn(ax, "f = 0"))
    assert ax.get_xlim() == (origin - 1, origin + 1)


@pytest.mark.parametrize("tint", [plots.sides, plots.boundary])
def test_the_positive_side_is_blue_and_the_negative_orange(ax, tint):
    plots.frame(ax, [[-3, -3], [3, 3]], pad=0)
    tint(ax, Hyperplane([1, -0.5], 0))
    for point, blue in [
        ([2.8, -2.8], True),
        ([0.4, 0], True),
        ([-0.4, 0], False),
        ([-2, 2], False),
    ]:
        red_level, _, blue_level = colour_at(ax, point)
        assert (blue_level > red_level) == blue and blue_level != red_level


def test_slack_runs_from_each_violator_to_its_own_margin_line(ax):
    X, y = [[2, 0], [0.25, 1], [1, 2]], [1, 1, -1]
    plots.slack(ax, Hyperplane([2, 0], 0), X, y)
    assert np.allclose(drawn(ax, "slack"), [[0.25, 1], [0.5, 1], [1, 2], [-0.5, 2]])


def test_a_curved_boundary_is_the_circle_that_it_should_be(ax):
    plots.frame(ax, [[-3, -2.5], [4, 3]], pad=0)
    plots.boundary(ax, lambda X: np.hypot(*X.T) * 2 - 3)
    assert np.allclose(np.hypot(*drawn(ax, "f = 0").T), 1.5, atol=1e-3)
    assert set(np.hypot(*drawn(ax, "f = ±1").T).round(2)) == {1, 2}


def test_a_boundary_out_of_view_draws_no_line(ax):
    plots.boundary(ax, lambda X: np.full(len(X), 5), margins=False)
    assert len(drawn(ax, "f = 0")) == 0 and labels(ax) == ["f = 0"]


@pytest.mark.parametrize(
    "kernel",
    [
        kernels.Linear(),
        kernels.RBF(0.01),
        kernels.RBF(100),
        *(kernels.Polynomial(degree, 0.5, 1) for degree in (1, 2, 5)),
        kernels.RBF(1) + kernels.Linear(),
    ],
    ids=str,
)
def test_the_short_cuts_give_the_values_of_the_plain_sum(kernel):
    X, y = datasets.moons(n=30)
    solution = solve(Problem(X, y, C=10, kernel=kernel))
    x1, x2 = np.linspace(-3, 4, 17), np.linspace(-1, 2, 11)
    nodes = np.array([[a, b] for b in x2 for a in x1])
    plain = kernel(nodes, X) @ (solution.alpha * y) + solution.b
    assert np.allclose(on_grid(solution, x1, x2).ravel(), plain, atol=1e-7)


def test_a_solution_rings_its_support_vectors_and_keeps_the_legend_off_the_data(ax):
    X = [[0, 0], [-2, 1], [3, 4], [6, 3]]
    plots.solution(ax, solve(Problem(X, [-1, -1, 1, 1])), multipliers=True)
    plots.legend(ax)
    ax.figure.canvas.draw()
    assert drawn(ax, "support vector").tolist() == [[0, 0], [3, 4]]
    assert np.allclose(drawn(ax, "f = 0") @ [3, 4], 12.5)
    key = ax.get_legend().get_window_extent()
    assert ax.bbox.x1 < key.x0 and key.x1 <= ax.figure.bbox.x1


@pytest.mark.parametrize("p", [1, 1.5, 2, np.inf])
def test_a_norm_ball_has_its_radius(ax, p):
    plots.norm_ball(ax, p, 2, "ball")
    assert np.allclose(np.linalg.norm(drawn(ax, "ball"), p, axis=1), 2)


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[0, 0, 0]], [1], "two features"),
        ([[0, np.nan]], [1], "NaN"),
        ([[0, 0], [1, 1]], [1], "each of the 2 points"),
    ],
)
def test_points_that_cannot_be_drawn_are_refused_with_the_cause(ax, X, y, cause):
    with pytest.raises(ValueError, match=cause):
        plots.points(ax, X, y)


def test_importing_the_plots_is_light():
    code = "import sys, course_svm.plots; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "matplotlib" in modules
    assert not {"sklearn", "ipywidgets", "sympy", "matplotlib.pyplot"} & set(modules)


def test_stamped_markers_cover_what_traced_ones_do():
    places = np.stack(np.meshgrid(range(6), range(5)), axis=-1).reshape(-1, 2)
    ax = Figure().subplots()
    plots.points(ax, places, np.ones(30), multipliers=[0] * 12 + [1] * 12 + [0.2, 0.5, 0.7] * 2)
    ax.set_axis_off()
    canvas = FigureCanvasAgg(ax.figure)

    def ink():
        canvas.draw()
        red = np.asarray(canvas.buffer_rgba())[..., 0]
        return np.sum(255 - red.astype(int), axis=1).cumsum()  # of all the rows so far

    stamped = ink()
    ax.collections[0].set_facecolor([plots.POSITIVE] * 30)  # so that each is traced
    traced = ink()
    assert np.allclose(stamped, traced, atol=0.03 * traced[-1])
    assert np.array_equal(ax.collections[0].get_offsets(), places)
