"""scipy's sparse matrices and pandas's tables as data. Each library loads only when it is met."""

from typing import Any

import numpy as np

_FORMATS = ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")
_SPARSE = {f"{form}_{kind}" for form in _FORMATS for kind in ("matrix", "array")}
_PANDAS = {"Series", "DataFrame", "Index", "RangeIndex"}
_TEXT = ("str", "string")  # the only dtypes of pandas's own that cross


def is_table(value: Any) -> bool:
    kind = type(value)
    library = "scipy." if kind.__name__ in _SPARSE else "pandas" if kind.__name__ in _PANDAS else ""
    return bool(library) and str(kind.__module__).startswith(library)


def describe(table: Any) -> tuple[str, Any, list[Any]] | None:
    """A node for the wire, or None for a table with categories, time zones or the like."""
    name = type(table).__name__
    if name in _SPARSE:
        entries = table.tocoo()
        return "table", [name], [entries.shape, entries.data, *entries.coords]
    if name == "RangeIndex":
        return "table", [name], [table.name, range(table.start, table.stop, table.step)]
    axes = getattr(table, "axes", [])
    if not all(is_table(axis) and describe(axis) for axis in axes):
        return None
    if name == "DataFrame":
        columns = [column for _, column in table.items()]
        return ("table", [name], [*axes, *columns]) if all(map(describe, columns)) else None
    if str(table.dtype) in _TEXT and not table.hasnans:
        return "table", [name, str(table.dtype)], [table.name, table.to_numpy(object), *axes]
    if isinstance(table.dtype, np.dtype):
        return "table", [name, None], [table.name, table.to_numpy().copy(), *axes]
    return None


def build(detail: list[Any], parts: list[Any]) -> Any:
    if detail[0] in _SPARSE:
        from scipy import sparse

        shape, data, *coords = parts
        # Of the formats, only this one checks its indices before compiled code follows them.
        return getattr(sparse, detail[0])(sparse.coo_array((data, tuple(coords)), shape))

    import pandas as pd

    match detail, parts:
        case ["RangeIndex"], [name, range() as places]:
            return pd.RangeIndex.from_range(places, name)
        case ["DataFrame"], [index, names, *columns]:
            numbered = {k: column.reset_index(drop=True) for k, column in enumerate(columns)}
            frame = pd.DataFrame(numbered, index=range(len(index)))
            return frame.set_axis(index).set_axis(names, axis="columns")
        case ["Series" | "Index" as kind, None | "str" | "string" as text], [name, values, *axes]:
            return getattr(pd, kind)(values, *axes, dtype=text or values.dtype, name=name)
    raise ValueError("not a table")
