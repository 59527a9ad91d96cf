"""Widgets on large data: subgradients, Pegasos, and a few features in place of a kernel."""

from functools import cache
from itertools import islice

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, kernels, plots
from course_svm.duality import primal_objective
from course_svm.geometry import Hyperplane
from course_svm.locale import say
from course_svm.problem import Problem
from course_svm.solvers import pegasos, solve
from course_svm.widgets._controls import choice, slider, stops
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step

_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]


def subgradients() -> Live:
    """Tilt a line through a point of a convex function with a corner, until it stays below."""
    grid = np.linspace(-0.5, 1.5, 201)

    def objective(w: np.ndarray | float) -> np.ndarray:
        return w**2 / 2 + 2 * np.maximum(0, 1 - 2 * w)

    def draw(ax: Axes, slope: float, w: float) -> str:
        slope, w = round(slope, 9), round(w, 9)
        curve, line = objective(grid), objective(w) + slope * (grid - w)
        ax.set(xlim=(-0.5, 1.5), ylim=(-1, 4), xlabel="w")
        ax.plot(grid, curve, color=plots.INK, label="P(w)")
        ax.plot(grid, line, "--", color=plots.GOOD, label=say("your line"))
        too_high = np.maximum(curve, line)
        ax.fill_between(grid, curve, too_high, color=plots.ACCENT, lw=0, label=say("line above P"))
        ax.plot(w, objective(w), "o", color=plots.INK)
        plots.legend(ax)

        from_left, from_right = w - 4 * (w <= 0.5), w - 4 * (w < 0.5)
        if not from_left - 1e-9 <= slope <= from_right + 1e-9:
            verdict = say("The line rises above P, so {slope:g} is not a subgradient at w = {w:g}.")
        else:
            verdict = say("The line stays below P, so {slope:g} is a subgradient at w = {w:g}.")
            if slope == 0:
                verdict += "\n" + say("It is level, so this w is the minimum.")
        return verdict.format(slope=slope, w=w)

    controls = {
        "slope": slider(say("slope"), -5, 2.5, 2, 0.25),
        "w": slider("w", -0.25, 1.25, 1, 0.25),
    }
    live = Live(draw, controls, size=(7, 3.4))
    return live.story(
        Step(say("At w = {w}, try the slope {slope}."), slope=[2, 1, 0]),
        Step(
            say("At the corner, w = {w}, try the slope {slope}."),
            w=0.5,
            slope=[1.5, 0.5, -1.5, -3.5, -4.5, 0],
        ),
    )


def pegasos_run() -> Live:
    """Take more steps of Pegasos, and watch its line and its objective near the exact ones."""
    X, y = datasets.blobs(n=200)

    @cache
    def run(C: float) -> tuple[Hyperplane, list[Hyperplane], list[float]]:
        problem = Problem(X, y, C=C)
        exact = solve(problem)
        path = list(islice(pegasos.steps(problem), _STEPS[-1]))
        lines = [Hyperplane(*path[t - 1]) for t in _STEPS]
        gaps = [primal_objective(problem, line.w, line.b) / exact.primal - 1 for line in lines]
        return exact.hyperplane, lines, gaps

    def draw(ax: Axes, progress: Axes, steps: int, C: float) -> str:
        exact, lines, gaps = run(C)
        now = _STEPS.index(steps)
        plots.points(ax, X, y)
        plots.hyperplane(ax, exact, say("exact"), plots.GOOD, lw=5, alpha=0.5)
        plots.hyperplane(ax, lines[now], "Pegasos")
        progress.set(xscale="log", yscale="log", xlim=(0.8, 6000), ylim=(1e-5, 1e5))
        progress.set(xlabel=say("steps"), ylabel=say("relative gap"))
        progress.minorticks_off()
        progress.plot(_STEPS[: now + 1], gaps[: now + 1], "o-", color=plots.INK)
        plots.legend(ax, progress)
        return say(
            "After step {steps}, the objective is {gap:,.1%} above its minimum.",
            steps=steps,
            gap=gaps[now],
        )

    controls = {"steps": stops(say("steps"), _STEPS, 5), "C": stops("C", [0.01, 0.1, 1, 10], 0.1)}
    live = Live(draw, controls, panels=2, size=(9, 3.5))
    return live.story(
        Step(say("C = {C}, after step {steps}."), steps=[1, 5, 20, 50, 100, 200, 500, 1000, 5000]),
        Step(say("Raise C to {C}, with the same {steps} steps."), C=[1, 10]),
    )


def approximate_kernel() -> Live:
    """Replace the RBF kernel by D random or Nyström features, and compare the two SVMs."""
    from sklearn.kernel_approximation import Nystroem

    X, y = datasets.moons(n=200)
    rbf = kernels.RBF(gamma=1)
    exact, K = solve(Problem(X, y, C=1, kernel=rbf)), rbf(X)
    pairs = np.arange(0, K.size, 71)  # enough entries to show the spread

    def draw(ax: Axes, entries: Axes, D: int, landmarks: bool, seed: int) -> str:
        nystroem = Nystroem(gamma=rbf.gamma, n_components=D, random_state=seed)
        if landmarks:
            nystroem.fit(X)

        def features(points: np.ndarray) -> np.ndarray:
            if landmarks:
                return nystroem.transform(points)
            return kernels.random_fourier_features(points, rbf.gamma, D, seed)

        Z = features(X)
        linear, estimate = solve(Problem(Z, y, C=1)), Z @ Z.T
        plots.points(ax, X, y)
        plots.boundary(ax, lambda P: features(P) @ linear.w + linear.b, False, resolution=60)
        if landmarks:
            plots.rings(ax, nystroem.components_, say("landmark"))
        entries.set(
            xlim=(-0.05, 1.05), ylim=(-1, 1.6), xlabel=say("kernel"), ylabel=say("its estimate")
        )
        entries.plot(K.flat[pairs], estimate.flat[pairs], ".", color=plots.MUTED, markersize=3)
        entries.plot([0, 1], [0, 1], color=plots.GOOD, label=say("no error"))
        plots.legend(ax, entries)
        return say(
            "The typical error of a kernel value is {error:.3f}.\n"
            "This SVM and the exact one disagree on {differ} of the {n} points.",
            error=np.sqrt(np.mean((estimate - K) ** 2)),
            differ=np.sum(linear.predict(Z) != exact.predict(X)),
            n=len(y),
        )

    controls = {
        "D": stops(say("features D"), [2, 5, 10, 20, 50, 100, 200], 5),
        "landmarks": choice(say("method"), {say("random Fourier"): False, "Nyström": True}),
        "seed": slider(say("seed"), 0, 9, 0, 1),
    }
    live = Live(draw, controls, panels=2, size=(9, 3.3))
    return live.story(
        Step(say("{D} random features."), D=[5, 10, 20, 200]),
        Step(say("{D} random features again, with the seed {seed}."), D=20, seed=[1, 2]),
        Step(say("Nyström's method, with {D} features."), landmarks=True, seed=0, D=[5, 20, 50]),
    )
