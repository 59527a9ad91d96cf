"""Lines that work on a student's machine and may not on the grader's."""

import ast
import re
import sys
from collections.abc import Collection, Iterator

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import label
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import binds, facts, imported_modules, parse

# They choose a window to draw in, or install something. Neither can change an answer.
_SETS_UP_THE_MACHINE = re.compile(
    r"^([ \t]*)(%matplotlib +(?!inline)\S.*|%gui\b.*|%(?:re)?load_ext\b.*|%autoreload\b.*"
    r"|[%!](?:uv |python3? -m |\{sys\.executable\} -m )?(?:pip3?|conda|mamba) +install\b.*"
    r"|(?:matplotlib|mpl)\.use\([^()\n]*\)|(?:plt|pyplot)\.switch_backend\([^()\n]*\)"
    r"|get_ipython\(\)\.run_line_magic\(.matplotlib.,[^()\n]*\))[ \t]*(?:#.*)?$",
    re.MULTILINE,
)
_IMPORT = re.compile(r"^(?:import|from) [^#;\n]*", re.MULTILINE)
_OWN_PATH = re.compile(r"""["']((?:/(?:Users|home|content|mnt)/|[A-Za-z]:[\\/]|~/)[^"'\n]*)""")
_ALWAYS_THERE = {
    *sys.stdlib_module_names,
    *("course_svm", "numpy", "scipy", "sympy", "sklearn", "matplotlib", "mpl_toolkits"),
    *("IPython", "ipywidgets"),
}


def made_portable(rebuilt: Rebuilt, files: Collection[str]) -> dict[int, str]:
    """The code to run in place of some of the student's cells. Adds to `rebuilt.notes`."""
    cells, known = rebuilt.notebook.cells, _known_modules(rebuilt, files)
    used, code = facts(cells).mentioned, {}
    for index in sorted(rebuilt.students):
        if (cell := cells[index]).cell_type != "code":
            continue
        lines = [line for _, line in _SETS_UP_THE_MACHINE.findall(cell.source)]
        source = _SETS_UP_THE_MACHINE.sub(r"\1pass", cell.source)
        spare = {ast.unparse(one) for one in parse(source) if _is_spare(one, known, used)}
        for line in {found.strip() for found in _IMPORT.findall(source)}:
            if spare & set(map(ast.unparse, parse(line))):
                lines.append(line)
                attempt = f"with __import__('contextlib').suppress(ImportError): {line}"
                source = re.sub(rf"(?m)^{re.escape(line)}(?= *(#|$))", attempt, source)
        if lines:
            code[index] = source
            rebuilt.notes += [Note(Kind.SET_ASIDE, label(cell), line=one[:80]) for one in lines[:3]]
    return code


def risks(rebuilt: Rebuilt, files: Collection[str]) -> Iterator[Note]:
    """What `check` warns of, since it may work here and fail for the grader."""
    cells, known = rebuilt.notebook.cells, _known_modules(rebuilt, files)
    used = facts(cells).mentioned
    for cell in (cells[index] for index in sorted(rebuilt.students)):
        if cell.cell_type == "code":
            yield from _risks(cell, known, used)


def _risks(cell: NotebookNode, known: set[str], used: set[str]) -> Iterator[Note]:
    statements = [one for one in parse(cell.source) if not _is_spare(one, known, used)]
    code = "\n".join(map(ast.unparse, statements))
    needed = {
        name.partition(".")[0] for name in imported_modules([NotebookNode(cell, source=code)])
    }
    for module in sorted(needed - known):
        yield Note(Kind.OWN_MODULE, label(cell), module=module)
    for path in _OWN_PATH.findall(code)[:1]:
        yield Note(Kind.OWN_PATH, label(cell), path=path[:80])


def _known_modules(rebuilt: Rebuilt, files: Collection[str]) -> set[str]:
    ours = {name.partition(".")[0] for name in imported_modules(rebuilt.template.graded.cells)}
    return _ALWAYS_THERE | ours | {path.partition("/")[0].removesuffix(".py") for path in files}


def _is_spare(statement: ast.stmt, known: set[str], used: set[str]) -> bool:
    """An import of something that the grader may lack, and that nothing uses."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return False
    modules = {getattr(statement, "module", None) or alias.name for alias in statement.names}
    names = {name for alias in statement.names for name in binds(alias)}
    return not ({one.partition(".")[0] for one in modules} & known or names & {*used, "*"})
