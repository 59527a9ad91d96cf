"""The ways a check can fail, and how a failure reads in a notebook."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course_svm.checks._clues.findings import Finding
from course_svm.checks._outcome import Mistake, Outcome, Result
from course_svm.checks._wording import say, wrapped
from course_svm.locale import phrase

WIDTH = 80  # nbgrader's Validate dialog cuts longer lines off


class Failure(Exception):
    """A failure that Jupyter shows as its message alone, with no traceback."""

    heading = ""

    @property
    def outcome(self) -> Outcome:
        return Outcome(Result.ERROR, error=type(self).__name__)

    def _render_traceback_(self) -> list[str]:
        lines = [f"\x1b[1m{say(self.heading)}\x1b[0m"]
        for paragraph in str(self).splitlines():
            lines += wrapped(paragraph, WIDTH)
        return lines


class NotAttempted(Failure):
    """There is no answer yet. The message is safe to show a student."""

    heading = phrase("Not attempted")

    @property
    def outcome(self) -> Outcome:
        return Outcome(Result.UNANSWERED, str(self))


class WrongAnswer(Failure):
    """The answer is wrong. The message is safe to show a student."""

    heading = phrase("Not right yet")
    error = ""  # the name of the exception, if the student's code raised one
    # Given the names of the function's parameters, this works out how the answer differs. A check
    # may catch a failure and still pass, so `run` calls it only at the end.
    clues: Callable[[list[str]], list[Finding]] | None = None

    def __init__(self, message: object = "", mistake: Mistake | None = None) -> None:
        if isinstance(message, Mistake):
            mistake = message
            message = ""
        self.message, self.mistake = str(message), mistake
        super().__init__(message)

    def __str__(self) -> str:
        return f"{self.mistake}\n{self.message}".strip() if self.mistake else self.message

    @property
    def outcome(self) -> Outcome:
        return Outcome(Result.WRONG, self.message, self.mistake, self.error)

    @classmethod
    def of(cls, outcome: Outcome) -> "WrongAnswer":
        failure = cls(outcome.message, outcome.mistake)
        failure.error = outcome.error
        return failure


class CheckError(Failure):
    """The check itself broke. The message may quote a hidden test."""

    heading = phrase("The check could not finish")


def require(condition: Any, message: str | Mistake, *, mistake: str | None = None) -> None:
    """Fail with this message or mistake unless `condition` holds, in an array everywhere."""
    if isinstance(condition, list | Iterator):
        # [False] is true to Python, so this would be a check that cannot fail.
        raise TypeError("Give `require` one truth value or an array: use all(...) or len(...).")
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise WrongAnswer(Mistake(mistake, str(message)) if mistake else message)


def failure(function: Callable[..., object], *args: Any, **kwargs: Any) -> WrongAnswer | None:
    """Make the call, and return the WrongAnswer that it raises. None if it raises none."""
    try:
        function(*args, **kwargs)
    except WrongAnswer as wrong:
        return wrong
    return None
