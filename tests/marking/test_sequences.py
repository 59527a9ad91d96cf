"""Whatever markers, the master and the grader do, and in whatever order, the marks add up."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from types import SimpleNamespace
from uuid import uuid4

import nbformat
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbgrader.api import Gradebook

from course_svm.classroom._assignment.rubric import parse_scheme
from course_svm.classroom._gradebook.markbook import Change, Mark, MarkBook, follow_master
from course_svm.classroom._gradebook.records import Record
from course_svm.classroom._gradebook.scores import save_scores
from course_svm.classroom._gradebook.work import Rebuilt
from tests.marking import proofs
from tests.marking.proofs import WHY

STUDENTS = proofs.WRITERS[5:8]
POINTS = 4
MASTER = {
    "You write $2x$ as a sum.": 2,
    "You say what even means.": 1,
    "You conclude.": 1,
    "Your proof is circular.": -1,
}
students, places = st.sampled_from(STUDENTS), st.integers(0, 7)
worths = st.sampled_from([3, 1, 0.5, -1, -4])
markings = st.fixed_dictionaries(
    {
        "student": students,
        "ticks": st.just(set(range(8))) | st.sets(places, max_size=3),
        "typed": st.sampled_from([None, None, None, 0, 0.625]),
        "comment": st.sampled_from(["", "Why?"]),
        "flag": st.sampled_from(["", "", "", "", "Copied?"]),
    }
)


class Marking(RuleBasedStateMachine):
    """The oracle knows each item by its words, and works in fractions of the points as written."""

    def __init__(self, course, scratch):
        super().__init__()
        self.gradebook = Gradebook(
            f"sqlite:///{shutil.copy(course.root / 'gradebook.db', scratch)}"
        )
        self.notebooks = {
            one: nbformat.read(course.autograded("quiz", one) / "quiz.ipynb", 4) for one in STUDENTS
        }
        self.master, self.items, self.ids = dict(MASTER), dict(MASTER), {}
        self.lost, self.new_words = (
            set(),
            iter(letter * 9 + "." for letter in "BCDFGHJKLMNPQRSTVWXZ"),
        )
        self.made = {student: [Mark()] for student in STUDENTS}
        self.packets, self.undoable = [], []
        for student in STUDENTS:
            self.regrade(student, is_new_work=False)

    def teardown(self):
        self.gradebook.close()

    def book(self):
        book = MarkBook(self.gradebook, "quiz", WHY, STUDENTS)
        self.ids |= {item.text: item.id for item in book.rubric(WHY) if item.text}
        return book

    def change(self, who, student, ticks, **rest):
        book = self.book()
        answer, judged = book.answers[WHY, student], [self.ids[words] for words in self.items]
        ticked = [id for place, id in enumerate(judged) if place in ticks]
        mark = Mark(tuple(sorted(ticked)), tuple(sorted(judged)), **rest)
        self.made[student].append(mark)
        about = (WHY, student, answer.work, book.revision(answer))
        return Change(uuid4().hex, who, datetime.now(UTC), mark, *about)

    def marks(self, student):
        book = self.book()
        return book.marks(book.answers[WHY, student])

    @rule(marking=markings)
    def mark_in_the_page(self, marking):
        change, before = self.change("ann", **marking), self.marks(marking["student"])
        assert self.book().save(change) == "saved"
        assert [one.mark for one in self.marks(change.student)] == [change.mark]
        self.undoable.append(replace(change, base=change.id, mark=Mark(), restores=before))

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        change = replace(self.undoable.pop(), id=uuid4().hex)
        before = self.marks(change.student)
        if self.book().save(change) == "changed":
            assert self.marks(change.student) == before
        elif [one.id for one in before] == [change.base]:
            assert self.marks(change.student) == change.restores

    @rule(marking=markings)
    def mark_in_a_packet(self, marking):
        self.packets.append(self.change("bo", **marking))

    @precondition(lambda self: self.packets)
    @rule()
    def merge(self):
        for change in self.packets:
            before = self.marks(change.student)
            result = self.book().save(change)
            after = self.marks(change.student)
            if result in ("known", "changed"):
                assert after == before
            else:
                assert any(one.mark.agrees_with(change.mark) for one in after)
                is_seen = result == "saved" and len(before) > 1
                unseen = [one for one in before if one.id != change.base and one.mark != Mark()]
                assert is_seen or set(unseen) <= set(after)

    @rule(place=places, worth=st.none() | worths)
    def edit_in_the_page(self, place, worth):
        """Past the last item it adds one, and with no worth it removes one."""
        words = [*self.items, *[next(self.new_words)] * 8][place]
        if worth or words in self.items:
            id = self.ids.get(words, words)
            self.book().edit([proofs.item(id, worth or self.items[words], words if worth else "")])
            self.items = {k: v for k, v in (self.items | {words: worth}).items() if v}

    @rule(place=places, worth=st.none() | worths)
    def edit_the_master(self, place, worth):
        words = [*self.master, *[next(self.new_words)] * 8][place]
        master = {k: v for k, v in (self.master | {words: worth}).items() if v}
        if master == self.master or max(master.values(), default=0) <= 0:
            return
        if words in self.items or words not in self.master:  # or a marker has removed it
            self.lost |= set() if worth else {self.ids[words]}
            self.items = {k: v for k, v in (self.items | {words: worth}).items() if v}
        self.master = master
        self.follow()

    @rule(student=students, is_new_work=st.booleans())
    def regrade(self, student, is_new_work):
        notebook, before = self.notebooks[student], self.marks(student)
        if is_new_work:
            next(one for one in notebook.cells if one.id == "why").source += " And so on."
            self.made[student] = [Mark()]
        work = [Rebuilt(SimpleNamespace(name="quiz"), notebook)]
        save_scores(self.gradebook, "quiz", student, work, None, Record(), lambda *_: 0)
        self.follow()
        assert is_new_work or self.marks(student) == before

    def follow(self):
        lines = [f"- {worth} points: {words}" for words, worth in self.master.items()]
        grading = {"nbgrader": {"points": POINTS}}
        cell = nbformat.v4.new_markdown_cell("\n".join(["Rubric", *lines]), metadata=grading)
        follow_master(self.gradebook, "quiz", {WHY: parse_scheme(cell)})
        self.gradebook.db.commit()

    def expected(self, mark):
        if mark.typed is not None:
            return POINTS * mark.typed
        worth = {self.ids[words]: Fraction(one) for words, one in self.items.items()}
        earning = {id for id in worth if worth[id] > 0}
        if not earning or earning - set(mark.judged) or self.lost & set(mark.ticked):
            return None
        got = sum(worth.get(id, 0) for id in mark.ticked)
        return float(POINTS * max(got, 0) / sum(worth[id] for id in earning))

    @invariant()
    def scores_and_feedback_follow_from_what_markers_did(self):
        book, by_ticks = self.book(), {}
        for (_, student), answer in book.answers.items():
            marks = [one.mark for one in book.marks(answer)]
            assert all(mark in self.made[student] for mark in marks)
            mark, account = marks[0], book.account(answer)
            is_held = len(marks) > 1 or mark.flag
            score = None if is_held else self.expected(mark)
            assert answer.by_hand == pytest.approx(score, abs=0.006)
            assert answer.is_open == (score is None)
            assert account.comment == ("" if is_held else mark.comment)
            assert account.typed == (None if mark.typed is None else score)
            for item, has in account.items:
                assert item.id in mark.judged and has == (item.id in mark.ticked)
            if score is not None and mark.typed is None:
                ticks = frozenset(item.text for item, has in account.items if has)
                assert by_ticks.setdefault(ticks, answer.by_hand) == answer.by_hand
                told = sum(item.share for item, has in account.items if has)
                assert POINTS * max(told, 0) == pytest.approx(answer.by_hand, abs=1e-4)
                if ticks == {words for words, worth in self.items.items() if worth > 0}:
                    assert answer.by_hand == POINTS


@pytest.mark.slow
def test_marks_add_up_after_any_sequence(course, tmp_path):
    how = settings(max_examples=40, stateful_step_count=20)
    run_state_machine_as_test(lambda: Marking(course, tmp_path), settings=how)
