"""Is a matrix positive semidefinite (PSD)? Could a function be a kernel?

A function is a valid kernel when *every* Gram matrix of it is symmetric and PSD. So one matrix with
a witness z, z'Kz < 0, refutes it for good, and no number of matrices that pass can prove it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_svm._numerics.arrays import Array
from course_svm.kernels import from_function
from course_svm.locale import say

__all__ = ["Verdict", "check_matrix", "refute_kernel"]


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """What one matrix shows. The eigenvalues, in rising order, are those of (K + K')/2."""

    K: Array
    eigenvalues: Array
    tolerance: float
    symmetric: bool
    witness: Array | None
    points: Array | None = None

    @property
    def refuted(self) -> bool:
        return not self.symmetric or self.witness is not None

    def __bool__(self) -> bool:
        raise TypeError("A verdict is neither true nor false. Ask for `verdict.refuted`.")

    def __repr__(self) -> str:
        if not self.refuted:
            return say(
                "Not refuted: the matrix is symmetric and its smallest eigenvalue is "
                "{least:.3g}. Round-off could explain {limit:.1g}.",
                least=self.eigenvalues[0],
                limit=-self.tolerance,
            )
        if self.points is None:
            return say("Refuted: {evidence}.", evidence=self._evidence())
        return say(
            "Refuted by the points {points}: {evidence}.",
            points=self.points.tolist(),
            evidence=self._evidence(),
        )

    def _evidence(self) -> str:
        if self.symmetric and (z := self.witness) is not None:
            value = z @ self.K @ z
            return say("z = {z} gives z'Kz = {value:.4g}", z=z.round(4).tolist(), value=value)
        i, j = np.unravel_index(np.abs(self.K - self.K.T).argmax(), self.K.shape)
        one, other = f"K[{i}, {j}] = {self.K[i, j]}", f"K[{j}, {i}] = {self.K[j, i]}"
        return say("{entry}, but {mirrored}", entry=one, mirrored=other)


def check_matrix(K: ArrayLike, rtol: float | None = None) -> Verdict:
    """Test K for symmetry and for a negative eigenvalue, whose eigenvector is then the witness.

    Round-off moves an eigenvalue by a small multiple of the largest one, so the tolerance is `rtol`
    times that. By default `rtol` is 10 n eps, where eps is the precision that K is stored in.

    >>> check_matrix([[1, 2], [2, 1]])
    Refuted: z = [0.7071, -0.7071] gives z'Kz = -1.
    """
    given = np.asarray(K)
    K = given.astype(float)
    if K.ndim != 2 or K.shape[0] != K.shape[1] or K.size == 0:
        raise ValueError(f"A Gram matrix is square and not empty, but this has shape {K.shape}.")
    if not np.isfinite(K).all():
        raise ValueError("The matrix contains NaN or infinity, so it has no spectrum to check.")
    if rtol is None:
        rtol = 10 * len(K) * float(np.finfo(given.dtype if given.dtype.kind == "f" else float).eps)

    eigenvalues, eigenvectors = np.linalg.eigh(K / 2 + K.T / 2)
    tolerance = rtol * float(np.abs(eigenvalues).max())
    z = eigenvectors[:, 0]
    z = z * np.sign(z[np.abs(z) > 1e-8][0])  # -z is a witness too; always show the same one
    symmetric = bool(np.abs(K - K.T).max() <= tolerance)
    return Verdict(K, eigenvalues, tolerance, symmetric, z if eigenvalues[0] < -tolerance else None)


def refute_kernel(
    kernel: Callable[[Array, Array], Any], d: int = 2, trials: int = 200, seed: int = 0
) -> Verdict:
    """Search for a few points in d dimensions whose Gram matrix is not PSD.

    Samples grow from one point to thirty, so a counterexample tends to be small enough for paper.
    Samples on which the function is undefined are passed over.

    >>> refute_kernel(lambda x, z: (x @ z - 1) ** 2, d=1).refuted
    True
    >>> refute_kernel(lambda x, z: (x @ z + 1) ** 2, d=1, trials=20).refuted
    False
    """
    k, rng = from_function(kernel), np.random.default_rng(seed)
    verdict = None
    for trial, n in enumerate(np.geomspace(1, 30, trials).round().astype(int)):
        if trial % 2 == 0:
            X = rng.integers(-3, 4, size=(n, d)).astype(float)
        else:
            X = (rng.normal(size=(n, d)) * 10 ** rng.uniform(-1.5, 1)).round(3)
        with np.errstate(all="ignore"):
            K = k(X)
            if not np.isfinite(K).all():  # many kernels are defined for positive inputs only
                X = np.abs(X)
                K = k(X)
        if np.isfinite(K).all():
            # The function's own round-off is unknown, so only a clear failure counts.
            verdict = replace(check_matrix(K, rtol=1e-9), points=X)
            if verdict.refuted:
                break
    if verdict is None:
        raise ValueError("No sample gave a finite Gram matrix. Check the function, d and trials.")
    return verdict
