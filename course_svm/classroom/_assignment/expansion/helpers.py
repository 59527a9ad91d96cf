"""Copy a master's helpers into each check that uses them, and drop the cells that defined them.

A copy lives inside its check, where no student can rebind it. It goes into the same kind of region
as the helper stood in, so students learn no more of it than its author allowed.
"""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import groupby

from nbformat import NotebookNode

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    Cells,
    is_editable,
    is_helpers,
    is_problem,
    is_test,
    label,
    points,
)
from course_svm.classroom._assignment.regions import Kind, Region, SplitCell, names_in
from course_svm.classroom._assignment.scopes import Code, Role, imports_in, locals_of

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.AugAssign)
_VISIBLE = None  # the kind of code that stands in no region


@dataclass(frozen=True, eq=False)
class Helper:
    """One statement of a helpers cell."""

    code: str
    kind: Kind | None
    sets: set[str]
    reads: set[str]
    is_import: bool = False


def copy_helpers(cells: Cells, begin: str, end: str) -> Cells:
    """`begin` and `end` are the markers of a hidden region. A helper serves the cells below it."""
    helpers: list[Helper] = []
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        if is_helpers(cell):
            new = helpers_in(cell, begin, end)
            replaced = {name for one in new for name in one.sets}
            helpers = [one for one in helpers if not one.sets & replaced] + new
        elif helpers and not (is_editable(cell) or is_problem(cell)):
            _copy_into(cell, SplitCell(cell.source, begin, end), helpers)
    return [cell for cell in cells if not is_helpers(cell)]


def helpers_in(cell: NotebookNode, begin: str, end: str) -> list[Helper]:
    if points(cell):
        raise CourseError(f"In the master, {label(cell)} holds helpers, so it can earn no points.")
    found: list[Helper] = []
    for is_line, parts in groupby(SplitCell(cell.source, begin, end).parts, _is_line):
        if is_line:
            found += _statements("\n".join(map(str, parts)), _VISIBLE, cell)
            continue
        for region in (one for one in parts if isinstance(one, Region)):
            found += _statements(region.code, region.kind, cell)
    for place, one in enumerate(found):
        for other in (other for other in found[:place] if other.sets & one.sets):
            if other.kind != one.kind and (other.kind, one.kind) != (_VISIBLE, Kind.HIDDEN):
                raise CourseError(
                    f"In the master, {label(cell)} sets `{min(other.sets & one.sets)}` in two "
                    "kinds of region. Only a plain hidden region may change a visible helper."
                )
    return found


def written(helpers: list[Helper], begin: str, end: str) -> str:
    """The source of a cell that holds just these helpers."""
    cell = SplitCell("# Helpers: a release copies each into the checks that use it.", begin, end)
    for kind, group in groupby(helpers, lambda one: one.kind):
        code = "".join(f"{one.code}\n" if one.is_import else f"\n\n{one.code}\n" for one in group)
        cell.parts.append(Region(kind, "", code.lstrip("\n")) if kind else code)
    return cell.marked().rstrip()


def _is_line(part: str | Region) -> bool:
    return isinstance(part, str)


def _statements(source: str, kind: Kind | None, cell: NotebookNode) -> Iterable[Helper]:
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise CourseError(
            f"In the master, {label(cell)} cannot be read ({error.msg}). In a cell of helpers, a "
            "hidden region stands between whole definitions, and never inside one."
        ) from None
    lines = source.split("\n")
    for statement in statements:
        imports = imports_in(statement)
        yield from (Helper(imports[name], kind, {name}, set(), True) for name in imports)
        if imports:
            continue
        start = (
            min(one.lineno for one in [statement, *getattr(statement, "decorator_list", [])]) - 1
        )
        while start and lines[start - 1].startswith("#"):
            start -= 1
        text = "\n".join(lines[start : statement.end_lineno])
        code = Code(text)
        if not (isinstance(statement, _DEFINITIONS) and code.names(Role.SETS)):
            raise CourseError(
                f"In the master, {label(cell)} may only import and define things, but it has "
                f"`{lines[statement.lineno - 1][:60]}`."
            )
        if _has_long_text(statement, source):
            text = ast.unparse(statement)
        yield Helper(text, kind, code.names(Role.SETS), code.needs)


def _has_long_text(statement: ast.stmt, source: str) -> bool:
    """A string that runs over several lines would change if it were indented."""
    texts = [one for one in ast.walk(statement) if isinstance(one, ast.Constant | ast.JoinedStr)]
    written = [ast.get_source_segment(source, one) or "" for one in texts]
    return any("\n" in one and ('"""' in one or "'''" in one) for one in written)


def _copy_into(cell: NotebookNode, split: SplitCell, helpers: list[Helper]) -> None:
    whole = Code(cell.source)
    wanted = whole.needs - whole.names(Role.ASKS)
    helpers = [one for one in helpers if not (one.is_import and one.code in split.parts)]
    if not (helpers := _needed(wanted, helpers)):
        return
    outline = Code(split.source(lambda region: "pass"))  # with one line for each part
    read = {one: names_in(Code(one.code).tree) & wanted for one in split.regions(*Kind)}
    shown = names_in(outline.tree) & wanted

    def read_in(*kinds: Kind) -> set[str]:
        return {name for region in read if region.kind in kinds for name in read[region]}

    _refuse_clash(cell, whole, helpers)
    _refuse_secrets(cell, shown, helpers, [Kind.RECORDED] if is_test(cell) else [])
    _refuse_secrets(cell, read_in(Kind.SEALED), helpers, [Kind.SEALED, Kind.RECORDED])
    _refuse_secrets(cell, read_in(Kind.RECORDED), helpers, [Kind.SEALED, Kind.RECORDED], True)

    # What a sealed region defines ends with it, and a recorded one is recorded as a whole.
    for region in split.regions(Kind.SEALED, Kind.RECORDED):
        kinds = [Kind.SEALED, region.kind]
        own = _of(_needed(read[region], helpers, through=[_VISIBLE, *kinds]), *kinds)
        region.code = _text(own) + region.code
    public = _needed(shown | read_in(Kind.SEALED), helpers, through=[_VISIBLE, Kind.SEALED])
    looked_up = {name for one in _of(public, Kind.RECORDED) for name in one.sets}
    open_kinds = [_VISIBLE, Kind.SEALED, Kind.RECORDED]
    given = _needed(shown | read_in(Kind.SEALED, Kind.RECORDED), helpers, through=open_kinds)
    changes = {name for one in _of(given, Kind.HIDDEN) for name in one.reads}
    hidden = _needed(read_in(Kind.HIDDEN) | changes, helpers) + _of(given, Kind.HIDDEN)
    visible = _of(given, _VISIBLE)
    at_top = {
        Kind.RECORDED: _of(_needed(looked_up, helpers, open_kinds), Kind.SEALED, Kind.RECORDED),
        Kind.HIDDEN: [one for one in helpers if one in hidden and one not in visible],
    }
    _insert(split, outline, visible, at_top)
    cell.source = split.marked()


def _needed(
    names: set[str], helpers: list[Helper], through: Collection[Kind | None] = (_VISIBLE, *Kind)
) -> list[Helper]:
    """In order: the helpers with these names, and whatever is used by those of the kinds given."""
    found = [one for one in helpers if one.sets & names]
    more = {name for one in found if one.kind in through for name in one.reads} - names
    return _needed(names | more, helpers, through) if more else found


def _of(helpers: list[Helper], *kinds: Kind | None) -> list[Helper]:
    return [one for one in helpers if one.kind in kinds]


def _text(helpers: list[Helper]) -> str:
    """A function has a blank line after it."""
    return "".join(one.code + "\n" * (1 + ("def " in one.code)) for one in helpers)


def _insert(
    split: SplitCell, outline: Code, visible: list[Helper], regions: dict[Kind, list[Helper]]
) -> None:
    """Imports go to the top of the cell. The rest opens its check, or a plain test itself."""
    first = split.parts[0]
    top = int(isinstance(first, str) and first.startswith("#"))
    at, indent = top, ""
    others = [one for one in outline.tree.body if not imports_in(one)]
    if len(others) == 1 and outline.checks:
        check = outline.checks[0]
        body = check.body[0]
        indent = " " * body.col_offset
        starts = [one.lineno for one in [body, *getattr(body, "decorator_list", [])]]
        at = (body.end_lineno or 0) if ast.get_docstring(check) else min(starts) - 1
    lines = _text([one for one in visible if not one.is_import]).splitlines()
    split.parts[at:at] = [
        *(line and indent + line for line in lines),
        *(Region(kind, indent, _text(regions[kind])) for kind in regions if regions[kind]),
    ]
    imports = [one.code for one in visible if one.is_import]
    split.parts[top:top] = imports and [*imports, "", ""]


def _refuse_clash(cell: NotebookNode, whole: Code, helpers: list[Helper]) -> None:
    """A copy would take the place of the check's own variable, or even of the student's answer."""
    own = {name for check in whole.checks for name in locals_of(check)}
    if clashes := own & {name for one in helpers for name in one.sets | one.reads}:
        raise CourseError(
            f"In the master, {label(cell)} has a variable `{min(clashes)}`, and its helpers use "
            "that name for something else. Rename one of them."
        )


def _refuse_secrets(
    cell: NotebookNode,
    names: set[str],
    helpers: list[Helper],
    allowed: list[Kind],
    is_recording: bool = False,
) -> None:
    """Code that students run may reach only helpers of the `allowed` kinds, or visible ones."""
    through = [_VISIBLE, *(one for one in allowed if is_recording or one is not Kind.RECORDED)]
    reached = _needed(names, helpers, through)
    usable = {name for one in _of(reached, _VISIBLE, *allowed) for name in one.sets}
    for one in reached:
        if one.kind and not one.sets <= usable:
            raise CourseError(
                f"In the master, {label(cell)} would show students the helper `{min(one.sets)}`, "
                f"which is {one.kind.name.lower()}. Use it in that kind of region, or move it out."
            )
    if not is_recording and (recorded := _of(reached, Kind.RECORDED)):
        names = {name for one in recorded for name in one.sets}
        _refuse_secrets(cell, names, helpers, [Kind.SEALED, Kind.RECORDED], True)
