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


def say(sentence: str) -> None:
    print(textwrap.fill(sentence, 88, subsequent_indent="  ", break_long_words=False))


def listed(names: Iterable[object], most: int = 5) -> str:
    quoted = [f'"{name}"' for name in names]
    return ", ".join(quoted[:most] + ["..."] * (len(quoted) > most))


def column(table: pd.DataFrame, name: object) -> pd.Series:
    """The column of this name, or a sentence that helps to spell it."""
    if str(name) in table:
        return table[str(name)]
    names = {title.casefold(): title for title in map(str, table)}
    if close := get_close_matches(str(name).casefold(), names, 1):
        raise TableError(f'The table has no column "{name}". Did you mean "{names[close[0]]}"?')
    raise TableError(
        f'The table has no column "{name}". Its columns are {listed(table, 30)}. '
        "If these are not names, give the file one row of names, right above the data."
    )
