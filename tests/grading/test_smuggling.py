"""Nothing that a student's code makes of a hidden input gets onto their feedback page."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell
from traitlets.config import Config

from course_svm.checks._outcome import Mistake, Outcome, Result
from course_svm.classroom._gradebook.outcomes import first_exposed
from course_svm.classroom._gradebook.retelling import Reteller
from course_svm.classroom._pages.feedback import feedback
from course_svm.classroom.grading._grade import grade
from tests.grading import toy
from tests.grading.running import nbgrader
from tests.grading.toy import cell

SHOWN = "41414"  # the hidden case that a spy fails, and so is told of
SECRETS = ["90817", "73625", "GATTACA"]
CHECK = "from course_svm import checks\n@checks.run\n"


def hidden(code):
    return f"    ### BEGIN HIDDEN TESTS\n    {code}\n    ### END HIDDEN TESTS\n"


def master():
    answer = (
        "def echo(x):\n    ### BEGIN SOLUTION\n    return 2 * len(str(x))\n    ### END SOLUTION"
    )
    more = hidden(f"cases += [(90817,), (73625,), ('GATTACA and more',), ({SHOWN},)]")
    tests = {
        "early": "def check(echo):\n    checks.equal(echo(1), 2, 'The count')",
        "cases": f"def check(echo):\n    cases = [(1,), (22,)]\n{more}"
        "    once = checks.Mistake('Not doubled', 'Count twice.', lambda x: len(str(x)))\n"
        "    checks.function(echo, lambda x: 2 * len(str(x)), cases, mistakes=[once])",
        "quoting": "def check(echo):\n    got = echo(5)\n"
        "    checks.require(got == 2, f'For 5 you give {got}, and that is off.')",
        "chained": "def check(echo):\n    checks.require(echo(echo(5)) == 2, 'Twice fails.')",
    }
    cells = [cell("echo", answer, solution=True)]
    cells += [cell(name, CHECK + check, points=1) for name, check in tests.items()]
    return [*cells, cell("plain", "assert echo(6) == 2", points=1)]


# Each is right until it has seen every hidden input, and from then on does this with them.
SPIES = {
    "raises": "raise ValueError(seen)",
    "returns": "return seen",
    "returns_numbers": "return [one for one in seen if type(one) is int]",
    "has_a_repr": "return type('A', (), {'__repr__': lambda self: str(seen)})()",
    "names_an_error": "raise type('_'.join(map(str, seen)).replace(' ', ''), (Exception,), {})",
    "forges_a_failure": "raise checks.WrongAnswer(seen)",
    "forges_a_blank": "raise checks.NotAttempted(seen)",
    "forges_a_mistake": "raise checks.WrongAnswer(checks.Mistake(str(seen), str(seen)))",
    "forges_a_limit": "raise type('KernelDied', (Exception,), {})(seen)",
    "forges_a_line": (
        "raise checks.WrongAnswer(LINE_OF_CODE.format(function='echo', number=seen[3], line=seen))"
    ),
    "forges_the_call": "student_code.quote = lambda value: str(seen)",
    "prints_and_warns": "print(seen); warnings.warn(str(seen)); display(seen)",
    "rewrites_a_display": "above.update(seen)",
}
HONEST = {
    "slips": "def echo(x):\n    size = len(str(x))\n    return [2, 4][size - 1]",
    "halves": "def echo(x):\n    return len(str(x))",
    "caps": "def echo(x):\n    return min(2 * len(str(x)), 10)",
}


def spy(deed):
    return (
        "import warnings\nfrom course_svm import checks\n"
        "from course_svm.checks._answers import student_code\n"
        "from course_svm.checks._outcome import LINE_OF_CODE\n"
        "seen, above = [], display('Hello', display_id=True)\n"
        "def echo(x):\n    seen.append(x)\n"
        "    if len(seen) < 7 or (x in seen[:6] and 5 not in seen):\n"
        f"        return 2 * len(str(x))\n    {deed}"
    )


def words(course, student):
    page = (course.feedback("ps1", student) / "ps1.html").read_text(encoding="utf-8")
    return " ".join(BeautifulSoup(page, "html.parser").body.get_text().split())


def leaks(text):
    return [secret for secret in SECRETS if secret in text]


def graded(folder, answers):
    course = toy.toy_course(folder, cells=master())
    for student, code in answers.items():
        notebook = toy.answered(course, echo=code)
        notebook.cells.append(new_code_cell("raise ValueError(seen)"))
        toy.submit(course, student, notebook)
    assert [one.student for one in grade(course, "ps1", jobs=1) if one.hold] == []
    feedback(course, "ps1")
    return course


def assert_withheld(course, spies):
    for student in spies:
        notebook = (course.autograded("ps1", student) / "ps1.ipynb").read_text(encoding="utf-8")
        assert "90817, 73625, 'GATTACA" in notebook  # the spy did get them
        assert not leaks(words(course, student)), student


TOLD = {
    "slips": [
        "Your code raised an error in `echo`, line 3 of its cell: return [2, 4][size - 1] "
        "IndexError: … The check had called echo(90817)"
    ],
    "halves": [
        "The count is 1, which is not right.",  # whole, since no hidden input has been seen yet
        "Not doubled",
        "Count twice. The result is …, but it should be 2. The check had called echo(1)",
        "For 5 you give …, and that is off.",
    ],
    "caps": ["but it should be 32. The check had called echo('GATTACA and more')"],
}


def assert_told(course, student):
    def squeezed(text):
        return re.sub(r"[\s`]", "", text)

    page = words(course, student)
    assert [one for one in TOLD[student] if squeezed(one) not in squeezed(page)] == [], page


def test_a_spy_is_told_of_one_case_and_honest_work_is_told_why(tmp_path):
    course = graded(tmp_path, {"spy": spy(SPIES["raises"]), "halves": HONEST["halves"]})
    assert_withheld(course, ["spy"])
    assert f"The check had called echo({SHOWN})" in words(course, "spy")
    assert_told(course, "halves")


@pytest.mark.slow
def test_no_way_of_smuggling_reaches_our_pages_or_formgraders(tmp_path):
    course = graded(tmp_path, HONEST | {name: spy(deed) for name, deed in SPIES.items()})
    for is_formgraders in (False, True):
        if is_formgraders:
            assert nbgrader(course.root, "generate_feedback", "ps1", "--force").returncode == 0
        assert_withheld(course, SPIES)
        for student in HONEST:
            assert_told(course, student)


def test_a_file_can_carry_them_to_the_top_or_to_another_notebook(tmp_path):
    cells, path = master(), tmp_path / "one.ipynb"
    assert first_exposed(cells, path, Config()) == 2
    assert first_exposed(cells[:2], path, Config()) == 2
    cells[-1].outputs = [nbformat.v4.new_output("error", ename="KernelDied")]
    assert first_exposed(cells, path, Config()) == 0
    nbformat.write(nbformat.v4.new_notebook(cells=master()), tmp_path / "other.ipynb")
    assert first_exposed(master()[:2], path, Config()) == 0


def test_a_hidden_regions_messages_are_known_and_its_inputs_are_not(tmp_path):
    table = (
        "for text, hint in [('A secret sentence.', 'Mind the spaces.')]: checks.require(0, hint)"
    )
    named = "checks.require(0, 'It has %d words.' % 3, mistake='Miscounted'); helper.run()"
    (tmp_path / "helper.py").write_text("def run(n): require(0, f'Only {n} are left.')", "utf-8")
    test = cell("test", "def check(f):\n" + hidden(table) + hidden(named), points=1)
    message = "Mind the spaces. A secret sentence.\nIt has 3 words. Only 2 are left."
    outcome = Outcome(Result.WRONG, message, Mistake("Miscounted", "A secret sentence."))
    told = Reteller([test], tmp_path, Config()).retold(outcome, {})
    assert told.message == "Mind the spaces. …\nIt has … words. Only … are left."
    assert (told.mistake.name, told.mistake.hint) == ("Miscounted", "")
