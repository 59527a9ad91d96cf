"""Widgets on using an SVM: choosing C and gamma, and turning scores into probabilities."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from course_svm import plots
from course_svm.kernels import RBF
from course_svm.locale import phrase, say
from course_svm.problem import Problem
from course_svm.solvers import solve
from course_svm.widgets._controls import slider, stops
from course_svm.widgets._live import Live
from course_svm.widgets._pointer import Pointer
from course_svm.widgets._story import Step

_CS = [0.01, 0.1, 1, 10, 100, 1000]
_GAMMAS = [0.001, 0.01, 0.1, 1, 10, 100]
_MAX_SLOPE, _MAX_OFFSET = 15, 4


def c_gamma_map() -> Live:
    """Click on a map of cross-validated accuracy, to see the SVM that each C and gamma give."""
    X, y = _two_wine_features()
    accuracy = _cross_validated_accuracy()
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)

    def panels(figure: Figure) -> list[Axes]:
        grid, plane = figure.subplots(1, 2)
        plots.accuracy_map(grid, _CS, _GAMMAS, accuracy)
        grid.set_title(say("cross-validated accuracy (%)"))
        plane.set(xlabel=say("alcohol (standardised)"), ylabel=say("malic acid (standardised)"))
        return [grid, plane]

    def draw(grid: Axes, plane: Axes, C: float, gamma: float) -> str:
        i, j = _CS.index(C), _GAMMAS.index(gamma)
        outline = Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, ec=plots.ACCENT, lw=3)
        grid.add_artist(outline).set(label=say("chosen"), clip_on=False)
        solution = solve(Problem(scaled, y, C=C, kernel=RBF(gamma)))
        plots.points(plane, scaled, y)
        plots.boundary(plane, solution, margins=False)
        plots.legend(plane)
        return say(
            "Accuracy: {training:.0%} on the training wines, {held_out:.0%} on wines held out. "
            "{support} of the {n} are support vectors.",
            training=np.mean(solution.predict(scaled) == y),
            held_out=accuracy[i, j],
            support=len(solution.support),
            n=len(y),
        )

    controls = {"C": stops("C", _CS, 1), "gamma": stops("γ", _GAMMAS, 1)}

    def click(pointer: Pointer) -> None:
        j, i = np.clip(pointer.position.round(), 0, [len(_GAMMAS) - 1, len(_CS) - 1]).astype(int)
        controls["C"].value, controls["gamma"].value = _CS[i], _GAMMAS[j]

    live = Live(draw, controls, panels=panels, size=(9, 3.4), on_pointer=click)
    row, column = np.unravel_index(accuracy.argmax(), accuracy.shape)
    return live.story(
        Step(say("Near the middle: C = {C}, γ = {gamma}.")),
        Step(
            say("A corner: C = {C}, γ = {gamma}."),
            C=[0.01, 0.01, 1000, 1000],
            gamma=[0.001, 100, 0.001, 100],
        ),
        Step(
            say("The best square on held-out wines: C = {C}, γ = {gamma}."),
            C=_CS[row],
            gamma=_GAMMAS[column],
        ),
    )


def calibration(scores: ArrayLike, y: ArrayLike) -> Live:
    """Bend the curve 1 / (1 + exp(-(A f + B))) by hand, until its forecasts come true.

    `scores` holds f(x) for points that the classifier was not trained on, and `y` their labels.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit

    f, labels = np.asarray(scores, dtype=float), np.asarray(y)
    if f.ndim != 1 or labels.shape != f.shape or set(labels) != {-1, 1} or not np.isfinite(f).all():
        raise ValueError("Give a finite score and a label for each point, with both -1 and +1.")
    groups = np.array_split(np.argsort(f), min(20, len(f)))
    shares = np.array([[f[group].mean(), np.mean(labels[group] > 0)] for group in groups])
    span = np.linspace(f.min(), f.max(), 200)

    def log_loss(AB: np.ndarray) -> float:
        return -log_expit(labels * (AB[0] * f + AB[1])).mean()

    best = minimize(log_loss, [1, 0], bounds=[(0, _MAX_SLOPE), (-_MAX_OFFSET, _MAX_OFFSET)])

    def draw(curve: Axes, diagram: Axes, A: float, B: float) -> str:
        curve.plot(*shares.T, "s", color=plots.INK, markersize=4, label=say("observed share"))
        curve.plot(span, expit(A * span + B), color=plots.POSITIVE, label=say("your curve"))
        curve.set(ylim=(-0.05, 1.05), xlabel=say("score $f(x)$"), ylabel=say("probability of +1"))
        plots.reliability(diagram, expit(A * f + B), labels, say("your forecasts"))
        plots.legend(curve, diagram)
        return say(
            "Your log loss is {yours:.3f}. The lowest that these sliders can reach is {best:.3f}.",
            yours=log_loss(np.array([A, B])),
            best=best.fun,
        )

    controls = {
        "A": slider(say("slope A"), 0, _MAX_SLOPE, 1, 0.05),
        "B": slider(say("offset B"), -_MAX_OFFSET, _MAX_OFFSET, 0, 0.05),
    }

    def fit() -> None:
        controls["A"].value, controls["B"].value = best.x

    live = Live(draw, controls, panels=2, size=(9, 3.2), buttons={phrase("Fit A and B"): fit})
    slopes = np.linspace(1, best.x[0], 5)[1:].round(1).tolist()
    return live.story(
        Step(say("A = {A} and B = {B}.")),
        Step(say("Move A to {A}."), A=slopes),
        Step(say("Move B to {B}."), B=round(best.x[1] / 2, 1)),
        Step(say("Press the button, which fits A and B."), press="Fit A and B"),
    )


def _two_wine_features() -> tuple[np.ndarray, np.ndarray]:
    """Alcohol and malic acid, with the second of the three cultivars as class +1."""
    from sklearn.datasets import load_wine

    X, cultivar = load_wine(return_X_y=True)
    return X[:, :2], np.where(cultivar == 1, 1, -1)


@cache
def _cross_validated_accuracy() -> np.ndarray:
    """On the folds of lecture 9, so that the map agrees with the figures beside it."""
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from course_svm import SVC

    search = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": _CS, "svc__gamma": _GAMMAS},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        refit=False,
    )
    search.fit(*_two_wine_features())
    return search.cv_results_["mean_test_score"].reshape(len(_CS), len(_GAMMAS))
