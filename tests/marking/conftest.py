import shutil

import pytest

from course_svm.classroom._course.folder import Course
from course_svm.classroom._pages.marking.desk import Desk
from tests.browser import CHROMIUM, FIREFOX, chromium_page, firefox_page
from tests.marking import proofs


@pytest.fixture(scope="session")
def _class(tmp_path_factory):
    return proofs.new_class(tmp_path_factory.mktemp("proofs"))


@pytest.fixture
def course(_class, tmp_path):
    return Course.open(shutil.copytree(_class.root, tmp_path / "course"))


@pytest.fixture
def desk(course):
    return Desk(course, "quiz")


@pytest.fixture(params=["Chromium", pytest.param("Firefox", marks=pytest.mark.slow)])
def page(request, tmp_path):
    """A page in each browser, whose script must raise no error."""
    browsers = {"Chromium": (CHROMIUM, chromium_page), "Firefox": (FIREFOX, firefox_page)}
    program, new_page = browsers[request.param]
    if program is None:
        pytest.skip(f"This test needs {request.param}, and there is none on PATH.")
    (tmp_path / "downloads").mkdir()
    with new_page(downloads_path=tmp_path / "downloads") as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
