import numpy as np


def solve(blanks):
    counts = [*blanks["matrix"]["ill"], *blanks["matrix"]["healthy"]]
    is_ill, is_called = (
        np.repeat(np.array(one, dtype=bool), counts) for one in ([1, 1, 0, 0], [1, 0, 1, 0])
    )
    assert len(is_ill) == blanks["n"]
    A, R, P, M = (
        np.mean(is_ill == is_called),
        is_called[is_ill].mean(),
        is_ill[is_called].mean(),
        np.mean(~is_ill),
    )
    return [A, [R, P], M], {"A": A, "R": R, "P": P, "M": M}
