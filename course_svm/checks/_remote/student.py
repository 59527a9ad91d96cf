"""The end in the student's kernel: it does what the judge asks, and decides nothing."""

import copy
import dataclasses
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cache
from multiprocessing.connection import Client, Connection
from typing import Any

import numpy as np

from course_svm.checks._answers.student_code import OPERATIONS, Notebook
from course_svm.checks._drawings import new_axes
from course_svm.checks._remote import CannotCross, copies, wire
from course_svm.checks._remote.ahead import Asker
from course_svm.checks._remote.peer import Finished, Peer
from course_svm.checks._run import stderr_as_a_note
from course_svm.checks._wording import say

# What the judge can do with an object that is not data, besides calling its special methods.
_ON_OBJECTS: list[Any] = [getattr, hasattr, setattr, copy.copy, copy.deepcopy]


def serve(preamble: str) -> None:
    """Stand in for a test cell: run its imports, and answer the judge until it has finished."""
    variables = sys._getframe(1).f_globals
    with suppress(Exception):
        exec(preamble, variables)
    with stderr_as_a_note(), suppress(Finished):
        _Student(_connection(), Notebook(variables)).wait([])


@cache
def _connection() -> Connection:
    """A confined process can connect to nothing, so it is handed an open socket, by its number."""
    if number := os.environ.get("COURSE_SVM_SOCKETS"):
        return Connection(int(number))
    address = "127.0.0.1", int(os.environ["COURSE_SVM_JUDGE"])
    return Client(address, authkey=os.environ["COURSE_SVM_KEY"].encode())


class _Student(Peer):
    def __init__(self, connection: Connection, notebook: Notebook) -> None:
        ours: dict[str, Any] = {"special": _special, "isinstance": self._is_instance}
        ours |= {operation.__name__: operation for operation in _ON_OBJECTS}
        super().__init__(connection, notebook.variables, ours | OPERATIONS)
        self.notebook = notebook

    def features(self, thing: Any) -> list[Any]:
        kind = type(thing)
        member = [kind.__module__, thing.name] if isinstance(thing, Enum) else None
        is_dataclass = dataclasses.is_dataclass(kind)
        fields = [one.name for one in dataclasses.fields(kind)] if is_dataclass else None
        is_data = isinstance(thing, copies.BASES) and wire.is_data(copies.contents(thing))
        own = _own_members(kind, copies.base_of(kind) if is_data else object)
        return [kind.__name__, own, fields, member]

    def stand_in(self, features: list[Any], contents: Any) -> Any:
        match features:
            case ["notebook"]:
                return self.notebook
            case ["axes"]:
                return new_axes()
            case ["generator", state]:
                self.generators.append(np.random.default_rng())
                self.generators[-1].bit_generator.state = state
                return self.generators[-1]
            case ["iterator"]:

                def items() -> Any:
                    yield from self.items(iterator)

                iterator = items()
                return iterator
        return self._function(features[1])

    def send_change(self, place: int, argument: Any) -> None:
        """The judge would not believe it: an answer that rewrites its question is always right."""
        raise CannotCross(
            say("code that changes the check's {kind} in place", kind=type(argument).__name__)
        )

    def take_change(self, argument: Any, contents: Any) -> None:
        copies.refill(argument, contents)

    def _is_instance(self, thing: Any, module: str, name: str) -> bool:
        return isinstance(thing, self.find_class(module, name) or ())

    def line_that_raised(self, error: BaseException) -> str | None:
        return self.notebook.line_that_raised(error)

    def _function(self, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            if len(args) == 2 and not kwargs and (result := asker.call(*args)) is not None:
                return result
            return self.ask("call", function, kwargs or None, *args)

        asker = Asker(self, function)
        function.__name__ = function.__qualname__ = name
        return function

    def _answer(
        self, operation: Callable[..., Any], arguments: tuple[Any, ...], things: list[Any]
    ) -> None:
        try:
            super()._answer(operation, arguments, things)
        except CannotCross as what:
            self.send("cannot cross", str(what))


def _own_members(kind: type, base: type) -> list[str]:
    """Its special methods, and those of its base's members that it has replaced."""
    owners = {name: owner for owner in reversed(kind.__mro__) for name in vars(owner)}
    own = [name for name, owner in owners.items() if owner not in base.__mro__]
    return [name for name in own if name.startswith("__") or hasattr(base, name)]


def _special(thing: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if name == "__array__":
        return np.asarray(thing)
    if name == "__repr__" and inspect.isfunction(thing):
        return thing.__name__
    return getattr(type(thing), name)(thing, *args, **kwargs)
