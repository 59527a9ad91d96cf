"""`init` leaves a whole course that only its owner, and not git, can see."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._assignment import new_course
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import write_folder
from course_svm.publishing.furnish import furnish
from tests.grading import toy

LATER = ("submitted/ada/ps1/ps1.ipynb", "backups/1.db", "grades.csv", "downloads/ada.ipynb")


@pytest.fixture(autouse=True)
def masters(tmp_path, monkeypatch):
    course = toy.toy_course(tmp_path / "masters")
    monkeypatch.setattr(installed, "masters", lambda: course.root)


def seen_by_git(folder):
    command = ["git", "-c", "core.quotepath=off", "ls-files", "--others", "--exclude-standard"]
    seen = subprocess.check_output(command, cwd=folder, encoding="utf-8").splitlines()
    return {name.split("/")[0] for name in seen}


@pytest.mark.parametrize(
    "rules", [".env", "\ufeff.env\r\n*.log\r\n", ".env\n!*.db\n!/source/\n!submitted\n"]
)
def test_git_sees_what_it_saw_and_the_lectures(tmp_path, rules):
    folder, theirs = tmp_path / "repository", {"README.md", "notes [old]"}
    files = {".gitignore": rules.encode(), ".env": b"", "README.md": b"", "notes [old]/a": b""}
    write_folder(folder, files)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    create_course(folder, furnish=furnish)
    write_folder(folder, dict.fromkeys([*LATER, "notes [old]/new"], b""))
    assert seen_by_git(folder) == {*theirs, ".github", ".gitignore", "lectures"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
@pytest.mark.parametrize(("before", "after"), [(None, 0o700), (0o755, 0o700), (0o2775, 0o2770)])
def test_other_accounts_cannot_read_it(tmp_path, before, after):
    if before:
        (tmp_path / "course").mkdir()
        (tmp_path / "course").chmod(before)
    assert create_course(tmp_path / "course").root.stat().st_mode & 0o7777 == after


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_a_folder_for_every_account_is_left_as_it_is(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp").chmod(0o1777)
    with pytest.raises(CourseError, match="Every account uses"):
        create_course(tmp_path / "tmp")
    assert (tmp_path / "tmp").stat().st_mode & 0o7777 == 0o1777


def test_it_can_be_run_again_wherever_it_was_killed(tmp_path, monkeypatch):
    folder, killed = tmp_path / "course", []

    def noting(step):
        def note_and_go_on(*arguments):
            killed.append(shutil.copytree(folder, tmp_path / f"killed {len(killed)}"))
            return step(*arguments)

        return note_and_go_on

    with monkeypatch.context() as patched:
        patched.setattr(new_course, "generate", noting(new_course.generate))
        patched.setattr(Path, "rename", noting(Path.rename))
        create_course(folder, furnish=furnish)
    assert len(killed) == 6
    for one in killed:
        course = create_course(one, furnish=furnish)
        with course.gradebook() as gradebook:
            assert gradebook.find_assignment("ps1").max_score == 10
        assert (one / ".gitignore").read_bytes() == (folder / ".gitignore").read_bytes()
        assert len(list(one.glob(".github/*.whl"))) == 1 and not list(one.glob(".course-svm-*"))
