"""Published answers, and the kinds of input on which established solvers fail."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_breast_cancer, make_moons

from course_svm import SVC, NotSeparableError, Problem, solve
from course_svm.exact import solve_exact
from course_svm.kernels import RBF, Linear, Polynomial, Sigmoid
from tests.library.solvers import ANY_KERNEL, FINITE_MAP, TEXTBOOK

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def each(solvers, *leaving_out):
    kept = {name: solver for name, solver in solvers.items() if name not in leaving_out}
    return pytest.mark.parametrize("solver", kept.values(), ids=kept)


def on_a_line(x, signs, **settings):
    return Problem(np.reshape(x, (-1, 1)), [1 if s == "+" else -1 for s in signs], **settings)


def floats(*values):
    return np.hstack(values).astype(float)


@each(FINITE_MAP | TEXTBOOK)
def test_li_hang_example_7_1(solver):
    solution = solver(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    assert floats(solution.w, solution.b) == approx([1 / 2, 1 / 2, -2])
    assert floats(solution.alpha) == approx([1 / 4, 0, 1 / 4])
    assert solution.support.tolist() == [0, 2]


@each(FINITE_MAP | TEXTBOOK)
def test_haykin_xor(solver):
    X, y = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1]
    solution = solver(Problem(X, y, kernel=Polynomial(2, coef0=1)))
    assert floats(solution.alpha) == approx([1 / 8] * 4)
    assert floats(solution.dual, solution.b) == approx([1 / 4, 0], abs=1e-7)
    assert solution.predict(X).tolist() == y


@pytest.mark.parametrize("method", ["working sets", "compiled working sets"])
def test_a_huge_cost_leaves_kernel_rows_fewer_digits(method):
    solution = solve(on_a_line([0, 1, 2, 3], "-+-+", C=1e10), method)
    assert floats(solution.w, solution.b) == approx([2 / 3, -1], rel=1e-5)
    assert solution.steps < 500


@each(FINITE_MAP, "working sets", "compiled")
@pytest.mark.parametrize("C", [1e3, 1e6, 1e10])
def test_a_huge_cost_takes_few_steps(solver, C):
    solution = solver(on_a_line([0, 1, 2, 3], "-+-+", C=C))
    assert floats(solution.w, solution.b) == approx([2 / 3, -1], rel=1e-9)
    assert solution.steps < 500


@each(FINITE_MAP | TEXTBOOK)
def test_inseparable_points_have_no_hard_margin(solver):
    with pytest.raises(NotSeparableError, match="not separable.*finite C"):
        solver(on_a_line([0, 1, 2], "+-+"))


@pytest.mark.parametrize("n", [200, 3000])
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, coef0=1), Linear() + Polynomial(2)])
def test_overlapping_classes_of_any_size_have_no_hard_margin(n, kernel):
    X, y = make_moons(n, noise=0.4, random_state=0)
    with pytest.raises(NotSeparableError):
        SVC(C=np.inf, kernel=kernel).fit(X, y)


@pytest.mark.parametrize("n", [200, 3000])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_separable_classes_of_any_size_have_one(n, kernel):
    X = np.random.default_rng(0).normal(size=(n, 2))
    solution = SVC(C=np.inf, kernel=kernel).fit(X, X[:, 0] > X[:, 1]).solution_
    assert solution.functional_margins.min() == approx(1, abs=1e-3)


@each(ANY_KERNEL | TEXTBOOK)
@pytest.mark.parametrize("kernel", [Linear(), RBF(), Polynomial(3)])
def test_equal_points_with_opposite_labels_are_named(solver, kernel):
    with pytest.raises(NotSeparableError, match="rows 1 and 3 are the same point"):
        solver(on_a_line([0, 5, 1, 5], "--++", kernel=kernel))


@each(FINITE_MAP | TEXTBOOK)
@pytest.mark.parametrize("offset", [10000.1, -3e7])
def test_an_offset_does_not_change_w(solver, offset):
    solution = solver(on_a_line(offset + np.arange(4), "--++", C=10))
    assert floats(solution.w) == approx([2])
    assert solution.decision_function([[offset + 1], [offset + 2]]) == approx([-1, 1])


@each(ANY_KERNEL | TEXTBOOK)
def test_rbf_on_timestamps(solver):
    seconds, signs = np.array([0, 1, 2, 4, 5, 7]), "--+-++"
    near, far = (solver(on_a_line(t + seconds, signs, C=10, kernel=RBF(0.5))) for t in (0, 1.7e9))
    assert far.alpha == approx(near.alpha, abs=1e-6)
    assert far.decision_function([[1.7e9 + 3]]) == approx(near.decision_function([[3]]), abs=1e-6)


@pytest.mark.parametrize("n", [60, 1200])
def test_rbf_on_bursts_that_are_years_apart(n):
    X, y = make_moons(n, noise=0.2, random_state=0)
    X, burst = X.round(2), np.c_[np.arange(n) % 2, np.zeros(n)]
    near, far = (X + apart * burst for apart in (100, 2.0**27))
    fitted = [SVC(gamma=1, tol=1e-6).fit(Z, y).decision_function(Z) for Z in (near, far)]
    assert fitted[1] == approx(fitted[0], abs=1e-4)


@each(FINITE_MAP, "exact")
def test_breast_cancer_unscaled(solver):
    X, y = load_breast_cancer(return_X_y=True)
    solution = solver(Problem(X, 2 * y - 1, C=1))
    assert solution.primal == approx(48.8757, abs=1e-4)
    assert solution.relative_gap < 1e-7


@pytest.mark.parametrize("C", [1e12, np.inf])
def test_breast_cancer_unscaled_has_a_very_thin_hard_margin(C):
    X, y = load_breast_cancer(return_X_y=True)
    solution = solve(Problem(X, 2 * y - 1, C))
    assert solution.hyperplane.geometric_margins(X, 2 * y - 1).min() == approx(4.13714e-5, rel=1e-5)
    assert solution.relative_gap < 1e-9


@each(FINITE_MAP | TEXTBOOK)
@pytest.mark.parametrize("degree", [2, 3])
def test_polynomial_on_a_large_constant_feature(solver, degree):
    X = [[1, 99999], [2, 99999]]
    solution = solver(Problem(X, [-1, 1], C=1, kernel=Polynomial(degree, gamma=0.5)))
    assert solution.decision_function(X) == approx([-1, 1], abs=1e-4)


@each(FINITE_MAP | TEXTBOOK)
def test_b_is_the_middle_of_its_interval_without_a_free_point(solver):
    solution = solver(on_a_line([0, 1], "-+", C=0.1))
    assert floats(*solution.b_interval, solution.b) == approx([-1, 0.9, -0.05])
    assert "from [-1, " in repr(solution)


@each(FINITE_MAP | TEXTBOOK)
def test_alpha_need_not_be_unique(solver):
    solution = solver(on_a_line([-1, 1, 1], "-++"))
    assert floats(solution.w, solution.b, solution.alpha[1:].sum()) == approx([1, 0, 0.5], abs=1e-8)


@each(FINITE_MAP | TEXTBOOK)
def test_alpha_at_the_ceiling_allows_zero_slack(solver):
    solution = solver(on_a_line([-1, 1], "-+", C=0.5))
    assert solution.kinds.tolist() == ["bound", "bound"]
    assert floats(solution.slack) == approx([0, 0])


@each(ANY_KERNEL | TEXTBOOK)
def test_sigmoid_ends_and_warns(solver):
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        solution = solver(on_a_line([-2, 2, 1, 3], "--++", C=10, kernel=Sigmoid()))
    assert solution.kkt().satisfied


@pytest.mark.parametrize("n", [150, 1500])
def test_sigmoid_ends_and_warns_at_any_size(n):
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        model = SVC(kernel="sigmoid", gamma=1, C=10).fit(*make_moons(n, noise=0.3, random_state=0))
    assert model.fit_status_ == 0


def test_exact_answers_are_fractions():
    solution = solve_exact(on_a_line([0, 1 / 3, 0.1], "-+-"))
    assert (solution.w[0], solution.b, solution.gap) == (Fraction(60, 7), Fraction(-13, 7), 0)


@pytest.mark.parametrize("C", [1e-12, 1e-3, 1e3, 1e12])
@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_the_units_do_not_matter(C, size):
    """Stretching the data by s and dividing C by s^2 gives the same classifier."""
    X, y = make_moons(60, noise=0.3, random_state=1)
    plain = solve(Problem(X, 2 * y - 1, C))
    stretched = solve(Problem(size * X, 2 * y - 1, C / size**2))
    assert stretched.functional_margins == approx(plain.functional_margins, abs=1e-6)
