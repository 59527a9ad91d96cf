"""In place of the Validate button: go on past errors, and end with the table of points."""

import html
import sys
import time
from contextlib import suppress
from numbers import Real
from typing import Any

from course_svm._files.folded import folded_in, is_only_a_stand_in, key_of
from course_svm.checks._outcome import Outcome, Result
from course_svm.locale import phrase, say
from course_svm.student.sheet import STANDINGS, Row, Sheet, Standing

_BLANK = phrase(
    "Not answered yet. The code stopped at `raise NotImplementedError()`. Put your answer in "
    "place of that line."
)
_AFTER_A_BLANK = phrase("Not attempted. The answer above is blank, and so: {error}")
_CHANGED = phrase("Take your own lines out of this check's cell, and run it again.")
_SLOW = phrase(
    "The cell that begins {words!r} took {took:.0f} s. The grader stops a cell after {most} s."
)
_LATEST = phrase(
    "Each row is the latest run of its check. The grader starts afresh and goes from the top, so "
    "restart and run all cells before you trust this table."
)
_BY_HAND = phrase("This table cannot see your written answers, so look over them yourself.")
_RULE = phrase(
    "This table cannot see where an answer came from. The grader can, and gives no points for one "
    "that comes from a library which its problem forbids."
)
_ERROR = phrase("There was an error in the cell that begins {words!r}. {error}")
_HEADS = phrase("Question"), phrase("Result"), phrase("Points")
_COLOURS = {"green": "#2e9e44", "red": "#e5484d", "yellow": "#c77700", "": "inherit"}
_CELL = "padding: 0.25em 0.6em; text-align: left; vertical-align: top; border-top: 1px solid #8884"


class Homework:
    """Hears how each cell ended."""

    def __init__(self, shell: Any, contents: dict[str, Any], rows: dict[str, Row]) -> None:
        self.rows = rows  # of the checks that have run, by name
        self._shell, self._contents = shell, contents
        self._questions = contents["questions"]
        self._tests = {one["name"]: one for one in self._questions if not one["is_by_hand"]}
        self._mishaps: list[str] = []  # since the table was last shown
        self._follows_a_blank = False
        self._is_a_test = False  # the cell that is running
        self._began = time.monotonic()
        # Colab and VS Code stop at a cell that reports an error, so we print it as plain output.
        shell.set_custom_exc((Exception,), lambda _, *error, **__: self._print(*error))

    def begin(self, cell: str) -> None:
        self._began, self._is_a_test = time.monotonic(), bool(self._tests_in(cell))

    def record(self, result: Any) -> None:
        cell, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
        words = cell.strip().partition("\n")[0].removeprefix("# @title ")[:40]
        for test in self._tests_in(cell):
            # Under `%%time`, or with a line below it, the cell does not end as its check does.
            changed = Row(test["title"], Standing.NOT_RUN, 0, test["points"], say(_CHANGED))
            row = self._row(test, error, result.result) if is_only_a_stand_in(cell) else changed
            self.rows[test["name"]] = row
        if error and not self._is_a_test and self._outcome(error).result is not Result.UNANSWERED:
            self._mishaps.append(say(_ERROR, words=words, error=_described(error)))
        took, most = time.monotonic() - self._began, self._contents["seconds"]
        if most and took > most:
            self._mishaps.append(say(_SLOW, words=words, took=took, most=most))
        if not (folded_in(cell) or key_of(cell) in self._contents["given"]):
            self._follows_a_blank = isinstance(error, NotImplementedError)
        if isinstance(error, Exception):  # and not the stop button
            result.error_before_exec = result.error_in_exec = None

    def show_table(self) -> None:
        rows = [self.rows.get(one["name"]) or _waiting(one) for one in self._questions]
        remarks = [say(_LATEST)]
        remarks += [say(_BY_HAND)] if any(one["is_by_hand"] for one in self._questions) else []
        remarks += [say(_RULE)] if self._contents["has_rule"] else []
        sheet, self._mishaps = Sheet(rows, [*dict.fromkeys(self._mishaps), *remarks]), []
        self._shell.display_pub.publish({"text/plain": _text(sheet), "text/html": _page(sheet)})

    def _print(self, kind: type, error: Exception, traceback: Any) -> None:
        is_blank = self._outcome(error).result is Result.UNANSWERED
        if hasattr(error, "_render_traceback_"):
            lines = error._render_traceback_()
        elif isinstance(error, NotImplementedError):
            lines = [say(_BLANK)]
        elif is_blank:
            lines = [say(_AFTER_A_BLANK, error=error)]
        elif isinstance(error, SyntaxError):
            lines = self._shell.SyntaxTB.structured_traceback(kind, error, [])
        else:
            lines = self._shell.InteractiveTB.structured_traceback(kind, error, traceback)
        print(*lines, sep="\n", file=sys.stdout if is_blank else sys.stderr, flush=True)

    def _tests_in(self, cell: str) -> list[dict[str, Any]]:
        names = [name for verb, name in folded_in(cell) if verb == "run"]
        return [self._tests[name] for name in names if name in self._tests]

    def _outcome(self, error: BaseException) -> Outcome:
        if isinstance(outcome := getattr(error, "outcome", None), Outcome):
            return outcome
        is_knock_on = self._is_a_test and self._follows_a_blank and isinstance(error, NameError)
        is_blank = is_knock_on or isinstance(error, NotImplementedError)
        return Outcome(Result.UNANSWERED if is_blank else Result.ERROR)

    def _row(self, test: dict[str, Any], error: BaseException | None, value: object) -> Row:
        title, most = test["title"], test["points"]
        if error:
            standing = STANDINGS[self._outcome(error).result]
            return Row(title, standing, 0, most, _described(error) * (standing is Standing.FAILED))
        if test["is_later"]:
            return Row(title, Standing.LATER, None, most)
        score = _score(value, most)
        return Row(title, Standing.PASSED if score == most else Standing.FAILED, score, most)


def _score(value: Any, most: float) -> float:
    """A test in nbgrader's own style may end with its score, or with whether it has passed."""
    with suppress(AttributeError, TypeError, ValueError):
        value = value.item()  # one of numpy's numbers
    if isinstance(value, bool):
        return most * value
    return min(max(round(float(value), 6), 0), most) if isinstance(value, Real) else most


def _waiting(question: dict[str, Any]) -> Row:
    standing, score = (Standing.BY_HAND, None) if question["is_by_hand"] else (Standing.NOT_RUN, 0)
    return Row(question["title"], standing, score, question["points"])


def _described(error: BaseException) -> str:
    if hasattr(error, "outcome"):
        return str(error)
    return f"{type(error).__name__}: {str(error)[:400]}".removesuffix(": ")


def _text(sheet: Sheet) -> str:
    rows = [f"{row.title} | {row.standing.words} | {row.points}" for row in sheet.rows]
    below = [sheet.tally, sheet.total, *sheet.remarks]
    return "\n".join([" | ".join(map(say, _HEADS)), *rows, *below])


def _page(sheet: Sheet) -> str:
    heads = "".join(f'<th style="{_CELL}">{say(one)}</th>' for one in _HEADS)
    rows = "".join(
        f'<tr><td style="{_CELL}">{html.escape(row.title)}'
        f'<div style="white-space: pre-wrap; opacity: 0.8">{html.escape(row.message)}</div></td>'
        f'<td style="{_CELL}; color: {_COLOURS[row.standing.colour]}">{row.standing.words}</td>'
        f'<td style="{_CELL}; white-space: nowrap">{row.points}</td></tr>'
        for row in sheet.rows
    )
    remarks = "".join(f"<p>{html.escape(remark)}</p>" for remark in sheet.remarks)
    return (
        '<div class="svm-points tex2jax_ignore mathjax_ignore" style="max-width: 56em">'
        '<table style="border-collapse: collapse; table-layout: auto; font-size: inherit">'
        f"<tr>{heads}</tr>{rows}</table><p><b>{sheet.tally}</b><br>{sheet.total}</p>{remarks}</div>"
    )
