"""What `configure` plugs into nbgrader, beside the plugins that a site has chosen."""

import csv
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from nbgrader.apps import ExportApp, NbGraderAPI
from nbgrader.exchange import abc
from nbgrader.plugins import CsvExportPlugin

from course_svm._errors import CourseError
from course_svm.classroom._course.files import write_folder
from course_svm.classroom._course.folder import Course
from tests.week import quiz
from tests.week.quiz import run

SITE = f"""
c = get_config()
c.ExchangeFactory.release_assignment = "{__name__}.Release"
c.ExchangeFactory.collect = "{__name__}.Collect"
c.ExchangeFactory.release_feedback = "{__name__}.Feedback"
c.ExportApp.plugin_class = "{__name__}.Export"
"""
service = {}  # in place of a server such as ngshare


class Step:
    def init_src(self):
        pass

    init_dest = init_src

    def folder(self, name, student):
        return Path(self.coursedir.format_path(name, student, self.coursedir.assignment_id))


class Release(Step, abc.ExchangeReleaseAssignment):
    def copy_files(self):
        if "down" in service:
            self.log.error("The service is down.")  # as ngshare does, it raises nothing
        service["released"] = [path.name for path in self.folder("release", ".").iterdir()]


class Collect(Step, abc.ExchangeCollect):
    def copy_files(self):
        shutil.rmtree(self.folder("submitted", "ada"), ignore_errors=True)
        write_folder(self.folder("submitted", "ada"), service["submitted"])


class Feedback(Step, abc.ExchangeReleaseFeedback):
    def copy_files(self):
        if "down" in service:
            self.log.error("The service is down.")
        pages = self.folder("feedback", self.coursedir.student_id).glob("*.html")
        service["returned"] = [page.name for page in pages]


class Export(CsvExportPlugin):
    pass


@pytest.fixture(params=["machine", "course"])
def on_a_site(request, course, tmp_path, monkeypatch):
    service.clear()
    if request.param == "machine":
        write_folder(tmp_path / "etc", {"nbgrader_config.py": SITE.encode()})
        monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "etc"))
    else:
        (course.root / "nbgrader_config.py").write_text(SITE + quiz.CONFIG, "utf-8")
    return Course.open(course.root)


def attempt(course, day):
    time = f"2027-03-0{day} 09:00:00 UTC"
    return {"quiz.ipynb": quiz.answered(course).encode(), "timestamp.txt": time.encode()}


@pytest.mark.skipif(sys.platform == "win32", reason="Formgrader has no Collect there.")
def test_formgrader_collects_through_the_sites_exchange_and_keeps_what_it_replaces(on_a_site):
    course = on_a_site
    formgrader = NbGraderAPI(course.directory, config=course.config)
    for day in (1, 2, 2):
        service["submitted"] = attempt(course, day)
        assert formgrader.collect("quiz")["success"]
    kept = course.earlier("quiz", "ada").glob("*/timestamp.txt")
    assert [path.read_text("utf-8") for path in kept] == ["2027-03-01 09:00:00 UTC"]
    assert course.config.ExportApp.plugin_class == f"{__name__}.Export"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Formgrader has no Release there.")
def test_the_release_button_and_the_command_use_it(on_a_site):
    course = on_a_site
    assert NbGraderAPI(course.directory, config=course.config).release_assignment("quiz")["success"]
    assert service.pop("released") == ["quiz.ipynb"]
    assert "Assignment List" in run(course, "release", "quiz")
    assert service.pop("released") == ["quiz.ipynb"]
    service["down"] = True
    with pytest.raises(CourseError, match="The service is down"):
        run(course, "release", "quiz")


def test_collect_and_feedback_go_through_it(graded):
    service.clear()
    (graded.root / "nbgrader_config.py").write_text(SITE + quiz.CONFIG, "utf-8")
    service["submitted"] = attempt(graded, 1)
    assert "1 replaced" in run(graded, "collect", "quiz")
    assert len(list(graded.earlier("quiz", "ada").iterdir())) == 1
    run(graded, "grade", "quiz", "--jobs", "1")
    said = run(graded, "feedback", "quiz")
    assert service["returned"] == ["quiz.html"]
    assert "Returned 1 through the exchange" in said and "Packed" in said  # the rest came in a zip
    service["down"] = True
    assert "ada: The exchange failed on quiz: The service is down" in run(
        graded, "feedback", "quiz"
    )


def nbgrader_export(course, **settings):
    app = ExportApp(config=Course.open(course.root).config)
    app.coursedir = course.directory
    with chdir(course.root), course.gradebook() as gradebook:
        app.plugin_class(parent=app, **settings).export(gradebook)
    lines = (course.root / "grades.csv").read_text("utf-8").splitlines()
    return {row["student_id"]: row for row in csv.DictReader(lines)}


def test_nbgraders_export_is_blank_where_no_grade_is_certain(graded):
    rows = nbgrader_export(graded)
    scores = {student: row["score"] for student, row in rows.items()}
    assert scores == {"ada": "10.0", "bo": "3.5", "fay": "2.0", "cy": "", "dee": "", "eve": ""}
    assert rows["cy"]["raw_score"] == "" and rows["ada"]["assignment"] == "quiz"
    assert list(nbgrader_export(graded, student=["bo"])) == ["bo"]

    quiz.save(graded, "submitted/ada/quiz/quiz.ipynb", quiz.answered(graded, double=quiz.SQUARES))
    assert nbgrader_export(graded)["ada"]["score"] == ""


def test_nbgraders_export_keeps_the_grades_that_nbgrader_alone_gave(graded):
    with graded.gradebook() as gradebook:
        gradebook.db.connection().exec_driver_sql("DROP TABLE course_svm_record")
        gradebook.db.commit()
    rows = nbgrader_export(graded)
    assert [rows[student]["score"] for student in ("ada", "cy", "dee")] == ["10.0", "", ""]
