"""Give up on a loop that may never end, as it can on arguments that no question promised."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

MOST_LINES = 100_000  # of a notebook's own code. Lines are counted, so every machine agrees.

answers_are_limited = False


class _OutOfLines(BaseException):
    """Not an Exception, so that the loop itself cannot catch it."""


@contextmanager
def limited() -> Iterator[None]:
    """Raise TimeoutError once the code inside has run too many lines."""
    lines = 0

    def count(frame: FrameType, event: str, _argument: Any) -> Any:
        nonlocal lines
        if "__file__" in frame.f_globals:  # a library, which must not be left half-way
            return None
        if (lines := lines + 1) > MOST_LINES:
            raise _OutOfLines
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    except _OutOfLines:
        raise TimeoutError(f"It was still running after {MOST_LINES} lines.") from None
    finally:
        sys.settrace(before)


@contextmanager
def limiting_answers() -> Iterator[None]:
    """Have each call to a student's function `limited`, in whichever process it runs."""
    global answers_are_limited
    answers_are_limited = True
    try:
        yield
    finally:
        answers_are_limited = False
