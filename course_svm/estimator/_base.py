"""What `SVC`, `SVR` and `OneClassSVM` share: reading the data, and showing the fit."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, vstack
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from course_svm._numerics.arrays import Array, dense_if_small, is_sparse, n_points
from course_svm.duality import Solution
from course_svm.estimator._inputs import (
    OnObjects,
    Precomputed,
    as_weights,
    check_parameters,
    is_plain,
    is_table_of_numbers,
    make_kernel,
    row_numbers,
)
from course_svm.estimator._machines import Machines
from course_svm.kernels import Kernel, Linear
from course_svm.solvers._choice import Settings
from course_svm.solvers._jobs import TrainingJob
from course_svm.solvers.guards import converged

NO_TARGETS = "no_validation"  # how scikit-learn's validate_data says that there is no y


class SupportVectorMachine(BaseEstimator):
    kernel: Any
    degree: int
    gamma: str | float
    coef0: float
    tol: float
    max_iter: int
    cache_size: float
    shrinking: bool
    verbose: bool
    _svms: Machines

    @property
    def fit_status_(self) -> int:
        """0 if the KKT conditions were met, and 1 if there was a warning."""
        check_is_fitted(self)
        return int(not all(converged(solution, self.tol) for solution in self._svms.solutions()))

    @property
    def coef_(self) -> Any:
        """w, in a row for each SVM. It is sparse if the training data were."""
        check_is_fitted(self)
        if not isinstance(self._svms.kernel, Linear):
            raise AttributeError("coef_ is only available when using a linear kernel.")
        rows = (solution.w for solution in self._svms.solutions())
        if is_sparse(self.dual_coef_):
            return vstack([csr_matrix(w) for w in rows])
        return np.array(list(rows))

    @property
    def solution_(self) -> Solution:
        """The multipliers with their certificate, over the rows that have weight."""
        check_is_fitted(self)
        if len(self._svms.b) > 1:
            raise AttributeError("With several classes each pair has a solution: use solutions_.")
        return next(self._svms.solutions())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "shape_fit_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def _read(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> tuple[Any, Any, Array]:
        """The checked data, targets and weights."""
        check_parameters(self)
        if self._has_own_kernel() and not is_table_of_numbers(X):
            data = copy(_as_collection(X))
            self.__dict__.pop("n_features_in_", None)
            if y is not NO_TARGETS:
                y = validate_data(self, y=y)
                check_consistent_length(data, y)
        elif y is NO_TARGETS:
            data = validate_data(self, X, **self._input_form())
        elif is_plain(X, y):  # converting them would take a third of a small fit's time
            data, y = validate_data(self, X, y, skip_check_array=True)
        else:
            data, y = validate_data(self, X, y, **self._input_form())
        return data, y, as_weights(sample_weight, n_points(data))

    def _job(self, data: Any, weights: Array, count: int = 1) -> TrainingJob:
        """The points, kernel and settings for `count` problems."""
        if is_sparse(data) and not data.has_canonical_format:
            data = data.copy()
            data.sum_duplicates()
        kernel = make_kernel(self.kernel, self.degree, self.gamma, self.coef0, data, weights)
        if self._has_own_kernel() and not is_table_of_numbers(data):
            kernel = OnObjects(kernel, data)
        if isinstance(kernel, Precomputed | OnObjects):
            points = row_numbers(len(weights))
        elif isinstance(self.kernel, Kernel) and kernel._formula is None:
            points = dense_if_small(data).copy()  # one of the user's own may not know sparse data
        else:
            points = data.copy()
        max_steps = np.inf if self.max_iter == -1 else self.max_iter
        settings = Settings(
            self.tol, max_steps, self.cache_size, self.shrinking, bool(self.verbose)
        )
        return TrainingJob(points, kernel, settings, count)

    def _keep(self, svms: Machines, data: Any) -> None:
        """Set the attributes that every fit has."""
        self._svms = svms
        self.support_ = svms.support.astype(np.int32)
        self.n_support_: Array = np.array([len(svms.support)], np.int32)
        has_vectors = not isinstance(svms.kernel, Precomputed | OnObjects)
        self.support_vectors_ = data[svms.support] if has_vectors else np.empty((0, 0))
        self.dual_coef_ = csr_matrix(svms.coefficients) if is_sparse(data) else svms.coefficients
        self.intercept_ = svms.b
        self.n_iter_: Any = int(svms.steps[0])
        self.solver_ = "; ".join(dict.fromkeys(svms.solvers))
        self.shape_fit_ = getattr(data, "shape", (n_points(data),))

    def _decisions(self, X: Any) -> Array:
        """f(x) for each row of X, in a column for each SVM."""
        check_is_fitted(self)
        svms, kernel = self._svms, self._svms.kernel
        if isinstance(kernel, OnObjects):
            return svms.decisions(row_numbers(len(_as_collection(X))), kernel.against(X))
        Z = validate_data(self, X, reset=False, **self._input_form())
        if isinstance(kernel, Precomputed):
            return svms.decisions(row_numbers(len(Z)), Precomputed(Z.T))
        return svms.decisions(Z if is_sparse(svms.X) else dense_if_small(Z), kernel)

    def _has_own_kernel(self) -> bool:
        """Whether the kernel is the user's code, which may take any objects."""
        if isinstance(self.kernel, Kernel):
            return self.kernel._formula is None and not self.kernel.proven_valid
        return callable(self.kernel)

    def _input_form(self) -> dict[str, Any]:
        sparse = False if self.kernel == "precomputed" else "csr"
        return {"dtype": np.float64, "order": "C", "accept_sparse": sparse}


def _as_collection(X: Any) -> Any:
    if isinstance(X, str | bytes) or not hasattr(X, "__len__") or len(X) == 0:
        raise ValueError("X must be a list of one or more points. For a single point use [x].")
    return X
