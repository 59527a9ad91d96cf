"""Put a guard in front of the functions of some packages, by whatever name they are reached."""

import inspect
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# These run the kernel and carry every call to an answer, or word a check's verdict, so they are
# never guarded.
_MACHINERY = ("course_svm.checks.", "course_svm.classroom.", "course_svm.locale.")


def matching(words: Iterable[str], dotted: str) -> frozenset[str]:
    """The words that are part of a dotted name.

    >>> sorted(matching(["svm", "sklearn.svm", "learn"], "sklearn.svm.SVC"))
    ['sklearn.svm', 'svm']
    """
    return frozenset(word for word in words if f".{word}." in f".{dotted}.")


class Guards:
    """Guards the modules that these words name: those that are loaded, and any that come later."""

    def __init__(self, words: list[str], guarded: Callable[[Any, frozenset[str]], Any]) -> None:
        self.words, self.guarded = words, guarded
        self._aids: dict[str, frozenset[str]] = {}
        self._done: dict[Any, Any] = {}  # so that two names for one function stay equal
        for name, module in list(sys.modules.items()):
            if self._aids_in(name):
                self._guard_members(module)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """Python asks this whenever it imports or reloads a module."""
        spec = PathFinder.find_spec(name, path, target) if self._aids_in(name) else None
        if not (spec and spec.loader):
            return None
        load = spec.loader.exec_module

        def load_and_guard(module: ModuleType) -> None:
            load(module)
            self._guard_members(module)

        spec.loader.exec_module = load_and_guard  # type: ignore[method-assign]
        return spec

    def _aids_in(self, module: Any) -> frozenset[str]:
        if not isinstance(module, str) or f"{module}.".startswith(_MACHINERY):
            return frozenset()
        if module not in self._aids:
            self._aids[module] = matching(self.words, module)
        return self._aids[module]

    def _guard_members(self, owner: Any) -> None:
        for name, member in list(getattr(owner, "__dict__", {}).items()):
            if name.startswith("__") and name not in ("__init__", "__call__"):
                continue
            if (guarded := self._guard(member)) is not member:
                with suppress(TypeError, AttributeError):  # a compiled class cannot be changed
                    setattr(owner, name, guarded)

    def _guard(self, member: Any) -> Any:
        kind = type(member)
        if kind in (classmethod, staticmethod):
            guarded = self._guard(member.__func__)
            return member if guarded is member.__func__ else kind(guarded)
        if kind is property:
            return member.getter(self._guard(member.fget))
        is_function = inspect.isfunction(member) or kind.__name__ == "cython_function_or_method"
        if not (is_function or issubclass(kind, type)):
            return member
        if member not in self._done and (aids := self._aids_in(member.__module__)):
            guarded = self.guarded(member, aids) if is_function else member
            self._done |= {member: guarded, guarded: guarded}
            if not is_function:
                self._guard_members(member)
        return self._done.get(member, member)
