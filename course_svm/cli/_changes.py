"""What `grade` says about a change to the questions."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from course_svm.classroom._assignment.weights import Change, Weight
    from course_svm.classroom.grading._grade import Effect, Score


def change_rows(effect: "Effect") -> list[tuple[str, str, str]]:
    """Each cell, with what it was and what it becomes."""
    is_one_notebook = len({one.notebook for one in effect.changes}) == 1

    def row(change: "Change") -> tuple[str, str, str]:
        name = change.name if is_one_notebook else change.key
        return name, _weight(change.old) or "not there", _weight(change.new) or "removed"

    return list(map(row, effect.changes))


def score_rows(effect: "Effect") -> list[tuple[str, str, str, str]]:
    """Each student whose score moves. The greatest loss comes first, and then the unknown ones."""
    from course_svm.classroom.grading._grade import Score

    rows = []
    for status in effect.after:
        if before := effect.before.get(status.student):
            after, move = None, None
            if status.score_so_far is not None:
                after = Score(status.score_so_far, status.max_score, status.score is not None)
                move = _percent(after) - _percent(before)
            is_known = after and before.is_final and after.is_final
            said = f"{move:+.1f}" if is_known else status.reason
            if after != before:
                row = status.student, _score(before), _score(after) if after else status.state, said
                rows.append((move if is_known and move else 0.0, row))
    return [row for _, row in sorted(rows)]


def _weight(weight: "Weight | None") -> str:
    if weight is None:
        return ""
    if weight.points is None:
        return "answer"
    kind = "task" if weight.is_task else "marked answer" if weight.is_answer else "test"
    points = f"{weight.points:g} point{'' if weight.points == 1 else 's'}"
    return f"{kind}, {points}{' for everyone' if weight.is_free else ''}"


def _score(score: "Score") -> str:
    return f"{score.points:g} / {score.out_of:g}{'' if score.is_final else ' so far'}"


def _percent(score: "Score") -> float:
    return 100 * score.points / score.out_of if score.out_of else 0.0
