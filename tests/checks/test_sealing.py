"""A sealed check hides its code, gives the same verdicts, and can be edited in the master."""

import re
import textwrap

import pytest

from course_svm.checks._packed.seal import pack
from tests.checks.cells import Cells

MASTER = """from course_svm import checks

@checks.run
def check(answer):
    reason = "Try dividing by 7 (七)."
    ### BEGIN HIDDEN TESTS (SEALED)
    print("ran")
    checks.choice(answer, right="B", wrong={letter: reason for letter in "AC"})
    ### END HIDDEN TESTS
    print("after")
"""


def released(master):
    return re.sub(r" *### BEGIN HIDDEN.*?END HIDDEN TESTS\n", "", master, flags=re.DOTALL)


def outcome_of(cell, answer):
    cells = Cells()
    cells.variables["answer"] = answer
    outcome = cells.run(cell)
    return outcome.stdout, outcome.message


def with_its_seal(master):
    """As an earlier release stored a master: the call stands below the region."""
    code = re.search(r"\(SEALED\)\n(.*) {4}### END HIDDEN TESTS\n", master, re.DOTALL)
    call = f'    checks.sealed(\n        "{pack(textwrap.dedent(code[1]))}",\n    )\n'
    return master[: code.end()] + call + master[code.end() :]


@pytest.mark.parametrize("answer", ["A", "B"])
def test_master_and_release_agree_and_each_runs_the_check_once(answer):
    sealed = with_its_seal(MASTER)
    assert "choice" not in released(sealed)
    assert outcome_of(MASTER, answer) == outcome_of(sealed, answer)
    assert outcome_of(MASTER, answer) == outcome_of(released(sealed), answer)


def test_an_edited_master_grades_by_its_plain_code():
    edited = with_its_seal(MASTER).replace('right="B"', 'right="D"')
    assert outcome_of(edited, "D") == ("ran\nafter\nPassed.\n", "")


def test_a_damaged_seal_fails():
    damaged = with_its_seal(MASTER).replace('"eN', '"xx')
    assert outcome_of(released(damaged), "B")[1].startswith("CheckError")
