"""Hand out kernels, each with a folder of its own, and see that none outlives the grader."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Client, Connection, Pipe
from pathlib import Path
from typing import Any

import psutil
from jupyter_client import KernelManager
from jupyter_client.connect import KernelConnectionInfo, write_connection_file
from jupyter_client.kernelspec import NoSuchKernel

from course_svm._errors import CourseError
from course_svm._wording import TranslatableError
from course_svm.classroom._course.files import Files, write_folder
from course_svm.classroom.grading._running.sandbox import (
    JUDGE,
    START_ERROR,
    TOO_MANY_FILES,
    TOO_MANY_PROCESSES,
    launch,
    probe,
)
from course_svm.classroom.grading._running.sandbox.warm import font_list
from course_svm.locale import phrase

FORKING = launch.CAN_FORK
MB = 1_000_000
RESERVE_MB = 2000  # how much more than its limit a kernel may reserve, as libraries do
MAX_PROCESSES = 512  # of one kernel, threads included
MAX_NEW_FILES = 10_000
FILES_WORTH = 10  # a folder may grow by as much as this many of the largest files
NO_START = phrase("The kernel did not start. {cause}")
_IPYTHON_OPTIONS = [
    "--HistoryManager.hist_file=:memory:",
    # Left alone, exit() ends the kernel a moment later, and a later cell would get the blame.
    "--IPKernelApp.code_to_run=get_ipython().ask_exit = lambda: None",
]
# IPython runs `!command` in a pseudo-terminal, and a confined process may not open one.
_WITHOUT_TERMINAL = "--IPKernelApp.exec_lines=get_ipython().system = get_ipython().system_raw"


class MachineError(TranslatableError):
    """A failure that says nothing about the submission, which is worth trying again."""


class FalseStart(MachineError):
    """The kernel ended before it answered, so no cell has run."""


class Unconfined(CourseError):
    """Students' code was not run, because it could not be confined."""


def obstacle() -> str:
    """Why this machine's kernels cannot be confined, or nothing if they can."""
    return probe.obstacle() if FORKING else probe.NOT_LINUX


def refuse_unconfined(why: str, where: str = "this machine") -> None:
    if why:
        raise Unconfined(
            f"Students' code is not run on {where}, because {why}. Unconfined, it could read the "
            "masters and change grades. Grade on a Linux machine, in WSL 2 on Windows, or on Linux "
            "workers with `course-svm grade --scheduler ADDRESS`. If you trust all of the code, "
            "put `c.Grading.confine = False` in nbgrader_config.py."
        )


@dataclass(frozen=True)
class Sandbox:
    """What every kernel of one assignment is given, and what it is denied."""

    modules: tuple[str, ...]  # imported once, before the forks
    confine: bool
    readable: tuple[str, ...]
    hidden: tuple[str, ...]
    variables: tuple[str, ...]
    memory_mb: int
    file_mb: int
    is_trusted: bool = False  # the user's own code, which also runs where it cannot be confined

    @property
    def must_confine(self) -> bool:
        return self.confine and not self.is_trusted


@dataclass(frozen=True)
class Judge:
    process: psutil.Process
    home: Path
    connection: Connection


@dataclass(frozen=True)
class Kernel:
    process: psutil.Process
    home: Path
    connection: KernelConnectionInfo
    interrupt: Callable[[], object]
    judge: Judge | None = None


class Kernels:
    """A source of kernels that several threads may share. Closing it kills them all."""

    def __init__(self, sandbox: Sandbox, where: str = "this machine") -> None:
        why = obstacle() if sandbox.confine else ""
        if sandbox.must_confine:
            refuse_unconfined(why, where)
        self.sandbox, self.is_confined = sandbox, sandbox.confine and not why
        self.closed = False
        self.failure = ""  # why it closed by itself, if it did
        self._scratch = Path(tempfile.mkdtemp(prefix="course-svm-")).resolve()
        self._turn = threading.Lock()
        self._environment = launch.environment(sandbox.variables)
        if FORKING:
            self._server, self._line, _, self._errors = launch.server(self._environment)
            with suppress(OSError):  # if it has stopped, the first request will say why
                self._line.send(json.dumps(self._plan()).encode())
        else:
            font_list()  # before any thread needs it, and any clock runs

    def close(self) -> None:
        self.closed = True
        if FORKING:
            with self._turn, self._errors, self._server:  # waits for it
                self._line.close()  # which tells it to end
        shutil.rmtree(self._scratch, ignore_errors=True)

    @contextmanager
    def folder(self, files: Files) -> Iterator[Path]:
        """A scratch folder with these files in its subfolder `work`, where a process works."""
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as name:
            write_folder(Path(name, "work"), files)
            yield Path(name)

    @contextmanager
    def kernel(
        self, name: str, folder: Path, variables: dict[str, str], judges_folder: Path | None = None
    ) -> Iterator[Kernel]:
        """Start a kernel of the named kind, and kill it and its children afterwards.

        Given a `judges_folder`, a judge is started there too, with a line to the kernel.
        """
        manager = KernelManager(kernel_name=name)
        try:
            spec = manager.kernel_spec
        except NoSuchKernel:
            why = phrase("The Jupyter kernel {name!r} is not installed.")
            raise TranslatableError(why, name=name) from None
        assert spec is not None
        options = _IPYTHON_OPTIONS if any("ipykernel" in word for word in spec.argv) else []
        variables = {**spec.env, **variables}
        start = self._forked if FORKING else self._spawned
        with ExitStack() as stack:
            try:
                kernel = start(stack, manager, options, variables, folder, judges_folder)
            except OSError as error:
                raise MachineError(NO_START, cause=str(error)) from error
            except psutil.NoSuchProcess as error:
                raise FalseStart(phrase("The kernel or its judge ended as it started.")) from error
            yield kernel

    def _forked(
        self,
        stack: ExitStack,
        manager: KernelManager,
        options: list[str],
        variables: dict[str, str],
        folder: Path,
        judges_folder: Path | None,
    ) -> Kernel:
        home = _new_home(folder)
        # A socket's path may have only 107 bytes, so each side takes a short way to the folder.
        manager.connection_file, connection = write_connection_file(
            str(home / "k.json"), transport="ipc", ip=f"../{home.name}/k", key=_key().encode()
        )
        shortcut = os.open(home, os.O_RDONLY)
        stack.callback(os.close, shortcut)
        connection["ip"] = f"/proc/self/fd/{shortcut}/k"
        if options and self.is_confined:
            options = [*options, _WITHOUT_TERMINAL]
        command, judge, lines = manager.format_kernel_cmd(options), None, []
        if judges_folder:
            (ours, to_us), (kernels, to_kernel) = Pipe(), Pipe()
            judges_home, lines = _new_home(judges_folder), [kernels]
            pid = self._fork(
                stack, [command[0], "-m", JUDGE], judges_home, variables, [to_us, to_kernel]
            )
            judge = Judge(psutil.Process(pid), judges_home, stack.enter_context(ours))
        pid = self._fork(stack, command, home, variables, lines)
        interrupt = partial(os.killpg, pid, signal.SIGINT)
        return Kernel(psutil.Process(pid), home, connection, interrupt, judge)

    def _fork(
        self,
        stack: ExitStack,
        command: list[str],
        home: Path,
        variables: dict[str, str],
        lines: list[Connection],
    ) -> int:
        """The new process takes over the `lines`."""
        request: list[object] = ["start", str(home), command, variables | _places(home)]
        pid: int = self._ask(request, [line.fileno() for line in lines])
        for line in lines:
            line.close()
        stack.callback(self._stop, pid)
        return pid

    def _stop(self, pid: int) -> None:
        excess = "" if self.closed else self._ask(["stop", pid], [])
        if excess == TOO_MANY_PROCESSES:
            why = phrase("The code ran over {limit} processes and threads at once.")
            raise TranslatableError(why, limit=MAX_PROCESSES)
        if excess == TOO_MANY_FILES:
            why = phrase(
                "The code wrote over {files} files, or over {size} MB ({times} times "
                "c.Grading.file_mb)."
            )
            size = FILES_WORTH * self.sandbox.file_mb
            raise TranslatableError(why, files=MAX_NEW_FILES, size=size, times=FILES_WORTH)

    def _spawned(
        self,
        stack: ExitStack,
        manager: KernelManager,
        options: list[str],
        variables: dict[str, str],
        folder: Path,
        judges_folder: Path | None,
    ) -> Kernel:
        home, judge = _new_home(folder), None
        manager.connection_file = str(home / "k.json")
        variables = self._environment | variables
        if judges_folder:
            variables["COURSE_SVM_KEY"] = _key()
            python = manager.format_kernel_cmd()[0]
            judge, variables["COURSE_SVM_JUDGE"] = _spawn_judge(
                stack, python, judges_folder, variables
            )
        if options:  # as in a fork, the libraries load before any cell's time begins
            imports = [f"__import__({name!r});" for name in self.sandbox.modules]
            options = [*options, *(f"--IPKernelApp.exec_lines={line}" for line in imports)]
        manager.start_kernel(
            extra_arguments=options,
            cwd=str(folder / "work"),
            env=variables | _places(home),
            stdout=subprocess.DEVNULL,
            stderr=stack.enter_context((home / START_ERROR).open("wb")),
        )
        stack.callback(manager.shutdown_kernel, now=True)
        process = psutil.Process(getattr(manager.provisioner, "pid"))  # noqa: B009
        stack.callback(_kill_children, process)
        return Kernel(process, home, manager.get_connection_info(), manager.interrupt_kernel, judge)

    def _plan(self) -> dict[str, object]:
        return {
            **vars(self.sandbox),
            "confine": self.is_confined,  # if the server then cannot, no kernel starts
            "scratch": str(self._scratch),
            "file_bytes": self.sandbox.file_mb * MB,
            "folder_bytes": FILES_WORTH * self.sandbox.file_mb * MB,
            "files": MAX_NEW_FILES,
            "processes": MAX_PROCESSES,
            # The watchdog enforces the limit on memory in use. This catches one huge request.
            "address_bytes": (self.sandbox.memory_mb + RESERVE_MB) * MB,
        }

    def _ask(self, request: list[object], sockets: list[int]) -> Any:
        with self._turn:
            with suppress(OSError, ValueError):
                socket.send_fds(self._line, [json.dumps(request).encode()], sockets)
                return json.loads(self._line.recv(32))
            if not self.closed:
                self._errors.seek(0)
                cause = _last_line(self._errors.read()) or "Run this again."
                self.failure = f"The process that starts the kernels stopped. {cause}"
                self.closed = True
        raise MachineError(self.failure or "Grading was stopped.")


def _spawn_judge(
    stack: ExitStack, python: str, judges_folder: Path, variables: dict[str, str]
) -> tuple[Judge, str]:
    """The judge, and the address at which it waits for the kernel."""
    home = _new_home(judges_folder)
    process = subprocess.Popen(
        [python, "-m", JUDGE],
        cwd=judges_folder / "work",
        env=variables | _places(home),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stack.enter_context((home / START_ERROR).open("wb")),
        encoding="ascii",
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdout
    if not (address := process.stdout.readline().strip()):
        raise MachineError(f"The judge did not start. {last_words(home)}".strip())
    connection = Client(("127.0.0.1", int(address)), authkey=variables["COURSE_SVM_KEY"].encode())
    return Judge(psutil.Process(process.pid), home, stack.enter_context(connection)), address


def _kill_children(kernel: psutil.Process) -> None:
    """Windows has no group of processes that would end with the kernel."""
    with suppress(psutil.Error):
        for child in kernel.children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _new_home(folder: Path) -> Path:
    home = Path(tempfile.mkdtemp(dir=folder, prefix=""))
    if not FORKING:  # or the server sees to it, having matplotlib at hand
        write_folder(home, font_list())
    return home


def _places(home: Path) -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR"), str(home))


def last_words(home: Path) -> str:
    report = home / START_ERROR
    return _last_line(report.read_bytes()) if report.is_file() else ""


def _last_line(stderr: bytes) -> str:
    return stderr.decode(errors="replace").strip().rpartition("\n")[-1]


def _key() -> str:
    return secrets.token_hex()
