"""The chores around a learner's own table. The learning itself is in the notebook, in plain view.

Whatever a function decides about the table, it prints. What it cannot decide, it asks in a
`TableError`. The names in capitals in those sentences are the settings of "Your own data".
"""

from pathlib import Path

from course_svm.tables._columns import Columns
from course_svm.tables._files import read, unused_name, write
from course_svm.tables._messages import TableError
from course_svm.tables._rows import affordable, groups, labels, room, sample
from course_svm.tables._scores import check_answers, compare, judge_search, mistakes

__all__ = [
    "PENGUINS",
    "Columns",
    "TableError",
    "affordable",
    "check_answers",
    "compare",
    "groups",
    "judge_search",
    "labels",
    "mistakes",
    "read",
    "room",
    "sample",
    "unused_name",
    "write",
]

PENGUINS = Path(__file__).parent.parent / "data" / "penguins.csv"
