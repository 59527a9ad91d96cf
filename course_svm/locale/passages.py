"""Find the words in a notebook's cell, and write the cell again with other words in their place.

A passage is a paragraph of Markdown, or a string or a comment in code. Nothing else is touched, so
a translation cannot change what the code does, except through the value of a string.
"""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Iterator
from itertools import accumulate
from string import Formatter
from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    context: str | None = None  # where a lone word stands, since elsewhere it may be a name
    kind: str = "prose"  # or "string", "f-string" or "comment"


Reword = Callable[[Passage], str]
_Edit = tuple[int, int, str]

FORMULA = re.compile(r"(?s)\$\$.+?\$\$|\$(?:\\.|[^$\\])+\$")
WORDS_IN_A_FORMULA = re.compile(r"\\text(?:bf|it)?(?:\{\{([^{}]*)\}\}|\{([^{}]*)\})")  # or f-string
_EXAMPLE = re.compile(r"(?ms)(?<=^```python\n).*?(?=^```$)")
_BETWEEN_PARAGRAPHS = re.compile(
    r"""(?mx)
    ( (?: \n(?:[ ]*\n)+ | ^\#+[ ]
        | \n? ^```(?s:.*?)^```$ \n*
        | \n? ^===[ ].*[ ]===$ \n*
        | \n? <!--[ ]*@(?:question|part|for|after|alone)\b[^>]*--> \n* )+ )"""
)
_WORD = re.compile(r"(?<![\\\w])([A-Za-z][a-z]+|\d(st|nd|rd|th))\b")
_NO_WORDS = re.compile(
    r"`[^`]*`|\{\{[#=]?[\w-]*\}\}|</?[\w-]+(?: class=\"[^\"]*\")?>"
    r"|<!-- @lecturer minutes=[\d.]+ -->"
)
_INSTRUCTION = re.compile(r"###|# *(noqa|fmt:|type:|NBVAL|@title)")  # comments that a program reads
# A lone word in one of these calls or arguments is a name.
_TAKE_NAMES = {
    *("given", "unaided", "allow", "misconception", "own_work", "warm_up", "getattr", "hasattr"),
    *("kernel", "method", "solver", "scoring", "loss", "kind", "mode", "called", "of", "dtype"),
    *("color", "colors", "fc", "ec", "mec", "mfc", "facecolor", "edgecolor", "cmap", "bbox"),
    *("ha", "va", "loc", "axis", "xscale", "yscale", "set_xscale", "set_yscale", "aspect"),
    *("set_aspect", "textcoords", "xycoords", "weight", "linestyle", "where", "arrowprops"),
    *("Symbol", "symbols", "symarray", "MatrixSymbol", "press", "data"),
}


def reworded(cell_type: str, source: str, reword: Reword) -> str:
    if cell_type == "markdown":
        return _reworded_prose(source, reword)
    return _reworded_code(source, reword) if cell_type == "code" else source


def passages_in(cell_type: str, source: str) -> list[Passage]:
    found: list[Passage] = []

    def note(passage: Passage) -> str:
        found.append(passage)
        return passage.text

    reworded(cell_type, source, note)
    return found


def has_words(text: str) -> bool:
    text = FORMULA.sub(lambda one: " ".join(map("".join, WORDS_IN_A_FORMULA.findall(one[0]))), text)
    return bool(_WORD.search(_NO_WORDS.sub("", text)))


def without_magics(source: str) -> ast.Module:
    """A cell's code. Magics hold no passage, and every other line stays where it is."""
    return ast.parse(re.sub(r"(?m)^( *)[%!].*", r"\1pass", source))


def _reworded_prose(source: str, reword: Reword) -> str:
    pieces = _BETWEEN_PARAGRAPHS.split(source)
    pieces[::2] = [reword(Passage(one)) if has_words(one) else one for one in pieces[::2]]
    return _EXAMPLE.sub(lambda code: _reworded_code(code[0], reword), "".join(pieces))


def _reworded_code(source: str, reword: Reword) -> str:
    try:
        tree = without_magics(source)
    except SyntaxError:
        return source
    lines = io.StringIO(source).readlines()
    starts = [0, *accumulate(map(len, lines))]

    def place(line: int, byte: int) -> int:
        return starts[line - 1] + len(lines[line - 1].encode()[:byte].decode())

    edits = list(_comments(source, starts, reword))
    names = _names_of_answers(tree)
    for node, context in (one for one in _strings(tree, "") if one[0] not in names):
        start = place(node.lineno, node.col_offset)
        end = place(node.end_lineno or 0, node.end_col_offset or 0)
        is_long = bool(re.match(r'[rf]*"""', source[start:end]))
        if written := _literal(node, context, reword, '"""' if is_long else '"'):
            edits.append((start, end, written))
    for start, end, written in sorted(edits, reverse=True):
        source = source[:start] + written + source[end:]
    return source


def _names_of_answers(tree: ast.Module) -> list[ast.expr | None]:
    """The keys that a problem's `answers` returns are blanks in its model answers."""
    found = [one for one in tree.body if getattr(one, "name", "") == "answers"]
    tables = [node for one in found for node in ast.walk(one) if isinstance(node, ast.Dict)]
    return [key for one in tables for key in one.keys if str(getattr(key, "value", "")).isalpha()]


def _comments(source: str, starts: list[int], reword: Reword) -> Iterator[_Edit]:
    """Lines of comment that follow one another are one passage."""
    blocks: list[list[tokenize.TokenInfo]] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and not _INSTRUCTION.match(token.string):
            row, column = token.start
            last = blocks[-1][-1] if blocks else None
            is_alone = last and not (last.line[:column] + token.line[:column]).strip()
            if last and is_alone and last.start == (row - 1, column):
                blocks[-1].append(token)
            else:
                blocks.append([token])
    for block in blocks:
        text = "\n".join(one.string[1:].removeprefix(" ") for one in block)
        if has_words(text) and (new := reword(Passage(text, kind="comment"))) != text:
            (row, column), (last_row, end) = block[0].start, block[-1].end
            written = f"\n{' ' * column}".join(f"# {line}".rstrip() for line in new.split("\n"))
            yield starts[row - 1] + column, starts[last_row - 1] + end, written


def _strings(node: ast.AST, context: str) -> Iterator[tuple[ast.Constant | ast.JoinedStr, str]]:
    """Each string, with the name of the argument or the function that it is given to."""
    match node:
        case ast.Constant(str()) | ast.JoinedStr():
            yield node, context
        case ast.Call(function, arguments, keywords):
            yield from _strings(function, context)
            for one in arguments:
                yield from _strings(one, getattr(function, "attr", getattr(function, "id", "")))
            for keyword in keywords:
                yield from _strings(keyword.value, keyword.arg or context)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child, context)


def _literal(node: ast.Constant | ast.JoinedStr, context: str, reword: Reword, quote: str) -> str:
    """The source of the string in other words, or nothing if it stays as it is."""
    if isinstance(node, ast.Constant):
        new = _reworded_text(Passage(str(node.value), kind="string"), context, reword)
        return _quoted([(new, "")], quote) if new != node.value else ""
    text, fields, is_changed = "", dict[str, str](), False
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            field, has_changed = _field(part, context, reword)
            name = getattr(part.value, "id", "")
            name = name if name and fields.get(name, field) == field else str(len(fields) + 1)
            text, fields[name], is_changed = f"{text}{{{name}}}", field, is_changed or has_changed
        elif isinstance(part, ast.Constant):
            text += str(part.value).replace("{", "{{").replace("}", "}}")
    # A release fills in {{#id}} in the source, so that must stand there as it did.
    text = re.sub(r"\{\{(\{\{[#=][\w-]*\}\})\}\}", r"\1", text)
    new = _reworded_text(Passage(text, kind="f-string"), context, reword)
    if new == text and not is_changed:
        return ""
    parts = [
        (words.replace("{", "{{").replace("}", "}}"), fields[name] if name else "")
        for words, name, _, _ in Formatter().parse(new)
    ]
    return "f" + _quoted(parts, quote)


def _field(field: ast.FormattedValue, context: str, reword: Reword) -> tuple[str, bool]:
    """The source of an f-string's blank, and whether a string inside it was reworded."""
    is_changed = False
    for node, inner in _strings(field.value, context):
        if isinstance(node, ast.Constant):
            new = _reworded_text(Passage(str(node.value), kind="string"), inner, reword)
            if new != node.value and repr(new) == f"'{new}'" and '"' not in new:
                node.value, is_changed = new, True  # there Python 3.11 allows no escape or quote
    conversion = f"!{chr(field.conversion)}" if field.conversion > 0 else ""
    spec = "".join(
        _field(one, context, reword)[0] if isinstance(one, ast.FormattedValue) else one.value
        for one in getattr(field.format_spec, "values", [])
    )
    value = ast.unparse(field.value)
    value = f" {value}" if value.startswith("{") else value
    return f"{{{value}{conversion}{':' * bool(spec)}{spec}}}", is_changed


def _reworded_text(passage: Passage, context: str, reword: Reword) -> str:
    text = passage.text
    words = re.sub(r"\{\w+\}", "0", text) if passage.kind == "f-string" else text
    if not has_words(words):
        return text
    if re.search(r"\s", text):
        return reword(passage)
    is_name = context in _TAKE_NAMES or "_" in words
    return text if is_name else reword(passage._replace(context=context or None))


def _quoted(parts: list[tuple[str, str]], quote: str) -> str:
    """Each part is some words, and the source of the blank that follows them."""
    whole = "".join(words for words, _ in parts)
    if "\\" in whole and not re.search(r'"|\\$' + r"|\n" * (quote == '"'), whole):
        return f"r{quote}{''.join(words + blank for words, blank in parts)}{quote}"
    escapes = {"\\": r"\\", '"': r"\""} | ({"\n": r"\n"} if quote == '"' else {})
    table = str.maketrans(escapes)
    return f"{quote}{''.join(words.translate(table) + blank for words, blank in parts)}{quote}"
