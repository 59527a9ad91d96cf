"""Grade submitted notebooks. Begin with `Grader.grade_submission`, in `_submission`.

Its steps are in `_rebuilding`, `_preparing`, `_running`, `_settle` and `_hold`. `_grade` takes a
class through them, `_checking` a student's own notebook, and `_rehearsal` the model answers.
There are no public names; users reach all this through the command line.
"""
