"""Read whole numbers, decimals and fractions as a student types them. Nothing is evaluated."""

import re
from fractions import Fraction

from course_svm.locale import in_a_row, listing, say, say_count

MAX_CHARACTERS = 300

# Full-width forms come from a Chinese keyboard, and dashes from pasted text.
_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_PLAIN |= str.maketrans("−–—、。⁄【】「」\u3000", "---,./[]{} ")
_DECIMAL = r"(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})"
_NUMBER = re.compile(rf"(?P<top>[+-]?{_DECIMAL})(?:/(?P<bottom>[+-]?{_DECIMAL})|(?P<per_cent>%))?")
_BETWEEN_NUMBERS = re.compile(
    r"""
    (?:<=?|≤) \s* [^\W\d]+ \s* (?:<=?|≤)             # as in 1 <= b <= 2
    | (?<![\w.]) [^\W\d][\w*^]* \s* = (?:\s*\d+\s*:)?  # a name, as in w1 = 2, or in k = 3: -1
    | \band\b
    """,
    re.VERBOSE,
)


def plain(text: str) -> str:
    """As an English keyboard would have typed it."""
    return text.translate(_PLAIN)


def read_numbers(text: str, name: str, count: int | None, hint: str = "") -> list[Fraction] | None:
    """`count` numbers, or any number, or None for an empty box. A ValueError says what is wrong.

    The `hint` is added when there are too many numbers or too few.

    >>> read_numbers("w = (1/2, -0.25)", "w", 2)
    [Fraction(1, 2), Fraction(-1, 4)]
    """
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            say(
                "The box for {name} takes at most {most} characters.",
                name=name,
                most=MAX_CHARACTERS,
            )
        )
    joining_word = re.escape(listing(["", ""]).strip())  # "and", in the student's language
    text = re.sub(rf"(?<![a-z]){joining_word}(?![a-z])", " and ", plain(text))
    text = _BETWEEN_NUMBERS.sub(",", text)
    text = re.sub(r"\s*(/)\s*|\s*(%)", r"\1\2", text)
    # Brackets may group numbers. One that touches a factor or a sign stays, and is refused.
    text = re.sub(r"(^|[,;])[\s(\[{]+|[\s)\]}]+(?=$|[,;])", r"\1", text)
    # A sign may stand apart from its number only where it cannot be a subtraction.
    text = re.sub(r"((?:^|[,;])\s*[+-])\s+", r"\1", text)
    words = re.findall(r"[^\s,;]+", text)
    numbers = [_number(word, name) for word in words]
    if words and count and len(words) != count:
        problem = say_count(
            "The box for {name} needs one number, and you gave {given}.",
            "The box for {name} needs {count} numbers, and you gave {given}.",
            count,
            name=name,
            given=len(words),
        )
        advice = say("Commas and spaces separate numbers, so one and a half is 3/2 or 1.5.")
        raise ValueError(in_a_row(problem, advice, hint))
    return numbers or None


def _number(word: str, name: str) -> Fraction:
    if not (parts := _NUMBER.fullmatch(word)):
        raise ValueError(
            say(
                "“{word}” in {name} cannot be read. Write each number like 3, -0.25 or -7/3.",
                word=word[:24],
                name=name,
            )
        )
    if not (bottom := Fraction(parts["bottom"] or (100 if parts["per_cent"] else 1))):
        raise ValueError(say("“{word}” in {name} divides by zero.", word=word, name=name))
    return Fraction(parts["top"]) / bottom
