"""What an answer may not come from, and what a student is told if it does.

`course_svm.checks._aids` is the other end, in the student's kernel.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_output

from course_svm._wording import Say
from course_svm.checks._aids import HELPER, PACKED, PROCESS
from course_svm.checks._outcome import Mistake, Outcome, Result
from course_svm.classroom._gradebook.outcomes import OUTCOME, Cause
from course_svm.locale import phrase

MIME_TYPE = "application/vnd.course-svm.aids+json"
USED = "aids"  # in a cell's metadata: the aids that the student's code first called there
UNCERTAIN = "may be own work"  # in a test's metadata
_START = "__import__('course_svm.checks._aids.watch', fromlist=['']).start(*{!r})"
_ALWAYS = {
    HELPER: phrase("a helper of the checks"),
    PACKED: phrase("a seal or a record"),
    PROCESS: phrase("another program"),
}


class Rule(NamedTuple):
    forbidden: frozenset[str]  # packages, besides what every rule forbids
    allowed: frozenset[str]  # parts of those that may be used all the same

    @classmethod
    def strictest(cls, rules: Collection["Rule"]) -> "Rule":
        forbidden, allowed = zip(*rules, strict=True)
        return cls(frozenset.union(*forbidden), frozenset.intersection(*allowed))

    def broken_in(self, cells: Iterable[NotebookNode]) -> list[str]:
        """The aids against this rule that were called in these cells."""
        used = {aid for cell in cells for aid in cell.metadata.get(USED, [])}
        return sorted(used & {*self.forbidden, *_ALWAYS})

    def watch(self, given: Iterable[str], is_refusing: bool) -> str:
        """The code that sets a kernel to watch. `given` is the code of the instructor's cells."""
        digests = [hashlib.sha256(code.encode()).hexdigest() for code in given]
        report = None if is_refusing else MIME_TYPE
        return _START.format((sorted(self.forbidden), sorted(self.allowed), digests, report))


def fail_as_borrowed(test: NotebookNode, aids: list[str], is_cut_short: bool, say: Say) -> None:
    """Give a test that passed the outputs of one that did not."""
    # A busy machine can make a cell break a limit, and another program may have been honest work.
    if is_cut_short or aids == [PROCESS]:
        test.metadata[UNCERTAIN] = True
    message = say(
        "This answer, or an earlier one that it needs, comes from: {names}. "
        "When your code runs without that, this check no longer passes.",
        names=say(", ").join(say(_ALWAYS[aid]) if aid in _ALWAYS else f"`{aid}`" for aid in aids),
    )
    hint = say(
        "This question asks you to do the work yourself, because that is how you find out whether "
        "you understand it. You may use a library to test your answer, in a statement of its own."
    )
    mistake = Mistake(say("Not written yourself"), hint, id="not-written-yourself")
    test.metadata[OUTCOME] = Outcome(Result.WRONG, message, mistake).to_json()
    text = f"{mistake}\n{message}"
    (name,) = Cause.WRONG_ANSWER.value
    test.outputs = [new_output("error", ename=name, evalue=text, traceback=text.splitlines())]
