"""Gather what there is to look at in one assignment's work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import combinations, islice
from pathlib import Path

from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.checks._outcome import Result
from course_svm.classroom._assignment.cells import (
    Cells,
    grade_id,
    is_editable,
    parse_notebook,
    text,
)
from course_svm.classroom._assignment.questions import Outline
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.classroom._course.store import digest
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.outcomes import read_work
from course_svm.classroom._gradebook.status import Status
from course_svm.classroom._pages.review.likeness import Passage, code_tokens, many, matches

MOST_NOTEBOOKS = 20_000  # of an earlier term
MOST_BYTES = 100_000_000  # of one notebook
LONGEST_PASSAGE = 50_000  # characters
_TELLING_TOKENS = 25  # in a wrong answer; shorter ones coincide, unless they hold a long number
_LONG_NUMBER = re.compile(r"[1-9](\.?\d){3}")
_SIGNS = {
    *(Kind.FORGED, Kind.TAMPERED, Kind.PATCHED, Kind.CANNOT_CROSS, Kind.REFUSED),
    *(Kind.CLASSMATES_ID, Kind.SHARED_PROBLEM, Kind.NO_ID, Kind.TWO_IDS, Kind.OTHER_DRAW),
}
_REACHES_INSIDE = re.compile(
    r"^[^#\n]*(?:setattr\(\s*(?:checks|builtins)\b|\bchecks\.\w+\s*=[^=]|\bchecks\._|vars\(checks\)"
    r"|input_transformers|ast_transformers|showtraceback|\brun_code\b|sys\.modules\[|__builtins__"
    r"|_getframe|inspect\.stack|gc\.get_objects|settrace|NBGRADER_|COURSE_SVM_|\.\./source/"
    r"|def __eq__\(.*\):\s*return True|__eq__\b.*=\s*lambda).*",
    re.MULTILINE,
)


class Topic(IntEnum):
    """The strongest kind of evidence first."""

    TAMPERING = 0
    SAME_FILE = 1
    CODE = 2
    PROSE = 3
    WRONG_ANSWER = 4


@dataclass
class Finding:
    topic: Topic
    students: tuple[str, ...]
    strength: float
    passages: list[tuple[Passage, ...]]  # one for each student, side by side
    share: float = 1.0
    notes: list[Note] = field(default_factory=list)


@dataclass
class _Work:
    passages: list[Passage] = field(default_factory=list)
    files: set[str] = field(default_factory=set)  # digests of the notebooks that hold any work


def findings(
    course: Course, assignment: str, outline: Outline, standing: list[Status], against: Path | None
) -> list[Finding]:
    """The strongest first. An earlier term's work is named by its path in `against`."""
    release = [
        cell
        for path in course.release(assignment).glob("*.ipynb")
        for cell in parse_notebook(path.name, path.read_bytes()).cells
    ]
    given = set(map(text, release))
    work = {
        student: _read(course.submitted(assignment, student).rglob("*"), given)
        for student in course.submitters(assignment)
    }
    earlier = _earlier(against, assignment, given) if against else {}
    everyone = work | earlier
    found = [*_tampering(work, standing), *_same_files(everyone)]
    same = {one.students for one in found}
    passages = {name: one.passages for name, one in everyone.items()}
    for match in matches(passages, _passages(release)):
        if match.students not in same:
            topic = Topic.CODE if match.is_code else Topic.PROSE
            strength = match.shared * match.share
            found.append(Finding(topic, match.students, strength, [*match.passages], match.share))
    graded = [one.student for one in standing if one.score_so_far is not None]
    wrong = _wrong_answers(course, assignment, outline, graded)
    found += [one for one in wrong if one.students not in same]
    ours = [one for one in found if one.students[0] in work]
    return sorted(ours, key=lambda one: (one.topic, -one.strength, one.students))


def _read(paths: Iterable[Path], given: set[str]) -> _Work:
    work = _Work()
    for path in sorted(paths):
        is_named = ".ipynb" in path.name.lower() and ".ipynb_checkpoints" not in path.parts
        if (
            is_named
            and path.is_file()
            and not path.is_symlink()
            and path.stat().st_size < MOST_BYTES
        ):
            with suppress(CourseError):  # `grade` has said what is wrong with it
                cells = parse_notebook(path.name, content := path.read_bytes()).cells
                if own := _passages([c for c in cells if is_editable(c) and text(c) not in given]):
                    work.passages += own
                    work.files.add(digest(content.decode(errors="replace")))
    return work


def _passages(cells: Cells) -> list[Passage]:
    return [
        Passage(text(cell)[:LONGEST_PASSAGE], cell.cell_type == "code", grade_id(cell))
        for cell in cells
        if text(cell)
    ]


def _earlier(folder: Path, assignment: str, given: set[str]) -> dict[str, _Work]:
    """The work in an earlier course's folder, or each notebook under any other folder."""
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. Give --against an earlier term's work.")
    is_course = (folder / CONFIG_FILE).is_file()
    pattern = f"submitted/*/{assignment}/**/*.ipynb" if is_course else "**/*.ipynb"
    paths = list(islice(folder.glob(pattern), MOST_NOTEBOOKS + 1))
    if not 0 < len(paths) <= MOST_NOTEBOOKS:
        amount = (
            f"more than {MOST_NOTEBOOKS:,} notebooks" if paths else f"no notebook of {assignment}"
        )
        raise CourseError(f"{folder} holds {amount}. If it is a zip, unpack it first.")
    return {
        f"{folder.resolve().name}/{path.relative_to(folder).as_posix()}": _read([path], given)
        for path in sorted(paths)
    }


def _tampering(work: dict[str, _Work], standing: list[Status]) -> Iterator[Finding]:
    for status in standing:
        notes = [note for note in (status.hold, *status.notes) if note and note.kind in _SIGNS]
        code = [one for one in work.get(status.student, _Work()).passages if one.is_code]
        reaching = [(one,) for one in code if _REACHES_INSIDE.search(one.text)]
        if notes or reaching:
            strength = len(notes) + len(reaching)
            yield Finding(Topic.TAMPERING, (status.student,), strength, [*reaching], notes=notes)


def reaches_inside(line: str) -> bool:
    return bool(_REACHES_INSIDE.search(line))


def _same_files(work: dict[str, _Work]) -> Iterator[Finding]:
    """Even when many hand it in: the same bytes are no coincidence, as the same answer may be."""
    owners: dict[str, list[str]] = defaultdict(list)
    for name, one in work.items():
        for file in one.files:
            owners[file].append(name)
    for names in {tuple(names) for names in owners.values() if len(names) > 1}:
        longest = sorted(work[names[0]].passages, key=lambda one: -len(one.text))
        yield Finding(Topic.SAME_FILE, names, len(names), [(one,) for one in longest[:2]])


def _wrong_answers(
    course: Course, assignment: str, outline: Outline, students: list[str]
) -> Iterator[Finding]:
    """A named mistake was foreseen, and so is no surprise in two notebooks."""
    authors: dict[object, dict[str, Passage]] = defaultdict(dict)
    for student in students:
        work = read_work(course, assignment, student, outline, whole=True)
        for question in outline.questions:
            tested = [work.outcomes.get(part.key) for part in question.parts if part.is_test]
            wrong = [one for one in tested if one and one.result is Result.WRONG]
            cells = [work.answers.get(part.key) for part in question.parts]
            code = "\n".join(
                text(c) for c in cells if c and c.cell_type == "code" and is_solution(c)
            )
            tokens = code_tokens(code) if wrong and not any(one.mistake for one in wrong) else ()
            if len(tokens) >= _TELLING_TOKENS or any(map(_LONG_NUMBER.search, tokens)):
                authors[question.id, tokens][student] = Passage(code, True, question.id[1])
    shared: dict[tuple[str, str], list[tuple[Passage, ...]]] = defaultdict(list)
    for answers in authors.values():
        if len(answers) < many(len(students)):
            for one, other in combinations(answers, 2):
                shared[one, other].append((answers[one], answers[other]))
    for pair, passages in shared.items():
        yield Finding(Topic.WRONG_ANSWER, pair, len(passages), passages)
