"""Work on paper awaits a person's marks, and nothing that is unseen becomes 0."""

import base64
import json
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom._pages.marking import packets
from course_svm.classroom._pages.marking.desk import Desk
from tests.grading.running import nbgrader
from tests.marking import proofs
from tests.marking.handwriting import document, number_of, photograph
from tests.marking.proofs import LARGE, WHY, change, exported, look, send, stored
from tests.week import quiz
from tests.week.quiz import run

TWO = "quiz/test_two"
CELLS = ("test_two", "test_large", "why")
KEY = """=== BEGIN SOLUTION ===
SECRET key: $f(x) = 2x$.

**Mark scheme**

- 3 points: you cancel the 2. SECRET advice.
- 1 point: you simplify.
=== END SOLUTION ==="""


def write_master(course):
    master = quiz.master()
    master.cells[-2].source = proofs.MODEL
    master.cells.insert(4, new_markdown_cell(KEY, id="key", metadata={"tags": ["key"]}))
    nbformat.write(master, course.source("quiz") / "quiz.ipynb")


@pytest.fixture(scope="session")
def _on_paper(tmp_path_factory):
    course = quiz.new_course(tmp_path_factory.mktemp("on_paper"))
    write_master(course)
    generate(course, "quiz")
    blank = (course.release("quiz") / "quiz.ipynb").read_text("utf-8")
    stubs = {cell["id"]: cell["source"] for cell in json.loads(blank)["cells"]}
    pasted = f"![](data:image/jpeg;base64,{base64.b64encode(photograph(9)).decode()})"
    files = {
        "pasted/quiz.ipynb": quiz.answered(course, double=stubs["double"], why=pasted),
        "photos/page 10.HEIC": photograph(2, "HEIF"),
        "photos/page 9.jpg": photograph(1, orientation=6),
        "pdf/quiz.pdf": document(3, 4),
        "blank/quiz.ipynb": blank,
        "blank/quiz.pdf": document(5),
        "proof/quiz.ipynb": quiz.answered(course, why=stubs["why"]),
        "proof/proof.jpg": photograph(6),
        "code/quiz.ipynb": quiz.answered(course, double=stubs["double"]),
        "code/code.jpg": photograph(7),
        "wrong/quiz.ipynb": quiz.answered(course, double=quiz.SQUARES),
        "wrong/proof.jpg": photograph(8),
        "damaged/quiz.pdf": document(1)[:200],
        "beside/quiz.ipynb": quiz.answered(course, why=stubs["why"]),
        "beside/proof.jpg": b"cut short",
        "nothing/quiz.ipynb": blank,
    }
    ids = dict.fromkeys(name.partition("/")[0] for name in files)
    run(course, "roster", quiz.save(course, "class.csv", "\n".join(["id", *ids])))
    quiz.collect(course, files)
    run(course, "grade", "quiz")
    return course


@pytest.fixture
def course(_on_paper, tmp_path):
    return Course.open(shutil.copytree(_on_paper.root, tmp_path / "course"))


def scores(course, student):
    return [stored(course, student, name) for name in CELLS]


def status_of(course, student):
    return next(one for one in statuses(course, "quiz") if one.student == student)


def work(desk, student, question):
    return desk.work(question, student, desk.script(student))


def pages_in(text):
    found = re.findall(r"data:image/webp;base64,([\w+/=]+)", text)
    return [number_of(base64.b64decode(one)) for one in found]


def mark_all(course, student):
    desk = Desk(course, "quiz")
    ticks = {TWO: "1", LARGE: "1", WHY: "23"}
    send(desk, *(change(desk, student, ticks[one], question=one) for one in ticks))


def test_only_what_a_test_has_seen_gets_a_score(course):
    expected = {
        **dict.fromkeys(["photos", "pdf", "blank", "code", "pasted"], (None, None, None)),
        **dict.fromkeys(["proof", "beside"], (2, 4, None)),
        "wrong": (2, 0, None),
        "nothing": (0, 0, 0),
    }
    assert {student: tuple(scores(course, student)) for student in expected} == expected
    assert exported(course, "pdf") == ""
    assert status_of(course, "pdf").state is State.AWAITING_MARKS


def test_pages_that_cannot_be_shown_are_named(course, desk):
    held = status_of(course, "damaged")
    assert (held.state, held.score_so_far) == (State.NEEDS_ATTENTION, None)
    assert "quiz.pdf is damaged" in held.reason
    assert "proof.jpg is damaged" in "".join(work(desk, "beside", WHY)["answer"])


def test_the_marker_has_the_pages_a_model_answer_and_a_rubric_for_a_test(desk):
    with_key, without = work(desk, "photos", LARGE), work(desk, "photos", TWO)
    assert pages_in(" ".join(with_key["pages"])) == [1, 2]
    assert "SECRET key" in with_key["model"][0]
    assert "SECRET answer" in without["model"][0]
    assert [item["share"] for item in desk.sheet(LARGE, "")["rubric"]] == [0.75, 0.25]
    assert [item["share"] for item in desk.sheet(TWO, "")["rubric"]] == [1]
    assert "31337" in work(desk, "wrong", LARGE)["model"][0]
    assert pages_in(" ".join(work(desk, "proof", WHY)["pages"])) == [6]
    assert "data:image/jpeg" in "".join(work(desk, "pasted", LARGE)["answer"])


def test_a_score_that_a_test_gave_cannot_be_replaced_by_ticks(course, desk):
    assert send(desk, change(desk, "wrong", "12", question=LARGE)) == ["no reason"]
    assert stored(course, "wrong", "test_large") == 0


def test_marks_reach_the_export_the_report_and_feedback_with_the_pages(course):
    mark_all(course, "pdf")
    assert exported(course, "pdf") == "7"
    run(course, "feedback", "quiz")
    page = (course.feedback("quiz", "pdf") / "quiz.html").read_text("utf-8")
    assert pages_in(page) == [3, 4]
    assert "you simplify" in page.lower()
    for untrue in ["SECRET", "changed this test", "Not attempted", "Not answered", "Not passed"]:
        assert untrue not in page
    run(course, "report", "quiz")
    assert "you simplify" in (course.root / "reports/quiz.html").read_text("utf-8").lower()
    run(course, "review", "quiz")
    assert "photos" not in (course.root / "reviews/quiz.html").read_text("utf-8")


def test_marks_outlast_grading_again_and_follow_new_points(course):
    mark_all(course, "pdf")
    master = nbformat.read(path := course.source("quiz") / "quiz.ipynb", 4)
    master.cells[5].metadata.nbgrader.points = 8
    nbformat.write(master, path)
    run(course, "grade", "quiz", "--yes", "--force")
    assert (scores(course, "pdf"), scores(course, "photos")) == ([2, 6, 2], [None] * 3)


def test_other_pages_are_marked_anew_and_a_notebook_is_tested(course):
    for student in ("pdf", "photos"):
        mark_all(course, student)
    quiz.save(course, "submitted/pdf/quiz/quiz.pdf", document(3, 4, 5))
    quiz.save(course, "submitted/photos/quiz/quiz.ipynb", quiz.answered(course))
    run(course, "grade", "quiz")
    assert scores(course, "pdf") == scores(course, "photos") == [None] * 3
    desk = Desk(course, "quiz")
    assert pages_in(" ".join(work(desk, "pdf", WHY)["pages"])) == [3, 4, 5]
    assert [look(desk, one, LARGE)["automatic"] for one in ("pdf", "photos")] == [None, 4]


def test_a_packet_has_each_page_once_and_is_split_when_they_are_many(course, desk, monkeypatch):
    [whole] = packets.write_packets(desk, "ann", by_section=False)
    assert sorted(pages_in(whole.path.read_text("utf-8"))) == [1, 2, 3, 4, 5, 6, 7, 8]
    monkeypatch.setattr(packets, "MAX_PAGES_SIZE", 1)
    parts = packets.write_packets(desk, "ann", by_section=False)
    assert len({part.path for part in parts}) >= 6
    assert sum(len(part.answers) for part in parts) == len(whole.answers)
    carried = [pages_in(part.path.read_text("utf-8")) for part in parts]
    assert [1, 2] in carried
    assert sum(map(len, carried)) == 8


def test_the_parts_of_a_question_go_to_one_marker(desk):
    shares = packets.write_packets(desk, "ann,bo", by_section=False)
    asked = [{answer.question for answer in share.answers} for share in shares]
    assert {TWO, LARGE} in asked


def test_a_scan_from_an_email_is_collected(course):
    run(
        course,
        "collect",
        "quiz",
        quiz.save(course, "damaged exam scan.pdf", document(9)),
        "--replace",
    )
    run(course, "grade", "quiz")
    assert pages_in(" ".join(work(Desk(course, "quiz"), "damaged", WHY)["pages"])) == [9]


@pytest.mark.slow
def test_nbgraders_own_command_leaves_the_same_to_a_person(course):
    assert (
        nbgrader(course.root, "autograde", "quiz", "--student", "code", "--force").returncode == 0
    )
    assert scores(course, "code") == [None] * 3
    assert pages_in(" ".join(work(Desk(course, "quiz"), "code", WHY)["pages"])) == [7]
