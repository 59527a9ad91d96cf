"""Tasks and progress as HTML: for the live widget, and for a page that has no kernel."""

import base64
import html
import io
from collections.abc import Callable, Iterable
from functools import lru_cache
from random import Random

from matplotlib.figure import Figure

from course_svm import plots
from course_svm.locale import phrase, say
from course_svm.practice.attempt import Attempt, Help
from course_svm.practice.progress import LEARNT, NEW, UNAIDED, WITH_STEPS, Progress
from course_svm.practice.skills import Skill
from course_svm.practice.task import Step, Task
from course_svm.practice.writing import paragraphs
from course_svm.widgets import _formulas

Typeset = Callable[[str], str]

# Not every front end typesets the text of a widget, so there the formulas are always drawn.
drawn: Typeset = lru_cache(maxsize=2000)(_formulas.typeset)

_SIZE, _DPI = (5.2, 2.7), 90
_STAGES = {
    Help.WORKED: phrase("A worked example. Follow it with a pen, because the next one is yours."),
    Help.STEPS: phrase("Fill in the steps, one at a time."),
    Help.NONE: phrase("Work this one out on paper, with no help."),
}
_LEVELS = {
    NEW: phrase("not started"),
    WITH_STEPS: phrase("step by step"),
    UNAIDED: phrase("ready to try alone"),
    UNAIDED + 1: phrase("once alone"),
    LEARNT: phrase("learnt"),
}


def block(inside: str, colour: str = "transparent") -> str:
    style = f"border-left: 3px solid {colour}; padding-left: 0.7em; margin: 0.5em 0"
    return (
        f'<div style="font-size: 15px; line-height: 1.6; max-width: 52em; {style}">{inside}</div>'
    )


def heading(skill: Skill, note: str) -> str:
    where = say(
        "(lecture {lecture}, section {section})", lecture=skill.lecture, section=skill.section
    )
    return block(f"<b>{html.escape(say(skill.title))}</b> {where}<br><i>{note}</i>")


def stage(attempt: Attempt) -> str:
    return say(_STAGES[attempt.help])


def picture(task: Task, solved: bool) -> str:
    if task.draw is None:
        return ""
    figure = Figure(_SIZE, layout="constrained")
    task.draw(ax := figure.subplots(), solved)
    if ax.get_legend_handles_labels()[1]:
        plots.legend(ax)
    figure.savefig(png := io.BytesIO(), dpi=1.5 * _DPI, bbox_inches="tight")
    address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    size = f"max-width: 100%; max-height: {_SIZE[1] * _DPI:.0f}px"
    alt = html.escape(say("A picture of the problem"))
    return block(f'<img src="{address}" alt="{alt}" style="{size}">')


def given(task: Task, typeset: Typeset = drawn) -> str:
    return block(paragraphs(task.given, task.blanks, typeset))


def steps_done(attempt: Attempt) -> str:
    """Once a task is finished, all of its solution is shown, with the steps that were not asked."""
    parts = []
    for number, step in enumerate(attempt.task.steps):
        if number in attempt.done or not attempt.to_do:
            is_theirs = attempt.done.get(number)
            text = _asked(attempt.task, step, drawn, "✓ " if is_theirs else "")
            if attempt.help is not Help.NONE or not attempt.to_do:  # it could give the next away
                text += _worked(attempt.task, step, drawn)
            parts.append(block(text, plots.GOOD if is_theirs else plots.MUTED))
    return "".join(parts)


def question(attempt: Attempt) -> str:
    return block(_asked(attempt.task, attempt.step, drawn), plots.POSITIVE)


def reply(attempt: Attempt) -> str:
    task, text = attempt.task, ""
    if mistake := attempt.mistake:
        says = paragraphs(mistake.says, {**task.blanks, **mistake.blanks}, drawn)
        text += block(f"<b>✗ {html.escape(say(mistake.name))}</b>{says}", plots.ACCENT)
    if attempt.has_hint:
        title, hint = say("Hint"), paragraphs(attempt.step.hint, task.blanks, drawn)
        text += block(f"<b>{title}</b>{hint}", plots.MUTED)
    return text


def board(skills: Iterable[Skill], progress: Progress) -> str:
    """Every skill with its level, at a glance."""
    tiles = []
    for skill in skills:
        level = progress.level(skill.name)
        colour = plots.GOOD if level == LEARNT else plots.POSITIVE if level else "#8886"
        title, reached = html.escape(say(skill.title)), f"<small>{say(_LEVELS[level])}</small>"
        tiles.append(
            f'<div><span style="color: {colour}">{"●" * level}{"○" * (LEARNT - level)}</span> '
            + say("{skill}: {level}", skill=title, level=reached)
            + "</div>"
        )
    grid = "display: grid; grid-template-columns: repeat(auto-fill, minmax(23em, 1fr))"
    trouble = block(html.escape(progress.trouble), plots.ACCENT) if progress.trouble else ""
    style = f"{grid}; line-height: 1.6; margin-bottom: 0.6em"
    return f'<div style="{style}">{"".join(tiles)}</div>{trouble}'


def sample(skill: Skill, seed: int, is_quick: bool = False) -> str:
    """A fixed task, each of whose steps unfolds into its solution. A quick one is only a step."""
    task, typeset = skill.make(Random(seed)), _formulas.as_html
    parts = [heading(skill, say("Work out each answer before you open it.")), given(task, typeset)]
    parts += [] if is_quick else [picture(task, solved=False)]
    for step in task.steps[:1] if is_quick else task.steps:
        options = f"<p>{typeset(' / '.join(map(say, step.options)))}</p>" if step.options else ""
        folds = {say("Hint"): paragraphs(step.hint, task.blanks, typeset)}
        folds[say("Solution")] = _worked(task, step, typeset)
        folded = "".join(f"<details><summary>{a}</summary>{b}</details>" for a, b in folds.items())
        parts.append(block(_asked(task, step, typeset) + options + folded, plots.MUTED))
    return f'<div class="svm-sample" style="margin-bottom: 2em">{"".join(parts)}</div>'


def _asked(task: Task, step: Step, typeset: Typeset, mark: str = "") -> str:
    asks = paragraphs(step.asks, task.blanks, typeset, mark)
    return f'<div style="font-weight: bold">{asks}</div>'


def _worked(task: Task, step: Step, typeset: Typeset) -> str:
    return paragraphs("\n\n".join(step.worked), task.blanks, typeset)
