"""Run an assignment on one of its personal problems."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np

from course_svm.checks._packed.problem_table import pack, rows
from tests.assignments.notebooks import ORIGINALS, cells_of
from tests.checks.cells import Cells

LABELS = np.array([1, 1, 1, -1, -1])  # of the five points
CALL = "@checks.problem("
MAKER = "def instances("
PERSONAL = [one for one in ORIGINALS if any(MAKER in cell.source for cell in cells_of(one))]


def posed(cells):
    """Run the problem cell alone, as the grader does."""
    (source,) = (cell.source for cell in cells if CALL in cell.source)
    namespace = Cells()
    outcome = namespace.run(source)
    assert outcome.passed, outcome.message
    return next(value for value in namespace.variables.values() if hasattr(value, "fill"))


@cache
def instances_of(assignment):
    problem = posed(cells_of(assignment))
    return [json.loads(row) for row in rows(pack(problem.call(problem.variables["instances"])))]


def on_instance(cells, instance):
    """The same cells, for a student who is given this instance."""
    call = f"student_id = 'ada'\n{CALL}personal=('', '{pack([instance])}'), "
    return [replace(cell, source=cell.source.replace(CALL, call)) for cell in cells]


def solve_five_points(X):
    """(w, b, alpha) by Cramer's rule on each triple, which shares nothing with the library."""
    for triple in map(list, combinations(range(5), 3)):
        M = np.c_[X, np.ones(5)][triple]
        if size := round(np.linalg.det(M)):
            inverse = np.rint(np.linalg.inv(M) * size).astype(int) * Fraction(1, size)
            *w, b = inverse @ LABELS[triple]
            alpha = np.full(5, Fraction(0))
            alpha[triple] = LABELS[triple] * (inverse.T @ [*w, 0])
            margins = LABELS * (X @ w + b)
            if min(alpha[triple]) > 0 and min(np.delete(margins, triple)) > 1:
                return np.array(w), b, alpha
    raise AssertionError(f"{X.tolist()} is degenerate, or has no three support vectors.")
