"""Widgets on other tasks: regression, a single class, and a rare class."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from course_svm import datasets, plots
from course_svm.geometry import Hyperplane
from course_svm.locale import say
from course_svm.problem import Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import slider, stops
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step


def regression_tube() -> Live:
    """Widen the tube of support vector regression, and see the support vectors go."""
    from course_svm.estimator import SVR

    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(-3, 3, 60))
    y = np.sin(2 * x) + rng.normal(0, 0.2, 60)
    grid = np.linspace(-3.2, 3.2, 200)

    def draw(ax: Axes, epsilon: float, C: float) -> str:
        model = SVR(C=C, epsilon=epsilon, gamma=1).fit(x[:, None], y)
        f = model.predict(grid[:, None])
        ax.set(xlim=(-3.2, 3.2), ylim=(-2.2, 2.2), xlabel="x", ylabel="y")
        ax.fill_between(
            grid, f - epsilon, f + epsilon, color=plots.INK, alpha=0.1, label=say("tube")
        )
        ax.plot(grid, np.sin(2 * grid), ":", color=plots.GOOD, label=say("true curve"))
        ax.plot(grid, f, color=plots.INK, label="f(x)")
        ax.plot(x, y, "o", color=plots.POSITIVE, markersize=4)
        plots.rings(ax, np.column_stack([x, y])[model.support_])
        plots.legend(ax)
        return say(
            "Support vectors: {support} of {n}. "
            "The typical distance from f to the true curve is {error:.2f}.",
            support=len(model.support_),
            n=len(x),
            error=np.sqrt(np.mean((f - np.sin(2 * grid)) ** 2)),
        )

    controls = {
        "epsilon": slider("ε", 0, 1.5, 0.1, 0.05),
        "C": stops("C", [0.01, 0.1, 1, 10, 100], 1),
    }
    live = Live(draw, controls, size=(8, 3.5))
    return live.story(
        Step(say("ε = {epsilon}.")),
        Step(say("Lower ε to {epsilon}."), epsilon=0),
        Step(say("Raise ε to {epsilon}."), epsilon=[0.2, 0.3, 0.5, 0.7, 0.9, 1.2, 1.5]),
    )


def one_class() -> Live:
    """Change ν, and count the points outside the boundary and the support vectors."""
    from course_svm.estimator import OneClassSVM

    X, _ = datasets.moons(n=100)

    def draw(ax: Axes, nu: float, gamma: float) -> str:
        model = OneClassSVM(nu=nu, gamma=gamma).fit(X)
        outside = model.predict(X) < 0
        plots.frame(ax, X)
        plots.boundary(ax, model.decision_function, margins=False, resolution=100)
        ax.plot(*X[~outside].T, "o", color=plots.POSITIVE, markersize=4, label=say("inside"))
        ax.plot(*X[outside].T, "x", color=plots.ACCENT, markersize=5, label=say("outside"))
        plots.rings(ax, X[model.support_])
        plots.legend(ax)
        return say(
            "Outside: {outside}. ν n = {nu_n:.0f}. Support vectors: {support}.",
            outside=outside.sum(),
            nu_n=nu * len(X),
            support=len(model.support_),
        )

    controls = {
        "nu": slider("ν", 0.05, 0.8, 0.3, 0.05),
        "gamma": stops("γ", [0.1, 0.3, 1, 3, 10], 0.3),
    }
    live = Live(draw, controls, size=(7.5, 3.7))
    return live.story(
        Step(say("ν = {nu} and γ = {gamma}.")),
        Step(say("Raise ν to {nu}."), nu=[0.5, 0.8]),
        Step(say("Lower ν to {nu}."), nu=0.1),
        Step(say("Keep ν = {nu}, and raise γ to {gamma}."), gamma=[1, 3, 10]),
    )


def rare_class() -> Live:
    """Move the threshold, or weight the rare class, and see precision, recall and the ROC curve."""
    X, y = _one_in_twenty(seed=0)
    X_test, y_test = _one_in_twenty(seed=1)
    rare = y_test > 0

    @cache
    def trained(weight: float) -> Hyperplane:
        return solve(Problem(X, y, C=np.where(y > 0, weight, 1))).hyperplane

    def draw(ax: Axes, roc: Axes, threshold: float, weight: float) -> str:
        plane = trained(weight)
        scores = X_test @ plane.w + plane.b
        alarms = scores > threshold
        found, false = np.sum(alarms & rare), np.sum(alarms & ~rare)
        plots.points(ax, X_test, y_test)
        plots.hyperplane(ax, Hyperplane(plane.w, plane.b - threshold), say("f = threshold"))

        ranked = np.append(False, rare[np.argsort(-scores)])
        recalls = np.cumsum(ranked) / rare.sum()
        false_rates = (np.cumsum(~ranked) - 1) / np.sum(~rare)
        roc.set(
            xlim=(-0.03, 1),
            ylim=(-0.03, 1.03),
            xlabel=say("false positive rate"),
            ylabel=say("recall"),
        )
        roc.plot(false_rates, recalls, color=plots.GOOD, label=say("ROC curve"))
        roc.plot(false / np.sum(~rare), found / rare.sum(), "D", color=plots.INK, label=say("you"))
        plots.legend(ax, roc)
        return say(
            "Found: {found} of {n}. False alarms: {false}.\n"
            "Recall is {recall:.0%}, precision {precision}, and accuracy {accuracy:.1%}.",
            found=found,
            n=rare.sum(),
            false=false,
            recall=found / rare.sum(),
            precision=f"{found / alarms.sum():.0%}" if alarms.any() else say("undefined"),
            accuracy=np.mean(alarms == rare),
        )

    controls = {
        "threshold": slider(say("threshold"), -3, 2, 0, 0.25),
        "weight": stops(say("weight of the rare class"), [1, 2, 5, 19, 50], 1),
    }
    live = Live(draw, controls, panels=2, size=(9, 3.5))
    return live.story(
        Step(say("The plain SVM, with the threshold at {threshold}.")),
        Step(say("Lower the threshold to {threshold}."), threshold=[-0.5, -1, -1.5, -2.5]),
        Step(say("Return it to {threshold}."), threshold=0),
        Step(say("Give the rare class the weight {weight}."), weight=[5, 19]),
    )


def _one_in_twenty(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two overlapping clouds, of 20 positive points and 380 negative ones."""
    X, y = datasets.blobs(n=760, noise=1.0, seed=seed)
    kept = (y < 0) | (np.arange(760) < 40)
    return X[kept], y[kept]
