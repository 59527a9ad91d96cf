"""The methods for more than a classroom's worth of points."""

import gc
import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import sklearn.svm
from pytest import approx
from scipy import sparse
from sklearn.datasets import load_digits, make_classification
from threadpoolctl import threadpool_limits

from course_svm import SVC, Problem, Solution, solve
from course_svm._numerics.compiled import apply_link
from course_svm._numerics.formulas import EXP
from course_svm._numerics.tiles import Tiles
from course_svm.kernels import RBF, Linear, Polynomial
from course_svm.solvers._fast.batch import DualBatch
from course_svm.solvers._fast.row_cache import RowCache

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def large(n=2000, d=6, **settings):
    X, y = make_classification(n, d, flip_y=0.05, random_state=0)
    return Problem(X, 2 * y - 1, **settings)


def run(code, **variables):
    options = {"capture_output": True, "text": True, "check": True, "env": os.environ | variables}
    return subprocess.run([sys.executable, "-c", code], **options)


def test_the_compiled_exp_is_exp():
    x = np.r_[np.linspace(-290, 1, 100_001), 0, -1e-300]
    values = x.copy()
    apply_link(EXP, values)
    assert np.abs(values / np.exp(x) - 1).max() < 1e-13


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "working sets"},
        {"method": "compiled working sets"},
        {"shrinking": False},
        {"cache_size": 1},
        {"cache_size": 0.001},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "kernel", [RBF(0.2), 0.1 * Polynomial(2, coef0=1) + RBF(1)], ids=["1", "2"]
)
def test_working_sets_meet_the_conditions_when_checked_afresh(settings, kernel):
    problem = large(C=3, kernel=kernel)
    solution = solve(problem, **settings)
    afresh = Solution.from_alpha(problem, solution.alpha)
    assert afresh.kkt(1e-3).satisfied
    assert solution.functional_margins == approx(afresh.functional_margins, abs=1e-8)


@pytest.mark.parametrize("C", [1e-3, 1, 1e4, 1e9])
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, coef0=1)], ids=str)
def test_the_interior_point_method_takes_few_steps_at_any_cost(C, kernel):
    solution = solve(large(C=C, kernel=kernel))
    assert solution.solver == "interior point"
    assert solution.steps < 150 and solution.relative_gap < 1e-6


@pytest.mark.parametrize("C", [100, 1e4])
@pytest.mark.parametrize("d", [4, 40])
def test_a_classroom_problem_is_exact_by_the_interior_point_method_too(d, C):
    solution = solve(large(n=400, d=d, C=C))
    assert solution.solver == "interior point" and solution.relative_gap < 1e-10


@pytest.mark.parametrize(("n", "d", "C"), [(4200, 4, 1), (1100, 130, 10), (1200, 4, 1e5)])
@pytest.mark.parametrize("cache_size", [200, 4])
def test_sets_that_are_computed_or_stored_or_pivoted(n, d, C, cache_size):
    problem = large(n, d, C=C, kernel=RBF(1 / d))
    solution = solve(problem, cache_size=cache_size)
    afresh = Solution.from_alpha(problem, solution.alpha)
    assert afresh.kkt(1e-3).satisfied
    assert solution.functional_margins == approx(afresh.functional_margins, abs=1e-8 * C)


def test_a_tolerance_below_round_off_ends():
    solution = solve(large(1100, 130, C=10, kernel=RBF(0.01)), tol=1e-18, max_steps=10**5)
    assert solution.steps < 10**5 and solution.kkt(1e-10).satisfied


def test_smo_gives_way_early_if_a_linear_problem_overlaps(monkeypatch):
    steps, optimise = [], DualBatch.optimise
    monkeypatch.setattr(DualBatch, "optimise", lambda *a: steps.append(optimise(*a)) or steps[-1])
    X, y = make_classification(1200, 16, flip_y=0.05, random_state=0)
    assert SVC(kernel="linear", C=20).fit(X, y).solver_ == "interior point"
    assert steps[0] < 100
    assert SVC(kernel="linear", C=20).fit(X + 3 * y[:, None], y).solver_ == "SMO"


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, coef0=1), RBF(0.3)], ids=str)
def test_half_of_a_symmetric_matrix_gives_all_of_it(kernel):
    X = np.random.default_rng(0).normal(size=(150, 5))
    assert Tiles.of(kernel, X, X).square() == approx(kernel.matrix(X, X))


def test_a_long_problem_with_few_free_points():
    problem = large(n=6000, d=4, C=1, kernel=RBF(0.2))
    assert Solution.from_alpha(problem, solve(problem).alpha).kkt(1e-3).satisfied


def test_many_repeated_rows():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, size=(3000, 4))
    y = np.where(X[:, 0] + X[:, 1] + rng.normal(size=3000) > 1, 1, -1)
    for kernel in (Linear(), RBF()):
        assert solve(Problem(X, y, 100, kernel)).relative_gap < 1e-3


def test_digits_agree_with_scikit_learn():
    X, y = load_digits(return_X_y=True)
    ours, peer = (S(decision_function_shape="ovo").fit(X, y) for S in (SVC, sklearn.svm.SVC))
    assert ours.solver_ == "SMO"
    assert np.abs(ours.decision_function(X) - peer.decision_function(X)).max() < 5e-3


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_wide_sparse_data_stay_sparse(kernel):
    X = sparse.random_array((1200, 2_000_000), density=1e-5, format="csr", rng=0)
    y = np.arange(1200) % 2
    ours, peer = (S(kernel=kernel).fit(X, y) for S in (SVC, sklearn.svm.SVC))
    assert sparse.issparse(ours.support_vectors_)
    assert ours.decision_function(X[:50]) == approx(peer.decision_function(X[:50]), abs=5e-3)


def test_a_small_sparse_model_stays_small():
    X = sparse.random_array((200, 50_000), density=1e-3, format="csr", rng=0)
    model = SVC().fit(X, np.arange(200) % 2)
    assert len(pickle.dumps(model)) < 3 * len(pickle.dumps(X))


def test_the_loops_compile_where_there_is_no_folder_for_a_cache():
    code = """
import numpy as np
from course_svm._numerics.compiled import apply_link
apply_link(3, values := np.array([2.0]))
print(values)
"""
    # The only place that numba may use is one that the user names, and none is named.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    assert run(code, **nowhere).stdout == "[8.]\n"


def test_two_threads_give_the_same_bits_as_one():
    problem = large(C=1, kernel=RBF(0.2))
    with threadpool_limits(1):
        alone = solve(problem)
    with threadpool_limits(2):
        assert (solve(problem).alpha == alone.alpha).all()


def test_two_threads_give_the_same_bits_for_many_classes():
    fits = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            fits.append(SVC().fit(*load_digits(return_X_y=True)).dual_coef_)
    assert np.array_equal(*fits)


def test_memory_stays_near_the_cache_size():
    problem = large(n=8000, C=1, kernel=RBF(0.2))  # its Gram matrix would take 512 MB
    solve(large(C=1, kernel=RBF()))  # loads the compiler first
    tracemalloc.start()
    solve(problem, cache_size=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 22 * 2**20


def test_each_pair_of_classes_is_freed_without_waiting_for_the_collector():
    X, y = load_digits(return_X_y=True)
    SVC().fit(X, y)  # loads the compiler first
    gc.disable()
    tracemalloc.start()
    SVC().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    gc.enable()
    assert peak < 8.5 * X.nbytes  # the 45 pairs together hold nine copies of X


@pytest.mark.parametrize("compiled", [False, True])
def test_a_narrowed_cache_keeps_the_right_rows(compiled):
    rng = np.random.default_rng(0)
    X, kernel = rng.normal(size=(60, 80)), RBF(0.01)
    cache = RowCache(Tiles.of(kernel, X, X, compiled), np.empty(60 * 25))
    for size in (60, 45, 20):
        active = np.sort(rng.permutation(len(X))[:size])
        cache, X = cache.narrowed(active), X[active]
        for _ in range(4):
            rows, weights = rng.permutation(size)[:11], rng.normal(size=11)
            cache.store(rows[:9])
            cache.room(rng.integers(size))[:] = np.nan  # which may cost some of the rows
            assert cache.block(rows[:4]) == approx(kernel.matrix(X[rows[:4]], X[rows[:4]]))
            total = cache.combine(rows, weights)
            assert total == approx(weights @ kernel.matrix(X[rows], X))


@pytest.mark.slow
def test_ctrl_c_stops_a_fit_that_shows_its_progress(tmp_path):
    code = """
import numpy as np, os, signal, sys, threading, time, course_svm
signal.signal(signal.SIGINT, signal.default_int_handler)
def press_ctrl_c():  # from within, since Windows cannot send it to just one other process
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press_ctrl_c, daemon=True).start()
rng = np.random.default_rng(0)
X, y = rng.normal(size=(200_000, 9)), rng.integers(2, size=200_000)
course_svm.SVC(C=1e6, verbose=True).fit(X, y)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "now"], **pipes) as fit:
        try:
            assert all("steps" in fit.stdout.readline() for _ in range(2))
            (tmp_path / "now").touch()
            assert "KeyboardInterrupt" in fit.communicate(timeout=60)[1]
        finally:
            fit.kill()


def test_nothing_heavy_loads_before_it_is_needed_and_numba_is_optional():
    code = """
import sys, numpy as np, course_svm
X = np.random.default_rng(0).normal(size=(1500, 2))
y = np.where(X[:, 0] > X[:, 1] ** 2, 1, -1)
course_svm.solve(course_svm.Problem(X[:50], y[:50], C=1))
print("sklearn" in sys.modules)
course_svm.SVC().fit(X[:1000], y[:1000]).predict(X)
course_svm.SVC(kernel="linear").fit(X, y).predict(X)
print("numba" in sys.modules)
"""
    assert run(code).stdout.split() == ["False", "False"]
    without = "import sys; sys.modules['numba'] = None\n" + code
    assert run(without + "print(course_svm.SVC().fit(X, y).solver_)").stdout.endswith(
        "\nworking sets\n"
    )
