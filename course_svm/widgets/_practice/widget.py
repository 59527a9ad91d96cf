"""Practice problems on demand: solve one on paper, type the answer, and have it checked exactly."""

from typing import NamedTuple

import ipywidgets
import numpy as np
from matplotlib.axes import Axes

from course_svm import plots
from course_svm._numerics.rational import as_fractions
from course_svm.duality import Solution
from course_svm.exact import practice_problem
from course_svm.geometry import Hyperplane
from course_svm.locale import phrase, say
from course_svm.widgets._controls import choice
from course_svm.widgets._live import Live
from course_svm.widgets._practice.diagnosis import (
    listed,
    mistake_in_hyperplane,
    mistake_in_multipliers,
)
from course_svm.widgets._practice.typed_numbers import read_numbers
from course_svm.widgets._story import Step

_SUBSCRIPTS = "₁₂₃₄₅₆₇₈"
_ZEROS = phrase("Give a 0 for each point that is not a support vector.")


class Reply(NamedTuple):
    sentence: str
    is_right: bool = False


def practice(seed: int = 1, n: int = 5) -> Live:
    """A hard-margin problem of n points, 3 to 8. The same seed gives everyone the same problem."""
    best = practice_problem(seed, n)
    boxes = {
        "w": _box("w", say("like 1/2, -3"), "170px"),
        "b": _box("b", say("like -7/3"), "130px"),
        "alpha": _box("α", say("{n} numbers, in the points' order", n=n), "290px"),
    }
    helps = {
        say("none"): "nothing",
        say("the support vectors"): "support",
        say("the solution"): "solution",
    }
    show = choice(say("help"), helps)

    def new_problem() -> None:
        nonlocal seed, best
        seed += 1
        best, show.value = practice_problem(seed, n), "nothing"
        for box in boxes.values():
            box.value = ""

    def draw(ax: Axes, w: str, b: str, alpha: str, show: str) -> str:
        X, y = best.problem.X, best.problem.y
        plots.frame(ax, [[-1, -1], [7, 7]], pad=0)
        ax.set(xticks=range(7), yticks=range(7), axisbelow=True)
        ax.set_title(say("Problem {number}", number=seed))
        ax.grid(True, alpha=0.4)
        plots.points(ax, X, y)
        plots.names(ax, X, range(1, n + 1))
        replies = [_on_hyperplane(ax, best, w, b), _on_multipliers(best, alpha)]
        lines = [_statement(best), *(reply.sentence for reply in replies)]
        if all(reply.is_right for reply in replies):
            lines.append(
                say("Primal and dual objective are both {value}, which proves it.", value=best.dual)
            )
        if show != "nothing":
            plots.rings(ax, X[best.support])
        if show == "solution":
            plots.hyperplane(ax, best.hyperplane, say("optimal line"), plots.GOOD, linestyle="-.")
            lines.append(_worked(best))
        plots.legend(ax)
        return "\n".join(lines)

    # Leaving a box sends its text and draws a frame, so "Check" has nothing more to do.
    buttons = {phrase("Check"): lambda: None, phrase("New problem"): new_problem}
    live = Live(draw, boxes | {"show": show}, size=(7, 3.6), buttons=buttons)
    w, alpha, doubled = (", ".join(map(str, one)) for one in (best.w, best.alpha, 2 * best.alpha))
    return live.story(
        Step(say("Solve this on paper before you go on.")),
        Step(say("A hint: these are the support vectors."), show="support"),
        Step(say("Type w = ({w}) and b = {b}."), w=w, b=str(best.b)),
        Step(say("Make a mistake on purpose, and double α: ({alpha})."), alpha=doubled),
        Step(say("Type α = ({alpha}), and show the solution."), alpha=alpha, show="solution"),
    )


def _box(label: str, example: str, width: str) -> ipywidgets.Text:
    return ipywidgets.Text(
        description=label,
        placeholder=example,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": width, "margin": "2px 16px 2px 0"},
    )


def _statement(best: Solution) -> str:
    X, y = best.problem.X.astype(int), best.problem.y
    positive, negative = (
        ", ".join(f"x{_SUBSCRIPTS[i]} = {listed(X[i])}" for i in np.flatnonzero(y == sign))
        for sign in (1, -1)
    )
    return say("Class +1: {positive}. Class −1: {negative}.", positive=positive, negative=negative)


def _on_hyperplane(ax: Axes, best: Solution, w_text: str, b_text: str) -> Reply:
    try:
        w, b = read_numbers(w_text, "w", 2), read_numbers(b_text, "b", 1)
    except ValueError as unreadable:
        return Reply(str(unreadable))
    if w is None or b is None:
        return Reply(say("Fill in both w and b to see your line."))
    if any(w):
        plane = Hyperplane(np.array(w, dtype=float), float(b[0]))
        plots.hyperplane(ax, plane, say("your line"))
        plots.margins(ax, plane, say("your f = ±1"))
    mistake = mistake_in_hyperplane(best, w, b[0])
    return Reply(f"✗ {mistake}") if mistake else Reply(say("✓ w and b are right."), is_right=True)


def _on_multipliers(best: Solution, text: str) -> Reply:
    try:
        alpha = read_numbers(text, "α", best.problem.n, hint=say(_ZEROS))
    except ValueError as unreadable:
        return Reply(str(unreadable))
    if alpha is None:
        return Reply(say("Fill in α to have it checked."))
    mistake = mistake_in_multipliers(best, alpha)
    return Reply(f"✗ {mistake}") if mistake else Reply(say("✓ α is right."), is_right=True)


def _worked(best: Solution) -> str:
    X, y, first = as_fractions(best.problem.X), best.problem.y, best.support[0]
    terms = " ".join(
        f"{'+' if y[i] > 0 else '−'} {best.alpha[i]}·{listed(X[i])}" for i in best.support
    ).removeprefix("+ ")
    return say(
        "Solution: α = {alpha}, so w = {terms} = {w}. Point {point} gives b = y − w·x = {bias}. "
        "Then y f(x) = {margins}: none is below 1.",
        alpha=listed(best.alpha),
        terms=terms,
        w=listed(best.w),
        point=first + 1,
        bias=f"{y[first]} − ({best.w @ X[first]}) = {best.b}",
        margins=listed(best.functional_margins),
    )
