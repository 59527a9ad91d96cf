"""Which version of an assignment a notebook began as, and which of two releases came later.

The version is a digest of what students are given, so a new model answer or hidden test leaves it
alone. The correction is a count: 0 at first, and higher after each change to the version or to the
files beside it. Both stand in the metadata, and in comments too, since some editors strip metadata.
"""

import hashlib
import json
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.api import Gradebook
from nbgrader.utils import is_solution

from course_svm.classroom._assignment.cells import (
    STAMP,
    grade_id,
    is_as_given,
    is_prose,
    text,
    unstamped,
    with_links,
)
from course_svm.classroom._course import store
from course_svm.classroom._course.files import Files, checksums


def version_of(notebook: NotebookNode) -> str | None:
    """None for a master, and for a release that course-svm 0.1 or nbgrader alone generated."""
    return _stamped(notebook, "version")


def correction_of(notebook: NotebookNode) -> int:
    """0 for a first release, and for any that was made before corrections were counted."""
    number = _stamped(notebook, "correction") or ""
    return int(number) if number.isdecimal() else 0


def _stamped(notebook: NotebookNode, what: str) -> str | None:
    for cell in notebook.cells:
        if found := dict(STAMP.findall(cell.source)).get(what):
            return str(found)
    found = our_metadata(notebook).get(what)
    return str(found) if isinstance(found, str | int) else None


def our_metadata(node: NotebookNode) -> dict[str, Any]:
    """Of a notebook or a cell. An editor may have stripped or damaged them."""
    found = node.metadata.get("course_svm")
    return found if isinstance(found, dict) else {}


def listed(notebook: NotebookNode, key: str) -> list[str]:
    found = our_metadata(notebook).get(key)
    return list(map(str, found)) if isinstance(found, list) else []


def contents_of(notebook: NotebookNode) -> str:
    """A digest of all that was typed or pasted, by which `update` names the copies that it left."""
    return version_from([(cell.source, cell.attachments) for cell in notebook.cells])


def count_correction(
    gradebook: Gradebook, assignment: str, name: str, version: str, beside: Files
) -> int:
    """A number above that of every other release of this notebook, and the same if it is alone."""
    where, contents = f"{assignment}/{name}.ipynb/corrections", [version, checksums(beside)]
    key, counted = store.digest(contents), store.read(gradebook, where)
    kept = kept_versions(gradebook, assignment, name)  # some are older than the counting
    at_least = [correction_of(one) + (version_of(one) != version) for one in kept]
    at_least += [number + (other != key) for other, number in counted.items()]
    store.commit(gradebook, where, key, number := max(at_least, default=0))
    return number


def keep_version(gradebook: Gradebook, assignment: str, name: str, release: NotebookNode) -> None:
    """Keep a released notebook, for as long as work on it may come in."""
    version = version_of(release) or version_from([text(cell) for cell in release.cells])
    store.commit(gradebook, f"{assignment}/{name}.ipynb", version, release)


def kept_versions(gradebook: Gradebook, assignment: str, name: str) -> list[NotebookNode]:
    kept = store.read(gradebook, f"{assignment}/{name}.ipynb")
    return [from_dict(kept[version]) for version in sorted(kept)]


def origin(submitted: NotebookNode, releases: list[NotebookNode]) -> NotebookNode | None:
    """The release that a notebook names or, if it names none, the first that it is most like.

    None if it began as none of these.
    """
    if version := version_of(submitted):
        return next((one for one in releases if version_of(one) == version), None)
    texts, labels = set(map(text, submitted.cells)), set(map(grade_id, submitted.cells))
    theirs = _checksums(submitted)

    def is_other(release: NotebookNode) -> bool:
        ours = _checksums(release)
        return any(theirs[name] != ours[name] for name in theirs.keys() & ours.keys())

    def evidence(release: NotebookNode) -> tuple[int, bool]:
        found = [
            grade_id(cell) in labels if is_solution(cell) else text(cell) in texts
            for cell in release.cells
        ]
        return found.count(True) - found.count(False), not is_other(release)

    best = max(releases, key=evidence)
    return None if is_other(best) and version_of(best) else best


def _checksums(notebook: NotebookNode) -> dict[str, str]:
    """As they were at release, by grade id. Not those that a stamp or a plain link changed."""
    cells = [cell for cell in notebook.cells if with_links(unstamped(cell.source)) == cell.source]
    labels = [cell.metadata.get("nbgrader", {}) for cell in cells]
    return {str(one.get("grade_id")): one["checksum"] for one in labels if one.get("checksum")}


def version_from(contents: Any) -> str:
    return hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:12]


def stamp(notebook: NotebookNode, version: str, correction: int = 0) -> None:
    marks: dict[str, object] = {"version": version}
    if correction:
        marks["correction"] = correction
    ours = notebook.metadata.setdefault("course_svm", {})
    ours.pop("correction", None)  # a master may have been made from a release
    ours.update(marks)
    for cell in notebook.cells:
        cell.source = unstamped(cell.source)
        if not grade_id(cell):  # nbgrader keeps a checksum only of a cell with a label
            cell.metadata.setdefault("course_svm", {})["given"] = version_from(text(cell))
    for cell in notebook.cells:
        if is_prose(cell):
            cell.source += "".join(f"\n\n<!-- course-svm {one} {marks[one]} -->" for one in marks)
            return


def is_from_release(cell: NotebookNode) -> bool:
    """Whether a cell still says that it is the instructor's. In older releases, not all do."""
    return bool(grade_id(cell)) or "given" in our_metadata(cell)


def is_unchanged(cell: NotebookNode) -> bool:
    """Whether it is certain that a cell is as it was released."""
    return is_as_given(cell) or our_metadata(cell).get("given") == version_from(text(cell))
