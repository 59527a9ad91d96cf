"""Time a student's loop over a check's kernel function, under the judge and in one kernel.

    python benchmarks/callbacks.py               # 600 rows, so 360,000 calls in a double loop
    python benchmarks/callbacks.py --rows 200 --only pure counting

The judge and the kernel are two processes, as under `grade`, and only the check is timed. The run
fails unless both ways give the same result, bit for bit.
"""

import argparse
import multiprocessing
import tempfile
import time
from contextlib import redirect_stdout, suppress
from io import StringIO
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from course_svm.checks._answers import student_code
from course_svm.checks._remote import judge, student
from course_svm.checks._remote.peer import Finished, Peer

ANSWERS = """
import numpy as np

def gram(k, X):
    K = np.empty((len(X), len(X)))
    for i in range(len(X)):
        for j in range(len(X)):
            K[i, j] = k(X[i], X[j])
    return K

def triangle(k, X):
    return np.array([k(X[i], X[j]) for i in range(len(X)) for j in range(i + 1)])

def predict(k, X):
    return np.array([k(vector, x) for x in X for vector in X[:40]])

def neighbours(k, X):
    return np.array([k(x + step, z + step) for step in range(10) for x, z in zip(X, X[1:])])
"""
CHECK = """
import numpy as np
from course_svm import checks, kernels

@checks.run
def check({loop}):
    X, gamma, calls = np.random.default_rng(0).normal(size=({rows}, 5)), 0.3, 0
    library = kernels.RBF(gamma)

    def counting(p, q):
        nonlocal calls
        calls += 1
        return p @ q

    results.append({loop}({callback}, X))
"""
RBF = "lambda p, q: np.exp(-gamma * np.sum((p - q) ** 2))"
# The student's loop, and the function that the check hands to it.
CASES = {
    "pure": ("gram", "lambda p, q: p @ q"),
    "rbf": ("gram", RBF),
    "library": ("gram", "lambda p, q: library(p, q)"),
    "triangle": ("triangle", RBF),
    "prediction": ("predict", RBF),
    "no-repeats": ("neighbours", RBF),
    "counting": ("gram", "counting"),
}


def kernel(connection: Connection) -> None:
    exec(ANSWERS, variables := {"__name__": "__main__"})
    while connection.recv():
        with suppress(Finished):
            student._Student(connection, student_code.Notebook(variables)).wait([])


def cpu_seconds() -> float:
    """Of this process and the kernel."""
    times = [one.cpu_times() for one in psutil.Process().children()]
    return time.process_time() + sum(one.user + one.system for one in times)


def measure(check: str, connection: Connection, log: Path) -> tuple[float, float, float]:
    """Microseconds a call: in one kernel, under the judge, and of CPU time under the judge."""
    results: list[Any] = []
    student_code.ask_the_kernel = student_code.origins = None
    exec(ANSWERS, variables := {"__name__": "__main__", "results": results})
    start = time.perf_counter()
    with redirect_stdout(StringIO()):
        exec(check, variables)
    alone = time.perf_counter() - start

    connection.send(True)
    start, cpu = time.perf_counter(), cpu_seconds()
    reply = judge.run_cell({"__name__": "__main__", "results": results}, connection, check, log)
    judged, cpu = time.perf_counter() - start, cpu_seconds() - cpu
    Peer(connection, {}, {}).send("finished")
    if len(results) != 2 or results[0].tobytes() != results[1].tobytes():
        raise SystemExit(f"The results differ: {reply}")
    scale = 1e6 / results[0].size
    return alone * scale, judged * scale, cpu * scale


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=600)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=kernel, args=[theirs], daemon=True).start()
    print(f"{'microseconds a call':20}{'one kernel':>12}{'judge':>8}{'ratio':>8}{'CPU, both':>12}")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        measure(CHECK.format(loop="gram", callback=RBF, rows=30), ours, log)  # the imports
        for name in options.only:
            loop, callback = CASES[name]
            check = CHECK.format(loop=loop, callback=callback, rows=options.rows)
            alone, judged, cpu = measure(check, ours, log)
            print(f"{name:20}{alone:12.1f}{judged:8.1f}{judged / alone:8.1f}{cpu:12.1f}")
    ours.send(False)


if __name__ == "__main__":
    main()
