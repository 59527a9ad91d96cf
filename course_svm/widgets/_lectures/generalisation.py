"""Widgets on generalisation: the perceptron's mistakes, and the labellings that lines can fit."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.duality import Solution
from course_svm.geometry import Hyperplane
from course_svm.locale import phrase, say
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import choice, said, slider, stops
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step

_ARRANGEMENTS = {
    phrase("triangle"): [[-1.5, -1], [1.5, -1], [0, 1.5]],
    phrase("three in a row"): [[-1.5, 0], [0, 0], [1.5, 0]],
    phrase("square"): [[-1.5, -1.5], [1.5, -1.5], [1.5, 1.5], [-1.5, 1.5]],
}


def perceptron_mistakes() -> Live:
    """Follow the perceptron, and see the length of w caught between Novikoff's two bounds."""

    def draw(ax: Axes, race: Axes, updates: int, margin: float) -> str:
        X, y = _with_margin(margin)
        radius = np.linalg.norm(X, axis=1).max()
        limit = (radius / margin) ** 2
        path = _perceptron_path(X, y)
        shown = min(updates, len(path) - 1)
        w = path[shown]
        wrong = y * (X @ w) <= 0

        plots.frame(ax, [[-3, -3], [3, 3]], pad=0)
        plots.points(ax, X, y)
        plots.hyperplane(ax, Hyperplane(w, 0))
        plots.rings(ax, X[wrong], say("wrong now"), plots.ACCENT)

        t = np.geomspace(1, 5000, 30)
        race.set(xscale="log", yscale="log", xlim=(0.9, 5000), ylim=(0.04, 300))
        race.set(xlabel=say("t, the number of updates"))
        race.minorticks_off()
        race.plot(t, radius * np.sqrt(t), color=plots.ACCENT, label="r √t")
        lengths = np.linalg.norm(path[1 : shown + 1], axis=1)
        race.plot(np.arange(1, shown + 1), lengths, ".-", color=plots.INK, label=say("length of w"))
        race.plot(t, margin * t, "--", color=plots.GOOD, label="ρ t")
        plots.legend(ax, race)
        if wrong.any():
            state = say("Updates so far: {t}. Points still wrong: {n}.", t=shown, n=wrong.sum())
        else:
            state = say("Updates so far: {t}. No point is wrong.", t=shown)
        return f"{state}\n" + say(
            "The two bounds cross at t = (r/ρ)² = {limit:.1f}, with r = {r:.2f}.",
            limit=limit,
            r=radius,
        )

    controls = {
        "updates": slider(say("updates"), 1, 40, 3, 1),
        "margin": stops(say("margin ρ"), [0.05, 0.1, 0.2, 0.5, 1.0], 0.1),
    }
    live = Live(draw, controls, panels=2, size=(9, 3.5))
    return live.story(
        Step(say("With ρ = {margin}, after update {updates}."), updates=[1, 2, 3, 5, 7, 9, 10]),
        Step(say("With ρ = {margin}, run until it stops."), margin=[0.05, 0.5, 1.0], updates=40),
    )


def _with_margin(margin: float) -> tuple[np.ndarray, np.ndarray]:
    """Points that a line through the origin separates with exactly this margin."""
    X, y = datasets.separable(n=40, gap=0, seed=7)
    across = np.array([0.6, 0.8])
    shift = margin - np.min(y * (X @ across))
    return X + np.outer(shift * y, across), y


def _perceptron_path(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Row t is w after t updates, each on the first point that is wrong."""
    path = [np.zeros(2)]
    while len(wrong := np.flatnonzero(y * (X @ path[-1]) <= 0)):
        path.append(path[-1] + y[wrong[0]] * X[wrong[0]])
    return np.array(path)


def shattering() -> Live:
    """Drag three or four points, and see which of their labellings a line can separate."""
    placed = {name: np.array(points, dtype=float) for name, points in _ARRANGEMENTS.items()}
    held: int | None = None

    def draw(ax: Axes, bars: Axes, labelling: int, points: str, margin: float) -> str:
        X = placed[points]
        labellings = np.array(list(product([-1, 1], repeat=len(X))))
        controls["labelling"].max = len(labellings)
        shown = min(labelling, len(labellings)) - 1
        lines = [_widest_line(X, y) for y in labellings]
        margins = np.array([line.margin if line else 0 for line in lines])
        margins[[0, -1]] = np.inf  # with one class only, the line may be as far away as we like
        fits = (margins > 0) & (margins >= margin - 1e-9)

        plots.frame(ax, [[-3, -3], [3, 3]], pad=0)
        plots.points(ax, X, labellings[shown])
        if line := lines[shown]:
            plots.hyperplane(ax, line.hyperplane)
            plots.margins(ax, line.hyperplane)

        numbers, heights = np.arange(1, len(labellings) + 1), np.minimum(margins, 3)
        bars.set(xlim=(0.3, len(numbers) + 0.7), ylim=(-0.2, 3), xticks=numbers[1::2])
        bars.set(xlabel=say("labelling"), ylabel=say("its widest margin"))
        bars.axvspan(shown + 0.5, shown + 1.5, color=plots.INK, alpha=0.1, lw=0)
        bars.vlines(numbers, 0, heights, color=np.where(fits, plots.GOOD, plots.MUTED), lw=6)
        bars.plot(numbers[~fits], heights[~fits], "x", color=plots.ACCENT, label=say("fails"))
        bars.axhline(margin, color=plots.INK, linestyle=":", label=say("least margin"))
        plots.legend(bars)
        if fits.all():
            verdict = say("Lines fit {fit} of the {n} labellings, so the points are shattered.")
        else:
            verdict = say("Lines fit {fit} of the {n} labellings, so the points are not shattered.")
        return verdict.format(fit=fits.sum(), n=len(fits))

    def drag(pointer: Pointer) -> None:
        nonlocal held
        X = placed[controls["points"].value]
        if pointer.pressed:
            held = pointer.hit(X)
        elif held is not None:
            X[held] = np.clip(pointer.position, -2.8, 2.8).round(1)

    controls = {
        "labelling": slider(say("labelling"), 1, 8, 2, 1),
        "points": choice(say("points"), said(_ARRANGEMENTS)),
        "margin": slider(say("least margin"), 0, 2, 0, 0.05),
    }
    hint = say("Drag any point.")
    live = Live(draw, controls, panels=2, size=(9, 3.5), on_pointer=drag, hint=hint)
    return live.story(
        Step(say("The triangle, with labelling {labelling} of 8."), labelling=[2, 3, 4]),
        Step(
            say("Three in a row: labelling {labelling} fails."),
            points="three in a row",
            labelling=[3, 6],
        ),
        Step(say("The square: labelling {labelling} fails."), points="square", labelling=[6, 11]),
        Step(
            say("Drag a corner inward: now this labelling works, but others fail."),
            drag=[(1.5, 1.5), (-0.6, -0.6)],
        ),
        Step(say("Labelling {labelling} is one of them."), labelling=3),
        Step(
            say("The triangle again, with a least margin of {margin}."),
            points="triangle",
            labelling=2,
            margin=[1.25, 1.3],
        ),
    )


def _widest_line(X: np.ndarray, y: np.ndarray) -> Solution | None:
    """The hard-margin SVM, if there are two classes and a line separates them."""
    if len(set(y)) < 2:
        return None
    try:
        return solve(Problem(X, y))
    except NotSeparableError:
        return None
