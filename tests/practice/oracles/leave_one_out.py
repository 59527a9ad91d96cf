import numpy as np

from tests.practice.oracles._tools import (
    floats,
)


def solve(blanks):
    """Build points that have these multipliers, and measure their margin."""
    n, r, alpha = floats(blanks, "n", "r", "alpha")
    s = len(alpha)
    sideways = np.eye(s) - np.outer(alpha, alpha) / (alpha @ alpha)
    X = np.column_stack([np.full(s, alpha.sum() ** -0.5), 1e-2 * sideways])  # all with the label +1
    assert np.hypot.reduce(X, axis=1).max() <= r
    assert np.allclose(np.linalg.solve(X @ X.T, np.ones(s)), alpha)
    rho = 1 / np.linalg.norm(np.linalg.lstsq(X, np.ones(s))[0])
    symbols = {"n": n, "r": r, "s": s, r"\rho": rho, r"\|w\|": 1 / rho}
    return [s / n, rho**-2, (r / rho) ** 2 / n], symbols | {r"\sum_i \alpha_i": alpha.sum()}
