"""Which column of an LMS's gradebook is an assignment's, and how its numbers are written."""

import re
from collections import Counter

from course_svm._errors import CourseError
from course_svm.classroom._lms.roster import ClassList
from course_svm.classroom._lms.tables import Row, parse_number, simplified
from course_svm.classroom._lms.worksheet import scale


def find_column(
    sheet: ClassList, assignment: str, assignments: list[str], wanted: str | None
) -> int:
    """The column titled `wanted`, or else that of the assignment."""
    header = sheet.table.header
    if wanted:
        every = range(len(header.cells))
        exact = [i for i in every if header[i].casefold() == wanted.casefold()]
        candidates = exact or columns_for(sheet, wanted, [])
    elif sheet.lms.only_column:
        candidates = sheet.table.columns(sheet.lms.only_column)
    else:
        candidates = columns_for(sheet, assignment, assignments)
    if len(candidates) != 1:
        problem = "Several columns" if candidates else "No column"
        question = f"{problem} of {sheet.table.name} could be {wanted or assignment}."
        choices = [f'"{header[i]}"' for i in candidates or _titles(sheet)]
        raise CourseError("\n  ".join([f"{question} Choose with --column:", *choices]))
    return candidates[0]


def columns_for(sheet: ClassList, name: str, assignments: list[str]) -> list[int]:
    """Those that could be this assignment's. "Kernel ridge" is kernel_ridge's, not ridge's."""
    titles = _titles(sheet)
    longer = [other for other in assignments if other != name and _holds(other, name)]
    return [i for i, title in titles.items() if simplified(title) == simplified(name)] or [
        i
        for i, title in titles.items()
        if _holds(title, name) and not any(_holds(title, other) for other in longer)
    ]


def maximum(sheet: ClassList, row: Row, index: int) -> float | None:
    """What the LMS marks this column out of. A plain list does not say."""
    table, lms = sheet.table, sheet.lms
    if lms.is_typed:
        return None
    if steps := scale(sheet, row):
        raise CourseError(
            f"In Moodle this is marked on a scale ({', '.join(steps)}), and it takes no other "
            "grade. Set its grade type to Point there, and download the worksheet again. "
            "If the scale is of numbers, give the highest with --out-of."
        )
    if lms.maximum_column:
        text = row[table.column(lms.maximum_column)]
    elif lms.maximum_row:
        text = sheet.maximum_row[index]
    else:
        found = re.fullmatch(lms.grade_column, table.header[index], re.IGNORECASE)
        text = found["maximum"] if found else ""
    if (number := parse_number(text)) is None:
        raise CourseError(
            f'{table.name} does not say clearly what "{table.header[index]}" is out of'
            + (f' (it says "{text}")' if text else "")
            + ". Give the maximum with --out-of."
        )
    return number


def decimal_point(sheet: ClassList) -> str:
    """Write 7,5 where the file's own numbers are written so."""
    cells = [cell for row in sheet.table.body for cell in row.cells]
    points = Counter(m[1] for cell in cells if (m := re.fullmatch(r"\d+([.,])\d\d?", cell.strip())))
    return "," if points[","] > points["."] else "."


def _titles(sheet: ClassList) -> dict[int, str]:
    header, pattern = sheet.table.header, re.compile(sheet.lms.grade_column, re.IGNORECASE)
    matches = {i: pattern.fullmatch(header[i]) for i in range(len(header.cells))}
    return {i: found["title"] for i, found in matches.items() if found}


def _holds(title: str, name: str) -> bool:
    """As whole words: "Homework 2: Ridge" holds ridge, but "Bridge" does not, nor "PS10" ps1."""
    words = "[\\W_]*".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+", name)))
    return bool(re.search(rf"(?i)(?<![a-z\d]){words}(?![a-z\d])", title))
