"""The notebooks of each translated edition, and a search for English that was left in."""

import re
from functools import cache

import nbformat
from traitlets.config import Config

from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.expansion import Expand
from course_svm.classroom._course import editions
from course_svm.locale import ENGLISH, languages, speaking
from tests.assignments.notebooks import ASSIGNMENTS, COURSE, cells_in, path_of

TRANSLATED = [one for one in languages() if one != ENGLISH]
LECTURES = sorted((COURSE.parent / "lectures").glob("*.ipynb"))
MASTERS = [path_of(one) for one in ASSIGNMENTS]


@cache
def content_in(language, path):
    with speaking(language):
        return editions.of_file(path)


def notebook_in(language, path):
    return nbformat.reads(content_in(language, path).decode(), as_version=4)


@cache
def master_in(language, assignment):
    """Written out in full, as it is for grading."""
    master = parse_notebook(assignment, content_in(language, path_of(assignment)))
    with speaking(language):
        return cells_in(Expand(config=Config()).preprocess(master, {})[0])


def english_in(text):
    """Each run of four English words, outside code, formulas and the brackets that gloss a term."""
    text = re.sub(r"(?s)```.*?```|`[^`]*`|\$\$.*?\$\$|\$.*?\$|（[^（）]*）|<[^<>]*>", "…", text)
    runs = re.findall(r"[A-Za-z]+(?:,? [a-z]+){3,}", text)
    return [run for run in runs if re.search(r"\b(the|is|of|to|an?|your?|it|and)\b", run, re.I)]
