"""What a Chinese input method types: read it in an answer, and point it out in code."""

import ast
import re
import warnings
from typing import Any

from course_svm.checks._outcome import Mistake, Outcome, Result
from course_svm.checks._wording import say
from course_svm.locale import listing

# Not NFKC, which would read 2² as 22.
_PLAIN = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_PLAIN |= dict(zip("\u3000、。【】《》“”‘’「」—−×÷", ' ,.[]<>""\'\'""--*/', strict=True))
_TO_PLAIN = str.maketrans(_PLAIN)
# Comments and finished strings, in which any character will do.
_NOT_CODE = re.compile(r"""#.*|("{3}|'{3})(?s:\\.|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2""")
_LONGEST_LINE = 130  # characters that are quoted
_MOST_NAMED = 6  # characters


def plain(text: str) -> str:
    """The text as an English keyboard would have typed it."""
    return text.translate(_TO_PLAIN)


def as_meant(answer: Any) -> Any:
    """A text is made plain for whatever check reads it, unless it is prose in another script."""
    if type(answer) is str and (text := plain(answer)).isascii():
        return text
    return answer


def mistyped(source: str) -> Outcome | None:
    """What to tell the author of a cell that full-width characters keep from running."""
    if not (slip := first_slip(source)):
        return None
    number, typed = slip
    line = source.split("\n")[number - 1].strip()[:_LONGEST_LINE]
    where = say("It is in line {number} of your cell:\n    {line}", number=number, line=line)
    return Outcome(Result.WRONG, where, _mistake(typed[:_MOST_NAMED]), "SyntaxError")


def first_slip(source: str) -> tuple[int, list[str]] | None:
    """The number of the first line with such characters in its code, and the characters."""
    if source.isascii() or _is_python(source):
        return None
    code = _NOT_CODE.sub(lambda found: "\n" * found[0].count("\n"), source)
    for number, line in enumerate(code.split("\n"), start=1):
        # Python itself reads full-width letters in a name.
        if typed := [one for one in dict.fromkeys(line) if one in _PLAIN and not one.isalpha()]:
            return number, typed
    return None


def _is_python(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _mistake(typed: list[str]) -> Mistake:
    theirs = [say("a full-width space") if one.isspace() else f"`{one}`" for one in typed]
    right = [say("a plain space") if one.isspace() else f"`{plain(one)}`" for one in typed]
    hint = say(
        "Python cannot read {typed}, so your cell did not run. Such characters come from a Chinese "
        "input method, or from pasted text. Switch to English input, type {plain} instead, and run "
        "the cell again.",
        typed=listing(theirs),
        plain=listing(list(dict.fromkeys(right))),
    )
    return Mistake(say("Full-width character"), hint, id="full-width-character")
