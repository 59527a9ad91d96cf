"""Start kernels for code that nobody has read: quickly, apart, and confined where Linux allows.

Every forked kernel carries what this package imports, so it imports nothing of nbgrader's.
`launch` starts the fork `server`, which `warm`s up, forks `lean` kernels and keeps `watch` on them.
`confine` shuts each in, with `account` and `calls`, and `probe` proves that it is shut in.
A kernel and the grader both read their `messages` in the same way.
"""

START_ERROR = "stderr.txt"  # in a kernel's home; says why, if the kernel did not start
TOO_MANY_FILES, TOO_MANY_PROCESSES = "files", "processes"  # why the server stopped a kernel
JUDGE = "course_svm.checks._remote.judge"
JUDGE_MODULES = (JUDGE, "course_svm.checks._remote.expressions")
