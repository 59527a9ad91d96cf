"""The primal and the dual as quadratic programs (QPs), solved by Clarabel.

An interior-point solver such as Clarabel never reaches a wall: where the answer is alpha = 0 it
returns something like 1e-9. So both solvers end with `polish`, which makes the zeros exact.

>>> problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
>>> solve_primal(problem).support.tolist(), solve_dual(problem).support.tolist()
([0, 2], [0, 2])
"""

from typing import Any, NamedTuple

import clarabel
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from course_svm._numerics.arrays import Array
from course_svm.duality import Solution
from course_svm.problem import Problem
from course_svm.solvers._choice import finish, require_separable
from course_svm.solvers._fast.dual import rounded
from course_svm.solvers._fast.progress import Progress
from course_svm.solvers.guards import require_classification, warn_if_invalid, warn_if_unfinished

__all__ = ["QPResult", "solve_dual", "solve_primal", "solve_qp"]

_MAX_DUAL_POINTS = 2_000  # the dual's matrix is dense, and Clarabel cannot be interrupted


class QPResult(NamedTuple):
    x: Array
    objective: float
    multipliers: Array  # one for each row of G


def solve_qp(
    P: ArrayLike,
    q: ArrayLike,
    G: ArrayLike,
    h: ArrayLike,
    A: ArrayLike | None = None,
    b: ArrayLike | None = None,
) -> QPResult:
    """Minimise x'Px/2 + q'x subject to Gx <= h and Ax = b, for a symmetric PSD matrix P.

    >>> result = solve_qp(P=[[2]], q=[0], G=[[-1]], h=[-1])  # min x^2 subject to x >= 1
    >>> result.x.round(6).tolist(), result.multipliers.round(6).tolist()
    ([1.0], [2.0])
    """
    result, status = _clarabel(P, q, G, h, A, b)
    if "PrimalInfeasible" in status:
        raise ValueError("The QP is infeasible: no point satisfies all of its constraints.")
    if "DualInfeasible" in status:
        raise ValueError("The QP is unbounded: its objective falls without limit.")
    if "Solved" not in status:
        raise ValueError(f"Clarabel stopped with {status}. Check that P is PSD; scale the data.")
    return result


def solve_primal(problem: Problem) -> Solution:
    """Solve for w, b and the slacks. The multipliers of the margin constraints are alpha."""
    require_classification(problem)
    require_separable(problem)
    return _polished(problem, _primal_multipliers(problem), "primal QP")


def solve_dual(problem: Problem) -> Solution:
    """Solve for alpha, with any kernel."""
    if problem.n > _MAX_DUAL_POINTS:
        raise ValueError(f"The dual QP takes up to {_MAX_DUAL_POINTS:,} points. Use `solve`.")
    require_classification(problem)
    warn_if_invalid(problem.kernel, problem.X)
    require_separable(problem)
    return _polished(problem, _dual_multipliers(problem), "dual QP")


def _primal_multipliers(problem: Problem) -> Array:
    """The unknowns are (w, b, xi), and the constraints -y_i (w.x_i + b) - xi_i <= -1, -xi <= 0."""
    X, y, n = problem.centred.kernel.features(problem.centred.X), problem.y, problem.n
    d = X.shape[1]
    margins = sparse.diags_array(-1.0 * y) @ sparse.hstack([sparse.csr_array(X), np.ones((n, 1))])
    if problem.is_hard_margin:
        q, G, h = np.zeros(d + 1), margins, -np.ones(n)
    else:
        identity = sparse.eye_array(n)
        q = np.r_[np.zeros(d + 1), problem.C]
        G = sparse.block_array([[margins, -identity], [None, -identity]])
        h = np.r_[-np.ones(n), np.zeros(n)]
    P = sparse.diags_array(1.0 * (np.arange(len(q)) < d))  # only w is squared
    return _clarabel(P, q, G, h)[0].multipliers[:n]


def _dual_multipliers(problem: Problem) -> Array:
    """Minimise alpha'Q alpha/2 - sum alpha, where Q_ij = y_i y_j K_ij."""
    y, n = problem.y, problem.n
    Q = np.outer(y, y) * problem.centred.gram
    G, h = -sparse.eye_array(n), np.zeros(n)
    if not problem.is_hard_margin:
        G, h = sparse.vstack([G, -G]), np.r_[h, problem.C]
    return _clarabel(Q, -np.ones(n), G, h, A=[y], b=[0])[0].x


def _polished(problem: Problem, alpha: Array, solver: str) -> Solution:
    beta = rounded(np.nan_to_num(alpha) * problem.y, *problem._walls, closeness=1e-6)
    solution = finish(problem, beta, solver, Progress())
    warn_if_unfinished(solution, tol=1e-3)
    return solution


def _clarabel(P: Any, q: Any, G: Any, h: Any, A: Any = None, b: Any = None) -> tuple[QPResult, str]:
    """Clarabel stacks every constraint as Mx + s = v, with s = 0 or s >= 0."""
    q, h, b = (np.array([] if v is None else v, dtype=float, ndmin=1) for v in (q, h, b))
    A = np.zeros((0, len(q))) if A is None else A
    P, G, A = (sparse.csc_array(M, dtype=float) for M in (P, G, A))
    for name, M, rows in [("P", P, len(q)), ("G", G, len(h)), ("A", A, len(b))]:
        if M.shape != (rows, len(q)):
            raise ValueError(f"{name} must have shape {(rows, len(q))}, not {M.shape}.")
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    cones = [clarabel.NonnegativeConeT(len(h)), clarabel.ZeroConeT(len(b))]
    upper, M = sparse.triu((P + P.T) / 2, format="csc"), sparse.vstack([G, A], format="csc")
    found = clarabel.DefaultSolver(upper, q, M, np.r_[h, b], cones, settings).solve()
    multipliers = np.array(found.z[: len(h)])
    return QPResult(np.array(found.x), found.obj_val, multipliers), str(found.status)
