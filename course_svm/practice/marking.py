"""Read the answer to one step, and name what is wrong with it."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from course_svm.practice.task import Mistake, Step
from course_svm.widgets._practice.typed_numbers import read_numbers

_ROUNDING = Fraction(1, 100)


def read(step: Step, text: str) -> Any:
    """What the student means. A ValueError says why that is not yet an answer to mark."""
    if step.options:
        if text not in step.options:
            raise ValueError("Pick one of the options first.")
        return text
    if isinstance(step.answer, set):
        if text.strip().casefold() in ("none", "{}", "0"):
            return set()
        points = read_numbers(re.sub(r"\band\b", ",", text), "The answer", count=None)
        if not points:
            raise ValueError("Type the numbers of the points, such as 1, 3, or the word none.")
        return set(points)
    numbers = read_numbers(text, "The answer", np.size(step.answer))
    if numbers is None:
        raise ValueError("Type your answer in the box first.")
    answer = numbers if np.ndim(step.answer) else numbers[0]
    is_near = 0 < abs(np.array(numbers) - step.answer).max() < _ROUNDING
    if is_near and re.search(r"[.。．]\d", text) and mistake_in(step, answer):
        raise ValueError("That is close, but the check is exact. Write 2/3, say, and not 0.667.")
    return answer


def mistake_in(step: Step, answer: Any) -> Mistake | None:
    """None for a right answer."""
    if _same(answer, step.answer):
        return None
    for mistake in step.mistakes:
        if _same(answer, mistake.answer):
            return mistake
    return step.judge(answer) if step.judge else how_it_differs(answer, step.answer)


def how_it_differs(yours: Any, right: Any) -> Mistake:
    """For a wrong answer that no known mistake gives."""

    def named(name: str, says: str, **blanks: Any) -> Mistake:
        return Mistake(name, yours, says, blanks)

    if isinstance(right, set):
        if extra := yours - right:
            return named("One too many", "Point $@k$ does not belong in the list.", k=min(extra))
        return named("One too few", "Those that you gave are right, but the list is not complete.")
    if isinstance(right, str):
        return named("Another option", "That option does not fit these numbers.")
    mine, theirs = np.atleast_1d(yours), np.atleast_1d(right)
    wrong = np.flatnonzero(mine != theirs)
    if _same(mine, -theirs):
        return named("The sign", "The size is right, but the sign is not.")
    if sorted(mine) == sorted(theirs):
        return named("The order", "These are the right numbers in the wrong order.")
    is_parallel = mine @ theirs and _same(mine * (theirs @ theirs), theirs * (mine @ theirs))
    if is_parallel and len(wrong) > 1:
        return named("The scale", "The proportions are right, but the common factor is not.")
    if len(wrong) < len(mine):
        says = "Entry $@k$ is the first that is wrong, and some of the others are right."
        return named("Partly right", says, k=int(wrong[0]) + 1)
    if len(mine) > 1:
        return named("No entry right", "Look for a step that all the entries share.")
    if yours * right == 1:
        return named("Upside down", "You have divided the wrong way round.")
    if yours == 2 * right or right == 2 * yours:
        return named("A factor of 2", "Look for a 2 or a half that is lost or used twice.")
    if yours > right:
        return named("Too large", "Write out each term with its sign, and work it out again.")
    return named("Too small", "Write out each term with its sign, and work it out again.")


def _same(one: Any, other: Any) -> bool:
    return bool(np.array_equal(one, other))
