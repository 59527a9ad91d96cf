"""Try a student's function on many inputs: against a reference, or for overflow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_svm.checks._answers import patience, student_code
from course_svm.checks._answers.sizes import listed
from course_svm.checks._answers.student_code import (
    DIGITS,
    copied,
    digits_apart,
    quote,
    vouched,
    vouched_in,
)
from course_svm.checks._clues.differences import Trial, differences, same
from course_svm.checks._clues.experiments import mending, simplified
from course_svm.checks._clues.findings import Finding, Pattern
from course_svm.checks._failures import WrongAnswer, require
from course_svm.checks._outcome import Mistake
from course_svm.checks._packed.recorded import is_being_recorded
from course_svm.checks._values import TOLERANCE, agrees, close, matches, number, read_like
from course_svm.checks._wording import say
from course_svm.locale import phrase

Function = Callable[..., Any]
Case = tuple[Any, ...]

LONGEST_RESULT = 60  # characters, past which a message shows only one wrong entry

_RAISED = object()
_OVERFLOWS = ("OverflowError", "FloatingPointError", "ZeroDivisionError")


def function(
    answer: Function,
    reference: Function,
    cases: Iterable[Case],
    *,
    mistakes: Sequence[Mistake] = (),
    working: Function | None = None,
    tolerance: float = TOLERANCE,
    scale: float = 1.0,
) -> None:
    """The answer must return what `reference` does for each tuple of arguments in `cases`.

    A failure shows the smallest case that fails. A mistake is named only if its function behaves
    like the student's on every case, so a coincidence on one input does not mislead. Otherwise
    the message says how the results differ or, failing that, shows the `working`: a function of
    the same arguments that gives some values on the way to the result, in a dict.
    """
    cases = _smallest_first(answer, cases)
    # The model answer is right, so nothing else would ask for these values.
    others: list[Any] = [working, *(one.answer for one in mistakes)]
    for known in filter(is_being_recorded, others):
        for case in cases:
            _outcome(known, case)
    for *_, simpler in simplified(cases) if is_being_recorded(reference) else ():
        for case in simpler:
            _experiment(reference, case)

    origins = student_code.origins

    def compare(case: Case) -> None:
        answers = origins and origins.answers
        expected = reference(*copied(case))
        is_ours = answers == (origins and origins.answers)  # or the reference called their code
        result = _settled(answer(*copied(case)))
        if not agrees(result, expected, say("The result"), tolerance, scale):
            name, yours, right = _told_apart(result, expected, tolerance, scale)
            verdict = phrase("{name} is {yours}, but it should be {right}.")
            blanks = {"name": name, "yours": yours, "right": right}
            raise WrongAnswer(vouched_in(verdict, blanks, ["right"] * is_ours, case))

    for case in cases:
        try:
            compare(case)
        except WrongAnswer as failure:
            mistake = _recognise(answer, mistakes, cases, tolerance, scale)
            _outcome(answer, case)  # so that this is the call which the message quotes
            failure.mistake = mistake or failure.mistake
            failure.clues = _Search(answer, reference, cases, case, working).clues
            raise


@dataclass
class _Search:
    """For what is wrong with a function that has failed on the case `shown`."""

    answer: Function
    reference: Function
    cases: list[Case]
    shown: Case
    working: Function | None

    def clues(self, names: list[str]) -> list[Finding]:
        names = names if all(len(case) == len(names) for case in self.cases) else []
        wanted = [_outcome(self.reference, case) for case in self.cases]
        if any(one is _RAISED for one in wanted):
            return []
        trials = [
            Trial(
                self._result(case, right),
                read_like(right, right),
                dict(zip(names, case, strict=False)),
            )
            for case, right in zip(self.cases, wanted, strict=True)
        ]
        found = differences(trials, say("Your result"))
        if any(one.is_whole for one in found):
            return found
        if names and len(self.cases) > 1:
            if mended := next(self._mended(names, wanted), None):
                return [mended]
            found += list(self._right_when_simpler(names))[:1]
        working = self._working() if trials[self.cases_before].got is not None else []
        found.sort(key=lambda one: one.pattern is Pattern.PART_RIGHT)  # the end may be cut off
        return [*found[:2], *working, *found[2:]]

    @property
    def cases_before(self) -> int:
        return [case is self.shown for case in self.cases].index(True)

    def _result(self, case: Case, right: Any) -> Any:
        is_listed = any(case is one for one in self.cases)
        with nullcontext() if is_listed else patience.limiting_answers():
            result = _outcome(self.answer, case)
        return None if result is _RAISED else read_like(result, right)

    def _gives(self, cases: list[Case], wanted: list[Any]) -> bool:
        order = sorted(range(len(cases)), key=lambda k: k != self.cases_before)
        return all(
            same(self._result(cases[k], wanted[k]), read_like(wanted[k], wanted[k])) for k in order
        )

    def _mended(self, names: list[str], wanted: list[Any]) -> Iterator[Finding]:
        return (found for found, other in mending(self.cases, names) if self._gives(other, wanted))

    def _right_when_simpler(self, names: list[str]) -> Iterator[Finding]:
        for place, value, cases in simplified(self.cases):
            wanted = [_experiment(self.reference, case) for case in cases]
            is_known = all(one is not _RAISED for one in wanted)
            # One or two different results are too easy to hit.
            if is_known and len(set(map(quote, wanted))) > 2 and self._gives(cases, wanted):
                pattern = Pattern.RIGHT_AT_ALL if np.ndim(cases[0][place]) else Pattern.RIGHT_AT
                yield Finding(
                    pattern, {"it": say("Your result"), "what": f"`{names[place]}`", "value": value}
                )

    def _working(self) -> list[Finding]:
        steps: Any = _outcome(self.working, self.shown) if self.working else _RAISED
        if steps is _RAISED:
            return []
        values = {name: read_like(value, value) for name, value in steps.items()}
        told = [
            f"{name} = {quote(steps[name]) if v is None else _rounded(v)}"
            for name, v in values.items()
        ]
        return [Finding(Pattern.WORKING, {"values": vouched("; ".join(told), self.shown)})]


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
            raise WrongAnswer(say("The result contains nan or infinity."), mistake)


def numerical_gradient(f: Function, x: ArrayLike, step: float = 1e-5) -> NDArray[np.float64]:
    """The gradient of the real function f at x by central differences, shaped like x."""
    x = np.asarray(x, dtype=float)
    nudges = step * np.eye(x.size).reshape(x.size, *x.shape)
    name = say("The value")
    rises = [number(f(x + h), name) - number(f(x - h), name) for h in nudges]
    return np.reshape(rises, x.shape) / (2 * step)


def _smallest_first(answer: Function, cases: Iterable[Case]) -> list[Case]:
    """The cases, ready to be tried. The judge notes that they are the check's own."""
    require(
        callable(answer),
        say("The answer should be a function, but it is {value}.", value=quote(answer)),
    )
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


def _experiment(f: Function, case: Case) -> Any:
    """A reference's outcome on arguments of our own making, on which it may never end."""
    with suppress(TimeoutError), patience.limited():
        return _outcome(f, case)
    return _RAISED


def _settled(result: Any) -> Any:
    """An iterator can be read only once, and a result is compared several times."""
    return listed(result) if isinstance(result, Iterator) else result


def _size(case: Case) -> int:
    if not isinstance(case, tuple):
        raise TypeError("Each case is a tuple of arguments; write one argument as (x,).")
    return sum(np.asarray(argument, dtype=object).size for argument in case)


def _told_apart(result: Any, expected: Any, tolerance: float, scale: float) -> tuple[str, str, str]:
    """What to call the result, its value and the right one. Of a long one, only a wrong piece."""
    name = say("The result")
    got, wanted = read_like(result, expected), read_like(expected, expected)
    while isinstance(wanted, tuple):
        k = [matches(*pair, tolerance, scale) for pair in zip(got, wanted, strict=True)].index(
            False
        )
        name, got, wanted = say("Part {number} of the result", number=k + 1), got[k], wanted[k]
    digits = digits_apart(got, wanted)
    if (
        isinstance(wanted, np.ndarray)
        and max(len(_rounded(one, digits)) for one in (got, wanted)) > LONGEST_RESULT
    ):
        at = next(
            at
            for at in np.ndindex(wanted.shape)
            if not close(got[at], wanted[at], tolerance, scale=scale)
        )
        name, got, wanted = say("{name} at {place}", name=name, place=list(at)), got[at], wanted[at]
        digits = digits_apart(got, wanted)
    return name, _rounded(got, digits), _rounded(wanted, digits)


def _rounded(value: Any, digits: int = DIGITS) -> str:
    if isinstance(value, set) and not value:
        return say("empty")
    if isinstance(value, np.ndarray) and value.ndim:
        return f"[{', '.join(_rounded(entry, digits) for entry in value[:LONGEST_RESULT])}]"
    if isinstance(value, float | np.ndarray):
        return f"{value + 0.0:.{10 if value % 1 == 0 else digits}g}"
    return quote(value, LONGEST_RESULT)
