"""The marking page in Chinese, typed at with an input method."""

import re
from contextlib import chdir

import pytest
from playwright.sync_api import expect

from course_svm.classroom._gradebook.markbook import ELSEWHERE, MASTER, Event
from course_svm.classroom._pages.marking.desk import Desk
from course_svm.classroom._pages.marking.packets import write_packets
from course_svm.classroom._pages.markup import TEMPLATES, _messages_in, _translations
from course_svm.locale import speaking
from tests.languages.editions import english_in
from tests.languages.test_feedback import chinese_course, words
from tests.marking.proofs import stored
from tests.marking.test_in_browser import press, serving
from tests.week import quiz

SCRIPT = "\n".join(path.read_text("utf-8") for path in sorted(TEMPLATES.rglob("*.js")))


def compose(page, text, key=None):
    """As an input method does. It may report a `key` of its own on the way."""
    browser = page.context.new_cdp_session(page)
    ends = {"selectionStart": len(text), "selectionEnd": len(text)}
    browser.send("Input.imeSetComposition", {"text": text, **ends})
    if key:
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})
    browser.send("Input.insertText", {"text": text})


@pytest.fixture
def desk(tmp_path):
    course = chinese_course(tmp_path)
    quiz.run(course, "grade", "quiz")
    with chdir(course.root):
        yield Desk(course, "quiz")


def test_the_page_is_given_every_message_of_its_script():
    messages = {one for forms in _messages_in(SCRIPT) for one in forms}
    with speaking("zh"):
        assert set(_translations(SCRIPT)) == messages
    assert not _translations(SCRIPT)
    assert {MASTER, ELSEWHERE} <= messages
    assert all(f"{{time}}, {{who}} {one}: {{before}} → {{after}}." in messages for one in Event)
    code = re.sub(r"(?m)(^| )// .*|throw new Error.*", "", SCRIPT)
    sentences = {one for one in re.findall(r'"([^"\n]*)"', code) if english_in(one)}
    assert sentences <= {*messages, *Event}


@pytest.mark.slow
def test_a_mark_is_typed_with_an_input_method(desk, page):
    with serving(desk) as server:
        page.goto(server.url)
        press(page, "p")
        compose(page, "２。５", key="Enter")
        expect(page.locator("#points")).to_have_value("2.5")
        expect(page.locator("#saved")).to_have_text("未保存")
        press(page, "c")
        compose(page, "很好", key="Escape")
        expect(page.locator("#comment")).to_be_focused()
        assert not english_in(words(page.content()).replace("Why is it even", ""))
        press(page, "Control+Enter")
        expect(page.locator("#saved")).to_have_text("已全部保存")
        assert stored(desk.course, "ada") == 2.5
        page.goto(server.url + "x")
        assert "最近一次启动" in page.content()


@pytest.mark.slow
def test_a_packet_is_in_chinese_and_the_terminals_titles_are_not(desk, page):
    (packet,) = write_packets(desk, "小王", by_section=False)
    page.goto(packet.path.as_uri())
    press(page, "a", "Enter")
    expect(page.locator("#saved")).to_have_text("1 处改动尚未存入文件")
    assert desk.tasks["quiz/test_large"].title == "1. Double it (test 2)"
