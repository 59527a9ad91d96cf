"""Write stored/ with the second release. Run it with the Python of a checkout of commit 8572e87.

The students and markers are simulated. The only edit is to take this machine's paths out of
tracebacks.
"""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "first_release"))

import make as first
import nbformat
import numpy as np
from course_svm.publishing.workspace import fill
from PIL import Image
from pydantic import TypeAdapter

from course_svm import SVC, SVR, OneClassSVM, kernels
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.markbook import Change, ItemChange, Mark
from course_svm.classroom._pages.marking.desk import Batch, Desk

first.STORED = STORED = Path(__file__).resolve().parent / "stored"
command = first.course_svm_command

SETTINGS = """
c.Lateness.percent_per_day = 10
c.Lateness.extensions = {"ps1": {"gus": 2}}
"""
PROBLEM = """\
import numpy as np
from course_svm import checks

### BEGIN HIDDEN TESTS
def instances():
    for low in range(1, 21):
        for high in range(21, 41):
            yield {"total": low + high, "product": low * high}
### END HIDDEN TESTS

@checks.problem(total=5, product=6)
def statement(total, product):
    return f"Find the two roots of $x^2 - {total} x + {product}$."

total, product = checks.given("total", "product")"""
TEST_ROOTS = """\
from course_svm import checks

@checks.run
def check_roots(roots):
    total, product = checks.given("total", "product")
    roots = checks.array(roots, "`roots`", 2)
    checks.require(checks.close(roots.sum(), total), "Your roots have the wrong sum.")
    checks.require(checks.close(roots.prod(), product), "Your roots have the wrong product.")"""
SECTIONS = {
    **dict.fromkeys(["ada", "bo", "cy", "dee"], "Monday"),
    **dict.fromkeys(["eve", "fay", "gus", "hal"], "Friday"),
}
TIMES = {  # the class is due on the 8th at 09:00 UTC, and Friday's section on the 10th
    "ada": "2026-03-08 08:30:00",
    "dee": "2026-03-08 16:30:00",
    "eve": "2026-03-10 16:00:00 +0800",
    "fay": "2026-03-11 16:00:00 +0800",
    "gus": "2026-03-12 08:00:00 UTC",
}


def write_masters():
    Path("source/ps1").mkdir(parents=True)
    Path("source/ps1/data.txt").write_text("1\n2\n6\n", "utf-8")
    ps1 = first.master()
    nbformat.write(ps1, "source/ps1/ps1.ipynb")
    answer = "### BEGIN SOLUTION\nroots = np.roots([1, -total, product])\n### END SOLUTION"
    ps1.cells = [
        nbformat.v4.new_markdown_cell("# Roots", id="title"),
        first.cell("problem", PROBLEM, points=0),
        first.cell("roots", answer, solution=True),
        first.cell("test_roots", TEST_ROOTS, points=5),
    ]
    Path("source/roots").mkdir()
    nbformat.write(ps1, "source/roots/roots.ipynb")


def hand_in(assignment, work):
    shutil.rmtree("../download", ignore_errors=True)
    for student, notebook in work.items():
        folder = Path("../download", student)
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{assignment}.ipynb")
        if assignment == "ps1" and student in TIMES:
            (folder / "timestamp.txt").write_text(TIMES[student], "utf-8")
    command("collect", assignment, "../download")
    command("grade", assignment)


def personal_work(typed, solved_for):
    """With the numbers typed in, so that another problem would make them wrong."""
    notebook = nbformat.read("release/roots/roots.ipynb", 4)
    variables = {"student_id": solved_for}
    exec(next(one.source for one in notebook.cells if one.id == "problem"), variables)
    roots = np.roots([1, -variables["total"], variables["product"]]).round().tolist()
    answers = {"student_id": f"student_id = {typed!r}", "roots": f"roots = {roots}"}
    return first.answered("release/roots/roots.ipynb", answers)


def change(who, student, question="why", ticked="", adjustment=0.0, **words):
    sheet = Desk(Course.open(), "ps1").sheet(f"ps1/{question}", who)
    seen = next(one for one in sheet["answers"] if one["student"] == student)
    about = (f"ps1/{question}", student, seen["work"], seen["revision"])
    mark = Mark(tuple(ticked), adjustment, **words)
    return Change(os.urandom(16).hex(), who, datetime.now(UTC), mark, *about)


def marks_file(path, *marks, items=()):
    Path(path).write_bytes(TypeAdapter(Batch).dump_json(Batch("ps1", list(items), list(marks))))
    return path


def merge(*marks, items=()):
    command("mark", "ps1", "--merge", marks_file("../marks.json", *marks, items=items))


def mark_everyone():
    circular = ("edit", "ann", datetime.now(UTC), "ps1/why", "x", -1 / 3, "It is circular.")
    merge(
        *(change("ann", one, "style", adjustment=1.0) for one in SECTIONS),
        change("ann", "ada", ticked="12", comment="Clear and complete. 很好"),
        change("ann", "bo", ticked="12"),
        change("max", "bo", ticked="2"),
        change("ann", "cy", ticked="1", flag="Is this their own?"),
        change("ann", "dee", ticked="2"),
        change("ann", "eve", ticked="12x"),
        change("ann", "fay", ticked="1", adjustment=1 / 6),
        change("ann", "fay", "test_mean", adjustment=1 / 3, comment="The idea is right."),
        change("ann", "gus", ticked="12", comment="For the first attempt."),
        items=[ItemChange(*circular)],
    )
    merge(change("max", "dee", ticked="1", comment="On a second reading."))


def make_course():
    config = (first.CHECKOUT / "assignments/nbgrader_config.py").read_text("utf-8")
    Path("nbgrader_config.py").write_text(config + SETTINGS, "utf-8")
    write_masters()
    rows = [f"{id},Simulated {id.title()},{section}" for id, section in SECTIONS.items()]
    Path("class.csv").write_text("\n".join(["id,name,section", *rows, ""]), "utf-8")
    command("roster", "class.csv")
    command("release", "ps1", "--due", "2026-03-08 17:00")
    command("release", "ps1", "--due", "2026-03-10 17:00", "--section", "Friday")
    command("release", "roots", "--personal")

    work = {student: first.work() for student in SECTIONS}
    work["bo"] = first.work(square=first.DOUBLES)
    work["fay"] = first.work(mean="def mean(values):\n    return 3")
    hand_in("ps1", work)
    mark_everyone()
    hand_in("ps1", {"gus": first.work(why="On second thoughts, it can be.")})
    command("mark", "ps1", "--packets", "max")
    marks_file("marking/ps1_marks_max.json", change("max", "hal", ticked="1"))
    ids = {"ada": ("ada", "ada"), "bo": ("bo1", "bo1"), "cy": ("cy", "ada"), "dee": ("eve", "eve")}
    hand_in("roots", {student: personal_work(*pair) for student, pair in ids.items()})

    command("export", "-o", "../plain.csv")
    desk = Desk(Course.open(), "ps1")
    expected = {
        "status": json.loads(command("status", "--json")),
        "marks": first.readings.marks(Path()),
        "export": Path("../plain.csv").read_text("utf-8-sig").splitlines(),
        "rubric": desk.sheet("ps1/why", "")["rubric"],
        "answers": desk.sheet("ps1/why", "")["answers"],
    }
    files = [path for path in sorted(Path().rglob("*")) if path.is_file()]
    files = [path for path in files if path.suffix != ".html"]  # a packet is large, and only output
    first.save_zip("course.zip", {path.as_posix(): first.without_paths(path) for path in files})
    first.save_json("course.json", expected)


def make_scans():
    """Photographs and a PDF, of which that release made no pages."""
    config = (first.CHECKOUT / "assignments/nbgrader_config.py").read_text("utf-8")
    Path("nbgrader_config.py").write_text(config, "utf-8")
    write_masters()
    shutil.rmtree("source/roots")
    command("release", "ps1")
    answers = {name: first.RIGHT[name] for name in first.RIGHT if name != "mean"}
    without_mean = first.answered("release/ps1/ps1.ipynb", answers)
    work = {"ada": without_mean, "bo": without_mean, "cy": None, "dee": first.work()}
    for student, notebook in work.items():
        (folder := Path("submitted", student, "ps1")).mkdir(parents=True)
        Image.new("L", (30, 40), 200).save(folder / ("mean.jpg" if notebook else "ps1.pdf"))
        if notebook:
            nbformat.write(notebook, folder / "ps1.ipynb")
    command("grade", "ps1")
    merge(
        *(change("ann", one, "style", adjustment=1.0) for one in work if work[one]),
        *(change("ann", one, ticked="12", comment="Good.") for one in work if work[one]),
        change("ann", "bo", "test_mean", adjustment=2 / 3, comment="It is in the photograph."),
    )
    files = {
        path.as_posix(): first.without_paths(path)
        for path in sorted(Path().rglob("*"))
        if path.is_file()
    }
    first.save_zip("scans.zip", files | {"status.json": command("status", "--json")})


def make_workspace():
    """Every assignment with its model answers, and of the lectures only the start page."""
    fill(Path())
    markers = r"(?i)(?s:[^\n]*mark scheme.*?END SOLUTION).*\n?|.*(BEGIN|END) SOLUTION.*\n?"
    names = [".course-svm-given.json", "lectures/start.ipynb"]
    files = {name: Path(name).read_bytes() for name in names}
    for path in sorted(Path().glob("assignments/*/*.ipynb")):
        master = nbformat.read(first.CHECKOUT / "assignments/source" / path.stem / path.name, 4)
        answers = {
            one.metadata.nbgrader.grade_id: re.sub(markers, "", one.source)
            for one in master.cells
            if one.metadata.get("nbgrader", {}).get("solution")
        }
        files[path.as_posix()] = nbformat.writes(first.answered(path, answers))
    first.save_zip("workspace.zip", files)


def make_models():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(30, 2)), rng.normal(size=(6, 2)).round(2)
    three, height = np.digitize(X[:, 0], [-0.5, 0.5]), np.sin(X[:, 0]) + X[:, 1]
    models = {
        "linear": SVC(kernel="linear").fit(X, three == 0),
        "three_probabilities": SVC(probability=True).fit(X, three),
        "own_kernel": SVC(kernel=kernels.RBF(0.5) * kernels.Polynomial(2)).fit(X, three),
        "regression": SVR(C=3).fit(X, height),
        "linear_regression": SVR(kernel="linear").fit(X, height),
        "one_class": OneClassSVM(nu=0.3).fit(X),
    }
    files = {"solution.pickle": pickle.dumps(models["linear"].solution_)}
    for name, model in models.items():
        methods = ("predict", "decision_function", "predict_proba")
        said = {one: getattr(model, one)(new).tolist() for one in methods if hasattr(model, one)}
        files[f"{name}.pickle"] = pickle.dumps(model)
        files[f"{name}.json"] = json.dumps({"X": new.tolist(), "said": said})
    first.save_zip("models.zip", files)


if __name__ == "__main__":
    git = ["git", "-C", first.CHECKOUT, "rev-parse", "HEAD"]
    if not subprocess.check_output(git, text=True).startswith("8572e87"):
        sys.exit("Only the second release, commit 8572e87, may write these files.")
    os.environ["TZ"] = "Asia/Shanghai"  # for the commands
    STORED.mkdir(exist_ok=True)
    make_models()
    for make in (make_workspace, make_course, make_scans):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "folder").mkdir()
            os.chdir(Path(scratch, "folder"))
            make()
