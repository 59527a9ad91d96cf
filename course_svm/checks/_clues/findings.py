"""All that a check can find out about a wrong answer, and the sentence for each finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from course_svm.checks._wording import say
from course_svm.locale import in_a_row, phrase


class Pattern(Enum):
    """Each sentence may begin with `it`, such as "Your result" or "Line 2"."""

    SIGN = phrase("{it} has the right size, but the wrong sign.")
    FACTOR = phrase("{it} is always {factor} times the right one.")
    FACTOR_OF = phrase("{it} is always the right one multiplied by {what}.")
    DIVISOR_OF = phrase("{it} is always the right one divided by {what}.")
    SOME_FACTOR = phrase("{it} is off by a constant factor.")
    SOME_POWER_OF = phrase("{it} is off by a factor that depends only on {what}.")
    TOO_LARGE_BY = phrase("{it} is always the right one plus {amount}.")
    TOO_SMALL_BY = phrase("{it} is always the right one minus {amount}.")
    SOME_SHIFT = phrase("{it} differs from the right one by an added constant.")
    SOME_TERM_IN = phrase("{it} is off by a term that depends only on {what}.")
    MADE_OF = phrase("{it} is always {formula}, where r is the right one.")
    TRUNCATED = phrase(
        "{it} has lost its fractional part. Look for //, int, or an array of integers."
    )
    NEARLY = phrase("{it} is close, but not exact. Do you round, or add a small number?")
    CONSTANT = phrase("{it} is {value} on every input tried.")
    UNCHANGED = phrase("{it} is simply {what}. Do you keep and return what you work out?")
    TRANSPOSED = phrase(
        "{it} is the transpose of the right one: rows and columns have changed places."
    )
    REVERSED = phrase("{it} has the right entries, in reverse order.")
    MOVED = phrase("{it} has the right entries, but each is one place off.")
    SHUFFLED = phrase("{it} has the right entries, in the wrong order.")
    NOT_ADDED = phrase(
        "{it} becomes right if it is added up, so a sum is missing. Is a * meant as @?"
    )
    NOT_AVERAGED = phrase("{it} becomes right if it is averaged, so a mean is missing.")
    ADDED = phrase(
        "{it} is the sum or mean of the right entries. Look for a sum without its `axis`."
    )
    ONLY_DIAGONAL = phrase("{it} is only the diagonal of the right one. Every pair needs an entry.")
    ON_DIAGONAL = phrase(
        "{it} has the right values on its diagonal, but pairs every entry with all."
    )
    LACKS_LAST = phrase("{it} stops too early: what it has is right, but the end is missing.")
    LACKS_FIRST = phrase(
        "{it} starts too late: what it has is right, but the beginning is missing."
    )
    ONLY_PIECE = phrase(
        "{it} is only the first or the last of the right entries. Look at your loop."
    )
    HAS_MORE = phrase("{it} has the right entries, and more besides.")
    LENGTH = phrase("{it} has a length that follows {yours}, but it should follow {right}.")
    NOT_CLIPPED_BELOW = phrase(
        "{it} is wrong only where it falls below {bound}, at which it should stop."
    )
    NOT_CLIPPED_ABOVE = phrase(
        "{it} is wrong only where it rises above {bound}, at which it should stop."
    )
    WRONG_ON_DIAGONAL = phrase("{it} is wrong only on the diagonal.")
    WRONG_OFF_DIAGONAL = phrase("{it} is wrong only off the diagonal.")
    WRONG_ABOVE_DIAGONAL = phrase("{it} is wrong only above the diagonal.")
    WRONG_BELOW_DIAGONAL = phrase("{it} is wrong only below the diagonal.")
    WRONG_IN = phrase("{it} is wrong only in {part}.")
    WRONG_AFTER = phrase("{it} is wrong only after {part}.")
    WRONG_BEFORE = phrase("{it} is wrong only before {part}.")
    WRONG_IN_BOTH = phrase("{it} is wrong only in {part} and {other}.")
    WHERE_NEGATIVE = phrase("{it} is wrong only where {what} is negative.")
    WHERE_POSITIVE = phrase("{it} is wrong only where {what} is positive.")
    WHERE_ZERO = phrase("{it} is wrong only where {what} is 0.")
    WHERE_ZERO_IS_DUE = phrase("{it} is wrong only where it should be 0.")
    WHERE_NEGATIVE_IS_DUE = phrase("{it} is wrong only where it should be negative.")
    WHEN_EQUAL = phrase("Among the inputs tried, it goes wrong only when {what} is {value}.")
    WHEN_UNEQUAL = phrase("Among the inputs tried, it goes wrong only when {what} is not {value}.")
    WHEN_NEGATIVE = phrase("Among the inputs tried, it goes wrong only when {what} is negative.")
    WHEN_POSITIVE = phrase("Among the inputs tried, it goes wrong only when {what} is positive.")
    WHEN_LARGE = phrase("Among the inputs tried, it goes wrong only when {what} is far from 0.")
    WHEN_TINY = phrase("Among the inputs tried, it goes wrong only when {what} is tiny, but not 0.")
    WHEN_INTEGERS = phrase(
        "Among the inputs tried, it goes wrong only when {what} holds integers, and not floats."
    )
    WHEN_ANY_NEGATIVE = phrase(
        "Among the inputs tried, it goes wrong only when {what} has a negative entry."
    )
    WHEN_ANY_ZERO = phrase(
        "Among the inputs tried, it goes wrong only when {what} has an entry that is 0."
    )
    WHEN_REPEATED = phrase(
        "Among the inputs tried, it goes wrong only when {what} has a repeated row."
    )
    WHEN_MORE = phrase(
        "Among the inputs tried, it goes wrong only when {what} is more than {value}."
    )
    WHEN_DIFFERENT = phrase(
        "Among the inputs tried, it goes wrong only when {what} differs from {value}."
    )
    PARTS_SWAPPED = phrase("{it} has the right parts, in the wrong order.")
    PART_RIGHT = phrase("{it} is always right.")
    OPPOSITE = phrase("{it} is always the opposite of the right one.")
    TOO_READY = phrase("{it} errs only by saying True, so a condition is missing or too weak.")
    TOO_STRICT = phrase("{it} errs only by saying False, so a condition is too strict.")
    LEAVES_OUT = phrase("{it} never holds a wrong number, but it leaves some out.")
    TAKES_IN = phrase("{it} never misses a right number, but it holds others too.")
    COUNTS_FROM = phrase("{it} is off by one in every number. Where does the counting start?")
    DISJOINT = phrase(
        "{it} never holds any of the right numbers. Is a condition the wrong way round?"
    )
    TERM_EXTRA = phrase("The term {term} does not belong.")
    TERM_MISSING = phrase("The term {term} is missing.")
    TERM_SIGN = phrase("The term {term} has the wrong sign.")
    TERM_FACTOR = phrase("The term {term} has the wrong constant factor.")
    TERM_POWER = phrase("The power in {term} is wrong.")
    INNER_SIGN = phrase("The sign inside {term} is wrong.")
    FACTOR_EXTRA = phrase("The factor {part} does not belong in {term}.")
    FACTOR_MISSING = phrase("A factor is missing from {term}.")
    FACTOR_POWER = phrase("The factor {part} has the wrong power in {term}.")
    OTHER_SYMBOL = phrase("Something else should stand in place of {part} in {term}.")
    LIMITS = phrase("The limits of {term} are wrong.")
    NOT_REAL = phrase("Look for a division by 0, or the log or root of a negative number.")
    REST_RIGHT = phrase("The rest is right.")
    RIGHT_AT = phrase("{it} is right when {what} is {value}, so look at how you use {what}.")
    RIGHT_AT_ALL = phrase(
        "{it} is right when all of {what} is {value}, so look at how you use {what}."
    )
    RIGHT_WITHOUT = phrase(
        "{it} is right when {either} is 0, so a term with {both} is wrong or missing."
    )
    RIGHT_WITH = phrase(
        "Your function would be right if it were given {other} in place of {what}, so look at how "
        "you use {what}."
    )
    RIGHT_SWAPPED = phrase("Your function would be right if {what} and {other} changed places.")
    TIE = phrase("Your function goes wrong only when a value equals {what}. Should it be < or <=?")
    UNUSED = phrase("Your function never uses {what}.")
    WORKING = phrase("Compare your steps with these: {values}.")


@dataclass(frozen=True)
class Finding:
    pattern: Pattern
    blanks: Mapping[str, Any] = field(default_factory=dict, hash=False)
    is_whole: bool = True  # or else it only narrows the search

    def __str__(self) -> str:
        return say(self.pattern.value, **self.blanks)


def sentences(findings: Sequence[Finding]) -> str:
    return in_a_row(*map(str, findings))
