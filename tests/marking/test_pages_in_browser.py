"""Ten simulated students' handwriting, marked with the keyboard."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from course_svm.classroom._course.folder import Course
from course_svm.classroom._pages.marking.desk import Desk
from course_svm.classroom._pages.marking.packets import write_packets
from tests.marking import proofs
from tests.marking.handwriting import document
from tests.marking.proofs import LARGE, WHY, WRITERS, stored
from tests.marking.test_in_browser import marks_file, press, saved, serving
from tests.week import quiz
from tests.week.quiz import run


@pytest.fixture(scope="session")
def _scanned(tmp_path_factory):
    course = quiz.new_course(tmp_path_factory.mktemp("scanned"))
    master = quiz.master()
    master.cells.pop()  # the task
    master.cells[-1].source = proofs.MODEL
    nbformat.write(master, course.source("quiz") / "quiz.ipynb")
    for student in WRITERS:
        quiz.save(course, f"submitted/{student}/quiz/scan.pdf", document(1, 2, 3, 4))
    run(course, "grade", "quiz")
    return course


@pytest.fixture
def course(_scanned, tmp_path):
    return Course.open(shutil.copytree(_scanned.root, tmp_path / "course"))


def shows(page, number):
    page.locator("#desk aside:not([inert])").wait_for(state="attached")
    expect(page.locator("#page-number")).to_have_text(f"{number} of 4")
    expect(page.get_by_alt_text(f"Page {number}")).to_be_in_viewport()


def shape(page, number):
    box = page.get_by_alt_text(f"Page {number}").bounding_box()
    return round(box["width"]), round(box["width"] / box["height"], 2)


def test_an_answer_is_read_once_and_the_next_question_opens_where_it_was(course, desk, page):
    places = {}
    with serving(desk) as server:
        page.goto(server.url)
        for turns in "0120120120":
            shows(page, 1)
            who = page.inner_text("#who")
            places[who] = int(turns) + 1
            press(page, *"." * int(turns), "a", "Enter")
            expect(page.locator("#question")).to_have_value(LARGE)
            shows(page, places[who])
            assert page.inner_text("#who") == who
            press(page, "0", "Enter")
        expect(page.locator("#done")).to_contain_text("no answer is left")
        saved(page)
        page.reload()
        expect(page.locator("#question")).to_have_value(WHY)
        for _ in WRITERS:  # twenty keys
            page.locator("#desk aside:not([inert])").wait_for(state="attached")
            shows(page, places.pop(page.inner_text("#who")))
            press(page, "1", "Enter")
        expect(page.locator("#done")).to_contain_text("no answer is left")
        saved(page)
    for student in WRITERS:
        assert [stored(course, student, one) for one in ("test_two", "test_large", "why")] == [
            2,
            0,
            2,
        ]


@pytest.mark.slow
def test_on_printed_sheets_the_next_students_answer_is_in_the_same_place(course, page):
    run(course, "paper", "quiz")
    with serving(Desk(course, "quiz")) as server:
        page.goto(server.url)
        press(page, "PageDown", "PageDown")
        for _ in range(6):
            shows(page, 3)
            press(page, "a", "Enter")
        shows(page, 3)
        press(page, "u")
        expect(page.locator("#hint")).to_contain_text("Undone")
        expect(page.locator("#question")).to_have_value(LARGE)
        shows(page, 3)


@pytest.mark.slow
def test_a_packet_turns_zooms_and_rotates_and_its_marks_are_merged(course, desk, page, tmp_path):
    [packet] = write_packets(desk, "ann", by_section=False)
    page.goto(packet.path.as_uri())
    press(page, ".", ".", ",")
    shows(page, 2)
    width, _ = shape(page, 2)
    press(page, "z")
    shows(page, 2)
    assert shape(page, 2) == (pytest.approx(1.5 * width, abs=2), 0.75)
    press(page, "z", "z", "o")
    page.reload()
    shows(page, 1)
    assert [shape(page, number) for number in (1, 2)] == [(width, 0.75), (width, 1.33)]
    press(page, "O")
    assert {shape(page, number)[1] for number in (1, 2, 3, 4)} == {1.33}
    press(page, "a", "Enter", "a", "Enter")
    shows(page, 1)
    assert shape(page, 1)[1] == 0.75
    run(course, "mark", "quiz", "--merge", marks_file(page, tmp_path))
    marks = [
        (stored(course, one, "test_two"), stored(course, one, "test_large")) for one in WRITERS
    ]
    assert (marks.count((2, 4)), marks.count((None, None))) == (1, 9)
