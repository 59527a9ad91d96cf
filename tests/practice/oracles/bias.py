import numpy as np

from tests.practice.oracles._tools import (
    floats,
    numbered,
    numbers_of,
    points,
)


def solve(blanks):
    (X, y, symbols), (C, w) = points(blanks), floats(blanks, "C", "w")
    (alpha,) = floats(blanks["points"], r"$\alpha_i$")
    assert np.allclose((alpha * y) @ X, w) and np.isclose(alpha @ y, 0)
    # The primal is piecewise linear in b, so its flat bottom ends at two of its corners.
    r = y - X @ w
    primal = np.array([w @ w / 2 + C * np.clip(1 - y * (X @ w + b), 0, None).sum() for b in r])
    optimal = r[np.isclose(primal, alpha.sum() - w @ w / 2)]  # no duality gap
    symbols |= numbered("r", r) | {"w": w, "r": r, "b": optimal.mean()}
    return [numbers_of((alpha > 0) & (alpha < C)), r, [optimal.min(), optimal.max()]], symbols
