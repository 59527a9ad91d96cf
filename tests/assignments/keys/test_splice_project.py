"""The twin that the key of splice_project prints, held against the notebook's check."""

import re

import pytest

from tests.assignments.instances import instances_of, on_instance, posed
from tests.assignments.notebooks import answered, cells_of, failures

NAME = "splice_project"


def listed(text):
    """The 2-mers in a text such as "AC, GA (twice), TT (3 times)", each as often as it says."""
    found = re.findall(r"([ACGT]{2})(?: \((twice|\d))?", text)
    return [mer for mer, n in found for _ in range(2 if n == "twice" else int(n or 1))]


@pytest.mark.parametrize("step", [60, pytest.param(1, marks=pytest.mark.slow)])
def test_the_twin_passes_and_is_found_as_the_key_says(step):
    asked = [cell for cell in cells_of(NAME) if cell.id in ("data", "twin", "test_twin")]
    for cells in [asked, *(on_instance(asked, one) for one in instances_of(NAME)[::step])]:
        problem = posed(cells)
        word, twin, start = problem.fill("{{word}} {{twin}} {{twin_start}}").split()
        assert failures(answered(cells, {"twin": f"twin = {twin!r}"})) == {}, word

        assert len(word) == 10 and word[0] == word[-1]
        assert twin == (word[:-1] * 3)[int(start) - 1 :][:10]
        assert listed(problem.fill("{{word_mers}}")) == sorted(word[k : k + 2] for k in range(9))
        same = [k for k in range(10) if word[k] == twin[k]]
        assert problem.fill("{{twin_shared}}") == f"{len(same)} of the 10 places"
