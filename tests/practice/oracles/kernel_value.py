import numpy as np
from scipy.special import factorial

from tests.practice.oracles._tools import (
    floats,
    numbered,
)

POWERS = np.array([[2, 0, 0], [0, 2, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, 2]])


def solve(blanks):
    x, z, c = floats(blanks, "x", "z", "c")
    squared_weights = 2 / factorial(POWERS).prod(axis=1) * c ** POWERS[:, 2]  # multinomial theorem

    def phi(point):
        return np.sqrt(squared_weights) * (point ** POWERS[:, :2]).prod(axis=1)

    s, t = np.sqrt(squared_weights[2:4])
    symbols = numbered("x", x) | numbered("z", z) | {"x": x, "z": z, "s": s, "t": t}
    return [phi(x) @ phi(z), [s**2, t**2], phi(x) * phi(z)], symbols | {"k(x, z)": phi(x) @ phi(z)}
