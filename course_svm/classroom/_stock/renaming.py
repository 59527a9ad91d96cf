"""Keep the problems of one notebook apart: no two may share a variable or a grade id."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count

from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    Cells,
    asks,
    grade_id,
    is_problem,
    is_prose,
    label,
)
from course_svm.classroom._assignment.expansion.numbers import MARKER, REFERENCE, numbered
from course_svm.classroom._assignment.expansion.problems import CALLED
from course_svm.classroom._assignment.scopes import Code, Role, Use, is_check
from course_svm.classroom._stock.pieces import CODE_SPAN, PROBLEM, Piece

_LOOKED_UP = {PROBLEM, "instances", "answers", "_"}  # by name, in a problem cell that runs alone


def new_names(problems: dict[str, list[Piece]]) -> dict[str, dict[str, str]]:
    """For each problem, by the word that marks it, the globals that it must give up.

    A name stays with the first problem that will need it again, when a check is run once more.
    """
    meanings = {word: _meanings(word, pieces) for word, pieces in problems.items()}
    taken = {use.name for one in problems.values() for piece in one for use in piece.code.uses}
    owners: dict[str, str] = {}
    for kept in (public_names, _read_later):
        for word, pieces in problems.items():
            owners = dict.fromkeys(kept(pieces) & meanings[word].keys(), word) | owners
    return {
        word: {
            name: unused(f"{name}_{word}", taken)
            for name, meaning in meanings[word].items()
            if meanings[owners.get(name, word)][name] != meaning
        }
        for word in problems
    }


def public_names(pieces: list[Piece]) -> set[str]:
    """The answers that are checked, and the data that students are given to work with."""
    answers = {name for one in pieces if is_solution(one.cell) for name in one.sets}
    public = {name for one in pieces for name in one.code.names(Role.MAY_ASK) | one.needs & answers}
    for piece in (one for one in pieces if not (asks(one.cell) or one.helper)):
        kinds = ast.Name if is_problem(piece.cell) else ast.Name | ast.FunctionDef | ast.ClassDef
        uses = [use for use in piece.code.uses if use.role is Role.SETS and not is_check(use.node)]
        public |= {use.name for use in uses if isinstance(use.node, kinds)}
    return public


def unused(name: str, taken: Iterable[str]) -> str:
    names = chain([name], (f"{name}_{k}" for k in count(2)))
    return next(one for one in names if one not in taken)


def renamed(piece: Piece, names: dict[str, str], spoken: dict[str, str]) -> Piece:
    """The piece with new `names` in its code, and those that are `spoken` of in its words too."""
    text = _in_code(piece, names) if piece.cell.cell_type == "code" else piece.text

    def in_words(words: re.Match[str]) -> str:
        return re.sub(r"(?<![\w.\\])\w+", lambda word: spoken.get(word[0], word[0]), words[0])

    text = CODE_SPAN.sub(in_words, text)
    if is_solution(piece.cell) and piece.cell.cell_type == "code":  # as in "# Define w and b."
        spoken = {name: spoken[name] for name in spoken.keys() & piece.sets}
        text = re.sub(r"\A(#[^#\n].*\n)+", in_words, text)
    elif is_prose(piece.cell):
        text = re.sub(r"(?s)```.*?```", in_words, text)
    return replace(piece, text=text, helper=piece.helper and replace(piece.helper, code=text))


def ids_in(cells: Cells) -> set[str]:
    """Those of the cells and of the parts, and what the problems are called."""
    called = {name for cell in filter(is_problem, cells) for name in CALLED.findall(cell.source)}
    return {*map(grade_id, cells), *(one.id for one in numbered(cells)), *called}


def with_ids(text: str, ids: dict[str, str]) -> str:
    """The text with new ids in its references to questions, parts and problems."""

    def in_list(found: re.Match[str]) -> str:
        return re.sub(r"[\w-]+", lambda one: ids.get(one[0], one[0]), found[0])

    def in_marker(marker: re.Match[str]) -> str:
        return re.sub(r"(?<=\bneeds=)\S+|(?<=\bid=)\S+", in_list, marker[0])

    text = re.sub(r"""(?:(?<=\bcalled=)|(?<=\bof=))(["']).*?\1""", in_list, text)
    return MARKER.sub(in_marker, REFERENCE.sub(in_list, text))


def _meanings(word: str, pieces: list[Piece]) -> dict[str, str]:
    """What each global stands for. Two problems agree only if both import the same thing."""
    found: dict[str, str] = {}
    for piece in pieces:
        found |= {name: word for name in piece.code.names(Role.MAY_ASK) if name not in found}
        for name in piece.sets - _LOOKED_UP:
            line = piece.imports.get(name, word)
            line = f"import {name}" if line.startswith(f"import {name}.") else line
            found[name] = line if found.get(name, line) == line else word
    return found


def _read_later(pieces: list[Piece]) -> set[str]:
    """A problem cell runs by itself, so what only it reads is safe whatever follows."""
    others = [one for one in pieces if not is_problem(one.cell)]
    return {name for one in others for name in one.needs | one.code.names(Role.READS_LATER)}


def _in_code(piece: Piece, names: dict[str, str]) -> str:
    code = Code(piece.text)
    for use in (use for use in code.uses if use.name in names):
        _rename(code, use, names[use.name])
    magics = "\n".join(re.findall(r"(?m)^ *%+[a-z].*", piece.text))
    left = names.keys() & {
        *re.findall(r"\w+", magics),
        *(use.name for use in Code(code.edited()).uses),
    }
    if left or (code.tree.body and not Code(code.edited()).tree.body):
        raise CourseError(
            f"Two problems use the name `{min(left or names)}`, and it cannot be changed in "
            f"{label(piece.cell)}. Rename it in one of the masters."
        )
    return code.edited()


def _rename(code: Code, use: Use, new: str) -> None:
    start, end = code.span(use.node)
    if isinstance(use.node, ast.alias):
        code.replace(start, end, f"{use.node.name} as {new}")
        return
    before = {ast.FunctionDef: r"def +", ast.ClassDef: r"class +", ast.ExceptHandler: r"as +"}
    pattern = re.compile(rf"{before.get(type(use.node), '')}\b({use.name})\b")
    if found := pattern.search(code.source, start, end):
        code.replace(*found.span(1), new)
