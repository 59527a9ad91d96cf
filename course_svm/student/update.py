"""Move a student's work into a corrected assignment, with the grader's matching and rebuild."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    Cells,
    Label,
    grade_id,
    is_as_given,
    is_problem,
    is_test,
    label,
    parse_notebook,
    text,
    unstamped,
)
from course_svm.classroom._assignment.given import Template
from course_svm.classroom._assignment.links import relink
from course_svm.classroom._assignment.questions import Outline, names_for_student, outline_of
from course_svm.classroom._assignment.version import (
    contents_of,
    correction_of,
    is_from_release,
    is_unchanged,
    listed,
    our_metadata,
    version_of,
)
from course_svm.classroom._course.files import Files, write_whole
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._checking.check import in_students_words
from course_svm.classroom.grading._rebuilding.match import match
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from course_svm.locale import in_a_row, phrase, say
from course_svm.student.corrections import (
    Correction,
    Offer,
    compare,
    installed_correction,
    named_correction,
)
from course_svm.student.ledger import versions_given
from course_svm.student.open_notebooks import CLOSING_SECONDS, is_open

OTHER_PROBLEM = phrase(
    "{source} would give you another problem than the one that you have worked on. Go on with your "
    "own notebook, and tell your instructor. Only if they say that you must start again, rename "
    "yours and work in a blank copy of the new one."
)


@dataclass
class Update:
    outline: Outline
    names: dict[str, str]  # what the student would call each cell, by grade id
    copy: Path | None = None  # of the notebook as it was; None if it was that version already
    answers: int = 0
    own_cells: int = 0
    new: list[Label] = field(default_factory=list)
    changed: list[Label] = field(default_factory=list)
    removed: list[Label] = field(default_factory=list)
    # Answers to questions that are gone, and given cells that the student may have written in.
    set_aside: list[Label] = field(default_factory=list)
    rivals: list[Label] = field(default_factory=list)  # answers that are there in two versions
    files: dict[Path, Path | None] = field(default_factory=dict)  # each with the old one's copy


def update(path: Path, corrected: Path | None = None) -> Update:
    """Rewrite the notebook and its files, and keep copies. By default, from what is installed."""
    before = path.read_bytes()
    mine = parse_notebook(path.name, before)
    correction, offer = _accepted(path, mine, corrected)
    release = correction.notebook
    relink(release, ".", lambda file: file in correction.files or (path.parent / file).exists())
    then, now = (outline_of(path.stem, {path.stem: one.cells}) for one in (mine, release))
    names = names_for_student(then, mine.cells) | names_for_student(now, release.cells)
    result, after = Update(now, names), None
    if offer is not Offer.SAME or not version_of(release):
        with in_students_words(names):
            after = _moved(path.stem, mine, release, result)
    if after and is_open(path, CLOSING_SECONDS):
        raise CourseError(
            say(
                "{path} is open in JupyterLab, and may have answers there that are not yet saved. "
                "Save it, close its tab, and run this again. Nothing was changed.",
                path=path,
            )
        )
    if path.read_bytes() != before:  # it was saved as it was closed
        return update(path, corrected)
    try:
        # Beside the same notebook, a file that differs from the handout's may be the newer one.
        _bring(correction.files, path.parent, bool(corrected) or offer is Offer.NEWER, result)
        if after:  # last, so that a run which is cut short can be run again
            result.copy = write_whole(_name_for_copy(path), before)
            write_whole(path, nbformat.writes(after).encode())
    except OSError as error:
        raise CourseError(
            say(
                "The correction could not be written in {folder}: {cause}. {name} is as it was.",
                folder=path.resolve().parent,
                cause=error.strerror,
                name=path.name,
            )
        ) from error
    return result


def _accepted(path: Path, mine: NotebookNode, source: Path | None) -> tuple[Correction, Offer]:
    """Refuses a release that would take the student back, or to another problem."""
    found = named_correction(path, mine, source) if source else installed_correction(path, mine)
    if not found:
        raise CourseError(
            say("Your class has no assignment like {path}. Name the corrected file too.", path=path)
        )
    offer = compare(mine, found.notebook, versions_given(path))
    name = source or say("The notebook in your handout")
    if offer is Offer.OLDER:
        raise CourseError(
            say(
                "{name} is older than {path}, so nothing was changed. Go on with yours.",
                name=name,
                path=path,
            )
        )
    if offer is Offer.OTHER_PROBLEM:
        raise CourseError(in_a_row(say(OTHER_PROBLEM, source=name), say("Nothing was changed.")))
    if offer is Offer.UNKNOWN and not source:
        raise CourseError(
            say(
                "{name} may be older than {path}, so nothing was changed. If your instructor has "
                "sent a corrected file, name it after yours.",
                name=name,
                path=path,
            )
        )
    return found, offer


def _moved(
    name: str, mine: NotebookNode, release: NotebookNode, result: Update
) -> NotebookNode | None:
    """The release with the work in it. None if neither has a version, and they do not differ."""
    cells = _without_removed(mine.cells, release.cells, result)
    cells = _with_new_questions(cells, release.cells, result)
    cells = _with_corrections(cells, release.cells, result)
    if not (result.new or result.changed or result.removed or version_of(release)):
        return None
    rebuilt = rebuild(Template(name, release, release, None), NotebookNode(mine, cells=cells))
    result.own_cells = len(rebuilt.added)
    result.answers = sum(is_solution(rebuilt.notebook.cells[one]) for one in rebuilt.students)
    result.rivals = _labelled_rivals(rebuilt)
    ours = rebuilt.notebook.metadata.setdefault("course_svm", {})
    ours["copies"] = [*listed(mine, "copies"), contents_of(mine)]  # which the grader passes over
    if correction_of(mine) == correction_of(release) and (version := version_of(mine)):
        ours["replaced"] = [*listed(mine, "replaced"), version]  # nothing else tells their order
    return rebuilt.notebook


def _labelled_rivals(rebuilt: Rebuilt) -> list[Label]:
    """A second version keeps its label. As a plain cell it would be passed over without a word."""
    for ours, theirs in rebuilt.rivals:
        for cell in (rebuilt.notebook.cells[index] for index in rebuilt.added):
            if cell.source == theirs.source:
                cell.metadata.nbgrader = deepcopy(ours.metadata.nbgrader)
    return [label(ours) for ours, _ in rebuilt.rivals]


def _bring(files: Files, folder: Path, replace: bool, result: Update) -> None:
    for name, content in files.items():
        target = folder / name
        if not target.exists():
            result.files[write_whole(target, content)] = None
        elif replace and (theirs := target.read_bytes()) != content:
            result.files[target] = write_whole(_name_for_copy(target), theirs)
            write_whole(target, content)


def _without_removed(mine: Cells, release: Cells, result: Update) -> Cells:
    """Drop the cells that the correction took out, unless the student wrote in them."""
    known = {"", *map(grade_id, release)}
    cells = []
    for cell in mine:
        if grade_id(cell) in known:
            cells.append(cell)
        elif is_as_given(cell):
            result.removed.append(label(cell))
        else:
            result.set_aside.append(label(cell))
            cells.append(cell)
    return cells


def _with_new_questions(mine: Cells, release: Cells, result: Update) -> Cells:
    """Put them in first, or the matching would take a student's nearby cell for an answer."""
    names = set(map(grade_id, mine))
    if names == {""}:  # an editor stripped the labels, so there is no telling what is new
        return mine
    new = set()
    for question in result.outline.questions:
        asked = {part.key[1] for part in question.parts if part.is_answer or part.is_test}
        if not asked & names:
            new |= {part.key[1] for part in question.parts} - names - {""}
    cells, place = list(mine), len(mine)
    for cell in reversed(release):
        if grade_id(cell) in new:
            cells.insert(place, NotebookNode(deepcopy(cell), attachments={}))
            result.new.insert(0, label(cell))
        elif grade_id(cell) in names - {""}:
            place = list(map(grade_id, cells)).index(grade_id(cell))
    return cells


def _with_corrections(mine: Cells, release: Cells, result: Update) -> Cells:
    """Give each of the instructor's cells its new text. The rebuild would keep an old stub."""
    pairs = match(release, mine)
    result.new += [label(cell) for place, cell in enumerate(release) if place not in pairs]
    originals = {index: release[place] for place, index in pairs.items()}
    cells = []
    for index, cell in enumerate(mine):
        ours = originals.get(index)
        if ours is None and not grade_id(cell) and is_unchanged(cell):
            result.removed.append(label(cell))
        elif ours is None:
            cells.append(NotebookNode(cell, source=unstamped(cell.source)))
        else:
            cells += _corrected(cell, ours, result)
    return cells


def _corrected(theirs: NotebookNode, ours: NotebookNode, result: Update) -> Cells:
    """The cell as it is to be and, if that would undo what the student wrote, their version too."""
    if is_solution(ours) and not is_as_given(theirs):
        if _checksum(theirs) not in (None, _checksum(ours)):  # which knows the stub and the points
            result.changed.append(label(ours))
        return [theirs]
    if (given := our_metadata(ours).get("given")) and given == our_metadata(theirs).get("given"):
        stamp = ours.source.removeprefix(unstamped(ours.source))
        return [NotebookNode(theirs, source=unstamped(theirs.source) + stamp)]  # as they have it
    is_reworded = text(theirs) != text(ours)
    if is_reworded or _points(theirs) not in (None, _points(ours)):
        result.changed.append(label(ours))
    renewed = NotebookNode(theirs, source=ours.source)
    if not (is_reworded and _may_hold_work(theirs, ours)):
        return [renewed]
    result.set_aside.append(label(theirs))
    own = NotebookNode(theirs, id="", source=unstamped(theirs.source))
    own.metadata = NotebookNode(nbgrader=NotebookNode())
    return [own, renewed] if ours.cell_type == "code" else [renewed, own]


def _may_hold_work(theirs: NotebookNode, ours: NotebookNode) -> bool:
    """Of one of the instructor's cells. A second check or problem would only mislead."""
    if is_test(ours) or is_problem(ours) or is_unchanged(theirs):
        return False
    # An older release does not tell who changed it, but prose that was only added to is theirs.
    return is_from_release(theirs) or theirs.cell_type == "code" or text(ours) in text(theirs)


def _checksum(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("checksum")


def _points(cell: NotebookNode) -> float | None:
    return cell.metadata.get("nbgrader", {}).get("points")


def _name_for_copy(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-before-update-{number}") for number in count(1))
    return next(name for name in names if not name.exists())
