"""Widgets on the hard margin: its feasible region, and what its solution does and does not feel."""

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.geometry import Hyperplane
from course_svm.locale import phrase, say
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import slider, stops, switch
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step


def feasible_classifiers() -> Live:
    """Choose w and b for four points on a line. Each point is a constraint on (w, b)."""
    x, y = np.array([0, 1, 3, 5]), np.array([-1, -1, 1, 1])
    G = -y[:, None] * np.column_stack([x, np.ones(4)])

    def draw(weights: Axes, data: Axes, w: float, b: float) -> str:
        weights.set(xlim=(-0.5, 3), ylim=(-6, 1), xlabel="$w$", ylabel="$b$")
        weights.set_title(say("every classifier is a point"))
        plots.feasible_region(weights, G, -np.ones(4))
        for point, label, name_at in zip(x, y, [2.2, 2.2, 2.1, 1.3], strict=True):
            color = plots.POSITIVE if label > 0 else plots.NEGATIVE
            plots.hyperplane(weights, Hyperplane([point, 1], -label), "", color, linewidth=1)
            plots.names(weights, [name_at, label - point * name_at], [f"x = {point}"], color)
        weights.plot(w, b, "D", color=plots.INK, label=say("your (w, b)"), clip_on=False)

        broken = (y * (w * x + b)).round(9) < 1
        heights = (-6.5, 7) if np.all(abs(w * x + b) < 6.3) else (-10, 17.5)  # all that can occur
        data.set(xlim=(-0.7, 5.7), ylim=heights, xlabel="$x$", ylabel=say("score $wx + b$"))
        data.set_title(say("your classifier"))
        data.axhspan(-1, 1, color=plots.INK, alpha=0.08, lw=0, label=say("scores −1 to 1"))
        data.axline((0, b), slope=w, color=plots.INK)
        scores = np.column_stack([x, w * x + b])
        plots.points(data, scores, y)
        plots.rings(data, scores[broken], "y f(x) < 1", plots.ACCENT)
        plots.legend(weights, data)
        if broken.any():
            return say("Not feasible: y f(x) < 1 at x = {x}.", x=", ".join(map(str, x[broken])))
        return say(
            "Feasible. The objective w²/2 is {objective:.3f}, and 1/|w| is {margin:.3f}.",
            objective=w**2 / 2,
            margin=1 / abs(w),
        )

    def drag(pointer: Pointer) -> None:
        controls["w"].value, controls["b"].value = pointer.position.round(1)

    controls = {"w": slider("w", -0.5, 3, 1.8), "b": slider("b", -6, 1, -3.6)}
    live = Live(draw, controls, panels=2, size=(9, 3.4), on_pointer=drag)
    return live.story(
        Step(say("The diamond is at w = {w}, b = {b}.")),
        Step(say("Move it left, to w = {w}, b = {b}."), w=[1.5, 1.2], b=[-3, -2.4]),
        Step(say("The corner: w = {w}, b = {b}."), w=1, b=-2),
        Step(say("Try w = {w}, with b = {b}."), w=0.8, b=[-2, -1.6, -1.2]),
        Step(say("Back to the corner, w = {w}, b = {b}."), w=1, b=-2),
    )


def leave_points_out() -> Live:
    """Click points to leave them out of the training set, and see whether the line moves."""
    X, y = datasets.separable(seed=4)
    full = solve(Problem(X, y))
    kept = np.ones(len(y), dtype=bool)

    def draw(ax: Axes) -> str:
        plots.frame(ax, X)
        plots.points(ax, X[kept], y[kept])
        ax.plot(*X[~kept].T, "x", color=plots.MUTED, label=say("left out"))
        plots.hyperplane(ax, full.hyperplane, say("with all points"), plots.GOOD, lw=5, alpha=0.4)
        if len(set(y[kept])) < 2:
            return say("A band needs a point of each class. Click a cross to bring one back.")
        solution = solve(Problem(X[kept], y[kept]))
        plots.hyperplane(ax, solution.hyperplane)
        plots.margins(ax, solution.hyperplane)
        plots.rings(ax, X[kept][solution.support])
        plots.legend(ax)
        if np.allclose(solution.w, full.w):
            verdict = say(
                "With {kept} of the {n} points the line has not moved, "
                "and the margin is {size:.3f}."
            )
        else:
            verdict = say(
                "With {kept} of the {n} points the line has moved, and the margin is {size:.3f}."
            )
        return verdict.format(kept=kept.sum(), n=len(y), size=solution.margin)

    def click(pointer: Pointer) -> None:
        if pointer.pressed and (i := pointer.hit(X)) is not None:
            kept[i] = not kept[i]

    buttons = {
        phrase("Keep only the support vectors"): lambda: np.copyto(kept, full.alpha > 0),
        phrase("Bring all back"): lambda: kept.fill(True),
    }
    hint = say("Click a point to leave it out, and again to bring it back.")
    live = Live(draw, {}, buttons=buttons, on_pointer=click, hint=hint)
    return live.story(
        Step(say("All the points.")),
        Step(say("Leave out a point that has no ring."), click_at=X[12]),
        Step(
            say("Leave out all the points that have no ring."),
            press="Keep only the support vectors",
        ),
        Step(say("Bring them all back."), press="Bring all back"),
        Step(say("Leave out an orange point that has a ring."), click_at=X[3]),
        Step(
            say("Bring it back, and leave out the blue one."),
            press="Bring all back",
            click_at=X[18],
        ),
    )


def feature_scale() -> Live:
    """Change the unit of one feature, and see the widest band choose another line."""
    X, y = datasets.separable(n=12, gap=2, seed=1)
    original = solve(Problem(X, y)).hyperplane

    def draw(seen: Axes, back: Axes, s: float, standardise: bool) -> str:
        stretch = np.array([1, s])
        if standardise:  # subtracting the mean as well would only slide the picture
            stretch = stretch / (X * stretch).std(axis=0)
        solution = solve(Problem(X * stretch, y))
        reach = 1.2 * np.abs(X * stretch).max()
        seen.set(
            title=say("what the SVM sees"),
            xlabel=say("first feature"),
            ylabel=say("second feature"),
        )
        plots.frame(seen, [[-reach, -reach], [reach, reach]], pad=0)
        back.set_title(say("in the original units"))
        plane = Hyperplane(solution.w * stretch, solution.b)
        for ax, points, line in [(seen, X * stretch, solution.hyperplane), (back, X, plane)]:
            plots.points(ax, points, y)
            plots.hyperplane(ax, line)
            plots.margins(ax, line)
            plots.rings(ax, points[solution.support])
        plots.hyperplane(back, original, say("line for s = 1"), plots.GOOD, linestyle="-.")
        plots.legend(back)
        turn = np.degrees(np.arctan2(*plane.w) - np.arctan2(*original.w))
        return say(
            "In the original units, the line is {turn:.0f}° away from the line for s = 1.",
            turn=abs(turn),
        )

    factors = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20]
    controls = {"s": stops("s", factors, 1), "standardise": switch(say("standardise"))}
    live = Live(draw, controls, panels=2, size=(8.6, 3.4))
    return live.story(
        Step(say("s = {s}: the original units."), s=1),
        Step(say("Shrink the second feature: s = {s}."), s=[0.5, 0.3, 0.05]),
        Step(say("Stretch it: s = {s}."), s=[3, 20]),
        Step(say("Standardise the features, with s = {s}."), s=[20, 0.05], standardise=True),
    )


def outlier() -> Live:
    """Drag one positive point toward the other class, until no hard margin is left."""
    clean, labels = datasets.separable()
    before = solve(Problem(clean, labels))
    start = [0.9, -1.1]
    X, y = np.r_[clean, [start]], np.r_[labels, 1]

    def draw(ax: Axes, hulls: bool) -> str:
        plots.frame(ax, clean)
        plots.points(ax, X, y)
        if np.array_equal(X[-1], start):  # among the other points, the words would hide some
            plots.names(ax, start, [say("drag me")], plots.ACCENT)
        plots.hyperplane(ax, before.hyperplane, say("without it"), plots.GOOD, linestyle="-.")
        if hulls:
            plots.hulls(ax, X, y)
        try:
            solution = solve(Problem(X, y))
        except NotSeparableError:
            return say("No line separates the classes now, so the hard margin has no solution.")
        plots.hyperplane(ax, solution.hyperplane)
        plots.margins(ax, solution.hyperplane)
        plots.rings(ax, X[solution.support])
        plots.legend(ax)
        return say(
            "The margin is {margin:.3f}, {share:.0%} of what it is without this point.",
            margin=solution.margin,
            share=solution.margin / before.margin,
        )

    def drag(pointer: Pointer) -> None:
        X[-1] = pointer.position

    live = Live(
        draw, {"hulls": switch(say("show the convex hulls"))}, on_pointer=drag, held=lambda: X[-1]
    )
    path = [(1.8, 0.1), (1.3, -0.5), (0.9, -0.9), (0.5, -1.1), (-0.4, -0.8)]
    return live.story(
        Step(say("One more blue point, at first among the others."), click_at=path[0]),
        Step(say("Drag it toward the orange points."), drag=path),
        Step(say("Show the convex hulls: they overlap."), hulls=True),
        Step(say("Move the point back until the hulls are apart."), click_at=path[2]),
    )
