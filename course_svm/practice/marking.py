"""Read the answer to one step, and name what is wrong with it."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from course_svm.locale import phrase, say
from course_svm.practice.task import Mistake, Step
from course_svm.widgets._practice.typed_numbers import plain, read_numbers

# What may be typed in a list of points. A translation gives any number of such words.
_NO_POINTS, _FILLERS = phrase("none|0"), phrase("point|points|x|and")


def read(step: Step, text: str) -> Any:
    """What the student means. A ValueError says why that is not yet an answer to mark."""
    if step.options:
        if text not in step.options:
            raise ValueError(say("Pick one of the options first."))
        return text
    text = plain(text)
    if isinstance(step.answer, set):
        return _points(text)
    numbers = read_numbers(text, say("your answer"), np.size(step.answer))
    if numbers is None:
        raise ValueError(say("Type your answer in the box first."))
    answer = numbers if np.ndim(step.answer) else numbers[0]
    mistake = mistake_in(step, answer)
    if mistake and not _is_listed(mistake, step) and _is_rounded(text, numbers, step.answer):
        raise ValueError(say("That is close, but the check is exact. Write it as a fraction."))
    return answer


def _points(text: str) -> set[int]:
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    words = [word for word in words if not re.fullmatch(f"({_or_translated(_FILLERS)})+", word)]
    if re.fullmatch(_or_translated(_NO_POINTS), " ".join(words)):
        return set()
    if not words or not all(len(word) == 1 and word.isdecimal() for word in words):
        raise ValueError(say("Type the numbers of the points, such as 1, 3, or the word none."))
    return set(map(int, words))


def _or_translated(words: str) -> str:
    return "|".join(map(re.escape, f"{words}|{say(words)}".split("|")))


def _is_listed(mistake: Mistake, step: Step) -> bool:
    return any(mistake is one for one in step.mistakes)


def _is_rounded(text: str, numbers: list[Fraction], right: Any) -> bool:
    """Whether they could be the right numbers, cut off after the decimals that were typed."""
    places = max(map(len, re.findall(r"\.(\d+)", text)), default=0) + 2 * ("%" in text)
    return places > 0 and abs(np.array(numbers) - right).max() < Fraction(1, 10**places)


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
            return named(
                phrase("A wrong point"),
                phrase("Point $@k$ does not belong in the list."),
                k=min(extra),
            )
        return named(
            phrase("A missing point"),
            phrase("Those that you gave are right, but the list is not complete."),
        )
    if isinstance(right, str):
        return named(phrase("Another option"), phrase("That option does not fit these numbers."))
    mine, theirs = np.atleast_1d(yours), np.atleast_1d(right)
    wrong = np.flatnonzero(mine != theirs)
    if _same(mine, -theirs):
        return named(phrase("The sign"), phrase("The size is right, but the sign is not."))
    if sorted(mine) == sorted(theirs):
        return named(phrase("The order"), phrase("These are the right numbers in the wrong order."))
    is_parallel = mine @ theirs and _same(mine * (theirs @ theirs), theirs * (mine @ theirs))
    if is_parallel and len(wrong) > 1:
        return named(
            phrase("The scale"), phrase("The proportions are right, but the common factor is not.")
        )
    if len(wrong) < len(mine):
        says = phrase("Entry $@k$ is the first that is wrong, and some of the others are right.")
        return named(phrase("Partly right"), says, k=int(wrong[0]) + 1)
    if len(mine) > 1:
        return named(
            phrase("No entry right"), phrase("Look for a step that all the entries share.")
        )
    if yours * right == 1:
        return named(phrase("Upside down"), phrase("You have divided the wrong way round."))
    if yours == 2 * right or right == 2 * yours:
        return named(
            phrase("A factor of 2"), phrase("Look for a 2 or a half that is lost or used twice.")
        )
    if yours * right < 0:
        return named(
            phrase("The sign"), phrase("The right answer has the other sign, and another size too.")
        )
    if right > 2 and abs(yours**2 - right) < right / 100:
        return named(
            phrase("A square root"),
            phrase("That is the square root of the number that was asked for."),
        )
    says = phrase("No usual mistake gives this number, so check your arithmetic line by line.")
    return named(phrase("Too large") if yours > right else phrase("Too small"), says)


def _same(one: Any, other: Any) -> bool:
    return bool(np.array_equal(one, other))
