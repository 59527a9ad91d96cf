"""Learn where a function goes wrong by changing one of its arguments, in every case alike."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from course_svm.checks._clues.differences import numeric
from course_svm.checks._clues.findings import Finding, Pattern
from course_svm.checks._wording import say
from course_svm.locale import phrase

Case = tuple[Any, ...]
Change = Callable[[Any], Any]

# None of these makes a count fractional, or a positive number negative: a loop might never end.
_OF_COUNTS: dict[str, Change] = {
    "{what} + 1": lambda k: k + 1,
    "{what} - 1": lambda k: max(k - 1, 0),
}
_OF_AMOUNTS: dict[str, Change] = {
    "2 * {what}": lambda v: 2 * v,
    "{what} / 2": lambda v: v / 2,
    "1 / {what}": lambda v: 1 / v,
}
_OF_SIZES: dict[str, Change] = {
    phrase("{what} squared"): np.square,
    phrase("the square root of {what}"): np.sqrt,
}
_OF_INTEGERS: dict[str, Change] = {phrase("the same numbers as floats"): lambda v: 1.0 * v}
_OF_SIGNED: dict[str, Change] = {"-{what}": lambda v: -v}
_OF_LABELS: dict[str, Change] = {phrase("labels 0 and 1"): lambda y: (y + 1) // 2}
_OF_MATRICES: dict[str, Change] = {phrase("the transpose of {what}"): lambda M: M.T}


def mending(cases: Sequence[Case], names: Sequence[str]) -> Iterator[tuple[Finding, list[Case]]]:
    """Other arguments, and what it means if they bring the right results for the old ones."""
    for place, values in _columns(cases):
        what, entries = f"`{names[place]}`", np.concatenate([v.ravel() for v in values])
        is_number, is_whole = values[0].ndim == 0, entries.dtype.kind != "f"
        # Floats come first, since most other changes make floats too, and would take the credit.
        changes = dict(_OF_INTEGERS) if any(v.ndim and v.dtype.kind != "f" for v in values) else {}
        changes |= _OF_SIGNED if (entries < 0).any() else {}
        if set(entries) == {-1, 1}:
            changes |= _OF_LABELS
        elif is_number and is_whole:
            changes |= _OF_COUNTS
        else:
            changes |= _OF_AMOUNTS | (_OF_SIZES if (entries >= 0).all() else {})
        changes |= _OF_MATRICES if values[0].ndim == 2 else {}
        if is_number and not is_whole:
            for end in (np.inf, -np.inf):
                nudged = _changed(cases, place, lambda v, end=end: np.nextafter(v, end))  # type: ignore[misc]
                yield Finding(Pattern.TIE, {"what": what}), nudged
        tables = [
            k for k, value in enumerate(cases[0]) if isinstance(value, np.ndarray) and value.ndim
        ]
        for k in tables[:1] if is_number and not is_whole else ():
            for sign, power in {"*": 1, "/": -1}.items():
                blanks = {"what": what, "other": f"{what} {sign} len(`{names[k]}`)"}
                scaled = [
                    (*c[:place], c[place] * len(c[k]) ** power, *c[place + 1 :]) for c in cases
                ]
                yield Finding(Pattern.RIGHT_WITH, blanks), scaled
        for other, change in changes.items():
            blanks = {"what": what, "other": say(other, what=what)}
            yield Finding(Pattern.RIGHT_WITH, blanks), _changed(cases, place, change)
    for i, j in combinations(range(len(names)), 2):
        if all(_is_alike(case[i], case[j]) for case in cases):
            swapped = [(*c[:i], c[j], *c[i + 1 : j], c[i], *c[j + 1 :]) for c in cases]
            blanks = {"what": f"`{names[i]}`", "other": f"`{names[j]}`"}
            yield Finding(Pattern.RIGHT_SWAPPED, blanks), swapped


def simplified(cases: Sequence[Case]) -> Iterator[tuple[int, int, list[Case]]]:
    """A place, the 1 or 0 that takes the argument there out of play, and the cases with it."""
    for place, values in _columns(cases) if len(cases[0]) > 1 else ():
        entries = np.concatenate([v.ravel() for v in values])
        is_factor = (entries >= 0).all() or set(entries) == {-1, 1}
        if values[0].ndim <= is_factor and entries.size:
            plain = int(is_factor)
            yield place, plain, _changed(cases, place, lambda v, plain=plain: 0 * v + plain)  # type: ignore[misc]


def _columns(cases: Sequence[Case]) -> Iterator[tuple[int, list[Any]]]:
    """The places at which every case has numbers, and those numbers."""
    tables = [numeric({str(place): value for place, value in enumerate(case)}) for case in cases]
    for place in tables[0]:
        if all(place in table for table in tables):
            yield int(place), [table[place] for table in tables]


def _changed(cases: Sequence[Case], place: int, change: Change) -> list[Case]:
    def new(old: Any) -> Any:
        with np.errstate(all="ignore"):
            value = np.asarray(change(np.asarray(old)))
        return value if isinstance(old, np.ndarray) else value.tolist()

    return [(*case[:place], new(case[place]), *case[place + 1 :]) for case in cases]


def _is_alike(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.ndim == other.ndim
    return isinstance(one, float) and isinstance(other, float) and one * other > 0
