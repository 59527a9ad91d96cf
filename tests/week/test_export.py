import csv
import io
import shutil

import pytest

from course_svm._errors import CourseError
from tests.week import quiz
from tests.week.quiz import run, save
from tests.week.test_roster import workbook

HEADER = "Student,ID,SIS Login ID,Quiz (7),Essay (8)\n    Points Possible,,,10.00,5.00\n"


def rows(course, *options):
    printed = run(course, "export", "-o", "grades.csv", *options)
    text = (course.root / "grades.csv").read_text(encoding="utf-8-sig")
    return {row["student_id"]: row for row in csv.DictReader(io.StringIO(text))}, printed


def fill(course, text, *options, encoding="utf-8"):
    into = save(course, "lms.csv", text, encoding)
    printed = run(course, "export", "quiz", "--into", into, "-o", "out.csv", *options)
    return (course.root / "out.csv").read_bytes(), printed


def test_only_certain_grades_are_exported_and_the_rest_are_listed(graded):
    table, printed = rows(graded)
    scores = {student: row["score"] for student, row in table.items()}
    assert scores == {"ada": "10", "bo": "3.5", "cy": "", "dee": "", "eve": "", "fay": "2"}
    for line in ["cy: awaiting marks", "dee: needs attention", "eve: missing"]:
        assert f"{line}: left blank" in printed


def test_points_lost_to_a_mishap_are_listed(course):
    run(course, "roster", save(course, "class.csv", "id,name\nada,Ada"))
    quiz.collect(course, {"ada/quiz.ipynb": quiz.answered(course, double="double = input()")})
    run(course, "grade", "quiz")
    quiz.mark(course, "ada", 4)
    table, printed = rows(course)
    assert table["ada"]["score"] == "4"
    assert "ada: input() was called in the answer double" in printed


def test_blanks_become_zero_only_on_request(graded):
    for option, expected in [
        ("--zero-missing", ["", "", "0"]),
        ("--zero-ungraded", ["0", "0", ""]),
    ]:
        table, _ = rows(graded, "quiz", option)
        assert [table[student]["score"] for student in ("cy", "dee", "eve")] == expected


def test_a_name_is_neither_a_formula_nor_two_columns(graded):
    bo = rows(graded)[0]["bo"]
    assert (bo["first_name"], bo["last_name"]) == ("'=1+1 <b>Smith,", "Jr.</b>")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(("separator", "point"), [(",", "."), (";", ","), ("\t", ".")])
def test_every_other_byte_of_the_gradebook_is_kept(graded, encoding, separator, point):
    layout = (
        "成绩单\r\n\r\nStudent|ID|SIS Login ID|Notes|Quiz (7)|Essay (8)\r\n"
        "    Points Possible||||10.00|5.00\r\n"
        '"Lovelace, Ada"|01|ada|"said ""hi""|\r\ntwice"|{}|04.50\r\n'
        "|||||\r\n"
        '张三 |2|fay||"{}"|=1+1\r\n'
        "欧阳娜娜|3|bo|x|{}"
    )
    before, after = (
        layout.format(*scores).replace("|", separator).replace(".", point)
        for scores in (["", "", ""], [10, 2, 3.5])
    )
    assert fill(graded, before, encoding=encoding)[0] == after.encode(encoding)


def test_marks_entered_in_the_lms_are_kept_or_their_replacement_is_told(graded):
    before = HEADER + "A,1,ada,EX,\nB,2,bo,9,\nC,3,cy,,\nD,4,dee,N/A,\nE,5,eve,7,\nZ,6,zed,,\n"
    content, printed = fill(graded, before, "--zero-missing", "--zero-ungraded")
    assert content.decode() == before.replace("bo,9", "bo,3.5").replace("cy,", "cy,0")
    for line in [
        "ada: EX is kept",
        "3.5 replaces 9",
        '"7" is kept',
        "zed: row 8",
        "fay: handed in",
    ]:
        assert line in printed


def test_grades_are_scaled_to_the_gradebooks_maximum(graded):
    content, printed = fill(graded, HEADER + "B,2,bo,,\n", "--column", "essay")
    assert content.decode().endswith("B,2,bo,,1.75\n")
    assert "from a maximum of 10 to the gradebook's 5" in printed


def test_a_plain_list_can_be_filled(graded):
    assert fill(graded, "id;quiz\nbo;\n", "--out-of", 100)[0] == b"id;quiz\nbo;35\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER.replace("Quiz", "Quizzical") + "A,1,ada,,\n", r"(?s)No column.*--column.*Essay"),
        (HEADER.replace("Quiz", "Quiz A").replace("Essay", "Quiz B") + "A,1,ada,,\n", "Several"),
        (HEADER.replace("10.00", '"1,000"') + "A,1,ada,,\n", "--out-of"),
        (HEADER.replace("10.00", "0") + "A,1,ada,,\n", "cannot be scaled"),
        (HEADER + "A,1,ada,,\nA,2,ada,,\n", "repeats an id, in rows 3"),
        (HEADER + "Z,1,zed,,\n", "Nobody in lms.csv is on the roster"),
    ],
    ids=range(6),
)
def test_what_is_unclear_is_asked_and_nothing_is_written(graded, text, cause):
    with pytest.raises(CourseError, match=cause):
        fill(graded, text)
    assert not (graded.root / "out.csv").exists()


@pytest.mark.parametrize("name", ["gradebook.db", "nbgrader_config.py", "grades.xlsx"])
def test_the_output_cannot_replace_a_file_of_another_kind(graded, name):
    before = {path: path.read_bytes() for path in graded.root.glob("*.*")}
    with pytest.raises(CourseError, match=r"ends in \.csv"):
        run(graded, "export", "-o", name)
    assert {path: path.read_bytes() for path in graded.root.glob("*.*")} == before


def test_an_assignment_that_was_never_collected_is_not_filled_with_zeros(course):
    run(course, "roster", save(course, "class.csv", "id\nada\n"))
    with pytest.raises(CourseError, match="everyone would get 0"):
        fill(course, HEADER + "Ada,1,ada,,\n", "--zero-missing")


def test_without_an_assignment_every_column_that_is_recognised_is_filled(graded):
    for name in ("pop_quiz", "essay", "exam"):
        shutil.copytree(graded.source("quiz"), graded.source(name))
    for name in ("pop_quiz", "exam"):
        save(graded, f"submitted/bo/{name}/quiz.ipynb", "{}")
    before = (
        "Student,ID,SIS Login ID,Week 1 quiz (7),Essay (8),Week 2 pop quiz (9)\n"
        "    Points Possible,,,20.00,5.00,5.00\nA,1,ada,,,\nB,2,bo,,,\n"
    )
    into = save(graded, "lms.csv", before)
    printed = run(graded, "export", "--into", into, "-o", into, "--zero-missing")
    assert into.read_text("utf-8") == before.replace("ada,,,", "ada,20,,0").replace("bo,", "bo,7")
    assert "No column is clearly that of exam" in printed
    assert "No work has been collected for essay" in printed
    assert "bo, pop_quiz: not yet graded" in printed


def test_moodle_needs_the_assignment_and_is_told_the_order_of_uploads(graded):
    sheet = "标识符,用户名,成绩,最高分\n参与人11,ada,,20.00\n"
    content, printed = fill(graded, sheet)
    assert content.decode() == sheet.replace("ada,", "ada,20")
    assert "before you upload the feedback zip" in printed
    with pytest.raises(CourseError, match="for one assignment"):
        run(graded, "export", "--into", "lms.csv", "-o", "out.csv")


def test_grades_that_moodle_would_skip_are_named_and_not_counted(graded):
    quiz.mark(graded, "ada", 4.5)
    sheet = (
        "Identifier,Username,Grade,Maximum Grade,Grade can be changed\n"
        "Participant 1,ada,,20.00,Yes\nParticipant 2,bo,,20.00,No\nParticipant 3,fay,,20.00,Yes\n"
    )
    chinese = sheet.replace("Grade can be changed", "允许更改成绩").replace("No", "否")
    for text in (sheet, chinese):
        content, printed = fill(graded, text)
        assert content.decode() == text.replace("fay,", "fay,4")
        assert "Wrote 1 grade " in printed
        assert "ada: 21 is not written. Moodle takes no grade above 20" in printed
        assert "bo: 7 is not written. Its grade is locked" in printed
    assert "fay: 40 is not written" in fill(graded, sheet, "--out-of", 200)[1]


def test_moodles_scale_takes_only_its_own_steps(graded):
    rows = [f'Participant {n},{who},,"2\n6\n10"\n' for n, who in enumerate(["ada", "bo"], 1)]
    sheet = "".join(["Identifier,Username,Grade,Scale\n", *rows])
    with pytest.raises(CourseError, match=r"on a scale \(2, 6, 10\)"):
        fill(graded, sheet)
    content, printed = fill(graded, sheet, "--out-of", 10)
    assert content.decode() == sheet.replace("ada,", "ada,10")
    assert "Wrote 1 grade " in printed and "bo: 3.5 is not written" in printed


@pytest.mark.parametrize(
    "sheet",
    [
        "Identifier,Username,Status,Grade,Maximum Grade\nParticipant 1,eve,Submitted,,10\n",
        "Username,quiz [Total Pts: 10 Score] |9\neve,Needs Grading\n",
    ],
)
def test_work_that_the_lms_has_is_not_missing(graded, sheet):
    content, printed = fill(graded, sheet, "--zero-missing")
    assert content.decode() == sheet
    assert "has work of theirs" in printed


def test_a_draft_that_was_collected_without_the_worksheet_gets_no_grade(graded):
    sheet = "Identifier,Username,Status,Grade,Maximum Grade\nParticipant 1,ada,Draft,,10\n"
    content, printed = fill(graded, sheet)
    assert content.decode() == sheet
    assert "This is a draft" in printed


def test_a_row_with_a_classmates_name_gets_no_grade(graded):
    content, printed = fill(graded, "id,name,quiz\nbo,Ada Lovelace,\nfay,San Zhang,\n")
    assert content == b"id,name,quiz\nbo,Ada Lovelace,\nfay,San Zhang,2\n"
    assert "row 2 (Ada Lovelace) is nobody on the roster" in printed


def test_a_workbook_is_not_filled_in(graded):
    with pytest.raises(CourseError, match='Save its sheet "marks" as CSV'):
        fill(graded, workbook(marks=[["id", "quiz"], ["ada", None]]))
