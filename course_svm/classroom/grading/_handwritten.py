"""Work on paper. What no test has seen is left for a person, and never becomes 0."""

from nbgrader.utils import is_solution

from course_svm._errors import CourseError
from course_svm.checks._outcome import Result
from course_svm.classroom._assignment.cells import grade_id, is_test, is_untouched, label, points
from course_svm.classroom._assignment.personal import ID, deal_in, id_in
from course_svm.classroom._gradebook.notes import Kind, NeedsAttention, Note
from course_svm.classroom._gradebook.outcomes import Cause, auto_score, causes, outcomes
from course_svm.classroom._gradebook.work import ON_PAPER, Rebuilt
from course_svm.classroom.grading._rebuilding.identity import refuse_unknown_problem


def sign(rebuilt: Rebuilt, student: str, printed: str | None) -> None:
    """Pages that came without an id were set for the student's own.

    `printed` is the draw of the sheets that were last printed, if any were.
    """
    if rebuilt.is_blank and not id_in(rebuilt.notebook.cells):
        deal = deal_in(rebuilt.template.release.cells)
        if printed not in (None, deal.draw if deal else ""):
            raise NeedsAttention(Note(Kind.OTHER_SHEETS), retry=True)
        for cell in rebuilt.notebook.cells:
            if grade_id(cell) == ID and deal:
                cell.source = f"{ID} = {student!r}"


def leave_all_to_a_marker(notebooks: list[Rebuilt], pages: list[bytes] | CourseError) -> None:
    """No notebook holds any work, so none is run."""
    if isinstance(pages, CourseError):
        raise NeedsAttention(Note(Kind.UNREADABLE_WORK, cause=str(pages)), retry=True)
    for rebuilt in notebooks:
        refuse_unknown_problem(rebuilt)
        for cell in rebuilt.notebook.cells:
            if points(cell):
                cell.metadata[ON_PAPER] = True
    notebooks[0].notes.append(Note(Kind.ON_PAPER))


def leave_the_rest_to_a_marker(rebuilt: Rebuilt) -> None:
    """Beside files or pictures, a test that found no answer may not have seen the work."""
    if not rebuilt.unread():
        return
    cells, unseen = rebuilt.notebook.cells, []
    is_blank = was_graded = False
    for cell, outcome in zip(cells, list(outcomes(cells)), strict=True):
        if is_solution(cell):
            is_blank = is_untouched(cell) or (is_blank and not was_graded)
        was_graded = bool(points(cell)) or (was_graded and not is_solution(cell))
        lacks_one = outcome.result is Result.UNANSWERED or Cause.UNDEFINED in causes(cell)
        has_lost = is_test(cell) and (auto_score(cell) or 0) < points(cell)
        if has_lost and (is_blank or lacks_one):
            cell.metadata[ON_PAPER] = True
            unseen.append(label(cell))
    rebuilt.notes += [Note(Kind.MAYBE_ON_PAPER, *unseen)] if unseen else []
