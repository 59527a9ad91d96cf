"""Read a CSV file or a workbook as text. What the text means is decided later, on training rows."""

import csv
import io
import sys
import unicodedata
from collections import Counter
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd

from course_svm._errors import CourseError
from course_svm._files import workbook
from course_svm._files.encoding import MARKED, guess_encoding
from course_svm.locale import say
from course_svm.tables import _cells
from course_svm.tables._messages import TableError, listed, tell

MAX_MEGABYTES = 100
MAX_COLUMNS = 1000
TOP = 100  # the rows from which the separator and the header are found


def read(file: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """Every cell as text, without padding. The rows are numbered as a spreadsheet shows them."""
    path = Path(file).expanduser()
    data = _bytes(path)
    if data.startswith(workbook.SIGNATURES):
        text, separator = _sheet(path.name, data, sheet), ","
    else:
        text = _text(path.name, data)
        separator = max(",;\t|", key=lambda separator: _evenness(text, separator))
    table = _table(path.name, _rows(path.name, text, separator))
    table.attrs["separator"] = separator  # a clue to the decimal mark
    return table


def write(table: pd.DataFrame, file: str | Path, separator: str = ",") -> Path:
    """Save cells of text as CSV, under an unused name, so that a spreadsheet runs none of them."""
    path, safe = unused_name(file), table.map(_as_text).rename(columns=_as_text)
    safe.to_csv(path, sep=separator, index=False, encoding="utf-8-sig")
    return path


def _as_text(cell: str) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula: =A1, but not -5."""
    is_formula = len(cell) > 1 and cell[0] in "=+-@" and not _cells.is_number(cell)
    return f"'{cell}" if is_formula else cell


def unused_name(file: str | Path) -> Path:
    """This path or, if it is taken, the first free one of name-2, name-3 and so on."""
    path = free = Path(file).expanduser()
    if not path.parent.is_dir():
        raise TableError(
            say(
                'There is no folder "{folder}" to save "{file}" in.',
                folder=path.parent,
                file=path.name,
            )
        )
    numbers = count(2)
    while free.exists():
        free = path.with_stem(f"{path.stem}-{next(numbers)}")
    return free


def _bytes(path: Path) -> bytes:
    if not path.is_file():
        raise TableError(
            say(
                'There is no file "{path}". Put it in the folder {folder}, and give its whole '
                "name, with the ending such as .csv or .xlsx.",
                path=path,
                folder=Path.cwd(),
            )
        )
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise TableError(
            say(
                "{file} is over {most} MB. Save a random part of its rows.",
                file=path.name,
                most=MAX_MEGABYTES,
            )
        )
    try:
        return path.read_bytes()
    except PermissionError:
        raise TableError(
            say("{file} cannot be opened. Close it in other programs.", file=path.name)
        ) from None


def _text(name: str, data: bytes) -> str:
    encoding = MARKED.get(data[:2]) or guess_encoding(data, western="cp1252")
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    if "\0" in text or text.count("\ufffd") > data.count("\ufffd".encode()):
        raise TableError(
            say("{name} cannot be read as text. Save the table as CSV UTF-8 or .xlsx.", name=name)
        )
    return text


def _sheet(name: str, data: bytes, title: str | None) -> str:
    try:
        sheets = workbook.sheets_as_csv(name, data)
    except CourseError as error:
        raise TableError(str(error)) from None
    filled = [title for title, text in sheets.items() if text.strip()]
    if title is None and len(filled) <= 1:
        return sheets[filled[0]] if filled else ""
    if title not in filled:
        raise TableError(
            say(
                "Choose one of the sheets of {name}: {sheets}. Put its name into SHEET, or into "
                "NEW_SHEET if it holds the new rows.",
                name=name,
                sheets=listed(filled, 30),
            )
        )
    return sheets[title]


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts into equally many cells, and into how many."""
    lines = islice(io.StringIO(text[: 2**20], newline=""), TOP)
    widths = Counter(len(next(csv.reader([line[:100_000]], delimiter=separator))) for line in lines)
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _rows(name: str, text: str, separator: str) -> dict[int, list[str]]:
    """The rows that are not empty, by number."""
    lines = io.StringIO(unicodedata.normalize("NFC", text), newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, number = {}, 0
    try:
        for number, row in enumerate(reader, 1):
            if any(cells := [sys.intern(cell.strip()) for cell in row]):  # equal cells share memory
                rows[number] = cells
    except csv.Error:
        raise TableError(
            say(
                "In {name}, row {row} has a quotation mark out of place. Remove it.",
                name=name,
                row=number + 1,
            )
        ) from None
    return rows


def _table(name: str, rows: dict[int, list[str]]) -> pd.DataFrame:
    # A title or a note fills few cells. The header is the first row that is about as full as any.
    # Its first cell counts even if empty, since pandas and R give the row numbers no name.
    filled = {number: 1 + sum(map(bool, rows[number][1:])) for number in islice(rows, TOP)}
    full = np.quantile([*filled.values()] or [0], 0.9, method="higher")
    first = next((number for number in filled if filled[number] >= 0.7 * full), 0)
    header = rows.get(first, [])
    body = {number: row for number, row in rows.items() if number > first and row != header}
    if not body:
        raise TableError(
            say("{name} needs a row of column names, and rows of data below it.", name=name)
        )
    if len(header) > MAX_COLUMNS:
        raise TableError(
            say(
                "{name} has over {most:,} columns. Save a copy with fewer.",
                name=name,
                most=MAX_COLUMNS,
            )
        )
    for number, row in body.items():
        if any(row[len(header) :]):
            raise TableError(
                say(
                    "In {name}, row {number} has more cells than the column names in row {first}. "
                    "Name every column, and put quotation marks around a cell that holds the "
                    "separator.",
                    name=name,
                    number=number,
                    first=first,
                )
            )
    if short := [number for number, row in body.items() if len(row) < len(header)]:
        tell(
            say(
                "Rows that end early: {rows:,}, first row {first}. The rest counts as empty.",
                rows=len(short),
                first=short[0],
            )
        )
    cells = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    table = pd.DataFrame(cells, list(body), _names(header), dtype=object)
    table = table.loc[:, [bool(title) or any(table.iloc[:, j]) for j, title in enumerate(header)]]
    tell(
        say(
            "{name} has {rows:,} rows and {columns} columns, named in row {first}.",
            name=name,
            rows=len(table),
            columns=table.shape[1],
            first=first,
        )
    )
    return table


def _names(header: list[str]) -> list[str]:
    """A name of its own for each column."""
    names: list[str] = []
    for place, title in enumerate(header, 1):
        name = " ".join(title.split())
        names.append(name if name and name not in names else f"{name} (column {place})".strip())
    return names
