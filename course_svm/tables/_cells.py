"""What the cells of one column hold: numbers, categories, dates or ids. No label is looked at."""

import math
import re
from collections.abc import Collection
from functools import lru_cache

import numpy as np
import pandas as pd

from course_svm.locale import say
from course_svm.tables._messages import TableError, column, listed

ROLES = ("number", "category", "subject", "leave out")
FEW = 20  # different values

_THOUSANDS = {".": ",", ",": "."}  # for each decimal mark
_NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d?\d?([{other}]\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"
    )
    for mark, other in _THOUSANDS.items()
}
_ORNAMENTS = re.compile(r"(?<=\d)[ '’](?=\d{3}\b)| ?[$€£¥￥%] ?")  # as in 1 200 € or 45%
_WHOLE = re.compile(r"^(-?\d+)[.,]00?$")
_DATE = r"(?:\d{1,4}[-/.年 ](?:\d\d?|[A-Za-z]{3})[-/.月 ]\d{1,4}(?!\d)|\d\d?:\d\d).*"
_ID = r"(?:^id[\W_]|(?:^|[\W_])(?:id|uuid|subject|patient|participant)$|编号$|学号$)"


def checked(table: pd.DataFrame, roles: dict[str, str]) -> dict[str, str]:
    for name, role in roles.items():
        column(table, name, "ROLES")
        if role not in ROLES:
            raise TableError(
                say(
                    'In ROLES, give "{name}" one of the roles {roles}.',
                    name=name,
                    roles=listed(ROLES),
                )
            )
    return {str(name): role for name, role in roles.items()}


def present(cells: pd.Series, missing: Collection[object]) -> pd.Series:
    """The cells that are not missing, as text. They may come from pandas's own readers too."""
    markers = {"", *(_one_spelling(str(marker)) for marker in missing)}
    cells = cells.dropna()
    text = [" ".join(str(cell).split()) for cell in cells.tolist()]
    is_there = np.array([_one_spelling(cell) not in markers for cell in text], dtype=bool)
    return pd.Series(text, cells.index, object, cells.name)[is_there]


def spelling(text: pd.Series) -> pd.Series:
    """One spelling for "Yes" and "yes", and for "1" and "1.0"."""
    return text.map(_one_spelling)


@lru_cache(2**16)
def _one_spelling(cell: str) -> str:
    return _WHOLE.sub(r"\1", cell.casefold())


def numbers(text: pd.Series, decimal: str) -> pd.Series:
    """The numbers as read with this decimal mark. NaN stands for a cell that is none."""
    values = np.array([_number(cell, decimal) for cell in text.tolist()], dtype=float)
    return pd.Series(values, text.index)


def is_number(cell: str) -> bool:
    return any(not math.isnan(_number(cell, mark)) for mark in ".,")


@lru_cache(2**16)
def _number(cell: str, decimal: str) -> float:
    cell = _ORNAMENTS.sub("", cell.replace("−", "-"))
    if not _NUMBER[decimal].fullmatch(cell):
        return math.nan
    value = float(cell.replace(_THOUSANDS[decimal], "").replace(decimal, "."))
    return value if math.isfinite(value) else math.nan


def decimal_mark(text: pd.Series) -> str | None:
    """The mark with which more of the cells are numbers, if there is one."""
    point, comma = numbers(text, ".").count(), numbers(text, ",").count()
    return None if point == comma else "." if point > comma else ","


def likeliest_numbers(text: pd.Series) -> pd.Series:
    """The numbers as read with the mark that suits these cells best, or else with a point."""
    return numbers(text, decimal_mark(text) or ".")


def is_named_as_id(name: str) -> bool:
    return bool(re.search(_ID, re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name).casefold()))


def guess_role(text: pd.Series) -> tuple[str, str]:
    """The role that these cells suggest, and a remark on it."""
    distinct = text.nunique()
    if distinct == 0:
        return "leave out", say("It is empty.")
    if is_named_as_id(str(text.name)):
        return "leave out", say("Its name says that it is an id.")
    values = likeliest_numbers(text)
    words = text[values.isna()]
    values = values.dropna()
    are_codes = text.str.fullmatch(r"0\d+").any() and text.str.len().nunique() == 1
    few_words = len(words) <= 0.1 * len(text) or words.nunique() <= 2
    if not are_codes and (words.empty or (few_words and values.nunique() > FEW / 2)):
        is_whole = (values % 1 == 0).all()
        if is_whole and distinct > FEW and _counts_rows(values):
            return "leave out", say("It numbers the rows, as an id does.")
        if is_whole and 2 < distinct <= FEW:
            return "number", say('If these are codes, give it the role "category".')
        return "number", ""
    if text.str.fullmatch(_DATE).mean() > 0.9:
        return "leave out", say("It holds dates or times. Does the order in time matter?")
    if distinct > FEW and len(values) > len(words) and not are_codes:
        examples = listed(words.unique(), 2)
        return "leave out", say(
            "It mixes numbers with text, such as {examples}.", examples=examples
        )
    if distinct > FEW and distinct > len(text) / 2:
        return "leave out", say("Most cells differ, as ids, names and free text do.")
    if distinct > FEW:
        return "category", say('If the model is meant for new ones, give it the role "subject".')
    return "category", ""


def _counts_rows(values: pd.Series) -> bool:
    """Whether whole numbers rise in step with the rows, or avoid repeats as no measurement does."""
    steps, rows = np.diff(values), np.diff(values.index)
    if np.mean((steps > 0) & (steps <= rows)) > 0.8:
        return True
    middle_half = values.quantile(0.75) - values.quantile(0.25) + 1
    repeats_by_chance = min((len(values) / 2) ** 2 / (2 * middle_half), len(values))
    return repeats_by_chance > 5 and values.duplicated().sum() < repeats_by_chance / 20
