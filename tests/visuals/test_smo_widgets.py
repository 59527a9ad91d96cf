"""The plot and widgets of lecture 8."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from course_svm import Problem, datasets, plots, widgets
from course_svm.solvers.qp import solve_dual
from tests.visuals.driving import drawn, press, sweep


@pytest.mark.parametrize(
    ("y", "ends"),
    [
        ([1, -1], [[1, 0], [3, 2]]),
        ([-1, 1], [[1, 0], [3, 2]]),
        ([1, 1], [[0, 2], [2, 0]]),
        ([-1, -1], [[0, 2], [2, 0]]),
    ],
)
def test_the_allowed_segment_runs_from_bound_to_bound(y, ends):
    ax = Figure().subplots()
    plots.pair_box(ax, [1.5, 0.5], y, C=3)
    assert sorted(drawn(ax, "allowed").tolist()) == ends
    assert np.allclose(drawn(ax, "constraint line") @ y, np.dot([1.5, 0.5], y))


@pytest.mark.parametrize(
    ("alpha", "y", "C", "cause"),
    [
        ([1, 1], [0, 1], 2, "labels"),
        ([1, 1], [1, 1], np.inf, "finite"),
        ([3, 1], [1, 1], 2, "0 and C"),
    ],
)
def test_a_pair_without_a_box_is_refused(alpha, y, C, cause):
    with pytest.raises(ValueError, match=cause):
        plots.pair_box(Figure().subplots(), alpha, y, C)


def test_one_step_lands_on_the_best_allowed_point():
    live = widgets.smo_step()
    box, gain = live.axes
    for values in sweep(live):
        (before,), (after,) = drawn(box, "before"), drawn(box, "after")
        assert np.isclose((after - before) @ [1, values["y_j"]], 0)
        t = np.linspace(*drawn(box, "allowed")[:, 0] - before[0], 1001)
        gains = values["slope"] * t - values["eta"] * t**2 / 2
        best = [t[gains.argmax()], gains.max()]
        assert np.allclose(drawn(gain, "after"), best, atol=0.01)
        assert np.isclose(after[0] - before[0], best[0], atol=0.01)
    live.set(y_j=1)
    assert "clipped to t = 0.5" in live.sentence
    live.set(slope=0, eta=0)
    assert np.array_equal(drawn(box, "after"), drawn(box, "before"))


@pytest.fixture(scope="module")
def run():
    return widgets.smo_run()


def test_a_run_opens_before_the_primal_has_risen():
    primal = drawn(widgets.smo_run().axes[2], "primal")[:, 1]
    assert len(primal) == 2 and primal[1] < primal[0]


def test_a_run_stays_feasible_and_brackets_the_optimum(run):
    plane, box, climb = run.axes
    X, y = datasets.blobs(n=16, noise=0.9)
    for values in sweep(run):
        optimum = solve_dual(Problem(X, y, C=values["C"])).dual
        dual, primal = drawn(climb, "gap")[:, 1]
        assert dual - 1e-6 <= optimum <= primal + 1e-6
        assert len(drawn(climb, "dual")) == values["step"] + 1
        assert np.all(np.diff(drawn(climb, "dual")[:, 1]) > 0)
        if values["step"] > 0:
            pair = [np.flatnonzero(np.all(x == X, axis=1))[0] for x in drawn(plane, "pair")]
            (before,), (after,) = drawn(box, "before"), drawn(box, "after")
            assert np.isclose(after @ y[pair], before @ y[pair])
            assert after.min() >= 0 and after.max() <= values["C"]


def test_the_buttons_stop_at_both_ends_of_a_run(run):
    step = run.controls["step"]
    run.set(step=0, rule="simplified", C=10)
    press(run, "Back")
    assert step.value == 0 and "no boundary yet" in run.sentence
    run.set(step=step.max)
    run.set(rule="second-order", C=1)  # a shorter run
    press(run, "Next")
    assert f"Step {step.max} of {step.max}:" in run.sentence and "done" in run.sentence
    assert np.ptp(drawn(run.axes[2], "gap")[:, 1]) < 0.01
