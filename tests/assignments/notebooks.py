"""Find the assignments, and run one in this process with some of its answers replaced."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt

from course_svm.classroom._assignment.cells import read_notebook
from course_svm.classroom._assignment.expansion import Expand
from tests.checks.cells import Cells

COURSE = Path(__file__).parents[2] / "assignments"
ASSIGNMENTS = sorted({path.parent.name for path in COURSE.glob("source/[!.]*/*.ipynb")})
# The masters that `compose` writes: the picks, the title and the lectures that each follows.
RECIPES = {
    "problem_sheet": (
        [
            "decision_tree:xor,order,proof",
            "ridge:larger,meaning,gradient,minimiser",
            "kernel_proofs:meaning,matrix_form,norm_vector,proof,flat",
            "five_point_svm:hyperplane,decide,support,drawing,working",
            "logistic_gradient:outer,chain,derivation",
        ],
        "Five classic problems",
        ["two_classes_1", "two_classes_2"],
    )
}
ORIGINALS = [one for one in ASSIGNMENTS if one not in RECIPES]


@dataclass(frozen=True)
class Cell:
    id: str
    source: str
    is_code: bool
    is_answer: bool
    points: float | None

    @property
    def is_test(self):
        return bool(self.points) and not self.is_answer  # the problem cell is worth 0

    @property
    def is_preview(self):
        return "@checks.preview" in self.source


def path_of(assignment, version="source", course=COURSE):
    return course / version / assignment / f"{assignment}.ipynb"


def read_master(path):
    return Expand().preprocess(read_notebook(path), {})[0]


@cache
def cells_of(assignment, version="source"):
    """A master is written out in full, as it is for grading."""
    return cells_in(read_master(path_of(assignment, version)))


def cells_in(notebook):
    cells = []
    for cell in notebook.cells:
        grading = cell["metadata"].get("nbgrader", {})
        cells.append(
            Cell(
                id=grading.get("grade_id", cell["id"]),
                source="".join(cell["source"]),
                is_code=cell["cell_type"] == "code",
                is_answer=grading.get("solution", False),
                points=grading["points"] if grading.get("grade") else None,
            )
        )
    return tuple(cells)


def attempts_at(assignment):
    path = COURSE / "attempts" / f"{assignment}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))["attempt"] if path.exists() else []


def answered(cells, answers):
    """The same cells, with the sources in `answers` in place of theirs."""
    return [replace(cell, source=answers.get(cell.id, cell.source)) for cell in cells]


def execute(cells):
    """Run the code cells in order, and yield each with its outcome."""
    namespace = Cells()
    plt.switch_backend("agg")
    try:
        with patch.object(plt, "show"):
            for cell in cells:
                if cell.is_code:
                    yield cell, namespace.run(cell.source)
    finally:
        plt.close("all")


def failures(cells):
    """The outcome of each test cell that fails. Pictures are skipped: they are slow."""
    ran = execute(cell for cell in cells if not cell.is_preview)
    return {cell.id: outcome for cell, outcome in ran if cell.is_test and not outcome.passed}
