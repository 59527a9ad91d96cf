"""A prediction. It is plain HTML and CSS, so it also works on the site and in slides."""

import html
import re
from collections.abc import Sequence

from course_svm.locale import phrase, say
from course_svm.plots import ACCENT, GOOD
from course_svm.widgets._formulas import as_html

_LOCKED = phrase("Make your guess above, and then this opens.")
_RIGHT = phrase("✓ Your guess was right. Was your reason the same as this one?")
_WRONG = phrase(
    "✗ Your guess was not right. Find the step at which your reasoning went another way."
)

# The page around one lecture: in JupyterLab, in the classic notebook, and on the site.
_LECTURE = ":is(.jp-Notebook, #notebook, article)"
_MADE = ":checked, [type=text]:not(:placeholder-shown)"


class Guess:
    """Options to pick from or, without any, a box to type in.

    Until the reader has done so, the fold `<details class="explains-NAME">` in a later Markdown
    cell shows nothing. After that it also says whether the option was the `right` one.
    """

    def __init__(self, name: str, options: Sequence[str] = (), *, right: str | None = None) -> None:
        if not re.fullmatch(r"[a-z0-9-]+", name):
            raise ValueError(f"Name a guess with a-z, digits and hyphens, and not {name!r}.")
        if (options or right) and (right not in options or len(set(options)) < 2):
            raise ValueError("A guess needs two options or more, and one of them as `right`.")
        self.name, self.options, self.right = name, list(options), right

    def __repr__(self) -> str:
        return "\n- ".join([say("Your guess:"), *self.options])

    def _repr_html_(self) -> str:
        prompt, name = html.escape(say("type it here")), html.escape(say("Your guess"))
        box = f'<input type="text" placeholder="{prompt}" aria-label="{name}" size="30">'
        inputs = "".join(map(self._option, self.options)) or box
        heading = say("Your guess:")
        # A form keeps its radio buttons to itself, and with this method Enter sends it nowhere.
        return (
            f'<form class="svm-guess guess-{self.name}" method="dialog" style="display: flex; '
            'flex-wrap: wrap; align-items: center; gap: 0.3em 1.2em">'
            f"<b>{heading}</b> {inputs}</form><style>{self._style()}</style>"
        )

    def _option(self, option: str) -> str:
        verdict = "right" if option == self.right else "wrong"
        return (
            '<label style="cursor: pointer; margin: 0; font-weight: normal">'
            f'<input type="radio" name="guess" class="{verdict}"> {as_html(option)}</label> '
        )

    def _style(self) -> str:
        guess, fold = f".guess-{self.name}", f".explains-{self.name}"
        before = f"{_LECTURE}:has({guess}):not(:has({guess} :is({_MADE})))"
        notes = [
            (before, _LOCKED, "inherit"),
            (f"{_LECTURE}:has({guess} .right:checked)", _RIGHT, GOOD),
            (f"{_LECTURE}:has({guess} .wrong:checked)", _WRONG, ACCENT),
        ]
        return f"{before} {fold} > :not(summary) {{display: none}}" + "".join(
            f"{when} {fold}[open] > summary::after {{content: '{_in_css(say(note))}'; "
            f"color: {color}; display: block; margin: 0.4em 0; font-weight: normal; "
            "font-style: italic; font-synthesis: none}"  # a script without italics stays upright
            for when, note, color in notes
        )


def _in_css(text: str) -> str:
    return text.replace("'", r"\'")
