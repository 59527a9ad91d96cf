"""Say why a name that a check needs has no value, from the cells that the kernel has run."""

import ast
import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from course_svm.checks._answers.advice import with_advice
from course_svm.checks._failures import Failure, NotAttempted, WrongAnswer
from course_svm.checks._full_width import mistyped, plain
from course_svm.checks._outcome import Mistake
from course_svm.checks._wording import say

_PLACEHOLDER = re.compile(r"(?m)^( *)raise NotImplementedError\b.*\n(?: *(?:#.*)?\n)*\1[^\s#]")


def leftover() -> Mistake:
    hint = say(
        "Delete the line `raise NotImplementedError()`. Python stops there, so your answer below "
        "it never runs."
    )
    return Mistake(say("Leftover placeholder"), hint, id="leftover-placeholder")


def has_leftover(source: str, at_the_top: bool = False) -> bool:
    """Whether code follows the release's placeholder in its block."""
    return bool((_PLACEHOLDER.match if at_the_top else _PLACEHOLDER.search)(source))


def why_missing(name: str, variables: dict[str, Any]) -> Failure:
    if slip := mistyped_cell([name], variables):
        return slip
    blank = NotAttempted(
        say("`{name}` has no value yet. Fill in its cell and run that cell.", name=name)
    )
    if name in variables or not isinstance(variables.get("_ih"), list):
        return blank
    cells = _cells_with(name, variables)
    for count, source in reversed(cells):
        if name in _defined_in(source):
            if has_leftover(source):
                return WrongAnswer(leftover())
            if "raise NotImplementedError" in source:
                return blank
            cure = say("Put that right, and run the cell again.")
            return WrongAnswer(f"{_why_it_stopped(name, count)}\n{cure}")
    if any("raise NotImplementedError" in source for _, source in cells):
        return blank
    return NotAttempted(
        say(
            "No cell that sets `{name}` has run since the kernel started. If you have answered, "
            "check the spelling of the name and run your cell: after a restart, run all the cells "
            "above this one.",
            name=name,
        )
    )


def mistyped_cell(names: Iterable[str], variables: dict[str, Any]) -> WrongAnswer | None:
    """The failure, if full-width characters stopped the latest cell that sets one of the names."""
    for name in names:
        for _, source in reversed(_cells_with(name, variables)):
            slip = mistyped(source)
            if name in _defined_in(plain(source) if slip else source):
                if slip:
                    return WrongAnswer.of(slip)
                break
    return None


def _cells_with(name: str, variables: dict[str, Any]) -> list[tuple[int, str]]:
    """Those of the student's that have run and mention the name, with their execution counts."""
    history = variables.get("_ih")
    return [
        (count, source)
        for count, source in enumerate(history if isinstance(history, list) else [])
        if re.search(rf"\b{name}\b", source) and not re.search(r"@checks\.|\._remote\.", source)
    ]


def _defined_in(source: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):  # the cell has shown them already
            statements = ast.parse(source).body
    except SyntaxError:
        return set(re.findall(r"^(?:def )?(\w+) *[=(,]", source, re.MULTILINE))
    definitions = [one for one in statements if isinstance(one, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for one in statements if one not in definitions for node in ast.walk(one)]
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    return {one.name for one in definitions} | {getattr(node, "id", "") for node in stored}


def _why_it_stopped(name: str, count: int) -> str:
    """IPython keeps each cell's error from version 9 on."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    error = getattr(getattr(shell, "history_manager", None), "exceptions", {}).get(count)
    if not error:
        return say("`{name}` has no value, because its cell stopped early.", name=name)
    what = re.sub(r"\(\d+\.py, line", "(line", error["evalue"][:400])  # a temporary file's name
    opening = say("`{name}` has no value, because its cell stopped with this error:", name=name)
    return f"{opening}\n    " + with_advice(f"{error['ename']}: {what}")
