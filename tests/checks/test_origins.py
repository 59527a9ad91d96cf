"""Values are marked late, and must still count as they were when they crossed."""

import numpy as np
import pytest

from course_svm.checks._remote.origins import Origins


@pytest.mark.parametrize("size", [3, 3000])
def test_a_result_is_the_students_although_the_check_has_since_changed_it(size):
    origins, result = Origins(), np.random.default_rng(0).random(size)
    as_it_came, case = result.copy(), result + 1
    origins.made(((case,), None))
    origins.received("call", (), result)
    result[:] = 0
    origins.made(((as_it_came,), None))  # handed back as the next argument
    origins.received("call", (), case.copy())  # and the check's own case is returned to it
    assert origins.is_ours(case) and not origins.is_ours(as_it_came)
