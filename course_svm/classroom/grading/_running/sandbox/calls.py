"""The system calls that confined code may make. Any other fails as if Linux did not have it.

Each release of Linux adds calls, and Landlock does not cover them all. So this lists what is
allowed. Libraries are used to older kernels, and fall back on the older calls that are here.
"""

import errno
import os
import socket
from functools import cache
from typing import Any

# These touch only the process itself, what it has open, or paths that Landlock rules on.
_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile splice
    tee copy_file_range close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate
    fadvise64 readahead creat stat lstat fstat newfstatat statx statfs fstatfs access faccessat
    faccessat2 getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2
    link linkat symlink symlinkat unlink unlinkat readlink readlinkat mknod mknodat umask

    brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock munlockall
    memfd_create mbind get_mempolicy set_mempolicy membarrier pkey_alloc pkey_free pkey_mprotect

    fork vfork execve execveat exit exit_group wait4 waitid pidfd_open futex futex_waitv rseq
    set_tid_address set_robust_list arch_prctl prctl riscv_flush_icache riscv_hwprobe
    getpid getppid gettid getpgid getpgrp getsid getgroups capget getuid geteuid getresuid getgid
    getegid getresgid setuid setreuid setresuid setgid setregid setresgid
    getrlimit setrlimit getrusage getpriority getcpu times sysinfo uname getrandom
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_getattr
    sched_get_priority_max sched_get_priority_min

    kill tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack signalfd signalfd4 pause restart_syscall

    time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm getitimer setitimer
    timer_create timer_delete timer_gettime timer_settime timer_getoverrun
    timerfd_create timerfd_gettime timerfd_settime

    select pselect6 poll ppoll epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 bind listen accept accept4 shutdown getsockname getpeername
    getsockopt setsockopt sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg
"""
# These succeed and do nothing, because ordinary code such as shutil.copy makes them. Landlock
# covers neither a file's attributes nor another process's share of the processor, and a process
# that left its group would outlive the kernel.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid
    setpriority sched_setaffinity sched_setparam sched_setscheduler
"""
_FORBIDDEN = "connect truncate shmget msgget"
# These get the answer of a file system that lacks them, for which callers are prepared.
_UNSUPPORTED = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr fallocate"

# Other requests change a file's flags, take a lease on it, or have signals sent to any process.
_IOCTLS = "TCGETS TIOCGWINSZ FIONREAD FIONBIO FIOCLEX FIONCLEX"
_FCNTLS = """
    F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW
    F_OFD_GETLK F_OFD_SETLK F_OFD_SETLKW F_GETPIPE_SZ F_SETPIPE_SZ
"""
_NEW_NAMESPACE_OR_PARENT = 0x7E028000  # flags of `clone`
_AF_NETLINK = 16
_SOCKET_TYPE = 0xF  # the rest of that argument holds flags
_NO_SUCH_NAME = -1


@cache
def allow_list() -> Any:
    """The filter, which a server can make once and each of its forks then loads."""
    from pyseccomp import ALLOW, ERRNO, Arch, SyscallFilter, resolve_syscall

    calls = SyscallFilter(ERRNO(errno.ENOSYS))
    answers = {
        _ALLOWED: ALLOW,
        _IGNORED: ERRNO(0),
        _FORBIDDEN: ERRNO(errno.EACCES),
        _UNSUPPORTED: ERRNO(errno.EOPNOTSUPP),
    }
    for names, answer in answers.items():
        for name in names.split():
            # An older libseccomp does not know the newest calls, which then stay refused.
            if resolve_syscall(Arch.NATIVE, name) != _NO_SUCH_NAME:
                calls.add_rule(answer, name)
    _allow_harmless_uses(calls)
    _allow_waiting_sockets(calls)
    return calls


def _allow_harmless_uses(calls: Any) -> None:
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

    for call, module, names in [("ioctl", termios, _IOCTLS), ("fcntl", fcntl, _FCNTLS)]:
        for name in filter(vars(module).__contains__, names.split()):
            calls.add_rule(ALLOW, call, Arg(1, EQ, getattr(module, name)))
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACE_OR_PARENT, 0))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))  # its own limits
    # Before Linux 6.2, Landlock lets a file be emptied by an `open` that does not ask to write.
    for call, flags in [("open", 1), ("openat", 2)]:
        calls.add_rule(ALLOW, call, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        for writing in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, call, Arg(flags, MASKED_EQ, os.O_ACCMODE, writing))


def _allow_waiting_sockets(calls: Any) -> None:
    """Leave one kind of socket: a local stream that waits for the grader to connect to it."""
    from pyseccomp import ALLOW, EQ, ERRNO, GE, MASKED_EQ, Arg

    for call in ("socket", "socketpair"):
        for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):  # a datagram needs no connection
            is_local = Arg(0, EQ, socket.AF_UNIX)
            calls.add_rule(ALLOW, call, is_local, Arg(1, MASKED_EQ, _SOCKET_TYPE, kind))
    for family in range(socket.AF_UNIX + 1, _AF_NETLINK):
        calls.add_rule(ERRNO(errno.EACCES), "socket", Arg(0, EQ, family))
    # ZeroMQ asks netlink for the interfaces, and aborts on any other refusal than this.
    calls.add_rule(ERRNO(errno.EOPNOTSUPP), "socket", Arg(0, GE, _AF_NETLINK))


def signal_only_itself() -> None:
    """A filter cannot tell a process's children from strangers, so it spares them all."""
    from pyseccomp import ALLOW, ERRNO, NE, Arg, SyscallFilter

    calls = SyscallFilter(ALLOW)
    for call in ("kill", "tgkill"):
        calls.add_rule(ERRNO(errno.EPERM), call, Arg(0, NE, os.getpid()))
    calls.load()
