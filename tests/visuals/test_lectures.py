"""What every lecture must have, read from its file. nbval is what runs them."""

import ast
import re
from urllib.parse import unquote

import nbformat
import pytest

from course_svm import practice
from course_svm.classroom._course import installed
from course_svm.practice.skills import all_skills
from course_svm.student import workspace

NOTEBOOKS = sorted((installed.notebooks() / "lectures").glob("*.ipynb"))
LECTURES = [path for path in NOTEBOOKS if path.name[0].isdigit()]
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
every_lecture = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)


def read(path):
    return nbformat.read(path, as_version=4)


def sources(path, kind):
    return [cell.source for cell in read(path).cells if cell.cell_type == kind]


def links(path):
    return re.findall(r"\]\((?!https?:)([^)#\s]*\.ipynb)", "\n".join(sources(path, "markdown")))


def is_folded(cell):
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def only_asserts(code):
    """Whether a cell asserts something, and neither prints, draws nor ends in a value."""
    statements = ast.parse(code).body
    nodes = [node for statement in statements for node in ast.walk(statement)]
    calls = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    asserts = any(isinstance(node, ast.Assert) for node in nodes)
    shows = any(call in {"print", "display", "plots.figure"} for call in calls)
    return asserts and not shows and not isinstance(statements[-1], ast.Expr)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    workspace.fill(folder)
    return folder


def test_the_lectures_are_numbered_without_a_gap():
    assert [int(path.name[:2]) for path in LECTURES] == list(range(13))


@every_notebook
def test_it_is_stored_clean(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert "widgets" not in notebook.metadata
    for cell in notebook.cells:
        assert not cell.get("outputs") and cell.get("execution_count") is None, cell.id
        assert re.fullmatch(r"[a-z][a-z0-9-]*", cell.id), cell.id
        assert not re.fullmatch(r"[0-9a-f]{8}(-.*)?", cell.id), f"{cell.id} is a random id"


@every_notebook
def test_its_links_resolve_in_a_students_workspace(path, filled):
    assert not [link for link in links(path) if not (filled / "lectures" / unquote(link)).is_file()]


@every_lecture
def test_it_has_goals_a_summary_reading_and_a_way_on(path):
    prose = sources(path, "markdown")
    assert prose[0].startswith(f"# Lecture {int(path.name[:2])}: ")
    headings = re.findall(r"^## (.+)", "\n".join(prose), re.MULTILINE)
    assert {"Goals", "Summary", "Further reading"} <= set(headings)
    for following in LECTURES[LECTURES.index(path) + 1 :][:1]:
        assert following.name in links(path)


@every_lecture
def test_every_cell_has_its_place_in_the_slides(path):
    kinds = {
        cell.id: cell.metadata.get("slideshow", {}).get("slide_type") for cell in read(path).cells
    }
    known = {"slide", "subslide", "fragment", "-", "notes", "skip"}
    assert not [name for name, kind in kinds.items() if kind not in known]
    assert next(iter(kinds.values())) == "slide"


@every_lecture
def test_two_widgets_each_follow_a_prediction(path):
    cells = read(path).cells
    places = [i for i, cell in enumerate(cells) if "widget" in cell.metadata.get("tags", [])]
    assert len(places) >= 2
    for i in places:
        assert "widgets." in cells[i].source, cells[i].id
        assert "widgets.Guess(" in cells[i - 1].source, cells[i].id


@every_notebook
def test_a_prediction_is_made_then_tried_and_only_then_explained(path):
    cells = read(path).cells
    prompts = [i for i, cell in enumerate(cells) if "**Predict, then try.**" in cell.source]
    names = re.findall(r'widgets\.Guess\(\s*"(.*?)"', "\n".join(sources(path, "code")))
    assert len(set(names)) == len(names) == len(prompts)
    for i, name in zip(prompts, names, strict=True):
        guess, trial, explanation = cells[i + 1 : i + 4]
        assert guess.source.startswith("# Your guess") and f'"{name}"' in guess.source, name
        assert is_folded(guess) and guess.metadata.transient.remove_source, name
        assert trial.cell_type == "code", name
        fold = re.match(
            rf'(?s)(<!--.*?-->\s*)?<details class="explains-{name}"><summary>Explanation</summary>'
            r"\n\n(?P<text>.*?)\n\n</details>",
            explanation.source,
        )
        assert fold and not re.search("^#", fold["text"], re.MULTILINE), name
        assert explanation.metadata.slideshow.slide_type != "skip", name


@every_lecture
def test_an_exercise_of_more_than_ten_minutes_has_a_hint_before_its_solution(path):
    prose = "\n\n".join(sources(path, "markdown")).partition("\n## Exercises")[2]
    exercises = re.split(r"(?m)^(?:\*\*|### )(?:Exercise )?\d+\b", prose)[1:]
    for exercise in exercises:
        asked = exercise.partition("<summary>Solution")[0]
        is_short = re.search(r"(?i)\b(one|two|three|five|ten|2|3|5|10) minutes?\b", asked[:150])
        assert is_short or "<summary>Hint" in asked, exercise[:60]


@every_lecture
def test_it_opens_with_earlier_skills_and_ends_with_its_own(path):
    number, cells = int(path.name[:2]), read(path).cells
    own = eval(cells[-1].source, {"practice": practice}).skills
    assert own == [one for one in all_skills().values() if one.lecture == number]
    if number:
        first_section = next(i for i, cell in enumerate(cells) if cell.source.startswith("## 1"))
        earlier = eval(cells[first_section - 1].source, {"practice": practice}).skills
        assert 2 <= len(earlier) <= 3 and all(one.lecture < number for one in earlier)


@every_lecture
def test_its_algorithms_are_numbered_boxes_with_input_output_and_steps(path):
    boxes = [text for text in sources(path, "markdown") if "> **Algorithm" in text]
    for number, box in enumerate(boxes, start=1):
        assert f"> **Algorithm {int(path.name[:2])}.{number}: " in box
        assert all(part in box for part in ["**Input:**", "**Output:**", "> 1. ", "> 2. "]), box


@every_lecture
def test_three_self_checks_keep_their_answers_out_of_sight(path):
    questions = [cell for cell in read(path).cells if "Question(" in cell.source]
    assert len(questions) >= 3
    for cell in questions:
        assert cell.metadata.jupyter.source_hidden, cell.id  # in JupyterLab
        assert cell.metadata.transient.remove_source, cell.id  # in exports
        assert cell.source.startswith("# Check yourself"), cell.id  # the line that stays visible


@every_lecture
def test_it_asserts_its_claims_and_hides_no_warning(path):
    code = "\n".join(sources(path, "code"))
    assert len(re.findall(r"^\s*assert", code, re.MULTILINE)) >= 5
    assert not re.findall(
        r"^%matplotlib|NBVAL_SKIP|(?:filterwarnings|simplefilter)\(.ignore", code, re.M
    )


@every_lecture
def test_it_ends_with_four_to_six_exercises_whose_solutions_are_folded_and_confirmed(path):
    cells = read(path).cells
    sections = [i for i, cell in enumerate(cells) if re.match("## ", cell.source)]
    cells = cells[sections[-1] :]
    assert cells[0].source.startswith("## Exercises")

    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    numbers = re.findall(r"^(?:\*\*|### )(?:Exercise )?(\d+)\b", prose, re.MULTILINE)
    solutions = [i for i, cell in enumerate(cells) if "<summary>Solution</summary>" in cell.source]
    assert 4 <= len(solutions) <= 6
    assert numbers == [str(number + 1) for number in range(len(solutions))]
    for i in solutions:
        solution, check = cells[i], cells[i + 1]
        assert re.search(r"<details>\s*<summary>Solution.*</details>$", solution.source, re.S)
        assert check.cell_type == "code" and "assert" in check.source, solution.id
        assert is_folded(check), check.id
        assert check.metadata.slideshow.slide_type == "skip", check.id


@every_notebook
def test_no_visible_cell_only_asserts(path):
    visible = [
        cell for cell in read(path).cells if cell.cell_type == "code" and not is_folded(cell)
    ]
    assert not [cell.id for cell in visible if only_asserts(cell.source)]


def test_a_cell_that_only_asserts_is_told_from_one_that_shows_a_result():
    assert only_asserts("for x in xs:\n    assert f(x)")
    assert not only_asserts("assert x\nx")
    assert not only_asserts("print(x)\nassert x")
    assert not only_asserts("import numpy")
