"""A simulated class: what Canvas would give an instructor, made from the sample attempts."""

import json
import random
import re
import tomllib
import zipfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from course_svm._errors import CourseError
from course_svm.classroom._assignment.personal import shown
from course_svm.classroom._course import installed
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.markbook import Change, Mark, MarkBook
from course_svm.classroom._lms.tables import to_csv

Notebook = dict[str, Any]
Answers = dict[str, str]  # from a grade_id to a cell's source

STUDENTS = 20
LATE, MISSING, CUT_SHORT, NOT_ENROLLED = 4, 9, 14, 99
UNMARKED = "sim07"


def require_attempts(assignment: str) -> None:
    names = [path.stem for path in sorted((installed.masters() / "attempts").glob("*.toml"))]
    if assignment not in names:
        raise CourseError(f"The assignments with sample attempts are: {', '.join(names)}.")


def write_downloads(course: Course, assignment: str) -> tuple[Path, Path]:
    """Write a Canvas gradebook and a zip of submissions, and give their paths."""
    folder = course.root / "downloads"
    folder.mkdir()
    numbers = range(1, STUDENTS + 1)
    rows: list[list[object]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{assignment} (501)"],
        ["    Points Possible", "", "", "", "", "100.00"],
        *(
            [f"{n:02}, Simulated student", 1000 + n, f"{n:05}", f"sim{n:02}", "A", ""]
            for n in numbers
        ),
    ]
    (folder / "gradebook.csv").write_bytes(to_csv(rows))

    model = _model_answers(course.source(assignment) / f"{assignment}.ipynb")
    if problem := shown(course, assignment, None):
        model = {name: problem.fill(name, answer) for name, answer in model.items()}
    blank = (course.release(assignment) / f"{assignment}.ipynb").read_text(encoding="utf-8")
    chance = random.Random(0)
    attempts = _attempts(assignment)
    chance.shuffle(attempts)
    attempts.sort(key=lambda attempt: "mistake" not in attempt)
    with zipfile.ZipFile(folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for n in sorted({*numbers, NOT_ENROLLED} - {MISSING}):
            answers = list((model | _slips(attempts, chance)).items())
            reached = chance.uniform(0.4, 0.9) if n % 5 == 0 else 1  # some run out of time
            notebook = _answer(json.loads(blank), dict(answers[: round(reached * len(answers))]))
            if accident := _ACCIDENTS.get(n):
                accident(notebook)
            text = json.dumps(notebook, indent=1)
            name = f"{n:02}simulatedstudent_{'LATE_' * (n == LATE)}{1000 + n}_{7000 + n}"
            archive.writestr(f"{name}_{assignment}.ipynb", text[: 999 if n == CUT_SHORT else None])
    return folder / "gradebook.csv", folder / "submissions.zip"


def mark_written_answers(course: Course, assignment: str) -> None:
    """Tick rubric items as a marker would, but by chance, for all but one student."""
    chance, now = random.Random(0), datetime.now(UTC)
    with course.lock(), course.gradebook() as gradebook:
        book = MarkBook(gradebook, assignment, only_open=True)
        for (question, student), answer in sorted(book.answers.items()):
            if student == UNMARKED:
                continue
            items = [item for item in book.rubric(question) if item.share > 0]
            # The later steps of a proof are missed more often.
            ticked = [one.id for step, one in enumerate(items) if chance.random() > 0.1 * step]
            judged, typed = tuple(one.id for one in items), None if items else 1.0
            mark = Mark(tuple(ticked), judged, typed, "This mark is simulated.")
            seen = (question, student, answer.work, book.revision(answer))
            book.save(Change(uuid4().hex, "a simulated marker", now, mark, *seen))
        gradebook.db.commit()


def _attempts(assignment: str) -> list[dict[str, Any]]:
    path = installed.masters() / "attempts" / f"{assignment}.toml"
    return list(tomllib.loads(path.read_text(encoding="utf-8"))["attempt"])


def _slips(attempts: list[dict[str, Any]], chance: random.Random) -> Answers:
    """Up to six sample attempts. As in a real class, a few are far commoner than the rest."""
    weights = [1 / rank for rank in range(1, len(attempts) + 1)]
    chosen = chance.choices(attempts, weights, k=chance.randint(0, 6))
    return {name: source for attempt in chosen for name, source in attempt.get("cells", {}).items()}


def _model_answers(master: Path) -> Answers:
    markers = r"(?i)(?s:[^\n]*mark scheme.*?END SOLUTION).*\n?|.*(BEGIN|END) SOLUTION.*\n?"
    return {
        _grading(cell)["grade_id"]: re.sub(markers, "", "".join(cell["source"]))
        for cell in json.loads(master.read_text(encoding="utf-8"))["cells"]
        if _grading(cell).get("solution")
    }


def _answer(notebook: Notebook, answers: Answers) -> Notebook:
    for cell in notebook["cells"]:
        cell["source"] = answers.get(_grading(cell).get("grade_id", ""), cell["source"])
    return notebook


def _grading(cell: dict[str, Any]) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader", {}))


def _first_test(notebook: Notebook) -> int:
    return next(i for i, cell in enumerate(notebook["cells"]) if _grading(cell).get("points"))


def _duplicate_a_test(notebook: Notebook) -> None:
    index = _first_test(notebook)
    notebook["cells"].insert(index, notebook["cells"][index] | {"id": "copy"})


def _delete_a_test(notebook: Notebook) -> None:
    del notebook["cells"][_first_test(notebook)]


def _strip_metadata(notebook: Notebook) -> None:
    for cell in notebook["cells"]:
        cell["metadata"] = {}


_ACCIDENTS: dict[int, Callable[[Notebook], None]] = {
    2: _duplicate_a_test,
    LATE: _delete_a_test,
    11: _strip_metadata,
}
