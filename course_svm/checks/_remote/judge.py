"""The judge: a process that runs the test cells, and never a line of the student's.

The grader sends it a cell, and gets back the outputs that a kernel would have given.
"""

import builtins
import inspect
import json
import linecache
import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumType
from functools import cache, partial
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from traitlets.config import Config

from course_svm.checks._answers import student_code as _student_code
from course_svm.checks._answers.student_code import Notebook, StudentFunction
from course_svm.checks._drawings import BlankAxes, keep_blank_axes
from course_svm.checks._failures import CheckError, Failure
from course_svm.checks._remote import CannotCross, Garbled, Trouble, copies, stand_ins
from course_svm.checks._remote.ahead import Worker
from course_svm.checks._remote.clock import Clock
from course_svm.checks._remote.origins import Origins
from course_svm.checks._remote.peer import Finished, Peer
from course_svm.checks._wording import say

Output = dict[str, Any]  # as in a kernel's message: its "msg_type" and "content"
_PCG64_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645


class Judge(Peer):
    """The student's code can call the functions that a check hands it, and reach nothing else."""

    # StopIteration would end a loop over `map` early, and its other cases would go untested.
    never_raised = (*Peer.never_raised, StopIteration, StopAsyncIteration)

    def __init__(self, connection: Connection, variables: dict[str, Any], log: Path) -> None:
        super().__init__(connection, variables, {"call": _call})
        self.clock, self.origins = Clock(log), Origins()
        self.operations["ahead"] = Worker(self.clock).work
        self.trouble: Trouble | None = None  # remembered, whatever the check's code catches
        self.objects: list[str] = []  # the types of the answers that were not data or functions
        self.unsure: list[str] = []  # those for which a failure may be the stand-in's fault
        self._classes: dict[str, Any] = {}  # of the stand-ins
        self._first_states: dict[int, Any] = {}  # of the generators, as they were handed over

    def ask(self, operation: str, *arguments: Any) -> Any:
        self.clock.stop_work()  # one kernel would keep no track of origins
        try:
            self.origins.sent(operation, arguments)
            reply = super().ask(operation, *arguments)
            self.origins.received(operation, arguments, reply)
            self.clock.start_work()
            return reply
        except Trouble as trouble:
            self.trouble = trouble
            raise
        except Finished:
            self.trouble = Garbled("a message that only the judge sends")
            raise self.trouble from None

    def give_up(self, what: str) -> NoReturn:
        self.trouble = CannotCross(what)
        raise self.trouble

    def features(self, thing: Any) -> list[Any]:
        if isinstance(thing, stand_ins.StandIn):  # such as a slice of one, which only we have
            raise CannotCross(
                say("a {kind}, of which the check made another", kind=type(thing).__name__)
            )
        if isinstance(thing, Notebook):
            return ["notebook"]
        if isinstance(thing, BlankAxes) or (
            hasattr(thing, "transData") and not thing.has_data() and thing.get_autoscale_on()
        ):
            return ["axes"]
        # Other bit generators keep an index in their state, which numpy would take on trust.
        if type(thing) is np.random.Generator and type(thing.bit_generator) is np.random.PCG64:
            if id(thing) not in self._handles:
                self.generators.append(thing)
                self._first_states[id(thing)] = thing.bit_generator.state["state"]
            return ["generator", thing.bit_generator.state]
        if isinstance(thing, Iterator):
            return ["iterator"]
        if inspect.isroutine(thing) or isinstance(thing, partial | np.ufunc | StudentFunction):
            return ["function", getattr(thing, "__name__", "function")]
        raise CannotCross(say("the check's {kind}", kind=type(thing).__name__))

    def stand_in(self, features: list[Any], contents: Any) -> Any:
        name, own, fields, member = features
        name = name[:40]
        if isinstance(ours := member and self.find_class(member[0], name), EnumType):
            with suppress(KeyError):  # a cell that both ends ran, or a library, has defined it
                return ours[member[1]]
        if "__call__" not in own:
            self.objects.append(name)
        base = type(contents) if type(contents) in copies.BASES else object
        if (key := repr((name, base, own, fields))) not in self._classes:
            self._classes[key] = stand_ins.stand_in_class(self, name, base, own, fields)
        return stand_ins.instance(self._classes[key], contents)

    def send_change(self, place: int, argument: Any) -> None:
        self.send("changed", place, argument)

    def take_change(self, argument: Any, contents: Any) -> None:
        raise Garbled("a change to the check's own data")

    def take_state(self, generator: np.random.Generator, state: Any) -> None:
        """A state of the kernel's choosing could make every later case trivial."""
        if not _follows(self._first_states[id(generator)], state["state"]):
            raise CannotCross(say("a random generator that was set to another state"))
        super().take_state(generator, state)


def _follows(first: dict[str, int], last: dict[str, int]) -> bool:
    """Whether fewer than 2^32 draws take PCG64 from the one state to the other.

    A jump of 2^k draws keeps the lowest k bits and flips the next, so the bits are met in turn.
    """
    state, times, plus = first["state"], _PCG64_MULTIPLIER, first["inc"]
    for bit in range(32):
        if (state ^ last["state"]) >> bit & 1:
            state = (state * times + plus) % 2**128
        times, plus = times * times % 2**128, plus * (times + 1) % 2**128
    return last == {"state": state, "inc": first["inc"]}


def _call(function: Any, kwargs: dict[str, Any] | None, *args: Any) -> Any:
    return function(*args, **kwargs or {})


def run_cell(
    variables: dict[str, Any], student: Connection, source: str, log: Path
) -> dict[str, Any]:
    """The outputs of a test cell, and what kept it from being judged, if anything did."""
    judge = Judge(student, variables, log)
    _student_code.ask_the_kernel, _student_code.origins = judge.ask, judge.origins
    with capture_output() as captured:
        error = _execute(source, variables)
    judge.clock.write_log()
    trouble = judge.trouble or (error if isinstance(error, Trouble) else None)
    in_doubt = judge.objects if isinstance(error, CheckError) else judge.unsure
    if error and in_doubt and not trouble:
        trouble = CannotCross(
            say("a {kind}", kind=in_doubt[0])
        )  # in one kernel the check may have coped
    outputs = [_output("display_data", data=one.data, metadata={}) for one in captured.outputs]
    for name, text in {"stdout": captured.stdout, "stderr": captured.stderr}.items():
        outputs += [_output("stream", name=name, text=text)] if text else []
    if error := trouble or error:
        outputs.append(_error_output(error))
    return {
        "outputs": outputs,
        "origins": judge.origins.summary(str(error)),
        "cannot_cross": str(trouble) if isinstance(trouble, CannotCross) else "",
        "garbled": str(trouble) if isinstance(trouble, Garbled) else "",
    }


def _execute(source: str, variables: dict[str, Any]) -> BaseException | None:
    name = f"<cell {len(linecache.cache)}>"  # a check reads its own source, to quote a line
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    variables.setdefault("__builtins__", vars(builtins) | {"isinstance": stand_ins.is_instance})
    try:
        exec(compile(source, name, "exec"), variables)
    except BaseException as error:
        return error
    return None


def _output(kind: str, **content: Any) -> Output:
    return {"msg_type": kind, "content": content}


def _error_output(error: BaseException) -> Output:
    lines = traceback.format_exception_only(error)
    if isinstance(error, Failure):
        lines = error._render_traceback_()
    return _output("error", ename=type(error).__name__, evalue=str(error), traceback=lines)


def _never_eval() -> None:
    """A check may well hand an answer to sympy, which would run it if it were text."""
    from sympy.parsing import sympy_parser

    from course_svm.checks._remote.expressions import interpret

    sympy_parser.eval_expr = interpret  # sympy has no public way to change this


def work(grader: Connection, meet_student: Callable[[], Connection]) -> None:
    _never_eval()
    InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))  # for `display`
    variables: dict[str, Any] = {"__name__": "__main__", "display": display}
    while True:
        request = json.loads(grader.recv_bytes())
        with capture_output():
            for source in request["setup"]:
                _execute(source, variables)
        student = meet_student()  # only now: the kernel calls once the request is off our hands
        reply = run_cell(variables, student, request["cell"], Path(request["log"]))
        grader.send_bytes(b"")  # so the grader knows that it was the judge who ended the talk
        try:
            Peer(student, {}, {}).send("finished")
        finally:
            grader.send_bytes(json.dumps(reply).encode())


def before_forks() -> None:
    """What a fork server does for the checks. Every student's kernel inherits it too."""
    keep_blank_axes()


def main() -> None:
    """Take two open sockets by their numbers or, given a key, listen and say where."""
    if key := os.environ.get("COURSE_SVM_KEY"):
        with Listener(("127.0.0.1", 0), authkey=key.encode()) as listener:
            print(listener.address[1], flush=True)
            work(listener.accept(), cache(listener.accept))
    else:
        grader, student = map(int, os.environ["COURSE_SVM_SOCKETS"].split())
        work(Connection(grader), cache(lambda: Connection(student)))


if __name__ == "__main__":
    main()
