"""Widgets on SMO: one step under a magnifying glass, and a whole run."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_svm import datasets, plots
from course_svm.duality import Solution
from course_svm.locale import phrase, say
from course_svm.problem import Problem
from course_svm.solvers.smo import Move, Selection, steps
from course_svm.widgets._controls import choice, said, slider
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step


def smo_step() -> Live:
    """Set the slope and the curvature of one step, to see where it lands and when it is clipped."""
    alpha, C = np.array([1, 0.5]), 3

    def draw(box: Axes, gain: Axes, y_j: int, slope: float, eta: float) -> str:
        direction = np.array([1, -y_j])
        low, high = (-0.5, 2.0) if y_j < 0 else (-1.0, 0.5)  # where the line leaves the box
        best = slope / eta if eta > 0 else np.copysign(np.inf, slope) if slope else 0.0
        t, peak = float(np.clip(best, low, high)), best if np.isfinite(best) else np.nan

        def on_parabola(t: Any) -> np.ndarray:
            return np.array([t, slope * t - eta * t**2 / 2])

        plots.pair_box(box, alpha, [1, y_j], C)
        _mark_step(box, alpha + peak * direction, alpha + t * direction)
        for span, color, width in [((-2, 3), plots.MUTED, 1), ((low, high), plots.GOOD, 3)]:
            gain.plot(*on_parabola(np.linspace(*span)), color=color, linewidth=width)
        gain.plot(0, 0, "o", color=plots.INK)
        gain.set(xlim=(-2, 3), ylim=(-2, 4.5), xlabel=say("step $t$"), ylabel=say("gain in $D$"))
        _mark_step(gain, on_parabola(peak), on_parabola(t))
        plots.legend(box, gain)

        if np.isfinite(best):
            where = say("The maximum is at t* = {best:.2f}.", best=best)
        else:
            where = say("With η = 0 there is no maximum.")
        if t == best:
            fate = say("The box allows {low:g} ≤ t ≤ {high:g}, so the step is taken in full.")
        else:
            fate = say(
                "The box allows {low:g} ≤ t ≤ {high:g}, so the step is clipped to t = {t:g}."
            )
        return f"{where} {fate.format(low=low, high=high, t=t)}"

    controls = {
        "y_j": choice(say("labels"), {say("different"): -1, say("the same"): 1}),
        "slope": slider(say("slope Eⱼ − Eᵢ"), -2, 2, 1.2),
        "eta": slider(say("curvature η"), 0, 3, 1),
    }
    live = Live(draw, controls, panels=2, size=(8.5, 3.2))
    return live.story(
        Step(say("The labels are {y_j}, and η = {eta}.")),
        Step(say("Make the labels {y_j}."), y_j=1),
        Step(say("Make them {y_j} again."), y_j=-1),
        Step(say("Lower η to {eta}."), eta=[0.8, 0.6, 0.4, 0.2, 0]),
    )


def smo_run() -> Live:
    """Step through SMO: the chosen pair, its box and constraint line, and the closing gap."""
    X, y = datasets.blobs(n=16, noise=0.9, seed=0)
    position = slider(say("step"), 0, 1, 1, 1)  # its end follows the length of the run

    @cache
    def run(rule: Selection, C: float) -> tuple[list[Move], list[Solution], np.ndarray]:
        problem = Problem(X, y, C=C)
        moves = list(steps(problem, rule))
        alphas = [np.zeros(len(y)), *(move.alpha for move in moves)]
        states = [Solution.from_alpha(problem, alpha) for alpha in alphas]
        return moves, states, np.array([[state.primal, state.dual] for state in states])

    def panels(figure: Figure) -> list[Axes]:
        return list(figure.subplots(1, 3, width_ratios=[1, 1, 1.1]))

    def draw(plane: Axes, box: Axes, climb: Axes, step: int, rule: Selection, C: float) -> str:
        moves, states, objectives = run(rule, C)
        position.max = len(moves)
        step = min(step, len(moves))
        state = states[step]
        plots.points(plane, X, y, state.alpha)
        plane.set_title(say("α as size"))
        box.set_title(say("this step"))
        _draw_objectives(climb, objectives, step)
        gap = say(
            "Primal {primal:.3f}, dual {dual:.3f}, gap {gap:.2g}.",
            primal=state.primal,
            dual=state.dual,
            gap=max(state.gap, 0),
        )
        box.axis("on" if step else "off")
        if step == 0:
            start = say("All multipliers start at 0, so w = 0 and there is no boundary yet.")
            return f"{start}\n{gap}"

        move = moves[step - 1]
        pair = [move.i, move.j]
        plots.boundary(plane, state)
        plane.plot(
            *X[pair].T, "o", ms=18, mfc="none", color=plots.ACCENT, label=say("pair"), zorder=4
        )
        for name, point in zip("ij", X[pair], strict=True):
            plane.annotate(name, point, (10, 8), textcoords="offset points", weight="bold", size=13)
        plots.pair_box(box, move.before[pair], y[pair], C)
        _mark_step(box, move.before[pair] + move.t_best * y[pair] * [1, -1], move.alpha[pair])
        plots.legend(box, climb)
        if step == len(moves):
            gap += " " + say("No pair violates KKT by more than 0.001: done.")
        return f"{_told(move, y, step, len(moves))}\n{gap}"

    def advance(by: int) -> None:
        position.value += by  # the slider stops at its ends

    rules = [phrase("simplified"), phrase("first-order"), phrase("second-order")]
    controls = {
        "step": position,
        "rule": choice(say("rule"), said(rules), "first-order"),
        "C": choice("C", [0.1, 0.3, 1, 3, 10], 1),
    }
    buttons = {phrase("Back"): lambda: advance(-1), phrase("Next"): lambda: advance(1)}
    live = Live(draw, controls, panels=panels, size=(9.5, 3.2), buttons=buttons)
    last = position.max
    return live.story(
        Step(say("SMO starts."), step=0),
        Step(say("Step {step}."), step=list(range(1, 7))),
        Step(say("Skip to step {step}."), step=[10, last - 3, last - 2, last]),
    )


def _told(move: Move, y: np.ndarray, step: int, last: int) -> str:
    if move.t == move.t_best:
        sentence = say(
            "Step {step} of {last}: the labels are {y_i:+d} and {y_j:+d}, "
            "η = {eta:.3g}, and t* = {best:.3g} is taken in full."
        )
    else:
        sentence = say(
            "Step {step} of {last}: the labels are {y_i:+d} and {y_j:+d}, "
            "η = {eta:.3g}, and t* = {best:.3g} is clipped to {t:.3g}."
        )
    return sentence.format(
        step=step, last=last, y_i=y[move.i], y_j=y[move.j], eta=move.eta, best=move.t_best, t=move.t
    )


def _mark_step(ax: Axes, peak: np.ndarray, after: np.ndarray) -> None:
    ax.plot(*peak, "o", ms=12, mfc="none", color=plots.POSITIVE, label=say("maximum, t*"), zorder=5)
    ax.plot(*after, "D", color=plots.ACCENT, label=say("after"), zorder=5)
    if np.isfinite(peak).all():
        plots.signpost(ax, after, peak, "t*", plots.POSITIVE)


def _draw_objectives(ax: Axes, objectives: np.ndarray, step: int) -> None:
    primal, dual = objectives[: step + 1].T
    ax.plot(primal, ".-", color=plots.NEGATIVE, markersize=4, label=say("primal"))
    ax.plot(dual, ".-", color=plots.POSITIVE, markersize=4, label=say("dual"))
    plots.segments(ax, [step, dual[-1]], [step, primal[-1]], say("gap"), plots.INK, linewidth=2)
    last, highest = len(objectives) - 1, objectives.max()
    ax.set(xlim=(-0.04 * last, 1.04 * last), ylim=(-0.04 * highest, 1.04 * highest))
    ax.set(xlabel=say("step"), title=say("objectives"))
    ax.locator_params(axis="x", integer=True, nbins=4)
