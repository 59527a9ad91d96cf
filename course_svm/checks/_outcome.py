"""What became of one question, as data, and how that travels from a check to the grader."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any

from course_svm.locale import phrase

# Where the grader sets this variable, a check also displays its outcome, under this type.
VARIABLE = "COURSE_SVM_OUTCOMES"
MIME_TYPE = "application/vnd.course-svm.outcome+json"

JUDGED_LATER = phrase("Your answer is recorded, and will be judged after you hand it in.")
LINE_OF_CODE = phrase("in `{function}`, line {number} of its cell:\n    {line}")
WITHHELD = "…"  # in feedback, for what may hold hidden inputs


@dataclass(frozen=True)
class Mistake:
    """A known misconception: its name, a hint, and the answer that it leads to.

    `answer` is a value for `equal`, a function for `function`, and an expression for `formula`
    and `derivation`. In `choice` and `proof` the label identifies the mistake, so it has none.
    The report counts mistakes by `id`. It follows from the name, unless you give one. Give one if
    the name is to be translated.
    """

    name: str
    hint: str
    answer: Any = None
    id: str = field(default="", kw_only=True)

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", "-".join(re.findall(r"\w+", self.name.casefold())))

    def __str__(self) -> str:
        return f"[{self.name}] {self.hint}"


def misconception(id: str, name: str) -> Callable[..., Mistake]:
    """Name a kind of mistake once. Call the result with a hint, and perhaps the answer it gives.

    >>> LostHalf = misconception("lost-half", "Lost the half")
    >>> print(LostHalf("Look at the factor in front.", 5))
    [Lost the half] Look at the factor in front.
    """
    return partial(Mistake, name, id=id)


class Result(StrEnum):
    PASSED = "passed"
    WRONG = "wrong"
    UNANSWERED = "unanswered"
    ERROR = "error"  # the cell stopped, and no check said why
    BY_HAND = "by hand"


@dataclass(frozen=True)
class Outcome:
    result: Result
    message: str = ""  # safe to show the student; it follows the mistake's hint, if there is one
    mistake: Mistake | None = None
    error: str = ""  # the name of the exception, if one was the cause

    def to_json(self) -> dict[str, Any]:
        named = self.mistake
        mistake = named and {"id": named.id, "name": named.name, "hint": named.hint}
        return {**vars(self), "result": self.result.value, "mistake": mistake}

    @classmethod
    def from_json(cls, data: Any) -> "Outcome":
        """Raises ValueError on anything else: a student's code can display what it likes."""
        mistake = None
        match data:
            case {"mistake": {"id": str(key), "name": str(name), "hint": str(hint)}}:
                mistake = Mistake(name, hint, id=key)
        match data:
            case {"result": str(result), "message": str(message), "error": str(error)}:
                return cls(Result(result), message, mistake, error)
        raise ValueError("This is not an outcome.")
