"""Everything that this class's students need, and nothing else."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import nbformat
from nbconvert.preprocessors import ClearOutputPreprocessor
from traitlets.config import Config

from course_svm.classroom._assignment.cells import whole_notebook
from course_svm.classroom._assignment.gate import released_files
from course_svm.classroom._assignment.generate import remembered
from course_svm.classroom._assignment.links import relinked_files
from course_svm.classroom._course.files import Files, inside, remove_folder, write_whole, zipped
from course_svm.classroom._course.folder import Course
from course_svm.classroom._lms.exchange import exchange_folder
from course_svm.locale import ENGLISH, LANGUAGE_FILE, language, say
from course_svm.locale.passages import reworded
from course_svm.publishing import wheel
from course_svm.publishing.lectures import lecture_files, lectures_folder
from course_svm.publishing.pages import TEMPLATES, render


@dataclass
class Handout:
    lectures: Path  # the folder that they came from
    released: list[str]
    held_back: list[str]
    exchange: Path | None  # which was given the lectures too


def write_handout(course: Course, target: Path) -> Handout:
    """Write the zip. The notebooks are inside the wheel, so no later unzipping can touch work."""
    folder, exchange = lectures_folder(course.root), exchange_folder(course)
    lectures = clean_lectures(folder, course.config)
    if language() != ENGLISH:  # each student's workspace follows it
        lectures[LANGUAGE_FILE] = language().encode()
    notebooks = inside("lectures", lectures)
    released = released_assignments(course)
    for name in released:
        notebooks |= inside(f"assignments/{name}", released[name])
    wheel_name, package = wheel.pack(relinked_files(notebooks))
    page = render("start_here.html", assignments=list(released), date=date.today())
    start = (TEMPLATES / "start.py").read_text(encoding="utf-8")
    files = {
        "START-HERE.html": page.encode(),
        "start.py": reworded("code", start, lambda passage: say(passage.text)).encode(),
        wheel_name: package,
    }
    write_whole(target, zipped(files))
    if exchange:
        _share(lectures, exchange / "lectures")
    held_back = [name for name in course.assignments() if name not in released]
    return Handout(folder, list(released), held_back, exchange)


def released_assignments(course: Course) -> dict[str, Files]:
    """The files of each assignment that students may have, once they have passed the gate."""
    with course.lock():
        names = [one for one in course.assignments() if is_released(course, one)]
        return {name: released_files(course, name) for name in names}


def is_released(course: Course, assignment: str) -> bool:
    """`init` generates every student version, so only these traces tell of a release."""
    traces = [course.root / "upload" / f"{assignment}{suffix}" for suffix in (".ipynb", ".zip")]
    if exchange := exchange_folder(course):
        traces.append(exchange / "outbound" / assignment)  # Formgrader's button leaves only this
    known = remembered(course, assignment)
    was_set = course.submitters(assignment) and "printed" not in known  # or these are an exam's
    return "released" in known or bool(was_set) or any(trace.exists() for trace in traces)


def clean_lectures(folder: Path, config: Config) -> Files:
    """The folder's files, less what the instructor's own runs left in the notebooks."""
    files = lecture_files(folder, config)
    for name in (name for name in files if name.endswith(".ipynb")):
        notebook, _ = ClearOutputPreprocessor().preprocess(whole_notebook(name, files[name]), {})
        notebook.metadata.pop("widgets", None)
        files[name] = nbformat.writes(notebook).encode()
    return files


def _share(lectures: Files, folder: Path) -> None:
    """Leave the lectures where each student's server finds them, whatever the umask."""
    remove_folder(folder)
    for name, content in lectures.items():
        write_whole(folder / name, content, mode=0o644)
    for made in [folder.parent, *folder.glob("**/")]:
        made.chmod(made.stat().st_mode | 0o055)
