"""Property tests: the solvers against exact arithmetic, against scikit-learn, and by their gap."""

import numpy as np
import pytest
import sklearn.svm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning

from course_svm import NotSeparableError, Problem, Solution, solve
from course_svm.exact import practice_problem, solve_exact
from course_svm.kernels import RBF, Linear, Polynomial
from course_svm.solvers import qp, smo
from tests.library.solvers import ANY_KERNEL, FINITE_MAP, TEXTBOOK

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
seeds = st.integers(0, 10**6)
costs = st.sampled_from([0.01, 0.5, 1, 10, 100])


def grid_problem(seed, C, kernel=None):
    """Few points on a coarse grid, so repeats, ties and collinear points are common."""
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 9)
    X = rng.integers(-2, 3, size=(n, rng.integers(1, 3)))
    return Problem(X, [1, -1, *rng.choice([-1, 1], n - 2)], C, kernel)


def cloud_problem(seed, C, kernel=None):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(10, 80), rng.integers(1, 5)))
    y = np.where(X[:, 0] + rng.uniform(0, 2) * rng.normal(size=len(X)) > 0, 1, -1)
    return Problem(X, [1, -1, *y[2:]], C, kernel)


@given(seeds, costs, st.sampled_from([Linear(), Polynomial(2, 0.5, 1)]))
def test_every_solver_finds_the_exact_optimum(seed, C, kernel):
    problem = grid_problem(seed, C, kernel)
    exact = solve_exact(problem)
    assert exact.gap == 0 and exact.kkt(tol=0).satisfied
    for name, solver in (FINITE_MAP | (TEXTBOOK if C <= 1 else {})).items():
        solution = solver(problem)
        assert float(solution.dual) == approx(float(exact.dual), rel=1e-7), name
        assert solution.w.astype(float) == approx(exact.w.astype(float), abs=1e-5), name
    assert solve(problem).b == approx(float(exact.b), abs=1e-9)


@given(seeds, st.sampled_from([1, 1e4, np.inf]))
def test_features_of_wildly_different_sizes(seed, C):
    rng = np.random.default_rng(seed)
    X = rng.integers(-30, 31, size=(9, 3))
    side = X @ rng.normal(size=3)
    problem = Problem(X * [1e-4, 1, 1e5] + 1000, np.where(side > np.median(side), 1, -1), C)
    assert solve(problem).primal == approx(float(solve_exact(problem).primal), rel=1e-6)


@given(seeds)
def test_a_hard_margin_exists_when_a_linear_program_says_so(seed):
    problem = grid_problem(seed, np.inf)
    A = -problem.y[:, None] * np.c_[problem.X, np.ones(problem.n)]
    separable = linprog(np.zeros(A.shape[1]), A, -np.ones(problem.n), bounds=(None, None)).success
    for solver in FINITE_MAP.values():
        if separable:
            assert solver(problem).relative_gap < 1e-6
        else:
            with pytest.raises(NotSeparableError):
                solver(problem)


@given(seeds, costs, st.sampled_from([0.1, 1, 10]))
def test_every_solver_agrees_with_scikit_learn(seed, C, gamma):
    problem = cloud_problem(seed, C, RBF(gamma))
    peer = sklearn.svm.SVC(C=C, gamma=gamma, tol=1e-8).fit(problem.X, problem.y)
    for name, solver in ANY_KERNEL.items():
        scores = solver(problem).decision_function(problem.X)
        assert scores == approx(peer.decision_function(problem.X), abs=2e-3), name


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, 0.5, 1), RBF(0.1), RBF(3)], ids=str)
@given(seeds, costs)
def test_the_default_solver_closes_the_gap(kernel, seed, C):
    problem = cloud_problem(seed, C, kernel)
    solution = solve(problem)
    assert solution.relative_gap < 1e-10 and solution.kkt(1e-9).satisfied
    # The textbook formula, from the multipliers alone.
    beta = solution.alpha * problem.y
    assert solution.dual == approx(solution.alpha.sum() - beta @ problem.gram @ beta / 2, rel=1e-9)


@given(seeds, costs)
def test_both_quadratic_programs_are_right_before_polishing(seed, C):
    problem = cloud_problem(seed, C)
    for multipliers in (qp._primal_multipliers, qp._dual_multipliers):
        assert Solution.from_alpha(problem, multipliers(problem)).dual == approx(
            solve(problem).dual, rel=1e-5
        )


@pytest.mark.parametrize("selection", ["simplified", "first-order", "second-order"])
def test_each_smo_step_moves_two_multipliers_feasibly_and_gains_what_it_says(selection):
    problem = cloud_problem(3, 1, RBF())
    steps = list(smo.steps(problem, selection))
    for step in steps:
        before, after = (Solution.from_alpha(problem, a) for a in (step.before, step.alpha))
        assert set(np.flatnonzero(step.alpha != step.before)) == {step.i, step.j}
        assert after.kkt().in_box.all() and after.kkt().balance == approx(0, abs=1e-12)
        gain = step.eta * step.t * (step.t_best - step.t / 2)
        assert gain > 0 and after.dual - before.dual == approx(gain, abs=1e-12)
    assert smo.solve_smo(problem, selection).steps == len(steps)


def test_better_selection_takes_fewer_steps():
    problem = cloud_problem(5, 10, RBF())
    simple, first, second = (solver(problem).steps for solver in TEXTBOOK.values())
    assert simple > first > second


@pytest.mark.parametrize("solver", [smo.solve_smo, solve])
def test_running_out_of_steps_warns_and_leaves_a_feasible_point(solver):
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        solution = solver(cloud_problem(5, 10, RBF()), max_steps=2)
    assert solution.steps == 2 and solution.gap > 0
    assert solution.kkt().in_box.all() and solution.kkt().balance == approx(0, abs=1e-12)


@pytest.mark.parametrize("n", range(3, 9))
def test_practice_problems_are_seeded_tidy_and_unique(n):
    solution = practice_problem(seed=n, n=n)
    assert (solution.problem.X == practice_problem(seed=n, n=n).problem.X).all()
    assert max(value.denominator for value in (*solution.w, solution.b, *solution.alpha)) <= 9
    assert qp.solve_dual(solution.problem).alpha == approx(solution.alpha.astype(float))


def test_a_general_qp_says_why_it_has_no_answer():
    with pytest.raises(ValueError, match="infeasible"):
        qp.solve_qp([[1]], [0], [[1], [-1]], [0, -1])
    with pytest.raises(ValueError, match="unbounded"):
        qp.solve_qp([[0]], [1], [[1]], [0])
    with pytest.raises(ValueError, match=r"G must have shape \(1, 1\)"):
        qp.solve_qp([[1]], [0], [[1, 2]], [0])
    result = qp.solve_qp(np.eye(2), [0, 0], [[1, 0]], [0.5], A=[[1, 1]], b=[2])
    assert result.x == approx([0.5, 1.5]) and result.multipliers == approx([1])


def test_the_exact_solver_refuses_what_is_not_rational():
    with pytest.raises(ValueError, match="rational values"):
        solve_exact(grid_problem(0, 1, Linear() + RBF()))
