"""Pack the installed software as a wheel again, with notebooks of the instructor's choosing.

It is made from what is installed, so it needs no clone, no build tool and no network.
"""

import base64
import csv
import hashlib
import io
import re
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path

from course_svm.classroom._course.files import Files, inside, read_folder, zipped
from course_svm.classroom._course.installed import MANUALS, notebooks

_PACKAGE = Path(__file__).resolve().parents[1]
_SERVER_CONFIG = "etc/jupyter/jupyter_server_config.d/course_svm.json"
# The other fields describe the repository, which holds the solutions.
_METADATA_FIELDS = ["Summary", "Requires-Python", "Requires-Dist", "Provides-Extra"]
_WHEEL = "Wheel-Version: 1.0\nGenerator: course-svm\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def pack(course_files: Files) -> tuple[str, bytes]:
    """A wheel's name and content. `course_files` are laid out as in a student's workspace."""
    installed = distribution("course-svm")
    # pip would not replace a wheel by another of the same version.
    version = f"{installed.version.partition('+')[0]}+{datetime.now(UTC):%Y%m%d%H%M%S%f}"
    name = f"course_svm-{version}"
    metadata = ["Metadata-Version: 2.1", "Name: course-svm", f"Version: {version}"]
    for field in _METADATA_FIELDS:
        metadata += [f"{field}: {value}" for value in installed.metadata.get_all(field, [])]

    code = our_code()
    manuals = {f"docs/{one}.md": (notebooks() / f"docs/{one}.md").read_bytes() for one in MANUALS}
    packed = {
        re.sub("^assignments/", "assignments/release/", path): content
        for path, content in course_files.items()
    }
    files = {
        **inside("course_svm", code),
        **inside("course_svm/_notebooks", manuals | packed),
        f"{name}.data/data/{_SERVER_CONFIG}": code["student/templates/course_svm.json"],
        f"{name}.dist-info/METADATA": "\n".join([*metadata, ""]).encode(),
        f"{name}.dist-info/WHEEL": _WHEEL.encode(),
        f"{name}.dist-info/entry_points.txt": str(installed.read_text("entry_points.txt")).encode(),
    }
    record = f"{name}.dist-info/RECORD"
    return f"{name}-py3-none-any.whl", zipped(files | {record: _record(files, record)})


def our_code() -> Files:
    """The installed package, without its notebooks or the sources of its catalogues."""
    return read_folder(_PACKAGE, ["_notebooks", "__pycache__", ".*", "*.po"])


def _record(files: Files, own_name: str) -> bytes:
    table = io.StringIO()
    rows = csv.writer(table)
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.writerow([name, f"sha256={digest.decode()}", len(content)])
    rows.writerow([own_name, "", ""])
    return table.getvalue().encode()
