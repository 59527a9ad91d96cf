"""A simulated class that has handed in the quiz, whose proof now has a mark scheme."""

import csv
import io
import json
from datetime import UTC, datetime
from uuid import uuid4

import nbformat
from PIL import Image

from course_svm.classroom._assignment.generate import generate
from course_svm.classroom._gradebook.markbook import Change, ItemChange, Mark
from course_svm.classroom._pages.marking.desk import Batch, Desk
from tests.week import quiz

WHY, STYLE, LARGE = "quiz/why", "quiz/style", "quiz/test_large"
MODEL = """SECRET model proof: $2x = x + x$.

**Mark scheme**

- 2 points: you write $2x$ as a sum. SECRET advice.
- 1 point: you say what even means.
- 1 point: you conclude.
- -1 point: your proof is circular.
"""
WRITERS = [f"s{number}" for number in range(10)]  # five in section A, then five in B
HOSTILE = "</script><img src=x onerror='window.ran = 1'><script>window.ran = 2</script>"


def new_class(folder):
    course = quiz.new_course(folder)
    write_master(course, MODEL)
    generate(course, "quiz")
    rows = [f"{id},Name of {id},{'AB'[place // 5]}" for place, id in enumerate(WRITERS)]
    roster = "\n".join(["id,name,section", *rows, "blank,Name of blank,B"])
    quiz.run(course, "roster", quiz.save(course, "class.csv", roster))
    answers = {id: f"Proof {id}: $2x = x + x$." for id in WRITERS}
    answers["s1"] += " ![](proof.png)"
    answers["s2"] += HOSTILE
    files = {f"{id}/quiz.ipynb": quiz.answered(course, why=why) for id, why in answers.items()}
    files["s3/quiz.ipynb"] = quiz.answered(course, why=answers["s3"], double=quiz.SQUARES)
    notebook = json.loads(files["s4/quiz.ipynb"])
    notebook["cells"].insert(-1, nbformat.v4.new_markdown_cell("And my own cell goes on."))
    files["s4/quiz.ipynb"] = json.dumps(notebook)
    release = nbformat.read(course.release("quiz") / "quiz.ipynb", 4)
    files["blank/quiz.ipynb"] = quiz.answered(course, why=release.cells[-2].source)
    picture = io.BytesIO()
    Image.new("L", (40, 30)).save(picture, "PNG")
    quiz.collect(course, files | {"s1/proof.png": picture.getvalue()})
    quiz.run(course, "grade", "quiz", "--jobs", "1")
    return course


def write_master(course, model):
    master = quiz.master()
    master.cells[-2].source = model
    nbformat.write(master, course.source("quiz") / "quiz.ipynb")


def look(desk, student, question=WHY):
    return next(one for one in desk.sheet(question, "")["answers"] if one["student"] == student)


def change(desk, student, ticked="", typed=None, who="ann", question=WHY, **words):
    """A mark by somebody who has just looked at the answer, and at the rubric."""
    seen, rubric = look(desk, student, question), desk.sheet(question, "")["rubric"]
    judged = tuple(one["id"] for one in rubric if one["text"] and ticked)
    about = (question, student, seen["work"], seen["revision"])
    mark = Mark(tuple(ticked), judged, typed, **words)
    return Change(uuid4().hex, who, datetime.now(UTC), mark, *about)


def item(id, points, text):
    return ItemChange(uuid4().hex, "ann", datetime.now(UTC), WHY, id, points, text)


def send(desk, *changes):
    items = [one for one in changes if isinstance(one, ItemChange)]
    marks = [one for one in changes if isinstance(one, Change)]
    return list(desk.take(Batch("quiz", items, marks)).values())


def comment_in_formgrader(course, student, words):
    with course.gradebook() as gradebook:
        gradebook.find_comment("why", "quiz", "quiz", student).manual_comment = words
        gradebook.db.commit()


def stored(course, student, name="why"):
    """The score as nbgrader has it, or None while it awaits a mark."""
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(name, "quiz", "quiz", student)
        return None if grade.needs_manual_grade else grade.score


def exported(course, student):
    """The student's grade in an export, once the task that is worth nothing has its mark."""
    desk = Desk(course, "quiz")
    send(desk, change(desk, student, typed=0, question=STYLE))
    into = quiz.save(course, "in.csv", f"id,quiz\n{student},\n")
    quiz.run(course, "export", "quiz", "--into", into, "-o", "out.csv")
    return next(csv.DictReader((course.root / "out.csv").read_text("utf-8").splitlines()))["quiz"]
