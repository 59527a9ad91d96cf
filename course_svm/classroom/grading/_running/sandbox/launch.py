"""Start the fork server. This imports next to nothing, so a command can call it before all else."""

import os
import site
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, NamedTuple

from course_svm.classroom.grading._running.sandbox import JUDGE_MODULES

CAN_FORK = sys.platform == "linux"
_HARMLESS_VARIABLES = (
    *("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "MPLCONFIGDIR"),
    *("PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONUTF8", "PYTHONHASHSEED", "VIRTUAL_ENV"),
    *("CONDA_PREFIX", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "SYSTEMDRIVE", "USERNAME"),
)
_FIXED_VARIABLES = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # read before a kernel can set it
    "JOBLIB_MULTIPROCESSING": "0",
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
}
# What nearly every assignment imports, and the judge always does.
_USUAL_MODULES = (*JUDGE_MODULES, "matplotlib.pyplot")


class Started(NamedTuple):
    """A server that waits for its plan. It ends when the line is closed."""

    process: "subprocess.Popen[bytes]"
    line: socket.socket
    environment: dict[str, str]
    errors: IO[bytes]  # what it writes to stderr


_waiting: list[Started] = []


def head_start() -> None:
    """Have a server import the usual libraries while this process imports nbgrader."""
    if CAN_FORK and not _waiting:
        _waiting.append(_start(environment(()), _USUAL_MODULES))


def server(variables: dict[str, str]) -> Started:
    if _waiting and _waiting[0].environment == variables:
        return _waiting.pop()
    return _start(variables, ())


def _start(variables: dict[str, str], modules: tuple[str, ...]) -> Started:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    errors = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the server)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.server", *modules],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd="/",
            env=variables,
            start_new_session=True,  # so that it outlives a kill of the grader's group, to tidy up
        )
    return Started(process, ours, variables, errors)


def environment(also: tuple[str, ...]) -> dict[str, str]:
    kept = {name: os.environ[name] for name in (*_HARMLESS_VARIABLES, *also) if name in os.environ}
    # Python would look for the packages of `pip install --user` in the kernel's own, empty home.
    kept["PYTHONUSERBASE"] = site.getuserbase()
    if paths := os.environ.get("PYTHONPATH"):
        kept["PYTHONPATH"] = os.pathsep.join(
            str(Path(p).resolve()) for p in paths.split(os.pathsep)
        )
    return _FIXED_VARIABLES | kept
