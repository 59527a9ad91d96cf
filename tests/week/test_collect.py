import zipfile

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.receipt import BOOKKEEPING, read_receipt
from course_svm.classroom._lms import download as _download
from tests.week.quiz import BLACKBOARD, CANVAS, MOODLE, collect, run, save, zipped


def enrol(course, text):
    run(course, "roster", save(course, "list.csv", text))


def work(course, step="submitted"):
    """From "student/file" to the text of everything that was collected."""
    folder = course.root / step
    return {
        path.relative_to(folder).as_posix().replace("/quiz/", "/", 1): path.read_text("utf-8")
        for path in folder.rglob("*")
        if path.is_file() and path.name not in BOOKKEEPING
    }


def time_of(course, student):
    return (course.submitted("quiz", student) / "timestamp.txt").read_text("utf-8")[:16]


def test_canvas_tells_namesakes_apart_and_keeps_the_late_flag(course):
    enrol(course, CANVAS)
    printed = collect(
        course,
        {
            "lovelaceada_101_5001_quiz-2.ipynb": "a",
            "lovelaceada_101_5002_timestamp.txt": "1999",
            "libo_late_102_5003_my_2_3_quiz.ipynb": "b",
            "libo_LATE_103_text.html": "c",
            "whoever_555_5004_quiz.ipynb": "d",
            "notes.txt": "e",
            "__MACOSX/._lovelaceada_101_5001_quiz-2.ipynb": "f",
        },
    )
    assert work(course) == {
        "ada/quiz.ipynb": "a",
        "ada/student_timestamp.txt": "1999",
        "bo_li/my_2_3_quiz.ipynb": "b",
        "li/text.html": "c",
    }
    assert "Flagged as late: bo_li, li." in printed
    assert [
        line.split(":")[0].strip() for line in printed.split("Not placed:\n")[1].splitlines()
    ] == [
        "notes.txt",
        "whoever_555_5004_quiz.ipynb",
    ]


@pytest.mark.parametrize(
    "name",
    [
        "Bo Li_12_assignsubmission_file_/quiz.ipynb",
        "Bo Li_12_assignsubmission_file/quiz.ipynb",
        "Bo Li_12_assignsubmission_file_quiz.ipynb",
        "Participant_12_assignsubmission_file_/quiz.ipynb",
        "SVM-Quiz-4471/Group_2-Bo Li_12_assignsubmission_file/quiz.ipynb",
    ],
)
def test_each_of_moodles_layouts(course, name):
    enrol(course, MOODLE)
    assert "add --worksheet" in collect(course, {name: "b"})
    assert work(course) == {"bo_li@example.edu/quiz.ipynb": "b"}


def test_moodles_worksheet_brings_this_assignments_numbers_and_times(course):
    enrol(course, MOODLE.replace("Participant 1", "Participant 5"))
    files = {"Bo Li_12_assignsubmission_file/quiz.ipynb": "b"}
    with pytest.raises(CourseError, match="Nothing was collected"):
        collect(course, files)
    sheet = save(course, "sheet.csv", MOODLE)
    collect(course, files, "--worksheet", sheet, "--timezone", "Asia/Shanghai")
    enrol(course, MOODLE)
    collect(course, files)  # without the worksheet, what it gave must not be lost
    assert time_of(course, "bo_li@example.edu") == "2027-03-08 10:00"
    assert read_receipt(course.submitted("quiz", "bo_li@example.edu")).late


def test_blackboard_keeps_every_attempt_and_reads_underscores_rightly(course):
    enrol(course, BLACKBOARD)
    files = {
        "Week_1_bo_li_attempt_2027-03-08-16-00-00_quiz.ipynb": "second",
        "Week_1_bo_li_attempt_2027-03-08-16-00-00.txt": "Name: Bo Li",
        "Week_1_bo_li_attempt_2027-03-07-09-00-00_quiz_v1.ipynb": "first",
        "Week_1_ada_attempt_2027-03-07-09-00-00_quiz.ipynb": "a",
        "Week_1_mei_li_attempt_2027-03-07-09-00-00_quiz.ipynb": "not the student li",
    }
    assert "mei_li" in collect(course, files, "--timezone", "-08:00")
    assert work(course) == {
        "ada/quiz.ipynb": "a",
        "bo_li/quiz.ipynb": "second",
        "bo_li/receipt.txt": "Name: Bo Li",
    }
    assert time_of(course, "bo_li") == "2027-03-09 00:00"
    assert "2 unchanged" in collect(course, files, "--timezone", "UTC")
    assert time_of(course, "bo_li") == "2027-03-08 16:00"
    assert sorted(work(course, "earlier").values()) == ["first", "not the student li"]


@pytest.mark.parametrize(
    ("roster", "old", "new"),
    [
        (CANVAS, "ada_101_9_old.ipynb", "ada_101_10_new.ipynb"),
        (
            BLACKBOARD,
            "Q_ada_attempt_2027-03-07-09-00-00_old.ipynb",
            "Q_ada_attempt_2027-03-08-09-00-00_new.ipynb",
        ),
    ],
    ids=["Canvas", "Blackboard"],
)
def test_an_old_download_never_displaces_newer_work(course, roster, old, new):
    enrol(course, roster)
    collect(course, {old: "old"})
    assert "1 replaced" in collect(course, {new: "new"})
    assert "Newer work was collected before" in collect(course, {old: "old"})
    assert list(work(course).values()) == ["new"]
    assert list(work(course, "earlier").values()) == ["old"]


def test_collecting_again_keeps_a_repair_by_hand_and_work_sent_by_email(course):
    enrol(course, CANVAS)
    files = {"ada_101_1_quiz.ipynb": "broken", "bo_102_2_quiz.ipynb": "wrong file"}
    collect(course, files)
    save(course, "submitted/ada/quiz/quiz.ipynb", "mended")
    run(course, "collect", "quiz", save(course, "bo_li.ipynb", "right file"))
    collect(course, files)
    assert work(course) == {"ada/quiz.ipynb": "mended", "bo_li/bo_li.ipynb": "right file"}


def test_a_folder_is_matched_on_ids(course):
    enrol(course, "id\n1\nada\nbo\nbo_li\n2027001\n")
    files = {
        "week 1/ada/quiz/ps_1_2_a.ipynb": "a",
        "quiz_bo_li.ipynb": "b",
        "2027001张三.ipynb": "c",
        "ada_and_bo.ipynb": "d",
        "adam.ipynb": "e",
        "week 1/bo.ipynb": "f",
    }
    for name, text in files.items():
        save(course, f"inbox/{name}", text)
    printed = run(course, "collect", "quiz", "inbox")
    assert work(course) == {
        "ada/ps_1_2_a.ipynb": "a",
        "bo_li/quiz_bo_li.ipynb": "b",
        "bo/bo.ipynb": "f",
        "2027001/2027001张三.ipynb": "c",
    }
    assert "ada_and_bo.ipynb: it could belong to ada or bo" in printed
    assert "adam.ipynb: its name holds no id" in printed
    assert "Nothing from: 1." in printed


def test_a_students_own_zip_is_opened_unless_it_is_faulty(course):
    enrol(course, CANVAS)
    good, bad = zipped({"quiz/quiz.ipynb": "a"}), zipped({"../../quiz.ipynb": "b"})
    printed = collect(course, {"ada_101_1_quiz.zip": good, "bo_102_2_quiz.zip": bad})
    assert (course.submitted("quiz", "ada") / "quiz/quiz.ipynb").read_text("utf-8") == "a"
    assert (course.submitted("quiz", "bo_li") / "quiz.zip").read_bytes() == bad
    assert "bo_102_2_quiz.zip: it was kept as a zip" in printed


def test_a_link_is_not_followed_and_hides_no_older_attempt(course):
    enrol(course, CANVAS)
    collect(course, {"ada_101_1_quiz.ipynb": "old"})
    link = zipfile.ZipInfo("ada_101_2_quiz.ipynb")
    link.external_attr = 0o120777 << 16
    assert "it is a link" in collect(course, {link: "../../../source/quiz/quiz.ipynb"})
    assert list(work(course)) == ["ada/not_collected.txt"]


def damaged():
    data = bytearray(zipped({"ada_101_1_quiz.ipynb": "fine", "bo_102_2_quiz.ipynb": "x" * 5000}))
    data[data.index(b"bo_102_2_quiz.ipynb") + 26] ^= 0xFF
    return bytes(data)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *(
            (zipped({"ada_101_1_quiz.ipynb": "a", name: "x"}), "points outside")
            for name in ["../x", "a/../../x", "..\\x", "/x", "C:\\x"]
        ),
        (zipped({"ada_101_1_quiz.ipynb": "0" * 2_000_000}), "more than"),
        (zipped({f"ada_101_{n}_quiz.ipynb": "" for n in range(11)}), "more than"),
        (
            zipped(
                {f"{n}_1_quiz.zip": zipped({"q": "0" * 600_000}) for n in ("ada_101", "bo_102")}
            ),
            "more than",
        ),
        (
            zipped({f"ada_101_{n}_q.zip": zipped(dict.fromkeys("abcdef", "")) for n in "12"}),
            "more than",
        ),
        (zipped({"ada_101_1_quiz.ipynb": "a"})[:-30], "download it again"),
        (damaged(), "damaged"),
        (zipped({"ada_101_1_essay.ipynb": "a", "bo_102_2_essay.ipynb": "b"}), "those of essay"),
    ],
    ids=range(12),
)
def test_a_refused_download_changes_nothing(course, monkeypatch, content, cause):
    monkeypatch.setattr(_download, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(_download, "MAX_FILES", 10)
    enrol(course, CANVAS)
    save(course, "source/essay/essay.ipynb", "{}")
    download = save(course, "download.zip", content)
    before = set(course.root.parent.rglob("*"))
    with pytest.raises(CourseError, match=cause):
        run(course, "collect", "quiz", download)
    assert {path.name for path in set(course.root.parent.rglob("*")) - before} <= {
        ".course-svm.lock"
    }


def test_the_course_folder_is_not_a_download(graded):
    with pytest.raises(CourseError, match="holds the course itself"):
        run(graded, "collect", "quiz", ".")
