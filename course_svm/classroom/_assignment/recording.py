"""Run a master's visible checks once, to record the values that they ask of its references."""

import ast
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import NbGraderPreprocessor

from course_svm._errors import CourseError
from course_svm.classroom._assignment.regions import Kind, Region, SplitCell, names_in, parse
from course_svm.locale import LANGUAGE_VARIABLE, language

SECONDS = 300  # for one cell; the limit of grading is applied when the master is rehearsed
_RECORDER = "from course_svm.checks._packed import recorded as _recorder"


class KeepAnswers(NbGraderPreprocessor):
    """Keep the code as it is before the model answers go, since the checks must run on them."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        resources["master_code"] = [cell.source for cell in nb.cells if cell.cell_type == "code"]
        return nb, resources


def record(cells: list[SplitCell], folder: Path, kernel: str) -> list[str]:
    """The record of each recorded region in the master's code cells, in order."""
    sources, recording = [_RECORDER], {}
    for index, cell in enumerate(cells):
        source = _watching(cell, index)
        if keys := [f"{index}.{k}" for k, _ in enumerate(cell.regions(Kind.RECORDED))]:
            asking = f"print(__import__('json').dumps([*map(_recorder.record_of, {keys})]))"
            recording[len(sources)] = cell
            sources += [source, asking]
        elif "@checks.run" not in source and "@checks.preview" not in source:
            sources.append(source)
    ran = _run(sources, folder, kernel)
    records = []
    for place, cell in recording.items():
        check, asked = ran[place : place + 2]
        for output in [*check.outputs, *asked.outputs]:
            if output.output_type == "error":
                raise CourseError(
                    f"{_name(cell)} cannot be recorded, because it fails on the model answer "
                    f"({output.ename}: {' '.join(output.evalue.split())})."
                )
        records += json.loads("".join(one.text for one in asked.outputs if one.name == "stdout"))
    return records


def _watching(cell: SplitCell, index: int) -> str:
    """The cell as students will run it, but with its recorded regions under watch."""
    keys = iter(range(len(cell.parts)))

    def replacement(region: Region) -> str:
        if region.kind is not Kind.RECORDED:
            return region.code if region.kind is Kind.SEALED else "pass"
        _refuse_use_of_answers(cell, region)
        if not (names := cell.names_from(region)):
            raise CourseError(
                f"{_name(cell)} uses nothing that its recorded region defines. Define the "
                "reference inside the region, and compare the answer with it below the region."
            )
        arguments = (f"{index}.{next(keys)}", region.code, names)
        return f"[{', '.join(names)}] = _recorder.watch{arguments}"

    return cell.source(replacement)


def _refuse_use_of_answers(cell: SplitCell, region: Region) -> None:
    code = parse(region.code)
    own = {node.arg for node in ast.walk(code) if isinstance(node, ast.arg)}
    answers = {argument.arg for check in _checks(cell) for argument in check.args.args}
    if used := sorted(answers & names_in(code) - own):
        raise CourseError(
            f"The recorded region of {_name(cell)} uses `{used[0]}`, which is the student's "
            "answer. One record serves the whole class, so use the answer below the region."
        )


def _checks(cell: SplitCell) -> list[ast.FunctionDef]:
    body = cell.visible_code().body
    return [node for node in body if isinstance(node, ast.FunctionDef) and node.decorator_list]


def _name(cell: SplitCell) -> str:
    return next((f"`{check.name}`" for check in _checks(cell)), "A test cell")


def _run(sources: list[str], folder: Path, kernel: str) -> list[NotebookNode]:
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    # Whatever the model answers write must not land beside the master, from where it is released.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        shutil.copytree(folder, scratch, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        client = NotebookClient(
            notebook,
            kernel_name=kernel,
            timeout=SECONDS,
            startup_timeout=SECONDS,
            allow_errors=True,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": scratch}},
        )
        try:
            return list(client.execute(env=os.environ | {LANGUAGE_VARIABLE: language()}).cells)
        except (CellTimeoutError, DeadKernelError) as error:
            cause = str(error).splitlines()[0]
            raise CourseError(f"The master could not be run to record it: {cause}") from error
