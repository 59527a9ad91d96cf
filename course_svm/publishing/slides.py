"""One lecture as a deck in one file, which presents offline and prints to PDF."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course_svm.classroom._assignment.links import relinked
from course_svm.locale import say
from course_svm.publishing.lectures import (
    WAITING,
    Code,
    code_display,
    play_recordings,
    run,
    unfolded,
)
from course_svm.publishing.pages import mathjax, render

# In a comment, so that a reader of the notebook does not see it.
_FOR_LECTURER = re.compile(r"(?s)<!--\s*@lecturer\b\s*(?:minutes\s*=\s*(\d+(?:[.,]\d+)?))?(.*?)-->")


@dataclass
class Slide:
    steps: list[list[Markup]] = field(default_factory=lambda: [[]])  # each appears at a key press
    notes: list[Markup] = field(default_factory=list)
    directions: list[Markup] = field(default_factory=list)  # what to do, and not what to say
    minutes: float = 0


def deck(lecture: Path) -> str:
    """Run the lecture, and lay it out by each cell's slide type."""
    typesetter = Markup(mathjax())  # if it is missing, say so before the lecture has run
    notebook = run(lecture)
    play_recordings(notebook)
    return render(
        "deck.html",
        name=lecture.stem,
        slides=lay_out(notebook, lecture.parent),
        colours=Markup(HtmlFormatter().get_style_defs(".highlight")),
        mathjax=typesetter,
    )


def lay_out(notebook: NotebookNode, folder: Path) -> list[Slide]:
    slides = [Slide()]
    for index, cell in enumerate(notebook.cells):
        kind = _slide_type(cell)
        if kind == "skip":
            continue
        if kind in ("slide", "subslide"):
            slides.append(Slide())
        waiting = WAITING.search(cell.source) if cell.cell_type == "markdown" else None
        if kind == "fragment" or (waiting and kind == "-"):
            slides[-1].steps.append([])
        if waiting and waiting["explains"] and kind == "notes":  # the class sees only the answer
            slides[-1].steps.append([_markdown(waiting["text"].partition("\n\n")[0], folder)])
        place = slides[-1].notes if kind == "notes" else slides[-1].steps[-1]
        if cell.cell_type == "markdown":
            for minutes, direction in _FOR_LECTURER.findall(cell.source):
                slides[-1].minutes += float(minutes.replace(",", ".") or 0)
                slides[-1].directions.append(_markdown(direction.strip(), folder))
            text = unfolded(_FOR_LECTURER.sub("", cell.source))
            place.append(_markdown(text, folder, cell.get("attachments")))
        elif cell.cell_type == "code":
            place.append(_code(cell, code_display(notebook.cells, index), folder))
    return [slide for slide in slides if any(map(any, slide.steps))]


def _slide_type(cell: NotebookNode) -> str:
    """The type that the author chose. Without one, a heading starts a slide."""
    is_heading = cell.cell_type == "markdown" and cell.source.startswith("#")
    return cell.metadata.get("slideshow", {}).get("slide_type") or ("slide" if is_heading else "-")


def _code(cell: NotebookNode, display: Code, folder: Path) -> Markup:
    source = Markup(highlight(cell.source, PythonLexer(), HtmlFormatter()))
    outputs = Markup().join(_output(output, folder) for output in cell.outputs)
    layouts = {
        Code.SHOWN: "{source}{outputs}",
        Code.FOLDED: "<details><summary>{code}</summary>{source}</details>{outputs}",
        Code.REMOVED: "{outputs}",
        Code.SOLUTION: "<details><summary>{solution}</summary>{source}{outputs}</details>",
    }
    words = {"code": say("Code"), "solution": say("Solution in code")}
    return Markup(layouts[display]).format(source=source, outputs=outputs, **words)


def _output(output: NotebookNode, folder: Path) -> Markup:
    data = output.get("data", {})
    if "text/html" in data:
        return Markup(data["text/html"])
    if "image/svg+xml" in data:
        data["image/svg+xml"] = base64.b64encode(data["image/svg+xml"].encode()).decode()
    for kind in ("image/svg+xml", "image/png", "image/jpeg"):
        if kind in data:
            width = output.metadata.get(kind, {}).get("width", "")
            picture = Markup('<img src="data:{};base64,{}" width="{}" alt="{}">')
            return picture.format(kind, data[kind], width, say("A figure"))
    if "text/markdown" in data:
        return _markdown(data["text/markdown"], folder)
    if "text/latex" in data:
        return Markup("<p>{}</p>").format(data["text/latex"])
    text = output.get("text") or data.get("text/plain") or output.get("evalue", "")
    return Markup("<pre>{}</pre>").format(strip_ansi(text))


def _markdown(source: str, folder: Path, attachments: NotebookNode | None = None) -> Markup:
    renderer = _Renderer(
        escape=False,
        embed_images=True,
        exclude_anchor_links=True,
        path=str(folder),
        attachments=attachments,
    )
    return Markup(MarkdownWithMath(renderer).render(relinked(source, lambda file: False)))


class _Renderer(IPythonRenderer):
    def inline_html(self, html: str) -> str:
        """Embed pictures only. nbconvert would close open tags, and so end a fold too early."""
        return re.sub(
            r"""(<img\s(?:[^<>]*?\s)?src=)(["']?)((?<=["']).*?|[^\s>]+)\2""",
            lambda tag: f'{tag[1]}"{self._embed_image_or_attachment(tag[3])}"',
            html,
        )

    def block_html(self, html: str) -> str:
        return f"{self.inline_html(html)}\n"

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """The deck travels alone, so a link to a neighbouring file would lead nowhere."""
        return super().link(text, url, title) if url.startswith(("http:", "https:")) else text
