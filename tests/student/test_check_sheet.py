"""Validate on a student's computer: the files that it finds, and the words that it uses."""

import pickle
import re
import shutil
import string
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_svm.classroom._assignment.cells import Label
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import write_folder
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note, without_scratch
from course_svm.classroom._lms.release import release
from course_svm.classroom.grading._checking import beside
from course_svm.student.check_sheet import check_sheet
from tests.grading import toy
from tests.grading.test_reading import by_plain_nbgrader
from tests.publishing.lecture import run

FILES = {
    "data/2026/values.txt": b"1 2",
    "part1.csv": b"6",
    "tools/__init__.py": b"",
    "tools/reading.py": b"from parsing import numbers\nFIRST = numbers('data/2026/values.txt')",
    "parsing.py": b"def numbers(name):\n    return [int(x) for x in open(name).read().split()]",
}
SETUP = """\
import math
from tools import reading

DATA = reading.FIRST + reading.numbers(f"part{1}.csv")"""


@pytest.fixture(scope="module")
def with_files(tmp_path_factory):
    folder, cells = tmp_path_factory.mktemp("course"), toy.master_cells()
    cells[1].source = SETUP
    write_folder(folder / "source/ps1", FILES)
    return toy.toy_course(folder, cells=cells)


def results(sheet):
    return [row.standing.words for row in sheet.rows if row.standing.colour]


def unpack(course, folder, work=None):
    shutil.copytree(course.release("ps1"), folder, dirs_exist_ok=True)
    nbformat.write(work or toy.answered(course), folder / "ps1.ipynb")
    return folder / "ps1.ipynb"


@pytest.mark.slow
def test_right_work_passes_in_the_zip_that_release_wrote(with_files, tmp_path):
    shutil.unpack_archive(release(with_files, "ps1").upload, tmp_path)
    nbformat.write(toy.answered(with_files), tmp_path / "ps1/ps1.ipynb")
    assert check_sheet(tmp_path / "ps1/ps1.ipynb").is_complete


def test_and_in_a_crowded_folder(with_files, tmp_path):
    with (tmp_path / "film.mp4").open("wb") as film:
        film.truncate(200_000_000)
    assert check_sheet(unpack(with_files, tmp_path)).is_complete


def test_of_a_crowded_folder_only_what_the_code_names_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(beside, "SMALL_MB", 0.001)
    monkeypatch.setattr(beside, "MOST_MB", 0.01)
    needed = FILES | {"my set.npz": bytes(2000), "huge/this.bin": b"1", "script.sh": b""}
    others = {"Photos/me.jpg": b"", "film.mp4": bytes(5000), "huge/that.bin": bytes(20_000)}
    write_folder(tmp_path, needed | others)
    code = [SETUP, "load('my set.npz')  # it's large", "Path('huge', 'this.bin')", "!sh script.sh"]
    found = beside.files_beside(tmp_path, list(map(new_code_cell, code)))
    assert (found.files, found.too_large) == (needed, ["huge"])


@pytest.mark.slow
def test_a_corrected_data_file_is_used_though_the_handout_has_the_old(
    with_files, tmp_path, monkeypatch
):
    handout = shutil.copytree(with_files.root / "release", tmp_path / "handout")
    (handout / "ps1/part1.csv").write_text("60")
    monkeypatch.setattr(installed, "releases", lambda: handout)
    sheet = check_sheet(unpack(with_files, tmp_path / "mine"))
    assert sheet.is_complete and "differ from those in your handout: part1.csv" in sheet.remarks[0]


@pytest.mark.slow
@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize(
    ("own_cell", "mean", "result"),
    [
        ("DATA = [3]", "mean = max", "failed"),
        ("", toy.RIGHT["mean"] + "\nDATA.clear()", "passed"),
    ],
)
def test_data_are_protected_as_the_grader_protects_them(
    course, tmp_path, monkeypatch, is_installed, own_cell, mean, result
):
    if is_installed:
        monkeypatch.setattr(installed, "releases", lambda: course.root / "release")
    work = toy.answered(course, mean=mean)
    work.cells.insert(2, new_code_cell(own_cell))
    sheet = check_sheet(unpack(course, tmp_path / "mine", work))
    assert results(sheet) == ["passed", "passed", result]
    assert "Your notebook changes DATA" in " ".join(sheet.remarks)


@pytest.mark.slow
@pytest.mark.parametrize("is_installed", [True, False])
def test_but_not_those_that_the_answer_is_meant_to_change(tmp_path, monkeypatch, is_installed):
    cells = toy.master_cells()
    cells[7].source += "\n### BEGIN SOLUTION\nDATA = [3]\n### END SOLUTION"
    cells[8].source = "assert DATA == [3]"
    course = toy.toy_course(tmp_path / "course", cells=cells)
    if is_installed:
        monkeypatch.setattr(installed, "releases", lambda: course.root / "release")
    work = toy.answered(course, mean="DATA = [3]")
    assert check_sheet(unpack(course, tmp_path / "mine", work)).is_complete


def test_two_versions_of_an_answer_give_the_table_and_what_to_do(course, tmp_path):
    work = toy.answered(course, mean="def mean(values):\n    return open('no.txt')")
    copy = nbformat.NotebookNode(deepcopy(work.cells[3]), id="copy", source="square = abs")
    work.cells[6:6] = [copy, new_code_cell("def f(:\n    pass")]
    path = unpack(course, tmp_path / "mine", work)
    printed = " ".join(run(path.parent, "check", path.name).split())
    assert "Total: 3 / 10" in printed and "SyntaxError: invalid syntax (line 1)" in printed
    assert "two versions of the answer of “Question 1" in printed
    assert "delete the other cell" in printed
    assert not re.search(r"test_\w+|student's|\d\.py", printed)


@pytest.mark.slow
@pytest.mark.parametrize("is_plain", [True, False])
def test_a_scratch_cell_that_fails_is_not_taken_for_the_set_up(course, tmp_path, is_plain):
    work = toy.answered(course)
    work.cells.append(new_code_cell("open('no.txt')"))
    path = unpack(course, tmp_path / "mine", by_plain_nbgrader(work) if is_plain else work)
    sheet = check_sheet(path)
    assert sheet.is_complete and "FileNotFoundError" in sheet.remarks[-1]


@pytest.mark.parametrize("kind", Kind)
def test_no_note_speaks_to_a_student_as_if_to_the_instructor(kind):
    def blanks(sentence):
        return {name for _, name, _, _ in string.Formatter().parse(sentence) if name}

    details = dict.fromkeys(filter(str.isalpha, blanks(kind.sentence) - {"cells"}), "x")
    note = Note(kind, Label("test", "an_id"), Label("answer", "an_id"), **details)
    assert not re.search(
        r"(?i)the student|the instructor|nbgrader|\bc\.[A-Z]|an_id|judge", said(note)
    )
    assert said(pickle.loads(pickle.dumps(NeedsAttention(note))).note) == said(note)


def said(note):
    return note.for_student({})


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("invalid syntax (1063758517.py, line 2)", "invalid syntax (line 2)"),
        ("/tmp/course-svm-a1b2c3d4/tmpx/y/ipykernel_7/12345678.py:3: Warning: hm", "Warning: hm"),
        ("from 'a' (/tmp/course-svm-a1b2c3d4/tmpab_c/work/tools/a.py)", "from 'a' (tools/a.py)"),
        (r"'C:\\Users\\Li Na\\Temp\\course-svm-a1b2c3d4\\tmpq\\work\\a.csv'", "'a.csv'"),
        ("No such file: '/home/ada/ps12345.py'", "No such file: '/home/ada/ps12345.py'"),
    ],
)
def test_temporary_files_are_not_named(message, shown):
    assert without_scratch(message) == shown
