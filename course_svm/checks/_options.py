"""Questions answered with letters: a choice among options, and a proof put in order."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any

from course_svm.checks._answers.sizes import listed
from course_svm.checks._answers.student_code import quote, vouched
from course_svm.checks._failures import NotAttempted, WrongAnswer, require
from course_svm.checks._outcome import Mistake
from course_svm.checks._values import require_present
from course_svm.checks._wording import say
from course_svm.locale import in_a_row, phrase

Reasons = Mapping[str, str | Mistake]

# These are read in every edition, so that an answer earns the same in each.
_JOINING = re.compile(
    r"(?i)\s(and|then)\s|以及|还有|然后|接着|最后|首先|选项|步骤|[和与及跟先再选]"
)


def choice(
    answer: Any, right: str, wrong: Reasons, missed: Mapping[str, str] | None = None
) -> None:
    """The answer must be exactly the letters in `right`; `wrong` says why each other one is not.

    `missed` has a hint for each right option, shown when that option is left out.
    """
    if not right or set(right) & set(wrong):
        raise ValueError("Some option must be right, and none can be both right and wrong.")
    chosen = set(_letters(answer, [*right, *wrong]))
    require(len(right) > 1 or len(chosen) == 1, say("Choose exactly one option."))
    _refuse(sorted(chosen), wrong, phrase("Option {letter} is not right."))
    if left_out := sorted(set(right) - chosen):
        hint = (missed or {}).get(left_out[0], "")
        raise WrongAnswer(
            in_a_row(say("What you chose is right, but so is something you left out."), hint)
        )


def proof(answer: Any, needs: Mapping[str, str], distractors: Reasons) -> None:
    """The answer must list every step of `needs`, each after the steps that it needs.

    `needs` maps a step's letter to the letters it relies on. Every valid order passes.
    """
    _vet(needs, distractors)
    order = _letters(answer, [*needs, *distractors])
    _refuse(order, distractors, phrase("Step {letter} does not belong in the proof."))
    for position, step in enumerate(order):
        require(step not in order[:position], vouched(say("Step {step} appears twice.", step=step)))
        require(
            set(needs[step]) <= set(order[:position]),
            vouched(
                say(
                    "Step {step}, in position {position}, relies on something that your proof "
                    "has not established by then.",
                    step=step,
                    position=position + 1,
                )
            ),
        )
    require(
        len(order) == len(needs), say("Every step so far is sound, but the proof is not finished.")
    )


def _vet(needs: Mapping[str, str], distractors: Reasons) -> None:
    """Refuse a question that has no answer, or whose letters give the answer away."""
    if set(TopologicalSorter(needs).static_order()) != set(needs) - set(distractors):
        raise ValueError("A step may need only other steps, and cannot also be a distractor.")
    links = [(earlier, step) for step in needs for earlier in needs[step]]
    if len({earlier < step for earlier, step in links}) < 2:
        raise ValueError("Shuffle the letters: alphabetical order, or its reverse, is a proof.")


def _refuse(letters: Iterable[str], reasons: Reasons, verdict: str) -> None:
    for letter in letters:
        if letter in reasons:
            reason, refusal = reasons[letter], vouched(say(verdict, letter=letter))
            if isinstance(reason, Mistake):
                raise WrongAnswer(replace(reason, hint=in_a_row(reason.hint, refusal)))
            raise WrongAnswer(in_a_row(refusal, reason))


def _letters(answer: Any, offered: list[str]) -> list[str]:
    """Read "AC", "a, c", "(a) and (c)", "A -> C" and ["A", "C"] alike."""
    if not all(re.fullmatch("[A-Z]", letter) for letter in offered):
        raise ValueError("Label each option or step with one capital letter.")
    require_present(answer, say("The answer"))
    is_list = isinstance(answer, Iterable) and not isinstance(answer, str)
    text = " ".join(map(str, listed(answer))) if is_list else str(answer)
    text = unicodedata.normalize("NFKC", text)  # Chinese keyboards type full-width letters
    letters = re.findall(r"[^\W_]", _JOINING.sub(" ", text).upper())
    if not letters:
        raise NotAttempted(say("The answer holds no letter yet."))
    require(
        set(letters) <= set(offered),
        say(
            "Answer with letters from {letters}; yours is {value}.",
            letters=", ".join(sorted(offered)),
            value=quote(answer),
        ),
    )
    return letters
