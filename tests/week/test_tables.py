"""Short tables, in which there is little to tell one encoding from another."""

import csv
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_svm._errors import CourseError
from course_svm.classroom._lms.tables import read_table

CHINESE = "王李张刘陈林钱雷蒋薛", "玉红倩涵涛婷平玥喆伟芳娜"
ACCENTED = ["José ", "Zoë ", "João ", "Maël ", "Åsa "], ["Li", "Peña", "Müller", "O’Brien", "Côté"]


def read(folder, content):
    (folder / "list.csv").write_bytes(content)
    return read_table(folder / "list.csv", lambda cell: cell in ("id", "name"))


def misread(folder, parts, encoding, mark="", count=100):
    """Those of some seeded lists of one to three students whose names come out wrong."""
    chance, wrong = random.Random(0), []
    for _ in range(count):
        names = ["".join(map(chance.choice, parts)) for _ in range(chance.randint(1, 3))]
        text = "id,name\r\n" + "".join(f"{chance.randrange(9999)},{name}\r\n" for name in names)
        content = (mark + text).encode(encoding)
        table = read(folder, content)
        assert table.to_bytes() == content
        if [row[table.column("name")] for row in table.body] != names:
            wrong.append(text)
    return wrong


@pytest.mark.parametrize("parts", [CHINESE, ACCENTED], ids=["Chinese", "accented"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
def test_unicode_is_always_read_as_itself(tmp_path, parts, encoding, mark):
    assert misread(tmp_path, parts, encoding, mark, count=30 if mark else 300) == []


@pytest.mark.parametrize(("parts", "encoding"), [(CHINESE, "gbk"), (ACCENTED, "cp1252")])
def test_what_excel_writes_is_recognised_nine_times_in_ten(tmp_path, parts, encoding):
    assert len(misread(tmp_path, parts, encoding)) <= 10  # a few bytes can be valid in two of them


def test_utf8_that_is_also_valid_in_another_encoding(tmp_path):
    table = read(tmp_path, "id,name\r\n139,林玉\r\n9618296,钱涵涛\r\n".encode())
    assert [row[1] for row in table.body] == ["林玉", "钱涵涛"]


def test_an_accent_that_macos_wrote_apart_joins_its_letter(tmp_path):
    assert read(tmp_path, "id,name\n1,Zoe\u0308".encode()).body[0][1] == "Zo\u00eb"


def test_chinese_names_among_many_numbers_are_read_from_gbk(tmp_path):
    chance = random.Random(0)
    for _ in range(50):
        names = [chance.choice("王李张雷蒋") + chance.choice("红倩涛伟·") for _ in range(3)]
        rows = "".join(f'1,"{name}",u@example.edu,Section A,,4.50,90.00\n' for name in names)
        table = read(tmp_path, f"id,name,email,Section,Quiz (7),Essay (8)\n{rows}".encode("gbk"))
        assert [row[1] for row in table.body] == names


def test_a_file_that_is_not_text_is_refused(tmp_path):
    with pytest.raises(CourseError, match="cannot be read as text"):
        read(tmp_path, b"%PDF-1.4\n\x81\xff\x00")


@given(
    cells=st.lists(st.text('a,"\n'), min_size=1, max_size=4),
    columns=st.lists(st.integers(1, 5), min_size=1, max_size=3),
)
def test_putting_numbers_changes_their_cells_alone(tmp_path_factory, cells, columns):
    cells = ["ada", *cells]
    csv.writer(text := io.StringIO()).writerows([["id", "name"], cells])
    table = read(tmp_path_factory.getbasetemp(), text.getvalue().encode())
    for column in columns:
        table.put(table.rows[1], column, "7,5")
        cells += [""] * (column + 1 - len(cells))
        cells[column] = "7,5"
    assert list(csv.reader(io.StringIO(table.to_bytes().decode()))) == [["id", "name"], cells]
