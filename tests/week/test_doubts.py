"""Work whose time or attempt is uncertain has a score, and no grade until the instructor says."""

import shutil

import pytest

from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.scores import follow_lateness
from tests.week import quiz
from tests.week.quiz import collect, configure, run, save
from tests.week.test_export import fill, rows
from tests.week.test_sections import TENTH, due, enrol

UTC = "c.Lateness.timezone = 'UTC'"
SHEET = (
    "Identifier,Full name,Username,Status,Grade,Due date,Last modified (submission)\n"
    "Participant 1,Draft,draft,Draft (not submitted),,5 March 2027 18:00,4 March 2027 09:00\n"
    'Participant 2,Extended,extended,"Submitted for grading - Extension granted until: '
    'Monday, 8 March 2027, 6:00 PM",,5 March 2027 18:00,9 March 2027 09:00\n'
    "Participant 3,Overridden,overridden,Submitted,,9 March 2027 18:00,9 March 2027 09:00\n"
    "Participant 4,Untimed,untimed,Submitted,,5 March 2027 18:00,7 March 2027 09:00\n"
)


def from_moodle(course, names, *options):
    numbered = [f"{row.split(',')[1]}_{n}" for n, row in enumerate(SHEET.splitlines())]
    folders = [one for one in numbered if one.partition("_")[0].lower() in names]
    files = {f"{one}_assignsubmission_file/quiz.ipynb": quiz.answered(course) for one in folders}
    collect(course, files, *options)


@pytest.fixture(scope="module")
def _doubtful(tmp_path_factory):
    course = quiz.new_course(tmp_path_factory.mktemp("doubtful"))
    configure(course, UTC, TENTH)
    enrol(course, SHEET)
    enrol(course, "id,name,lms user id\nflagged,Flagged,101\ncopy,Copy,\ntwice,Twice,\n")
    due(course, 5)
    work = quiz.answered(course)
    collect(course, {"flagged_LATE_101_1_quiz.ipynb": work})
    collect(course, {"copy/quiz.ipynb": "old", "copy/timestamp.txt": "2027-03-09 18:00"})
    collect(course, {"twice/quiz.ipynb": "old"})
    collect(course, {"copy/quiz.ipynb": work}, "--replace")
    collect(course, {"twice/quiz.ipynb": work})
    from_moodle(course, ["untimed"])
    sheet = save(course, "sheet.csv", SHEET)
    from_moodle(course, ["draft", "extended", "overridden"], "--worksheet", sheet)
    run(course, "grade", "quiz", "--jobs", "1")
    for student in course.submitters("quiz"):
        quiz.mark(course, student, 4)
    return course


@pytest.fixture
def doubtful(_doubtful, tmp_path):
    """Everyone earned 10, and a day costs 1. It was due on 5 March at 18:00."""
    return Course.open(shutil.copytree(_doubtful.root, tmp_path / "course"))


def scores(course, *settings):
    configure(course, UTC, *settings)
    return {student: row["score"] for student, row in rows(course)[0].items()}


def test_no_guess_reaches_an_export_a_page_or_the_gradebook(doubtful):
    remedies = {
        "flagged": "c.Lateness.flagged_days",
        "copy": "submitted/copy/quiz/timestamp.txt",
        "twice": "--replace --student twice",
        "untimed": "--worksheet",
        "draft": "--replace --student draft",
    }
    table, printed = rows(doubtful, "--zero-ungraded")
    lines = dict(line.strip().partition(": ")[::2] for line in printed.splitlines())
    run(doubtful, "feedback", "quiz")
    for student, remedy in remedies.items():
        row = table[student]
        assert (row["status"], row["raw_score"]) == ("needs attention", "10")
        assert row["score"] == row["late_penalty"] == ""
        assert remedy in lines[student]
        page = (doubtful.feedback("quiz", student) / "quiz.html").read_text(encoding="utf-8")
        assert "not your grade yet" in page
        assert "penalty is" not in page and "to be marked" not in page
    assert fill(doubtful, "id,quiz\nflagged,\n")[0] == b"id,quiz\nflagged,\n"
    follow_lateness(doubtful, "quiz")
    with doubtful.gradebook() as gradebook:
        assert gradebook.find_submission("quiz", "flagged").late_submission_penalty == 0


def test_a_time_holds_nothing_back_where_lateness_is_free(doubtful):
    assert {who for who, score in scores(doubtful).items() if not score} == {"draft", "twice"}
    assert rows(doubtful)[0]["flagged"]["days_late"] == ""


@pytest.mark.parametrize(
    ("settings", "score"),
    [
        ([TENTH, "c.Lateness.flagged_days = 3"], "7"),
        ([TENTH, "c.Lateness.flagged_days = 0"], "10"),
        ([TENTH, "c.Lateness.standing_extensions = {'flagged': 2}"], ""),
        (
            [TENTH, "c.Lateness.flagged_days = 3; c.Lateness.standing_extensions = {'flagged': 2}"],
            "9",
        ),
        (["c.LateSubmissionPlugin.penalty_method = 'zero'"], ""),
    ],
)
def test_a_flag_costs_what_the_instructor_says(doubtful, settings, score):
    assert scores(doubtful, *settings)["flagged"] == score


def test_extensions_granted_in_moodle_count(doubtful):
    assert [scores(doubtful, TENTH)[who] for who in ("extended", "overridden")] == ["9", "10"]


@pytest.mark.slow
def test_each_remedy_gives_the_grade_and_outlasts_the_next_collect(doubtful):
    work = quiz.answered(doubtful)
    save(doubtful, "submitted/flagged/quiz/timestamp.txt", "2027-03-08 09:00")
    save(doubtful, "submitted/copy/quiz/timestamp.txt", "2027-03-09 18:00")
    collect(doubtful, {"twice/quiz.ipynb": work}, "--replace", "--student", "twice")
    from_moodle(doubtful, ["draft"], "--worksheet", "sheet.csv", "--replace", "--student", "draft")
    for _ in range(2):
        from_moodle(doubtful, ["draft", "untimed"], "--worksheet", "sheet.csv")
        collect(doubtful, {"flagged_LATE_101_1_quiz.ipynb": work})
        collect(doubtful, {"twice/quiz.ipynb": work, "copy/quiz.ipynb": work})
        run(doubtful, "grade", "quiz", "--jobs", "1")
        settled = {"flagged": "7", "copy": "6", "twice": "10", "untimed": "8", "draft": "10"}
        assert scores(doubtful, TENTH).items() >= settled.items()
