"""One student's way through one task, with as much help as they still need."""

from enum import Enum

from course_svm.practice import marking
from course_svm.practice.task import Mistake, Step, Task


class Help(Enum):
    WORKED = "worked"  # every step is shown
    STEPS = "steps"  # every step is asked
    NONE = "none"  # only the final steps are asked


class Attempt:
    """`done` holds the steps that are behind the student, each with whether they answered it."""

    def __init__(self, task: Task, help: Help) -> None:
        self.task, self.help = task, help
        self.done: dict[int, bool] = {}
        if help is Help.WORKED:
            self.done = dict.fromkeys(range(len(task.steps)), False)
        self.mistake: Mistake | None = None  # in the last answer to the present step
        self.has_hint = False
        self.is_faultless = True  # no wrong answer so far, and no hint

    @property
    def to_do(self) -> list[int]:
        asked = [i for i, one in enumerate(self.task.steps) if one.final or self.help is Help.STEPS]
        return [i for i in asked if i not in self.done]

    @property
    def step(self) -> Step:
        return self.task.steps[self.to_do[0]]

    def answer(self, text: str) -> None:
        """A ValueError says why the text cannot be marked, and costs the student nothing."""
        self.mistake = marking.mistake_in(self.step, marking.read(self.step, text))
        if self.mistake is None:
            self._go_on(answered=True)
        else:
            self.is_faultless, self.has_hint = False, self.help is Help.STEPS

    def more_help(self) -> None:
        """First the steps, then a hint for the present one, and only then its solution."""
        self.is_faultless = False
        if self.help is Help.NONE:
            self.help, self.mistake = Help.STEPS, None
        elif not self.has_hint:
            self.has_hint = True
        else:
            self._go_on(answered=False)

    def _go_on(self, answered: bool) -> None:
        self.done[self.to_do[0]] = answered
        self.mistake, self.has_hint = None, False
