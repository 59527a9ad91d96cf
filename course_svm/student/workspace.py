"""Copy the course's notebooks to a student, and never overwrite their work."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import parse_notebook, with_links
from course_svm.classroom._assignment.links import relinked_files
from course_svm.classroom._assignment.version import version_of
from course_svm.classroom._course import editions, installed
from course_svm.classroom._course.files import Files, inside, read_folder, write_whole
from course_svm.classroom._course.folder import CONFIG_FILE
from course_svm.classroom.grading._checking.check import is_on_a_hub
from course_svm.student.corrections import Offer, compare
from course_svm.student.ledger import Ledger, read_ledger
from course_svm.student.open_notebooks import is_open
from course_svm.student.start_page import START_PAGE, with_homework

_HIDDEN = [".*", "__pycache__"]
_ASSIGNMENT_LIST_CONFIG = """\
# The Assignment List fetches into assignments/, where the lectures' links lead.
from pathlib import Path

c = get_config()
c.Exchange.assignment_dir = str(Path(__file__).resolve().parent / "assignments")
"""


@dataclass
class Filled:
    """What filling did, and what it left to the student."""

    added: list[Path] = field(default_factory=list)
    renewed: list[Path] = field(default_factory=list)  # held no work, and had a newer version
    kept: list[Path] = field(default_factory=list)  # hold work, and have a newer version
    corrected: list[Path] = field(default_factory=list)  # the same, of assignments
    other_problem: list[Path] = field(default_factory=list)  # the new one is not their problem
    fetches: bool = False  # whether assignments come through the Assignment List


def fill(workspace: Path) -> Filled:
    """Give the workspace what it lacks, and the newest version of each file that holds no work."""
    filled = Filled(fetches=installed.has_exchange())
    if filled.fetches:
        (workspace / "assignments").mkdir(parents=True, exist_ok=True)
        if not (workspace / CONFIG_FILE).exists():
            write_whole(workspace / CONFIG_FILE, _ASSIGNMENT_LIST_CONFIG.encode())

    offered, ledger = _offered(workspace, filled.fetches), read_ledger(workspace)
    offers = _offers(workspace, offered, ledger)
    # The data beside a notebook that is not to be replaced belong to that notebook.
    theirs = (Offer.OLDER, Offer.UNKNOWN, Offer.OTHER_PROBLEM)
    left = {target.parent for target in offers if offers[target] in theirs}
    for name, content in offered.items():
        target, old, new = workspace / name, ledger.files.get(name), _digest(content)
        offer = offers.get(target)
        if offer is Offer.OTHER_PROBLEM:
            filled.other_problem.append(target)
        if offer in theirs or (target.suffix != ".ipynb" and left & set(target.parents)):
            continue
        if not target.exists():
            filled.added.append(write_whole(target, content))
        elif (have := _digest(mine := target.read_bytes())) == new:
            if _typed(mine) != _typed(content) and not is_open(target):
                write_whole(target, content)  # a link has come or gone, which is no news
        elif have == old and not is_open(target):
            filled.renewed.append(write_whole(target, content))
        elif offer is Offer.NEWER:
            filled.corrected.append(target)
        elif have == old:
            continue  # it is open, so it is renewed another time
        elif offer is None and old not in (None, new):
            filled.kept.append(target)
        ledger.files[name] = new
    ledger.write(workspace)
    return filled


def _offered(workspace: Path, fetches: bool) -> Files:
    """The course's files, with links to only what the student has or can fetch."""
    folder = installed.lectures()
    offered = inside("lectures", editions.of_folder(folder, read_folder(folder, _HIDDEN)))
    releases, homework = installed.releases(), {}
    if releases.is_dir() and (is_on_a_hub() or not fetches):
        for path in releases.glob("[!.]*/[!.]*.ipynb"):
            homework[f"assignments/{path.parent.name}/{path.name}"] = path.read_bytes()
        if not fetches:
            offered |= inside("assignments", read_folder(releases, _HIDDEN))
    if START_PAGE in offered:
        offered[START_PAGE] = with_homework(offered, homework, fetches)
    return relinked_files(offered, lambda name: name in homework or (workspace / name).exists())


def _offers(workspace: Path, offered: Files, ledger: Ledger) -> dict[Path, Offer]:
    """What each released notebook is to the one in its place. Its version goes in the ledger."""
    offers = {}
    for name, content in offered.items():
        release, target = _notebook(content), workspace / name
        if release and (version := version_of(release)):
            ledger.versions.add(version)
            if target.is_file() and (mine := _notebook(target.read_bytes())):
                offers[target] = compare(mine, release, ledger.versions)
    return offers


def _digest(content: bytes) -> str:
    if (typed := _typed(content)) is not None:
        content = json.dumps([(with_links(text), pictures) for text, pictures in typed]).encode()
    return hashlib.sha256(content).hexdigest()


def _typed(content: bytes) -> list[tuple[str, NotebookNode]] | None:
    """Of a notebook, only what was typed or pasted counts: running it is not work."""
    if not (notebook := _notebook(content)):
        return None
    return [(one.source, one.attachments) for one in notebook.cells if one.source]


def _notebook(content: bytes) -> NotebookNode | None:
    try:
        return parse_notebook("", content)
    except CourseError:
        return None
