"""Give a judged test back the time in which values crossed between the judge and the kernel."""

import math
from contextlib import suppress
from pathlib import Path

MOST_LIMITS = 20  # a cell gets back at most this many times its own limit


class Allowance:
    """One notebook's. In all it gets back no more than the notebook's limit."""

    def __init__(self, cell_seconds: int | None, notebook_seconds: int) -> None:
        self._limit = cell_seconds or math.inf
        self._left = float(notebook_seconds)
        self._log: Path | None = None

    def open(self, judges_home: Path) -> Path:
        """Begin a test, and say where the judge is to write its count. No kernel can reach that."""
        self._log = judges_home / "crossing.log"
        self._log.write_bytes(b"")
        return self._log

    def seconds(self) -> float:
        """What the test in hand has been given back so far."""
        _, believed = self._count()
        return min(believed, MOST_LIMITS * self._limit, self._left)

    def matters(self) -> bool:
        """Whether a test that ran out of time might not have done so in one kernel.

        It was not given all of its crossing back, or has crossed so much that a small error in
        the count would decide.
        """
        claimed, believed = self._count()
        return claimed > min(believed, self._left, self._limit / 2)

    def close(self) -> float:
        seconds, self._log = self.seconds(), None
        self._left -= seconds
        return seconds

    def _count(self) -> tuple[float, float]:
        """The seconds of crossing by the kernel's word, and those that the judge believes."""
        with suppress(ValueError):  # there is no whole line yet
            *_, last, _ = (self._log.read_text(encoding="ascii") if self._log else "").split("\n")
            claimed, believed = map(float, last.split())
            return claimed, believed
        return 0.0, 0.0
