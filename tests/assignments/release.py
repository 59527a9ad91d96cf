"""Regenerate releases, in every language: python -m tests.assignments.release ID [ID ...]

A composed master is first composed again, and its attempts are cut again.
"""

import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path
from unittest.mock import patch

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from course_svm.classroom import configure
from course_svm.classroom._course import editions
from course_svm.locale import ENGLISH, languages, speaking
from tests.assignments.composed import files_of
from tests.assignments.notebooks import RECIPES, path_of


def generate(assignment, root):
    """Make a course in `root`, and generate it as `nbgrader generate_assignment` does."""
    shutil.copytree(
        path_of(assignment).parent,
        root / "source" / assignment,
        ignore=shutil.ignore_patterns(".*"),
    )
    path_of(assignment, course=root).write_bytes(editions.of_file(path_of(assignment)))
    course = CourseDirectory(root=str(root), assignment_id=assignment)
    configure(config := Config())
    # nbgrader looks for `alembic` on PATH, and this environment may not be activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with patch.dict(os.environ, PATH=path):
        GenerateAssignment(coursedir=course, config=config).start()
    return course


def release_in(language, assignment):
    return path_of(assignment, "release" if language == ENGLISH else f"editions/{language}")


def main(assignments):
    for assignment in assignments:
        for path, text in (files_of(assignment) if assignment in RECIPES else {}).items():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text.encode())
            print(f"Wrote {path}")
        for language in languages():
            with tempfile.TemporaryDirectory() as scratch, speaking(language):
                generate(assignment, Path(scratch))
                made, kept = Path(scratch, "release", assignment), release_in(language, assignment)
                shutil.copytree(made, kept.parent, dirs_exist_ok=True)
            print(f"Wrote {kept}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
