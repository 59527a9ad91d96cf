"""The command survives Ctrl-C, kill -9, a second copy of itself and the loss of a worker."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import psutil
import pytest

from course_svm._errors import CourseError
from course_svm.classroom._gradebook.status import statuses
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._running import pools as _pools
from course_svm.classroom.grading._running.execute import _is_running
from tests.grading import toy
from tests.grading.running import finish, start, wait_for, working_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="This needs Linux's processes.")

# Starts a child that tries to get away, and then ignores interrupts until the gate is opened.
WAITS = """
import os, signal, subprocess, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
subprocess.Popen(["sleep", "600"], start_new_session=True)
open("waiting", "w").close()
while not os.path.exists({gate!r}):
    time.sleep(0.1)
"""


@pytest.fixture
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("t")


@pytest.fixture
def course(tmp_path):
    course = toy.toy_course(tmp_path, "c.Execute.timeout = 500")
    waits = WAITS.format(gate=str(tmp_path / "gate")) + toy.RIGHT["mean"]
    for student, mean in {"ada": toy.WRONG_MEAN, "bo": waits, "cy": waits}.items():
        toy.submit(course, student, toy.answered(course, mean=mean))
    return course


def scores(course):
    return [one.score_so_far for one in statuses(course, "ps1")]


def wait_until_stuck(course, scratch):
    wait_for(lambda: len(list(scratch.glob("*/*/work/waiting"))) == 2 and scores(course)[0])


@pytest.mark.slow
def test_after_ctrl_c_and_kill_nothing_is_left_and_two_runs_finish_the_job(course, scratch):
    env = {"TMPDIR": str(scratch)}
    for stop in (signal.SIGINT, signal.SIGKILL):
        run = start(course.root, "grade", "ps1", "--jobs=2", env=env, start_new_session=True)
        wait_until_stuck(course, scratch)
        started = psutil.Process(run.pid).children(recursive=True)
        assert len(started) == 5  # the fork server, two kernels and their children
        os.killpg(run.pid, stop)
        code, output = finish(run)
        if stop == signal.SIGINT:
            assert (code, "Stopped after 1." in output, "Traceback" in output) == (130, True, False)
        wait_for(lambda: not working_in(scratch) and not any(scratch.iterdir()))
        wait_for(lambda: not any(map(_is_running, started)))  # noqa: B023
        with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert scores(course) == [3, None, None]

    first = start(course.root, "grade", "ps1", "--jobs=2", env=env)
    wait_until_stuck(course, scratch)
    second = start(course.root, "grade", "ps1", env=env)
    assert "Waiting for it to finish" in second.stdout.readline()
    (course.root / "gate").touch()
    assert "new or changed: 2." in finish(first)[1]
    code, output = finish(second)
    assert code == 0 and "new or changed: 0." in output and "ps1: 3 awaiting marks." in output
    assert scores(course) == [3, 7, 7]


@pytest.mark.slow
def test_a_stop_between_any_two_writes_leaves_the_old_result_or_none(tmp_path, monkeypatch):
    """Each commit and each move of a folder is made to be the last, in turn."""
    from sqlalchemy.orm import Session

    from course_svm.classroom._course import files as _files

    course = toy.toy_course(tmp_path)
    steps_left = 0

    def last_straw(function):
        def counted(*arguments):
            nonlocal steps_left
            if (steps_left := steps_left - 1) == 0:
                raise KeyboardInterrupt
            return function(*arguments)

        return counted

    monkeypatch.setattr(Session, "commit", last_straw(Session.commit))
    monkeypatch.setattr(_files.shutil, "move", last_straw(_files.shutil.move))
    toy.submit(course, "ada", toy.answered(course))
    stops = 0
    while scores(course) == [None]:
        steps_left = stops = stops + 1
        with pytest.raises(KeyboardInterrupt):
            grade(course, "ps1")
            raise KeyboardInterrupt
        steps_left = -1
    assert stops > 4 and scores(course) == [7]


@pytest.mark.slow
def test_a_cluster_finishes_the_job_although_a_worker_is_killed(course, scratch, tmp_path_factory):
    from distributed import LocalCluster

    elsewhere = tmp_path_factory.mktemp("workers")
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True)
        )
        command = [
            *(sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address),
            *("--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"),
            f"--local-directory={elsewhere}",
        ]
        env = os.environ | {"TMPDIR": str(scratch)}
        workers = [subprocess.Popen(command, cwd=elsewhere, env=env) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.wait)
            stack.callback(worker.kill)
        wait_for(lambda: len(cluster.scheduler.workers) == 2)
        run = start(course.root, "grade", "ps1", "--scheduler", cluster.scheduler_address)
        stack.callback(run.kill)
        wait_until_stuck(course, scratch)
        orphans = psutil.Process(workers[0].pid).children(recursive=True)
        assert len(orphans) == 3 and not psutil.Process(run.pid).children()
        workers[0].kill()
        wait_for(lambda: not set(orphans) & set(working_in(scratch)))
        (course.root / "gate").touch()
        code, output = finish(run)
        assert not working_in(scratch)  # although the other worker lives on
    assert code == 0 and "Traceback" not in output, output
    assert scores(course) == [3, 7, 7]


def test_a_scheduler_that_does_not_answer_is_named(course, monkeypatch):
    import socket

    monkeypatch.setattr(_pools, "CLUSTER_PATIENCE", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(CourseError, match=f"No Dask scheduler answers at {address}"):
            grade(course, "ps1", scheduler=address)
