"""One file for each skill, found by its name. It has a TITLE, a LECTURE, a SECTION and `make`.

`make(rng)` gives a Task with exact numbers. The same seed always gives the same task.

The catalogues take every text in these files, so it needs no mark. But a key of a dict, and a lone
word in lower case, count as names unless they are marked.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from random import Random

from course_svm.practice.task import Task


@dataclass(frozen=True)
class Skill:
    lecture: int
    section: int
    name: str
    title: str
    make: Callable[[Random], Task]


@cache
def all_skills() -> dict[str, Skill]:
    """By name, in the order in which the course teaches them."""
    names = [one.name for one in pkgutil.iter_modules(__path__) if not one.name.startswith("_")]
    modules = {name: import_module(f"{__name__}.{name}") for name in names}
    skills = [Skill(m.LECTURE, m.SECTION, name, m.TITLE, m.make) for name, m in modules.items()]
    return {one.name: one for one in sorted(skills, key=lambda one: (one.lecture, one.section))}
