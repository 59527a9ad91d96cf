"""Letters that matplotlib's own fonts lack come from a font of the system, or give way to English.

A notebook is translated on one machine and drawn on another, and its code is the same in every
language. So the choice can only be made as each text is drawn, and matplotlib has no setting for
that: its formulas do not even fall back to a second font. Hence `install` wraps two of its private
methods. In English they do what they did before.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, wraps
from typing import Any

from matplotlib import _mathtext
from matplotlib.font_manager import (
    FontEntry,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
    get_font,
)
from matplotlib.text import Text

from course_svm.locale import ENGLISH, language
from course_svm.plots._english import in_english, letters_of

FONT_VARIABLE = "COURSE_SVM_FONT"  # the only family to consider. With "none", labels are English

# Any font with the letters will do, but these have a plain face and the Simplified forms.
_PREFERRED = [
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans SC"),
    *("Source Han Sans SC", "Source Han Sans CN", "Heiti SC", "SimHei", "WenQuanYi", "STHeiti"),
    *("Noto Sans CJK", "Source Han Sans", "Arial Unicode MS"),
]
_ONLY_BOXES = re.compile(r"(?i)last ?resort|adobe ?(blank|notdef)")  # these claim every letter


def install() -> None:
    with suppress(AttributeError):  # a later matplotlib must still draw in English
        lines: Any = Text._get_wrapped_text  # type: ignore[attr-defined]
        glyph: Any = _mathtext.StixFonts._get_glyph  # where every font of formulas looks last

        @wraps(lines)
        def drawable_lines(text: Text) -> str:
            words = lines(text)
            return words if words.isascii() or language() == ENGLISH else _drawable(text, words)

        @wraps(glyph)
        def any_glyph(fonts: Any, name: str, kind: str, symbol: str) -> Any:
            is_foreign = len(symbol) == 1 and not symbol.isascii() and language() != ENGLISH
            if is_foreign and lacking(symbol) and not lacking(symbol, spare := spare_font()):
                return get_font(findfont(FontProperties(family=[spare]))), ord(symbol), False
            return glyph(fonts, name, kind, symbol)

        Text._get_wrapped_text = drawable_lines  # type: ignore[attr-defined]
        _mathtext.StixFonts._get_glyph = any_glyph  # type: ignore[method-assign,assignment]


def lacking(words: str, spare: str = "", font: FontProperties | None = None) -> set[str]:
    """The characters that neither this font nor the spare family can draw."""
    font = font or FontProperties(family=["DejaVu Sans"])
    files = fontManager._find_fonts_by_props(font)
    files = files[:1] if "$" in words else files[:]  # beside a formula, only the first is used
    files += [findfont(FontProperties(family=[spare]))] if spare else []
    foreign = {one for one in words if not one.isascii()}
    return {one for one in foreign if not any(ord(one) in _codes(file) for file in files)}


def spare_font() -> str:
    """A family that can write the present language, or "" if there is none."""
    return _spare_font(language(), os.environ.get(FONT_VARIABLE, ""))


def _drawable(text: Text, words: str) -> str:
    font = text.get_fontproperties()
    if not lacking(words, font=font):
        return words
    spare = "" if font.get_file() else spare_font()
    if spare and spare not in font.get_family():
        font.set_family([*font.get_family(), spare])  # last, so that Latin letters stay the same
    missing = lacking(words, spare, font)
    return in_english(words, missing) if missing else words


@cache
def _spare_font(code: str, only: str) -> str:
    needed = set(map(ord, lacking(letters_of(code))))
    for entry in _installed() if needed else ():
        if _ONLY_BOXES.search(entry.name) or only not in ("", entry.name):
            continue
        # Under a name of its own and for both weights, so that matplotlib finds this very face.
        name = f"{entry.name} for {code}"
        plain = replace(entry, name=name, style="normal", weight=400)
        with suppress(OSError, RuntimeError):  # removed since matplotlib listed it, or unreadable
            if needed <= _codes.__wrapped__(entry.fname):
                fontManager.ttflist += [plain, replace(plain, weight=700)]
                return name
    return ""


def _installed() -> Iterator[FontEntry]:
    """The best first. Matplotlib lists the fonts only once, so then look for newer ones."""
    listed = list(fontManager.ttflist)
    yield from sorted(listed, key=_rank)
    for file in set(findSystemFonts()) - {entry.fname for entry in listed}:
        with suppress(Exception):  # as matplotlib does: a font can be broken in many ways
            fontManager.addfont(file)
    yield from sorted(fontManager.ttflist[len(listed) :], key=_rank)


def _rank(entry: FontEntry) -> tuple[int, bool, int, str]:
    places = (i for i, name in enumerate(_PREFERRED) if entry.name.startswith(name))
    boldness = abs(entry.weight - 400) if isinstance(entry.weight, int) else 0
    return next(places, len(_PREFERRED)), entry.style != "normal", boldness, entry.name


@cache
def _codes(file: Any) -> frozenset[int]:
    return frozenset(get_font(file).get_charmap())
