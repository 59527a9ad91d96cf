"""The keys of kernel_proofs, held against its checks and against exact arithmetic."""

import re
from itertools import permutations, product
from random import Random

import numpy as np
import pytest
import sympy as sp

from course_svm.checks import tex
from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, cells_of, failures

CELLS = cells_of("kernel_proofs")
BUMP_Z = [2, -3, 2]


def only(*names):
    wanted = {"setup", "data", *names, *(f"test_{name}" for name in names)}
    return [cell for cell in CELLS if cell.id in wanted]


def sample(cells):
    """The classic problem, and some personal ones."""
    instances = Random(0).sample(instances_of("kernel_proofs"), 25)
    return [cells, *(on_instance(cells, one) for one in instances)]


def quoted(cells):
    problem = posed(cells)
    return problem.data | problem.call(problem.variables["answers"])


def determinant(a, b, c):
    return 1 + 2 * a * b * c - a**2 - b**2 - c**2


def bump(points):
    return np.maximum(0, 1 - np.subtract.outer(points, points) ** 2)


def test_the_vectors_and_points_of_the_keys_pass_the_checks():
    for cells in sample(only("flat", "sum", "bump")):
        key = quoted(cells)
        typed = {
            "flat": f"flat_z = {tex(key['flat_z'])}",
            "sum": f"sum_points, sum_z = {tex(key['sum_points'])}, {tex(key['sum_z'])}",
            "bump": f"bump_points, bump_z = {tex(key['bump_points'])}, {BUMP_Z}",
        }
        assert failures(answered(cells, typed)) == {}, key


def test_the_working_of_the_keys_is_right():
    for key in map(quoted, sample(only())):
        x = key["flat_points"]
        [null] = sp.Matrix(1 + np.outer(x, x)).nullspace()  # so only its multiples are right
        assert null.cross(sp.Matrix(key["flat_z"])).is_zero_matrix
        factors = re.findall(r"\((-?\d+)\)\((-?\d+)\)", key["flat_terms"])
        assert np.array(factors, dtype=int).T.tolist() == [x, key["flat_z"]]

        K, z = np.add.outer(key["sum_points"], key["sum_points"]), key["sum_z"]
        assert (key["sum_K"], key["sum_Kz"]) == (K.tolist(), (K @ z).tolist())
        assert key["sum_value"] == z @ K @ z == 2 * sum(z) * np.dot(z, key["sum_points"])

        K = bump(key["bump_points"])
        assert K.tolist() == [[1, 0.75, 0], [0.75, 1, 0.75], [0, 0.75, 1]]
        assert (K @ BUMP_Z).tolist() == [-0.25, 0, -0.25]
        assert list(map(int, re.findall(r"\d+", key["in_range"]))) == (key["window"] or [])


def test_the_key_lists_every_order_that_the_check_takes():
    cells = only("order")
    orders = ["F" + "".join(middle) + "D" for middle in permutations("ACHI")]
    typed = {one: answered(cells, {"order": f"order = {one!r}"}) for one in orders}
    passing = {one for one in orders if not failures(typed[one])}
    assert passing == {"FICHAD", "FCIHAD", "FCHIAD"}


def test_the_marker_s_determinant_tells_which_matrices_are_psd():
    for a, b, c in product(np.arange(-4, 5) / 4, repeat=3):
        smallest = np.linalg.eigvalsh([[1, a, b], [a, 1, c], [b, c, 1]])[0]
        assert (determinant(a, b, c) >= 0) == (smallest > -1e-9)


@pytest.mark.parametrize("gap", [0.05, 0.25, 0.5, 0.541, 0.542, 0.9, 1.5])
def test_equally_spaced_points_refute_the_bump_up_to_the_gap_that_the_key_gives(gap):
    assert (np.linalg.eigvalsh(bump([0, gap, 2 * gap]))[0] < 0) == (gap <= 0.541)
