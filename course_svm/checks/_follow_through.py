"""Charge a slip once: mark later work against the student's own earlier answer too."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from course_svm.checks._failures import NotAttempted, WrongAnswer
from course_svm.checks._values import array
from course_svm.checks._wording import say


def follow_through(mark: Callable[..., object], right: Sequence[Any], own: Sequence[Any]) -> None:
    """Pass if `mark(*right)` passes, or else `mark(*own)`. Both hold numbers or arrays."""
    try:
        mark(*(np.asarray(value, dtype=float) for value in right))
    except WrongAnswer as failure:
        try:
            own = [array(value, "", np.shape(like)) for value, like in zip(own, right, strict=True)]
        except (WrongAnswer, NotAttempted):
            raise failure from None  # the earlier part has said what is wrong with them
        try:
            mark(*own)
        except WrongAnswer as own_failure:
            names_a_mistake = own_failure.mistake and not failure.mistake
            raise own_failure if names_a_mistake else failure from None
        print(
            say(
                "This follows from your earlier answer, so it earns its points. Recheck that "
                "answer."
            )
        )
