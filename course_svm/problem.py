"""The training problem: data, cost and kernel, checked once so that no solver has to."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_svm._numerics.arrays import (
    Array,
    as_labels,
    as_points,
    dense_if_cheap,
    is_sparse,
    require_finite,
)
from course_svm.kernels import Kernel, Linear, from_function
from course_svm.locale import phrase, say

__all__ = ["NotSeparableError", "Problem"]

_MAX_GRAM_ROWS = 10_000  # 800 MB
_MAX_EXPLICIT_FEATURES = 70


class NotSeparableError(ValueError):
    """A hard margin was asked for, and there is none."""

    def __init__(self, reason: str = "", rows: tuple[int, ...] = ()) -> None:
        self.reason, self.rows = reason, rows
        super().__init__(reason, rows)

    def __str__(self) -> str:
        reason = self.reason or phrase(
            "the classes overlap, or the gap is too thin for floating point"
        )
        return say(
            "The data are not separable with this kernel: {reason}. "
            "Use a finite C, which lets points violate the margin.",
            reason=say(reason).format(*self.rows),
        )


class Problem:
    """Minimise |w|^2/2 + sum C_i xi_i subject to y_i (w.phi(x_i) + b) >= 1 - xi_i and xi_i >= 0.

    X is n by d and y holds n labels, -1 or +1. C is one number or one for each point, and is kept
    as a vector; C = inf is the hard margin. The kernel is linear unless one is given.

    >>> Problem([[0], [1]], [-1, 1], C=10)
    Problem(n=2, d=1, C=10, kernel=Linear())

    The problems that `SVR` and `OneClassSVM` make differ in two numbers. Point i must have
    y_i f(x_i) >= required_i - xi_i, and the objective has the extra term total * b, so that the
    multipliers must have sum alpha_i y_i = total.
    """

    required: Any = 1
    total: float = 0

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        C: ArrayLike = np.inf,
        kernel: Callable[[Array, Array], Any] | None = None,
    ) -> None:
        self.X = as_points(X).copy()  # a solution must not change when the caller's array does
        self.n, self.d = self.X.shape
        self.y = as_labels(y, self.n)
        if abs(self.y.sum()) == self.n:
            raise ValueError("An SVM needs two classes. Give at least one point with each label.")
        self.C = as_costs(C, self.n)
        self.kernel = Linear() if kernel is None else from_function(kernel)

    @classmethod
    def _unchecked(
        cls, X: Array, y: Array, C: Array, kernel: Kernel, required: Any = 1, total: float = 0
    ) -> "Problem":
        """A problem on arrays that are already known to be sound, without copying them."""
        problem = cls.__new__(cls)
        problem.X, problem.y, problem.C, problem.kernel = X, y, C, kernel
        problem.required, problem.total = required, total
        problem.n, problem.d = X.shape
        return problem

    def __repr__(self) -> str:
        C = f"{self.C[0]:g}" if np.ptp(np.nan_to_num(self.C)) == 0 else "one for each point"
        return f"Problem(n={self.n}, d={self.d}, C={C}, kernel={self.kernel})"

    @property
    def is_hard_margin(self) -> bool:
        return bool(np.isinf(self.C[0]))

    @property
    def is_classification(self) -> bool:
        return self.total == 0 and np.ndim(self.required) == 0

    @cached_property
    def gram(self) -> Array:
        """The whole matrix K[i, j] = k(x_i, x_j)."""
        self._refuse_large_gram()
        return require_finite(self.kernel.matrix(self.X, self.X))

    def _refuse_large_gram(self) -> None:
        if self.n > _MAX_GRAM_ROWS:
            raise ValueError(
                f"The Gram matrix of {self.n:,} points is too large; the limit is "
                f"{_MAX_GRAM_ROWS:,}. Use `solve` or `SVC`, which never form it."
            )

    @property
    def _repeats_its_points(self) -> bool:
        """Whether this is a regression, in which the second half of X is the first again."""
        return self.total == 0 and not self.is_classification

    @property
    def _walls(self) -> tuple[Array, Array]:
        return walls(self.y, self.C)

    @cached_property
    def _features(self) -> Array | None:
        return explicit_features(self.kernel, self.X)

    @cached_property
    def _origin(self) -> Array:
        """The mean of the explicit features."""
        assert self._features is not None
        return np.mean(self._features, axis=0)

    @property
    def centred(self) -> "Problem":
        """The same dual, with the origin of feature space moved to the data where we can move it.

        Since sum alpha_i y_i = 0, the move changes neither alpha nor w. It saves the digits that
        inner products lose when every point is far from the origin.
        """
        # Caching `self` would make a cycle, and keep the data alive until a garbage collection.
        return self._on_centred_features or self

    @cached_property
    def _on_centred_features(self) -> "Problem | None":
        if self._features is None:
            return None
        centred = self._features - self._origin
        return Problem._unchecked(centred, self.y, self.C, Linear())


def walls(y: Array, C: Array) -> tuple[Array, Array]:
    """The least and greatest y alpha: 0 and C for a positive point, -C and 0 for a negative one."""
    reach = y * C
    return np.minimum(0, reach), np.maximum(0, reach)


def explicit_features(kernel: Kernel, X: Array) -> Any:
    """The rows phi(x_i) where there are few enough features to write them out, or else None."""
    short = kernel.dimension(X.shape[1]) <= _MAX_EXPLICIT_FEATURES
    if not (short or isinstance(kernel, Linear)) or is_sparse(X := dense_if_cheap(X)):
        return None
    return require_finite(kernel.features(X))


def as_costs(C: ArrayLike, n: int) -> Array:
    C = np.asarray(C, dtype=float)
    if C.shape not in {(), (n,)}:
        raise ValueError(f"C must be one number, or {n} numbers, but its shape is {C.shape}.")
    if not (C > 0).all():
        raise ValueError(f"C must be positive, not {C.min():g}. For the hard margin use C = inf.")
    if np.isinf(C).any() and not np.isinf(C).all():
        raise ValueError("C must be infinite for every point or for none. Use a large finite C.")
    return np.full(n, C)
