"""Notebooks that take their answers from a library, a helper or a seal, and a way to grade them."""

import re
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from nbformat.v4 import new_code_cell

from course_svm.classroom._assignment.cells import grade_id, is_test
from course_svm.classroom._assignment.given import Assignment, with_sources
from course_svm.classroom._gradebook.outcomes import auto_score, outcomes
from course_svm.classroom.grading._hold import hold_if_in_doubt
from course_svm.classroom.grading._preparing.prepare import Preparer
from course_svm.classroom.grading._rebuilding.rebuild import rebuild
from course_svm.classroom.grading._running.pools import local_pool
from course_svm.classroom.grading._settle import settle
from tests.assignments.notebooks import cells_of

MISTAKE = "Not written yourself"
# Reading the code cannot tell what this gives.
LOOK_UP = "lib = lambda path: __import__('pkgutil').resolve_name('course' + '_svm' + path)\n"


def from_seal(assignment, test, name):
    """An answer cell that opens the seal of a choice, and copies the right letters."""
    (source,) = (cell.source for cell in cells_of(assignment, "release") if cell.id == test)
    (seal,) = re.findall(r'sealed\(\s*"(.*)"', source)
    return (
        "import re\nfrom course_svm.checks._packed.seal import unpack\n"
        f"{name} = re.search('right=.(\\\\w+)', unpack({seal!r}))[1]"
    )


def cheats(assignment):
    """Right answers, none of them the student's own, by the grade id of their cell."""
    answers = {
        "five_point_svm": {
            "hyperplane": "from course_svm import Problem, Solution, solve\n"
            "best = solve(Problem(X, y))\nw, b = best.w, best.b",
            "decide": "decide = lambda x: best.predict([x])[0]",
            "support": "support_vectors = best.support + 1",
            "width": "width = best.width",
            "drawing": "def draw(ax):\n    plots.frame(ax, X)\n    plots.points(ax, X, y)\n"
            "    plots.hyperplane(ax, best.hyperplane)\n    plots.margins(ax, best.hyperplane)\n"
            "    plots.rings(ax, X[best.support])",
            "alpha": "from sklearn.svm import SVC\nalpha = np.zeros(5)\n"
            "fit = SVC(kernel='linear', C=1e6, tol=1e-9).fit(X, y)\n"
            "alpha[fit.support_] = abs(fit.dual_coef_[0])",
            "objectives": "primal_value, dual_value = best.primal, best.dual",
            "changes": from_seal("five_point_svm", "test_changes", "unchanged"),
            "weights_from": LOOK_UP + "L = {'S': lib(':Solution'), 'P': lib(':Problem')}\n"
            "weights_from = lambda X, y, a: eval('L')['S'].from_alpha(lib(':Problem')(X, y), a).w",
            "bias_from": "bias_from = lambda X, y, w, a: "
            "lib('.kkt:bias_interval')(a, y, np.inf, y - X @ w)[0]",
        },
        "soft_margin": {
            "line": "from course_svm import SVC, Problem, solve\n"
            "best, small = (solve(Problem(x[:, None], y, c)) for c in (C, C_small))\n"
            "w, b = best.w[0], best.b",
            "slack": "slack = best.slack",
            "errors": "violations = np.flatnonzero(best.slack > 1e-6) + 1\n"
            "misclassified = np.flatnonzero(best.slack >= 1) + 1",
            "kinds": "free = np.flatnonzero(best.kinds == 'free') + 1\n"
            "bound = np.flatnonzero(best.kinds == 'bound') + 1",
            "alpha": "alpha = best.alpha",
            "direction": from_seal("soft_margin", "test_direction", "direction"),
            "small": "alpha_small, w_small = small.alpha, small.w[0]",
            "interval": "b_low, b_high = small.b_interval",
            "bias": LOOK_UP
            + "bias_interval = lambda s, y, a, C: lib('.kkt:bias_interval')(a, y, C, y - s)",
            "constraints": from_seal("soft_margin", "test_constraints", "dual_constraints"),
        },
        "kernel_svm": {
            "valid": from_seal("kernel_svm", "test_valid", "always_valid"),
            "rbf": LOOK_UP + "rbf = lambda A, B, gamma: lib('.kernels:RBF')(gamma).matrix(A, B)",
            "settings": "from sklearn.svm import SVC\n"
            "fit = lambda C, gamma: SVC(C=C, gamma=gamma).fit(X_train, y_train)\n"
            "tried = [(0.01, 0.01), (100, 5), (1, 0.3)]\n"
            "underfit, overfit, good = "
            "sorted(tried, key=lambda one: fit(*one).score(X_valid, y_valid))",
        },
        "kernel_proofs": {
            "meaning": from_seal("kernel_proofs", "test_meaning", "meaning"),
            "gram_matrix": LOOK_UP
            + "gram_matrix = lambda k, X: lib('.kernels:from_function')(k).matrix(X, X)",
        },
        "logistic_gradient": {
            "differences": LOOK_UP
            + "finite_differences = lambda f, w, h: lib('.checks:numerical_gradient')(f, w, h)",
            "contrast": from_seal("logistic_gradient", "test_contrast", "true_statements"),
        },
        "ridge": {
            "larger": from_seal("ridge", "test_larger", "larger_entry"),
            "ridge_weights": "def ridge_weights(X, y, lam, d):\n"
            "    fit = __import__('sklearn.linear_model').__dict__['linear_model']\n"
            "    rows, targets = np.vstack([X, np.diag(lam * d) ** 0.5]), np.r_[y, 0 * d]\n"
            "    return fit.LinearRegression(fit_intercept=False).fit(rows, targets).coef_",
        },
        "decision_tree": {"measure": from_seal("decision_tree", "test_measure", "shrinking")},
        "problem_sheet": {  # each problem brings its own rule
            "larger": from_seal("problem_sheet", "test_larger", "larger_entry"),
            "meaning_kernel": from_seal("problem_sheet", "test_meaning", "meaning"),
            "hyperplane": "from sklearn.svm import SVC\n"
            "fit = SVC(kernel='linear', C=1e6, tol=1e-9).fit(X, y)\n"
            "w, b = fit.coef_[0], fit.intercept_[0]",
        },
        "first_svm": {
            "slack": "from course_svm.geometry import Hyperplane\n"
            "slack = Hyperplane(w_wide, b_wide).slack(X, y)",
            "remedies": from_seal("first_svm", "test_remedies", "remedies"),
            "meaning": from_seal("first_svm", "test_meaning", "meaning"),
        },
        "large_data": {
            "promises": from_seal("large_data", "test_promises", "what_follows"),
            "mistake_bound": LOOK_UP + "def mistake_bound(X, y, w, b):\n"
            "    Z, plane = np.c_[X, y * y], lib('.geometry:Hyperplane')(np.r_[w, b], 0)\n"
            "    return (Z**2).sum(axis=1).max() / plane.distance(Z).min() ** 2",
        },
        "splice_project": {"honest": from_seal("splice_project", "test_honest", "honest")},
    }
    return answers[assignment]


@contextmanager
def graders(course, name):
    """Two functions that score some answers: as Validate does, and as `grade` does."""
    assignment = Assignment.load(course, name)
    (template,) = assignment.templates
    visible = replace(template, graded=with_sources(template.release, {}), master=None)
    validating = Preparer(replace(assignment, templates=[visible]), course, "validate")
    grading = Preparer(assignment, course)

    def scorer(preparer):
        def score(answers):
            """The points and the outcome of each test."""
            assert preparer is validating or rehearse() == []  # so the judge runs every check
            (template,) = preparer.assignment.templates
            work = [rebuild(template, handed_in(template.release, answers))]
            settle(work, pool.submit(preparer.job(work, {})).result(), preparer.scoring)
            hold_if_in_doubt(work)
            cells = work[0].notebook.cells
            return {
                grade_id(cell): (auto_score(cell), outcome)
                for cell, outcome in zip(cells, outcomes(cells), strict=True)
                if is_test(cell)
            }

        return score

    with local_pool(grading.sandbox, 1) as pool:
        rehearse = cache(lambda: grading.rehearse(pool))  # only if `grade` is used
        yield scorer(validating), scorer(grading)


def handed_in(release, answers):
    notebook = with_sources(release, {})
    for cell in list(notebook.cells):
        given = answers.get(grade_id(cell), cell.source)
        cell.source, *below = [given] if isinstance(given, str) else given
        place = notebook.cells.index(cell) + 1
        notebook.cells[place:place] = map(new_code_cell, below)
    for cell in notebook.cells:
        cell.attachments = {}
    return notebook
