"""Every attempt earns the same score and message from the judge as it does in one kernel."""

import re

import pytest

from course_svm.classroom._assignment.cells import grade_id, is_test
from course_svm.classroom._assignment.given import Assignment, with_sources
from course_svm.classroom._assignment.new_course import create_course
from course_svm.classroom._gradebook.outcomes import auto_score, errors
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._hold import hold_if_in_doubt
from course_svm.classroom.grading._preparing.prepare import Preparer
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from course_svm.classroom.grading._running.pools import local_pool
from course_svm.classroom.grading._settle import settle
from tests.assignments.notebooks import ORIGINALS, attempts_at, cells_of

ADDRESS = re.compile(r" at 0x\w+")


def verdicts(rebuilt: Rebuilt):
    return {
        grade_id(cell): (auto_score(cell), [ADDRESS.sub("", one.evalue) for one in errors(cell)])
        for cell in filter(is_test, rebuilt.notebook.cells)
    }


def compare(folder, name, attempts):
    course = create_course(folder, [name])
    assignment = Assignment.load(course, name)
    (template,) = assignment.templates
    model = {cell.id: cell.source for cell in cells_of(name) if cell.is_answer}
    judged, shared = Preparer(assignment, course), Preparer(assignment, course)
    with local_pool(judged.sandbox, 1) as pool:
        assert judged.rehearse(pool) == []

        def run(preparer, attempt):
            submitted = with_sources(template.release, model | attempt["cells"])
            for cell in submitted.cells:
                cell.attachments = {}
            work = [rebuild(template, submitted)]
            job = preparer.job(work, assignment.support)
            assert bool(job.scripts[0].judged) == (preparer is judged)
            settle(work, pool.submit(job).result(), preparer.scoring)
            hold_if_in_doubt(work)
            return verdicts(work[0])

        for attempt in attempts:
            assert run(judged, attempt) == run(shared, attempt), attempt


@pytest.mark.slow
@pytest.mark.parametrize("name", ["five_point_svm", "problem_sheet"])
def test_a_sample_of_attempts(tmp_path, name):
    compare(tmp_path, name, attempts_at(name)[::15])


@pytest.mark.slow
@pytest.mark.parametrize("name", ORIGINALS)
def test_every_attempt(tmp_path, name):
    """Of `large_data` only a sample, because each of its attempts trains on 200,000 rows."""
    compare(tmp_path, name, attempts_at(name)[:: 6 if name == "large_data" else 1])
