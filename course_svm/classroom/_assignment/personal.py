"""A problem for each student: deal the problems once, and find the one that an id was shown."""

import ast
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.api import MissingEntry
from nbgrader.preprocessors import NbGraderPreprocessor

from course_svm._errors import CourseError
from course_svm.checks._packed.problem_table import instance_for, pack, rows, tidy_id
from course_svm.classroom._assignment.cells import Cells, grade_id, is_problem, read_notebook
from course_svm.classroom._assignment.expansion import read_numbered
from course_svm.classroom._assignment.expansion.problems import CALLED
from course_svm.classroom._assignment.scopes import Code, Role
from course_svm.classroom._course import store
from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.folder import Course
from course_svm.locale import say

ID = "student_id"  # the variable, and the grade id of its cell
MOST_INSTANCES = 20_000
LONGEST_TABLE = 1_000_000  # characters, once packed

_CALL = "\n@checks.problem("
_DEALT = re.compile(r"""personal=\(\s*["'](\w+)["'],\s*["']([\w+/=]+)["']""")


@dataclass(frozen=True)
class Deal:
    """With a student's id, this decides their problem."""

    draw: str  # drawn at the first release
    table: str  # one for each problem that has instances, with spaces between them
    recipe: str = ""  # a digest of the code that made each table

    def problems_of(self, student_id: str) -> list[str]:
        """Each as a text, which is the same for students who share that problem."""
        return [str(instance_for(student_id, self.draw, one)) for one in self.table.split()]


class Posed(Protocol):
    """What a problem cell makes of its `statement` function."""

    statement: str  # Markdown
    data: dict[str, Any]
    variables: dict[str, Any]

    def call(self, function: Any) -> Any: ...

    def fill(self, text: str, with_answers: bool = True) -> str:
        """A written model answer, with this problem's numbers in it."""


@dataclass(frozen=True)
class Shown:
    """The problems of an assignment, with one student's numbers."""

    problems: list[Posed]
    by_cell: dict[str, Posed]  # by grade id, the nearest problem above each cell

    @property
    def statement(self) -> str:
        return "\n\n".join(filter(None, (one.statement for one in self.problems)))

    def fill(self, cell: str, text: str, with_answers: bool = True) -> str:
        """The written model answer of the cell with this grade id, with the numbers in it."""
        return self.by_cell.get(cell, self.problems[0]).fill(text, with_answers)


def deal_path(assignment: str) -> Path:
    """From the course's folder. Kept outside the gradebook, it survives a rebuild of that."""
    return Path("personal", f"{assignment}.json")


def kept_deal(course: Course, assignment: str) -> Deal | None:
    """The deal that students have. If its file is lost, their version of the notebook knows it."""
    path = course.root / deal_path(assignment)
    if not path.exists():
        return _released_deal(course, assignment)
    try:
        return Deal(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise CourseError(f"{path} is damaged. Delete it, and it is restored.") from None


def _released_deal(course: Course, assignment: str) -> Deal | None:
    for path in course.release(assignment).glob("[!.]*.ipynb"):
        with suppress(CourseError):  # a damaged release is only replaced
            if deal := deal_in(read_notebook(path).cells):
                return deal
    with course.gradebook() as gradebook, suppress(MissingEntry):
        # After a generation that failed, the gradebook may hold a deal that nobody was given.
        if store.of_master(gradebook, assignment).get("fingerprint") != "":
            notebooks = gradebook.find_assignment(assignment).notebooks
            stored = [cell for notebook in notebooks for cell in notebook.source_cells]
            return deal_in([NotebookNode(source=cell.source or "") for cell in stored])
    return None


@contextmanager
def dealing(
    course: Course, assignment: str, draw: bool = False, redraw: bool = False
) -> Iterator[Deal | None]:
    """Generate a release inside this. A new deal is kept only if that succeeds."""
    if redraw and course.submitters(assignment):
        raise CourseError(
            f"Work on {assignment} has been handed in, so its problems must stay. For another "
            "term, make a new course with `course-svm init DIR --from OLD`."
        )
    path, deal = course.root / deal_path(assignment), None
    kept = None if redraw else kept_deal(course, assignment)
    if kept or draw:
        deal = _deal(course.source(assignment), assignment, kept)
    if kept:
        _keep(path, deal)
    yield deal
    _keep(path, deal)


def _keep(path: Path, deal: Deal | None) -> None:
    if deal:
        write_whole(path, json.dumps(asdict(deal)).encode())
    else:
        path.unlink(missing_ok=True)


def _deal(folder: Path, assignment: str, kept: Deal | None) -> Deal:
    """Refuses a master that no longer fits the problems that students have."""
    cells = [list(filter(is_problem, master)) for master in _masters(folder)]
    if sum(map(bool, cells)) != 1:
        raise CourseError(
            "A personal assignment needs one notebook that has a locked cell with "
            f"@checks.problem, and {assignment} has {sum(map(bool, cells))}. The manual's page "
            "personal.md shows how to write it."
        )
    if not (varying := [cell for notebook in cells for cell in notebook if _varies(cell)]):
        raise CourseError(
            f"{assignment} has no personal problems: no cell with @checks.problem defines a "
            "function called `instances`. Release it without --personal."
        )
    known = list(zip(kept.recipe.split(), kept.table.split(), strict=False)) if kept else []
    tables, recipes, unknown = [], [], set()
    for place, cell in enumerate(varying):
        posed, recipe = pose(cell.source, folder), store.digest(_code_of("instances", cell.source))
        tables.append(dict(known[place : place + 1]).get(recipe) or _make_table(posed, folder))
        recipes.append(recipe)
        unknown |= {name for row in rows(tables[-1]) for name in json.loads(row)} - set(posed.data)
    if kept and (tables != kept.table.split() or unknown):
        raise CourseError(
            f"The personal problems of {assignment} were changed after its release, so students "
            "would be graded on problems that they never saw. Undo that change. If nobody has "
            "the notebook yet, release it with --personal --redraw."
        )
    if unknown:
        raise CourseError(f"An instance has `{min(unknown)}`, but @checks.problem does not.")
    return Deal(kept.draw if kept else secrets.token_hex(8), " ".join(tables), " ".join(recipes))


def _varies(cell: NotebookNode) -> bool:
    return "instances" in Code(cell.source).names(Role.SETS)


def _make_table(posed: Posed, folder: Path) -> str:
    try:
        with chdir(folder):
            made = zip(
                range(MOST_INSTANCES), posed.call(posed.variables["instances"]), strict=False
            )
            table = pack(dict(instance) for _, instance in made)
    except Exception as error:
        raise CourseError(f"`instances` failed with {error!r:.300}.") from error
    if len(rows(table)) < 2 or len(table) > LONGEST_TABLE:
        raise CourseError(
            f"`instances` must yield at least 2 different problems, in at most {LONGEST_TABLE:,} "
            f"characters when packed. It gave {len(rows(table)):,}, in {len(table):,} characters."
        )
    return table


class Personalise(NbGraderPreprocessor):
    """A step of generation. It follows ClearSolutions, which would empty the cell for the id."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if "deal" in resources:
            deal = resources["deal"]
        else:  # nbgrader's own command, or Formgrader's button
            with dealing(Course.of(self), resources["nbgrader"]["assignment"]) as deal:
                pass
        if deal:
            _personalise(nb, deal)
        return nb, resources


def _personalise(notebook: NotebookNode, deal: Deal) -> None:
    """Put the deal into the problem cells, if there are any, and ask for an id in the first."""
    if any(map(is_problem, notebook.cells)):
        deal_out(notebook.cells, deal)
        request = say(
            "Type your student id between the quotes, and run this cell. "
            "The id decides which problem you get."
        )
        asking = new_code_cell(f'# {request}\n{ID} = ""', id=ID)
        role = {"solution": True, "grade": False, "locked": False, "task": False}
        asking.metadata.nbgrader = {"grade_id": ID, "schema_version": 3, **role}
        if notebook.nbformat_minor < 5:
            del asking["id"]
        notebook.cells.insert(0, asking)


def deal_out(cells: Cells, deal: Deal) -> None:
    varying = filter(_varies, filter(is_problem, cells))
    for cell, table in zip(varying, deal.table.split(), strict=False):
        dealt = f'{_CALL}\n    personal=("{deal.draw}", "{table}"),'
        cell.source = cell.source.replace(_CALL, dealt, 1)


def deal_in(cells: Cells) -> Deal | None:
    """The deal that a notebook holds, even if its metadata are lost, or a cell was copied."""
    dealt = (_DEALT.search(cell.source) for cell in cells if _CALL in cell.source)
    found = {(one.groups(), *CALLED.findall(one.string)): one for one in dealt if one}.values()
    return Deal([*found][0][1], " ".join(one[2] for one in found)) if found else None


def ids_typed(cells: Cells) -> list[str]:
    """Each value that the code gives `student_id`, read without running it. Empty if not plain."""
    found = []
    for cell in cells:
        for line in _statements(cell.source) if cell.cell_type == "code" else []:
            match line:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=value)
                ) if name == ID:
                    found.append(tidy_id(value.value) if isinstance(value, ast.Constant) else "")
    return found


def id_in(cells: Cells) -> str:
    """The id with which a rebuilt notebook reaches its problem cell. Empty if there is none."""
    end = next((index for index, cell in enumerate(cells) if is_problem(cell)), 0)
    return ["", *ids_typed(cells[:end])][-1]


def shown(course: Course, assignment: str, student: str | None) -> Shown | None:
    """The problems that a student's work was graded on, or else the classic ones."""
    paths = sorted(course.autograded(assignment, student).glob("*.ipynb")) if student else []
    graded = [cell for path in paths for cell in read_notebook(path).cells]
    return shown_in(graded, course.source(assignment))


def shown_in(graded: Cells, masters: Path) -> Shown | None:
    """The code that is run is the master's. Of the student's, only the id is read."""
    cells = [cell for master in _masters(masters) for cell in master]
    if deal := deal_in(list(filter(is_problem, graded))):
        deal_out(cells, deal)
    problems, by_cell = [], {}
    for cell in cells:
        if is_problem(cell):
            problems.append(pose(cell.source, masters, id_in(graded)))
        if problems:
            by_cell[grade_id(cell)] = problems[-1]
    return Shown(problems, by_cell) if problems else None


def _masters(folder: Path) -> list[Cells]:
    return [read_numbered(path).cells for path in sorted(folder.glob("[!.]*.ipynb"))]


def pose(source: str, folder: Path, student_id: str = "") -> Posed:
    """Run a master's problem cell."""
    variables: dict[str, Any] = {"__name__": "__main__", ID: student_id}
    try:
        with chdir(folder):
            exec(compile(source, "<the problem cell>", "exec"), variables)
    except Exception as error:
        raise CourseError(
            f"The cell with @checks.problem must run by itself, but it fails with {error!r:.300}."
        ) from error
    name = re.findall(r"^def (\w+)", source.partition(_CALL)[2], re.MULTILINE)[0]
    posed: Posed = variables[name]
    return posed


def _code_of(name: str, source: str) -> list[str]:
    return [ast.unparse(one) for one in _statements(source) if getattr(one, "name", "") == name]


def _statements(source: str) -> list[ast.stmt]:
    plain = re.sub(r"(?m)^[%!].*", "", source.lstrip())  # IPython allows magics, and an indent
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse(plain).body
    return []
