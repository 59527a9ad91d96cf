"""Time this tree's fits against those of the earlier releases, so that a loss is seen.

    python benchmarks/releases.py                # in a clone, which has their commits
    python benchmarks/releases.py HEAD~3         # or against any others

Each version gets a process of its own, with one thread, and they take turns. A time is the least
of all its rounds. The run fails if we take a quarter longer than one of them on any problem.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_blobs
from solver import cloud, header, row

import course_svm

ROOT = Path(__file__).parents[1]
RELEASES = ["070a0e1", "8572e87"]
ROUNDS, ALLOWED_LOSS = 3, 1.25
TIMER = "import releases; releases.print_times()"


def problems():
    """The small ones come first, before a large fit has loaded the compiled loops."""
    digits, labels = load_digits(return_X_y=True)
    yield "RBF, 200 x 2", cloud(2, 200), {}
    yield "RBF, the first 900 digits", (digits[:900], labels[:900]), {}
    yield "RBF, 800 x 10, 40 classes", make_blobs(800, 10, centers=40, random_state=0), {}
    yield "RBF, 2,000 x 2", cloud(2, 2000), {}
    yield "RBF, 3,000 x 20, C = 100", cloud(20, 3000), {"C": 100}
    yield "RBF, 4,000 x 64", cloud(64, 4000), {}
    yield "RBF, all the digits", (digits, labels), {}
    yield "linear, 600 x 10, C = 20", cloud(10, 600), {"kernel": "linear", "C": 20}
    yield "linear, 1,200 x 16, C = 20", cloud(16, 1200), {"kernel": "linear", "C": 20}
    apart = make_blobs(3000, 10, centers=2, random_state=0)
    yield "linear, 3,000 x 10, apart", apart, {"kernel": "linear"}


def print_times():
    fits = ((name, partial(course_svm.SVC(**how).fit, *data)) for name, data, how in problems())
    print(json.dumps({name: min(timeit.repeat(fit, number=1, repeat=6)) for name, fit in fits}))


def times_of(tree):
    paths = os.pathsep.join([str(tree), str(ROOT / "benchmarks")])
    variables = os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
    said = subprocess.check_output([sys.executable, "-c", TIMER], cwd=tree, env=variables)
    return json.loads(said)


def checked_out(commit, folder):
    archive = folder.with_suffix(".zip")
    subprocess.run(["git", "archive", "-o", archive, commit, "course_svm"], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    return folder


def main(commits):
    with tempfile.TemporaryDirectory() as scratch:
        trees = [checked_out(commit, Path(scratch, str(k))) for k, commit in enumerate(commits)]
        rounds = [[times_of(tree) for tree in (ROOT, *trees)] for _ in range(ROUNDS)]
    header("Each release's time over ours", "problem", "ours (ms)", *commits)
    losses = []
    for name in rounds[0][0]:
        ours, *theirs = np.min([[times[name] for times in turn] for turn in rounds], axis=0)
        row(name, 1000 * ours, *(theirs / ours))
        if ours > ALLOWED_LOSS * min(theirs):
            losses.append(name)
    if losses:
        sys.exit(f"An earlier release is faster on: {'; '.join(losses)}.")


if __name__ == "__main__":
    main(sys.argv[1:] or RELEASES)
