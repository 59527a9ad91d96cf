"""pyproject.toml declares what the project imports, with bounds that CI can try."""

import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from IPython.core.inputtransformer2 import TransformerManager
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
FOR_USERS = [name for name in EXTRAS if name not in ("test", "lint")]
OURS = {"course_svm", "tests"}
DISTRIBUTIONS = packages_distributions()


def declared(*extras):
    lines = PROJECT["dependencies"] + [line for extra in extras for line in EXTRAS[extra]]
    requirements = [one for one in map(Requirement, lines) if one.name != PROJECT["name"]]
    return {canonicalize_name(one.name): one.specifier for one in requirements}


def sources(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        return [text]
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    return [TransformerManager().transform_cell("".join(cell["source"])) for cell in cells]


def dotted_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports(folder):
    """Each name imported from another project, with a file that imports it."""
    found = {}
    for path in [*(ROOT / folder).rglob("*.py"), *(ROOT / folder).rglob("*.ipynb")]:
        for name in (name for source in sources(path) for name in dotted_names(source)):
            package = name.partition(".")[0]
            is_local = package in OURS or (path.parent / f"{package}.py").exists()
            if not is_local and package not in sys.stdlib_module_names:
                found[name] = path.relative_to(ROOT).as_posix()
    assert found
    return found


def providers(name):
    """The distributions that hold this name. One that is for another system is not installed."""
    package = name.partition(".")[0]
    return {canonicalize_name(one) for one in DISTRIBUTIONS.get(package, [package])}


@pytest.mark.parametrize(
    ("folder", "extras"),
    [
        ("course_svm", FOR_USERS),
        ("lectures", []),
        ("assignments/source", []),
        ("tests", [*FOR_USERS, "test"]),
    ],
)
def test_whatever_is_imported_is_declared(folder, extras):
    known = declared(*extras)
    assert {n: file for n, file in imports(folder).items() if providers(n).isdisjoint(known)} == {}


def test_a_package_whose_private_names_are_imported_has_an_upper_bound():
    bounded = {
        name
        for name, bounds in declared(*FOR_USERS).items()
        if any(bound.operator in ("<", "==") for bound in bounds)
    }
    private = {name: file for name, file in imports("course_svm").items() if "._" in name}
    assert {n: file for n, file in private.items() if providers(n).isdisjoint(bounded)} == {}


def test_the_instructors_distribution_brings_the_same_as_the_extra():
    theirs = tomllib.loads((ROOT / "assignments/pyproject.toml").read_text(encoding="utf-8"))
    assert theirs["project"]["dependencies"] == EXTRAS["instructor"]


def test_a_student_installs_no_sphinx():
    def brought_by(lines):
        found, waiting = set(), [(line, "") for line in lines]
        while waiting:
            line, extra = waiting.pop()
            one = Requirement(line)
            if not one.marker or one.marker.evaluate({"extra": extra}):
                wanted = {(canonicalize_name(one.name), part) for part in ("", *one.extras)} - found
                waiting += [(line, part) for name, part in wanted for line in requires(name) or []]
                found |= wanted
        return {name for name, _ in found}

    assert "sphinx" in brought_by(EXTRAS["instructor"])
    assert [name for name in brought_by(PROJECT["dependencies"]) if "sphinx" in name] == []


def test_every_requirement_has_a_lower_bound():
    for name, bounds in declared(*FOR_USERS, "test").items():
        assert any(bound.operator in (">=", "==") for bound in bounds), name


def test_constraints_pin_every_requirement_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = [line.split("==") for line in lines if line and not line.startswith("#")]
    pinned = {canonicalize_name(name): version for name, version in pairs}
    for name, bounds in declared(*EXTRAS).items():
        assert name in pinned, f"{name} is not in constraints.txt"
        assert bounds.contains(pinned[name], prereleases=True), name
