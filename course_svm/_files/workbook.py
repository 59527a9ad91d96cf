"""Read a spreadsheet's own file: .xlsx, .xls, .xlsb or .ods."""

import csv
import io

from course_svm._errors import CourseError
from course_svm.locale import phrase, say

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how such a file begins
MAX_CELLS = 2_000_000
_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits of a number


def sheets_as_csv(name: str, content: bytes) -> dict[str, str]:
    """Each sheet that is not hidden, by its title."""
    # Colab lacks this package, and should read a CSV file all the same.
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in shown}
    except CalamineError as error:
        problem = phrase("{file} cannot be read as a workbook ({error}). Save the table as CSV.")
        raise CourseError(say(problem, file=name, error=error)) from None
    texts = {}
    for title, sheet in sheets.items():
        last_row, last_column = sheet.end or (0, 0)
        if (last_row + 1) * (last_column + 1) > MAX_CELLS:
            problem = phrase('In {file}, the sheet "{title}" spans over {most:,} cells.')
            raise CourseError(say(problem, file=name, title=title, most=MAX_CELLS))
        rows = sheet.to_python(skip_empty_area=False)  # so that the rows keep their numbers
        csv.writer(text := io.StringIO()).writerows(map(_text, row) for row in rows)
        texts[title] = text.getvalue()
    return texts


def _text(cell: object) -> str:
    """Every number comes as a float. One that may have lost digits is written so that it shows."""
    if isinstance(cell, int | float) and abs(cell) >= _EXACT_BELOW:
        return f"{cell:.14E}"
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
