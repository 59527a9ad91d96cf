"""The masters that a course can draw on, and the questions that `ridge:2.1-2.3` stands for."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

from nbgrader.preprocessors import ClearHiddenTests

from course_svm._errors import CourseError
from course_svm.classroom._course import installed
from course_svm.classroom._course.folder import Course
from course_svm.classroom._stock.master import Master, Question
from course_svm.classroom._stock.needs import Needs

Picks = dict[Master, list[Question]]


class Catalogue:
    """The course's own masters, and those installed ones that it does not have."""

    def __init__(self, course: Course) -> None:
        hiding = ClearHiddenTests(config=course.config)
        self._markers = hiding.begin_test_delimeter, hiding.end_test_delimeter
        folders = {name: course.source(name) for name in course.assignments()}
        with suppress(CourseError):  # there may be none installed
            folders = {one.name: one for one in installed.masters().glob("source/*/")} | folders
        self.paths: dict[str, Path] = {}  # an assignment with several notebooks has several names
        for name in sorted(folders):
            paths = sorted(folders[name].glob("[!.]*.ipynb"))
            self.paths |= {f"{name}/{one.stem}" if paths[1:] else name: one for one in paths}
        self.master = cache(self._read)

    def names(self, assignment: str) -> list[str]:
        """Those of the notebooks that this stands for, however its letters are typed."""
        wanted = assignment.strip("/").removesuffix(".ipynb").casefold()
        found = [
            one
            for one in self.paths
            if wanted in (one.casefold(), one.casefold().partition("/")[0])
        ]
        if not found:
            raise CourseError(
                f"There is no master called {assignment!r}. There are: {', '.join(self.paths)}."
            )
        return found

    def pick(self, words: list[str]) -> Picks:
        """Each word is a master, alone or with parts, questions and ranges: `ridge:1,2.1-2.3`."""
        typed = re.sub(r"[–—~]", "-", unicodedata.normalize("NFKC", " ".join(words)))
        picks: Picks = {}
        for word in self._words(words, typed):
            assignment, _, items = word.partition(":")
            names = self.names(assignment)
            if items and names[1:]:
                raise CourseError(
                    f"{assignment} has several notebooks. Name one: {', '.join(names)}."
                )
            for master in map(self.master, names):
                chosen = [one for item in items.split(",") if item for one in _chosen(master, item)]
                if not master.questions or (":" in word and not chosen):
                    raise CourseError(f"{word} names no question.")
                picks.setdefault(master, []).extend(chosen or master.questions)
        return picks

    def _words(self, words: list[str], typed: str) -> list[str]:
        """People put a space after a comma or a colon. A master's own name may have one too."""
        if any(" " in name and name in typed for name in self.paths):
            return words
        typed = re.sub(r"\s*([:,-])\s*", r"\1", typed)
        return re.sub(r",(?=[^\s,:]+:)", " ", typed).split()

    def _read(self, name: str) -> Master:
        try:
            master = Master(name, self.paths[name], self._markers)
            Needs(master)  # which follows every reference
        except CourseError as error:
            raise CourseError(f"The questions of {name} cannot be read. {error}") from None
        return master


def _chosen(master: Master, item: str) -> list[Question]:
    if found := _named(master, item):
        return found
    first, _, last = item.partition("-")
    ends = _named(master, first), _named(master, last)
    if not all(ends):
        raise CourseError(
            f"{master.name} has no part or question {last if ends[0] else first or item!r}. "
            f"`course-svm questions {master.name}` lists them."
        )
    start, end = master.questions.index(ends[0][0]), master.questions.index(ends[1][-1])
    if start > end:
        raise CourseError(f"In {master.name}:{item}, the range runs backwards.")
    return master.questions[start : end + 1]


def _named(master: Master, word: str) -> list[Question]:
    """By id, or by number."""
    number = word.rstrip(".").casefold()
    return [
        one
        for one in master.questions
        if word
        and (one in master.named(word) or number in (one.number.casefold(), _part_of(master, one)))
    ]


def _part_of(master: Master, question: Question) -> str:
    part = question.heading.part
    return (
        master.numbers.get(part.id, part.number).casefold()
        if part
        else question.number.partition(".")[0]
    )
