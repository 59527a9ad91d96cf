"""Tables as people save them, and a way to change some cells while keeping every other byte."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from course_svm._errors import CourseError
from course_svm._files import workbook
from course_svm._files.encoding import MARKED, guess_encoding

MAX_MEGABYTES = 20
MAX_ROWS_ABOVE_HEADER = 50
SEPARATORS = ",;\t|"


@dataclass
class Row:
    number: int  # as a spreadsheet counts rows
    cells: list[str]
    text: str  # exactly as in the file, with its quotes and line ending

    def __getitem__(self, column: int | None) -> str:
        """The cell without padding, or "" if there is none."""
        if column is None or column >= len(self.cells):
            return ""
        cell = " ".join(unicodedata.normalize("NFC", self.cells[column]).split())
        # Exports write ="007" to stop Excel from reading a number or a formula.
        return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


@dataclass
class Table:
    name: str
    encoding: str
    mark: str
    separator: str
    rows: list[Row]
    header: Row
    aliases: dict[str, str] = field(default_factory=dict)  # other words for a title, simplified
    sheet: str | None = None  # its title, if the table is in a workbook

    @property
    def body(self) -> list[Row]:
        """The rows below the header, less empty rows, comments and repeats of the header."""
        return [
            row
            for row in self.rows[self.header.number :]
            if any(map(str.strip, row.cells))
            and not row.text.startswith(("# ", "```"))
            and row.cells != self.header.cells
        ]

    def columns(self, *titles: str) -> list[int]:
        """The columns that have one of these titles, in the order of the titles."""
        found = [simplified(cell) for cell in self.header.cells]
        found = [self.aliases.get(title, title) for title in found]
        return [i for title in titles for i, cell in enumerate(found) if cell == simplified(title)]

    def column(self, *titles: str) -> int | None:
        return next(iter(self.columns(*titles)), None)

    def put(self, row: Row, column: int, value: str) -> None:
        """Replace one cell by a number, and leave the rest of the row's text alone."""
        line = row.text.rstrip("\r\n")
        row.cells += [""] * (lacking := column + 1 - len(row.cells))
        pieces = line.split(self.separator) + [""] * lacking
        # A quoted cell that holds separators has fallen into several pieces.
        spans = [1 + cell.count(self.separator) for cell in row.cells]
        start, end = sum(spans[:column]), sum(spans[: column + 1])
        quoted = pieces[start].lstrip().startswith('"') or self.separator in value
        pieces[start:end] = [f'"{value}"' if quoted else value]
        row.cells[column], row.text = value, self.separator.join(pieces) + row.text[len(line) :]

    def to_bytes(self) -> bytes:
        return (self.mark + "".join(row.text for row in self.rows)).encode(self.encoding)


def read_table(path: Path, is_heading: Callable[[str], bool], encoding: str | None = None) -> Table:
    """Read a table whose header is the row with the most cells that `is_heading` accepts.

    A file with no such row gets an empty header, numbered 0.
    """
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise CourseError(f"{path.name} is larger than {MAX_MEGABYTES} MB, the limit for a table.")
    data = path.read_bytes()
    if not data.startswith(workbook.SIGNATURES):
        return _parse(path, *_decode(path, data, encoding), is_heading)
    tables = [
        replace(_parse(path, text, "utf-8", is_heading), sheet=title)
        for title, text in workbook.sheets_as_csv(path.name, data).items()
    ]
    counts = [sum(map(is_heading, table.header.cells)) if table.body else -1 for table in tables]
    best = [table for table, count in zip(tables, counts, strict=True) if count == max(counts)]
    if not best or (len(best) > 1 and max(counts) > 0):
        titles = ", ".join(f'"{table.sheet}"' for table in best) or "none that is shown"
        raise CourseError(
            f"{path.name} must have one sheet of students, and has {titles}. "
            "Put them on one sheet, or save each as a file of its own."
        )
    return best[0]


def _parse(path: Path, text: str, encoding: str, is_heading: Callable[[str], bool]) -> Table:
    content = text.removeprefix("\ufeff")
    headings, _, number, separator = max(
        (
            (sum(map(is_heading, row.cells)), len(row.cells), -row.number, separator)
            for separator in SEPARATORS
            for row in islice(_rows(path, content, separator), MAX_ROWS_ABOVE_HEADER + 1)
        ),
        default=(0, 0, 0, ","),
    )
    rows = list(_rows(path, content, separator))
    for row in rows:
        _refuse_stray_quote(path, row, separator)
    header = rows[-number - 1] if headings else Row(0, [], "")
    return Table(path.name, encoding, text[: len(text) - len(content)], separator, rows, header)


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A CSV that Excel opens as UTF-8, and in which no text is taken for a formula."""
    output = io.StringIO()
    for row in rows:
        csv.writer(output).writerow(
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell
            for cell in row
        )
    return output.getvalue().encode("utf-8-sig")


def simplified(text: str) -> str:
    """Letters and digits only, in one case: "Student_ID " and "student id" are the same title."""
    return "".join(filter(str.isalnum, text.casefold()))


def parse_number(text: str) -> float | None:
    """Read 12.5, 12,5 or 1.200,50. Give None for other text, and for the ambiguous 1,200."""
    text = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    parts = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+)(?:[.,](\d+))?", text)
    return float(f"{re.sub('[.,]', '', parts[1])}.{parts[2] or 0}") if parts else None


def _decode(path: Path, data: bytes, encoding: str | None) -> tuple[str, str]:
    chosen = MARKED.get(data[:2]) or encoding or guess_encoding(data, western="cp1252")
    try:
        codec = codecs.lookup(chosen).name.removesuffix("-sig")
        return data.decode(codec), codec
    except (LookupError, UnicodeError):
        raise CourseError(
            f"{path.name} cannot be read as {encoding or 'text'}. "
            "Save it as CSV UTF-8, or name its encoding with --encoding."
        ) from None


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield Row(number, cells, "".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        raise CourseError(f"{path.name}, line {start + 1}, is not CSV: {error}.") from None


def _refuse_stray_quote(path: Path, row: Row, separator: str) -> None:
    """A quote that is never closed would silently swallow the students below it."""
    lines = io.StringIO(row.text, newline="").readlines()
    if len(lines) > 1:
        try:
            list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise CourseError(
                f"In {path.name}, row {row.number} opens a quotation mark and does not close it."
            ) from None
