import numpy as np
from scipy.spatial.distance import cdist

from tests.practice.oracles._tools import (
    floats,
    points,
)


def solve(blanks):
    (X, y, symbols), (z, b) = points(blanks), floats(blanks, "z", "b")
    (alpha,) = floats(blanks["points"], r"$\alpha_i$")
    assert alpha @ y == 0
    (d,) = cdist([z], X, "sqeuclidean")
    k = np.exp(-np.log(2) * d)
    total = sum(alpha * y * k)
    symbols |= {"b": b, "d": d, "k(x_1, z)": k[0], r"\|x_1 - z\|": d[0] ** 0.5, "f(z)": total + b}
    symbols[r"\sum_i \alpha_i y_i k(x_i, z)"] = total
    return [k[0], k, total + b, "+1" if total + b > 0 else "−1"], symbols
