"""What several oracles need. None of it comes from the library."""

import numpy as np
from scipy.optimize import minimize


def floats(blanks, *names):
    return [np.array(blanks[name], dtype=float) for name in names]


def numbered(name, values):
    return {f"{name}_{i}": value for i, value in enumerate(values, start=1)}


def points(blanks):
    X, y = floats(blanks["points"], "$x_i$", "$y_i$")
    return X, y, numbered("x", X) | numbered("y", y)


def numbers_of(chosen):
    return set(np.flatnonzero(chosen) + 1)


def least_of_quadratic(P, q, G, h):
    """Minimise z'Pz/2 + q.z subject to Gz >= h. Gives z and the multipliers."""
    found = minimize(
        lambda z: (z @ P @ z / 2 + q @ z, P @ z + q),
        np.zeros(len(q)),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda z: G @ z - h, "jac": lambda z: G},
        tol=1e-13,
    )
    z, active = found.x, np.abs(G @ found.x - h) < 1e-7
    multipliers = np.zeros(len(h))
    multipliers[active] = np.linalg.lstsq(G[active].T, P @ z + q)[0] if active.any() else []
    return z, multipliers


def svm(X, y, C=None):
    """w, b and alpha, from the primal."""
    n = len(y)
    G, h, q = y[:, None] * np.column_stack([X, np.ones(n)]), np.ones(n), np.zeros(3)
    if C is not None:
        G = np.block([[G, np.eye(n)], [np.zeros((n, 3)), np.eye(n)]])
        h, q = np.r_[h, np.zeros(n)], np.r_[q, np.full(n, C)]
    z, multipliers = least_of_quadratic(np.diag(np.arange(len(q)) < 2).astype(float), q, G, h)
    return z[:2], z[2], multipliers[:n]
