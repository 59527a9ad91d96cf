"""Check scikit-learn's parameters, and translate its ways of naming a kernel into ours."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from course_svm._numerics.arrays import Array, is_sparse, n_points, require_finite
from course_svm.kernels import RBF, Kernel, Linear, Polynomial, Sigmoid

Rule = tuple[Callable[[Any], Any], str]


def _one_of(*names: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and value in names


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _is_size(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


_is_kernel_name = _one_of("linear", "poly", "rbf", "sigmoid", "precomputed")
_FLAG: Rule = (_is_flag, "True or False")
_POSITIVE: Rule = (lambda v: _is_size(v) and v > 0, "a positive number")
_RULES: dict[str, Rule] = {
    "C": (lambda v: isinstance(v, Real), "a positive number"),
    "break_ties": _FLAG,
    "cache_size": _POSITIVE,
    "class_weight": (
        lambda v: v is None or isinstance(v, dict) or _one_of("balanced")(v),
        'None, "balanced" or a dict',
    ),
    "coef0": (lambda v: isinstance(v, Real) and _is_size(abs(v)), "a finite number"),
    "decision_function_shape": (_one_of("ovr", "ovo"), '"ovr" or "ovo"'),
    "degree": (lambda v: isinstance(v, Integral) and _is_size(v), "a whole number, 0 or more"),
    "epsilon": (_is_size, "a number, 0 or more"),
    "gamma": (
        lambda v: _is_size(v) or _one_of("scale", "auto")(v),
        '"scale", "auto" or a number, 0 or more',
    ),
    "kernel": (
        lambda v: callable(v) or _is_kernel_name(v),
        '"linear", "poly", "rbf", "sigmoid", "precomputed" or a function',
    ),
    "max_iter": (lambda v: isinstance(v, Integral) and int(v) >= -1, "a whole number, or -1"),
    "nu": (lambda v: _is_size(v) and 0 < v <= 1, "above 0 and at most 1"),
    "probability": (lambda v: _is_flag(v) or _one_of("deprecated")(v), "True or False"),
    "shrinking": _FLAG,
    "tol": _POSITIVE,
    "verbose": (lambda v: _is_flag(v) or isinstance(v, Integral), "True or False"),
}


def check_parameters(model: BaseEstimator) -> None:
    for name, value in vars(model).items():
        if name in _RULES:
            is_right, wanted = _RULES[name]
            if not is_right(value):
                owner = type(model).__name__
                raise ValueError(
                    f"The {name!r} parameter of {owner} must be {wanted}, not {value!r}."
                )


def as_weights(sample_weight: Any, n: int) -> Array:
    if sample_weight is None or isinstance(sample_weight, Real):
        weights = np.full(n, 1.0 if sample_weight is None else float(sample_weight))
    else:
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
        )
    if weights.shape != (n,):
        raise ValueError(f"There are {n} points, but sample_weight has shape {weights.shape}.")
    if not weights.max() > 0:
        raise ValueError("All samples have zero or negative weights, so none is left to fit.")
    if weights.min() < 0:
        warnings.warn("Rows with a negative sample_weight are left out, as with 0.", stacklevel=4)
    return np.maximum(weights, 0)


def is_plain(X: Any, y: Any) -> bool:
    """Whether these are a finite matrix of floats and whole-number labels, ready for use."""
    if not (type(X) is type(y) is np.ndarray and X.dtype == float and y.dtype.kind == "i"):
        return False
    fits = X.ndim == 2 and X.size > 0 and X.flags.c_contiguous and y.shape == (len(X),)
    return fits and bool(np.isfinite(X).all())


def is_table_of_numbers(X: Any) -> bool:
    """Whether X is a matrix of finite numbers, and not a collection of other objects."""
    if is_sparse(X):
        return True
    try:
        table = np.asarray(X)
        if table.dtype == object and all(isinstance(entry, Real) for entry in table.flat):
            table = table.astype(float)
    except (TypeError, ValueError):  # items of different lengths
        return False
    return table.ndim == 2 and table.dtype.kind in "biuf" and bool(np.isfinite(table).all())


@dataclass(frozen=True, eq=False)
class Precomputed(Kernel):
    """A table of kernel values. A "point" is a row or column number in it."""

    table: Array = field(repr=False)

    def matrix(self, X: Array, Z: Array) -> Array:
        rows, columns = X[:, 0].astype(int), Z[:, 0].astype(int)
        if np.array_equal(columns, np.arange(self.table.shape[1])):
            return self.table[rows]  # several times faster
        return self.table[np.ix_(rows, columns)]


@dataclass(frozen=True, eq=False)
class OnObjects(Kernel):
    """A kernel on strings, graphs or anything else. A "point" is a position in `objects`."""

    kernel: Kernel
    objects: Any = field(repr=False)

    def against(self, others: Any) -> Precomputed:
        """The table with a row for each of our objects, and a column for each of the others."""
        return Precomputed(require_finite(self.kernel.matrix(others, self.objects)).T)

    @cached_property
    def gram(self) -> Precomputed:
        return Precomputed(require_finite(self.kernel.matrix(self.objects, self.objects)))

    def matrix(self, X: Array, Z: Array) -> Array:
        return self.gram.matrix(X, Z)

    def __getstate__(self) -> dict[str, Any]:
        return {"kernel": self.kernel, "objects": self.objects}  # without the n by n table


@dataclass(frozen=True)
class MatrixFunction(Kernel):
    """scikit-learn's callable kernel, which takes two collections and returns all pairs."""

    function: Callable[[Array, Array], Any]

    def matrix(self, X: Array, Z: Array) -> Array:
        advice = (
            "A callable kernel must take two matrices or lists of points, and return one value for "
            "each pair. If yours takes two points, wrap it in course_svm.kernels.from_function."
        )
        try:
            K = self.function(X, Z)
        except ValueError as error:
            raise ValueError(f"{advice} It raised: {error}") from error
        if np.shape(K) != (n_points(X), n_points(Z)):
            raise ValueError(advice)
        return np.array(K.toarray() if is_sparse(K) else K, dtype=float)


def make_kernel(name: Any, degree: int, gamma: Any, coef0: float, X: Any, weights: Array) -> Kernel:
    if callable(name):
        return name if isinstance(name, Kernel) else MatrixFunction(name)
    if name == "precomputed":
        if X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed kernel must be a square matrix, not {X.shape}.")
        return Precomputed(X)
    if name == "linear":
        return Linear()
    if isinstance(gamma, str):
        variance = _variance(X, weights) if gamma == "scale" else 1
        gamma = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
    if name == "poly":
        return Polynomial(degree, gamma, coef0)
    return RBF(gamma) if name == "rbf" else Sigmoid(gamma, coef0)


def row_numbers(n: int) -> Array:
    """The "points" that go with a `Precomputed` or `OnObjects` kernel."""
    return np.arange(n, dtype=float)[:, None]


def _variance(X: Any, weights: Array) -> float:
    """The variance of all the entries, counting a row of weight 2 as two rows."""
    share = weights / (weights.sum() * X.shape[1])
    if not is_sparse(X):
        deviations = X - share @ X.sum(axis=1)  # share @ X would leave BLAS's threads spinning
        return share @ np.vecdot(deviations, deviations) if np.ptp(X) else 0
    stored = np.diff(X.indptr)
    shares = share.repeat(stored)
    mean = shares @ X.data
    return shares @ (X.data - mean) ** 2 + share @ (X.shape[1] - stored) * mean**2
