"""Controls wired to solvers and plots. End a cell with one of these, and it comes alive."""

from course_svm.widgets._guess import Guess
from course_svm.widgets._lectures.dual import climb_the_dual, multipliers
from course_svm.widgets._lectures.feature_maps import lifting, rbf_series
from course_svm.widgets._lectures.generalisation import perceptron_mistakes, shattering
from course_svm.widgets._lectures.geometry import (
    beat_the_margin,
    distance_to_line,
    norm_balls,
    rescaling,
)
from course_svm.widgets._lectures.hard_margin import (
    feasible_classifiers,
    feature_scale,
    leave_points_out,
    outlier,
)
from course_svm.widgets._lectures.lagrange import (
    along_the_constraint,
    lagrangian_saddle,
    lower_bounds,
    walls_push_back,
)
from course_svm.widgets._lectures.large_data import approximate_kernel, pegasos_run, subgradients
from course_svm.widgets._lectures.other_tasks import one_class, rare_class, regression_tube
from course_svm.widgets._lectures.smo import smo_run, smo_step
from course_svm.widgets._lectures.soft_margin import choose_the_bias, price_of_slack
from course_svm.widgets._lectures.supervised import (
    easy_points,
    gradient_descent,
    nearest_neighbours,
    tree_depth,
)
from course_svm.widgets._lectures.tuning import c_gamma_map, calibration
from course_svm.widgets._lectures.validity import gram_witness, rbf_spectrum, three_similarities
from course_svm.widgets._live import Live
from course_svm.widgets._playground import playground
from course_svm.widgets._practice.widget import practice
from course_svm.widgets._self_check import Question
from course_svm.widgets._story import Step

__all__ = [
    "Guess",
    "Live",
    "Question",
    "Step",
    "along_the_constraint",
    "approximate_kernel",
    "beat_the_margin",
    "c_gamma_map",
    "calibration",
    "choose_the_bias",
    "climb_the_dual",
    "distance_to_line",
    "easy_points",
    "feasible_classifiers",
    "feature_scale",
    "gradient_descent",
    "gram_witness",
    "lagrangian_saddle",
    "leave_points_out",
    "lifting",
    "lower_bounds",
    "multipliers",
    "nearest_neighbours",
    "norm_balls",
    "one_class",
    "outlier",
    "pegasos_run",
    "perceptron_mistakes",
    "playground",
    "practice",
    "price_of_slack",
    "rare_class",
    "rbf_series",
    "rbf_spectrum",
    "regression_tube",
    "rescaling",
    "shattering",
    "smo_run",
    "smo_step",
    "subgradients",
    "three_similarities",
    "tree_depth",
    "walls_push_back",
]
