"""Know which parts of a check's message the student's code had no hand in.

Code that has been called with hidden inputs can put them into all that it returns. So feedback
shows a value only if the judge vouches for it. A check may well hand one result back as the next
argument, so a value is the check's own only if it did not come from the kernel first.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from course_svm.checks._answers.sizes import bottom_up
from course_svm.checks._answers.student_code import copied, written_call
from course_svm.checks._outcome import WITHHELD
from course_svm.checks._remote import copies, tables
from course_svm.checks._remote.stand_ins import StandIn

_MOST_MARKS = 1_000_000  # past which memory is spared, and nothing is vouched for
_MOST_UNMARKED, _SMALL_ARRAY = 1000, 100  # values, and entries
_FEW = 8  # parts of a value such as a returned pair, whose numbers may go their own ways
_SINGLE = (int, float, complex, str, bytes)  # the kinds of data that have no parts


class Origins:
    def __init__(self) -> None:
        self.has_handed_over = False
        self.answers = 0  # how many values have come from the kernel
        self.vouched: dict[str, str] = {}  # pieces of a message, and what feedback may show of them
        self._is_ours: dict[int, bool] = {}  # by mark
        self._unmarked: list[tuple[Any, bool]] = []  # in order; a check that passes never asks

    def made(self, value: Any) -> None:
        self._note(value, is_ours=True)

    def sent(self, operation: str, arguments: tuple[Any, ...]) -> None:
        if handed := {"call": arguments[3:5], "special": arguments[2:4]}.get(operation):
            self.has_handed_over |= any(handed)
            self.made(handed)
        self.has_handed_over |= operation == "setattr"

    def received(self, operation: str, arguments: tuple[Any, ...], reply: Any) -> None:
        self.answers += 1
        if operation == "_describe_call":
            name, _, args, kwargs, room = arguments
            self._describe_again(str(reply), name, args, kwargs, room)
        elif operation != "_parameters":
            self._note(reply, is_ours=False)

    def summary(self, message: str) -> dict[str, Any]:
        vouched = {text: shown for text, shown in self.vouched.items() if text and text in message}
        return {"has_handed_over": self.has_handed_over, "vouched": vouched}

    def is_ours(self, value: Any) -> bool:
        self._mark()
        if len(self._is_ours) > _MOST_MARKS or any(_has_no_mark(one) for one, _ in _within(value)):
            return False
        return all(self._is_ours.get(mark, True) for mark in _marks(value))

    def vouch(self, text: str, *sources: Any) -> None:
        if self.is_ours(sources):
            self.vouched[text] = text

    def _note(self, value: Any, is_ours: bool) -> None:
        can_wait = _is_small(value) and len(self._unmarked) < _MOST_UNMARKED
        self._unmarked.append((copied(value) if can_wait else value, is_ours))
        if not can_wait:
            self._mark()

    def _mark(self) -> None:
        for value, is_ours in self._unmarked:
            if len(self._is_ours) <= _MOST_MARKS:
                self._is_ours |= dict.fromkeys(_marks(value).difference(self._is_ours), is_ours)
        self._unmarked.clear()

    def _describe_again(
        self, described: str, name: str, args: Any, kwargs: dict[str, Any], room: int
    ) -> None:
        """The kernel has described a call, and could have said anything. Describe it again."""
        given = [*(("", one) for one in args), *((f"{key}=", one) for key, one in kwargs.items())]
        shown = [(key, one if self.is_ours(one) else _Withheld()) for key, one in given]
        self.vouched[described] = written_call(name, shown, room)


class _Withheld:
    def __repr__(self) -> str:
        return WITHHELD


def _is_small(value: Any, depth: int = 2) -> bool:
    """Whether it is a few numbers and short arrays, of which a copy costs next to nothing."""
    if type(value) is tuple:
        return depth > 0 and len(value) <= _FEW and all(_is_small(one, depth - 1) for one in value)
    if type(value) is np.ndarray:
        return value.size <= _SMALL_ARRAY and value.dtype.kind in "biuf"
    return value is None or type(value) in (bool, int, float, np.bool_, np.int64, np.float64)


def _within(value: Any) -> list[tuple[Any, list[Any]]]:
    """The value and its parts, but for the plain numbers among them, each with its own parts."""
    parts: dict[int, list[Any]] = {}

    def inside(thing: Any) -> list[Any]:
        parts[id(thing)] = found = _parts(thing)
        return [part for part in found if type(part) not in (int, float)]

    return [(thing, parts[id(thing)]) for thing in bottom_up(value, inside)]


def _parts(thing: Any) -> list[Any]:
    if type(thing) in (tuple, list):
        return list(thing)
    if isinstance(thing, np.ndarray):
        return [] if np.asarray(thing).dtype.kind in "biuf" else list(np.asarray(thing).flat)
    if tables.is_table(thing):
        return (tables.describe(thing) or ("", None, []))[2]
    if isinstance(thing, copies.BASES) and not isinstance(thing, _SINGLE):
        return list(copies.state(thing))
    return []


def _has_no_mark(thing: Any) -> bool:
    return isinstance(thing, StandIn) or hasattr(thing, "free_symbols")


def _marks(value: Any) -> set[int]:
    """One for the value and each part: a sum over its entries, whatever their form and order."""
    sums: dict[int, int] = {}
    singles: list[Any] = []
    for thing, parts in _within(value):
        if isinstance(thing, np.ndarray) and not parts:
            sums[id(thing)] = _sum(np.asarray(thing).ravel().tolist())
            continue
        entries = [part for part in parts if type(part) in (int, float)]
        singles += entries if len(parts) <= _FEW else []
        if isinstance(thing, _SINGLE):
            entries = [copies.contents(thing)]
        elif isinstance(thing, np.number) or type(thing) is Fraction:
            entries = [thing]
        sums[id(thing)] = _sum(entries) + sum(sums.get(id(part), 0) for part in parts)
    return {*sums.values(), *(_sum([one]) for one in singles)} - _BY_CHANCE


def _sum(entries: list[Any]) -> int:
    """Equal numbers of any type hash alike, and a tuple's hash scatters them. nan is left out."""
    return sum(map(hash, zip([entry for entry in entries if entry == entry])))


# A small whole number is often both a result and a later case.
_BY_CHANCE = {0, *(_sum([number]) for number in range(-99, 100))}
