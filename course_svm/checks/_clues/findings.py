"""All that a check can find out about a wrong answer, and the sentence for each finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Pattern(Enum):
    """Each sentence may begin with `it`, such as "Your result" or "Line 2"."""

    SIGN = "{it} has the right size, but the wrong sign."
    FACTOR = "{it} is always {factor} times the right one."
    FACTOR_OF = "{it} is always the right one multiplied by {what}."
    DIVISOR_OF = "{it} is always the right one divided by {what}."
    SOME_FACTOR = "{it} is off by a constant factor."
    SOME_POWER_OF = "{it} is off by a factor that depends only on {what}."
    TOO_LARGE_BY = "{it} is always the right one plus {amount}."
    TOO_SMALL_BY = "{it} is always the right one minus {amount}."
    SOME_SHIFT = "{it} differs from the right one by an added constant."
    SOME_TERM_IN = "{it} is off by a term that depends only on {what}."
    MADE_OF = "{it} is always {formula}, where r is the right one."
    TRUNCATED = "{it} has lost its fractional part. Look for //, int, or an array of integers."
    NEARLY = "{it} is close, but not exact. Do you round, or add a small number?"
    CONSTANT = "{it} is {value} on every input tried."
    UNCHANGED = "{it} is simply {what}. Do you keep and return what you work out?"
    TRANSPOSED = "{it} is the transpose of the right one: rows and columns have changed places."
    REVERSED = "{it} has the right entries, in reverse order."
    MOVED = "{it} has the right entries, but each is one place off."
    SHUFFLED = "{it} has the right entries, in the wrong order."
    NOT_ADDED = "{it} becomes right if it is added up, so a sum is missing. Is a * meant as @?"
    NOT_AVERAGED = "{it} becomes right if it is averaged, so a mean is missing."
    ADDED = "{it} is the sum or mean of the right entries. Look for a sum without its `axis`."
    ONLY_DIAGONAL = "{it} is only the diagonal of the right one. Every pair needs an entry."
    ON_DIAGONAL = "{it} has the right values on its diagonal, but pairs every entry with all."
    LACKS_LAST = "{it} stops too early: what it has is right, but the end is missing."
    LACKS_FIRST = "{it} starts too late: what it has is right, but the beginning is missing."
    ONLY_PIECE = "{it} is only the first or the last of the right entries. Look at your loop."
    HAS_MORE = "{it} has the right entries, and more besides."
    LENGTH = "{it} has a length that follows {yours}, but it should follow {right}."
    NOT_CLIPPED_BELOW = "{it} is wrong only where it falls below {bound}, at which it should stop."
    NOT_CLIPPED_ABOVE = "{it} is wrong only where it rises above {bound}, at which it should stop."
    ONLY_WHERE = "{it} is wrong only {where}."
    ONLY_WHEN = "Among the inputs tried, it goes wrong only when {condition}."
    PARTS_SWAPPED = "{it} has the right parts, in the wrong order."
    PART_RIGHT = "{it} is always right."
    OPPOSITE = "{it} is always the opposite of the right one."
    TOO_READY = "{it} errs only by saying True, so a condition is missing or too weak."
    TOO_STRICT = "{it} errs only by saying False, so a condition is too strict."
    LEAVES_OUT = "{it} never holds a wrong number, but it leaves some out."
    TAKES_IN = "{it} never misses a right number, but it holds others too."
    COUNTS_FROM = "{it} is off by one in every number. Where does the counting start?"
    DISJOINT = "{it} never holds any of the right numbers. Is a condition the wrong way round?"
    TERM_EXTRA = "The term {term} does not belong."
    TERM_MISSING = "The term {term} is missing."
    TERM_SIGN = "The term {term} has the wrong sign."
    TERM_FACTOR = "The term {term} has the wrong constant factor."
    TERM_POWER = "The power in {term} is wrong."
    INNER_SIGN = "The sign inside {term} is wrong."
    FACTOR_EXTRA = "The factor {part} does not belong in {term}."
    FACTOR_MISSING = "A factor is missing from {term}."
    FACTOR_POWER = "The factor {part} has the wrong power in {term}."
    OTHER_SYMBOL = "Something else should stand in place of {part} in {term}."
    LIMITS = "The limits of {term} are wrong."
    NOT_REAL = "Look for a division by 0, or the log or root of a negative number."
    REST_RIGHT = "The rest is right."
    RIGHT_AT = "{it} is right when {what} is {value}, so look at how you use {what}."
    RIGHT_AT_ALL = "{it} is right when all of {what} is {value}, so look at how you use {what}."
    RIGHT_WITHOUT = "{it} is right when {either} is 0, so a term with {both} is wrong or missing."
    RIGHT_WITH = (
        "Your function would be right if it were given {other} in place of {what}, so look at how "
        "you use {what}."
    )
    RIGHT_SWAPPED = "Your function would be right if {what} and {other} changed places."
    TIE = "Your function goes wrong only when a value equals {what}. Should it be < or <=?"
    UNUSED = "Your function never uses {what}."
    WORKING = "Compare your steps with these: {values}."


@dataclass(frozen=True)
class Finding:
    pattern: Pattern
    blanks: Mapping[str, Any] = field(default_factory=dict)
    is_whole: bool = True  # or else it only narrows the search

    def __str__(self) -> str:
        return self.pattern.value.format_map(self.blanks)


def sentences(findings: Sequence[Finding]) -> str:
    return " ".join(map(str, findings))
