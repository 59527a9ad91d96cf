"""Who is running the current cell, for the few things that depend on it."""

import sys
from typing import Any

from IPython import get_ipython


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
