"""Rebuild a submission: the instructor's cells from the master, the student's from the student.

Nothing of a submitted notebook is trusted but the text of the answers and of the student's own
cells. So no damage to a test, to its place or to any metadata can reach the score.
"""

from collections import defaultdict
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_solution, is_task

from course_svm.classroom._assignment.cells import (
    SKIP,
    STAMP,
    Cells,
    Label,
    grade_id,
    grade_ids,
    is_editable,
    is_skipped,
    is_test,
    label,
    text,
)
from course_svm.classroom._assignment.given import Template
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import facts
from course_svm.classroom.grading._rebuilding.match import Pairs, in_order, match, successors


def rebuild(template: Template, submitted: NotebookNode) -> Rebuilt:
    """The template's cells in the template's order, with the student's work put in."""
    release = template.received
    # A student with an earlier version may have pasted in the cells that came later.
    later = grade_ids(template.release.cells) - grade_ids(release)
    pasted = [cell for cell in submitted.cells if grade_id(cell) in later]
    student = [cell for cell in submitted.cells if grade_id(cell) not in later]
    pairs = match(release, student)
    ordered = in_order(release, pairs)
    result = Rebuilt(template, deepcopy(template.graded), submitted=submitted)
    result.notes = _damage(release, student, pairs, {place for place, _ in ordered})
    result.lost = {grade_id(cell) for place, cell in enumerate(release) if place not in pairs}
    result.overruled = [
        (release[place], student[found])
        for place, found in sorted(pairs.items())
        if _is_overruled(release[place], student[found])
    ]
    own = _own_cells(release, student, pairs, ordered, result)
    edits = {
        place: student[found]
        for place, found in pairs.items()
        if is_editable(release[place]) and text(student[found]) != text(release[place])
    }
    if template.earlier:
        then = replace(result, notebook=deepcopy(template.earlier), students=set(), added=set())
        _keep_their_stamp(then.notebook.cells, student, pairs)
        result.as_given = _fill(then, edits, own)
        edits, own = _carry_over(result, edits, own, pasted)
    else:
        _keep_their_stamp(result.notebook.cells, student, pairs)
    return _fill(result, edits, own)


def _keep_their_stamp(given: Cells, student: Cells, pairs: Pairs) -> None:
    """Another stamp, or none, is no writing of the student's, and no change to what was marked."""
    for place, found in pairs.items():
        ours, theirs = given[place], student[found]
        if is_editable(ours) and STAMP.search(ours.source) and text(ours) == text(theirs):
            ours.source = theirs.source


def _fill(result: Rebuilt, edits: dict[int, NotebookNode], own: dict[int, Cells]) -> Rebuilt:
    """Put in the student's text of the cells at some places, and their own cells before others."""
    given = result.notebook.cells
    cells: Cells = []
    for place in range(len(given) + 1):
        for cell in own[place]:
            if text(cell):
                result.students.add(len(cells))
                result.added.add(len(cells))
            cells.append(_own_cell(cell))
        if place in edits:
            result.students.add(len(cells))
            given[place].source = edits[place].source
            _attach(given[place], edits[place])
        cells += given[place : place + 1]
    result.notebook.cells = cells
    _number(result.notebook)
    return result


def _damage(release: Cells, student: Cells, pairs: Pairs, in_place: set[int]) -> list[Note]:
    """One note for each kind of fault, naming the cells that had it."""
    found: dict[Kind, Cells] = defaultdict(list)
    for place, cell in enumerate(release):
        if not (cell.cell_type == "code" or is_solution(cell)):
            continue  # prose has no bearing on the score
        if place not in pairs:
            found[Kind.ANSWER_MISSING if is_solution(cell) else Kind.CELL_MISSING].append(cell)
            continue
        theirs = student[pairs[place]]
        faults = {
            Kind.MOVED: place not in in_place,
            Kind.RETYPED: theirs.cell_type != cell.cell_type,
            Kind.OVERRULED: _is_overruled(cell, theirs),
            Kind.SKIPPED: is_skipped(theirs) and not is_skipped(cell),
            Kind.METADATA: bool(grade_id(cell)) and _settings(theirs) != _settings(cell),
        }
        for fault in filter(faults.get, faults):
            found[fault].append(cell)
    return [Note(fault, *map(label, cells)) for fault, cells in found.items()]


def _is_overruled(ours: NotebookNode, theirs: NotebookNode) -> bool:
    """Whether the student edited a locked cell, and does not just have an older release of it."""
    if is_editable(ours) or text(theirs) == text(ours):
        return False
    with suppress(KeyError, TypeError, ValueError):  # the metadata may be damaged
        return bool(theirs.metadata.nbgrader["checksum"] != compute_checksum(theirs))
    return True


def _settings(cell: NotebookNode) -> list[object]:
    names = ("grade_id", "grade", "solution", "locked", "points", "schema_version")
    return [cell.metadata.nbgrader.get(name) or None for name in names]


def _own_cells(
    release: Cells, student: Cells, pairs: Pairs, ordered: list[tuple[int, int]], result: Rebuilt
) -> dict[int, Cells]:
    """The student's own cells, by the place in the release that they are to come before."""
    places = {grade_id(cell): place for place, cell in enumerate(release) if grade_id(cell)}
    kept = {place for place, _ in ordered}
    stubs = {text(cell) for cell in release if is_solution(cell) and cell.cell_type == "code"}
    own: dict[int, Cells] = defaultdict(list)
    notes = result.notes
    for index in sorted(set(range(len(student))) - set(pairs.values())):
        cell = student[index]
        if (original := places.get(grade_id(cell))) is not None:
            name = label(release[original])
            same = ["", text(release[original]), text(student[pairs[original]])]
            if not is_solution(release[original]) or text(cell) in same:
                notes.append(Note(Kind.SAME_COPY, name))
                continue
            if _are_rivals(student, pairs[original], index):
                result.rivals.append((release[original], cell))
            else:
                notes.append(Note(Kind.OTHER_COPY, name))
        elif text(cell) in stubs - {""}:
            notes.append(Note(Kind.BLANK_COPY))
            continue
        elif grade_id(cell):
            notes.append(Note(Kind.FOREIGN, Label("cell", grade_id(cell)[:40])))
        # It follows the same cell as before, and any set-up that had to be put back after that.
        place = max((place for place, found in ordered if found < index), default=-1) + 1
        while place < len(release) and not (
            place in kept or is_test(release[place]) or is_solution(release[place])
        ):
            place += 1
        own[place].append(cell)
    return own


def _are_rivals(student: Cells, first: int, second: int) -> bool:
    """Two versions with no test between them run as the student saw them run. Others may not."""
    one, other = student[first], student[second]
    is_apart = any(map(is_test, student[min(first, second) : max(first, second)]))
    is_sibling = one.metadata.nbgrader.get("checksum") == other.metadata.nbgrader.get("checksum")
    both_define = (facts([one]).bound & facts([other]).bound) - facts([one]).imported
    return is_apart and is_sibling and bool(both_define)


def refuse_rivals(rebuilt: Rebuilt) -> None:
    """Raise if there is doubt which version of an answer its author meant."""
    if rebuilt.rivals:
        raise NeedsAttention(Note(Kind.TWO_VERSIONS, *(label(ours) for ours, _ in rebuilt.rivals)))


def _own_cell(theirs: NotebookNode) -> NotebookNode:
    cell = NotebookNode(cell_type=theirs.cell_type, source=theirs.source, metadata=NotebookNode())
    if cell.cell_type == "code":
        cell.update(outputs=[], execution_count=None)
    if is_skipped(theirs):
        cell.metadata.tags = [SKIP]
    _attach(cell, theirs)
    return cell


def _attach(cell: NotebookNode, theirs: NotebookNode) -> None:
    """Carry over pasted pictures, such as the photograph of a handwritten proof."""
    pictures = {
        name: {
            kind: "".join(map(str, data)) if isinstance(data, list) else str(data)
            for kind, data in bundle.items()
        }
        for name, bundle in theirs.attachments.items()
        if isinstance(bundle, dict)
    }
    if pictures and cell.cell_type != "code":
        cell.attachments = pictures


def _number(notebook: NotebookNode) -> None:
    """Give the student's own cells ids, where the notebook's format has them."""
    if notebook.nbformat_minor >= 5:
        for index, cell in enumerate(notebook.cells):
            cell.setdefault("id", f"added-by-student-{index}")


def _carry_over(
    result: Rebuilt, edits: dict[int, NotebookNode], own: dict[int, Cells], pasted: Cells
) -> tuple[dict[int, NotebookNode], dict[int, Cells]]:
    """The edits and own cells of work on an earlier version, by their places in today's."""
    old, new = result.template.received, result.template.release.cells
    places = successors(old, new)
    new_edits: dict[int, NotebookNode] = {}
    new_own: dict[int, Cells] = defaultdict(list)
    below = 0  # the place after the last cell that both versions have
    for place in range(len(old) + 1):
        new_own[below] += own[place]
        if place in places:
            below = places[place] + 1
        if place in edits and place in places and is_editable(new[places[place]]):
            new_edits[places[place]] = edits[place]
        elif place in edits and (old[place].cell_type == "code" or not is_solution(old[place])):
            new_own[below].append(edits[place])  # its cell has gone, but other answers may need it

    given = {now for then, now in places.items() if grade_id(old[then]) == grade_id(new[now])}
    for place, cell in enumerate(new):
        for theirs in (one for one in pasted if grade_id(one) == grade_id(cell)):
            given.add(place)
            if is_editable(cell) and text(theirs) != text(cell):
                new_edits[place] = theirs
    result.unasked = _unasked(result.template, given)
    if result.template.earlier not in result.template.versions:
        result.notes.clear()  # without the version, its differences cannot be told from damage
    result.notes.insert(0, Note(Kind.EARLIER_VERSION, notebook=result.name))
    return new_edits, new_own


def _unasked(template: Template, given: set[int]) -> set[str]:
    """The new answers and tasks, the new tests under them, and any test that needs their names."""
    cells = template.graded.cells
    new = {grade_id(cell) for place, cell in enumerate(cells) if place not in given}
    model = list(filter(is_solution, (template.master or template.release).cells))
    lacking = facts(cell for cell in model if grade_id(cell) in new).bound
    lacking -= facts(cell for cell in model if grade_id(cell) not in new).bound
    unasked, answer = set(), ""
    for cell in cells:
        name = grade_id(cell)
        answer = name if is_solution(cell) and cell.cell_type == "code" else answer
        is_new_test = is_test(cell) and name in new and answer in unasked
        is_new_question = (is_solution(cell) or is_task(cell)) and name in new
        if is_new_question or is_new_test or (is_test(cell) and lacking & facts([cell]).mentioned):
            unasked.add(name)
    return unasked
