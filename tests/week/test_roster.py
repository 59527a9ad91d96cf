import io

import openpyxl
import pytest

from course_svm._errors import CourseError
from course_svm.classroom._gradebook.students import enrolled
from tests.week.quiz import BLACKBOARD, CANVAS, MOODLE, run, save

LIST = "id,name,email\n007,张三,z@example.edu\n0120,欧阳娜娜,o@example.edu\n"


def load(course, text, *options, encoding="utf-8"):
    return run(course, "roster", save(course, "list.csv", text, encoding), *options)


def students(course):
    with course.gradebook() as gradebook:
        return {person.id: person.name for person in enrolled(gradebook)}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LIST, "utf-8"),
        (LIST, "utf-8-sig"),
        (LIST.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("\ufeff" + LIST, "utf-16-be"),
        (LIST, "gbk"),
        (LIST.replace(",", ";"), "gbk"),
        (LIST.replace("\n", "\r"), "utf-8"),
        ("Name list, spring;;\n;;\n" + LIST.replace(",", ";").replace("\n", "\n;;\n"), "utf-8"),
        ("sep=;\n" + LIST.replace(",", " ; "), "utf-8"),
        (LIST.replace("id,name,email", "学号,姓名,邮箱"), "gbk"),
        (LIST.replace("id,name", "STUDENT_ID,Full Name").replace("007", '="007"'), "utf-8"),
        (LIST.replace("007", "００７").replace("0120", "0120.0") + "Total,2,\n", "utf-8"),
        ("First Name,Last Name,Student ID\n三,张,007\n娜娜,欧阳,0120\n", "utf-8"),
    ],
)
def test_a_list_means_the_same_however_it_was_saved(course, text, encoding):
    load(course, text, encoding=encoding)
    assert students(course) == {"007": "张三", "0120": "欧阳娜娜"}


@pytest.mark.parametrize(
    ("text", "encoding", "domain"),
    [(CANVAS, "utf-8", ""), (MOODLE, "utf-8", "@example.edu"), (BLACKBOARD, "utf-16", "")],
    ids=["Canvas", "Moodle", "Blackboard"],
)
def test_each_gradebook_gives_its_students_and_no_other_row(course, text, encoding, domain):
    load(course, text, encoding=encoding)
    expected = {"ada": "Ada Lovelace", "bo_li": "Bo Li", "li": "Bo Li"}
    assert students(course) == {name + domain: full for name, full in expected.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_are_not_taken_for_chinese(course, encoding):
    text = BLACKBOARD.replace('"Lovelace"\t"Ada"', '"Müller-Peña"\t"Zoë"')
    load(course, text, encoding=encoding)
    assert students(course)["ada"] == "Zoë Müller-Peña"


def test_one_chinese_name_in_a_long_gradebook_is_read_from_gbk(course):
    load(course, CANVAS + "马云飞,104,00020,ma,A,,,\n", encoding="gbk")
    assert students(course)["ma"] == "马云飞"


def test_ids_alone_need_no_header(course):
    load(course, "ada\n\n007\n")
    assert students(course).keys() == {"ada", "007"}


def test_another_encoding_can_be_named(course):
    load(course, "id,name\n1,Иван Петров\n", "--encoding", "cp1251", encoding="cp1251")
    assert students(course) == {"1": "Иван Петров"}


def test_loading_again_updates_and_removes_nobody(course):
    load(course, "id,name\nada,Ada Byron\nbo,Bo Li\n")
    printed = load(course, "id,name\nADA,Ada Lovelace\ncy,Cy Young\n")
    assert students(course) == {"ada": "Ada Lovelace", "bo": "Bo Li", "cy": "Cy Young"}
    assert "1 added, 1 updated" in printed
    assert "still enrolled:\n  bo" in printed


def test_zeros_that_excel_dropped_make_no_second_student_but_another_name_does(course):
    load(course, "id,name\n007,张三\n008,李四\n")
    load(course, "id,name\n7,张三\n8,王五\n")
    assert students(course) == {"007": "张三", "008": "李四", "8": "王五"}


def test_a_gradebook_finds_the_students_of_an_earlier_list(course):
    load(course, "id,name\n00017,Ada Lovelace\n00018,Bo Li\n00019,Bo Li\n")
    assert "0 added, 3 updated" in load(course, CANVAS)


NUMBERED = "ID,Student ID,Name\n1,2027001,Ada Lovelace\n2,2027002,Bo Li\n"
SHIFTED = "ID,Student ID,Name\n1,2027003,Bo Young\n2,2027001,Ada Lovelace\n3,2027002,Bo Li\n"


def test_a_column_of_row_numbers_is_not_taken_for_the_ids(course):
    assert 'in the column "Student ID"' in load(course, NUMBERED)
    assert "1 added, 0 updated" in load(course, SHIFTED)
    assert students(course) == {
        "2027001": "Ada Lovelace",
        "2027002": "Bo Li",
        "2027003": "Bo Young",
    }


def test_a_course_that_has_row_numbers_as_ids_keeps_them_with_their_students(course):
    load(course, "ID,Name\n1,Ada Lovelace\n2,Bo Li\n")
    assert "0 added" in load(course, NUMBERED)
    with pytest.raises(CourseError, match="row 2 gives Bo Young the id 1, which is Ada Lovelace's"):
        load(course, SHIFTED)
    assert students(course) == {"1": "Ada Lovelace", "2": "Bo Li"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("id,name\n1,Wei Zhang", "id,name\n1,Wei Wang"),
        ("id,name\n1,张三\n2,张三丰", "id,name\n1,张三丰\n2,张三"),
        ("id,name\nli,Bo Li", "id,name\nli,Mei Li"),
        ("id,name\n2027001,张三", "id,name\n2027001,张四"),
        ("id,name,email\nli,Bo Li,none", "id,name,email\nli,Cy Young,none"),
        ("id,name\nw1,Wei Li\nw2,Wei Wu", "id,name\nw1,Wei Wu\nw2,Wei Li"),
        (
            "Identifier,Full name,Grade\nParticipant 7,Bo Li,",
            "Identifier,Full name,Grade\nParticipant 7,Bo Wu,",
        ),
    ],
)
def test_an_id_passes_to_another_name_only_on_request(course, first, second):
    load(course, first)
    before = students(course)
    with pytest.raises(CourseError, match="--rename"):
        load(course, second)
    assert students(course) == before
    load(course, second, "--rename")
    assert students(course).keys() == before.keys() and students(course) != before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("id,name\njs,Jon Smith", "id,name\njs,John Smith"),
        ("id,name\n1,Ada Lovelace", 'id,name\n1,"Lovelace, Ada K."'),
        ("id\n1", "id,name\n1,Ada Lovelace"),
        ("id,name,email\n1,张三,z@example.edu", "id,name,email\n1,San Zhang,z@example.edu"),
        ("Student,ID,SIS Login ID\nBob Li,90210,li", "Student,ID,SIS Login ID\nRobin Wu,90210,li"),
    ],
)
def test_an_ordinary_change_of_name_needs_no_request(course, first, second):
    load(course, first)
    assert "0 added, 1 updated" in load(course, second)


def test_moodles_number_for_another_assignment_makes_no_new_student_an_old_one(course):
    load(course, MOODLE)
    load(course, MOODLE.replace('"Ada Lovelace",ada@', '"Cy Young",cy@'))
    assert students(course)["ada@example.edu"] == "Ada Lovelace"
    assert students(course)["cy@example.edu"] == "Cy Young"


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_a_registrars_workbook_is_read(course):
    rows = [
        ["名单"],
        [],
        [None, "序号", "学号", "姓名"],
        [None, 1, 202700100001, "张三"],
        [None, 2, "007", "Li, Bo"],
    ]
    content = workbook(cover=[["Name", "SVM"]], hidden=rows[:4], spring=rows)
    assert 'the sheet "spring"' in run(course, "roster", save(course, "class.xlsx", content))
    assert students(course) == {"202700100001": "张三", "007": "Li, Bo"}


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        (
            {"a": [["id"], ["ada"]], "b": [["id"], ["bo"]]},
            'one sheet of students, and has "a", "b"',
        ),
        ({"a": [["id", "name"], [110101200701011234, "Ada"]]}, "row 2 .* which Excel rounded"),
        (
            {"a": [["Class list"], [], ["id", "name"], [None, "Ada"], ["bo", "Bo"]]},
            r"row 4 \(Ada\) has no id",
        ),
        ({}, "no students"),
        ({"a": [["id"], *[[]] * 200, {"XFD": "far"}]}, "spans over 2,000,000 cells"),
    ],
)
def test_a_workbook_that_is_unclear_is_refused_with_the_cause(course, sheets, cause):
    with pytest.raises(CourseError, match=cause):
        load(course, workbook(**sheets))


def test_every_faulty_row_is_named_and_nobody_is_enrolled(course):
    text = "Class list\nid,name\nada,Ada\n\n,Bo\nAda,Cy\n../x,Dee\n2.02E+11,Eve\nfine,Fay\n"
    with pytest.raises(CourseError) as error:
        load(course, text)
    faults = str(error.value).splitlines()[1:]
    expected = ["5 (Bo) has no id", "6 (Cy) repeats the id Ada of row 3", "7 (Dee)", "8 (Eve)"]
    assert len(faults) == 4
    assert all(part in fault for part, fault in zip(expected, faults, strict=True))
    assert students(course) == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no students"),
        (b"id,name\n", "no students"),
        (b"name,room\nAda,4\n", "no column of student ids"),
        (b"Ada Lovelace,17\nBo Li,18\n", "no column of student ids"),
        (b'id,name\n1,"Ada\n2,Bo\n3,Cy\n', "row 2.*quot"),
        (b"PK\x03\x04...", "Save the table as CSV"),
        (b"id\n" * 7_000_000, "larger than 20 MB"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_class_list_is_refused_with_the_cause(course, content, cause):
    with pytest.raises(CourseError, match=cause):
        load(course, content)
