"""Show the marker each model answer in Formgrader, under the answer that is to be marked."""

from pathlib import Path
from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade, is_solution

from course_svm.classroom._assignment.cells import grade_id
from course_svm.classroom._assignment.expansion import read_numbered
from course_svm.classroom._assignment.personal import shown_in
from course_svm.classroom._pages.pictures import pictures_in
from course_svm.locale import say


class ShowModelAnswers(Preprocessor):
    """They go into the page alone, never into the graded notebook that feedback is made from."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if "submission_id" not in resources:  # only Formgrader's marking page has one
            return nb, resources
        course = CourseDirectory(parent=self)
        source = course.format_path(course.source_directory, ".", resources["assignment_id"])
        master = Path(source, f"{resources['notebook_id']}.ipynb")
        if not master.is_file():
            return nb, resources
        models = {
            cell.metadata.nbgrader.grade_id: cell
            for cell in read_numbered(master).cells
            if is_grade(cell) and is_solution(cell)
        }
        resources["pictures"] = pictures_in(master.parent)  # which no student's folder has
        problem, cells = shown_in(nb.cells, master.parent), []
        for cell in nb.cells:
            cells.append(cell)
            if model := models.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                if problem:
                    model.source = problem.fill(grade_id(model), model.source)
                cells.append(_for_the_marker(model))
        nb.cells = cells
        return nb, resources


def _for_the_marker(model: NotebookNode) -> NotebookNode:
    lines = [line for line in model.source.splitlines() if not _is_delimiter(line)]
    if model.cell_type == "code":
        lines = ["````python", *lines, "````"]
    title = say("**Model answer.** *Students do not see this.*")
    return new_markdown_cell("\n".join(f"> {line}" for line in [title, "", *lines]))


def _is_delimiter(line: str) -> bool:
    return "BEGIN SOLUTION" in line or "END SOLUTION" in line
