"""Read gettext catalogues, and translate a notebook with them.

locale/zh/checks.po            a part of the package, compiled to checks.mo
locale/zh/lectures/start.po    a lecture
The masters' catalogues hold solutions, so they lie with the masters, in locale/zh/ridge.po.
"""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, read_po

from course_svm._errors import CourseError
from course_svm.locale.agreement import disagreements
from course_svm.locale.passages import Passage, reworded

Known = dict[tuple[str | None, str], str]  # by context and English


def read(path: Path) -> Catalog:
    """An empty catalogue if there is no such file."""
    if not path.is_file():
        return Catalog()
    try:
        with path.open(encoding="utf-8-sig") as file:
            return read_po(file, abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise CourseError(f"{path} is not a gettext catalogue in UTF-8: {error}") from None


def entries(catalogue: Catalog) -> Iterator[Message]:
    return (message for message in catalogue if message.id)  # the first is the header


def forms(text: str | Iterable[str] | None) -> list[str]:
    """A message that counts something has several."""
    return [text] if isinstance(text, str) else list(text or [""])


def faults_of(message: Message) -> list[str]:
    """Why this translation cannot be shown."""
    if not all(forms(message.string)):
        return ["It has no translation"]
    if message.fuzzy:
        return ["The English has changed"]
    english = forms(message.id)[-1]
    return [fault for text in forms(message.string) for fault in disagreements(english, text)]


def known_in(paths: Iterable[Path]) -> Known:
    """Where two catalogues have a passage, the earlier one counts."""
    known: Known = {}
    for path in filter(Path.is_file, paths):
        known = _known(path, path.stat().st_mtime_ns) | known
    return known


@lru_cache(64)
def _known(path: Path, changed: int) -> Known:
    sound = (one for one in entries(read(path)) if not faults_of(one))
    return {(one.context, str(one.id)): str(one.string) for one in sound}


def translated(notebook: bytes, known: Known) -> bytes:
    """A passage that has no translation stays English."""

    def reword(passage: Passage) -> str:
        return known.get((passage.context, passage.text), passage.text)

    contents = json.loads(notebook)
    for cell in contents["cells"]:
        source = reworded(cell["cell_type"], "".join(cell["source"]), reword)
        cell["source"] = source.splitlines(keepends=True)
    return (json.dumps(contents, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode()
