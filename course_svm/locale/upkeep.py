"""Keep a language's catalogues in step with the English, and say what is left to translate."""

import ast
import io
import json
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog, Message
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import write_po

from course_svm._errors import CourseError
from course_svm.locale import CATALOGUES, lecture_catalogue
from course_svm.locale.catalogues import entries, faults_of, known_in, read
from course_svm.locale.passages import passages_in

_PACKAGE = CATALOGUES.parent
_KEYWORDS = {"say": None, "phrase": None, "say_count": (1, 2)}
_READERS = {
    ".py": "python",
    ".js": "javascript",
    **dict.fromkeys((".html", ".md"), "jinja2.ext:babel_extract"),
}
# Each of these folders has a catalogue of its own. The rest of the package shares one.
_PARTS = ("checks", "classroom", "cli", "practice", "publishing", "student", "tables", "widgets")
_REST = "library"
_SKILLS = _PACKAGE / "practice" / "skills"


@dataclass
class Source:
    """The English of one catalogue."""

    path: Path
    english: Catalog
    is_compiled: bool = False

    def current(self, language: str) -> Catalog:
        """The stored translations, in the order of today's English. Those of older English go."""
        stored, current = read(self.path), _new(language)
        for message in entries(self.english):
            old = stored.get(message.id, message.context)
            new = current.add(message.id, context=message.context, locations=message.locations)
            new.flags.clear()  # Babel takes "50% of" for a blank
            new.string = old.string if old else ("",) * current.num_plurals * new.pluralizable or ""
            new.flags |= {"fuzzy"} & old.flags if old else set()
            new.user_comments = old.user_comments if old else []
        return current

    def write(self, catalogue: Catalog) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for path, content in self.files(catalogue).items():
            path.write_bytes(content)

    def files(self, catalogue: Catalog) -> dict[Path, bytes]:
        text, binary, sound = io.BytesIO(), io.BytesIO(), _new(str(catalogue.locale))
        write_po(text, catalogue, width=0, include_lineno=False)
        if not self.is_compiled:
            return {self.path: text.getvalue()}
        for message in (one for one in entries(catalogue) if not faults_of(one)):
            sound.add(message.id, message.string)
        write_mo(binary, sound)
        return {self.path: text.getvalue(), self.path.with_suffix(".mo"): binary.getvalue()}


def sources(language: str, lectures: Path, masters: Path) -> Iterator[Source]:
    yield from package_sources(language)
    for path in sorted(lectures.glob("[!.]*.ipynb")):
        yield Source(lecture_catalogue(language, path.stem), _of_notebook(path))
    folder = masters / "locale" / language
    for path in sorted(masters.glob("source/*/[!.]*.ipynb")):
        english, ours = _of_notebook(path), json.loads(path.read_bytes())["metadata"]
        origins = ours.get("course_svm", {}).get("composed_from", [])
        for context, text in known_in(folder / f"{name}.po" for name in origins):
            english.delete(text, context)  # a composed master needs only its own words
        yield Source(folder / f"{path.stem}.po", english)


def package_sources(language: str) -> Iterator[Source]:
    parts: dict[str, Catalog] = {}
    for path in sorted(_PACKAGE.rglob("*.*"), key=Path.as_posix):
        name = path.relative_to(_PACKAGE)
        if path.suffix in _READERS and name.parts[0] not in ("_notebooks", "data"):
            part = name.parts[0] if name.parts[0] in _PARTS else _REST
            with redirect_stderr(io.StringIO()):  # Babel warns of an f-string even in a blank
                found = extract_from_file(_READERS[path.suffix], path, _KEYWORDS)
            for line, text, *_ in found:
                parts.setdefault(part, Catalog()).add(text, locations=[(name.as_posix(), line)])
            for line, text in _texts_of_skill(path) if path.parent == _SKILLS else ():
                parts.setdefault(part, Catalog()).add(text, locations=[(name.as_posix(), line)])
    for part, english in sorted(parts.items()):
        yield Source(CATALOGUES / language / f"{part}.po", english, is_compiled=True)


def wanting(catalogue: Catalog) -> list[tuple[Message, list[str]]]:
    return [(one, faults) for one in entries(catalogue) if (faults := faults_of(one))]


def _texts_of_skill(path: Path) -> list[tuple[int, str]]:
    """A skill is mostly prose, which marks would bury. So each paragraph in its strings counts."""
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}  # docstrings
    skipped |= {key for node in nodes if isinstance(node, ast.Dict) for key in node.keys if key}
    return sorted(
        (node.lineno, text)
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped
        for text in node.value.split("\n\n")
        if re.search(r"[A-Za-z]{2}|\$.+\$", text) and not re.fullmatch(r"@?[a-z_]+", text)
    )


def _of_notebook(path: Path) -> Catalog:
    english = Catalog()
    for cell in json.loads(path.read_bytes())["cells"]:
        for passage in passages_in(cell["cell_type"], "".join(cell["source"])):
            english.add(passage.text, context=passage.context, locations=[(cell["id"], 0)])
    return english


class _Undated(Catalog):
    """With no dates and no versions in its header, so that writing it again changes nothing."""

    @property  # type: ignore[misc]
    def mime_headers(self) -> list[tuple[str, str]]:
        wanted = ("Language", "Plural-Forms", "Content-Type")
        return [header for header in super().mime_headers if header[0] in wanted]


def _new(language: str) -> Catalog:
    try:
        return _Undated(Locale.parse(language), header_comment="", fuzzy=False)
    except (ValueError, UnknownLocaleError):
        raise CourseError(f"{language!r} is not the code of a language, as zh or es is.") from None
