"""The marking page and a packet, driven by the keyboard."""

import threading
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from course_svm.classroom._pages.marking.desk import Desk
from course_svm.classroom._pages.marking.server import listen
from tests.browser import PATIENCE
from tests.marking import proofs
from tests.marking.proofs import HOSTILE, LARGE, STYLE, WRITERS, change, look, send, stored
from tests.week import quiz
from tests.week.quiz import run

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def serving(desk, marker="ann", port=0):
    with listen(desk, marker, port) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def press(page, *keys):
    for key in keys:
        page.locator("#desk aside:not([inert])").wait_for(state="attached")
        page.keyboard.press(key)


def on_show(page):
    """The simulated students sign their proofs."""
    return page.locator("#answer", has_text="Proof").inner_text().partition(":")[0][-2:]


def find(page, student):
    press(page, "/")
    page.keyboard.type(student + "\n")
    expect(page.locator("#answer")).to_contain_text(f"Proof {student}")


def add_item(page, points, text):
    press(page, "e", *points, "Tab")
    page.keyboard.insert_text(text)


def retype(field, text):
    """In Firefox, Playwright's `fill` adds to a number and does not replace it."""
    for key in ("ControlOrMeta+a", "Backspace", *text):
        field.press(key)


def marks_file(page, folder):
    """Playwright hears of no download in Firefox, so look for the finished file."""
    page.keyboard.press("s")
    for _ in range(10 * PATIENCE):
        page.wait_for_timeout(100)
        for path in (folder / "downloads").iterdir():
            if path.suffix in ("", ".json") and path.read_bytes().endswith(b"]}"):
                return path
    pytest.fail("The browser saved no file of marks.")


def saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")


def test_ten_students_take_twenty_keys_and_one_page_load(course, desk, page):
    seen = {}
    with serving(desk) as server:
        page.goto(server.url)
        page.evaluate("window.isFirstLoad = true")
        press(page, "Enter")  # a slip of the finger gives nobody 0
        expect(page.locator("#hint")).to_contain_text("Tick an item")
        assert "Name of" not in page.inner_text("body")
        assert page.locator("#model math").count() == 1
        for key in "aaaaaa1120":
            student = on_show(page)  # waits for the answer
            seen[student] = (key, page.inner_html("#answer"))
            press(page, key, "Enter")
        expect(page.locator("#done")).to_contain_text("no answer is left")
        saved(page)
    points = {"a": 4, "1": 2, "2": 1, "0": 0}
    assert {one: stored(course, one) for one in WRITERS} == {
        one: points[key] for one, (key, _) in seen.items()
    }
    assert list(seen) != WRITERS
    assert '<img src="data:image/png' in seen["s1"][1]
    assert "And my own cell goes on." in seen["s4"][1]
    assert "&lt;script&gt;" in seen["s2"][1]
    assert page.evaluate("[window.isFirstLoad, window.ran]") == [True, None]


@pytest.mark.slow
def test_comments_undo_flags_the_rubric_and_a_tests_score(course, desk, page):
    with serving(desk) as server:
        page.goto(server.url)
        first = on_show(page)
        press(page, "1", "+", "c")
        page.keyboard.insert_text(r"Why $\frac12$? " + HOSTILE)
        expect(page.locator("#preview mfrac")).to_be_visible()
        press(page, "Control+Enter")
        second = on_show(page)
        press(page, "2", "r", "Enter", "Enter", "u")
        expect(page.locator("#comment")).to_have_value(r"Why $\frac12$? " + HOSTILE)
        expect(page.locator("#saved")).to_have_text("Not saved")
        assert on_show(page) == second

        press(page, "f", "Enter")
        saved(page)
        events = [(one["event"], one["score"]) for one in look(desk, second)["history"]]
        assert events == [("marked", 1), ("undid a mark", None), ("marked", None)]
        press(page, "w")
        expect(page.locator("#notebook")).to_contain_text("def double")
        press(page, "w", "n")
        add_item(page, "-0.5", "A slip.")
        retype(page.locator("#rubric [type=number]").first, "3")
        press(page, "Enter")
        expect(page.locator("#items")).to_contain_text("−0.4A slip.")
        expect(page.locator("#who")).to_contain_text("Name of")
        expect(page.locator("#filter")).to_contain_text("Flagged (1)")

        find(page, first)
        press(page, "3", "ArrowRight")
        expect(page.locator("#hint")).to_contain_text("x to drop it")
        press(page, "x")
        expect(page.locator("#points")).to_have_value("2.5")  # typed points stay as they are

        find(page, "s3")
        page.select_option("#question", "quiz/test_large")
        expect(page.locator("#answer")).to_contain_text("x * x")
        press(page, "p", "3", "Enter")
        expect(page.locator("#hint")).to_contain_text("reason")
        press(page, *"c1K", "Control+Enter")  # straight from the points box
        saved(page)
        assert (stored(course, first), stored(course, "s3", "test_large")) == (2.5, 3)
        assert look(desk, "s3", LARGE)["marks"][0]["mark"]["comment"] == "1K"

        press(page, "/", *"s3", "Enter")
        expect(page.locator("#comment")).to_have_value("1K")
        press(page, "p", "Backspace", "Enter")
        saved(page)
    assert stored(course, "s3", "test_large") == 0
    assert look(desk, "s3", LARGE)["marks"][0]["mark"]["comment"] == ""
    assert page.evaluate("window.ran") is None


@pytest.mark.slow
def test_a_dropped_connection_is_loud_and_loses_nothing(course, desk, page):
    with serving(desk) as server:
        page.goto(server.url)
        student = on_show(page)
    press(page, "a", "Enter")
    expect(page.locator("#failure")).to_contain_text("NOT SAVED: 1 change")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    assert stored(course, student) is None
    with serving(desk, port=server.server_port) as again:
        page.goto(again.url)
        expect(page.locator("#progress")).to_contain_text("1 of 10")
        saved(page)
    assert stored(course, student) == 4


@pytest.mark.slow
def test_two_markers_see_a_conflict_and_settle_it(course, desk, page):
    other = page.context.browser.new_page()
    with serving(desk) as ann, serving(desk, "bo") as bo:
        for one, server, key in [(page, ann, "a"), (other, bo, "2")]:
            one.goto(server.url)
            find(one, "s0")
            press(one, key)
        press(page, "Enter")
        saved(page)
        press(other, "Enter")
        other.get_by_role("button", name="Show it").click()
        expect(other.locator("#rivals")).to_contain_text("ann gave 4")
        expect(other.locator("#rivals")).to_contain_text("bo gave 1")
        assert stored(course, "s0") is None
        other.get_by_role("button", name="Take this").first.click()
        press(other, "Enter")
        saved(other)
        assert stored(course, "s0") == 4

        press(other, "u")
        expect(other.locator("#state")).to_contain_text("Conflict")
        expect(other.locator("#history")).to_contain_text("ann gave 4 and bo gave 1")
        press(other, "x")
        saved(other)
    assert stored(course, "s0") is None
    assert [one["who"] for one in look(desk, "s0")["marks"]] == ["ann", "bo"]


@pytest.mark.slow
def test_the_items_always_add_up_and_their_edits_can_be_undone(course, desk, page):
    def scores():
        saved(page)
        return [stored(course, one) for one in ("s0", "s1", "s2")]

    send(desk, change(desk, "s0", "123"), change(desk, "s1", "12"))
    with serving(desk) as server:
        page.goto(server.url)
        press(page, "e")
        retype(page.locator("#rubric [type=number]").first, "3")
        expect(page.locator("#rubric tbody strong")).to_have_text(
            ["+2.4", "+0.8", "+0.8", "−0.8", ""]
        )
        expect(page.locator("#sum")).to_contain_text("multiplied by 4/5")
        expect(page.locator("#effect")).to_contain_text("Scores that change: 1.")
        press(page, "Enter")
        find(page, "s2")
        press(page, "a", "Enter")
        assert scores() == [4, 3.2, 4]

        press(page, "e")
        retype(page.locator("#rubric [aria-label=Words]").nth(1), "")
        press(page, "Enter")
        assert scores() == [4, 3, 4]
        press(page, "u")
        expect(page.locator("#hint")).to_contain_text("rubric is undone")
        assert scores() == [4, 3.2, 4]

        add_item(page, "3", "An example.")
        expect(page.locator("#effect")).to_contain_text("marked again: 3.")
        press(page, "Enter")
        assert scores() == [None, None, None]
        find(page, "s0")
        expect(page.locator(".item.new")).to_contain_text("An example.")
        press(page, "Enter")
        find(page, "s2")
        press(page, "5", "Enter")
        assert scores() == [2.5, None, 4]

        find(page, "s2")
        press(page, "p", "Backspace", "3")
        expect(page.locator("#basis")).to_have_text("typed, the ticks give 4")
        press(page, "1", "c", "Control+Enter")
        expect(page.locator("#hint")).to_contain_text("from 0 to 4")
        press(page, "Escape", "p", "Backspace", "4", "Enter")
        assert scores() == [2.5, None, 4]
    assert len(look(desk, "s2")["history"]) == 3  # the last was the same mark, with its ticks


@pytest.mark.slow
def test_no_way_off_an_answer_loses_a_change_and_flags_are_seen(course, desk, page):
    send(desk, change(desk, "s0", "1"), change(desk, "s1", "1", flag="Copied?"))
    send(desk, change(desk, "s2", question=STYLE, flag="Rude?"))
    with serving(desk) as server:
        page.goto(server.url)
        expect(page.locator("#question option").nth(1)).to_contain_text("1 flagged")
        find(page, "s0")
        for leave in (
            lambda: press(page, "]"),
            lambda: press(page, "u"),
            lambda: press(page, "/", *"s5", "Enter"),
            lambda: page.select_option("#question", STYLE),
            lambda: page.select_option("#filter", "flagged"),
            lambda: page.click("#held"),
        ):
            press(page, "x", "2")
            leave()
            expect(page.locator("#hint")).to_contain_text("not saved")
            expect(page.locator("#saved")).to_have_text("Not saved")
            assert (on_show(page), page.input_value("#question")) == ("s0", proofs.WHY)
        page.reload()
        assert on_show(page) == "s0"
        press(page, "Enter")

        page.get_by_role("button", name="2 flagged").click()
        expect(page.locator("#flag")).to_have_value("Copied?")
        proofs.comment_in_formgrader(course, "s1", "See me.")
        expect(page.locator("#comment")).to_have_value("See me.")
        press(page, "f", "Enter")
        expect(page.locator("#done")).to_contain_text("1 flagged")
        saved(page)
    assert (stored(course, "s0"), stored(course, "s1")) == (3, 2)
    assert look(desk, "s1")["marks"][0]["mark"]["comment"] == "See me."


@pytest.mark.slow
def test_new_work_is_asked_for_in_a_second_packet_on_a_small_screen(course, desk, page, tmp_path):
    def new_packet():
        run(course, "mark", "quiz", "--packets", "ann")
        page.goto("about:blank")
        page.goto((course.root / "marking/quiz_ann.html").as_uri())

    others = [one for one in WRITERS if one != "s0"]
    send(desk, *(change(desk, one, "1") for one in others))
    send(desk, *(proofs.item(f"d{n}", -1, "A slip. " * 20) for n in range(5)))
    new_packet()
    assert on_show(page) == "s0"
    press(page, "a", "Enter")

    terms = "+".join(f"w_{n}x_{n}" for n in range(30))
    table = r"\begin{aligned} f &= " + terms[:75].rpartition("+")[0] + r"\end{aligned}"
    why = f"Proof s0: ${terms}$ $${terms}$$ $${table}$$"
    quiz.save(course, "submitted/s0/quiz/quiz.ipynb", quiz.answered(course, why=why))
    run(course, "grade", "quiz", "--jobs", "1")
    page.set_viewport_size({"width": 1280, "height": 650})
    new_packet()
    expect(page.locator("#question option").first).to_contain_text("(1 to mark)")
    expect(page.locator("#answer .typeset")).to_have_count(3)
    cut_off = "all => all.map(one => one.scrollWidth - one.clientWidth)"
    assert page.locator("#answer .typeset").evaluate_all(cut_off) == [0, 0, 0]
    press(page, "Enter")
    for selector in ("#hint", "#points"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    press(page, "2", "s")
    expect(page.locator("#hint")).to_contain_text("not saved")
    press(page, "Enter")
    printed = run(course, "mark", "quiz", "--merge", marks_file(page, tmp_path))
    assert "Refused" not in printed and stored(course, "s0") == 1


@pytest.mark.slow
def test_enter_keeps_the_score_of_a_reopened_test(course, desk, page):
    send(desk, change(desk, "s3", "", 0.5, question=LARGE, comment="Only a slip."))
    quiz.save(course, "submitted/s3/quiz/quiz.ipynb", quiz.answered(course))
    run(course, "grade", "quiz", "--jobs", "1")
    with serving(Desk(course, "quiz")) as server:
        page.goto(server.url)
        press(page, "Escape")
        page.select_option("#question", LARGE)
        expect(page.locator("#hint")).to_contain_text("keep the test's score")
        press(page, "Enter")
        saved(page)
        assert stored(course, "s3", "test_large") == 4
        page.keyboard.press("u")
        expect(page.locator("#state")).to_have_text("To mark · not saved")
        press(page, "x")
        saved(page)
    assert stored(course, "s3", "test_large") is None


@pytest.mark.slow
def test_the_mark_cannot_be_changed_while_a_question_is_fetched(desk, page):
    panel = page.locator("#desk aside")
    with serving(desk) as server:
        with server.turn:  # the server answers nothing meanwhile
            page.goto(server.url)
            assert panel.evaluate("panel => panel.inert")
        press(page, "a")
        expect(page.locator("#points")).to_have_value("4")
        press(page, "x", "Escape")
        with server.turn:
            press(page, "]")
            page.keyboard.type("c?")
            assert page.input_value("#comment") == ""
        page.keyboard.press("Escape")
        press(page, "c", "?")
        expect(page.locator("#question")).to_have_value(STYLE)
        expect(page.locator("#preview")).to_have_text("?")


def test_a_packet_keeps_its_progress_and_its_marks_are_merged(course, page, tmp_path):
    run(course, "mark", "quiz", "--packets", "ann=why")
    address = (course.root / "marking/quiz_ann.html").as_uri()
    page.context.set_offline(True)
    page.goto(address)
    first = on_show(page)
    add_item(page, "-0.5", "A slip.")
    press(page, "Enter", "1", "5", "Enter", "2")
    second = on_show(page)

    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#progress")).to_contain_text("1 of 10")
    assert on_show(page) == second
    press(page, "Enter", "w")
    expect(page.locator("#notebook")).to_contain_text("def double")
    press(page, "Escape")
    assert "A slip." in run(course, "mark", "quiz", "--merge", marks_file(page, tmp_path))
    assert (stored(course, first), stored(course, second)) == (1.5, 1)


def test_the_server_is_on_loopback_and_wants_its_token(desk):
    with serving(desk) as server:
        assert server.server_address[0] == "127.0.0.1"
        root = server.url.partition("?")[0]
        for request, status in [
            (Request(root), 403),
            (Request(root + "question", b"{}", {"Authorization": "guess"}), 403),
            (Request(root + "sync", b"[", {"Authorization": server.token}), 400),
        ]:
            with pytest.raises(HTTPError) as refusal:
                build_opener(ProxyHandler({})).open(request)
            assert refusal.value.code == status
