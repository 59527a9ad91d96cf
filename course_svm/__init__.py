"""A course on support vector machines: the reference library.

Names load on first use, so that a kernel which only checks homework never imports scikit-learn.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course_svm.duality import Solution
    from course_svm.estimator import SVC, SVR, OneClassSVM
    from course_svm.geometry import Hyperplane
    from course_svm.problem import NotSeparableError, Problem
    from course_svm.solvers import solve

__all__ = [
    "SVC",
    "SVR",
    "Hyperplane",
    "NotSeparableError",
    "OneClassSVM",
    "Problem",
    "Solution",
    "solve",
]

_HOME = {
    "SVC": "estimator",
    "SVR": "estimator",
    "OneClassSVM": "estimator",
    "Hyperplane": "geometry",
    "NotSeparableError": "problem",
    "Problem": "problem",
    "Solution": "duality",
    "solve": "solvers",
}


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'course_svm' has no attribute {name!r}")
    return getattr(import_module(f"course_svm.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


class _MovedModule(ModuleType):
    """Stands in for a module that old pickles name, and loads its classes from where they are."""

    def __init__(self, name: str, home: str) -> None:
        super().__init__(f"course_svm.{name}")
        self._home = f"course_svm.{home}"

    def __getattr__(self, name: str) -> Any:
        if not name[0].isupper():  # tools that look through every module must not load anything
            raise AttributeError(name)
        return getattr(import_module(self._home), name)


for _moved in (
    _MovedModule("_kkt", home="kkt"),
    _MovedModule("_problem", home="problem"),
    _MovedModule("_one_vs_one", home="estimator._one_vs_one"),
    _MovedModule("_sklearn_inputs", home="estimator._inputs"),
):
    sys.modules[_moved.__name__] = _moved
