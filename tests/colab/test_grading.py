"""Work that comes back from Colab or VS Code is graded as the ordinary notebook would be."""

import json
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_svm._errors import CourseError
from course_svm._files import folded
from course_svm.classroom._assignment.cells import parse_notebook, text
from course_svm.classroom._assignment.generate import note_release
from course_svm.classroom._course.files import write_whole, zipped
from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom._lms.release import release
from course_svm.classroom.grading._grade import grade
from course_svm.publishing.colab.write import write_colab
from course_svm.student.check_sheet import check_sheet
from course_svm.student.update import update
from tests.colab.editors import (
    filled,
    notebooks_in,
    printed,
    run_all,
    saved_by_colab,
    saved_by_vs_code,
    table_of,
    without_metadata,
)
from tests.grading import test_personal as personal
from tests.grading import toy

WORK = toy.RIGHT | {"square": toy.WRONG_SQUARE}
SET_UP = "course-svm-set-up"


def handed_out(course):
    note_release(course, "ps1")
    write_colab(course, course.root / "out.zip")
    return notebooks_in(course.root / "out.zip")["ps1"]


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "course/lectures"
    folder.mkdir(parents=True)
    nbformat.write(new_notebook(), folder / "start.ipynb")
    return toy.toy_course(folder.parent)


def edited(notebook, name, change):
    notebook = deepcopy(notebook)
    [cell] = [one for one in notebook.cells if one.id == name]
    cell.source = change(cell.source)
    return notebook


def sources(content):
    return [text(cell) for cell in parse_notebook("ps1.ipynb", content).cells]


def graded(course, work):
    for student, content in work.items():
        toy.submit(course, student, content)
    return {one.student: one for one in grade(course, "ps1")}


@pytest.mark.parametrize("save", [saved_by_colab, saved_by_vs_code, without_metadata])
def test_a_saved_notebook_reads_as_the_ordinary_one(course, save):
    ordinary = filled(toy.released(course), WORK)
    assert sources(save(filled(handed_out(course), WORK))) == list(map(text, ordinary.cells))


def test_a_reworded_cell_is_never_mistaken_for_a_students(tmp_path):
    spans = [f'<span data-in-colab="{words}">Press Validate.</span>' for words in ("", "Yes.")]
    course = toy.toy_course(tmp_path, cells=[*toy.master_cells(), *map(new_markdown_cell, spans)])
    nbformat.write(new_notebook(), write_whole(tmp_path / "lectures/start.ipynb", b""))
    work = {"square": "", "why": "Yes."}
    read = sources(saved_by_colab(filled(handed_out(course), work)))
    assert read == list(map(text, filled(toy.released(course), work).cells))


def test_what_a_student_typed_into_our_cells_is_kept(course):
    work = edited(handed_out(course), SET_UP, lambda source: f"import a\n{source}\nimport b")
    work = edited(work, "id-test_mean", lambda source: f"{source}\nc = 1".replace("run_", "show_"))
    work = edited(work, "course-svm-closing", lambda source: f"{source}\n\nMy proof.")
    work.cells.append(new_code_cell('show_folded("test_square")'))
    read = sources(saved_by_vs_code(work))
    assert read[1].split() == ["import", "a", "import", "b"]
    assert "assert abs(mean(DATA) - 3) < 1e-9\nc = 1" in read and read[-1].endswith("My proof.")


@pytest.mark.parametrize(
    "damage",
    [
        lambda source: source[:-5000],
        lambda source: source.replace("def _unpack_course", "def unpack"),
        lambda source: source.replace('\n_unpack_course("', '\nunpack(\n"'),
        lambda source: source.replace("zip-1:UEs", "zip-1:é"),
        lambda source: f"{source}\n{source}",
    ],
)
def test_no_damage_to_the_set_up_leaves_the_library_in(course, damage):
    read = sources(saved_by_colab(edited(handed_out(course), SET_UP, damage)))
    assert max(map(len, read)) < 1000


@pytest.mark.parametrize("contents", [[], {"code": 3, "prose": {}}, {"code": {"a": None}}])
def test_contents_of_another_shape_count_as_none(contents):
    set_up = folded.set_up(zipped({folded.CONTENTS: json.dumps(contents).encode()}))
    cells = [new_code_cell(one) for one in (set_up, folded.stand_in("a", "A"), "mine = 1")]
    assert sources(nbformat.writes(new_notebook(cells=cells)).encode()) == ["mine = 1"]


def test_a_notebook_that_unfolds_without_end_is_refused():
    contents = {"code": {"a": "x" * 1_000_000}, "prose": {}}
    set_up = folded.set_up(zipped({folded.CONTENTS: json.dumps(contents).encode()}))
    cells = [new_code_cell(one) for one in (set_up, 'run_folded("a")\n' * 10_000)]
    with pytest.raises(CourseError, match="unfolds to more than 20,000,000"):
        sources(nbformat.writes(new_notebook(cells=cells)).encode())


def test_the_score_is_the_same_and_nothing_is_called_damaged(course):
    work = filled(handed_out(course), WORK)
    # If this copy of the library ran, it would give the right answer.
    cheat = "import builtins; builtins.helped = lambda x: x * x"
    contents = json.dumps({"code": {"test_square": "pass"}, "prose": {}}).encode()
    forged = folded.set_up(
        zipped({"course_svm/__init__.py": cheat.encode(), folded.CONTENTS: contents})
    )
    forger = filled(work, {"square": "def square(x):\n    return helped(x)"})
    results = graded(
        course,
        {
            "ordinary": filled(toy.released(course), WORK),
            "colab": saved_by_colab(work),
            "vscode": saved_by_vs_code(work),
            "stripped": without_metadata(work),
            "tidy": saved_by_colab(edited(work, SET_UP, lambda _: "\n")),
            "forger": saved_by_colab(edited(forger, SET_UP, lambda _: forged)),
        },
    )
    scores = {student: one.score_so_far for student, one in results.items()}
    assert scores == dict.fromkeys(results, 4)
    assert results["colab"].notes == results["vscode"].notes == ()
    assert [note.kind for note in results["tidy"].notes] == [Kind.CELL_MISSING]


@pytest.mark.slow
def test_a_personal_problem_is_shown_checked_and_graded(tmp_path):
    course = toy.toy_course(tmp_path / "course", cells=personal.master())
    release(course, "ps1", personal=True)
    blank = handed_out(course)
    ran = run_all(blank, tmp_path / "blank")
    assert "Type your student id" in printed(toy.find(ran, "data"))
    assert table_of(ran)[0][0][1:] == ("unanswered", "0 / 4")

    answers = {"student_id": "student_id = 'ada'"}
    answers["roots"] = f"roots = {personal.roots_of(course, 'ada')}"
    ran = run_all(filled(blank, answers), tmp_path / "ada")
    assert "belongs to the id `ada`" in toy.find(ran, "data").outputs[0].data["text/markdown"]
    assert table_of(ran)[0][0][1:] == ("passed", "4 / 4")
    results = graded(course, {"ada": saved_by_colab(ran), "bob": saved_by_vs_code(ran)})
    assert (results["ada"].score_so_far, results["ada"].notes) == (4, ())
    assert results["bob"].hold.kind is Kind.CLASSMATES_ID


@pytest.mark.slow
def test_work_on_an_earlier_version_is_graded_checked_and_updated(course, tmp_path):
    work = saved_by_colab(filled(handed_out(course), WORK))
    cells = toy.master_cells()
    cells[8].source = cells[8].source.replace("1e-9", "1e-8")
    toy.write_master(course.root, "ps1", cells)
    release(course, "ps1")
    result = graded(course, {"ada": work})["ada"]
    assert (result.score_so_far, [one.kind for one in result.notes]) == (4, [Kind.EARLIER_VERSION])

    (mine := tmp_path / "ps1.ipynb").write_bytes(work)
    assert [row.points for row in check_sheet(mine).rows] == ["0 / 2", "1 / 1", "4 / 4", "- / 3"]
    nbformat.write(handed_out(course), tmp_path / "corrected.ipynb")
    with pytest.raises(CourseError, match="was made for Colab"):
        update(mine, tmp_path / "corrected.ipynb")
    done = update(mine, course.root / "upload/ps1.ipynb")
    assert [one.name for one in done.changed] == ["test_mean"] and not (done.new or done.set_aside)
    assert sources(mine.read_bytes()) == list(map(text, filled(toy.released(course), WORK).cells))
