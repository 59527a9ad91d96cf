"""What the grader has to say about a submission: stored as data, and worded when it is shown."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from course_svm._errors import CourseError
from course_svm._wording import Say, in_english
from course_svm.classroom._assignment.cells import Label
from course_svm.locale import phrase, say

_LISTED = 4  # cells named in one sentence
# Up to the folder in which the notebook ran, or to the temporary folder of its kernel.
_ROOT = r"(?<![^\s'\"(])(?:[A-Za-z]:[^:'\"\n]{0,200}?|/[^\s'\"]{0,200}?)"
_SCRATCH_FOLDER = re.compile(rf"{_ROOT}course-svm-\w{{8}}(?:[\\/]+\w+){{2}}[\\/]+")
_CELL = rf"(?:{_ROOT}ipykernel_\d+[\\/]+)?(?<![\w.])\d{{5,10}}\.py"  # IPython's name for a cell
_CELL_FILE = re.compile(rf"{_CELL}, (?=line)|{_CELL}(?::\d+: )?")


class Group(Enum):
    REPAIR = auto()  # damage that was undone
    MISHAP = auto()  # a cell failed for some other cause than a wrong answer
    REMARK = auto()  # how a score came about, or why a person is asked for one
    HOLD = auto()  # why there is no score


REPAIR, MISHAP, REMARK, HOLD = Group


class Kind(Enum):
    """A member's name is its id in the gradebook, and never changes. Its sentences may.

    The first sentence is for the instructor. A second is for the student, if that one will not do.
    Markers read the first, unless the work is held, and so it is translated too.
    """

    ANSWER_MISSING = REPAIR, phrase("Missing, and counted as unanswered: {cells}.")
    CELL_MISSING = REPAIR, phrase("Missing, and put back: {cells}.")
    MOVED = REPAIR, phrase("Moved, and put back in place: {cells}.")
    RETYPED = REPAIR, phrase("Changed to another type of cell, and changed back: {cells}.")
    OVERRULED = (
        REPAIR,
        phrase("Different from the instructor's, which was used instead: {cells}."),
        phrase("You changed {cells}, which is locked, so your instructor's version was used."),
    )
    SKIPPED = REPAIR, phrase("Tagged to be skipped, and run all the same: {cells}.")
    METADATA = REPAIR, phrase("Grading metadata lost or changed, and restored: {cells}.")
    SAME_COPY = REPAIR, phrase("{cells} was there more than once, and the copy was left out.")
    OTHER_COPY = (
        REPAIR,
        phrase("{cells} had a second, different copy, which was kept where it stood."),
    )
    BLANK_COPY = REPAIR, phrase("A spare copy of a blank answer was left out.")
    FOREIGN = (
        REPAIR,
        phrase("{cells} is from another notebook, and counts as one of the student's own."),
        phrase("A cell is from another notebook, and counts as one of your own."),
    )
    NOTEBOOK_MISSING = REPAIR, phrase("{expected} was not handed in, and counts as unanswered.")
    RENAMED = REPAIR, phrase("The work was in {path}, not in {expected}.")
    REDEFINED = (
        REPAIR,
        phrase(
            "The notebook redefines {names}, which the instructor's cells use; those cells were "
            "given the original."
        ),
        phrase(
            "Your notebook changes {names}, which your instructor's cells use. Those cells were "
            "given the original."
        ),
    )
    SETTING_RESET = REPAIR, phrase("{setting} was set back to its default for the tests.")
    SET_ASIDE = (
        REPAIR,
        phrase("In {cells}, `{line}` has no bearing on the answers, and cost no points."),
    )
    OUTPUT_CUT = REPAIR, phrase("The output of {cells} was too long, and was cut.")
    WARNING = REPAIR, phrase("A warning in {cells} was not counted as a failure.")
    STDERR = (
        REPAIR,
        phrase("Something wrote to stderr in {cells}, which nbgrader counts as a failure."),
        phrase("Something printed an error message during {cells}, which counts as a failure."),
    )
    MISTYPED_ID = (
        REPAIR,
        phrase(
            "The notebook's student_id is {typed!r}, not {student!r}. It was graded on the problem "
            "that it showed."
        ),
        phrase(
            "Your notebook's student_id is {typed!r}, not {student!r}. It was graded on the "
            "problem that it showed."
        ),
    )

    INPUT = MISHAP, phrase("input() was called in {cells}, and nobody is there to type an answer.")
    REFUSED = (
        MISHAP,
        phrase("The code in {cells} was refused a file outside its folder, or the network."),
    )
    NO_MODULE = (
        MISHAP,
        phrase("The code in {cells} imports a module that is not installed for the grader."),
        phrase("The code in {cells} imports something that was not found."),
    )
    FULL_WIDTH = (
        MISHAP,
        phrase("The code in {cells} has the full-width character {typed!r} in place of {plain!r}."),
        phrase(
            "The code in {cells} did not run, since Python cannot read {typed!r}. Such characters "
            "come from a Chinese input method. Switch to English input, and type {plain!r} instead."
        ),
    )
    OUT_OF_TIME = (
        MISHAP,
        phrase("Time ran out in {cells}, so that cell failed and the rest were run."),
    )
    KERNEL_DIED = (
        MISHAP,
        phrase("The kernel died in {cells}, so that cell failed and the rest were run without it."),
    )
    OUT_OF_MEMORY = (
        MISHAP,
        phrase("Memory ran out in {cells}, so that cell failed and the rest were run without it."),
    )

    OWN_MODULE = MISHAP, phrase("{cells} needs {module}, which the grader's machine may not have.")
    OWN_PATH = MISHAP, phrase("{cells} names {path}, which is not on the grader's machine.")

    EARLIER_VERSION = REMARK, phrase("The work was done on an earlier version of {notebook}.ipynb.")
    NEVER_GIVEN = REMARK, phrase("That version did not have the question of {cells}.")
    FULL_CREDIT = REMARK, phrase("Everyone was given the points of {cells}.")
    CHANGED_SINCE_MARK = (
        REMARK,
        phrase("The work in {cells} changed after it was given {mark} by hand."),
    )
    IN_OWN_CELL = (
        REMARK,
        phrase("Nothing is in {cells}, but the student wrote in a cell of their own."),
        phrase("Nothing is in {cells}, but you wrote in a cell of your own."),
    )
    ELSEWHERE = (
        REMARK,
        phrase("Nothing is in {cells}, but it may be in {places}."),
        phrase("Nothing is in {cells}, but you wrote something elsewhere."),
    )
    ON_PAPER = REMARK, phrase("The work is all on paper.")
    MAYBE_ON_PAPER = (
        REMARK,
        phrase("For {cells}, the notebook lacks an answer, which may be in a picture or a file."),
    )
    UNREADABLE_PAGES = (
        REMARK,
        phrase("The files beside the notebook cannot be shown as pages. {cause}"),
    )

    UNGRADABLE = HOLD, "{text}"  # a file that cannot be read, or a fault of the machine
    TWO_VERSIONS = (
        HOLD,
        "There are two versions of {cells}, in different places.",
        phrase(
            "There are two versions of {cells}, with a check between them, so the grader cannot "
            "tell which you mean. Put the one that you want above the check, and delete the other "
            "cell."
        ),
    )
    MIXED_UP = (
        HOLD,
        "There is no telling which cell answers which of {names}.",
        phrase(
            "There is no telling which of your cells answers which of {cells}. Give each of these "
            "exactly one cell, below its question."
        ),
    )
    TOO_LONG = (
        HOLD,
        "{notebook}.ipynb ran for more than {seconds} seconds in all (c.Grading.notebook_seconds).",
        phrase(
            "Your notebook ran for more than {seconds} seconds in all, and was stopped. Make its "
            "slow cells faster, or delete those that no answer needs."
        ),
    )
    PATCHED = (
        HOLD,
        "The notebook replaces {target}, which the tests use, so their results cannot be trusted.",
        phrase("Your code replaces {target}, which the checks use. Take that line out."),
    )
    DEFINED_BELOW = (
        HOLD,
        "In {notebook}.ipynb, {cell} fails, and the student defines {name} below that test. Move "
        "that code into the answer's cell, or delete it.",
        phrase(
            "You define {name} only below {cell}, which therefore fails. Move that code into the "
            "answer's cell."
        ),
    )
    DEFINED_ABOVE = (
        HOLD,
        "In {notebook}.ipynb, {cell} fails, and the student defines {name} above {other_cell}, "
        "whose blank version then replaces it. Move that code into the answer's cell, or delete "
        "it.",
        phrase(
            "You define {name} above {other_cell}, which is still blank and replaces it. Move that "
            "code into the answer's cell."
        ),
    )
    DEFINED_IN_LOCKED = (
        HOLD,
        "In {notebook}.ipynb, {cell} fails, and the student defines {name} in {other_cell}, which "
        "is locked. Move that code into the answer's cell, or delete it.",
        phrase(
            "You define {name} in {other_cell}, which is locked, so {cell} does not see it. Move "
            "that code into the answer's cell."
        ),
    )
    CHANGED_FOLDER = (
        HOLD,
        "The student changes the working folder in {cell}, and then {other_cell} failed with "
        "{error}. Take that line out of their notebook.",
        phrase(
            "You change the working folder in {cell}, and then {other_cell} fails with {error}. "
            "Take that line out."
        ),
    )
    OTHER_MACHINE = (
        HOLD,
        "In {notebook}.ipynb, {cell} fails after {error}, in {other_cell}. That may work on the "
        "student's machine. Take the line out, or see to what it needs.",
        phrase(
            "A check fails after {error}, in {other_cell}. Keep any file or module that you need "
            "beside the notebook, name it without a full path, and do without the network."
        ),
    )
    CANNOT_CROSS = (
        HOLD,
        "{cells} was given {what}, which the judge cannot take as data. Change the answer into "
        "plain numbers, text, arrays or formulas, if it is honest.",
        phrase(
            "{cells} was given {what}, which it cannot take. Give your answer as plain numbers, "
            "text, arrays or formulas."
        ),
    )
    SLOW_CROSSING = (
        HOLD,
        "Time ran out in {cells}, but much of it went on passing values to the judge and back. "
        "If the answer's loop does end, raise c.Execute.timeout. If not, take the loop out.",
        phrase("Time ran out in {cells}. If your loop does end, tell your instructor."),
    )
    NO_SCORE = (
        HOLD,
        "{cells} ends with {what}, where a score between 0 and its points should be. Make the "
        "test give such a number, or end it with a semicolon if the value is no score.",
        phrase("{cells} ends with {what}, where your score should be. Tell your instructor."),
    )
    TAMPERED = (
        HOLD,
        "During {cells}, the student's kernel did not answer the judge as it should. Read the "
        "code above that test.",
        phrase(
            "Your code above {cells} keeps it from running as it should. Take out whatever changes "
            "how the checks run."
        ),
    )
    FORGED = (
        HOLD,
        "{cells} also passed with a false assertion in it. Either the code above it changes how "
        "tests run, or an answer equals everything.",
        phrase(
            "{cells} would pass whatever your answer is. Take out any code that changes how the "
            "checks run, or that makes an answer equal to everything."
        ),
    )
    SETUP_FAILED = (
        HOLD,
        "Without calling the student's code, {cells} failed with {error}. See to what is "
        "installed here, or to the limits in nbgrader_config.py.",
        phrase(
            "{cells} failed with {error}, through no fault of your answers. Keep the files that "
            "came with the assignment beside the notebook. If they are there, tell your "
            "instructor."
        ),
    )
    NO_ID = (
        HOLD,
        "The notebook has no student id, so it has no problem to be graded on. Its first cell "
        'must set one in quotes, as in student_id = "ada".',
        phrase(
            "Your notebook has no student id, so it has no problem yet. Type yours between the "
            'quotes in the first cell, as in student_id = "ada".'
        ),
    )
    CLASSMATES_ID = (
        HOLD,
        "The notebook's student_id belongs to another student, {owner}. To grade it on that "
        "student's problem, add {student!r} to c.Grading.any_id in nbgrader_config.py.",
        phrase("Your notebook's student_id is a classmate's. Tell your instructor."),
    )
    SHARED_PROBLEM = (
        HOLD,
        "The notebook's student_id is {typed!r}, which gives the same problem as {other} has. If "
        "that is chance, add {student!r} to c.Grading.any_id in nbgrader_config.py.",
        phrase(
            "Your notebook's student_id, {typed!r}, gives a classmate's problem. Tell your "
            "instructor."
        ),
    )
    TWO_IDS = (
        HOLD,
        "The notebook's student_id is {typed!r}, but it also sets or shows {other!r}. Leave only "
        "the id whose problem was solved, run the cell that shows the problem, and save.",
        phrase(
            "Your notebook's student_id is {typed!r}, but it also sets or shows {other!r}. Leave "
            "only the id whose problem you solved, run the cell that shows the problem, and save."
        ),
    )
    OTHER_DRAW = (
        HOLD,
        "The notebook is from another personal release, such as an earlier term's, so it showed "
        "a problem that this course did not set.",
        phrase(
            "Your notebook shows a problem that this course did not set, such as an earlier "
            "term's. Tell your instructor."
        ),
    )
    UNREADABLE_WORK = (
        HOLD,
        "The work is all on paper, and its pages cannot be shown. {cause} Replace that file, or "
        "move it out.",
    )
    OTHER_SHEETS = (
        HOLD,
        "The work is all on paper, and the sheets were printed with other numbers than the "
        "assignment now has. If nobody was given those, run `course-svm paper` again. If they "
        "were, `course-svm compose` a copy of the assignment, and collect the pages into that.",
    )

    # The first release stored whole sentences.
    OLD_REPAIR = REPAIR, "{text}"
    OLD_MISHAP = MISHAP, "{text}"
    OLD_REMARK = REMARK, "{text}"

    def __init__(self, group: Group, sentence: str, for_student: str = "") -> None:
        self.group, self.sentence, self.for_student = group, sentence, for_student or sentence


class Note:
    """Something of this kind befell these cells.

    A detail that is in English may have a twin in the course's language, as `cause_translated`.
    """

    def __init__(self, kind: Kind, *cells: Label, **details: str) -> None:
        self.kind, self.cells, self.details = kind, cells, details

    def sentence(self, titles: Mapping[str, str] | None = None, say: Say = in_english) -> str:
        """With `titles`, by grade id, a cell is called after its question and not its id."""
        cells = [cell.words(titles or {}, say) for cell in self.cells]
        return self._worded(self.kind.sentence, cells, say)

    def for_student(self, names: Mapping[str, str]) -> str:
        """As the work's author is told it. `names` is what `names_for_student` gives."""
        cells = [cell.words_for_student(names) for cell in self.cells]
        return without_scratch(self._worded(self.kind.for_student, cells, say))

    def _worded(self, english: str, names: list[str], say: Say) -> str:
        sentence, blanks, listed = say(english), dict(self.details), list(dict.fromkeys(names))
        cells = say(", ").join(listed[:_LISTED])
        if len(listed) > _LISTED:
            cells = say("{cells} and {count} more", cells=cells, count=len(listed) - _LISTED)
        if sentence.startswith("{cells}"):
            cells = cells[0].upper() + cells[1:]
        if sentence != english:
            blanks = {name: blanks.get(f"{name}_translated", blanks[name]) for name in blanks}
        blanks.update(zip(("cell", "other_cell"), names, strict=False), cells=cells)
        return sentence.format_map(blanks)

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind.name, "cells": self.cells, "details": self.details}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Note":
        return cls(Kind[data["kind"]], *map(Label._make, data["cells"]), **data["details"])

    def __repr__(self) -> str:
        return self.sentence()


class NeedsAttention(CourseError):
    """No certain score can be given. With `retry`, the next run tries again."""

    def __init__(self, note: Note, retry: bool = False) -> None:
        super().__init__(note.sentence())
        self.note, self.retry = note, retry

    def __reduce__(self) -> tuple[Any, ...]:  # so that it can come back from a cluster's worker
        return type(self), (self.note, self.retry)


def without_scratch(message: str) -> str:
    """Python's messages name the temporary files in which a cell ran, and nobody can open those."""
    return _SCRATCH_FOLDER.sub("", _CELL_FILE.sub("", message))
