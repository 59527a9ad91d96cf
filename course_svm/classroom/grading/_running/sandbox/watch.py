"""Count what Linux has no limit for: the files in a kernel's folder, and its group's processes."""

import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Load(NamedTuple):
    files: float
    size: float  # in bytes

    def exceeds(self, other: "Load") -> bool:
        return self.files > other.files or self.size > other.size


ENDLESS = Load(float("inf"), float("inf"))


def load(folder: Path, most: Load = ENDLESS) -> Load:
    """What the folder holds. The count stops once it is past `most`."""
    found, waiting = Load(0, 0), [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        size = entry.stat(follow_symlinks=False).st_size
                        found = Load(found.files + 1, found.size + size)
                    if found.exceeds(most):
                        return found
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # removed just now
            continue
        except OSError:  # a folder that was made so that it cannot be counted
            return ENDLESS
    return found


def processes(groups: Collection[int]) -> Counter[int]:
    """How many processes and threads each of these groups has."""
    counts: Counter[int] = Counter()
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208  (several times as fast)
        with suppress(OSError):  # it has ended
            if (group := os.getpgid(int(name))) in groups:
                counts[group] += len(list(Path("/proc", name, "task").iterdir()))
    return counts
