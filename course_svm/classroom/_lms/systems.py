"""How each learning management system names its files and columns. docs/lms.md has examples."""

import re
from dataclasses import dataclass

from course_svm.classroom._course.receipt import SECRET, TIMESTAMP


@dataclass(frozen=True)
class Lms:
    name: str
    is_typed: bool = False  # by a person, so a gap in its list is a slip

    # The gradebook. Each tuple lists column titles, the best first.
    signature: tuple[str, ...] = ()  # all of these mark a gradebook as this system's
    telltale: str = ""  # and so does this text, should some columns have been deleted
    student_ids: tuple[str, ...] = ()  # what a student is called in the course
    key: str | None = None  # what a student is called in the names of downloaded files
    grade_column: str = r"(?P<title>.+)"  # a pattern; it may also capture `maximum`
    only_column: str | None = None  # where a gradebook holds one assignment, its grade's title
    maximum_column: str | None = None
    maximum_row: str | None = None
    not_students: tuple[str, ...] = ()
    writes_surname_first: bool = False  # as in "Lovelace, Ada"

    # The download. The pattern matches from the start of any part of a path, and captures `key`
    # and `file`. It may capture `name`, `late`, `time`, and a `serial` that grows with time.
    entry: str = ""
    entry_is_common: bool = False  # names that people choose may fit the pattern by chance
    key_follows_title: bool = False  # `key` is "<title>_<username>"
    numbers_groups_too: bool = False  # so a `key` is a student's only if the `name` is
    not_their_name: str = ""  # what to say if the `name` is not that of the student with the `key`
    needs_roster: bool = True
    unknown_key: str = "nobody on the roster has the number {key}"
    time_format: str = ""
    time_is_in_worksheet: bool = False
    copy_number: str = ""  # a pattern for what it adds to a file that is uploaded again
    trusted: tuple[str, ...] = ()  # any other timestamp.txt is something that a student wrote
    comments: tuple[str, ...] = ()  # files that hold what was typed into the LMS, and no work
    feedback_zip: str = "{assignment}_feedback.zip"
    feedback: str = "{student}_{assignment}_feedback.html"
    upload_feedback: str = "Send each student their page."
    upload_grades: str = ""

    def parse(self, path: str) -> dict[str, str] | None:
        """What a downloaded file's path says, whatever folders were put around the download."""
        parts = path.split("/")
        for start in range(len(parts)):
            if found := re.fullmatch(self.entry, "/".join(parts[start:])):
                return {name: text for name, text in found.groupdict().items() if text is not None}
        return None


CANVAS = Lms(
    "Canvas",
    signature=("ID", "SIS Login ID"),
    telltale="    Points Possible",
    student_ids=("SIS Login ID", "SIS User ID", "ID"),
    key="ID",
    grade_column=r"(?P<title>.+) \(\d+\)",
    maximum_row="Points Possible",
    not_students=("Points Possible", "Student, Test", "Test Student"),
    writes_surname_first=True,
    entry=r"(?P<name>[^/]*?)_(?P<late>(?i:late)_)?(?P<key>\d+)_"
    r"(?:(?P<serial>\d+)_|(?=(?:text|link)\.html$))(?P<file>[^/]+)",
    entry_is_common=True,
    unknown_key="nobody on the roster has the Canvas number {key}; if they are new, run `roster`",
    not_their_name='"{name}" is not Canvas\'s number {key}, {student}. If they changed their name, '
    "run `roster`. A group's work is collected for each member, with --student",
    copy_number=r"-\d+(?=\.\w+$)",
    comments=("text.html", "link.html"),
    feedback_zip="{assignment}_feedback_canvas.zip",
    feedback="{name}_{key}_{serial}_{assignment}_feedback.html",
    upload_feedback="In Canvas, give it to Re-Upload Submissions on the assignment's page.",
)

MOODLE = Lms(
    "Moodle",
    signature=("Identifier", "Grade"),
    # Participant numbers change with each assignment, so they are the last resort as an id.
    student_ids=("Username", "ID number", "学号", "Email address", "Identifier"),
    key="Identifier",
    grade_column=r"(?P<title>Grade)",
    only_column="Grade",
    maximum_column="Maximum Grade",
    entry=r"(?P<name>[^/]*?)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)",
    unknown_key="nobody on the roster has the Moodle number {key}; give this assignment's "
    "--worksheet. A group's work is collected for each member, with --student",
    not_their_name='"{name}" is not Moodle\'s participant {key}, {student}. For one person, '
    "give --worksheet. A group's is collected for each member, with --student",
    time_is_in_worksheet=True,
    numbers_groups_too=True,
    comments=("onlinetext.html",),
    feedback_zip="{assignment}_feedback_moodle.zip",
    feedback="{name}_{key}_assignsubmission_file_/{assignment}_feedback.html",
    upload_feedback="In Moodle, upload the grades first (see `export`), and only then give this "
    "to Upload multiple feedback files in a zip.",
    upload_grades="In Moodle, give it to Upload grading worksheet before you upload the feedback "
    "zip. If the zip went up after this worksheet was downloaded, Moodle skips these grades: "
    "download the worksheet again, and export into that.",
)

BLACKBOARD = Lms(
    "Blackboard",
    signature=("Username", "Last Name", "Availability"),
    telltale="[Total Pts: ",
    student_ids=("Username", "Student ID"),
    key="Username",
    grade_column=r"(?P<title>.+?) *\[Total Pts: (?P<maximum>\d[\d.,]*)[^\]]*\] *(?:\|\d+)?",
    # Before the time stands the word "attempt", in the language of whoever downloads it.
    entry=r"(?P<key>[^/]+?_[^/]+?)_[^/_\d]+_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:_|(?=\.txt$))(?P<file>.+)",
    key_follows_title=True,
    unknown_key="its username is not on the roster",
    time_format="%Y-%m-%d-%H-%M-%S",
    comments=("receipt.txt",),
    feedback_zip="{assignment}_feedback_blackboard.zip",
    upload_feedback="Blackboard takes feedback files one at a time: attach each to its attempt.",
)

EXCHANGE = Lms(
    "the exchange",
    entry=r"(?P<key>[^/+]+)\+[^/+]+\+(?P<time>[^/]+)/(?P<file>.+)",
    needs_roster=False,  # its keys are login names
    trusted=(TIMESTAMP, SECRET),
)

# A list that somebody typed, and files or folders named after the students.
PLAIN = Lms(
    "a plain list",
    is_typed=True,
    student_ids=(
        *("id", "student id", "学号", "學號", "student number", "student no", "id number", "sid"),
        *("username", "user id", "login", "netid", "email", "email address"),
    ),
    key="lms user id",
    trusted=(TIMESTAMP,),
)

SYSTEMS = (CANVAS, MOODLE, BLACKBOARD)
BY_NAME = {lms.name: lms for lms in (*SYSTEMS, EXCHANGE, PLAIN)}

FIRST_NAME = ("first name", "given name", "forename", "first", "名")
LAST_NAME = ("last name", "surname", "family name", "last", "姓")
FULL_NAME = ("full name", "name", "student name", "student", "姓名", "全名")
EMAIL = ("email", "email address")
SECTION = (
    *("section", "sections", "class section", "lab section", "child course id", "教学班", "班级"),
    *("班級", "class", "group", "groups", "小组"),
)

# Moodle's Chinese titles, which differ between its versions.
TRANSLATIONS = {
    "Identifier": ("标识符", "标识", "识别码", "識別碼"),
    "Username": ("用户名",),
    "Email address": ("邮箱", "电子邮件", "电子邮件地址", "电子邮箱", "Email地址", "電子郵件信箱"),
    "Status": ("状态", "狀態"),
    "Grade": ("成绩", "分数", "评分", "成績"),
    "Maximum Grade": ("最高分", "最高成绩", "满分", "最高成績"),
    "Scale": ("量表", "量尺"),
    "Grade can be changed": ("允许更改成绩", "可以修改成绩", "可以更改成绩", "可以變更成績"),
    "Due date": ("到期日期",),
    "Last modified (submission)": (
        *("上次修改（作业）", "上次修改（提交）", "最后修改（学生）", "最后修改（提交）"),
        *("最后修改（作业）", "最後修改（提交）"),
    ),
}
LANGUAGES = (
    "Column titles are read in English, and Moodle's in Chinese too. If they are in another "
    "language or wording, set the LMS's language to English and download the file again."
)
