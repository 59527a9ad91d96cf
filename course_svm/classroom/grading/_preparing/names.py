"""Keep a test's names meaning what the instructor meant, whatever the student has redefined.

If the student binds `abs`, `np` or the data `X`, the instructor's cells are made to read a private
copy of the name, while the student's own code goes on seeing the student's. A notebook with no
such clash runs exactly as written.
"""

import ast
import builtins

from nbgrader.utils import is_solution

from course_svm.classroom._assignment.scopes import binds
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import Facts, facts, globals_bound, parse

# The compiler must see `super` by name, and a kernel adds builtins that this process may lack.
_BUILTINS = {name for name in vars(builtins) if not name.startswith("_")} - {"super", "display"}
# Kept among the builtins, where `%reset` does not reach.
_KEEP = "try: __import__('builtins')._given_{0} = {0}\nexcept NameError: pass"
_COPY = "try: __import__('builtins')._given_{0} = __import__('copy').deepcopy({0})\nexcept: pass"


def protect_names(rebuilt: Rebuilt, instead: dict[int, str]) -> dict[int, str]:
    """Rewrite the instructor's cells, or what is run `instead` of them. Adds to `rebuilt.notes`."""
    template, cells = rebuilt.template, rebuilt.notebook.cells
    given = {
        index: cell
        for index, cell in enumerate(cells)
        if cell.cell_type == "code" and index not in rebuilt.students and not is_solution(cell)
    }
    ours, theirs = facts(given.values()), facts(cells[index] for index in rebuilt.students)
    model = facts(filter(is_solution, (template.master or template.release).cells))
    _refuse_patches(ours, theirs, model)

    # Only the model answer can tell whether given data is meant to be changed.
    data = ours.bound - model.changed_in_place if template.master else set()
    protected = (_BUILTINS | ours.tools | data) - model.rebinds(ours) - {"*", "_"}
    altered = (protected & data & theirs.altered) - ours.tools - ours.altered - model.altered
    redefined = (protected & theirs.rebinds(ours)) | altered
    guard = _Guard((protected if "*" in theirs.bound else redefined) & ours.mentioned, altered)
    if not guard.names:
        return {}
    code = {index: guard.rewrite(instead.get(index, cell.source)) for index, cell in given.items()}
    if clashes := sorted(guard.needed & redefined):
        rebuilt.notes.append(Note(Kind.REDEFINED, names=", ".join(clashes)))
    return {index: source for index, source in code.items() if source and guard.needed}


class _Guard(ast.NodeTransformer):
    """Rewrites the instructor's cells, which it must be given in order."""

    def __init__(self, names: set[str], altered: set[str]) -> None:
        self.names = names
        self.altered = altered  # a second name for the same object would not keep these safe
        self.needed: set[str] = set()  # are read where the student may have changed them
        self._kept: set[str] = set()  # have a private copy by now
        self._local: set[str] = set()

    def rewrite(self, source: str) -> str:
        """The cell's new code, or nothing if it needs no change."""
        body = parse(source)
        before, lines = [ast.unparse(statement) for statement in body], []
        for statement in body:
            self._local = {name for node in ast.walk(statement) for name in binds(node)}
            lines.append(ast.unparse(self.visit(statement)))
            bound = globals_bound(statement) & self.names
            lines += [_KEEP.format(name) for name in sorted(bound)]
            lines += [_COPY.format(name) for name in sorted(bound & self.altered)]
            self._kept |= bound
        return "" if lines == before else "\n".join(lines)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        name = node.id
        if name not in self.names or name in self._local or name not in self._kept | _BUILTINS:
            return node
        self.needed.add(name)
        original = f"_given_{name}" if name in self._kept else f"__import__('builtins').{name}"
        return ast.parse(original, mode="eval").body


def _refuse_patches(ours: Facts, theirs: Facts, model: Facts) -> None:
    """After `np.allclose = ...` there is no original left to give the tests."""
    modules = ours.imported | theirs.imported | {"__builtins__"}
    for target in sorted(theirs.attributes_set - ours.attributes_set - model.attributes_set):
        module, *attributes = target.split(".")
        if module in modules and ours.mentioned.issuperset(attributes):
            raise NeedsAttention(Note(Kind.PATCHED, target=target))
