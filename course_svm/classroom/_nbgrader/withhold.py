"""Keep the secrets out of the feedback that nbgrader and Formgrader's button write."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor
from nbgrader.utils import is_solution

from course_svm.classroom._assignment.cells import is_test
from course_svm.classroom._gradebook.outcomes import (
    ORIGINS,
    OUTCOME,
    explain,
    first_exposed,
    for_feedback,
)


class Withhold(NbGraderPreprocessor):
    """Remove hidden tests and mark schemes, and every output from the first hidden test on."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        path = Path(resources["metadata"]["path"], f"{resources['nbgrader']['notebook']}.ipynb")
        told = list(zip(nb.cells, for_feedback(nb.cells, path, self.config), strict=True))
        first_hidden = first_exposed(nb.cells, path, self.config)
        tests = ClearHiddenTests(parent=self, enforce_metadata=False)
        schemes = ClearMarkScheme(parent=self, enforce_metadata=False)
        for index, cell in enumerate(nb.cells):
            if "nbgrader" in cell.metadata and not is_solution(cell):
                whole = cell.source
                tests.preprocess_cell(cell, resources, index)
                if cell.source != whole:
                    first_hidden = min(first_hidden, index)
                schemes.preprocess_cell(cell, resources, index)
        for cell, outcome in told[first_hidden:]:
            cell.metadata.pop(OUTCOME, None)
            cell.metadata.pop(ORIGINS, None)
            if cell.cell_type == "code":
                name = outcome.mistake.name if outcome.mistake else ""
                text = f"{name}\n{explain(outcome, is_test(cell))}".strip()
                cell.outputs = [new_output("stream", name="stderr", text=text)] if text else []
        nb.metadata.pop("widgets", None)  # their saved state is output too
        return nb, resources
