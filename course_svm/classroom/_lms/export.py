"""Grades as a CSV of our own, or filled into the LMS's."""

import math
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.doubts import Doubt
from course_svm.classroom._gradebook.marks import Marks, class_marks
from course_svm.classroom._gradebook.notes import Group
from course_svm.classroom._gradebook.status import State
from course_svm.classroom._gradebook.students import enrolled
from course_svm.classroom._lms import unplaced
from course_svm.classroom._lms.columns import columns_for, decimal_point, find_column, maximum
from course_svm.classroom._lms.identity import identify
from course_svm.classroom._lms.roster import ClassList, read_class_list
from course_svm.classroom._lms.tables import Row, parse_number, simplified, to_csv
from course_svm.classroom._lms.worksheet import is_draft, is_submitted, why_skipped

COLUMNS = [
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "submitted_utc"),
    *("days_late", "raw_score", "late_penalty", "score", "max_score"),
]
# Any other name may be gradebook.db or a notebook. Blackboard calls its text files .xls.
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".xls")
_EXCUSED = {"ex", "excused", "exempt", "exempted", "na"}  # N/A: not assigned to this student
_UNGRADED = {"needsgrading", "needsmarking", "需要评分"}  # Blackboard's words for work handed in


@dataclass
class Export:
    content: bytes = b""
    source: ClassList | None = None  # the gradebook that was filled in
    filled: int = 0
    notes: list[str] = field(default_factory=list)
    remarks: list[tuple[str, str]] = field(default_factory=list)  # who, and what to know of them

    def save(self, path: Path) -> None:
        """Write, then rename: the path may be that of the gradebook itself."""
        if path.is_dir():
            raise CourseError(f"{path} is a folder. Give -o the name of a file.")
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
            path.write_bytes(self.content)
            return
        if path.suffix.lower() not in _TEXT_SUFFIXES and (path.suffix or path.exists()):
            raise CourseError(
                f"The grades are CSV, so give -o a name that ends in .csv, not {path}."
            )
        write_whole(path, self.content)


def zero_states(missing: bool, ungraded: bool) -> set[State]:
    """The states that get 0 and not a blank. Work that was never run cannot be one."""
    chosen = {
        State.MISSING: missing,
        State.AWAITING_MARKS: ungraded,
        State.NEEDS_ATTENTION: ungraded,
    }
    return {state for state, wanted in chosen.items() if wanted}


def export(course: Course, only: str | None, zero: set[State]) -> Export:
    """A row for each student, on one assignment or on all for which work was handed in."""
    assignments = [only] if only else list(filter(course.submitters, course.assignments()))
    if not assignments:
        raise CourseError("No work has been collected yet, so there is nothing to export.")
    outcome, rows = Export(), []
    for assignment in assignments:
        for marks in _standing(course, assignment, zero):
            who, status = marks.student, marks.status
            score = _score(marks, zero)
            outcome.filled += score is not None
            if remark := _remark(marks, score):
                label = who.id if len(assignments) == 1 else f"{who.id}, {assignment}"
                outcome.remarks.append((label, remark))
            time = status.submitted_at and f"{status.submitted_at:%Y-%m-%d %H:%M:%S}"
            penalty = None if marks.final is None else marks.late.penalty
            days = marks.late.days if marks.was_run else None
            person = (who.id, who.last_name, who.first_name, who.email)
            points = map(_rounded, (status.score, penalty, score, status.max_score))
            rows.append([assignment, *person, _state(marks), time, days, *points])
    outcome.content = to_csv([COLUMNS, *rows])
    return outcome


def export_into(
    course: Course,
    assignment: str | None,
    gradebook: Path,
    zero: set[State],
    column: str | None = None,
    out_of: float | None = None,
    encoding: str | None = None,
) -> Export:
    """The gradebook's own bytes, with the grades of one assignment, or of all, put in."""
    if assignment:
        course.require(assignment)
        if zero and not course.submitters(assignment):
            raise CourseError(
                f"No work has been collected for {assignment}, so everyone would get 0."
            )
    with course.gradebook() as ours:
        sheet = read_class_list(gradebook, enrolled(ours), encoding)
    outcome, table = Export(source=sheet), sheet.table
    if table.sheet is not None:
        raise CourseError(
            f"{table.name} is a workbook, which can be read but not filled in. Save its sheet "
            f'"{table.sheet}" as CSV and give that to --into, or leave --into out for a plain CSV.'
        )
    if assignment:
        columns = {assignment: find_column(sheet, assignment, course.assignments(), column)}
    else:
        columns = _recognised(course, sheet, outcome.notes)
    _refuse_repeats(sheet)
    for name, index in columns.items():
        filled = _fill(sheet, index, _standing(course, name, zero), zero, out_of)
        which, suffix = ("", "") if assignment else (f" of {name}", f", {name}")
        outcome.filled += filled.filled
        outcome.notes += [f'The column{which} is "{table.header[index]}".', *filled.notes]
        outcome.remarks += [(who + suffix, remark) for who, remark in filled.remarks]
    if sheet.lms.is_typed and not out_of:
        outcome.notes.append("The file gives no maximum, so nothing is scaled (see --out-of).")
    if sheet.lms.upload_grades:
        outcome.notes.append(sheet.lms.upload_grades)
    outcome.content = table.to_bytes()
    return outcome


def _standing(course: Course, assignment: str, zero: set[State]) -> list[Marks]:
    """Everyone's marks, unless a student would get 0 whose work may only lack its owner."""
    everyone = class_marks(course, assignment)
    is_zeroed = State.MISSING in zero and any(m.status.state is State.MISSING for m in everyone)
    if is_zeroed and (files := unplaced.waiting(course, assignment)):
        folder = unplaced.unplaced_folder(course, assignment).relative_to(course.root)
        raise CourseError(
            f"Nobody gets 0 as missing while {folder} holds files that `collect` could not place, "
            f"such as {files[0].name!r}. Collect each with --student ID, once for every member of "
            "a group, and then delete that folder."
        )
    return everyone


def _recognised(course: Course, sheet: ClassList, notes: list[str]) -> dict[str, int]:
    """The column of each collected assignment that has exactly one, with a note on the others."""
    if sheet.lms.only_column:
        raise CourseError(f"{sheet.lms.name}'s worksheet is for one assignment. Name it.")
    assignments = course.assignments()
    found = {name: columns_for(sheet, name, assignments) for name in assignments}
    claims = Counter(index for indexes in found.values() for index in indexes)
    columns = {}
    for name, indexes in found.items():
        if not course.submitters(name):
            if indexes:
                notes.append(f"No work has been collected for {name}, so its column is untouched.")
        elif len(indexes) == 1 and claims[indexes[0]] == 1:
            columns[name] = indexes[0]
        else:
            notes.append(f"No column is clearly that of {name}. Export it alone, with --column.")
    if not columns:
        raise CourseError("\n  ".join([f"No column of {sheet.table.name} can be filled.", *notes]))
    return columns


def _fill(
    sheet: ClassList, index: int, standing: list[Marks], zero: set[State], out_of: float | None
) -> Export:
    """Put one assignment's grades in a column, and give what there is to say about it."""
    table, outcome = sheet.table, Export()
    everyone = {marks.student: marks for marks in standing}
    matches = identify([person for _, person in sheet.people], list(everyone))
    if not any(matches):
        raise CourseError(f"Nobody in {table.name} is on the roster. Load it with `roster` first.")
    point = decimal_point(sheet)
    for (row, person), student in zip(sheet.people, matches, strict=True):
        if student is None:
            name = f" ({person.name})" if person.name else ""
            outcome.remarks.append((person.id, f"row {row.number}{name} is nobody on the roster"))
            continue
        marks, old = everyone.pop(student), row[index]
        if marks.final is not None and is_draft(sheet, row) and not marks.is_accepted:
            marks.doubts.append(Doubt.DRAFT)  # it was collected without the worksheet
        has_mark = any(map(str.isdigit, old))
        # A 0 for missing work must not wipe out a mark that was entered in the LMS.
        is_uncollected = marks.status.state is State.MISSING and _shows_work(sheet, row, index)
        score = _score(marks, set() if has_mark or is_uncollected else zero)
        remark = _remark(marks, score, old)
        if is_uncollected:
            remark += f". {sheet.lms.name} has work of theirs: download it again, and collect it."
        if simplified(old) in _EXCUSED:
            remark = f"{old} is kept"
        elif score is not None:
            ours, theirs = marks.status.max_score, out_of or maximum(sheet, row, index)
            if score and theirs is not None and theirs != ours:
                score = _scaled(score, ours, theirs)
                note = f"Scaled from a maximum of {ours:g} to the gradebook's {theirs:g}."
                if note not in outcome.notes:
                    outcome.notes.append(note)
            grade, is_new = str(_rounded(score)), parse_number(old) != round(score, 2)
            if is_new and (why := why_skipped(sheet, row, grade)):
                remark = f"{grade} is not written. {why}"
            else:
                if has_mark and is_new:
                    remark = f"{grade} replaces {old}. {remark}".strip()
                table.put(row, index, grade.replace(".", point))
                outcome.filled += 1
        if remark:
            outcome.remarks.append((student.id, remark))
    for student, marks in everyone.items():
        if marks.status.state is not State.MISSING:
            outcome.remarks.append((student.id, f"handed in work, but has no row in {table.name}"))
    return outcome


def _shows_work(sheet: ClassList, row: Row, index: int) -> bool:
    return is_submitted(sheet, row) or simplified(row[index]) in _UNGRADED


def _state(marks: Marks) -> State:
    is_held = marks.doubts and marks.status.state is State.GRADED
    return State.NEEDS_ATTENTION if is_held else marks.status.state


def _score(marks: Marks, zero: set[State]) -> float | None:
    return 0.0 if marks.status.state in zero else marks.final


def _remark(marks: Marks, score: float | None, old: str = "") -> str:
    status = marks.status
    doubts = [one.sentence(status.assignment, status.student) for one in marks.doubts]
    if marks.final is not None:
        cost = f" Penalty: {_rounded(marks.late.penalty)}." if marks.late.penalty else ""
        mishaps = [one.sentence() for one in status.notes if one.kind.group is Group.MISHAP]
        said = [marks.late.note + cost, *mishaps[:1], status.reason]
        for doubt in marks.old_doubts:
            advice = doubt.sentence(status.assignment, status.student)
            said.append(f"It keeps the grade that an earlier release gave it. {advice}")
        return " ".join(filter(None, said)).strip()
    cell = "0, as asked" if score is not None else f'"{old}" is kept' if old else "left blank"
    reason = " ".join(filter(None, [status.reason, *doubts])).rstrip(".")
    return f"{_state(marks)}: {cell}" + (f" ({reason})" if reason else "")


def _rounded(value: float | None) -> Decimal | None:
    return None if value is None else Decimal(f"{value + 0.0:.2f}".rstrip("0").rstrip("."))


def _scaled(score: float, ours: float, theirs: float) -> float:
    if not (ours and 0 < theirs < math.inf):
        raise CourseError(
            f"The assignment is out of {ours:g} and the gradebook's column out of {theirs:g}, "
            "so grades cannot be scaled. Give the maximum that you want with --out-of."
        )
    return score * theirs / ours


def _refuse_repeats(sheet: ClassList) -> None:
    counts = Counter(person.id.casefold() for _, person in sheet.people if person.id)
    rows = [f"{row.number} ({p.id})" for row, p in sheet.people if counts[p.id.casefold()] > 1]
    if rows:
        raise CourseError(f"{sheet.table.name} repeats an id, in rows {', '.join(rows)}.")
