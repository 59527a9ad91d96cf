"""Sphinx's settings for `course-svm site`, which has already run the notebooks."""

from sphinx.application import Sphinx

project = html_title = "Support vector machines"
extensions = ["myst_nb"]
nb_execution_mode = "off"
nb_merge_streams = True
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

# Read Markdown as JupyterLab does.
myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
myst_heading_anchors = 4
myst_heading_slug_func = "docutils.nodes.make_id"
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
author = ""


def setup(app: Sphinx) -> None:
    app.set_html_assets_policy("always")  # MathJax, also where only an output has a formula
