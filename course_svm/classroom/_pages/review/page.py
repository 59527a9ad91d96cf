"""One page of findings, with the evidence side by side."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._assignment.questions import read_outline
from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.status import Status, statuses
from course_svm.classroom._pages.markup import render_page
from course_svm.classroom._pages.review.findings import Finding, Topic, findings, reaches_inside
from course_svm.classroom._pages.review.likeness import WORD, Passage, plain_tokens
from course_svm.locale import ENGLISH, speaking

MOST_SHOWN = 300  # findings
PASSAGES_SHOWN = 4  # for each of them
LONGEST_SHOWN = 4000  # characters of a passage
_SHORTEST_MARKED = 4  # words

Pieces = list[tuple[str, bool]]  # some text, and whether it is the evidence


@dataclass
class Review:
    path: Path
    students: int
    findings: list[Finding]


def review(course: Course, assignment: str, against: Path | None = None) -> Review:
    course.require(assignment)
    if not (students := len(course.submitters(assignment))):
        raise CourseError(f"No work on {assignment} is collected yet, so there is none to review.")
    outline = read_outline(course, assignment)
    found = findings(course, assignment, outline, statuses(course, assignment), against)
    with speaking(ENGLISH):  # as all is that the instructor alone reads
        page = render_page(
            "review.html",
            outline=outline,
            titles=outline.titles,
            students=students,
            against=against,
            findings=found[:MOST_SHOWN],
            left_out=len(found[MOST_SHOWN:]),
            evidence=_evidence,
        )
    path = course.root / "reviews" / f"{assignment}.html"  # not beside the report, which is shown
    return Review(write_whole(path, page.encode()), students, found)


def to_review(course: Course, assignment: str, standing: list[Status]) -> int:
    return len(findings(course, assignment, read_outline(course, assignment), standing, None))


def _evidence(finding: Finding) -> list[tuple[str, list[Pieces]]]:
    """For each row of passages, the grade id of the first and the marked text of each."""
    rows = []
    for row in finding.passages[:PASSAGES_SHOWN]:
        if len(row) == 2:
            columns = [_against(*row), _against(*reversed(row))]
        else:
            is_sign = finding.topic is Topic.TAMPERING
            columns = [[(line, is_sign and reaches_inside(line)) for line in _lines(row[0])]]
        rows.append((row[0].grade_id, columns))
    return rows


def _against(ours: Passage, theirs: Passage) -> Pieces:
    if ours.is_code:
        shapes = {_shape(line) for line in _lines(theirs)} - {()}
        return [(line, _shape(line) in shapes) for line in _lines(ours)]
    pieces = re.split(f"({WORD.pattern})", ours.text[:LONGEST_SHOWN])  # the words are the odd ones
    words = [word.casefold() for word in pieces[1::2]]
    others = WORD.findall(theirs.text[:LONGEST_SHOWN].casefold())
    marked = set()
    for start, _, size in SequenceMatcher(None, words, others, False).get_matching_blocks():
        if size >= _SHORTEST_MARKED:
            marked |= set(range(2 * start + 1, 2 * (start + size)))
    return [(piece, place in marked) for place, piece in enumerate(pieces)]


def _lines(passage: Passage) -> list[str]:
    return passage.text[:LONGEST_SHOWN].splitlines(keepends=True)


def _shape(line: str) -> tuple[str, ...]:
    return tuple(plain_tokens(line.partition("#")[0]))
