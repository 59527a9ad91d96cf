"""Values as JSON, and back. Reading builds only the kinds listed here, and runs no code.

A message is a list of nodes [kind, detail, parts], and its value is the last of them. A part is a
JSON scalar, or [i] for an earlier node. So depth needs no recursion, and nothing is sent twice.
Only these very types are data. An instance of a subclass may have more to it, so it is lent.
"""

import base64
import json
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from types import FunctionType
from typing import Any

import numpy as np

from course_svm.checks._answers.sizes import MOST_PARTS
from course_svm.checks._remote import CannotCross, Garbled, copies, tables
from course_svm.checks._wording import say

MOST_BYTES = 200_000_000
MOST_DEPTH = 2000

Node = tuple[str, Any, Iterable[Any]]  # a kind, JSON that describes it, and the values in it

_SCALARS = {type(None), bool, int, float, str}
_CONTAINERS = {kind.__name__: kind for kind in (tuple, list, set, frozenset)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, Counter, OrderedDict)}
_VIEWS = {
    type(getattr(kind(), view)()): [kind.__name__, view]
    for kind in (dict, OrderedDict)
    for view in ("keys", "values", "items")
}
_USUAL_NUMBERS = {f"numpy {kind.__name__}": kind for kind in (np.float64, np.int64, np.bool_)}
_DTYPE = re.compile(r"[<>|](?:[biufcSU]\d{1,5}|[mM]8\[\w{1,2}\])")
# Both ends have these, so their names are enough.
_NAMED: dict[str, Any] = {"...": ..., "masked": np.ma.masked, "bool": bool}
_NAMED |= {kind.__name__: kind for kind in copies.BASES}
_NAMED |= {f"np.{name}": one for name, one in vars(np).items() if isinstance(one, np.ufunc)}
_NAMED |= {f"np.{np.dtype(code).char}": np.dtype(code).type for code in "?bBhHiIlLqQefdFD"}
_NAMES = {id(thing): name for name, thing in _NAMED.items()}
_to_json = json.JSONEncoder(check_circular=False).encode


def write(value: Any, lend: Callable[[Any], Node], things: list[Any] | None = None) -> bytes:
    """Whatever is not data is given to `lend`. What each node stands for is added to `things`."""
    nodes: list[Any] = []
    things = [] if things is None else things  # holding on to them keeps their ids their own
    places: dict[int, list[int] | None] = {id(value): None}  # None until its parts are written
    path: list[Any] = []  # the things that wait for a part
    thing, (kind, detail, parts) = value, _describe(value) or lend(value)
    rest, done = iter(list(parts)), []
    while True:
        for part in rest:
            if is_scalar(part):
                done.append(part)
            elif id(part) not in places:
                path.append((thing, kind, detail, rest, done))
                places[id(part)] = None
                thing, (kind, detail, parts) = part, _describe(part) or lend(part)
                rest, done = iter(list(parts)), []
                break
            elif place := places[id(part)]:
                done.append(place)
            else:
                raise CannotCross(say("a value that contains itself"))
        else:
            place = places[id(thing)] = [len(nodes)]
            nodes.append((kind, detail, done))
            things.append(thing)
            if not path:
                break
            thing, kind, detail, rest, done = path.pop()
            done.append(place)
    message = _to_json(nodes).encode()
    if len(message) > MOST_BYTES:
        raise CannotCross(say("a value of more than {most} MB", most=MOST_BYTES // 10**6))
    return message


def read(
    message: bytes, borrow: Callable[[str, Any, list[Any]], Any], things: list[Any] | None = None
) -> Any:
    """The value that `write` was given. Nodes of any other kind are given to `borrow`."""
    values = [] if things is None else things
    sizes: list[int] = []  # with each shared part counted every time, as a check would meet it
    depths: list[int] = []
    try:
        for kind, detail, parts in json.loads(message.decode()):
            size, depth = len(parts), 1
            for k, part in enumerate(parts):
                if type(part) not in _SCALARS:
                    (place,) = part
                    size, depth = size + sizes[place], max(depth, depths[place] + 1)
                    parts[k] = values[place]
            if size > 2 * MOST_PARTS or depth > MOST_DEPTH:
                raise Garbled("a value that is too large or too deeply nested")
            sizes.append(size)
            depths.append(depth)
            values.append(_build(kind, detail, parts, borrow))
        return values[-1]
    except Exception as error:
        raise Garbled(f"a message that cannot be read ({type(error).__name__})") from None


def is_scalar(value: Any) -> bool:
    return type(value) in _SCALARS and (type(value) is not int or value.bit_length() < 64)


def is_data(value: Any) -> bool:
    return _describe(value) is not None


def _describe(value: Any) -> Node | None:
    kind = type(value)
    name = kind.__name__
    if kind is _CONTAINERS.get(name):
        return name, None, value
    if kind is np.ndarray:
        return _describe_array(value)
    if kind in _USUAL_NUMBERS.values():  # there may be a million, so they go without an array
        return f"numpy {name}", None, [value.item()]
    if kind is FunctionType:
        return None
    if is_scalar(value):
        return "scalar", None, [value]
    if isinstance(value, np.generic) and kind is value.dtype.type:
        return ("number", None, [np.asarray(value)]) if _DTYPE.fullmatch(value.dtype.str) else None
    if kind is _MAPPINGS.get(name) and not getattr(value, "__dict__", None):
        return name, None, chain.from_iterable(value.items())
    if kind is defaultdict:
        return name, None, [value.default_factory, dict(value)]
    if kind is deque:
        return name, value.maxlen, value
    if kind in _VIEWS:
        return "view", _VIEWS[kind], value
    if kind is np.matrix:
        return name, None, [np.asarray(value)]
    if kind is np.ma.MaskedArray:
        return "masked", None, [value.data, np.ma.getmaskarray(value), value.fill_value]
    if kind is int:
        return name, hex(value), []
    if kind is complex:
        return name, None, [value.real, value.imag]
    if kind is Fraction:
        return "fraction", None, [value.numerator, value.denominator]
    if kind is Decimal:
        return "decimal", str(value), []
    if kind is bytes:
        return name, base64.b64encode(value).decode(), []
    if kind is range or kind is slice:
        return name, None, [value.start, value.stop, value.step]
    if id(value) in _NAMES:
        return "named", _NAMES[id(value)], []
    if isinstance(value, np.dtype) and _DTYPE.fullmatch(value.str):
        return "dtype", value.str, []
    if tables.is_table(value):
        return tables.describe(value)
    if "sympy" in sys.modules:
        from course_svm.checks._remote import expressions

        return expressions.describe(value)
    return None


def _describe_array(array: np.ndarray) -> Node | None:
    if array.dtype.kind == "O":
        return "objects", array.shape, array.flat
    if not _DTYPE.fullmatch(dtype := array.dtype.str):
        return None
    order: Any = "F" if np.isfortran(array) else "C"  # it decides how sums are rounded
    data = base64.b64encode(array.tobytes(order)).decode()
    return "array", [dtype, array.shape, order, data], []


def _build(kind: str, detail: Any, parts: list[Any], borrow: Callable[..., Any]) -> Any:
    if kind in _CONTAINERS:
        return _CONTAINERS[kind](parts)
    if kind in ("yours", "mine"):  # every call has these, and need not try each case below
        return borrow(kind, detail, parts)
    if kind in _USUAL_NUMBERS and type(parts[0]) in (bool, int, float):
        return _USUAL_NUMBERS[kind](*parts)
    match kind, detail, parts:
        case "array", [str(dtype), list(shape), "C" | "F" as order, str(data)], []:
            if not _DTYPE.fullmatch(dtype):
                raise ValueError(dtype)
            numbers = np.frombuffer(bytearray(base64.b64decode(data)), dtype)
            return numbers.reshape(shape, order=order)
        case "scalar", None, [scalar]:
            return scalar
        case "number", None, [np.ndarray(ndim=0) as array]:
            return array[()]
        case "matrix", None, [np.ndarray() as array]:
            return array.view(np.matrix)
        case "masked", None, [np.ndarray() as array, np.ndarray() as mask, filling]:
            return np.ma.MaskedArray(array, mask, fill_value=filling)
        case "objects", list(shape), _:
            return np.fromiter(parts, object, len(parts)).reshape(shape)
        case _, None, _ if kind in _MAPPINGS:
            return _MAPPINGS[kind](dict(zip(parts[::2], parts[1::2], strict=True)))
        case "defaultdict", None, [factory, dict(items)]:
            return defaultdict(factory, items)
        case "deque", None | int(), _:
            return deque(parts, detail)
        case "view", [str(mapping), "keys" | "values" | "items" as view], _:
            pairs = {"keys": zip(parts, parts, strict=True), "values": enumerate(parts)}
            return getattr(_MAPPINGS[mapping](pairs.get(view, parts)), view)()
        case "int", str(digits), []:
            return int(digits, 16)
        case "complex", None, [float(real), float(imaginary)]:
            return complex(real, imaginary)
        case "fraction", None, [int(numerator), int(denominator)]:
            return Fraction(numerator, denominator)
        case "decimal", str(digits), []:
            return Decimal(digits)
        case "bytes", str(data), []:
            return base64.b64decode(data)
        case "range" | "slice", None, [_, _, _]:
            return range(*parts) if kind == "range" else slice(*parts)
        case "named", str(name), []:
            return _NAMED[name]
        case "dtype", str(dtype), [] if _DTYPE.fullmatch(dtype):
            return np.dtype(dtype)
        case "table", list(), _:
            return tables.build(detail, parts)
        case "sympy", list(), _:
            from course_svm.checks._remote import expressions

            return expressions.build(detail, parts)
    return borrow(kind, detail, parts)
