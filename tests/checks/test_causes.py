"""Every error has a cause, on every Python that we support."""

import pytest

from course_svm.classroom._gradebook.outcomes import Cause


@pytest.mark.parametrize("name", ["SyntaxError", "TypeError", "Exception", ""])
def test_an_error_that_is_not_listed_has_another_cause(name):
    assert Cause.named(name) is Cause.OTHER


def test_no_cause_is_an_empty_tuple_which_python_3_11_2_would_lose():
    assert all(isinstance(cause.value, tuple) and cause.value for cause in Cause)
