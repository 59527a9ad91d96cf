"""Make next term's course: the instructor's edits and our corrections, without the class.

Only what is named here is copied, so whatever else the old folder holds stays behind. That folder
is read as plain files and never opened as a course, which could migrate it or back it up.
"""

import errno
import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from course_svm._errors import CourseError
from course_svm.classroom._assignment.generate import generate, remembered
from course_svm.classroom._assignment.new_course import copy_files, make_aside, open_new
from course_svm.classroom._assignment.personal import deal_path
from course_svm.classroom._course.database import sqlite_uri
from course_svm.classroom._course.files import Files, write_folder
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.classroom._course.term_settings import for_next_term, refuse_last_term
from course_svm.classroom._lms.exchange import exchange_folder
from course_svm.locale import language_of, record_language, speaking
from course_svm.publishing import furnish, plans
from course_svm.publishing.shipped import Digests, digest, shipped_to, write_record

Paths = dict[str, Path]  # where each file lies, by its path within a course

_LITTER = (".ipynb_checkpoints", "__pycache__", ".git", ".DS_Store", "course_svm-*.whl")


class Fate(Enum):
    """What becomes of a lecture, an assignment or another file."""

    SAME = auto()
    KEPT = auto()  # the instructor's own, or edited by them alone
    CORRECTED = auto()  # changed by us alone
    BOTH_CHANGED = auto()  # theirs is kept, and ours is there to compare
    NEW = auto()
    DELETED = auto()  # by the instructor
    WITHDRAWN = auto()  # by us, and never edited


@dataclass
class Carried:
    """What the instructor should know about the new course."""

    fates: dict[Fate, list[str]] = field(default_factory=lambda: defaultdict(list))
    settings_left: list[str] = field(default_factory=list)
    files_left: list[str] = field(default_factory=list)
    rubrics_left: list[str] = field(default_factory=list)  # edited on the marking page
    were_personal: list[str] = field(default_factory=list)
    full_credit: list[str] = field(default_factory=list)  # cells that still have that tag
    not_generated: dict[str, str] = field(default_factory=dict)  # why, by assignment
    new_course_id: str = ""


def next_term(folder: Path, old: Path, plan: str | None = None) -> Carried | None:
    """Make the course in `folder`, on last term's plan unless another is given.

    Gives None if this only finished the work of a killed run.
    """
    if not (old / CONFIG_FILE).is_file():
        raise CourseError(f"{old} is not a course folder: it has no {CONFIG_FILE}.")
    new_place, old_place = folder.resolve(), old.resolve()
    if new_place.is_relative_to(old_place) or old_place.is_relative_to(new_place):
        raise CourseError(f"The new course needs a folder of its own. Name one beside {old_place}.")
    plan = plan or plans.plan_of(old)
    language, carried = language_of(old_place), Carried()
    settings, carried.settings_left = for_next_term(old)

    def build(aside: Path) -> Carried:
        ours, rules = furnish.our_files(plan), old / ".gitignore"
        record_language(aside, language)
        furnish.hide_from_git(folder, rules.read_bytes() if rules.is_file() else b"")
        course = _carry_settings(aside, old, settings, carried)
        _carry_files(course, old, ours, carried)
        _leave_exchange(course, carried)
        _generate_all(open_new(aside), carried)
        furnish.add_software(aside)
        write_record(aside, ours)
        plans.record_plan(aside, plan)
        carried.rubrics_left = _edited_rubrics(old / "gradebook.db")
        carried.were_personal = [
            name for name in course.assignments() if (old / deal_path(name)).exists()
        ]
        return carried

    with speaking(language):
        return make_aside(new_place, build, adds=furnish.PUBLIC_FOLDERS)


def _carry_settings(aside: Path, old: Path, settings: bytes, carried: Carried) -> Course:
    """With the plugins that they may import, and nbgrader's templates for tests."""
    packages = [path.parent for path in old.glob("*/__init__.py")]
    for path in [*old.glob("*.py"), *packages, *old.glob("autotests.yml")]:
        copy_files(dict(_walk(path, path.name, [], [old, aside], carried)), aside)
    (aside / CONFIG_FILE).write_bytes(settings)
    try:
        Course.open(aside)
    except CourseError as error:
        raise CourseError(
            f"{old / CONFIG_FILE} does not run in another folder, so no course was made: "
            f"{error.__cause__ or error}"
        ) from None
    course = open_new(aside)
    refuse_last_term(course, old)
    return course


def _carry_files(course: Course, old: Path, ours: Files, carried: Carried) -> None:
    theirs = _their_files(course, old, carried)
    shipped = shipped_to(old, theirs)
    kept: Paths = {}
    taken: Files = {}
    units = defaultdict(list)
    for name in sorted({*theirs, *ours, *shipped}):
        # A master and the files beside it only work together.
        units["/".join(name.split("/")[:2]) if name.startswith("source/") else name].append(name)
    for unit, names in units.items():
        their_part = {n: theirs[n] for n in names if n in theirs}
        our_part = {n: ours[n] for n in names if n in ours}
        fate = _fate(their_part, our_part, {n: shipped[n] for n in names if n in shipped})
        carried.fates[fate].append(unit)
        if fate is Fate.SAME and unit.startswith("lectures/"):
            taken |= our_part  # its links fit the new plan
        elif fate in (Fate.NEW, Fate.CORRECTED, Fate.WITHDRAWN):
            kept |= {n: path for n, path in their_part.items() if n not in shipped}
            taken |= our_part
        elif unit != CONFIG_FILE:  # theirs is in place already, less what was of last term
            kept |= their_part
        if fate is Fate.BOTH_CHANGED:
            write_folder(course.root / furnish.COMPARE, our_part)
    source = course.directory.source_directory
    (course.root / source).mkdir(parents=True, exist_ok=True)

    def placed(name: str) -> str:
        return source + name.removeprefix("source") if name.startswith("source/") else name

    copy_files({placed(name): path for name, path in kept.items()}, course.root)
    write_folder(course.root, {placed(name): content for name, content in taken.items()})
    carried.files_left += [
        path.name
        for path in sorted(old.glob("[!.]*"))
        if not (course.root / path.name).exists()
        and not any(fnmatch(path.name, name) for name in (*_made_by_a_term(course), *_LITTER))
        and path.name not in ("source", "lectures")
    ]


def _fate(theirs: Paths, ours: Files, shipped: Digests) -> Fate:
    if not theirs:
        return Fate.SAME if not ours else Fate.DELETED if shipped else Fate.NEW
    # A file that the instructor put beside ours is no edit of ours.
    known = theirs.keys() & {*ours, *shipped}
    their_digests = {name: digest(name, theirs[name].read_bytes()) for name in known}
    our_digests = {name: digest(name, content) for name, content in ours.items()}
    if ours and their_digests == our_digests:
        return Fate.SAME
    if shipped and their_digests == shipped:
        return Fate.CORRECTED if ours else Fate.WITHDRAWN
    return Fate.BOTH_CHANGED if ours and our_digests != shipped else Fate.KEPT


def _their_files(course: Course, old: Path, carried: Carried) -> Paths:
    source = old / course.directory.source_directory
    if not source.is_dir():
        raise CourseError(f"{old} is not a course folder: it has no masters in {source}.")
    private = [old / name for name in _made_by_a_term(course)]
    above = [old, course.root]
    files = {
        CONFIG_FILE: old / CONFIG_FILE,
        **dict(_walk(source, "source", private, above, carried)),
    }
    for name in furnish.PUBLIC_FOLDERS:  # so no link may bring a master in
        files.update(_walk(old / name, name, [*private, source], above, carried))
    for end in ("header", "footer"):
        path = Path(os.path.normpath(course.config.IncludeHeaderFooter.get(end, ".")))
        if not path.is_absolute() and ".." not in path.parts and (old / path).is_file():
            files[path.as_posix()] = old / path
    return files


def _made_by_a_term(course: Course) -> list[str]:
    steps = ("release", "submitted", "autograded", "feedback")
    folders = [getattr(course.directory, f"{step}_directory") for step in steps]
    return sorted({*furnish.PRIVATE_FOLDERS, *folders, "gradebook.db"} - {"source"})


def _walk(
    path: Path, name: str, private: list[Path], above: list[Path], carried: Carried
) -> Iterator[tuple[str, Path]]:
    """Links are followed, so that the terms share no file, but not in a ring or into `private`."""
    if any(fnmatch(path.name, pattern) for pattern in _LITTER) or not os.path.lexists(path):
        return
    if not (path.is_file() or path.is_dir()) or (
        path.is_symlink() and _strays(path, private, above)
    ):
        carried.files_left.append(name)
    elif path.is_file():
        yield name, path
    else:
        for inner in sorted(path.iterdir()):
            yield from _walk(inner, f"{name}/{inner.name}", private, [*above, path], carried)


def _strays(link: Path, private: list[Path], above: list[Path]) -> bool:
    target = link.resolve()
    is_ring = any(folder.resolve().is_relative_to(target) for folder in above)
    return is_ring or any(target.is_relative_to(folder.resolve()) for folder in private)


def _leave_exchange(course: Course, carried: Carried) -> None:
    """Under last term's id, `collect` would fetch last term's work from the exchange."""
    used = exchange_folder(course)
    if used and used.exists():
        stem = used.name.partition("-term")[0]
        names = (f"{stem}-term{number}" for number in count(2))
        carried.new_course_id = next(name for name in names if not used.with_name(name).exists())
        line = f"c.CourseDirectory.course_id = {carried.new_course_id!a}"
        with (course.root / CONFIG_FILE).open("ab") as settings:
            settings.write(f"\n{line}  # this term's part of the exchange\n".encode())


def _generate_all(course: Course, carried: Carried) -> None:
    with course.gradebook():  # which a course needs even if no master can be generated
        pass
    for assignment in course.assignments():
        try:
            generate(course, assignment)
        except Exception as error:  # a draft may be wrong in any way, and is still worth keeping
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            why = str(error).replace(f"{course.root}{os.sep}", "")
            carried.not_generated[assignment] = why.strip().partition("\n")[0]
        else:
            free = remembered(course, assignment)["free"]
            carried.full_credit += [f"{assignment}: {cell.partition('/')[2]}" for cell in free]


def _edited_rubrics(gradebook: Path) -> list[str]:
    """The questions whose rubric differs from the master's mark scheme."""
    address = f"{sqlite_uri(gradebook.resolve())}?mode=ro&immutable=1"  # no lock and no journal
    query = "SELECT assignment, question, content FROM course_svm_rubric ORDER BY number"
    latest = {}
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as database:
        for assignment, question, content in database.execute(query):
            latest[f"{assignment}: {question.partition('/')[2]}"] = json.loads(content)
    return [name for name, version in latest.items() if version["rubric"] != version["scheme"]]
