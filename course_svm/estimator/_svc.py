"""`SVC`: classification, with any labels and any number of classes."""

from collections.abc import Callable
from math import comb
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from course_svm._numerics.arrays import Array
from course_svm.duality import Solution
from course_svm.estimator._base import SupportVectorMachine
from course_svm.estimator._inputs import OnObjects
from course_svm.estimator._one_vs_one import OneVsOne
from course_svm.problem import as_costs

_CALIBRATION_FOLDS = 5


class SVC(ClassifierMixin, SupportVectorMachine):
    """A support vector classifier with the parameters and attributes of `sklearn.svm.SVC`.

    `C=float("inf")` is the hard margin, and `kernel` may also be one from `course_svm.kernels`.
    A fit has three more attributes: `solver_` names the method that was used, and `solution_`
    (for two classes) or `solutions_` (one for each pair) holds the duality gap and KKT report.

    >>> model = SVC(kernel="linear", C=float("inf")).fit([[0], [1], [3]], ["no", "no", "yes"])
    >>> model.predict([[2.5]]).tolist(), model.support_.tolist(), model.solution_.kkt().satisfied
    (['yes'], [1, 2], True)
    """

    _svms: OneVsOne

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[..., Any] = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: str | dict[Any, float] | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on the rows of X. A weight of 2 counts a row twice, and 0 leaves it out."""
        data, targets, weights = self._read(X, y, sample_weight)
        # Whole numbers are always labels, and this check takes a tenth of a small fit's time.
        if targets.dtype.kind not in "biu":
            check_classification_targets(targets)
        labels = self._encode(targets, weights)
        C = as_costs(self.C, len(labels)) * np.where(
            labels < 0, 1, weights * self.class_weight_[labels]
        )

        classes = len(self.classes_)
        svms = OneVsOne(self._job(data, weights, count=comb(classes, 2)), labels, C)
        self._keep(svms, data)
        self.n_support_ = np.bincount(labels[svms.support], minlength=classes)
        self.n_iter_ = svms.steps
        if self._gives_probabilities():
            self._calibrate(data, targets, sample_weight)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) for two classes. For more, a column for each class, or each pair with "ovo"."""
        decisions = self._decisions(X)
        if len(self.classes_) == 2:
            return decisions[:, 0]
        if self.decision_function_shape == "ovo":
            return decisions
        votes, confidence = self._svms.vote(decisions)
        # Squeezed into (-1/3, 1/3), confidence can break a tie but never outweigh a vote.
        return votes + confidence / (3 * (np.abs(confidence) + 1))

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'.")
        if len(self.classes_) == 2:
            return self.classes_[(self.decision_function(X) > 0).astype(int)]
        if self.break_ties:
            return self.classes_[self.decision_function(X).argmax(axis=1)]
        votes, _ = self._svms.vote(self._decisions(X))
        return self.classes_[votes.argmax(axis=1)]

    def _gives_probabilities(self) -> bool:
        return bool(self.probability) and self.probability != "deprecated"

    @available_if(_gives_probabilities)
    def predict_proba(self, X: ArrayLike) -> Array:
        """Platt scaling, by `CalibratedClassifierCV`. Prefer to use that class directly."""
        check_is_fitted(self, "_calibrated", msg="predict_proba needs a fit with probability=True.")
        if isinstance(kernel := self._svms.kernel, OnObjects):
            data = kernel.against(X).table.T
        else:
            data = validate_data(self, X, accept_sparse="csr", reset=False)
        return self._calibrated.predict_proba(data)

    @available_if(_gives_probabilities)
    def predict_log_proba(self, X: ArrayLike) -> Array:
        return np.log(self.predict_proba(X))

    @property
    def solutions_(self) -> list[Solution]:
        """The solution for each pair of classes, over those of its rows that have weight."""
        check_is_fitted(self)
        return list(self._svms.solutions())

    def _calibrate(self, data: Any, y: Array, sample_weight: ArrayLike | None) -> None:
        from sklearn.calibration import CalibratedClassifierCV

        plain = clone(self).set_params(probability=False, decision_function_shape="ovr")
        if isinstance(kernel := self._svms.kernel, OnObjects):
            plain, data = plain.set_params(kernel="precomputed"), kernel.gram.table
        # Every fold must train on every class. A class of one point allows no fold at all.
        rarest = int(np.bincount(self._svms.labels + 1)[1:].min())
        everything = np.arange(len(y))
        folds = min(rarest, _CALIBRATION_FOLDS) if rarest > 1 else [(everything, everything)]
        self._calibrated = CalibratedClassifierCV(plain, cv=folds, ensemble=False)
        self._calibrated.fit(data, y, sample_weight)

    def _encode(self, y: Array, weights: Array) -> Array:
        """Number the classes from 0. A row without weight gets -1, as if it were not there."""
        kept = weights > 0
        self.classes_, numbers = np.unique(y[kept], return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"An SVM needs two classes or more, but the rows with weight have "
                f"{len(self.classes_)} class. Give it examples of another."
            )
        self.class_weight_ = np.ones(len(self.classes_))
        if self.class_weight == "balanced":  # every class gets the same share of the weight
            totals = np.bincount(numbers, weights[kept])
            self.class_weight_ = totals.mean() / totals
        elif self.class_weight is not None:
            self.class_weight_ = compute_class_weight(
                self.class_weight, classes=self.classes_, y=y[kept]
            )
        if not (self.class_weight_ > 0).all():
            raise ValueError("Class weights must be positive. To drop a class, drop its rows.")
        labels = np.full(len(y), -1)
        labels[kept] = numbers
        return labels
