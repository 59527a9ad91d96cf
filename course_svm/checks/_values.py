"""Read an answer in whatever form the student gave it, and compare values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_svm.checks._answers.sizes import listed, require_few
from course_svm.checks._answers.student_code import quote, vouched_in
from course_svm.checks._clues.differences import Trial, differences, wrong_terms
from course_svm.checks._clues.findings import sentences
from course_svm.checks._failures import NotAttempted, WrongAnswer, require
from course_svm.checks._full_width import plain
from course_svm.checks._outcome import Mistake
from course_svm.checks._wording import say
from course_svm.locale import in_a_row, phrase

TOLERANCE = 1e-6

Shape = int | tuple[int | None, ...]


def array(
    value: Any, name: str, shape: Shape | None = None, *, finite: bool = True
) -> NDArray[np.float64]:
    """The answer as an array of floats. None in `shape` allows any length along that axis."""
    require_present(value, name)
    try:
        numbers = _floats(value)
    except (TypeError, ValueError, ArithmeticError):
        fault = (
            phrase("{name} should be a real number, but it is {value}.")
            if shape == ()
            else phrase("{name} should hold real numbers, in order, but it is {value}.")
        )
        raise WrongAnswer(say(fault, name=name, value=quote(value))) from None
    if np.isnan(numbers).any():
        raise WrongAnswer(
            say(
                "{name} contains nan, which stands for 'not a number'. It comes from 0 / 0, 0 * "
                "inf, the mean of nothing, or the root or log of a negative number.",
                name=name,
            )
        )
    if finite and not np.isfinite(numbers).all():
        raise WrongAnswer(say("{name} contains an infinite value.", name=name))
    if shape is None:
        return numbers
    return _reshaped(numbers, name, shape if isinstance(shape, tuple) else (shape,))


def number(value: Any, name: str, *, finite: bool = True) -> float:
    """The answer as one float."""
    return float(array(value, name, (), finite=finite))


def truth(value: Any, name: str) -> bool:
    """The answer as True or False. Numbers other than 0 and 1 are refused."""
    require_present(value, name)
    item = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
    if isinstance(item, np.ndarray) or item not in (True, False):
        raise WrongAnswer(
            say("{name} should be True or False, but it is {value}.", name=name, value=quote(value))
        )
    return bool(item)


def integers(value: Any, name: str) -> set[int]:
    """The answer as a set of whole numbers, such as indices: order and repeats do not count."""
    is_set = isinstance(value, Iterable) and not isinstance(value, str | np.ndarray)
    entries = listed(value) if is_set else value
    not_whole = say(
        "{name} should be a list of whole numbers, but it is {value}.",
        name=name,
        value=quote(value),
    )
    try:
        numbers = array(entries, name).squeeze()
    except WrongAnswer:
        require(value is None, not_whole)
        raise
    require(
        np.asarray(entries).dtype != bool or not numbers.size,
        say(
            "{name} holds True and False, but should hold numbers. np.flatnonzero gives the places "
            "at which a mask is True.",
            name=name,
        ),
    )
    require(numbers.ndim <= 1 and (numbers % 1 == 0).all(), not_whole)
    return {int(entry) for entry in numbers.flat}


def parts(value: Any, name: str, count: int) -> tuple[Any, ...]:
    """An answer that consists of `count` things, such as a returned pair, ready to unpack."""
    require_present(value, name)
    value = listed(value) if isinstance(value, Iterator) else value
    is_sequence = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
    if not (is_sequence and hasattr(value, "__len__") and len(value) == count):
        fault = phrase("{name} should consist of {count} things, but it is {value}.")
        blanks = {"name": name, "count": count, "value": quote(value)}
        raise WrongAnswer(vouched_in(fault, blanks, ["count"]))
    return tuple(value)


def close(
    value: ArrayLike, target: ArrayLike, tolerance: float = TOLERANCE, *, scale: float = 1.0
) -> bool:
    """Whether |value - target| <= tolerance * max(|target|, scale) in every entry."""
    value, target = np.asarray(value, dtype=float), np.asarray(target, dtype=float)
    with np.errstate(all="ignore"):
        near = np.abs(value - target) <= tolerance * np.maximum(np.abs(target), scale)
    return bool(np.where(np.isinf(target), value == target, near).all())


def equal(
    value: Any,
    expected: Any,
    name: str,
    *,
    mistakes: Sequence[Mistake] = (),
    hint: str = "",
    tolerance: float = TOLERANCE,
) -> None:
    """The answer must equal `expected`, which no message reveals."""
    for mistake in mistakes:
        if not matches(value, expected, tolerance) and matches(value, mistake.answer, tolerance):
            raise WrongAnswer(mistake)
    if not agrees(value, expected, name, tolerance):
        verdict = say("{name} is {value}, which is not right.", name=name, value=quote(value))
        failure = WrongAnswer(in_a_row(verdict, hint))
        trial = Trial(read_like(value, expected), read_like(expected, expected))
        failure.clues = lambda _: differences([trial], name, is_secret=True)
        raise failure


def contrast(
    value: ArrayLike, expected: ArrayLike, name: str, terms: Mapping[str, ArrayLike] | None = None
) -> str:
    """How one array differs from another, in sentences for a message. Empty if no pattern holds.

    `terms` names some arrays that add up to `expected`, so that the wrong one can be told.
    """
    got, wanted = _floats(value), _floats(expected)
    found = differences([Trial(got, wanted)], name)
    if terms and got.shape == wanted.shape and not any(one.is_whole for one in found):
        found = wrong_terms(got, {k: _floats(v) for k, v in terms.items()}, are_right=True) or found
    return sentences(found)


def read_like(value: Any, expected: Any) -> Any:
    """The value as the same kind of thing as `expected`, though of any shape; or else None."""
    try:
        if isinstance(expected, bool | np.bool_):
            return truth(value, "")
        if isinstance(expected, set | frozenset):
            return integers(value, "")
        if isinstance(expected, tuple):
            return tuple(map(read_like, parts(value, "", len(expected)), expected))
        numbers, shape = array(value, "", finite=False), _floats(expected).shape
    except (WrongAnswer, NotAttempted, TypeError, ValueError):
        return None
    is_line = len(shape) <= 1 and numbers.squeeze().ndim <= 1 and numbers.size == np.prod(shape)
    return numbers.reshape(shape) if is_line else numbers


def agrees(value: Any, expected: Any, name: str, tolerance: float, scale: float = 1.0) -> bool:
    """Read `value` as the same kind of thing as `expected`, and compare the two."""
    if isinstance(expected, bool | np.bool_):
        return truth(value, name) == expected
    if isinstance(expected, set | frozenset):
        return integers(value, name) == expected
    if isinstance(expected, tuple):
        pairs = zip(parts(value, name, len(expected)), expected, strict=True)
        return all(
            agrees(
                part,
                target,
                say("{name} (part {number})", name=name, number=index),
                tolerance,
                scale,
            )
            for index, (part, target) in enumerate(pairs, start=1)
        )
    target = _floats(expected)
    return close(array(value, name, target.shape, finite=False), target, tolerance, scale=scale)


def matches(value: Any, expected: Any, tolerance: float, scale: float = 1.0) -> bool:
    """Like `agrees`, but an answer of the wrong form is simply not a match."""
    try:
        return agrees(value, expected, "", tolerance, scale)
    except WrongAnswer:
        return False


def require_present(value: Any, name: str) -> None:
    if value is ...:
        raise NotAttempted(say("{name} is still `...`.", name=name))
    if value is None:
        raise WrongAnswer(say("{name} is None. Is a `return` missing?", name=name))


def _floats(value: Any) -> NDArray[np.float64]:
    entries = np.asarray(listed(value) if isinstance(value, Iterator | range) else value)
    require_few(entries.size)
    if entries.dtype.kind in "biuf":
        return entries.astype(float)
    return np.array([_float(entry) for entry in entries.flat]).reshape(entries.shape)


def _float(entry: Any) -> float:
    if isinstance(entry, str):
        numerator, _, denominator = plain(entry).partition("/")
        return float(numerator) / float(denominator or 1)
    # numpy's eigenvalue routines return real results as complex numbers.
    z = complex(entry)
    if abs(z.imag) > 1e-12 * max(1.0, abs(z.real)):
        raise ValueError("not real")
    return z.real


def _reshaped(
    numbers: NDArray[np.float64], name: str, shape: tuple[int | None, ...]
) -> NDArray[np.float64]:
    given = numbers.shape
    if len(shape) <= 1 and numbers.squeeze().ndim <= len(shape):
        # A row and a column both serve as a vector, and one entry serves as a number.
        numbers = numbers.reshape(-1 if shape else ())
    if numbers.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, numbers.shape, strict=True)
    ):
        return numbers
    is_small = numbers.ndim <= 3 and max(numbers.shape, default=0) < 100  # so it can hide no data
    fault = phrase("{name} should be {wanted}, but it is {given}.")
    blanks = {"name": name, "wanted": _in_words(shape), "given": _in_words(given)}
    raise WrongAnswer(vouched_in(fault, blanks, ["wanted", "given"] if is_small else ["wanted"]))


def _in_words(shape: tuple[int | None, ...]) -> str:
    match shape:
        case ():
            return say("a single number")
        case (None,):
            return say("a vector")
        case (None, None):
            return say("a matrix, given as a list of rows")
        case (rows, None):
            return say("a matrix with {rows} rows", rows=rows)
        case (length,):
            return say("a vector of length {length}", length=length)
    lengths = str(shape).replace("None", say("any"))
    return say("an array of shape {shape}", shape=lengths)
