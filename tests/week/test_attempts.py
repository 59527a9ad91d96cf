"""Which of a student's attempts counts, and at what time."""

import json

import pytest

from course_svm.classroom._gradebook.status import State, statuses
from tests.week import quiz
from tests.week.quiz import BLACKBOARD, CANVAS, MOODLE, collect, run, save, zipped
from tests.week.test_collect import enrol, time_of, work

MONDAY, FRIDAY = "Q_ada_attempt_2027-03-08-09-00-00", "Q_ada_attempt_2027-03-12-09-00-00"


def as_first_released(course):
    receipt = course.submitted("quiz", "ada") / "collected.json"
    stored = json.loads(receipt.read_bytes())
    stored = {name: stored[name] for name in ("source", "fields", "late", "attempt")}
    receipt.write_text(json.dumps(stored), encoding="utf-8")
    return receipt


@pytest.mark.parametrize(
    ("roster", "name"),
    [("id\nada", "ada.ipynb"), (MOODLE, "Ada Lovelace_11_assignsubmission_file/quiz.ipynb")],
)
def test_without_times_it_says_that_it_cannot_tell_and_one_can_choose(course, roster, name):
    enrol(course, roster)
    collect(course, {name: "tuesday"})
    assert "cannot tell" in collect(course, {name: "monday"})
    printed = collect(course, {name: "tuesday"})
    assert "cannot tell" in printed and "Newer" not in printed
    assert list(work(course).values()) == ["monday"]
    collect(course, {name: "tuesday"}, "--replace")
    collect(course, {name: "monday"})
    assert list(work(course).values()) == ["tuesday"]
    assert list(work(course, "earlier").values()) == ["monday"]


def test_moodles_worksheet_tells_a_return_to_old_work_from_an_old_download(course):
    enrol(course, MOODLE)

    def hand_in(text, day):
        sheet = save(course, "sheet.csv", MOODLE.replace("Monday, 8 March", f"{day} March"))
        collect(course, {"Bo Li_12_assignsubmission_file/q.ipynb": text}, "--worksheet", sheet)
        return list(work(course).values())

    hand_in("first", 1)
    assert hand_in("second", 2) == hand_in("first", 2) == ["second"]
    assert hand_in("first", 3) == ["first"]


def test_a_choice_can_be_for_one_student_and_outlasts_the_next_collect(course):
    enrol(course, CANVAS)
    old = {"ada_101_1_quiz.ipynb": "old", "bo_102_2_quiz.ipynb": "old"}
    new = {"ada_101_3_quiz.ipynb": "new", "bo_102_4_quiz.ipynb": "new"}
    collect(course, old)
    collect(course, new)
    collect(course, old, "--replace", "--student", "ada")
    assert "ada: this download's attempt is newer" in collect(course, new)
    assert work(course) == {"ada/quiz.ipynb": "old", "bo_li/quiz.ipynb": "new"}


@pytest.mark.parametrize("is_first_release", [False, True])
def test_a_time_mended_by_hand_stays_and_reorders_nothing(course, is_first_release):
    enrol(course, BLACKBOARD)
    files = {f"{MONDAY}_quiz.ipynb": "first", f"{FRIDAY}_quiz.ipynb": "second"}
    collect(course, files, "--timezone", "UTC")
    if is_first_release:
        as_first_released(course)
    save(course, "submitted/ada/quiz/timestamp.txt", "2027-03-01 08:00:00.000000 UTC")
    for _ in range(2):
        assert "ada: timestamp.txt differs" in collect(course, files, "--timezone", "UTC")
        assert time_of(course, "ada") == "2027-03-01 08:00"
    assert work(course) == {"ada/quiz.ipynb": "second"}
    collect(course, files, "--timezone", "UTC", "--replace")
    assert time_of(course, "ada") == "2027-03-12 09:00"


def test_collecting_the_first_releases_work_again_changes_no_file(course):
    enrol(course, BLACKBOARD)
    files = {f"{MONDAY}_quiz.ipynb": "work"}
    collect(course, files)
    receipt = as_first_released(course)
    before = receipt.read_bytes()
    assert "1 unchanged" in collect(course, files)
    assert receipt.read_bytes() == before


def test_a_time_deleted_by_hand_does_not_come_back(course):
    enrol(course, "id\nada")
    files = {"ada/quiz.ipynb": "a", "ada/timestamp.txt": "2027-03-12 09:00 UTC"}
    collect(course, files)
    (course.submitted("quiz", "ada") / "timestamp.txt").unlink()
    collect(course, files)
    assert not (course.submitted("quiz", "ada") / "timestamp.txt").exists()


@pytest.mark.parametrize("order", ["together", "work first", "comment first"])
@pytest.mark.parametrize(
    ("roster", "notebook", "comment"),
    [
        (BLACKBOARD, f"{MONDAY}_quiz.ipynb", f"{FRIDAY}.txt"),
        (CANVAS, "ada_101_1_quiz.ipynb", "ada_LATE_101_text.html"),
        (
            MOODLE,
            "Bo Li_12_assignsubmission_file/quiz.ipynb",
            "Bo Li_12_assignsubmission_onlinetext/onlinetext.html",
        ),
    ],
    ids=["Blackboard", "Canvas", "Moodle"],
)
def test_a_comment_does_not_displace_the_notebook(course, roster, notebook, comment, order):
    enrol(course, roster)
    first, second = {notebook: "work"}, {comment: "Sorry!"}
    downloads = {"work first": [first, second], "comment first": [second, first]}
    for files in downloads.get(order, [first | second]):
        collect(course, files)
    assert "work" in work(course).values()
    assert "Sorry!" in (work(course) | work(course, "earlier")).values()


def test_an_archive_beside_the_notebook_may_hold_another_version(course):
    right, wrong = quiz.answered(course), quiz.answered(course, double=quiz.ADDS_TWO)
    archives = {
        "better/all.zip": zipped({"mine/quiz.ipynb": right}),
        "nested/all.zip": zipped({"more.zip": zipped({"quiz.ipynb": right})}),
        "shut/all.rar": "Rar!",
        "same/all.zip": zipped({"quiz.ipynb": wrong, ".ipynb_checkpoints/q.ipynb": right, "a": ""}),
    }
    ids = [name.partition("/")[0] for name in archives]
    enrol(course, "\n".join(["id", *ids]))
    collect(course, archives | {f"{student}/quiz.ipynb": wrong for student in ids})
    run(course, "grade", "quiz", "--jobs", "1")
    standing = {one.student: one for one in statuses(course, "quiz")}
    assert standing.pop("same").score_so_far == 2
    assert {one.state for one in standing.values()} == {State.NEEDS_ATTENTION}
    assert "all.zip/mine/quiz.ipynb hold different work" in standing["better"].reason
