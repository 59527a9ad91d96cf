"""The lectures and the library's manual as a static web site, built by Sphinx."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, unquote

import nbformat
from nbformat import NotebookNode

from course_svm._errors import CourseError
from course_svm.classroom._assignment.links import path_from, relinked, targets
from course_svm.classroom._course.files import write_folder
from course_svm.classroom._course.installed import MANUALS, notebooks
from course_svm.locale import LANGUAGE_VARIABLE, language, say
from course_svm.publishing.lectures import (
    Code,
    code_display,
    lecture_files,
    notebooks_in,
    play_recordings,
    run,
)
from course_svm.publishing.pages import TEMPLATES, mathjax, render

MAX_KERNELS = 4
_FILE_LIST = ".course-svm-site"  # what the last build wrote, and so what the next may remove
_TAGS = {Code.FOLDED: "hide-input", Code.REMOVED: "remove-input", Code.SOLUTION: "hide-cell"}
_CODE = r"(?P<code>`+|~~~) .*? (?P=code)"
_COMMENT = re.compile(rf"{_CODE} | <!-- .*? -->", re.VERBOSE | re.DOTALL)
_LOCAL_LINK = re.compile(
    rf"""
    {_CODE}
  | (?P<opening> \]\( <? | (?P<tag> <a\s (?:[^<>]*?\s)? href=["'] ) )
    (?P<file> (?!/) [^:\#<>()"'\n]+? \.(?:ipynb|md) )?
    (?: \# (?P<heading> (?: [^\s<>()"'] | '(?![\s>]) | \([^\s()]*\) )+ ) )?
    (?= [ )>"'] )
    """,
    re.VERBOSE | re.DOTALL,
)


def build_site(lectures: Path, target: Path, announce: Callable[[Path], None]) -> list[str]:
    """Write the site into `target`, announcing each notebook once run. Return Sphinx's warnings."""
    if not (find_spec("myst_nb") and find_spec("sphinx_book_theme")):
        raise CourseError(
            'The site needs the extra called site. In the clone, run: pip install ".[site]"'
        )
    if not (target / _FILE_LIST).is_file() and (target.is_file() or any(target.glob("[!.]*"))):
        raise CourseError(f"{target} holds something that is not this site. Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        _write_sources(lectures, source, announce)
        sphinx = [sys.executable, "-m", "sphinx", "-q", "-N", "-d", "doctrees", "source", "built"]
        done = subprocess.run(
            sphinx,
            cwd=scratch,
            env=os.environ | {LANGUAGE_VARIABLE: language()},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise CourseError(f"Sphinx could not build the site.\n{done.stderr}")
        (built / ".nojekyll").touch()  # or GitHub Pages would drop the folder _static
        _replace_site(target, built)
        return done.stderr.replace(f"{source}{os.sep}", "").splitlines()


def _write_sources(lectures: Path, source: Path, announce: Callable[[Path], None]) -> None:
    files = lecture_files(lectures)
    write_folder(source, {one: files[one] for one in files if not one.endswith((".ipynb", ".md"))})
    shutil.copyfile(TEMPLATES / "sphinx_conf.py", source / "conf.py")
    static = source / "_static"
    (static / "frames").mkdir(parents=True)
    (static / "mathjax.js").write_text(mathjax(), encoding="utf-8")
    for name in ("typeset.js", "search.js", "recording.js", "recording.css", "site.css"):
        shutil.copyfile(TEMPLATES / name, static / name)

    paths = notebooks_in(lectures)
    pages = {f"lectures/{path.name}" for path in paths} | {f"docs/{name}.md" for name in MANUALS}
    for name in MANUALS:
        manual = (notebooks() / "docs" / f"{name}.md").read_text(encoding="utf-8")
        (source / f"{name}.md").write_text(_relink(manual, "docs", pages), encoding="utf-8")

    front = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_markdown_cell("# " + say("The course"))]
    )
    linked: list[str] = []
    with ThreadPoolExecutor(min(MAX_KERNELS, os.cpu_count() or 1)) as pool:
        for path, notebook in zip(paths, pool.map(run, paths), strict=True):
            _prepare(notebook, pages, static / "frames")
            if path.stem == "start":
                front = notebook
                linked = [file for cell in front.cells for file in targets(cell.source)]
            else:
                nbformat.write(notebook, source / path.name)
            announce(path)
    parts = table_of_contents([path.name for path in paths if path.stem != "start"], linked)
    contents = render("contents.md", **parts, manuals=MANUALS)
    front.cells.insert(1, nbformat.v4.new_markdown_cell(contents))
    nbformat.write(front, source / "index.ipynb")


def table_of_contents(names: list[str], linked: list[str]) -> dict[str, list[str]]:
    """Sort the notebooks into the site's parts. `linked` has the start page's links, in order.

    A short course has no number, and the start page offers it above its list of numbered lectures.
    """
    numbers = {name: int(number[0]) for name in names if (number := re.match(r"\d+", name))}
    numbered = sorted(numbers, key=numbers.__getitem__)
    reference = [name for name in names if name == "reference.ipynb"]
    others = [
        name
        for name in dict.fromkeys(linked + names)
        if name in names and name not in numbered + reference
    ]
    last_link = {name: place for place, name in enumerate(linked)}
    above_the_list = linked[: min((last_link[one] for one in numbers if one in linked), default=0)]
    short = [name for name in others if name in above_the_list]
    lectures = numbered + [name for name in others if name not in short]
    return {"short_courses": short, "lectures": lectures, "reference": reference}


def _prepare(notebook: NotebookNode, pages: set[str], frames: Path) -> None:
    """Say in MyST-NB's terms what is folded, and leave out what is only true in JupyterLab."""

    def save_frame(data_url: str) -> str:
        kind, encoded = data_url.removeprefix("data:image/").split(";base64,")
        picture = base64.b64decode(encoded)
        name = f"{hashlib.sha256(picture).hexdigest()[:16]}.{kind}"
        (frames / name).write_bytes(picture)
        return f"_static/frames/{name}"

    play_recordings(notebook, save_frame)
    cells = [cell for cell in notebook.cells if "not-on-site" not in cell.metadata.get("tags", [])]
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            text = _COMMENT.sub(lambda one: one[0] if one["code"] else "", _embed_attachments(cell))
            cell.source = _relink(text, "lectures", pages)
        elif cell.cell_type == "code" and (tag := _TAGS.get(code_display(cells, index))):
            cell.metadata.tags = [tag]
    notebook.cells = cells


def _embed_attachments(cell: NotebookNode) -> str:
    """MyST-NB knows nothing of pictures that were pasted into a cell."""
    text = cell.source
    for name, bundle in cell.pop("attachments", {}).items():
        for kind, encoded in bundle.items():
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{encoded}")
    return text


def _relink(markdown: str, folder: str, pages: set[str]) -> str:
    """Point links at the site's pages and headings. One to any other becomes plain text."""

    def mend(link: re.Match[str]) -> str:
        if link["code"]:
            return link[0]
        page = Path(unquote(link["file"] or "")).name
        if page == "start.ipynb":
            page = "index.ipynb"
        if page and link["tag"]:  # Sphinx follows Markdown's links, and copies HTML as it is
            page = f"{Path(page).stem}.html"
        anchor = f"#{anchor_of(unquote(link['heading']))}" if link["heading"] else ""
        return f"{link['opening']}{quote(page)}{anchor}"

    return _LOCAL_LINK.sub(mend, relinked(markdown, lambda file: path_from(folder, file) in pages))


def anchor_of(heading: str) -> str:
    """Docutils keeps only Latin letters, and a heading may have none."""
    from docutils.nodes import make_id  # of the extra, which `build_site` has looked for

    return str(make_id(heading)) or "-".join(re.findall(r"\w+", heading))


def _replace_site(target: Path, built: Path) -> None:
    """Remove the last build's files, and no others: the folder may hold a CNAME or .git."""
    file_list = target / _FILE_LIST
    old = file_list.read_text(encoding="utf-8").splitlines() if file_list.is_file() else []
    for file in {target / name for name in old} & set(target.rglob("*")):
        file.unlink()
    new = [file.relative_to(built).as_posix() for file in built.rglob("*") if file.is_file()]
    target.mkdir(parents=True, exist_ok=True)
    file_list.write_text("\n".join(sorted(new)), encoding="utf-8")
    shutil.copytree(built, target, dirs_exist_ok=True)
