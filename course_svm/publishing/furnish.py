"""What `init` adds to a course so that it can be published."""

import os
import re
from pathlib import Path

from course_svm.classroom._assignment.new_course import master_files
from course_svm.classroom._course import editions
from course_svm.classroom._course.files import Files, write_whole
from course_svm.publishing import plans, wheel
from course_svm.publishing.pages import TEMPLATES
from course_svm.publishing.shipped import write_record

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
!/.course-svm.language
/gradebook.db*
"""
COMPARE = "compare"  # our versions of what both we and the instructor have changed
PUBLIC_FOLDERS = ("lectures", ".github")  # what git sees
PRIVATE_FOLDERS = (
    *("source", "release", "personal", "upload", "submitted", "earlier", "autograded"),
    *("paper", "keys", "marking", "feedback", "reports", "reviews", "backups", COMPARE),
)


def furnish(course: Path, plan: str = plans.EVERYTHING) -> None:
    """Add the lectures and the workflow for GitHub Pages. A file that is there already stays."""
    hide_from_git(course)
    ours = our_files(plan)
    for name, content in ours.items():
        if name.split("/")[0] in PUBLIC_FOLDERS and not (course / name).exists():
            write_whole(course / name, content)
    add_software(course)
    write_record(course, ours)
    plans.record_plan(course, plan)


def our_files(plan: str) -> Files:
    """All that `init` gives an instructor to edit, by its path in the course."""
    paths = master_files(plans.assignments_in(plan))
    paths[".github/workflows/pages.yml"] = TEMPLATES / "pages.yml"
    return {name: editions.of_file(path) for name, path in paths.items()} | plans.lectures_in(plan)


def add_software(course: Path) -> None:
    """For the workflow, which cannot reach the repository."""
    if not any(course.glob(".github/course_svm-*.whl")):
        name, software = wheel.pack({})
        write_whole(course / ".github" / name, software)


def hide_from_git(course: Path, last_terms: bytes = b"") -> None:
    """In a repository with files and rules of its own, git goes on seeing what it saw.

    A folder that has no rules yet starts from `last_terms`.
    """
    path = course / ".gitignore"
    if last_terms and not path.exists():
        write_whole(path, last_terms)
    theirs = path.read_bytes().removeprefix(b"\xef\xbb\xbf") if path.exists() else b""
    if theirs.startswith(_HIDE_ALL_BUT.encode()):
        return
    there = {one.name for one in course.iterdir()} - {".git", ".gitignore"}
    there -= {one.name for one in course.glob(".course-svm*")}
    is_in_git = any((folder / ".git").exists() for folder in path.resolve().parents)
    seen = sorted(there) if is_in_git else []
    before = _HIDE_ALL_BUT + "".join(f"!/{_literally(name)}\n" for name in seen)
    after = _NEVER + "".join(f"/{name}/\n" for name in PRIVATE_FOLDERS)
    write_whole(path, b"\n".join([os.fsencode(before), theirs, after.encode()]))


def _literally(name: str) -> str:
    return re.sub(r"[][\\*? ]", r"\\\g<0>", name).replace("\n", "?")
