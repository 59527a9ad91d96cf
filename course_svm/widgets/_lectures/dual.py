"""Widgets on the dual of the hard margin: its multipliers, and the maximum of its objective."""

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.duality import Solution
from course_svm.geometry import Hyperplane
from course_svm.locale import phrase, say
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import choice, slider, switch
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step


def multipliers(hulls: bool = False) -> Live:
    """Drag points, and see their multipliers as sizes. `hulls` starts with the hulls shown."""
    start, y = datasets.separable(n=12, gap=1.2, seed=21)
    X, held = start.copy(), None

    def draw(ax: Axes, hulls: bool) -> str:
        plots.frame(ax, [[-3.6, -2.9], [3.6, 2.9]], pad=0)
        if hulls:
            plots.hulls(ax, X, y)
        try:
            solution = solve(Problem(X, y))
        except NotSeparableError:
            plots.points(ax, X, y)
            plots.legend(ax)
            return say(
                "The hulls of the two classes meet, so no band fits between them, and the dual "
                "has no maximum."
            )
        alpha, support = solution.alpha, solution.support
        plots.points(ax, X, y, alpha)
        plots.hyperplane(ax, solution.hyperplane)
        plots.margins(ax, solution.hyperplane)
        plots.names(ax, X[support], [f" {value:.3g}" for value in alpha[support]])
        if hulls:
            p, q = (np.average(X, axis=0, weights=alpha * (y == sign)) for sign in (1, -1))
            plots.segments(ax, p, q, say("from p to q"), plots.GOOD, linewidth=3)
            remark = say(
                "‖p − q‖ = {distance:.3g}, and the width is {width:.3g}.",
                distance=np.linalg.norm(p - q),
                width=solution.width,
            )
        else:
            remark = say("The width is {width:.3g}.", width=solution.width)
        plots.legend(ax)
        sums = say(
            "{support} of the {n} multipliers are above zero. They add up to "
            "{blue:.3g} for blue and {orange:.3g} for orange.",
            support=len(support),
            n=len(y),
            blue=alpha[y > 0].sum(),
            orange=alpha[y < 0].sum(),
        )
        return f"{sums}\n{remark}"

    def drag(pointer: Pointer) -> None:
        nonlocal held
        if pointer.pressed:
            held = pointer.hit(X)
        elif held is not None:
            X[held] = pointer.position

    controls = {"hulls": switch(say("show the convex hulls"), hulls)}
    live = Live(
        draw,
        controls,
        buttons={phrase("Reset"): lambda: np.copyto(X, start)},
        on_pointer=drag,
        held=lambda: None if held is None else X[held],
        hint=say("Drag any point."),
    )
    first = solve(Problem(start, y))
    small, lone = start[4], start[10]  # two blue points: no support vector, and the only one
    across = first.w / (first.w @ first.w)  # a move that raises the score by 1
    along = np.array([-across[1], across[0]])
    if hulls:
        return live.story(
            Step(say("The two convex hulls, and the shortest way between them.")),
            Step(
                say("Drag the blue support vector a quarter of the way."),
                drag=[lone, lone - across / 2],
            ),
            Step(say("The width has halved."), drag=[lone - across / 2, lone - across]),
            Step(say("It has halved again."), drag=[lone - across, lone - 1.5 * across]),
            Step(say("The hulls almost touch."), drag=[lone - 1.5 * across, lone - 1.9 * across]),
            Step(say("The hulls overlap."), drag=[lone - 1.9 * across, lone - 2.3 * across]),
        )
    return live.story(
        Step(say("The number beside a point is its multiplier.")),
        Step(
            say("Drag a small blue point toward the band."),
            drag=[small, (1.9, 0), (1.9, -0.3), (1.8, -0.6)],
        ),
        Step(say("Put it back."), press="Reset"),
        Step(
            say("Slide the blue support vector up its line."),
            drag=[lone + t * along for t in (0, 0.5, 1)],
        ),
        Step(say("Slide it down its line."), drag=[lone + t * along for t in (1, -0.3)]),
    )


def climb_the_dual() -> Live:
    """Set the multipliers of three points by hand, and close the gap between dual and primal."""
    y = np.array([-1, 1, 1])
    a2, a3 = np.meshgrid(np.linspace(0, 0.8, 60), np.linspace(0, 0.6, 60))

    def draw(hill: Axes, ax: Axes, third: tuple[int, int], alpha2: float, alpha3: float) -> str:
        X = np.array([(0, 0), (2, 0), third])
        w = a2[..., None] * X[1] + a3[..., None] * X[2]
        heights = 2 * (a2 + a3) - np.sum(w**2, axis=-1) / 2
        levels = [-1, -0.5, 0, 0.2, 0.3, 0.4, 0.45, 0.55, 0.6, 0.62]
        hill.contour(a2, a3, heights, levels, colors=plots.MUTED, linewidths=0.8).clabel()
        hill.plot(
            alpha2, alpha3, "D", color=plots.ACCENT, clip_on=False, label=say("your α"), zorder=5
        )
        hill.set(xlabel="$α_2$", ylabel="$α_3$", title=say("the dual objective D"))

        yours = Solution.from_alpha(Problem(X, y), [alpha2 + alpha3, alpha2, alpha3])
        plots.frame(ax, [[-1.5, -1.5], [3.7, 3.2]], pad=0)
        plots.points(ax, X, y, yours.alpha)
        plots.names(ax, X - [[0.9, 0.6], [0, 0], [0, 0]], "123")  # the first clear of the arrow
        ax.set_title(say("the widest band across w"))
        if not yours.w.any():
            return say("With every α at 0, w is 0 and points nowhere. D(α) = 0.")
        # The first point scores 0, so the line goes halfway to the nearer blue point.
        band = Hyperplane(yours.w, -(X[1:] @ yours.w).min() / 2).canonical(X, y)
        plots.hyperplane(ax, band)
        plots.margins(ax, band)
        plots.arrow(ax, X[0], yours.w, "w")
        plots.legend(hill, ax)
        primal = band.w @ band.w / 2
        gap = primal - yours.dual
        values = say(
            "α₁ = α₂ + α₃ = {alpha1:.3f}, w = {w} and D(α) = {dual:.4f}.\n"
            "Rescaled to fit the points, w is {rescaled}, with the primal objective {primal:.4f}.",
            alpha1=yours.alpha[0],
            w=_pair(yours.w),
            dual=yours.dual,
            rescaled=_pair(band.w),
            primal=primal,
        )
        if gap < 1e-9:
            return f"{values}\n" + say("The gap is 0, so both are optimal.")
        return f"{values}\n" + say("The gap is {gap:.4f}.", gap=gap)

    controls = {
        "third": choice(say("point 3"), {str(place): place for place in [(1, 2), (2, 2), (3, 1)]}),
        "alpha2": slider("α₂", 0, 0.8, 0.15, 0.025),
        "alpha3": slider("α₃", 0, 0.6, 0.45, 0.025),
    }
    for name in ("alpha2", "alpha3"):
        controls[name].readout_format = ".3f"
    live = Live(draw, controls, panels=2)
    return live.story(
        Step(say("Start at α₂ = {alpha2}, α₃ = {alpha3}.")),
        Step(say("Raise D: α₂ = {alpha2}, α₃ = {alpha3}."), alpha2=[0.25, 0.3], alpha3=[0.4, 0.3]),
        Step(say("The maximum: α₂ = {alpha2}, α₃ = {alpha3}."), alpha2=0.375, alpha3=0.25),
        Step(say("Past the maximum: α₂ = {alpha2}, α₃ = {alpha3}."), alpha2=0.55, alpha3=0.15),
        Step(say("Move point 3 to {third}."), third=(3, 1)),
        Step(say("Raise D again: α₂ = {alpha2}, α₃ = {alpha3}."), alpha2=0.45, alpha3=0.075),
        Step(say("The best α is on the edge: α₂ = {alpha2}, α₃ = {alpha3}."), alpha2=0.5, alpha3=0),
    )


def _pair(w: np.ndarray) -> str:
    return f"({w[0]:.3g}, {w[1]:.3g})"
