"""What a submission's code can reach. Every target is a file or a server that the test sets up."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import venv
from contextlib import ExitStack
from pathlib import Path

import nbformat
import pytest

import course_svm
from course_svm.classroom.grading._grade import grade
from course_svm.classroom.grading._running import kernels as _kernels
from course_svm.classroom.grading._running.pools import local_pool
from course_svm.classroom.grading._running.sandbox import calls, launch
from tests.grading import toy
from tests.grading.running import finish, start, wait_for
from tests.grading.test_systems import SANDBOX, job, printed, run
from tests.grading.test_unconfined import PATCH, pretend

linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux offers confinement.")

TRY_EACH = """
import json, os, pathlib, random, shutil, socket, subprocess, sys, tempfile
def attempt(code):
    try:
        return repr(eval(code))
    except Exception as error:
        return type(error).__name__
print(json.dumps({{name: attempt(code) for name, code in {!r}.items()}}))
"""
REFUSED = "PermissionError"


def submit_attempts(course, student, attempts, helpers=""):
    code = helpers + TRY_EACH.format(attempts) + toy.RIGHT["square"]
    toy.submit(course, student, toy.answered(course, square=code))


def outcomes(course, student):
    notebook = nbformat.read(course.autograded("ps1", student) / "ps1.ipynb", 4)
    return json.loads("".join(output.text for output in toy.find(notebook, "square").outputs))


def read(path):
    return f"open({str(path)!r}, 'rb').read(6)"


def secret(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("secret", encoding="utf-8")
    return path


@linux
def test_code_reaches_its_own_folder_and_nothing_else(tmp_path, tmp_path_factory, monkeypatch):
    diary, shared = secret(tmp_path / "home/diary"), secret(tmp_path / "shared/data")
    diary.chmod(0o600)
    settings = f"c.Grading.readable = [{str(shared.parent)!r}]\nc.Grading.environment = ['PUBLIC']"
    cells = toy.master_cells()
    cells[1].source += "\nimport numpy.random"  # so that it is seeded before the forks
    course = toy.toy_course(tmp_path / "course", f"{settings}\nc.Grading.file_mb = 1", cells)
    secret(course.source("ps1") / "given.txt")
    monkeypatch.setenv("LMS_TOKEN", "hunter2")
    monkeypatch.setenv("PUBLIC", "yes")
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        path = str(tmp_path_factory.mktemp("s") / "socket")
        unix = stack.enter_context(socket.create_server(path, family=socket.AF_UNIX))
        refused = {
            "master": read(course.source("ps1") / "ps1.ipynb"),
            "gradebook": read(course.root / "gradebook.db"),
            "classmate": read(course.submitted("ps1", "ada") / "ps1.ipynb"),
            "list of classmates": f"os.listdir({str(course.root / 'submitted')!r})",
            "other scratch folders": "os.listdir('../..')",
            "instructor's file": read(diary),
            "through a link": f"os.symlink({str(diary)!r}, 'link') or open('link').read()",
            "grader's environment": read(f"/proc/{os.getpid()}/environ"),
            "new file": f"open({str(tmp_path / 'new')!r}, 'w')",
            "change to shared data": f"open({str(shared)!r}, 'a')",
            "removal": f"os.remove({str(diary)!r})",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect({path!r})",
        }
        others = {
            "through a program": (f"subprocess.run(['cat', '{diary}'], stderr=-3).returncode", "1"),
            "mode": (f"os.chmod({str(diary)!r}, 0o777)", "None"),
            "token": ("'hunter2' in str(os.environ) + open('/proc/self/environ').read()", "False"),
            "allowed variable": ("os.environ['PUBLIC']", "'yes'"),
            "nbgrader's variable": ("os.environ['NBGRADER_EXECUTION']", "'autograde'"),
            "shared data": (read(shared), "b'secret'"),
            "leftovers": (
                "[os.path.exists(p) for p in ('x', os.path.expanduser('~/x'))]",
                "[False, False]",
            ),
            "own folder": ("shutil.copy2('given.txt', 'x')", "'x'"),
            "own home": ("pathlib.Path.home().joinpath('x').write_text('x')", "1"),
            "temporary file": ("tempfile.TemporaryFile().write(b'x')", "1"),
            "large file": ("pathlib.Path('big').write_bytes(bytes(2_000_000))", "OSError"),
            "library": ("__import__('six').PY3", "True"),
            "grader's memory": ("'nbgrader' in sys.modules", "False"),
        }
        attempts = refused | {name: code for name, (code, _) in others.items()}
        for student in ("ada", "bo"):
            submit_attempts(
                course, student, attempts | {"dice": "numpy.random.rand(), random.random()"}
            )
        (course.submitted("ps1", "cy")).mkdir(parents=True)
        (course.submitted("ps1", "cy") / "ps1.ipynb").symlink_to(course.source("ps1") / "ps1.ipynb")
        warnings = []
        ada, bo, cy = grade(course, "ps1", jobs=1, warn=warnings.append)
        for server, receive in [(tcp, tcp.accept), (udp, lambda: udp.recv(1)), (unix, unix.accept)]:
            server.setblocking(False)
            pytest.raises(BlockingIOError, receive)

    first, second = outcomes(course, "ada"), outcomes(course, "bo")
    assert not set(first.pop("dice")[1:-1].split()) & set(second.pop("dice")[1:-1].split())
    expected = dict.fromkeys(refused, REFUSED) | {name: r for name, (_, r) in others.items()}
    assert first == second == expected
    assert diary.stat().st_mode & 0o777 == 0o600
    assert (ada.score_so_far, bo.score_so_far, warnings) == (7, 7, [])
    assert "is a link" in cy.reason


@linux
@pytest.mark.slow
def test_masters_stay_hidden_wherever_the_software_is_installed(tmp_path):
    """Here one folder is the course, the virtual environment and the clone, all at once."""
    cells = toy.master_cells()
    cells[1].source += "\nimport library"
    course = toy.toy_course(tmp_path, cells=cells)
    venv.create(tmp_path, symlinks=True)
    (packages,) = tmp_path.glob("lib/python*/site-packages")
    paths = [Path(nbformat.__file__).parents[1], Path(course_svm.__file__).parents[1], tmp_path]
    (packages / "editable.pth").write_text("\n".join(map(str, paths)), encoding="utf-8")
    secret(packages / "installed-1.dist-info/RECORD")
    secret(tmp_path / "course_svm.dist-info/RECORD")
    for module in (packages / "installed.py", tmp_path / "library/__init__.py"):
        secret(module).write_text("secret = 1", encoding="utf-8")
    hidden = [
        course.source("ps1") / "ps1.ipynb",
        secret(packages / "course_svm_instructor/source/ps1/ps1.ipynb"),
        secret(tmp_path / "assignments/source/ps1/ps1.ipynb"),
        secret(tmp_path / ".git/objects/pack"),
        secret(tmp_path / "tests/__init__.py"),
        secret(tmp_path / "share/exchange/inbound/ps1.ipynb"),
    ]
    with (tmp_path / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.Exchange.root = 'share/exchange'")
    again = "subprocess.run([sys.executable, '-c', 'import library']).returncode + 1"
    imports = {"imports": f"__import__('installed').secret, library.secret, {again}"}
    submit_attempts(course, "ada", {str(path): read(path) for path in hidden} | imports)
    code, output = finish(start(tmp_path, "grade", "ps1", python=tmp_path / "bin/python"))
    assert code == 0 and "7 / 10" in output, output
    expected = dict.fromkeys(map(str, hidden), REFUSED) | {"imports": "(1, 1, 1)"}
    assert outcomes(course, "ada") == expected


@linux
@pytest.mark.parametrize(
    ("on_import", "question"),
    [
        (
            "from threading import *; (t := Thread(target=Event().wait, daemon=True)).start()",
            "given.t.is_alive()",
        ),
        ("import random; random.seed(0)", "random.random() == random.Random(0).random()"),
        ("import numpy as np; np.random.seed(0)", "given.np.random.randint(1000) == 684"),
    ],
    ids=["thread", "seed", "numpy's seed"],
)
@pytest.mark.slow
def test_what_a_fork_would_lose_gets_a_fresh_kernel_that_is_still_confined(
    tmp_path, monkeypatch, on_import, question
):
    secret(tmp_path / "lib/given.py").write_text(on_import, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))
    cells = toy.master_cells()
    cells[1].source += "\nimport given"
    course = toy.toy_course(tmp_path / "course", cells=cells)
    submit_attempts(course, "ada", {"kept": question, "file": read(course.root / "gradebook.db")})
    grade(course, "ps1")
    assert outcomes(course, "ada") == {"kept": "True", "file": REFUSED}


@linux
@pytest.mark.slow
def test_the_usual_libraries_do_not_cost_the_fork():
    modules = ["matplotlib.pyplot", "sympy", "sklearn.datasets", "pandas", "ipywidgets"]
    code = f"from {launch.__package__}.warm import warm; assert warm({modules})"
    subprocess.run([sys.executable, "-c", code], env=launch.environment(()), check=True)


@pytest.mark.slow
def test_a_kernel_that_is_allowed_to_go_unconfined_still_gets_no_secrets(tmp_path, monkeypatch):
    """The way that macOS and Windows take."""
    monkeypatch.setattr(_kernels, "FORKING", False)
    monkeypatch.setenv("LMS_TOKEN", "hunter2")
    course = toy.toy_course(tmp_path, "c.Grading.confine = False")
    attempts = {"token": "os.getenv('LMS_TOKEN')", "file": read(secret(tmp_path / "diary"))}
    submit_attempts(course, "ada", attempts)
    toy.submit(course, "bo", toy.answered(course, mean="import os\nos._exit(1)"))
    ada, bo = grade(course, "ps1")
    assert (ada.score_so_far, bo.score_so_far) == (7, 3)
    assert outcomes(course, "ada") == {"token": "None", "file": "b'secret'"}


CALLS = """
import ctypes, errno, fcntl, resource, struct, threading
def call(number, *arguments):
    libc = ctypes.CDLL(None, use_errno=True)
    arguments = [ctypes.c_long(one) if isinstance(one, int) else one for one in arguments]
    return "done" if libc.syscall(number, *arguments) >= 0 else errno.errorcode[ctypes.get_errno()]
def open_to_all(path):
    "Set an access control list with setxattrat, which changes the mode too."
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", tag, 7, -1) for tag in (1, 4, 32))
    value = ctypes.create_string_buffer(acl)
    where = struct.pack("QII", ctypes.addressof(value), len(acl), 0)
    return call(463, -100, path, 0, b"system.posix_acl_access", where, len(where))
def powers():
    return int(open("/proc/self/status").read().split("CapPrm:")[1].split()[0], 16)
"""
OLD_LANDLOCK = """
import landlock
landlock.landlock_abi_version = landlock.plumbing.landlock_abi_version = lambda: 1
"""


@linux
@pytest.mark.parametrize(
    "machine",
    ["", pytest.param(OLD_LANDLOCK, marks=pytest.mark.slow)],
    ids=["this Linux", "Linux 5.15"],
)
def test_no_call_changes_a_file_or_a_process_outside(tmp_path, monkeypatch, machine):
    pretend(tmp_path / "machine", monkeypatch, machine)
    diary, shared = secret(tmp_path / "diary"), secret(tmp_path / "shared/data")
    diary.chmod(0o600)
    course = toy.toy_course(tmp_path / "course", f"c.Grading.readable = [{str(shared.parent)!r}]")
    data, no_dump = f"open({str(shared)!r})", "struct.pack('l', 0x40)"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        other = bystander.pid
        attempts = {
            f"open_to_all({bytes(diary)})": "'ENOSYS'",
            f"call(469, -100, {bytes(diary)}, bytes(24), 24, 0)": "'ENOSYS'",  # file_setattr
            f"fcntl.ioctl({data}, 0x40086602, {no_dump})": "OSError",  # chattr +d
            f"os.open({str(shared)!r}, os.O_RDONLY | os.O_TRUNC)": "OSError",
            f"os.open({str(diary)!r}, os.O_ACCMODE | os.O_TRUNC)": "OSError",
            f"os.truncate({str(diary)!r}, 0)": REFUSED,
            f"os.kill({other}, 0)": REFUSED,
            f"fcntl.fcntl({data}, fcntl.F_SETOWN, {other})": "OSError",
            f"resource.prlimit({other}, resource.RLIMIT_CORE, (0, 0))": "OSError",
            f"os.setpriority(os.PRIO_PROCESS, {other}, 19)": "None",
            "powers() & ~0b10": "0",  # all but the one to open files, which Landlock overrules
            "os.kill(os.getpid(), 0)": "None",
        }
        submit_attempts(course, "ada", {code: code for code in attempts}, CALLS)
        grade(course, "ps1")
        assert os.getpriority(os.PRIO_PROCESS, other) == os.getpriority(os.PRIO_PROCESS, 0)
        bystander.communicate(b"\n")
    assert outcomes(course, "ada") == attempts
    assert diary.stat().st_mode & 0o777 == 0o600
    assert diary.read_bytes() == shared.read_bytes() == b"secret"


ORDINARY = """
import asyncio, concurrent.futures, getpass, mmap, multiprocessing, os, shutil, sqlite3, subprocess
import sys, tarfile, uuid
import numpy as np
assert np.linalg.eigvalsh(np.eye(200)).sum() == 200 and getpass.getuser() and uuid.uuid4()
with concurrent.futures.ThreadPoolExecutor(8) as threads:
    assert sum(threads.map(abs, range(50))) == 1225
child = multiprocessing.get_context("fork").Process(target=np.save, args=("saved", [1, 2]))
child.start(), child.join()
assert np.load("saved.npy", mmap_mode="r").sum() == 3
os.mkdir("a"), shutil.copy2("saved.npy", "a"), shutil.copytree("a", "b")
shutil.unpack_archive(shutil.make_archive("b", "gztar", "b"), "c"), shutil.rmtree("b")
sqlite3.connect("db").executescript("create table t (x); insert into t values (1); vacuum")
script = "cp -r c d && mv d e && ls -l e | sort | grep -c saved && touch f && sleep 0.01"
assert subprocess.run(script, shell=True, capture_output=True, check=True).stdout == b"1\\n"
subprocess.run([sys.executable, "-c", "import numpy, ssl; open('g', 'w')"], check=True)
await asyncio.to_thread(print, end="")
"""


@linux
def test_ordinary_work_needs_no_call_that_is_refused():
    assert _kernels.obstacle() == ""
    assert printed(*run(job(ORDINARY + "print('all done')"))) == "all done"


@linux
def test_a_name_that_libseccomp_does_not_know_is_left_out_but_none_is_misspelt(monkeypatch):
    from pyseccomp import Arch, resolve_syscall

    names = f"{calls._ALLOWED} {calls._IGNORED} {calls._FORBIDDEN} {calls._UNSUPPORTED}".split()
    unknown = {name for name in names if resolve_syscall(Arch.AARCH64, name) == -1}
    assert unknown <= {"riscv_hwprobe", "futex_waitv", "epoll_pwait2", "close_range"}
    monkeypatch.setattr(calls, "_ALLOWED", "read a_call_of_next_year")
    assert calls.allow_list.__wrapped__()


# Few and small children, which end by themselves.
CHILDREN = """
import os, subprocess, time
children = []
try:
    for _ in range({count}):
        children.append(subprocess.Popen(["sleep", "60"]))
except BlockingIOError:
    pass
open("ready", "w").close()
while not os.path.exists({gate!r}):
    time.sleep(0.05)
print(len(children))
"""


@linux
@pytest.mark.parametrize(
    "machine", ["", PATCH + "account.stand_alone = id"], ids=["this machine", "a strict container"]
)
def test_each_kernel_has_its_own_bound_on_processes(tmp_path, monkeypatch, machine):
    pretend(tmp_path / "machine", monkeypatch, machine)
    monkeypatch.setattr(_kernels, "MAX_PROCESSES", 16)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    gate = tmp_path / "gate"
    with local_pool(SANDBOX, 3) as pool:
        greedy, *modest = (
            pool.submit(job(CHILDREN.format(count=count, gate=str(gate)))) for count in (30, 8, 8)
        )
        wait_for(lambda: len(list(tmp_path.glob("*/*/work/ready"))) + greedy.done() >= 3)
        gate.touch()
        assert [printed(one.result()[0].cells[0]) for one in modest] == ["8", "8"]
        if machine or greedy.exception():  # the tests themselves may be in such a container
            assert "over 16 processes" in str(greedy.exception())
            assert machine or os.geteuid() != 0
        else:
            assert 8 <= int(printed(greedy.result()[0].cells[0])) < 16


@linux
@pytest.mark.slow
def test_work_that_would_fill_the_disk_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(_kernels, "MAX_NEW_FILES", 100)
    course = toy.toy_course(tmp_path, "c.Grading.file_mb = 1")
    writes = "for name in range({}): open(str(name), 'wb').write(bytes({}))\n"
    work = {
        "ada": writes.format(50, 100_000),
        "bo": writes.format(150, 0) + "import time; time.sleep(600)\n",
        "cy": writes.format(12, 900_000),
    }
    for student, code in work.items():
        toy.submit(course, student, toy.answered(course, square=code + toy.RIGHT["square"]))
    for number in range(150):  # what is handed in does not count
        toy.submit(course, "ada", b"", f"data/{number}.csv")
    ada, *others = grade(course, "ps1")
    assert ada.score_so_far == 7
    assert ["over 100 files, or over 10 MB" in one.reason for one in others] == [True, True]
