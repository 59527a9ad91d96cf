"""How the learner is told what was decided, and what to change."""

import textwrap
from collections.abc import Iterable
from difflib import get_close_matches

import pandas as pd

from course_svm._errors import CourseError


class TableError(CourseError):
    """A table or a setting that must be changed. A notebook shows it with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def tell(sentence: str) -> None:
    print(textwrap.fill(sentence, 76, subsequent_indent="  ", break_long_words=False))


def listed(names: Iterable[object], most: int = 5) -> str:
    quoted = [f'"{name}"' for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def column(table: pd.DataFrame, name: object, setting: str = "TARGET") -> pd.Series:
    """The column that this setting names, or a sentence that helps to spell it."""
    if str(name) in table:
        return table[str(name)]
    names = {title.casefold(): title for title in map(str, table)}
    problem = f'{setting} names "{name}", but the table has no such column.'
    if close := get_close_matches(str(name).casefold(), names, 1):
        raise TableError(f'{problem} Did you mean "{names[close[0]]}"?')
    raise TableError(
        f"{problem} Its columns are {listed(table, 30)}. "
        "If these are not names, give the file one row of names, right above the data."
    )
