"""The form of a notebook that runs alone, and the way back to the notebook that it was made from.

Its set-up cell holds a zip with our library, some data and the contents below. Each folded cell has
only a title and a line that names it. The student's kernel and the grader unfold it alike.
"""

import base64
import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

from course_svm._errors import CourseError
from course_svm.locale import say

CONTENTS = "contents.json"  # in the zip
LIBRARY = "library.zip"  # in it too. Compressed as a whole, its many small files take less room
BESIDE = "beside"  # the zip's folder of files that belong beside the notebook
TABLE = "table-of-points"  # the name of the last cell, which stands for nothing in the release
MOST_CHARACTERS = 20_000_000  # of the cells, once they are unfolded

_MARK = "course-svm-zip-1:"
_SET_UP = f'''\
# @title {{title}}
def _unpack_course(packed):
    import base64, io, sys, tempfile, zipfile

    if sys.version_info < (3, 11):
        return print("{{too_old}}")
    if getattr(sys.modules.get("course_svm"), "packed", "") != packed:
        for name in [one for one in sys.modules if one.split(".")[0] == "course_svm"]:
            del sys.modules[name]
        sys.path.insert(0, tempfile.mkdtemp(prefix="course-svm-"))
        zipfile.ZipFile(io.BytesIO(base64.b64decode(packed.split(":")[1]))).extractall(sys.path[0])
        zipfile.ZipFile(sys.path[0] + "/{LIBRARY}").extractall(sys.path[0])
    import course_svm.student.alone

    course_svm.packed = packed
    course_svm.student.alone.start()


_unpack_course("{_MARK}{{archive}}")'''
# A formatter may have broken these lines, and Colab adds a form's settings to its title.
_DEFINITION = re.compile(r"(?m)^def _unpack_course\(.*\n(?:[ \t].*\n|\n)*")
_CALL = re.compile(rf"""(?:_unpack_course\(\s*)?["']{_MARK}([^"'\n]*)["']?(?:,?\s*\))?""")
_STAND_IN = re.compile(r"""(?m)^(run|show)_folded\(["']([\w-]+)["']\)[ \t]*(?:#.*)?$""")
_TITLE = re.compile(r"(?m)^# ?@title\b.*\n")
_DAMAGED = (ValueError, LookupError, TypeError, EOFError, RuntimeError)


def set_up(archive: bytes) -> str:
    """The source of the set-up cell."""
    return _SET_UP.format(
        title=say(
            "Set-up: run this cell first. It unpacks the course's library, and installs nothing."
        ),
        too_old=say("This notebook needs Python 3.11 or later. Choose another kernel."),
        archive=base64.b64encode(archive).decode("ascii"),
    )


def stand_in(name: str, title: str) -> str:
    """The source of a folded cell. A kernel that has not run the set-up shows the comment."""
    return f'# @title {title}\nrun_folded("{name}")  # ' + say("Needs the set-up cell at the top.")


def folded_in(source: str) -> list[tuple[str, str]]:
    """What a cell asks for, "run" or "show", and the name of the code."""
    return _STAND_IN.findall(source) if "_folded(" in source else []


def is_only_a_stand_in(source: str) -> bool:
    """Whether the cell runs one folded cell, and has no other code."""
    code = [line for line in source.splitlines() if line.strip()[:1] not in ("", "#")]
    return len(code) == 1 and [verb for verb, _ in folded_in(source)] == ["run"]


def unfolded(source: str, code: Mapping[str, str]) -> str:
    """The code that a cell stands for, with whatever a student has typed around it."""
    if not folded_in(source):
        return source
    return _STAND_IN.sub(lambda line: code.get(line[2], ""), _TITLE.sub("", source, 1))


def key_of(source: str) -> str:
    """How the contents name a cell, such as a text whose original they give."""
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:16]


def as_released(name: str, cells: list[Any]) -> list[Any]:
    """The cells as they would be in the ordinary notebook. The library is left out, and never run.

    The zip is the student's to change, so what comes from it is trusted as little as any cell.
    """
    calls = (_CALL.search(cell.source) for cell in cells if _MARK in cell.source)
    packed = next(filter(None, calls), None)
    code, prose = _contents(packed[1]) if packed else ({}, {})
    kept, room = [], MOST_CHARACTERS
    for cell in cells:
        before, original = cell.source, prose.get(key_of(cell.source)) if prose else None
        room -= len(original or "") + sum(len(code.get(one, "")) for _, one in folded_in(before))
        if room < 0:
            raise CourseError(f"{name} unfolds to more than {MOST_CHARACTERS:,} characters.")
        if _MARK in before:
            cell.source = _CALL.sub("", _DEFINITION.sub("", _TITLE.sub("", before, 1))).strip()
        # A student's own cell that only shows some code did not run it, so the grader must not.
        is_shown = {verb for verb, _ in folded_in(before)} == {"show"} and not _TITLE.search(before)
        cell.source = unfolded(cell.source, {} if is_shown else code)
        cell.source = cell.source if original is None else original
        if cell.source == before or cell.source.strip():
            kept.append(cell)
    return kept


def _contents(packed: str) -> tuple[dict[str, str], dict[str, str]]:
    """Nothing if they are damaged. The folded cells then count as deleted."""
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
            if archive.getinfo(CONTENTS).compress_type != zipfile.ZIP_DEFLATED:
                return {}, {}  # no other method stops at a given size
            contents = json.loads(archive.open(CONTENTS).read(MOST_CHARACTERS))
        return _texts(contents["code"]), _texts(contents["prose"])
    except (*_DAMAGED, zipfile.BadZipFile, zlib.error):
        return {}, {}


def _texts(found: Any) -> dict[str, str]:
    return {key: str(text).encode(errors="replace").decode() for key, text in dict(found).items()}
