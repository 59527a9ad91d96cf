"""nbgrader's exchange, behind JupyterLab's Assignment List: a shared folder, or a site's plugin."""

import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import Exchange
from nbgrader.utils import notebook_hash
from traitlets.config import Config

from course_svm._errors import CourseError
from course_svm.classroom._course.files import checksums, read_folder, remove_folder, write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.receipt import SECRET
from course_svm.classroom._course.store import digest


def site_class(config: Config, step: str) -> type:
    """The class that would do this step of the exchange if `configure` had not been called."""
    chosen = getattr(ExchangeFactory(config=config), step)
    if issubclass(chosen, InFront):
        return getattr(ExchangeFactory(config=Config(ExchangeFactory=config.SiteExchange)), step)
    return chosen


class InFront:
    """A class of ours that turns itself into a subclass of the site's class for the same step."""

    step: str

    def __new__(cls, **arguments: Any) -> Any:
        config = arguments.get("config") or arguments["parent"].config
        behind = site_class(config, cls.step)
        both = type(behind.__name__, (cls, behind), {})
        return behind.__new__(both, **arguments)  # type: ignore[call-overload]


def has_plugin(course: Course) -> bool:
    """Whether the exchange is something other than a shared folder, as ngshare is."""
    return not issubclass(site_class(course.config, "release_assignment"), Exchange)


def exchange_folder(course: Course) -> Path | None:
    """This course's part of the shared folder, or None if the course does not use one."""
    root = course.root / Exchange(config=course.config).root
    is_set_up = "root" in course.config.Exchange or root.is_dir()
    if sys.platform == "win32" or not is_set_up or has_plugin(course):
        return None
    if not course.directory.course_id:
        raise CourseError("The exchange needs c.CourseDirectory.course_id in nbgrader_config.py.")
    return root / course.directory.course_id


def run_step(course: Course, assignment: str, step: str, student: str = "*") -> None:
    """Have the site's exchange release an assignment, collect it, or return feedback on it."""
    config = deepcopy(course.config)
    if folder := exchange_folder(course):
        config.Exchange.root = str(folder.parent)
    config.ExchangeReleaseAssignment.force = config.ExchangeCollect.update = True
    directory = CourseDirectory(config=config, assignment_id=assignment, student_id=student)
    log, errors = logging.Logger(__name__, logging.ERROR), BufferingHandler(sys.maxsize)
    log.addHandler(errors)  # a plugin may log its failure, and raise nothing
    try:
        site_class(config, step)(
            coursedir=directory, authenticator=Authenticator(config=config), config=config, log=log
        ).start()
    except ExchangeError as error:
        log.error("%s", error)
    if errors.buffer:
        raise CourseError(f"The exchange failed on {assignment}: {errors.buffer[0].getMessage()}")


@contextmanager
def keeping_earlier(course: Course, assignment: str) -> Iterator[set[str]]:
    """Whatever submission is replaced inside this is kept in earlier/. Gives whose, afterwards."""

    def copy_of(student: str) -> Path:
        folder = course.submitted(assignment, student)
        files = read_folder(folder, []) if folder.is_dir() else {}
        return course.earlier(assignment, student) / digest(checksums(files))[:12]

    with course.lock():
        copies = {student: copy_of(student) for student in course.submitters(assignment)}
        made = [student for student, copy in copies.items() if not copy.exists()]
        for student in made:
            shutil.copytree(course.submitted(assignment, student), copies[student], symlinks=True)
        replaced: set[str] = set()
        try:
            yield replaced
        finally:
            replaced.update(student for student in copies if copy_of(student) != copies[student])
            for student in set(made) - replaced:
                remove_folder(copies[student])
                with suppress(OSError):
                    os.removedirs(copies[student].parent)  # as far as they are empty


def hand_back(folder: Path, submission: Path, page: str) -> None:
    """Leave the page where only the holder of this submission's secret can find it."""
    outbound = folder / "feedback"
    if not outbound.is_dir():
        outbound.mkdir(parents=True)
        outbound.chmod(0o711)  # students may open a name that they know, but not list the names
    secret = (submission / SECRET).read_text(encoding="utf-8")
    # The Assignment List waits for a page for every notebook handed in, stray copies included.
    for notebook in submission.glob("*.ipynb"):
        target = outbound / f"{notebook_hash(secret=secret, notebook_id=notebook.stem)}.html"
        write_whole(target, page.encode(), mode=0o644)
