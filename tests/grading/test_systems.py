"""What differs from one machine to the next. The way of macOS and Windows is forced on Linux."""

import json
import site
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_svm._errors import CourseError
from course_svm.classroom.grading._running import kernels, pools
from course_svm.classroom.grading._running.execute import Job, JudgedTest, Script, has_passed
from course_svm.classroom.grading._running.kernels import MachineError, Sandbox
from course_svm.classroom.grading._running.sandbox import launch
from tests.grading.running import wait_for

pytestmark = pytest.mark.slow
SANDBOX = Sandbox((), True, (), (), (), memory_mb=2000, file_mb=100, is_trusted=True)
linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has Landlock and forks.")
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit.")


@pytest.fixture
def spawning(monkeypatch):
    monkeypatch.setattr(kernels, "FORKING", False)


def job(code, judged=None, kernel="python3"):
    """One cell, which the judge runs as the test `judged` if there is one."""
    script = Script("ps1", new_notebook(cells=[new_code_cell(code)]), kernel)
    script.judged = {0: JudgedTest([], judged)} if judged else {}
    return Job([script], {}, {}, None, 600, 10**6, "autograde")


def run(*jobs):
    with pools.local_pool(SANDBOX, 1) as pool:
        return [pool.submit(one).result()[0].cells[0] for one in jobs]


def printed(cell):
    assert has_passed(cell), cell.outputs
    return "".join(output.text for output in cell.outputs if output.name == "stdout").strip()


def install_kernel(folder, monkeypatch, *argv):
    spec = folder / "kernels" / "other" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": argv, "display_name": "", "language": "python"}), "utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(folder))


def test_each_kernel_finds_the_fonts_listed_whatever_the_last_did_to_its_list(spawning):
    code = """
import matplotlib, pathlib
lists = list(pathlib.Path(matplotlib.get_cachedir()).glob("fontlist-*.json"))
times = [path.stat().st_mtime_ns for path in lists]
import matplotlib.font_manager
print(bool(lists) and times == [path.stat().st_mtime_ns for path in lists])
for path in lists:
    path.write_text("spoilt")
"""
    assert list(map(printed, run(job(code), job(code)))) == ["True", "True"]


def test_the_libraries_load_before_the_first_cell_and_a_missing_one_does_no_harm(spawning):
    code = "import sys; print('wave' in sys.modules, 'wave' in dir())"
    sandbox = replace(SANDBOX, modules=("colorsys", "not_installed", "wave"))
    with pools.local_pool(sandbox, 1) as pool:
        assert printed(pool.submit(job(code)).result()[0].cells[0]) == "True False"


def test_a_kernel_has_one_thread_and_a_user_and_leaves_no_child(spawning):
    code = """
import getpass, os, subprocess, sys
assert os.environ["VECLIB_MAXIMUM_THREADS"] == os.environ["OMP_NUM_THREADS"] == "1"
assert getpass.getuser()
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"]).pid)
"""
    child = int(printed(*run(job(code))))
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: psutil.Process(child).status() == psutil.STATUS_ZOMBIE)


def test_a_kernel_starts_from_an_install_for_one_user(spawning, tmp_path, monkeypatch):
    """The Python under this environment is given our packages as `pip install --user` would."""
    user = str(tmp_path / "user")
    packages = Path(
        sysconfig.get_path("purelib", sysconfig.get_preferred_scheme("user"), {"userbase": user})
    )
    packages.mkdir(parents=True)
    ours = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    (packages / "ours.pth").write_text(ours, "utf-8")
    (packages / "for_one_user.py").touch()
    monkeypatch.setattr(site, "USER_BASE", user)
    monkeypatch.delenv("PYTHONNOUSERSITE", raising=False)
    python = sys._base_executable
    install_kernel(tmp_path, monkeypatch, python, "-m", "ipykernel", "-f", "{connection_file}")
    assert has_passed(*run(job("import for_one_user", kernel="other")))


@pytest.mark.parametrize("forking", {False, launch.CAN_FORK})
@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        ([sys.executable, "-c", "import not_installed"], "No module named 'not_installed'"),
        (["no-such-program"], "Errno 2|WinError 2"),
    ],
    ids=["module", "program"],
)
def test_a_kernel_that_does_not_start_says_why(tmp_path, monkeypatch, forking, argv, cause):
    monkeypatch.setattr(kernels, "FORKING", forking)
    install_kernel(tmp_path, monkeypatch, *argv)
    with pytest.raises(MachineError, match=cause):
        run(job("1", kernel="other"))


LOSES_ITS_PORT_ONCE = """
import pathlib, runpy, sys
tried = pathlib.Path("tried")
if not tried.exists():
    tried.touch()
    sys.exit("Address in use")
runpy.run_module("ipykernel_launcher", run_name="__main__")
"""


def test_a_kernel_that_loses_its_port_is_started_again(spawning, tmp_path, monkeypatch):
    argv = [sys.executable, "-c", LOSES_ITS_PORT_ONCE, "-f", "{connection_file}"]
    install_kernel(tmp_path, monkeypatch, *argv)
    assert printed(*run(job("import os; print(os.listdir())", kernel="other"))) == "['tried']"


@pytest.mark.parametrize("forking", [False, pytest.param(True, marks=linux)])
@pytest.mark.parametrize("lost", ["Judge", "Kernel"])
def test_a_process_that_is_gone_at_first_sight_is_started_again(lost, forking, monkeypatch):
    usual, tries = getattr(kernels, lost), []

    def gone_once(process, *rest):
        tries.append(process.pid)
        if len(tries) == 1:
            raise psutil.NoSuchProcess(process.pid)
        return usual(process, *rest)

    monkeypatch.setattr(kernels, "FORKING", forking)
    monkeypatch.setattr(kernels, lost, gone_once)
    assert printed(*run(job("", judged="print(42)"))) == "42"
    assert len(tries) == 2


@linux
def test_a_fork_server_that_does_not_start_says_why(tmp_path, monkeypatch):
    (tmp_path / "ctypes.py").write_text("raise ImportError('a library is broken')", "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pools.local_pool(SANDBOX, 1) as pool:
        assert "a library is broken" in str(pool.submit(job("1")).exception())
        with pytest.raises(CourseError, match="a library is broken"):
            pool.check()


def test_a_test_too_long_for_a_sockets_buffer_reaches_the_judge(spawning):
    assert printed(*run(job("", judged=f"print(len('{'x' * 20_000_000}'))"))) == "20000000"


@posix
def test_a_job_holds_no_more_files_than_are_set_aside_for_it(spawning):
    me, counts = psutil.Process(), []
    before = me.num_fds()
    with pools.local_pool(SANDBOX, 1) as pool:
        running = pool.submit(job("", judged="import time; time.sleep(1)"))
        wait_for(lambda: counts.append(me.num_fds()) or running.done())
        assert has_passed(running.result()[0].cells[0])
    assert max(counts) - before <= pools.FILES_PER_JOB


WITH_256_FILES = """
import resource
from tests.grading.test_systems import *
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024))
kernels.FORKING = False
with pools.local_pool(SANDBOX, 12) as pool:
    running = [pool.submit(job("", judged="import time; time.sleep(5)")) for _ in range(12)]
    print(pool.width, sum(has_passed(one.result()[0].cells[0]) for one in running))
"""


@posix
def test_twelve_jobs_finish_although_macos_allows_256_files():
    command = [sys.executable, "-c", WITH_256_FILES]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[2], encoding="utf-8")
    assert output.split() == ["12", "12"]


@posix
def test_fewer_jobs_run_if_the_limit_on_files_cannot_be_raised(spawning, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda kind: (256, 256))
    with pools.local_pool(SANDBOX, 12) as pool:
        assert pool.width == 5


@pytest.mark.parametrize("length", [66, 200])
def test_a_temporary_folder_may_have_a_long_name(monkeypatch, length):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(str(Path(name, "t")).ljust(length, "t"))
        folder.mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(folder))
        code = "import os; print(os.getcwd())"
        assert Path(printed(*run(job("", judged=code)))).is_relative_to(folder.resolve())
