"""Choose the columns from the training rows, and read all later rows in the same way."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from course_svm.locale import say
from course_svm.tables import _cells
from course_svm.tables._messages import TableError, column, listed, tell

TOO_GOOD = 0.97  # a balanced accuracy, from one column alone


class Columns:
    """The names of the columns that hold `numbers` and `categories`, and how they are written.

    `roles` overrules the guesses. No cell is kept, so a saved model holds none through this class.
    """

    def __init__(
        self,
        train: pd.DataFrame,
        target: str,
        roles: dict[str, str],
        missing: Collection[object] = (),
        decimal: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise TableError(say('Set DECIMAL to ".", to "," or to None.'))
        roles, y = _cells.checked(train, roles), column(train, target)
        texts = {name: _cells.present(train[name], missing) for name in train if name != y.name}
        self.missing = list(missing)
        self.roles, self.remarks, self.alone = {}, {}, {}
        for name, text in texts.items():
            role, remark = (roles[name], "") if name in roles else _cells.guess_role(text)
            self.alone[name] = _score_alone(text, role, y)
            if name not in roles and role != "leave out":
                if text.nunique() == 1 and len(text) == len(y):
                    role, remark = "leave out", say("It never changes.")
                elif self.alone[name] >= TOO_GOOD:
                    role, remark = "leave out", say("It may give the target away.")
                    tell(
                        say(
                            '"{name}" alone scores {score:.0%}, so it may give the target away, '
                            "and is left out. If you will know it before you know the target, give "
                            'it the role "number" or "category" in ROLES.',
                            name=name,
                            score=self.alone[name],
                        )
                    )
            self.roles[name], self.remarks[name] = role, remark

        self.numbers = [name for name in texts if self.roles[name] == "number"]
        self.categories = [name for name in texts if self.roles[name] == "category"]
        if not self.numbers + self.categories:
            reasons = " ".join(f'"{name}": {self.remarks[name]}' for name in list(texts)[:5])
            raise TableError(
                say(
                    "No column is left to learn from. {reasons} Add columns of numbers or "
                    "categories, or give a column a role in ROLES.",
                    reasons=reasons,
                )
            )
        numeric = {name: texts[name] for name in self.numbers}
        self.decimals = _decimal_marks(numeric, decimal, train.attrs.get("separator"))

    def tidy(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The chosen columns of any rows: numbers as floats, and categories in one spelling."""
        if absent := [name for name in self.numbers + self.categories if name not in rows]:
            raise TableError(
                say(
                    "The new rows lack columns that the model uses: {columns}. Add them under "
                    "exactly these names. Their cells may be empty.",
                    columns=listed(absent),
                )
            )
        tidied, index, rows = {}, rows.index, rows.reset_index(drop=True)
        for name in self.numbers:
            cells = rows[name]
            text = _cells.present(cells, self.missing)
            is_read = pd.api.types.is_float_dtype(cells)
            mark = "." if is_read else _cells.decimal_mark(text) or self.decimals[name]
            tidied[name] = values = _cells.numbers(text, mark)
            if len(words := text[values.isna()]):
                tell(
                    say(
                        'Cells of "{name}" that are not numbers, and count as missing: {cells:,}, '
                        "such as {examples}.",
                        name=name,
                        cells=len(words),
                        examples=listed(words.unique(), 3),
                    )
                )
        for name in self.categories:
            text = _cells.spelling(_cells.present(rows[name], self.missing))
            tidied[name] = text.astype(object).reindex(rows.index, fill_value="(missing)")
        return pd.DataFrame(tidied, rows.index).set_axis(index)

    def overview(self, train: pd.DataFrame) -> pd.DataFrame:
        """A line on each column. Those that predict best come first."""
        if unused := [name for name in self.roles if name not in self.numbers + self.categories]:
            tell(say("Columns that the model will not see: {columns}.", columns=listed(unused, 20)))
        lines = {}
        for name in sorted(self.roles, key=lambda name: -self.alone[name]):
            text, remark = _cells.present(train[name], self.missing), self.remarks[name]
            if name in self.numbers:
                values = _cells.numbers(text, self.decimals[name]).dropna()
                known = len(values)
                holds = say("{low:g} to {high:g}", low=values.min(), high=values.max())
            else:
                distinct = _cells.spelling(text).nunique()
                known, holds = len(text), say("{distinct:,} different", distinct=distinct)
                if distinct < text.nunique():
                    remark = (remark + " " + say("Spellings such as A and a count as one.")).strip()
            missing, alone = len(train) - known, f"{self.alone[name]:.0%}"
            lines[name] = [self.roles[name], holds, missing, alone, remark]
        titles = say("role|values|missing|alone|remark").split("|")  # apart, they have other senses
        return pd.DataFrame(lines.values(), list(lines), titles)


def _score_alone(text: pd.Series, role: str, y: pd.Series) -> float:
    """The cross-validated balanced accuracy of a small decision tree that sees only this column."""
    values = _cells.likeliest_numbers(text)
    is_number = role != "category" and values.count() > len(text) / 2
    if not is_number:
        values = _cells.spelling(text).rank(method="dense").reindex(y.index).fillna(0)
    x = values.reindex(y.index).clip(-1e30, 1e30).to_numpy(float)[:, None]  # a tree reads gaps too
    classes = pd.factorize(y)[0]
    leaves = 2 * y.nunique() + 4 if is_number else None
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return balanced_accuracy_score(classes, cross_val_predict(tree, x, classes, cv=folds))


def _decimal_marks(
    texts: dict[str, pd.Series], decimal: str | None, separator: str | None
) -> dict[str, str]:
    """Each column's mark. Where its own cells leave that open, as 1.234 does, the others decide."""
    own = {name: _cells.decimal_mark(text) for name, text in texts.items()}
    marks = {}
    for name, text in texts.items():
        unclear = text[np.abs(_cells.numbers(text, ".") - _cells.numbers(text, ",")) > 0]
        clues = {decimal} if decimal else {mark for mark in own.values() if mark}
        if not decimal and separator == "," and any("." in cell for cell in unclear):
            clues.add(".")  # as in a workbook, whose numbers reach us in that form
        if not own[name] and len(unclear) and len(clues) != 1:
            raise TableError(
                say(
                    'In row {row}, "{name}" is {cell}, where the mark may stand before decimals or '
                    'thousands. Set DECIMAL to the decimal mark, "." or ",".',
                    row=unclear.index[0],
                    name=name,
                    cell=unclear.iloc[0],
                )
            )
        marks[name] = own[name] or (clues.pop() if len(clues) == 1 else ".")
    return marks
