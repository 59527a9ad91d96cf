"""Give students the values of a reference, and never its code.

A master defines its reference functions, formulas and mistakes in a recorded region. To generate
the release, the visible check is run once, while `watch` notes every value that it asks of them.
The release calls `recorded` instead, whose stand-ins know those values and no others.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from course_svm.checks._answers.student_code import copied
from course_svm.checks._failures import CheckError
from course_svm.checks._outcome import Mistake
from course_svm.checks._packed.seal import pack, unpack
from course_svm.checks._wording import say

DIGITS = 12  # of a result; the last few of a float differ between machines
LONGEST_RECORD = 200_000  # characters, once packed

_watched: dict[str, tuple[Any, ...]] = {}


@dataclass
class _Raised:
    """In place of a result: a mistaken function may well raise on some inputs."""


@dataclass(eq=False)
class Table:
    """A function that is known by its results. While it is recorded, it also has its code."""

    function: Callable[..., Any] | None = None
    # For each form of the arguments: the numbers in them, and the result.
    rows: dict[str, list[tuple[list[float], Any]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        numbers: list[float] = []
        rows = self.rows[_form([args, kwargs], numbers)]
        if self.function is None:
            result = _look_up(numbers, rows)
            if isinstance(result, _Raised):
                raise ValueError("The recorded function raised an error on these arguments.")
            return copied(result)
        try:
            result = self.function(*args, **kwargs)
        except Exception:
            rows.append((numbers, _Raised()))
            raise
        rows.append((numbers, copied(result)))
        return result


@dataclass(eq=False)
class Formula:
    """A sympy expression that is known by its values. While it is recorded, it is there too."""

    values: Table
    symbols: str = "()"  # all of the question's, since its own would be a clue
    expression: Any = None


def recorded(record: str) -> tuple[Any, ...]:
    """Stand-ins for what a recorded region defines. Generating a release writes the call."""
    return tuple(_decode(json.loads(unpack(record))))


def watch(key: str, code: str, names: list[str]) -> tuple[Any, ...]:
    """Run a recorded region as if it stood here, and give `names` in a form that takes notes."""
    if key in _watched:
        raise ValueError("A recorded region must run only once, so keep it out of loops.")
    caller = sys._getframe(1)
    scope = caller.f_globals | caller.f_locals
    exec(compile(code, "<recorded>", "exec"), scope)
    _watched[key] = tuple(_watching(scope[name], name) for name in names)
    return _watched[key]


def record_of(key: str) -> str:
    """The argument for `recorded`, once the check around a watched region has run."""
    if key not in _watched:
        raise ValueError("The check never reaches its recorded region.")
    record = pack(json.dumps(_encode(list(_watched[key])), separators=(",", ":")))
    if len(record) > LONGEST_RECORD:
        raise ValueError(f"A record may have {LONGEST_RECORD:,} characters. Use smaller inputs.")
    return record


def is_being_recorded(function: Any) -> bool:
    return isinstance(function, Table) and function.function is not None


def _watching(thing: Any, name: str, is_right: bool = True) -> Any:
    if isinstance(thing, Mistake):
        return replace(thing, answer=_watching(thing.answer, name, is_right=False))
    if hasattr(thing, "free_symbols"):
        if thing.free_symbols or not is_right:
            return Formula(Table(), expression=thing)
    elif callable(thing):
        return Table(thing)
    elif not is_right:
        return thing
    elif isinstance(thing, list | tuple):
        return type(thing)(_watching(item, name) for item in thing)
    raise ValueError(
        f"`{name}` is not a function, a formula or a mistake, so students could copy it from the "
        "release. Check the properties of the answer instead, or use a hidden test."
    )


def _form(value: Any, numbers: list[float]) -> str:
    """What is left of some arguments without their numbers, which are added to `numbers`."""
    if isinstance(value, dict):
        return _form(sorted(value.items(), key=lambda item: str(item[0])), numbers)
    if isinstance(value, set | frozenset):
        return _form(sorted(value), numbers)
    if isinstance(value, list | tuple):
        return f"({','.join(_form(item, numbers) for item in value)})"
    if isinstance(value, np.ndarray | np.generic | int | float):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return repr(array.tolist())
        numbers += array.astype(float).ravel().tolist()
        return f"{array.dtype.kind}{array.shape or ''}"
    if value is None or isinstance(value, str) or hasattr(value, "free_symbols"):
        return repr(value)
    return getattr(value, "__name__", type(value).__name__)


def _look_up(numbers: list[float], rows: list[tuple[list[float], Any]]) -> Any:
    for known, result in rows:
        if known == numbers:
            return result
    for known, result in rows:  # another machine may round the inputs differently
        if np.allclose(known, numbers, rtol=1e-9, atol=1e-12, equal_nan=True):
            return result
    raise CheckError(
        say(
            "This check was recorded for other inputs. Update course-svm and numpy, and if that "
            "does not help, tell your instructor. Your answer may well be right."
        )
    )


def _encode(value: Any) -> Any:
    """JSON, in which an object's one key names a type."""
    match value:
        case Table():
            return {"table": {form: _encode_rows(rows) for form, rows in value.rows.items()}}
        case Formula():
            return {"formula": [_encode(value.values), value.symbols]}
        case Mistake():
            return {"mistake": [value.name, value.hint, _encode(value.answer), value.id]}
        case _Raised():
            return {"raised": []}
        case np.ndarray():
            return {"array": [_encode(value.ravel().tolist()), value.shape]}
        case np.generic():
            return _encode(value.item())
        case float():
            return float(f"{value:.{DIGITS}g}")
        case tuple():
            return {"tuple": _encode(list(value))}
        case set() | frozenset():
            return {"set": _encode(sorted(value))}
        case dict():
            return {"dict": _encode([list(item) for item in value.items()])}
        case list():
            return [_encode(item) for item in value]
        case None | int() | str():
            return value
    raise ValueError(f"A recorded function must return plain data, not {type(value).__name__}.")


def _encode_rows(rows: list[tuple[list[float], Any]]) -> list[Any]:
    results: dict[tuple[float, ...], Any] = {}
    for numbers, result in rows:
        encoded = _encode(result)
        if str(results.setdefault(tuple(numbers), encoded)) != str(encoded):
            raise ValueError(
                "A recorded function gave two results for the same arguments. It may not be "
                "random, and functions among its arguments need different names."
            )
    return list(results.items())


def _decode(data: Any) -> Any:
    match data:
        case {"table": forms}:
            table = Table()
            for form, rows in forms.items():
                table.rows[form] = [(numbers, _decode(result)) for numbers, result in rows]
            return table
        case {"formula": [values, symbols]}:
            return Formula(_decode(values), symbols)
        case {"mistake": [name, hint, answer, key]}:
            return Mistake(name, hint, _decode(answer), id=key)
        case {"raised": _}:
            return _Raised()
        case {"array": [entries, shape]}:
            return np.reshape(entries, shape)
        case {"tuple": items}:
            return tuple(_decode(items))
        case {"set": items}:
            return set(_decode(items))
        case {"dict": items}:
            return dict(_decode(items))
        case list():
            return [_decode(item) for item in data]
    return data
