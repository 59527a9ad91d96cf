"""IPython's kernel for one client that asks one thing at a time (Linux only).

The shell, the settings and the messages are ipykernel's own. Left out are the threads that let a
person interrupt, debug and complete, through which a short cell takes longer to pass than to run.
"""

import asyncio
import codecs
import fcntl
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import zmq
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.application import BaseIPythonApplication
from jupyter_client.session import Session
from tornado.ioloop import IOLoop

from course_svm.classroom.grading._running.sandbox.messages import receive

_PIPE_BYTES = 2**20
_PAUSE_SECONDS = 0.02  # in which lines gather, so that each need not be a message


class _Stream:
    """Standard output or error, turned into a pipe, so that a subprocess is heard too."""

    def __init__(self, name: str, number: int) -> None:
        self.name = name
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._exit, self._entrance = os.pipe()
        os.set_blocking(self._exit, False)
        with suppress(OSError):  # a user's pipes have a quota, and a small one is only slower
            fcntl.fcntl(self._exit, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        os.dup2(self._entrance, number)
        self.file = open(  # noqa: SIM115  (for as long as the kernel lives)
            number, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
        )
        setattr(sys, name, self.file)

    def fileno(self) -> int:
        return self._exit

    def read(self) -> str:
        with suppress(BlockingIOError):
            return self._decoder.decode(os.read(self._exit, _PIPE_BYTES))
        return ""


class _Session(Session):
    """Sends what has been printed before any other message, so the outputs keep their order."""

    _streams: tuple[_Stream, ...] = ()
    _turn = threading.RLock()

    def listen(self, iopub: zmq.Socket[bytes]) -> None:
        self.iopub, self.request = iopub, dict[str, Any]()
        self._streams = _Stream("stdout", 1), _Stream("stderr", 2)
        with _uninterrupted():  # which the thread inherits
            threading.Thread(target=self._relay, daemon=True).start()

    def send(self, *arguments: Any, **options: Any) -> Any:
        if os.getpid() != self.pid:  # a fork of the kernel, which cannot use its sockets
            return None
        for stream in self._streams:
            with suppress(OSError, ValueError):  # a notebook may have closed it
                stream.file.flush()
        with _uninterrupted(), self._turn:
            self._send_printed()
            return super().send(*arguments, **options)

    def _send_printed(self) -> None:
        for stream in self._streams:
            if text := stream.read():
                content = {"name": stream.name, "text": text}
                super().send(self.iopub, "stream", content, self.request)

    def _relay(self) -> None:
        """Keep the pipes from filling up during a long cell."""
        while True:
            select.select(self._streams, [], [])
            time.sleep(_PAUSE_SECONDS)
            with self._turn:
                self._send_printed()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Half of a message would spoil the next one too."""
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def main(argv: list[str]) -> None:
    ZMQInteractiveShell.clear_instance()  # the judges'
    app: Any = IPKernelApp.instance()
    BaseIPythonApplication.initialize(app, argv)  # the options and the files of settings
    app.session = _Session(parent=app)
    app.init_connection_file()
    context = zmq.Context()
    shell, iopub = context.socket(zmq.ROUTER), context.socket(zmq.XPUB)
    iopub.setsockopt(zmq.XPUB_NODROP, True)  # wait for a slow reader
    shell.bind(f"ipc://{app.ip}-{app.shell_port}")
    iopub.bind(f"ipc://{app.ip}-{app.iopub_port}")
    inherited = {name: getattr(app, name) for name in ("session", "profile_dir", "log")}
    app.kernel = app.kernel_class.instance(parent=app, iopub_socket=iopub, **inherited)
    for step in ("signal", "pdb", "path", "shell", "gui_pylab", "extensions", "code"):
        getattr(app, f"init_{step}")()
    _read_each_cell_once(app.shell)
    app.log.disabled = True  # or it would write into a cell
    app.session.listen(iopub)  # only now, so that the grader can read why a start has failed
    iopub.recv()  # the client's subscription, before which outputs would be lost
    asyncio.run(_serve(app.kernel, app.session, shell))


def _read_each_cell_once(shell: Any) -> None:
    """Kernel and shell would each translate a cell's magics, and compile it to find an `await`."""
    magics, is_async = shell.input_transformer_manager, shell.should_run_async
    magics.transform_cell = lru_cache(1)(magics.transform_cell)
    shell.events.register("pre_execute", magics.transform_cell.cache_clear)

    def should_run_async(raw: str, **more: Any) -> bool:
        code = more.get("transformed_cell") or raw
        return ("await" in code or "async" in code) and is_async(raw, **more)

    shell.should_run_async = should_run_async


async def _serve(kernel: Any, session: _Session, shell: zmq.Socket[bytes]) -> None:
    # What the kernel looks at when a cell awaits something.
    kernel.io_loop = IOLoop.current()
    kernel.shell_channel_thread = SimpleNamespace(parent_thread=threading.main_thread())
    while True:
        client, request = receive(session, shell)
        session.request, kind, content = request, request["msg_type"], request["content"]
        kernel.set_parent(client, request)
        if kind == "execute_request":
            code, silent = content["code"], content["silent"]
            signal.signal(signal.SIGINT, signal.default_int_handler)
            reply = await kernel.do_execute(code, silent, store_history=not silent)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            session.send(shell, "execute_reply", reply, request, client)
        elif kind == "kernel_info_request":
            await kernel.kernel_info_request(shell, client, request)
        else:  # for a widget
            kernel.shell_handlers[kind](shell, client, request)
        session.send(session.iopub, "status", {"execution_state": "idle"}, request)
        await asyncio.sleep(0)  # a turn for the tasks that the cell has started
