import csv
import sys
from subprocess import run

import pytest

from course_svm._errors import CourseError
from course_svm.cli._demo import run_demo


@pytest.mark.slow
def test_the_demo_goes_from_a_zip_to_grades(tmp_path):
    command = [sys.executable, "-m", "course_svm", "demo", "trial"]
    printed = run(command, cwd=tmp_path, capture_output=True, check=True, encoding="utf-8").stdout
    assert "students are simulated" in printed
    assert "Repaired: sim02, sim04, sim11." in printed
    with (tmp_path / "trial/upload/grades.csv").open(encoding="utf-8-sig") as file:
        grades = {row[3]: row[5] for row in list(csv.reader(file))[2:]}
    assert [student for student, grade in grades.items() if not grade] == [
        "sim07",
        "sim09",
        "sim14",
    ]
    assert len(set(grades.values())) > 8

    offered = [line.strip() for line in printed.splitlines() if line.endswith(".html")]
    feedback, report = ((tmp_path / path).read_text(encoding="utf-8") for path in offered)
    assert 'class="tex"' in feedback and "REPAIRED" in feedback
    assert "commonest mistakes" in report
    for page in tmp_path.glob("trial/feedback/*/*/*.html"):
        text = page.read_text(encoding="utf-8").lower()
        assert not [word for word in ("hidden tests (", "mark scheme", "@checks") if word in text]


def test_the_demo_leaves_a_folder_in_use_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(CourseError, match="not empty"):
        run_demo(tmp_path, "ridge")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
