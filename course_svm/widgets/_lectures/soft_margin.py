"""Widgets on the soft margin: the cost of slack, and a bias that is not unique."""

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.duality import primal_objective
from course_svm.geometry import Hyperplane
from course_svm.locale import say
from course_svm.problem import Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import log_slider, slider
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step


def price_of_slack() -> Live:
    """Change C, and see each point's kind, both in the plane and on the step of α against y f."""
    X, y = datasets.blobs(n=40, noise=0.9, seed=1)

    def draw(ax: Axes, step: Axes, C: float) -> str:
        solution = solve(Problem(X, y, C=C))
        margins = solution.functional_margins
        plots.frame(ax, [[-3, -2.7], [2.6, 3.2]], pad=0)
        plots.points(ax, X, y)
        plots.hyperplane(ax, solution.hyperplane)
        plots.margins(ax, solution.hyperplane)
        plots.kinds(ax, solution)

        on_step = np.column_stack([margins, solution.alpha / C])
        step.set(xlim=(-2.5, 5.5), ylim=(-0.1, 1.1), xticks=range(-2, 6))
        step.set(xlabel="y f(x)", ylabel="α / C")
        step.plot([-2.5, 1, 1, 5.5], [1, 1, 0, 0], color=plots.MUTED, linewidth=1)
        plots.points(step, on_step, y)
        plots.kinds(step, solution, at=on_step)
        plots.legend(ax, step)
        none, free, bound = (np.sum(solution.kinds == k) for k in ("non-support", "free", "bound"))
        return say(
            "Non-support: {none}. Free: {free}. Bounded: {bound}. Mistakes: {mistakes}.\n"
            "The margin is {margin:.2f}, and the slacks add up to {slack:.2f}.",
            none=none,
            free=free,
            bound=bound,
            mistakes=np.sum(margins <= 0),
            margin=solution.margin,
            slack=solution.slack.sum(),
        )

    live = Live(draw, {"C": log_slider("C", -3, 3, 1)}, panels=2, size=(9, 3.9))
    return live.story(
        Step(say("C = {C}.")),
        Step(say("Lower C to {C}."), C=[0.316, 0.1, 0.0316, 0.01, 0.001]),
        Step(say("Raise C to {C}."), C=[1, 10, 100, 1000]),
    )


def choose_the_bias() -> Live:
    """For the points -1 and +1, hold w at its optimum, move b, and see what that costs."""
    X, y = np.array([[-1.0], [1.0]]), np.array([-1, 1])
    biases = np.linspace(-1.5, 1.5, 61)

    def draw(ax: Axes, cost: Axes, C: float, b: float) -> str:
        problem = Problem(X, y, C=C)
        best = solve(problem)
        plane, (low, high) = Hyperplane(best.w, b), np.round(best.b_interval, 9) + 0
        ax.set(xlim=(-2, 2), ylim=(-2.6, 2.6))
        plots.scores(ax, plane, X, y)

        yours = primal_objective(problem, best.w, b)
        cost.set(xlim=(-1.55, 1.55), ylim=(0, 2.1), xlabel="b", ylabel=say("primal objective"))
        cost.plot(biases, [primal_objective(problem, best.w, v) for v in biases], color=plots.MUTED)
        cost.plot(
            [low, high], [best.primal] * 2, "o-", color=plots.GOOD, lw=3, label=say("optimal b")
        )
        cost.plot(b, yours, "D", color=plots.INK, label=say("your b"))
        plots.legend(ax, cost)
        first, second = plane.slack(X, y)
        state = say(
            "Both points have α = {alpha:.2f} and are {kind}, and w = {w:.2f}. "
            "Your slacks are {first:.2f} and {second:.2f}.",
            alpha=best.alpha[0],
            kind=say("free") if best.kinds[0] == "free" else say("bounded"),
            w=best.w[0],
            first=first,
            second=second,
        )
        if low < high:
            optimal = say("Every b from {low:g} to {high:g} is optimal, at the cost {cost:.3f}.")
        else:
            optimal = say("Only b = {low:g} is optimal, at the cost {cost:.3f}.")
        optimal = optimal.format(low=low, high=high, cost=best.primal)
        return f"{state}\n{optimal} " + say("Your b costs {cost:.3f}.", cost=yours)

    controls = {"C": slider("C", 0.05, 1, 0.25, 0.05), "b": slider("b", -1.5, 1.5, 0.2, 0.05)}
    live = Live(draw, controls, panels=2)
    return live.story(
        Step(say("C = {C} and b = {b}.")),
        Step(say("Move b to {b}."), b=[0.5, 0.9, -0.3]),
        Step(say("Raise C to {C}, with b = {b}."), C=[0.35, 0.45, 0.5, 0.8], b=0),
    )
