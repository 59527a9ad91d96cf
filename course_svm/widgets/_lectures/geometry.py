"""Widgets on the geometry of margins: norms, distance, rescaling, and the widest band."""

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.geometry import Hyperplane, norm
from course_svm.problem import Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import slider, stops, switch
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step

_HINT = "Drag x to move it."


def norm_balls() -> Live:
    """Change p and drag a vector, to see the unit ball and the vector's length in that norm."""
    x = np.array([1.2, 0.9])

    def draw(ax: Axes, p: float) -> str:
        plots.frame(ax, [[-2.9, -2.25], [2.9, 2.25]], pad=0)
        plots.norm_ball(ax, 2, label="unit circle", color=plots.MUTED, linestyle=":")
        plots.norm_ball(ax, p, label="p-norm = 1", linewidth=2)
        plots.norm_ball(ax, p, float(norm(x, p)), "as long as x", plots.ACCENT, linestyle="--")
        plots.arrow(ax, [0, 0], x, "x")
        plots.legend(ax)
        name = "max-norm" if p == np.inf else f"{p:g}-norm"
        return f"The {name} of x = {_pair(x)} is {norm(x, p):.3f}."

    def drag(pointer: Pointer) -> None:
        x[:] = pointer.position.round(1)

    orders = {f"{p:g}": p for p in [1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 6, 10, 20]}
    live = Live(draw, {"p": stops("p", orders | {"∞": np.inf}, 2)}, on_pointer=drag, hint=_HINT)
    return live.story(
        Step("With p = {p}, the points of length 1 form a circle."),
        Step("Lower p to {p}.", p=[1.5, 1]),
        Step("Raise p to {p}.", p=[3, 6, np.inf]),
        Step("Put x on an axis, with p = {p}.", p=[np.inf, 2, 1], click_at=(1.5, 0)),
    )


def distance_to_line() -> Live:
    """Set w and b and drag a point, to see its score, its projection and its distance."""
    x = np.array([3.0, 4.0])

    def draw(ax: Axes, w1: float, w2: float, b: float) -> str:
        plots.frame(ax, [[-7, -5], [7, 6]], pad=0)
        ax.plot(*x, "D", color=plots.ACCENT, label="x", zorder=5, clip_on=False)
        if w1 == w2 == 0:
            return "With w = 0 every point has the same score, b, so there is no line."
        plane = Hyperplane([w1, w2], b)
        foot = plane.project(x)
        plots.sides(ax, plane)
        plots.hyperplane(ax, plane)
        normal = 2 * plane.w / np.hypot(w1, w2)
        head = np.clip(plane.project([3, -1]) + normal, [-5, -4], [5, 5])  # the line may be far off
        plots.arrow(ax, head - normal, normal, "direction of w")
        plots.segments(ax, x, foot, "shortest way")
        plots.rings(ax, foot, "projection")
        plots.signpost(ax, x, foot, color=plots.ACCENT)
        plots.legend(ax)
        return (
            f"x = {_pair(x)} has the score f(x) = {plane(x):.2f}, and ‖w‖ = {norm(plane.w):.2f}.\n"
            f"Its distance from the line is |f(x)| / ‖w‖ = {plane.distance(x):.2f}."
        )

    def drag(pointer: Pointer) -> None:
        x[:] = pointer.position.round(1)

    weights = {"w1": slider("w₁", -6, 6, 3, 0.5), "w2": slider("w₂", -6, 6, 4, 0.5)}
    live = Live(draw, weights | {"b": slider("b", -20, 20, -10, 0.5)}, on_pointer=drag, hint=_HINT)
    return live.story(
        Step("w = ({w1}, {w2}) and b = {b}."),
        Step("Drag x parallel to the line.", drag=[(3, 4), (1, 5.5), (6.6, 1.3)]),
        Step("Put x back.", click_at=(3, 4)),
        Step("Halve w and b, to ({w1}, {w2}) and {b}.", w1=1.5, w2=2, b=-5),
    )


def rescaling() -> Live:
    """Multiply w and b by c: the line stays where it is, while the lines f = ±1 move."""
    X, y = datasets.separable()
    start = solve(Problem(X, y)).hyperplane.scaled(2)

    def draw(ax: Axes, c: float) -> str:
        plots.points(ax, X, y)
        if c == 0:
            return "With c = 0 every score is 0, so there is no line."
        plane = start.scaled(c)
        functional = plane.functional_margins(X, y)
        plots.sides(ax, plane)
        plots.hyperplane(ax, plane)
        plots.margins(ax, plane)
        plots.rings(ax, X[functional.round(6) < 1], "y f(x) < 1", plots.ACCENT)
        plots.legend(ax)
        return (
            f"Smallest functional margin: {functional.min():.2f}. "
            f"Smallest geometric margin: {plane.geometric_margins(X, y).min():.3f}.\n"
            f"The dashed lines are 1/‖w‖ = {plane.margin:.3f} from the solid one."
        )

    factors = [-1, -0.5, 0, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.5, 2, 3, 5, 10]
    live = Live(draw, {"c": stops("c", factors, 1)})
    return live.story(
        Step("c = {c}."),
        Step("Raise c to {c}.", c=[2, 5]),
        Step("Lower c to {c}.", c=[0.8, 0.6]),
        Step("At c = {c} the dashed lines just touch the data.", c=0.5),
        Step("Lower c to {c}.", c=[0.3, 0]),
        Step("A negative factor, c = {c}.", c=-1),
    )


def beat_the_margin() -> Live:
    """Turn and shift a line by hand, and try to give it a wider margin than the optimum has."""
    X, y = datasets.separable()
    solution = solve(Problem(X, y))
    optimum, record = solution.hyperplane, 0.0

    def draw(ax: Axes, angle: float, shift: float, reveal: bool) -> str:
        nonlocal record
        plane = Hyperplane([np.cos(np.radians(angle)), np.sin(np.radians(angle))], -shift)
        margins = plane.geometric_margins(X, y)
        margin, record = margins.min(), max(record, margins.min())
        plots.points(ax, X, y)
        plots.sides(ax, plane)
        plots.hyperplane(ax, plane, "your line")
        if margin > 0:
            plots.margins(ax, plane.canonical(X, y), "your margin")
            plots.rings(ax, X[margins.argmin()], "nearest point")
            verdict = f"Your margin is {margin:.4f}, {margin / optimum.margin:.1%} of the optimum."
        else:
            plots.rings(ax, X[margins <= 0], "wrong side", plots.ACCENT)
            verdict = f"Your line gets {np.sum(margins <= 0)} of the {len(y)} points wrong."
        if reveal:
            plots.hyperplane(ax, optimum, "optimal line", plots.GOOD, linestyle="-.")
            plots.rings(ax, X[solution.support], "its nearest points", plots.GOOD)
        plots.legend(ax)
        return f"{verdict}\nYour record is {record:.4f}. The margin to beat: {optimum.margin:.4f}."

    controls = {
        "angle": slider("angle of w (°)", 0, 120, 35, 0.5),
        "shift": slider("shift", -1, 1, 0.2, 0.01),
        "reveal": switch("show the optimum"),
    }
    live = Live(draw, controls)
    return live.story(
        Step("A first try: w at {angle}°, and a shift of {shift}."),
        Step("Turn w to {angle}°.", angle=[45, 58]),
        Step("Shift the line to {shift}.", shift=[0.13, 0.07]),
        Step("Turn w further, to {angle}°.", angle=[66, 75]),
        Step("Go back to {angle}°, and show the optimum.", angle=58, reveal=True),
    )


def _pair(x: np.ndarray) -> str:
    return f"({x[0] + 0:g}, {x[1] + 0:g})"  # adding 0 turns -0 into 0
