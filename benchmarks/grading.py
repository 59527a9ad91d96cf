"""Time `course-svm grade` and `check` against `nbgrader autograde` and `validate`.

    python benchmarks/grading.py                   # five_point_svm, on 30 different submissions
    python benchmarks/grading.py --assignment ridge kernel_svm --students 20
    python benchmarks/grading.py --check           # a blank notebook, as a student waits for it
    python benchmarks/grading.py --scale 300       # also a class of 300: its time and memory
    python benchmarks/grading.py --seed 1          # other submissions

Both are started as a user starts them and timed from start to exit. nbgrader has its default
settings. Ours has those that `init` writes, the judge and confinement among them. The run fails
unless every test has the same score and the same message.
"""

import argparse
import compileall
import json
import random
import re
import shutil
import sqlite3
import sys
import tempfile
import time
import tomllib
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

import course_svm
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._course import installed

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]*")  # of an object, which differs from run to run
SCORES = """
    SELECT submitted_assignment.student_id, base_cell.name, grade.auto_score
    FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    ORDER BY 1, 2
"""


class Timing(NamedTuple):
    seconds: float
    peak_mb: float


def timed(folder: Path, *command: str, watch_memory: bool = False, status: int = 0) -> Timing:
    """Memory is the proportional set size of the command and every process under it."""
    peak, start = 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen([sys.executable, "-m", *command], cwd=folder, stdout=log, stderr=log)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = (one.memory_full_info() for one in family)
                peak = max(peak, sum(getattr(size, "pss", size.uss) for size in sizes))
            with suppress(psutil.TimeoutExpired):
                process.wait(1)  # a reading takes a core for a moment, so they are seldom
        if process.wait() != status:
            log.seek(0)
            sys.exit(log.read().decode(errors="replace"))
    return Timing(time.perf_counter() - start, peak / 1e6)


def simulate(course: Path, assignment: str, students: int, seed: int) -> None:
    """Each student hands in the model answers with a different few sample attempts mixed in."""

    def read(step: str) -> dict:
        return json.loads((course / step / assignment / f"{assignment}.ipynb").read_bytes())

    def grading(cell: dict) -> dict:
        return cell["metadata"].get("nbgrader", {})

    samples = installed.masters() / "attempts" / f"{assignment}.toml"
    attempts = tomllib.loads(samples.read_text(encoding="utf-8"))["attempt"]
    model = {
        grading(cell)["grade_id"]: "".join(cell["source"])
        for cell in read("source")["cells"]
        if grading(cell).get("solution")
    }
    chance, seen = random.Random(seed), set()
    while len(seen) < students:
        answers = dict(model)
        for attempt in chance.sample(attempts, chance.randint(1, 4)):
            answers |= attempt["cells"]
        notebook = read("release")
        for cell in notebook["cells"]:
            cell["source"] = answers.get(grading(cell).get("grade_id"), cell["source"])
        if (text := json.dumps(notebook)) not in seen:
            folder = course / "submitted" / f"student{len(seen):03}" / assignment
            folder.mkdir(parents=True)
            (folder / f"{assignment}.ipynb").write_text(text, encoding="utf-8")
            seen.add(text)


def scores(course: Path) -> list[tuple]:
    with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
        return gradebook.execute(SCORES).fetchall()


def messages(course: Path) -> dict[tuple[str, str], list[str]]:
    """By student and test: the message with which it failed."""
    found = {}
    for path in course.glob("autograded/*/*/*.ipynb"):
        for cell in json.loads(path.read_bytes())["cells"]:
            if (grading := cell["metadata"].get("nbgrader", {})).get("grade"):
                errors = [one for one in cell.get("outputs", []) if "ename" in one]
                said = [ADDRESS.sub("", f"{one['ename']}: {one['evalue']}") for one in errors]
                found[path.parts[-3], grading["grade_id"]] = said
    return found


def compare(empty: Path, assignment: str, students: int, seed: int) -> None:
    ours = Path(shutil.copytree(empty, empty.with_name(f"ours-{assignment}")))
    simulate(ours, assignment, students, seed)
    stock = Path(shutil.copytree(ours, empty.with_name(f"stock-{assignment}")))
    (stock / "nbgrader_config.py").write_text("", encoding="utf-8")
    slow = timed(stock, "nbgrader", "autograde", assignment).seconds
    fast = timed(ours, "course_svm", "grade", assignment).seconds
    print(
        f"{assignment}, {students} submissions: nbgrader autograde {slow:.1f} s, "
        f"course-svm grade {fast:.1f} s, {slow / fast:.1f} times the throughput"
    )
    if scores(ours) != scores(stock) or len({row[0] for row in scores(ours)}) != students:
        sys.exit("The scores differ.")
    theirs, mine = messages(stock), messages(ours)
    if different := [place for place in theirs if theirs[place] != mine.get(place)]:
        sys.exit(f"The messages of {len(different)} tests differ, such as {different[0]}.")


def check(empty: Path, assignment: str, rounds: int = 3) -> None:
    """The two take turns, in a student's folder."""
    folder = Path(shutil.copytree(empty / "release" / assignment, empty.with_name(assignment)))
    name, slow, fast = f"{assignment}.ipynb", [], []
    for _ in range(rounds):
        slow.append(timed(folder, "nbgrader", "validate", name).seconds)
        fast.append(timed(folder, "course_svm", "check", name, status=1).seconds)
    print(
        f"{assignment}, blank: nbgrader validate {median(slow):.1f} s, "
        f"course-svm check {median(fast):.1f} s, {median(slow) / median(fast):.1f} times as fast"
    )


def scale(empty: Path, assignment: str, sizes: list[int], seed: int) -> None:
    for students in sizes:
        course = Path(shutil.copytree(empty, empty.with_name(f"{assignment}-{students}")))
        simulate(course, assignment, students, seed)
        seconds, peak_mb = timed(course, "course_svm", "grade", assignment, watch_memory=True)
        print(
            f"{assignment}, {students} submissions: {seconds:.1f} s, "
            f"{seconds / students:.2f} s each, {peak_mb:.0f} MB at most"
        )
        if len({row[0] for row in scores(course)}) != students:
            sys.exit("Some submissions were not scored.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--assignment", nargs="+", default=["five_point_svm"])
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0, help="chooses the submissions")
    parser.add_argument("--scale", type=int, metavar="N", help="also grade a class of N, alone")
    parser.add_argument("--check", action="store_true", help="also time a student's check")
    parser.add_argument("--no-ratio", action="store_true", help="leave nbgrader out")
    options = parser.parse_args()
    compileall.compile_dir(course_svm.__path__[0], quiet=1)  # as pip has done for nbgrader
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        empty = Path(scratch, "empty")
        create_course(empty, options.assignment)
        for assignment in options.assignment:
            if not options.no_ratio:
                compare(empty, assignment, options.students, options.seed)
            if options.check:
                check(empty, assignment)
            if options.scale:
                scale(empty, assignment, sorted({options.students, options.scale}), options.seed)


if __name__ == "__main__":
    main()
