import numpy as np

from tests.practice.oracles._tools import (
    floats,
)


def solve(blanks):
    """Platt's way: solve for the new second multiplier, and clip that to [L, H]."""
    C, Kii, Kjj, Kij = floats(blanks, "C", "Kii", "Kjj", "Kij")
    rows = floats(blanks["pair"], "label $y$", r"multiplier $\alpha$", "error $E$")
    (yi, yj), (ai, aj), (Ei, Ej) = rows
    eta = np.array([1, -1]) @ [[Kii, Kij], [Kij, Kjj]] @ [1, -1]
    L, H = (aj - ai, C + aj - ai) if yi != yj else (ai + aj - C, ai + aj)
    free = aj + yj * (Ei - Ej) / eta
    new_j = np.clip(free, max(0, L), min(C, H))
    best, t = abs(free - aj), abs(new_j - aj)
    symbols = {
        "K_{ii}": Kii,
        "K_{jj}": Kjj,
        "K_{ij}": Kij,
        "E_i": Ei,
        "E_j": Ej,
        "y_i": yi,
        "y_j": yj,
    }
    symbols |= {r"\alpha_i": ai, r"\alpha_j": aj, "C": C, r"\eta": eta, "t^*": best, "t": t}
    return [eta, best, t, [ai + yi * yj * (aj - new_j), new_j]], symbols
