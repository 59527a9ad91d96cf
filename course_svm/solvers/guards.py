"""What can go wrong with a problem that is well formed, and how to say so."""

import warnings

import numpy as np
from scipy.linalg.lapack import dpotrf

from course_svm._numerics.arrays import Array, dense_if_small, is_sparse, require_finite
from course_svm.duality import Solution
from course_svm.kernels import Kernel
from course_svm.locale import phrase, say
from course_svm.problem import NotSeparableError, Problem
from course_svm.solvers._fast.dual import DualState, evenly_spaced

__all__ = ["require_classification", "warn_if_invalid", "warn_if_unfinished"]

_PSD_SAMPLES = (40, 300)  # most invalid kernels fail on the first, which is cheap
_PSD_RTOL = 1e-6  # loose enough for a matrix that was computed in single precision
_ROUND_OFF = 1e-9


def refuse_conflicts(problem: Problem) -> None:
    """No kernel separates a point from itself, so a hard margin cannot give it both labels."""
    if not (problem.is_hard_margin and problem.is_classification):
        return
    if is_sparse(X := dense_if_small(problem.X)):
        return
    order = np.lexsort(X.T)
    X, y = X[order], problem.y[order]
    conflicts = np.flatnonzero((X[1:] == X[:-1]).all(axis=1) & (y[1:] != y[:-1]))
    if conflicts.size:
        rows = tuple(order[conflicts[0] : conflicts[0] + 2].tolist())
        raise NotSeparableError(
            phrase("rows {} and {} are the same point with opposite labels"), rows
        )


def require_classification(problem: Problem) -> None:
    if not problem.is_classification:
        raise ValueError("This solver takes two classes only. Use `solve` for this problem.")


def warn_if_invalid(kernel: Kernel, X: Array) -> bool:
    """Look for a negative eigenvalue on a sample, and say whether the kernel passed."""
    if kernel.proven_valid:
        return True
    for size in _PSD_SAMPLES:
        sample = X[evenly_spaced(size, X.shape[0])]
        if eigenvalue := _negative_eigenvalue(require_finite(kernel.matrix(sample, sample))):
            warnings.warn(
                say(
                    "The kernel is not positive semidefinite (PSD) on these data: some of them "
                    "give the eigenvalue {eigenvalue:.3g}. The dual is then not concave, so the "
                    "result may be only a local optimum and its gap proves nothing. Prefer a valid "
                    "kernel such as RBF.",
                    eigenvalue=eigenvalue,
                ),
                stacklevel=3,
            )
            return False
    return True


def _negative_eigenvalue(K: Array) -> float | None:
    """One of a corner of K. Cholesky's method is quick, and says after how many rows it failed."""
    tolerance = _PSD_RTOL * np.linalg.norm(K)
    if np.abs(K - K.T).max() > tolerance:
        raise ValueError("The kernel is not symmetric. A kernel must have k(x, z) = k(z, x).")
    _, rows = dpotrf(K + tolerance * np.eye(len(K)))
    return np.linalg.eigvalsh(K[:rows, :rows])[0] if rows and tolerance else None


def converged(solution: Solution, tol: float) -> bool:
    """Whether no pair breaks the KKT conditions by more than `tol`, give or take round-off."""
    problem = solution.problem
    target = problem.y * problem.required
    state = DualState(target - solution._scores, solution.alpha * problem.y, *problem._walls)
    return bool(state.violation <= tol + _ROUND_OFF * max(1, np.abs(target).max()))


def warn_if_unfinished(solution: Solution, tol: float) -> None:
    if not converged(solution, tol):
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn(
            say(
                "The solver did not converge: after {steps:,} steps the KKT conditions are "
                "off by {violation:.2g} and the relative duality gap is {gap:.2g}. "
                "Scale the features, lower C, or allow more steps.",
                steps=solution.steps,
                violation=solution.kkt().violations.max(),
                gap=solution.relative_gap,
            ),
            ConvergenceWarning,
            stacklevel=3,
        )
