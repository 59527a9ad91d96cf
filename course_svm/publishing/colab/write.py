"""Write the zip of notebooks: a class's, or a lone learner's."""

import fnmatch
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import nbformat
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import Cells, whole_notebook
from course_svm.classroom._course import installed
from course_svm.classroom._course.files import Files, inside, read_folder, write_whole, zipped
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._pages.pictures import SUFFIXES
from course_svm.classroom.grading._checking.beside import named_files
from course_svm.publishing.colab.notebook import standing_alone
from course_svm.publishing.handout import Handout, clean_lectures, released_assignments
from course_svm.publishing.lectures import lectures_folder

LARGE_KB = 500  # no notebook of ours is larger
MOST_MB = 20  # of the files that one notebook carries
_PATTERN = re.compile(r"""["']([\w/{}*-]+\.[A-Za-z]\w*)["']""")


@dataclass
class Written:
    handout: Handout
    large: dict[str, int]  # the notebooks that are over LARGE_KB, with their kilobytes
    not_carried: list[str]  # files among the lectures, other than pictures


def write_colab(course: Course | None, target: Path) -> Written:
    """Without a course, it holds the installed lectures and assignments."""
    if course:
        folder, names = lectures_folder(course.root), course.assignments()
        released = released_assignments(course)
    else:
        folder, found = installed.lectures(), sorted(installed.releases().glob("[!.]*/"))
        released = {one.name: read_folder(one, [".*", "__pycache__"]) for one in found}
        names = list(released)
    config = course.config if course else Config()
    lectures, seconds = clean_lectures(folder, config), Grading(config).execute.timeout
    alone, not_carried = _alone(lectures, lectures=folder)
    files = inside("lectures", alone)
    for name in released:
        files |= inside(f"assignments/{name}", _alone(released[name], max(seconds or 0, 0))[0])
    write_whole(target, zipped(files))
    sizes = {name: len(files[name]) // 1000 for name in files if name.endswith(".ipynb")}
    held_back = [name for name in names if name not in released]
    return Written(
        Handout(folder, list(released), held_back, exchange=None),
        {name: size for name, size in sizes.items() if size >= LARGE_KB},
        sorted(one for one in not_carried if not one.lower().endswith(SUFFIXES)),
    )


def _alone(files: Files, seconds: int = 0, lectures: Path | None = None) -> tuple[Files, set[str]]:
    """The same files with each notebook standing alone, and those that no notebook carries.

    An assignment carries all of its files, and a lecture those that its code names.
    """
    others = {path: files[path] for path in files if not path.endswith(".ipynb")}
    result, not_carried = dict(files), set(others)
    for path in sorted(files.keys() - others.keys()):
        notebook, folder = whole_notebook(path, files[path]), posixpath.dirname(path)
        near = {posixpath.relpath(f"/{one}", f"/{folder}"): others[one] for one in others}
        needed = _named(lectures / folder, notebook.cells, near) if lectures else set(near)
        carried = {one: near[one] for one in near if one in needed and not one.startswith("../")}
        if sum(map(len, carried.values())) > MOST_MB * 1e6:
            largest = max(carried, key=lambda one: len(carried[one]))
            raise CourseError(
                f"{path} would carry more than {MOST_MB} MB of files, of which the largest is "
                f"{largest}. Make that smaller, or have the notebook download it."
            )
        standing_alone(PurePosixPath(path).stem, notebook, near, carried, seconds)
        result[path] = nbformat.writes(notebook).encode()
        not_carried -= {posixpath.join(folder, one) for one in carried}
    return result, not_carried


def _named(folder: Path, cells: Cells, files: Files) -> set[str]:
    """Outright, or by a pattern such as "*.csv" or f"part{k}.csv"."""
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    patterns = [re.sub(r"\{.*?\}", "*", one) for one in _PATTERN.findall(code)]
    matching = {path for one in patterns for path in fnmatch.filter(files, one)}
    return matching | set(named_files(folder, cells).files)
