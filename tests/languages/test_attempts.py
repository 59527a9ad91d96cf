"""Every sample attempt is graded alike in every language."""

import pytest

from course_svm.locale import speaking
from tests.assignments.notebooks import (
    ASSIGNMENTS,
    answered,
    attempts_at,
    cells_of,
    failures,
)
from tests.assignments.test_assignments import COSTLY, VERY_COSTLY, mistakes_in
from tests.languages.editions import (
    TRANSLATED,
    master_in,
)

pytestmark = pytest.mark.parametrize("language", TRANSLATED)


def attempts():
    for assignment in ASSIGNMENTS:
        for position, attempt in enumerate(attempts_at(assignment)):
            marks = [pytest.mark.slow] if position or assignment in COSTLY | VERY_COSTLY else []
            yield pytest.param(
                assignment, attempt, id=f"{assignment}: {attempt['name']}", marks=marks
            )


@pytest.mark.parametrize(("assignment", "attempt"), list(attempts()))
def test_an_attempt_gets_the_same_score_and_mistakes(language, assignment, attempt):
    """tests/assignments shows that in English it loses just what it says."""
    with speaking(language):
        failed = failures(answered(master_in(language, assignment), attempt["cells"]))
    assert set(failed) == set(attempt["loses"]), [one.message for one in failed.values()]
    if failed:
        english = answered(cells_of(assignment), attempt["cells"])
        ours = failures(cell for cell in english if cell.id in failed or not cell.is_test)
        assert mistakes_in(failed) == mistakes_in(ours)
        assert [one.ename for one in failed.values()] == [one.ename for one in ours.values()]
