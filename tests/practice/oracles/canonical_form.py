import numpy as np

from tests.practice.oracles._tools import (
    floats,
    numbered,
    points,
)


def solve(blanks):
    (X, y, symbols), (w, b) = points(blanks), floats(blanks, "w", "b")
    distances = [np.hypot(*np.linalg.lstsq([w], [-b - w @ x])[0]) for x in X]
    assert np.all(np.sign(X @ w + b) == y)
    # The canonical w is the one whose length is the inverse of the nearest point's distance.
    m = min(distances) * np.hypot(*w)
    symbols |= numbered("w", w) | {"b": b, "m": m, r"\|w\|": np.hypot(*w), "f(x_1)": X[0] @ w + b}
    return [distances[0] * np.hypot(*w), m, np.r_[w, b] / m, 2 * min(distances)], symbols
