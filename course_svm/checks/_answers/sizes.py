"""Refuse at once an answer that would take for ever to read."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from course_svm.checks._failures import WrongAnswer
from course_svm.checks._wording import say

MOST_ENTRIES = 1_000_000
MOST_PARTS = 3_000_000  # of a nested value, with each part counted as often as it occurs
_CONTAINERS = (list, tuple, set, frozenset, dict)


def listed(items: Iterable[Any]) -> list[Any]:
    """An iterator need never end."""
    first = list(islice(items, MOST_ENTRIES + 1))
    require_few(len(first))
    return first


def require_few(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise WrongAnswer(
            say("An answer may have at most {most} entries.", most=f"{MOST_ENTRIES:,}")
        )


def require_modest(value: Any, name: str) -> None:
    """Sixty rounds of `e = e * (e + 1)` take little memory, but have 2^60 parts to be visited."""
    if not _is_nested(value):
        return
    sizes: dict[int, int] = {}
    for thing in bottom_up(value, lambda thing: list(filter(_is_nested, _parts(thing)))):
        sizes[id(thing)] = size = 1 + sum(sizes.get(id(part), 1) for part in _parts(thing))
        if size > MOST_PARTS:
            raise WrongAnswer(
                say(
                    "{name} is too long: it has over {most} parts.",
                    name=name,
                    most=f"{MOST_PARTS:,}",
                )
            )


def bottom_up(root: Any, parts_of: Callable[[Any], list[Any]]) -> Iterator[Any]:
    """Each thing once, after its parts, however deeply they are nested."""
    seen = {id(root): root}  # holding on to them keeps their ids their own
    path = [(root, iter(parts_of(root)))]
    while path:
        for part in path[-1][1]:
            if id(part) not in seen:
                seen[id(part)] = part
                path.append((part, iter(parts_of(part))))
                break
        else:
            yield path.pop()[0]


def _is_nested(value: Any) -> bool:
    return isinstance(value, _CONTAINERS) or hasattr(type(value), "free_symbols")


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, _CONTAINERS):
        return value.values() if isinstance(value, dict) else value
    return value if hasattr(value, "row_join") else getattr(value, "args", ())  # a Matrix, or not
