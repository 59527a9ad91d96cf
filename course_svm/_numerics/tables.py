"""Show a result as a table: HTML in a notebook, aligned text anywhere else."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from unicodedata import east_asian_width

import numpy as np

_MAX_ENTRIES = 8


def show(value: object) -> str:
    """A number, a fraction or a short vector, as one would write it on paper."""
    if isinstance(value, np.ndarray | tuple):
        entries = [show(entry) for entry in value[:_MAX_ENTRIES]]
        return f"({', '.join(entries + ['...'] * (len(value) > _MAX_ENTRIES))})"
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class ResultTable:
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]

    def text(self) -> str:
        cells = [[show(cell) for cell in row] for row in (self.header, *self.rows) if row]
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
        lines = ("  ".join(map(_padded, row, widths)).rstrip() for row in cells)
        return "\n".join([self.title, *lines])

    def html(self) -> str:
        def line(tag: str, row: Sequence[object]) -> str:
            cells = (f'<{tag} style="text-align:left">{escape(show(c))}</{tag}>' for c in row)
            return f"<tr>{''.join(cells)}</tr>"

        head = f"<thead>{line('th', self.header)}</thead>" if self.header else ""
        body = "".join(line("td", row) for row in self.rows)
        return (
            f"<p><b>{escape(self.title)}</b></p>"
            f'<table style="margin-left:0">{head}<tbody>{body}</tbody></table>'
        )


def _width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))
