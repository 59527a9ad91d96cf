"""Gather the labels of the notebooks' figures, for machines that have no font for the language.

There `plots` turns each label back into English. Colab notebooks carry this list, so it is kept
short. Students get it too, so of a master it holds only what the released assignment shows.
"""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

from course_svm.locale import CATALOGUES, lecture_catalogue, master_catalogues
from course_svm.locale.catalogues import known_in
from course_svm.locale.passages import Passage, passages_in, without_magics

_LONGEST = 110  # characters
# What these are given is shown as text, and never drawn.
_NOT_DRAWN = re.compile(r"(widgets\.)?(Question|Guess|Step)|print|Markdown|checks\..*")


def label_files(language: str, lectures: Path, masters: Path) -> dict[Path, bytes]:
    """The list of pairs, English first, and where it belongs."""
    folder = masters / "locale" / language
    catalogues = {
        path: [lecture_catalogue(language, path.stem)]
        for path in sorted(lectures.glob("[!.]*.ipynb"))
    } | {
        path: master_catalogues(folder, path.stem)
        for path in sorted(masters.glob("release/*/[!.]*.ipynb"))
    }
    pairs = set()
    for notebook, paths in catalogues.items():
        known = known_in(paths)
        pairs |= {
            (one.text, known.get((one.context, one.text), one.text)) for one in _labels(notebook)
        }
    rows = [json.dumps(pair, ensure_ascii=False) for pair in sorted(pairs) if pair[0] != pair[1]]
    return {CATALOGUES / language / "labels.json": ("[\n" + ",\n".join(rows) + "\n]\n").encode()}


def _labels(notebook: Path) -> Iterator[Passage]:
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            try:
                tree = without_magics("".join(cell["source"]))
            except SyntaxError:
                continue
            passages = passages_in("code", ast.unparse(_WithoutProse().visit(tree)))
            yield from (one for one in passages if len(one.text) <= _LONGEST)


class _WithoutProse(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Assert() | ast.Raise() | ast.Expr(ast.Constant()):
                return ast.Pass()
            case ast.Call(function) if _NOT_DRAWN.fullmatch(ast.unparse(function)):
                return ast.Constant(None)
        return self.generic_visit(node)
