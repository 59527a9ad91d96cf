"""Photographs and PDFs as pages: upright, in order, and small enough to send."""

import io
import pickle
import re
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath

from PIL import Image, ImageOps, ImageSequence

from course_svm._errors import CourseError
from course_svm._wording import TranslatableError
from course_svm.locale import phrase

MAX_PAGES = 60  # in one submission
MAX_PIXELS = 80_000_000  # in one picture; a phone's have 12 to 64 million
MAX_SECONDS = 180  # for one submission
LONGEST_SIDE = 1800  # pixels: enough to read a page of handwriting
PHOTOGRAPHS = (
    *(".jpg", ".jpeg", ".jfif", ".heic", ".heif"),
    *(".png", ".gif", ".webp", ".bmp", ".tif", ".tiff"),
)
UNREADABLE = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError),
    Image.DecompressionBombError,
)
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "HEIF")


def is_scan(path: str) -> bool:
    return path.lower().endswith((*PHOTOGRAPHS, ".pdf"))


def open_picture(content: bytes) -> Image.Image:
    """Only its header is read."""
    from pillow_heif import register_heif_opener  # here, since most commands open no picture

    register_heif_opener()
    return Image.open(io.BytesIO(content), formats=_FORMATS)


def upright(picture: Image.Image) -> Image.Image:
    """Made smaller, turned as the camera was held, and laid on white."""
    shrink = LONGEST_SIDE / max(picture.size)
    picture.draft(None, (round(picture.width * shrink), round(picture.height * shrink)))
    turned = ImageOps.exif_transpose(picture)
    if turned.mode.startswith("I"):  # 16 bits of grey, which converting would only cut off
        turned = turned.point(lambda grey: grey / 256)
    if turned.has_transparency_data:
        turned = Image.alpha_composite(
            Image.new("RGBA", turned.size, "white"), turned.convert("RGBA")
        )
    turned = turned.convert("RGB")
    turned.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return turned


def pages_of(files: dict[str, bytes]) -> list[bytes]:
    """Each page as WebP. A process of its own reads them, so no file can crash or stall ours."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(
            command, input=pickle.dumps(files), capture_output=True, timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired:
        why = phrase("Reading them took more than {seconds} seconds.")
        raise TranslatableError(why, seconds=MAX_SECONDS) from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise TranslatableError(
            last_words or phrase("One of them crashed the program that reads it.")
        )
    pages: list[bytes] | CourseError = pickle.loads(done.stdout)
    if isinstance(pages, CourseError):
        raise pages
    return pages


def read_pages(files: dict[str, bytes]) -> list[bytes]:
    """All of them are counted and measured before any is drawn."""
    found: list[tuple[str, Callable[[], Image.Image]]] = []
    try:
        for path in sorted(files, key=_natural):
            is_pdf = b"%PDF" in files[path][:1024]
            for page in (_in_pdf if is_pdf else _in_picture)(path, files[path]):
                found.append((path, page))
                if len(found) > MAX_PAGES:
                    why = phrase("With {path}, there are more than {limit} pages.")
                    raise TranslatableError(why, path=path, limit=MAX_PAGES)
        pages = []
        for path, page in found:  # noqa: B007 (the error below names it)
            upright(page()).save(small := io.BytesIO(), "WEBP", quality=55, method=2)
            pages.append(small.getvalue())
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except UNREADABLE:
        why = phrase("{path} is damaged, has a password, or is no picture.")
        raise TranslatableError(why, path=path) from None
    return pages


def _in_pdf(path: str, content: bytes) -> Iterator[Callable[[], Image.Image]]:
    from pypdfium2 import PdfDocument, raw

    document = PdfDocument(content)
    document.init_forms()  # or answers that were typed into a form would not be drawn
    for page in document:
        for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            _refuse_size(path, *picture.get_px_size())
        yield partial(lambda one: one.render(LONGEST_SIDE / max(one.get_size())).to_pil(), page)


def _in_picture(path: str, content: bytes) -> Iterator[Callable[[], Image.Image]]:
    """A scanner's TIFF has many pages. The other frames of a phone's picture are not pages."""

    def frame(number: int) -> Image.Image:
        return ImageSequence.Iterator(open_picture(content))[number]

    picture = open_picture(content)
    if picture.format == "TIFF":
        for number, one in enumerate(ImageSequence.Iterator(picture)):
            _refuse_size(path, *one.size)
            yield partial(frame, number)
    else:
        _refuse_size(path, *picture.size)
        yield partial(open_picture, content)


def _refuse_size(path: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(path)


def _too_large(path: str) -> CourseError:
    why = phrase("{path} has a picture of more than {millions} million pixels.")
    return TranslatableError(why, path=path, millions=MAX_PIXELS // 10**6)


def _natural(path: str) -> tuple[list[str | int], str]:
    """Page 2 comes before page 10, and scan.jpg before scan (1).jpg."""
    name = unicodedata.normalize("NFKC", str(PurePosixPath(path).with_suffix(""))).casefold()
    parts = re.split(r"(\d+)", re.sub(r"[\s_-]+(?=\d)(?<!\d.)|_+$", "", name))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(pickle.dumps(read_pages(pickle.load(sys.stdin.buffer))))
    except CourseError as error:
        sys.stdout.buffer.write(pickle.dumps(error))
