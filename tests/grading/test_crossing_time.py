"""The time in which values cross to the judge is not the student's, but it has its bounds."""

import pytest

from course_svm.checks._remote import clock
from course_svm.classroom._gradebook.notes import Kind
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._running import limits
from tests.grading import toy


def test_the_kernel_is_believed_only_so_far(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clock.time, "perf_counter", lambda: now[0])
    watch = clock.Clock()

    def exchange(waited, worked, coding=0.0):
        watch.start_work()
        now[0] += 7  # the check's own work
        watch.stop_work()
        assert watch.tell() == 7
        now[0] += coding
        watch.coded(start=now[0] - coding)
        now[0] += waited - coding
        watch.receive(worked)
        return watch.claimed, watch.believed

    assert exchange(5, worked=0) == (0, 0)  # the test's imports
    assert exchange(9, worked=6, coding=1) == (3, 3)
    assert [exchange(9, worked) for worked in (-50, 99, float("nan"))] == [(3, 3)] * 3
    assert exchange(100, worked=0) == (103, clock.FREE_SECONDS + clock.TIMES_OUR_OWN)


def test_a_cell_and_a_notebook_get_back_only_so_much(tmp_path):
    allowance = limits.Allowance(cell_seconds=30, notebook_seconds=600)

    def after(log, allowance=allowance):
        allowance.open(tmp_path).write_text(log, encoding="ascii")
        return allowance.matters(), allowance.close()

    assert after("") == (False, 0)
    assert after("1 1\n2 2\n3") == (False, 2)  # the judge is still writing the last line
    long = f"{1 / 3e7} {1 / 3e7}\n"  # only the end of the log is read
    assert after(long * 1000 + long[:-1], limits.Allowance(30, 600)) == (False, 1 / 3e7)
    assert after("8 3\n") == (True, 3)
    assert after("100 100\n") == (True, 100)
    assert [after("999 999\n")[1] for _ in range(2)] == [495, 0]
    assert after("999 999\n", limits.Allowance(2, 600)) == (True, 2 * limits.MOST_LIMITS)


# In place of 360,000 quick crossings, a few that take a known time, whatever the machine.
SLOW_JUDGE = """
import time
from course_svm import checks
from course_svm.checks._remote import wire

@checks.run
def check(total):
    def one(k):
        write = wire.write
        def slowly(*message):
            wire.write = write
            time.sleep(2 * (k >= 0))
            return write(*message)
        wire.write = slowly
        return 1

    checks.equal(total(one), 3, "The total")
"""


def graded(folder, settings, answer):
    model = "def total(f):\n    ### BEGIN SOLUTION\n    return 3 * f(-1)\n    ### END SOLUTION"
    cells = [toy.cell("total", model, solution=True), toy.cell("test", SLOW_JUDGE, points=1)]
    course = toy.toy_course(folder, settings, cells)
    toy.submit(course, "ada", toy.answered(course, total=answer))
    return grade(course, "ps1", jobs=1)[0]


@pytest.mark.slow
def test_crossing_counts_against_neither_limit(tmp_path):
    settings = "c.Execute.timeout = 5\nc.Grading.notebook_seconds = 15"
    answer = "def total(f):\n    return sum(f(k) for k in range(8)) - 5"
    assert graded(tmp_path, settings, answer).score == 1


@pytest.mark.slow
def test_an_endless_loop_over_a_callback_ends_and_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_LIMITS", 2)
    status = graded(tmp_path, "c.Execute.timeout = 2", "def total(f):\n    while True: f(-1)")
    assert status.hold.kind is Kind.SLOW_CROSSING


@pytest.mark.slow
def test_an_endless_loop_of_the_students_own_still_earns_nothing(tmp_path):
    status = graded(tmp_path, "c.Execute.timeout = 3", "def total(f):\n    f(-1)\n    while 1: 0")
    assert (status.score, [note.kind for note in status.notes]) == (0, [Kind.OUT_OF_TIME])
