"""The shipped masters that `compose` writes, and their attempts, cut from those of the origins."""

import json
import shlex
from functools import cache

import nbformat

from course_svm.classroom._assignment.cells import grade_id
from course_svm.classroom._assignment.expansion.numbers import numbered
from course_svm.classroom._course.folder import Course
from course_svm.classroom._stock.catalogue import Catalogue
from course_svm.classroom._stock.compose import composed
from tests.assignments.notebooks import COURSE, RECIPES, attempts_at, path_of

LECTURES = COURSE.parent / "lectures"


@cache
def catalogue():
    return Catalogue(Course.open(COURSE))


def command(name):
    picks, title, after = RECIPES[name]
    options = ["--title", title, "--after", ",".join(after)]
    return shlex.join(["course-svm", "compose", name, *picks, *options])


def files_of(name):
    """The text of the master and of its attempts, by their paths."""
    picks, title, after = RECIPES[name]
    notebook, problems = composed(name, catalogue().pick(picks), title, LECTURES, after)
    note = (
        f"# Cut from the attempts at other masters by: python -m tests.assignments.release {name}\n"
    )
    attempts = "".join(map(_as_toml, _attempts(notebook, problems)))
    return {
        path_of(name): nbformat.writes(notebook) + "\n",
        COURSE / "attempts" / f"{name}.toml": note + attempts,
    }


def _attempts(notebook, problems):
    """Each attempt at an origin, as far as it answers the questions that were picked."""
    now = (cell for one in numbered(notebook.cells) for cell in one.asking)
    for problem in problems:
        asking = [cell for one in problem.questions for cell in one.heading.asking]
        ids = {grade_id(cell): grade_id(next(now)) for cell in asking}
        for attempt in attempts_at(problem.master.name):
            cells = {ids[old]: code for old, code in attempt["cells"].items() if old in ids}
            loses = [ids[old] for old in attempt["loses"] if old in ids]
            if cells and bool(loses) == bool(attempt["loses"]):
                name = f"{problem.master.name}: {attempt['name']}"
                cut = attempt | {"name": name, "loses": loses, "cells": cells}
                if len(loses) < len(attempt["loses"]):
                    cut.pop("says", None)  # a test that was left behind may have said it
                yield cut


def _as_toml(attempt):
    """JSON's strings, lists and truth values are TOML's too."""

    def lines(table):
        return "".join(f"{key} = {json.dumps(table[key])}\n" for key in table if key != "cells")

    return f"\n[[attempt]]\n{lines(attempt)}[attempt.cells]\n{lines(attempt['cells'])}"
