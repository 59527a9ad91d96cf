"""Keep the HTML and script in a student's notebook from running in Formgrader.

The cleaning is done as the page is made, so the graded notebook stays as the kernel left it.
"""

import html
from pathlib import Path
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from course_svm.classroom._pages.markup import clean, markdown
from course_svm.classroom._pages.pictures import pictures_in

_SHOWN = {
    *("text/plain", "text/latex", "text/markdown", "text/html"),
    *("image/png", "image/jpeg", "image/svg+xml"),  # nbconvert puts each in an <img>
}


@pass_context
def markdown_to_html(context: Context, source: str) -> str:
    """In place of nbconvert's filter of the same purpose."""
    attachments = context.get("cell", {}).get("attachments")
    files = context.get("resources", {}).get("pictures")
    return str(markdown(source, attachments, files, allow_html=True))


class Defuse(Preprocessor):
    """Clean everything in a notebook that does not pass through the Markdown filter."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        nb.metadata.pop("widgets", None)
        if folder := resources.get("metadata", {}).get("path"):
            resources["pictures"] = resources.get("pictures", {}) | pictures_in(Path(folder))
        for cell in nb.cells:
            if cell.cell_type == "raw":
                cell.source = html.escape(cell.source)
            for output in cell.get("outputs", []):
                if "data" in output:
                    _defuse(output)
        return nb, resources


def _defuse(output: NotebookNode) -> None:
    output.data = {kind: value for kind, value in output.data.items() if kind in _SHOWN}
    output.metadata = {}
    if "text/html" in output.data:
        output.data["text/html"] = str(clean(output.data["text/html"]))
