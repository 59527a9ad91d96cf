"""The table of questions and points, which `check`, Validate and a notebook's last cell show."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum

from course_svm.checks._outcome import Result


class Standing(Enum):
    PASSED = "passed", "green"
    FAILED = "failed", "red"
    UNANSWERED = "unanswered", "yellow"
    BY_HAND = "marked by hand", ""
    LATER = "judged after you hand in", ""
    NOT_RUN = "not run", "yellow"

    def __init__(self, words: str, colour: str) -> None:
        self.words, self.colour = words, colour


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
        return ", ".join(f"{counts[one]} {one.words}" for one in Standing if counts[one]) + "."

    @property
    def total(self) -> str:
        earned = sum(row.score or 0 for row in self.rows)
        maximum = sum(row.most for row in self.rows)
        awaited = sum(row.most for row in self.rows if row.score is None)
        total = f"Total: {earned:g} / {maximum:g} points."
        if awaited:
            total += f" Of the {maximum:g}, {awaited:g} are given only after you hand in."
        if not self.has_hidden_tests:
            total += " These are the visible checks. The grader may run hidden ones as well."
        return total
