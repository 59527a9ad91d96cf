import numpy as np

from tests.practice.oracles._tools import (
    floats,
    numbered,
    numbers_of,
    points,
    svm,
)


def solve(blanks):
    (X, y, symbols), (C, *line) = points(blanks), floats(blanks, "C", "w", "b")
    w, b, alpha = svm(X, y, C)
    assert np.allclose([*w, b], np.r_[*line], atol=1e-6)
    f = X @ w + b
    slack = np.clip(1 - y * f, 0, None)
    symbols |= {f"f(x_{i})": one for i, one in enumerate(f, start=1)} | numbered(r"\xi", slack)
    symbols |= {"C": C, "m": y * f, r"\xi": slack, r"\|w\|": np.hypot(*w)}
    symbols |= {
        r"\sum_i \xi_i": slack.sum(),
        r"(C - \alpha_i) \xi_i": abs((C - alpha) * slack).max(),
    }
    dual = alpha.sum() - w @ w / 2
    return [slack[blanks["k"] - 1], slack, numbers_of(np.isclose(alpha, C)), dual], symbols
