"""Do once, before the forks, the slow first steps that every kernel would otherwise repeat."""

import importlib
import inspect
import io
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from course_svm.classroom.grading._running.sandbox import JUDGE

_KERNEL_MODULES = (
    *("ipykernel.kernelapp", "ipykernel.debugger", "IPython.core.debugger", "psutil", "pdb"),
    *("IPython.core.completerlib", "IPython.extensions.storemagic", "faulthandler", "resource"),
    *("stack_data", "pygments.formatters.terminal256", "pygments.lexers.python"),  # for tracebacks
)


def warm(modules: list[str]) -> bool:
    """Import these modules, and say whether a fork will now behave as a fresh kernel would."""
    random_state = random.getstate()
    for name in [*_KERNEL_MODULES, *modules]:
        with suppress(Exception):  # the notebook will meet the error itself, and report it
            importlib.import_module(name)
    is_seeded = _was_seeded_since(random_state) or _is_numpy_seeded()
    first_uses: dict[str, Callable[[], None]] = {
        "matplotlib": _draw,
        JUDGE: lambda: sys.modules[JUDGE].before_forks(),
        "numpy": _roll,
        "sympy": _add,
        "pandas": _as_in_a_notebook,
    }
    for library, first_use in first_uses.items():
        if library in sys.modules:
            with suppress(Exception):
                first_use()
    inspect.getmodule(warm.__code__, "")  # indexes every module's file, as a first traceback does

    # A fork loses an import's seed and its threads, and inline plots set up this early never show.
    has_threads = len(list(Path("/proc/self/task").iterdir())) > 1
    return not (is_seeded or has_threads or "matplotlib_inline.backend_inline" in sys.modules)


def make_shell(folder: str) -> None:
    """The shell with which a judge formats its outputs. Making one also hastens the next."""
    from ipykernel.zmqshell import ZMQInteractiveShell
    from traitlets.config import Config

    config = Config(HistoryManager={"enabled": False})
    ZMQInteractiveShell.instance(config=config, ipython_dir=folder)


@cache
def font_list() -> dict[str, bytes]:
    """Matplotlib's list of fonts, which a new Python would otherwise make on a cell's time.

    Each gets a copy, since in a shared folder one submission could spoil the next one's plots.
    """
    import matplotlib.font_manager  # which makes the list, the first time on this machine

    lists = Path(matplotlib.get_cachedir()).glob("fontlist-*.json")
    return {path.name: path.read_bytes() for path in lists}


def reseed() -> None:
    """Part a fork's random numbers from its siblings'. Python sees to its own `random`."""
    for name in ("numpy.random", "sympy.core.random"):
        if name in sys.modules:
            sys.modules[name].seed()


def _was_seeded_since(state: tuple[Any, ...]) -> bool:
    """An import that only draws numbers, as rich does, leaves the generator on its old track."""
    track = random.Random()
    track.setstate(state)
    return random.getrandbits(32) not in {track.getrandbits(32) for _ in range(10_000)}


def _is_numpy_seeded() -> bool:
    generators = sys.modules.get("numpy.random")
    return generators is not None and generators.get_bit_generator().seed_seq is None


@cache
def _draw() -> None:
    # A figure made through pyplot would load the inline backend, which must wait for a kernel.
    from matplotlib.pyplot import Figure

    figure = Figure()
    axes = figure.subplots()
    axes.scatter([0], [0])
    axes.plot([0], label="$x_1$")
    axes.legend()
    figure.savefig(io.BytesIO(), format="png")


def _roll() -> None:
    importlib.import_module("numpy.random")


@cache
def _add() -> None:
    import sympy

    x = sympy.Dummy()
    sympy.latex(sympy.simplify(sympy.Matrix([x + 1]).diff(x)))
    str(sympy.exp(x).subs(x, 0.5) + x)


def _as_in_a_notebook() -> None:
    """Imported without a kernel, pandas has taken this for a terminal."""
    sys.modules["pandas"].set_option("display.max_columns", 20)
