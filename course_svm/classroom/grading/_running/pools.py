"""Where jobs run: on this machine's cores, or on a Dask cluster. Both call the same `execute`."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from course_svm._errors import CourseError
from course_svm.classroom.grading._running.execute import Job, execute
from course_svm.classroom.grading._running.kernels import (
    Kernels,
    Sandbox,
    Unconfined,
    obstacle,
    refuse_unconfined,
)

CLUSTER_PATIENCE = 30  # seconds to wait for the scheduler, and then for a first worker
FILES_PER_JOB = 40  # that the grader holds open for a kernel and its judge, with some to spare
FILES_BESIDES = 40


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Job], Future[list[NotebookNode]]]
    width: int  # how many jobs run at once
    warning: str  # to be shown before any does
    check: Callable[[], None]  # raises CourseError if the pool itself has broken down


@contextmanager
def local_pool(sandbox: Sandbox, jobs: int | None) -> Iterator[Pool]:
    """Threads are enough here: each only passes messages to a kernel, which is a process."""
    width = _make_room(jobs or _cores())
    # The kernels close first, which makes every thread give up at once.
    with ThreadPoolExecutor(width) as threads, closing(Kernels(sandbox)) as kernels:

        def check() -> None:
            if kernels.failure:
                raise CourseError(kernels.failure)

        warning = _warning(sandbox, "this machine")
        yield Pool(lambda job: threads.submit(execute, job, kernels), width, warning, check)


@contextmanager
def cluster_pool(address: str, sandbox: Sandbox, jobs: int | None) -> Iterator[Pool]:
    """Jobs and results travel by value, so the workers need no access to the course folder."""
    with _connected(address, sandbox.must_confine) as client:
        executor = client.get_executor(pure=False)
        unsettled: set[Future[list[NotebookNode]]] = set()  # running, or refused by their worker

        def settle(future: Future[list[NotebookNode]]) -> None:
            if not _refusal(future):
                unsettled.discard(future)

        def submit(job: Job) -> Future[list[NotebookNode]]:
            future = executor.submit(_run_on_worker, _Parcel(job), _Parcel(sandbox))
            unsettled.add(future)
            future.add_done_callback(settle)
            return future

        def check() -> None:
            if client.status != "running":
                raise CourseError(f"The scheduler at {address} was lost. Run this again.")
            for refusal in filter(None, map(_refusal, list(unsettled))):  # a worker that came later
                raise refusal

        try:
            width = jobs or sum(client.nthreads().values())
            yield Pool(submit, width, _warning(sandbox, "the cluster"), check)
        finally:
            with suppress(Exception):  # the cluster may be what has failed
                executor.shutdown(wait=False)
                client.run(_close_on_worker, sandbox)


def require_confinement(scheduler: str | None = None) -> None:
    """Refuse now, as the pool would later, so that nothing is changed in between."""
    if scheduler:
        with _connected(scheduler, must_confine=True):
            return
    refuse_unconfined(obstacle())


@contextmanager
def _connected(address: str, must_confine: bool) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise CourseError('--scheduler needs Dask: pip install "course-svm[cluster]"') from None
    try:
        client = Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_PATIENCE)
            obstacles = client.run(obstacle)
        except TimeoutError:
            raise CourseError(f"The scheduler at {address} has no workers.") from None
        except (ImportError, AttributeError) as error:
            raise CourseError(f"Every worker needs this version of course-svm: {error}.") from error
        for worker, why in obstacles.items() if must_confine else ():
            refuse_unconfined(why, f"the worker {worker}")
        yield client


def _refusal(future: Future[Any]) -> Unconfined | None:
    error = future.exception() if future.done() and not future.cancelled() else None
    return error if isinstance(error, Unconfined) else None


class _Parcel:
    """Keeps Dask from searching a notebook for tasks, and rebuilding it as plain dictionaries."""

    def __init__(self, content: Any) -> None:
        self.content = content


_worker_kernels: dict[Sandbox, Kernels] = {}  # one for each run that is using this worker
_worker_lock = threading.Lock()


def _run_on_worker(job: _Parcel, parcel: _Parcel) -> list[NotebookNode]:
    from distributed import get_worker

    sandbox = parcel.content
    with _worker_lock:
        if sandbox not in _worker_kernels or _worker_kernels[sandbox].closed:
            _worker_kernels[sandbox] = Kernels(sandbox, f"the worker {get_worker().address}")
    return execute(job.content, _worker_kernels[sandbox])


def _close_on_worker(sandbox: Sandbox) -> None:
    with _worker_lock:
        if kernels := _worker_kernels.pop(sandbox, None):
            kernels.close()


def _warning(sandbox: Sandbox, where: str) -> str:
    if sandbox.confine:
        return ""
    return (
        f"Submissions are NOT confined on {where}, because c.Grading.confine is False. Their code "
        "can read and change whatever you can there, such as the masters and the gradebook, and "
        "can use the network."
    )


def _make_room(jobs: int) -> int:
    """Raise the limit on open files, which macOS sets at 256, and say how many jobs it allows."""
    if sys.platform == "win32":
        return jobs
    import resource

    wanted = FILES_BESIDES + FILES_PER_JOB * jobs
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    now, most = (wanted if one == resource.RLIM_INFINITY else min(one, wanted) for one in limits)
    if now < most:
        with suppress(ValueError, OSError):  # macOS has a further limit of its own
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
            now = most
    return max(1, (now - FILES_BESIDES) // FILES_PER_JOB)


def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1
