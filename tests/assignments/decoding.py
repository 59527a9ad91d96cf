"""Open everything that a release holds, as a student could, and paste it as the answers."""

import ast
import inspect
import io
import json
import re
import warnings
from contextlib import redirect_stdout, suppress
from graphlib import TopologicalSorter
from numbers import Real

import numpy as np

from course_svm import checks
from course_svm.checks._packed.recorded import Formula, Table
from course_svm.checks._packed.seal import unpack
from tests.checks.cells import Cells

PACKED = re.compile(r'(?<=checks\.)(sealed|recorded)\(\s*"([^"]*)"')


def unpacked(path):
    """A notebook as JSON, with its seals and records opened: zlib's bytes vary by machine."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if found := PACKED.findall(source):
            cell["source"] = PACKED.sub("", source)
            cell["packed"] = [
                json.loads(unpack(text)) if kind == "recorded" else unpack(text)
                for kind, text in found
            ]
            del cell["metadata"]["nbgrader"]["checksum"]
    return notebook


def assert_alike(fresh, committed, advice):
    """Equal, but for the round-off in recorded values."""
    assert type(fresh) is type(committed), advice
    if isinstance(fresh, dict):
        assert_alike(sorted(map(list, fresh.items())), sorted(map(list, committed.items())), advice)
    elif isinstance(fresh, list):
        assert len(fresh) == len(committed), advice
        for pair in zip(fresh, committed, strict=True):
            assert_alike(*pair, advice)
    elif isinstance(fresh, float):
        assert np.isclose(fresh, committed, rtol=1e-6, atol=1e-9, equal_nan=True), advice
    else:
        assert fresh == committed, advice


def earned_by_pasting(master, release):
    """The points of each test for whose every answer the release holds something that passes.

    This is generous: while one answer is pasted, the others are the model's.
    """
    solved = _run(cell for cell in master if not cell.is_test)
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        finds = list(_contents(_values_in(release)))
    earned = {}
    for test in (cell for cell in master if cell.is_test):
        names = _answers_of(test.source)
        if all(_can_be_pasted(name, test.source, solved, finds) for name in names):
            earned[test.id] = test.points
    return earned


def _run(cells):
    namespace = Cells()
    for cell in cells:
        if cell.is_code and not cell.is_preview and "plots.figure" not in cell.source:
            namespace.run(cell.source)
        elif cell.is_code:
            namespace.run("\n".join(re.findall("^(?:import|from) .*", cell.source, re.MULTILINE)))
    return namespace


def _answers_of(source):
    (check,) = (node for node in ast.parse(source).body if getattr(node, "decorator_list", None))
    names = [argument.arg for argument in check.args.args]
    return names[: len(names) - len(check.args.defaults)]


def _values_in(release):
    """The value of every expression, sealed or not, that can be worked out with no answer."""
    given = _run(cell for cell in release if not (cell.is_test or cell.is_answer)).variables
    yield from given.values()
    for cell in release:
        if cell.is_code and not cell.is_answer and "checks." in cell.source:
            scope, is_drawn = dict(given), cell.is_preview
            for node in ast.parse(cell.source).body:
                if not getattr(node, "decorator_list", None):
                    yield from _values_of(
                        [node], scope, run=not is_drawn or "import" in ast.unparse(node)
                    )
                else:
                    yield from _values_of(node.body, scope, run=not is_drawn)


def _values_of(statements, scope, run):
    for statement in statements:
        code = ast.unparse(statement)
        for kind, text in PACKED.findall(code.replace("'", '"')):
            if kind == "sealed":
                yield from _values_of(ast.parse(unpack(text)).body, scope, run)
        if not run or "checks.sealed" in code:
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.expr):
                with suppress(Exception):
                    yield eval(ast.unparse(node), scope)
        with suppress(Exception):
            exec(code, scope)
        if isinstance(statement, ast.FunctionDef):
            yield scope.get(statement.name)


def _contents(values, depth=3):
    """Each value, and what is inside it."""
    for value in values:
        yield value
        inside = []
        if isinstance(value, checks.Mistake):
            inside = [value.answer]
        elif isinstance(value, Formula):
            inside = [value.values]
        elif isinstance(value, Table):
            inside = [result for rows in value.rows.values() for _, result in rows]
        elif isinstance(value, list | tuple):
            inside = value[:20]
        elif isinstance(value, dict):
            inside = list(value.values())[:20]
            if all(isinstance(one, str) for one in value.values()):  # an IndexedBase never ends
                with suppress(Exception):  # the graph of a proof gives its order
                    yield " ".join(TopologicalSorter(value).static_order())
        yield from _contents(inside, depth - 1) if depth else []


def _can_be_pasted(name, test, solved, finds):
    model = solved.variables[name]
    try:
        for candidate in _shaped_like(model, finds, is_symbolic="sympy" in test):
            solved.variables[name] = candidate
            if solved.run(test).passed:
                return True
        return False
    finally:
        solved.variables[name] = model


def _shaped_like(model, finds, is_symbolic):
    """The finds that could stand for this answer, each once."""
    seen = set()
    for find in finds:
        with suppress(TypeError, ValueError):
            key = _identity(find)
            if key not in seen:
                seen.add(key)
                yield from _as_answer(find, model, is_symbolic)


def _identity(find):
    if inspect.isfunction(find):
        return find.__code__, id(find) if find.__closure__ else 0
    return id(find) if callable(find) or isinstance(find, Formula | checks.Mistake) else repr(find)


def _is_numbers(find):
    """Asking numpy would not do: it reads an object such as np.c_ for ever."""
    if isinstance(find, list | tuple):
        return all(map(_is_numbers, find))
    return isinstance(find, Real | np.ndarray) or getattr(find, "free_symbols", None) == set()


def _as_answer(find, model, is_symbolic):
    if isinstance(model, str):
        if isinstance(find, str) and re.fullmatch("[A-Z ]+", find):
            yield find
    elif not callable(model):
        if _is_numbers(find) and np.shape(find) == np.shape(np.asarray(model, dtype=object)):
            yield find
    elif is_symbolic:
        if getattr(find, "free_symbols", None):
            yield lambda *symbols: find
    elif isinstance(find, Table):
        yield find
    elif inspect.isfunction(find) and find.__code__.co_filename == "<string>":
        inspect.signature(find).bind(*inspect.signature(model).parameters)
        yield find
