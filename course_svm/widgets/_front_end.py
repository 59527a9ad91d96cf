"""Who is running the current cell, for the few things that depend on it."""

import sys
from typing import Any

from IPython import get_ipython
from IPython.display import display

_WIDGET = "application/vnd.jupyter.widget-view+json"  # ipywidgets 7 and 8 agree on this output


def display_with_stand_in(model_id: str, stand_in: dict[str, str]) -> None:
    """Two outputs, as JupyterLab would prefer a dead widget to its stand-in in the same one."""
    widget = {"version_major": 2, "version_minor": 0, "model_id": model_id}
    display({_WIDGET: widget, "text/plain": ""}, raw=True)
    display(stand_in, raw=True)


def is_unattended() -> bool:
    """Whether a program such as nbconvert runs this cell, in which case it refuses `input()`."""
    return _request().get("content", {}).get("allow_stdin") is False


def is_colab_or_vs_code() -> bool:
    """Colab's kernel is a module of its own, and VS Code names each cell by an address."""
    cell = str(_request().get("metadata", {}).get("cellId"))
    return "google.colab" in sys.modules or cell.startswith("vscode-")


def _request() -> dict[str, Any]:
    """The message that asked the kernel to run this cell. Without a kernel it is empty."""
    kernel = getattr(get_ipython(), "kernel", None)
    return {} if kernel is None else kernel.get_parent()
