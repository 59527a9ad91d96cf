"""Copy the course's notebooks to a student, and never overwrite their work."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.version import version_of
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import inside, read_folder, write_whole
from course_svm.classroom._course.folder import CONFIG_FILE

_LEDGER = ".course-svm-given.json"  # tells a file that the student changed from one that we did
_HIDDEN = [".*", "__pycache__"]
_ASSIGNMENT_LIST_CONFIG = """\
# The Assignment List fetches into assignments/, where the lectures' links lead.
from pathlib import Path

c = get_config()
c.Exchange.assignment_dir = str(Path(__file__).resolve().parent / "assignments")
"""


@dataclass
class Filled:
    """What filling did, and what it left to the student."""

    added: list[Path] = field(default_factory=list)
    renewed: list[Path] = field(default_factory=list)  # held no work, and had a newer version
    kept: list[Path] = field(default_factory=list)  # hold work, and have a newer version
    corrected: list[Path] = field(default_factory=list)  # the same, of assignments
    fetches: bool = False  # whether assignments come through the Assignment List


def fill(workspace: Path) -> Filled:
    """Give the workspace what it lacks, and the newest version of each file that holds no work."""
    filled = Filled(fetches=installed.has_exchange())
    offered = inside("lectures", read_folder(installed.lectures(), _HIDDEN))
    if filled.fetches:
        (workspace / "assignments").mkdir(parents=True, exist_ok=True)
        if not (workspace / CONFIG_FILE).exists():
            write_whole(workspace / CONFIG_FILE, _ASSIGNMENT_LIST_CONFIG.encode())
    elif installed.releases().is_dir():
        offered |= inside("assignments", read_folder(installed.releases(), _HIDDEN))

    given, versions = _read_ledger(workspace)
    for name, content in offered.items():
        target, new = workspace / name, _digest(content)
        old = given.get(name)
        given[name] = new
        if version := _version(content):
            versions.add(version)
        if not target.exists():
            filled.added.append(write_whole(target, content))
            continue
        theirs = target.read_bytes()
        if _digest(theirs) == new:
            continue
        if _digest(theirs) == old:
            filled.renewed.append(write_whole(target, content))
        elif version:
            # A version that we never gave came from the instructor, and may be the newer one.
            if _version(theirs) in {None, *versions} - {version}:
                filled.corrected.append(target)
        elif old not in (None, new):
            filled.kept.append(target)
    ledger = {"files": given, "versions": sorted(versions)}
    write_whole(workspace / _LEDGER, json.dumps(ledger, indent=1).encode())
    return filled


def _read_ledger(workspace: Path) -> tuple[dict[str, str], set[str]]:
    """Without a ledger, every file counts as the student's."""
    try:
        ledger = json.loads((workspace / _LEDGER).read_bytes())
        return dict(ledger["files"]), set(ledger["versions"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}, set()


def _digest(content: bytes) -> str:
    """Of a notebook, only what was typed or pasted counts: running it is not work."""
    with suppress(CourseError):
        cells = parse_notebook("", content).cells
        content = json.dumps(
            [(one.source, one.attachments) for one in cells if one.source]
        ).encode()
    return hashlib.sha256(content).hexdigest()


def _version(content: bytes) -> str | None:
    try:
        return version_of(parse_notebook("", content))
    except CourseError:
        return None
