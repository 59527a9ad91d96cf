"""Say why a name that a check needs has no value, from the cells that the kernel has run."""

import ast
import re
import sys
from typing import Any

from course_svm.checks._answers.advice import with_advice
from course_svm.checks._failures import Failure, NotAttempted, WrongAnswer
from course_svm.checks._outcome import Mistake

LEFTOVER = Mistake(
    "Leftover placeholder",
    "Delete the line `raise NotImplementedError()`. Python stops there, so your answer below it "
    "never runs.",
    id="leftover-placeholder",
)
_PLACEHOLDER = re.compile(r"(?m)^( *)raise NotImplementedError\b.*\n(?: *(?:#.*)?\n)*\1[^\s#]")


def has_leftover(source: str, at_the_top: bool = False) -> bool:
    """Whether code follows the release's placeholder in its block."""
    return bool((_PLACEHOLDER.match if at_the_top else _PLACEHOLDER.search)(source))


def why_missing(name: str, variables: dict[str, Any]) -> Failure:
    history = variables.get("_ih")
    blank = NotAttempted(f"`{name}` has no value yet. Fill in its cell and run that cell.")
    if name in variables or not isinstance(history, list):
        return blank
    cells = [
        (count, source)
        for count, source in enumerate(history)
        if re.search(rf"\b{name}\b", source) and not re.search(r"@checks\.|\._remote\.", source)
    ]
    for count, source in reversed(cells):
        if name in _defined_in(source):
            if has_leftover(source):
                return WrongAnswer(LEFTOVER)
            if "raise NotImplementedError" in source:
                return blank
            return WrongAnswer(
                f"`{name}` has no value, because its cell stopped{_error_in(count)}\n"
                "Put that right, and run the cell again."
            )
    if any("raise NotImplementedError" in source for _, source in cells):
        return blank
    return NotAttempted(
        f"No cell that sets `{name}` has run since the kernel started. If you have answered, check "
        "the spelling of the name and run your cell: after a restart, run all the cells above "
        "this one."
    )


def _defined_in(source: str) -> set[str]:
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return set(re.findall(r"^(?:def )?(\w+) *[=(,]", source, re.MULTILINE))
    definitions = [one for one in statements if isinstance(one, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for one in statements if one not in definitions for node in ast.walk(one)]
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    return {one.name for one in definitions} | {getattr(node, "id", "") for node in stored}


def _error_in(count: int) -> str:
    """IPython keeps each cell's error from version 9 on."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    error = getattr(getattr(shell, "history_manager", None), "exceptions", {}).get(count)
    if not error:
        return " early."
    what = re.sub(r"\(\d+\.py, line", "(line", error["evalue"][:400])  # a temporary file's name
    return " with this error:\n    " + with_advice(f"{error['ename']}: {what}")
