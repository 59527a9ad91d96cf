import numpy as np

from tests.practice.oracles._tools import (
    floats,
)
from tests.practice.reading import members


def solve(blanks):
    places = floats(blanks, "p", "q")
    K = np.array(
        [[members(blanks["formula"], {"x": x, "z": z})[0] for z in places] for x in places]
    )
    assert K[0, 1] == K[1, 0] and np.linalg.eigvalsh(K)[0] < 0
    v = np.array([-K[0, 1], K[0, 0]]) / np.gcd(*K[0].astype(int))
    symbols = {
        "K": K,
        "K_{11}": K[0, 0],
        "K_{12}": K[0, 1],
        "K_{22}": K[1, 1],
        "v": v,
        r"v^\top": v,
    }
    return [K[np.triu_indices(2)], np.linalg.det(K), lambda one: one @ K @ one < 0], symbols
