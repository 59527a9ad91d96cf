"""Widgets on constrained minima: multipliers, the KKT conditions, saddles and the duality gap."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_svm import plots
from course_svm.locale import phrase, say
from course_svm.widgets._controls import choice, said, slider
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step

ZERO = 1e-9  # a slider's 0.1 + 0.2 must count as 0.3
_CONSTRAINTS = ["g₁", "g₂", "g₃"]


def along_the_constraint() -> Live:
    """Walk round a circle, to find where the gradients of x1 + x2 and of the constraint line up."""
    angles = np.arange(361)
    circle = np.sqrt(2) * np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])

    def draw(plane: Axes, height: Axes, angle: int) -> str:
        x = circle[angle]
        plots.frame(plane, [[-2.9, -2.9], [2.9, 2.9]], pad=0)
        plots.level_curves(plane, lambda points: points.sum(axis=1), range(-5, 6), say("equal F"))
        plane.plot(*circle.T, color=plots.GOOD, linewidth=2, label="h = 0")
        plots.arrow(plane, x, 0.5 * x, "∇h", plots.GOOD)
        plots.arrow(plane, x, [1, 1], "∇F", plots.POSITIVE)
        plane.plot(*x, "o", color=plots.ACCENT, label=say("you"), zorder=5)
        height.plot(angles, circle.sum(axis=1), color=plots.GOOD, linewidth=2)
        height.plot(angle, x.sum(), "o", color=plots.ACCENT)
        height.set(xlabel=say("angle (°)"), ylabel="$F = x_1 + x_2$", xticks=range(0, 361, 90))
        plots.legend(plane, height)
        slope = (x[0] - x[1]) / np.sqrt(2)  # the gradient (1, 1) times the unit tangent
        if abs(slope) < ZERO:
            return say(
                "F = {F:.2f}. The gradients are parallel: μ = {mu:.2f}.", F=x.sum(), mu=-0.5 / x[0]
            )
        return say(
            "F = {F:z.2f}. The gradients are not parallel, and F falls if you walk {way}.",
            F=x.sum(),
            way=say("anticlockwise") if slope < 0 else say("clockwise"),
        )

    live = Live(draw, {"angle": slider(say("angle (°)"), 0, 360, 150, 5)}, panels=2)
    return live.story(
        Step(say("Start at {angle}°.")),
        Step(say("Walk on to {angle}°."), angle=[180, 205]),
        Step(say("At {angle}°, the lowest point, the arrows are opposite."), angle=225),
        Step(say("Walk on to {angle}°."), angle=[250, 290, 335, 15]),
        Step(say("At {angle}°, the highest point, they point the same way."), angle=45),
    )


def walls_push_back() -> Live:
    """Drag a target round a triangle. Only constraints that are active can have α > 0."""
    from course_svm.solvers.qp import solve_qp  # Clarabel and scipy are slow to import

    G, h = np.array([[-1, 0], [0, -1], [1, 1]]), np.array([0, 0, 2])
    target = np.array([2.5, 1.5])

    def draw(plane: Axes, bars: Axes) -> str:
        x, _, alpha = solve_qp(np.eye(2), -target, G, h)
        plots.frame(plane, [[-2.0, -2.0], [4.0, 3.5]], pad=0)
        plots.feasible_region(plane, G, h)
        plots.names(plane, [[-0.8, 0.7], [1.0, -0.7], [0.4, 1.4]], _CONSTRAINTS, plots.GOOD)
        plots.segments(plane, x, target, say("from x to u"), plots.POSITIVE, linestyle=":")
        for i in np.flatnonzero(alpha.round(2)):
            plots.arrow(plane, x, -alpha[i] * G[i], f"{i + 1}", plots.ACCENT)
        plane.plot(*target, "*", color=plots.POSITIVE, markersize=12, label=say("target u"))
        plane.plot(*x, "o", color=plots.INK, label=say("optimum x"), zorder=5)
        bars.bar(np.arange(3) - 0.12, alpha, 0.24, color=plots.ACCENT, label=say("multiplier α"))
        bars.bar(np.arange(3) + 0.12, h - G @ x, 0.24, color=plots.GOOD, label="−g(x)")
        bars.set(
            xlim=(-0.6, 2.6), ylim=(0, 4.2), xlabel=say("constraint"), ylabel=say("α, or −g(x)")
        )
        bars.set_xticks(range(3), _CONSTRAINTS)
        plots.legend(plane, bars)
        return say(
            "u = {u}, x = {x} and α = {alpha}.", u=_tuple(target), x=_tuple(x), alpha=_tuple(alpha)
        )

    def drag(pointer: Pointer) -> None:
        target[:] = np.clip(pointer.position.round(1), -1.6, [3.6, 3.1])  # so every arrow fits

    live = Live(draw, {}, panels=2, size=(8.6, 3.4), on_pointer=drag, hint=say("Drag the star."))
    return live.story(
        Step(say("The star is outside the triangle.")),
        Step(say("Move it closer to the same side."), click_at=(1.7, 0.9)),
        Step(say("Move it inside."), click_at=(0.7, 0.5)),
        Step(say("Move it out through another side."), click_at=(0.7, -1.2)),
        Step(say("Move it to face a corner."), click_at=(-1, -1.2)),
        Step(say("Move it to face another corner."), click_at=(3, 0)),
    )


def lagrangian_saddle() -> Live:
    """Move x and α over the Lagrangian of min x² subject to x ≥ c, to light all four conditions."""

    def draw(surface: Axes, lamps: Axes, x: float, alpha: float, c: float) -> str:
        def lagrangian(x: Any, alpha: Any) -> Any:
            return x**2 + alpha * (c - x)

        surface.set(xlim=(-2, 3), ylim=(-1.5, 5), xlabel="$x$", ylabel="α")
        surface.set_title(say("L = x² + α (c − x): red high, blue low"), fontsize="medium")
        grid = np.meshgrid(np.linspace(-2, 3, 80), np.linspace(-1.5, 5, 80))
        heights = lagrangian(*grid) - max(c, 0) ** 2  # white at the optimal value
        levels = [-20, -4, -2, -1, -0.3, 0, 0.3, 1, 2, 4, 25]
        surface.contourf(*grid, heights, levels, cmap="RdBu_r", vmin=-5, vmax=5, alpha=0.6)
        surface.plot([-0.75, 2.5], [-1.5, 5], "--", color=plots.INK, lw=1, label="∂L/∂x = 0")
        surface.plot([c, c, 3], [5, 0, 0], color=plots.GOOD, lw=2.5, label=say("conditions 2 to 4"))
        surface.plot(
            x,
            alpha,
            "o",
            color=plots.INK,
            mec="white",
            ms=9,
            label=say("your (x, α)"),
            clip_on=False,
        )
        holds = {
            say("1. stationarity\n2x − α = 0"): abs(2 * x - alpha) < ZERO,
            say("2. primal feasibility\nc − x ≤ 0"): c - x < ZERO,
            say("3. dual feasibility\nα ≥ 0"): alpha > -ZERO,
            say("4. complementary slackness\nα (c − x) = 0"): abs(alpha * (c - x)) < ZERO,
        }
        _light(lamps, holds)
        plots.legend(surface, lamps)
        values = say("F(x) = {F:.2f} and L(x, α) = {L:.2f}.", F=x**2, L=lagrangian(x, alpha))
        if all(holds.values()):
            return f"{values} " + say("All four hold: x is optimal.")
        return f"{values} " + say("Lamps lit: {lit} of the 4.", lit=sum(holds.values()))

    def drag(pointer: Pointer) -> None:
        x, alpha = pointer.position
        controls["x"].value, controls["alpha"].value = round(4 * x) / 4, round(2 * alpha) / 2

    controls = {
        "x": slider("x", -2, 3, 1.75, 0.25),
        "alpha": slider("α", -1.5, 5, 1, 0.5),
        "c": slider(say("bound c"), -1.5, 2, 1, 0.25),
    }

    def panels(figure: Figure) -> Any:
        return figure.subplots(1, 2, width_ratios=[3, 2])

    live = Live(draw, controls, panels=panels, size=(8.8, 3.5), on_pointer=drag)
    return live.story(
        Step(say("Start at c = {c}, x = {x}, α = {alpha}.")),
        Step(say("Only lamp 1 is dark: x = {x}, α = {alpha}."), x=1, alpha=1),
        Step(say("All four are lit: x = {x}, α = {alpha}."), alpha=2),
        Step(say("Only lamp 2 is dark: x = {x}, α = {alpha}."), x=0, alpha=0),
        Step(say("Only lamp 4 is dark: x = {x}, α = {alpha}."), x=2, alpha=4),
        Step(
            say("Only lamp 3 is dark: c = {c}, x = {x}, α = {alpha}."),
            c=-0.5,
            x=-0.5,
            alpha=-1,
        ),
        Step(say("Move the bound to c = {c}, and try the old answer."), c=-1, x=1, alpha=2),
        Step(say("All four are lit again: x = {x}, α = {alpha}."), x=0, alpha=0),
    )


def _light(ax: Axes, holds: Mapping[str, bool]) -> None:
    """A lamp for each condition, with a tick or a cross for those who cannot tell the colours."""
    ax.set(xlim=(0, 1), ylim=(len(holds) - 0.5, -0.5))
    ax.set_axis_off()
    for row, (name, lit) in enumerate(holds.items()):
        ax.plot(0.08, row, "o", markersize=22, color=plots.GOOD if lit else "lightgrey")
        ax.text(0.08, row, "✓" if lit else "✗", ha="center", va="center", c="w" if lit else "k")
        ax.text(0.2, row, name, va="center", color=plots.INK if lit else plots.MUTED)


class _Example(NamedTuple):
    """Minimise F subject to g <= 0. `dual` is D(alpha), which the lecture derives."""

    F: Callable[[Any], Any]
    g: Callable[[Any], Any]
    dual: Callable[[float], float]
    optimum: float
    bottom: float = -2.5  # of the picture, below every finite D that the slider reaches


_EXAMPLES = {
    phrase("x² subject to 1 − x ≤ 0"): _Example(
        np.square, lambda x: 1 - x, lambda a: a - a**2 / 4, 1
    ),
    phrase("x² subject to −1 − x ≤ 0"): _Example(
        np.square, lambda x: -1 - x, lambda a: -a - a**2 / 4, 0, -12
    ),
    phrase("x subject to x² ≤ 0"): _Example(
        np.positive, np.square, lambda a: -1 / (4 * a) if a else -np.inf, 0, -5.5
    ),
    phrase("x² subject to 1 − x⁴ ≤ 0"): _Example(
        np.square, lambda x: 1 - x**4, lambda a: -np.inf if a else 0, 1
    ),
}


def lower_bounds(start: int = 0) -> Live:
    """Raise the bound D(α) as far as it goes, in four small problems, beginning with `start`."""
    if start not in range(len(_EXAMPLES)):
        raise ValueError(f"The problems are numbered 0 to {len(_EXAMPLES) - 1}, not {start!r}.")
    x, alphas = np.arange(-300, 301) / 100, np.arange(101) / 20

    def draw(primal: Axes, dual: Axes, problem: str, alpha: float) -> str:
        F, g, D, optimum, bottom = _EXAMPLES[problem]
        primal.set(xlim=(-3, 3), ylim=(bottom, 4), xlabel="$x$", ylabel=say("value"))
        dual.set(xlim=(-0.2, 5.2), ylim=(bottom, 4), xlabel="α")
        primal.plot(x, F(x), color=plots.MUTED, linewidth=1, label="F(x)")
        feasible = x[g(x) <= 0]
        primal.plot(feasible, F(feasible), "o", ms=5, color=plots.GOOD, label=say("feasible x"))
        primal.plot(x, F(x) + alpha * g(x), color=plots.POSITIVE, label="L(x, α)")
        so_far = alphas[alphas < alpha + ZERO]  # the rest is for the reader to predict
        bounds = [D(a) for a in so_far]
        dual.plot(so_far, bounds, ".-", markevery=[0], color=plots.ACCENT, label="D(α)")
        dual.plot(alpha, D(alpha), "o", color=plots.ACCENT, label=say("your α"))
        primal.plot([-3, 3], [D(alpha)] * 2, ":", color=plots.ACCENT, label=say("minimum of L"))
        for ax in (primal, dual):
            ax.axhline(
                optimum, color=plots.INK, linestyle="--", linewidth=1, label=say("optimum p*")
            )
        plots.legend(primal, dual)
        if D(alpha) == -np.inf:
            plots.arrow(dual, [alpha, 0.4 * bottom], [0, 0.36 * bottom], "−∞", plots.ACCENT)
            return say(
                "L has no minimum, so D(α) = −∞, which says nothing about p* = {optimum}.",
                optimum=optimum,
            )
        return say(
            "D(α) = {D:.3f}, which is {gap:.3f} below p* = {optimum}.",
            D=D(alpha) + 0,
            gap=optimum - D(alpha),
            optimum=optimum,
        )

    problems = list(_EXAMPLES)
    first_alpha = 0.05 if start == 3 else 0.5  # there, 0.5 would show what is to be predicted
    controls = {
        "problem": choice(say("minimise"), said(problems), problems[start]),
        "alpha": slider("α", 0, 5, first_alpha, 0.05),
    }
    caption = say("Minimise {problem}, with α = {alpha}.")
    second = Step(caption, problem=problems[1], alpha=[0, 0.5, 1, 2])
    stories = [
        [Step(caption, alpha=[0.5, 1, 1.5, 2, 3, 4]), second],
        [second],
        [Step(caption, alpha=[0.5, 1, 2, 3.5, 5])],
        [Step(caption, alpha=[0.05, 0.2, 0.5, 1, 2, 0])],
    ]
    return Live(draw, controls, panels=2, size=(8.6, 3.3)).story(*stories[start])


def _tuple(values: np.ndarray) -> str:
    return "(" + ", ".join(f"{value + 0:g}" for value in values.round(2)) + ")"
