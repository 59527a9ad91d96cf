"""`init --from` keeps what the instructor wrote, takes our corrections, and leaves the class."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_svm._errors import CourseError
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import read_folder, write_folder
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.classroom._course.term_settings import for_next_term
from course_svm.publishing import furnish, next_term, shipped, wheel
from course_svm.publishing.next_term import Fate
from tests.browser import run_notebook
from tests.first_release.conftest import command  # noqa: F401
from tests.grading import toy

TESTS = Path(__file__).parents[1]
CONFIG = (installed.masters() / CONFIG_FILE).read_bytes()
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")


def notebook(text):
    return nbformat.writes(new_notebook(cells=[new_markdown_cell(text)])).encode()


def text_of(path):
    return nbformat.read(path, 4).cells[0].source


def state(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
    }


@pytest.fixture
def ours(tmp_path, monkeypatch):
    """The installed release, with one lecture and no master."""
    folder = tmp_path / "installed"
    write_folder(folder, {CONFIG_FILE: CONFIG, "lectures/1.ipynb": notebook("one")})
    monkeypatch.setattr(installed, "masters", lambda: folder)
    monkeypatch.setattr(installed, "notebooks", lambda: folder)
    monkeypatch.setattr(wheel, "pack", lambda files: ("course_svm-2.whl", b""))
    return folder


@pytest.fixture
def old(tmp_path, ours):
    """Last term's folder, with no master."""
    write_folder(tmp_path / "old", {CONFIG_FILE: CONFIG})
    (tmp_path / "old/source").mkdir()
    furnish.furnish(tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


@pytest.fixture
def files_only(monkeypatch):
    """For tests of which files arrive, where generating would only take time."""
    monkeypatch.setattr(next_term, "_generate_all", lambda course, carried: None)


def add_settings(folder, lines):
    with (folder / CONFIG_FILE).open("a", encoding="utf-8") as file:
        file.write(f"{lines}\n")


# What we gave, what they have, and what we have now; then what becomes of it.
CASES = {
    "same": ("a", "a", "a", Fate.SAME, "a"),
    "edited": ("a", "theirs", "a", Fate.KEPT, "theirs"),
    "own": (None, "theirs", None, Fate.KEPT, "theirs"),
    "corrected": ("a", "a", "b", Fate.CORRECTED, "b"),
    "both": ("a", "theirs", "b", Fate.BOTH_CHANGED, "theirs"),
    "alike": ("a", "b", "b", Fate.SAME, "b"),
    "same_name": (None, "theirs", "b", Fate.BOTH_CHANGED, "theirs"),
    "deleted": ("a", None, "b", Fate.DELETED, None),
    "new": (None, None, "b", Fate.NEW, "b"),
    "withdrawn": ("a", "a", None, Fate.WITHDRAWN, None),
    "edited_and_withdrawn": ("a", "theirs", None, Fate.KEPT, "theirs"),
}


@pytest.mark.parametrize(
    ("unit", "file"), [("lectures/{}.ipynb", ""), ("source/{}", "/master.ipynb")]
)
def test_every_case_over_three_terms(ours, old, new, tmp_path, files_only, unit, file):
    def lay_out(folder, column):
        for name, case in CASES.items():
            path = unit.format(name) + file
            (folder / path).unlink(missing_ok=True)
            if case[column]:
                write_folder(folder, {path: notebook(case[column])})

    def texts(folder):
        paths = {name: folder / (unit.format(name) + file) for name in CASES}
        return {name: text_of(path) for name, path in paths.items() if path.exists()}

    lay_out(ours, 0)
    furnish.furnish(old)
    lay_out(old, 1)
    lay_out(ours, 2)
    fates = next_term.next_term(new, old).fates
    assert all(unit.format(name) in fates[case[3]] for name, case in CASES.items())
    assert texts(new) == {name: case[4] for name, case in CASES.items() if case[4]}
    assert texts(new / "compare") == {"both": "b", "same_name": "b"}

    write_folder(ours, {unit.format(one) + file: notebook("c") for one in ("corrected", "both")})
    third = next_term.next_term(tmp_path / "third", new)
    assert texts(tmp_path / "third") == texts(new) | {"corrected": "c"}
    assert texts(tmp_path / "third/compare") == {"both": "c"} and not third.files_left


def test_a_master_goes_with_its_data(ours, old, new, files_only):
    def assignments(text):
        files = {"m.ipynb": notebook(text), "data/a.csv": text.encode()}
        return {f"source/{one}/{name}": files[name] for one in "xy" for name in files}

    write_folder(ours, assignments("a") | {"source/x/gone.txt": b""})
    write_folder(old, read_folder(ours, []))
    furnish.furnish(old)
    write_folder(old, {"source/x/mine/b.csv": b"mine", "source/y/data/a.csv": b"edited"})
    (ours / "source/x/gone.txt").unlink()
    write_folder(ours, assignments("b"))
    next_term.next_term(new, old)
    assert sorted(read_folder(new / "source/x", [])) == ["data/a.csv", "m.ipynb", "mine/b.csv"]
    assert [text_of(new / f"source/{one}/m.ipynb") for one in "xy"] == ["b", "a"]
    assert [(new / f"source/{one}/data/a.csv").read_bytes() for one in "xy"] == [b"b", b"edited"]


def digest_of(cells, folder, **metadata):
    (folder / "a.ipynb").write_text(json.dumps(new_notebook(cells=cells, metadata=metadata)))
    return shipped.digest("a.ipynb", (folder / "a.ipynb").read_bytes())


def test_running_and_saving_is_no_edit(tmp_path):
    cells = toy.master_cells()
    before = digest_of(cells, tmp_path)
    for number, cell in enumerate(cells):
        cell.id, cell.source = f"new{number}", cell.source.replace("\n", "\r\n")
        cell.metadata.update(tags=[], editable=True, slideshow={"slide_type": ""}, scrolled=True)
        cell.metadata.jupyter = {"source_hidden": True}
    cells[4].update(execution_count=3, outputs=[new_output("stream", text="9")])
    cells[4].metadata.nbgrader = dict(reversed(cells[4].metadata.nbgrader.items()), points=2.0)
    kernel = {"name": "conda", "display_name": "Conda"}
    assert digest_of([*cells, new_code_cell()], tmp_path, kernelspec=kernel) == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda cells: cells[0].update(source="# Problem set 2\n\nSquares and means."),
        lambda cells: cells[0].update(cell_type="raw"),
        lambda cells: cells[0].update(attachments={"a.png": {"image/png": "AA=="}}),
        lambda cells: cells[0].metadata.update(slideshow={"slide_type": "skip"}),
        lambda cells: cells[4].metadata.update(tags=["full-credit"]),
        lambda cells: cells[4].metadata.nbgrader.update(points=0),
        lambda cells: cells[4].metadata.nbgrader.update(grade_id="other"),
        lambda cells: cells[1].metadata.nbgrader.update(locked=False),
        lambda cells: cells.reverse(),
        lambda cells: cells.pop(),
    ],
)
def test_what_is_an_edit(tmp_path, edit):
    cells = toy.master_cells()
    before = digest_of(cells, tmp_path)
    edit(cells)
    assert digest_of(cells, tmp_path) != before


@pytest.mark.slow
def test_nor_is_running_and_saving_in_jupyterlab(tmp_path, jupyter_lab, page):
    toy.write_master(tmp_path, "ps1", toy.master_cells())
    (tmp_path / CONFIG_FILE).write_bytes(CONFIG)
    path = tmp_path / "source/ps1/ps1.ipynb"
    before = shipped.digest(path.name, path.read_bytes())
    run_notebook(page, jupyter_lab(tmp_path), "source/ps1/ps1.ipynb")
    page.get_by_role("tab", name="Create Assignment").click()
    page.locator(".nbgrader-CellWidget").first.wait_for()
    page.evaluate("window.jupyterapp.shell.currentWidget.context.save()")
    assert nbformat.read(path, 4).cells[1].execution_count == 1
    assert shipped.digest(path.name, path.read_bytes()) == before


def test_a_lecture_of_the_second_release_is_known_by_its_digest(ours, old, new, files_only):
    (old / shipped.RECORD).unlink()
    with zipfile.ZipFile(TESTS / "second_release/stored/workspace.zip") as workspace:
        workspace.extract("lectures/start.ipynb", old)
    names = ["lectures/start.ipynb", "lectures/08_smo.ipynb", "source/kernel_svm/a.ipynb"]
    write_folder(ours, dict.fromkeys(names, notebook("today")))
    fates = next_term.next_term(new, old).fates
    assert names[0] in fates[Fate.CORRECTED] and text_of(new / names[0]) == "today"
    assert fates[Fate.DELETED] == [names[1], "source/kernel_svm"]


@pytest.mark.parametrize(
    "release", [pytest.param("first_release", marks=pytest.mark.slow), "second_release"]
)
def test_the_stored_courses(ours, new, tmp_path, command, release):  # noqa: F811
    old = tmp_path / "stored"
    shutil.unpack_archive(TESTS / release / "stored/course.zip", old)
    toy.write_master(ours, "ridge", toy.master_cells())  # which both releases had
    before = state(old)
    printed = command(old, "init", "../new", "--from", ".")
    assert state(old) == before

    assert read_folder(new / "source", []) == read_folder(old / "source", [])
    assert (new / "lectures/1.ipynb").exists()
    course = Course.open(new)
    assert course.config.Lateness.percent_per_day == 10
    assert "extensions" not in course.config.Lateness and "c.Lateness.extensions" in printed
    with course.gradebook() as gradebook:
        assert not gradebook.students and not any(one.duedate for one in gradebook.assignments)
        assert gradebook.find_assignment("ps1").max_score > 0
    left = {"submitted", "autograded", "earlier", "upload", "personal", "marking", "feedback"}
    assert not left & {path.name for path in new.iterdir()} and not list(new.glob("*.csv"))
    if release == "second_release":
        assert "new problems: roots." in printed and "into the master: ps1: why." in printed
        assert b"student_id" in (old / "release/roots/roots.ipynb").read_bytes()
        assert b"student_id" not in (new / "release/roots/roots.ipynb").read_bytes()


def test_own_masters_with_a_header_a_plugin_and_a_draft(old, new):
    cells = toy.master_cells()
    cells[4].metadata.tags = ["full-credit"]
    toy.write_master(old, "ps1", cells)
    files = {
        "style/head.ipynb": notebook("Our university"),
        "next_term_rules.py": b"GRACE = 7",
        "source/draft/draft.ipynb": b"{",
        "lectures/pictures/a.png": b"a",
    }
    write_folder(old, files | {"class.csv": b"ada", "lectures/.ipynb_checkpoints/1.ipynb": b""})
    (old / ".gitignore").write_bytes(b"/lectures/exam.ipynb\n")
    add_settings(
        old,
        f"c.IncludeHeaderFooter.header = {str(old / 'style/head.ipynb')!r}\n"
        f"c.CourseDirectory.root = {str(old)!r}\n"
        f"c.CourseDirectory.db_url = {'sqlite:///' + str(old / 'gradebook.db')!r}\n"
        "from next_term_rules import GRACE\nc.Lateness.grace_minutes = GRACE",
    )
    before = state(old)
    carried = next_term.next_term(new, old)
    assert state(old) == before
    assert all((new / name).read_bytes() == content for name, content in files.items())
    assert text_of(new / "release/ps1/ps1.ipynb").startswith("Our university")
    assert Course.open(new).config.Lateness.grace_minutes == 7
    assert b"/lectures/exam.ipynb\n" in (new / ".gitignore").read_bytes()
    assert list(carried.not_generated) == ["draft"] and carried.files_left == ["class.csv"]
    assert carried.full_credit == ["ps1: test_square"]


@pytest.mark.parametrize(
    "lines",
    [
        'c.Lateness.extensions = {\n  "ps1": {"ada": 2},  # ill\n}  # ada again',
        'c.Lateness.extensions = {}\nc.Lateness.extensions["ps1"] = {"ada": 2}',
        'c.Lateness.standing_extensions.update({"ada": 2})',
        'if True:\n    c.Grading.any_id = ["ada"]',
        'x = "é"; c.Grading.any_id = ["ada"]; c.Lateness.standing_extensions = {"ada": 1}; y = 1',
        'with open("ada.json") as file:\n    c.Lateness.extensions = eval(file.read())',
        'c.CourseDirectory.db_students = [{"id": "ada"}]',
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("gbk", "\r\n")])
def test_students_leave_the_settings(tmp_path, lines, encoding, newline):
    start = "# coding: gbk" if encoding == "gbk" else ""
    text = f"{start}\nc.CourseDirectory.course_id = '课'\n{lines}\nc.Execute.timeout = 9"
    (tmp_path / CONFIG_FILE).write_text(text, encoding, newline=newline)
    settings, left_out = for_next_term(tmp_path)
    (tmp_path / CONFIG_FILE).write_bytes(settings)
    config = Course.open(tmp_path).config
    assert b"ada" not in settings and left_out and not config.Lateness and not config.Grading
    assert (config.CourseDirectory.course_id, config.Execute.timeout) == ("课", 9)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('late = c.Lateness\nlate.extensions = {"ps1": {"ada": 2}}', "c.Lateness.extensions"),
        ('c.CourseDirectory.submitted_directory = "../work"', "submitted_directory"),
        ("c.Grading.readable = [{parent!r} + '/old/data']", "c.Grading.readable"),
        ('open("no such file")', "no such file"),
        ("c.Execute.timeout =", "has an error"),
    ],
)
def test_settings_that_cannot_be_carried_make_no_course(old, new, lines, cause):
    add_settings(old, lines.replace("{parent!r}", repr(str(old.parent))))
    with pytest.raises(CourseError, match=cause):
        next_term.next_term(new, old)
    assert {path.name for path in new.glob("*")} <= {".gitignore"}


def test_nor_does_a_machine_that_points_at_last_term(old, new, tmp_path, monkeypatch):
    toy.write_master(old, "ps1", toy.master_cells())
    write_folder(tmp_path / "etc", {CONFIG_FILE: f"c.CourseDirectory.root={str(old)!r}".encode()})
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "etc"))
    before = state(old)
    for make in (lambda: next_term.next_term(new, old), lambda: create_course(new)):
        with pytest.raises(CourseError, match="c.CourseDirectory.root"):
            make()
    assert state(old) == before


def test_masters_in_a_folder_of_another_name(old, new, files_only):
    add_settings(old, 'c.CourseDirectory.source_directory = "masters"')
    write_folder(old, {"masters/mine/mine.ipynb": notebook("mine")})
    next_term.next_term(new, old)
    assert Course.open(new).assignments() == ["mine"]


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange there.")
def test_last_terms_work_in_the_exchange_is_not_this_terms(old, new, tmp_path, files_only):
    add_settings(old, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    for before, after, used, free in [
        (old, new, "svm", "svm-term2"),
        (new, tmp_path / "third", "svm-term2", "svm-term3"),
    ]:
        (tmp_path / "exchange" / used / "inbound").mkdir(parents=True)
        assert next_term.next_term(after, before).new_course_id == free
        assert Course.open(after).directory.course_id == free


@needs_links
def test_links_become_copies_unless_they_stray(old, new, tmp_path, files_only):
    write_folder(tmp_path, {"elsewhere/m.ipynb": notebook("mine"), "old/data/a.csv": b"1"})
    write_folder(old, {"submitted/ada/a.txt": b"", "source/own/m.ipynb": notebook("secret")})
    (old / "data/a.csv").chmod(0o444)
    followed = {"source/linked": tmp_path / "elsewhere", "source/own/data": "../../data"}
    strays = {
        "lectures/homework": "../source/own",
        "source/own/broken": "nowhere",
        "source/own/course": "../..",
        "source/own/ring": ".",
        "source/own/itself": "itself",
        "source/own/work": "../../submitted/ada",
    }
    for name, target in (followed | strays).items():
        (old / name).symlink_to(target)
    assert set(next_term.next_term(new, old).files_left) == {*strays, "data"}
    assert text_of(new / "source/linked/m.ipynb") == "mine"
    assert (new / "source/own/data/a.csv").stat().st_mode & 0o200
    assert not any(path.is_symlink() for path in new.rglob("*"))


@pytest.mark.parametrize(
    ("folder", "before", "cause"),
    [
        ("old", "old", "of its own"),
        ("old/spring", "old", "of its own"),
        (".", "old", "of its own"),
        ("new", "nowhere", "not a course"),
        ("new", "old/lectures", "not a course"),
        ("installed", "old", "already holds"),
    ],
)
def test_folders_that_will_not_do(old, tmp_path, folder, before, cause):
    everything = state(tmp_path)
    with pytest.raises(CourseError, match=cause):
        next_term.next_term(tmp_path / folder, tmp_path / before)
    assert state(tmp_path) == everything


def test_it_can_be_run_again_wherever_it_was_killed(old, new, tmp_path, monkeypatch, files_only):
    write_folder(old, {"lectures/1.ipynb": notebook("mine"), "source/a/a.ipynb": notebook("a")})
    killed = []

    def noting(step):
        def note_and_go_on(*arguments):
            killed.append(shutil.copytree(new, tmp_path / f"killed {len(killed)}"))
            return step(*arguments)

        return note_and_go_on

    with monkeypatch.context() as patched:
        patched.setattr(next_term, "_carry_files", noting(next_term._carry_files))
        patched.setattr(Path, "rename", noting(Path.rename))
        next_term.next_term(new, old)
    assert len(killed) == 8
    for one in killed:
        next_term.next_term(one, old)
        assert read_folder(one, []) == read_folder(new, [])
