"""Find the notebooks to grade among whatever a student handed in."""

import io
import re
import zipfile
import zlib
from copy import deepcopy
from pathlib import PurePosixPath

from nbformat import NotebookNode

from course_svm._errors import CourseError
from course_svm._files.scans import PHOTOGRAPHS, is_scan
from course_svm.classroom._assignment.cells import Cells, grade_ids, parse_notebook
from course_svm.classroom._assignment.given import Assignment, Template
from course_svm.classroom._assignment.version import contents_of, listed
from course_svm.classroom._course.files import Files, checksums
from course_svm.classroom._course.receipt import BOOKKEEPING, NOT_COLLECTED
from course_svm.classroom._gradebook.notes import Kind, Note
from course_svm.classroom._gradebook.work import Rebuilt
from course_svm.classroom.grading._rebuilding.match import belongs, likeness
from course_svm.classroom.grading._rebuilding.rebuild import rebuild, refuse_rivals

MAX_NOTEBOOKS = 50
MAX_MEGABYTES = 100  # of notebooks, in all of a submission's archives
_ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_LITTER = ("__MACOSX/", ".ipynb_checkpoints/")
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_NOT_A_NOTEBOOK = "{} is not a notebook, and no notebook beside it holds the work."
_DOCUMENTS = (".pdf", ".html", ".htm", ".zip", ".rar", ".7z", ".gz", ".doc", ".docx")
_WRITING = (*PHOTOGRAPHS, ".odt", ".rtf", ".md", ".tex", ".txt")
_BOOKKEEPING = (*BOOKKEEPING, "receipt.txt")


def choose_and_rebuild(
    assignment: Assignment, files: Files, student: str = ""
) -> tuple[list[Rebuilt], Files]:
    """Each notebook of the assignment, rebuilt from the one file that holds the work on it.

    Beside photographs or a PDF, it may be blank or missing. Also gives the student's other files,
    by their paths from the notebook.
    Raises CourseError if there is any doubt which file counts.
    """
    templates = assignment.templates
    handed_out = {*_BOOKKEEPING, *(PurePosixPath(path).name for path in assignment.support)}
    own = {path: files[path] for path in files if PurePosixPath(path).name not in handed_out}
    archived = _archived_notebooks(own)
    notebooks, doubts = _read_all(files | archived)
    found: dict[str, dict[str, Rebuilt]] = {template.name: {} for template in templates}
    for path, notebook in _without_copies(notebooks).items():
        try:
            given = [assignment.given(template, notebook) for template in templates]
            template = _origin(path, notebook, given, assignment.others)
        except CourseError as error:
            doubts[path] = str(error)
        else:
            found[template.name][path] = rebuild(template, notebook)
            refuse_rivals(found[template.name][path])
    documents = {path: own[path] for path in own if path.lower().endswith(_DOCUMENTS + _WRITING)}
    is_on_paper = any(map(is_scan, documents)) and NOT_COLLECTED not in own
    if is_on_paper:  # a marker sees the other files too, but cannot run a notebook
        doubts = {path: doubts[path] for path in doubts if path not in documents}
    elif not any(found.values()):
        listing = ", ".join(sorted(set(files) - set(_BOOKKEEPING))[:5]) or "no files"
        raise CourseError(" ".join(doubts.values()) or f"There is no notebook, only {listing}.")

    for path in own:
        if (path in documents and not is_on_paper) or path.lower().endswith(".py"):
            doubts.setdefault(path, _NOT_A_NOTEBOOK.format(path))

    chosen, folders = [], []
    for template in templates:
        path, rebuilt = _pick(template, found[template.name], student)
        if path in archived:
            raise CourseError(f"The work is in {path}. Unpack it, with the files beside it.")
        for doubtful, doubt in doubts.items():
            # A broken file may be the real work if it has the name, or if nothing else is.
            is_named = _has_name(doubtful, template) and doubtful not in notebooks
            if rebuilt.is_blank or (is_named and ".ipynb" in doubtful.lower()):
                raise CourseError(doubt)
        rebuilt.documents = checksums(documents)
        if not (path or is_on_paper):
            rebuilt.notes.append(Note(Kind.NOTEBOOK_MISSING, expected=f"{template.name}.ipynb"))
        chosen.append(rebuilt)
        folders += [PurePosixPath(path).parent] if path else []
    return chosen, _beside([*folders, PurePosixPath()][0], files, set(notebooks))


def _archived_notebooks(files: Files) -> Files:
    """A zip may hold another version of the work. Raises CourseError if one cannot be searched."""
    found: Files = {}
    for path, content in files.items():
        if path.lower().endswith(_ARCHIVES) and not content.startswith(b"{"):
            room = MAX_MEGABYTES * 2**20 - sum(map(len, found.values()))
            try:
                found |= _notebooks_in(path, content, room)
            except _UNREADABLE:
                raise CourseError(
                    f"{path} may hold the work, or another version of it, and cannot be searched "
                    "here. Unpack it, or move it out."
                ) from None
    return found


def _notebooks_in(path: str, content: bytes, room: int) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        inside = [i for i in archive.infolist() if not any(x in i.filename for x in _LITTER)]
        notebooks = [info for info in inside if ".ipynb" in info.filename.lower()]
        is_nested = any(info.filename.lower().endswith(_ARCHIVES) for info in inside)
        if is_nested or sum(info.file_size for info in notebooks) > room:
            raise ValueError("too deep or too large")
        return {f"{path}/{i.filename}": archive.open(i).read(i.file_size) for i in notebooks}


def _read_all(files: Files) -> tuple[dict[str, NotebookNode], dict[str, str]]:
    """The notebooks, under any name, and the files that might hold work but cannot be read."""
    notebooks, doubts = {}, {}
    for path, content in files.items():
        is_named = ".ipynb" in path.rpartition("/")[2].lower()
        if path.lower().endswith(_DOCUMENTS) and not content.startswith(b"{"):
            doubts[path] = _NOT_A_NOTEBOOK.format(path)
        elif is_named or (b'"nbformat"' in content and b'"cell_type"' in content):
            try:
                notebooks[path] = parse_notebook(path, content)
            except CourseError as doubt:
                if is_named:
                    doubts[path] = str(doubt)
        if len(notebooks) > MAX_NOTEBOOKS:
            raise CourseError(f"The submission holds more than {MAX_NOTEBOOKS} notebooks.")
    return notebooks, doubts


def _without_copies(notebooks: dict[str, NotebookNode]) -> dict[str, NotebookNode]:
    """`update` leaves a copy of the old notebook, and a hub hands in the whole folder."""
    copies = {digest for one in notebooks.values() for digest in listed(one, "copies")}
    later = {
        path: one
        for path, one in notebooks.items()
        if contents_of(one) not in copies.difference(listed(one, "copies"))
    }
    return later or notebooks


def _origin(
    path: str, notebook: NotebookNode, templates: list[Template], others: dict[str, Cells]
) -> Template:
    """The template that this notebook began as, judged by its cells before its name."""
    template = max(
        templates,
        key=lambda one: (likeness(one.received, notebook.cells), _has_name(path, one)),
    )
    resemblance = likeness(template.received, notebook.cells)
    for assignment, release in others.items() if resemblance < 1 else ():
        if likeness(release, notebook.cells) > max(resemblance, 0.5):
            raise CourseError(f"{path} is the notebook of another assignment, {assignment}.")
    # An instructor may hand in the master itself, as a trial.
    origins = [template.received, *([template.master.cells] if template.master else [])]
    if not any(belongs(cells, notebook.cells) for cells in origins):
        if grade_ids(notebook.cells) == grade_ids(template.release.cells) != set():
            raise CourseError(
                f"{path} has this assignment's cell ids but other words, so it may be the edition "
                "in another language. If so, run `course-svm update` with its path and that of "
                "your release, and grade again."
            )
        raise CourseError(f"{path} has too little in common with this assignment's notebook.")
    return template


def _has_name(path: str, template: Template) -> bool:
    return template.name.lower() in path.rpartition("/")[2].lower()


def _pick(template: Template, copies: dict[str, Rebuilt], student: str) -> tuple[str, Rebuilt]:
    expected = f"{template.name}.ipynb"
    if not copies:
        return "", Rebuilt(template, deepcopy(template.graded))
    worked = {path: copy for path, copy in copies.items() if copy.students}
    if len({tuple(copy.work()) for copy in worked.values()}) > 1:
        raise CourseError(
            f"{' and '.join(worked)} hold different work. Move out those that should not count."
        )
    candidates = worked or copies
    path = expected if expected in candidates else next(iter(candidates))
    is_signed = len(copies) == 1 and _words(path) == _words(f"{student} {template.name}")
    if path != expected and not (student and is_signed):  # `collect` asks for ada_ridge.ipynb
        candidates[path].notes.insert(0, Note(Kind.RENAMED, path=path, expected=expected))
    return path, candidates[path]


def _words(name: str) -> list[str]:
    return sorted(re.findall(r"[^\W_]+", name.removesuffix(".ipynb").casefold()))


def _beside(folder: PurePosixPath, files: Files, notebooks: set[str]) -> Files:
    kept = {path: files[path] for path in files if path not in notebooks}
    moved = {
        str(PurePosixPath(path).relative_to(folder)): content
        for path, content in kept.items()
        if PurePosixPath(path).is_relative_to(folder)
    }
    return {path: data for path, data in (kept | moved).items() if not path.endswith(".ipynb")}
