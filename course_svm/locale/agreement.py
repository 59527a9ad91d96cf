"""What a translation must have in common with its English. One that does not is never shown."""

import re
from collections import Counter
from functools import cache

from markdown_it import MarkdownIt

from course_svm.locale.passages import FORMULA, WORDS_IN_A_FORMULA

_CODE = re.compile(r"`[^`\n]+`")
_COMMENT = re.compile(r"`# [^`\n]+`")  # quoted from a cell, where it is translated too
# As sets, since a good sentence may name a thing twice where the English has "it".
_THINGS = {
    "code": _CODE,
    "link": re.compile(r"\]\(([^)#]*)[^)]*\)"),  # a heading's anchor changes with the heading
    "blank": re.compile(r"\{\{[#=]?[\w-]*\}\}|(?a:@\(?[A-Za-z]\w*)|%\(\w+\)[sd]"),
}
_BLANK = re.compile(r"(?a)\{\w*(?:\[\w+\]|\.\w+)*(?:![rs])?(?::[^{}]*)?\}")
_SIZES = {"million": 1e6, "billion": 1e9, "万": 1e4, "亿": 1e8}
_NUMBER = re.compile(rf"([0-9]+(?:[.,][0-9]+)*)(?: ?({'|'.join(_SIZES)}))?")
# These are counted.
_STRUCTURE = re.compile(
    r"(?m)</?[a-z][\w-]*(?: class=\"[^\"]*\")?(?=>| [\w-]+=)"
    r"|<!--|-->|\[\[|\]\]|^ *(?:[-|>]|\d+\.)(?= )"
)


def disagreements(english: str, translated: str) -> list[str]:
    ours, theirs = _fixed_parts(english), _fixed_parts(translated)
    faults = [f"It lacks the {kind} {text}" for kind, text in ours - theirs]
    faults += [f"The English lacks the {kind} {text}" for kind, text in theirs - ours]
    if "*" in translated and _stray_stars(translated) > _stray_stars(english):
        faults.append("Some bold or italic text would show its stars. Put punctuation outside them")
    return faults


def _fixed_parts(text: str) -> Counter[tuple[str, str]]:
    text = WORDS_IN_A_FORMULA.sub("", _COMMENT.sub("`#`", text))
    found = {(kind, one) for kind, pattern in _THINGS.items() for one in pattern.findall(text)}
    text = _CODE.sub("", text)
    found |= {("formula", _bare(one)) for one in FORMULA.findall(text)}
    text = _THINGS["blank"].sub(" ", _THINGS["link"].sub("]", FORMULA.sub("$", text)))
    found |= {("blank", one) for one in _BLANK.findall(text)}
    found |= {("stray brace", one) for one in re.findall("[{}]", _BLANK.sub(" ", text))}
    marks = [("mark", one.strip()) for one in _STRUCTURE.findall(text)]
    found |= {("number", _value(*one)) for one in _NUMBER.findall(_BLANK.sub(" ", text))}
    return Counter([*found, *marks])


def _value(digits: str, size: str) -> str:
    return f"{float(digits.replace(',', '')) * _SIZES[size]:,.0f}" if size else digits


def _bare(formula: str) -> str:
    """Without spaces, or the punctuation of the sentence that it ends."""
    return re.sub(r"[.,;](?=\$+$|\\end\{)", "", re.sub(r"\s", "", formula))


def _stray_stars(text: str) -> int:
    """Markdown does not close `**bold.**` if a letter follows at once, as in Chinese it does."""
    text = FORMULA.sub("@@0@@", _CODE.sub("`code`", text))  # as JupyterLab sets formulas aside
    return _markdown().render(text).count("*")


_markdown = cache(lambda: MarkdownIt().enable("table"))
