"""What `init` adds to a course so that it can be published."""

import os
import re
from pathlib import Path

from course_svm.classroom._course.files import inside, read_folder, write_whole
from course_svm.classroom._course.installed import notebooks
from course_svm.publishing import wheel
from course_svm.publishing.pages import TEMPLATES

_HIDE_ALL_BUT = """\
# Git sees only what is named here. The rest holds solutions, students' work and grades.
/*
!/.gitignore
!/.github/
!/lectures/
"""
# These come last, where no rule that was in the file before can undo them.
_NEVER = """\
.ipynb_checkpoints/
*.ipynb?*
/.course-svm*
/gradebook.db*
"""
_PRIVATE_FOLDERS = (
    *("source", "release", "personal", "upload", "submitted", "earlier", "autograded"),
    *("marking", "feedback", "reports", "reviews", "backups"),
)


def furnish(course: Path) -> None:
    """Add the lectures and the workflow for GitHub Pages. A file that is there already stays."""
    _hide_from_git(course)
    files = {
        **inside("lectures", read_folder(notebooks() / "lectures", [".*"])),
        ".github/workflows/pages.yml": (TEMPLATES / "pages.yml").read_bytes(),
    }
    if not any(course.glob(".github/course_svm-*.whl")):
        wheel_name, software = wheel.pack({})  # for the workflow, which cannot reach the repository
        files[f".github/{wheel_name}"] = software
    for name, content in files.items():
        if not (course / name).exists():
            write_whole(course / name, content)


def _hide_from_git(course: Path) -> None:
    """In a repository with files and rules of its own, git goes on seeing what it saw."""
    path = course / ".gitignore"
    theirs = path.read_bytes().removeprefix(b"\xef\xbb\xbf") if path.exists() else b""
    if theirs.startswith(_HIDE_ALL_BUT.encode()):
        return
    there = {one.name for one in course.iterdir()} - {".git", ".gitignore"}
    is_in_git = any((folder / ".git").exists() for folder in path.resolve().parents)
    seen = sorted(there) if is_in_git else []
    before = _HIDE_ALL_BUT + "".join(f"!/{_literally(name)}\n" for name in seen)
    after = _NEVER + "".join(f"/{name}/\n" for name in _PRIVATE_FOLDERS)
    write_whole(path, b"\n".join([os.fsencode(before), theirs, after.encode()]))


def _literally(name: str) -> str:
    return re.sub(r"[][\\*? ]", r"\\\g<0>", name).replace("\n", "?")
