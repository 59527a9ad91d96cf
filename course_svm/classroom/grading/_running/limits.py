"""Count what a run uses: how much output is kept, and how much time a judged test gets back."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_svm._wording import Say
from course_svm.locale import phrase

_CUT = phrase("\n... Output cut: there is more than the grader keeps ...\n")
CELLS_WORTH = 10  # a whole notebook may keep as much as this many cells
_ALWAYS_KEPT = 2000  # characters of an error or a result, which decide the score
MOST_LIMITS = 20  # a cell gets back at most this many times its own limit
_LOG_END = 200  # bytes, which hold the last whole line of the judge's log


class OutputBudget:
    """Cuts a kernel's messages as they arrive, before they can pile up in the grader."""

    def __init__(self, per_cell: int, say: Say) -> None:
        self._per_cell, self._in_notebook = per_cell, per_cell * CELLS_WORTH
        self._cut = say(_CUT)

    def next_cell(self) -> None:
        self._in_cell = self._per_cell
        self._already_cut: set[str] = set()
        self.was_cut = False  # whether what this cell prints or shows has got the mark of a cut

    def admit(self, message: dict[str, Any]) -> bool:
        """Whether to keep the message, which may have been cut in place."""
        kind, content = message["msg_type"], message["content"]
        if kind in ("status", "execute_input"):
            return True
        size = len(content.get("text") or str(content)) + sum(map(len, message.get("buffers", [])))
        room = max(0, min(self._in_cell, self._in_notebook))
        self._in_cell -= size
        self._in_notebook -= min(size, room)
        if size <= room:
            return True
        # The first of each kind gets through, so that no cut can turn a failure into a pass.
        channel = content.get("name", kind)
        if channel in self._already_cut or kind.startswith("comm"):
            return False
        self._already_cut.add(channel)
        if kind == "stream":
            content["text"] = content["text"][: max(room, _ALWAYS_KEPT)] + self._cut
            self.was_cut = True
        elif kind == "error":
            content["evalue"] = self._short(content["evalue"])
            content["traceback"] = [self._short(line) for line in content["traceback"][-10:]]
        elif "data" in content:
            plain = str(content["data"].get("text/plain", ""))
            is_result = kind == "execute_result"
            kept = self._short(plain) if is_result else self._cut
            content.update(data={"text/plain": kept}, metadata={})
            self.was_cut |= not is_result or len(plain) > _ALWAYS_KEPT
        return True

    def _short(self, text: str) -> str:
        return text if len(text) <= _ALWAYS_KEPT else text[:_ALWAYS_KEPT] + self._cut


class Allowance:
    """Gives a notebook's judged tests back the time in which values crossed to the judge and back.

    In all, they get back no more than the notebook's limit.
    """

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
        if self._log:
            with self._log.open("rb") as log, suppress(ValueError):  # there is no whole line yet
                log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_END))
                *_, last, _ = log.read().split(b"\n")
                claimed, believed = map(float, last.split())
                return claimed, believed
        return 0.0, 0.0
