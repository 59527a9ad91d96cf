"""The part of our library that a notebook carries, and the packages that this part needs."""

import re
from functools import cache
from importlib.metadata import packages_distributions, requires
from typing import NamedTuple

from nbformat import NotebookNode

from course_svm.classroom._course.files import Files, inside
from course_svm.classroom.grading._code import imported_modules
from course_svm.locale import language
from course_svm.publishing.wheel import our_code


class _Part(NamedTuple):
    paths: tuple[str, ...]  # how the paths of its files begin
    packages: tuple[str, ...] = ()


_PARTS = {
    # Students may test an answer with the library, so the mathematics goes whole.
    "course_svm": _Part(
        ("_numerics/", "solvers/", "estimator/", "plots/"),
        ("numpy", "scipy", "sympy", "matplotlib", "scikit-learn", "clarabel"),
    ),
    "checks": _Part(("checks/",)),
    "widgets": _Part(("widgets/",), ("ipywidgets", "anywidget")),
    "practice": _Part(("practice/", "widgets/"), ("ipywidgets", "anywidget")),
    "tables": _Part(
        ("tables/", "_files/encoding", "_files/workbook", "data/penguins", "data/README"),
        ("pandas",),
    ),
    "splice": _Part(("data/splice", "data/README")),
}
_TO_RUN_ALONE = (
    *("student/alone/", "student/sheet.py", "_files/folded.py", "checks/_outcome.py"),
    "locale/__init__.py",
)
_ALWAYS_SAID = ("library.mo", "labels.json")  # any other catalogue is named after its folder
_FOR_THE_GRADER = ("checks/_remote/", "__main__.py")
_ANY_VERSION = ("ipywidgets",)  # JupyterLab needs a later one than the widgets themselves do


def library_for(sources: list[str]) -> Files:
    starts = _TO_RUN_ALONE + tuple(start for part in _parts(sources) for start in part.paths)
    catalogues = [f"{start.partition('/')[0]}.mo" for start in starts if start.endswith("/")]
    starts += tuple(f"locale/{language()}/{name}" for name in (*_ALWAYS_SAID, *catalogues))
    chosen = {
        path: content
        for path, content in _whole().items()
        if (path.startswith(starts) or "/" not in path) and not path.startswith(_FOR_THE_GRADER)
    }
    return inside("course_svm", chosen)


def needs_of(sources: list[str]) -> dict[str, str]:
    """The packages without which the notebook cannot start, each with its lowest version."""
    lowest = dict(re.findall(r"([\w-]+)>=([\d.]+)", " ".join(requires("course-svm") or [])))
    names = [name for part in _parts(sources) for name in part.packages]
    return {name: "" if name in _ANY_VERSION else lowest.get(name, "") for name in names}


def packages_for(sources: list[str]) -> dict[str, str]:
    """What to install for each module that this code imports."""
    modules = {name.partition(".")[0] for name in _imports(sources)} - {"course_svm"}
    return {name: _installed()[name][0] for name in sorted(modules) if name in _installed()}


def sources_in(files: Files) -> list[str]:
    return [files[path].decode(errors="replace") for path in files if path.endswith(".py")]


def _parts(sources: list[str]) -> list[_Part]:
    ours = [name.split(".") for name in _imports(sources) if name.split(".")[0] == "course_svm"]
    used = {word for name in ours for word in name[:2]}
    used |= {"splice" for source in sources if "splice(" in source}
    return [_PARTS[name] for name in _PARTS if name in used]


def _imports(sources: list[str]) -> list[str]:
    return imported_modules(NotebookNode(cell_type="code", source=one) for one in sources)


_whole = cache(our_code)
_installed = cache(packages_distributions)
