"""Call a student's function on copies of its arguments, and describe what went wrong in it."""

import copy
import inspect
import linecache
import traceback
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, wraps
from types import CodeType
from typing import Any

import numpy as np

from course_svm.checks._answers.advice import with_advice
from course_svm.checks._answers.missing import LEFTOVER, has_leftover, why_missing
from course_svm.checks._answers.sizes import require_modest
from course_svm.checks._failures import Failure, NotAttempted, WrongAnswer
from course_svm.checks._outcome import LINE_OF_CODE

LONGEST_QUOTE = 400  # characters of one value in a message

# In the judge's process this is set, and the functions in OPERATIONS run in the student's kernel.
ask_the_kernel: Callable[..., Any] | None = None
OPERATIONS: dict[str, Callable[..., Any]] = {}
origins: Any = None  # likewise; it knows which values are the check's own


def vouched(text: str, *sources: Any) -> str:
    """This piece of a message, made of the `sources`. Feedback shows it if they are the check's."""
    if origins:
        origins.vouch(text, *sources)
    return text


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
class Notebook:
    """The student's variables, and the call that a check made into them most recently."""

    variables: dict[str, Any]
    last_call: Callable[[], str] | None = None

    @beside_the_answers
    def answer(self, name: str, is_needed: bool) -> Any:
        """The variable's value, or None if it is missing or still a placeholder such as `...`."""
        value = self.variables.get(name)
        items = value if isinstance(value, list | tuple) else [value]
        if value is not None and not any(item is ... for item in items):
            require_modest(value, f"`{name}`")
            return value
        if is_needed:
            raise why_missing(name, self.variables)
        return None

    @beside_the_answers
    def call(self, name: str, function: Any, args: Any, kwargs: Any, errstate: Any) -> Any:
        try:
            with np.errstate(**errstate):  # the check's, which may ask for an overflow to raise
                result = function(*copied(args), **copied(kwargs))
        except Failure:
            raise
        except (Exception, SystemExit) as error:
            raise self.failure_of(error, name) from error
        require_modest(result, "The result")
        return result

    def line_that_raised(self, error: BaseException) -> str | None:
        """The innermost line of the student's own code in the traceback, if there is one."""
        if ask_the_kernel:
            return getattr(error, "line_in_notebook", None)
        lines = [
            LINE_OF_CODE.format(
                _function_name(frame.f_code),
                number,
                linecache.getline(frame.f_code.co_filename, number).strip(),
            )
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.variables
        ]
        return lines[-1] if lines else None

    def failure_of(self, error: BaseException, name: str) -> Failure:
        """What to tell the student about an error that came out of their code."""
        line = self.line_that_raised(error)
        if isinstance(error, NotImplementedError) and line:
            if self._has_leftover(error):
                return WrongAnswer(f"It is {line}", LEFTOVER)
            return NotAttempted(f"Your code still raises NotImplementedError {line}")
        what = with_advice(f"{type(error).__name__}: {shorten(str(error))}", line or "")
        if line:
            where = f"Your code raised an error {line}"
        else:
            where = f"`{name}` could not be called as the question describes."
        failure = WrongAnswer(f"{where}\n{what}")
        failure.error = type(error).__name__
        return failure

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
        call = self.name, self.function, args, kwargs
        self.notebook.last_call = partial(_describe_call, *call) if is_data else None
        return self.notebook.call(*call, np.geterr())


@beside_the_answers
def _describe_call(name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    try:
        named = inspect.signature(function).bind(*args, **kwargs).arguments
        shown = [f"{parameter}={quote(value)}" for parameter, value in named.items()]
    except (TypeError, ValueError):
        shown = [quote(value) for value in (*args, *kwargs.values())]
    return f"{name}({', '.join(shown)})"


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


def quote(value: Any) -> str:
    """A value as a student could type it, cut short if it is long."""
    if isinstance(value, np.ndarray):
        if value.size > LONGEST_QUOTE:
            return f"<an array of shape {value.shape}>"
        return shorten(f"np.array({value.tolist()})")
    if isinstance(value, np.random.Generator):
        return "np.random.default_rng()"
    if isinstance(value, np.generic):
        return repr(value.item())
    if inspect.isfunction(value):
        return value.__name__
    return shorten(repr(_plain(value)))


def _plain(value: Any, depth: int = 3) -> Any:
    """Python's numbers in place of numpy's, which print as np.float64(1.0)."""
    if type(value) in (list, tuple, set) and depth:
        return type(value)(_plain(item, depth - 1) for item in value)
    return value.item() if isinstance(value, np.generic) else value


def shorten(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + " ..."
