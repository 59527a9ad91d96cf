"""Which notebooks make up an assignment. A stray one would count as work that nobody handed in."""

import re
from contextlib import suppress
from itertools import permutations
from pathlib import Path

from nbgrader.api import MissingEntry

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import grade_id, parse_notebook, text
from course_svm.classroom._course import store
from course_svm.classroom._course.folder import Course


def refuse_unreleased(course: Course, assignment: str) -> None:
    """Before grading: the masters must be those of the notebooks that students were given."""
    masters = {path.stem for path in _masters(course, assignment)}
    given = _given(course, assignment) or masters
    advice = f"or, if students are to get this change, run `course-svm release {assignment}`."
    if strays := masters - given:
        raise CourseError(
            f"{_files(strays)} lies beside the master but was never released, so nothing was "
            f"graded. Move it out of {course.source(assignment)} {advice}"
        )
    if lost := given - masters:
        raise CourseError(
            f"{_files(lost)} was released but has no master, so nothing was graded. Put it back "
            f"in {course.source(assignment)} {advice}"
        )


def refuse_copies(course: Course, assignment: str) -> None:
    """Before a release: a synced folder, or JupyterLab's Duplicate, leaves a second master."""
    masters = sorted(_masters(course, assignment), key=lambda path: len(path.name))
    for original, copy in permutations(masters, 2):
        if _is_copy(copy, original) and copy.stem not in _given(course, assignment):
            raise CourseError(
                f"{copy.name} is a copy of {original.name}, and students would get both. Keep one "
                f"of them, under the name {original.name}, and move the other out of {copy.parent}."
            )


def _masters(course: Course, assignment: str) -> list[Path]:
    return sorted(course.source(assignment).glob("[!.]*.ipynb"))


def _given(course: Course, assignment: str) -> set[str]:
    """What was last released or, where that is not known, last generated."""
    with course.gradebook() as gradebook, suppress(MissingEntry):
        generated = [one.name for one in gradebook.find_assignment(assignment).notebooks]
        return set(store.of_master(gradebook, assignment).get("released", generated))
    return set()


def _is_copy(copy: Path, original: Path) -> bool:
    """Two parts of one assignment may well use the same grade ids, but not for the same cells."""
    ours, theirs = (
        {grade_id(cell): text(cell) for cell in cells if grade_id(cell)}
        for cells in (parse_notebook(str(one), one.read_bytes()).cells for one in (original, copy))
    )
    same = ours.keys() & theirs.keys()
    if not re.search(rf"^{re.escape(original.stem)}\W|(?i:copy|conflict)", copy.stem):
        same = {name for name in same if ours[name] == theirs[name]}
    return len(same) > len(theirs) / 2


def _files(names: set[str]) -> str:
    return " and ".join(f"{name}.ipynb" for name in sorted(names))
