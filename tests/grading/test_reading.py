"""The parts that need no kernel: times, and the matching of cells."""

import json
import random
from datetime import datetime

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import compute_checksum

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import grade_id, parse_notebook, unstamped
from course_svm.classroom._assignment.given import Assignment, Template, load_templates
from course_svm.classroom._course.receipt import read_timestamp
from course_svm.classroom.grading._rebuilding.choose import choose_and_rebuild
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from tests.grading import toy


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return toy.toy_course(
        tmp_path_factory.mktemp("c"),
        "c.Exchange.timezone = 'America/Vancouver'; c.Lateness.timezone = 'UTC'",
    )


def read(course, folder, text):
    (folder / "timestamp.txt").write_text(text, encoding="utf-8")
    return read_timestamp(course, folder)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01 19:00:00.000000 UTC",
        "2026-03-01 19:00",
        "\ufeff2026-03-01 11:00:00 -0800\r\n",
        "2026-03-01 11:00:00 -08:00",
        "2026-03-01 11:00:00 PST",
        "2026-03-01 11:00:00 America/Los_Angeles",
        "2026-03-02 03:00:00 UTC+8",
        "2026-03-02T00:30:00+05:30",
        "20260301T190000Z",
        "2026/3/1 7:00 PM",
        "Sun, 01 Mar 2026 19:00:00 GMT",
        "March 1, 2026 7:00 pm",
    ],
)
def test_a_time_means_the_same_however_it_is_written(course, tmp_path, text):
    assert read(course, tmp_path, text) == datetime(2026, 3, 1, 19)


@pytest.mark.parametrize(
    "text",
    ["01/03/2026 19:00", "2026-03-01", "19:00", "Mar 1 19:00", "2026-03-01 13:00 CST", "soon"],
)
def test_a_time_that_could_mean_several_is_refused(course, tmp_path, text):
    with pytest.raises(CourseError, match="not one certain time"):
        read(course, tmp_path, text)


def reread(notebook):
    return parse_notebook("ps1.ipynb", json.dumps(notebook).encode())


def test_no_damage_to_the_instructors_cells_changes_the_rebuilt_notebook(course):
    (template,) = load_templates(course, "ps1")

    def rebuilt(notebook):
        cells = rebuild(template, reread(notebook)).notebook.cells
        return [cell for cell in cells if grade_id(cell)]

    clean, chance = rebuilt(toy.answered(course)), random.Random(0)
    for _ in range(100):
        notebook = toy.answered(course)
        given = [cell for cell in notebook.cells if grade_id(cell) not in toy.RIGHT]
        for cell in chance.sample(given, 4):
            harm = chance.choice(["delete", "move", "copy", "edit", "strip"])
            if harm in ("delete", "move"):
                notebook.cells.remove(cell)
            if harm in ("move", "copy"):
                notebook.cells.insert(chance.randrange(len(notebook.cells)), cell)
            cell.source += "\npass" * (harm == "edit")
            cell.metadata = {} if harm == "strip" else cell.metadata
        assert rebuilt(notebook) == clean


def test_written_answers_that_cannot_be_told_apart_are_not_guessed(course):
    release = toy.released(course)
    release.cells.append(toy.cell("how", "YOUR ANSWER HERE", "markdown", solution=True, points=1))
    notebook = toy.answered(course)
    notebook.cells[-1:] = [new_markdown_cell("Because."), new_code_cell("1 + 1")]
    with pytest.raises(CourseError, match="which cell answers which of why and how"):
        rebuild(Template("ps1", release, release, None), reread(notebook))


def by_plain_nbgrader(notebook, has_ids=True):
    """Without anything that our steps add to a release."""
    for one in [notebook, *notebook.cells]:
        one.metadata.pop("course_svm", None)
    first = notebook.cells[0]
    first.source = unstamped(first.source)
    if grade_id(first):
        first.metadata.nbgrader.checksum = compute_checksum(first)
    if not has_ids:
        notebook.nbformat_minor = 4
        for cell in notebook.cells:
            del cell["id"]
    return notebook


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_missing_stamp_is_not_writing_of_the_students(course, has_ids):
    work = by_plain_nbgrader(toy.answered(course, why="YOUR ANSWER HERE"), has_ids)
    (rebuilt,), _ = choose_and_rebuild(
        Assignment.load(course, "ps1"), {"ps1.ipynb": json.dumps(work).encode()}
    )
    assert rebuilt.work() == [toy.RIGHT["square"], toy.RIGHT["mean"]]
    assert (rebuilt.loose_writing(), rebuilt.notes) == ({}, [])


def test_nor_is_it_damage_or_another_version_if_the_first_cell_is_locked(tmp_path):
    cells = [toy.cell("title", "# Set 1", "markdown"), *toy.master_cells()[1:]]
    course = toy.toy_course(tmp_path, cells=cells)
    work = by_plain_nbgrader(toy.answered(course))
    (rebuilt,), _ = choose_and_rebuild(
        Assignment.load(course, "ps1"), {"ps1.ipynb": json.dumps(work).encode()}
    )
    assert (rebuilt.loose_writing(), rebuilt.notes) == ({}, [])


def test_a_corrected_file_does_not_make_a_marked_task_other_work(tmp_path):
    task = toy.cell("tidy", "Be tidy.", "markdown", points=1)
    task.metadata.nbgrader.update(task=True, grade=False)
    course = toy.toy_course(tmp_path, cells=[*toy.master_cells(), task])
    handed_in = {"ps1.ipynb": json.dumps(toy.answered(course)).encode()}
    (before,), _ = choose_and_rebuild(Assignment.load(course, "ps1"), handed_in)
    (course.source("ps1") / "data.csv").write_text("1")
    (after,), _ = choose_and_rebuild(Assignment.load(course, "ps1"), handed_in)
    assert "correction 1" in after.template.release.cells[0].source
    assert (after.answers(), after.notes) == (before.answers(), [])
