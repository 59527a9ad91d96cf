"""Our reading of names agrees with Python's own, and renaming changes nothing but names."""

import inspect
import symtable

import pytest
from nbformat.v4 import new_code_cell

from course_svm import derivation, duality, kernels
from course_svm._errors import CourseError
from course_svm.classroom._assignment.scopes import Code, Role
from course_svm.classroom._stock.pieces import Piece
from course_svm.classroom._stock.renaming import renamed
from tests.assignments.notebooks import ASSIGNMENTS, cells_of


def globals_for_python(source):
    top = symtable.symtable(source, "<cell>", "exec")
    tables, names = top.get_children(), set(top.get_identifiers())
    for table in tables:
        tables += table.get_children()
        names |= {
            one.get_name() for one in table.get_symbols() if one.is_global() and not one.is_local()
        }
    return names


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_globals_of_every_cell_are_those_that_python_finds(assignment):
    for cell in cells_of(assignment):
        if cell.is_code:
            found = Code(cell.source).names(Role.SETS, Role.READS, Role.READS_LATER)
            assert found == globals_for_python(cell.source), cell.id


@pytest.mark.parametrize("module", [derivation, duality, kernels])
def test_no_global_is_invented_in_code_with_classes(module):
    source = inspect.getsource(module)
    assert {use.name for use in Code(source).uses} <= globals_for_python(source)


@pytest.mark.parametrize(
    ("source", "needs"),
    [
        ("a = a + 1", {"a"}),
        ("a += 1", {"a"}),
        ("a = 1\nb = a", set()),
        ("for a in b:\n    c = a", {"b"}),
        ("def f(a, b=c):\n    return f(a) + g + h\ng = 1", {"c", "h"}),
        ("[a for a in a]", {"a"}),
        ("%matplotlib inline\nb = a", {"a"}),
        ("@checks.run\ndef check(a, b=None):\n    a = a + b", {"checks", "a"}),
    ],
)
def test_what_a_cell_needs(source, needs):
    assert Code(source).needs == needs


@pytest.mark.parametrize(
    "source",
    [
        "W = 1  # w\nf(w=W, other=x.w, text='w')",
        "def f(w):\n    return [w for _ in w]\ndef g():\n    return W, [w for w in W], lambda w: w",
        "é = f'é {W:.2f} {W!r}' 'w'",
        "def W(): pass\nclass W: pass\nW += 1",
        "def f():\n    global W\n    W = 1",
        "@checks.run\ndef check(W):\n    W = W + 1\n    def mark(w):\n        return w",
    ],
)
def test_only_the_global_is_renamed(source):
    piece = Piece(new_code_cell(), source.replace("W", "w"))
    assert renamed(piece, {"w": "new"}, {}).text == source.replace("W", "new")


def test_an_import_gets_another_name():
    piece = Piece(new_code_cell(), "from a import b, w\nw()")
    assert renamed(piece, {"w": "new"}, {}).text == "from a import b, w as new\nnew()"


def test_a_name_that_cannot_be_reached_is_not_left_behind():
    with pytest.raises(CourseError, match="`w`, and it cannot be changed"):
        renamed(Piece(new_code_cell(), "%time w = 1"), {"w": "new"}, {})
