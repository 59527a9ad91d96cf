"""The fork server: import the libraries once, then fork a kernel for each request (Linux only).

It is a fresh interpreter with a bare environment, and it is told of folders but never of what
they hold. So a kernel inherits no master, no other student's work and no secret. When its line
to the grader closes, however the grader ended, it kills every kernel and removes their folders.
"""

import ctypes
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from course_svm.classroom.grading._running.sandbox import (
    JUDGE,
    START_ERROR,
    TOO_MANY_FILES,
    TOO_MANY_PROCESSES,
    calls,
    lean,
    probe,
    watch,
)
from course_svm.classroom.grading._running.sandbox import confine as _confine
from course_svm.classroom.grading._running.sandbox.warm import font_list, make_shell, reseed, warm

_PROJECT_FILES = (".git", "pyproject.toml", "nbgrader_config.py")
_PR_SET_PDEATHSIG = 1
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
_LONGEST_REQUEST = 100_000  # bytes
_WATCH_SECONDS = 0.1


class Server:
    def __init__(self, plan: dict[str, Any], line: socket.socket, can_fork: bool) -> None:
        self.plan, self.line = plan, line
        self.kernels: dict[int, Path] = {}  # the folder of each
        self.excesses: dict[int, str] = {}  # of the kernels that were killed for one
        self.room = cache(self._room)  # a folder keeps its first, however often its kernel restarts
        self.confined = plan["confine"]
        bindings = ["landlock", "pyseccomp"] if self.confined else []
        # If it cannot, each child starts Python afresh.
        self.can_fork = warm([*bindings, *plan["modules"]]) and can_fork
        folders = [Path(entry) for entry in sys.path if Path(entry).is_dir()]
        self.projects = list(filter(_is_project, folders))
        self.libraries = [
            f for f in folders if f not in self.projects and any(f.glob("*.dist-info"))
        ]
        self.loose_packages = _imported_from_outside(self.libraries)
        self.readable = cache(self._readable)
        self.fonts = font_list()
        make_shell(tempfile.mkdtemp(dir=plan["scratch"]))
        if self.confined:
            calls.allow_list()
            self.bait = Path(tempfile.mkdtemp(dir=plan["scratch"]))
            self.listener = probe.lay_bait(self.bait)
        gc.freeze()  # or the first collection in each kernel would copy the whole heap

    def start(self, sockets: list[int], home: str, argv: list[str], env: dict[str, str]) -> int:
        readable = self.readable(argv[0]) if self.confined else []
        self.room(folder := Path(home).parent)
        if pid := os.fork():
            self.kernels[pid] = folder
            for one in sockets:
                os.close(one)
            return pid
        try:
            for one in sockets:
                os.set_inheritable(one, True)
            env["COURSE_SVM_SOCKETS"] = " ".join(map(str, sockets))
            self._enter(Path(home), env, readable)
            self._become(argv)
        except BaseException:
            with Path(home, START_ERROR).open("a", encoding="utf-8") as log:
                traceback.print_exc(file=log)
        finally:
            os._exit(1)

    def stop(self, pid: int) -> str:
        """Kill a kernel, and say what it had too many of, if anything."""
        self.inspect([pid])
        _kill(pid)
        del self.kernels[pid]
        os.waitpid(pid, 0)
        return self.excesses.pop(pid, "")

    def inspect(self, kernels: list[int]) -> None:
        if not (self.confined and kernels):
            return
        processes = watch.processes(kernels)
        for pid in set(kernels) - set(self.excesses):
            room = self.room(self.kernels[pid])
            if processes[pid] > self.plan["processes"]:
                self.excesses[pid] = TOO_MANY_PROCESSES
            elif watch.load(self.kernels[pid], room).exceeds(room):
                self.excesses[pid] = TOO_MANY_FILES
            if pid in self.excesses:
                _kill(pid)

    def serve(self) -> None:
        """Answer the grader until its line closes, and between requests watch the kernels."""
        due = 0.0
        while True:
            if time.monotonic() > due:
                self.inspect(list(self.kernels))
                due = time.monotonic() + _WATCH_SECONDS
            if select.select([self.line], [], [], _WATCH_SECONDS)[0]:
                request, sockets, *_ = socket.recv_fds(self.line, _LONGEST_REQUEST, 2)
                if not request:
                    return
                verb, *details = json.loads(request)
                reply = self.start(sockets, *details) if verb == "start" else self.stop(*details)
                self.line.send(json.dumps(reply).encode())

    def _room(self, folder: Path) -> watch.Load:
        given = watch.load(folder)
        return watch.Load(given.files + self.plan["files"], given.size + self.plan["folder_bytes"])

    def _readable(self, program: str) -> list[Path]:
        executable = Path(shutil.which(program) or sys.executable)
        prefixes = [Path(sys.prefix), Path(sys.base_prefix), executable.parent.parent]
        return _confine.readable_paths(
            [*prefixes, executable.resolve().parent.parent],
            [*self.libraries, *self.loose_packages, *map(Path, self.plan["readable"])],
            [*map(Path, self.plan["hidden"]), Path(self.plan["scratch"]), *self.projects],
        )

    def _enter(self, home: Path, env: dict[str, str], readable: list[Path]) -> None:
        """Give this new process its own folder, limits and randomness, and shut it in."""
        import resource

        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        # In `home`, which is new: an earlier kernel may have left links in the rest of the folder.
        log = os.open(home / START_ERROR, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        for stream, target in enumerate([nowhere, nowhere, log]):
            os.dup2(target, stream)
        self.line.close()
        for name, fonts in self.fonts.items():
            (home / name).write_bytes(fonts)
        os.chdir(home.parent / "work")
        os.environ.update(env)
        tempfile.tempdir = None
        self._link_loose_packages(Path(tempfile.mkdtemp()))
        reseed()
        limits = {
            resource.RLIMIT_FSIZE: self.plan["file_bytes"],
            resource.RLIMIT_DATA: self.plan["address_bytes"],
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            with suppress(ValueError):  # the system's own limit is lower already
                resource.setrlimit(kind, (limit, limit))
        if self.confined:
            self.listener.close()
            _confine.confine(home.parent, readable, self.libraries, self.plan["processes"])
            if escape := probe.escape(self.bait):
                raise PermissionError(escape)
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would undo it

    def _link_loose_packages(self, links: Path) -> None:
        """Let a new interpreter find them, although it may not list the folders they lie in."""
        for package in self.loose_packages:
            (links / package.name).symlink_to(package)
        paths = filter(None, [str(links), os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join(paths)

    def _become(self, argv: list[str]) -> NoReturn:
        is_this_python = self.can_fork and argv[0] == sys.executable
        if is_this_python and JUDGE in argv:
            sys.path.append("")  # for the instructor's modules
            importlib.import_module(JUDGE).main()
        if is_this_python and "ipykernel_launcher" in argv:
            sys.argv = argv[argv.index("ipykernel_launcher") :]
            lean.main(sys.argv[1:])
        os.execvp(argv[0], argv)


def _kill(pid: int) -> None:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)


def _is_project(folder: Path) -> bool:
    """An editable install puts a whole clone on the import path, masters and history included."""
    return any((folder / name).exists() for name in _PROJECT_FILES)


def _imported_from_outside(libraries: list[Path]) -> set[Path]:
    """The packages and modules, imported so far, that lie in none of these folders."""
    found = set()
    for name, module in list(sys.modules.items()):
        is_top = "." not in name and name != "__main__" and name not in sys.stdlib_module_names
        if is_top and (file := getattr(module, "__dict__", {}).get("__file__")):
            found.add(Path(file).parent if Path(file).stem == "__init__" else Path(file))
    return {package for package in found if package.parent not in libraries}


def main() -> None:
    del sys.path[0]  # our working directory; each kernel adds its own
    gc.disable()  # importing makes no garbage worth the time of looking for it
    line = socket.socket(fileno=os.dup(0))
    can_fork = warm(sys.argv[1:])
    if not (message := line.recv(_LONGEST_REQUEST)):
        os._exit(0)  # there was nothing to run after all
    plan = json.loads(message)
    os.chdir(plan["scratch"])
    server = Server(plan, line, can_fork)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    try:
        server.serve()
    finally:
        for pid in list(server.kernels):
            server.stop(pid)
        shutil.rmtree(plan["scratch"], ignore_errors=True)
        os._exit(0)  # tidying a large heap takes a second that nobody needs


if __name__ == "__main__":
    main()
