"""Make plain text of a link to a notebook that students lack, and a link again once they have it.

The address stays in the source, in an attribute that nothing shows. So `with_links` gives back the
author's exact text, and whoever compares cells sees no change.
"""

import html
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import (
    NO_HREF,
    NO_LINK,
    grade_id,
    is_as_given,
    is_prose,
    whole_notebook,
    with_links,
)
from course_svm.classroom._course.files import Files

IsThere = Callable[[str], bool]  # given the path of a file

# Only notebooks and Markdown files count, because `K[i](x)` in a formula looks like a link too.
_LINK = re.compile(
    r"""
    (?P<code>`+|~~~) .*? (?P=code)
  | (?<![!\\]) \[ (?P<text> (?: (?!</?span)[^][] | \[[^][<]*\] )+ ) \]
    \( (?P<address> (?: [^()\n] | \([^()\n]*\) )+ ) \)
  | (?P<tag> <a\s (?:[^<>]*?\s)? ) href= (?P<href> "[^"]*" | '[^']*' )
    """,
    re.VERBOSE | re.DOTALL,
)
_FILE = re.compile(r"""[ <"']*(?![ '/])([^:#<>"]+?\.(?:ipynb|md))(?:[ #?>"']|$)""")


def targets(markdown: str) -> list[str]:
    """The files that a text links to, or would if they were there."""
    return [file for link in _LINK.finditer(with_links(markdown)) if (file := _target(link))]


def _target(link: re.Match[str]) -> str | None:
    file = _FILE.match(link["address"] or link["href"] or "")
    return unquote(file[1]) if file else None


def relinked(markdown: str, is_there: IsThere) -> str:
    def mend(link: re.Match[str]) -> str:
        if not (file := _target(link)) or is_there(file):
            return link[0]
        if link["tag"]:
            return f"{link['tag']}{NO_HREF}{link['href']}"
        return f'<span {NO_LINK}="{html.escape(link["address"])}">{link["text"]}</span>'

    return _LINK.sub(mend, with_links(markdown))


def relink(notebook: NotebookNode, folder: str, is_there: IsThere) -> bool:
    """For a notebook that is to lie in `folder`. Says whether it changed."""
    has_changed = False
    for cell in notebook.cells:
        if not is_prose(cell):
            continue
        source = relinked(cell.source, lambda file: is_there(path_from(folder, file)))
        if source != cell.source:
            was_as_given = grade_id(cell) and is_as_given(cell)
            cell.source, has_changed = source, True
            if was_as_given:  # or nbgrader would say that a student had edited it
                cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return has_changed


def path_from(folder: str, file: str) -> str:
    return posixpath.normpath(posixpath.join(folder, file))


def relinked_files(files: Files, is_there_too: IsThere = lambda path: False) -> Files:
    """`files` are laid out as in a student's workspace, where more files may be waiting."""

    def is_there(path: str) -> bool:
        return path in files or is_there_too(path)

    mended = dict(files)
    for name in (name for name in files if name.endswith(".ipynb")):
        with suppress(CourseError):  # one that cannot be read goes as it is
            notebook = whole_notebook(name, files[name])
            if relink(notebook, posixpath.dirname(name), is_there):
                mended[name] = nbformat.writes(notebook).encode()
    return mended
