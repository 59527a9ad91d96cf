"""Make a double loop over a check's function k(p, q) cheap, by working ahead.

An inner loop meets the same points in the same order each time round. So the student's end, the
`Asker`, asks for the rest of a round in one message, and looks the results up as the calls come.
The judge's end, the `Worker`, agrees only if the function is plain arithmetic, so that nobody can
tell when or how often it ran. Any doubt on either side leads to an ordinary call.
"""

import dis
import marshal
import math
import re
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from course_svm.checks._failures import require
from course_svm.checks._remote.clock import Clock
from course_svm.checks._remote.peer import Peer

FIRST_CALLS = 30  # are ordinary ones, since a short loop has nothing to gain
AHEAD_PER_CALL = 3  # results that each call allows to be worked out, whether or not they get used
CALLS_AFTER_REFUSAL = 100  # are ordinary ones, before the judge is asked again
CALLS_AFTER_NEW_PAIR = 10  # likewise, since a double loop changes one point at a time
MOST_IN_VAIN = 5000  # more messages than look-ups, and the points are not going to come again
MOST_AT_ONCE = 5000  # results in a message
MOST_SECONDS = 0.1  # for one message, because the grader hears of crossing only between two
MOST_RESULTS = 100_000  # that the student's end keeps for a function
LONGEST_POINT = 10_000  # entries
MOST_BYTES = 50_000_000  # of the points that the judge keeps in a test
_BYTES_AROUND_A_POINT = 500

Pair = tuple[int, int]  # the numbers of a first and a second argument


class Asker:
    """Calls one of the check's functions on two points, from the student's kernel."""

    def __init__(self, peer: Peer, function: Callable[..., Any]) -> None:
        self._peer, self._function = peer, function
        # For the first argument and for the second: each point's number, and which came after it.
        self._numbers: tuple[dict[Any, int], ...] = ({}, {})
        self._after: tuple[dict[int, int], ...] = ({}, {})
        self._last: Pair = (-1, -1)
        self._inner = 1  # the argument that the inner loop changes
        self._credit = -FIRST_CALLS * AHEAD_PER_CALL
        self._in_vain = 0

    def call(self, p: Any, q: Any) -> Any:
        """The result, or None if it takes an ordinary call."""
        self._credit += AHEAD_PER_CALL
        if self._credit <= 0 or self._in_vain > MOST_IN_VAIN:
            return None
        if (p_key := _key(p)) is None or (q_key := _key(q)) is None:
            return None
        (firsts, seconds), results = self._numbers, self._peer.worked_ahead[self]
        pair = firsts.get(p_key, len(firsts)), seconds.get(q_key, len(seconds))
        if (result := results.get(pair)) is None:
            new = None if p_key in firsts else p, None if q_key in seconds else q
            if not all(point is None or _is_point(point) for point in new):
                return None
            firsts[p_key], seconds[q_key] = pair
            self._fetch(pair, new, results)
            result = results.get(pair)
            self._in_vain += 1
        else:
            self._in_vain -= 1
        self._after[0][self._last[0]], self._after[1][self._last[1]] = pair
        self._last = pair
        return result.copy() if type(result) is np.ndarray else result

    def _fetch(self, pair: Pair, new: tuple[Any, Any], results: dict[Pair, Any]) -> None:
        """Ask for this result, and for those that follow if the inner loop goes as it last went."""
        if pair[0] == self._last[0] or pair[1] == self._last[1]:
            self._inner = int(pair[0] == self._last[0])
        after, number = self._after[self._inner], pair[self._inner]
        wanted = {pair: None}  # a set that keeps its order
        for _ in range(min(self._credit, MOST_AT_ONCE) - 1):
            number = after.get(number, number)
            following = (pair[0], number) if self._inner else (number, pair[1])
            if following in wanted or following in results:
                break
            wanted[following] = None
        numbers = np.fromiter(chain.from_iterable(wanted), int).reshape(-1, 2)
        found = self._peer.ask("ahead", self._function, numbers, *new)
        self._credit -= len(wanted) if len(found) else CALLS_AFTER_REFUSAL * AHEAD_PER_CALL
        if self._in_vain > FIRST_CALLS and all(point is not None for point in new):
            self._credit -= CALLS_AFTER_NEW_PAIR * AHEAD_PER_CALL
        if len(results) > MOST_RESULTS:
            results.clear()
        results.update(zip(wanted, found, strict=False))


def _key(point: Any) -> Any:
    """What two points share only if they are the same in every bit. `==` takes -0.0 for 0."""
    kind = type(point)
    if kind is np.ndarray or issubclass(kind, np.generic):
        is_short = point.size <= LONGEST_POINT
        return (kind, point.dtype, point.shape, point.tobytes()) if is_short else None
    if kind in (list, tuple, str, float, int):
        with suppress(ValueError):
            return marshal.dumps(point, 2)  # later versions also tell which parts are one object
    return None


def _is_point(thing: Any) -> bool:
    """Whether it is a number, a text, or one row of numbers or texts."""
    if type(thing) in (list, tuple):
        return len(thing) <= LONGEST_POINT and {*map(type, thing)} <= {float, int, str}
    if type(thing) is str:
        return len(thing) <= LONGEST_POINT
    if type(thing) is np.ndarray:
        return thing.dtype.kind in "biufU" and thing.shape[:-1] in ((), (1,))
    return type(thing) in _NUMBERS or type(thing) is np.str_


class Worker:
    """Answers the Askers, in the judge."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._room = clock, MOST_BYTES
        self._points: dict[int, tuple[dict[int, Any], ...]] = defaultdict(lambda: ({}, {}))

    def work(self, function: Any, numbers: np.ndarray, p: Any, q: Any) -> Any:
        """The results for the first few of these pairs of numbered points, or for none.

        `p` and `q` are the points of the first pair, or None where an earlier message had them.
        """
        self._clock.stop_work()  # the student may never ask for these results
        start, results = time.perf_counter(), []
        # Whatever goes wrong, an ordinary call will bring it up if the student gets that far.
        with suppress(Exception):
            firsts, seconds = self._points[id(function)]
            rows, columns = np.asarray(numbers, int)[:MOST_AT_ONCE].T.tolist()
            self._keep(p, firsts, rows[0])
            self._keep(q, seconds, columns[0])
            twin = _harmless(function)
            strict: Any = {what: "raise" for what, how in np.geterr().items() if how != "ignore"}
            with np.errstate(**strict), warnings.catch_warnings(action="error"):
                for i, j in zip(rows, columns, strict=True):
                    result = twin(firsts[i], seconds[j])
                    if type(result) not in _NUMBERS and not _is_one_entry(result):
                        break
                    results.append(result)
                    if time.perf_counter() > start + MOST_SECONDS:
                        break
        self._clock.coded(start)
        return _packed(results)

    def _keep(self, point: Any, known: dict[int, Any], number: int) -> None:
        if self._room > 0 and _is_point(point):
            self._room -= len(marshal.dumps(point)) + _BYTES_AROUND_A_POINT
            known[number] = _harmless(point)


def _is_one_entry(result: Any) -> bool:
    """As the matrix of a kernel is, for X[i : i + 1] and Z[j : j + 1]."""
    return type(result) is np.ndarray and result.shape == (1, 1) and result.dtype.kind in "biuf"


def _packed(results: list[Any]) -> Any:
    """One array crosses far faster than its entries, and a loop over it gives them back."""
    kinds = {*map(type, results)}
    if kinds == {np.ndarray}:
        return np.array(results) if len({one.dtype for one in results}) == 1 else results
    return np.array(results) if len(kinds) == 1 and isinstance(results[0], np.generic) else results


# What plain arithmetic may be made of. None of it draws, prints, or changes anything but an array
# or a list that it is given, and those can be locked.
_NUMBERS = {bool, int, float, *(np.dtype(code).type for code in "?bBhHiIlLqQefd")}
_ATTRIBUTES = {name for name, one in vars(np).items() if isinstance(one, np.ufunc)}
_ATTRIBUTES |= {name for name in vars(math) if not name.startswith("_")}
_ATTRIBUTES |= {
    *("T", "all", "any", "array", "asarray", "astype", "atleast_2d", "clip", "count"),
    *("count_nonzero", "dot", "einsum", "float64", "inner", "item", "linalg", "matrix", "max"),
    *("mean", "min", "ndim", "newaxis", "norm", "ravel", "reshape", "shape", "size"),
    *("sum", "vdot", "where"),
}
_ROUTINES = [abs, all, any, bool, pow, enumerate, float, int, len, list, map, max, min]
_ROUTINES += [range, require, round, sum, tuple, zip]
_ROUTINES += [vars(module).get(name) for module in (math, np, np.linalg) for name in _ATTRIBUTES]
_ROUTINE_IDS = {id(one) for one in _ROUTINES if callable(one)}
_ATTRIBUTES.add("require")  # for `checks.require`, which does nothing but raise
# The steps of Python 3.11 to 3.13 that work on a call's own values. So there is no `raise`, `try`,
# `import` or `is`, and no assignment to an item, an attribute or a global.
_STEPS = re.compile(
    r"(BINARY|UNARY|BUILD|JUMP|POP_JUMP|RETURN|UNPACK|LOAD_FAST|STORE_FAST)_.*"
    r"|(LOAD|STORE)_(FAST|DEREF)|LOAD_(CONST|GLOBAL|CLOSURE|ATTR|METHOD)|COMPARE_OP|TO_BOOL"
    r"|CALL|CALL_KW|PRECALL|KW_NAMES|PUSH_NULL|MAKE_(FUNCTION|CELL)|SET_FUNCTION_ATTRIBUTE"
    r"|GET_ITER|FOR_ITER|END_FOR|LIST_(APPEND|EXTEND)|YIELD_VALUE|INTRINSIC_STOPITERATION_ERROR"
    r"|COPY|COPY_FREE_VARS|SWAP|POP_TOP|RESUME|RERAISE|NOP|EXTENDED_ARG"
)


class _Doubt(Exception):
    """Something is not known to be harmless."""


class _LockedList(list[Any]):
    __iadd__ = __imul__ = None  # type: ignore[assignment]


def _harmless(thing: Any, attributes: frozenset[str] = frozenset()) -> Any:
    """A twin of the thing as it is now, which calculates the same and can change nothing.

    Of a module, the twin has only these attributes.
    """
    kind = type(thing)
    if kind in _NUMBERS or kind in (str, np.str_) or thing is None or id(thing) in _ROUTINE_IDS:
        return thing
    if kind is np.ndarray and thing.dtype.kind in "biufU":
        locked = thing.view()
        locked.flags.writeable = False  # against `A += 1` and `np.add(p, q, out=A)`
        return locked
    if kind is tuple or kind is list:
        return (tuple if kind is tuple else _LockedList)(map(_harmless, thing))
    if kind is ModuleType:
        used = {name: vars(thing)[name] for name in attributes if name in vars(thing)}
        if thing is np:
            used.pop("require", None)  # it can undo a lock
        return SimpleNamespace(**_each_harmless(used, attributes))
    if kind is partial:
        func, args = _harmless((thing.func, thing.args))
        return partial(func, *args, **_each_harmless(thing.keywords))
    if _is_library_kernel(thing):
        return kind(**_each_harmless(vars(thing)))
    if kind is MethodType and _is_library_kernel(thing.__self__):
        method = getattr(_harmless(thing.__self__), thing.__name__)
        if method.__func__ is thing.__func__:
            return method
    if kind is not FunctionType:
        raise _Doubt
    names, attributes = _names_in(thing.__code__)
    scopes = thing.__globals__, thing.__builtins__
    used = {name: scopes[name not in scopes[0]][name] for name in names}
    cells = [CellType(_harmless(one.cell_contents, attributes)) for one in thing.__closure__ or ()]
    variables, defaults = _each_harmless(used, attributes), _harmless(thing.__defaults__)
    twin = FunctionType(thing.__code__, variables, None, defaults, tuple(cells))
    twin.__kwdefaults__ = _each_harmless(thing.__kwdefaults__ or {})
    return twin


def _each_harmless(
    things: dict[str, Any], attributes: frozenset[str] = frozenset()
) -> dict[str, Any]:
    return {name: _harmless(thing, attributes) for name, thing in things.items()}


def _is_library_kernel(thing: Any) -> bool:
    """Each of those is a frozen dataclass that calculates from its fields alone."""
    return type(thing).__module__ == "course_svm.kernels"


@cache
def _names_in(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The globals and the attributes that the code reads, if it does nothing but calculate."""
    steps = list(dis.get_instructions(code))
    loops = {step.offset for step in steps if step.opname == "FOR_ITER"}
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    for step in steps:
        if (
            not _STEPS.fullmatch(step.argrepr if "INTRINSIC" in step.opname else step.opname)
            or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)  # `nonlocal`
            or ("BACKWARD" in step.opname and step.argval not in loops)  # `while` may never end
        ):
            raise _Doubt
    if not attributes <= _ATTRIBUTES:
        raise _Doubt
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= _names_in(inner)[0]
            attributes |= _names_in(inner)[1]
    return frozenset(names), frozenset(attributes)
