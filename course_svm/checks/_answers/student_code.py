"""Call a student's function on copies of its arguments, and describe what went wrong in it."""

import copy
import dis
import inspect
import linecache
import re
import traceback
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import wraps
from itertools import groupby
from types import CodeType, FrameType
from typing import Any

import numpy as np

from course_svm.checks._answers import patience
from course_svm.checks._answers.advice import with_advice
from course_svm.checks._answers.missing import has_leftover, leftover, mistyped_cell, why_missing
from course_svm.checks._answers.sizes import require_modest
from course_svm.checks._failures import Failure, NotAttempted, WrongAnswer
from course_svm.checks._full_width import as_meant
from course_svm.checks._outcome import LINE_OF_CODE
from course_svm.checks._wording import pieces, say, width

LONGEST_QUOTE = 130  # characters of one value in a message
LONGEST_REPORT = 435  # characters about an error, which leaves a few for the call
DIGITS = 4  # of a float in a message, unless it takes more to tell two apart
USUAL_ERRSTATE: Any = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}

# In the judge's process this is set, and the functions in OPERATIONS run in the student's kernel.
ask_the_kernel: Callable[..., Any] | None = None
OPERATIONS: dict[str, Callable[..., Any]] = {}
origins: Any = None  # likewise; it knows which values are the check's own


def vouched(text: str, *sources: Any) -> str:
    """This piece of a message, made of the `sources`. Feedback shows it if they are the check's."""
    if origins:
        origins.vouch(text, *sources)
    return text


def vouched_in(message: str, blanks: Mapping[str, object], ours: list[str], *sources: Any) -> str:
    """Say the message, and vouch for the blanks that are `ours`, with the words around them."""
    said = list(pieces(message, blanks))
    for is_ours, run in groupby(said, key=lambda piece: piece[0] in ("", *ours)):
        names, texts = zip(*run, strict=True)
        if is_ours and any(names):
            vouched("".join(texts), *sources)
    return "".join(text for _, text in said)


def beside_the_answers(operation: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that must touch the student's own objects. Only data come back from it."""
    OPERATIONS[operation.__name__] = operation

    @wraps(operation)
    def wherever_they_are(*arguments: Any) -> Any:
        if ask_the_kernel:
            return ask_the_kernel(operation.__name__, *arguments)
        return operation(*arguments)

    return wherever_they_are


@dataclass
class Call:
    """A call of one of the student's functions."""

    name: str
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def described(self, room: int) -> str:
        return _describe_call(self.name, self.function, self.args, self.kwargs, room)

    def parameters(self) -> tuple[list[str], list[str]]:
        """The names of the arguments, and of those which the function never reads."""
        names, unused = _parameters(self.function, len(self.args))
        return [str(name)[:30] for name in names], [str(name)[:30] for name in unused]


@dataclass
class Notebook:
    """The student's variables, and the call that a check made into them most recently."""

    variables: dict[str, Any]
    last_call: Call | None = None

    @beside_the_answers
    def answer(self, name: str, is_needed: bool) -> Any:
        """The variable's value, or None if it is missing or still a placeholder such as `...`."""
        value = self.variables.get(name)
        items = value if isinstance(value, list | tuple) else [value]
        if value is not None and not any(item is ... for item in items):
            require_modest(value, f"`{name}`")
            return as_meant(value)
        if is_needed:
            raise why_missing(name, self.variables)
        return None

    @beside_the_answers
    def call(
        self, name: str, function: Any, args: Any, kwargs: Any, errstate: Any, is_limited: bool
    ) -> Any:
        """The last two are the check's, which may ask for an overflow or a long loop to raise."""
        limit = patience.limited() if is_limited else nullcontext()
        try:
            with np.errstate(**errstate or USUAL_ERRSTATE), limit:
                result = function(*copied(args), **copied(kwargs or {}))
        except Failure:
            raise
        except (Exception, SystemExit) as error:
            raise self.failure_of(error, name) from error
        require_modest(result, say("The result"))
        return result

    def line_that_raised(self, error: BaseException) -> str | None:
        """The innermost line of the student's own code in the traceback, if there is one."""
        if ask_the_kernel:
            return getattr(error, "line_in_notebook", None)
        lines = [
            say(
                LINE_OF_CODE,
                function=_function_name(frame.f_code),
                number=number,
                line=linecache.getline(frame.f_code.co_filename, number).strip(),
            )
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.variables
        ]
        return lines[-1] if lines else None

    def failure_of(self, error: BaseException, name: str) -> Failure:
        """What to tell the student about an error that came out of their code."""
        undefined = [error.name] if isinstance(error, NameError) and error.name else []
        if slip := mistyped_cell(filter(str.isidentifier, undefined), self.variables):
            return slip
        line = self.line_that_raised(error)
        if isinstance(error, NotImplementedError) and line and "NotImplemented" in line:
            if self._has_leftover(error):
                return WrongAnswer(say("It is {place}", place=line), leftover())
            return NotAttempted(
                say("Your code still raises NotImplementedError {place}", place=line)
            )
        what = with_advice(f"{type(error).__name__}: {error}", line or "")
        if line and isinstance(error, ValueError | IndexError | TypeError):
            shapes = self._shapes_in(error)
            if 0 < len(shapes) < LONGEST_REPORT - 100 - width(line + what):
                what += "\n" + say("The shapes there: {shapes}.", shapes=shapes)
        if line:
            where = say("Your code raised an error {place}", place=line)
            where = shorten(where, LONGEST_REPORT - width(what))
        else:
            where = say("`{name}` could not be called as the question describes.", name=name)
        failure = WrongAnswer(f"{where}\n{what}")
        failure.error = type(error).__name__
        return failure

    def _shapes_in(self, error: BaseException) -> str:
        """Those of the arrays and matrices that the student's failing line names."""
        steps = [
            s for s in traceback.walk_tb(error.__traceback__) if s[0].f_globals is self.variables
        ]
        return _shapes_at(*steps[-1]) if steps else ""

    def _has_leftover(self, error: BaseException) -> bool:
        *_, (frame, number) = traceback.walk_tb(error.__traceback__)
        below = linecache.getlines(frame.f_code.co_filename)[number - 1 :]
        return frame.f_globals is self.variables and has_leftover("".join(below), at_the_top=True)


@dataclass
class StudentFunction:
    """What a check receives in place of a function that the student wrote."""

    name: str
    function: Callable[..., Any]
    notebook: Notebook = field(repr=False)  # printing every variable is slow, and can fail

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Symbols and Axes are the same on every call, so quoting them would tell nothing.
        is_data = not any(hasattr(a, "free_symbols") or hasattr(a, "transData") for a in args)
        call = self.name, self.function, args
        self.notebook.last_call = Call(*call, kwargs) if is_data else None
        # A dict costs more to send to the kernel than an array, so the usual ones are left out.
        errstate = None if np.geterr() == USUAL_ERRSTATE else np.geterr()
        return self.notebook.call(*call, kwargs or None, errstate, patience.answers_are_limited)


@beside_the_answers
def _describe_call(
    name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], room: int
) -> str:
    try:
        named = inspect.signature(function).bind(*args, **kwargs).arguments
        return written_call(name, [(f"{key}=", value) for key, value in named.items()], room)
    except (TypeError, ValueError):
        return written_call(name, [("", value) for value in (*args, *kwargs.values())], room)


def written_call(name: str, arguments: Sequence[tuple[str, Any]], room: int) -> str:
    """The call in `room` characters, for which the longest arguments are cut first."""
    for longest in range(max(room, 20), 19, -10):
        call = f"{name}({', '.join(key + quote(value, longest) for key, value in arguments)})"
        if len(call) <= room:
            return call
    return f"{name}(...)"


@beside_the_answers
def _parameters(function: Any, count: int) -> tuple[list[str], list[str]]:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if not inspect.isfunction(function) or not code or code.co_argcount < count:
        return [], []
    loaded = [one.argval for one in dis.get_instructions(code) if "LOAD" in one.opname]
    used = {
        *code.co_cellvars,
        *(n for one in loaded for n in (one if type(one) is tuple else [one])),
    }
    names = list(code.co_varnames[:count])
    return names, [name for name in names if name not in used]


def _shapes_at(frame: FrameType, number: int) -> str:
    line, known = (
        linecache.getline(frame.f_code.co_filename, number),
        frame.f_globals | dict(frame.f_locals),
    )
    values: dict[str, Any] = {
        name: known.get(name) for name in re.findall(r"(?<![\w.])[^\W\d]\w*", line)
    }
    return ", ".join(
        f"`{name}` {value.shape}"
        for name, value in values.items()
        if isinstance(value, np.ndarray) or getattr(type(value), "is_Matrix", False) is True
    )


def _function_name(code: CodeType) -> str:
    """A comprehension has a frame of its own, but the student knows the function around it."""
    names = [name for name in code.co_qualname.split(".") if not name.startswith("<")]
    return names[-1] if names else code.co_name


def copied(value: Any) -> Any:
    """A copy of data. Anything else, such as an Axes to draw on, is passed as it is."""
    if type(value) in (list, tuple):
        return type(value)(map(copied, value))
    if type(value) is dict:
        return {key: copied(item) for key, item in value.items()}
    if type(value) is defaultdict:  # merely reading one can change it
        return defaultdict(value.default_factory, copied(dict(value)))
    return copy.copy(value) if isinstance(value, np.ndarray | set) else value


def quote(value: Any, longest: int = LONGEST_QUOTE) -> str:
    """A value as a student could type it, with its floats rounded, and cut short if it is long."""
    if isinstance(value, np.ndarray):
        text = f"np.array({_plain(value)})" if value.size < longest else ""
        summary = say("<an array of shape {shape}>", shape=value.shape)
        return text if 0 < len(text) <= max(longest, width(summary)) else summary
    if isinstance(value, np.random.Generator):
        return "np.random.default_rng()"
    if inspect.isfunction(value):
        return value.__name__
    return shorten(repr(_plain(value)), longest)


def _plain(value: Any, depth: int = 3) -> Any:
    """Python's numbers in place of numpy's, which print as np.float64(1.0)."""
    if type(value) in (list, tuple, set) and depth:
        return type(value)(_plain(item, depth - 1) for item in value)
    if isinstance(value, float | np.ndarray | np.generic) and np.asarray(value).dtype.kind == "f":
        exact = np.asarray(value)
        tidy = np.reshape([_tidy(float(entry)) for entry in exact.flat], exact.shape)
        # Some cases are all about floats that differ in their last digit.
        return (tidy if len(np.unique(tidy)) == len(np.unique(exact)) else exact).tolist()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _tidy(number: float) -> float:
    return number if len(repr(number)) <= 2 * DIGITS else float(f"{number:.{DIGITS}g}")


def digits_apart(one: Any, other: Any) -> int:
    """How many digits it takes to show that two arrays of numbers differ."""
    with suppress(TypeError, ValueError):
        a, b = np.asarray(one, dtype=float), np.asarray(other, dtype=float)
        with np.errstate(all="ignore"):
            gap = np.nanmax(np.abs(a - b) / np.maximum(np.abs(a), np.abs(b)), initial=0)
        return DIGITS if gap > 2e-3 else 7
    return DIGITS


def shorten(text: str, longest: int = LONGEST_QUOTE) -> str:
    return text if len(text) <= longest else text[: longest - 4] + " ..."
