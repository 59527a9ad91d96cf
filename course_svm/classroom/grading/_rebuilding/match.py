"""Work out which of a student's cells is which cell of the release."""

from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from course_svm.classroom._assignment.cells import Cells, grade_id, grade_ids, label, text
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note

Pairs = dict[int, int]  # from a place in the release to a place in the student's notebook
_ALIKE = 0.75  # a cell this close to a lost one, and in its place, is that cell edited


def likeness(release: Cells, student: Cells) -> float:
    """From 0 to 1, how much of the release the student's notebook holds word for word."""
    texts, sums = set(map(text, student)), set(map(_checksum, student)) - {""}
    found = [_checksum(cell) in sums or text(cell) in texts for cell in release]
    # An answer is there to be changed, and its stub is the same in every assignment.
    weights = [0.25 if is_solution(cell) else 1 for cell in release]
    return sum(w for w, is_found in zip(weights, found, strict=True) if is_found) / sum(weights)


def belongs(release: Cells, student: Cells) -> bool:
    """Whether the student's notebook began as this release."""
    names, labels = grade_ids(release), grade_ids(student)
    resemblance = likeness(release, student)
    if resemblance < 0.5 and labels and labels <= names:  # nothing foreign: a little is enough
        pairs = [(a, b) for a in release for b in student if grade_id(a) == grade_id(b) != ""]
        fixed = [_similarity(a, b) >= _ALIKE for a, b in pairs if not is_solution(a)]
        return resemblance > 0 and all(fixed)
    return resemblance >= 0.4


def match(release: Cells, student: Cells) -> Pairs:
    """Pair cells by nbgrader's label, then by cell id, then by text, and last by position."""
    pairs: Pairs = {}
    _pair_by(grade_id, release, student, pairs)
    _pair_by(lambda cell: cell.get("id", ""), release, student, pairs)
    _pair_by_text(release, student, pairs)
    _pair_in_gaps(_pair_edited, release, student, pairs)
    _pair_in_gaps(_pair_answers, release, student, pairs)
    return pairs


def successors(old: Cells, new: Cells) -> Pairs:
    """Where the cells of one release are in a later one. A new answer is never guessed at."""
    pairs: Pairs = {}
    _pair_by(grade_id, old, new, pairs)
    ids = {cell.get("id"): place for place, cell in enumerate(new) if place not in pairs.values()}
    for place, cell in enumerate(old):  # a cell keeps its id when it is given another label
        found = ids.get(cell.get("id") or "")
        if found is not None and is_solution(cell) == is_solution(new[found]):
            pairs.setdefault(place, found)
    _pair_by_text(old, new, pairs)
    return pairs


def in_order(release: Cells, pairs: Pairs) -> list[tuple[int, int]]:
    """The most pairs that keep their order. If a test and an answer swapped, the test moved."""
    chains: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]
    for place, found in sorted(pairs.items()):
        before = (chain for chain in chains if not chain[1] or chain[1][-1][1] < found)
        weight, chain = max(before, key=lambda chain: chain[0])
        chains.append((weight + 1 + is_solution(release[place]) / 2, [*chain, (place, found)]))
    return max(chains, key=lambda chain: chain[0])[1]


def _checksum(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("checksum") or "")


def _similarity(one: NotebookNode, other: NotebookNode) -> float:
    first, second = text(one)[:1000], text(other)[:1000]
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0


def _pair_by(
    key: Callable[[NotebookNode], str], release: Cells, student: Cells, pairs: Pairs
) -> None:
    keys = [key(cell) for cell in student]
    for place, cell in enumerate(release):
        if place in pairs or not (wanted := key(cell)):
            continue
        copies = [
            index
            for index, found in enumerate(keys)
            if found == wanted
            and index not in pairs.values()
            and (grade_id(student[index]) in ("", grade_id(cell)))
        ]
        if copies:
            pairs[place] = max(copies, key=lambda index: _claim(cell, student[index]))


def _claim(original: NotebookNode, copy: NotebookNode) -> tuple[bool, ...]:
    """Of several copies, the real one is from this assignment, worked on, and has the cell's id."""
    is_worked = is_solution(original) and text(copy) not in ("", text(original))
    is_same_cell = copy.get("id") == original.get("id")
    return _checksum(copy) == _checksum(original), is_worked, is_same_cell


def _pair_by_text(release: Cells, student: Cells, pairs: Pairs) -> None:
    """Stubs are all alike, so an untouched answer is left to be found by its position."""
    taken = set(pairs.values())
    texts = [text(cell) for cell in student]
    for place, cell in enumerate(release):
        if place not in pairs and not is_solution(cell):
            wanted = text(cell)
            copies = [i for i, found in enumerate(texts) if found == wanted and i not in taken]
            if copies:  # a text may recur, as a rule does between questions: take the next one
                previous = pairs.get(place - 1, pairs.get(place - 2, -1))
                pairs[place] = next((i for i in copies if i > previous), copies[0])
                taken.add(pairs[place])


def _pair_in_gaps(
    pair: Callable[[dict[int, NotebookNode], dict[int, NotebookNode]], Pairs],
    release: Cells,
    student: Cells,
    pairs: Pairs,
) -> None:
    """Between each two cells that are in place, try to pair the lost with the unclaimed."""
    taken = set(pairs.values())
    ends = [(-1, -1), *in_order(release, pairs), (len(release), len(student))]
    for (top, first), (bottom, last) in pairwise(ends):
        lost = {place: release[place] for place in range(top + 1, bottom) if place not in pairs}
        unclaimed = {
            index: student[index]
            for index in range(first + 1, last)
            if index not in taken and text(student[index])
        }
        if lost and unclaimed:
            pairs.update(pair(lost, unclaimed))


def _pair_edited(lost: dict[int, NotebookNode], unclaimed: dict[int, NotebookNode]) -> Pairs:
    pairs: Pairs = {}
    for place, cell in lost.items():
        free = [i for i in unclaimed if i not in pairs.values() and not grade_id(unclaimed[i])]
        if free and not is_solution(cell):
            closeness, index = max((_similarity(cell, unclaimed[i]), i) for i in free)
            if closeness >= _ALIKE:
                pairs[place] = index
    return pairs


def _pair_answers(lost: dict[int, NotebookNode], unclaimed: dict[int, NotebookNode]) -> Pairs:
    pairs: Pairs = {}
    for kind in ("code", "markdown"):
        answers = [p for p, cell in lost.items() if is_solution(cell) and cell.cell_type == kind]
        found = [i for i, cell in unclaimed.items() if cell.cell_type == kind]
        if len(answers) > 1 and found and len(found) != len(answers):
            if any(is_grade(lost[place]) for place in answers):
                names = " and ".join(grade_id(lost[place]) for place in answers)
                cells = (label(lost[place]) for place in answers)
                raise NeedsAttention(Note(Kind.MIXED_UP, *cells, names=names))
        elif len(answers) == 1:
            # All the cells stay, in their order. Code comes last, after what it builds on.
            found = [i for i in found if text(unclaimed[i]) != text(lost[answers[0]])] or found
            found = found if is_grade(lost[answers[0]]) else found[::-1]
        pairs.update(zip(answers, found, strict=False))
    return pairs
