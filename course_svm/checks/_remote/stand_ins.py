"""What a check holds in place of an object that stays in the student's kernel.

A stand-in passes on whatever only asks the object for an answer. It never lets the object compare
or calculate with a value of the check's, which would be to let it mark itself. It then gives up,
and the work is held. If the object is also data, as a namedtuple is, its stand-in is that data too.
"""

import typing
from collections.abc import Callable, Iterator
from dataclasses import make_dataclass
from types import UnionType
from typing import Any, ClassVar, NoReturn, Protocol

import numpy as np

from course_svm.checks._remote import copies
from course_svm.checks._wording import say


def _special(names: str, *prefixes: str) -> set[str]:
    return {f"__{prefix}{name}__" for name in names.split() for prefix in ("", *prefixes)}


_PASSED_ON = _special(
    "call len getitem setitem delitem missing iter reversed bool int index float complex bytes "
    "str repr format abs neg pos invert round trunc floor ceil"
)
_DECIDING = _special("eq ne lt le gt ge contains enter exit") | _special(
    "add sub mul matmul truediv floordiv mod divmod pow and or xor lshift rshift", "r", "i"
)
# Data with their own idea of these could show a loop fewer entries than they are known to have.
_DECIDING_IN_DATA = _special("len iter reversed array_ufunc array_function")
_OF_A_NAMEDTUPLE = {"_fields", "_field_defaults", "_asdict", "_replace", "_make"}
_ONLY_PROMISE_METHODS = {"collections.abc", "numbers"}


class Line(Protocol):
    """What a stand-in needs of the judge."""

    unsure: list[str]

    def ask(self, operation: str, *arguments: Any) -> Any: ...
    def items(self, iterator: Any) -> Iterator[Any]: ...
    def give_up(self, what: str) -> NoReturn: ...


class StandIn:
    _judge: ClassVar[Line]

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") or name in _OF_A_NAMEDTUPLE:
            return self._judge.ask("getattr", self, name)
        # Libraries trust such names: numpy would take some of them for addresses in memory.
        if not name.endswith("_") and self._judge.ask("hasattr", self, name):
            self._judge.give_up(
                say("a {kind}, whose {name} the check reads", kind=type(self).__name__, name=name)
            )
        raise AttributeError(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._judge.ask("setattr", self, name, value)

    def __copy__(self) -> Any:
        return self._judge.ask("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return self._judge.ask("deepcopy", self)


def stand_in_class(
    judge: Line, name: str, base: type, own: list[str], fields: list[str] | None
) -> Any:
    """For a class that defines the members `own` itself, and has `fields` if it is a dataclass."""

    def passed_on(method: str) -> Callable[..., Any]:
        return lambda this, *args, **kwargs: judge.ask("special", this, method, args, kwargs)

    def deciding(method: str) -> Callable[..., Any]:
        return lambda *_, **__: judge.give_up(
            say("a {kind}, which has its own {method}", kind=name, method=method)
        )

    def replaced(member: str) -> property:
        """A namedtuple may have a field called `count`. A method of that name would decide."""

        def read(this: Any) -> Any:
            return deciding(member) if callable(found := this.__getattr__(member)) else found

        return property(read)

    def as_array(this: Any, *_: Any, **__: Any) -> Any:
        if type(array := passed_on("__array__")(this)) is not np.ndarray:
            judge.give_up(say("a {kind}, whose entries are not numbers or text", kind=name))
        return array

    def own_hash(this: Any) -> int:
        judge.unsure.append(name)  # in a set, it may be missed where one kernel would find it
        return id(this)

    def next_item(this: Any) -> Any:
        if id(this) not in iterators:
            iterators[id(this)] = judge.items(this)
        return next(iterators[id(this)])

    iterators: dict[int, Iterator[Any]] = {}
    is_data = base is not object
    defined = {*own} if is_data else {*own, "__repr__", "__str__"}
    refused = _DECIDING | _DECIDING_IN_DATA if is_data else _DECIDING
    members: dict[str, Any] = {method: passed_on(method) for method in defined & _PASSED_ON}
    members |= {method: deciding(method) for method in defined & refused}
    members |= {one: replaced(one) for one in defined if one[0] != "_" and hasattr(base, one)}
    members |= {"_judge": judge, "__dir__": passed_on("__dir__")}
    members["__dict__"] = property(lambda this: judge.ask("getattr", this, "__dict__"))
    if "__eq__" in defined or (is_data and "__hash__" in defined):
        members["__hash__"] = own_hash
    if "__array__" in defined:
        members["__array__"] = as_array
    if "__next__" in defined:
        members |= {"__iter__": lambda this: this, "__next__": next_item}
    if fields is not None:
        base = make_dataclass(name, fields, bases=(base,), init=False, repr=False, eq=False)
    return type(name, (StandIn, base), members)


def instance(kind: Any, contents: Any) -> Any:
    """A stand-in of this class. If the object is data, it has the same `contents`."""
    base: Any = copies.base_of(kind)
    if base is object:
        return object.__new__(kind)
    if base is np.ndarray:
        return contents.view(kind)
    if base not in copies.MUTABLE:
        return base.__new__(kind, contents)
    copies.refill(made := base.__new__(kind), contents)
    return made


def is_instance(thing: Any, kinds: Any) -> bool:
    """`isinstance` for the instructor's cells. A claim to be of some class is not believed."""
    if (is_one := isinstance(thing, kinds)) or not isinstance(thing, StandIn):
        return is_one
    if isinstance(kinds, tuple | UnionType) or typing.get_origin(kinds) is typing.Union:
        return any(is_instance(thing, kind) for kind in typing.get_args(kinds) or kinds)
    kind = typing.get_origin(kinds) or kinds
    if not thing._judge.ask("isinstance", thing, kind.__module__, kind.__qualname__):
        return False
    if kind.__module__ not in _ONLY_PROMISE_METHODS:
        thing._judge.give_up(
            say("a {kind}, which the check tests for its class", kind=type(thing).__name__)
        )
    return True
