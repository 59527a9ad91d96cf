import numpy as np
from scipy.spatial.distance import cdist

from tests.practice.oracles._tools import (
    points,
    svm,
)


def solve(blanks):
    X, y, symbols = points(blanks)
    w, b, alpha = svm(X, y)
    support = np.flatnonzero(alpha > 1e-6)
    lone, others = sorted(([k for k in support if y[k] == s] for s in (1, -1)), key=len)
    u = np.average(X[others], axis=0, weights=alpha[others])  # where the convex hulls are nearest
    edge = X[others[-1]] - X[others[0]]
    v = np.array([-edge[1], edge[0]]) if len(others) == 2 else X[others[0]] - X[lone[0]]
    v *= np.sign(v @ w)
    symbols |= {"w": w, "b": b, "u": u, "v": v, "c": np.linalg.lstsq(v[:, None], w)[0][0]}
    symbols |= {"m": y * (X @ w + b), r"\|w\|": np.hypot(*w)}
    closest = cdist(X[y > 0], X[y < 0], "sqeuclidean").min()
    return [closest, set(support + 1), [*w, b], alpha.sum() / 2], symbols
