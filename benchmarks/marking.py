"""Time what `course-svm mark` does, in a small and a large simulated class.

    python benchmarks/marking.py              # 300 and 3,000 students
    python benchmarks/marking.py 100 1000

Times are CPU milliseconds of this process. The two things that a marker waits for again and again,
showing an answer and saving a mark, should not grow with the class.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from datetime import UTC, datetime
from pathlib import Path

import nbformat
import week

from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course import installed
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.classroom._gradebook.markbook import Change, ItemChange, Mark
from course_svm.classroom._pages.marking.desk import Batch, Desk
from course_svm.classroom._pages.marking.packets import write_packets

WHY = "quiz/why"


def graded_class(size: int) -> Course:
    """In the current folder, with one written answer each to mark."""
    master = week.master()
    master.cells[0].source = "Because.\n\n**Mark scheme**\n\n- 1 point: one.\n- 1 point: two."
    Path("source/quiz").mkdir(parents=True)
    nbformat.write(master, "source/quiz/quiz.ipynb")
    shutil.copyfile(installed.masters() / CONFIG_FILE, CONFIG_FILE)
    course = Course.open()
    generate(course, "quiz")
    ids = [f"s{n:05}" for n in range(size)]
    Path("class.csv").write_text("\n".join(["id", *ids]), encoding="utf-8")
    week.timed("roster class.csv")
    week.write_zip("first.zip", [f"{ids[0]}/quiz.ipynb"])
    week.timed("collect quiz first.zip")
    week.timed("grade quiz")
    for student in ids[1:]:
        shutil.copytree(course.submitted("quiz", ids[0]), course.submitted("quiz", student))
    week.copy_result(course, ids[0], ids[1:])
    return course


def timed(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return 1000 * (time.process_time() - start)


def marking(course: Course) -> dict[str, float]:
    times = {"start": timed(lambda: Desk(course, "quiz").page("ann"))}
    desk, now = Desk(course, "quiz"), datetime.now(UTC)
    times["open a question"] = timed(lambda: desk.sheet(WHY, "ann"))
    times["write packets"] = timed(lambda: write_packets(desk, "ann,bo", by_section=False))
    mark = Mark(("1",), ("1", "2"), comment="A comment.")
    *most, last = (
        Change(one["student"], "ann", now, mark, WHY, one["student"], one["work"], one["revision"])
        for one in desk.sheet(WHY, "ann")["answers"]
    )
    times["merge them"] = timed(lambda: desk.take(Batch("quiz", [], most)))
    student, latest = last.student, desk.sheet(WHY, "ann")["latest"]
    times["show an answer"] = timed(lambda: desk.work(WHY, student, desk.script(student)))
    times["save a mark"] = timed(
        lambda: (desk.take(Batch("quiz", [], [last])), desk.sheet(WHY, "ann", latest))
    )
    item = ItemChange("edit", "ann", now, WHY, "1", 0.5, "One.")
    times["change an item"] = timed(lambda: desk.take(Batch("quiz", [item], [])))
    return times


def main() -> None:
    columns = {}
    for size in map(int, sys.argv[1:] or ["300", "3000"]):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            columns[size] = marking(graded_class(size))
    print(f"{'CPU ms, for students:':22}" + "".join(f"{size:9,}" for size in columns))
    for step in next(iter(columns.values())):
        print(f"{step:22}" + "".join(f"{times[step]:9,.0f}" for times in columns.values()))


if __name__ == "__main__":
    main()
