"""The table of problems in a personal release, and which of them belongs to an id."""

import base64
import hashlib
import json
import unicodedata
import zlib
from collections.abc import Iterable
from typing import Any

Data = dict[str, Any]


def tidy_id(student_id: object) -> str:
    """An id without letter case, spaces or full-width forms. Empty if this is not an id."""
    if isinstance(student_id, bool) or not isinstance(student_id, str | int):
        return ""
    text = unicodedata.normalize("NFKC", str(student_id)).casefold()
    return "".join(letter for letter in text if letter.isprintable() and not letter.isspace())


def pack(instances: Iterable[Data]) -> str:
    """The distinct instances, sorted, so that their order does not tell how they were made."""
    rows = {json.dumps(one, sort_keys=True, default=_plain) for one in instances}
    return base64.b64encode(zlib.compress("\n".join(sorted(rows)).encode(), 9)).decode("ascii")


def rows(table: str) -> list[str]:
    """Each instance as a line of JSON."""
    return zlib.decompress(base64.b64decode(table)).decode().splitlines()


def instance_for(student_id: object, draw: str, table: str) -> Data:
    """Releases depend on this rule: a change would give their students other problems."""
    digest = hashlib.sha256(f"{draw}:{tidy_id(student_id)}".encode()).digest()
    instances = rows(table)
    return dict(json.loads(instances[int.from_bytes(digest) % len(instances)]))


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"An instance holds numbers, text, lists and arrays, but not {value!r}.")
    return value.tolist()
