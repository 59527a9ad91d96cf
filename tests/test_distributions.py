"""Both distributions build, work away from the checkout, and keep the solutions apart."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest

from tests.languages.editions import content_in

ROOT = Path(__file__).parent.parent
MASTERS = sorted(ROOT.glob("assignments/source/*/*.ipynb"))


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The archives. Each wheel is built from its source archive, so both are put to the test."""
    folder = tmp_path_factory.mktemp("dist")
    for project in (ROOT, ROOT / "assignments"):
        build = [sys.executable, "-m", "build", "--no-isolation", "-o", folder, project]
        subprocess.run(build, check=True, capture_output=True)
    return folder


def student_files(dist):
    with zipfile.ZipFile(next(dist.glob("course_svm-*.whl"))) as wheel:
        yield from ((name, wheel.read(name)) for name in wheel.namelist())
    with tarfile.open(next(dist.glob("course_svm-*.tar.gz"))) as archive:
        yield from ((file.name, archive.extractfile(file).read()) for file in archive)


def secrets(master):
    """The start of every solution and hidden test, without its white space."""
    for cell in nbformat.read(master, as_version=4).cells:
        for marker in ("SOLUTION", "HIDDEN TESTS"):
            for region in cell.source.split(f"BEGIN {marker}")[1:]:
                secret = "".join(region.split(f"END {marker}")[0].rstrip("#= \n").split())
                if len(secret) > 40:  # a shorter one, such as a letter, may occur by chance
                    yield secret[:200]


def as_text(name, content):
    if name.endswith(".ipynb"):
        cells = nbformat.reads(content.decode(), as_version=4).cells
        return "".join("".join(cell.source.split()) for cell in cells)
    return "".join(content.decode(errors="replace").split())


def test_the_student_archives_hold_no_solution_or_hidden_test(dist):
    files = dict(student_files(dist))
    assert not [name for name in files if {"source", "attempts", "tests"} & set(Path(name).parts)]
    everything = "".join(as_text(*file) for file in files.items())
    for master in MASTERS:
        assert f"course_svm/_notebooks/assignments/release/{master.stem}/{master.name}" in files
        hidden, own_text = list(secrets(master)), as_text(master.name, master.read_bytes())
        assert len(hidden) > 5 and all(secret in own_text for secret in hidden)
        assert [secret for secret in hidden if secret in everything] == []


def test_the_student_archives_hold_chinese_releases_but_no_chinese_solution(dist):
    files = dict(student_files(dist))
    everything = "".join(as_text(*file) for file in files.items())
    for master in MASTERS:
        assert f"course_svm/_notebooks/assignments/editions/zh/{master.stem}/{master.name}" in files
        assert not [name for name in files if name.endswith(f"zh/{master.stem}.po")]
        hidden = secrets(io.StringIO(content_in("zh", master).decode()))
        assert [secret for secret in hidden if secret in everything] == []


def test_the_wheel_holds_the_splice_data_and_its_credit(dist):
    files = dict(student_files(dist))
    assert len(files["course_svm/data/splice.csv"].splitlines()) == 1 + 3190
    assert b"Towell" in files["course_svm/data/README.md"]


@pytest.mark.slow
def test_the_wheels_work_outside_the_checkout(dist, tmp_path):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    def install(pattern):
        shutil.unpack_archive(next(dist.glob(pattern)), tmp_path / "site", "zip")

    install("course_svm-*.whl")
    version = next(dist.glob("course_svm-*.whl")).name.split("-")[1]
    assert python("-m", "course_svm", "--version").stdout == f"course-svm {version}\n"
    fill = "from course_svm.student.workspace import fill, installed, Path"
    filled = python("-c", f"{fill}; fill(Path('mine')); print(installed.notebooks())")
    assert Path(filled.stdout.strip()).is_relative_to(tmp_path)
    assert len(list(tmp_path.glob("mine/assignments/*/*.ipynb"))) == len(MASTERS)

    refused = python("-m", "course_svm", "init", "course")
    assert refused.returncode == 1 and "pip install ./assignments" in refused.stderr
    assert not (tmp_path / "course").exists()

    install("course_svm_instructor-*.whl")
    assert python("-m", "course_svm", "init", "course").returncode == 0
    assert len(list(tmp_path.glob("course/release/*/*.ipynb"))) == len(MASTERS)
    assert python("-m", "course_svm", "init", "zh", "--language", "zh").returncode == 0
    for name in ("source/ridge/ridge.ipynb", "release/ridge/ridge.ipynb", "lectures/start.ipynb"):
        assert "的" in (tmp_path / "zh" / name).read_text(encoding="utf-8"), name
