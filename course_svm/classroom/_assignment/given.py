"""What a student was given: the notebooks and files that their work is rebuilt and run with."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbformat import NotebookNode

from course_svm.classroom._assignment.cells import Cells, grade_id, parse_notebook, read_notebook
from course_svm.classroom._assignment.gate import graded_with
from course_svm.classroom._assignment.generate import generate, is_generated
from course_svm.classroom._assignment.notebooks import refuse_unreleased
from course_svm.classroom._assignment.version import kept_versions, origin
from course_svm.classroom._course.files import Files, read_folder
from course_svm.classroom._course.folder import Course


@dataclass(frozen=True)
class Template:
    """One notebook of an assignment, in the versions that a rebuild draws on."""

    name: str
    release: NotebookNode  # as students get it today
    graded: NotebookNode  # the same cells, with the tests that are to be run
    master: NotebookNode | None  # with the model answers, where they are at hand
    versions: tuple[NotebookNode, ...] = ()  # every release that the course has kept
    earlier: NotebookNode | None = None  # what one student got, if that is not today's release

    @property
    def received(self) -> Cells:
        return (self.earlier or self.release).cells


@dataclass(frozen=True)
class Assignment:
    templates: list[Template]
    support: Files  # the data and modules beside the notebooks
    others: dict[str, Cells] = field(default_factory=dict)  # the course's other releases
    name: str = ""

    @classmethod
    def load(cls, course: Course, name: str) -> "Assignment":
        others = {
            other: parse_notebook(str(path), path.read_bytes()).cells
            for other in course.assignments()
            if other != name
            for path in course.release(other).glob("*.ipynb")
        }
        templates = load_templates(course, name)
        return cls(templates, graded_with(course, name), others, name)

    def given(self, template: Template, submitted: NotebookNode) -> Template:
        """The version of this notebook that the author of `submitted` was given."""
        earlier = origin(submitted, [template.release, *template.versions])
        if earlier is None and template.versions:
            # A version that was not kept: whatever it lacks may never have been in it.
            labels = {"", *map(grade_id, submitted.cells)}
            cells = [cell for cell in template.release.cells if grade_id(cell) in labels]
            if sum(1 for cell in cells if grade_id(cell)) >= len(labels) / 2:  # or it is another
                earlier = NotebookNode(template.release, cells=cells)
        return template if earlier is template.release else replace(template, earlier=earlier)


def load_templates(course: Course, assignment: str) -> list[Template]:
    """The assignment's notebooks, generated afresh if the master has been edited."""
    course.require(assignment)
    refuse_unreleased(course, assignment)
    masters = sorted(course.source(assignment).glob("[!.]*.ipynb"))
    released = [course.release(assignment) / master.name for master in masters]
    if not (is_generated(course, assignment) and all(map(Path.exists, released))):
        generate(course, assignment)
    templates = []
    with course.gradebook() as gradebook:
        for master, release in zip(masters, map(read_notebook, released), strict=True):
            stored = gradebook.find_notebook(master.stem, assignment).source_cells
            graded = with_sources(release, {one.name: one.source for one in stored if one.locked})
            for cell in graded.cells:  # nbgrader's checksum of a test includes the hidden part
                for one in stored:
                    if one.name == grade_id(cell) and one.checksum:
                        cell.metadata.nbgrader.checksum = one.checksum
            kept = tuple(kept_versions(gradebook, assignment, master.stem))
            templates.append(Template(master.stem, release, graded, read_notebook(master), kept))
    return templates


def with_sources(notebook: NotebookNode, sources: dict[str, str]) -> NotebookNode:
    """A copy in which the cells with these grade ids have these sources."""
    copy = deepcopy(notebook)
    for cell in copy.cells:
        cell.source = sources.get(grade_id(cell), cell.source)
    return copy


def support_files(folder: Path, ignore: list[str]) -> Files:
    """The data and modules that lie beside a notebook."""
    return read_folder(folder, [*ignore, "*.ipynb"])
