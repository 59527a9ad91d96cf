"""Whose a downloaded file is."""

import shutil

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.receipt import read_receipt
from course_svm.classroom._gradebook.students import Person
from course_svm.classroom._lms.owners import Roll, Unplaced
from course_svm.classroom._lms.systems import CANVAS as CANVAS_NAMES
from tests.week.quiz import BLACKBOARD, CANVAS, MOODLE, collect, run, save, zipped
from tests.week.test_collect import enrol, time_of, work

CLASS = [
    Person("1", "Li", "Zhang"),
    Person("2", "Bo", "Berg"),
    Person("3", "Cy", "Young"),
    Person("li", "Mei", "Li"),
    Person("101", "Dee", "Dunn"),
    Person("alovelace", "Ada", "Lovelace"),
    Person("2021005", last_name="王玥"),
    Person("2021006", last_name="张三"),
    Person("eve@example.edu"),
]
CHINESE_WORKSHEET = (
    "标识符,全名,电子邮件地址,状态,成绩,最高分,可以修改成绩,上次修改（作业）,上次修改（评分）\n"
    "参与人11,王玥,w@example.edu,已提交请评分 - 迟1 小时,,20.00,是,2027年03月8日 星期一 18:00,-\n"
    "参与人12,张三,z@example.edu,草稿（未提交）,,20.00,是,2027年3月7日 星期日 下午4:59,-\n"
)


@pytest.mark.parametrize(
    ("path", "owner"),
    [
        *(
            (path, "2")
            for path in ["2.ipynb", "2/quiz.ipynb", "2_quiz.ipynb", "Bo Berg hw 2.ipynb"]
        ),
        *((path, "li") for path in ["li.ipynb", "quiz_li (1).ipynb", "Mei Li final.ipynb"]),
        *((path, "li") for path in ["li_hw_2.ipynb", "week 1/li.ipynb", "2/li/quiz.ipynb"]),
        ("quiz_101.ipynb", "101"),
        ("alovelace_anything.ipynb", "alovelace"),
        ("王玥２０２１００５第一次作业.ipynb", "2021005"),
        ("eve@example.edu.ipynb", "eve@example.edu"),
    ],
)
def test_an_id_that_is_meant_places_the_file(path, owner):
    assert Roll(CLASS, ["quiz"]).named_in(path)[0] == owner


@pytest.mark.parametrize("has_names", [True, False])
@pytest.mark.parametrize(
    "path",
    [
        *("Cy_hw_2.ipynb", "quiz (2).ipynb", "quiz-1.ipynb", "week 1/quiz.ipynb", "1_2.ipynb"),
        *("Zhang Li quiz.ipynb", "Li_Wei.ipynb", "CS 101/Cy.ipynb", "1/2/quiz.ipynb"),
        "2021005_2021006.ipynb",
    ],
)
def test_an_id_that_may_be_chance_places_nothing(path, has_names):
    students = CLASS if has_names else [Person(student.id) for student in CLASS]
    with pytest.raises(Unplaced):
        Roll(students, ["quiz"]).named_in(path)


@pytest.mark.parametrize("path", ["Cy/2.ipynb", "2/Cy.ipynb", "张三2021005.ipynb"])
def test_an_id_beside_another_students_name_places_nothing(path):
    with pytest.raises(Unplaced, match="by chance"):
        Roll(CLASS, ["quiz"]).named_in(path)


def test_the_instructor_can_say_whose_a_file_is(course):
    enrol(course, "id,name\n2,Bo\n3,Cy\n")
    file = save(course, "Cy_hw_2.ipynb", "c")
    with pytest.raises(CourseError, match="Nothing was collected"):
        run(course, "collect", "quiz", file)
    with pytest.raises(CourseError, match="Nobody on the roster has the id '4'"):
        run(course, "collect", "quiz", file, "--student", "4")
    run(course, "collect", "quiz", file, "--student", "3")
    assert work(course) == {"3/Cy_hw_2.ipynb": "c"}


@pytest.mark.parametrize("group", ["Team Red", "B", "红队", "Lib Olives"])
@pytest.mark.parametrize("with_sheet", [True, False])
def test_a_moodle_group_is_not_the_participant_of_its_number(course, group, with_sheet):
    enrol(course, MOODLE)
    files = {
        f"{group}_12_assignsubmission_file/quiz.ipynb": "b",
        "Ada Lovelace_11_assignsubmission_file/quiz.ipynb": "a",
    }
    printed = collect(course, files, *["--worksheet", "list.csv"] * with_sheet)
    assert f'"{group}" is not Moodle\'s participant 12' in printed
    assert work(course) == {"ada@example.edu/quiz.ipynb": "a"}


def test_a_canvas_group_is_listed_and_none_of_it_gets_0_until_it_is_placed(course):
    enrol(course, CANVAS)
    group = "teamred_LATE_101_5001_quiz.ipynb"
    printed = collect(course, {group: "ours", "libo_102_5002_quiz.ipynb": "b"})
    assert '"teamred" is not Canvas\'s number 101, Ada Lovelace' in printed
    assert work(course) == {"bo_li/quiz.ipynb": "b"}
    kept = course.root / "earlier/_unplaced/quiz"
    for member in ("ada", "li"):
        with pytest.raises(CourseError, match=f"Nobody gets 0 .*{group}"):
            run(course, "export", "-o", "grades.csv", "--zero-missing")
        run(course, "collect", "quiz", kept / group, "--student", member)
        assert work(course)[f"{member}/{group}"] == "ours"
        assert read_receipt(course.submitted("quiz", member)).late
    enrol(course, "id\nabsent")
    shutil.rmtree(kept)
    assert "absent: missing: 0" in run(course, "export", "-o", "grades.csv", "--zero-missing")


def test_a_file_that_finds_its_owner_no_longer_stands_in_the_way_of_a_0(course):
    enrol(course, "id\nada\nbo")
    files = {"ada.ipynb": "a", "cy.ipynb": "c"}
    collect(course, files)
    enrol(course, "id\ncy")
    collect(course, files)
    assert "bo: missing: 0" in run(course, "export", "-o", "grades.csv", "--zero-missing")


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("müllerpeñazoë", "Zoë", "Müller-Peña"),
        ("mllerpeazo", "Zoë", "Müller-Peña"),
        ("obrienseanp", "Sean P.", "O'Brien"),
        ("van_der_bergbo", "Bo", "van der Berg"),
        ("张三", "", "张三"),
        ("lovelaceada", "", ""),
    ],
)
def test_canvas_spells_a_students_name_in_its_own_way(name, first, last):
    roll = Roll([Person("s", first, last, lms_user_id="101")])
    assert roll.owner(CANVAS_NAMES, CANVAS_NAMES.parse(f"{name}_101_5_quiz.ipynb")) == "s"


@pytest.mark.parametrize("word", ["尝试", "Tentative", "lần thử", "│ó╩╘"])
def test_blackboard_is_read_whatever_its_word_for_an_attempt(course, word):
    enrol(course, "id\npb01\n")
    files = {
        f"HW_pb01_{word}_2027-03-11-16-00-00_quiz.ipynb": "second",
        f"HW_pb01_{word}_2027-03-08-16-00-00_quiz.ipynb": "first",
    }
    assert "from Blackboard" in collect(course, files, "--timezone", "Asia/Shanghai")
    assert work(course) == {"pb01/quiz.ipynb": "second"}
    assert time_of(course, "pb01") == "2027-03-11 08:00"


def test_a_time_in_the_students_own_name_for_the_file_is_not_blackboards(course):
    enrol(course, "id\npb01\n")
    name = "HW_pb01_attempt_2027-03-11-16-00-00_HW_pb01_attempt_2027-03-01-09-00-00_quiz.ipynb"
    collect(course, {name: "work"}, "--timezone", "UTC")
    assert time_of(course, "pb01") == "2027-03-11 16:00"


def test_blackboards_receipt_tells_where_the_username_begins(course):
    enrol(course, BLACKBOARD)
    start = "HW_mei_li_attempt_2027-03-07-09-00-00"
    with pytest.raises(CourseError, match="Nothing was collected"):
        collect(course, {f"{start}_quiz.ipynb": "m", f"{start}.txt": "Name: Mei Li (mei_li)\r\n"})


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        ("王玥2021005.ipynb", "gbk", []),
        ("李乗2021005.ipynb", "gbk", []),  # the last byte of its name is a backslash
        ("王玥2021005.ipynb", "utf-8", []),
        ("Müller_2021005.ipynb", "cp437", []),
        ("許功蓋2021005.ipynb", "big5", ["--encoding", "big5"]),
    ],
)
def test_names_in_a_zip_that_does_not_state_their_encoding(course, name, encoding, options):
    enrol(course, "id\n2021005\n")
    raw = name.encode(encoding)
    content = zipped({"x" * len(raw): "a"}).replace(b"x" * len(raw), raw)
    run(course, "collect", "quiz", save(course, "download.zip", content), *options)
    assert work(course) == {f"2021005/{name}": "a"}


def test_a_worksheet_in_chinese(course):
    enrol(course, CHINESE_WORKSHEET)
    files = {f"{who}_assignsubmission_file/quiz.ipynb": "a" for who in ["王玥_11", "张三_12"]}
    printed = collect(course, files, "--worksheet", "list.csv", "--timezone", "Asia/Shanghai")
    assert time_of(course, "w@example.edu") == "2027-03-08 10:00"
    assert time_of(course, "z@example.edu") == "2027-03-07 08:59"
    assert "Flagged as late: w@example.edu." in printed
    assert "z@example.edu: this is a draft" in printed
    assert "list.csv was read as utf-8: 王玥; 张三" in printed


@pytest.mark.parametrize("title", ["Identifier", "Last modified (submission)"])
def test_a_worksheet_in_another_language_is_refused_with_the_cause(course, title):
    enrol(course, MOODLE)
    sheet = save(course, "sheet.csv", MOODLE.replace(title, "Zuletzt geändert"))
    with pytest.raises(CourseError, match="language"):
        collect(course, {"Bo Li_12_assignsubmission_file/quiz.ipynb": "b"}, "--worksheet", sheet)
