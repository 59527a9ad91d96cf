"""Run a notebook alone in an empty folder, and save it in the way that Colab and VS Code do."""

import hashlib
import json
import os
import re
import subprocess
import sys
import zipfile
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from bs4 import BeautifulSoup

from course_svm.classroom._assignment.cells import grade_id

# It stops at a cell that fails, as an editor does, and keeps what was shown until then.
RUN_ALL = """
import sys; sys.modules["rfc3987_syntax"] = None
import nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
try:
    nbclient.execute(notebook, timeout=600, extra_arguments=["--HistoryManager.enabled=False"])
except nbclient.exceptions.CellExecutionError:
    pass
nbformat.write(notebook, sys.argv[1])
"""


def notebooks_in(archive):
    with zipfile.ZipFile(archive) as opened:
        names = [name for name in opened.namelist() if name.endswith(".ipynb")]
        return {Path(name).stem: nbformat.reads(opened.read(name).decode(), 4) for name in names}


def filled(notebook, answers):
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = answers.get(grade_id(cell), cell.source)
    return notebook


def run_all(notebook, folder, python=sys.executable):
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, folder / "uploaded.ipynb")
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        own = dict.fromkeys(["JUPYTER_DATA_DIR", "IPYTHONDIR", "TMPDIR"], home) | {"PYTHONPATH": ""}
        own["PATH"] = os.pathsep.join([str(Path(python).parent), *os.get_exec_path()])
        command = [python, "-c", RUN_ALL, "uploaded.ipynb"]
        subprocess.run(command, cwd=folder, env=os.environ | own, check=True)
    return nbformat.read(folder / "uploaded.ipynb", 4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def errors(notebook):
    """VS Code stops at any of these, whatever the kernel replies."""
    return [f"{one.ename}: {one.evalue}" for one in outputs(notebook) if "ename" in one]


def printed(cell):
    return "".join(one.get("text", "") for one in cell.outputs)


def table_of(notebook):
    """The last table of points: each row's title, result and points, and the text below them."""
    pages = [one.get("data", {}).get("text/html", "") for one in outputs(notebook)]
    page = BeautifulSoup([one for one in pages if "svm-points" in one][-1], "html.parser")
    rows = [tuple(one.contents[0] for one in row("td")) for row in page("tr")[1:]]
    return rows, " ".join(one.get_text(" ") for one in page("p"))


def saved_by_colab(notebook):
    """Its oldest way, which changes most: format 4.0, ids of its own, and no output metadata."""
    saved = json.loads(nbformat.writes(notebook))
    saved["nbformat_minor"] = 0
    saved["metadata"] |= {"colab": {"provenance": []}, "widgets": {"application/json": {}}}
    saved["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    for number, cell in enumerate(saved["cells"]):
        cell.pop("id", None)
        cell["metadata"]["id"] = hashlib.sha256(bytes(number)).hexdigest()[:12]
        for output in cell.get("outputs", []):
            cell["metadata"] |= {"outputId": str(number), "colab": {"height": 100}}
            output.update({"metadata": {}} if "metadata" in output else {})
        if cell["metadata"].get("cellView"):
            cell["source"][0] = cell["source"][0].rstrip() + ' { display-mode: "form" }\n'
    return json.dumps(saved, indent=2, ensure_ascii=False).encode()


def saved_by_vs_code(notebook):
    """On Windows, with the code formatted on saving."""
    saved = json.loads(nbformat.writes(notebook))
    saved["metadata"]["kernelspec"]["display_name"] = ".venv (3.13.1)"
    for cell in saved["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and cell["metadata"].get("cellView"):
            source = re.sub(r'(?m)^(_unpack_course\()(".*")\)', r"\1\n    \2\n)", source)
            cell["metadata"]["vscode"] = {"languageId": "python"}
        cell["source"] = source.splitlines(keepends=True)
    return json.dumps(saved, indent=1).replace("\n", "\r\n").encode()


def without_metadata(notebook):
    saved = json.loads(saved_by_colab(notebook))
    for node in [saved, *saved["cells"]]:
        node["metadata"] = {}
    return json.dumps(saved).encode()
