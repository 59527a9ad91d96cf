"""Widgets on the dual of the hard margin: its multipliers, and the maximum of its objective."""

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.duality import Solution
from course_svm.geometry import Hyperplane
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
            return (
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
            plots.segments(ax, p, q, "from p to q", plots.GOOD, linewidth=3)
            remark = f"‖p − q‖ = {np.linalg.norm(p - q):.3g}, and the width is {solution.width:.3g}"
        else:
            remark = f"The width is {solution.width:.3g}"
        plots.legend(ax)
        return (
            f"{len(support)} of the {len(y)} multipliers are above zero. They add up to "
            f"{alpha[y > 0].sum():.3g} for blue and {alpha[y < 0].sum():.3g} for orange.\n"
            f"{remark}."
        )

    def drag(pointer: Pointer) -> None:
        nonlocal held
        if pointer.pressed:
            held = pointer.hit(X)
        elif held is not None:
            X[held] = pointer.position

    controls = {"hulls": switch("show the convex hulls", hulls)}
    live = Live(
        draw,
        controls,
        buttons={"Reset": lambda: np.copyto(X, start)},
        on_pointer=drag,
        held=lambda: None if held is None else X[held],
        hint="Drag any point.",
    )
    first = solve(Problem(start, y))
    small, lone = start[4], start[10]  # two blue points: no support vector, and the only one
    across = first.w / (first.w @ first.w)  # a move that raises the score by 1
    along = np.array([-across[1], across[0]])
    if hulls:
        return live.story(
            Step("The two convex hulls, and the shortest way between them."),
            Step(
                "Drag the blue support vector a quarter of the way.", drag=[lone, lone - across / 2]
            ),
            Step("The width has halved.", drag=[lone - across / 2, lone - across]),
            Step("It has halved again.", drag=[lone - across, lone - 1.5 * across]),
            Step("The hulls almost touch.", drag=[lone - 1.5 * across, lone - 1.9 * across]),
            Step("The hulls overlap.", drag=[lone - 1.9 * across, lone - 2.3 * across]),
        )
    return live.story(
        Step("The number beside a point is its multiplier."),
        Step(
            "Drag a small blue point toward the band.",
            drag=[small, (1.9, 0), (1.9, -0.3), (1.8, -0.6)],
        ),
        Step("Put it back.", press="Reset"),
        Step(
            "Slide the blue support vector up its line.",
            drag=[lone + t * along for t in (0, 0.5, 1)],
        ),
        Step("Slide it down its line.", drag=[lone + t * along for t in (1, -0.3)]),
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
        hill.plot(alpha2, alpha3, "D", color=plots.ACCENT, clip_on=False, label="your α", zorder=5)
        hill.set(xlabel="$α_2$", ylabel="$α_3$", title="the dual objective D")

        yours = Solution.from_alpha(Problem(X, y), [alpha2 + alpha3, alpha2, alpha3])
        plots.frame(ax, [[-1.5, -1.5], [3.7, 3.2]], pad=0)
        plots.points(ax, X, y, yours.alpha)
        plots.names(ax, X - [[0.9, 0.6], [0, 0], [0, 0]], "123")  # the first clear of the arrow
        ax.set_title("the widest band across w")
        if not yours.w.any():
            return "With every α at 0, w is 0 and points nowhere. D(α) = 0."
        # The first point scores 0, so the line goes halfway to the nearer blue point.
        band = Hyperplane(yours.w, -(X[1:] @ yours.w).min() / 2).canonical(X, y)
        plots.hyperplane(ax, band)
        plots.margins(ax, band)
        plots.arrow(ax, X[0], yours.w, "w")
        plots.legend(hill, ax)
        primal = band.w @ band.w / 2
        gap = primal - yours.dual
        return (
            f"α₁ = α₂ + α₃ = {yours.alpha[0]:.3f}, w = {_pair(yours.w)} and "
            f"D(α) = {yours.dual:.4f}.\nRescaled to fit the points, w is "
            f"{_pair(band.w)}, with the primal objective {primal:.4f}.\n"
            + ("The gap is 0, so both are optimal." if gap < 1e-9 else f"The gap is {gap:.4f}.")
        )

    controls = {
        "third": choice("point 3", {str(place): place for place in [(1, 2), (2, 2), (3, 1)]}),
        "alpha2": slider("α₂", 0, 0.8, 0.15, 0.025),
        "alpha3": slider("α₃", 0, 0.6, 0.45, 0.025),
    }
    for name in ("alpha2", "alpha3"):
        controls[name].readout_format = ".3f"
    live = Live(draw, controls, panels=2)
    return live.story(
        Step("Start at α₂ = {alpha2}, α₃ = {alpha3}."),
        Step("Raise D: α₂ = {alpha2}, α₃ = {alpha3}.", alpha2=[0.25, 0.3], alpha3=[0.4, 0.3]),
        Step("The maximum: α₂ = {alpha2}, α₃ = {alpha3}.", alpha2=0.375, alpha3=0.25),
        Step("Past the maximum: α₂ = {alpha2}, α₃ = {alpha3}.", alpha2=0.55, alpha3=0.15),
        Step("Move point 3 to {third}.", third=(3, 1)),
        Step("Raise D again: α₂ = {alpha2}, α₃ = {alpha3}.", alpha2=0.45, alpha3=0.075),
        Step("The best α is on the edge: α₂ = {alpha2}, α₃ = {alpha3}.", alpha2=0.5, alpha3=0),
    )


def _pair(w: np.ndarray) -> str:
    return f"({w[0]:.3g}, {w[1]:.3g})"
