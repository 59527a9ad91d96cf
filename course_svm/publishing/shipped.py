"""What `init` gave a course. It tells a file that the instructor edited from one that we did."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_svm.classroom._assignment.cells import with_links
from course_svm.classroom._course.files import Files, write_whole

Digests = dict[str, str]  # by path within a course

RECORD = ".course-svm.shipped.json"
# The two releases whose `init` wrote no record. No later one needs to be added.
_BEFORE_RECORDS = Path(__file__).with_name("shipped.json")
# The metadata that editors write when a notebook is opened, run, folded or saved. Any other may be
# the instructor's. Stored digests depend on this set: add no key that a release has shipped.
_NO_EDIT = {
    *("kernelspec", "language_info", "widgets", "celltoolbar", "toc", "vscode", "pycharm"),
    *("collapsed", "scrolled", "jupyter", "jp-MarkdownHeadingCollapsed", "editable", "deletable"),
    *("execution", "ExecuteTime", "trusted", "checksum", "schema_version", "cell_type"),
}


def digest(name: str, content: bytes) -> str:
    """Changes when a file is edited, but not with its line ends or when a notebook is only run."""
    content = content.replace(b"\r\n", b"\n")
    if name.endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # damage is an edit
            notebook = json.loads(content, parse_int=float)  # 2 points are 2.0 points
            cells = [cell for cell in map(_as_written, notebook["cells"]) if cell]
            content = json.dumps([cells, _chosen(notebook["metadata"])], sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def _as_written(cell: dict[str, Any]) -> list[object]:
    """Nothing for a blank cell, such as running the last one adds."""
    source = with_links("".join(cell["source"])).replace("\r\n", "\n").rstrip()
    metadata, pictures = _chosen(cell["metadata"]), cell.get("attachments") or {}
    return [cell["cell_type"], source, metadata, pictures] if source or metadata else []


def _chosen(metadata: Any) -> Any:
    """Without what editors write, among which are empty values such as `"tags": []`."""
    if not isinstance(metadata, dict):
        return metadata
    inner = {key: _chosen(value) for key, value in metadata.items() if key not in _NO_EDIT}
    return {key: value for key, value in inner.items() if value}


def write_record(course: Path, files: Files) -> None:
    digests = {name: digest(name, content) for name, content in files.items()}
    write_whole(course / RECORD, json.dumps(digests, indent=1).encode())


def shipped_to(course: Path, files: dict[str, Path]) -> Digests:
    """What the course was given. `files` are those that it has now."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads((course / RECORD).read_bytes()))
    first, second = json.loads(_BEFORE_RECORDS.read_bytes()).values()
    now = {
        name: digest(name, files[name].read_bytes()) for name in files.keys() & {*first, *second}
    }
    as_first = {name: now[name] for name in now if now[name] == first.get(name)}
    is_second = any(now[name] == second.get(name) for name in now.keys() - as_first)
    if is_second or any(course.glob(".github/course_svm-*.whl")):
        return dict(second | as_first)
    # The first `init` gave no lectures, so one that is missing was not deleted.
    return {name: first[name] for name in first if name in now or not name.startswith("lectures/")}
