"""Each end has its own copy of a value. Notice when one is changed in place, and renew the other.

An instance of a subclass is read and written through its base's methods, never through its own.
"""

import operator
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from course_svm.checks._remote import CannotCross
from course_svm.checks._wording import say

# For each kind of data that is often subclassed: an instance's contents, as that very kind.
_CONTENTS: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    complex: complex.__complex__,
    str: str.__str__,
    bytes: bytes.__bytes__,
    tuple: lambda thing: tuple(tuple.__iter__(thing)),
    frozenset: lambda thing: frozenset(frozenset.__iter__(thing)),
    list: list.copy,
    set: lambda thing: set(set.__iter__(thing)),
    deque: lambda thing: deque(deque.__iter__(thing), thing.maxlen),
    dict: lambda thing: dict(dict.items(thing)),
    Counter: lambda thing: Counter(dict(dict.items(thing))),
    OrderedDict: lambda thing: OrderedDict(OrderedDict.items(thing)),
    defaultdict: lambda thing: defaultdict(thing.default_factory, dict.items(thing)),
    np.ndarray: np.asarray,
}
BASES = tuple(_CONTENTS)
MUTABLE = frozenset({list, set, deque, dict, Counter, OrderedDict, defaultdict, np.ndarray})


def base_of(kind: type) -> type:
    """The kind of data that a class builds on, or else `object`."""
    return next((base for base in kind.__mro__ if base in _CONTENTS), object)


def contents(thing: Any) -> Any:
    return _CONTENTS[base_of(type(thing))](thing)


def state(thing: Any) -> Any:
    """Enough of a mutable value to tell later whether it has changed. Its parts have their own."""
    if isinstance(thing, np.ndarray):
        array = np.asarray(thing)
        return list(array.flat) if array.dtype.kind == "O" else (array.shape, array.tobytes())
    plain = contents(thing)
    return list(chain(*plain.items()) if isinstance(plain, dict) else plain)


def has_changed(thing: Any, before: Any) -> bool:
    now = state(thing)
    if isinstance(now, list):  # by identity, since `==` could do anything
        return len(now) != len(before) or not all(map(operator.is_, now, before))
    return bool(now != before)


def refill(thing: Any, new: Any) -> None:
    """Give a mutable value these contents, in place."""
    base: Any = type(new)
    if base is np.ndarray:
        if np.asarray(thing).shape != new.shape:
            raise CannotCross(say("an array whose shape was changed in place"))
        np.asarray(thing)[...] = new
    elif isinstance(new, dict):
        base.clear(thing)
        if isinstance(new, defaultdict):
            base.__init__(thing, new.default_factory)
        for key, item in new.items():
            base.__setitem__(thing, key, item)
    else:
        base.__init__(thing, new, *([new.maxlen] if base is deque else []))
