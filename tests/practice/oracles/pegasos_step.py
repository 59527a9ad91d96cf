import numpy as np

from tests.practice.oracles._tools import (
    floats,
)


def solve(blanks):
    n, C, t, w, b, x, y = floats(blanks, *"nCtwbxy")

    def objective(z):
        # The corner is moved a little, so that an example at the true corner is on the flat side.
        return z[:2] @ z[:2] / 2 + n * C * max(0, 0.99 - y * (z[:2] @ x + z[2]))

    z = np.r_[w, b]
    gradient = np.array([objective(z + h) - objective(z - h) for h in 1e-4 * np.eye(3)]) / 2e-4
    alpha = -gradient[2] / (n * y)
    symbols = {"n": n, "C": C, "t": t, "w": w, "b": b, "x": x, "y": y, r"\alpha": alpha}
    return [y * (w @ x + b), alpha, z - gradient / t], symbols | {"f(x)": w @ x + b}
