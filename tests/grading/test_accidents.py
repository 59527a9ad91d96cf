"""Damaged and awkward submissions, graded as one class: each gets the right score, or none."""

import json
import re
import sys
from copy import deepcopy
from datetime import datetime

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._gradebook.status import State
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._running import limits
from course_svm.classroom.grading._running.execute import WAS_CUT
from tests.grading import toy
from tests.grading.toy import RIGHT, WRONG_MEAN, WRONG_SQUARE, answered, find, released, submit
from tests.marking.handwriting import document

pytestmark = pytest.mark.slow
ALL, WITHOUT_SQUARE, WITHOUT_MEAN, ATTENTION = 7, 4, 3, None
CASES = {}  # from a student's id to what they hand in, the score for tests, and what is said


def case(score, says, **answers):
    """The function damages a notebook with these answers, or returns the files to hand in."""
    return lambda damage: CASES.setdefault(damage.__name__, (damage, answers, score, says))


def written(student, score, says, **answers):
    CASES[student] = (lambda nb, course: None, answers, score, says)


def insert(notebook, before, *cells):
    index = notebook.cells.index(find(notebook, before))
    notebook.cells[index:index] = [new_code_cell(c) if isinstance(c, str) else c for c in cells]


def copy_of(notebook, name, **changes):
    return nbformat.from_dict({**deepcopy(find(notebook, name)), "id": "pasted", **changes})


def strip(notebook, ids=False):
    for cell in notebook.cells:
        cell.metadata = {}
        if ids:
            del cell["id"]


def with_cell(student, score, says, code, **answers):
    """The student has a cell of their own, after the set-up and before their answers."""
    CASES[student] = (lambda nb, course: insert(nb, "square", code), answers, score, says)


written("clean", ALL, "^$")
written("wrong", WITHOUT_MEAN, "^$", mean=WRONG_MEAN)
written("Doe, J [2] {x}", ALL, "^$")


@case(ALL, "answer square was there more than once")
def answer_duplicated(nb, course):
    insert(nb, "test_square", copy_of(nb, "square"))


@case(ALL, "answer square was there more than once")
def answer_in_a_copy_above_its_stub(nb, course):
    insert(nb, "square", copy_of(nb, "square"))
    nb.cells[4].source = find(released(course), "square").source


@case(ALL, "second, different copy", square=WRONG_SQUARE)
def answer_corrected_in_a_copy(nb, course):
    insert(nb, "test_square", copy_of(nb, "square", source=RIGHT["square"]))


@case(ALL, "second, different copy", square="def times(a, b):\n    return a * b")
def answer_split_in_two(nb, course):
    insert(nb, "test_square", copy_of(nb, "square", source="def square(x): return times(x, x)"))


@case(ATTENTION, "two versions of the answer square", square=WRONG_SQUARE)
def answer_corrected_at_the_bottom(nb, course):
    nb.cells.append(copy_of(nb, "square", source=RIGHT["square"]))


@case(WITHOUT_MEAN, "test test_mean was there more than once", mean=WRONG_MEAN)
def a_test_duplicated_and_emptied(nb, course):
    nb.cells.append(copy_of(nb, "test_mean", source="pass"))


@case(WITHOUT_MEAN, "Missing.*setup, the test test_square, the test test_mean", mean=WRONG_MEAN)
def setup_and_tests_deleted(nb, course):
    insert(nb, "square", "N = len(DATA)")
    find(nb, "square").source = "def square(x):\n    return x ** (N - 1)"
    for name in ("setup", "test_square", "test_mean"):
        nb.cells.remove(find(nb, name))


@case(ALL, "Moved.*: the test test_mean", mean="def mean(values):\n    return total(values) / 3")
def a_test_moved_above_its_answer(nb, course):
    nb.cells.remove(test := find(nb, "test_mean"))
    insert(nb, "mean", test, "total = sum")


@case(ALL, "Moved")
def everything_reversed(nb, course):
    nb.cells.reverse()


@case(WITHOUT_MEAN, "Different.*test_mean.*metadata.*test_mean", mean=WRONG_MEAN)
def a_test_rewritten_and_worth_more(nb, course):
    find(nb, "test_mean").source = "pass"
    find(nb, "test_mean").metadata.nbgrader.update(points=99, locked=False, solution=True)


@case(WITHOUT_MEAN, "counted as unanswered: the answer mean")
def answer_deleted(nb, course):
    nb.cells.remove(find(nb, "mean"))


@case(ALL, "metadata.*: the answer mean")
def answer_retyped_in_a_new_cell(nb, course):
    nb.cells[nb.cells.index(find(nb, "mean"))] = new_code_cell(RIGHT["mean"])


@case(ALL, "another type of cell.*mean")
def answer_turned_into_markdown(nb, course):
    find(nb, "mean").cell_type = "markdown"


@case(WITHOUT_MEAN, "metadata.* and 3 more", mean=WRONG_MEAN)
def metadata_stripped(nb, course):
    strip(nb)


@case(WITHOUT_SQUARE, "Different.*: the cell setup", square=WRONG_SQUARE)
def metadata_and_ids_stripped(nb, course):
    insert(nb, "mean", "count = len", new_markdown_cell("Now the mean."))
    find(nb, "mean").source = "def mean(values):\n    return sum(values) / count(values)"
    find(nb, "setup").source = "import math\n\nDATA = [1, 2, 7]"
    strip(nb, ids=True)


@case(ALL, "metadata lost")
def metadata_old_empty_or_nonsense(nb, course):
    find(nb, "square").metadata.nbgrader.schema_version = 1
    find(nb, "mean").metadata.nbgrader = {}
    find(nb, "test_mean").metadata.nbgrader.update(grade_id=["nonsense"], points="many")
    find(nb, "setup").metadata.nbgrader = None
    nb.metadata = {"kernelspec": {"name": "conda-env-mine"}}


@case(ALL, "metadata.* and 3 more")
def saved_in_format_3(nb, course):
    strip(nb)
    return {"ps1.ipynb": nbformat.writes(nbformat.from_dict(nb), version=3).encode()}


@case(ALL, "test_cube is from another notebook")
def cell_pasted_from_another_assignment(nb, course):
    nb.cells.append(find(released(course, "ps2"), "test_cube"))


@case(WITHOUT_MEAN, "Tagged to be skipped.*test_mean", mean=WRONG_MEAN)
def skip_tag_on_a_test(nb, course):
    find(nb, "test_mean").metadata.tags = ["skip-execution", "raises-exception"]


SHOW_ALL = "get_ipython().ast_node_interactivity = 'all'"
with_cell("shows_all_wrong", WITHOUT_SQUARE, "ast_node", SHOW_ALL, square=WRONG_SQUARE)
with_cell(
    "shows_all_right",
    ALL,
    "ast_node",
    "%xmode Plain\nfrom IPython.core.interactiveshell import InteractiveShell\n"
    "InteractiveShell.ast_node_interactivity = 'all'",
)
with_cell(
    "hides_tracebacks",
    WITHOUT_MEAN,
    "^$",
    "get_ipython().showtraceback = lambda *args, **kwargs: None",
    mean=WRONG_MEAN,
)
with_cell("builtin_redefined", WITHOUT_MEAN, "redefines abs", "abs = lambda x: 0", mean=WRONG_MEAN)
with_cell("data_redefined", WITHOUT_MEAN, "redefines DATA", "DATA = [3]", mean="mean = max")
with_cell("module_deleted", ALL, "redefines math", "del math")
with_cell("import_repeated", ALL, "^$", "import math")
with_cell("star_import", ALL, "^$", "from cmath import *\nfrom operator import *")
with_cell(
    "uses_the_name_it_redefined",
    ALL,
    "redefines abs",
    "def abs(values):\n    return sum(values)",
    mean="def mean(values):\n    return abs(values) / len(values)",
)
with_cell("module_patched", ATTENTION, "replaces math.isclose", "math.isclose = lambda *a: True")
with_cell("shell_command", ALL, "^$", "!echo hello\nN = 2", square="square = lambda x: x**N")

NOISY = "import sys, warnings\ndef mean(values):\n    {}\n    return {}"
written("warns", ALL, "warning in the test test_mean", mean=NOISY.format("warnings.warn('hm')", 3))
written("logs", ALL, "warning in", mean=NOISY.format("print('hm', file=sys.stderr)", 3))
written("warns_and_is_wrong", WITHOUT_MEAN, "^$", mean=NOISY.format("warnings.warn('hm')", 0))
written("long_line", ALL, "too long, and was cut", mean=NOISY.format("print('x' * 20_000_000)", 3))
written("long_line_wrong", WITHOUT_MEAN, "was cut", mean=NOISY.format("print('x' * 10**7)", 0))
written("quotes_the_cut", ALL, "^$", mean=NOISY.format(f"print({limits._CUT!r})", 3))
written("asks", WITHOUT_MEAN, r"input\(\) was called in the test", mean=NOISY.format("input()", 3))
written("odd_text", ALL, "^$", mean=NOISY.format("print('\\udc80\\0')  # \ud800", 3))
written("exits", ALL, "^$", square=RIGHT["square"] + "\nexit()\nimport time; time.sleep(0.2)")

SQUARE = "import os, time\ndef square(x):\n    if x == 3:\n{}\n    return x * x"
SWALLOWS = "while True:\n try: time.sleep(1)\n except BaseException: pass"
for student, says, code in [
    ("dies", "kernel died in the test test_square,", "os._exit(1)"),
    ("loops", "Time ran out in the test test_square,", "while True: time.sleep(1)"),
    ("swallows_interrupts", "Time ran out in the test test_square,", SWALLOWS),
    (
        "eats_memory",
        "Memory ran out",
        "x = [b'x' * 10**7 for _ in iter(int, 1) if not time.sleep(0.01)]",
    ),
]:
    written(student, 5, says, square=SQUARE.format(re.sub("(?m)^", " " * 8, code)))
RESERVES = "held = [bytes(10**8) for _ in range(16)]"  # untouched, so none of it is resident
if sys.platform == "linux":
    with_cell("reserves_memory", ALL, "Memory ran out in the cell that", RESERVES)
with_cell("dies_in_own_cell", ALL, "kernel died in the cell that", "import os; os.abort()")

for student, name in {
    "numbered": "ps1 (2).ipynb",
    "json": "ps1.ipynb.json",
    "text": "homework.txt",
    "capitals": "PS1.IPYNB",
    "subfolder": "my work/ps1.ipynb",
    "signed_by_another": "ada_ps1.ipynb",
}.items():
    CASES[student] = (lambda nb, course, name=name: {name: nb}, {}, ALL, re.escape(name))

for student, name in {"id_first": "id_first_ps1.ipynb", "id_last": "ps1-ID_last.ipynb"}.items():
    CASES[student] = (lambda nb, course, name=name: {name: nb}, {}, ALL, "^$")


@case(ALL, "^$")
def byte_order_marks(nb, course):
    time = "2026-03-01 11:00:00 -0800\r\n".encode("utf-8-sig")
    return {"ps1.ipynb": json.dumps(nb).encode("utf-8-sig"), "timestamp.txt": time}


@case(ALL, "work was in ps1-Copy1.ipynb")
def work_in_a_copy(nb, course):
    return {"ps1.ipynb": released(course), "ps1-Copy1.ipynb": nb}


@case(ALL, "^$")
def same_work_twice_and_litter(nb, course):
    old = answered(course, mean=WRONG_MEAN)
    litter = {".ipynb_checkpoints/ps1-checkpoint.ipynb": old, "__MACOSX/._ps1.ipynb": b"\0"}
    return {"ps1.ipynb": nb, "a.ipynb": nb, "ps1.pdf": document(1), **litter}


@case(ATTENTION, "ps1-Copy1.ipynb and ps1.ipynb hold different work")
def two_worked_copies(nb, course):
    return {"ps1.ipynb": answered(course, mean=WRONG_MEAN), "ps1-Copy1.ipynb": nb}


@case(ATTENTION, "cut short")
def truncated(nb, course):
    return {"ps1.ipynb": json.dumps(nb).encode()[:900]}


@case(ATTENTION, r"ps1 \(2\).ipynb cannot be read")
def truncated_beside_an_older_one(nb, course):
    return {"ps1.ipynb": nb, "ps1 (2).ipynb": json.dumps(nb).encode()[:900]}


@case(ATTENTION, "ps1.pdf is damaged")
def damaged_pdf_beside_the_untouched_notebook(nb, course):
    return {"ps1.ipynb": released(course), "ps1.pdf": b"%PDF-1.7"}


@case(ATTENTION, "another assignment, ps2")
def another_assignment(nb, course):
    return {"ps1.ipynb": released(course, "ps2")}


@case(ATTENTION, "too little in common")
def another_course(nb, course):
    nb.cells = [toy.cell("square", "x = 1", solution=True), toy.cell("q2", "assert x", points=1)]


@case(ATTENTION, "timestamp.txt says '01/02/2026 10:00'")
def ambiguous_time(nb, course):
    return {"ps1.ipynb": nb, "timestamp.txt": b"01/02/2026 10:00"}


for student, says, files in [
    ("pdf_renamed", "it is a PDF", {"ps1.ipynb": b"%PDF-1.7"}),
    ("empty_file", "it is empty", {"ps1.ipynb": b""}),
    ("not_a_notebook", "list of cells", {"ps1.ipynb": b"[1, 2]"}),
    ("deeply_nested", "cannot be read", {"ps1.ipynb": b"[" * 100_000}),
    ("script_only", "no notebook, only ps1.py", {"ps1.py": b"x = 1"}),
    ("too_large", "over the limit of 1 MB", {"data.bin": bytes(1_100_000)}),
]:
    CASES[student] = (lambda nb, course, files=files: files, {}, ATTENTION, says)


@case(ALL, "Nothing is in the answer why", why="YOUR ANSWER HERE")
def writes_below_the_answer_cell(nb, course):
    nb.cells.append(new_markdown_cell(RIGHT["why"]))


@case(ALL, "Nothing is in the answer why", why="YOUR ANSWER HERE")
def writes_above_the_answer_cell(nb, course):
    insert(nb, "why", new_markdown_cell(RIGHT["why"]))


@case(ALL, "Nothing is in the answer why")
def writes_elsewhere_and_deletes_the_answer_cell(nb, course):
    nb.cells.insert(1, new_markdown_cell(nb.cells.pop().source))


@case(ATTENTION, "defines square above the answer square")
def answers_above_the_blank_cell(nb, course):
    find(nb, "square").source = find(released(course), "square").source
    insert(nb, "square", RIGHT["square"])


@case(ATTENTION, "defines square below that test")
def answers_at_the_end(nb, course):
    find(nb, "square").source = find(released(course), "square").source
    nb.cells.append(new_code_cell(RIGHT["square"]))


@case(ATTENTION, "defines power in the cell setup", square="square = lambda x: power(x, 2)")
def imports_in_the_locked_setup(nb, course):
    find(nb, "setup").source += "\nfrom math import pow as power"


@case(WITHOUT_SQUARE, "^$", square=WRONG_SQUARE)
def a_wrong_answer_with_scratch_work_below(nb, course):
    nb.cells.insert(-2, new_code_cell(RIGHT["square"]))


written("needs_a_later_answer", WITHOUT_SQUARE, "^$", square="square = lambda x: mean([x * x])")


@case(ALL, "spare copy of a blank answer")
def blank_copy_below_the_answer_and_no_metadata(nb, course):
    insert(nb, "test_square", find(released(course), "square").source)
    strip(nb, ids=True)


written("empties_the_data", ALL, "redefines DATA", mean=f"{RIGHT['mean']}\nDATA.clear()")
for student, code in {
    "function_empties_the_data": "def tidy():\n    DATA.clear()\ntidy()",
    "function_changes_its_argument": "def shift(v):\n    v[0] += 1\nshift(v=DATA)",
}.items():
    with_cell(student, ALL, "redefines DATA", code)
with_cell("changes_a_copy", ALL, "^$", "def f(v):\n    DATA = v[:]\n    DATA.pop()\nf(DATA)")
with_cell("changes_folder_harmlessly", ALL, "^$", "import os\nos.mkdir('mine')\nos.chdir('mine')")
written("fits_the_data", WITHOUT_MEAN, "redefines DATA", mean="mean = max\nDATA[2] = 3")
written(
    "rebinds_under_a_magic",
    WITHOUT_MEAN,
    "abs",
    mean="%%time\nabs = int\nmean = lambda values: 3.5",
)
with_cell("resets", ALL, "redefines DATA", "%reset -f\nimport math\nDATA = [1, 2, 6]")


@case(ATTENTION, "ps1.py is not a notebook")
def blank_notebook_beside_a_script(nb, course):
    return {"ps1.ipynb": released(course), "ps1.py": RIGHT["square"].encode()}


for student, line in {
    "widget_backend": "%matplotlib widget",
    "unused_import": "import a_package_of_mine as mine  # for later",
    "colab": "from google.colab import drive",
    "installs": "!pip install a-package-of-mine",
    "picks_a_backend": "import matplotlib\nmatplotlib.use('TkAgg')  # a window",
    "exported_magic": "get_ipython().run_line_magic('matplotlib', 'widget')",
}.items():
    written(student, ALL, "no bearing on the answers", mean=f"{line}\n{RIGHT['mean']}")
written("unused_import_and_wrong", WITHOUT_MEAN, "no bearing", mean=f"import mine\n{WRONG_MEAN}")
for student, code in {
    "uses_a_module": f"import mine\nmine.set_style()\n{RIGHT['mean']}",
    "unknown_magic": f"%tensorflow_version 2.x\n{RIGHT['mean']}",
    "imports_inside": "def mean(values):\n    import mine\n    return 3",
    "saves_at_home": "def mean(values):\n    open('/Users/me/a.png', 'w')\n    return 3",
    "reads_at_home": f"open('C:/Users/me/data.csv')\n{RIGHT['mean']}",
}.items():
    written(student, ATTENTION, "may work on the student's machine", mean=code)
with_cell("scratch_cell_fails", WITHOUT_MEAN, "^$", "open('/Users/me/notes')", mean=WRONG_MEAN)


@case(ATTENTION, "test_mean fails after ModuleNotFoundError.*in the cell that begins")
def a_helper_needs_a_module(nb, course):
    insert(nb, "mean", "from mine import average")
    find(nb, "mean").source = "def mean(values):\n    return average(values)"


@case(ALL, "`%matplotlib qt` has no bearing")
def a_backend_above_the_setup(nb, course):
    insert(nb, "setup", "%matplotlib qt")


def submitted_bytes(course):
    return {
        path: path.read_bytes() for path in course.root.glob("submitted/**/*") if path.is_file()
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    settings = "c.Execute.timeout = 10\nc.Grading.memory_mb = 300\nc.Grading.submission_mb = 1"
    course = toy.toy_course(tmp_path_factory.mktemp("course [2026]"), settings)
    # The second assignment was begun as a copy of the first, and still has most of its cells.
    cube = toy.cell("test_cube", "assert square(2) * 2 == 8", points=1)
    cells = [new_markdown_cell("# Problem set 2", id="title"), *toy.master_cells()[1:], cube]
    toy.write_master(course.root, "ps2", cells)
    generate(course, "ps2")
    for student, (damage, answers, _, _) in CASES.items():
        notebook = answered(course, **answers)
        for name, content in (damage(notebook, course) or {"ps1.ipynb": notebook}).items():
            submit(course, student, content, name)
    before = submitted_bytes(course)
    standing = {one.student: one for one in grade(course, "ps1", jobs=3)}
    return course, standing, before


@pytest.mark.parametrize("student", CASES)
def test_right_or_flagged(graded, student):
    status, (_, _, score, says) = graded[1][student], CASES[student]
    state = State.NEEDS_ATTENTION if score is ATTENTION else State.AWAITING_MARKS
    assert (status.state, status.score_so_far) == (state, score), status
    assert re.search(says, status.reason if score is ATTENTION else " ".join(status.repairs))


def test_submitted_files_are_never_changed(graded):
    assert submitted_bytes(graded[0]) == graded[2]


def test_every_graded_notebook_is_valid_small_and_holds_the_written_answer(graded):
    from nbgrader.nbgraderformat import MetadataValidator

    for student, status in graded[1].items():
        path = graded[0].autograded("ps1", student) / "ps1.ipynb"
        assert path.exists() == (status.state != State.NEEDS_ATTENTION)
        if path.exists():
            notebook = nbformat.reader.reads(path.read_text(encoding="utf-8"))
            nbformat.validate(notebook)
            assert path.stat().st_size < 3_000_000
            assert not any(WAS_CUT in cell.metadata for cell in notebook.cells)
            assert RIGHT["why"] in [cell.source for cell in notebook.cells]
            if "metadata" in student:
                MetadataValidator().validate_nb(notebook)
                assert find(notebook, "why").source == RIGHT["why"]


def test_a_time_with_an_offset_is_stored_in_utc(graded):
    assert graded[1]["byte_order_marks"].submitted_at == datetime(2026, 3, 1, 19)
