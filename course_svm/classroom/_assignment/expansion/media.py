"""One master reads rightly in a notebook and on paper.

<on-screen>Give its letter as a string.</on-screen><on-paper>Circle its letter.</on-paper>

A whole cell is kept for one of the two by a tag of the same name.
"""

import re
from enum import StrEnum

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import Cells, has_tag, label


class Medium(StrEnum):
    SCREEN = "on-screen"
    PAPER = "on-paper"


_PASSAGE = re.compile(r"(?s)<(?P<medium>on-screen|on-paper)>(?P<text>.*?)</(?P=medium)>")
_STRAY = re.compile(r"</?on-(screen|paper)>")
_GONE = "\0"


def written_for(medium: Medium, cells: Cells) -> Cells:
    """Those cells that belong there, changed to the wording that does."""
    [other] = set(Medium) - {medium}
    kept = [cell for cell in cells if not has_tag(cell, other)]
    for cell in kept:
        cell.source = worded_for(medium, cell.source)
        if stray := _STRAY.search(cell.source):
            raise CourseError(f"In the master, {label(cell)} has {stray[0]} without its other end.")
        if has_tag(cell, medium):
            cell.metadata.tags.remove(medium)
            if not cell.metadata.tags:
                del cell.metadata["tags"]
    return kept


def worded_for(medium: Medium, text: str) -> str:
    text = _PASSAGE.sub(lambda one: one["text"] if one["medium"] == medium else _GONE, text)
    # A passage that was a paragraph, or a line of a list, takes its line with it.
    return re.sub(rf"(?m)^{_GONE}+\n\n|\n+{_GONE}+$|{_GONE}", "", text)
