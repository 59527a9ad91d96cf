"""Simulated handwriting. A page is known by its shade of grey, and its top left corner is red."""

import io

from PIL import Image
from pillow_heif import register_heif_opener

register_heif_opener()  # with which Pillow writes HEIC too

ORIENTATION = 274  # the EXIF tag
# How a camera stores an upright picture under each value of that tag, by the EXIF standard.
STORED = {3: Image.ROTATE_180, 6: Image.ROTATE_90, 8: Image.ROTATE_270, 2: Image.FLIP_LEFT_RIGHT}


def page(number, size=(120, 160)):
    picture = Image.new("RGB", size, (20 * number,) * 3)
    picture.paste("red", (0, 0, size[0] // 4, size[1] // 4))
    return picture


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def photograph(number, kind="JPEG", orientation=1):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    picture = page(number).transpose(STORED[orientation]) if orientation > 1 else page(number)
    return saved(picture, kind, exif=exif.tobytes())


def document(*numbers, kind="PDF"):
    first, *rest = map(page, numbers)
    return saved(first, kind, save_all=True, append_images=rest)


def number_of(content):
    """It fails unless the page is upright."""
    picture = Image.open(io.BytesIO(content)).convert("RGB")
    red, green, _ = picture.getpixel((picture.width // 8, picture.height // 8))
    assert picture.width < picture.height
    assert red - green > 150
    return round(picture.getpixel((picture.width // 2, picture.height // 2))[1] / 20)
