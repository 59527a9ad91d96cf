"""A self-check question. It is plain HTML, so it also works in slides and without a kernel."""

import random
from collections.abc import Mapping

from course_svm.locale import say
from course_svm.plots import ACCENT, GOOD
from course_svm.widgets._formulas import as_html
from course_svm.widgets._recording import QUESTION, is_recording

_BOX = "border: 1px solid #8886; border-radius: 4px; margin: 0.3em 0; padding: 0.3em 0.7em"


class Question:
    """A question whose options each unfold, on a click, into a verdict and its reason.

    `right` and `wrong` map options to reasons. All texts are plain, with mathematics between
    dollar signs. The order of the options is scrambled, the same way every time.
    """

    def __init__(self, text: str, *, right: Mapping[str, str], wrong: Mapping[str, str]) -> None:
        if not right or not wrong or right.keys() & wrong.keys():
            raise ValueError("A question needs right options and wrong ones, and none can be both.")
        self.text, self.right, self.reasons = text, set(right), {**right, **wrong}
        if not all(self.reasons.values()):
            raise ValueError("Every option needs a reason.")
        self.options = random.Random(text).sample(sorted(self.reasons), len(self.reasons))

    def __repr__(self) -> str:
        return "\n- ".join([self.text, *self.options])

    def _repr_html_(self) -> str:
        options = "".join(map(self._option, self.options))
        title = say("Check yourself.")
        heading = f"<p><b>{title}</b> {as_html(self.text)}</p>"
        return f'<div class="svm-question" style="max-width: 48em">{heading}{options}</div>'

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        options = [
            {"text": option, "right": option in self.right, "reason": self.reasons[option]}
            for option in self.options
        ]
        return {QUESTION: {"text": self.text, "options": options}} if is_recording() else {}

    def _option(self, option: str) -> str:
        verdict, color = (
            (say("✓ Right."), GOOD) if option in self.right else (say("✗ Not quite."), ACCENT)
        )
        return (
            f'<details style="{_BOX}">'
            f'<summary style="cursor: pointer">{as_html(option)}</summary>'
            f'<b style="color: {color}">{verdict}</b> {as_html(self.reasons[option])}'
            "</details>"
        )
