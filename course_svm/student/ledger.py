"""What a workspace was given. It tells a file that the student changed from one that we did."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from course_svm.classroom._course.files import write_whole

_NAME = ".course-svm-given.json"


@dataclass
class Ledger:
    files: dict[str, str] = field(default_factory=dict)  # the digest of each, by its path
    versions: set[str] = field(default_factory=set)  # of every assignment that a handout brought

    def write(self, workspace: Path) -> None:
        stored = {"files": self.files, "versions": sorted(self.versions)}
        write_whole(workspace / _NAME, json.dumps(stored, indent=1).encode())


def read_ledger(workspace: Path) -> Ledger:
    """Without a ledger, every file counts as the student's."""
    try:
        stored = json.loads((workspace / _NAME).read_bytes())
        return Ledger(dict(stored["files"]), set(stored["versions"]))
    except (OSError, ValueError, LookupError, TypeError):
        return Ledger()


def versions_given(notebook: Path) -> set[str]:
    """Those of the workspace that this notebook lies in, if it lies in one."""
    return set().union(*(read_ledger(folder).versions for folder in notebook.resolve().parents))
