"""Make the points that a notebook states follow the points that its cells carry."""

import re

from course_svm.classroom._assignment.cells import Cells, is_by_hand, is_prose, points
from course_svm.classroom._assignment.questions import headings_in

POINTS = "{{=points}}"  # those under the nearest heading, or those of the test that it stands in

_NUMBER = r"\d+(?:\.\d+)?"
# A master may also have the points typed, in one of these forms.
_IN_BRACKETS = re.compile(
    rf"(?<=[(（]){_NUMBER}(?:( point| pt| mark)s?|( ?分))(?=[,;)，；）])",
)
# The sentence must end there: in "There are 40 points in the plane", they are data and not marks.
_TOTAL = re.compile(
    rf"(There are |Total: |is worth |out of ){_NUMBER}(?= points( in all| in total)?([.:*)]|$))",
    re.MULTILINE,
)
_SHARES = re.compile(rf"(?<= points: ){_NUMBER}( from the checks,? and ){_NUMBER}")


def state_points(cells: Cells) -> None:
    """Rewrite the points in headings, in the comment that opens a test, and in the title cell."""
    total, by_hand = sum(map(points, cells)), sum(map(points, filter(is_by_hand, cells)))
    _state_under_headings(cells)
    for cell in cells:
        if cell.cell_type == "code" and points(cell) and cell.source.startswith("#"):
            comment, newline, code = cell.source.partition("\n")
            cell.source = _restated(comment, points(cell)) + newline + code
        cell.source = cell.source.replace(POINTS, f"{points(cell) or total:g}")
    title = next(filter(is_prose, cells), None)
    if title and total:
        title.source = _TOTAL.sub(rf"\g<1>{total:g}", title.source)
        title.source = _SHARES.sub(rf"{total - by_hand:g}\g<1>{by_hand:g}", title.source)


def states_points(heading: str) -> bool:
    return POINTS in heading or bool(_IN_BRACKETS.search(heading))


def with_total_left_open(title: str) -> str:
    """A title cell's text with a blank for its typed total, and without the shares of that."""
    return _TOTAL.sub(rf"\g<1>{POINTS}", re.sub(rf": {_NUMBER} from the checks[^.]*", "", title))


def _state_under_headings(cells: Cells) -> None:
    """A heading covers the cells down to the next heading of its level or above."""
    below = [0.0] * 7  # for each level, the points between here and the next such heading
    for cell in reversed(cells):
        below = [one + points(cell) for one in below]
        for heading in reversed(headings_in(cell)):
            level, (start, end) = min(len(heading["level"]), 6), heading.span()
            # With no points below, its "5 points" are probably points in the plane.
            line = _restated(heading[0], below[level]) if below[level] else heading[0]
            text = (line + cell.source[end:]).replace(POINTS, f"{below[level]:g}")
            cell.source = cell.source[:start] + text
            below[level:] = [0.0] * (7 - level)


def _restated(line: str, worth: float) -> str:
    def stated(found: re.Match[str]) -> str:
        return f"{worth:g}{found[2] or found[1] + 's' * (worth != 1)}"

    return _IN_BRACKETS.sub(stated, line.replace(POINTS, f"{worth:g}"))
