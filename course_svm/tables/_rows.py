"""Which rows can be used, and which of them must stay on the same side of a split."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from course_svm.locale import say
from course_svm.tables import _cells
from course_svm.tables._messages import TableError, column, listed, tell

MAX_CLASSES = 30
MIN_ROWS = 40
MIN_ROWS_IN_CLASS = 10
MIN_GROUPS_IN_CLASS = 7  # up to two for the test, and one for each of five folds
MAX_ROWS, ORDINARY_WIDTH = 12_000, 25


def labels(table: pd.DataFrame, target: str, missing: Collection[object] = ()) -> pd.Series:
    """The class of each row that has one, less the classes that are too small to test."""
    cells = column(table, target)
    text = _cells.present(cells, missing)
    keys = _cells.spelling(text)
    _refuse_many_classes(keys)
    if len(text) < len(cells):
        found = listed(cells.drop(text.index).unique())
        tell(
            say(
                'Rows left out because "{target}" is missing: {rows:,}. They hold {found}. If a '
                "word here is a real class, take it out of MISSING.",
                target=target,
                rows=len(cells) - len(text),
                found=found,
            )
        )
    y = text.groupby(keys).transform(lambda spellings: spellings.mode()[0]).astype(object)
    for other, usual in dict(zip(text[text != y], y[text != y], strict=True)).items():
        tell(
            say(
                '"{other}" is read as "{usual}". If it is another class, rename it in the file.',
                other=other,
                usual=usual,
            )
        )

    if len(y) < MIN_ROWS:
        raise TableError(
            say(
                'Only {rows} rows have a "{target}". Collect {least} or more.',
                rows=len(y),
                target=target,
                least=MIN_ROWS,
            )
        )
    sizes = y.value_counts()
    small = sizes.index[sizes < MIN_ROWS_IN_CLASS]
    if len(sizes) == 1:
        raise TableError(
            say(
                '"{target}" is always "{value}". Set TARGET to a column that varies.',
                target=target,
                value=y.iloc[0],
            )
        )
    if len(sizes) - len(small) < 2 or sizes[small].sum() > len(y) / 4:
        raise TableError(
            say(
                'In "{target}", these classes have under {least} rows each, too few to learn and '
                "test: {classes}. Collect more rows, or join similar classes.",
                target=target,
                least=MIN_ROWS_IN_CLASS,
                classes=listed(small),
            )
        )
    if len(small):
        tell(
            say(
                "Classes left out because they have under {least} rows: {classes}. The model will "
                "never predict them, and the scores do not cover them.",
                least=MIN_ROWS_IN_CLASS,
                classes=listed(small),
            )
        )
    return y[~y.isin(small)]


def _refuse_many_classes(keys: pd.Series) -> None:
    if keys.nunique() <= MAX_CLASSES:
        return
    if _cells.likeliest_numbers(keys).notna().mean() > 0.9:
        raise TableError(
            say(
                '"{target}" holds {distinct:,} different numbers, and to predict a number is '
                "regression (lecture 12). Set TARGET to a column of classes. If there is none, add "
                'one to the file in place of the number, which says "low" or "high", for example.',
                target=keys.name,
                distinct=keys.nunique(),
            )
        )
    raise TableError(
        say(
            '"{target}" has {distinct:,} different values, and the limit is {most} classes. Set '
            "TARGET to another column, or join similar classes.",
            target=keys.name,
            distinct=keys.nunique(),
            most=MAX_CLASSES,
        )
    )


def room(table: pd.DataFrame) -> int:
    """How many such rows fit into a minute. An SVM's work grows like rows² × columns."""
    return int(MAX_ROWS * min(1, ORDINARY_WIDTH / table.shape[1]) ** 0.5)


def sample(y: pd.Series, size: int) -> pd.Index:
    """At most `size` random rows. The largest classes are thinned first, so a rare one is kept."""
    sizes = y.value_counts().to_numpy()
    limits = np.arange(size + 1)
    limit = limits[np.minimum(sizes, limits[:, None]).sum(axis=1) <= size].max()
    shuffled = y.sample(frac=1, random_state=0)
    return shuffled.groupby(shuffled).head(limit).index.sort_values()


def affordable(table: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """The rows that have a class, or a sample of them, with one spelling for each class."""
    chosen = sample(y, room(table))
    if len(chosen) < len(y):
        tell(
            say(
                "To finish in about a minute, we use a random {chosen:,} of the {rows:,} rows, "
                "thinning the largest classes first. With all rows, a model might do better.",
                chosen=len(chosen),
                rows=len(y),
            )
        )
    return table.loc[chosen].assign(**{str(y.name): y[chosen]})


def groups(
    rows: pd.DataFrame, target: str, roles: dict[str, str], missing: Collection[object] = ()
) -> pd.Series:
    """A number for each row, in random order. Copies share one, and so do a subject's rows."""
    roles, y = _cells.checked(rows, roles), column(rows, target)
    texts = {name: _cells.present(rows[name], missing) for name in rows if name != y.name}
    # A copy may have been given a new id, so ids are not compared.
    compared = {
        name: _cells.spelling(text)
        for name, text in texts.items()
        if (roles.get(name) or _cells.guess_role(text)[0]) in ("number", "category")
    }
    subjects = [name for name in texts if roles.get(name) == "subject"]
    subjects = subjects or _guess_subject([texts[name] for name in texts if name not in roles])
    for name in subjects:
        tell(
            say(
                'Rows with the same "{name}" stay together, as one subject. If that is wrong, give '
                'the column the role "leave out" or "category" in ROLES.',
                name=name,
            )
        )
    links = [_cells.spelling(texts[name]).reindex(rows.index) for name in subjects]
    together = _with_copies(links, pd.DataFrame(compared, rows.index))
    group = pd.Series(np.random.default_rng(0).permutation(len(rows))[together], rows.index)

    separate = group.groupby(y).nunique()
    if separate.min() < MIN_GROUPS_IN_CLASS:
        raise TableError(
            say(
                'Apart from copies and repeated subjects, the class "{name}" has only {examples} '
                "examples, and it needs {least}. Collect more, or join it to a similar class.",
                name=separate.idxmin(),
                examples=separate.min(),
                least=MIN_GROUPS_IN_CLASS,
            )
        )
    return group


def _guess_subject(texts: list[pd.Series]) -> list[str]:
    """The first id that repeats, if any. A column that only behaves like one is asked about."""
    for text in texts:
        if _cells.is_named_as_id(str(text.name)) and _cells.FEW / 2 < text.nunique() < len(text):
            return [str(text.name)]
    for text in texts:
        distinct, blocks = text.nunique(), (text != text.shift()).sum()
        if _cells.FEW < distinct < 0.75 * len(text) and blocks < 1.1 * distinct:
            name, role = text.name, _cells.guess_role(text)[0]
            raise TableError(
                say(
                    'Rows with the same "{name}" follow each other, as the rows of one person, '
                    'machine or day often do. If it names such a thing, put "{name}": "subject" '
                    'into ROLES. If the table is only sorted by it, put "{name}": "{role}" there.',
                    name=name,
                    role=role,
                )
            )
    return []


def _with_copies(subjects: list[pd.Series], cells: pd.DataFrame) -> np.ndarray:
    """Join equal rows too, unless the columns are so coarse that different examples look alike."""
    apart = _joined(len(cells), subjects)
    if cells.empty or not (copies := cells.duplicated().sum()):
        return apart
    joined = _joined(len(cells), [*subjects, pd.util.hash_pandas_object(cells, index=False)])
    rng = np.random.default_rng(0)
    shuffled = pd.DataFrame({name: rng.permutation(cells[name]) for name in cells})
    is_coarse = cells.nunique().max() < len(cells) / 5
    is_chance = is_coarse and shuffled.duplicated().sum() > max(copies / 2, len(cells) / 10)
    # Equal rows may also chain so many different subjects together that no fair split is left.
    is_chain = np.bincount(joined).max() > max(len(cells) / 10, 3 * np.bincount(apart).max())
    if is_chance or (subjects and is_chain):
        tell(
            say(
                "Rows that equal an earlier row, apart from ids, dates and free text: {copies:,}. "
                "The columns have so few values that different examples will look alike, so these "
                "are not treated as copies.",
                copies=copies,
            )
        )
        return apart
    tell(
        say(
            "Rows that equal an earlier row, apart from ids, dates and free text: {copies:,}. They "
            "may be copies, so equal rows stay together.",
            copies=copies,
        )
    )
    return joined


def _joined(size: int, keys: list[pd.Series]) -> np.ndarray:
    """Number the rows so that two which share a key, even through other rows, share a number."""
    places = pd.Series(np.arange(size))
    firsts = [places.groupby(key.to_numpy()).transform("first").fillna(places) for key in keys]
    ends = np.concatenate([places, *firsts]).astype(int)
    graph = coo_array((np.ones(len(ends)), (np.resize(places, len(ends)), ends)), (size, size))
    return connected_components(graph, directed=False)[1]
