"""An assignment: its cells, its questions, and what each student is given."""

LAST_STEP = f"{__name__}.screening.Screen"  # the gate, which no release goes without

# nbgrader's steps from a master to its release, with ours among them. They are given by name, so
# that reading a course's configuration imports none of them.
RELEASE_STEPS = [
    f"{__name__}.screening.RefuseCopies",
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "nbgrader.preprocessors.InstantiateTests",
    f"{__name__}.expansion.Expand",
    f"{__name__}.recording.KeepAnswers",
    "nbgrader.preprocessors.LockCells",
    "course_svm.classroom.grading._checking.without_master.ListOpenNames",
    "nbgrader.preprocessors.ClearSolutions",
    f"{__name__}.personal.Personalise",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    f"{__name__}.weights.GuardWeights",
    "nbgrader.preprocessors.SaveCells",
    "nbgrader.preprocessors.ClearMarkScheme",
    f"{__name__}.student_version.Release",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
    LAST_STEP,
]
