import numpy as np

from tests.practice.oracles._tools import (
    floats,
    least_of_quadratic,
)


def solve(blanks):
    u, a, c = floats(blanks, "u", "a", "c")
    x, (alpha,) = least_of_quadratic(np.eye(u.size), -u.reshape(-1), a.reshape(1, -1), c.reshape(1))
    x = x.reshape(u.shape)
    symbols = {"u": u, "a": a, "c": c, "x": x, r"\alpha": alpha}
    symbols |= {"g(u)": c - np.dot(a, u), "g(x)": c - np.dot(a, x)}
    case = "g(x) = 0" if alpha > 1e-6 else "α = 0"
    return [symbols["g(u)"], lambda option: option.startswith(case), alpha, x], symbols
