import numpy as np

from tests.practice.oracles._tools import (
    numbered,
    points,
    svm,
)


def solve(blanks):
    X, y, symbols = points(blanks)
    w, b, alpha = svm(X, y)
    for shown, true in zip(blanks["points"][r"$\alpha_i$"], alpha, strict=True):
        assert shown == "?" or np.isclose(float(shown), true, atol=1e-6)
    symbols |= numbered(r"\alpha", alpha) | {"w": w, "b": b}
    symbols |= {r"\sum_i \alpha_i y_i": alpha @ y, r"\sum_i \alpha_i y_i x_i": (alpha * y) @ X}
    return [alpha[blanks["k"] - 1], w, b], symbols
