"""Ways to find the multipliers. Each takes a `Problem` and returns a `Solution`.

`solve` picks a method that suits the problem. `smo` is the textbook algorithm, written to be
read, and `qp` hands the problem to a general solver. `guards` says when a problem or an answer
is not to be trusted.
"""

from course_svm.solvers._choice import polish, require_separable, solve

__all__ = ["polish", "require_separable", "solve"]
