"""Time our estimators against their peers, in turn and in one run, and print the tables.

    python benchmarks/solver.py middle fit grid plain fresh linear beyond    # the main tables
    python benchmarks/solver.py classroom others peers threads memory
    pip install libsvm-official scikit-learn-intelex     # for `peers`; a missing one is left out

Fits are in float64, with tol = 1e-3, a cache of 200 MB and, unless a table says otherwise, one
thread. A time is the median of the rounds, after a warm-up. A run fails if our dual objective is
behind a peer's.
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import sklearn.svm
from scipy import sparse
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import course_svm

ROUND_SECONDS = 0.15  # on the grid, quick fits are repeated for about this long


def cloud(d, n=10_000, classes=2, seed=0):
    if d == 2:
        X, y = datasets.make_moons(n, noise=0.3, random_state=seed)
    else:
        X, y = datasets.make_classification(
            n, d, n_informative=min(d // 2, 30), n_classes=classes, flip_y=0.03, random_state=seed
        )
    return scale(X), y


def race(contestants, rounds):
    """The median time of each function, taking them in turn so that they share any slow spell."""
    times = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, run in contestants.items():
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: median(values) for name, values in times.items()}


def dual(model, X, **kernel):
    """The dual objective, summed over the pairs of classes, from public attributes alone."""
    ends = np.cumsum([0, *model.n_support_])
    coefficients = sparse.csr_array(model.dual_coef_).toarray()
    K = pairwise_kernels(X[model.support_], filter_params=True, **kernel)
    total = np.abs(coefficients).sum()
    for a, b in combinations(range(len(ends) - 1), 2):
        first, second = slice(*ends[a : a + 2]), slice(*ends[b : b + 2])
        u, v = coefficients[b - 1, first], coefficients[a, second]
        total -= (
            u @ K[first, first] @ u / 2 + u @ K[first, second] @ v + v @ K[second, second] @ v / 2
        )
    return total


class Libsvm:
    """libsvm-official as an estimator. Converting the data is not timed."""

    def __init__(self, X, y, C, gamma):
        from libsvm import svmutil

        problem = svmutil.svm_problem(y.astype(float), X)
        self.train = partial(svmutil.svm_train, problem, f"-q -c {C} -g {gamma} -m 200 -e 0.001")

    def fit(self, *_):
        self.model = self.train()

    support_ = property(lambda self: np.array(self.model.get_sv_indices()) - 1)
    n_support_ = property(lambda self: self.model.nSV[: self.model.nr_class])
    dual_coef_ = property(lambda self: np.array(self.model.get_sv_coef()).T)


def compare(X, y, rounds, other_peers=False, **settings):
    """Fit every model, check that ours reached the peers' objective, and return times and fits."""
    settings = {"kernel": "rbf", "gamma": 1 / (X.shape[1] * X.var())} | settings
    models = {"ours": course_svm.SVC(**settings), "scikit-learn": sklearn.svm.SVC(**settings)}
    if other_peers and find_spec("libsvm"):
        models["libsvm"] = Libsvm(X, y, settings["C"], settings["gamma"])
    if other_peers and find_spec("sklearnex"):
        import sklearnex.svm

        models["intelex"] = sklearnex.svm.SVC(**settings, n_jobs=1)
        models["intelex"].fit(X[::20], y[::20])
    models["ours"].fit(X, y)
    times = race({name: partial(model.fit, X, y) for name, model in models.items()}, rounds)
    kernel = {"metric": settings["kernel"], "gamma": settings["gamma"], "degree": 3, "coef0": 0}
    duals = {name: dual(model, X, **kernel) for name, model in models.items()}
    assert duals["ours"] >= max(duals.values()) * (1 - 1e-5), duals
    return times, models


def row(*cells):
    print("|", " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells), "|")
    sys.stdout.flush()


def header(title, *cells):
    print(f"\n{title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def fit(other_peers=False):
    columns = ["ours (s)", "scikit-learn", "libsvm", "intelex", "fastest peer", "predict"]
    header("RBF: each peer's time over ours", "data", "C", *columns)
    data = {"digits": datasets.load_digits(return_X_y=True)}
    data |= {f"10,000 x {d}": cloud(d) for d in (2, 20, 200)}
    fits, predictions = [], []
    for name, (X, y) in data.items():
        for C in (1, 100):
            rounds = {"digits": 15, "10,000 x 200": 1}.get(name, 3)
            times, models = compare(X, y, rounds, other_peers, C=C)
            ours = times.pop("ours")
            pair = {k: partial(models[k].predict, X[:2000]) for k in ("scikit-learn", "ours")}
            theirs, mine = race(pair, 3).values()
            fits.append(times["scikit-learn"] / ours)
            predictions.append(theirs / mine)
            ratios = [times[peer] / ours if peer in times else "-" for peer in columns[1:4]]
            row(name, C, ours, *ratios, min(times.values()) / ours, predictions[-1])
    row("geometric mean", "", "", geometric_mean(fits), "", "", "", geometric_mean(predictions))


def middle():
    cores = multiprocessing.cpu_count()
    columns = ["ours (ms)", "one thread", f"{cores} threads"]
    header("RBF, 1,800 to 8,000 rows: scikit-learn's time over ours", "data", "C", *columns)
    results = []
    for d in (2, 10, 30, 64, 150):
        for n, C in [(1800, 10), (3500, 1), (8000, 3)]:
            X, y = cloud(d, n, seed=n + d)
            times = compare(X, y, 3, C=C)[0]
            with threadpool_limits(cores):
                shared = race({"ours": partial(course_svm.SVC(C=C).fit, X, y)}, 5)["ours"]
            results.append((times["scikit-learn"] / times["ours"], times["scikit-learn"] / shared))
            row(f"{n:,} x {d}", C, 1000 * times["ours"], *results[-1])
    for name, summary in [("geometric mean", geometric_mean), ("lowest", min)]:
        row(name, "", "", *map(summary, zip(*results, strict=True)))


FRESH_PROGRAM = """
import sys, time, numpy as np
from {} import SVC
data, times = np.load(sys.argv[1]), []
X, y = data["X"], data["y"]
for _ in range(6):
    start = time.perf_counter()
    SVC().fit(X, y)
    times.append(time.perf_counter() - start)
print(times[0], np.median(times[1:]), sum(times[1:]))
"""


def fresh():
    """Many classes in a new program, which has every core and has not loaded the compiled loops."""

    def run(module, path):
        start = time.perf_counter()
        said = subprocess.check_output([sys.executable, "-c", FRESH_PROGRAM.format(module), path])
        first, later, all_later = map(float, said.split())
        return time.perf_counter() - start - all_later, first, later

    columns = ["program with one fit", "first fit", "later fits", "our later fits (ms)"]
    header("A fresh program: scikit-learn's time over ours", "data", *columns)
    digits, labels = datasets.load_digits(return_X_y=True)
    problems = {"the first 900 digits": (digits[:900], labels[:900])}
    for n, d, k, spread in [(650, 2, 15, 1), (800, 10, 40, 1), (750, 30, 30, 8), (900, 20, 60, 4)]:
        blobs = datasets.make_blobs(n, d, centers=k, cluster_std=spread, random_state=0)
        problems[f"{n} x {d}, {k} classes"] = blobs
    with tempfile.TemporaryDirectory() as folder:
        for name, (X, y) in problems.items():
            np.savez(path := Path(folder, "data.npz"), X=X, y=y)
            rounds = [[run(home, path) for home in ("sklearn.svm", "course_svm")] for _ in range(5)]
            theirs, ours = np.median(rounds, axis=0)
            row(name, *(theirs / ours), 1000 * ours[2])


def peers():
    fit(other_peers=True)


def documents(rng, y, d):
    """Sparse tf-idf rows of about 60 words. A fifth of the words depend on the class."""
    words = (d ** rng.random((len(y), 60))).astype(int) - 1  # Zipf's law
    topical = rng.random(words.shape) < 0.2
    words = np.where(topical, (words + 37 * (1 + y[:, None])) % d, words).astype(np.int32)
    rows = np.arange(len(y), dtype=np.int32).repeat(60)
    counts = sparse.csr_matrix((np.ones(words.size), (rows, words.ravel())), shape=(len(y), d))
    return TfidfTransformer().fit_transform(counts)


def drawn_problem(seed):
    """Each property is drawn by itself. Only what would take scikit-learn minutes is left out."""
    rng = np.random.default_rng(seed)
    n = rng.choice([100, 300, 600, 1000, 2000, 4000])
    classes = min(rng.choice([2, 2, 2, 3, 5, 10, 40]), n // 10)
    kernel = rng.choice(["rbf", "rbf", "rbf", "linear", "linear", "poly", "sigmoid"])
    C = rng.choice([0.1, 1, 10] if kernel == "linear" and n > 1000 else [0.1, 1, 10, 100])
    shares = rng.choice([1, 1, 10, 100]) ** np.linspace(0, 1, classes)
    y = rng.choice(classes, size=n, p=shares / shares.sum())
    y[: 2 * classes] = np.arange(2 * classes) % classes
    rng.shuffle(y)
    if rng.random() < 0.2 and n <= 2000:
        d = rng.choice([1000, 50_000])
        X, kind = documents(rng, y, d), "sparse"
    else:
        d, kind = rng.choice([2, 10, 50, 300]), rng.choice(["overlapping", "apart"])
        distance = {"overlapping": 2.5, "apart": 8}[kind]  # between two centres, in deviations
        centres = rng.normal(scale=distance / np.sqrt(2 * d), size=(classes, d))
        X = scale(centres[y] + rng.normal(size=(n, d)))
    name = f"{n} x {d}, {kind}, {classes} classes, sizes 1:{shares.max():g}"
    return name, X, y, {"kernel": str(kernel), "C": float(C)}


def grid_problems(drawn=120):
    """Some that were once slow, and then the seeded ones."""
    blobs = datasets.make_blobs(800, 10, centers=40, random_state=0)
    digits, labels = datasets.load_digits(return_X_y=True)
    wide = sparse.random(200, 50_000, density=0.001, format="csr", random_state=0)
    rare = datasets.make_classification(992, 20, weights=[0.99], flip_y=0, random_state=0)
    yield "800 x 10, 40 blobs", *blobs, {"kernel": "linear"}
    yield "800 x 10, 40 blobs", *blobs, {}
    yield "200 x 50000, sparse noise", wide, np.arange(200) % 2, {}
    yield "the first 900 digits", digits[:900], labels[:900], {}
    yield "992 x 20, a class of 1%", *rare, {}
    yield "960 x 20", *cloud(20, 960), {"kernel": "sigmoid"}
    yield from map(drawn_problem, range(drawn))


def time_problem(X, y, settings):
    """Our time, scikit-learn's, and our method."""
    ours, peer = course_svm.SVC(**settings), sklearn.svm.SVC(**settings)
    fits = {"ours": partial(ours.fit, X, y), "peer": partial(peer.fit, X, y)}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The kernel is not positive semidefinite")
        times = race(fits, 1)
        if rounds := min(15, int(ROUND_SECONDS / sum(times.values()))):
            times = race(fits, max(3, rounds))
    if ours.kernel != "sigmoid":  # which has local optima
        variance = X.power(2).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
        kernel = {"metric": ours.kernel, "gamma": 1 / (X.shape[1] * variance), "coef0": 0}
        mine, theirs = dual(ours, X, **kernel), dual(peer, X, **kernel)
        assert mine >= theirs * (1 - 1e-4), (mine, theirs)
    return times["ours"], times["peer"], ours.solver_


def grid(title="The grid, with `fast`", max_rows=np.inf):
    header(title, "data", "kernel", "C", "method", "ours (ms)", "scikit-learn (ms)", "speed-up")
    results = []
    for name, X, y, settings in grid_problems():
        if len(y) <= max_rows:
            ours, theirs, method = time_problem(X, y, settings)
            described = (name, settings.get("kernel", "rbf"), f"{settings.get('C', 1):g}")
            row(*described, method, 1000 * ours, 1000 * theirs, theirs / ours)
            results.append((theirs / ours, "{}, {}, C = {}".format(*described), theirs))
    header("In sum", "fits", "count", "geometric mean speed-up", "lowest speed-up", "on")
    longer = [result for result in results if result[2] > 0.005]
    for label, some in [("all", results), ("over 5 ms in scikit-learn", longer)]:
        row(label, len(some), geometric_mean(result[0] for result in some), *min(some)[:2])


def grid_without_numba():
    sys.modules["numba"] = None
    with threadpool_limits(1):
        grid("The grid up to 1,000 rows, without `fast`", max_rows=1000)


def plain():
    process = multiprocessing.get_context("spawn").Process(target=grid_without_numba)
    process.start()
    process.join()
    assert process.exitcode == 0


def beyond():
    columns = ["ours (s)", "scikit-learn over ours", "largest difference in f"]
    header("Regression and one class, 10,000 points, RBF", "model", "features", *columns)
    for d in (5, 20):
        X, y = datasets.make_friedman1(10_000, d, noise=1, random_state=0)
        X, y = scale(X), scale(y)
        for name, settings in [
            ("SVR", {"C": 1}),
            ("SVR", {"C": 10, "epsilon": 0.3}),
            ("OneClassSVM", {"nu": 0.5}),
            ("OneClassSVM", {"nu": 0.05}),
        ]:
            models = [getattr(home, name)(**settings) for home in (course_svm, sklearn.svm)]
            times = race({model: partial(model.fit, X, y) for model in models}, 1)
            if sum(times.values()) < 2:
                times = race({model: partial(model.fit, X, y) for model in models}, 3)
            ours, theirs = times.values()
            f, g = (getattr(model, "decision_function", model.predict)(X[:500]) for model in models)
            assert np.abs(f - g).max() < 0.01
            row(models[0], d, ours, theirs / ours, np.abs(f - g).max())


def linear():
    header("Linear kernel", "data", "C", "ours (s)", "scikit-learn over ours")
    cancer, labels = datasets.load_breast_cancer(return_X_y=True)
    for name, data, C in [
        ("1,200 x 16", cloud(16, 1200), 20),
        ("2,000 x 2", cloud(2, 2000), 1000),
        ("2,000 x 20", cloud(20, 2000), 100),
        ("1,000 x 100", cloud(100, 1000), 100),
        ("breast cancer, scaled", (scale(cancer), labels), 1000),
        ("breast cancer, unscaled", (cancer, labels), 100),
    ]:
        times, _ = compare(*data, 7 if C <= 20 else 1, kernel="linear", C=C)
        row(name, C, times["ours"], times["scikit-learn"] / times["ours"])


def classroom():
    costs = [0.001, 0.01, 0.1, 1, 10, 100, 1000, 10_000]
    header("Classroom sizes: our time over scikit-learn's, by C", "data", *map(str, costs))
    cancer, labels = datasets.load_breast_cancer(return_X_y=True)
    for name, data in {
        "200 moons": datasets.make_moons(200, noise=0.25, random_state=0),
        "breast cancer, scaled": (scale(cancer), labels),
        "breast cancer, unscaled": (cancer, labels),
    }.items():
        all_times = [compare(*data, 21, C=C)[0] for C in costs]
        row(name, *(times["ours"] / times["scikit-learn"] for times in all_times))


def others():
    header("Other problems", "problem", "method", "ours (s)", "scikit-learn over ours")
    board = np.random.default_rng(0).uniform(0, 4, size=(6000, 2))
    digits = datasets.load_digits(return_X_y=True)
    for name, data, settings in [
        ("chessboard, C = 10,000", (board, np.floor(board).sum(axis=1) % 2), {"C": 1e4}),
        (
            "2 distant blobs, 20,000 x 10",
            datasets.make_blobs(20_000, 10, centers=2, random_state=0),
            {},
        ),
        ("5 classes, 6,000 x 20", cloud(20, 6000, classes=5), {}),
        ("900 x 20", cloud(20, 900), {}),
        ("2,500 x 20", cloud(20, 2500), {}),
        ("2,000 x 784", cloud(784, 2000), {}),
        ("5,000 x 5, gamma = 30", cloud(5, 5000), {"gamma": 30}),
        ("cubic, 5,000 x 20", cloud(20, 5000), {"kernel": "poly"}),
        ("cubic, digits", digits, {"kernel": "poly"}),
        ("linear, 2,000 x 1,500", cloud(1500, 2000), {"kernel": "linear"}),
        ("linear, digits", digits, {"kernel": "linear"}),
    ]:
        times, models = compare(*data, 3, **settings)
        row(name, models["ours"].solver_, times["ours"], times["scikit-learn"] / times["ours"])


def spin():
    while True:
        pass


@contextmanager
def busy_machine(processes):
    hogs = [multiprocessing.Process(target=spin, daemon=True) for _ in range(processes)]
    for hog in hogs:
        hog.start()
    yield
    for hog in hogs:
        hog.terminate()


def threads():
    header("One thread's time over two threads'", "data", "C", "idle machine", "every core busy")

    def fit_with(count, C, data):
        with threadpool_limits(count):
            course_svm.SVC(C=C).fit(*data)

    for d, C in [(2, 1), (2, 100), (20, 1), (20, 100), (200, 1)]:
        ratios, both = [], {count: partial(fit_with, count, C, cloud(d)) for count in (1, 2)}
        for hogs in (0, multiprocessing.cpu_count()):
            with busy_machine(hogs):
                one, two = race(both, 3).values()
            ratios.append(one / two)
        row(f"10,000 x {d}", C, *ratios)


def memory():
    header("Growth with n, at d = 20", "n", "cache (MB)", "data (MB)", "peak (MB)", "time (s)")
    for n, cache in [(12_500, 200), (25_000, 200), (50_000, 200), (100_000, 200), (100_000, 20)]:
        X, y = cloud(20, n)
        tracemalloc.start()  # counts every array when it is allocated, used or not
        seconds = race({"ours": partial(course_svm.SVC(cache_size=cache).fit, X, y)}, 1)["ours"]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(f"{n:,}", cache, X.nbytes / 2**20, peak / 2**20, seconds)


if __name__ == "__main__":
    main, more = (middle, fit, grid, plain, fresh, linear, beyond), (classroom, others, peers)
    tables = {table.__name__: table for table in (*main, *more, threads, memory)}
    course_svm.SVC().fit(*cloud(2, 2000))  # compile first
    with threadpool_limits(1):
        for name in sys.argv[1:] or tables:
            tables[name]()
