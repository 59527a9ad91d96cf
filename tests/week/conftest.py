import shutil
import sys
import time

import pytest
import tzlocal

from course_svm.classroom._course.folder import Course
from tests.week import quiz


@pytest.fixture(scope="session")
def _blank(tmp_path_factory):
    return quiz.new_course(tmp_path_factory.mktemp("blank"))


@pytest.fixture(scope="session")
def _graded(tmp_path_factory):
    course = quiz.new_course(tmp_path_factory.mktemp("graded"))
    names = 'ada,Ada Lovelace\nbo,"=1+1 <b>Smith, Jr.</b>"\ncy,Cy\ndee,Dee\neve,Eve\nfay,张三\n'
    quiz.run(course, "roster", quiz.save(course, "class.csv", "id,name\n" + names))
    files = {
        "ada/quiz.ipynb": quiz.answered(course),
        "ada/timestamp.txt": "2027-03-09 18:00:00 UTC",
        "bo/quiz (2).ipynb": quiz.answered(course, double=quiz.SQUARES),
        "cy/quiz.ipynb": quiz.answered(course, double=quiz.SQUARES),
        "dee/quiz.ipynb": "%PDF-1.7",
        "fay/quiz.ipynb": quiz.answered(course, double=quiz.ADDS_TWO),
    }
    quiz.collect(course, files)
    quiz.run(course, "grade", "quiz", "--jobs", "1")
    quiz.mark(course, "ada", 4)
    quiz.mark(course, "bo", 1.5, r"Why is $\frac{2x}{2}$ whole?")
    quiz.mark(course, "fay", 0)
    return course


@pytest.fixture
def course(_blank, tmp_path):
    """The quiz, out of 10, with nobody enrolled."""
    return Course.open(shutil.copytree(_blank.root, tmp_path / "course"))


@pytest.fixture
def graded(_graded, tmp_path):
    """ada has 10, bo 3.5 and fay 2; cy awaits marks, dee needs attention and eve is missing."""
    return Course.open(shutil.copytree(_graded.root, tmp_path / "graded"))


@pytest.fixture
def travel(monkeypatch):
    """A function that takes this computer to another zone."""
    if sys.platform == "win32":
        pytest.skip("Windows does not take its zone from TZ")

    def to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        monkeypatch.setattr(tzlocal.unix, "_cache_tz_name", None)

    yield to
    monkeypatch.undo()
    time.tzset()
