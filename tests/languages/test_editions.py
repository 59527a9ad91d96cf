"""Each translated notebook is the English one in other words, and runs as that does."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from course_svm.classroom._assignment.cells import parse_notebook
from course_svm.classroom._assignment.expansion.media import Medium, written_for
from course_svm.classroom._assignment.expansion.numbers import number
from course_svm.classroom._assignment.questions import headings_in, outline_of
from course_svm.classroom._assignment.rubric import schemes_in
from course_svm.locale import ENGLISH, record_language, speaking
from course_svm.locale.agreement import disagreements
from tests.assignments.decoding import assert_alike, unpacked
from tests.assignments.notebooks import (
    ASSIGNMENTS,
    answered,
    cells_in,
    execute,
    path_of,
)
from tests.assignments.release import generate, release_in
from tests.assignments.test_assignments import solution_regions
from tests.languages.editions import (
    LECTURES,
    MASTERS,
    TRANSLATED,
    content_in,
    master_in,
    notebook_in,
)

pytestmark = pytest.mark.parametrize("language", TRANSLATED)
each_notebook = pytest.mark.parametrize("path", LECTURES + MASTERS, ids=lambda path: path.stem)
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


class Blanking(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Constant("") if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node):
        """A sentence may take its blanks in another order."""
        blanks = [one for one in node.values if isinstance(one, ast.FormattedValue)]
        found = {
            (
                ast.dump(self.visit(one.value)),
                one.conversion,
                ast.dump(one.format_spec or ast.Pass()),
            )
            for one in blanks
        }
        return ast.Constant(repr(sorted(found)) if found else "")


def blanked(source):
    return ast.dump(Blanking().visit(ast.parse(TransformerManager().transform_cell(source))))


def markers_in(source):
    """What a release looks for in the source itself."""
    return sorted(re.findall(r"###.*|\{+[#=][\w-]*\}+|</?on-\w+>|\[\[|\]\]", source))


@each_notebook
def test_the_code_is_identical_once_strings_are_blanked_and_the_prose_agrees(language, path):
    ours, theirs = notebook_in(ENGLISH, path), notebook_in(language, path)
    assert ours != theirs and ours.metadata == theirs.metadata
    for one, other in zip(ours.cells, theirs.cells, strict=True):
        assert {**one, "source": ""} == {**other, "source": ""}
        if one.cell_type == "code":
            assert blanked(one.source) == blanked(other.source), one.id
            assert markers_in(one.source) == markers_in(other.source), one.id
        else:
            assert disagreements(one.source, other.source) == [], one.id


def test_every_link_to_a_heading_arrives(language):
    cells = {path.name: notebook_in(language, path).cells for path in LECTURES}
    links = [
        (file or name, unquote(anchor))
        for name in cells
        for cell in cells[name]
        for file, anchor in re.findall(r"\]\((\w+\.ipynb)?#([^)]+)\)", cell.source)
    ]
    assert links
    for name, anchor in links:
        headings = [one["text"] for cell in cells[name] for one in headings_in(cell)]
        assert anchor in [one.replace(" ", "-") for one in headings], name


@each_assignment
@pytest.mark.parametrize("medium", Medium)
def test_the_questions_and_their_rubrics_have_the_same_shape(language, assignment, medium):
    def shape(code):
        cells = parse_notebook(assignment, content_in(code, path_of(assignment))).cells
        with speaking(code):
            number(cells := written_for(medium, cells))
            schemes, outline = schemes_in(cells), outline_of(assignment, {assignment: cells})
        rubrics = {
            name: [(item.share, bool(item.advice)) for item in scheme.items] + [bool(scheme.model)]
            for name, scheme in schemes.items()
        }
        return rubrics, [[part.key for part in one.parts] for one in outline.questions]

    assert shape(language) == shape(ENGLISH)


def released_in(language, assignment):
    return cells_in(parse_notebook(assignment, release_in(language, assignment).read_bytes()))


@each_assignment
def test_the_release_gives_nothing_away(language, assignment):
    release = "\n".join(cell.source for cell in released_in(language, assignment))
    assert not re.search(r"(BEGIN|END) (SOLUTION|HIDDEN)|checks\.(choice|proof)\(", release)
    master = notebook_in(language, path_of(assignment)).cells
    regions = [region for cell in master for region in solution_regions(cell.source)]
    lines = [line.strip() for one in regions for line in one.splitlines() if len(line.strip()) > 30]
    assert lines and [line for line in lines if line in release] == []


@pytest.mark.slow
@each_assignment
def test_the_release_is_not_stale(language, assignment, tmp_path):
    with speaking(language):
        generate(assignment, tmp_path)
    fresh, committed = path_of(assignment, "release", tmp_path), release_in(language, assignment)
    advice = f"Run: python -m tests.assignments.release {assignment}"
    assert_alike(unpacked(fresh), unpacked(committed), advice)


@pytest.mark.slow
@each_assignment
def test_the_release_runs_cleanly_with_the_right_answers(language, assignment):
    right = {cell.id: cell.source for cell in master_in(language, assignment) if cell.is_answer}
    with speaking(language):
        for cell, outcome in execute(answered(released_in(language, assignment), right)):
            assert outcome.passed, (cell.id, outcome.message)


@pytest.mark.slow
@pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
def test_a_lecture_passes_nbval(language, path, tmp_path):
    record_language(tmp_path, language)
    Path(tmp_path, path.name).write_bytes(content_in(language, path))
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    has_code = any(cell.cell_type == "code" for cell in notebook_in(language, path).cells)
    expected = pytest.ExitCode.OK if has_code else pytest.ExitCode.NO_TESTS_COLLECTED
    assert done.returncode == expected, done.stdout
