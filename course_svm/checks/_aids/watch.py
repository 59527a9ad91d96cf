"""Note, or refuse, each call that the student's code makes to an aid. A check may make any."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import partial, wraps
from pathlib import Path
from pkgutil import resolve_name
from types import FrameType
from typing import Any

from course_svm.checks._aids import HELPER, PACKED, PROCESS
from course_svm.checks._aids.guards import Guards, matching
from course_svm.checks._aids.passing_over import Refused, pass_over

_ALWAYS = {
    HELPER: {"course_svm.checks": ["numerical_gradient", "problem"]},
    PACKED: {"zlib": ["decompress"]},  # which opens every seal and record
    PROCESS: {  # in which a solver would run unseen
        "os": ["system", "fork", "forkpty", "posix_spawn", "posix_spawnp"],
        "subprocess:Popen": ["__init__"],
        "multiprocessing.process:BaseProcess": ["start"],
    },
}

_watch: "_Watch | None" = None


def start(words: list[str], allowed: list[str], given: list[str], report: str | None) -> None:
    """Watch the cells that this kernel runs from now on. The grader calls this.

    `given` holds digests of the instructor's cells. A cell that is the first to call an aid
    displays its name, under the MIME type `report`. If there is none, the aids refuse to work.
    """
    global _watch
    _watch = _Watch(sys.modules["IPython"].get_ipython(), allowed, set(given), report)
    Guards(words, _watch.guarded)
    for aid, owners in _ALWAYS.items():
        for path, names in owners.items():
            owner = resolve_name(path)
            for name in filter(partial(hasattr, owner), names):  # Windows has no fork
                setattr(owner, name, _watch.guarded(getattr(owner, name), frozenset([aid])))


def as_helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that is there for the checks, and not for the answers."""
    return _watch.guarded(function, frozenset([HELPER])) if _watch else function


def call_answer(call: Callable[[], Any], arguments: list[Any]) -> Any:
    """Make a check's call to the student's function, which may use all that it is handed."""
    if not _watch:
        return call()
    before = _watch.is_their_turn, _watch.handed
    _watch.is_their_turn, _watch.handed = True, [getattr(one, "func", one) for one in arguments]
    try:
        return call()
    finally:
        _watch.is_their_turn, _watch.handed = before


def _on_our_behalf(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return function(*args, **kwargs)


class _Watch:
    def __init__(self, shell: Any, allowed: list[str], given: set[str], report: str | None) -> None:
        self.shell, self.allowed, self.given, self.report = shell, allowed, given, report
        self.is_their_turn = False
        self.handed: list[Any] = []
        self._cell: Any = None  # the one that is running; `%%capture` runs another inside it
        self._given_files: set[str] = set()
        self._used: set[str] = set()
        self._reported: set[str] = set()
        folders = [one for one in sys.path if Path(one).resolve() != Path.cwd()]
        self._installed = (*folders, str(Path(__file__).parents[2]))
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)
        if not report:
            pass_over(shell, when=lambda: self.is_their_turn)

    def guarded(self, function: Callable[..., Any], aids: frozenset[str]) -> Callable[..., Any]:
        name = f"{function.__module__}.{function.__qualname__}"

        @wraps(function)
        def guard(*args: Any, **kwargs: Any) -> Any:
            if self.handed and self._was_handed(guard, args):
                return _on_our_behalf(function, args, kwargs)
            if not aids <= self._used and self._is_borrowing(name):
                if not self.report:
                    raise Refused(name)
                self._used |= aids
            return function(*args, **kwargs)

        return guard

    def _was_handed(self, function: Any, args: tuple[Any, ...]) -> bool:
        """Whether the check passed in this function, or the object whose method it is."""
        owner = args[0] if args and "." in function.__qualname__ else function
        return any(getattr(one, "__self__", one) is owner for one in self.handed)

    def _is_borrowing(self, name: str) -> bool:
        """The nearest caller that is clearly the student's, or clearly not, decides."""
        for frame in _callers():
            code, module = frame.f_code, frame.f_globals
            is_given, is_top = code.co_filename in self._given_files, code.co_name == "<module>"
            if code is call_answer.__code__:
                break
            is_notebooks = module is self.shell.user_global_ns
            if is_notebooks and not is_given and (self.is_their_turn or not is_top):
                break
            if (
                (is_notebooks and is_top)  # one of the instructor's cells
                or (is_given and not is_notebooks)  # a check, which has globals of its own
                or code is _on_our_behalf.__code__
                or (is_top and code.co_filename.startswith(self._installed))  # an import
                or matching(self.allowed, f"{module.get('__name__')}.{code.co_qualname}")
            ):
                return False
        else:  # another thread
            return self.is_their_turn and not matching(self.allowed, name)
        return not matching(self.allowed, name)

    def _before(self, cell: Any) -> None:
        if self._cell is None:
            self._cell, code = cell, cell.raw_cell
            self.is_their_turn = hashlib.sha256(code.encode()).hexdigest() not in self.given
            if not self.is_their_turn:
                self._given_files.add(self.shell.compile.get_code_name(code, code, 0))

    def _after(self, result: Any) -> None:
        if result is None or result.info is self._cell:
            self._cell, self.is_their_turn = None, False
            if new := self._used - self._reported:
                self.shell.display_pub.publish({self.report: sorted(new)})
                self._reported |= new


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back
