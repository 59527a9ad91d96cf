"""Try a student's function on many inputs: against a reference, or for overflow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_svm.checks._answers import student_code
from course_svm.checks._answers.sizes import listed
from course_svm.checks._answers.student_code import copied, quote, shorten, vouched
from course_svm.checks._failures import WrongAnswer, require
from course_svm.checks._outcome import Mistake
from course_svm.checks._packed.recorded import is_being_recorded
from course_svm.checks._values import TOLERANCE, agrees, matches, number

Function = Callable[..., Any]
Case = tuple[Any, ...]

_RAISED = object()
_OVERFLOWS = ("OverflowError", "FloatingPointError", "ZeroDivisionError")


def function(
    answer: Function,
    reference: Function,
    cases: Iterable[Case],
    *,
    mistakes: Sequence[Mistake] = (),
    tolerance: float = TOLERANCE,
    scale: float = 1.0,
) -> None:
    """The answer must return what `reference` does for each tuple of arguments in `cases`.

    A failure shows the smallest case that fails. A mistake is named only if its function behaves
    like the student's on every case, so a coincidence on one input does not mislead.
    """
    cases = _smallest_first(answer, cases)
    for known in mistakes:
        if is_being_recorded(known.answer):  # the model answer is right, so nothing else calls it
            for case in cases:
                _outcome(known.answer, case)

    origins = student_code.origins

    def compare(case: Case) -> None:
        answers = origins and origins.answers
        expected = reference(*copied(case))
        is_ours = answers == (origins and origins.answers)  # or the reference called their code
        result = _settled(answer(*copied(case)))
        if not agrees(result, expected, "The result", tolerance, scale):
            right = _rounded(expected)
            if is_ours:
                vouched(f" {right}.", case)
            raise WrongAnswer(f"The result is {_rounded(result)}, but it should be {right}.")

    for case in cases:
        try:
            compare(case)
        except WrongAnswer as failure:
            mistake = _recognise(answer, mistakes, cases, tolerance, scale)
            _outcome(answer, case)  # so that this is the call which the message quotes
            failure.mistake = mistake or failure.mistake
            raise


def finite(answer: Function, cases: Iterable[Case], mistake: Mistake) -> None:
    """Report `mistake` if the answer overflows, divides by 0, or gives nan or infinity on a case.

    math.log(0) raises a ValueError, as many other slips do. So that error counts as the mistake
    only if the answer works on another of the cases.
    """
    cases = _smallest_first(answer, cases)
    for case in cases:
        try:
            result = _settled(answer(*copied(case)))
        except WrongAnswer as failure:
            if failure.error in _OVERFLOWS:
                failure.mistake = mistake
            elif failure.error == "ValueError":
                if any(_outcome(answer, other) is not _RAISED for other in cases):
                    failure.mistake = mistake
                _outcome(answer, case)  # so that this is the call which the message quotes
            raise
        if not _is_finite(result):
            raise WrongAnswer("The result contains nan or infinity.", mistake)


def numerical_gradient(f: Function, x: ArrayLike, step: float = 1e-5) -> NDArray[np.float64]:
    """The gradient of the real function f at x by central differences, shaped like x."""
    x = np.asarray(x, dtype=float)
    nudges = step * np.eye(x.size).reshape(x.size, *x.shape)
    rises = [number(f(x + h), "The value") - number(f(x - h), "The value") for h in nudges]
    return np.reshape(rises, x.shape) / (2 * step)


def _smallest_first(answer: Function, cases: Iterable[Case]) -> list[Case]:
    """The cases, ready to be tried. The judge notes that they are the check's own."""
    require(callable(answer), f"The answer should be a function, but it is {quote(answer)}.")
    cases = sorted(cases, key=_size)
    if not cases:
        raise ValueError("A function cannot be checked on no cases.")
    if origins := student_code.origins:
        origins.made(cases)
    return cases


def _is_finite(result: Any) -> bool:
    """Whatever is not made of floats passes: its form is for `function` to judge."""
    if isinstance(result, list | tuple):
        return all(map(_is_finite, result))
    numbers = np.asarray(result)
    return numbers.dtype.kind != "f" or bool(np.isfinite(numbers).all())


def _recognise(
    answer: Function, mistakes: Sequence[Mistake], cases: list[Case], tolerance: float, scale: float
) -> Mistake | None:
    results = [_outcome(answer, case) for case in cases]
    if all(result is _RAISED for result in results):
        return None

    def alike(result: Any, mistaken: Any) -> bool:
        if result is _RAISED or mistaken is _RAISED:
            return result is mistaken
        return matches(result, mistaken, tolerance, scale)

    for mistake in mistakes:
        if all(map(alike, results, (_outcome(mistake.answer, case) for case in cases))):
            return mistake
    return None


def _outcome(f: Function, case: Case) -> Any:
    """What f returns. A mistake may well raise on some inputs, as XX' for X'X does."""
    with suppress(Exception), np.errstate(all="ignore"):
        return _settled(f(*copied(case)))
    return _RAISED


def _settled(result: Any) -> Any:
    """An iterator can be read only once, and a result is compared several times."""
    return listed(result) if isinstance(result, Iterator) else result


def _size(case: Case) -> int:
    if not isinstance(case, tuple):
        raise TypeError("Each case is a tuple of arguments; write one argument as (x,).")
    return sum(np.asarray(argument, dtype=object).size for argument in case)


def _rounded(value: Any) -> str:
    if isinstance(value, set) and not value:
        return "empty"
    if isinstance(value, tuple):
        return f"({', '.join(map(_rounded, value))})"
    if isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f":
        text = np.array2string(
            np.asarray(value), separator=", ", formatter={"float_kind": "{:.7g}".format}
        )
        return shorten(" ".join(text.split()))
    is_counts = isinstance(value, np.ndarray) and value.dtype.kind in "iu"
    return quote(value.tolist() if is_counts else value)
