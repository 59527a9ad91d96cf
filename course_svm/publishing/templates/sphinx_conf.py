"""Sphinx's settings for `course-svm site`, which has already run the notebooks."""

import re

from babel.core import get_global
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

from course_svm import locale
from course_svm.locale import say

# Sphinx has its own words for some languages under the name of a country, such as zh_CN.
_country = get_global("likely_subtags").get(locale.language(), "").rpartition("_")[2]
language = "en" if locale.language() == "en" else f"{locale.language()}_{_country}".strip("_")

project = html_title = say("Support vector machines")
extensions = ["myst_nb"]
nb_execution_mode = "off"
nb_merge_streams = True
nb_code_prompt_show = say("Show the code")
nb_code_prompt_hide = say("Hide the code")

# Read Markdown as JupyterLab does.
myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
myst_heading_anchors = 4
myst_heading_slug_func = "course_svm.publishing.site.anchor_of"
suppress_warnings = ["myst.header", "mystnb.unknown_mime_type"]

myst_update_mathjax = False  # typeset.js has its settings, and outputs hold formulas too
mathjax_path = "mathjax.js"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "navbar_persistent": [],  # a second search box
    "use_download_button": False,
    "use_fullscreen_button": False,
}
html_static_path = ["_static"]
html_css_files = ["recording.css", "site.css"]
html_js_files = [("typeset.js", {"priority": 100}), "recording.js", "search.js"]
html_copy_source = html_show_copyright = html_use_index = False
html_search_language = "en"
author = ""


class Search(SearchEnglish):
    """Chinese has no spaces. Sphinx finds a long word inside a clause, but not a short one."""

    def split(self, input: str) -> list[str]:
        return super().split(input) + re.findall(r"(?=([\u4e00-\u9fff]{2}))", input)


def setup(app: Sphinx) -> None:
    app.add_search_language(Search)
    app.set_html_assets_policy("always")  # MathJax, also where only an output has a formula
