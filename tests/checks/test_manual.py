"""The pages on checks run, say what they claim to, and cover the whole vocabulary."""

import re
from doctest import ELLIPSIS, OutputChecker
from pathlib import Path

import pytest

from course_svm import checks
from tests.checks.cells import Cells

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {
    name: (DOCS / name).read_text(encoding="utf-8") for name in ("checks.md", "checks-reference.md")
}


@pytest.mark.parametrize("name", PAGES)
def test_every_example_gives_the_output_shown(name):
    examples = re.findall(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", PAGES[name], re.DOTALL)
    assert len(examples) == PAGES[name].count("```python") > 3
    cells = Cells()
    for source, shown in examples:
        outcome = cells.run(source)
        said = outcome.message or outcome.stdout
        assert OutputChecker().check_output(shown.strip(), said.strip(), ELLIPSIS), said


def test_every_public_name_is_explained():
    page = PAGES["checks-reference.md"]
    assert [name for name in checks.__all__ if not re.search(rf"[`.]{name}\b", page)] == []
