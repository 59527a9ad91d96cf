"""The playground: edit the data by hand, and watch the SVM follow."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_svm import datasets, kernels, plots
from course_svm.duality import Solution
from course_svm.locale import phrase, say
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers import solve
from course_svm.widgets._board import MAX_POINTS, Board
from course_svm.widgets._controls import choice, log_slider, said, switch
from course_svm.widgets._live import Live

_C_POWERS, _GAMMA_POWERS = (-2, 4), (-2, 2)  # the ends of the sliders, as powers of ten
_SMALL_GAP = 1e-6
_KERNELS: dict[str, Callable[[float], kernels.Kernel]] = {
    phrase("linear"): lambda gamma: kernels.Linear(),
    phrase("quadratic"): lambda gamma: kernels.Polynomial(degree=2, gamma=gamma, coef0=1),
    phrase("cubic"): lambda gamma: kernels.Polynomial(degree=3, gamma=gamma, coef0=1),
    "RBF": lambda gamma: kernels.RBF(gamma=gamma),
}
_DATA = {
    phrase("separable"): datasets.separable,
    phrase("overlapping"): datasets.blobs,
    phrase("moons"): datasets.moons,
    phrase("circles"): datasets.circles,
    phrase("XOR"): datasets.xor,
}
_CLICKS = {phrase("adds +1"): 1, phrase("adds −1"): -1, phrase("deletes"): 0}
_HELP = phrase("Click to add a point, drag to move one, right-click or Shift-click to delete one.")


def playground(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    kernel: str = "linear",
    C: float = 10.0,
    gamma: float = 1.0,
) -> Live:
    """Add, drag and delete points, choose the kernel, C and gamma, and see the optimum.

    Give X, of shape (n, 2), and labels y of -1 and +1, to start from your own points. `kernel` is
    "linear", "quadratic", "cubic" or "RBF". `C=float("inf")` starts with the hard margin.
    """
    _check_settings(kernel, C, gamma)
    sources: dict[str, Callable[[], Any]] = {}
    if X is not None or y is not None:
        sources[phrase("yours")] = lambda: (X, y)
    sources |= _DATA
    controls = {
        "data": choice(say("data"), said(sources)),
        "click": choice(say("a click"), {say(name): label for name, label in _CLICKS.items()}),
        "kernel": choice(say("kernel"), said(_KERNELS), kernel),
        "hard": switch(say("hard margin"), np.inf == C),
        "C": log_slider("C", *_C_POWERS, 10 if np.inf == C else C),
        "gamma": log_slider("γ", *_GAMMA_POWERS, gamma),
    }
    board = Board(*sources[controls["data"].value]())

    def reload(*_: object) -> None:
        board.load(*sources[controls["data"].value]())

    def draw(ax: Axes, kernel: str, hard: bool, C: float, gamma: float, **_: object) -> str:
        controls["C"].disabled, controls["gamma"].disabled = hard, kernel == "linear"
        plots.frame(ax, board.view, pad=0)
        try:
            solution = _fit(board, np.inf if hard else C, _KERNELS[kernel](gamma))
        except ValueError as why_not:
            plots.points(ax, board.X, board.y)
            sentence = str(why_not)
        else:
            plots.solution(ax, solution, multipliers=True)
            sentence = _certificate(solution)
        plots.legend(ax)
        if board.full:
            sentence += "\n" + say("The plot is full at {n} points.", n=MAX_POINTS)
        return sentence

    controls["data"].observe(reload, "value")  # before Live observes, so it draws the new points
    return Live(
        draw,
        controls,
        buttons={phrase("Clear"): board.clear, phrase("Reset"): reload},
        on_pointer=lambda pointer: board.edit(pointer, controls["click"].value),
        held=board.held,
        hint=say(_HELP),
    )


def _fit(board: Board, C: float, kernel: kernels.Kernel) -> Solution:
    """The optimum, or a ValueError that says in the playground's own terms why there is none."""
    if len(board.y) == 0:
        raise ValueError(say("The plot is empty. Add at least one point of each class."))
    if len(set(board.y)) == 1:
        missing = "−1" if board.y[0] > 0 else "+1"
        raise ValueError(
            say(
                "A boundary needs two classes. Set a click to add {label}, and click.",
                label=missing,
            )
        )
    try:
        return solve(Problem(board.X, board.y, C=C, kernel=kernel))
    except NotSeparableError as error:
        raise ValueError(
            say(
                "There is no hard margin to draw: with this kernel the band between the classes "
                "is missing, or too thin to compute. Move a point, change the kernel, or untick "
                "the box."
            )
        ) from error


def _certificate(solution: Solution) -> str:
    counts = say(
        "Misclassified: {wrong} of {n}. "
        "Support vectors: {support}, drawn larger as α grows (up to {alpha:.3g}).",
        wrong=np.sum(solution.functional_margins <= 0),
        n=len(solution.alpha),
        support=len(solution.support),
        alpha=solution.alpha.max(),
    )
    if solution.relative_gap < _SMALL_GAP:
        verdict = say(
            "Certificate for C = {C:.5g}: primal {primal:.6g}, dual {dual:.6g}, "
            "gap {gap:.1g}, so this is optimal."
        )
    else:
        verdict = say(
            "Certificate for C = {C:.5g}: primal {primal:.6g}, dual {dual:.6g}, "
            "gap {gap:.1g}, too large to prove this optimal."
        )
    C, gap = solution.problem.C[0], abs(solution.gap)
    return f"{counts}\n{verdict.format(C=C, primal=solution.primal, dual=solution.dual, gap=gap)}"


def _check_settings(kernel: str, C: float, gamma: float) -> None:
    if kernel not in _KERNELS:
        raise ValueError(f"kernel must be one of {', '.join(_KERNELS)}, not {kernel!r}.")
    on_sliders = [("C", 1 if np.inf == C else C, _C_POWERS), ("gamma", gamma, _GAMMA_POWERS)]
    for name, value, (low, high) in on_sliders:
        if not 10**low <= value <= 10**high:
            raise ValueError(f"{name} must be between {10**low} and {10**high}, not {value}.")
