"""Formulas as small drawings, for the pages that do not typeset mathematics in an HTML output."""

import html
import re

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from course_svm.locale import ENGLISH, language
from course_svm.plots._lettering import lacking, spare_font
from course_svm.widgets._front_end import is_colab_or_vs_code
from course_svm.widgets._recording import is_recording

_EM = 100  # the size at which a formula is drawn, so that whole numbers are exact enough
_FONT = FontProperties(size=1.1 * _EM, math_fontfamily="cm")  # a small face beside a page's text
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}


def as_html(text: str) -> str:
    """Jupyter, the site and the slides typeset the formulas in HTML. Colab and VS Code do not."""
    return typeset(text) if is_colab_or_vs_code() and not is_recording() else html.escape(text)


def typeset(text: str) -> str:
    """Plain text as HTML, with a drawing for each formula between dollar signs."""
    pieces = re.split(r"(\$[^$]+\$)", text)
    return "".join(_drawn(one) if i % 2 else html.escape(one) for i, one in enumerate(pieces))


def _drawn(formula: str) -> str:
    """Words that our fonts lack, as in \\text{...}, are left to the browser, which has more."""
    for words in re.finditer(r"\\text\{([^{}]*)\}", formula):
        before, after = formula[1 : words.start()], formula[words.end() : -1]
        if lacking(words[1]) and before.count("{") == before.count("}"):
            left, right = (_drawn(f"${one}$") if one.strip() else "" for one in (before, after))
            return f"{left} {html.escape(words[1])} {right}".strip()
    if language() != ENGLISH and lacking(formula) and lacking(formula, spare_font()):
        return html.escape(formula)
    try:
        path = TextPath((0, 0), _for_matplotlib(formula), prop=_FONT)
    except (ValueError, TypeError):  # Matplotlib knows only a part of TeX
        return html.escape(formula)
    if len(path.vertices) == 0:
        return html.escape(formula)
    outline = "".join(
        _COMMANDS[code] + " ".join(f"{number:.0f}" for number in numbers)
        for numbers, code in path.iter_segments(simplify=False)
        if code != Path.CLOSEPOLY
    )
    left, bottom, width, height = path.get_extents().padded(3).bounds
    return (
        f'<svg role="img" aria-label="{html.escape(formula)}" fill="currentColor" '
        f'viewBox="{left:.0f} {-bottom - height:.0f} {width:.0f} {height:.0f}" '
        f'style="width: {width / _EM:.2f}em; max-width: 100%; '
        f'vertical-align: {bottom / _EM:.2f}em">'
        f'<path transform="scale(1 -1)" d="{outline}"/></svg>'
    )


def _for_matplotlib(formula: str) -> str:
    """Spell out what it lacks: short names, arguments without braces, and matrices."""
    formula = re.sub(r"\\([lg]e)(?![a-z])", r"\\\1q", formula)
    formula = re.sub(r"\\(frac|binom) ?(\w) ?(\w)", r"\\\1{\2}{\3}", formula)
    formula = re.sub(r"\\sqrt ?(\w)", r"\\sqrt{\1}", formula)
    formula = re.sub(r", *([-+])", r",{\1}", formula)  # a sign, not an operator
    return re.sub(r"\\begin\{pmatrix\}(.*?)\\end\{pmatrix\}", _as_columns, formula)


def _as_columns(matrix: re.Match[str]) -> str:
    rows = [row.split("&") for row in matrix[1].split(r"\\")]
    columns = [r"\substack{" + r"\\".join(column) + "}" for column in zip(*rows, strict=True)]
    return r"\left(" + r"\;\;".join(columns) + r"\right)"
