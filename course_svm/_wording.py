"""For words that the instructor reads in English, and others in the language of the course."""

from collections.abc import Callable

from course_svm._errors import CourseError
from course_svm.locale import say

Say = Callable[..., str]  # `say`, or `in_english`


def in_english(english: str, /, **blanks: object) -> str:
    return english.format_map(blanks) if blanks else english


class TranslatableError(CourseError):
    """It is worded in English, and keeps its `phrase` and blanks for `translated`."""

    def __init__(self, english: str, /, **blanks: object) -> None:
        super().__init__(in_english(english, **blanks).rstrip())  # the last blank may be empty
        self.english, self.blanks = english, blanks


def translated(error: Exception) -> str:
    if isinstance(error, TranslatableError):
        return say(error.english, **error.blanks).rstrip()
    return str(error)
