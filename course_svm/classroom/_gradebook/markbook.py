"""Marks given by a person: their rubrics, their history, and conflicts between them.

The score and the comment are nbgrader's own columns, and those always have the last word. Two more
tables, to which rows are only ever added, say how each came about. A mark that is flagged or has a
rival is kept out of nbgrader's columns, so the work awaits marks until somebody has settled it.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any
from uuid import uuid4

from nbgrader import api
from pydantic import AwareDatetime, Field, FiniteFloat, TypeAdapter
from sqlalchemy import (
    Column,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    bindparam,
    func,
    select,
)
from sqlalchemy.orm import Session

from course_svm.classroom._assignment.rubric import (
    Item,
    Rubric,
    Scheme,
    Version,
    carry_over,
    earned,
    identify,
    scaled,
    times,
)
from course_svm.classroom._course.store import digest
from course_svm.classroom._gradebook import second_release
from course_svm.classroom._gradebook.records import Record, read_records
from course_svm.classroom._gradebook.status import by_cell

MASTER, ELSEWHERE = "the master", "Formgrader or another program"  # in place of a marker's name
_ROUNDING = 0.006  # points: a score that was scaled and rounded is still the same mark

Name = Annotated[str, Field(min_length=1, max_length=300)]


@dataclass(frozen=True)
class Mark:
    """What a marker did. No change to the rubric alters it; its score is worked out afresh.

    The score is the typed points if there are any, and otherwise what the ticks give.
    """

    ticked: tuple[Name, ...] = ()  # the ids of rubric items
    judged: tuple[Name, ...] = ()  # those that the marker chose among
    typed: FiniteFloat | None = None  # as a share of the question's points
    comment: str = ""
    flag: str = ""  # why the instructor should look
    keeps: bool = False  # the marker has looked at a test, and lets its own score stand

    def score(self, rubric: Rubric, points: float) -> float | None:
        share = earned(rubric, self.ticked, self.judged) if self.typed is None else self.typed
        return None if share is None else round(points * share, 4)

    def agrees_with(self, other: "Mark") -> bool:
        """Two markers need not have had the same deductions to choose from."""
        is_alike = bool(self.judged) == bool(other.judged)
        return is_alike and replace(self, judged=other.judged) == other


@dataclass(frozen=True)
class Signed:
    id: Name
    who: Name
    at: AwareDatetime | None
    mark: Mark


@dataclass(frozen=True)
class Change(Signed):
    """A mark as a marker sends it."""

    question: Name  # notebook/grade_id
    student: Name
    work: Name  # the digest of what the marker saw
    base: Name  # the revision of the marks that they saw
    restores: tuple[Signed, ...] = ()  # an undo puts these back, and has no mark of its own


@dataclass(frozen=True)
class ItemChange:
    """An item that a marker adds or edits. Without words, it is removed."""

    id: Name
    who: Name
    at: AwareDatetime
    question: Name
    item: Name
    points: FiniteFloat  # as a mark scheme would write them
    text: str


class Event(StrEnum):
    MARKED = "marked"
    CONFLICT = "gave a second mark"
    UNDONE = "undid a mark"
    RESCORED = "changed the rubric"
    WITHDRAWN = "found that the work had changed"


class Saving(StrEnum):
    SAVED = "saved"
    KNOWN = "known"  # it was sent before
    CONFLICT = "conflict"
    CHANGED = "changed"  # the work is not what the marker saw
    UNGRADED = "ungraded"  # so nobody can tell whether it is
    UNKNOWN = "unknown"  # there is no such answer
    NO_REASON = "no reason"  # a test's score is overridden without a comment


@dataclass(frozen=True)
class Entry:
    """One line of an answer's history."""

    id: str
    event: Event
    who: str
    at: AwareDatetime | None
    work: str
    marks: tuple[Signed, ...]  # those that stand afterwards: more than one is a conflict
    gave: tuple[float | None, ...]  # the score of each, even if it is held back
    score: float | None
    points: float
    old_score: float | None
    old_comment: str
    was_open: bool


@dataclass(frozen=True)
class Account:
    """What a student is told about a score."""

    items: list[tuple[Item, bool]] = field(default_factory=list)  # judged, and whether ticked
    typed: float | None = None  # the points, if the marker gave them; the items then carry none
    comment: str = ""
    is_overridden: bool = False  # a person's score has replaced a test's
    is_by_hand: bool = False  # no test has scored it


@dataclass
class Answer:
    """One student's answer to one question, as the gradebook has it."""

    question: str
    student: str
    work: str
    points: float
    grade_id: str
    comment_id: str | None  # nbgrader has no comment for a test
    comment: str
    automatic: float | None
    by_hand: float | None
    extra_credit: float | None
    is_open: bool
    history: list[Entry] = field(default_factory=list)

    @property
    def is_test(self) -> bool:
        """Whether a test has scored it. One that was done on paper is marked as if written."""
        return self.comment_id is None and self.automatic is not None


_TABLES = MetaData()
_MARKS, _RUBRICS = (
    Table(
        name,
        _TABLES,
        Column("number", Integer, primary_key=True),
        Column("id", String(300), nullable=False, unique=True),
        Column("assignment", String(128), nullable=False),
        Column("question", String(300), nullable=False),
        Column("student", String(128)),
        Column("content", Text, nullable=False),
        Index(f"{name}_by_student", "assignment", "student"),
    )
    for name in ("course_svm_mark", "course_svm_rubric")
)
# Made once, since a change to a rubric may run them thousands of times.
_SET_GRADE, _SET_COMMENT = (
    table.update().where(table.c.id == bindparam("row"))
    for table in (api.Grade.__table__, api.Comment.__table__)
)
_JSON: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (Entry, Version)}


class MarkBook:
    """An assignment's marks, or just those of one question or of some students.

    The caller holds the course's lock while it changes them, and commits.
    """

    def __init__(
        self,
        gradebook: api.Gradebook,
        assignment: str,
        question: str | None = None,
        students: Collection[str] | None = None,
        only_open: bool = False,
    ) -> None:
        self._db, self._assignment = gradebook.db, assignment
        _TABLES.create_all(self._db.connection())
        self.versions = read_versions(gradebook, assignment)
        self.answers = _read_answers(gradebook, assignment, question, students, only_open)
        wanted = [] if question is None else [_MARKS.c.question == question]
        wanted += [] if students is None else [_MARKS.c.student.in_(students)]
        for row in _rows(self._db, _MARKS, assignment, *wanted):
            if answer := self.answers.get((row.question, row.student)):
                stored = json.loads(row.content) | {"id": row.id}
                if "gave" not in stored:
                    stored = second_release.entry(stored, self.versions[row.question])
                answer.history.append(_JSON[Entry].validate_python(stored))

    def rubric(self, question: str) -> Rubric:
        versions = self.versions[question]
        return versions[-1].rubric if versions else ()

    def marks(self, answer: Answer) -> tuple[Signed, ...]:
        """The mark that stands, which may be an empty one, or the rivals in a conflict."""
        last = answer.history[-1] if answer.history else None
        marks = last.marks if last and last.work == answer.work else ()
        if last and marks:
            scale = answer.points / last.points if last.points else 1  # it may be reweighted
            if _is_close(last.score and last.score * scale, answer.by_hand):
                return _with_comment(marks, answer.comment) if answer.comment_id else marks
        if answer.by_hand is None:
            is_for_old_work = last and (last.event, last.old_comment) == (
                Event.WITHDRAWN,
                answer.comment,
            )
            mark = Mark() if is_for_old_work else Mark(comment=answer.comment)
        else:
            mark = Mark(typed=answer.by_hand / (answer.points or 1), comment=answer.comment)
        name = digest([one.id for one in marks], mark.typed, mark.comment)[:16]
        return (Signed(name, ELSEWHERE, None, mark),)

    def account(self, answer: Answer) -> Account:
        """How the score that counts came about."""
        marks = self.marks(answer)
        if _is_held(marks):
            return Account()
        mark, is_typed = marks[0].mark, marks[0].mark.typed is not None
        if answer.is_test:
            earlier = (one.mark for entry in answer.history for one in entry.marks)
            reasons = {one.comment for one in earlier if one.typed is not None}
            comment = mark.comment if is_typed or mark.comment not in reasons else ""
            is_overridden = is_typed and not _is_close(answer.by_hand, answer.automatic)
            return Account(comment=comment, is_overridden=is_overridden)
        is_by_rubric = answer.by_hand is not None and (mark.ticked or not is_typed)
        rubric = scaled(self.rubric(answer.question)) if is_by_rubric else ()
        items = [(item, item.id in mark.ticked) for item in rubric if item.id in mark.judged]
        return Account(items, answer.by_hand if is_typed else None, mark.comment, is_by_hand=True)

    def revision(self, answer: Answer) -> str:
        """It changes with the marks, so a marker who quotes it has seen them."""
        ids = [one.id for one in self.marks(answer)]
        return ids[0] if len(ids) == 1 else digest(ids)[:16]

    def save(self, change: Change, is_graded: bool = True) -> Saving:
        """A mark replaces those that its marker saw, and stands beside any that they did not."""
        if self._has(_MARKS, change.id):
            return Saving.KNOWN
        if not is_graded:
            return Saving.UNGRADED
        answer = self.answers.get((change.question, change.student))
        if answer is None:
            return Saving.UNKNOWN
        if answer.work != change.work:
            return Saving.CHANGED
        mark = _tidy(change.mark)
        if answer.is_test and (
            mark.judged or (mark.typed is not None and not mark.comment.strip())
        ):
            return Saving.NO_REASON
        offered = change.restores or (Signed(change.id, change.who, change.at, mark),)
        unseen = [] if change.base == self.revision(answer) else self.marks(answer)
        marks = [one for one in unseen if one.id != change.base and one.mark != Mark()]
        known = [Mark(), *(one.mark for one in marks)] if marks else []
        marks += [one for one in offered if not any(map(one.mark.agrees_with, known))]
        is_conflict = len(marks) > len(offered)
        event = Event.CONFLICT if is_conflict else Event.MARKED
        event = Event.UNDONE if change.restores else event
        self._write(answer, tuple(marks), change.id, event, change.who, change.at)
        return Saving.CONFLICT if is_conflict else Saving.SAVED

    def edit(self, changes: list[ItemChange]) -> dict[str, Saving]:
        """Add, change or remove items, and then score everyone again."""
        results = {change.id: self._edit(change) for change in changes}
        for question in {one.question for one in changes if results[one.id] is Saving.SAVED}:
            self._rescore(question)
        return results

    def _edit(self, change: ItemChange) -> Saving:
        if self._has(_RUBRICS, change.id):
            return Saving.KNOWN
        if not self.versions[change.question]:
            return Saving.UNKNOWN
        last = self.versions[change.question][-1]
        items = {item.id: item for item in last.rubric}
        advice = items[change.item].advice if change.item in items else ""
        share = change.points / last.total
        items[change.item] = Item(change.item, share, change.text.strip(), advice)
        signature = (change.id, change.who, change.at)
        self._adopt(
            change.question, Version(*signature, (*items.values(),), last.scheme, last.total)
        )
        return Saving.SAVED

    def follow(self, question: str, scheme: Scheme) -> int:
        """Take in the master's mark scheme, and say how many scores that has changed."""
        rubric = items = scheme.items
        if versions := self.versions[question]:
            last = versions[-1]
            # In shares of the new total, an item whose points are as they were is unchanged.
            factor = (last.total or second_release.total(last.scheme, scheme)) / scheme.total
            old = times(last.scheme, factor)
            items = identify(items, old, prefix=f"{len(versions)}.")
            rubric = carry_over(times(last.rubric, factor), old, items)
        if not versions or (items, scheme.total) != (last.scheme, last.total):
            self._adopt(question, Version(uuid4().hex, MASTER, _now(), rubric, items, scheme.total))
        return self._rescore(question)  # work that needed attention may have missed a change

    def _adopt(self, question: str, version: Version) -> None:
        _add(self._db, _RUBRICS, (self._assignment, question, None), version)
        self.versions[question].append(version)

    def _rescore(self, question: str) -> int:
        version, changed = self.versions[question][-1], 0
        for answer in self.answers.values():
            is_by_hand = answer.history and (answer.is_open or answer.by_hand is not None)
            if answer.question == question and is_by_hand:
                marks = self.marks(answer)
                if marks[0].mark.judged and not _is_close(
                    self._score(answer, marks), answer.by_hand
                ):
                    self._write(answer, marks, uuid4().hex, Event.RESCORED, version.who, version.at)
                    changed += 1
        return changed

    def _score(self, answer: Answer, marks: tuple[Signed, ...]) -> float | None:
        """The score that nbgrader holds while these marks stand."""
        rubric = self.rubric(answer.question)
        return None if _is_held(marks) else marks[0].mark.score(rubric, answer.points)

    def _write(
        self,
        answer: Answer,
        marks: tuple[Signed, ...],
        id: str,
        event: Event,
        who: str,
        at: datetime | None,
    ) -> None:
        mark, score = marks[0].mark, self._score(answer, marks)
        gave = tuple(one.mark.score(self.rubric(answer.question), answer.points) for one in marks)
        replaced = (answer.by_hand, answer.comment, answer.is_open)
        entry = Entry(id, event, who, at, answer.work, marks, gave, score, answer.points, *replaced)
        answer.history.append(entry)
        _add(self._db, _MARKS, (self._assignment, answer.question, answer.student), entry)

        first = next(one for one in answer.history if one.work == answer.work)
        is_asked = (first.was_open or bool(mark.judged)) and not (answer.is_test and mark.keeps)
        needs_person = answer.automatic is None or is_asked or _is_held(marks)
        answer.is_open = score is None and needs_person
        answer.by_hand, answer.comment = score, "" if _is_held(marks) else mark.comment
        columns = {"manual_score": score, "needs_manual_grade": answer.is_open}
        self._db.execute(_SET_GRADE, {"row": answer.grade_id, **columns})
        if answer.comment_id:
            row = {"row": answer.comment_id, "manual_comment": answer.comment or None}
            self._db.execute(_SET_COMMENT, row)

    def _has(self, table: Table, id: str) -> bool:
        return self._db.scalar(select(table.c.number).filter_by(id=id)) is not None


def read_versions(gradebook: api.Gradebook, assignment: str) -> dict[str, list[Version]]:
    """The history of each question's rubric."""
    versions = defaultdict(list)
    for row in _rows(gradebook.db, _RUBRICS, assignment):
        stored = json.loads(row.content) | {"id": row.id}
        versions[row.question].append(_JSON[Version].validate_python(stored))
    return versions


def follow_master(gradebook: api.Gradebook, assignment: str, schemes: dict[str, Scheme]) -> int:
    """Bring rubrics and scores up to date with the mark schemes. Say how many scores moved."""
    unscored = by_cell(gradebook, assignment, api.Grade).filter(api.Grade.auto_score.is_(None))
    by_hand = {f"{notebook}/{cell}" for _, notebook, cell in unscored}
    return sum(
        MarkBook(gradebook, assignment, question).follow(question, scheme)
        for question, scheme in schemes.items()
        if question in by_hand or not scheme.is_for_test
    )


def note_withdrawal(
    gradebook: api.Gradebook, where: tuple[str, str, str], score: float | None, comment: str
) -> None:
    """Keep in the history what is taken from an assignment, question and student by new work."""
    if score is None and not comment:
        return
    _TABLES.create_all(gradebook.db.connection())
    signature = (uuid4().hex, Event.WITHDRAWN, "grade", _now())
    _add(gradebook.db, _MARKS, where, Entry(*signature, "", (), (), None, 0, score, comment, True))


def _add(
    db: Session, table: Table, where: tuple[str, str, str | None], what: Entry | Version
) -> None:
    key = dict(zip(("assignment", "question", "student"), where, strict=True))
    content = _JSON[type(what)].dump_json(what, exclude={"id"}).decode()
    db.execute(table.insert(), {"id": what.id, "content": content, **key})


def _rows(db: Session, table: Table, assignment: str, *conditions: Any) -> Any:
    query = table.select().where(table.c.assignment == assignment, *conditions)
    return db.execute(query.order_by(table.c.number))


def marked_since(gradebook: api.Gradebook, question: str, number: int) -> tuple[set[str], int]:
    """The students whose marks have changed after that line of history, and the latest line."""
    latest = gradebook.db.scalar(select(func.max(_MARKS.c.number))) or 0
    query = select(_MARKS.c.student).where(_MARKS.c.number > number, _MARKS.c.question == question)
    return set(gradebook.db.scalars(query)), latest


def _read_answers(
    gradebook: api.Gradebook,
    assignment: str,
    question: str | None,
    students: Collection[str] | None,
    only_open: bool,
) -> dict[tuple[str, str], Answer]:
    """By question and student. A few queries do it, however large the class."""
    student = api.SubmittedAssignment.student_id

    def rows(table: Any, *columns: Any) -> Any:
        query = (
            select(api.Notebook.name, api.BaseCell.name, student, table.id, *columns)
            .join(api.BaseCell, api.BaseCell.id == table.cell_id)
            .join(api.Notebook, api.Notebook.id == api.BaseCell.notebook_id)
            .join(api.Assignment, api.Assignment.id == api.Notebook.assignment_id)
            .join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.notebook_id)
            .join(api.SubmittedNotebook.assignment)
            .where(api.Assignment.name == assignment)
        )
        if question is not None:
            query = query.where(api.BaseCell.name == question.partition("/")[2])
        if students is not None:
            query = query.where(student.in_(students))
        if only_open and table is api.Grade:
            query = query.where(api.Grade.needs_manual_grade)
        found = gradebook.db.execute(query)
        return {(f"{notebook}/{cell}", who): rest for notebook, cell, who, *rest in found}

    records: dict[str, Record] = {}
    for only in [None] if students is None else list(students):
        records |= read_records(gradebook, assignment, only)
    grade = api.Grade
    scores = (grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade)
    comments = rows(api.Comment, api.Comment.manual_comment)
    answers = {}
    for (key, who), (id, points, *held) in rows(grade, grade.max_score, *scores).items():
        record = records.get(who)
        if record and key in record.answers and not record.hold and question in (None, key):
            comment_id, comment = comments.get((key, who), (None, None))
            work = record.answers[key][:16]
            answers[key, who] = Answer(key, who, work, points, id, comment_id, comment or "", *held)
    return answers


def _tidy(mark: Mark) -> Mark:
    ticked, judged = sorted({*mark.ticked}), sorted({*mark.ticked, *mark.judged})
    typed = mark.typed and min(max(mark.typed, 0.0), 1.0)
    return replace(mark, ticked=tuple(ticked), judged=tuple(judged), typed=typed)


def _with_comment(marks: tuple[Signed, ...], comment: str) -> tuple[Signed, ...]:
    """Take in nbgrader's comment. Formgrader hides a held mark's own, so that one stays too."""
    is_held = _is_held(marks)
    if comment == ("" if is_held else marks[0].mark.comment):
        return marks

    def amended(one: Signed) -> Signed:
        words = f"{one.mark.comment}\n\n{comment}".strip() if is_held else comment
        return replace(one, id=digest(one.id, words)[:16], mark=replace(one.mark, comment=words))

    return tuple(map(amended, marks))


def _is_held(marks: tuple[Signed, ...]) -> bool:
    return len(marks) > 1 or any(one.mark.flag for one in marks)


def _is_close(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) < _ROUNDING


def _now() -> datetime:
    return datetime.now(UTC)
