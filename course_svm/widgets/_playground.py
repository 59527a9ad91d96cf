"""The playground: edit the data by hand, and watch the SVM follow."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_svm import datasets, kernels, plots
from course_svm.duality import Solution
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers import solve
from course_svm.widgets._board import MAX_POINTS, Board
from course_svm.widgets._controls import choice, log_slider, switch
from course_svm.widgets._live import Live

_C_POWERS, _GAMMA_POWERS = (-2, 4), (-2, 2)  # the ends of the sliders, as powers of ten
_SMALL_GAP = 1e-6
_KERNELS: dict[str, Callable[[float], kernels.Kernel]] = {
    "linear": lambda gamma: kernels.Linear(),
    "quadratic": lambda gamma: kernels.Polynomial(degree=2, gamma=gamma, coef0=1),
    "cubic": lambda gamma: kernels.Polynomial(degree=3, gamma=gamma, coef0=1),
    "RBF": lambda gamma: kernels.RBF(gamma=gamma),
}
_DATA = {
    "separable": datasets.separable,
    "overlapping": datasets.blobs,
    "moons": datasets.moons,
    "circles": datasets.circles,
    "XOR": datasets.xor,
}
_CLICKS = {"adds +1": 1, "adds −1": -1, "deletes": 0}
_HELP = "Click to add a point, drag to move one, right-click or Shift-click to delete one."
_FULL = f"The plot is full at {MAX_POINTS} points."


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
        sources["yours"] = lambda: (X, y)
    sources |= _DATA
    controls = {
        "data": choice("data", list(sources)),
        "click": choice("a click", _CLICKS),
        "kernel": choice("kernel", list(_KERNELS), kernel),
        "hard": switch("hard margin", np.inf == C),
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
        return f"{sentence}\n{_FULL}" if board.full else sentence

    controls["data"].observe(reload, "value")  # before Live observes, so it draws the new points
    return Live(
        draw,
        controls,
        buttons={"Clear": board.clear, "Reset": reload},
        on_pointer=lambda pointer: board.edit(pointer, controls["click"].value),
        held=board.held,
        hint=_HELP,
    )


def _fit(board: Board, C: float, kernel: kernels.Kernel) -> Solution:
    """The optimum, or a ValueError that says in the playground's own terms why there is none."""
    if len(board.y) == 0:
        raise ValueError("The plot is empty. Add at least one point of each class.")
    if len(set(board.y)) == 1:
        missing = "−1" if board.y[0] > 0 else "+1"
        raise ValueError(f"A boundary needs two classes. Set a click to add {missing}, and click.")
    try:
        return solve(Problem(board.X, board.y, C=C, kernel=kernel))
    except NotSeparableError as error:
        raise ValueError(
            "There is no hard margin to draw: with this kernel the band between the classes is "
            "missing, or too thin to compute. Move a point, change the kernel, or untick the box."
        ) from error


def _certificate(solution: Solution) -> str:
    wrong = np.sum(solution.functional_margins <= 0)
    proved = solution.relative_gap < _SMALL_GAP
    verdict = "so this is optimal" if proved else "too large to prove this optimal"
    return (
        f"Misclassified: {wrong} of {len(solution.alpha)}. "
        f"Support vectors: {len(solution.support)}, drawn larger as α grows "
        f"(up to {solution.alpha.max():.3g}).\n"
        f"Certificate for C = {solution.problem.C[0]:.5g}: "
        f"primal {solution.primal:.6g}, dual {solution.dual:.6g}, "
        f"gap {abs(solution.gap):.1g}, {verdict}."
    )


def _check_settings(kernel: str, C: float, gamma: float) -> None:
    if kernel not in _KERNELS:
        raise ValueError(f"kernel must be one of {', '.join(_KERNELS)}, not {kernel!r}.")
    on_sliders = [("C", 1 if np.inf == C else C, _C_POWERS), ("gamma", gamma, _GAMMA_POWERS)]
    for name, value, (low, high) in on_sliders:
        if not 10**low <= value <= 10**high:
            raise ValueError(f"{name} must be between {10**low} and {10**high}, not {value}.")
