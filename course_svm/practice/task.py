"""What a skill makes: a task, its steps, and the mistakes that are known at each step.

Every text is a whole sentence, with mathematics between dollar signs and named blanks such as
`@w`. The task holds the exact values for those blanks, and `writing.fill` puts them in.

A task is English, and `page` translates each paragraph as it shows it. So a seed, an answer and the
name of a mistake mean the same in every language.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes


@dataclass(frozen=True)
class Mistake:
    """A wrong way to do a step: its short name, the answer that it gives, and what to say."""

    name: str
    answer: Any
    says: str
    blanks: Mapping[str, Any] = field(default_factory=dict)  # any that the task does not have


@dataclass(frozen=True)
class Step:
    """One question, and the lines that work it out.

    The `answer` is an exact number, a sequence of them, a set of points' numbers, or one of the
    `options`. A `final` step is also asked of a student who works unaided, and so its question
    must make sense without the steps before it. A step with many right answers, or with mistakes
    that no list could hold, has a `judge`, which gives a Mistake, or None for a right answer.
    """

    asks: str
    answer: Any
    hint: str
    worked: Sequence[str]
    mistakes: Sequence[Mistake] = ()
    options: Sequence[str] = ()
    final: bool = False
    judge: Callable[[Any], Mistake | None] | None = None


@dataclass(frozen=True)
class Task:
    """The `given` text holds all that is needed, and the first step is a quick one.

    `draw(ax, solved)` shows the problem, and also its solution once that is no secret.
    """

    given: str
    steps: Sequence[Step]
    blanks: Mapping[str, Any]
    draw: Callable[[Axes, bool], None] | None = None
