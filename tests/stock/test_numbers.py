"""Numbers, points, totals and references follow the cells."""

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from course_svm._errors import CourseError
from course_svm.classroom._assignment.expansion import Expand
from course_svm.classroom._assignment.questions import outline_of
from tests.grading.toy import cell, master_cells


def question(name, text="", points=2, written=False, heading="", minutes=20):
    heading = heading or name.title()
    ask = new_markdown_cell(f"### {heading}\n<!-- @question minutes={minutes} -->\n\n{text}")
    if written:
        return [ask, cell(name, "Because.", "markdown", solution=True, points=points)]
    check = f"@checks.run\ndef check({name}):\n    pass"
    return [ask, cell(name, f"{name} = 1", solution=True), cell(f"t_{name}", check, points=points)]


def part(name):
    return [new_markdown_cell(f"## {name.title()}\n<!-- @part id={name} -->")]


def expanded(*groups):
    cells = [new_markdown_cell("# Title\n\n{{=overview}}"), *sum(groups, [])]
    return Expand().preprocess(new_notebook(cells=cells), {})[0].cells


def text(*groups):
    return "\n".join(one.source for one in expanded(*groups))


def test_parts_and_questions_are_counted_in_order():
    cells = expanded(
        part("a"), question("b"), question("c", points=1), part("d"), question("e", written=True)
    )
    assert [one.source for one in cells if one.source.startswith("##")] == [
        "## Part 1. A",
        "### 1.1 B (2 points)",
        "### 1.2 C (1 point)",
        "## Part 2. D",
        "### 2.1 E (2 points, marked by a person)",
    ]
    assert cells[7].source.startswith("# Check 1.2 (1 point): run this cell")
    assert cells[7].metadata.jupyter["source_hidden"]
    assert [one.title for one in outline_of("x", {"x": cells}).questions] == [
        "1.1 B",
        "1.2 C",
        "2.1 E",
    ]


def test_the_overview_follows_a_cut():
    first, second = question("b", written=True), question("c", written=True)
    assert (
        "Allow about 60 minutes. There are 6 points: 2 from the checks, and 4 for two written "
        "answers that a person reads."
    ) in text(question("a"), first, second)
    assert "4 points: 2 from the checks, and 2 for one written answer that" in text(
        question("a"), question("b", written=True)
    )
    assert "about 2½ hours. There are 2 points, all from" in text(question("a", minutes=140))


def test_a_reference_follows_its_question_and_an_optional_one_goes_with_it():
    def last():
        return question("c", "As in {{#b}}. [[See {{#a}} of Part {{#p}} too.]] Use [[1], [2]].")

    assert "As in 1.2. See 1.1 of Part 1 too. Use [[1], [2]]." in text(
        part("p"), question("a"), question("b"), last()
    )
    assert "As in 1.1. Use [[1], [2]]." in text(part("p"), question("b"), last())
    with pytest.raises(CourseError, match=r"refers to \{\{#b\}\}, and there is no such"):
        text(last())


@pytest.mark.parametrize(
    ("heading", "shown"),
    [
        ("第 {{#}} 题（{{=points}} 分）", "第 1 题（6 分）"),
        ("宽度（4 分）", "1 宽度（6 分）"),
        ("Aufgabe {{#}} [{{=points}} Punkte]", "Aufgabe 1 [6 Punkte]"),
        ("Width (1 mark)", "1 Width (6 marks)"),
        ("五个点（10分钟）", "1 五个点（10分钟） (6 points)"),
    ],
)
def test_a_heading_in_any_language_states_its_points(heading, shown):
    assert expanded(question("a", points=6, heading=heading))[1].source == f"### {shown}"


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("### A\n<!-- @question minute=5 -->", "'minute=5' .* cannot be read"),
        ("### A\nText.\n<!-- @question -->", "just under a heading"),
        ("### A\n<!-- @question -->\n### B\n<!-- @question -->", "“A” has no answer cell"),
        ("## P\n<!-- @part id=a -->\n### A\n<!-- @question -->", "shares the id a"),
    ],
)
def test_a_faulty_comment_is_refused(source, says):
    with pytest.raises(CourseError, match=says):
        expanded([new_markdown_cell(source), *question("a")[1:]])


def test_a_plain_master_stays_as_it_is():
    def plain():
        return [
            *master_cells(),
            new_markdown_cell("{{#items}} [[a {{#b}}]] <!-- question 1 -->", id="x"),
        ]

    assert Expand().preprocess(new_notebook(cells=plain()), {})[0].cells == plain()
