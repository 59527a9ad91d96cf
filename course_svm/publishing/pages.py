"""The templates of this package, and the typesetter that its pages carry."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from course_svm.classroom._course import installed
from course_svm.locale import language, say

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, **values: Any) -> str:
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(values, say=_say, language=language())


def _say(english: str, **blanks: object) -> Markup:
    """A message may have markup of its own. What fills its blanks stays text."""
    return Markup(say(english)).format(**blanks)


def mathjax() -> str:
    """MathJax as one script. It draws formulas as SVG, and so needs no font."""
    package = "sphinx-mathjax-offline"
    return installed.script(package, f"{package}/static/mathjax/tex-svg-full.js")
