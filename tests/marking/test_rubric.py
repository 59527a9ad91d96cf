import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_svm.classroom._assignment.cells import grade_id, points
from course_svm.classroom._assignment.expansion import read_numbered
from course_svm.classroom._assignment.rubric import parse_scheme, schemes_in
from course_svm.classroom._course import installed


def scheme(source, new=new_markdown_cell, **kind):
    grading = {"grade": True, "solution": True, "points": 4} | kind
    return parse_scheme(new(source, metadata={"nbgrader": grading}))


def test_each_of_our_mark_schemes_is_a_rubric_that_adds_up():
    written = []
    for path in installed.masters().glob("source/*/*.ipynb"):
        cells = read_numbered(path).cells
        schemes = schemes_in(cells)
        written += [(schemes[grade_id(cell)], points(cell)) for cell in cells if points(cell)]
    written = [(found, worth) for found, worth in written if found.is_announced]
    assert len(written) >= 100
    for found, worth in written:
        assert found.total == worth
        assert (1 if found.is_for_test else 2) <= len(found.items) <= 9
        assert "SOLUTION" not in found.model + found.advice


def test_a_student_is_told_only_the_first_sentence():
    found = scheme(
        "=== BEGIN SOLUTION ===\nSo.\n\n**Mark scheme**\n\n"
        "- 3 points: a remedy, e.g. pruning at $x. y$ or 2.2. Accept their numbers.\n"
        "- 1 point: the converse,\n  in full.\n\nOther ways earn the same.\n=== END SOLUTION ==="
    )
    assert [(item.share, item.text, item.advice) for item in found.items] == [
        (0.75, "A remedy, e.g. pruning at $x. y$ or 2.2.", "Accept their numbers."),
        (0.25, "The converse, in full.", ""),
    ]
    assert (found.model, found.advice) == ("So.", "Other ways earn the same.")


@pytest.mark.parametrize(
    "found",
    [
        scheme("### Marking Scheme:\n* **2.5 pts**: One\n* **1,5 marks** - Two"),
        scheme("**Rubric:**\r\n1. (2.5 points) one\r\n2. [1.5 points] two\r\n"),
        scheme("**Mark scheme**\n- 2.5 分：one\n- 1.5分: two"),
        scheme("Mark scheme\n- 2.5: one\n- 1.5 अंक: two"),
        scheme("**解**\n\n- 1: 甲\n\n**评分标准**：\n\n- （2.5 分）：one\n- **1.5 分**：two"),
        scheme("## Barème\n- 2,5 points\xa0: one\n- 1,5 : two"),
        scheme("**Bewertung**\n- 2,5: one\n- 1,5: two"),
        scheme("x = 1\n# Bewertung\n# - 2,5 Pkt.: one\n# - 1,5 Punkte: two", new_code_cell),
        scheme("- 5 points: no\n\nMark scheme\n- 5 points: one\n- 3 points: two"),
        scheme("x = 1\n# Mark scheme\n# - 2.5 points: one\n# - 1.5 points: two", new_code_cell),
        scheme(
            "Do it.\n=== BEGIN MARK SCHEME ===\n- 2.5 points: one\n- 1.5 points: two\n"
            "=== END MARK SCHEME ===",
            task=True,
        ),
    ],
)
def test_a_mark_scheme_may_be_typed_in_many_ways(found):
    assert [(item.share, item.text) for item in found.items] == [(0.625, "One"), (0.375, "Two")]


def test_deductions_alone_start_from_full_marks():
    assert [item.share for item in scheme("Rubric\n- -1 point: a slip").items] == [1, -0.25]


def test_the_title_parts_the_model_answer_from_the_scheme_in_any_language():
    found = scheme("所以成立。\n\n**评分标准**\n\n- 4 分：写出方程。也可用对偶。\n\n其他方法同分。")
    assert (found.model, found.advice) == ("所以成立。", "其他方法同分。")
    assert (found.items[0].text, found.items[0].advice) == ("写出方程。", "也可用对偶。")


@pytest.mark.parametrize(
    "source",
    ["**Steps**\n- 1: solve\n- 2: check", "Cases:\n- 2 points: a line", "# Odds\n- 3:1 on"],
)
def test_a_list_in_the_model_answer_is_not_shown_to_students(source):
    found = scheme(source)
    assert (found.items, found.is_announced, found.model) == ((), False, source)


def test_a_title_or_a_list_promises_items_but_hidden_prose_does_not():
    def task(words):
        return scheme(f"=== BEGIN MARK SCHEME ===\n{words}\n=== END MARK SCHEME ===", task=True)

    for found in (scheme("**Mark scheme**\nTwo for a sum."), task("- two points for a sum")):
        assert found.is_announced and not found.items
    assert not task("One point for good names.").is_announced
