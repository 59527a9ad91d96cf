"""Write the zip of notebooks: a class's, or a lone learner's."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

import nbformat
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import whole_notebook
from course_svm.classroom._assignment.gate import released_files
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import Files, inside, read_folder, write_whole, zipped
from course_svm.classroom._course.folder import Course
from course_svm.classroom.grading._checking.beside import named_files
from course_svm.publishing.colab.notebook import standing_alone
from course_svm.publishing.handout import Handout, clean_lectures, is_released
from course_svm.publishing.lectures import lectures_folder

LARGE_KB = 500  # no notebook of ours is larger
MOST_MB = 20  # of the files that one notebook carries


@dataclass
class Written:
    handout: Handout
    large: dict[str, int]  # the notebooks that are over LARGE_KB, with their kilobytes


def write_colab(course: Course | None, target: Path) -> Written:
    """Without a course, it holds the installed lectures and assignments."""
    if course:
        folder, names = lectures_folder(course.root), course.assignments()
        with course.lock():
            released = {
                one: released_files(course, one) for one in names if is_released(course, one)
            }
    else:
        folder, found = installed.lectures(), sorted(installed.releases().glob("[!.]*/"))
        released = {one.name: read_folder(one, [".*", "__pycache__"]) for one in found}
        names = list(released)
    lectures = clean_lectures(folder, course.config if course else Config())
    files = inside("lectures", _alone(lectures, folder))
    for name in released:
        files |= inside(f"assignments/{name}", _alone(released[name]))
    write_whole(target, zipped(files))
    sizes = {name: len(files[name]) // 1000 for name in files if name.endswith(".ipynb")}
    held_back = [name for name in names if name not in released]
    return Written(
        Handout(folder, list(released), held_back, exchange=None),
        {name: size for name, size in sizes.items() if size >= LARGE_KB},
    )


def _alone(files: Files, lectures: Path | None = None) -> Files:
    """An assignment carries all of its files, and a lecture those that its code names.

    A file that no notebook carries, such as a syllabus, goes into the zip as it is.
    """
    others = {path: files[path] for path in files if not path.endswith(".ipynb")}
    result = dict(others)
    for path in sorted(files.keys() - others.keys()):
        notebook, folder = whole_notebook(path, files[path]), posixpath.dirname(path)
        start = f"{folder}/" if folder else ""
        beside = {one.removeprefix(start): others[one] for one in others if one.startswith(start)}
        needed = named_files(lectures / folder, notebook.cells).files if lectures else beside
        carried = {one: beside[one] for one in beside if one in needed}
        if sum(map(len, carried.values())) > MOST_MB * 1e6:
            largest = max(carried, key=lambda one: len(carried[one]))
            raise CourseError(
                f"{path} would carry more than {MOST_MB} MB of files, of which the largest is "
                f"{largest}. Make that smaller, or have the notebook download it."
            )
        standing_alone(posixpath.basename(path).removesuffix(".ipynb"), notebook, beside, carried)
        result = {one: result[one] for one in result if one.removeprefix(start) not in carried}
        result[path] = nbformat.writes(notebook).encode()
    return result
