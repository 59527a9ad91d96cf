"""Run an assignment on one of its personal problems."""

import json
from dataclasses import replace
from functools import cache

from course_svm.checks._packed.problem_table import pack, rows
from tests.assignments.notebooks import ORIGINALS, cells_of
from tests.checks.cells import Cells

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
