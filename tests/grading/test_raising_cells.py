"""A cell that raises costs its own points, by both commands. CI runs this on Python 3.11.2 too."""

import pytest

from course_svm.classroom._gradebook.status import statuses
from course_svm.classroom._pages.feedback import feedback
from tests.grading import toy
from tests.grading.running import finish, start

MEANS = {
    "SyntaxError": "def mean(values)\n    return 0",
    "TypeError": "def mean(values):\n    return values + 1",
    "Mine": "class Mine(Exception): pass\ndef mean(values):\n    raise Mine",
}


@pytest.mark.slow
def test_any_error_is_named_by_check_and_scored_by_grade(tmp_path):
    course = toy.toy_course(tmp_path)
    for error, mean in MEANS.items():
        notebook = toy.submit(course, error, toy.answered(course, mean=mean))
        code, output = finish(start(tmp_path, "check", notebook))
        assert code == 1 and "Total: 3 / 10" in output and "Traceback" not in output, output
        assert error in output
    code, output = finish(start(tmp_path, "grade", "ps1"))
    assert code == 0, output
    for student in MEANS:
        toy.mark(course, student, "why", 3)
    assert [one.score for one in statuses(course, "ps1")] == [6, 6, 6]
    feedback(course, "ps1")
    assert all((course.feedback("ps1", student) / "ps1.html").is_file() for student in MEANS)
