"""The pictures that an answer refers to, as addresses that carry the picture inside them."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import unquote

from PIL import Image

from course_svm._files.scans import MAX_PIXELS, PHOTOGRAPHS, UNREADABLE, open_picture, upright

SMALL = 200_000  # bytes: up to here, a picture that browsers can show goes in as it is
SUFFIXES = (*PHOTOGRAPHS, ".svg")
_FOR_BROWSERS = ("PNG", "JPEG", "GIF", "WEBP")


@dataclass(frozen=True)
class Pictures:
    """Those pasted into a cell, and the files handed in beside its notebook."""

    attachments: Mapping[str, Any] | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)

    def find(self, address: str) -> str | None:
        if address.startswith("data:"):
            return embed_base64(address.partition(",")[2])
        if address.startswith("attachment:"):
            name, pasted = address.removeprefix("attachment:"), self.attachments or {}
            bundle = pasted.get(name) or pasted.get(unquote(name), {})
            return next(filter(None, (embed_base64("".join(one)) for one in bundle.values())), None)
        path = self.linked(address)
        return embed(self.files[path]) if path else None

    def linked(self, address: str) -> str | None:
        """The file that a link means. Folders and letter case rarely survive the way to us."""
        if address in self.files:
            return address
        wanted = PureWindowsPath(unquote(address)).name.casefold()
        found = [path for path in self.files if PurePosixPath(path).name.casefold() == wanted]
        return found[0] if len(found) == 1 else None


def pictures_in(folder: Path) -> dict[str, bytes]:
    """By path. Links are left out: they could lead to another student's work."""
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and not path.is_symlink()
    }


def embed_base64(text: str) -> str | None:
    try:
        return embed(base64.b64decode(text))
    except ValueError:
        return None


def embed(content: bytes) -> str | None:
    """None if this is no picture. A photograph is made smaller, and turned the right way up."""
    if content.lstrip().startswith((b"<svg", b"<?xml")):
        return data_address("image/svg+xml", content)  # in an <img>, it can run and fetch nothing
    try:
        with open_picture(content) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                return None
            if len(content) <= SMALL and picture.format in _FOR_BROWSERS:
                return data_address(Image.MIME[picture.format], content)
            upright(picture).save(smaller := io.BytesIO(), "JPEG", quality=75)
    except UNREADABLE:
        return None
    return data_address("image/jpeg", smaller.getvalue())


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
