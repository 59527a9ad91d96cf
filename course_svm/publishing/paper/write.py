"""Write the sheets for a class as one file, and their keys as another."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbgrader.preprocessors import ClearMarkScheme

from course_svm._errors import CourseError
from course_svm.classroom._assignment.cells import grade_id, is_problem, points
from course_svm.classroom._assignment.expansion.numbers import about
from course_svm.classroom._assignment.gate import Gate, refuse
from course_svm.classroom._assignment.generate import generate, remember
from course_svm.classroom._assignment.personal import Deal, dealing, kept_deal, pose
from course_svm.classroom._assignment.rubric import refuse_empty_schemes, scaled
from course_svm.classroom._course.files import write_whole
from course_svm.classroom._course.folder import Course
from course_svm.classroom._gradebook.students import Person, enrolled
from course_svm.classroom._pages.markup import markdown, output, render_page
from course_svm.classroom._pages.pictures import pictures_in
from course_svm.classroom._stock.catalogue import Catalogue
from course_svm.classroom._stock.master import Master, Question
from course_svm.classroom._stock.pieces import CODE_SPAN
from course_svm.publishing.handout import is_released
from course_svm.publishing.paper.figures import Outputs, outputs_for
from course_svm.publishing.paper.sheet import Sheet, room_for, sheet_of

MOST_COPIES = 1000  # beyond this, a browser cannot be expected to print the file


@dataclass
class Printed:
    key: Path
    questions: list[Question]
    left_out: list[Question]
    speak_of_code: list[Question]
    students: int  # 0 if one sheet serves everyone
    sharing: int  # of those, how many have the same numbers as a classmate


@dataclass
class Block:
    """A question, or what stands between two of them."""

    question: Question | None
    text: list[Markup] = field(default_factory=list)
    key: list[dict[str, Any]] = field(default_factory=list)  # for each cell that earns points


def write_paper(
    course: Course, assignment: str, target: Path, personal: bool = False, redraw: bool = False
) -> Printed:
    """The key stays in the course's folder, wherever the sheet goes."""
    course.require(assignment)
    key = course.root / "keys" / f"{assignment}.html"
    if target.resolve().is_relative_to(key.parent.resolve()):
        raise CourseError(f"{key.parent} is for the keys. Write the sheet somewhere else.")
    catalogue = Catalogue(course)
    masters = [catalogue.master(name) for name in catalogue.names(assignment)]
    refuse_empty_schemes(course, assignment)
    with course.lock():
        is_personal = personal or bool(kept_deal(course, assignment) and not redraw)
        people = _class_of(course) if is_personal else [Person("")]
        if not any(sheet_of(one, None, course.config).questions for one in masters):
            raise CourseError(
                f"No question of {assignment} can be done on paper. If one can, put "
                "<!-- @question paper=yes --> under its heading."
            )
        deal = _deal(course, assignment, personal, redraw)
        sheets = {one: sheet_of(one, deal, course.config) for one in masters}
        for_students, for_markers = _pages(course, sheets, people)
        gate = Gate.of(course.config, course.source(assignment))
        stopped = gate.stops({target.name: for_students})
        refuse(stopped, target.parent, "A model answer stands in the text of a question.")
        write_whole(key, for_markers)
        write_whole(target, for_students)
        remember(course, assignment, printed=deal.draw if deal else "")
    problems = Counter(tuple(deal.problems_of(one.id)) for one in people) if deal else Counter()
    return Printed(
        key,
        [one for sheet in sheets.values() for one in sheet.questions],
        [one for sheet in sheets.values() for one in sheet.left_out],
        [one for sheet in sheets.values() for one in _speaking_of_code(sheet)],
        problems.total(),
        sum(count for count in problems.values() if count > 1),
    )


def _class_of(course: Course) -> list[Person]:
    with course.gradebook() as gradebook:
        people = sorted(enrolled(gradebook), key=lambda person: person.section)
    if not 0 < len(people) <= MOST_COPIES:
        raise CourseError(
            f"Personal sheets are for a class of 1 to {MOST_COPIES:,}, and {len(people):,} "
            "students are enrolled. `course-svm roster FILE` enrols them."
        )
    return people


def _deal(course: Course, assignment: str, personal: bool, redraw: bool) -> Deal | None:
    """A scan is marked by the assignment's problems, so a sheet can have no others."""
    if redraw or (personal and not kept_deal(course, assignment)):
        if is_released(course, assignment) or course.submitters(assignment):
            raise CourseError(
                f"Students already have {assignment}, so its numbers must stay. For other "
                f"numbers, make a copy with `course-svm compose NEW {assignment}`."
            )
        generate(course, assignment, personal=personal, redraw=redraw)
    with dealing(course, assignment) as deal:
        return deal


def _pages(
    course: Course, sheets: dict[Master, Sheet], people: list[Person]
) -> tuple[bytes, bytes]:
    """The sheets, and their keys."""
    copies: dict[Person, list[Block]] = {person: [] for person in people}
    for master, sheet in sheets.items():
        shown = outputs_for([person.id for person in people], sheet.cells, master.path)
        for person, blocks in copies.items():
            blocks += _blocks(sheet, master.path.parent, person.id, shown[person.id])
    asked = [one for sheet in sheets.values() for one in sheet.questions]
    minutes = [one.minutes or 0 for one in asked]
    values = {
        "title": next(iter(sheets.values())).title,
        "copies": copies,
        "questions": asked,
        "left_out": [one for sheet in sheets.values() for one in sheet.left_out],
        "time": about(sum(minutes)) if all(minutes) else "",
        "room_for": room_for,
        # By these words the gate knows a key, even as a PDF under another name.
        "marker": ClearMarkScheme(config=course.config).begin_mark_scheme_delimeter,
    }
    page = partial(render_page, "paper.html", **values)
    return page(is_key=False).encode(), page(is_key=True).encode()


def _blocks(sheet: Sheet, folder: Path, student: str, outputs: Outputs) -> list[Block]:
    pictures, fill, blocks = pictures_in(folder), None, [Block(None)]

    def filled(text: str, is_key: bool = True) -> str:
        return fill(text, is_key) if fill else text

    for at, cell in enumerate(sheet.cells):
        if (question := sheet.question_of(cell)) is not blocks[-1].question:
            blocks.append(Block(question))
        written = partial(
            markdown, attachments=cell.get("attachments"), files=pictures, allow_html=True
        )
        if is_problem(cell):
            problem = pose(cell.source, folder, student)
            fill = cache(problem.fill)  # several tests may share a model answer with a picture
            blocks[-1].text.append(written(problem.statement))
        elif cell.cell_type == "markdown":
            blocks[-1].text.append(written(filled(cell.source, is_key=False)))
        else:
            blocks[-1].text += map(output, outputs.get(at, []))
        if points(cell):
            scheme = sheet.schemes[grade_id(cell)]
            items = [
                (item.share * points(cell), filled(item.text), filled(item.advice))
                for item in scaled(scheme.items)
            ]
            model, advice = written(filled(scheme.model)), written(filled(scheme.advice))
            blocks[-1].key.append({"model": model, "rubric": items, "advice": advice})
    return blocks


def _speaking_of_code(sheet: Sheet) -> list[Question]:
    prose = (cell for cell in sheet.cells if cell.cell_type == "markdown")
    found = {sheet.question_of(cell) for cell in prose if CODE_SPAN.search(cell.source)}
    return [one for one in sheet.questions if one in found]
