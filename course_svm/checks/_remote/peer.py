"""One end of the conversation. While it waits for a reply, it answers the other end's calls."""

import json
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from course_svm.checks._failures import Failure, NotAttempted, WrongAnswer
from course_svm.checks._outcome import Outcome, Result
from course_svm.checks._remote import CannotCross, Garbled, copies, tables, wire
from course_svm.checks._remote.clock import Clock
from course_svm.checks._wording import say

LONGEST_ERROR = 20_000  # characters
_MOST_IN_STEP = 16  # the latest random generators, and the latest objects that are also data
_ONE_BY_ONE = 1000  # items of an iterator, after which they are fetched in growing batches


class Finished(BaseException):
    """The judge has no more to ask in this cell."""


class Peer:
    """Data are copied across. Anything else is lent: the other end gets a number to call it by."""

    never_raised: tuple[type, ...] = (Failure, BaseExceptionGroup)  # at the other end's word

    def __init__(
        self,
        connection: Connection,
        variables: dict[str, Any],
        operations: Mapping[str, Callable[..., Any]],
    ) -> None:
        self.connection, self.variables, self.clock = connection, variables, Clock()
        self.operations: dict[str, Callable[..., Any]] = dict(operations)
        self.operations["take"] = lambda items, count: list(islice(items, count))
        self._lent: list[Any] = []
        self._handles: dict[int, int] = {}  # of what was lent, by its id
        self._borrowed: dict[int, Any] = {}  # stand-ins for what the other end lent, by handle
        self._theirs: dict[int, int] = {}  # the handles of those, by their id
        self._raised: dict[tuple[str, str], type] = {}  # the classes of the errors that were sent
        # Each end has a copy of these, and every message keeps the two in step.
        self.generators: deque[np.random.Generator] = deque(maxlen=_MOST_IN_STEP)
        self._shared: dict[int, tuple[Any, Any]] = {}  # with their last known state, by id
        self._changed: list[Any] = []  # those of them that have news for the message in hand
        # Results for each function. They hold only until the other end has done something else.
        self.worked_ahead: defaultdict[Any, dict[Any, Any]] = defaultdict(dict)

    def features(self, thing: Any) -> list[Any]:
        """What the other end needs to make a stand-in for this thing."""
        raise NotImplementedError

    def stand_in(self, features: list[Any], contents: Any) -> Any:
        raise NotImplementedError

    def send_change(self, place: int, argument: Any) -> None:
        """An operation has changed this node of the message that asked for it."""
        raise NotImplementedError

    def take_change(self, argument: Any, contents: Any) -> None:
        raise NotImplementedError

    def take_state(self, generator: np.random.Generator, state: Any) -> None:
        generator.bit_generator.state = state

    def line_that_raised(self, error: BaseException) -> str | None:
        return None

    def ask(self, operation: str, *arguments: Any) -> Any:
        self.clock.stop_work()
        try:
            return self.wait(self.send("ask", operation, *arguments))
        finally:
            self.clock.start_work()

    def items(self, iterator: Any) -> Iterator[Any]:
        """Those of a borrowed iterator."""
        taken = 0
        while batch := self.ask("take", iterator, 1 if taken < _ONE_BY_ONE else taken):
            taken += len(batch)
            yield from batch

    def find_class(self, module: str, name: str) -> Any:
        """This end's own class of that name, if it has one. Nothing is imported for it."""
        names = self.variables if module == "__main__" else vars(sys.modules.get(module, object))
        found = self._raised.get((module, name), names.get(name))
        return found if isinstance(found, type) else None

    def send(self, *message: Any) -> list[Any]:
        """Returns what each node of the message stands for."""
        if message[:2] != ("ask", "ahead"):
            self.worked_ahead.clear()
        things: list[Any] = []
        worked, start = self.clock.tell(), time.perf_counter()
        states = [json.dumps(one.bit_generator.state) for one in self.generators]
        changed = [one for one, was in self._shared.values() if copies.has_changed(one, was)]
        self._changed, news = changed, (states, changed) if states or changed else None
        written = wire.write((worked, news, *message), self._lend, things)
        self.clock.coded(start)
        try:
            self.connection.send_bytes(written)
        except OSError:
            raise Garbled("nothing, having closed the connection") from None
        return things

    def wait(self, sent: list[Any]) -> Any:
        """The reply to the message that held the things `sent`."""
        while True:
            things: list[Any] = []
            match self._receive(things):
                case "return", value:
                    return value
                case "ask", str(operation), *arguments if operation in self.operations:
                    self._answer(self.operations[operation], tuple(arguments), things)
                case "changed", int(place), contents if place in range(len(sent)):
                    self.take_change(sent[place], contents)
                case "failure", outcome:
                    raise _failure(outcome)
                case "error", str(name), list(classes), tuple(args), str(text), str() | None as at:
                    raise self._error(name, classes, args, text, at)
                case "cannot cross", str(what):
                    raise CannotCross(what[:200])
                case ("finished",):
                    raise Finished
                case _:
                    raise Garbled("a message of an unknown kind")

    def _receive(self, things: list[Any]) -> tuple[Any, ...]:
        known = list(self.generators)  # before the message brings new ones
        try:
            message = self.connection.recv_bytes(wire.MOST_BYTES)
        except (OSError, EOFError):
            raise Garbled("nothing, having closed the connection") from None
        start = time.perf_counter()
        content = wire.read(message, self._borrow, things)
        self.clock.coded(start)
        try:
            worked, news, *rest = content
            for generator, state in zip(known, news[0] if news else (), strict=False):
                self.take_state(generator, json.loads(state))
            worked = float.__float__(worked)
        except Exception:
            raise Garbled("a message that cannot be read") from None
        self.clock.receive(worked)
        return tuple(rest)

    def _answer(
        self, operation: Callable[..., Any], arguments: tuple[Any, ...], things: list[Any]
    ) -> None:
        try:
            self.send("return", self._watching(operation, arguments, things))
        except (WrongAnswer, NotAttempted) as failure:
            self.send("failure", failure.outcome.to_json())
        except (Exception, SystemExit) as error:
            classes = {(kind.__module__, kind.__qualname__): kind for kind in type(error).__mro__}
            self._raised |= classes
            args = tuple(one if wire.is_scalar(one) else None for one in error.args)
            said = str(error)[:LONGEST_ERROR], self.line_that_raised(error)
            self.send("error", type(error).__name__, list(classes), args, *said)

    def _watching(
        self, operation: Callable[..., Any], arguments: tuple[Any, ...], things: list[Any]
    ) -> Any:
        """Carry out the operation, and tell the other end which arguments it changed in place."""
        before = {k: copies.state(v) for k, v in enumerate(things) if type(v) in copies.MUTABLE}
        written = [(one, wire.write(one, self._lend)) for one in things if tables.is_table(one)]
        self.clock.start_work()
        try:
            return operation(*arguments)
        finally:
            self.clock.stop_work()
            for table, message in written:
                if wire.write(table, self._lend) != message:
                    raise CannotCross(
                        say("a {kind} that was changed in place", kind=type(table).__name__)
                    )
            for place, state in before.items():
                if copies.has_changed(things[place], state):
                    self.send_change(place, things[place])

    def _error(
        self, name: str, classes: list[Any], args: tuple[Any, ...], text: str, line: str | None
    ) -> Exception:
        """An exception that reads like the one that was raised, and the same clauses catch."""
        members = {
            "__init__": lambda self: None,
            "__str__": lambda self: text[:LONGEST_ERROR],
            "args": args,
            "line_in_notebook": line and line[:LONGEST_ERROR],
        }
        try:
            known = filter(None, (self.find_class(*one) for one in classes))
            bases = [one for one in known if issubclass(one, Exception)]
            bases = [one for one in bases if not issubclass(one, self.never_raised)]
            name = name if name.isidentifier() else "Error"
            return type(name, tuple(bases or [Exception]), members)()
        except Exception:
            raise CannotCross(say("an error of an unusual class")) from None

    def _lend(self, thing: Any) -> wire.Node:
        if id(thing) in self._theirs:
            is_changed = any(one is thing for one in self._changed)
            return "yours", self._theirs[id(thing)], self._share(thing) if is_changed else []
        features = self.features(thing)
        if id(thing) not in self._handles:
            self._handles[id(thing)] = len(self._lent)
            self._lent.append(thing)
        return "mine", [self._handles[id(thing)], features], self._share(thing)

    def _borrow(self, kind: str, detail: Any, parts: list[Any]) -> Any:
        (contents,) = parts or [None]
        match kind, detail:
            case "yours", int(handle):
                thing = self._lent[handle]
            case "mine", [int(handle), list(features)]:
                if handle not in self._borrowed:
                    self._borrowed[handle] = self.stand_in(features, contents)
                    self._theirs[id(self._borrowed[handle])] = handle
                thing = self._borrowed[handle]
            case _:
                raise ValueError(kind)
        if type(contents) in copies.MUTABLE and copies.base_of(type(thing)) is type(contents):
            copies.refill(thing, contents)
            self._share(thing)
        return thing

    def _share(self, thing: Any) -> list[Any]:
        """The contents of an object, if it is also data. From now on a change to them is sent."""
        base = copies.base_of(type(thing))
        if base is object or not wire.is_data(contents := copies.contents(thing)):
            return []
        if base in copies.MUTABLE:
            self._shared.pop(id(thing), None)
            self._shared[id(thing)] = thing, copies.state(thing)
            if len(self._shared) > _MOST_IN_STEP:
                del self._shared[next(iter(self._shared))]
        return [contents]


def _failure(data: Any) -> Failure:
    try:
        outcome = Outcome.from_json(data)
    except ValueError:
        raise Garbled("a failure that cannot be read") from None
    message = outcome.message[:LONGEST_ERROR]
    if outcome.result is Result.UNANSWERED:
        return NotAttempted(message)
    return WrongAnswer.of(replace(outcome, message=message))
