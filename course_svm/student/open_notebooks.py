"""Which notebooks are open in JupyterLab, where they may hold answers that are not yet saved.

If we rewrote such a file, JupyterLab would offer to reload it, and those answers would be lost. So
the server holds a lock beside each open notebook. A lock ends with its process, however that ends.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

LOOK_SECONDS = 0.5
CLOSING_SECONDS = 4.0  # in which the server learns that a tab was closed just now


def is_open(notebook: Path, patience: float = 0) -> bool:
    lock = _lock(notebook)
    try:
        if Path(lock.lock_file).exists():
            lock.acquire(timeout=patience)
    except Timeout:
        return True
    lock.release()
    return False


def _lock(notebook: Path) -> BaseFileLock:
    notebook = notebook.resolve()
    return FileLock(notebook.parent / ".ipynb_checkpoints" / f"{notebook.name}.open")


class Watch:
    """The server's side. `look` is to be called every LOOK_SECONDS."""

    def __init__(self, server: "ServerApp", layouts: Path) -> None:
        self._server, self._layouts, self._since = server, layouts, time.time()
        self._locks: dict[str, BaseFileLock] = {}
        self._reached: set[str] = set()  # the kernels to which a tab has ever been connected

    async def look(self) -> None:
        sessions = await self._server.session_manager.list_sessions()
        connected = [one for one in sessions if one["kernel"].get("connections")]
        self._reached |= {one["kernel"]["id"] for one in connected}
        # A kernel outlives its tab. A tab may have no kernel, or one that is still starting.
        known_by_kernel = {one["path"] for one in sessions if one["kernel"]["id"] in self._reached}
        names = {one["path"] for one in connected} | (self._tabs() - known_by_kernel)
        for name in self._locks.keys() - names:
            self._locks.pop(name).release()
        for name in names - self._locks.keys():
            path = Path(self._server.root_dir, name)
            with suppress(OSError):  # the folder may be read-only, or another server has the lock
                if path.suffix == ".ipynb" and path.is_file():
                    (lock := _lock(path)).acquire(timeout=0)
                    self._locks[name] = lock

    def _tabs(self) -> set[str]:
        """The files in the window that was used last. Older layouts are of closed windows too."""
        with suppress(OSError, ValueError, KeyError):  # there may be none yet
            files = self._layouts.glob("*.jupyterlab-workspace")
            saved, layout = max((file.stat().st_mtime, file) for file in files)
            if saved > self._since:
                return {key.partition(":")[2] for key in json.loads(layout.read_bytes())["data"]}
        return set()
