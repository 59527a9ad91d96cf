from sklearn.neighbors import KDTree

from tests.practice.oracles._tools import floats, points


def solve(blanks):
    (X, y, symbols), (z,) = points(blanks), floats(blanks, "z")
    (distances,), (order,) = KDTree(X).query([z], k=5)
    d = distances[order.argsort()] ** 2
    votes = [max((-1, 1), key=list(y[order[:k]]).count) for k in (1, 3)]
    symbols |= {"z": z, "d": d, r"\|x_1 - z\|": d[0] ** 0.5, "y": votes[1]}
    return [d[0], set(order[:3] + 1), votes], symbols
