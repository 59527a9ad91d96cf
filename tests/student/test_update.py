"""`course-svm update`: a student's work moves into a corrected assignment."""

import json
import shutil
import zipfile
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._assignment.given import Assignment
from course_svm.classroom._assignment.version import version_of
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import read_folder
from course_svm.classroom._gradebook.notes import NeedsAttention
from course_svm.classroom.grading._rebuilding.choose import choose_and_rebuild
from tests.grading import toy
from tests.grading.test_reading import by_plain_nbgrader
from tests.publishing.lecture import run

CUBE = [
    toy.cell("ask_cube", "## Cubes", "markdown"),
    toy.cell("cube", "### BEGIN SOLUTION\ncube = 8\n### END SOLUTION", solution=True),
    toy.cell("test_cube", "assert cube == 8", points=1),
]


def correct(course, change):
    cells = toy.master_cells()
    change(cells)
    toy.write_master(course.root, "ps1", cells)
    generate(course, "ps1")


def update(course, work):
    """What is printed, and the sources and notebook that result."""
    mine = course.root / "mine.ipynb"
    nbformat.write(work, mine)
    printed = run(course.root, "update", mine, course.release("ps1") / "ps1.ipynb")
    notebook = nbformat.read(mine, 4)
    nbformat.validate(notebook)
    return printed, [cell.source for cell in notebook.cells], notebook


def test_work_moves_across_and_the_old_file_is_kept(course):
    work = toy.answered(course, mean=toy.find(toy.released(course), "mean").source)
    toy.find(work, "why").attachments = {"proof.png": {"image/png": "AAAA"}}
    work.cells.insert(4, new_code_cell("scratch = 1"))

    def change(cells):
        cells[1].source = "import math\n\nDATA = [1, 2, 3, 6]"
        cells[2].source = "Write `square(x)`, for any number."
        cells[7].source = cells[7].source.replace("values", "numbers")
        cells[8].metadata.nbgrader.points = 5

    correct(course, change)
    printed, sources, notebook = update(course, work)
    expected = [cell.source for cell in toy.released(course).cells]
    expected[3], expected[10] = toy.RIGHT["square"], toy.RIGHT["why"]
    assert sources == [*expected[:4], "scratch = 1", *expected[4:]]
    assert notebook.metadata.kernelspec == toy.released(course).metadata.kernelspec
    assert version_of(notebook) == version_of(toy.released(course))
    assert toy.find(notebook, "why").attachments == toy.find(work, "why").attachments
    assert "Answers kept: 2. Your own cells: 1." in printed
    assert printed.partition("read these again:")[2].count("\n  ") == 4
    assert nbformat.read(course.root / "mine-before-update-1.ipynb", 4) == work

    assert "nothing was changed" in update(course, notebook)[0]
    update(course, work)
    assert (course.root / "mine-before-update-2.ipynb").exists()


def test_a_cell_of_ones_own_is_not_taken_for_the_answer_to_a_new_question(course):
    work = toy.answered(course)
    work.cells.append(new_code_cell("scratch = 1"))
    correct(course, lambda cells: cells.extend(CUBE))
    printed, sources, notebook = update(course, work)
    assert sources[-4:-2] == ["scratch = 1", "## Cubes"]
    assert "NotImplementedError" in toy.find(notebook, "cube").source
    assert "New:\n  the cell of “Cubes”\n  the answer of “Cubes”" in printed


def test_the_answer_to_a_question_that_was_taken_out_stays_and_its_test_goes(course):
    work = toy.answered(course)
    correct(course, lambda cells: cells.__delitem__(slice(7, 9)))
    printed, sources, _ = update(course, work)
    assert toy.RIGHT["mean"] in sources and not [one for one in sources if "mean(DATA)" in one]
    assert "Taken out:\n  the test of “Question 2: Write `mean(values)`.”" in printed
    assert "cells of your own:\n  the answer of “Question 2" in printed


def test_a_notebook_whose_editor_stripped_its_labels_is_updated_too(course):
    work = toy.answered(course)
    work.metadata.pop("course_svm")
    for cell in work.cells:
        cell.metadata = {}
    work.cells.append(new_markdown_cell("My notes."))
    correct(course, lambda cells: cells[2].update(source="Write `square(x)`, for any number."))
    _, sources, notebook = update(course, work)
    assert sources[2] == "Write `square(x)`, for any number." and sources[-1] == "My notes."
    assert {name: toy.find(notebook, name).source for name in toy.RIGHT} == toy.RIGHT


def test_the_wrong_order_or_the_wrong_assignment_changes_nothing(course):
    release, mine = course.release("ps1") / "ps1.ipynb", course.root / "mine.ipynb"
    nbformat.write(toy.answered(course), mine)
    before = release.read_bytes(), mine.read_bytes()
    with pytest.raises(CourseError, match="Name your own notebook first"):
        run(course.root, "update", release, mine)
    with pytest.raises(CourseError, match="not the same assignment"):
        run(course.root, "update", mine, "lectures/07_bowls.ipynb")
    with pytest.raises(CourseError, match="no assignment like"):
        run(course.root, "update", mine)
    assert (release.read_bytes(), mine.read_bytes()) == before
    assert not list(course.root.rglob("*before-update*"))


def test_check_points_to_update_and_counts_a_duplicated_answer_once(course, tmp_path, monkeypatch):
    work = toy.answered(course)
    work.cells.append(nbformat.NotebookNode(toy.find(work, "why"), id="a-duplicate"))
    nbformat.write(work, tmp_path / "ps1.ipynb")
    correct(course, lambda cells: cells.extend(CUBE))
    monkeypatch.setattr(installed, "releases", lambda: course.root / "release")
    printed = " ".join(run(tmp_path, "check", "ps1.ipynb").split())
    assert "/ 10 points" in printed and "course-svm update ps1.ipynb" in printed


def reword(cells):
    cells[2].source = "Write `square(x)`, for any number."


def test_both_versions_of_an_answer_are_kept_and_the_grader_still_asks(course):
    work, other = toy.answered(course), "def square(x):\n    return x**2"
    work.cells.insert(6, nbformat.NotebookNode(deepcopy(work.cells[3]), id="copy", source=other))
    correct(course, reword)
    printed, sources, notebook = update(course, work)
    assert (sources[3], sources[6]) == (toy.RIGHT["square"], other)
    assert "two versions of the answer of “Question 1" in printed and "Both were kept" in printed
    with pytest.raises(NeedsAttention, match="two versions of the answer square"):
        choose_and_rebuild(
            Assignment.load(course, "ps1"), {"ps1.ipynb": json.dumps(notebook).encode()}
        )


def test_what_was_written_in_the_instructors_cells_stays_and_dropped_prose_goes(course):
    work = toy.answered(course)
    work.cells[0].source = "Ada. " + work.cells[0].source
    work.cells[1].source += "\nimport cmath"
    work.cells[2].source += " My proof."

    def change(cells):
        reword(cells)
        del cells[9]

    correct(course, change)
    _, sources, notebook = update(course, work)
    new = [cell.source for cell in toy.released(course).cells]
    kept = [work.cells[1].source, new[1], new[2], work.cells[2].source]
    assert sources[:5] == ["Ada. " + new[0], *kept]
    assert work.cells[9].source not in sources
    assert version_of(notebook) == version_of(toy.released(course))


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_first_cell_of_a_plain_release_is_not_the_students(course, has_ids):
    work = by_plain_nbgrader(toy.answered(course), has_ids)
    printed, sources, _ = update(course, work)
    assert sources == [cell.source for cell in toy.answered(course).cells]
    assert "Answers kept: 3. Your own cells: 0." in printed and "Changed" not in printed


def test_the_copy_that_update_leaves_is_not_a_second_piece_of_work(course):
    work = toy.answered(course, mean=toy.WRONG_MEAN)
    correct(course, reword)
    notebook = update(course, work)[2]
    toy.find(notebook, "mean").source = toy.RIGHT["mean"]

    def chosen():
        files = {"ps1.ipynb": notebook, "ps1-before-update-1.ipynb": work}
        handed_in = {name: json.dumps(one).encode() for name, one in files.items()}
        return choose_and_rebuild(Assignment.load(course, "ps1"), handed_in)[0][0].work()

    assert toy.RIGHT["mean"] in chosen()
    toy.find(work, "why").source = "I went on in the copy."
    with pytest.raises(CourseError, match="hold different work"):
        chosen()


def release_with(course, **files):
    (course.source("ps1") / "data").mkdir(exist_ok=True)
    for name, content in files.items():
        (course.source("ps1") / "data" / f"{name}.csv").write_text(content)
    correct(course, lambda cells: cells[1].update(source="open('data/a.csv')"))


OTHER_WAYS = ["ps1", "ps1/ps1.ipynb", "corrected.ipynb"]


@pytest.mark.parametrize(
    "way", ["ps1.zip", *(pytest.param(one, marks=pytest.mark.slow) for one in OTHER_WAYS)]
)
def test_corrected_files_come_along_and_the_old_ones_are_kept(course, tmp_path, way):
    release_with(course, a="old")
    mine, downloads = tmp_path / "mine", tmp_path / "Downloads"
    shutil.copytree(course.release("ps1"), mine)
    nbformat.write(toy.answered(course), mine / "ps1.ipynb")
    release_with(course, a="right", b="new")  # the notebook's own text stays the same
    shutil.copytree(course.release("ps1"), downloads / "ps1")
    shutil.copytree(course.release("ps1") / "data", downloads / "data")
    shutil.copy(course.release("ps1") / "ps1.ipynb", downloads / "corrected.ipynb")
    shutil.make_archive(downloads / "ps1", "zip", course.root / "release", "ps1")
    (downloads / "holiday.csv").write_text("private")

    printed = run(mine, "update", "ps1.ipynb", downloads / way)
    expected = {"a.csv": b"right", "a-before-update-1.csv": b"old", "b.csv": b"new"}
    assert read_folder(mine, ["*.ipynb"]) == {f"data/{one}": expected[one] for one in expected}
    assert "Answers kept: 3" in printed and "yours is now a-before-update-1.csv" in printed
    assert "nothing was changed" in run(mine, "update", "ps1.ipynb", downloads / way)


def test_a_zip_that_is_damaged_or_reaches_outside_changes_nothing(course, tmp_path):
    mine = tmp_path / "mine"
    mine.mkdir()
    nbformat.write(toy.answered(course), mine / "ps1.ipynb")
    with zipfile.ZipFile(tmp_path / "outside.zip", "w") as archive:
        archive.write(course.release("ps1") / "ps1.ipynb", "ps1/ps1.ipynb")
        archive.writestr("ps1/../stray.txt", "")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "outside.zip").read_bytes()[:200])
    before = read_folder(tmp_path, ["course"])
    for name, why in [("outside.zip", "outside its own folder"), ("cut.zip", "Download it again")]:
        with pytest.raises(CourseError, match=why):
            run(mine, "update", "ps1.ipynb", tmp_path / name)
    assert read_folder(tmp_path, ["course"]) == before
