"""Say a message in the language of the folder that we are in. The English is its key.

>>> say("Step {step} appears twice.", step="B")
'Step B appears twice.'

A Chinese course or workspace has a file that says so, and so a kernel needs no setting up. One that
runs elsewhere, as at grading, is told by an environment variable.
"""

import gettext
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

ENGLISH = "en"
LANGUAGE_VARIABLE = "COURSE_SVM_LANGUAGE"
LANGUAGE_FILE = ".course-svm.language"
CATALOGUES = Path(__file__).parent  # a folder for each language


def say(english: str, /, **blanks: object) -> str:
    """A whole sentence, with its named blanks filled in as by `str.format`."""
    text = translations(language()).gettext(english) if english else ""
    return text.format_map(blanks) if blanks else text


def say_count(one: str, many: str, count: float, /, **blanks: object) -> str:
    """A sentence whose form depends on a number. That number is the blank `count`."""
    whole = int(count) if count == int(count) else 2  # gettext has no rule for fractions
    return translations(language()).ngettext(one, many, whole).format(count=count, **blanks)


def phrase(english: str) -> str:
    """Mark a constant for the catalogue. `say` it when it is shown, and the language is known."""
    return english


def listing(items: list[str]) -> str:
    """As in "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return say("{others} and {last}", others=say(", ").join(items[:-1]), last=items[-1])


def in_a_row(*sentences: str) -> str:
    """A wide full stop brings its own space."""
    return "".join(one + " " * (not is_wide(one[-1])) for one in sentences if one).strip()


def is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("W", "F")


def language(folder: Path | None = None) -> str:
    try:
        return os.environ.get(LANGUAGE_VARIABLE) or language_of(folder or Path.cwd())
    except OSError:  # the folder is gone
        return ENGLISH


@cache
def language_of(folder: Path) -> str:
    """That of the course or workspace which holds this folder."""
    for place in (folder, *folder.parents):
        with suppress(OSError, ValueError):
            return (place / LANGUAGE_FILE).read_text(encoding="utf-8-sig").strip() or ENGLISH
        if os.path.exists(place / "nbgrader_config.py"):  # noqa: PTH110  (it never raises)
            break  # an English course, wherever it lies
    return ENGLISH


def record_language(folder: Path, code: str) -> None:
    if code != ENGLISH or language_of(folder) != ENGLISH:
        (folder / LANGUAGE_FILE).write_text(code, encoding="utf-8")
    language_of.cache_clear()


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Use this language for a while, also in the processes that are started meanwhile."""
    before = os.environ.get(LANGUAGE_VARIABLE)
    os.environ[LANGUAGE_VARIABLE] = code
    try:
        yield
    finally:
        if before is None:
            del os.environ[LANGUAGE_VARIABLE]
        else:
            os.environ[LANGUAGE_VARIABLE] = before


def languages() -> list[str]:
    return [ENGLISH, *sorted({file.parent.name for file in CATALOGUES.glob("*/*.mo")})]


def lecture_catalogue(code: str, lecture: str) -> Path:
    return CATALOGUES / code / "lectures" / f"{lecture}.po"


def master_catalogues(folder: Path, master: str) -> list[Path]:
    """Its own comes first. A composed master takes words from the others."""
    return [folder / f"{master}.po", *sorted(folder.glob("*.po"))]


@cache
def translations(code: str) -> gettext.NullTranslations:
    """Each part of the package has a catalogue, so that a notebook can carry only what it needs."""
    chain = gettext.NullTranslations()
    for path in sorted(CATALOGUES.glob("*/*.mo")):
        if path.parent.name == code:
            with path.open("rb") as file:
                chain.add_fallback(gettext.GNUTranslations(file))
    return chain
