"""Shut a Linux process in. Landlock decides which files it may touch, and seccomp which calls.

Neither needs root, and neither can be undone by the process or by any that it starts.
"""

import ctypes
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from course_svm.classroom.grading._running.sandbox import account, calls

_SOFTWARE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_SYSTEM = (
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/mime.types", "/etc/fonts"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/ssl/openssl.cnf", "/etc/R"),
    *("/etc/matplotlibrc", "/var/cache/fontconfig", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system", "/sys/fs/cgroup"),
)
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11


def readable_paths(
    prefixes: Iterable[Path], more: Iterable[Path], hidden: list[Path]
) -> list[Path]:
    """The software under each prefix, and `more`, less whatever is `hidden` inside them.

    A prefix is never opened whole, as a course or a clone may itself be the virtual environment.
    """
    prefixes = {Path("/"), Path("/usr"), Path("/usr/local"), *prefixes}
    masters = "lib*/python*/*-packages/course_svm_instructor"
    hidden = [*hidden, *(path for prefix in prefixes for path in prefix.glob(masters))]
    hidden = [path.resolve() for path in hidden if path.exists()]
    software = [prefix / name for prefix in prefixes for name in _SOFTWARE]
    found = {path.resolve() for path in [*software, *map(Path, _SYSTEM), *more] if path.exists()}
    return [part for path in found for part in _without(path, hidden)]


def _without(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with something to hide is allowed entry by entry."""
    inside = [secret for secret in hidden if secret.is_relative_to(path)]
    if not inside:
        yield path
    elif path not in inside:
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without(entry, inside)


def confine(own: Path, readable: list[Path], listable: list[Path], processes: int) -> None:
    """From now on, write only under `own`, read only that and `readable`, and connect nowhere."""
    allowed = calls.allow_list()
    account.stand_alone(processes)
    _confine_files(own, readable, listable)
    _confine_signals()
    allowed.load()


def _confine_files(own: Path, readable: list[Path], listable: list[Path]) -> None:
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)
    rules = Ruleset()
    rules.allow(own, rules=FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK))
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(*listable, rules=FSAccess.READ_DIR)
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    for path in filter(Path.exists, [*readable, Path("/proc/self")]):
        rules.allow(path, rules=read | FSAccess.READ_DIR if path.is_dir() else read)
    rules.apply()


def _confine_signals() -> None:
    """Keep the process from signalling the grader or another kernel."""
    from landlock import plumbing

    if plumbing.landlock_abi_version() >= 6:  # Linux 6.12
        # The binding predates scopes, the third field of the kernel's landlock_ruleset_attr.
        fields = (ctypes.c_uint64 * 3)(0, 0, _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS)
        pointer = ctypes.cast(fields, ctypes.POINTER(plumbing.RulesetAttr))
        plumbing.get_restrict_self()(
            plumbing.get_create_ruleset()(pointer, ctypes.sizeof(fields), 0), 0
        )
    else:
        calls.signal_only_itself()
