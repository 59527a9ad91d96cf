"""How the learner is told what was decided, and what to change."""

import textwrap
from collections.abc import Iterable
from difflib import get_close_matches
from unicodedata import east_asian_width

import pandas as pd

from course_svm._errors import CourseError
from course_svm.locale import say


class TableError(CourseError):
    """A table or a setting that must be changed. A notebook shows it with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def tell(sentence: str) -> None:
    if east_asian_width(sentence[-1]) == "W":  # such a script has no spaces, so the page wraps it
        print(sentence)
    else:
        print(textwrap.fill(sentence, 76, subsequent_indent="  ", break_long_words=False))


def listed(names: Iterable[object], most: int = 5) -> str:
    quoted = [f'"{name}"' for name in names]
    first, rest = say(", ").join(quoted[:most]), len(quoted) - most
    return say("{names} and {rest:,} more", names=first, rest=rest) if rest > 0 else first


def column(table: pd.DataFrame, name: object, setting: str = "TARGET") -> pd.Series:
    """The column that this setting names, or a sentence that helps to spell it."""
    if str(name) in table:
        return table[str(name)]
    names = {title.casefold(): title for title in map(str, table)}
    if close := get_close_matches(str(name).casefold(), names, 1):
        raise TableError(
            say(
                '{setting} names "{name}", but the table has no such column. Did you mean '
                '"{closest}"?',
                setting=setting,
                name=name,
                closest=names[close[0]],
            )
        )
    raise TableError(
        say(
            '{setting} names "{name}", but the table has no such column. Its columns are '
            "{columns}. If these are not names, give the file one row of names, right above the "
            "data.",
            setting=setting,
            name=name,
            columns=listed(table, 30),
        )
    )
