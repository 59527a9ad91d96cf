"""The table of questions and points, which `check`, Validate and a notebook's last cell show."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum

from course_svm.checks._outcome import Result
from course_svm.locale import in_a_row, phrase, say


class Standing(Enum):
    PASSED = phrase("passed"), phrase("{count} passed"), "green"
    FAILED = phrase("failed"), phrase("{count} failed"), "red"
    UNANSWERED = phrase("unanswered"), phrase("{count} unanswered"), "yellow"
    BY_HAND = phrase("marked by hand"), phrase("{count} marked by hand"), ""
    LATER = phrase("judged after you hand in"), phrase("{count} judged after you hand in"), ""
    NOT_RUN = phrase("not run"), phrase("{count} not run"), "yellow"

    def __init__(self, english: str, counted: str, colour: str) -> None:
        self.english, self.counted, self.colour = english, counted, colour

    @property
    def words(self) -> str:
        return say(self.english)


STANDINGS = {
    Result.PASSED: Standing.PASSED,
    Result.WRONG: Standing.FAILED,
    Result.ERROR: Standing.FAILED,
    Result.UNANSWERED: Standing.UNANSWERED,
    Result.BY_HAND: Standing.BY_HAND,
}


@dataclass(frozen=True)
class Row:
    title: str
    standing: Standing
    score: float | None  # None if it is given only after handing in
    most: float
    message: str = ""
    heading_id: str = ""  # the id of the question's first cell, for a link

    @property
    def points(self) -> str:
        return f"{'-' if self.score is None else format(self.score, 'g')} / {self.most:g}"


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    remarks: list[str]
    hold: str = ""  # what would keep the grader from giving a score
    checks_pass: bool = False  # a written answer that is still blank is not a check that failed
    has_hidden_tests: bool = False  # whether they were run too

    @property
    def is_complete(self) -> bool:
        return self.checks_pass and all(row.standing != Standing.UNANSWERED for row in self.rows)

    @property
    def tally(self) -> str:
        counts = Counter(row.standing for row in self.rows)
        counted = [say(one.counted, count=counts[one]) for one in Standing if counts[one]]
        return say("{tally}.", tally=say(", ").join(counted))

    @property
    def total(self) -> str:
        earned = sum(row.score or 0 for row in self.rows)
        maximum = sum(row.most for row in self.rows)
        awaited = sum(row.most for row in self.rows if row.score is None)
        said = [phrase("Total: {earned:g} / {maximum:g} points.")]
        if awaited:
            said.append(phrase("Of the {maximum:g}, {awaited:g} are given only after you hand in."))
        if not self.has_hidden_tests:
            said.append(
                phrase("These are the visible checks. The grader may run hidden ones as well.")
            )
        return in_a_row(
            *(say(one, earned=earned, maximum=maximum, awaited=awaited) for one in said)
        )
