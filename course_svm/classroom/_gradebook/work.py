"""One notebook of a student's work, rebuilt on the instructor's cells."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from course_svm._wording import Say, in_english
from course_svm.classroom._assignment.cells import (
    grade_id,
    holds_picture,
    is_editable,
    is_untouched,
    label,
    text,
    trimmed,
)
from course_svm.classroom._assignment.given import Template
from course_svm.classroom._assignment.personal import ID
from course_svm.classroom._course.store import digest
from course_svm.classroom._gradebook.notes import Note

ON_PAPER = "course_svm_on_paper"  # in a cell's metadata: a person marks it from the pages


@dataclass
class Rebuilt:
    """A notebook that is ready to run."""

    template: Template
    notebook: NotebookNode
    students: set[int] = field(default_factory=set)  # the cells whose text is the student's
    added: set[int] = field(default_factory=set)  # those of them that the release did not have
    lost: set[str] = field(default_factory=set)  # the grade ids of cells that were put back
    notes: list[Note] = field(default_factory=list)
    # Locked cells that the student edited: the release's version, and theirs.
    overruled: list[tuple[NotebookNode, NotebookNode]] = field(default_factory=list)
    # Answers of which there is a second version elsewhere: the release's cell, and that version.
    rivals: list[tuple[NotebookNode, NotebookNode]] = field(default_factory=list)
    documents: dict[str, str] = field(default_factory=dict)  # photographs and such, with checksums
    submitted: NotebookNode | None = None  # what it was rebuilt from
    as_given: "Rebuilt | None" = None  # the same work in the earlier version that it was done on
    unasked: set[str] = field(default_factory=set)  # grade ids of what that version did not ask

    @property
    def name(self) -> str:
        return self.template.name

    @property
    def is_blank(self) -> bool:
        """Whether the student wrote nothing in it, but perhaps their id."""
        return all(grade_id(self.notebook.cells[index]) == ID for index in self.students)

    def work(self) -> list[str]:
        """All that the student wrote."""
        return [text(self.notebook.cells[index]) for index in sorted(self.students)]

    def unread(self) -> list[object]:
        """What only a person can read: the files beside it, and the pictures pasted into it."""
        theirs = [self.notebook.cells[index] for index in sorted(self.students)]
        pasted = [(text(cell), cell.get("attachments")) for cell in filter(holds_picture, theirs)]
        return [*self.documents.items(), *pasted]

    def loose_writing(self, say: Say = in_english) -> dict[str, str]:
        """What could be a written answer but is in no answer's cell, by where it is."""
        cells = self.notebook.cells
        prose = [cells[one] for one in sorted(self.students) if not grade_id(cells[one])]
        found = {label(one).words({}, say): _whole(one) for one in prose if one.cell_type != "code"}
        for ours, theirs in self.overruled:
            if ours.cell_type != "code" and len(text(theirs)) > len(text(ours)):
                found[say("their copy of {cell}", cell=label(ours).words({}, say))] = _whole(theirs)
        return found | self.documents

    def overflow(self, index: int) -> set[int]:
        """The student's own cells that may hold some of the answer at this index.

        They are its neighbours or, if the answer's cell was deleted, any of their prose.
        """
        cells = self.notebook.cells
        own = set(self.added)
        if index not in self.students:  # it may have been typed into the question
            own |= {one for one in self.students if not grade_id(cells[one])}
        blank = {one for one, cell in enumerate(cells) if not (cell.source or grade_id(cell))}
        is_lost = grade_id(cells[index]) in self.lost
        found = {one for one in own if is_lost and cells[one].cell_type != "code"}
        for side in (range(index + 1, len(cells)), range(index - 1, -1, -1)):
            found.update(takewhile((own | blank).__contains__, side))
        return found & own

    def answers(self) -> dict[str, str]:
        """For each cell that can have a mark or a comment, a digest of the work that it is for."""
        cells = self.notebook.cells
        written = [i for i, cell in enumerate(cells) if is_editable(cell) and _whole(cell)]
        digests = {
            f"{self.name}/{grade_id(cell)}": digest(self._marked_work(index, written))
            for index, cell in enumerate(self.notebook.cells)
            if is_grade(cell) or is_task(cell) or is_solution(cell)
        }
        # The instructor's edits around an answer do not make it other work.
        then = replace(self.as_given, documents=self.documents).answers() if self.as_given else {}
        return {key: then.get(key, now) for key, now in digests.items()}

    def _marked_work(self, index: int, marked: list[int]) -> list[object]:
        """The answer, the code that a test runs, or everything."""
        cells = self.notebook.cells
        if is_solution(cells[index]):
            marked = sorted({index, *self.overflow(index)})
        elif not is_task(cells[index]):
            marked = [i for i in marked if i < index and cells[i].cell_type == "code"]
        work: list[object] = [(_whole(cells[i]), cells[i].get("attachments")) for i in marked]
        if is_untouched(cells[index]):
            return [*work, *self.loose_writing().items()]
        named = [one for one in self.documents.items() if one[0] in cells[index].source]
        return [*work, *named]


def _whole(cell: NotebookNode) -> str:
    """With any stamp, since the digests that tie stored marks to their work were made so."""
    return trimmed(cell.source)
