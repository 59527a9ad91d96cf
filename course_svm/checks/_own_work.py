"""Say what an answer may not use, and notice a function that hands its work to a library."""

import dis
import inspect
from collections.abc import Iterator, Sequence
from functools import partial
from types import CodeType
from typing import Any

from course_svm.checks._aids.self_tests import is_self_test
from course_svm.checks._answers.student_code import (
    Notebook,
    StudentFunction,
    beside_the_answers,
    quote,
)
from course_svm.checks._failures import WrongAnswer, require
from course_svm.checks._outcome import Mistake
from course_svm.checks._wording import say

_NAMING = {"IMPORT_NAME", "IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD"}


def unaided(*forbidden: str, allow: Sequence[str] = (), section: bool = False) -> None:
    """State that answers may not come from these packages, a check's helper, a seal or a record.

    Outside a check this is the rule for the whole notebook or, with `section`, for the tests under
    the same heading. Inside a check, it adds to that check's rule.
    The grader reads it before the notebook runs, since by now the answers have been worked out.
    """
    if isinstance(allow, str) or not all(isinstance(one, str) for one in [*forbidden, *allow]):
        raise TypeError(
            'Name the packages as text, as in unaided("scipy", allow=["scipy.linalg"]).'
        )


def own_work(answer: Any, *forbidden: str) -> None:
    """The student's function may not use these packages or routines, under any name.

    Each is one word, such as "sklearn" or "expit". The student's helper functions are read too,
    but not the statements that only test a result. The grader also holds the check to these words
    as the code runs, as if `unaided` had named them.
    """
    require(
        isinstance(answer, StudentFunction),
        say("The answer should be a function, but it is {value}.", value=quote(answer)),
    )
    used = _words_used(answer.function, answer.notebook)
    for word in forbidden:
        if word in used:
            hint = say(
                "`{function}` uses `{word}`. This question asks you to write the computation "
                "yourself, because writing it is how you find out whether you understand it.",
                function=answer.name,
                word=word,
            )
            raise WrongAnswer(Mistake(say("Not written yourself"), hint, id="not-written-yourself"))


@beside_the_answers
def _words_used(function: Any, notebook: Notebook) -> set[str]:
    names = _names_behind(function, notebook.variables, set())
    return {word for name in names for word in name.split(".")}


def _names_behind(thing: Any, notebook: dict[str, Any], seen: set[int]) -> Iterator[str]:
    """The dotted names of whatever `thing` is or refers to, following the student's own code."""
    if id(thing) in seen:
        return
    seen.add(id(thing))
    referred: list[Any] = []
    if isinstance(thing, CodeType):
        referred = [constant for constant in thing.co_consts if isinstance(constant, CodeType)]
        for step in dis.get_instructions(thing):
            if step.opname not in {*_NAMING, "LOAD_GLOBAL"} or is_self_test(thing, step.positions):
                continue
            if step.opname in _NAMING:
                yield step.argval
            else:
                referred.append(notebook.get(step.argval))
    elif inspect.isfunction(thing) and thing.__globals__ is notebook:
        enclosed = inspect.getclosurevars(thing).nonlocals.values()
        referred = [thing.__code__, *enclosed, *(thing.__defaults__ or ())]
    elif isinstance(thing, partial):
        referred = [thing.func, *thing.args]
    elif isinstance(thing, dict | list | tuple):
        referred = [*filter(callable, thing.values() if isinstance(thing, dict) else thing)]
    elif hasattr(type(thing), "cache_info"):  # functools.cache
        referred = [thing.__wrapped__]
    elif inspect.isclass(thing) and thing.__module__ == notebook.get("__name__"):
        referred = [*thing.__bases__, *vars(thing).values()]
    elif inspect.ismodule(thing):
        yield thing.__name__
    else:
        yield str(getattr(thing, "__module__", ""))
        yield str(getattr(thing, "__name__", ""))
    for other in referred:
        yield from _names_behind(other, notebook, seen)
