"""Widgets on valid kernels: which similarities are possible, witnesses, and spectra."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_svm import datasets, plots
from course_svm.kernels import RBF, Linear, Polynomial, Sigmoid, from_function
from course_svm.locale import phrase, say
from course_svm.problem import Problem
from course_svm.psd import Verdict, check_matrix
from course_svm.solvers import solve
from course_svm.widgets._controls import choice, log_slider, said, slider
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step

_CANDIDATES = {
    phrase("box: 1 if |x − z| ≤ 1"): from_function(lambda x, z: abs(x - z).round(9) <= 1),
    phrase("peak: exp(−|x − z|)"): from_function(lambda x, z: np.exp(-abs(x - z))),
    phrase("bell: exp(−(x − z)²)"): RBF(1),
    phrase("mesa: exp(−(x − z)⁴)"): from_function(lambda x, z: np.exp(-((x - z) ** 4))),
    "xz": Linear(),
    "(xz + 1)²": Polynomial(2, coef0=1),
    "(xz − 1)²": Polynomial(2, coef0=-1),
    "tanh(xz)": Sigmoid(),
}


def three_similarities() -> Live:
    """Ask for the dot products of three unit vectors, and see whether such vectors exist."""

    def draw(left: Axes, right: Axes, s: float, t: float) -> str:
        angle = np.arccos(s)  # in a plane, on opposite sides of B, A and C are farthest apart
        tips = np.array([[-np.sin(angle), s], [0, 1], [np.sin(angle), s]])
        plots.frame(left, [[-1.3, -0.3], [1.3, 1.35]], pad=0)
        plots.norm_ball(left, 2, label="", color=plots.MUTED, linestyle=":")
        for tip, name in zip(tips, "ABC", strict=True):
            plots.arrow(left, [0, 0], tip, name)
        left.set(title=say("A and C, as far apart as they can be"), xlabel="", ylabel="")

        across = np.linspace(0, 1)
        right.fill_between(across, 2 * across**2 - 1, 1, color=plots.GOOD, alpha=0.25, lw=0)
        right.text(0.25, 0.5, say("possible"), ha="center")
        right.text(0.8, -0.7, say("impossible"), ha="center")
        right.plot(s, t, "D", color=plots.INK, label=say("your request"))
        right.set(xlim=(-0.04, 1.04), ylim=(-1.08, 1.08), xlabel="A·B = B·C", ylabel="A·C")

        verdict = check_matrix([[1, s, t], [s, 1, s], [t, s, 1]])
        angles = say("A and C are each {angle:.0f}° from B.", angle=np.degrees(angle))
        if verdict.refuted:
            return f"{angles} " + say(
                "You ask for A·C = {t:.2f}: no such vectors exist, "
                "because A·C is at least {least:.3f}.",
                t=t,
                least=tips[0] @ tips[2],
            )
        return f"{angles} " + say("You ask for A·C = {t:.2f}: such vectors exist.", t=t)

    controls = {"s": slider("A·B = B·C", 0, 1, 0.9, 0.05), "t": slider("A·C", -1, 1, 0.8, 0.05)}
    live = Live(draw, controls, panels=2, size=(8, 3.2))
    return live.story(
        Step(say("A·B = B·C = {s}, and we ask for A·C = {t}.")),
        Step(say("Ask for A·C = {t}."), t=[0.65, 0.6, 0]),
        Step(say("Keep A·C = {t}, and lower the other two to {s}."), s=[0.8, 0.7]),
    )


def gram_witness() -> Live:
    """Choose a function and points on a line, to see its Gram matrix, spectrum and witness."""

    def draw(matrix: Axes, spectrum: Axes, line: Axes, k: str, n: int, spacing: float) -> str:
        x = spacing * np.arange(n)
        verdict = check_matrix(_CANDIDATES[k](x[:, None]))
        plots.gram(matrix, verdict.K)
        plots.spectrum(spectrum, verdict.eigenvalues, verdict.tolerance)
        _draw_witness(line, x, verdict)
        matrix.set_title(say("Gram matrix"))
        spectrum.set_title(say("spectrum"))
        line.set_title(say("witness"))
        if (v := verdict.witness) is None:
            return say(
                "No eigenvalue is below zero by more than round-off (the grey band).\n"
                "This sample passes, although that proves nothing about other samples."
            )
        return say(
            "These weights v give vᵀKv = {value:.3g}, which is negative.\n"
            "This one witness refutes the function, which means that it is not a valid kernel.",
            value=v @ verdict.K @ v,
        )

    controls = {
        "k": choice("k(x, z)", said(_CANDIDATES)),
        "n": slider(say("points"), 2, 12, 3, 1),
        "spacing": slider(say("spacing"), 0.1, 2, 1, 0.1),
    }
    live = Live(draw, controls, panels=3, size=(9, 3.1))
    box, peak, bell, mesa = list(_CANDIDATES)[:4]
    caption = say("Spacing {spacing}, with the {k}.")
    return live.story(
        Step(caption, k=box, spacing=[1, 1.5]),
        *(Step(caption, k=k, spacing=[1, 0.6]) for k in (peak, bell, mesa)),
    )


def rbf_spectrum() -> Live:
    """Change gamma, to see the boundary, the Gram matrix and its eigenvalues change together."""
    X, y = datasets.moons(n=60)
    order = np.lexsort((X[:, 0], -y))  # by class, then from left to right
    X, y = X[order], y[order]

    def panels(figure: Figure) -> list[Axes]:
        return list(figure.subplots(1, 3, width_ratios=[1.4, 1, 1]))

    def draw(plane: Axes, matrix: Axes, spectrum: Axes, gamma: float) -> str:
        problem = Problem(X, y, C=10, kernel=RBF(gamma))
        solution = solve(problem)
        shares = check_matrix(problem.gram).eigenvalues[::-1] / len(y)  # their sum is n
        plots.points(plane, X, y)
        plots.boundary(plane, solution, margins=False)
        plots.gram(matrix, problem.gram)
        matrix.set_title(say("Gram matrix, blue class first"), fontsize=10)
        spectrum.plot(np.arange(1, len(y) + 1), shares.cumsum(), ".-", label=say("running total"))
        spectrum.set(xlim=(0, len(y) + 1), ylim=(0, 1.05))
        spectrum.set(
            xlabel=say("eigenvalues taken, largest first"), ylabel=say("share of their sum")
        )
        return say(
            "It takes {needed} of the {n} eigenvalues to reach 99% of their sum.\n"
            "The SVM (C = 10) has {support} support vectors and gets {wrong} of the training "
            "points wrong.",
            needed=np.sum(shares.cumsum() < 0.99) + 1,
            n=len(y),
            support=len(solution.support),
            wrong=np.sum(solution.predict(X) != y),
        )

    live = Live(draw, {"gamma": log_slider("γ", -3, 3, 1)}, panels=panels, size=(9, 3))
    return live.story(
        Step(say("γ = {gamma}.")),
        Step(say("Lower γ to {gamma}."), gamma=[0.1, 0.01, 0.001]),
        Step(say("Raise γ to {gamma}."), gamma=[1, 10, 100, 1000]),
    )


def _draw_witness(ax: Axes, x: np.ndarray, verdict: Verdict) -> None:
    ax.set(xlim=(-0.1 * x[-1], 1.1 * x[-1]), ylim=(-1.1, 1.1))
    ax.set(xlabel=say("point $x_i$"), ylabel=say("its weight $v_i$"))
    ax.axhline(0, color=plots.MUTED, linewidth=1)
    ax.plot(x, 0 * x, "o", color=plots.INK, markersize=4, label=say("points"), zorder=3)
    if verdict.witness is None:
        ax.text(x.mean(), 0.5, say("none here"), ha="center", color=plots.MUTED)
    else:
        ax.vlines(x, 0, verdict.witness, plots.ACCENT)
        ax.plot(x, verdict.witness, "D", color=plots.ACCENT, label=say("witness"))
