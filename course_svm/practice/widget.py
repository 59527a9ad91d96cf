"""The controls of practice: a task, a box for the answer, help, and the next task."""

import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import display

from course_svm import plots
from course_svm.locale import phrase, say
from course_svm.practice import page
from course_svm.practice.attempt import Attempt, Help
from course_svm.practice.progress import LEARNT, UNAIDED, Progress
from course_svm.practice.skills import Skill, all_skills
from course_svm.widgets._controls import choice
from course_svm.widgets._front_end import display_with_stand_in, is_unattended

_AFTER_UNAIDED = {
    UNAIDED: phrase(
        "<b>Right, after a slip.</b> To learn this skill, you now need two in a row that are "
        "right at the first try."
    ),
    UNAIDED + 1: phrase(
        "<b>Right at the first try.</b> One more like that, and you have learnt it."
    ),
    LEARNT: phrase(
        "<b>Right at the first try.</b> You have learnt this skill, and it will come back "
        "only now and then."
    ),
}
_FIXED = phrase(
    "This page has one fixed problem for each skill. In a running notebook they come with new "
    "numbers, and your answers are checked."
)
_ASLEEP = phrase("To practise, run this cell.")
# A widget with no kernel is bare text, and only then does the note after it show.
_STYLE = """
.svm-asleep { display: none }
.svm-desk i, .svm-asleep i { font-synthesis: none }  /* some scripts have no italics */
.jp-OutputArea-child:not(:has(.widget-vbox)) + * .svm-asleep { display: block }
.jp-OutputArea-child:not(:has(.widget-vbox)):has(+ * .svm-asleep) { display: none }
"""


class Desk(ipywidgets.VBox):
    """Shows one attempt at a time. Its subclasses say which comes next."""

    attempt: Attempt
    skill: Skill
    children: tuple[Any, ...]

    def __init__(self, seed: int | None) -> None:
        self.rng = Random(seed)
        self.statement, self.picture, self.work, self.reply = (ipywidgets.HTML() for _ in range(4))
        self.box = ipywidgets.Text(continuous_update=False, layout={"width": "24em"})
        self.options = ipywidgets.RadioButtons(layout={"width": "auto"})
        self.check = self._button(say("Check"), self._check)
        self.help = self._button("", self._help)
        self.next = self._button("", self._next)
        self._after_enter = False
        self.box.on_msg(self._hear)
        self.box.observe(self._take_text, "value")
        row = [self.box, self.check, self.help, self.next]
        buttons = ipywidgets.Box(row, layout={"flex_flow": "row wrap", "margin": "0 0 0 0.7em"})
        self.statement.layout.flex = "1 1 26em"
        problem = ipywidgets.Box([self.statement, self.picture], layout={"flex_flow": "row wrap"})
        self.top = ipywidgets.Label(layout={"height": "1px"})  # a place to scroll to
        self.top.tabbable = False  # it can then be given the focus, though not by Tab
        super().__init__([self.top, problem, self.work, self.reply, self.options, buttons])
        self.add_class("svm-desk")

    def go_on(self) -> None:
        raise NotImplementedError

    def note(self) -> str:
        """The line under the skill's title."""
        raise NotImplementedError

    def finished(self) -> str:
        """Called once at the end of an attempt. It gives what to say then."""
        raise NotImplementedError

    def way_on(self) -> str:
        """The label of the button at the end of an attempt."""
        raise NotImplementedError

    def samples(self) -> str:
        raise NotImplementedError

    def begin(self, skill: Skill, attempt: Attempt) -> None:
        self.skill, self.attempt = skill, attempt
        self.picture.value = page.picture(attempt.task, solved=False) if attempt.to_do else ""
        self._show_step()

    def _next(self) -> None:
        self.go_on()
        _focus(self.top)  # which scrolls up to it
        if self.attempt.to_do:
            _focus(self.box)

    def _hear(self, _box: object, message: dict[str, Any], _buffers: object) -> None:
        """The browser reports Enter first, and then the text."""
        self._after_enter = message.get("event") == "submit"

    def _take_text(self, _change: object) -> None:
        """The text also arrives when the student merely leaves the box, which is no answer."""
        if self._after_enter:
            self._check()

    def _check(self) -> None:
        self._after_enter = False
        if not self.attempt.to_do:
            return
        before = self.attempt.to_do
        try:
            self.attempt.answer(self.options.value if self.attempt.step.options else self.box.value)
        except ValueError as unreadable:
            notice = page.block(html.escape(str(unreadable)), plots.MUTED)
            self.reply.value = notice + page.reply(self.attempt)
        else:
            self._show(before)

    def _help(self) -> None:
        if before := self.attempt.to_do:
            self.attempt.more_help()
            self._show(before)

    def _show(self, before: list[int]) -> None:
        """What is typed stays in the box for as long as the question does."""
        if self.attempt.to_do == before:
            self._show_reply()
        else:
            self._show_step()
        _focus(self.box if self.attempt.to_do else self.next)

    def _show_step(self) -> None:
        attempt, work = self.attempt, page.steps_done(self.attempt)
        options, self._after_enter = attempt.step.options if attempt.to_do else (), False
        self.options.options = [(say(option), option) for option in options]
        self.options.value, self.box.value = None, ""
        _reveal(self.options, bool(options))
        _reveal(self.box, bool(attempt.to_do and not options))
        for button in (self.check, self.help):
            _reveal(button, bool(attempt.to_do))
        self.next.button_style = "" if attempt.to_do else "primary"
        self.next.description = say("Skip") if attempt.to_do else self.way_on()
        self.statement.value = page.heading(self.skill, self.note()) + page.given(attempt.task)
        if attempt.to_do:
            self.box.placeholder = _what_to_type(attempt.step.answer)
            self.work.value = work + page.question(attempt)
            self._show_reply()
        else:
            self.picture.value = page.picture(attempt.task, solved=True)
            self.work.value, self.reply.value = work + page.block(self.finished()), ""

    def _show_reply(self) -> None:
        self.reply.value = page.reply(self.attempt)
        if self.attempt.help is Help.NONE:
            self.help.description = say("Take it step by step")
        else:
            self.help.description = say("Show this step") if self.attempt.has_hint else say("Hint")

    def _button(self, label: str, action: Callable[[], None]) -> ipywidgets.Button:
        button = ipywidgets.Button(description=label, layout={"width": "auto"})
        button.on_click(lambda _: action())
        return button

    def _ipython_display_(self) -> None:
        if is_unattended():  # the site, an export or a test, where nobody can answer
            display({"text/html": self.samples(), "text/plain": say(_ASLEEP)}, raw=True)
            return
        self.go_on()
        note = f'<style>{_STYLE}</style><p class="svm-asleep"><i>{say(_ASLEEP)}</i></p>'
        display_with_stand_in(self.model_id, {"text/html": note, "text/plain": ""})


class Practice(Desk):
    """Problems without end for these skills, with help that fades and earlier skills mixed in."""

    def __init__(self, skills: Sequence[Skill], progress: Progress, seed: int | None) -> None:
        super().__init__(seed)
        self.skills, self.progress, self.solved = list(skills), progress, 0
        self.board = ipywidgets.HTML()
        titles = {say("what I need next"): ""} | {say(one.title): one.name for one in skills}
        self.chosen = choice(say("Practise"), titles)
        self.chosen.observe(lambda _: self.go_on(), "value")
        self.example = self._button(say("Worked example"), self._show_example)
        self.paused: Attempt | None = None  # while the student looks at an example
        menu = ipywidgets.Box([self.chosen, self.example], layout={"flex_flow": "row wrap"})
        self.children = (self.board, menu, *self.children)

    def go_on(self) -> None:
        self.paused = None
        self.progress.read()
        last = max(one.lecture for one in self.skills)
        earlier = [one.name for one in all_skills().values() if one.lecture <= last]
        wanted = [one.name for one in self.skills]
        name = self.chosen.value or self.progress.next_skill(wanted, earlier, self.solved)
        self._set(all_skills()[name], self.progress.help_for(name))

    def note(self) -> str:
        return page.stage(self.attempt)

    def finished(self) -> str:
        if self.attempt.help is Help.WORKED:
            return ""
        self.solved += 1
        self.progress.record(self.skill.name, self.attempt)
        self.board.value = page.board(self.skills, self.progress)
        if not all(self.attempt.done.values()):
            return say("Read the steps that were shown, and then try them on new numbers.")
        if self.attempt.help is Help.STEPS:
            return say("<b>Right.</b> Next time you can try it without the steps.")
        return say(_AFTER_UNAIDED[self.progress.level(self.skill.name)])

    def way_on(self) -> str:
        return say("Back to my problem") if self.paused else _next_problem()

    def samples(self) -> str:
        return page.block(say(_FIXED)) + "".join(page.sample(one, seed=0) for one in self.skills)

    def _next(self) -> None:
        if paused := self.paused:
            self.paused = None
            self.begin(self.skill, paused)
            _focus(self.top)
            return
        if self.attempt.help is Help.WORKED:
            self.progress.record(self.skill.name, self.attempt)  # only now has it been read
        super()._next()

    def _show_example(self) -> None:
        self.paused = self.attempt if self.attempt.to_do else self.paused
        self._set(self.skill, Help.WORKED)

    def _set(self, skill: Skill, help: Help) -> None:
        self.board.value = page.board(self.skills, self.progress)
        self.begin(skill, Attempt(skill.make(self.rng), help))


class WarmUp(Desk):
    """A few one-step questions. They are too short to prove a skill, so nothing is recorded."""

    def __init__(self, skills: Sequence[Skill], seed: int | None) -> None:
        super().__init__(seed)
        self.skills, self.asked = list(skills), 0

    def go_on(self) -> None:
        skill = self.skills[self.asked % len(self.skills)]
        self.asked += 1
        task = skill.make(self.rng)
        self.begin(skill, Attempt(replace(task, steps=task.steps[:1], draw=None), Help.STEPS))

    def note(self) -> str:
        if self.asked > len(self.skills):
            return say("One more, with new numbers.")
        return say("Question {number} of {total}.", number=self.asked, total=len(self.skills))

    def finished(self) -> str:
        return say("That was the last one, so read on.") if self.asked == len(self.skills) else ""

    def way_on(self) -> str:
        return _next_problem() if self.asked < len(self.skills) else say("Ask me one more")

    def samples(self) -> str:
        return "".join(page.sample(one, 1 + i, is_quick=True) for i, one in enumerate(self.skills))


def _next_problem() -> str:
    """What stands before the bar tells a translator which "Next" this is."""
    return say("problem|Next").rpartition("|")[2]


def _focus(control: Any) -> None:
    if hasattr(control, "focus"):  # Colab's ipywidgets 7 has no way to do this
        control.focus()


def _reveal(control: Any, is_shown: bool) -> None:
    control.layout.display = None if is_shown else "none"


def _what_to_type(answer: Any) -> str:
    if isinstance(answer, set):
        return say("the points' numbers, like 1, 3")
    if np.ndim(answer):
        return say("{size} numbers, in the order asked", size=len(answer))
    return say("a number, like -7/3")
