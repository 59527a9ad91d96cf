"""A table as people save it gives the same numbers as a clean one, or a sentence that says why."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from course_svm import tables
from course_svm.tables import TableError, _cells, _files

MISSING = ["NA", "?"]
HEADER = ["größe", "price", "colour", "class"]
rng = np.random.default_rng(0)
SIZES, PRICES = rng.uniform(0, 9, 48).round(2), rng.integers(900, 3000, 48)
COLOURS, CLASSES = rng.choice(["red", "grün"], 48), np.resize(["yes", "no"], 48)
ROWS = [list(row) for row in zip(SIZES.tolist(), PRICES.tolist(), COLOURS, CLASSES, strict=True)]


def text(separator=",", size=str, price=str):
    lines = [HEADER, *([size(a), price(b), c, d] for a, b, c, d in ROWS)]
    return "".join(separator.join(line) + "\n" for line in lines)


def with_comma(number):
    return str(number).replace(".", ",")


def with_dots(number):
    return f"{number:,}".replace(",", ".")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, sheet=None):
        file = tmp_path / "table"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tables.read(file, sheet)

    return read


SAVED = {
    "clean": text(),
    "BOM and CRLF": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "cp1252": text().encode("cp1252"),
    "UTF-16 with tabs": text("\t").encode("utf-16"),
    "German": text(";", with_comma, with_dots),
    "quoted thousands": text(price=lambda price: f'"${price:,}"'),
    "French": text(";", with_comma, lambda price: f"{price:,} €".replace(",", "\u202f")),
    "padded": text(" , "),
    "title": "Sales, by shop\n\n" + text(),
    "padded title": "Sales;;;\n;;;\n" + text(";"),
    "empty rows and columns": text().replace("\n", ",,\n,,,,,\n"),
    "header twice": text() + ",".join(HEADER),
    "workbook": workbook(data=[["Sales"], [], *([None, *row] for row in [HEADER, *ROWS])]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_table(read, content):
    table = read(content)
    assert list(table) == HEADER
    X = tables.Columns(table, "class", {}).tidy(table)
    assert X.to_numpy().tolist() == [row[:3] for row in ROWS]
    assert tables.labels(table, "class").tolist() == CLASSES.tolist()


def test_chinese_excel_s_encoding_is_read(read):
    table = read("身高,性别\n170,男\n160,女\n".encode("gbk"))
    assert table.to_dict("list") == {"身高": ["170", "160"], "性别": ["男", "女"]}


def test_a_mark_that_nothing_explains_is_asked_about_and_then_remembered(read):
    table = read(text(";", size=lambda size: str(round(size)), price=with_dots))
    with pytest.raises(TableError, match=r'row \d+, "price" is \d\.\d{3},.*DECIMAL'):
        tables.Columns(table, "class", {})
    columns = tables.Columns(table, "class", {}, decimal=",")
    assert columns.tidy(table).price.tolist() == PRICES.tolist()
    assert columns.tidy(read("price;colour;größe\n1.234;red;1")).price.tolist() == [1234]


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        ("", "needs a row of column names"),
        ("a,b\n", "needs a row of column names"),
        (b"\x89PNG\0\0\x81", "cannot be read as text"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (text() + "1,5,900,red,yes\n", "row 50 has more cells"),
        (text().replace("red", '"red', 1), "quotation mark"),
        (workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), '"a", "b". Put its name into SHEET'),
        (("x," * 1000 + "y\n") + ("1," * 1000 + "2\n"), "over 1,000 columns"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(read, content, sentence):
    with pytest.raises(TableError, match=sentence):
        read(content)


def test_a_wrong_path_or_a_huge_file_is_refused(read, monkeypatch):
    with pytest.raises(TableError, match='no file "nowhere.csv"') as caught:
        tables.read("nowhere.csv")
    assert caught.value._render_traceback_() == [str(caught.value)]
    monkeypatch.setattr(_files, "MAX_MEGABYTES", 0)
    with pytest.raises(TableError, match="is over 0 MB"):
        read(text())


def test_the_named_sheet_is_read(read):
    assert len(read(workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS[:5]]), "b")) == 5


def test_a_name_that_is_taken_is_not_given_again(tmp_path):
    for expected in ["model.joblib", "model-2.joblib", "model-3.joblib"]:
        file = tables.unused_name(tmp_path / "model.joblib")
        assert file == tmp_path / expected
        file.touch()


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (range(1, 201), "leave out"),
        (rng.permutation(200) + 1000, "leave out"),
        ([f"P{n}" for n in range(200)], "leave out"),
        ([f"2024-03-{n % 9 + 1:02}" for n in range(200)], "leave out"),
        ([f"{n % 9 + 1} Mar 2024" for n in range(200)], "leave out"),
        ([f"0{n % 30 + 1000}" for n in range(200)], "category"),
        (np.resize(["1", "2", "3+"], 200), "category"),
        (rng.integers(20_000, 90_000, 200), "number"),
        (np.sort(rng.integers(18, 90, 200)), "number"),
        (np.sort(rng.integers(20_000, 90_000, 200)), "number"),
        ([*rng.normal(size=150), *["unknown"] * 50], "number"),
        (rng.integers(0, 60, 9000), "number"),  # minutes: many rows, so nearly all are repeats
    ],
    ids=range(12),
)
def test_a_column_s_role_is_guessed_from_its_cells(cells, role):
    assert _cells.guess_role(_cells.present(pd.Series(cells, name="x"), []))[0] == role


def test_a_number_that_stands_for_unknown_is_found_however_it_is_written():
    cells = pd.Series(["-999", "-999.0", "-999,00", "-9990", "5"])
    assert _cells.present(cells, [-999]).tolist() == ["-9990", "5"]


def test_new_rows_are_told_which_columns_they_lack(read):
    columns = tables.Columns(read(text()), "class", {})
    with pytest.raises(TableError, match='new rows lack .*: "größe", "colour"'):
        columns.tidy(read("price,color\n5,red"))


def test_a_written_cell_is_never_a_formula_and_a_number_stays_one(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "- see above"]
    harmless = ["-5", "-1,5", "+2.5e-3", "-1 200 €", "-", "a=b"]
    file = tables.write(pd.DataFrame({"=x": formulas + harmless, "y": ""}), tmp_path / "p.csv", ";")
    cells = ["'=x;y", *(f"'{cell};" for cell in formulas), *(f"{cell};" for cell in harmless)]
    assert file.read_text("utf-8-sig").splitlines() == cells


def test_text_among_numbers_is_missing_and_named(read, capsys):
    table = read(text())
    table.iloc[:3, 0] = ["?", "na", "<5"]
    sizes = tables.Columns(table, "class", {}, MISSING).tidy(table)["größe"]
    assert sizes[:3].isna().all() and sizes[3:].tolist() == SIZES[3:].tolist()
    assert '1, such as "<5"' in " ".join(capsys.readouterr().out.split())
