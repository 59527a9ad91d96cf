"""Where code cannot be confined, no road runs a student's, and the user's own still runs."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, chdir

import nbformat
import pytest
from nbgrader.apps.api import NbGraderAPI

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.settings import Grading
from course_svm.classroom._gradebook.status import State, statuses
from course_svm.classroom.grading._checking.author import whereabouts
from course_svm.classroom.grading._checking.check import check
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._rehearsal import master_failures
from course_svm.classroom.grading._running import kernels
from course_svm.classroom.grading._running.kernels import Unconfined
from course_svm.classroom.grading._running.sandbox import probe
from tests.grading import toy
from tests.grading.running import finish, nbgrader, start, wait_for

linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux offers confinement.")

DEFAULT, ALLOWED = "c.Grading.confine = True", "c.Grading.confine = False"
# What every new Python does first, to stand in for another machine.
PATCH = "from course_svm.classroom.grading._running.sandbox import account, calls, confine\n"
NO_LIBSECCOMP = "import sys; sys.modules['pyseccomp'] = None"
NO_LANDLOCK = """
import ctypes, errno, landlock, platform
def not_offered():
    ctypes.set_errno(errno.ENOSYS)
    return landlock.plumbing.syscall_errcheck(-1, not_offered, ())
landlock.landlock_abi_version, platform.release = not_offered, lambda: "6.1.123+"
"""


def pretend(folder, monkeypatch, code):
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(code, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setattr(probe, "_prove", probe._prove.__wrapped__)  # without what it remembers


def setting(course, line):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"\n{line}\n")
    return Course.open(course.root)


def leaves_a_trace(course, student):
    code = f"open({str(course.root / 'trace')!r}, 'w').close()\n{toy.RIGHT['square']}"
    return toy.submit(course, student, toy.answered(course, square=code))


def scores(course):
    return [one.score_so_far for one in statuses(course, "ps1")]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = toy.toy_course(tmp_path_factory.mktemp("graded"))
    toy.submit(course, "ada", toy.answered(course))
    grade(course, "ps1")
    toy.mark(course, "ada", "why", 2)
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    """Ada has been graded and marked, and Bo's work is new."""
    course = setting(Course.open(shutil.copytree(graded, tmp_path / "course")), DEFAULT)
    leaves_a_trace(course, "bo")
    return course


@pytest.fixture
def macos(course, monkeypatch):
    monkeypatch.setattr(kernels, "FORKING", False)


def assert_untouched(course):
    assert scores(course) == [9, None] and not (course.root / "trace").exists()
    assert statuses(course, "ps1")[1].state is State.NOT_GRADED


def test_grade_refuses_until_it_is_told_to_and_no_grade_goes_stale(course, macos):
    for force in (False, True):
        with pytest.raises(Unconfined, match="needs Linux.*WSL.*--scheduler.*confine = False"):
            grade(course, "ps1", force=force)
    assert_untouched(course)

    course, events = setting(course, ALLOWED), []
    assert_untouched(course)
    grade(course, "ps1", warn=events.append, progress=lambda *step: events.append(step))
    assert "NOT confined" in events[0] and events[1:] == [(0, 1), (1, 1)]
    assert (course.root / "trace").exists()
    assert [one.score_so_far for one in grade(setting(course, DEFAULT), "ps1")] == [9, 7]


def test_a_refusal_comes_before_new_points_are_taken_over(course, macos):
    master = course.source("ps1") / "ps1.ipynb"
    original, notebook = master.read_bytes(), nbformat.read(master, 4)
    toy.find(notebook, "why").metadata.nbgrader.points = 6
    nbformat.write(notebook, master)
    with pytest.raises(Unconfined):
        grade(course, "ps1", yes=True)
    master.write_bytes(original)
    assert_untouched(course)


@pytest.mark.slow
def test_grades_stay_that_an_earlier_release_gave_without_confinement(tmp_path, monkeypatch):
    course, values = toy.toy_course(tmp_path, ALLOWED), Grading.values
    toy.submit(course, "ada", toy.answered(course))
    with monkeypatch.context() as earlier:
        earlier.setattr(Grading, "values", lambda self: values(self) | {"confine": False})
        grade(course, "ps1")
    assert scores(course) == [7]


def test_formgraders_button_refuses_before_it_deletes_anything(course, macos):
    api = NbGraderAPI(course.directory, config=course.config)
    for student in ("ada", "bo"):
        result = api.autograde("ps1", student, force=True)
        assert not result["success"] and "WSL" in result["log"]
    assert_untouched(course)


@linux
@pytest.mark.slow
def test_the_commands_refuse_in_plain_words(course, tmp_path, monkeypatch):
    pretend(tmp_path / "machine", monkeypatch, NO_LIBSECCOMP)
    theirs = nbgrader(course.root, "autograde", "ps1", "--force")
    ours = finish(start(course.root, "grade", "ps1"))
    for code, output in [ours, (theirs.returncode, theirs.stderr)]:
        assert code == 1 and "libseccomp library is not" in output and "Traceback" not in output
    assert_untouched(course)


def test_check_refuses_what_may_be_a_submission(course, macos, tmp_path):
    work = course.submitted("ps1", "bo") / "ps1.ipynb"
    download = shutil.copy(work, tmp_path / "download.ipynb")
    # The submission dresses up as a course, in which it would be a master.
    (work.parent / "source").mkdir()
    disguised = shutil.copy(work, work.parent / "source/ps1.ipynb")
    config = f"open({str(course.root / 'trace')!r}, 'w').close()\n{ALLOWED}"
    (work.parent / "nbgrader_config.py").write_text(config, encoding="utf-8")
    ways = [(course.root, download), (course.root, work), (tmp_path, work), (work.parent, work)]
    for folder, notebook in [*ways, (work.parent, disguised)]:
        with chdir(folder), pytest.raises(Unconfined):
            check(notebook)
    assert_untouched(course)


@linux
def test_a_configuration_left_in_a_shared_folder_is_not_run(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "nbgrader_config.py").write_text("raise SystemExit", encoding="utf-8")
    tmp_path.chmod(0o1777)
    assert whereabouts(tmp_path / "mine/ps1.ipynb") == (None, True)


def test_a_configuration_that_came_with_a_download_is_not_run(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "nbgrader_config.py").write_text("raise SystemExit", encoding="utf-8")
    assert whereabouts(tmp_path / "ps1.ipynb") == (None, False)


@pytest.mark.slow
def test_the_users_own_code_still_runs(course, macos, tmp_path):
    mine = tmp_path / "ps1.ipynb"
    nbformat.write(toy.answered(course), mine)
    with chdir(tmp_path):
        assert sum(line.score or 0 for line in check(mine).lines) == 7
    with chdir(course.root):
        assert check(course.release("ps1") / "ps1.ipynb").is_known
    assert master_failures(course, "ps1") == []
    with chdir(setting(course, ALLOWED).submitted("ps1", "bo")):
        check(course.submitted("ps1", "bo") / "ps1.ipynb")
    assert (course.root / "trace").exists()


@linux
@pytest.mark.slow
def test_the_demo_runs_and_its_folder_can_be_used_but_stays_safe(tmp_path, monkeypatch):
    pretend(tmp_path / "machine", monkeypatch, NO_LIBSECCOMP)
    code, output = finish(start(tmp_path, "demo", "trial"))
    assert code == 0 and "would refuse" in output, output
    course = Course.open(tmp_path / "trial")
    (assignment,) = course.assignments()
    states = [one.state for one in grade(course, assignment)]
    assert states.count(State.GRADED) == 17 and State.NOT_GRADED not in states
    with pytest.raises(Unconfined):
        grade(course, assignment, force=True)


@linux
@pytest.mark.parametrize(
    ("machine", "why"),
    [
        (NO_LANDLOCK, "does not offer Landlock"),
        (NO_LIBSECCOMP, "libseccomp library is not installed"),
        (
            "import landlock; landlock.Ruleset.apply = lambda _: None",
            "still read a file|trial .* failed",
        ),
        (
            "import pyseccomp; pyseccomp.SyscallFilter.load = lambda _: None",
            "still (change|connect)",
        ),
        (PATCH + "calls._ALLOWED += 'inotify_init inotify_init1 inotify_add_watch'", "the list"),
        (PATCH + "calls._ALLOWED += 'connect'; calls._FORBIDDEN = ''", "connect to a socket"),
    ],
    ids=["Landlock", "libseccomp", "idle Landlock", "idle seccomp", "a call", "a socket"],
)
def test_a_confinement_that_does_not_hold_is_found_out(course, tmp_path, monkeypatch, machine, why):
    pretend(tmp_path / "machine", monkeypatch, machine)
    with pytest.raises(Unconfined, match=why):
        grade(course, "ps1")
    assert_untouched(course)


@linux
@pytest.mark.slow
def test_each_kernel_proves_its_own_confinement(course, tmp_path, monkeypatch):
    pretend(tmp_path / "machine", monkeypatch, PATCH + "confine.confine = lambda *_: None")
    monkeypatch.setattr(probe, "obstacle", lambda: "")
    with pytest.raises(CourseError, match="nothing was graded.*could still read a file"):
        grade(course, "ps1")
    assert not (course.root / "trace").exists()


@linux
@pytest.mark.slow
def test_a_worker_that_cannot_confine_runs_nothing_although_it_joins_later(course, tmp_path):
    from distributed import LocalCluster

    (tmp_path / "sitecustomize.py").write_text(NO_LIBSECCOMP, encoding="utf-8")
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
        )
        command = [
            *(sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address),
            *("--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"),
            f"--local-directory={tmp_path}",
        ]

        def join(**variables):
            worker = stack.enter_context(subprocess.Popen(command, env=os.environ | variables))
            stack.callback(worker.kill)
            wait_for(lambda: len(cluster.scheduler.workers) == 1)
            return worker

        def swap(done, total):
            first.kill()
            wait_for(lambda: not cluster.scheduler.workers)
            join(PYTHONPATH=str(tmp_path))

        first = join()
        for _ in range(2):  # the second time, that worker is there from the start
            with pytest.raises(CourseError, match="not run on the worker tcp://127.*libseccomp"):
                grade(course, "ps1", None, cluster.scheduler_address, force=True, progress=swap)
    assert_untouched(course)
