"""Run a check so that nbgrader scores it correctly: it raises or returns None, and never warns."""

import builtins
import inspect
import io
import logging
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from course_svm.checks._aids.watch import call_answer
from course_svm.checks._answers.missing import mistyped_cell
from course_svm.checks._answers.student_code import (
    USUAL_ERRSTATE,
    Notebook,
    StudentFunction,
    copied,
    shorten,
)
from course_svm.checks._clues.findings import Finding, Pattern, sentences
from course_svm.checks._failures import CheckError, Failure, NotAttempted, WrongAnswer
from course_svm.checks._outcome import JUDGED_LATER, MIME_TYPE, VARIABLE, Outcome
from course_svm.checks._wording import say, width
from course_svm.locale import in_a_row

LONGEST_MESSAGE = 490  # columns, to which the clues and the quoted call are fitted
ROOM_FOR_CALL = 160  # characters that only the first clue may take from the quoted call


def run(check: Callable[..., object]) -> None:
    """Run the decorated check at once, on the student's variables that its parameters name."""
    try:
        _call(check)
    except Failure as failure:
        _tell_the_grader(failure.outcome)
        raise
    summary = inspect.getdoc(check)
    print(in_a_row(say("Passed."), summary.splitlines()[0] if summary else ""))


def judged_later(check: Callable[..., object]) -> None:
    """What a release has in place of `run`, if all that the check demands is hidden."""
    try:
        _call(check)
    except Failure as failure:
        _tell_the_grader(failure.outcome)
        raise
    print(say(JUDGED_LATER))


def preview(picture: Callable[..., object]) -> None:
    """Like `run`, for an ungraded cell that shows a result: a missing answer is not an error."""
    try:
        _call(picture)
    except NotAttempted as missing:
        print(in_a_row(say("Nothing to show yet."), str(missing)))


def _tell_the_grader(outcome: Outcome) -> None:
    if VARIABLE in os.environ and (ipython := sys.modules.get("IPython.display")):
        ipython.publish_display_data({MIME_TYPE: outcome.to_json()})


class _WatchedNotebook(Notebook):
    def call(self, name: str, function: Any, args: Any, kwargs: Any, *limits: Any) -> Any:
        call = partial(super().call, name, function, args, kwargs, *limits)
        return call_answer(call, [*args, *(kwargs or {}).values()])


def _call(check: Callable[..., object]) -> None:
    notebook = _WatchedNotebook(check.__globals__)
    try:
        with stderr_as_a_note():
            _without_shadowed_builtins(check)(**_answers(check, notebook))
    except (Exception, SystemExit) as error:
        # If the student's latest try did not even run, it is an older one that has failed.
        if slip := mistyped_cell(inspect.signature(check).parameters, notebook.variables):
            raise slip from None
        if isinstance(error, NotAttempted):
            raise
        failure = _failure_of(error, check, notebook)
        if isinstance(failure, WrongAnswer):
            _explain(failure, notebook)
        raise failure.with_traceback(error.__traceback__) from None


def _explain(failure: WrongAnswer, notebook: Notebook) -> None:
    """Add the last call and, unless a mistake is named, as many clues as there is room for."""
    call, found = notebook.last_call, []
    if not failure.mistake:
        names, unused = call.parameters() if call else ([], [])
        found = [
            Finding(Pattern.UNUSED, {"what": f"`{name}`"})
            for name in unused[:2]
            if not failure.error
        ]
        # The search calls the student's code again, and nobody wants to read what that prints.
        # The verdict stands, even if their results are too odd to be searched.
        with redirect_stdout(io.StringIO()), stderr_as_a_note(), suppress(Exception):
            found += failure.clues(names) if failure.clues else []
    opening = say("The check had called") + "\n    " if call else ""
    room = LONGEST_MESSAGE - width(str(failure)) - width(opening)
    kept = min(len(call.described(room)), ROOM_FOR_CALL) if call else 0
    while found and width(sentences(found)) > room - (kept if len(found) > 1 else kept // 2):
        found.pop()
    quoted = opening + call.described(room - width(sentences(found))) if call else ""
    failure.message = "\n".join(filter(None, [failure.message, quoted, sentences(found)]))


def _answers(check: Callable[..., object], notebook: Notebook) -> dict[str, Any]:
    answers = {}
    for name, parameter in inspect.signature(check).parameters.items():
        answer = notebook.answer(name, parameter.default is parameter.empty)
        if callable(answer) and not hasattr(answer, "free_symbols"):
            answers[name] = StudentFunction(name, answer, notebook)
        elif answer is not None:
            answers[name] = copied(answer)
    return answers


def _without_shadowed_builtins(check: Callable[..., object]) -> Callable[..., object]:
    """The same check, in which `sum` and `max` are Python's even after a student's `sum = 0`.

    Having globals of its own is also what tells the check's frames from the student's.
    """
    names = {name: value for name, value in check.__globals__.items() if name not in vars(builtins)}
    return FunctionType(check.__code__, names, None, check.__defaults__, check.__closure__)


def _failure_of(error: BaseException, check: Callable[..., object], notebook: Notebook) -> Failure:
    if isinstance(error, Failure):
        return error
    if notebook.line_that_raised(error):
        return notebook.failure_of(error, check.__name__)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if frame.filename == check.__code__.co_filename]
    return CheckError(
        say(
            "Does your answer have the form that the question asks for? If so, tell your "
            "instructor."
        )
        + "".join(f"\n    {line}" for line in lines[-1:])
        + f"\n{type(error).__name__}: {shorten(str(error))}"
    )


@contextmanager
def stderr_as_a_note() -> Iterator[None]:
    """nbgrader gives 0 to a cell with anything on stderr, even a warning from correct code."""
    stderr, logging_level = io.StringIO(), logging.root.manager.disable
    # A log handler made earlier holds on to the real stderr, so redirecting is not enough.
    logging.disable(logging.CRITICAL)
    with (
        redirect_stderr(stderr),
        warnings.catch_warnings(record=True) as warned,
        np.errstate(**USUAL_ERRSTATE),
    ):
        warnings.simplefilter("default")
        try:
            yield
        finally:
            logging.disable(logging_level)
            notes = [str(warning.message) for warning in warned] + stderr.getvalue().splitlines()
            if notes:
                print(say("A warning, which costs no points: {warning}", warning=shorten(notes[0])))
