"""What the student can do, kept in one small file, and which skill should come next."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from course_svm.locale import say
from course_svm.practice.attempt import Attempt, Help

FILE_NAME = "practice-progress.json"
MAX_BYTES = 100_000

# A skill's level rises by one with each success, and the level decides the help.
NEW, WITH_STEPS, UNAIDED, LEARNT = 0, 1, 2, 4
_REVIEW_EVERY = 3  # problems


def usual_file() -> Path:
    """In the workspace, beside the lectures' folder, where no new handout replaces anything."""
    here = Path.cwd()
    return (here.parent if here.name == "lectures" else here) / FILE_NAME


class Progress:
    """A level for each skill that was tried, from the longest ago to the latest.

    `trouble` says why the file cannot be used. Practice then goes on in memory.
    """

    def __init__(self, file: Path) -> None:
        self.file, self.trouble = file, ""
        self.levels: dict[str, int] = {}
        self.read()

    def level(self, skill: str) -> int:
        return self.levels.get(skill, NEW)

    def help_for(self, skill: str) -> Help:
        return {NEW: Help.WORKED, WITH_STEPS: Help.STEPS}.get(self.level(skill), Help.NONE)

    def record(self, skill: str, attempt: Attempt) -> None:
        self.read()  # another notebook may have written since
        self.levels[skill] = _level_after(attempt, self.levels.pop(skill, NEW))
        if self.trouble:
            return
        draft = self.file.with_name(f".{self.file.name}.{os.getpid()}")
        try:
            draft.write_text(json.dumps({"levels": self.levels}, indent=1), encoding="utf-8")
            draft.replace(self.file)
        except OSError as error:
            self.trouble = say(
                "Your progress is not being saved in {file}: {reason}.",
                file=self.file,
                reason=error.strerror,
            )

    def read(self) -> None:
        if self.trouble:
            return
        try:
            with self.file.open("rb") as opened:
                levels = json.loads(opened.read(MAX_BYTES))["levels"]
            if not all(level in range(LEARNT + 1) for level in levels.values()):
                raise ValueError(levels)
            self.levels = {skill: int(level) for skill, level in levels.items()}
        except FileNotFoundError:
            self.levels = {}
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.trouble = say(
                "{file} cannot be read as a record of practice, so it is left as it is and "
                "nothing is saved. To start a new record, rename it and run this cell again.",
                file=self.file,
            )

    def next_skill(self, wanted: Sequence[str], earlier: Sequence[str], solved: int) -> str:
        """The first wanted skill that is not learnt, or now and then one to keep fresh.

        `solved` counts the problems of this sitting. Only a skill that has been done unaided or
        is ready for that comes back, so a review never teaches something new.
        """
        aim = next((one for one in wanted if self.level(one) < LEARNT), None)
        ready = [one for one in earlier if one != aim and self.level(one) >= UNAIDED]
        is_due = solved % _REVIEW_EVERY == _REVIEW_EVERY - 1
        is_in_a_lesson = aim and self.level(aim) == WITH_STEPS  # an example leads to its steps
        if ready and is_due and not is_in_a_lesson:
            return self.longest_ago(ready)[0]
        return aim or self.longest_ago(wanted)[0]

    def longest_ago(self, skills: Sequence[str]) -> list[str]:
        """Those that were tried, by how long ago, and then the others."""
        tried = [one for one in self.levels if one in skills]
        return tried + [one for one in skills if one not in tried]


def _level_after(attempt: Attempt, level: int) -> int:
    if attempt.help is Help.WORKED:
        return max(level, WITH_STEPS)
    if not all(attempt.done.values()):  # a solution had to be shown
        return WITH_STEPS
    if attempt.help is Help.NONE and attempt.is_faultless:
        return min(max(level, UNAIDED) + 1, LEARNT)
    return UNAIDED
