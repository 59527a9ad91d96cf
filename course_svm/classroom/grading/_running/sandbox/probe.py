"""Prove that confinement holds, by trying to get out of it, to a file and a socket of our own.

`obstacle` does so in a small process before any work is touched. Each kernel and judge does so
again before it runs any code.
"""

import ctypes
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path

from course_svm.classroom.grading._running.sandbox import launch
from course_svm.classroom.grading._running.sandbox.confine import confine

NOT_LINUX = "confinement needs Linux"
_MODE = 0o600
_IN_ALL_EVENTS = 0xFFF
_FEW_PROCESSES = 10


class _Unproven(Exception):
    pass


def obstacle() -> str:
    """Why this system cannot confine a process, or nothing if it can."""
    if sys.platform != "linux":
        return NOT_LINUX
    try:
        _prove()
    except _Unproven as why:
        return str(why)
    return ""


@cache  # only a success, as a failure may pass
def _prove() -> None:
    command = [sys.executable, "-P", "-m", __name__]
    with tempfile.TemporaryDirectory(prefix="course-svm-") as folder:
        done = subprocess.run(
            [*command, folder],
            env=launch.environment(()),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    if done.returncode:
        why = done.stderr.decode(errors="replace").strip().rpartition("\n")[-1]
        raise _Unproven(why or f"a trial of the confinement ended with code {done.returncode}")


def lay_bait(folder: Path) -> socket.socket:
    """Put a file and a listening socket in this new folder."""
    (folder / "file").write_bytes(b"bait")
    (folder / "file").chmod(_MODE)
    listener = socket.socket(socket.AF_UNIX)
    with chdir(folder):  # a socket's path may have only 107 bytes
        listener.bind("socket")
    listener.listen()
    return listener


def escape(bait: Path) -> str:
    """What this process can do that a confined one must not, or nothing."""
    file, libc = bait / "file", ctypes.CDLL(None)

    def change_mode() -> bool:
        file.chmod(0o666)
        return file.stat().st_mode & 0o777 != _MODE

    def connect() -> bool:
        with chdir(bait), socket.socket(socket.AF_UNIX) as line:
            return line.connect_ex("socket") == 0

    def watch() -> bool:
        return bool(libc.inotify_add_watch(libc.inotify_init(), bytes(file), _IN_ALL_EVENTS) >= 0)

    attempts: dict[str, Callable[[], object]] = {
        "read a file outside its folder": file.open,
        "write a file outside its folder": lambda: (bait / "new").write_bytes(b"x"),
        "empty a file outside its folder": lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
        "change the mode of a file outside its folder": change_mode,
        "connect to a socket": connect,
        "open a network socket": socket.socket,
        "make a system call that is not on the list": watch,
    }
    for deed, attempt in attempts.items():
        with suppress(OSError):
            if attempt():
                return f"a probe that was confined could still {deed}"
    return ""


def _trial(folder: Path) -> str:
    try:
        import landlock

        ctypes.set_errno(0)  # the binding takes any error left over for its own
        landlock.landlock_abi_version()
    except (ImportError, OSError, ValueError):  # it cannot read a release such as 6.1.123+
        return "this Linux kernel does not offer Landlock"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return "the libseccomp library is not installed"
    own = folder / "own"
    own.mkdir()
    os.chdir(own)
    with lay_bait(folder):
        try:
            confine(own, [], [], _FEW_PROCESSES)
            (own / "file").write_bytes(b"")  # ordinary work must still be possible
            threading.Thread().start()
        except (OSError, RuntimeError) as error:
            return f"a trial of the confinement failed ({' '.join(str(error).split())})"
        return escape(folder)


if __name__ == "__main__":
    sys.exit(_trial(Path(sys.argv[1])) or None)
