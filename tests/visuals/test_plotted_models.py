"""A fitted SVC is drawn where the model itself says that its boundary and support vectors are."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from sklearn import svm
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import course_svm
from course_svm import datasets, plots
from tests.visuals.driving import artist, drawn, labels

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
either = pytest.mark.parametrize("SVC", [course_svm.SVC, svm.SVC], ids=["ours", "scikit-learn"])
X, SIGNS = datasets.blobs()
WORDS = np.where(SIGNS > 0, "yes", "no")


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure((7, 4))).figure.subplots()


def on(ax, label):
    places = drawn(ax, label)
    return places[np.isfinite(places).all(axis=1)]


def rows(places):
    return sorted(map(tuple, np.round(places, 9)))


@either
@pytest.mark.parametrize("given", [{}, {"X": X, "y": WORDS}], ids=["alone", "with points"])
def test_boundary_margins_and_support_vectors(ax, SVC, given):
    model = SVC().fit(X, WORDS)
    plots.solution(ax, model, True, **given)
    assert np.allclose(model.decision_function(on(ax, "f = 0")), 0, atol=0.01)
    assert np.allclose(abs(model.decision_function(on(ax, "f = ±1"))), 1, atol=0.01)
    assert rows(on(ax, "support vector")) == rows(X[model.support_])
    kept = np.arange(len(X)) if given or SVC is course_svm.SVC else model.support_
    assert rows(on(ax, "yes")) == rows(X[kept][WORDS[kept] == "yes"])
    assert tuple(artist(ax, "yes").get_facecolor()[0, :3]) == to_rgb(plots.POSITIVE)


@either
def test_a_tuned_pipeline_on_a_table_is_drawn_in_the_tables_units(ax, SVC):
    table = pd.DataFrame(X * [1000, 1], columns=["price in $ or $", "age"])
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1, 10]}, cv=2)
    search.fit(table, WORDS)
    plots.solution(ax, search, X=table[::-1], y=WORDS[::-1])
    curve = pd.DataFrame(on(ax, "f = 0"), columns=table.columns)
    assert np.allclose(search.decision_function(curve), 0, atol=0.01)
    support = search.best_estimator_[-1].support_
    assert rows(on(ax, "support vector")) == rows(table.to_numpy()[support])
    assert ax.get_ylabel() == "age" and np.ptp(ax.get_ylim()) < 2 * np.ptp(X[:, 1])


@either
def test_each_of_several_classes_lies_in_a_region_of_its_own_colour(ax, SVC):
    points, numbers = make_blobs(
        40, centers=[[0, 0], [6, 0], [0, 6], [6, 6]], cluster_std=0.5, random_state=0
    )
    names = np.array(["b", "_a", "$d$", "c"])[numbers]
    plots.solution(ax, SVC().fit(points, names))
    regions = [one for one in ax.get_children() if isinstance(one, PathPatch)]
    for name in ["b", " a", r"\$d\$", "c"]:
        assert name in labels(ax)
        colour = tuple(artist(ax, name).get_facecolor()[0, :3])
        (region,) = [one for one in regions if one.get_facecolor()[:3] == colour]
        assert region.get_path().contains_points(on(ax, name)).all()


@either
def test_a_linear_model_is_a_hyperplane(ax, SVC):
    model = SVC(kernel="linear", tol=1e-8).fit(X, WORDS)
    plots.points(ax, X, WORDS)
    for draw in (plots.hyperplane, plots.margins, plots.sides, plots.kinds):
        draw(ax, model)
    plots.slack(ax, model, X, WORDS)
    margins = SIGNS * model.decision_function(X)
    assert np.allclose(model.decision_function(on(ax, "f = 0")), 0)
    assert np.allclose(abs(model.decision_function(on(ax, "slack")[1::2])), 1)
    assert rows(on(ax, "bounded: α = C")) == rows(X[margins < 0.999])
    assert rows(on(ax, "free: 0 < α < C")) == rows(X[abs(margins - 1) < 0.001])


@either
def test_what_cannot_be_drawn_is_named(ax, SVC):
    scaled = make_pipeline(StandardScaler(), SVC()).fit(X, WORDS)
    for draw, model, message in [
        (plots.boundary, SVC(), "Call its `fit` first"),
        (plots.solution, SVC().fit(np.c_[X, X], WORDS), "this one has 4"),
        (plots.solution, scaled, "keeps no points"),
        (plots.hyperplane, SVC().fit(X, WORDS), "`plots.boundary` draws any other"),
    ]:
        with pytest.raises(ValueError, match=message):
            draw(ax, model)
    with pytest.raises(ValueError, match="not among the classes"):
        plots.solution(ax, scaled, X=X, y=SIGNS)
