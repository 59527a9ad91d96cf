"""What is a passage, what a translation must keep, and that an outdated one is never shown."""

import ast
import json
from collections import defaultdict

import pytest
from typer.testing import CliRunner

from course_svm import locale
from course_svm.classroom._course import installed
from course_svm.cli import _app
from course_svm.locale import (
    figures,
    language,
    language_of,
    listing,
    say,
    say_count,
    speaking,
    upkeep,
)
from course_svm.locale.agreement import disagreements
from course_svm.locale.catalogues import entries, known_in, read, translated
from course_svm.locale.figures import label_files
from course_svm.locale.passages import passages_in, reworded
from tests.assignments.notebooks import COURSE
from tests.languages.editions import TRANSLATED


def texts(kind, source):
    return [one.text for one in passages_in(kind, source)]


def test_a_passage_of_prose_is_a_paragraph_without_what_programs_read():
    source = (
        "### The width\n<!-- @question minutes=5 -->\n\nFind $w$.\nThen stop.\n\n$$w = 1$$\n\n"
        "```python\nno words\n\nhere\n```\n\n=== BEGIN SOLUTION ===\n\n$$\\text{so } b = 0$$"
    )
    assert texts("markdown", source) == [
        "The width",
        "Find $w$.\nThen stop.",
        r"$$\text{so } b = 0$$",
    ]
    assert reworded("markdown", source, lambda one: one.text) == source


def test_names_and_markers_in_code_are_no_passages():
    source = (
        "%time fit()\n# Two lines\n# of comment.\n### BEGIN SOLUTION\n"
        'plot(kernel="linear", label="linear", name="w_wide")  # noqa: E501\n'
        'print(f"Point {k} has {f(k):.2f}, " "and no more.")'
    )
    assert texts("code", source) == [
        "Two lines\nof comment.",
        "linear",
        "Point {k} has {2}, and no more.",
    ]


@pytest.mark.parametrize(
    "words", ['说"好"', "a\\b", "一\n二", "\\alpha\n", "'''\"\"\"", "末尾\\", "{{甲}}"]
)
@pytest.mark.parametrize("quote", ['"', '"""'])
def test_whatever_a_translation_holds_stays_inside_its_string(words, quote):
    plain = reworded("code", f"é = {quote}some words{quote}", lambda one: words)
    assert ast.literal_eval(ast.parse(plain).body[0].value) == words
    source = f"f{quote}from {{a}} to {{d['b']!r:>{{a}}}}{quote}"
    filled = reworded("code", source, lambda one: "{2}" + words + "{a}")
    assert eval(filled, {"a": 4, "d": {"b": "x"}}) == f" 'x'{words.format()}4"


ENGLISH = "**Note.** See $x^2$, `w` and [lecture 4](04.ipynb) for {name}, in part {{#soft}}."
CHINESE = "**注意**：关于 {name}，见第 {{#soft}} 部分的 $x^2$、`w` 和[第 4 讲](04.ipynb)。"


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("x^2", "x^3", "formula"),
        ("`w`", "`b`", "code"),
        ("第 4 讲", "第 5 讲", "number"),
        ("04.ipynb", "05.ipynb", "link"),
        ("{name}", "{名字}", "blank"),
        ("{name}", "{name}}", "brace"),
        ("{{#soft}}", "{{#hard}}", "blank"),
        ("关于", "<on-paper>关于", "mark"),
        ("**注意**：", "**注意：**", "stars"),
    ],
)
def test_a_translation_that_changes_a_fixed_part_is_refused(right, wrong, cause):
    assert disagreements(ENGLISH, CHINESE) == []
    assert cause in " ".join(disagreements(ENGLISH, CHINESE.replace(right, wrong)))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A clone that has one lecture, and whose package has no messages."""
    for name in ("lectures", "assignments/editions", "package/locale"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setattr(installed, "notebooks", lambda: tmp_path)
    monkeypatch.setattr(installed, "masters", lambda: tmp_path / "assignments")
    monkeypatch.setattr(upkeep, "_PACKAGE", tmp_path / "package")
    for module in (upkeep, locale, figures):
        monkeypatch.setattr(module, "CATALOGUES", tmp_path / "package/locale")
    locale.translations.cache_clear()
    yield tmp_path
    locale.translations.cache_clear()


def write_lecture(project, source):
    cell = {"cell_type": "markdown", "id": "first", "metadata": {}, "source": source}
    (path := project / "lectures/a.ipynb").write_text(json.dumps({"cells": [cell]}))
    return path


def translate(path, english, theirs):
    before = path.read_text(encoding="utf-8")
    path.write_text(
        before.replace(f'{english}"\nmsgstr ""', f'{english}"\nmsgstr "{theirs}"'), "utf-8"
    )


def test_after_an_edit_the_english_is_shown_and_one_command_lists_it(project):
    def shown():
        notebook = translated(lecture.read_bytes(), known_in([catalogue]))
        return "".join(json.loads(notebook)["cells"][0]["source"])

    def listed(*options):
        return CliRunner().invoke(_app, ["translations", "es", *options])

    lecture = write_lecture(project, "# Margins\n\nThe margin is 2.")
    catalogue = project / "package/locale/es/lectures/a.po"
    assert listed().exit_code == 1 and not catalogue.exists()
    assert "Passages to translate: 2." in listed("--update").output
    translate(catalogue, "Margins", "Márgenes")
    translate(catalogue, "The margin is 2.", "El margen es 2.")
    assert listed().exit_code == 0
    assert shown() == "# Márgenes\n\nEl margen es 2."

    write_lecture(project, "# Margins\n\nThe width is 2.")
    assert shown() == "# Márgenes\n\nThe width is 2."
    assert "> The width is 2." in listed("--update").output
    translate(catalogue, "The width is 2.", "El ancho es 3.")
    assert shown() == "# Márgenes\n\nThe width is 2."
    assert "It lacks the number 2" in listed().output


def test_a_third_language_needs_only_a_catalogue(project):
    (project / "package/a.py").write_text('say("Step {step}.")\nsay("Stop.")')
    CliRunner().invoke(_app, ["translations", "es", "--update"])
    translate(project / "package/locale/es/library.po", "Step {step}.", "Paso {step}.")
    translate(project / "package/locale/es/library.po", "Stop.", "Alto {here}.")
    CliRunner().invoke(_app, ["translations", "es", "--update"])
    assert locale.languages() == ["en", "es"]
    with speaking("es"):
        assert [say("Step {step}.", step=2), say("Stop.")] == ["Paso 2.", "Stop."]


def test_a_fuzzy_translation_is_not_shown(tmp_path):
    (path := tmp_path / "a.po").write_text(
        '#, fuzzy\nmsgid "No"\nmsgstr "Si"\n\nmsgid "A"\nmsgstr "B"'
    )
    assert known_in([path]) == {(None, "A"): "B"}


def test_a_folder_has_the_language_of_the_course_or_workspace_around_it(tmp_path, monkeypatch):
    (english := tmp_path / "zh/course/source").mkdir(parents=True)
    (english.parent / "nbgrader_config.py").touch()
    (inner := tmp_path / "zh/lectures").mkdir()
    locale.record_language(tmp_path / "zh", "zh")
    assert [language_of(one) for one in (tmp_path, inner, english)] == ["en", "zh", "en"]
    monkeypatch.chdir(inner)
    assert (language(), listing(["a", "b", "c"])) == ("zh", "a、b 和 c")
    with speaking("en"):
        assert listing(["a", "b", "c"]) == "a, b and c"
        assert [say_count("{count} point", "{count} points", n) for n in (1, 1.5)] == [
            "1 point",
            "1.5 points",
        ]


@pytest.mark.parametrize("code", TRANSLATED)
def test_what_is_shown_is_what_the_catalogues_say(code):
    """New English may wait for its translation. One that is there must be sound, and compiled."""
    for source in upkeep.sources(code, COURSE.parent / "lectures", COURSE):
        current = source.current(code)
        refused = [(one.id, why) for one, why in upkeep.wanting(current) if any(one.string)]
        assert refused == [], source.path
        if source.is_compiled:
            compiled = source.path.with_suffix(".mo")
            advice = f"Run: course-svm translations {code} --update"
            assert compiled.read_bytes() == source.files(current)[compiled], advice


@pytest.mark.parametrize("code", TRANSLATED)
def test_the_list_of_labels_is_not_stale(code):
    for path, content in label_files(code, COURSE.parent / "lectures", COURSE).items():
        assert path.read_bytes() == content, f"Run: course-svm translations {code} --update"


def test_no_message_is_put_together_before_it_is_translated():
    for path in locale.CATALOGUES.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(ast.Name("say" | "say_count" | "phrase"), [message, *_]):
                    assert not isinstance(message, ast.JoinedStr | ast.BinOp), (path, node.lineno)


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_message_has_one_translation_in_the_whole_package(code):
    """`say` searches the catalogues as one."""
    found = defaultdict(set)
    for path in (locale.CATALOGUES / code).glob("*.po"):
        for message in (one for one in entries(read(path)) if any(one.string)):
            found[message.id].add(message.string)
    assert found and {key: both for key, both in found.items() if len(both) > 1} == {}
