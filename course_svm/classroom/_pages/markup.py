"""Markdown, formulas and code as HTML that is safe to show and needs no network.

A formula goes into the page as it was typed. The page's one script, KaTeX, typesets it there, so
it can still be read where scripts are taken out.
"""

import base64
import hashlib
import html
import json
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import mistune
import nh3
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course_svm.classroom._assignment.cells import grade_id
from course_svm.classroom._assignment.personal import Shown
from course_svm.classroom._course import installed
from course_svm.classroom._pages.pictures import Pictures, embed, embed_base64
from course_svm.locale import ENGLISH, language, languages, say, translations

MAX_CHARACTERS = 50_000  # of one answer or comment; the rest is left off the page
MAX_OUTPUT = 5_000  # characters of one output
TEMPLATES = Path(__file__).with_name("templates")

_CODE = r"^ {0,3}(?P<fence>```|~~~).*?^ {0,3}(?P=fence)|(?P<ticks>`{1,3})[^`]+(?P=ticks)"
_FORMULA = r"""
    \$\$ .{1,5000}? \$\$
  | \$ (?: \\. | (?!\n\s*\n) [^$\\] ){1,2000}+ \$
  | \\\\? \( (?: (?!\\\() . ){1,2000}? \\\\? \)
  | \\\\? \[ (?: (?!(?<!\\)\\\[) . ){1,5000}? \\\\? \]
  | \\begin\{ (?P<name>[a-zA-Z]+\*?) \} .{0,5000}? \\end\{ (?P=name) \}
"""
_PICTURE_TAG = r"<img\s[^<>]*?\bsrc=[\"']?(?P<source>(?<=[\"'])[^\"'<>]*|[^\s<>]+)[^<>]*>"
_SPACED_LINK = r"!\[[^\[\]\n]*\]\((?P<spaced>[^()<>\"'\s]+ [^()<>\"'\n]+)\)"  # ![](my proof.png)
_SPECIAL = re.compile(
    rf"{_CODE}|\\\$|(?P<formula>(?x:{_FORMULA}))|{_PICTURE_TAG}|{_SPACED_LINK}|(?P<br><br ?/?>)",
    re.DOTALL | re.MULTILINE,
)
_SPELT_OUT = re.compile(r"data:image/[\w+]+;base64,([\w+/=]+)")  # as Colab pastes a picture
_STAND_IN = re.compile("\ue000([0-9]+)\ue001")  # characters that Unicode leaves unassigned
_BOLD = re.compile(r"(?<![*\\])\*\*([^*\s](?:[^*\n]*[^*\s\\])?)\*\*(?!\*)")
_FILLER = "\u3164"  # it counts as a letter, and shows nothing
_TEXT = r'("(?:[^"\\\n]|\\.)*")'
_SAID_IN_SCRIPT = re.compile(rf"\b(?:say|phrase)\({_TEXT}|\bsay_count\(\s*{_TEXT},\s*{_TEXT}")


def render_page(template: str, **values: Any) -> str:
    return _whole(_templates().get_template(template).render(values))


@cache
def _templates() -> Environment:
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {"typesetter": typesetter, "say": _say, "language": page_language}
    pages.filters |= {"markdown": markdown, "code": code, "heading": line, "message": message}
    pages.filters["lookup"] = lambda key, mapping: mapping.get(key)
    pages.filters["points"] = lambda value: f"{round(value, 2):g}"
    pages.filters |= {"prose": prose, "permit": _permit, "css": _css, "translations": _translations}
    return pages


def page_language() -> str:
    """That which the page really is in: English, if the course's own has no catalogue."""
    return language() if language() in languages() else ENGLISH


def _say(english: str, /, **blanks: object) -> Markup:
    """A blank is escaped, unless it is HTML already."""
    text = Markup(html.escape(say(english), quote=False))
    return text.format_map(blanks) if blanks else text


def _translations(script: str) -> dict[str, str]:
    """What `say.js` needs for the messages of this script."""
    found = {}
    for message in _messages_in(script):
        if len(message) == 1:
            found[message[0]] = say(message[0])
        else:
            for count, english in enumerate(message, 1):
                found[english] = translations(language()).ngettext(message[0], message[1], count)
    return {english: text for english, text in found.items() if text != english}


@cache
def _messages_in(script: str) -> list[list[str]]:
    return [[json.loads(one) for one in found if one] for found in _SAID_IN_SCRIPT.findall(script)]


@cache
def typesetter() -> Markup:
    """The script that turns each `<span class="tex">` of a page into MathML."""
    katex = installed.script("sphinxcontrib-katex", "sphinxcontrib/katex.min.js")
    ours = [(TEMPLATES / name).read_text(encoding="utf-8") for name in ("say.js", "typeset.js")]
    return Markup("\n".join([katex, *ours]))


@cache
def _permit(script: str) -> Markup:
    """How a Content-Security-Policy names this script, so that no other can run."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'")


def _css(text: str) -> Markup:
    """As the inside of a string in a style sheet."""
    return Markup(re.sub(r"[^\w ]", lambda sign: f"\\{ord(sign[0]):06x} ", text))


def markdown(
    source: str,
    attachments: dict[str, Any] | None = None,
    files: dict[str, bytes] | None = None,
    *,
    allow_html: bool = False,
    keep_lines: bool = False,
) -> Markup:
    """Render Markdown as Jupyter would. HTML in it stays text unless it is allowed."""
    attachments = dict(attachments or {})
    set_aside: list[str] = []

    def attach(found: re.Match[str]) -> str:
        name = f"pasted-{len(attachments)}"
        attachments[name] = {"image": found[1]}
        return f"attachment:{name}"

    def protect(found: re.Match[str]) -> str:
        """Keep a formula from Markdown, which would read its stars and backslashes as its own."""
        if picture := found["source"] or found["spaced"]:
            return f"![](<{picture}>)"
        if not (found["formula"] or found["br"]):
            return found[0]
        set_aside.append(_formula(found[0]) if found["formula"] else "<br>")
        return f"\ue000{len(set_aside) - 1}\ue001"

    source = _cut(_SPELT_OUT.sub(attach, source)).replace("\ue000", "")
    renderer = _Renderer(Pictures(attachments, files or {}), escape=not allow_html)
    parser = mistune.create_markdown(
        hard_wrap=keep_lines, renderer=renderer, plugins=["strikethrough", "table", "url"]
    )
    try:
        page = str(parser(_BOLD.sub(_closing, _SPECIAL.sub(protect, source)))).replace(_FILLER, "")
    except RecursionError:
        return Markup("<pre>{}</pre>").format(source)
    return clean(_STAND_IN.sub(lambda found: set_aside[int(found[1])], page))


def _closing(bold: re.Match[str]) -> str:
    """Markdown wants a space beside `**bold.**` or a bold formula, and Chinese has none to give."""
    beside = bold.string[max(bold.start() - 1, 0)] + bold.string[bold.end() : bold.end() + 1]
    is_unspaced = "W" in map(unicodedata.east_asian_width, beside)
    return f"**{_FILLER}{bold[1]}{_FILLER}**" if is_unspaced else bold[0]


def clean(page: str) -> Markup:
    """The text, tables, links and pictures of some HTML, without its scripts, styles or forms."""
    return Markup(_CLEANER.clean(_whole(page)))


def image(address: str) -> Markup:
    return Markup('<p><img alt="{}" src="{}"></p>').format(say("A picture"), address)


def output(shown: NotebookNode) -> Markup:
    """One output of a code cell."""
    data = shown.get("data", {})
    encoded = data.get("image/png") or data.get("image/jpeg")
    picture = embed_base64(encoded) if encoded else embed(data.get("image/svg+xml", "").encode())
    if picture:
        return image(picture)
    if written := data.get("text/markdown") or data.get("text/latex"):
        return markdown(written)
    if "text/html" in data:
        return clean(data["text/html"])
    if shown.output_type == "error":
        said = f"{shown.ename}: {shown.evalue}"
        return Markup('<pre class="lost">{}</pre>').format(said[:MAX_OUTPUT])
    said = shown.get("text") or data.get("text/plain", "")
    return Markup('<pre class="muted">{}</pre>').format(said[:MAX_OUTPUT])


def prose(cell: NotebookNode, problem: Shown | None = None) -> Markup:
    """A Markdown cell that the instructor wrote. Its wording for paper may quote the data."""
    source = problem.fill(grade_id(cell), cell.source, False) if problem else cell.source
    if cell.get("attachments"):
        return markdown(source, cell.attachments, allow_html=True)
    return _rendered(source, True, language())


@lru_cache(2048)  # every page repeats the questions
def _rendered(source: str, allow_html: bool, _language: str) -> Markup:
    return markdown(source, allow_html=allow_html)


def code(source: str) -> Markup:
    return _highlighted(_cut(source))


@lru_cache(256)
def _highlighted(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(cssclass="code")))


def line(source: str, allow_html: bool = True) -> Markup:
    """One line of Markdown, such as a title, without a paragraph around it."""
    page = str(_rendered(f"# {source}", allow_html, language()))
    return Markup(page.strip().removeprefix("<h1>").removesuffix("</h1>"))


def message(text: str) -> Markup:
    """Plain text, in which X * y is no emphasis, but `code` is code and $w$ is a formula."""
    pieces, end = [], 0
    for found in _SPECIAL.finditer(text):
        if found["ticks"] or (found["formula"] or "").startswith("$"):
            as_code = Markup("<code>{}</code>").format(found[0].strip("`"))
            pieces += [text[end : found.start()], as_code if found["ticks"] else _formula(found[0])]
            end = found.end()
    return Markup().join([*pieces, text[end:]])


def _formula(typed: str) -> Markup:
    return Markup('<span class="tex">{}</span>').format(typed)


def _whole(text: str) -> str:
    """JSON can hold half of a character, but UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode("utf-8")


def _cut(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    return text[:MAX_CHARACTERS] + "\n" + say("[cut short here]")


def _safe_address(_tag: str, attribute: str, value: str) -> str | None:
    """Pictures must be inside the page, and links must lead out of it.

    A relative link could open a page that the student handed in, with the marker's rights.
    """
    if attribute == "src":
        return value if value.startswith("data:image/") else None
    if attribute == "href":
        return value if value.startswith(("http://", "https://", "mailto:")) else None
    return value


_CLEANER = nh3.Cleaner(
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=_safe_address,
    allowed_classes={"span": {"tex"}},
)


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, pictures: Pictures, escape: bool) -> None:
        super().__init__(escape=escape)
        self.pictures = pictures

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if found := self.pictures.find(url):
            return f'<img src="{found}">'
        name = f"{text} {escape(url[:80])}"
        return "<em>" + say("[a picture that cannot be shown here: {name}]", name=name) + "</em>"
