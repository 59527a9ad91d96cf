"""Photographs and PDFs become upright pages, in the order that the student meant."""

import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pypdfium2 import PdfDocument

from course_svm._errors import CourseError
from course_svm._files import scans
from course_svm._files.scans import pages_of, read_pages
from tests.marking.handwriting import document, number_of, page, photograph, saved


def numbers(files):
    return list(map(number_of, read_pages(files)))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", [1, 2, 3, 6, 8])
def test_a_photograph_is_upright_however_the_phone_was_held(kind, orientation):
    assert numbers({"IMG_1.JPG": photograph(4, kind, orientation)}) == [4]


@pytest.mark.parametrize(
    "names",
    [
        ["page1.jpg", "Page 2.JPG", "page_9.png", "page10.jpg", "page-11.heic"],
        ["IMG_0999.HEIC", "IMG_1000.HEIC", "img_1001.jpg"],
        ["scan.jpg", "scan (1).jpg", "scan (2).jpg", "scan (10).jpg"],
        ["image.jpg", "image_.jpg", "image-1.jpg"],  # `collect` gave the second its name
        ["1.2.jpg", "1.10.jpg", "2.jpg", "10.jpg"],
        ["q1_2.jpg", "q1_10.jpg", "q2_1.jpg", "q11.jpg"],
        ["第2页.jpg", "第３页.jpg", "第10页.jpg"],
        ["part2/1.jpg", "part2/2.jpg", "part10/1.jpg"],
    ],
)
def test_files_are_in_natural_order(names):
    files = [(name, photograph(number)) for number, name in enumerate(names)]
    random.Random(0).shuffle(files)
    assert numbers(dict(files)) == list(range(len(names)))


def test_documents_give_all_their_pages_and_are_known_by_their_content():
    files = {
        "3.pdf": photograph(6),
        "1.jpg": document(1, 2, 3),
        "2.tif": document(4, 5, kind="TIFF"),
    }
    assert list(map(number_of, pages_of(files))) == [1, 2, 3, 4, 5, 6]


def test_a_page_that_was_turned_in_a_pdf_viewer_stays_turned():
    pdf = PdfDocument(saved(page(3).transpose(Image.ROTATE_90), "PDF"))
    pdf[0].set_rotation(90)
    pdf.save(file := io.BytesIO())
    assert numbers({"scan.pdf": file.getvalue()}) == [3]


def test_a_phones_second_frame_is_no_page():
    assert numbers({"IMG_1.jpg": document(2, 9, kind="MPO")}) == [2]


@pytest.mark.parametrize(
    ("picture", "kind", "grey"),
    [
        (Image.new("RGBA", (20, 20), (0, 0, 0, 0)), "PNG", 255),  # ink on nothing, from a tablet
        (Image.fromarray(np.full((20, 20), 128 * 256, np.uint16)), "PNG", 128),
        (Image.new("CMYK", (20, 20), (0, 0, 0, 128)), "JPEG", 127),
        (Image.new("1", (20, 20), 1), "TIFF", 255),
    ],
)
def test_paper_keeps_its_shade(picture, kind, grey):
    [shown] = read_pages({"a.png": saved(picture, kind)})
    assert Image.open(io.BytesIO(shown)).getpixel((9, 9))[1] == pytest.approx(grey, abs=4)


def test_a_large_photograph_is_made_smaller():
    [shown] = read_pages({"a.jpg": saved(page(5, (3000, 4000)), "JPEG")})
    assert Image.open(io.BytesIO(shown)).size == (1350, 1800)


def claiming(width, height):
    """A PNG with no more than a header that counts, so it cannot have been drawn."""
    small = saved(page(1), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (claiming(9_000, 9_000), "z.pdf has a picture of more than 80 million pixels"),
        (claiming(60_000, 60_000), "z.pdf has a picture of more than 80 million pixels"),
        (document(1).replace(b"/Width 120\n/Height 160", b"/Width 9999/Height 9999"), "80 million"),
        (document(*[1] * 60), "With z.pdf, there are more than 60 pages"),
        (document(1)[:200], "z.pdf is damaged"),
        (b"", "z.pdf is damaged"),
        (b"<html>Please sign in</html>", "is no picture"),
    ],
    ids=["pixels", "far more pixels", "pixels in a PDF", "pages", "cut short", "empty", "text"],
)
def test_what_is_refused_is_named_before_any_page_is_drawn(content, said, monkeypatch):
    monkeypatch.setattr(scans, "upright", lambda _: pytest.fail("A page was drawn."))
    with pytest.raises(CourseError, match=said):
        read_pages({"a.jpg": photograph(1), "z.pdf": content})


def test_the_reason_comes_back_from_the_reading_process():
    with pytest.raises(CourseError, match=r"^第2页\.jpg is damaged"):
        pages_of({"第1页.jpg": photograph(1), "第2页.jpg": photograph(2)[:-300]})


def test_reading_is_stopped_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(scans, "MAX_SECONDS", 0)
    with pytest.raises(CourseError, match="took more than 0 seconds"):
        pages_of({"a.jpg": photograph(1)})
