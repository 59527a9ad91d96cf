"""A forked kernel leaves out most of ipykernel. A notebook must not be able to tell."""

import os
import re
from itertools import groupby

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from course_svm.classroom.grading._running.execute import Job, Script
from course_svm.classroom.grading._running.kernels import Sandbox
from course_svm.classroom.grading._running.pools import local_pool
from course_svm.classroom.grading._running.sandbox import JUDGE_MODULES, launch

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not launch.CAN_FORK, reason="Only Linux forks its kernels."),
]

CELLS = {
    "result": "import asyncio, logging, multiprocessing, os, sys, threading, time\n6 * 7",
    "history": "_, len(In), __name__, type(get_ipython()).__name__, '' in sys.path",
    "order": "print('a', end=''); display(1); print('b'); 2",
    "error": "print('王玥'); 1 / 0",
    "syntax": "def",
    "stderr": "print('no', file=sys.stderr)",
    "logging": "logging.getLogger('a').warning('look')",
    "subprocess": "os.system('echo from a shell'); time.sleep(0.5)",
    "thread": "(t := threading.Thread(target=print, args=['aside'])).start(); t.join()",
    "fork": "(p := multiprocessing.Process(target=display, args=[])).start(); p.join(); p.exitcode",
    "long": "for k in range(60_000): print(k, 'é' * 5)",
    "input": "input()",
    "await": "await asyncio.sleep(0, 'woke')",
    "task": "task = asyncio.create_task(asyncio.sleep(0, 'done'))",
    "awaited": "await task",
    "async": "async with asyncio.Lock(): print('held')",
    "translator": "steps = get_ipython().input_transformers_cleanup",
    "untranslated": "print('as typed'); steps.append(lambda lines: ['steps.pop() and 5'])",
    "translated": "print('as typed'); steps.append(lambda lines: ['steps.pop() and 5'])",
    "clear": "from IPython.display import clear_output\nprint('old'); clear_output(); print('new')",
    "update": "display('first', display_id=True).update('second')",
    "capture": "%%capture heard\nprint('quiet')",
    "captured": "heard.stdout",
    "folder": "os.mkdir('sub')\n%cd -q sub\nos.path.basename(os.getcwd())",
    "figure": "import matplotlib.pyplot as plt\nplt.plot([1]); print('drawn')",
    "widget": "import ipywidgets\nout = ipywidgets.Output()\nwith out: print('inside')",
    "widget_state": "out.outputs",
    "terminal": "sys.stdout.isatty(), sys.stdout.encoding.lower()",
}


def notebook():
    return new_notebook(cells=[new_code_cell(source) for source in CELLS.values()])


def shown(cell):
    """The outputs, however the printed text was cut into messages."""
    found = []
    for kind, group in groupby(cell.outputs, lambda one: one.get("name", one.output_type)):
        parts = [one.get("text") or one.get("ename") or one.data["text/plain"] for one in group]
        found.append((kind, re.sub(r"0x\w+", "", "".join(parts))))
    return cell.execution_count, found


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    job = Job([Script("ps1", notebook(), "python3")], {}, {}, None, 600, 10**7, "autograde")
    with local_pool(Sandbox((), True, (), (), (), memory_mb=2000, file_mb=100), 1) as pool:
        (ours,) = pool.submit(job).result()
    resources = {"metadata": {"path": str(tmp_path_factory.mktemp("real"))}}
    # Under pytest, ipykernel would not listen to subprocesses.
    variables = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    real = NotebookClient(notebook(), allow_errors=True, resources=resources).execute(env=variables)
    return dict(zip(CELLS, zip(ours.cells, real.cells, strict=True), strict=True))


@pytest.mark.parametrize("name", CELLS)
def test_a_cell_shows_what_it_would_in_ipykernel(both, name):
    ours, real = both[name]
    assert shown(ours) == shown(real)


def test_a_cell_that_is_stopped_while_it_displays_costs_only_itself():
    cells = ["x = 1", "while True: display(x); print(x)", "print(x + 1)"]
    script = Script("ps1", new_notebook(cells=list(map(new_code_cell, cells))), "python3")
    with local_pool(Sandbox((), True, (), (), (), memory_mb=2000, file_mb=100), 1) as pool:
        (ran,) = pool.submit(Job([script], {}, {}, 2, 600, 10**4, "autograde")).result()
    assert ran.cells[1].outputs[-1].ename == "CellTimeoutError"
    assert ran.cells[2].outputs[0].get("text") == "2\n"


def test_the_blank_axes_of_the_server_still_serve_a_notebook_that_has_plotted():
    cells = [
        "import matplotlib.pyplot as plt\nplt.plot([1]);",
        "from course_svm.checks import _drawings\nprint(_drawings._settings() in _drawings._blank)",
    ]
    script = Script("ps1", new_notebook(cells=list(map(new_code_cell, cells))), "python3")
    sandbox = Sandbox(JUDGE_MODULES, True, (), (), (), memory_mb=2000, file_mb=100)
    with local_pool(sandbox, 1) as pool:
        (ran,) = pool.submit(Job([script], {}, {}, None, 600, 10**6, "autograde")).result()
    assert ran.cells[1].outputs[0].text == "True\n"
