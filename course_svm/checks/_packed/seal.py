"""Let students run a check without reading it.

A master keeps the code in plain text between two marker lines, which nbgrader removes from the
release as it does any hidden test. The release calls `sealed` there, with the code compressed.
That stops a hint from being read off the page. It is not encryption.
"""

import base64
import linecache
import re
import sys
import zlib

# A master that was stored by an earlier release has the call as well, just below the region.
_REGION = re.compile(
    r"^(?P<plain> *#+ BEGIN HIDDEN TESTS \(SEALED\) *\n.*?^ *#+ END HIDDEN TESTS *$)"
    r'(?:\s*checks\.sealed\(\s*"[^"]*",?\s*\))?',
    re.MULTILINE | re.DOTALL,
)


def sealed(seal: str) -> None:
    """Run sealed code as if it stood here. Generating a release writes the call."""
    caller = sys._getframe(1)
    cell = "".join(linecache.getlines(caller.f_code.co_filename))
    if not _REGION.search(cell):  # in a master, the plain code has just run
        exec(compile(unpack(seal), "<sealed>", "exec"), caller.f_globals | caller.f_locals)


def without_seals(cell: str) -> str:
    """The source of a cell, without the call to `sealed` after any sealed region."""
    return _REGION.sub(lambda region: region["plain"], cell)


def pack(text: str) -> str:
    return base64.b64encode(zlib.compress(text.encode("utf-8"), 9)).decode("ascii")


def unpack(packed: str) -> str:
    return zlib.decompress(base64.b64decode(packed)).decode("utf-8")
