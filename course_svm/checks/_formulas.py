"""Formulas and derivations, compared as functions and not as strings."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from course_svm.checks._answers.student_code import quote, vouched
from course_svm.checks._failures import NotAttempted, WrongAnswer, require
from course_svm.checks._outcome import Mistake
from course_svm.checks._packed.recorded import Formula
from course_svm.checks._values import require_present
from course_svm.checks._wording import say
from course_svm.locale import in_a_row

MOST_LINES = 50


def formula(
    answer: Any,
    expected: Any,
    *,
    using: Iterable[Any] | None = None,
    where: Mapping[Any, Any] | None = None,
    mistakes: Sequence[Mistake] = (),
) -> None:
    """The answer, a sympy expression, must be the same function as `expected`.

    `using` lists the only symbols that it may contain. `where` says what a symbol stands for:
    an expression, a (low, high) range, a list of values, "diagonal" or "symmetric".
    """
    from course_svm.checks._symbolic.algebra import Comparison
    from course_svm.checks._symbolic.terms import faults  # imports sympy, which is slow

    comparison = Comparison(expected, where or {}, using or [], [m.answer for m in mistakes])
    name = say("Your formula")
    expression = comparison.read(answer, name)
    _typeset(comparison.latex([expression]))
    if difference := comparison.difference(expression, expected):
        mistake = next((m for m in mistakes if comparison.same(expression, m.answer)), None)
        failure = WrongAnswer(difference.tell(say("your formula"), say("the right one")), mistake)
        failure.clues = lambda _: faults(comparison, expression, expected, name)
        raise failure
    comparison.require_explicit(expression, name, using)


def derivation(
    lines: Any,
    start: Any,
    *,
    goal: str,
    reached: Callable[[Any], Any] = lambda line: True,
    steps: int = 1,
    using: Iterable[Any] | None = None,
    where: Mapping[Any, Any] | None = None,
    mistakes: Sequence[Mistake] = (),
) -> None:
    """Each of `lines` must equal the one before it, beginning from `start`.

    At least `steps` different lines must be new. The last must contain only the symbols in
    `using` and satisfy `reached`; `goal` is the sentence that tells the student so.
    """
    from course_svm.checks._symbolic.algebra import Comparison, question_copied
    from course_svm.checks._symbolic.terms import faults

    require_present(lines, say("The derivation"))
    require(
        isinstance(lines, list | tuple),
        say(
            "Give the derivation as a list with one expression per line; yours is {value}.",
            value=quote(lines),
        ),
    )
    if not lines:
        raise NotAttempted(say("The derivation has no lines yet."))
    require(
        len(lines) <= MOST_LINES,
        say("A derivation may have at most {most} lines.", most=MOST_LINES),
    )
    target, where = _target(start, where or {})
    comparison = Comparison(target, where, using or [], [m.answer for m in mistakes])
    names = {k: say("Line {number}", number=k) for k in range(1, len(lines) + 1)}
    lines = list(map(comparison.read, lines, names.values()))
    _typeset(comparison.latex([start, *lines]))

    for k, line in enumerate(lines, start=1):
        if difference := comparison.difference(line, target):
            mistake = next((m for m in mistakes if comparison.same(line, m.answer)), None)
            before = say("line {number}", number=k - 1) if k > 1 else say("the starting expression")
            witness = difference.tell(say("line {number}", number=k), before)
            verdict = vouched(say("Line {number} is the first wrong line.", number=k))
            failure = WrongAnswer(in_a_row(verdict, witness), mistake)
            failure.clues = lambda _: faults(comparison, line, target, names[k])  # noqa: B023
            raise failure

    new = len(set(map(_spelling, lines)) - {_spelling(start)})
    require(new, question_copied(in_a_row(say("Copying the question is not a derivation."), goal)))
    comparison.require_explicit(lines[-1], say("The last line"), using)
    require(
        _spelling(lines[-1]) != _spelling(start) and reached(lines[-1]),
        in_a_row(say("Every line is true, but the derivation is not finished."), goal),
    )
    require(
        new >= steps,
        say("Every line is true, but show at least {steps} different new lines.", steps=steps),
    )


def _target(start: Any, where: Mapping[Any, Any]) -> tuple[Any, Mapping[Any, Any]]:
    """What each line must equal, and the other symbols' rules. `start` may name a recorded one."""
    if isinstance(start, Formula):
        raise TypeError("Students see `start`. Make it a symbol, and define that in `where`.")
    for symbol, rule in where.items():
        if symbol == start and isinstance(rule, Formula):
            return rule, {other: where[other] for other in where if other != symbol}
    return start, where


def _spelling(line: Any) -> Any:
    """A line without the names of its summed indices: renaming one is not a step."""
    return line.as_dummy() if hasattr(line, "as_dummy") else line


def _typeset(latex: str) -> None:
    """Show students what they wrote, if they are in a notebook."""
    if ipython := sys.modules.get("IPython.display"):
        ipython.display(ipython.Math(latex))
