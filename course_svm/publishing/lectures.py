"""Find a lecture, and run it for a reader who has no kernel."""

import os
import re
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import whole_notebook
from course_svm.classroom._assignment.gate import BACKUPS, Gate, refuse
from course_svm.classroom._course import editions
from course_svm.classroom._course.files import Files, read_folder
from course_svm.classroom._course.installed import notebooks
from course_svm.locale import LANGUAGE_VARIABLE, language
from course_svm.publishing.pages import render

CELL_SECONDS = 600
_ADVICE = "Move it out of the lectures."
_FRAMES = "application/vnd.course-svm.frames+json"  # what a widget gives under COURSE_SVM_RECORD
WAITING = re.compile(
    r'(?s)<details class="(?:(?P<explains>explains-)[\w-]+|next-step)">\s*'
    r"<summary>.*?</summary>\s*(?P<text>.*?)\s*</details>"
)
_KERNEL_OPTIONS = [
    "--log-level=ERROR",
    "--HistoryManager.enabled=False",
    "--InlineBackend.figure_formats=retina",
]


class Code(Enum):
    """How much of a code cell a reader sees at first."""

    SHOWN = auto()
    FOLDED = auto()  # but its output is shown
    REMOVED = auto()  # but its output is shown
    SOLUTION = auto()  # folded, and its output with it


def lectures_folder(place: Path) -> Path:
    """The lectures of the course or workspace at this place, or else the installed ones."""
    own = place if place.name == "lectures" else place / "lectures"
    return own if notebooks_in(own) else notebooks() / "lectures"


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def find_lecture(name: str, folder: Path) -> Path:
    """The lecture with this number or name, or the notebook at this path."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    paths = notebooks_in(folder)
    found = [path for path in paths if _plain(name) in (_plain(path.name), _called(path))]
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise CourseError(f"{names} have the same number. Give the path of the one you mean.")
    if not found:
        known = ", ".join(dict.fromkeys(_called(path) for path in paths if path.stem != "start"))
        raise CourseError(f"There is no lecture {name} in {folder}. It has: {known or 'none'}.")
    return found[0]


def _called(lecture: Path) -> str:
    """Its number, if it has one."""
    number = re.match(r"\d+", lecture.name)
    return _plain(number[0] if number else lecture.name)


def _plain(name: str) -> str:
    name = name.casefold().removesuffix(".ipynb").replace("-", "_")
    return str(int(name)) if name.isdecimal() else name


def lecture_files(folder: Path, config: Config | None = None) -> Files:
    """All that is in the lectures' folder, on its way out."""
    files = read_folder(folder, [".*", "__pycache__", *BACKUPS])
    refuse(Gate(config or Config()).stops(files), folder, _ADVICE)
    return editions.of_folder(folder, files)


def read_lecture(path: Path) -> NotebookNode:
    """A lecture that is about to be published, and so must not be a master."""
    refuse(Gate(Config()).stops({path.name: path.read_bytes()}), path.parent, _ADVICE)
    return whole_notebook(path.name, editions.of_file(path))


def run(path: Path) -> NotebookNode:
    """The notebook with fresh outputs, among them a recording of each widget."""
    return execute(read_lecture(path), path)


def execute(notebook: NotebookNode, path: Path) -> NotebookNode:
    """Run it as if it lay at this path."""
    if all(cell.cell_type != "code" for cell in notebook.cells):
        return notebook
    this_python = KernelSpecManager(kernel_dirs=[])  # and not another that is called python3
    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(kernel_spec_manager=this_python),
        timeout=CELL_SECONDS,
        store_widget_state=False,
        extra_arguments=list(_KERNEL_OPTIONS),
    )
    environment = os.environ | {"COURSE_SVM_RECORD": "1", LANGUAGE_VARIABLE: language()}
    try:
        client.execute(cwd=str(path.parent), env=environment, cleanup_kc=True)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise CourseError(f"{path.name} does not run to its end. {error}") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":  # warnings are for the author, and name their folders
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def play_recordings(notebook: NotebookNode, address: Callable[[str], str] = str) -> None:
    """Turn recordings into HTML. `address` may give each frame's data URL a home elsewhere."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if recording := output.get("data", {}).get(_FRAMES):
                for frame in recording["frames"]:
                    frame["picture"] = address(frame["picture"])
                output.data = NotebookNode({"text/html": render("recording.html", **recording)})


def code_display(cells: list[NotebookNode], index: int) -> Code:
    metadata = cells[index].metadata
    is_folded = metadata.get("jupyter", {}).get("source_hidden")
    if is_folded and index and _has_fold(cells[index - 1]):
        return Code.SOLUTION
    if metadata.get("transient", {}).get("remove_source"):
        return Code.REMOVED
    return Code.FOLDED if is_folded else Code.SHOWN


def _has_fold(cell: NotebookNode) -> bool:
    """Folded code directly under folded prose belongs to it, and would give it away."""
    return cell.cell_type == "markdown" and "</details>" in unfolded(cell.source)


def unfolded(markdown: str) -> str:
    """Without the folds that only make a reader wait: an explanation, or the answer to a turn."""
    return WAITING.sub(r"\g<text>", markdown)
