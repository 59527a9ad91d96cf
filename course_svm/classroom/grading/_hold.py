"""Hold work whose score would be a guess, such as a zero that may not be the answer's fault."""

import re
from collections import defaultdict

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from course_svm._wording import TranslatableError
from course_svm.classroom._assignment.cells import grade_id, is_test, label
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.outcomes import (
    LIMITS,
    OUTCOME,
    Cause,
    auto_score,
    causes,
    errors,
)
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._code import Facts, facts
from course_svm.classroom.grading._rebuilding.identity import refuse_unknown_problem
from course_svm.classroom.grading._running.aids import UNCERTAIN
from course_svm.classroom.grading._running.execute import DOUBT
from course_svm.locale import phrase

_OUT_OF_REACH = {Cause.NO_MODULE, Cause.NO_FILE, Cause.NO_TOOL, Cause.REFUSED}
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_CHANGES_FOLDER = re.compile(r"^[^#\n]*\bchdir\(|^\s*%(cd|pushd)\b|^cd\s", re.MULTILINE)


def hold_if_in_doubt(notebooks: list[Rebuilt]) -> None:
    """Raise CourseError, with the reason, if no certain score follows from these outputs."""
    for rebuilt in notebooks:
        refuse_unknown_problem(rebuilt)
        _refuse_broken_setup(rebuilt)
        _refuse_untrusted_test(rebuilt)
        _refuse_uncertain_borrowing(rebuilt)
        _refuse_other_machine(rebuilt)
        _refuse_misplaced(rebuilt)
        for cell in rebuilt.notebook.cells:
            auto_score(cell)  # raises if nbgrader cannot read it


def _refuse_broken_setup(rebuilt: Rebuilt) -> None:
    """Raise if one of the instructor's cells could not reach what it needs, or finish."""
    template = rebuilt.template
    model = {grade_id(cell): cell.source for cell in (template.master or template.release).cells}
    asked = ""  # the model answers so far
    theirs: list[NotebookNode] = []  # the student's code so far
    for index, cell in enumerate(rebuilt.notebook.cells):
        if is_solution(cell):
            asked += model.get(grade_id(cell), "")  # a header is not in the master
        if index in rebuilt.students:
            if cell.cell_type == "code":
                theirs.append(cell)
            continue
        if "raises-exception" in cell.metadata.get("tags", []):
            continue
        for error in errors(cell):
            cause = Cause.named(error.ename)
            failure = f"{error.ename}: {error.evalue[:200].rstrip('.')}"
            moves = [one for one in theirs if _CHANGES_FOLDER.search(one.source)]
            if moves and cause in _OUT_OF_REACH:
                note = Note(Kind.CHANGED_FOLDER, label(moves[-1]), label(cell), error=failure)
                raise NeedsAttention(note)
            if cause in _not_their_fault(cell, theirs) and not _is_an_answer(error, asked):
                note = Note(Kind.SETUP_FAILED, label(cell), error=failure)
                raise NeedsAttention(note, retry=True)


def _not_their_fault(cell: NotebookNode, theirs: list[NotebookNode]) -> set[Cause]:
    """The errors in an instructor's cell that the student's code above it does not explain."""
    if not theirs:
        return {*_OUT_OF_REACH, Cause.OFFLINE, *LIMITS}
    work = facts(theirs)
    runs_their_work = is_test(cell) or facts([cell]).mentioned & (work.bound - work.imported)
    return set() if runs_their_work else {*_OUT_OF_REACH, Cause.OFFLINE}


def _is_an_answer(error: NotebookNode, asked: str) -> bool:
    """Whether what is missing is a file or module that the student was meant to write."""
    suffix = "" if Cause.named(error.ename) is Cause.NO_FILE else ".py"
    return any(name + suffix in asked for name in re.findall(r"'([^']+)'", error.evalue))


def _refuse_untrusted_test(rebuilt: Rebuilt) -> None:
    """Raise if a test's result cannot be trusted, or the judge could not reach one."""
    for cell in filter(is_test, rebuilt.notebook.cells):
        if doubt := cell.metadata.get(DOUBT):
            raise NeedsAttention(Note(Kind[doubt["kind"]], label(cell), what=doubt["what"]))


def _refuse_uncertain_borrowing(rebuilt: Rebuilt) -> None:
    """Raise if a test has lost its points for an answer that may be the student's own."""
    for cell in rebuilt.notebook.cells:
        if UNCERTAIN in cell.metadata:
            why = phrase(
                "It is not certain where the answer for the test {name} comes from. It needs "
                "another program, or it breaks a limit without the forbidden packages. It can be "
                "scored once it runs without them."
            )
            raise TranslatableError(why, name=grade_id(cell))


def _refuse_other_machine(rebuilt: Rebuilt) -> None:
    """Raise if a test fails for want of a module, file or network that the student may have."""
    template, cells = rebuilt.template, rebuilt.notebook.cells
    asked = "".join(
        one.source for one in filter(is_solution, (template.master or template.release).cells)
    )
    spoilt: dict[str, tuple[NotebookNode, str]] = {}  # names whose cells did not finish, and why
    for index, cell in enumerate(cells):
        if not (index in rebuilt.students or is_test(cell)) or cell.cell_type != "code":
            continue
        here = facts([cell])
        found = [spoilt[name] for name in sorted(here.mentioned & spoilt.keys())]
        if {*_OUT_OF_REACH, Cause.OFFLINE} & set(causes(cell)):
            error = errors(cell)[-1]
            if not _is_an_answer(error, asked):
                name = cell.metadata.get(OUTCOME, {}).get("error")
                found = [(cell, name or f"{error.ename}: {error.evalue[:200].rstrip('.')}")]
        if found and not is_test(cell):
            spoilt |= dict.fromkeys(here.bound - facts(filter(is_test, cells)).imported, found[0])
        elif found and errors(cell):
            where, why = found[0]
            note = Note(
                Kind.OTHER_MACHINE, label(cell), label(where), notebook=rebuilt.name, error=why
            )
            raise NeedsAttention(note, retry=True)


def _refuse_misplaced(rebuilt: Rebuilt) -> None:
    """Raise if a test failed because the code for it stands where it does not count."""
    template, cells = rebuilt.template, rebuilt.notebook.cells
    answers = filter(is_solution, (template.master or template.release).cells)
    model = defaultdict(Facts, {grade_id(cell): facts([cell]) for cell in answers})
    given = facts(cell for cell in template.graded.cells if not is_solution(cell))
    asked: set[str] = set()  # names that the questions so far ask for
    answered: set[str] = set()  # names that hold the student's own work at this point
    undefined: set[str] = set()
    elsewhere: dict[str, tuple[Kind, NotebookNode]] = {}
    for ours, theirs in rebuilt.overruled:
        for name in facts([theirs]).bound - facts([ours]).bound:
            elsewhere[name] = Kind.DEFINED_IN_LOCKED, ours
    for index, cell in enumerate(cells):
        here = facts([cell])
        asked |= model[grade_id(cell)].bound - model[grade_id(cell)].imported - given.bound
        undefined.update(*(_UNDEFINED.findall(error.evalue) for error in errors(cell)))
        if index in rebuilt.students:
            answered |= here.bound
        elif is_solution(cell):
            for name in here.bound & answered:
                elsewhere[name] = Kind.DEFINED_ABOVE, cell
            answered -= here.bound
        elif is_test(cell) and errors(cell):
            wanted = (undefined | (here.mentioned & asked)) - answered
            places = {
                name: (Kind.DEFINED_BELOW, later)
                for later in (cells[one] for one in rebuilt.students if one > index)
                for name in facts([later]).bound - model[grade_id(later)].bound
            } | elsewhere
            for name in sorted(wanted & places.keys()):
                kind, place = places[name]
                note = Note(kind, label(cell), label(place), notebook=rebuilt.name, name=name)
                raise NeedsAttention(note)
