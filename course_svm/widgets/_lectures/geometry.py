"""Widgets on the geometry of margins: norms, distance, rescaling, and the widest band."""

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.geometry import Hyperplane, norm
from course_svm.locale import phrase, say
from course_svm.problem import Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import slider, stops, switch
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step

_HINT = phrase("Drag x to move it.")


def norm_balls() -> Live:
    """Change p and drag a vector, to see the unit ball and the vector's length in that norm."""
    x = np.array([1.2, 0.9])

    def draw(ax: Axes, p: float) -> str:
        plots.frame(ax, [[-2.9, -2.25], [2.9, 2.25]], pad=0)
        plots.norm_ball(ax, 2, label=say("unit circle"), color=plots.MUTED, linestyle=":")
        plots.norm_ball(ax, p, label=say("p-norm = 1"), linewidth=2)
        plots.norm_ball(ax, p, float(norm(x, p)), say("as long as x"), plots.ACCENT, linestyle="--")
        plots.arrow(ax, [0, 0], x, "x")
        plots.legend(ax)
        name = say("max-norm") if p == np.inf else say("{p:g}-norm", p=p)
        return say("The {norm} of x = {x} is {size:.3f}.", norm=name, x=_pair(x), size=norm(x, p))

    def drag(pointer: Pointer) -> None:
        x[:] = pointer.position.round(1)

    orders = {f"{p:g}": p for p in [1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 6, 10, 20]}
    live = Live(
        draw, {"p": stops("p", orders | {"∞": np.inf}, 2)}, on_pointer=drag, hint=say(_HINT)
    )
    return live.story(
        Step(say("With p = {p}, the points of length 1 form a circle.")),
        Step(say("Lower p to {p}."), p=[1.5, 1]),
        Step(say("Raise p to {p}."), p=[3, 6, np.inf]),
        Step(say("Put x on an axis, with p = {p}."), p=[np.inf, 2, 1], click_at=(1.5, 0)),
    )


def distance_to_line() -> Live:
    """Set w and b and drag a point, to see its score, its projection and its distance."""
    x = np.array([3.0, 4.0])

    def draw(ax: Axes, w1: float, w2: float, b: float) -> str:
        plots.frame(ax, [[-7, -5], [7, 6]], pad=0)
        ax.plot(*x, "D", color=plots.ACCENT, label="x", zorder=5, clip_on=False)
        if w1 == w2 == 0:
            return say("With w = 0 every point has the same score, b, so there is no line.")
        plane = Hyperplane([w1, w2], b)
        foot = plane.project(x)
        plots.sides(ax, plane)
        plots.hyperplane(ax, plane)
        normal = 2 * plane.w / np.hypot(w1, w2)
        head = np.clip(plane.project([3, -1]) + normal, [-5, -4], [5, 5])  # the line may be far off
        plots.arrow(ax, head - normal, normal, say("direction of w"))
        plots.segments(ax, x, foot, say("shortest way"))
        plots.rings(ax, foot, say("projection"))
        plots.signpost(ax, x, foot, color=plots.ACCENT)
        plots.legend(ax)
        return say(
            "x = {x} has the score f(x) = {score:.2f}, and ‖w‖ = {length:.2f}.\n"
            "Its distance from the line is |f(x)| / ‖w‖ = {distance:.2f}.",
            x=_pair(x),
            score=plane(x),
            length=norm(plane.w),
            distance=plane.distance(x),
        )

    def drag(pointer: Pointer) -> None:
        x[:] = pointer.position.round(1)

    weights = {"w1": slider("w₁", -6, 6, 3, 0.5), "w2": slider("w₂", -6, 6, 4, 0.5)}
    live = Live(
        draw, weights | {"b": slider("b", -20, 20, -10, 0.5)}, on_pointer=drag, hint=say(_HINT)
    )
    return live.story(
        Step(say("w = ({w1}, {w2}) and b = {b}.")),
        Step(say("Drag x parallel to the line."), drag=[(3, 4), (1, 5.5), (6.6, 1.3)]),
        Step(say("Put x back."), click_at=(3, 4)),
        Step(say("Halve w and b, to ({w1}, {w2}) and {b}."), w1=1.5, w2=2, b=-5),
    )


def rescaling() -> Live:
    """Multiply w and b by c: the line stays where it is, while the lines f = ±1 move."""
    X, y = datasets.separable()
    start = solve(Problem(X, y)).hyperplane.scaled(2)

    def draw(ax: Axes, c: float) -> str:
        plots.points(ax, X, y)
        if c == 0:
            return say("With c = 0 every score is 0, so there is no line.")
        plane = start.scaled(c)
        functional = plane.functional_margins(X, y)
        plots.sides(ax, plane)
        plots.hyperplane(ax, plane)
        plots.margins(ax, plane)
        plots.rings(ax, X[functional.round(6) < 1], "y f(x) < 1", plots.ACCENT)
        plots.legend(ax)
        return say(
            "Smallest functional margin: {functional:.2f}. "
            "Smallest geometric margin: {geometric:.3f}.\n"
            "The dashed lines are 1/‖w‖ = {margin:.3f} from the solid one.",
            functional=functional.min(),
            geometric=plane.geometric_margins(X, y).min(),
            margin=plane.margin,
        )

    factors = [-1, -0.5, 0, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.5, 2, 3, 5, 10]
    live = Live(draw, {"c": stops("c", factors, 1)})
    return live.story(
        Step(say("c = {c}.")),
        Step(say("Raise c to {c}."), c=[2, 5]),
        Step(say("Lower c to {c}."), c=[0.8, 0.6]),
        Step(say("At c = {c} the dashed lines just touch the data."), c=0.5),
        Step(say("Lower c to {c}."), c=[0.3, 0]),
        Step(say("A negative factor, c = {c}."), c=-1),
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
        plots.hyperplane(ax, plane, say("your line"))
        if margin > 0:
            plots.margins(ax, plane.canonical(X, y), say("your margin"))
            plots.rings(ax, X[margins.argmin()], say("nearest point"))
            verdict = say(
                "Your margin is {margin:.4f}, {share:.1%} of the optimum.",
                margin=margin,
                share=margin / optimum.margin,
            )
        else:
            plots.rings(ax, X[margins <= 0], say("wrong side"), plots.ACCENT)
            verdict = say(
                "Your line gets {wrong} of the {n} points wrong.",
                wrong=np.sum(margins <= 0),
                n=len(y),
            )
        if reveal:
            plots.hyperplane(ax, optimum, say("optimal line"), plots.GOOD, linestyle="-.")
            plots.rings(ax, X[solution.support], say("its nearest points"), plots.GOOD)
        plots.legend(ax)
        return f"{verdict}\n" + say(
            "Your record is {record:.4f}. The margin to beat: {best:.4f}.",
            record=record,
            best=optimum.margin,
        )

    controls = {
        "angle": slider(say("angle of w (°)"), 0, 120, 35, 0.5),
        "shift": slider(say("shift"), -1, 1, 0.2, 0.01),
        "reveal": switch(say("show the optimum")),
    }
    live = Live(draw, controls)
    return live.story(
        Step(say("A first try: w at {angle}°, and a shift of {shift}.")),
        Step(say("Turn w to {angle}°."), angle=[45, 58]),
        Step(say("Shift the line to {shift}."), shift=[0.13, 0.07]),
        Step(say("Turn w further, to {angle}°."), angle=[66, 75]),
        Step(say("Go back to {angle}°, and show the optimum."), angle=58, reveal=True),
    )


def _pair(x: np.ndarray) -> str:
    return f"({x[0] + 0:g}, {x[1] + 0:g})"  # adding 0 turns -0 into 0
