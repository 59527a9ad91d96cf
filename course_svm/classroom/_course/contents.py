"""All the text that a reader could get out of a file: from archives, web pages and PDFs too."""

import bz2
import gzip
import html
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import Any

MOST_UNPACKED = 500_000_000  # bytes, from one file
MOST_NESTED = 4  # archives, one inside another
_COMPRESSED: dict[bytes, Any] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def texts_in(content: bytes) -> Iterator[bytes]:
    """Raises one of UNREADABLE where there is no telling what the file holds."""
    room, waiting = MOST_UNPACKED, [(content, 0)]
    while waiting:
        content, depth = waiting.pop()
        yield content
        if re.match(rb"\s*<", content):
            yield html.unescape(re.sub(r"<[^<>]*>", "", content.decode(errors="replace"))).encode()
        for part in _parts(content):
            waiting.append((inner := part.read(room + 1), depth + 1))
            room -= len(inner)
            if room < 0 or depth == MOST_NESTED:
                raise OSError("too large or too deep")


def _parts(content: bytes) -> Iterator[Any]:
    if content.startswith((b"Rar!\x1a", b"7z\xbc\xaf")):
        raise OSError("a kind of archive that Python cannot open")
    if content.startswith(b"%PDF"):
        from pypdfium2 import PdfDocument

        with closing(PdfDocument(content)) as pages:
            text = "".join(page.get_textpage().get_text_bounded() for page in pages)
        yield io.BytesIO(text.encode(errors="replace"))
    if content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        yield from map(archive.open, archive.infolist())
    for start, open_compressed in _COMPRESSED.items():
        if content.startswith(start):
            yield open_compressed(io.BytesIO(content))
