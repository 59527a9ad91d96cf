"""Say which packages this Python lacks, and how to install them. Nothing is installed for it."""

import re
from importlib.metadata import PackageNotFoundError, version

from course_svm._errors import CourseError
from course_svm.locale import say


class MissingPackages(CourseError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # a traceback would quote the set-up cell's long line


def require_packages(needs: dict[str, str]) -> None:
    """`needs` gives each package's oldest version that was tried, if that is known."""
    have = {name: _version(name) for name in needs}
    if missing := [name for name in needs if have[name] is None]:
        lack = say(
            "This notebook needs packages that are not installed: {names}.",
            names=", ".join(missing),
        )
        raise MissingPackages(f"{lack}\n{_how_to('install', missing)}")
    if old := [name for name in needs if _numbers(have[name]) < _numbers(needs[name])]:
        warning = say(
            "These packages are older than any that the course was tried with: {names}. "
            "That matters only if a cell fails.",
            names=", ".join(old),
        )
        print(f"{warning}\n{_how_to('install --upgrade', old)}")


def name_missing_package(error: BaseException | None, packages: dict[str, str]) -> None:
    """Only for a module that the course imports: a mistyped name may be a stranger's package."""
    if isinstance(error, ModuleNotFoundError) and (package := packages.get(error.name or "")):
        lack = say("This needs the package {package}.", package=package)
        print(f"\n{lack}\n{_how_to('install', [package])}")


def _how_to(verb: str, packages: list[str]) -> str:
    command = f"%pip {verb} {' '.join(packages)}"
    return say("Run this line in a new cell, and then run all cells again:") + f"\n\n    {command}"


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _numbers(release: str | None) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release or "")[:2]]
