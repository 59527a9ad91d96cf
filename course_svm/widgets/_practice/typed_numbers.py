"""Read whole numbers, decimals and fractions as a student types them. Nothing is evaluated."""

import re
from fractions import Fraction

MAX_CHARACTERS = 300

# Full-width forms come from a Chinese keyboard, and dashes from pasted text.
_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans("−–—、。⁄", "---,./")
_NUMBER = re.compile(r"[+-]?(\d{1,20}(/\d{1,20}|\.\d{0,20})?|\.\d{1,20})")


def read_numbers(text: str, name: str, count: int | None, hint: str = "") -> list[Fraction] | None:
    """`count` numbers, or any number, or None for an empty box. A ValueError says what is wrong.

    The `hint` is added when there are too many numbers or too few.

    >>> read_numbers("w = (1/2, -0.25)", "w", 2)
    [Fraction(1, 2), Fraction(-1, 4)]
    """
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The box for {name} takes at most {MAX_CHARACTERS} characters.")
    text = re.sub(r"^\s*[^\W\d]+\s*=", "", text.translate(_PLAIN))
    text = re.sub(r"\s*/\s*", "/", text).strip().strip("()[]{},;")
    # A sign may stand apart from its number only where it cannot be a subtraction.
    text = re.sub(r"((?:^|[,;])\s*[+-])\s+", r"\1", text)
    words = re.findall(r"[^\s,;]+", text)
    for word in words:
        if not _NUMBER.fullmatch(word):
            raise ValueError(
                f"“{word[:24]}” in {name} cannot be read. Write each number like 3, -0.25 or -7/3."
            )
        if re.search("/0+$", word):
            raise ValueError(f"“{word}” in {name} divides by zero.")
    if words and count and len(words) != count:
        raise ValueError(
            f"{name} needs {'one number' if count == 1 else f'{count} numbers'}, and you gave "
            f"{len(words)}. Commas and spaces separate numbers, so one and a half is 3/2 or 1.5."
            + (f" {hint}" if hint else "")
        )
    return [Fraction(word) for word in words] or None
