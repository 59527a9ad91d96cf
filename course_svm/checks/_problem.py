"""State a problem's data once, and give them to its statement, its checks and its pictures."""

import copy
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from numbers import Rational, Real
from types import FunctionType
from typing import Any

import numpy as np

from course_svm.checks._aids.watch import as_helper
from course_svm.checks._answers.missing import mistyped_cell
from course_svm.checks._drawings import as_markdown
from course_svm.checks._failures import NotAttempted
from course_svm.checks._packed.problem_table import Data, instance_for, tidy_id
from course_svm.checks._wording import say


@dataclass
class Posed:
    """The problem that a notebook's problem cell has posed."""

    data: Data
    student_id: str | None  # None for the classic problem
    variables: dict[str, Any] = field(repr=False)
    statement: str = ""

    def call(self, function: Callable[..., Any]) -> Any:
        """Call a function whose parameters name some of the data."""
        names = inspect.signature(function).parameters
        return function(**{name: self.value(name) for name in names})

    def value(self, name: str) -> Any:
        if name not in self.data:
            raise KeyError(f"The problem has no {name}. It has {', '.join(self.data)}.")
        value = self.data[name]
        if isinstance(value, list):
            try:
                return np.array(value)
            except ValueError:  # rows of different lengths
                pass
        return copy.deepcopy(value)

    def fill(self, text: str, with_answers: bool = True) -> str:
        """A model answer, with the data and the author's `answers` in place of each {{name}}.

        A function among them is a picture. It is given an Axes to draw on.
        """

        def value_of(blank: re.Match[str]) -> str:
            values = self._quotable if with_answers else self.data
            value = values.get(blank[1], blank[0])
            return as_markdown(value) if inspect.isfunction(value) else tex(value)

        return re.sub(r"\{\{(\w+)\}\}", value_of, text)

    @cached_property
    def _quotable(self) -> Data:
        answers = self.variables.get("answers")
        return self.data | (self.call(answers) if answers else {})


_posed: dict[str | frozenset[str], Posed] = {}  # by name or else by its data's, the latest last


def problem(
    *, personal: tuple[str, str] | None = None, called: str = "", **classic: Any
) -> Callable[[Callable[..., str]], Posed]:
    """Pose the problem with these data, and show the Markdown that the decorated function returns.

    `release --personal` adds `personal`. The notebook's `student_id` then picks other data.
    In a notebook with several problems, a release also adds what each is `called`.
    """

    def pose(statement: Callable[..., str]) -> Posed:
        variables, student_id, key = statement.__globals__, None, called or frozenset(classic)
        for other in [
            one for one in _posed if one == key or _posed[one].variables is not variables
        ]:
            del _posed[other]
        data = {name: _detached(value, variables) for name, value in classic.items()}
        if personal:
            student_id = tidy_id(variables.get("student_id"))
            if not student_id:
                raise mistyped_cell(["student_id"], variables) or NotAttempted(
                    say(
                        "Type your student id between the quotes in the first cell, and run that "
                        "cell. Then run this one again, and it shows your problem."
                    )
                )
            data |= instance_for(student_id, *personal)
        posed = _posed[key] = Posed(data, student_id, variables)
        posed.statement = inspect.cleandoc(posed.call(statement))
        _show(posed)
        return posed

    return pose


def given(*names: str, of: str = "") -> Any:
    """A fresh copy of the problem's data with these names. Lists arrive as numpy arrays.

    They are those `of` the problem that is called so, or else of the latest that has them.
    """
    problems = [one for key, one in _posed.items() if not of or key == of]
    if not problems:
        raise NotAttempted(say("First run the cell above that states the problem."))
    posed = ([one for one in problems if one.data.keys() >= set(names)] or problems)[-1]
    if posed.student_id not in (None, tidy_id(posed.variables.get("student_id"))):
        raise NotAttempted(
            say(
                "`student_id` has changed, and so has your problem. Run the cell that states it "
                "again."
            )
        )
    values = tuple(map(posed.value, names))
    return values[0] if len(values) == 1 else values


def tex(value: Any) -> str:
    r"""A number, fraction, vector, matrix or sympy expression as TeX. Text stays as it is.

    >>> print(tex([Fraction(-1, 2), 2.0, 0.25]))
    (-\tfrac{1}{2}, 2, 0.25)
    """
    if isinstance(value, str):
        return value
    if hasattr(value, "free_symbols"):
        return str(sys.modules["sympy"].latex(value))
    if isinstance(value, Rational):
        sign, size = "-" * int(value < 0), abs(Fraction(value))
        return sign + (
            rf"\tfrac{{{size.numerator}}}{{{size.denominator}}}" if size % 1 else str(size)
        )
    if isinstance(value, Real):
        return f"{float(value) + 0:.10g}"
    if np.ndim(value) == 2:
        lines = (" & ".join(map(tex, row)) for row in value)
        return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"
    return f"({', '.join(map(tex, value))})"


def _detached(value: Any, variables: dict[str, Any]) -> Any:
    """A helper keeps the names that it was written with, whatever a student rebinds later.

    It is for the checks, under the notebook's name for it as under the problem's.
    """
    if not inspect.isfunction(value) or value.__globals__ is not variables:
        return value
    own = FunctionType(value.__code__, dict(variables), None, value.__defaults__, value.__closure__)
    variables |= {name: as_helper(value) for name, one in variables.items() if one is value}
    return as_helper(own)


def _show(posed: Posed) -> None:
    """The output records whose problem it is, so the grader can tell what the student saw."""
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        owner = say("This problem belongs to the id `{id}`.", id=posed.student_id) + "\n\n"
        shown = ipython.display.Markdown(owner * bool(posed.student_id) + posed.statement)
        ipython.display.display(shown, metadata={"student_id": posed.student_id})
