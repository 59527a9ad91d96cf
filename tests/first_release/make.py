"""Have the first release write stored/. This is a record of how; do not run it with a later one.

In a checkout of commit 070a0e1, installed with its constraints.txt:

    .venv/bin/python PATH/TO/tests/first_release/make.py

The students are simulated, and their answers are model-written. Files are zipped so that Git
changes no line ending. The only edit is to take this machine's paths out of tracebacks.
"""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import readings
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from scipy.sparse import csr_matrix

import course_svm
from course_svm import SVC, kernels

STORED = Path(__file__).resolve().parent / "stored"
CHECKOUT = Path(course_svm.__file__).parents[1]

SETTINGS = """
c.Execute.timeout = 12
c.Grading.memory_mb = 1500
c.Lateness.grace_minutes = 15
c.Lateness.percent_per_day = 10
c.Lateness.extensions = {"ps1": {"ivy": 2}}
"""
TEST_SQUARE = '''\
from course_svm import checks

@checks.run
def check_square(square):
    """The squares are right."""
    doubled = checks.Mistake("Doubled it", "A square is a product, not a sum.", 6)
    checks.equal(square(3), 9, "`square(3)`", mistakes=[doubled])
    ### BEGIN HIDDEN TESTS
    checks.equal(square(-7), 49, "The square of a negative number")
    ### END HIDDEN TESTS'''
TEST_PRIME = """\
from course_svm import checks

@checks.run
def check_prime(prime):
    ### BEGIN HIDDEN TESTS (SEALED)
    checks.choice(prime, right="B", wrong={"A": "Try dividing by 7."})
    ### END HIDDEN TESTS"""
TEST_MEAN = """\
assert math.isclose(mean(DATA), 3)
### BEGIN HIDDEN TESTS
assert mean([31337, 31339]) == 31338
### END HIDDEN TESTS"""
WHY = """\
=== BEGIN SOLUTION ===
Both factors have the same sign.

**Mark scheme**
- 2 points: treats negative numbers.
- 1 point: treats zero.
=== END SOLUTION ==="""
RIGHT = {
    "square": "def square(x):\n    return x * x",
    "prime": 'prime = "B"',
    "mean": "def mean(values):\n    return sum(values) / len(values)",
    "why": "A product of two negative numbers is positive, and $0^2 = 0$.",
}
DOUBLES = "def square(x):\n    return x + x"
STUDENTS = ["ada", "bo", "cy", "dee", "eve", "fay", "gus", "hal", "ivy", "jo", "kim", "lee", "mo"]


def cell(name, source, new=new_code_cell, solution=False, points=None, task=False):
    grading = {"grade_id": name, "grade": points is not None and not task, "solution": solution}
    grading |= {"locked": not solution, "task": task, "schema_version": 3}
    grading |= {} if points is None else {"points": points}
    return new(source, id=name, metadata={"nbgrader": grading})


def function_cell(name):
    signature, body = RIGHT[name].split("\n")
    source = f"{signature}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return cell(name, source, solution=True)


def master():
    setup = 'import math\n\nwith open("data.txt") as file:\n    DATA = [int(x) for x in file]'
    scheme = "=== BEGIN MARK SCHEME ===\nOne point for good names.\n=== END MARK SCHEME ==="
    cells = [
        new_markdown_cell("# Problem set 1", id="title"),
        cell("setup", setup),
        new_markdown_cell("## 1. Squares\nWrite `square(x)`.", id="ask-square"),
        function_cell("square"),
        cell("test_square", TEST_SQUARE, points=2),
        new_markdown_cell("## 2. Primes\nWhich is prime? A: 91. B: 97.", id="ask-prime"),
        cell("prime", f"### BEGIN SOLUTION\n{RIGHT['prime']}\n### END SOLUTION", solution=True),
        cell("test_prime", TEST_PRIME, points=1),
        new_markdown_cell("## 3. Means\nWrite `mean(values)`.", id="ask-mean"),
        function_cell("mean"),
        cell("test_mean", TEST_MEAN, points=3),
        new_markdown_cell("## 4. Signs\nWhy is a square never negative?", id="ask-why"),
        cell("why", WHY, new_markdown_cell, solution=True, points=3),
        cell("style", f"Write clearly.\n\n{scheme}", new_markdown_cell, points=1, task=True),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def run(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def course_svm_command(*arguments):
    return run("course_svm", *arguments)


def answered(release, answers):
    notebook = nbformat.read(release, 4)
    for one in notebook.cells:
        one.source = answers.get(one.metadata.get("nbgrader", {}).get("grade_id"), one.source)
    return notebook


def work(**answers):
    return answered("release/ps1/ps1.ipynb", RIGHT | answers)


def damaged_work():
    """A test deleted, another edited, a builtin redefined, and the labels gone."""
    notebook = work()
    notebook.cells = [one for one in notebook.cells if one.id != "test_square"]
    next(one for one in notebook.cells if one.id == "test_mean").source = "pass"
    notebook.cells.insert(2, new_code_cell("DATA = [0]", id="own"))
    for one in notebook.cells:
        one.metadata = {}
    return notebook


def collect(files):
    with zipfile.ZipFile("../download.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    course_svm_command("collect", "ps1", "../download.zip")


def from_canvas(student, name="ps1.ipynb", late=False, serial=7000):
    number = STUDENTS.index(student)
    return f"simulated{student}_{'LATE_' * late}{100 + number}_{serial + number}_{name}"


def mark(student, name, score, comment=None, extra_credit=None):
    """What Formgrader stores."""
    with Gradebook("sqlite:///gradebook.db", "svm") as gradebook:
        grade = gradebook.find_grade(name, "ps1", "ps1", student)
        grade.manual_score, grade.extra_credit = score, extra_credit
        grade.needs_manual_grade = False
        if comment:
            gradebook.find_comment(name, "ps1", "ps1", student).manual_comment = comment
        gradebook.db.commit()


def make_course():
    Path("source/ps1").mkdir(parents=True)
    config = (CHECKOUT / "assignments/nbgrader_config.py").read_text("utf-8")
    Path("nbgrader_config.py").write_text(config + SETTINGS, "utf-8")
    Path("source/ps1/data.txt").write_text("1\n2\n6\n", "utf-8")
    nbformat.write(master(), "source/ps1/ps1.ipynb")
    run("course_svm.checks", "source/ps1/ps1.ipynb")
    rows = ["Student,ID,SIS User ID,SIS Login ID,Section,ps1 (77)", "    Points Possible,,,,,20.00"]
    rows += [f'"Simulated, {s.title()}",{100 + n},{n:05},{s},A,' for n, s in enumerate(STUDENTS)]
    Path("canvas.csv").write_text("\n".join(rows) + "\n", "utf-8")
    course_svm_command("roster", "canvas.csv")
    course_svm_command("release", "ps1", "--due", "2026-03-08 17:00 UTC")

    dies = "import os\n\ndef mean(values):\n    os._exit(1)"
    hangs = "import time\n\ndef mean(values):\n    time.sleep(3600)"
    collect(
        {
            from_canvas("ada"): work(),
            from_canvas("bo"): work(square=DOUBLES, mean="def mean(values):\n    return 3"),
            from_canvas("cy"): work(square=DOUBLES, prime='prime = "A"'),
            from_canvas("dee", "my answers.ipynb"): damaged_work(),
            from_canvas("eve"): work(mean=dies),
            from_canvas("fay"): work(mean=hangs),
            from_canvas("hal", late=True): work(),
            from_canvas("jo"): work(),
            from_canvas("lee"): answered("release/ps1/ps1.ipynb", {}),
            from_canvas("mo"): work(),
        }
    )
    late = {"ps1.ipynb": work(), "timestamp.txt": "2026-03-10 09:30:00 UTC"}
    collect({f"{who}/{name}": late[name] for who in ("gus", "ivy") for name in late})
    course_svm_command("grade", "ps1", "--jobs", 2)

    for student in sorted(set(STUDENTS) - {"cy", "kim", "lee"}):
        mark(student, "why", 3)
        mark(student, "style", 1)
    mark("ada", "why", 3, "Clear and complete. 很好", extra_credit=0.5)
    mark("bo", "why", 1.5, "Say more about $x < 0$ next time.")
    mark("bo", "test_mean", 1)
    mark("jo", "why", 2, "Zero deserves a sentence of its own.")
    mark("lee", "style", 0)
    collect(
        {
            from_canvas("jo", serial=8000): json.dumps(work())[:500],
            from_canvas("mo", serial=8000): work(why="On second thoughts, it can be."),
        }
    )
    course_svm_command("grade", "ps1", "--jobs", 2)

    course_svm_command("feedback", "ps1")
    course_svm_command("report", "ps1")
    course_svm_command("export", "-o", "../plain.csv")
    course_svm_command("export", "ps1", "--into", "canvas.csv", "-o", "../canvas.csv")
    with zipfile.ZipFile("upload/ps1_feedback_canvas.zip") as archive:
        returned = sorted(archive.namelist())
    expected = {
        "status": json.loads(course_svm_command("status", "--json")),
        "marks": readings.marks(Path()),
        "export": Path("../plain.csv").read_text("utf-8-sig").splitlines(),
        "export_into": Path("../canvas.csv").read_text("utf-8-sig").splitlines(),
        "returned_to_canvas": returned,
    }
    files = [path for path in sorted(Path().rglob("*")) if path.is_file()]
    save_zip("course.zip", {path.as_posix(): without_paths(path) for path in files})
    save_json("course.json", expected)


def without_paths(path):
    content = path.read_bytes()
    if path.parts[0] == "autograded":
        for folder in (CHECKOUT, sys.base_prefix + "/lib", tempfile.gettempdir()):
            content = content.replace(f"{folder}/".encode(), b".../")
    return content


def make_notebooks():
    """Each release with the master's answers, and one with a named mistake."""
    markers = r"(?i)(?s:[^\n]*mark scheme.*?END SOLUTION).*\n?|.*(BEGIN|END) SOLUTION.*\n?"
    files = {}
    for release in sorted(CHECKOUT.glob("assignments/release/*/*.ipynb")):
        source = nbformat.read(CHECKOUT / "assignments/source" / release.stem / release.name, 4)
        answers = {
            one.metadata.nbgrader.grade_id: re.sub(markers, "", one.source)
            for one in source.cells
            if one.metadata.get("nbgrader", {}).get("solution")
        }
        files[f"{release.stem}/{release.name}"] = nbformat.writes(answered(release, answers))
        if release.stem == "ridge":
            attempts = (CHECKOUT / "assignments/attempts/ridge.toml").read_text("utf-8")
            slip = tomllib.loads(attempts)["attempt"][0]["cells"]
            files["mistaken/ridge.ipynb"] = nbformat.writes(answered(release, answers | slip))
    save_zip("notebooks.zip", files)


def make_models():
    rng = np.random.default_rng(0)
    three = np.arange(30) % 3
    X = rng.normal(size=(30, 2)) + 1.5 * np.eye(3, 2)[three]
    two, new = np.where(three == 0, "yes", "no"), rng.normal(size=(6, 2)).round(2)
    cases = {
        "linear": (SVC(kernel="linear"), X, two, new),
        "rbf": (SVC(C=10, class_weight="balanced"), X, two, new),
        "hard_margin": (SVC(kernel="linear", C=np.inf), X, X[:, 0] > 0.5, new),
        "three_classes_linear": (
            SVC(kernel="linear", decision_function_shape="ovo"),
            X,
            three,
            new,
        ),
        "three_classes_rbf": (SVC(gamma=0.5), X, three, new),
        "probabilities": (SVC(probability=True), X, two, new),
        "three_probabilities": (SVC(kernel="linear", probability=True), X, three, new),
        "sparse_polynomial": (SVC(kernel="poly", degree=2, coef0=1), csr_matrix(X), two, new),
        "own_kernel": (SVC(kernel=kernels.RBF(0.5) + 2 * kernels.Linear()), X, two, new),
        "precomputed": (SVC(kernel="precomputed"), X @ X.T, two, new @ X.T),
    }
    files = {}
    for name, (model, data, y, rows) in cases.items():
        files[f"{name}.pickle"] = pickle.dumps(model.fit(data, y))
        expected = {"X": rows.tolist(), "readings": readings.of_model(model, rows)}
        files[f"{name}.json"] = json.dumps(expected)
    files["solution.pickle"] = pickle.dumps(cases["linear"][0].solution_)
    save_zip("models.zip", files)


def save_zip(name, files):
    with zipfile.ZipFile(STORED / name, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, 9)


def save_json(name, sections):
    """One entry to a line, so that the file can be read."""

    def lines(section):
        if isinstance(section, list):
            return "[\n  " + ",\n  ".join(map(json.dumps, section)) + "\n ]"
        entries = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in section.items()]
        return "{\n  " + ",\n  ".join(entries) + "\n }"

    body = ",\n".join(f' "{title}": {lines(section)}' for title, section in sections.items())
    (STORED / name).write_text(f"{{\n{body}\n}}\n", "utf-8")


if __name__ == "__main__":
    git = ["git", "-C", CHECKOUT, "rev-parse", "HEAD"]
    if not subprocess.check_output(git, text=True).startswith("070a0e1"):
        sys.exit("Only the first release, commit 070a0e1, may write these files.")
    shutil.rmtree(STORED)
    STORED.mkdir()
    make_models()
    make_notebooks()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "course").mkdir()
        os.chdir(Path(scratch, "course"))
        make_course()
