"""The first and the last step of generating a release, by any command or button."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from course_svm.classroom._assignment.gate import Gate
from course_svm.classroom._assignment.links import relink
from course_svm.classroom._assignment.notebooks import refuse_copies
from course_svm.classroom._course.files import read_folder
from course_svm.classroom._course.folder import Course


class RefuseCopies(NbGraderPreprocessor):
    """Ahead of SaveCells, which would enter a stray notebook in the gradebook."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        refuse_copies(Course.of(self), resources["nbgrader"]["assignment"])
        return nb, resources


class Screen(NbGraderPreprocessor):
    """nbgrader has copied whatever lay beside the master. Take out what the gate stops."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        course, names = Course.of(self), resources["nbgrader"]
        gate = Gate.of(course.config, course.source(names["assignment"]))
        gate.refuse_answers(f"{names['notebook']}.ipynb", nb)
        folder = course.release(names["assignment"])
        files = read_folder(folder, ["*.ipynb"]) if folder.is_dir() else {}
        stopped = gate.stops(files)
        for path, why in stopped.items():
            self.log.warning("Left out %s, which %s.", path, why.value)
        kept = {folder / path for path in files.keys() - stopped} | set(folder.glob("*.ipynb"))
        _keep_only(kept, folder)
        _follow_lectures(nb, course, names["assignment"])
        return nb, resources


def _follow_lectures(release: NotebookNode, course: Course, assignment: str) -> None:
    """A course with no lectures of its own hands out all the installed ones."""

    def is_there(path: str) -> bool:
        return not path.startswith("lectures/") or (course.root / path).exists()

    if any(course.root.glob("lectures/[!.]*.ipynb")):
        relink(release, f"assignments/{assignment}", is_there)


def _keep_only(kept: set[Path], folder: Path) -> None:
    """What `read_folder` passes over goes too, such as a .git with the master's history."""
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
        elif not path.is_dir() and path not in kept:
            path.chmod(0o600)  # or Windows would not let it go
            path.unlink()
