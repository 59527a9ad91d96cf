"""Widgets on feature maps: a lift into three dimensions, and the endless map of the RBF kernel."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_svm import datasets, plots
from course_svm.geometry import Hyperplane
from course_svm.kernels import RBF
from course_svm.locale import phrase, say
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import choice, said, slider, stops
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step

_DATA = {phrase("circles"): datasets.circles, phrase("XOR"): datasets.xor}
_HEIGHTS = {
    "x₁² + x₂²": lambda x1, x2: x1**2 + x2**2,
    "x₁ x₂": lambda x1, x2: x1 * x2,
    "x₁ + x₂": lambda x1, x2: x1 + x2,
}


def lifting() -> Live:
    """Raise points by a third feature, cut them with a plane, and see the cut from above."""

    def panels(figure: Figure) -> list[Any]:
        space = figure.add_subplot(1, 2, 1, projection="3d")
        space.set(xlim=(-3, 3), ylim=(-3, 3), xticks=[-2, 0, 2], yticks=[-2, 0, 2])
        space.set(xlabel="$x_1$", ylabel="$x_2$", zticks=[], proj_type="ortho")
        space.set_title(say("feature space"))
        return [space, figure.add_subplot(1, 2, 2)]

    def draw(space: Any, ax: Axes, data: str, third: str, lift: float, tilt: int) -> str:
        X, y = _DATA[data]()
        heights, plane = _lift(X, third)[:, 2], _cut(data, third)
        space.view_init(elev=tilt, azim=-60 - tilt / 3)  # from above, upright like the input space
        space.set_zlim(min(heights.min(), 0), heights.max())
        for sign, marker, color in [(1, "o", plots.POSITIVE), (-1, "s", plots.NEGATIVE)]:
            x1, x2 = X[y == sign].T
            space.plot(x1, x2, lift * heights[y == sign], marker, color=color, markersize=4)
        plots.frame(ax, [[-3, -3], [3, 3]], pad=0)
        plots.points(ax, X, y)
        ax.set_title(say("input space"))
        if lift == 0:
            sentence = say("The points still lie flat, and no straight cut separates them.")
        elif plane is None:
            sentence = say(
                "With the height {third}, no plane separates these classes.", third=third
            )
        else:
            (w1, w2, w3), b = plane.w, plane.b
            x1, x2 = np.meshgrid([-2.6, 2.6], [-2.6, 2.6])
            level = -(w1 * x1 + w2 * x2 + b) / w3
            space.plot_surface(x1, x2, lift * level, color=plots.GOOD, alpha=0.25, shade=False)
            plots.boundary(ax, lambda points: plane(_lift(points, third)), margins=False)
            sentence = say(
                "A plane separates the lifted points. "
                "The places lifted exactly onto it form the curve f = 0."
            )
        plots.legend(ax)
        height = f"{lift:g}·({third})" if lift else "0"
        return f"φ(x) = (x₁, x₂, {height}).\n{sentence}"

    controls = {
        "data": choice(say("data"), said(_DATA)),
        "third": choice(say("height"), list(_HEIGHTS)),
        "lift": slider(say("lift"), 0, 1, 1, 0.05),
        "tilt": slider(say("view from (°)"), 0, 90, 12, 3),
    }
    live = Live(draw, controls, panels=panels, size=(9, 4))
    return live.story(
        Step(say("The circles lie flat: the lift is {lift}."), lift=0),
        Step(say("Raise them by the height {third}: the lift is {lift}."), lift=[0.3, 0.6, 1]),
        Step(say("Now XOR, with the same height, {third}."), data="XOR"),
        Step(say("XOR, with the height {third}."), third=["x₁ + x₂", "x₁ x₂"]),
        Step(say("Look down on it, from {tilt}°."), tilt=[45, 90]),
    )


def rbf_series() -> Live:
    """Keep more and more of the RBF kernel's features, and see their inner product approach it."""
    x = np.linspace(-4, 4, 321)[:, None]

    def draw(left: Axes, right: Axes, count: int, z: float, gamma: float) -> str:
        kernel = RBF(gamma)
        features = kernel.taylor_features(x, count - 1)
        exact, cut_off = kernel(x, [z]), features @ kernel.taylor_features([[z]], count - 1)[0]
        left.set(xlim=(-4, 4), ylim=(-0.7, 1.1), xlabel="x", title=say("the features of x"))
        left.plot(x, features, color=plots.MUTED, linewidth=0.8)
        left.plot(x, features[:, -1], color=plots.POSITIVE, linewidth=2, label=say("last feature"))
        right.set(xlim=(-4, 4), ylim=(-0.7, 1.1), xlabel="x", title=say("the inner product with z"))
        right.plot(x, exact, "--", color=plots.INK, label="k(x, z)", zorder=3)
        right.plot(x, cut_off, color=plots.ACCENT, linewidth=2, label=say("features kept"))
        plots.legend(left, right)
        error = np.abs(exact - cut_off).max()
        return say(
            "Features kept: {kept}. The largest error in the picture is {error:.2g}.",
            kept=count,
            error=error,
        )

    controls = {
        "count": slider(say("features"), 1, 30, 3, 1),
        "z": slider("z", -3, 3, 1.5, 0.25),
        "gamma": stops("γ", [0.1, 0.25, 0.5, 1, 2, 4], 0.5),
    }
    live = Live(draw, controls, panels=2)
    return live.story(
        Step(say("Keep {count} features, with z = {z} and γ = {gamma}.")),
        Step(say("Keep only one feature."), count=1),
        Step(say("Keep {count} features."), count=[5, 7, 9, 10]),
        Step(say("Move z out to {z}, and keep {count} features."), z=3, count=[10, 21]),
        Step(
            say("Put z back, raise γ to {gamma}, and keep {count} features."),
            z=1.5,
            gamma=2,
            count=[10, 22],
        ),
    )


def _lift(X: np.ndarray, third: str) -> np.ndarray:
    return np.column_stack([X, _HEIGHTS[third](*X.T)])


@cache
def _cut(data: str, third: str) -> Hyperplane | None:
    """The hard-margin plane of the fully lifted points, if there is one."""
    X, y = _DATA[data]()
    try:
        return solve(Problem(_lift(X, third), y)).hyperplane
    except NotSeparableError:
        return None
