"""Widgets on the classifiers that come before the SVM, and on gradient descent.

scikit-learn is imported inside the functions, so that lectures without it do not wait for it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from course_svm import datasets, plots
from course_svm.geometry import Hyperplane
from course_svm.locale import phrase, say
from course_svm.widgets._controls import slider, stops
from course_svm.widgets._live import Live
from course_svm.widgets._story import Step


def nearest_neighbours() -> Live:
    """Change k, to see the boundary and the errors on the training set and on new points."""
    from sklearn.neighbors import KNeighborsClassifier

    models = {k: KNeighborsClassifier(k) for k in [1, 3, 5, 9, 15, 25, 45, 79]}
    live = _fit_and_overfit(models, "k", start=1, scale="log", resolution=130)
    return live.story(
        Step(say("k = {k}: only the nearest point votes.")),
        Step(say("k = {k}: the {k} nearest points vote."), k=[3, 5, 9, 15, 25, 45, 79]),
    )


def tree_depth() -> Live:
    """Let a decision tree grow deeper, to see its boxes and its two errors."""
    from sklearn.tree import DecisionTreeClassifier

    models = {
        depth: DecisionTreeClassifier(criterion="entropy", max_depth=depth, random_state=0)
        for depth in range(1, 10)
    }
    live = _fit_and_overfit(models, phrase("depth"), start=2, scale="linear", resolution=250)
    return live.story(
        Step(say("The tree has depth {depth}."), depth=list(range(1, 10))),
    )


def _fit_and_overfit(
    models: Mapping[int, Any], name: str, start: int, scale: str, resolution: int
) -> Live:
    X, y = datasets.moons(80, noise=0.55)
    samples = {
        phrase("training"): (X, y),
        phrase("test"): datasets.moons(1000, noise=0.55, seed=100),
    }
    for model in models.values():
        model.fit(X, y)
    errors = {
        sample: {setting: 100 * (1 - model.score(*data)) for setting, model in models.items()}
        for sample, data in samples.items()
    }

    shown = say(name)

    def draw(plane: Axes, curves: Axes, **values: int) -> str:
        setting = values[name]
        so_far = [s for s in models if s <= setting]  # the rest is for the reader to predict
        plots.points(plane, X, y)
        plots.boundary(plane, models[setting].predict, margins=False, resolution=resolution)
        for sample, color, style in [("training", plots.MUTED, ".--"), ("test", plots.GOOD, ".-")]:
            rates = [errors[sample][s] for s in so_far]
            curves.plot(so_far, rates, style, c=color, label=say(sample))
        curves.axvline(setting, color=plots.ACCENT, label=say("your {name}", name=shown), zorder=1)
        curves.set(xscale=scale, xlabel=shown, ylim=(-1.5, 33), ylabel=say("error (%)"))
        curves.set_xlim(0.8 * min(models), 1.05 * max(models))
        curves.set_xticks(list(models), map(str, models))
        curves.xaxis.set_minor_locator(NullLocator())
        plots.legend(curves)
        return say(
            "With {name} = {setting}, the training error is {training:.1f}% "
            "and the test error is {test:.1f}%.",
            name=shown,
            setting=setting,
            training=errors["training"][setting],
            test=errors["test"][setting],
        )

    return Live(draw, {name: stops(shown, list(models), start)}, panels=2, size=(9, 3.3))


def easy_points() -> Live:
    """Move some points far to their own side: least squares follows them, the logistic loss not."""
    from sklearn.linear_model import LinearRegression, LogisticRegression

    near, labels = datasets.separable(n=30)
    group = np.random.default_rng(0).normal([2, 1], 0.25, (8, 2))
    y = np.r_[labels, np.ones(len(group))]

    def draw(ax: Axes, distance: float) -> str:
        X = np.r_[near, group + [distance, 0]]
        squares, logistic = LinearRegression().fit(X, y), LogisticRegression(C=10).fit(X, y)
        by_squares = Hyperplane(squares.coef_, squares.intercept_)
        by_logistic = Hyperplane(logistic.coef_[0], logistic.intercept_[0])
        wrong = by_squares.predict(X) != y
        plots.frame(ax, [[-3.5, -3.5], [13, 3.5]], pad=0)
        plots.points(ax, X, y)
        plots.hyperplane(ax, by_squares, say("least squares"), plots.ACCENT, linestyle="--")
        plots.hyperplane(ax, by_logistic, say("logistic regression"), plots.GOOD)
        plots.rings(ax, X[wrong], say("least squares errs"), plots.ACCENT)
        plots.legend(ax)
        return say(
            "Training mistakes: least squares {squares}, logistic regression {logistic}.",
            squares=wrong.sum(),
            logistic=np.sum(by_logistic.predict(X) != y),
        )

    live = Live(draw, {"distance": slider(say("move by"), 0, 10, 0, 0.5)}, size=(8.5, 3.2))
    return live.story(
        Step(say("The group on the right is next to the other points.")),
        Step(say("Move it to the right by {distance}."), distance=[1, 2, 4, 6, 8]),
    )


def gradient_descent() -> Live:
    """Choose a step size, and watch descent on the squared error of three points."""
    X, y = np.array([[0, 1], [1, 1], [3, 1]]), np.array([-1, -1, 1])
    lowest = np.linalg.lstsq(X, y)[0]

    def loss(weights: np.ndarray) -> np.ndarray:
        return np.sum((weights @ X.T - y) ** 2, axis=-1)

    def draw(ax: Axes, rate: float, steps: int) -> str:
        path = np.tile([-0.5, 0.5], (steps + 1, 1))
        for step in range(steps):
            path[step + 1] = path[step] - rate * 2 * X.T @ (X @ path[step] - y)
        ax.set(xlabel="$w$", ylabel="$b$")
        plots.frame(ax, [[-1.6, -2], [2.6, 1.4]], pad=0)
        plots.level_curves(ax, loss, [0.5, 1, 2, 4, 8, 16, 32], say("equal loss"))
        ax.plot(*path.T, ".-", color=plots.ACCENT, linewidth=1, label=say("descent"))
        ax.plot(*lowest, "*", color=plots.GOOD, markersize=12, label=say("minimum"))
        plots.legend(ax)
        return say(
            "The loss went from {first:.3g} to {last:.3g}. The least possible is {least:.3g}.",
            first=loss(path[0]),
            last=loss(path[-1]),
            least=loss(lowest),
        )

    rates = [0.002, 0.005, 0.01, 0.02, 0.04, 0.06, 0.07, 0.08, 0.085, 0.09, 0.1]
    live = Live(
        draw, {"rate": stops("η", rates, 0.07), "steps": slider(say("steps"), 1, 60, 12, 1)}
    )
    return live.story(
        Step(say("{steps} steps with η = {rate}."), rate=[0.005, 0.02, 0.04, 0.07]),
        Step(
            say("η = {rate}, and {steps} steps."),
            rate=[0.08, 0.08, 0.085, 0.085],
            steps=[12, 60] * 2,
        ),
        Step(say("η = {rate}, and only {steps} steps."), rate=0.09, steps=12),
    )
