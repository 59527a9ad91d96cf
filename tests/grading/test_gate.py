"""No solution leaves for students, in whatever file it lies and by whichever road."""

import gzip
import io
import shutil
import sys
import tarfile
import zipfile

import nbformat
import pytest
from matplotlib.figure import Figure
from nbconvert import HTMLExporter, PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.apps import NbGraderAPI
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.gate import Gate, Why, graded_with, released_files
from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course import contents
from course_svm.classroom._course.files import write_folder, zipped
from course_svm.classroom._lms.release import release
from course_svm.publishing.handout import write_handout
from course_svm.publishing.site import build_site
from tests.grading import toy

HARMLESS = {
    "data/points.csv": b"x,y\n1,2\n",
    "helpers.py": b"def cube(x):\n    return x * x * x\n",
    "settings.json": b'{"high_resolution": true}',
    "points.csv.gz": gzip.compress(b"x,y\n1,2\n"),
    "points.zip": zipped({"points.csv": b"x,y\n1,2\n"}),
}


def pdf(text):
    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0.5, text, size=6)
    figure.savefig(file, format="pdf")
    return file.getvalue()


def tarred(content):
    file, entry = io.BytesIO(), tarfile.TarInfo("ps1.ipynb")
    entry.size = len(content)
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


@pytest.fixture
def course(tmp_path):
    return toy.toy_course(tmp_path / "course", f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")


@pytest.fixture
def master(course):
    return (course.source("ps1") / "ps1.ipynb").read_bytes()


def test_a_master_is_known_in_every_form(course, master):
    notebook = nbformat.reads(master, 4)
    leaks = {
        "ps1.ipynb.bak": master,
        "ps1.ipynb~": master,
        "old/notes.txt": master[: len(master) // 2],
        "utf16.txt": master.decode().encode("utf-16"),
        "ps1.py": PythonExporter().from_notebook_node(notebook)[0].encode(),
        "ps1.html": HTMLExporter(template_name="basic").from_notebook_node(notebook)[0].encode(),
        "ps1.pdf": pdf("def square(x):\n  ### BEGIN SOLUTION\n  return x * x"),
        "key.pdf": pdf(toy.RIGHT["why"].replace("numbers ", "numbers\n")),
        "key.md": f"# Key\n\n> {toy.RIGHT['why']}".encode(),
        "student.json": nbformat.writes(toy.answered(course, why="Mine.")).encode(),
        "old.zip": zipped({"older.zip": zipped({"ps1.ipynb": master})}),
        "old.tgz": tarred(master),
        "old.rar": b"Rar!\x1a\x07\x00",
    }
    gate = Gate.of(course.config, course.source("ps1"))
    assert set(gate.stops(leaks | HARMLESS | {"sheet.pdf": pdf("Write square(x).")})) == set(leaks)


def test_an_archive_past_the_limits_is_not_searched_and_does_not_go(course, monkeypatch):
    monkeypatch.setattr(contents, "MOST_UNPACKED", 1000)
    deep = b"x"
    for _ in range(contents.MOST_NESTED + 1):
        deep = gzip.compress(deep)
    files = {"deep.gz": deep, "large.gz": gzip.compress(bytes(1001)), "cut.zip": b"PK\x03\x04"}
    assert Gate(course.config).stops(files) == dict.fromkeys(files, Why.SHUT)


@pytest.mark.parametrize("road", ["generate", "Generate button"])
def test_only_harmless_files_are_generated(course, master, road):
    cells = toy.master_cells()
    cells[-1].source = "![](task.png)\n=== BEGIN SOLUTION ===\n![](k.png)\n=== END SOLUTION ==="
    toy.write_master(course.root, "ps1", cells)
    leaks = {"ps1.ipynb~": master, "old/ps1.txt": master, ".git/objects/1": b"x", "k.png": b""}
    write_folder(course.source("ps1"), HARMLESS | leaks | {"task.png": b""})
    if road == "generate":
        generate(course, "ps1")
    else:
        done = NbGraderAPI(course.directory, config=course.config).generate_assignment("ps1")
        assert done["success"] and "Left out k.png" in done["log"]
    folder = course.release("ps1")
    given = {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    assert given == {*HARMLESS, "data", "task.png", "ps1.ipynb"}
    assert set(graded_with(course, "ps1")) == {*HARMLESS, "task.png"}


@pytest.mark.slow
def test_a_file_that_only_a_hidden_test_needs_is_graded_with_but_not_given(course):
    cells = toy.master_cells()
    cells[5].source = cells[5].source.replace("== 49", "== 49 and open('expected.png')")
    toy.write_master(course.root, "ps1", cells)
    write_folder(course.source("ps1"), {"expected.png": b""})
    (course.root / "upload").mkdir()
    (course.root / "upload/ps1.zip").write_bytes(b"an earlier release")
    done = release(course, "ps1")
    assert done.left_out == {"expected.png": Why.ANSWERS_PICTURE}
    assert list(done.upload.parent.iterdir()) == [course.root / "upload/ps1.ipynb"]
    assert set(graded_with(course, "ps1")) == {"expected.png"}


@pytest.mark.parametrize("name", ["proof.TIF", "proof.tiff", "proof.heif", "proof.jfif"])
def test_a_model_answers_picture_is_stopped_in_any_format(name):
    answer = toy.cell("why", f"![]({name})", "markdown", solution=True, points=1)
    assert Gate(Config(), [answer]).stops({name: b""}) == {name: Why.ANSWERS_PICTURE}


@pytest.mark.parametrize("marker", ["### BEGIN HIDDEN TEST", "### begin hidden tests"])
def test_a_misspelt_marker_is_refused(course, marker):
    cells = toy.master_cells()
    cells[5].source = cells[5].source.replace("### BEGIN HIDDEN TESTS", marker)
    toy.write_master(course.root, "ps1", cells)
    with pytest.raises(CourseError, match="test_square_hidden would show students"):
        generate(course, "ps1")


def test_a_scratch_notebook_with_a_model_answer_is_refused(course):
    toy.write_master(course.root, "ps1", [new_markdown_cell(toy.RIGHT["why"])], "Untitled")
    with pytest.raises(CourseError, match="Untitled.ipynb holds a model answer"):
        generate(course, "ps1")


@pytest.mark.parametrize("name", ["ps1.ipynb.bak", "ps1.ipynb", "old/ps1.ipynb"])
def test_a_release_folder_that_holds_a_master_goes_nowhere(course, master, tmp_path, name):
    toy.submit(course, "ada", toy.answered(course))  # so it counts as released
    write_folder(course.release("ps1"), {name: master})
    with pytest.raises(CourseError, match=name):
        released_files(course, "ps1")
    with pytest.raises(CourseError, match=name):
        write_handout(course, tmp_path / "handout.zip")
    assert not (tmp_path / "handout.zip").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange there.")
def test_the_release_button_passes_the_gate_and_tests_the_master(course, master, tmp_path):
    formgrader = NbGraderAPI(course.directory, config=course.config)
    write_folder(course.release("ps1"), {"ps1.ipynb.bak": master})
    assert "ps1.ipynb.bak" in formgrader.release_assignment("ps1")["error"]
    cells = toy.master_cells()
    cells[5].source = cells[5].source.replace("49", "-49")
    toy.write_master(course.root, "ps1", cells)
    assert formgrader.generate_assignment("ps1")["success"]
    assert "test_square_hidden" in formgrader.release_assignment("ps1")["error"]
    assert not (tmp_path / "exchange/svm/outbound/ps1").exists()


@pytest.mark.parametrize("name", ["old/ps1.ipynb", "old/copy.json", "last year.zip"])
def test_a_master_anywhere_among_the_lectures_is_refused(course, master, tmp_path, name):
    lectures = course.root / "lectures"
    lecture = nbformat.writes(nbformat.v4.new_notebook(cells=[new_code_cell("1")])).encode()
    content = zipped({"ps1.ipynb": master}) if name.endswith(".zip") else master
    write_folder(lectures, {"start.ipynb": lecture, name: content})
    with pytest.raises(CourseError, match="holds homework or its answers"):
        write_handout(course, tmp_path / "handout.zip")
    with pytest.raises(CourseError, match="holds homework or its answers"):
        build_site(lectures, tmp_path / "site", print)

    shutil.move(lectures / name, lectures / "start.ipynb~")
    write_handout(course, tmp_path / "handout.zip")

    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        (wheel,) = (handout.read(one) for one in handout.namelist() if one.endswith(".whl"))
    packed = zipfile.ZipFile(io.BytesIO(wheel)).namelist()
    assert [one for one in packed if "/lectures/" in one] == [
        "course_svm/_notebooks/lectures/start.ipynb"
    ]
