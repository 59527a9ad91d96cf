"""Keep the kernel rows that will be needed again."""

import numpy as np

from course_svm._numerics.arrays import Array
from course_svm._numerics.tiles import Tiles


class RowCache:
    """As many rows of a square kernel matrix as fit in the given memory."""

    def __init__(self, tiles: Tiles, memory: Array) -> None:
        n = tiles.left.shape[0]
        self.tiles, self._memory = tiles, memory
        self.rows = memory[: min(n, len(memory) // n) * n].reshape(-1, n)
        self.slots = np.full(n, -1)  # where each point's row is
        self._owners = np.arange(0)  # the point whose row is in each slot
        self.has_overflowed = False

    def store(self, rows: Array) -> None:
        """Keep as many of these rows as fit, if need be in place of others."""
        wanted, used = np.unique(rows[self.slots[rows] < 0]), len(self._owners)
        slots = np.arange(used, min(used + len(wanted), len(self.rows)))
        if len(slots) < len(wanted):
            evicted = np.flatnonzero(~np.isin(self._owners, rows))[: len(wanted) - len(slots)]
            self.slots[self._owners[evicted]] = -1
            slots = np.concatenate([slots, evicted])
            self.has_overflowed = True
        if slots.size == 0:
            return
        wanted = wanted[: len(slots)]
        self._owners = np.resize(self._owners, max(used, slots.max() + 1))
        self._owners[slots], self.slots[wanted] = wanted, slots
        self.tiles.write(wanted, self.rows, slots)

    def room(self, size: int) -> Array:
        """Memory for a square matrix, which the last rows give up if they must."""
        start = len(self._memory) - size**2
        if start < 0:
            return np.empty((size, size))
        self.rows = self.rows[: start // len(self.slots)]
        self.slots[self._owners[len(self.rows) :]] = -1
        self._owners = self._owners[: len(self.rows)]
        return self._memory[start:].reshape(size, size)

    def block(self, rows: Array) -> Array:
        """K[rows][:, rows]."""
        if self.slots[rows].min() >= 0:
            return self.rows.take(self.slots[rows, None] * len(self.slots) + rows)
        return self.tiles.part(rows, rows).whole()

    def combine(self, rows: Array, weights: Array) -> Array:
        """weights @ K[rows]."""
        slots = self.slots[rows]
        stored = slots >= 0
        total = self.tiles.combine(rows[~stored], weights[~stored])
        if self.tiles.compiled:
            from course_svm._numerics.compiled import add_rows

            by_slot = np.bincount(slots[stored], weights[stored]).astype(float)
            add_rows(self.rows, by_slot, total)
        else:
            for slot, weight in zip(slots[stored], weights[stored], strict=True):
                total += weight * self.rows[slot]
        return total

    def narrowed(self, active: Array) -> "RowCache":
        """A cache for these points alone, which takes over this one's memory and their rows."""
        narrow = RowCache(self.tiles.part(active, active), self._memory)
        slots = self.slots[active]
        owners = np.flatnonzero(slots >= 0)
        # In order of slot, so that no row is overwritten before it has been moved.
        narrow._owners = owners[np.argsort(slots[owners])]
        for slot, owner in enumerate(narrow._owners):
            narrow.rows[slot] = self.rows[slots[owner]].take(active)
            narrow.slots[owner] = slot
        return narrow
