"""Turn a translated label back into its English, by reading the catalogues from right to left."""

import gettext
import json
import re
from functools import cache, lru_cache
from itertools import count
from string import Formatter
from unicodedata import normalize

from course_svm.locale import CATALOGUES, language

LABELS = "labels.json"  # of the notebooks, in a language's folder
_DRAWING_PARTS = ("library", "widgets", "practice", "tables")


def in_english(label: str, missing: set[str]) -> str:
    """What has no known English loses its `missing` characters, which would be empty boxes."""
    return _in_english(label, "".join(sorted(missing)), language())


def letters_of(code: str) -> str:
    """Those that the language's labels need, beyond what the English ones do."""
    english = _english_of(code)
    return "".join(filter(str.isalpha, set("".join(english)) - set("".join(english.values()))))


@lru_cache(1000)  # a widget asks on every frame
def _in_english(label: str, missing: str, code: str) -> str:
    if set(missing).isdisjoint(label):
        return label
    english = _english_of(code)
    if label in english:
        return english[label]
    for pattern, names, template in _templates(code):
        if found := re.fullmatch(pattern, label):
            values = (_in_english(one, missing, code) for one in found.groups())
            blanks = dict(zip(names, values, strict=True))
            return "".join(words + blanks.get(name, "") for words, name in _parts(template))
    if "\n" in label:
        return "\n".join(_in_english(line, missing, code) for line in label.split("\n"))
    # The code may have joined several labels. One that is only a part of a word does not count.
    foreign = f"[{''.join(filter(str.isalpha, missing))}\0]"
    for known in sorted((one for one in english if one in label), key=len, reverse=True):
        if not set(missing).isdisjoint(known):
            alone = f"(?<!{foreign}){re.escape(known)}(?!{foreign})"
            label = re.sub(alone, english[known].replace("\\", r"\\"), label)
    return _without(missing, label)


def _without(missing: str, label: str) -> str:
    """Full-width punctuation has a plain form. What is left of a formula must still parse."""
    label = re.sub(f"([_^])([{missing}])", r"\1{\2}", label) if "$" in label else label
    label = "".join(normalize("NFKC", one) if one in missing else one for one in label)
    return re.sub(f"[{missing}]", "", label).replace("$$", "")


@cache
def _english_of(code: str) -> dict[str, str]:
    """By translation. The notebooks' own labels come last, and so they count."""
    folder, pairs = CATALOGUES / code, list[tuple[object, str]]()
    for path in (folder / f"{part}.mo" for part in _DRAWING_PARTS):
        if path.is_file():
            with path.open("rb") as file:
                pairs += gettext.GNUTranslations(file)._catalog.items()  # type: ignore[attr-defined]
    if (folder / LABELS).is_file():
        pairs += json.loads((folder / LABELS).read_bytes())
    return {theirs: ours for ours, theirs in pairs if ours and isinstance(ours, str)}


@cache
def _templates(code: str) -> list[tuple[str, list[str], str]]:
    """Each label with blanks as a pattern, its blanks' names and its English. Wordy ones first."""
    found = []
    for theirs, ours in _english_of(code).items():
        parts = _parts(theirs)
        fixed = "".join(words for words, _ in parts)
        if fixed != theirs and not fixed.isascii():
            pattern = "".join(re.escape(words) + "(.*?)" * bool(name) for words, name in parts)
            found.append((len(fixed), pattern, [name for _, name in parts if name], ours))
    return [one[1:] for one in sorted(found, reverse=True)]


def _parts(template: str) -> list[tuple[str, str]]:
    """Some words, and the name of the blank that follows them, if any."""
    try:
        parts = list(Formatter().parse(template))
    except ValueError:  # the braces are TeX's
        return [(template, "")]
    places = map(str, count())  # for blanks that have no name
    return [(words, next(places) if name == "" else name or "") for words, name, _, _ in parts]
