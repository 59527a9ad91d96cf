"""The hidden regions of a test cell, and what is left of the cell without them."""

import ast
import re
import textwrap
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from IPython.core.inputtransformer2 import TransformerManager

from course_svm.checks._packed.seal import pack, unpack, without_seals

_SEAL = re.compile(r'checks\.sealed\(\s*"([^"]*)"')


class Kind(Enum):
    HIDDEN = auto()  # students get nothing
    SEALED = auto()  # they get the code, compressed
    RECORDED = auto()  # they get the values of what it defines


@dataclass(eq=False)
class Region:
    kind: Kind
    indent: str
    code: str = ""

    def seal(self) -> str:
        compile(self.code, "<sealed>", "exec")  # a `return` would act differently when sealed
        return pack(self.code)


class SplitCell:
    """The source of a cell, as visible lines and hidden regions."""

    def __init__(self, source: str, begin: str, end: str) -> None:
        self.begin, self.end = begin, end
        self.parts: list[str | Region] = []
        lines = iter(without_seals(source.replace("\r\n", "\n")).split("\n"))
        for line in lines:
            self.parts.append(_read_region(line, lines, end) if begin in line else line)

    def regions(self, *kinds: Kind) -> list[Region]:
        return [part for part in self.parts if isinstance(part, Region) and part.kind in kinds]

    def source(self, replacement: Callable[[Region], str]) -> str:
        """The cell with other code, or none, in place of each region."""
        lines = []
        for part in self.parts:
            if isinstance(part, str):
                lines.append(part)
            elif code := replacement(part):
                lines.append(textwrap.indent(code, part.indent))
        return "\n".join(lines)

    def marked(self) -> str:
        """The cell as a master has it, with the markers round each region."""

        def written(region: Region) -> str:
            kind = "" if region.kind is Kind.HIDDEN else f" ({region.kind.name})"
            return f"### {self.begin}{kind}\n{region.code}### {self.end}"

        return self.source(written)

    def visible_code(self) -> ast.Module:
        """All that students will run, apart from the stand-ins for recorded regions."""
        return parse(self.source(lambda one: one.code if one.kind is Kind.SEALED else "pass"))

    def names_from(self, region: Region) -> list[str]:
        """What a recorded region defines, and the visible code uses."""
        defined = set()
        for statement in parse(region.code).body:
            match statement:
                case ast.FunctionDef(name=name):
                    defined.add(name)
                case ast.Assign(targets=targets):
                    defined |= names_in(ast.Tuple(targets))
        return sorted(defined & names_in(self.visible_code()))


def seals_in(source: str) -> Iterator[str]:
    """The code of each seal in a released cell."""
    for seal in _SEAL.findall(source):
        with suppress(ValueError, zlib.error):  # a damaged seal fails its check
            yield unpack(seal)


def parse(code: str) -> ast.Module:
    with suppress(SyntaxError):  # most cells have no magics, and looking for them is slow
        return ast.parse(code)
    return ast.parse(TransformerManager().transform_cell(code))


def names_in(code: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name)}


def calls_in(code: ast.AST) -> set[str]:
    """The last name of each function that is called: `equal` for `checks.equal(...)`."""
    called = [node.func for node in ast.walk(code) if isinstance(node, ast.Call)]
    return {getattr(function, "attr", getattr(function, "id", "")) for function in called}


def _read_region(marker: str, lines: Iterator[str], end: str) -> Region:
    kind = next((kind for kind in Kind if f"({kind.name})" in marker.upper()), Kind.HIDDEN)
    body = []
    for line in lines:
        if end in line:
            break
        body.append(f"{line}\n")
    # A marker is a comment, so it need not be indented as its code is.
    first = next((line for line in body if line.strip()[:1] not in ("", "#")), marker)
    indent = first.removesuffix(first.lstrip())
    return Region(kind, indent, "".join(line.removeprefix(indent) for line in body))
