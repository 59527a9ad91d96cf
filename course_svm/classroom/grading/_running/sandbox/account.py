"""Take root's powers from a Linux process, and bound how many processes it may start.

Linux counts processes by user, and never stops root. So a limit holds, and leaves the other
kernels alone, only if each kernel is counted as a user of its own.
"""

import ctypes
import os
import secrets
from contextlib import suppress

_UNUSED_IDS = range(0x7000_0000, 0x7FFE_0000)  # above those that accounts and containers get
_CAP_DAC_OVERRIDE, _CAP_KILL, _CAP_SETUID, _CAP_SETPCAP = 1, 5, 7, 8
_CAPABILITY_VERSION = 0x20080522
_PR_SET_SECUREBITS, _KEEP_POWERS_AS_ANY_USER = 28, 0b100
_PR_CAP_AMBIENT, _RAISE = 47, 2
_CLONE_NEWUSER = 0x1000_0000


def stand_alone(processes: int) -> None:
    """Where a container allows neither way, only the server's watch bounds the processes."""
    import resource

    libc = ctypes.CDLL(None, use_errno=True)
    header, powers = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, powers)
    if _become_new_user(libc, powers[0]) or libc.unshare(_CLONE_NEWUSER) == 0:
        with suppress(ValueError):  # the system's own limit is lower already
            resource.setrlimit(resource.RLIMIT_NPROC, (processes, processes))
    # Root's Python may lie in root's home. So one power stays, for the files that Landlock allows.
    kept = powers[0] & 1 << _CAP_DAC_OVERRIDE
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept, kept)):
        raise OSError(ctypes.get_errno(), "Root's powers could not be given up")
    if kept:  # for the programs that it starts, too
        _prctl(libc, _PR_CAP_AMBIENT, _RAISE, _CAP_DAC_OVERRIDE)


def _become_new_user(libc: ctypes.CDLL, powers: int) -> bool:
    """Only if the grader will still be able to stop that user's processes and remove its files."""
    needed = (_CAP_DAC_OVERRIDE, _CAP_KILL, _CAP_SETUID, _CAP_SETPCAP)
    if not all(powers >> one & 1 for one in needed):
        return False
    user = secrets.choice(_UNUSED_IDS)
    if _prctl(libc, _PR_SET_SECUREBITS, _KEEP_POWERS_AS_ANY_USER) or libc.setuid(user):
        return False
    os.environ.setdefault("USER", "nobody")  # since /etc/passwd has no name for it
    return True


def _prctl(libc: ctypes.CDLL, option: int, first: int, second: int = 0) -> int:
    return int(libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))
