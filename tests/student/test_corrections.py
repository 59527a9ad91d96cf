"""Neither `update`, `lab` nor Validate leads to an older version, or to another problem."""

import shutil

import nbformat
import pytest

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import STAMP
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._assignment.personal import deal_in
from course_svm.classroom._assignment.version import correction_of, version_of
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import read_folder
from course_svm.student.check_sheet import check_sheet
from course_svm.student.workspace import Filled, fill
from tests.grading import toy
from tests.grading.test_personal import master
from tests.publishing.lecture import run

MINE = "assignments/ps1/ps1.ipynb"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A function that takes a folder of releases as the newest handout, and fills the workspace."""
    (tmp_path / "lectures").mkdir()
    monkeypatch.setattr(installed, "lectures", lambda: tmp_path / "lectures")

    def install(releases):
        monkeypatch.setattr(installed, "releases", lambda: releases)
        return fill(tmp_path / "workspace")

    return install


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """A first release, a correction, one of the data alone, the same again, and the first again."""
    folder = tmp_path_factory.mktemp("releases")
    course, made = toy.toy_course(folder / "course"), []
    for words, data in ["a1", "b1", "b2", "b2", "a1"]:
        cells = toy.master_cells()
        cells[2].source = f"Wording {words}"
        toy.write_master(course.root, "ps1", cells)
        (course.source("ps1") / "data.txt").write_text(data)
        generate(course, "ps1")
        made.append(shutil.copytree(course.root / "release", folder / str(len(made))))
    return made


def notebook_in(release):
    return nbformat.read(release / "ps1/ps1.ipynb", 4)


def answer(path, name="square", source=toy.RIGHT["square"]):
    notebook = nbformat.read(path, 4)
    toy.find(notebook, name).source = source
    nbformat.write(notebook, path)


def uncounted(release, folder):
    """As the second release of course-svm wrote it."""
    notebook = notebook_in(release)
    del notebook.metadata.course_svm["correction"]
    first = notebook.cells[0]
    first.source = STAMP.sub(lambda one: one[0] if one[1] == "version" else "", first.source)
    nbformat.write(notebook, shutil.copytree(release, folder) / "ps1/ps1.ipynb")
    return folder


def test_each_change_counts_once_and_an_unchanged_master_gives_the_same_bytes(releases):
    assert [correction_of(notebook_in(one)) for one in releases] == [1, 2, 3, 3, 4]
    assert read_folder(releases[2], []) == read_folder(releases[3], [])
    assert version_of(notebook_in(releases[0])) == version_of(notebook_in(releases[4]))


@pytest.mark.parametrize("kind", ["counted", "stripped", "uncounted"])
def test_after_a_correction_by_file_nothing_leads_back(releases, install, tmp_path, kind):
    old, new, workspace = releases[0], releases[2], tmp_path / "workspace"
    if kind == "uncounted":
        old, new = uncounted(old, tmp_path / "old"), uncounted(new, tmp_path / "new")
    install(old)
    answer(workspace / MINE)
    assert "Updated" in run(workspace, "update", MINE, new / "ps1/ps1.ipynb")
    if kind == "stripped":
        notebook = nbformat.read(workspace / MINE, 4)
        nbformat.write(nbformat.NotebookNode(notebook, metadata={}), workspace / MINE)
    before = read_folder(workspace / "assignments", [])
    assert before["ps1/data.txt"] == b"2"
    for source in [[], [old / "ps1/ps1.ipynb"]]:
        with pytest.raises(CourseError, match="is older than"):
            run(workspace, "update", MINE, *source)
    assert install(old) == Filled()
    assert read_folder(workspace / "assignments", []) == before


def test_without_a_count_only_what_a_handout_brought_is_known_to_be_older(
    releases, install, tmp_path
):
    first, second = (uncounted(releases[k], tmp_path / str(k)) for k in (0, 1))
    workspace = tmp_path / "workspace"
    install(first)
    shutil.copy(second / "ps1/ps1.ipynb", workspace / MINE)  # it came as a file
    answer(workspace / MINE)
    with pytest.raises(CourseError, match="may be older"):
        run(workspace, "update", MINE)
    assert install(first) == Filled()

    shutil.copy(first / "ps1/ps1.ipynb", workspace / MINE)
    answer(workspace / MINE)
    assert install(second) == Filled(corrected=[workspace / MINE])
    assert "Updated" in run(workspace, "update", MINE)


def test_a_correction_can_be_undone_and_an_old_handout_replaces_nothing(
    releases, install, tmp_path
):
    install(releases[2])
    assert install(releases[0]) == Filled()
    answer(tmp_path / "workspace" / MINE)
    assert install(releases[4]).corrected
    run(tmp_path / "workspace", "update", MINE)
    assert nbformat.read(tmp_path / "workspace" / MINE, 4).cells[2].source == "Wording a"


@pytest.mark.slow
@pytest.mark.parametrize(("have", "offered"), [(0, 1), (1, 0), (1, 2), (2, 1), (2, 3)])
def test_validate_suggests_only_a_newer_version(releases, install, tmp_path, have, offered):
    install(releases[have])
    answer(tmp_path / "workspace" / MINE)
    install(releases[offered])
    remarks = " ".join(check_sheet(tmp_path / "workspace" / MINE).remarks)
    assert ("course-svm update" in remarks) == ((have, offered) in [(0, 1), (1, 2)])


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    """The classic problem, a draw, that draw reworded, and as copies another draw and table."""
    folder, made = tmp_path_factory.mktemp("problems"), {}
    course = toy.toy_course(folder / "course", cells=master())
    made["classic"] = shutil.copytree(course.root / "release", folder / "classic")
    for name in ("drawn", "reworded"):
        toy.write_master(course.root, "ps1", master(title=f"# Roots, {name}"))
        generate(course, "ps1", personal=True)
        made[name] = shutil.copytree(course.root / "release", folder / name)
    deal, drawn = deal_in(toy.released(course).cells), version_of(toy.released(course))
    for name, part in [("other draw", deal.draw), ("other table", deal.table)]:
        made[name] = shutil.copytree(made["reworded"], folder / name)
        path = made[name] / "ps1/ps1.ipynb"
        path.write_text(path.read_text().replace(part, part[::-1]).replace(drawn, "0" * 12))
    made["classic again"] = shutil.copytree(made["classic"], folder / "again")
    notebook = notebook_in(made["classic"])
    notebook.metadata.course_svm.correction = 9
    nbformat.write(notebook, made["classic again"] / "ps1/ps1.ipynb")
    return made


@pytest.mark.parametrize(
    ("have", "offered", "work"),
    [
        ("drawn", "other draw", "roots"),
        ("drawn", "other draw", "student_id"),
        ("drawn", "other table", "roots"),
        ("drawn", "classic again", "roots"),
        ("classic", "drawn", "roots"),
    ],
)
def test_a_problem_changes_only_while_there_is_no_work_on_it(
    problems, install, tmp_path, have, offered, work
):
    workspace, new = tmp_path / "workspace", problems[offered] / "ps1/ps1.ipynb"
    install(problems[have])
    blank = shutil.copy(workspace / MINE, tmp_path / "blank.ipynb")
    answer(workspace / MINE, work, f"{work} = 'mine'")
    before = (workspace / MINE).read_bytes()
    assert install(problems[offered]) == Filled(other_problem=[workspace / MINE])
    for source in [[], [new]]:
        with pytest.raises(CourseError, match="another problem.*Go on with your own notebook"):
            run(workspace, "update", MINE, *source)
    assert (workspace / MINE).read_bytes() == before

    assert "Updated" in run(workspace, "update", blank, new)
    assert deal_in(nbformat.read(blank, 4).cells) == deal_in(nbformat.read(new, 4).cells)


def test_a_correction_with_the_same_problems_goes_through(problems, install, tmp_path):
    workspace = tmp_path / "workspace"
    install(problems["drawn"])
    answer(workspace / MINE, "student_id", "student_id = 'ada'")
    assert install(problems["reworded"]) == Filled(corrected=[workspace / MINE])
    run(workspace, "update", MINE)
    assert nbformat.read(workspace / MINE, 4).cells[0].source == "student_id = 'ada'"
