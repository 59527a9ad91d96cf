"""What is in the zip, and what a notebook does when it runs alone."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from course_svm._errors import CourseError
from course_svm._files import folded
from course_svm.classroom._assignment.cells import grade_id, parse_notebook, text
from course_svm.classroom._assignment.generate import note_release
from course_svm.classroom._assignment.links import _LINK, _target
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import write_folder
from course_svm.publishing.colab import write
from course_svm.student.alone.packages import MissingPackages, require_packages
from tests.assignments.notebooks import ASSIGNMENTS, path_of
from tests.colab.editors import errors, filled, notebooks_in, outputs, printed, run_all, table_of
from tests.grading import toy
from tests.publishing.lecture import FOLDED, QUESTION, run, write_lectures


@pytest.fixture
def course(tmp_path):
    write_lectures(tmp_path / "course/lectures")
    return toy.toy_course(tmp_path / "course")


def handed_out(course):
    note_release(course, "ps1")
    write.write_colab(course, course.root / "out.zip")
    return notebooks_in(course.root / "out.zip")


def carried_by(notebook):
    [packed] = re.findall(r'zip-1:(.*)"', "\n".join(cell.source for cell in notebook.cells))
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(io.BytesIO(files.pop(folded.LIBRARY))) as library:
        return files | {name: library.read(name) for name in library.namelist()}


def lecture(course, *cells):
    nbformat.write(new_notebook(cells=list(cells)), course.root / "lectures/mine.ipynb")
    return handed_out(course)["mine"]


def test_a_learner_gets_every_notebook_and_each_is_small(learners_zip, ours):
    lectures = {path.stem for path in installed.lectures().glob("*.ipynb")}
    assert set(ours) == lectures | set(ASSIGNMENTS)
    with zipfile.ZipFile(learners_zip) as archive:
        assert max(one.file_size for one in archive.infolist()) < 500_000
    for notebook in ours.values():
        nbformat.validate(notebook)


def test_no_check_question_or_dead_link_is_in_view(ours):
    for name, notebook in ours.items():
        for cell in notebook.cells:
            where = name, cell.id
            if cell.cell_type == "markdown":
                assert not any(map(_target, _LINK.finditer(cell.source))), where
                assert not re.search("Validate|Run ▸|course-svm (check|update)", cell.source), where
            elif cell.metadata.get("jupyter") and cell.id != "course-svm-set-up":
                assert re.fullmatch(r"# @title .*\nrun_folded.*", cell.source), where
                assert cell.metadata.cellView == "form", where
            else:
                assert not re.search(r"Question\(|@checks", cell.source), where


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_an_assignment_reads_as_its_release_and_holds_no_more(ours, name):
    release = parse_notebook(name, path_of(name, "release").read_bytes())
    read = parse_notebook(name, nbformat.writes(ours[name]).encode())
    assert [(one.id, text(one)) for one in read.cells] == [(c.id, text(c)) for c in release.cells]
    files = carried_by(ours[name])
    code = json.loads(files.pop(folded.CONTENTS))["code"]
    assert set(code.values()) <= {cell.source for cell in release.cells}
    assert all(files[path] == (installed.notebooks() / path).read_bytes() for path in files)
    assert not any("classroom" in path or "_remote" in path for path in files)


def test_a_notebook_carries_only_the_parts_that_it_uses(ours):
    parts = ["widgets/", "checks/_run", "tables/", "splice.csv", "penguins.csv"]
    for name, wanted in {
        "01_margin_geometry": ["widgets/"],
        "your_own_data": ["tables/", "penguins.csv"],
        "ridge": ["checks/_run"],
        "splice_project": ["checks/_run", "splice.csv"],
    }.items():
        assert [one for one in parts if one in " ".join(carried_by(ours[name]))] == wanted


def test_the_command_hands_out_only_what_is_released(course):
    said = run(course.root, "handout", "--colab")
    assert "Left out until you `course-svm release` them: ps1." in said
    assert set(notebooks_in(course.root / "upload/svm-colab.zip")) == {"07_bowls", "start"}
    note_release(course, "ps1")
    assert "Assignments in it: ps1." in run(course.root, "handout", "--colab", "-o", "a/b.zip")
    assert "ps1" in notebooks_in(course.root / "a/b.zip")


def test_a_folder_inside_a_course_does_not_get_all_of_our_homework(course):
    with pytest.raises(CourseError, match="Change to your course's folder"):
        run(course.root / "lectures", "handout", "--colab")


def test_a_master_among_the_lectures_is_refused(course):
    (course.root / "lectures/old.ipynb").write_bytes(
        (course.source("ps1") / "ps1.ipynb").read_bytes()
    )
    with pytest.raises(CourseError, match="old.ipynb holds homework"):
        handed_out(course)


def test_large_files_are_named(course, monkeypatch):
    noise = Image.effect_noise((800, 800), 90).tobytes()
    write_folder(course.root / "lectures", {"noise.bin": noise})
    lecture(course, new_code_cell("open('noise.bin')"))
    assert re.search(r"lectures/mine.ipynb is \d+ KB", run(course.root, "handout", "--colab"))
    monkeypatch.setattr(write, "MOST_MB", 0.5)
    with pytest.raises(CourseError, match="largest is noise.bin"):
        handed_out(course)


def test_an_instructors_question_is_folded_and_pictures_go_into_the_text(course):
    Image.new("RGB", (2, 2)).save(course.root / "lectures/my plot.png")
    png = base64.b64encode((course.root / "lectures/my plot.png").read_bytes()).decode()
    pictures = '![a](my%20plot.png) <img src="my plot.png"> ![b](attachment:b.png) ![c](gone.png)'
    pictures += " ![d](<my plot.png>) <img src=my%20plot.png> ![e][it]\n\n[it]: my%20plot.png"
    prose = new_markdown_cell(pictures, attachments={"b.png": {"image/png": png}})
    mine = lecture(course, prose, new_code_cell(f"# It is yes.\n{QUESTION}"))
    assert mine.cells[0].source.count(f"data:image/png;base64,{png}") == 6
    assert mine.cells[-1].source.startswith("# @title Run this cell\n")


def test_a_lecture_runs_with_its_files_and_keeps_the_students(course, tmp_path):
    files = {"data/a.txt": b"ours", "b.txt": b"ours", "mine.py": b"x = 1", "syllabus.txt": b""}
    write_folder(course.root / "lectures", files)
    first = "%reset -f\nimport course_svm, mine\nopen('data/a.txt').read(), open('b.txt').read()"
    notebook = lecture(
        course,
        new_code_cell(first, metadata=FOLDED),
        new_code_cell("print('course-svm-' in course_svm.__file__, 'sys' in globals())"),
        new_code_cell("print(1 / 0)", metadata=FOLDED),
        new_code_cell("print('too far')"),
    )
    assert "no lecture carries them: syllabus.txt." in run(course.root, "handout", "--colab")
    notebook.cells.insert(4, new_code_cell('show_folded("cell-2")'))
    write_folder(tmp_path / "theirs", {"b.txt": b"theirs"})
    ran = run_all(notebook, tmp_path / "theirs")
    set_up, figure, library, shown, _, last = ran.cells[1:]
    assert "The file b.txt here is not the one" in printed(set_up)
    assert figure.outputs[0].data["text/plain"] == "('ours', 'theirs')"
    assert [printed(library), printed(shown)] == ["True False\n", "print(1 / 0)\n"]
    assert errors(ran) == ["ZeroDivisionError: division by zero"] and not last.outputs


def test_homework_runs_to_its_table_blank_and_again_with_answers(course, tmp_path):
    blank = handed_out(course)["ps1"]
    wrong = "def square(x):\n    return '<b>' + x"
    again = filled(blank, toy.RIGHT | {"square": wrong})
    again.cells.insert(-2, new_code_cell("print('oops'"))
    again.cells.insert(-2, new_code_cell("raise NotImplementedError()\nprint('below')"))
    for cell in again.cells:
        cell.id += "-again"
    ran = run_all(new_notebook(cells=blank.cells + again.cells), tmp_path / "empty")
    assert errors(ran) == [] and "below\n" not in [one.get("text") for one in outputs(ran)]

    first, second = (deepcopy(ran) for _ in range(2))
    del first.cells[len(blank.cells) :], second.cells[: len(blank.cells)]
    rows, below = table_of(first)
    assert [row[1] for row in rows] == ["unanswered", "passed", "unanswered", "marked by hand"]
    rows, below = table_of(second)
    assert [row[2] for row in rows] == ["0 / 2", "1 / 1", "4 / 4", "- / 3"]
    assert "Total: 5 / 10 points. Of the 10, 3 are given" in below
    assert below.count("There was an error") == 1 and "SyntaxError" in below
    assert "can only concatenate" in printed(toy.find(second, "test_square"))


def test_missing_and_old_packages_are_named_with_the_command(capsys):
    with pytest.raises(MissingPackages, match=r"%pip install not-here nor-this$"):
        require_packages({"numpy": "1.0", "not-here": "", "nor-this": "2"})
    require_packages({"numpy": "1.26", "scipy": "99.1", "pytest": ""})
    assert capsys.readouterr().out.endswith("%pip install --upgrade scipy\n")


@pytest.mark.parametrize("name", ["ridge", "one_class"])
def test_a_python_without_numpy_is_told_so_before_anything_imports_it(ours, name, tmp_path):
    [set_up] = [cell.source for cell in ours[name].cells if cell.id == "course-svm-set-up"]
    (tmp_path / "cell.py").write_text(set_up, encoding="utf-8")
    bare = [sys.executable, "-S", "-E", tmp_path / "cell.py"]  # which sees no installed package
    done = subprocess.run(
        bare, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    assert "%pip install numpy scipy sympy" in done.stderr
    assert ("anywidget" in done.stderr.splitlines()[-1]) == (name == "one_class")


def test_a_folded_cell_says_what_to_do_if_the_set_up_has_not_run(course, tmp_path):
    notebook = deepcopy(handed_out(course)["ps1"])
    notebook.cells = [cell for cell in notebook.cells if grade_id(cell) == "test_mean"]
    [error] = outputs(run_all(notebook, tmp_path / "empty"))
    assert "Needs the set-up cell at the top" in "".join(error.traceback)


def test_a_lecture_carries_the_files_that_fit_a_pattern(course):
    write_folder(course.root / "lectures", dict.fromkeys(["p1.csv", "p2.csv", "q.csv"], b""))
    notebook = lecture(course, new_code_cell('#@title Read\nopen(f"p{k}.csv")', metadata=FOLDED))
    assert [one for one in carried_by(notebook) if "csv" in one] == [
        "beside/p1.csv",
        "beside/p2.csv",
    ]
    assert notebook.cells[-1].source.startswith("# @title Read\n")


def test_the_table_is_not_misled_by_what_students_do(tmp_path):
    course = toy.toy_course(tmp_path / "course", "c.Execute.timeout = 1")
    write_lectures(course.root / "lectures")
    notebook = filled(handed_out(course)["ps1"], toy.RIGHT | {"mean": toy.WRONG_MEAN})
    timed = toy.find(notebook, "test_mean")
    timed.source = f"%%time\n{timed.source}"
    toy.find(notebook, "test_square").source += "  "
    [set_up] = [cell.source for cell in notebook.cells if cell.id == "course-svm-set-up"]
    own = [set_up, "raise NotImplementedError()", "typo", "import time; time.sleep(1.1)"]
    notebook.cells[-2:-2] = map(new_code_cell, [*own, "print(show_folded('Check'))"])
    ran = run_all(notebook, tmp_path / "empty")
    rows, below = table_of(ran)
    assert [row[1] for row in rows] == ["passed", "passed", "not run", "marked by hand"]
    assert "NameError: name 'typo' is not defined" in below
    assert re.search("'import time.* The grader stops a cell after 1 s", below)
    assert "test_square, test_square_hidden" in printed(ran.cells[-3])
