"""The encoding of a table, or of the names in a zip, neither of which states it."""

import codecs
import math

# These codecs keep the byte order mark as a character, so it is written back as it came.
MARKED = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}

# Text is seldom valid in these by chance, so that counts for more than how the result looks.
_TELLING = ["utf_8", "gb2312"]


def guess_encoding(data: bytes, western: str) -> str:
    """UTF-8, GBK or the `western` code page. More choices would misread short files."""
    if data.decode(errors="ignore").encode() == data:  # so a UTF-8 table needs no other package
        return "utf_8"
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data,
        cp_isolation=[*_TELLING, "gb18030", western],
        threshold=math.inf,  # keep every encoding in which the bytes are valid
        language_threshold=1,  # ids and English titles are no clue to the language
        preemptive_behaviour=False,
    )
    valid = [name for match in matches for name in match.could_be_from_charset]  # the best first
    best = next((name for name in [*_TELLING, *valid] if name in valid), western)
    return "gb18030" if best == "gb2312" else best  # which has the same letters, and more
