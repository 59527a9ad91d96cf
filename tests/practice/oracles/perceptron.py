import numpy as np

from tests.practice.oracles._tools import (
    floats,
    numbered,
    points,
)


def solve(blanks):
    (X, y, symbols), (u,) = points(blanks), floats(blanks, "u")
    assert np.isclose(np.hypot(*u), 1)
    r, rho = np.hypot(*X.T).max(), min(y * (X @ u))
    w, history, updates = np.zeros(2), [], 0
    while len(history) < 3 or min(y * (X @ w)) <= 0:
        i = len(history) % 3
        if y[i] * (X[i] @ w) <= 0:
            w, updates = w + y[i] * X[i], updates + 1
        history.append(w)
    most = int((r / rho) ** 2 + 1e-9)
    assert updates <= most
    symbols |= numbered("w", history[:3]) | {"u": u, "r": r, r"\rho": rho, "N": most}
    return [r**2, rho, most, history[2]], symbols
