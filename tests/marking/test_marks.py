"""What marks do to the gradebook, the feedback and the report."""

import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from pydantic import TypeAdapter

from course_svm._errors import CourseError
from course_svm.classroom._pages.marking.desk import Batch, Desk
from tests.marking import proofs
from tests.marking.proofs import LARGE, WHY, change, exported, item, look, send, stored
from tests.week import quiz
from tests.week.quiz import run


def words(path):
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return " ".join(page.body.get_text(" ").split())


def feedback(course, student):
    run(course, "feedback", "quiz")
    return words(course.feedback("quiz", student) / "quiz.html")


def marks_file(course, name, *changes, assignment="quiz"):
    return quiz.save(
        course, name, TypeAdapter(Batch).dump_json(Batch(assignment, [], list(changes)))
    )


def packet(course, marker):
    page = BeautifulSoup((course.root / f"marking/quiz_{marker}.html").read_bytes(), "html.parser")
    works = json.loads(page.find(id="setup").string)["packet"]["works"]
    return {question: set(students) for question, students in works.items()}


def test_ticked_items_reach_the_export_the_feedback_and_the_report(course, desk):
    send(desk, change(desk, "s0", "134", comment="Why $x$?\nSay."), change(desk, "s1", "1"))
    quiz.mark(course, "s2", 0)  # in Formgrader, which says nothing about the items
    assert exported(course, "s0") == "8"
    page = feedback(course, "s0")
    assert (
        "2 / 4 Earned You write $2x$ as a sum. 2 / 2 Missed You say what even means. 0 / 1 "
        "Earned You conclude. 1 / 1 Deducted Your proof is circular. −1 "
        "FROM YOUR MARKER Why $x$ ? Say."
    ) in page
    assert "?<br>\nSay." in (course.feedback("quiz", "s0") / "quiz.html").read_text("utf-8")
    assert "SECRET" not in page
    assert "Missed" not in words(course.feedback("quiz", "s2") / "quiz.html")
    assert '<img src="data:image/png' in (course.feedback("quiz", "s1") / "quiz.html").read_text(
        "utf-8"
    )
    run(course, "report", "quiz", "--section", "a")
    report = words(course.root / "reports/quiz_A.html")
    assert "written answers 2 of 2 You say what even means." in report
    assert "1 of 2 Deducted: Your proof is circular." in report


def test_feedback_says_only_what_the_marker_did(course, desk):
    send(desk, change(desk, "s0", "13", 0.875), change(desk, "s1", "4"), change(desk, "s2", "123"))
    send(desk, item("1", 3, "A sum."))
    assert (
        "3.5 / 4 Earned A sum. Missed You say what even means. Earned You conclude. "
        "Points given by your marker 3.5"
    ) in feedback(course, "s0")
    assert "circular. −0.8 Deductions do not take a score below 0." in feedback(course, "s1")
    assert (
        "4 / 4 Earned A sum. 2.4 / 2.4 Earned You say what even means. 0.8 / 0.8 "
        "Earned You conclude. 0.8 / 0.8 Write clearly"
    ) in feedback(course, "s2")


def test_changing_the_rubric_scores_everyone_again_and_keeps_the_history(course, desk):
    send(desk, change(desk, "s0", "12"), change(desk, "s1", "2"), change(desk, "s2", "123"))
    send(desk, item("1", 1.5, "A sum."), item("2", 0.5, "You define it."))
    assert [stored(course, one) for one in ("s0", "s1", "s2")] == [2.6667, 0.6667, 4]
    history = [(one["who"], one["old_score"], one["score"]) for one in look(desk, "s0")["history"]]
    assert history == [("ann", None, 3), ("ann", 3, 2.6667)]
    send(desk, item("2", 0.5, ""))
    assert [stored(course, one) for one in ("s0", "s1", "s2")] == [2.4, 0, 4]


def test_nobody_misses_an_item_that_they_were_not_judged_on(course, desk):
    send(desk, change(desk, "s0", "123"), change(desk, "s1", "1", 0.25))
    send(desk, item("slip", -1, "A slip."))
    assert stored(course, "s0") == 4
    send(desk, item("new", 1, "You give an example."))
    assert (exported(course, "s0"), stored(course, "s1")) == ("", 1)
    assert "gained or lost an item: 1" in run(
        course, "mark", "quiz", "--merge", marks_file(course, "a")
    )
    assert not any("example" in feedback(course, one) for one in ("s0", "s1"))
    send(desk, change(desk, "s2", "123"), change(desk, "s0", [*"123", "new"]))
    assert (stored(course, "s0"), stored(course, "s2")) == (4, 3.2)
    run(course, "report", "quiz")
    assert "1 of 2 You give an example." in words(course.root / "reports/quiz.html")


@pytest.mark.slow
def test_marks_follow_an_edited_mark_scheme(course, desk):
    send(desk, change(desk, "s0", "1"), change(desk, "s1", "2"), change(desk, "s2", "3"))
    send(desk, item("1", 1, "A sum."))
    edited = "Mark scheme\n- 3 points: you conclude well.\n- 2 points: you write $2x$ as a sum."
    proofs.write_master(course, edited)
    with pytest.raises(CourseError, match="course-svm grade quiz"):
        Desk(course, "quiz")
    run(course, "grade", "quiz", "--jobs", "1")
    assert [stored(course, one) for one in ("s0", "s1", "s2")] == [1, None, 3]
    assert "Earned A sum. 1 / 1" in feedback(course, "s0")


@pytest.mark.slow
def test_a_scheme_without_items_stops_a_release_but_not_the_marking(course):
    proofs.write_master(course, "So.\n\n**Mark scheme**\n\nTwo points for a sum.")
    with pytest.raises(CourseError, match=r"(?s)mark scheme of quiz/why\..*- 2 points: "):
        run(course, "release", "quiz")
    run(course, "grade", "quiz", "--jobs", "1")
    desk = Desk(course, "quiz")
    send(desk, change(desk, "s0", typed=0.5))
    assert stored(course, "s0") == 2


def test_a_mark_keeps_its_items_when_its_question_is_reweighted(course, desk):
    send(desk, change(desk, "s0", "1"))
    with course.gradebook() as gradebook:
        gradebook.find_grade_cell("why", "quiz", "quiz").max_score = 8
        gradebook.find_grade("why", "quiz", "quiz", "s0").manual_score *= 2
        gradebook.db.commit()
    send(desk, item("1", 6, "A sum."))  # of 8 in all
    assert stored(course, "s0") == 6


def test_two_marks_for_one_answer_give_no_grade_until_one_is_chosen(course, desk):
    first, second = change(desk, "s0", "123"), change(desk, "s0", "2", who="bo")
    same = replace(first, id="other", who="cy")
    assert send(desk, first, same, second) == ["saved", "saved", "conflict"]
    assert send(desk, replace(second, id="amended", base=second.id)) == ["conflict"]
    assert [one["who"] for one in look(desk, "s0")["marks"]] == ["ann", "bo"]
    assert exported(course, "s0") == ""
    assert send(desk, change(desk, "s0", "12")) == ["saved"]
    assert exported(course, "s0") == "9"


def test_a_mark_from_formgrader_counts_and_is_not_overwritten_unseen(course, desk):
    send(desk, change(desk, "s0", "1"))
    late = change(desk, "s0", "12")
    quiz.mark(course, "s0", 0.5, "Too short.")
    send(desk, item("1", 3, "A sum."))
    assert stored(course, "s0") == 0.5
    assert send(desk, late) == ["conflict"]
    assert look(desk, "s0")["marks"][0]["mark"]["comment"] == "Too short."


def test_a_flag_holds_the_grade_and_a_test_needs_a_reason(course, desk):
    send(desk, change(desk, "s0", "1", flag="Copied?", comment="Hm."))
    assert send(desk, change(desk, "s3", "", 0.5, question=LARGE)) == ["no reason"]
    send(desk, change(desk, "s3", "", 0.5, question=LARGE, comment="Only a slip."))
    assert (stored(course, "s0"), stored(course, "s3", "test_large")) == (None, 2)
    page = feedback(course, "s3")
    assert "changed this test's score test 2 2 / 4" in page and "Only a slip." in page
    assert "Hm." not in words(course.feedback("quiz", "s0") / "quiz.html")
    send(desk, change(desk, "s3", question=LARGE, comment="Only a slip."))
    assert stored(course, "s3", "test_large") == 0
    assert "Only a slip." not in feedback(course, "s3")


def test_a_comment_from_formgrader_joins_a_flagged_mark(course, desk):
    send(desk, change(desk, "s0", "1", flag="Copied?", comment="Hm."))
    unaware = change(desk, "s0", "1", comment="Hm.")
    proofs.comment_in_formgrader(course, "s0", "See me.")
    assert look(desk, "s0")["marks"][0]["mark"]["comment"] == "Hm.\n\nSee me."
    assert send(desk, unaware) == ["conflict"]
    assert "See me." in look(desk, "s0")["marks"][0]["mark"]["comment"]


@pytest.mark.slow
def test_a_reopened_test_can_keep_its_own_score(course, desk):
    send(desk, change(desk, "s3", "", 0.5, question=LARGE, comment="Only a slip."))
    quiz.save(course, "submitted/s3/quiz/quiz.ipynb", quiz.answered(course))
    run(course, "grade", "quiz", "--jobs", "1")
    assert stored(course, "s3", "test_large") is None
    desk = Desk(course, "quiz")
    send(desk, change(desk, "s3", question=LARGE, keeps=True))
    run(course, "grade", "quiz", "--jobs", "1", "--force")
    assert stored(course, "s3", "test_large") == 4
    assert "Passed test 2 4 / 4" in feedback(course, "s3")


def test_new_work_loses_the_old_mark_and_comments_and_refuses_a_late_one(course, desk):
    late = marks_file(course, "bo.json", change(desk, "s0", "2", who="bo"), change(desk, "s1", "2"))
    send(desk, change(desk, "s0", "1", comment="Old words."))
    with course.gradebook() as gradebook:
        gradebook.find_comment("double", "quiz", "quiz", "s0").manual_comment = "Old code."
        gradebook.db.commit()
    new = quiz.answered(course, why="A new proof.", double="double = lambda x: 2 * x")
    quiz.save(course, "submitted/s0/quiz/quiz.ipynb", new)
    assert "run `grade`, then merge again" in run(course, "mark", "quiz", "--merge", late)
    run(course, "grade", "quiz", "--jobs", "1")
    assert "s0, 2. Why is it even? (written part 1), from bo: the work has changed" in run(
        course, "mark", "quiz", "--merge", late
    )
    assert (stored(course, "s0"), stored(course, "s1")) == (None, 1)
    page = feedback(course, "s0")
    assert "Old" not in page and "REPAIRED" not in page
    assert look(desk, "s0")["history"][-1]["old_comment"] == "Old words."


def test_merging_twice_does_no_harm_and_conflicts_are_listed(course, desk):
    ann = marks_file(course, "a.json", change(desk, "s0", "123"), change(desk, "s1", "1"))
    bo = marks_file(course, "b.json", change(desk, "s0", "2", who="bo"))
    for other in (marks_file(course, "c.json", assignment="ridge"), quiz.save(course, "d", "{")):
        with pytest.raises(CourseError, match="Nothing was merged"):
            run(course, "mark", "quiz", "--merge", ann, other)
    assert stored(course, "s1") is None
    printed = run(course, "mark", "quiz", "--merge", ann, bo)
    assert "Merged 3 marks" in printed and "ann gave 4, bo gave 1" in printed
    send(desk, change(desk, "s0", "12"), change(desk, "s1", "3"))
    assert "Merged 0 marks; 3 had" in run(course, "mark", "quiz", "--merge", bo, ann, ann)
    assert (stored(course, "s0"), stored(course, "s1")) == (3, 1)


def test_packets_share_the_unmarked_answers(course, desk):
    send(desk, change(desk, "s0", "1"))
    run(course, "mark", "quiz", "--packets", "ann=why, 张三")
    assert packet(course, "ann") == {WHY: set(proofs.WRITERS[1:])}
    assert list(packet(course, "张三")) == [proofs.STYLE]
    run(course, "mark", "quiz", "--packets", "ann,bo=a", "--by", "section")
    assert packet(course, "ann")[WHY] == set(proofs.WRITERS[5:])
    assert packet(course, "bo")[WHY] == set(proofs.WRITERS[1:5])
    run(course, "mark", "quiz", "--packets", "a,b,c", "--section", "A")
    assert [sum(map(len, packet(course, one).values())) for one in "abc"] == [3, 3, 3]
    for names in ("", "../x", "ann,Ann", "ann=nothing"):
        with pytest.raises(CourseError, match="list of markers|There are: why, style"):
            run(course, "mark", "quiz", "--packets", names)


def test_feedback_is_kept_when_the_master_is_edited(course):
    run(course, "feedback", "quiz")
    proofs.write_master(course, proofs.MODEL + "One more word.")
    with pytest.raises(CourseError, match="course-svm grade quiz"):
        run(course, "feedback", "quiz")
    assert len(list(course.root.glob("feedback/*/quiz/quiz.html"))) == 11
    assert (course.root / "upload/quiz_feedback.zip").exists()
