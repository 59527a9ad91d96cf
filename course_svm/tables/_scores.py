"""Scores with their uncertainty, and sentences that say no more than the scores allow."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from course_svm.locale import listing, phrase, say
from course_svm.tables import _cells
from course_svm.tables._messages import tell

Z = 1.96  # standard errors on each side of a 95% interval
FEW_TEST_ROWS = 20
_MAJORITY, _LOGISTIC = phrase("majority class"), phrase("logistic regression")


def interval(right: pd.Series, y: pd.Series, groups: pd.Series) -> tuple[float, float, float]:
    """Balanced accuracy, with the ends of its 95% interval.

    The usual standard error is zero at 100%, however few the rows. So the classes share two
    imagined right answers and two wrong ones, as in Agresti and Coull's interval for one share.
    Rows of one group may be right or wrong together, so they count as fewer.
    """
    recalls, n = right.groupby(y).mean(), _independent_rows(y, groups)
    score, imagined = recalls.mean(), Z**2 / len(n)
    p = (n * recalls + imagined / 2) / (n + imagined)
    half = Z * np.sqrt((p * (1 - p) / np.maximum(n - 1, 1)).sum()) / len(n)
    return score, np.clip(p.mean() - half, 0, score), np.clip(p.mean() + half, score, 1)


def lead(
    right: pd.Series, rival: pd.Series, y: pd.Series, groups: pd.Series
) -> tuple[float, float]:
    """One model's lead in balanced accuracy over another on the same rows, and its 95% margin."""
    gain, n = (right.astype(int) - rival).groupby(y), _independent_rows(y, groups)
    # Two imagined disagreements, shared by the classes, keep a few rows from looking certain.
    variance = (gain.var().fillna(1) + 2 / len(n) / n) / n
    return gain.mean().mean(), Z * np.sqrt(variance.sum()) / len(n)


def _independent_rows(y: pd.Series, groups: pd.Series) -> pd.Series:
    """For each class, the number of its groups, or fewer if they are of unequal sizes."""
    sizes = y.groupby([y, groups[y.index]]).size()
    return sizes.groupby(level=0).sum() ** 2 / (sizes**2).groupby(level=0).sum()


def compare(
    y: pd.Series, groups: pd.Series, shares: pd.Series, *, majority: Any, logistic: Any, svm: Any
) -> pd.DataFrame:
    """Score the three models' predictions of y, and say whether the SVM wins.

    `shares` is each class's share of the whole table, which a sample may not have kept.
    """
    right = {_MAJORITY: y == majority, _LOGISTIC: y == logistic, "SVM": y == svm}
    # These are one message, because alone "exact" has another sense.
    *titles, exact = say("balanced accuracy|95% interval|plain accuracy|exact").split("|")
    lines = {}
    for name, hits in right.items():
        score, low, high = interval(hits, y, groups)
        ends = say("{low:.1%} to {high:.1%}", low=low, high=high)
        plain = (hits.groupby(y).mean() * shares).sum()
        lines[say(name)] = [f"{score:.1%}", exact if name == _MAJORITY else ends, f"{plain:.1%}"]

    score, low, high = interval(right["SVM"], y, groups)
    tell(
        say(
            "On {rows:,} test rows, the SVM scores {score:.1%}, probably {low:.1%} to {high:.1%}.",
            rows=len(y),
            score=score,
            low=low,
            high=high,
        )
    )
    if low > 1 / y.nunique():
        tell(say("It beats the majority class."))
    else:
        tell(say("It does not clearly beat the majority class, so it may have learned nothing."))
    ahead, margin = lead(right["SVM"], right[_LOGISTIC], y, groups)
    points = f"{100 * ahead:+.1f} ± {100 * margin:.1f}"
    if ahead > margin:
        tell(say("It beats logistic regression: the difference is {points} points.", points=points))
    elif ahead < -margin:
        tell(
            say(
                "It loses to logistic regression: the difference is {points} points.", points=points
            )
        )
    else:
        tell(
            say(
                "It does not clearly beat logistic regression: the difference is {points} points, "
                "which luck can explain.",
                points=points,
            )
        )
    if score > 0.99:
        tell(say("So high a score is rare. Check that no columns together give the target away."))
    return pd.DataFrame(lines.values(), list(lines), titles)


def judge_search(search: Any) -> None:
    """Name the winner of a search over C and gamma, and say whether a wider grid might help."""
    best, results = search.best_params_, pd.DataFrame(search.cv_results_)
    tell(
        say(
            "The best pair is C = {C:g}, gamma = {gamma:g}. It scores {score:.1%} in "
            "cross-validation.",
            C=best["svc__C"],
            gamma=best["svc__gamma"],
            score=search.best_score_,
        )
    )
    inner = results
    for name, values in search.param_grid.items():
        inner = inner[~inner[f"param_{name}"].isin([min(values), max(values)])]
    noise = results.std_test_score[search.best_index_] / np.sqrt(search.n_splits_ - 1)
    if inner.mean_test_score.max() >= search.best_score_ - noise:
        tell(
            say(
                "No pair on the edge of the grid is clearly best, so the grid is probably wide "
                "enough."
            )
        )
    else:
        beyond = [
            f"{name.removeprefix('svc__')} = {best[name] * factor:g}"
            for name, values in search.param_grid.items()
            for edge, factor in [(min(values), 0.1), (max(values), 10)]
            if best[name] == edge
        ]
        tell(
            say(
                "It lies on the edge of the grid. Add {values} to the lists in this cell, and run "
                "it and the cells below again.",
                values=listing(beyond),
            )
        )


def mistakes(counts: pd.DataFrame, shares: pd.Series) -> None:
    """Read a confusion matrix aloud. Its rows are the true classes."""
    sizes = counts.sum(axis=1)
    rates = counts.div(sizes, axis=0)
    found = pd.Series(np.diag(rates), counts.index)
    if found.min() == 1:
        tell(say("The SVM made no mistake on the test rows."))
    else:
        worst = found.idxmin()
        others = counts.loc[worst].drop(worst)
        tell(
            say(
                'The hardest class is "{worst}": the SVM finds {found:,} of its {rows:,} test '
                'rows, and calls {confused:,} of them "{other}".',
                worst=worst,
                found=counts.at[worst, worst],
                rows=sizes[worst],
                confused=others.max(),
                other=others.idxmax(),
            )
        )
    rare = shares.idxmin()
    if (answers := rates[rare] * shares).sum() and shares[rare] < shares.max() / 2:
        right = counts.at[rare, rare]
        tell(
            say(
                'The rarest class, "{rare}", is {share:.1%} of the table. With that share, about '
                '{precision:.0%} of the answers "{rare}" are right. This rests on {right:,} right '
                "and {wrong:,} wrong answers.",
                rare=rare,
                share=shares[rare],
                precision=answers[rare] / answers.sum(),
                right=right,
                wrong=counts[rare].sum() - right,
            )
        )
    if sizes.min() < FEW_TEST_ROWS:
        tell(
            say(
                '"{name}" has only {rows} test rows, so its line is very uncertain.',
                name=sizes.idxmin(),
                rows=sizes.min(),
            )
        )


def check_answers(
    answers: pd.Series, rows: pd.DataFrame, target: str, missing: Collection[object] = ()
) -> None:
    """Score the answers for new rows, if some of those rows have a target."""
    if (
        target not in rows
        or (truth := _cells.spelling(_cells.present(rows[target], missing))).empty
    ):
        return
    right = _cells.spelling(answers[truth.index]) == truth
    score, low, high = interval(right, truth, truth.index.to_series())
    tell(
        say(
            'Rows that have a "{target}": {rows:,}. On them the balanced accuracy is {score:.1%}, '
            "probably {low:.1%} to {high:.1%}, if they are new and independent.",
            target=target,
            rows=len(truth),
            score=score,
            low=low,
            high=high,
        )
    )
