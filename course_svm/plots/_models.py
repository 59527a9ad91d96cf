"""Read a fitted SVC, ours or scikit-learn's, alone or inside a pipeline or a search."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_svm.geometry import Hyperplane

Model = Any  # whatever has scikit-learn's interface


def is_model(thing: object) -> bool:
    return hasattr(thing, "fit")


def fitted(model: Model) -> Model:
    """The model, or the winner of a search, once it is certain that it can be drawn."""
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "classes_"):
        raise ValueError(
            f"A plot needs a classifier that has been fitted, and this {type(model).__name__} is "
            "not one. Call its `fit` first. For another model, draw its `decision_function`."
        )
    if (features := getattr(model, "n_features_in_", 2)) != 2:
        raise ValueError(
            f"A plot needs a model of two features, but this one has {features}. "
            "Fit another on two of the columns."
        )
    return model


def as_input(model: Model, X: np.ndarray) -> Any:
    """A model that was fitted on a table asks for the names of its columns."""
    if not hasattr(model, "feature_names_in_"):
        return X
    import pandas as pd

    return pd.DataFrame(X, columns=model.feature_names_in_)


def as_plane(plane: Hyperplane | Model) -> Hyperplane:
    if not is_model(plane):
        return plane
    model: Model = getattr(plane, "best_estimator_", plane)
    if not hasattr(model, "coef_") or len(model.classes_) != 2:
        raise ValueError(
            "Only a fitted linear model of two classes, outside a pipeline, has one hyperplane. "
            "`plots.boundary` draws any other."
        )
    return Hyperplane(_dense(model.coef_)[0], np.ravel(model.intercept_)[0])


def as_signs(plane: Hyperplane | Model, y: ArrayLike) -> np.ndarray:
    """A model's second class is its +1."""
    classes = getattr(plane, "classes_", None)
    return np.asarray(y) if classes is None else np.where(np.asarray(y) == classes[-1], 1, -1)


def kept_points(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The training points that an SVC still has: all of ours, but only scikit-learn's support."""
    if hasattr(model, "solution_"):
        problem = model.solution_.problem
        return _dense(problem.X), model.classes_[(problem.y > 0).astype(int)]
    if not hasattr(model, "support_vectors_"):
        raise ValueError(f"A {type(model).__name__} keeps no points. Give them as X=X, y=y.")
    return _dense(model.support_vectors_), np.repeat(model.classes_, model.n_support_)


def multipliers_of(model: Model, X: ArrayLike) -> np.ndarray:
    """alpha for each row of X, which is 0 unless the row is a support vector of the model.

    With several classes, it is the largest over the pairs that the row is in.
    """
    seen = np.asarray(X, dtype=float)
    while hasattr(model, "steps"):
        seen = model[:-1].transform(as_input(model, seen)) if model.steps[1:] else seen
        model = getattr(model[-1], "best_estimator_", model[-1])
    if not hasattr(model, "support_vectors_"):
        raise ValueError(
            f"A {type(model).__name__} has no support vectors. "
            "Draw it with `plots.points` and `plots.boundary`."
        )
    from scipy.spatial import KDTree

    # By place and not by number, so that X may be in any order, or hold other rows too.
    vectors = _dense(model.support_vectors_)
    distance, nearest = KDTree(vectors).query(_dense(seen))
    alpha = np.abs(_dense(model.dual_coef_)).max(axis=0)
    return np.where(distance <= 1e-6 * np.ptp(vectors, axis=0).max(), alpha[nearest], 0)


def kinds_of(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The points that an SVC of two classes keeps, and whether each is free or bound."""
    model = fitted(model)
    if len(model.classes_) != 2:
        raise ValueError("With several classes, a point has a kind in each pair that it is in.")
    X, labels = kept_points(model)
    if hasattr(model, "solution_"):
        return X, model.solution_.kinds
    is_positive = (labels == model.classes_[1]).astype(int)
    is_at_C = np.isclose(
        abs(_dense(model.dual_coef_)[0]), model.C * model.class_weight_[is_positive]
    )
    # The model forgets the weights of its rows, but a point inside the band is bound for certain.
    margins = (2 * is_positive - 1) * model.decision_function(as_input(model, X))
    return X, np.where(is_at_C | (margins < 1 - 10 * model.tol), "bound", "free")


def _dense(values: Any) -> np.ndarray:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=float)
